// Package simd holds the hottest loops over vectors. Each has a plain Go form, and an AVX2 form that is
// picked at run time and takes the whole blocks of a slice. The purego build tag leaves out the assembly.
package simd

import (
	"math"
	"math/bits"
)

// block is the number of rows that the assembly handles in a step.
const block = 8

// blocks returns how many of n rows the assembly takes.
func blocks(n int) int {
	if !hasAVX2 {
		return 0
	}
	return n &^ (block - 1)
}

func bit(b bool) int {
	if b {
		return 1
	}
	return 0
}

// SelectRange returns the rows whose word lies from lo to hi, in dst, which is as long as words.
func SelectRange(dst []uint32, words []int64, lo, hi int64) []uint32 {
	if lo > hi {
		return dst[:0]
	}
	dst = dst[:len(words)]
	done, n := blocks(len(words)), 0
	if done > 0 {
		n = selectRangeAVX2(&dst[0], &words[0], done, lo, hi-lo)
	}
	return selectRangeGo(dst, n, words, done, lo, hi)
}

func selectRangeGo(dst []uint32, n int, words []int64, from int, lo, hi int64) []uint32 {
	for i := from; i < len(words); i++ {
		dst[n] = uint32(i)
		n += bit(uint64(words[i]-lo) <= uint64(hi-lo))
	}
	return dst[:n]
}

// SelectClear returns first plus the place of each clear bit among the first len(dst) of a bitmap, in dst.
func SelectClear(dst []uint32, bitmap []uint64, first uint32) []uint32 {
	bitmap = bitmap[:(len(dst)+63)/64]
	done, n := blocks(len(dst)), 0
	if done > 0 {
		n = selectClearAVX2(&dst[0], &bitmap[0], done, first)
	}
	for i := done; i < len(dst); i++ {
		dst[n] = first + uint32(i)
		n += int(^bitmap[i>>6] >> (i & 63) & 1)
	}
	return dst[:n]
}

// SelectInBitmap returns the rows whose word lies from lo to hi and has bit word-lo set, in dst, which is
// as long as words. The bitmap has under 2^32 bits, and the one after hi's is clear.
func SelectInBitmap(dst []uint32, words []int64, lo, hi int64, bitmap []uint64) []uint32 {
	dst = dst[:len(words)]
	done, n := blocks(len(words)), 0
	// Two passes are quicker than one, in which each store would have to wait for a gather to learn its address.
	var misses [32]uint64
	for from := 0; from < done; from += 64 * len(misses) {
		_ = bitmap[uint32(hi-lo)>>6]
		count := min(done-from, 64*len(misses))
		missesInBitmapAVX2(&misses[0], &words[from], count, lo, hi-lo, &bitmap[0], 2*len(bitmap)-block)
		n += selectClearAVX2(&dst[n], &misses[0], count, uint32(from))
	}
	return selectInBitmapGo(dst, n, words, done, lo, uint64(hi-lo)+1, bitmap)
}

func selectInBitmapGo(dst []uint32, n int, words []int64, from int, lo int64, outside uint64, bitmap []uint64) []uint32 {
	for i := from; i < len(words); i++ {
		at := uint64(words[i] - lo)
		_, inside := bits.Sub64(at, outside, 0)
		at = outside + (at-outside)&-inside
		dst[n] = uint32(i)
		n += int(bitmap[at>>6] >> (at & 63) & 1)
	}
	return dst[:n]
}

// SelectLess returns the rows for which (a < b) == want, in dst, which is as long as a.
func SelectLess(dst []uint32, a, b []int64, want bool) []uint32 {
	dst, b = dst[:len(a)], b[:len(a)]
	done, n := blocks(len(a)), 0
	if done > 0 {
		n = selectLessAVX2(&dst[0], &a[0], &b[0], done, 0xff*bit(!want))
	}
	return selectLessGo(dst, n, a, b, done, want)
}

func selectLessGo(dst []uint32, n int, a, b []int64, from int, want bool) []uint32 {
	for i := from; i < len(a); i++ {
		dst[n] = uint32(i)
		n += bit(a[i] < b[i] == want)
	}
	return dst[:n]
}

// SelectEqual returns the rows for which (a == b) == want, in dst, which is as long as a.
func SelectEqual(dst []uint32, a, b []int64, want bool) []uint32 {
	dst, b = dst[:len(a)], b[:len(a)]
	done, n := blocks(len(a)), 0
	if done > 0 {
		n = selectEqualAVX2(&dst[0], &a[0], &b[0], done, 0xff*bit(!want))
	}
	return selectEqualGo(dst, n, a, b, done, want)
}

func selectEqualGo(dst []uint32, n int, a, b []int64, from int, want bool) []uint32 {
	for i := from; i < len(a); i++ {
		dst[n] = uint32(i)
		n += bit(a[i] == b[i] == want)
	}
	return dst[:n]
}

// Add sets dst to a + b, and reports whether no row overflowed.
func Add(dst, a, b []int64) bool {
	a, b = a[:len(dst)], b[:len(dst)]
	done := blocks(len(dst))
	return (done == 0 || addAVX2(&dst[0], &a[0], &b[0], done)) && addGo(dst[done:], a[done:], b[done:])
}

func addGo(dst, a, b []int64) bool {
	var overflow int64
	for i := range dst {
		x, y := a[i], b[i]
		dst[i] = x + y
		overflow |= (x ^ dst[i]) & (y ^ dst[i])
	}
	return overflow >= 0
}

// Sub sets dst to a - b, and reports whether no row overflowed.
func Sub(dst, a, b []int64) bool {
	a, b = a[:len(dst)], b[:len(dst)]
	done := blocks(len(dst))
	return (done == 0 || subAVX2(&dst[0], &a[0], &b[0], done)) && subGo(dst[done:], a[done:], b[done:])
}

func subGo(dst, a, b []int64) bool {
	var overflow int64
	for i := range dst {
		x, y := a[i], b[i]
		dst[i] = x - y
		overflow |= (x ^ y) & (x ^ dst[i])
	}
	return overflow >= 0
}

// Mul sets dst, which is neither operand, to a × b, and reports whether no row overflowed.
func Mul(dst, a, b []int64) bool {
	a, b = a[:len(dst)], b[:len(dst)]
	done := blocks(len(dst))
	// AVX2 multiplies only 32-bit factors.
	if done > 0 && !mul32AVX2(&dst[0], &a[0], &b[0], done) {
		done = 0
	}
	return mulGo(dst[done:], a[done:], b[done:])
}

func mulGo(dst, a, b []int64) bool {
	var overflow int64
	for i := range dst {
		x, y := a[i], b[i]
		hi, lo := bits.Mul64(uint64(x), uint64(y))
		dst[i] = int64(lo)
		overflow |= (int64(hi) - x>>63&y - y>>63&x) ^ int64(lo)>>63
	}
	return overflow == 0
}

// MinMax returns the least and the greatest word. With none, lo is above hi.
func MinMax(words []int64) (lo, hi int64) {
	done := blocks(len(words))
	lo, hi = minMaxGo(words[done:])
	if done > 0 {
		var lanes [8]int64
		minMaxAVX2(&lanes, &words[0], done)
		least, greatest := minMaxGo(lanes[:])
		lo, hi = min(lo, least), max(hi, greatest)
	}
	return lo, hi
}

func minMaxGo(words []int64) (lo, hi int64) {
	lo, hi = math.MaxInt64, math.MinInt64
	for _, w := range words {
		lo, hi = min(lo, w), max(hi, w)
	}
	return lo, hi
}

// Sum adds up at most 4,096 words. It is ok if each is within ±2^50, so that nothing can have overflowed.
func Sum(words []int64) (sum int64, ok bool) {
	done := blocks(len(words))
	sum, magnitude := sumGo(words[done:])
	if done > 0 {
		var lanes [8]int64
		sumAVX2(&lanes, &words[0], done)
		sum += lanes[0] + lanes[1] + lanes[2] + lanes[3] - int64(done)*sumBias
		magnitude |= lanes[4] | lanes[5] | lanes[6] | lanes[7]
	}
	return sum, magnitude>>51 == 0
}

// sumBias makes the words that are small enough positive. The assembly adds them up with it.
const sumBias = 1 << 50

func sumGo(words []int64) (sum, magnitude int64) {
	for _, w := range words {
		sum += w
		magnitude |= w + sumBias
	}
	return sum, magnitude
}

// Narrow is an integer that storage keeps in fewer than 64 bits.
type Narrow interface {
	uint8 | uint16 | uint32 | int32
}

// Widen sets dst to base + src.
func Widen[T Narrow](dst []int64, src []T, base int64) {
	src = src[:len(dst)]
	done := blocks(len(dst))
	if done > 0 {
		switch first := any(&src[0]).(type) {
		case *uint8:
			widenUint8AVX2(&dst[0], first, done, base)
		case *uint16:
			widenUint16AVX2(&dst[0], first, done, base)
		case *uint32:
			widenUint32AVX2(&dst[0], first, done, base)
		case *int32:
			widenInt32AVX2(&dst[0], first, done, base)
		}
	}
	widenGo(dst[done:], src[done:], base)
}

func widenGo[T Narrow](dst []int64, src []T, base int64) {
	for i := range dst {
		dst[i] = base + int64(src[i])
	}
}

// WidenCodes sets dst to the dictionary codes of src.
func WidenCodes[T uint8 | uint16](dst []uint32, src []T) {
	src = src[:len(dst)]
	done := blocks(len(dst))
	if done > 0 {
		switch first := any(&src[0]).(type) {
		case *uint8:
			widenCodes8AVX2(&dst[0], first, done)
		case *uint16:
			widenCodes16AVX2(&dst[0], first, done)
		}
	}
	widenCodesGo(dst[done:], src[done:])
}

func widenCodesGo[T uint8 | uint16](dst []uint32, src []T) {
	for i := range dst {
		dst[i] = uint32(src[i])
	}
}
