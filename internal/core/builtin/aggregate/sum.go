package aggregate

import (
	"math"

	"github.com/penstockdb/penstock/internal/core/builtin"
	"github.com/penstockdb/penstock/internal/core/simd"
	"github.com/penstockdb/penstock/internal/core/types"
	"github.com/penstockdb/penstock/internal/core/types/datetime"
	"github.com/penstockdb/penstock/internal/core/types/decimal"
	"github.com/penstockdb/penstock/internal/core/vector"
)

func sums() []builtin.Function {
	var functions []builtin.Function
	pair := func(arg, sumType, averageType types.Type, accumulator func(c *builtin.Call, average bool) builtin.Accumulator) {
		sum := declare("sum", builtin.Args(arg), sumType, func(c *builtin.Call) builtin.Accumulator { return accumulator(c, false) })
		avg := declare("avg", builtin.Args(arg), averageType, func(c *builtin.Call) builtin.Accumulator { return accumulator(c, true) })
		sum.Aggregate.Algebra, avg.Aggregate.Algebra = builtin.Sum, builtin.Mean
		functions = append(functions, ofSums(sum, 1), ofSums(avg, 2))
	}
	exact := func(_ *builtin.Call, average bool) builtin.Accumulator { return &numberSum{average: average} }
	pair(types.Int2, types.Int8, types.Numeric, exact)
	pair(types.Int4, types.Int8, types.Numeric, exact)
	pair(types.Int8, types.Numeric, types.Numeric, exact)
	pair(types.Numeric, types.Numeric, types.Numeric, exact)
	for i := range functions {
		// Overflow takes billions of rows or a hundred thousand digits.
		functions[i].NeverFails = true
	}
	inexact := func(c *builtin.Call, average bool) builtin.Accumulator {
		return &floatSum{average: average, single: c.Result.Is(types.KindFloat4)}
	}
	pair(types.Float4, types.Float4, types.Float8, inexact)
	pair(types.Float8, types.Float8, types.Float8, inexact)
	pair(types.Interval, types.Interval, types.Interval, func(_ *builtin.Call, average bool) builtin.Accumulator {
		return &intervalSum{average: average}
	})
	return functions
}

// ofSums declares an aggregate that skips NULLs and keeps the given number of running sums, which sets its cost.
func ofSums(f builtin.Function, sums float64) builtin.Function {
	f.Aggregate.SkipsNulls, f.Aggregate.OnlyOverflows, f.Cost = true, true, sums
	return f
}

// numberSum is sum or avg of integers or numerics.
type numberSum struct {
	exactSum
	average bool
}

func (s *numberSum) Merge(groups []uint32, other builtin.Accumulator, from []uint32) error {
	return s.merge(groups, &other.(*numberSum).exactSum, from)
}

func (s *numberSum) Result(out *vector.Vector, groups []uint32) error {
	if isBigint := out.InWords; isBigint || !s.average && len(s.rest.of) == 0 {
		out.UseScaled(s.scale)
		for i, g := range groups {
			out.Words[i] = s.of[g].sum
			if s.of[g].count == 0 {
				out.SetNull(i)
			}
			if int(g) < len(s.rest.of) && s.rest.of[g].sum.Sign() != 0 {
				return builtin.OutOfRange(out.Type)
			}
		}
		return nil
	}
	return decimalResults(out, groups, func(g uint32) (decimal.Decimal, error) {
		sum, count, err := s.total(g)
		switch {
		case err == nil && count == 0:
			return sum, builtin.ErrNull
		case err == nil && s.average:
			return sum.Div(decimal.New(count, 0))
		}
		return sum, err
	})
}

type floatSum struct {
	plainStates[floatTotal]
	average, single bool
}

type floatTotal struct {
	sum   float64
	count int64
}

// Grow starts each sum at -0. Adding a value to that gives the value, so a sum of negative zeros is -0.
func (s *floatSum) Grow(n int) {
	if had := len(s.of); n > had {
		s.plainStates.Grow(n)
		vector.Fill(s.of[had:], floatTotal{sum: math.Copysign(0, -1)})
	}
}

// neverOverflows is under half the last place of the largest float, so adding it to a finite sum gives a finite one.
const neverOverflows = 0x1p969

func (s *floatSum) add(state *floatTotal, f float64, count int64) error {
	sum := state.sum + f
	if s.single {
		sum = float64(float32(sum))
	}
	if math.Abs(sum) > math.MaxFloat64 && !math.IsInf(f, 0) && !math.IsInf(state.sum, 0) {
		return builtin.ErrFloatOverflow
	}
	state.sum, state.count = sum, state.count+count
	return nil
}

func (s *floatSum) Update(groups []uint32, args []*vector.Vector) (err error) {
	v := args[0]
	totals, floats := s.of, v.Floats()[:len(groups)]
	if !s.single && simd.MagnitudesWithin(floats, 0, neverOverflows) {
		for i, g := range groups {
			if state := &totals[g]; !v.IsNull(i) {
				state.sum, state.count = state.sum+floats[i], state.count+1
			}
		}
		return nil
	}
	for i := 0; i < len(groups) && err == nil; i++ {
		if !v.IsNull(i) {
			err = s.add(&totals[groups[i]], floats[i], 1)
		}
	}
	return err
}

func (s *floatSum) Merge(groups []uint32, other builtin.Accumulator, from []uint32) error {
	totals := other.(*floatSum).of
	for i, g := range groups {
		if total := totals[from[i]]; total.count > 0 {
			if err := s.add(&s.of[g], total.sum, total.count); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *floatSum) Result(out *vector.Vector, groups []uint32) error {
	results := out.Floats()
	for i, g := range groups {
		state := s.of[g]
		results[i] = state.sum
		if state.count == 0 {
			out.SetNull(i)
		} else if s.average {
			results[i] = (state.sum + 0) / float64(state.count)
		}
	}
	return nil
}

type intervalSum struct {
	states[intervalTotal]
	average bool
}

type intervalTotal struct {
	sum   datetime.Interval
	count int64
}

func (t *intervalTotal) add(other intervalTotal) (err error) {
	t.count += other.count
	t.sum, err = t.sum.Add(other.sum)
	return err
}

func (s *intervalSum) Update(groups []uint32, args []*vector.Vector) (err error) {
	for i := 0; i < len(groups) && err == nil; i++ {
		if !args[0].IsNull(i) {
			err = s.of[groups[i]].add(intervalTotal{datetime.DecodeInterval(args[0].Strings[i]), 1})
		}
	}
	return err
}

func (s *intervalSum) Merge(groups []uint32, other builtin.Accumulator, from []uint32) (err error) {
	for i := 0; i < len(groups) && err == nil; i++ {
		err = s.of[groups[i]].add(other.(*intervalSum).of[from[i]])
	}
	return err
}

func (s *intervalSum) Result(out *vector.Vector, groups []uint32) (err error) {
	for i, g := range groups {
		state := s.of[g]
		if state.count == 0 {
			out.SetNull(i)
			continue
		}
		if s.average {
			if state.sum, err = state.sum.Div(float64(state.count)); err != nil {
				return err
			}
		}
		out.SetValue(i, types.IntervalValue(state.sum))
	}
	return nil
}
