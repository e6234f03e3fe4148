package vector

import (
	"github.com/penstockdb/penstock/internal/core/types"
	"github.com/penstockdb/penstock/internal/core/types/decimal"
)

// Builder grows a flat vector of any length from values that it copies.
type Builder struct {
	v     Vector
	arena Arena
	// sharedBytes is the length of the strings that lie in shared vectors instead of the arena.
	sharedBytes int64
	// hasValue says that a row is not NULL; until then a numeric builder can take any scale.
	hasValue bool
	// borrows says that Words and Strings come from the slice pools.
	borrows bool
}

var pooledStrings SlicePool[string]

// NewBuilder returns an empty builder.
func NewBuilder(t types.Type) *Builder {
	return &Builder{v: Vector{Type: t, InWords: t.InWord() || t.Is(types.KindNumeric)}}
}

// NewBorrowingBuilder is NewBuilder for an owner who will call Release. No view of its rows may outlast the next append.
func NewBorrowingBuilder(t types.Type) *Builder {
	b := NewBuilder(t)
	b.borrows = true
	return b
}

// Release returns a borrowing builder's memory to the slice pools. Nothing may read its rows afterwards.
func (b *Builder) Release() {
	PooledWords.Give(b.v.Words)
	clear(b.v.Strings)
	pooledStrings.Give(b.v.Strings)
	b.v.Words, b.v.Strings = nil, nil
}

// Len is the number of rows so far.
func (b *Builder) Len() int { return b.v.Len }

// Size is the number of bytes held. A shared string counts like a copy, which it becomes on disk.
func (b *Builder) Size() int64 {
	return int64(8*cap(b.v.Words)+16*cap(b.v.Strings)+8*cap(b.v.Valid)) + b.arena.Size() + b.sharedBytes
}

// filled is Size without the room for more rows.
func (b *Builder) filled() int64 {
	return int64(8*len(b.v.Words)+16*len(b.v.Strings)) + b.arena.Size() + b.sharedBytes
}

// Vector returns the rows so far. It changes with the next append.
func (b *Builder) Vector() *Vector { return &b.v }

// Finish returns the rows as a shared vector. The builder must not be used afterwards.
func (b *Builder) Finish() *Vector {
	b.v.Shared = true
	return &b.v
}

// Clear drops the rows and keeps the memory.
func (b *Builder) Clear() {
	if b.borrows {
		clear(b.v.Strings)
	}
	*b = Builder{v: Vector{Type: b.v.Type, InWords: b.v.InWords, Words: b.v.Words[:0], Strings: b.v.Strings[:0]}, borrows: b.borrows}
	b.v.InWords = b.v.InWords || b.v.Type.Is(types.KindNumeric)
}

// Reserve makes room for n more rows.
func (b *Builder) Reserve(n int) {
	b.resize(b.v.Len + n)
	b.resize(b.v.Len)
}

func (b *Builder) resize(n int) {
	switch {
	case b.v.InWords && b.borrows:
		b.v.Words = PooledWords.Grow(b.v.Words, n)
	case b.v.InWords:
		b.v.Words = Grow(b.v.Words, n)
	case b.borrows && cap(b.v.Strings) == 0:
		// An outgrown slice of strings is not pooled, since it would keep the strings' bytes alive.
		b.v.Strings = pooledStrings.Grow(b.v.Strings, n)
	default:
		b.v.Strings = Grow(b.v.Strings, n)
	}
}

// Grow returns s with length n, keeping its contents. Capacity doubles, where append would add a
// quarter and so copy large slices many times over. New elements are zero unless s was longer before.
func Grow[T any](s []T, n int) []T {
	if n <= cap(s) {
		return s[:n]
	}
	grown := Make[T](n, max(n, 2*cap(s)))
	copyInSteps(grown, s)
	return grown
}

// copyInSteps is copy for slices that may be long and do not overlap. One copy cannot be preempted, and while the collector waits
// for it to end, other queries wait for the collector.
func copyInSteps[T any](dst, src []T) {
	for from := 0; from < len(src); from += ChunkRows {
		copyStep(dst[from:], src[from:min(from+ChunkRows, len(src))])
	}
}

// copyStep is a call, since that is where a goroutine notices that it is to yield.
//
//go:noinline
func copyStep[T any](dst, src []T) { copy(dst, src) }

// Append copies every row of v.
func (b *Builder) Append(v *Vector) {
	if v.Len == 0 {
		return
	}
	if b.v.Type.Is(types.KindNumeric) && !b.takesWordsOf(v) {
		for i := range v.Flat().Len {
			if v.IsNull(i) {
				b.AppendValue(types.Null)
			} else {
				b.AppendDecimal(v.Decimal(i))
			}
		}
		return
	}
	start := b.extend(v.Len)
	if v.InWords && v.pending && v.Base.Valid == nil {
		Gather(b.v.Words[start:], v.Base.Words, v.Index)
		return
	}
	v.Flat()
	switch {
	case v.InWords:
		copyInSteps(b.v.Words[start:], v.Words)
	case v.Shared || v.Dictionary() != nil && v.Base.mayAlias(v.Len):
		copyInSteps(b.v.Strings[start:], v.Strings)
		b.sharedBytes += int64(v.StringBytes())
	case v.Valid == nil:
		b.arena.CopyAll(b.v.Strings[start:], v.Strings)
	default:
		for i, s := range v.Strings {
			if v.IsNull(i) {
				s = ""
			}
			b.v.Strings[start+i] = b.arena.Copy(s)
		}
	}
	if v.Valid != nil && v.Valid.Count(v.Len) < v.Len {
		b.valid().CopyFrom(start, v.Valid, 0, v.Len)
	}
}

// takesWordsOf reports whether the words of a numeric vector can be copied as they are.
func (b *Builder) takesWordsOf(v *Vector) bool {
	if !b.v.InWords || !v.InWords {
		return false
	}
	if !b.hasValue {
		b.v.Scale = v.Scale
		b.hasValue = v.Flat().Valid == nil || v.Valid.Count(v.Len) > 0
	}
	return b.v.Scale == v.Scale
}

// AppendValue copies one boxed value.
func (b *Builder) AppendValue(value types.Value) {
	if !value.Null && b.v.Type.Is(types.KindNumeric) {
		b.AppendDecimal(value.Decimal())
		return
	}
	i := b.extend(1)
	if b.v.InWords {
		b.v.Words[i] = value.Word
	} else {
		b.v.Strings[i] = b.arena.Copy(value.Bytes)
	}
	if value.Null {
		b.valid().Clear(i)
	}
}

// AppendDecimal adds one value to a numeric builder.
func (b *Builder) AppendDecimal(d decimal.Decimal) {
	if !b.hasValue {
		b.hasValue, b.v.Scale = true, d.Scale()
	}
	coefficient, small := d.Small()
	if b.v.InWords && (!small || d.Scale() != b.v.Scale) {
		b.leaveWords()
	}
	if i := b.extend(1); b.v.InWords {
		b.v.Words[i] = coefficient
	} else {
		b.v.Strings[i] = b.encode(d)
	}
}

func (b *Builder) leaveWords() {
	b.v.Strings = Make[string](b.v.Len, cap(b.v.Words))
	for i, word := range b.v.Words {
		b.v.Strings[i] = b.encode(decimal.New(word, b.v.Scale))
	}
	b.v.InWords, b.v.Words, b.v.Scale = false, nil, 0
}

func (b *Builder) encode(d decimal.Decimal) string {
	var buf [32]byte
	return b.arena.CopyBytes(d.Encode(buf[:0]))
}

// extend adds n rows that are not NULL and returns the first.
func (b *Builder) extend(n int) int {
	start := b.v.Len
	b.resize(start + n)
	b.v.Len += n
	if b.v.Valid != nil {
		b.v.Valid = Grow(b.v.Valid, BitmapWords(b.v.Len))
		b.v.Valid.CopyFrom(start, nil, 0, n)
	}
	return start
}

func (b *Builder) valid() Bitmap {
	if b.v.Valid == nil {
		b.v.Valid = make(Bitmap, BitmapWords(b.v.Len))
		b.v.Valid.SetAll()
	}
	return b.v.Valid
}
