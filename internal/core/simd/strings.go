package simd

import (
	"math"
	"unsafe"
)

// TotalLength adds up the lengths of strings.
func TotalLength(texts []string) (bytes int) {
	done := blocks(len(texts))
	if done > 0 {
		bytes = totalLengthAVX2(&texts[0], done)
	}
	for _, s := range texts[done:] {
		bytes += len(s)
	}
	return bytes
}

// Ends fills in where each string would end if they were concatenated, and reports whether that fits in 32 bits. No string has
// 2 GB. If they already lie end to end in memory, as those of a scan do, it also returns those bytes, and otherwise nil. The
// strings may by chance be separate allocations, so the bytes are valid only while all are held.
//
//go:nocheckptr
func Ends(ends []int32, texts []string) (bytes []byte, fits bool) {
	var first *byte
	for i := 0; i < len(texts) && first == nil; i++ {
		if texts[i] != "" {
			first = unsafe.StringData(texts[i])
		}
	}
	done, size, adjoin := blocks(len(texts)), 0, true
	ends, fits = ends[:len(texts)], true
	if done > 0 {
		adjoin, fits = endsAVX2(&ends[0], &texts[0], done, first)
		size = int(ends[done-1])
	}
	for i := done; i < len(texts); i++ {
		distance := uintptr(unsafe.Pointer(unsafe.StringData(texts[i]))) - uintptr(unsafe.Pointer(first))
		adjoin = adjoin && (distance == uintptr(size) || texts[i] == "")
		size += len(texts[i])
		ends[i] = int32(size)
	}
	fits = fits && size <= math.MaxInt32
	if !adjoin || !fits {
		return nil, fits
	}
	return unsafe.Slice(first, size), true
}
