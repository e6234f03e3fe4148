package encoding

import (
	"math"
	"math/bits"
	"unsafe"

	"github.com/penstockdb/penstock/internal/core/simd"
	"github.com/penstockdb/penstock/internal/core/vector"
)

// framePlan is how a list of integers would be packed.
type framePlan struct {
	// The integers are origin + step*units[i].
	units        []int64
	origin, step int64
	whole        frame
	// framedBits estimates the bits for each integer with one frame for every frameRows. It is 0 if a single frame does
	// about as well.
	framedBits float64
}

func (p *framePlan) bitsEach() float64 {
	if p.framedBits > 0 {
		return p.framedBits
	}
	return float64(p.whole.width)
}

// samples is how many stretches of a list are looked at to choose its encoding.
const samples = 8

// eachSample gives visit some stretches of frameRows values, from all over a list that has at least so many.
func eachSample(values []int64, visit func([]int64)) {
	for i := range samples {
		visit(values[(len(values)-frameRows)*i/(samples-1):][:frameRows])
	}
}

func planFrames(values []int64) *framePlan {
	p := &framePlan{units: values, step: 1}
	if len(values) < 2*frameRows {
		p.whole = fitFrame(values)
		return p
	}
	p.divide()
	p.whole = fitFrame(p.units)
	framed := float64(8*unsafe.Sizeof(frame{})) / frameRows
	eachSample(p.units, func(sample []int64) { framed += float64(fitFrame(sample).width) / samples })
	if whole := float64(p.whole.width); framed <= min(whole-2, 0.8*whole) {
		p.framedBits = framed
	}
	return p
}

// divide finds a step that all the integers differ by, as whole seconds or whole amounts do.
func (p *framePlan) divide() {
	const probes, leastStep = 64, 4
	values := p.units
	var step uint64
	for i := range probes {
		probe := values[(len(values)-1)*i/(probes-1)]
		step = vector.GCD(step, uint64(max(probe, values[0])-min(probe, values[0])))
	}
	if step > 0 && step < leastStep {
		return
	}
	lo, _ := simd.MinMax(values)
	if step = vector.GCD(step, uint64(values[0]-lo)); step < leastStep {
		return
	}
	units := make([]int64, len(values))
	for i := 0; i < len(values); {
		if delta := uint64(values[i] - lo); delta%step == 0 {
			units[i] = int64(delta / step)
			i++
		} else if step, i = vector.GCD(step, delta), 0; step < leastStep {
			return
		}
	}
	p.units, p.origin, p.step = units, lo, int64(step)
}

// fitFrame returns the narrowest frame for some integers: level, or along the line from the first to the last.
func fitFrame(values []int64) frame {
	if len(values) == 0 {
		return frame{}
	}
	lo, hi := simd.MinMax(values)
	level := frame{base: lo, width: uint32(bits.Len64(uint64(hi - lo)))}
	if level.width > maxPackedWidth {
		return frame{width: 64}
	}
	last := len(values) - 1
	if last < 2 {
		return level
	}
	slope := int64(math.Round(float64(values[last]-values[0]) / float64(last)))
	for quarter := 1; quarter <= 3 && slope != 0; quarter++ {
		i := last * quarter / 4
		if delta := values[i] - values[0] - slope*int64(i); max(delta, -delta) > (hi-lo)/4 {
			slope = 0
		}
	}
	if slope == 0 {
		return level
	}
	line, below, above := values[0], int64(0), int64(0)
	for _, value := range values {
		below, above, line = min(below, value-line), max(above, value-line), line+slope
	}
	if width := uint32(bits.Len64(uint64(above - below))); width < level.width {
		return frame{base: values[0] + below, slope: slope, width: width}
	}
	return level
}

func (w *writer) writeFrames(p *framePlan) {
	list, rows := []frame{p.whole}, len(p.units)
	if p.framedBits > 0 {
		list, rows = make([]frame, (len(p.units)+frameRows-1)/frameRows), frameRows
	}
	unitsOf := func(i int) []int64 { return p.units[i*rows : min((i+1)*rows, len(p.units))] }
	size := 0
	for i := range list {
		if p.framedBits > 0 {
			list[i] = fitFrame(unitsOf(i))
		}
		list[i].start = uint32(size)
		size += list[i].bytesFor(len(unitsOf(i)))
	}
	packed := As[byte](p.units)
	if p.framedBits > 0 || p.whole.width < 64 {
		packed = As[byte](w.scratch(size / 8))
		for i := range list {
			pack(As[uint64](packed[list[i].start:]), unitsOf(i), list[i])
		}
	}
	for i := range list {
		list[i].base, list[i].slope = p.origin+p.step*list[i].base, p.step*list[i].slope
	}
	if p.framedBits > 0 {
		w.ints(framedInts, int(p.step))
		w.aligned(As[byte](list))
	} else {
		w.ints(oneFrameInts, int(p.step), int(list[0].base), int(list[0].slope), int(list[0].width))
	}
	if size > 0 {
		w.aligned(packed)
		w.leastSize = w.size + overread
	}
}

// pack writes the deltas of some integers from a frame's line, lowest bit first.
func pack(dst []uint64, values []int64, f frame) {
	if f.width == 0 {
		return
	}
	var word uint64
	width, used, full, line := uint(f.width), uint(0), 0, f.base
	for _, value := range values {
		delta := uint64(value - line)
		word |= delta << (used & 63)
		line, used = line+f.slope, used+width
		if used >= 64 {
			used -= 64
			dst[full], word = word, delta>>1>>((width-used-1)&63)
			full++
		}
	}
	if used > 0 {
		dst[full] = word
	}
}
