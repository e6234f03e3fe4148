//go:build !purego

package encoding

import (
	"unsafe"

	"golang.org/x/sys/cpu"
)

// These take as many whole groups of eight as they can, and return the number of values done.

// wordPlan moves eight packed deltas into 64-bit lanes. Each pair is loaded as the 16 bytes from its offset.
// The offsets are all 0 if one load holds all eight.
type wordPlan struct {
	shuffle [64]byte
	shift   [8]uint64
	offsets [4]int64
	mask    uint64
}

var wordPlans = func() (plans [maxPackedWidth + 1]wordPlan) {
	for width := range plans {
		plan := &plans[width]
		plan.mask = 1<<width - 1
		for lane := range 8 {
			offset := lane &^ 1 * width >> 3
			if width <= maxCodeWidth {
				offset = 0
			}
			bit := lane*width - 8*offset
			plan.offsets[lane/2], plan.shift[lane] = int64(offset), uint64(bit&7)
			for b := range 8 {
				plan.shuffle[8*lane+b] = byte(bit>>3 + b)
			}
		}
	}
	return plans
}()

// codePlan moves eight packed codes, which are loaded as 16 bytes, into 32-bit lanes.
type codePlan struct {
	shuffle [32]byte
	shift   [8]uint32
	mask    uint32
}

var codePlans = func() (plans [maxCodeWidth + 1]codePlan) {
	for width := range plans {
		plan := &plans[width]
		plan.mask = 1<<width - 1
		for lane := range 8 {
			plan.shift[lane] = uint32(lane * width & 7)
			for b := range 4 {
				plan.shuffle[4*lane+b] = byte(min(lane*width>>3+b, 15))
			}
		}
	}
	return plans
}()

//go:noescape
func unpackAVX2(dst *int64, src *byte, groups, width int, plan *wordPlan, line *[4]int64, slope, step int64)

//go:noescape
func unpackCodesAVX2(dst *uint32, src *byte, groups, width int, plan *codePlan)

// gatherPlan finds the delta of a row at bit first + width*offset, by a load of 4 bytes that starts no later than limit.
type gatherPlan struct {
	width, first, mask, limit uint32
	base, step                int64
}

//go:noescape
func gatherAVX2(dst *int64, src *byte, offsets *uint32, groups int, plan *gatherPlan)

//go:noescape
func gatherCodesAVX2(dst *uint32, src *byte, offsets *uint32, groups int, plan *gatherPlan)

//go:noescape
func divideAVX2(words *int64, groups int, divisor float64, single bool)

// unpackGroups reads a frame's integers from a place that is a multiple of 8, whose deltas start at src.
func unpackGroups(dst []int64, src []byte, f *frame, step int64, first int) int {
	groups, width := len(dst)/8, int(f.width)
	// AVX2 multiplies only 32-bit factors.
	if !cpu.X86.HasAVX2 || groups == 0 || width > maxPackedWidth || step != 1 && width > 32 {
		return 0
	}
	_ = src[groups*width+overread-1]
	base := f.base + f.slope*int64(first)
	line := [4]int64{base, base + f.slope, base + 2*f.slope, base + 3*f.slope}
	unpackAVX2(&dst[0], &src[0], groups, width, &wordPlans[width], &line, 4*f.slope, step)
	return 8 * groups
}

func unpackCodeGroups(dst []uint32, src []byte, width int) int {
	groups := len(dst) / 8
	if !cpu.X86.HasAVX2 || groups == 0 {
		return 0
	}
	_ = src[groups*width+overread-1]
	unpackCodesAVX2(&dst[0], &src[0], groups, width, &codePlans[width])
	return 8 * groups
}

// gatherGroups reads rows at offsets from a frame without a slope, whose deltas may be loaded from anywhere in src.
func gatherGroups[T int64 | uint32](dst []T, src []byte, rows Span, f *frame, step int64) int {
	const maxWidth, maxBytes = 25, 1 << 28
	groups := len(dst) / 8
	if !cpu.X86.HasAVX2 || groups == 0 || f.width > maxWidth || len(src) > maxBytes {
		return 0
	}
	plan := gatherPlan{f.width, uint32(rows.First) * f.width, uint32(f.mask()), uint32(len(src) - 1), f.base, step}
	offsets := rows.Offsets[:len(dst)]
	if unsafe.Sizeof(dst[0]) == 8 {
		gatherAVX2(&As[int64](dst)[0], &src[0], &offsets[0], groups, &plan)
	} else {
		gatherCodesAVX2(&As[uint32](dst)[0], &src[0], &offsets[0], groups, &plan)
	}
	return 8 * groups
}

// divideGroups replaces integers with the words of their quotients.
func divideGroups(words []int64, divisor float64, single bool) int {
	groups := len(words) / 8
	if !cpu.X86.HasAVX2 || groups == 0 {
		return 0
	}
	divideAVX2(&words[0], groups, divisor, single)
	return 8 * groups
}

//go:noescape
func decodeSymbols(dst *byte, room int, codes *byte, count int, table *symbolTable) (written, read int)

// decodeGroups decodes eight codes at a time, while dst has room for that many of the longest symbols.
func (t *symbolTable) decodeGroups(dst, codes []byte) (written, read int) {
	// The assembly cannot be preempted, so it takes a part at a time.
	const mostCodes = 64 << 10
	for read < len(codes) && written < len(dst) {
		left := len(codes) - read
		bytes, n := decodeSymbols(&dst[written], len(dst)-written, &codes[read], min(left, mostCodes), t)
		written, read = written+bytes, read+n
		if n == 0 || left <= mostCodes {
			break
		}
	}
	return written, read
}
