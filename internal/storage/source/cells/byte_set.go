package cells

import "encoding/binary"

// ByteSet is the bytes that a format must quote or escape: some control characters, and two others.
type ByteSet struct {
	has [256]bool
	// first and second have one of the two others in each byte.
	first, second uint64
}

const (
	lowBits  = 0x0101010101010101
	highBits = lowBits << 7
)

// NewByteSet takes controls that are all below a space.
func NewByteSet(controls string, first, second byte) *ByteSet {
	s := &ByteSet{first: lowBits * uint64(first), second: lowBits * uint64(second)}
	for _, c := range append([]byte(controls), first, second) {
		s.has[c] = true
	}
	return s
}

// Has reports whether a byte is in the set.
func (s *ByteSet) Has(c byte) bool { return s.has[c] }

// HasAny reports whether a text has a byte of the set. Most have none, which it finds eight bytes at a time.
func (s *ByteSet) HasAny(text string) bool {
	if len(text) >= 8 {
		suspects := s.suspects(text[len(text)-8:])
		for rest := text; len(rest) > 8; rest = rest[8:] {
			suspects |= s.suspects(rest)
		}
		if suspects&highBits == 0 {
			return false
		}
	}
	for i := range len(text) {
		if s.has[text[i]] {
			return true
		}
	}
	return false
}

// suspects sets the high bit of some byte if the first eight of a text have any control character or one of the two others.
func (s *ByteSet) suspects(text string) uint64 {
	w := binary.LittleEndian.Uint64([]byte(text[:8]))
	a, b := w^s.first, w^s.second
	return (w-' '*lowBits)&^w | (a-lowBits)&^a | (b-lowBits)&^b
}
