package aggregate

import (
	"math"

	"github.com/penstockdb/penstock/internal/core/builtin"
	"github.com/penstockdb/penstock/internal/core/simd"
	"github.com/penstockdb/penstock/internal/core/types"
	"github.com/penstockdb/penstock/internal/core/types/decimal"
	"github.com/penstockdb/penstock/internal/core/vector"
)

func orderedSets() []builtin.Function {
	fraction, fractions := types.Float8, types.ArrayOf(types.Float8)
	functions := []builtin.Function{
		declare("percentile_disc", builtin.Args(fraction, types.AnyElement), types.AnyElement, orderedSet(percentiles(discrete))),
		declare("percentile_disc", builtin.Args(fractions, types.AnyElement), types.AnyArray, orderedSet(percentiles(discrete))),
		declare("mode", builtin.Args(types.AnyElement), types.AnyElement, orderedSet(mode)),
	}
	for _, t := range []types.Type{types.Float8, types.Interval} {
		functions = append(functions,
			declare("percentile_cont", builtin.Args(fraction, t), t, orderedSet(percentiles(continuous))),
			declare("percentile_cont", builtin.Args(fractions, t), types.ArrayOf(t), orderedSet(percentiles(continuous))))
	}
	functions = append(functions, hypotheticals()...)
	for i := range functions {
		functions[i].Aggregate.WithinGroup = true
	}
	return functions
}

// sample is the values of one group, without NULLs. Words are held as keys, so that they compare as integers.
type sample struct {
	call   *builtin.Call
	direct types.Value
	words  []int64
	others []types.Value
	sorted bool
	// scale is that of the numerics in words. Those of any other scale are among the others.
	scale int
}

// minusZeroKey lies just below the key of 0, so that -0 comes back with its sign.
const minusZeroKey = -1

// sampler collects a sample for each group.
type sampler struct {
	states[sample]
	call   *builtin.Call
	answer func(s *sample) (types.Value, error)
	bytes  int64
	arena  vector.Arena
}

func orderedSet(answer func(s *sample) (types.Value, error)) constructor {
	return func(c *builtin.Call) builtin.Accumulator { return &sampler{call: c, answer: answer} }
}

func (a *sampler) Size() int64 { return a.states.Size() + a.bytes + a.arena.Size() }

func (a *sampler) Update(groups []uint32, args []*vector.Vector) error {
	v := args[len(args)-1]
	isFloat := v.Type.IsFloat()
	for i, g := range groups {
		s := &a.of[g]
		s.sorted = false
		if s.call == nil {
			s.call, s.direct = a.call, args[0].Value(i)
		}
		switch {
		case v.IsNull(i):
		case !v.InWords || !s.takesWords(v.Scale):
			s.others = append(s.others, types.BytesValue(a.arena.Copy(v.Value(i).Bytes)))
			a.bytes += 24
		default:
			w := v.Words[i]
			if isFloat && w == math.MinInt64 {
				w = minusZeroKey
			} else if isFloat {
				w = simd.FloatKey(types.WordValue(w).Float())
			}
			n := len(s.words)
			s.words = vector.Grow(s.words, n+1)
			s.words[n] = w
		}
	}
	a.bytes += 12 * int64(len(groups))
	return nil
}

func (a *sampler) Merge(groups []uint32, other builtin.Accumulator, from []uint32) error {
	for i, g := range groups {
		s, o := &a.of[g], &other.(*sampler).of[from[i]]
		if o.call != nil {
			s.call, s.direct, s.sorted = a.call, o.direct, false
			if len(o.words) > 0 && !s.takesWords(o.scale) {
				s.boxWords()
				s.scale = o.scale
			}
			s.words, s.others = append(s.words, o.words...), append(s.others, o.others...)
			a.bytes += int64(8*len(o.words) + 32*len(o.others))
		}
	}
	return nil
}

func (a *sampler) Result(out *vector.Vector, groups []uint32) (err error) {
	for i, g := range groups {
		value := types.Null
		if s := &a.of[g]; s.len() > 0 {
			if len(s.others) > 0 {
				s.boxWords()
			}
			if value, err = a.answer(s); err != nil {
				return err
			}
		}
		out.SetValue(i, value)
	}
	return a.call.Err()
}

func (s *sample) takesWords(scale int) bool {
	if len(s.words) == 0 {
		s.scale = scale
	}
	return s.scale == scale
}

// boxWords moves the numerics in words to the others.
func (s *sample) boxWords() {
	for _, w := range s.words {
		s.others = append(s.others, types.DecimalValue(decimal.New(w, s.scale)))
	}
	s.words = nil
}

func (s *sample) len() int { return len(s.words) + len(s.others) }

func (s *sample) valueType() types.Type { return s.call.Args[len(s.call.Args)-1] }

// sort leaves the values in any order if the statement is cancelled.
func (s *sample) sort() {
	if !s.sorted {
		sortWords(s.call.Env, s.words)
		sortValues(s.call.Env, s.valueType(), s.others)
		s.sorted = true
	}
}

// place turns a position in the order of WITHIN GROUP into one in ascending order.
func (s *sample) place(i int) int {
	if s.call.Order[0].Descending {
		return s.len() - 1 - i
	}
	return i
}

// repeats reports whether the value at a position of a sorted sample equals the one before.
func (s *sample) repeats(i int) bool {
	return len(s.others) == 0 && s.words[s.place(i)] == s.words[s.place(i-1)] ||
		len(s.others) > 0 && s.others[s.place(i)] == s.others[s.place(i-1)] ||
		types.Compare(s.valueType(), s.nth(i-1), s.nth(i)) == 0
}

// nth returns the value at a position in the order of WITHIN GROUP.
func (s *sample) nth(i int) types.Value {
	i = s.place(i)
	if len(s.others) > 0 {
		s.sort()
		return s.others[i]
	}
	if !s.sorted {
		selectNth(s.words, i)
	}
	switch t := s.valueType(); {
	case t.IsFloat():
		return types.FloatValue(simd.FloatOfKey(s.words[i]))
	case t.Is(types.KindNumeric):
		return types.DecimalValue(decimal.New(s.words[i], s.scale))
	}
	return types.WordValue(s.words[i])
}

func mode(s *sample) (types.Value, error) {
	s.sort()
	var best types.Value
	for from, to, longest := 0, 0, 0; from < s.len(); from = to {
		value := s.nth(from)
		for to = from + 1; to < s.len() && s.repeats(to); to++ {
		}
		if to-from > longest {
			best, longest = value, to-from
		}
	}
	return best, nil
}
