//go:build !purego

package simd

import (
	"unsafe"

	"golang.org/x/sys/cpu"
)

var hasAVX2 = cpu.X86.HasAVX2 && cpu.X86.HasPOPCNT && cpu.X86.HasBMI1

// setBits lists, for each mask of eight rows, the positions of its set bits.
//
//nolint:unused // The assembly reads it.
var setBits = func() (table [256][8]uint8) {
	for mask := range table {
		n := 0
		for i := range uint8(8) {
			table[mask][n] = i
			n += mask >> i & 1
		}
	}
	return table
}()

// In all of these, n is a positive multiple of block.

//go:noescape
func selectRangeAVX2(dst *uint32, words *int64, n int, lo, span int64) int

// missesInBitmapAVX2 sets a bit for each row that fails. lastWindow is the last place, counted in 32 bits, at which
// 256 bits can be loaded.
//
//go:noescape
func missesInBitmapAVX2(misses *uint64, words *int64, n int, lo, span int64, bitmap *uint64, lastWindow int)

//go:noescape
func selectClearAVX2(dst *uint32, bitmap *uint64, n int, first uint32) int

//go:noescape
func selectLessAVX2(dst *uint32, a, b *int64, n, invert int) int

//go:noescape
func selectEqualAVX2(dst *uint32, a, b *int64, n, invert int) int

//go:noescape
func addAVX2(dst, a, b *int64, n int) bool

//go:noescape
func subAVX2(dst, a, b *int64, n int) bool

//go:noescape
func mul32AVX2(dst, a, b *int64, n int) bool

//go:noescape
func minMaxAVX2(lanes *[8]int64, words *int64, n int)

//go:noescape
func sumAVX2(lanes *[8]int64, words *int64, n int)

//go:noescape
func widenUint8AVX2(dst *int64, src *uint8, n int, base int64)

//go:noescape
func widenUint16AVX2(dst *int64, src *uint16, n int, base int64)

//go:noescape
func widenUint32AVX2(dst *int64, src *uint32, n int, base int64)

//go:noescape
func widenInt32AVX2(dst *int64, src *int32, n int, base int64)

//go:noescape
func widenCodes8AVX2(dst *uint32, src *uint8, n int)

//go:noescape
func widenCodes16AVX2(dst *uint32, src *uint16, n int)

//go:noescape
func addDigitsAVX2(codes *uint64, words *int64, n int, base int64, span, stride uint64)

//go:noescape
func distancesAVX2(dst *uint32, words *int64, n int, base int64)

//go:noescape
func computeFloatsAVX2(dst, a, b *float64, n int, op Operator)

//go:noescape
func applyAVX2(dst, src *float64, n int, f Function)

//go:noescape
func magnitudesWithinAVX2(floats *float64, n int, lo, hi float64) bool

//go:noescape
func floatKeysAVX2(dst *int64, floats *float64, n int)

//go:noescape
func toFloatsAVX2(dst *float64, words *int64, n int) bool

// containsAVX2 takes any positive n, and returns how many texts it has done.
//
//go:noescape
func containsAVX2(dst *int64, texts *string, n int, part *[maxPartBytes]byte, size int) (done int)

//go:noescape
func pickAscendingAVX2(dst, values unsafe.Pointer, rows *uint32, n int, size uintptr)

//go:noescape
func totalLengthAVX2(texts *string, n int) int

//go:noescape
func endsAVX2(ends *int32, texts *string, n int, first *byte) (adjoin, fits bool)

// concatenateAVX2 stops before a block with an index past the last entry.
//
//go:noescape
func concatenateAVX2(dst *byte, ends *int32, entries *byte, width, last int, index *uint32, n int) (done int)

// flipCaseAVX2 takes a positive multiple of byteBlock.
//
//go:noescape
func flipCaseAVX2(dst, text *byte, n int, first byte) (allASCII bool)
