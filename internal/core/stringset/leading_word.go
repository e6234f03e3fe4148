package stringset

import "encoding/binary"

// LeadingWord returns the first eight bytes of s from the highest down, filled up with zeros.
func LeadingWord(s string) (word uint64) {
	if len(s) < 4 {
		for i := range len(s) {
			word |= uint64(s[i]) << (56 - 8*i)
		}
		return word
	}
	// Two reads that may overlap spare a branch on the length.
	missing := (8 - len(s)) & ((len(s) - 8) >> 63)
	first, second := binary.BigEndian.Uint32([]byte(s[:4])), binary.BigEndian.Uint32([]byte(s[4-missing:][:4]))
	return uint64(first)<<32 | uint64(second)<<(8*missing&63)
}
