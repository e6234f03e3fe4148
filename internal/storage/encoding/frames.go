package encoding

import (
	"math"
	"unsafe"

	"github.com/penstockdb/penstock/internal/core/simd"
	"github.com/penstockdb/penstock/internal/core/vector"
)

// frames is bit-packed integers. Each is stored as its delta from a line, in units of a step:
//
//	value[i] = base + slope*i + step*delta[i]
//
// With no slope that is a frame of reference. With one, ascending keys and offsets take about as few bits as their
// differences would, and still need no running sum. Either one frame has all the integers, or each has frameRows of them.
type frames struct {
	step int64
	// shift turns a place into the number of its frame.
	shift  uint
	frames []frame
	// bits is followed by overread bytes of the chunk, which it includes.
	bits []byte
}

// frame is stored as it is.
type frame struct {
	base, slope int64
	// start is the byte at which the deltas begin, and width the bits of each.
	start, width uint32
}

const (
	frameShift    = 8
	frameRows     = 1 << frameShift
	oneFrameShift = 31
	// maxPackedWidth is the widest delta that one load of 8 bytes holds, wherever it starts. A wider one takes all 64 bits.
	maxPackedWidth = 56
)

func (f *frame) bytesFor(n int) int { return Padded((n*int(f.width) + 7) / 8) }

// someFrames reads integers that writeFrames wrote.
func (p *parser) someFrames(n int) *frames { return p.framesOf(p.upTo(framedInts), n) }

func (p *parser) framesOf(form, n int) *frames {
	list := &frames{step: p.int64(), shift: frameShift}
	if form == oneFrameInts {
		list.shift, list.frames = oneFrameShift, []frame{{base: p.int64(), slope: p.int64(), width: uint32(p.upTo(64))}}
	} else {
		list.frames = As[frame](p.aligned((n + frameRows - 1) / frameRows * int(unsafe.Sizeof(frame{}))))
	}
	size := 0
	for i := range list.frames {
		f := &list.frames[i]
		p.require(int(f.start) == size && (f.width <= maxPackedWidth || f.width == 64))
		size += f.bytesFor(min(n-i<<list.shift, 1<<list.shift))
	}
	if size > 0 {
		p.aligned(size)
		p.require(p.at+overread <= len(p.data))
		list.bits = p.data[p.at-size : p.at+overread]
	}
	return list
}

// load returns a word of the bits from a bit position on. At least its low 57 bits are valid.
func load(bits []byte, position uint) uint64 {
	return *(*uint64)(unsafe.Pointer(&bits[position>>3])) >> (position & 7)
}

// loadable returns the deltas of a frame, as far as it is safe for load to start.
func (l *frames) loadable(f *frame) []byte { return l.bits[f.start : len(l.bits)-8] }

func (l *frames) at(i int) int64 {
	f := &l.frames[i>>(l.shift&63)]
	i &= 1<<(l.shift&63) - 1
	value := f.base + f.slope*int64(i)
	if f.width > 0 {
		value += l.step * int64(load(l.loadable(f), uint(i)*uint(f.width))&f.mask())
	}
	return value
}

func (f *frame) mask() uint64 { return math.MaxUint64 >> ((64 - f.width) & 63) }

// only returns the frame if there is just one and it has no slope and some bits.
func (l *frames) only() *frame {
	if l.shift != oneFrameShift || l.frames[0].slope != 0 || l.frames[0].width == 0 {
		return nil
	}
	return &l.frames[0]
}

// words returns the integers if they lie as they are.
func (l *frames) words() []int64 {
	if f := l.only(); f != nil && f.width == 64 && f.base == 0 && l.step == 1 {
		return As[int64](l.bits)
	}
	return nil
}

func (l *frames) isConstant() bool {
	return l.shift == oneFrameShift && l.frames[0].slope == 0 && l.frames[0].width == 0
}

// If at least one row in denseShare is wanted, it is quicker to decode the whole run and pick from it.
const denseShare = 16

func (l *frames) read(dst []int64, rows Span, scratch *[]int64) {
	switch f := l.only(); {
	case rows.Len == 0:
	case rows.Offsets == nil:
		for first := rows.First; len(dst) > 0; {
			within := first & (1<<l.shift - 1)
			n := min(len(dst), 1<<l.shift-within)
			l.unpack(dst[:n], &l.frames[first>>l.shift], within)
			dst, first = dst[n:], first+n
		}
	case l.isConstant():
		fillLine(dst, l.frames[0].base, 0)
	case f != nil && !rows.hasFewGaps():
		gather(dst, l.loadable(f), rows, f, l.step)
	default:
		readScattered(l, dst, rows, scratch)
	}
}

// readScattered reads rows at offsets, from an encoding that is quick only for a run of rows.
func readScattered(list ints, dst []int64, rows Span, scratch *[]int64) {
	all := rows.covering()
	if all.Len > denseShare*rows.Len {
		for i := range dst {
			dst[i] = list.at(rows.Row(i))
		}
		return
	}
	*scratch = vector.Resize(*scratch, all.Len)
	list.read(*scratch, all, nil)
	simd.PickAscending(dst, *scratch, rows.Offsets)
}

// gather reads rows at offsets from a frame without a slope.
func gather[T int64 | uint32](dst []T, bits []byte, rows Span, f *frame, step int64) {
	done := gatherGroups(dst, bits, rows, f, step)
	width, mask, base := uint(f.width), f.mask(), f.base
	first, dst := uint(rows.First)*width, dst[done:]
	for i, offset := range rows.Offsets[done:][:len(dst)] {
		dst[i] = T(base + step*int64(load(bits, first+uint(offset)*width)&mask))
	}
}

// unpack fills dst from a place in a frame on.
func (l *frames) unpack(dst []int64, f *frame, first int) {
	if f.width == 0 {
		fillLine(dst, f.base+f.slope*int64(first), f.slope)
		return
	}
	// Eight deltas take whole bytes.
	head := min(-first&7, len(dst))
	unpackGo(dst[:head], l.loadable(f), f, l.step, first)
	dst, first = dst[head:], first+head
	done := unpackGroups(dst, l.bits[int(f.start)+first/8*int(f.width):], f, l.step, first)
	unpackGo(dst[done:], l.loadable(f), f, l.step, first+done)
}

func unpackGo[T int64 | uint32](dst []T, bits []byte, f *frame, step int64, first int) {
	width, mask, line := uint(f.width), f.mask(), f.base+f.slope*int64(first)
	position := uint(first) * width
	for i := range dst {
		dst[i] = T(line + step*int64(load(bits, position)&mask))
		line, position = line+f.slope, position+width
	}
}

// fillLine sets dst to base + slope*i.
func fillLine(dst []int64, base, slope int64) {
	// Unpacking deltas of zero bits gives just the line, so the assembly loop serves here too.
	var none [overread]byte
	for i := unpackGroups(dst, none[:], &frame{base: base, slope: slope}, 1, 0); i < len(dst); i++ {
		dst[i] = base + slope*int64(i)
	}
}

// readCodes is like read, but into 32 bits. It handles only the usual form of dictionary codes, and otherwise returns false.
func (l *frames) readCodes(dst []uint32, rows Span, scratch *[]int64) bool {
	f := l.only()
	switch {
	case f == nil || f.base != 0 || l.step != 1 || f.width > maxCodeWidth:
		return false
	case rows.Offsets != nil && rows.hasFewGaps():
		all := rows.covering()
		*scratch = vector.Resize(*scratch, (all.Len+1)/2)
		codes := As[uint32](*scratch)[:all.Len]
		l.readCodes(codes, all, nil)
		simd.PickAscending(dst, codes, rows.Offsets)
		return true
	case rows.Offsets != nil:
		gather(dst, l.loadable(f), rows, f, 1)
		return true
	}
	head := min(-rows.First&7, len(dst))
	unpackGo(dst[:head], l.loadable(f), f, 1, rows.First)
	dst, first := dst[head:], rows.First+head
	done := unpackCodeGroups(dst, l.bits[first/8*int(f.width):], int(f.width))
	unpackGo(dst[done:], l.loadable(f), f, 1, first+done)
	return true
}

// maxCodeWidth is the most bits for which eight codes fit in one load of 16 bytes.
const maxCodeWidth = 16
