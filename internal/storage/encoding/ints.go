package encoding

import (
	"math"

	"github.com/penstockdb/penstock/internal/core/simd"
	"github.com/penstockdb/penstock/internal/core/vector"
)

// Span is rows of a chunk: Len of them, at the ascending Offsets from First or, if that is nil, in a row.
type Span struct {
	First, Len int
	Offsets    []uint32
}

// Row returns the chunk's row at a place in the span.
func (s Span) Row(i int) int {
	if s.Offsets == nil {
		return s.First + i
	}
	return s.First + int(s.Offsets[i])
}

// covering returns the run of rows from the first of a span, which is not empty, to its last.
func (s Span) covering() Span { return Span{First: s.Row(0), Len: s.Row(s.Len-1) + 1 - s.Row(0)} }

// hasFewGaps reports whether a span has nearly all the rows that it covers, as after a few deletes or a filter that drops little.
func (s Span) hasFewGaps() bool { return s.Len > 0 && s.covering().Len <= s.Len+s.Len/20 }

// ints is a list of integers in one of their encodings. Numbers, dictionary codes and offsets are all kept as these.
// Every encoding reaches a single integer without decoding those before it.
type ints interface {
	at(i int) int64
	// read fills dst with the integers of a span. It may use and replace the scratch.
	read(dst []int64, rows Span, scratch *[]int64)
}

// plainInts is integers in memory.
type plainInts []int64

func (l plainInts) at(i int) int64 { return l[i] }

func (l plainInts) read(dst []int64, rows Span, _ *[]int64) {
	if rows.Offsets == nil {
		copy(dst, l[rows.First:])
	} else {
		vector.Gather(dst, l[rows.First:], rows.Offsets[:rows.Len])
	}
}

// The encodings of integers. The numbers are part of the disk format.
const (
	oneFrameInts = iota
	framedInts
	runInts
	dictionaryInts
)

// maxItems bounds the integers of a list, so that a place fits 31 bits.
const maxItems = math.MaxInt32 - 1

// writeInts encodes values, which must not change before the writer finishes. A slower encoding is taken only where it
// saves much.
func (w *writer) writeInts(values []int64) {
	plan := planFrames(values)
	bits := plan.bitsEach() * float64(len(values))
	if !w.tryRuns(values, bits) && !w.tryDictionary(values, bits) {
		w.writeFrames(plan)
	}
}

func (p *parser) ints(n int) ints {
	switch form := p.upTo(dictionaryInts); form {
	case runInts:
		return p.runs(n)
	case dictionaryInts:
		return p.intDictionary(n)
	default:
		return p.framesOf(form, n)
	}
}

// eachBatch gives visit the first n integers, a batch at a time.
func eachBatch(list ints, n int, visit func([]int64)) {
	buffer := make([]int64, min(n, vector.BatchSize))
	for first := 0; first < n; first += len(buffer) {
		batch := buffer[:min(len(buffer), n-first)]
		list.read(batch, Span{First: first, Len: len(batch)}, nil)
		visit(batch)
	}
}

// requireBelow checks that n integers can index a list of some length.
func (p *parser) requireBelow(list ints, n, length int) {
	eachBatch(list, n, func(batch []int64) {
		lo, hi := simd.MinMax(batch)
		p.require(lo >= 0 && hi < int64(length))
	})
}

// offsets reads the n+1 integers that delimit n rows, and returns the last too.
func (p *parser) offsets(n int) (list ints, end int) {
	list = p.ints(n + 1)
	return list, p.requireOffsets(list, n)
}

func (p *parser) requireOffsets(list ints, n int) (end int) {
	var last, negative int64
	eachBatch(list, n+1, func(batch []int64) {
		for _, offset := range batch {
			negative, last = negative|offset|(offset-last), offset
		}
	})
	p.require(list.at(0) == 0 && negative >= 0 && last <= maxItems)
	return int(last)
}

// readCodes is read for integers that index a dictionary.
func readCodes(list ints, dst []uint32, rows Span, scratch *[2][]int64) {
	if f, ok := list.(*frames); ok && f.readCodes(dst, rows, &scratch[0]) {
		return
	}
	scratch[0] = vector.Resize(scratch[0], len(dst))
	list.read(scratch[0], rows, &scratch[1])
	simd.Distances(dst, scratch[0], 0)
}
