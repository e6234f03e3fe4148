package aggregate

import (
	"math"
	"strings"

	"github.com/penstockdb/penstock/internal/core/builtin"
	"github.com/penstockdb/penstock/internal/core/simd"
	"github.com/penstockdb/penstock/internal/core/sqlerr"
	"github.com/penstockdb/penstock/internal/core/stringset"
	"github.com/penstockdb/penstock/internal/core/types"
	"github.com/penstockdb/penstock/internal/core/types/decimal"
	"github.com/penstockdb/penstock/internal/core/vector"
)

// extreme keeps the least value for a sign of -1, and the greatest for +1. Of equal values it keeps the later.
func extreme(sign int) constructor {
	return func(c *builtin.Call) builtin.Accumulator {
		t := c.Args[0]
		if !t.Comparable() {
			return incomparable{newFold(nil), t.Elem()}
		}
		general := newFold(func(kept, next types.Value) types.Value {
			if order := sign * types.Compare(t, next, kept); order > 0 || order == 0 && !t.IsPlain() {
				return next
			}
			return kept
		})
		if t.InWord() && t.IsPlain() || t.Is(types.KindNumeric) {
			return &wordExtreme{rest: general, flip: -types.BoolWord(sign > 0)}
		}
		if t.IsFloat() {
			return &floatExtreme{fold: general, sign: float64(sign)}
		}
		if t.IsPlain() {
			return &textExtreme{general, sign}
		}
		return &otherExtreme{general, t, sign}
	}
}

// otherExtreme is min or max of any type that is held in bytes. Only a value that may win goes on to the fold.
type otherExtreme struct {
	*fold
	t    types.Type
	sign int
}

func (e *otherExtreme) Update(groups []uint32, args []*vector.Vector) error {
	v := args[0]
	if v.InWords {
		return e.fold.Update(groups, args)
	}
	for i, s := range v.Strings[:len(groups)] {
		state, value := &e.of[groups[i]], types.BytesValue(s)
		if !v.IsNull(i) && (!state.set || e.sign*types.Compare(e.t, value, state.value) >= 0) {
			e.add(groups[i], value)
		}
	}
	return nil
}

// incomparable is min or max of arrays whose items have no order.
type incomparable struct {
	builtin.Accumulator
	item types.Type
}

func (a incomparable) Update([]uint32, []*vector.Vector) error {
	return sqlerr.New(sqlerr.UndefinedFunction, "could not identify a comparison function for type %s", a.item)
}

func (incomparable) Merge([]uint32, builtin.Accumulator, []uint32) error { return nil }

// floatExtreme is min or max of floats. It leaves ties and NaN to the fold.
type floatExtreme struct {
	*fold
	sign float64
	keys []int64
}

func (e *floatExtreme) Update(groups []uint32, args []*vector.Vector) error {
	v, slots, sign := args[0], e.of, e.sign
	for i, f := range v.Floats()[:len(groups)] {
		state := &slots[groups[i]]
		switch kept := state.value.Float() * sign; {
		case state.set && f*sign < kept, v.IsNull(i):
		case !state.set || f*sign > kept:
			state.value.Word, state.set = v.Words[i], true
		case state.value.Word != v.Words[i]:
			e.add(groups[i], types.FloatValue(f))
		}
	}
	return nil
}

func (e *floatExtreme) UpdateFirst(n int, args []*vector.Vector) error {
	v := args[0]
	if v.Valid != nil || n == 0 {
		return e.Update(builtin.FirstGroup(n), args)
	}
	floats, flip := v.Floats()[:n], -types.BoolWord(e.sign < 0)
	e.keys = vector.Resize(e.keys, n)
	simd.FloatKeys(e.keys, floats)
	lo, hi := simd.MinMax(e.keys)
	best := max(lo^flip, hi^flip)
	if state := &e.of[0]; state.set && simd.FloatKey(state.value.Float())^flip > best {
		return nil
	}
	for e.keys[n-1]^flip != best {
		n--
	}
	e.add(0, types.FloatValue(floats[n-1]))
	return nil
}

// textExtreme is min or max of strings that compare as bytes.
type textExtreme struct {
	*fold
	sign int
}

func (e *textExtreme) Update(groups []uint32, args []*vector.Vector) error {
	for i, s := range args[0].Strings[:len(groups)] {
		if state := &e.of[groups[i]]; !args[0].IsNull(i) && (!state.set || strings.Compare(s, state.value.Bytes) == e.sign) {
			e.add(groups[i], types.BytesValue(s))
		}
	}
	return nil
}

// UpdateFirst passes over most strings by their first eight bytes.
func (e *textExtreme) UpdateFirst(n int, args []*vector.Vector) error {
	v, state, flip := args[0], &e.of[0], uint64(-types.BoolWord(e.sign < 0))
	best, found, bound := state.value.Bytes, state.set, uint64(0)
	if found {
		bound = stringset.LeadingWord(best) ^ flip
	}
	for i, s := range v.Strings[:n] {
		word := stringset.LeadingWord(s) ^ flip
		if word >= bound && !v.IsNull(i) && (!found || strings.Compare(s, best) == e.sign) {
			best, found, bound = s, true, word
		}
	}
	if found {
		e.add(0, types.BytesValue(best))
	}
	return nil
}

// wordExtreme is min or max of words. Inverting the bits of a word reverses its order, so it always
// keeps a minimum. Numerics that do not come as words of the first scale go to rest.
type wordExtreme struct {
	plainStates[wordSlot]
	flip     int64
	scale    int
	hasScale bool
	rest     *fold
}

type wordSlot struct {
	word int64
	set  bool
}

func (e *wordExtreme) Size() int64 { return e.states.Size() + e.rest.Size() }

func (e *wordExtreme) takesWords(scale int) bool {
	if !e.hasScale {
		e.scale, e.hasScale = scale, true
	}
	return e.scale == scale
}

func (s *wordSlot) add(w int64) {
	if !s.set {
		*s = wordSlot{w, true}
	}
	s.word = min(s.word, w)
}

func (e *wordExtreme) Update(groups []uint32, args []*vector.Vector) error {
	v := args[0]
	if !v.InWords || !e.takesWords(v.Scale) {
		e.rest.Grow(len(e.of))
		return e.rest.Update(groups, args)
	}
	slots, words := e.of, v.Words[:len(groups)]
	for i, g := range groups {
		if !v.IsNull(i) {
			slots[g].add(words[i] ^ e.flip)
		}
	}
	return nil
}

func (e *wordExtreme) UpdateFirst(n int, args []*vector.Vector) error {
	v := args[0]
	switch {
	case !v.InWords:
		e.addDecimals(v)
		return nil
	case v.Valid != nil || !e.takesWords(v.Scale):
		return e.Update(builtin.FirstGroup(n), args)
	}
	lo, hi := simd.MinMax(v.Words)
	e.of[0].add(min(lo^e.flip, hi^e.flip))
	return nil
}

// addDecimals boxes only the extreme of a batch, for the first group.
func (e *wordExtreme) addDecimals(v *vector.Vector) {
	var best decimal.Decimal
	found, worse := false, int(e.flip|1)
	// A value that is clearly worse than the best so far need not be decoded.
	sign, bound := float64(-worse), math.Inf(-1)
	for i, s := range v.Strings {
		if v.IsNull(i) {
			continue
		}
		rough := decimal.Approximate(s) * sign
		if rough < bound {
			continue
		}
		if d := decimal.Decode(s); !found || d.Cmp(best) != worse {
			best, found, bound = d, true, rough-math.Abs(rough)*1e-12
		}
	}
	if found {
		e.rest.Grow(len(e.of))
		e.rest.add(0, types.DecimalValue(best))
	}
}

func (e *wordExtreme) boxed(state wordSlot) types.Value {
	return types.DecimalValue(decimal.New(state.word^e.flip, e.scale))
}

func (e *wordExtreme) Merge(groups []uint32, other builtin.Accumulator, from []uint32) error {
	o := other.(*wordExtreme)
	asWords := !o.hasScale || e.takesWords(o.scale)
	if !asWords || len(o.rest.of) > 0 {
		e.rest.Grow(len(e.of))
	}
	for i, g := range groups {
		if state := o.of[from[i]]; state.set && asWords {
			e.of[g].add(state.word)
		} else if state.set {
			e.rest.add(g, o.boxed(state))
		}
		if int(from[i]) < len(o.rest.of) && o.rest.of[from[i]].set {
			e.rest.add(g, o.rest.of[from[i]].value)
		}
	}
	return nil
}

func (e *wordExtreme) Result(out *vector.Vector, groups []uint32) error {
	if len(e.rest.of) > 0 {
		e.rest.Grow(len(e.of))
		for _, g := range groups {
			if e.of[g].set {
				e.rest.add(g, e.boxed(e.of[g]))
			}
		}
		return e.rest.Result(out, groups)
	}
	out.UseScaled(e.scale)
	for i, g := range groups {
		out.Words[i] = e.of[g].word ^ e.flip
		if !e.of[g].set {
			out.SetNull(i)
		}
	}
	return nil
}
