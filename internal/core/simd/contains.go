package simd

import "strings"

const (
	// maxPartBytes is the longest part that the assembly looks for: one register.
	maxPartBytes = 32
	// maxSearchedBytes bounds the time in the assembly, which cannot be preempted.
	maxSearchedBytes = 4096 //nolint:unused // The assembly reads it.
)

// Contains sets dst to 1 for each text that has a part in it, and to 0 for the others.
func Contains(dst []int64, texts []string, part string) {
	var padded [maxPartBytes]byte
	suits := hasAVX2 && part != "" && copy(padded[:], part) == len(part)
	texts = texts[:len(dst)]
	for i := 0; i < len(dst); i++ {
		if suits {
			i += containsAVX2(&dst[i], &texts[i], len(dst)-i, &padded, len(part))
		}
		if i < len(dst) {
			dst[i] = int64(bit(strings.Contains(texts[i], part)))
		}
	}
}
