package summary

import (
	"encoding/binary"
	"math"
	"strings"

	"github.com/penstockdb/penstock/internal/core/builtin"
	"github.com/penstockdb/penstock/internal/core/types"
	"github.com/penstockdb/penstock/internal/core/types/decimal"
	"github.com/penstockdb/penstock/internal/core/vector"
)

// Least and Greatest are min and max with states that can be negated. A state counts the rows of each of the most extreme
// values, so the next one is at hand when the first is deleted. Once all of those are deleted, the result is NULL although
// the state is not empty, and it must be computed anew.
var (
	Least    = declareExtremes("least_values", false)
	Greatest = declareExtremes("greatest_values", true)
)

// keptExtremes is how many distinct values a state keeps. If a third of a location's rows are deleted at random, the chance that
// all of these are among them is 1 in 43 million.
const keptExtremes = 16

func declareExtremes(name string, greatest bool) *builtin.Function {
	f := declare(name, types.AnyElement, func(c *builtin.Call) builtin.Accumulator {
		if t := c.Args[0]; !t.InWord() && wordScale(t) < 0 {
			return &extremeLists[string]{name: name, keys: &byteKeys{t: t, descending: greatest}}
		}
		return &extremeLists[int64]{name: name, keys: wordKeys{c.Args[0], wordScale(c.Args[0]), -types.BoolWord(greatest)}}
	}, types.AnyElement)
	f.NeverFails = true
	return f
}

// extremes counts every key up to a bound, and knows nothing of the others. Without a bound it counts all.
type extremes[K int64 | string] struct {
	least     multiset[K]
	bound     K
	isBounded bool
}

func (e *extremes[K]) setBound(bound K) {
	if e.isBounded && e.bound <= bound {
		return
	}
	e.bound, e.isBounded = bound, true
	for len(e.least) > 0 && e.least[len(e.least)-1].key > bound {
		e.least = e.least[:len(e.least)-1]
	}
}

func (e *extremes[K]) keep(n int) {
	if len(e.least) > n {
		e.setBound(e.least[n-1].key)
	}
}

func (e *extremes[K]) Absorb(other *extremes[K]) error {
	if cap(e.least) == 0 {
		e.least = make(multiset[K], 0, len(other.least))
	}
	for _, c := range other.least {
		if !e.isBounded || c.key <= e.bound {
			e.least.add(c.key, c.count)
		}
	}
	if other.isBounded {
		e.setBound(other.bound)
	}
	// Some of them may yet cancel out.
	e.keep(4 * keptExtremes)
	return nil
}

func (e *extremes[K]) HeapSize() (bytes int) {
	if len(e.least) > 0 {
		if text, ok := any(e.least[0].key).(string); ok {
			bytes = len(e.least) * (len(text) + 8)
		}
	}
	return bytes + 16*cap(e.least)
}

func (e extremes[K]) appendTo(dst []byte, sign int64) []byte {
	e.keep(keptExtremes)
	switch {
	case e.isBounded:
		var none K
		dst = appendKey(appendInt(dst, 1), e.bound, none)
	case len(e.least) > 0:
		dst = appendInt(dst, 0)
	}
	return e.least.appendTo(dst, sign)
}

// keyCodec maps values to keys of which the least is the most extreme, and back.
type keyCodec[K int64 | string] interface {
	// Encode gives keys that are valid until its next call. Those of NULLs are arbitrary.
	Encode(keys []K, v *vector.Vector)
	Keep(K) K
	Decode(K) types.Value
}

type extremeLists[K int64 | string] struct {
	groups[extremes[K], *extremes[K]]
	name   string
	keys   keyCodec[K]
	batch  []K
	loaded extremes[K]
	// room has the first entry of many groups, since a commit often has one row for each.
	room multiset[K]
}

func (a *extremeLists[K]) Update(groups []uint32, args []*vector.Vector) error {
	a.changes += len(groups)
	a.batch = vector.Resize(a.batch, len(groups))
	a.keys.Encode(a.batch, args[0])
	for i, key := range a.batch {
		if e := &a.of[groups[i]]; (!e.isBounded || key <= e.bound) && !args[0].IsNull(i) {
			if cap(e.least) == 0 {
				if len(a.room) == 0 {
					a.room = make(multiset[K], min(len(groups), len(a.of)))
				}
				e.least, a.room = a.room[:0:1], a.room[1:]
			}
			e.least.add(a.keys.Keep(key), 1)
			e.keep(keptExtremes)
		}
	}
	return nil
}

func (a *extremeLists[K]) Result(out *vector.Vector, groups []uint32) error {
	for i, g := range groups {
		if least := a.of[g].least; len(least) > 0 {
			out.SetValue(i, a.keys.Decode(least[0].key))
		} else {
			out.SetNull(i)
		}
	}
	return nil
}

func (a *extremeLists[K]) StateFormat() string { return a.name }

func (a *extremeLists[K]) AppendState(dst []byte, group uint32, _ int) ([]byte, error) {
	return a.of[group].appendTo(dst, 1), nil
}

func (a *extremeLists[K]) AppendNegated(dst []byte, group uint32, _ int) ([]byte, error) {
	return a.of[group].appendTo(dst, -1), nil
}

func (a *extremeLists[K]) MergeState(group uint32, state string) error {
	a.changes++
	d := decode(state)
	a.loaded = extremes[K]{least: a.loaded.least[:0], isBounded: d.int() != 0}
	if a.loaded.isBounded {
		readKey(&d, &a.loaded.bound)
	}
	a.loaded.least.load(d)
	return a.of[group].Absorb(&a.loaded)
}

// wordScale returns the scale of a numeric type whose values all fit in a word, or else -1.
func wordScale(t types.Type) int {
	if precision, scale, ok := t.PrecisionScale(); ok && t.Is(types.KindNumeric) && precision <= 18 && scale >= 0 {
		return scale
	}
	return -1
}

// wordKeys is for values that fit in a word. flip inverts their order.
type wordKeys struct {
	t     types.Type
	scale int
	flip  int64
}

// floatOrder maps the bits of a float to an integer in the same order, and back. Unlike simd.FloatKey, it keeps -0 and 0 apart.
func floatOrder(bits int64) int64 { return bits ^ bits>>63&math.MaxInt64 }

func (c wordKeys) Encode(keys []int64, v *vector.Vector) {
	switch {
	case c.t.IsFloat():
		for i, f := range v.Floats()[:len(keys)] {
			if math.IsNaN(f) {
				f = math.NaN()
			}
			keys[i] = floatOrder(int64(math.Float64bits(f)))
		}
	case c.scale < 0 || v.InWords && v.Scale == c.scale:
		copy(keys, v.Words)
	default:
		for i := range keys {
			keys[i] = math.MaxInt64
			if !v.IsNull(i) && v.Decimal(i).IsFinite() {
				keys[i], _ = v.Decimal(i).Round(c.scale).Small()
			}
		}
	}
	for i := range keys {
		keys[i] ^= c.flip
	}
}

func (wordKeys) Keep(key int64) int64 { return key }

func (c wordKeys) Decode(key int64) types.Value {
	switch key ^= c.flip; {
	case c.t.IsFloat():
		return types.WordValue(floatOrder(key))
	case c.scale < 0:
		return types.WordValue(key)
	case key == math.MaxInt64:
		return types.DecimalValue(decimal.NaN)
	}
	return types.DecimalValue(decimal.New(key, c.scale))
}

// byteKeys is for any other value. A key is the value's sort key, the value itself, and the size of that. So equal values that
// differ, as 1.0 and 1.00 do, are counted apart.
type byteKeys struct {
	t          types.Type
	descending bool
	buffer     []byte
}

func (c *byteKeys) Encode(keys []string, v *vector.Vector) {
	c.buffer = c.buffer[:0]
	for i := range keys {
		if v.IsNull(i) {
			continue
		}
		start, value := len(c.buffer), v.Value(i)
		c.buffer = types.AppendKey(c.buffer, c.t, value)
		for j := start; j < len(c.buffer) && c.descending; j++ {
			c.buffer[j] = ^c.buffer[j]
		}
		c.buffer = binary.LittleEndian.AppendUint32(append(c.buffer, value.Bytes...), uint32(len(value.Bytes)))
		keys[i] = vector.AsString(c.buffer[start:])
	}
}

func (*byteKeys) Keep(key string) string { return strings.Clone(key) }

func (*byteKeys) Decode(key string) types.Value {
	end := len(key) - 4
	return types.BytesValue(key[end-int(binary.LittleEndian.Uint32(decode(key[end:]))) : end])
}
