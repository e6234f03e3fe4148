package vector

import (
	"math"
	"slices"
	"strings"

	"github.com/penstockdb/penstock/internal/core/simd"
	"github.com/penstockdb/penstock/internal/core/types"
	"github.com/penstockdb/penstock/internal/core/types/decimal"
)

// Keyer turns values into keys: words or bytes that are equal and ordered exactly as the values are.
// Hashing and sorting work on keys, and so need to know no type.
type Keyer struct {
	t types.Type
	// scale is that of a numeric type whose every value fits a word, or -1.
	scale int

	out        Vector
	buf        []byte
	dictionary DictionaryCache[*Vector]
	grid       numericGrid
}

// NewKeyer returns a keyer for values of a type. Keys are comparable only if their keyers' types are equal.
func NewKeyer(t types.Type) *Keyer {
	k := &Keyer{t: t, scale: -1}
	if precision, scale, ok := t.PrecisionScale(); ok && !t.IsArray() && scale >= 0 && precision < len(decimal.Pow10) {
		k.scale = scale
	}
	return k
}

// KeyType is bigint or bytea, or the values' own type if that is plain.
func (k *Keyer) KeyType() types.Type {
	switch {
	case k.t.IsPlain():
		return k.t
	case k.t.IsFloat() || k.scale >= 0:
		return types.Int8
	default:
		return types.Bytea
	}
}

// Keys returns the keys of v, which may be of any length. They are valid until the next call, and may be indirect.
func (k *Keyer) Keys(v *Vector) *Vector {
	if k.t.IsPlain() {
		return v
	}
	if k.KeyType() == types.Bytea {
		if keys, ok := k.dictionary.Get(v, k.sharedKeys); ok {
			k.out.SetIndirect(keys, v.Index)
			return &k.out
		}
		if v.InWords && k.grid.lookUp(k, v.Flat()) {
			return &k.out
		}
	}
	k.compute(&k.out, v.Flat())
	return &k.out
}

func (k *Keyer) sharedKeys(values *Vector) *Vector {
	keys := new(Vector)
	k.compute(keys, values)
	keys.Shared = true
	return keys
}

func (k *Keyer) compute(out, v *Vector) {
	out.Reset(k.KeyType(), v.Len)
	out.Valid = v.Valid
	switch {
	case k.t.IsFloat():
		simd.FloatKeys(out.Words, v.Floats())
	case k.scale >= 0 && v.InWords && v.Scale == k.scale && (v.Type.Equal(k.t) || !slices.Contains(v.Words, nanKey)):
		out.Words = v.Words
	case k.t.Is(types.KindBpchar) && k.t.Collation() == nil:
		for i, s := range v.Strings {
			out.Strings[i] = strings.TrimRight(s, " ")
		}
	case v.Constant && !out.InWords && v.Len > 0 && !v.IsNull(0):
		k.computeRow(out, v, 0)
		Fill(out.Strings, out.Strings[0])
	default:
		for i := range v.Len {
			if !v.IsNull(i) {
				k.computeRow(out, v, i)
			}
		}
	}
}

func (k *Keyer) computeRow(out, v *Vector, i int) {
	if k.scale >= 0 {
		out.Words[i] = k.scaledKey(v.Decimal(i), v.Type.Equal(k.t))
		return
	}
	if v.InWords {
		k.buf = v.Decimal(i).AppendKey(k.buf[:0])
	} else {
		k.buf = types.AppendKey(k.buf[:0], k.t, types.BytesValue(v.Strings[i]))
	}
	out.SetBytes(i, k.buf)
}

// The keys of numerics in words that are no such word. A type with a precision has no value near either.
const (
	nanKey     = math.MaxInt64
	unequalKey = math.MinInt64
)

// scaledKey may also get numerics of another type, such as the other side of a join has. Those that equal no value of the keyer's
// type all get one key, which no value of that type has.
func (k *Keyer) scaledKey(d decimal.Decimal, hasType bool) int64 {
	rounded := d.Round(k.scale)
	switch word, small := rounded.Small(); {
	case d.IsNaN():
		return nanKey
	case small && word != nanKey && (hasType || rounded.Cmp(d) == 0):
		return word
	}
	return unequalKey
}
