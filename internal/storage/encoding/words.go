package encoding

import (
	"math/bits"
	"slices"

	"github.com/penstockdb/penstock/internal/core/simd"
	"github.com/penstockdb/penstock/internal/core/types"
	"github.com/penstockdb/penstock/internal/core/types/decimal"
	"github.com/penstockdb/penstock/internal/core/vector"
)

// words is a column of numbers, dates, times or booleans.
type words struct {
	values ints
	// scale is that of a numeric.
	scale int
	// raw has the values if they lie as they are, and can be read without a copy.
	raw        []int64
	isConstant bool
}

// maxScale is the most digits that a numeric has after its point.
const maxScale = 16383

func (p *parser) words(t types.Type, n int) *words {
	p.require(t.InWord() || t.Is(types.KindNumeric))
	w := &words{scale: p.upTo(maxScale)}
	if t.IsFloat() {
		w.values = p.floats(n, t.Is(types.KindFloat4))
	} else {
		w.values = p.ints(n)
	}
	if f, ok := w.values.(*frames); ok {
		w.raw, w.isConstant = f.words(), f.isConstant()
	}
	return w
}

func (w *words) read(r *Reader, rows Span) {
	r.out.ResetScaled(r.t, rows.Len, w.scale)
	if w.raw != nil && rows.Offsets == nil {
		r.out.Words = w.raw[rows.First:][:rows.Len:rows.Len]
	} else {
		w.values.read(r.out.Words, rows, &r.scratch[0])
	}
	r.out.Constant = w.isConstant && r.column.valid == nil
}

func boxWord(t types.Type, word int64, scale int) types.Value {
	if t.Is(types.KindNumeric) {
		return types.DecimalValue(decimal.New(word, scale))
	}
	return types.WordValue(word)
}

// wordBuilder also takes numerics, which it turns to strings if they do not share a scale.
type wordBuilder struct{ *vector.Builder }

func (b wordBuilder) Size() int64   { return int64(8 * b.Len()) }
func (b wordBuilder) MustEnd() bool { return false }
func (b wordBuilder) clear()        { b.Clear() }

func (b wordBuilder) encode(w *writer, options Options) Summary {
	v := b.Vector()
	if !v.InWords {
		general := stringBuilder{t: v.Type}
		general.Append(v)
		return general.encode(w, options)
	}
	s := Summary{Nulls: fillNulls(v), BuiltSize: 8 * v.Len}
	w.header(wordsForm, s.Nulls, v.Valid[:min(len(v.Valid), vector.BitmapWords(v.Len))])
	w.ints(v.Scale)
	if v.Type.IsFloat() {
		w.writeFloats(v.Words, v.Type.Is(types.KindFloat4))
	} else {
		w.writeInts(v.Words)
		s.Sorted = s.Nulls == 0 && slices.IsSorted(v.Words)
	}
	if options.Lasting {
		s.Sketch = new(Sketch)
	}
	s.HasBounds = s.Nulls < v.Len
	if !s.HasBounds {
		return s
	}
	lo, hi := simd.MinMax(v.Words)
	if s.Sketch != nil {
		s.Sketch.addWordsWithin(v.Words, lo, hi)
	}
	if v.Type.IsFloat() {
		lo, hi = floatBounds(v.Floats())
	}
	s.Min, s.Max = boxWord(v.Type, lo, v.Scale), boxWord(v.Type, hi, v.Scale)
	return s
}

// fillNulls gives each NULL row the word of a neighbour, so that it widens no frame and ends no run. It counts them.
func fillNulls(v *vector.Vector) (nulls int) {
	if v.Valid == nil {
		return 0
	}
	nulls = v.Len - v.Valid.Count(v.Len)
	var neighbour int64
	if nulls < v.Len {
		at := slices.IndexFunc(v.Valid, func(word uint64) bool { return word != 0 })
		neighbour = v.Words[64*at+bits.TrailingZeros64(v.Valid[at])]
	}
	for i, word := range v.Words {
		if v.Valid.Has(i) {
			neighbour = word
		}
		v.Words[i] = neighbour
	}
	return nulls
}

// floatBounds returns the words of the least and the greatest float in SQL order.
func floatBounds(floats []float64) (lo, hi int64) {
	least, greatest := floats[0], floats[0]
	for _, f := range floats {
		if f < least || least != least {
			least = f
		}
		if f > greatest || f != f {
			greatest = f
		}
	}
	return types.FloatValue(least).Word, types.FloatValue(greatest).Word
}
