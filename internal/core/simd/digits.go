package simd

// AddDigits adds one digit to each mixed-radix code. A word's digit is its distance from base plus one, and span+1 for all
// words outside the span.
func AddDigits(codes []uint64, words []int64, base int64, span, stride uint64) {
	words = words[:len(codes)]
	done := blocks(len(codes))
	if done > 0 {
		addDigitsAVX2(&codes[0], &words[0], done, base, span, stride)
	}
	addDigitsGo(codes[done:], words[done:], base, span, stride)
}

func addDigitsGo(codes []uint64, words []int64, base int64, span, stride uint64) {
	for i, w := range words {
		codes[i] += (min(uint64(w-base), span) + 1) * stride
	}
}

// Distances sets dst to the low 32 bits of each word's distance from base.
func Distances(dst []uint32, words []int64, base int64) {
	words = words[:len(dst)]
	done := blocks(len(dst))
	if done > 0 {
		distancesAVX2(&dst[0], &words[0], done, base)
	}
	for i := done; i < len(dst); i++ {
		dst[i] = uint32(words[i] - base)
	}
}
