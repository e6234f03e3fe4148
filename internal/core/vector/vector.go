// Package vector holds columns of values, a batch at a time.
//
// In a flat vector, every type of up to 64 bits lies in words and every other type in strings, so code that only
// moves values has two cases. Words, validity bitmaps and the children of arrays and records have Arrow's layout.
//
// A vector belongs to whoever produced it, and is valid until that producer's next batch; a consumer
// that needs it for longer appends it to a Builder. The bytes of a string never change, but they may be
// part of a large page or a mapped file, so what is kept for long is copied.
package vector

import (
	"slices"
	"unsafe"

	"github.com/penstockdb/penstock/internal/core/simd"
	"github.com/penstockdb/penstock/internal/core/types"
	"github.com/penstockdb/penstock/internal/core/types/decimal"
)

// BatchSize is the most rows that a batch holds.
const BatchSize = 2048

// Vector is a column of values. It is flat, or indirect: row i is then row Index[i] of Base. That one
// form serves both a filter's selection and a dictionary, and copies nothing until Flat is called.
// A vector of arrays or records may instead be Nested until then.
type Vector struct {
	Type types.Type
	Len  int

	// InWords says whether Words or Strings holds the values. It follows from the type, except that
	// a numeric vector is in words while its values share one scale and fit.
	InWords bool
	// Scale is the scale of a numeric vector in words.
	Scale int
	// Constant says that all rows are alike. Every row is filled in all the same.
	Constant bool
	// Shared marks a flat vector that never changes. Any goroutine may read it, and what is computed
	// from it may be cached under its address.
	Shared bool

	// Words, Strings and Valid are set only after Flat. A NULL row holds an arbitrary word or string.
	Words   []int64
	Strings []string
	// Valid is nil when no row is NULL. A nested vector has it from the start.
	Valid Bitmap

	// Base is flat. It and Index stay set after Flat.
	Base  *Vector
	Index []uint32

	// nested, if not nil, holds the values: row i is its entry entries[i]. Both stay set after Flat.
	nested  *Nested
	entries []uint32

	// pending says that Flat has yet to fill in the values.
	pending bool
	own     buffers
	// copied counts, atomically, the rows that builders have copied from a shared vector. See mayAlias.
	copied int64
}

// buffers is memory that a vector reuses from batch to batch. Words and the rest may point elsewhere.
type buffers struct {
	words   []int64
	strings []string
	valid   Bitmap
	arena   Arena
	index   []uint32
	// composite is made when a vector first needs it, since few do and vectors are many.
	composite *compositeBuffers
}

type compositeBuffers struct {
	nested Nested
	packed []byte
	found  Bitmap
}

func (v *Vector) composite() *compositeBuffers {
	if v.own.composite == nil {
		v.own.composite = new(compositeBuffers)
	}
	return v.own.composite
}

// New returns a flat vector of n rows, to be filled in. See Reset.
func New(t types.Type, n int) *Vector {
	v := new(Vector)
	v.Reset(t, n)
	return v
}

// Reset makes v a flat vector of n rows that are not NULL, with arbitrary contents. A numeric vector
// is left in strings.
func (v *Vector) Reset(t types.Type, n int) { v.reset(t, n, t.InWord(), 0) }

// ResetScaled is Reset for a numeric vector in words.
func (v *Vector) ResetScaled(t types.Type, n, scale int) { v.reset(t, n, true, scale) }

// ResetLike is Reset with the type and form of another vector.
func (v *Vector) ResetLike(other *Vector, n int) { v.reset(other.Type, n, other.InWords, other.Scale) }

func (v *Vector) reset(t types.Type, n int, inWords bool, scale int) {
	v.describe(t, n, inWords, scale)
	v.allocate()
}

func (v *Vector) describe(t types.Type, n int, inWords bool, scale int) {
	v.Type, v.Len, v.InWords, v.Scale = t, n, inWords, scale
	v.Constant, v.pending = false, false
	v.Words, v.Strings, v.Valid, v.Base, v.Index = nil, nil, nil, nil, nil
	v.nested, v.entries = nil, nil
}

func (v *Vector) allocate() {
	if v.InWords {
		v.own.words = Resize(v.own.words, v.Len)
		v.Words, v.Strings = v.own.words, nil
	} else {
		v.own.strings = Resize(v.own.strings, v.Len)
		v.Words, v.Strings = nil, v.own.strings
	}
}

// UseScaled switches a flat numeric vector to words, keeping its NULLs but not its values.
func (v *Vector) UseScaled(scale int) {
	v.InWords, v.Scale = true, scale
	v.allocate()
}

// UseStrings undoes UseScaled.
func (v *Vector) UseStrings() {
	v.InWords, v.Scale = false, 0
	v.allocate()
}

// Resize returns a slice of length n with arbitrary contents, reusing s if it is large enough.
func Resize[T any](s []T, n int) []T {
	if cap(s) < n {
		return Make[T](n, max(n, min(2*cap(s), BatchSize)))
	}
	return s[:n]
}

// SetFixed makes v a flat vector whose rows lie side by side in data, for a type that has a Width.
func (v *Vector) SetFixed(t types.Type, data string) {
	width := t.Width()
	v.Reset(t, len(data)/width)
	for i := range v.Strings {
		v.Strings[i] = data[i*width:][:width]
	}
}

// Dictionary returns Base if v is indirect over a shared vector, and otherwise nil.
func (v *Vector) Dictionary() *Vector {
	if v.Base != nil && v.Base.Shared {
		return v.Base
	}
	return nil
}

// Flat fills in Words or Strings, and Valid, and returns v.
func (v *Vector) Flat() *Vector {
	if v.pending {
		v.gather()
	}
	return v
}

// FlatUnlessNested is Flat for a reader that may take a nested vector as it is.
func (v *Vector) FlatUnlessNested(takesNested bool) *Vector {
	if takesNested && v.nested != nil {
		return v
	}
	return v.Flat()
}

// Detach is Flat, and also forgets where the values came from, so that views of v read the gathered ones.
func (v *Vector) Detach() *Vector {
	v.Flat()
	v.Base, v.Index, v.nested, v.entries = nil, nil, nil, nil
	return v
}

// Validity returns Valid as Flat would leave it, without packing a nested vector.
func (v *Vector) Validity() Bitmap {
	if v.nested == nil {
		v.Flat()
	}
	return v.Valid
}

// IsFlat reports whether Flat has nothing left to do.
func (v *Vector) IsFlat() bool { return !v.pending }

func (v *Vector) gather() {
	v.pending = false
	v.allocate()
	switch {
	case v.nested != nil:
		v.pack()
		return
	case v.InWords:
		Gather(v.Words, v.Base.Words, v.Index)
	default:
		Gather(v.Strings, v.Base.Strings, v.Index)
	}
	v.gatherValid(v.Base.Valid, v.Index)
}

func (v *Vector) gatherValid(valid Bitmap, rows []uint32) {
	if valid != nil {
		v.own.valid = Resize(v.own.valid, BitmapWords(v.Len))
		if hasNull := v.own.valid.Gather(valid, rows); hasNull {
			v.Valid = v.own.valid
		}
	}
}

// Gather sets dst[i] to src[index[i]].
func Gather[T any](dst, src []T, index []uint32) {
	dst = dst[:len(index)]
	for i, row := range index {
		dst[i] = src[row]
	}
}

// Floats returns the words of a flat vector as floats.
func (v *Vector) Floats() []float64 {
	return unsafe.Slice((*float64)(unsafe.Pointer(unsafe.SliceData(v.Words))), len(v.Words))
}

// IsNull reports whether a row of a flat vector is NULL.
func (v *Vector) IsNull(i int) bool { return v.Valid != nil && !v.Valid.Has(i) }

// AllWithin reports whether the words of a flat vector lie from least to greatest, leaving out NULLs.
func (v *Vector) AllWithin(least, greatest int64) bool {
	if lo, hi := simd.MinMax(v.Words); lo >= least && hi <= greatest {
		return true
	}
	for i, word := range v.Words {
		if (word < least || word > greatest) && !v.IsNull(i) {
			return false
		}
	}
	return true
}

// MayHaveNulls is false if no row is NULL. It needs no Flat.
func (v *Vector) MayHaveNulls() bool { return v.Valid != nil || v.isIndirect() && v.Base.Valid != nil }

// isIndirect reports whether the values are still in Base.
func (v *Vector) isIndirect() bool { return v.pending && v.nested == nil }

// SetNull makes a row NULL, in a vector that the caller has Reset.
func (v *Vector) SetNull(i int) { v.WritableValid().Clear(i) }

// WritableValid returns the bitmap of a vector that the caller has Reset, first making one if there is none.
func (v *Vector) WritableValid() Bitmap {
	if v.Valid == nil {
		v.own.valid = Resize(v.own.valid, BitmapWords(v.Len))
		v.Valid = v.own.valid
		v.Valid.SetAll()
	}
	return v.Valid
}

// AddNulls makes NULL the rows that are not set in valid, which may be nil.
func (v *Vector) AddNulls(valid Bitmap) {
	if valid != nil {
		v.WritableValid().And(valid)
	}
}

// SetBytes stores a copy of b in a row of a vector in strings.
func (v *Vector) SetBytes(i int, b []byte) { v.Strings[i] = v.own.arena.CopyBytes(b) }

// Decimal returns a row of a flat numeric vector, in either form. The row is not NULL.
func (v *Vector) Decimal(i int) decimal.Decimal {
	if v.InWords {
		return decimal.New(v.Words[i], v.Scale)
	}
	return decimal.Decode(v.Strings[i])
}

// SetDecimals fills a numeric vector that the caller has Reset, in words where the values allow.
// The values of NULL rows are ignored.
func (v *Vector) SetDecimals(values []decimal.Decimal) {
	if scale, ok := v.commonScale(values); ok {
		v.UseScaled(scale)
		for i, d := range values {
			v.Words[i], _ = d.Small()
		}
		return
	}
	v.UseStrings()
	decimal.EncodeAll(v.Strings, values)
}

func (v *Vector) commonScale(values []decimal.Decimal) (int, bool) {
	scale := -1
	for i, d := range values {
		if v.IsNull(i) {
			continue
		}
		if _, ok := d.Small(); !ok || scale >= 0 && d.Scale() != scale {
			return 0, false
		}
		scale = d.Scale()
	}
	return max(scale, 0), true
}

// Value boxes one row. It needs no Flat, and is for slow paths.
func (v *Vector) Value(i int) types.Value {
	switch {
	case v.isIndirect():
		return v.Base.Value(int(v.Index[i]))
	case v.IsNull(i):
		return types.Null
	case v.pending:
		return types.BytesValue(v.nested.packed(v.entries[i]))
	case !v.InWords:
		return types.BytesValue(v.Strings[i])
	case v.Type.Kind == types.KindNumeric:
		return types.DecimalValue(v.Decimal(i))
	default:
		return types.WordValue(v.Words[i])
	}
}

// SetValue stores a boxed value in a vector that the caller has Reset.
func (v *Vector) SetValue(i int, value types.Value) {
	if value.Null {
		v.SetNull(i)
	}
	if v.InWords {
		v.Words[i] = value.Word
	} else {
		v.Strings[i] = value.Bytes
	}
}

// SetConstant makes v a constant vector of n rows.
func (v *Vector) SetConstant(t types.Type, value types.Value, n int) {
	v.Reset(t, n)
	if t.Is(types.KindNumeric) {
		if value.Null {
			v.UseScaled(0)
		} else if coefficient, ok := value.Decimal().Small(); ok {
			v.UseScaled(value.Decimal().Scale())
			value.Word = coefficient
		}
	}
	if v.InWords {
		Fill(v.Words, value.Word)
	} else {
		Fill(v.Strings, value.Bytes)
	}
	if value.Null {
		clear(v.WritableValid())
	}
	v.Constant = true
}

// Fill sets every element of s to value.
func Fill[T any](s []T, value T) {
	const looped = 16
	for i := range s[:min(len(s), looped)] {
		s[i] = value
	}
	// Copying what has been filled stores many elements at a time.
	for filled := looped; filled < len(s); {
		filled += copy(s[filled:], s[:min(filled, BatchSize)])
	}
}

// FromValues returns a shared vector of the given values.
func FromValues(t types.Type, values ...types.Value) *Vector {
	b := NewBuilder(t)
	for _, value := range values {
		b.AppendValue(value)
	}
	return b.Finish()
}

var identity = func() (rows [BatchSize]uint32) {
	for i := range rows {
		rows[i] = uint32(i)
	}
	return rows
}()

// AllRows returns the selection 0 to n-1 of a batch. The caller must not change it.
func AllRows(n int) []uint32 { return slices.Clip(identity[:n]) }
