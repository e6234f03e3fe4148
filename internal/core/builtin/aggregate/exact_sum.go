package aggregate

import (
	"errors"
	"math/big"

	"github.com/penstockdb/penstock/internal/core/builtin"
	"github.com/penstockdb/penstock/internal/core/simd"
	"github.com/penstockdb/penstock/internal/core/types"
	"github.com/penstockdb/penstock/internal/core/types/decimal"
	"github.com/penstockdb/penstock/internal/core/vector"
)

// exactSum adds integers and numerics without rounding. Values that have the scale of the first batch are added as int64.
// Overflow, and values of any other form, go to a second, decimal sum.
type exactSum struct {
	plainStates[wordSum]
	scale    int
	hasScale bool
	// rest is empty until it is needed.
	rest states[decimalSum]
}

type wordSum struct{ sum, count int64 }

type decimalSum struct {
	sum   decimal.Decimal
	count int64
}

func (s *exactSum) Size() int64 { return s.states.Size() + s.rest.Size() }

// takesWords reports whether words of a scale can be added as they are.
func (s *exactSum) takesWords(scale int) bool {
	if !s.hasScale {
		s.scale, s.hasScale = scale, true
	}
	return s.scale == scale
}

func (s *exactSum) Update(groups []uint32, args []*vector.Vector) error {
	v := args[0]
	if !v.InWords || !s.takesWords(v.Scale) {
		for i, g := range groups {
			if !v.IsNull(i) {
				if err := s.addDecimal(g, v.Decimal(i), 1); err != nil {
					return err
				}
			}
		}
		return nil
	}
	words := v.Words[:len(groups)]
	done := s.addToFewGroups(groups, v)
	if v.Valid == nil {
		done += addWhileFitting(s.of, groups[done:], words[done:])
	}
	for i := done; i < len(groups); i++ {
		present := types.BoolWord(!v.IsNull(i))
		s.addWord(groups[i], words[i]&-present, present)
	}
	return nil
}

// addWhileFitting stops before a row that overflows its sum, and returns how many it has added.
func addWhileFitting(sums []wordSum, groups []uint32, words []int64) int {
	for i, w := range words[:len(groups)] {
		state := &sums[groups[i]]
		sum := state.sum + w
		if (sum^w)&(sum^state.sum) < 0 {
			return i
		}
		state.sum = sum
		state.count++
	}
	return len(groups)
}

// addToFewGroups adds the leading rows of a long batch of small words, and returns how many. It may add none.
//
// Rows of one group would each wait for the sum of the row before. So four neighbouring rows go to four lanes, and a lane keeps
// its count in the low bits of its sum, which makes one addition for each row.
func (s *exactSum) addToFewGroups(groups []uint32, v *vector.Vector) (done int) {
	const fewGroups, lanes, countBits, largest = 256, 4, 10, 1 << 43
	if len(s.of) > fewGroups || len(groups) < 2*fewGroups || len(groups) > lanes<<(countBits-1) {
		return 0
	}
	if lo, hi := simd.MinMax(v.Words); lo < -largest || hi > largest {
		return 0
	}
	var totals [lanes][fewGroups]int64
	for ; done+lanes <= len(groups); done += lanes {
		g, w := (*[lanes]uint32)(groups[done:]), (*[lanes]int64)(v.Words[done:])
		a, b, c, d := w[0]<<countBits+1, w[1]<<countBits+1, w[2]<<countBits+1, w[3]<<countBits+1
		if v.Valid != nil {
			present := int64(v.Valid[done>>6] >> (done & 63))
			a, b, c, d = a*(present&1), b*(present>>1&1), c*(present>>2&1), d*(present>>3&1)
		}
		totals[0][uint8(g[0])] += a
		totals[1][uint8(g[1])] += b
		totals[2][uint8(g[2])] += c
		totals[3][uint8(g[3])] += d
	}
	for g := range s.of {
		var sum, count int64
		for lane := range lanes {
			sum, count = sum+totals[lane][g]>>countBits, count+totals[lane][g]&(1<<countBits-1)
		}
		s.addWord(uint32(g), sum, count)
	}
	return done
}

func (s *exactSum) UpdateFirst(n int, args []*vector.Vector) error {
	if v := args[0]; v.InWords && v.Valid == nil && s.takesWords(v.Scale) {
		if sum, ok := simd.Sum(v.Words); ok {
			s.addWord(0, sum, int64(n))
			return nil
		}
	}
	return s.Update(builtin.FirstGroup(n), args)
}

func (s *exactSum) addWord(g uint32, w, count int64) {
	state := &s.of[g]
	sum := state.sum + w
	if (sum^w)&(sum^state.sum) < 0 {
		s.carry(g, w)
	}
	state.sum = sum
	state.count += count
}

// carry corrects a word sum that wrapped around when w was added, by moving the lost 2^64 into the decimal sum.
func (s *exactSum) carry(g uint32, w int64) {
	lost := new(big.Int).Lsh(big.NewInt(w>>63|1), 64)
	// This cannot fail: a sum of words is far below the largest numeric.
	_ = s.addDecimal(g, decimal.NewBig(lost, s.scale), 0)
}

func (s *exactSum) addDecimal(g uint32, d decimal.Decimal, count int64) (err error) {
	s.rest.Grow(len(s.of))
	state := &s.rest.of[g]
	state.count += count
	state.sum, err = state.sum.Add(d)
	return err
}

func (s *exactSum) merge(groups []uint32, other *exactSum, from []uint32) error {
	asWords := !other.hasScale || s.takesWords(other.scale)
	// The fast loop is wrong when merging into itself: a carry for one pair may change the decimal sum that a later pair reads.
	if asWords && len(other.rest.of) == 0 && s != other {
		s.mergeWords(groups, other.of, from)
		return nil
	}
	for i, g := range groups {
		var err error
		if state := other.of[from[i]]; asWords {
			s.addWord(g, state.sum, state.count)
		} else if state.count > 0 {
			err = s.addDecimal(g, decimal.New(state.sum, other.scale), state.count)
		}
		if err == nil && int(from[i]) < len(other.rest.of) {
			err = s.addDecimal(g, other.rest.of[from[i]].sum, other.rest.of[from[i]].count)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// mergeWords is addWord for each pair, without the calls.
func (s *exactSum) mergeWords(groups []uint32, others []wordSum, from []uint32) {
	sums := s.of
	for i, g := range groups {
		state, other := &sums[g], others[from[i]]
		sum := state.sum + other.sum
		if (sum^other.sum)&(sum^state.sum) < 0 {
			s.carry(g, other.sum)
		}
		*state = wordSum{sum, state.count + other.count}
	}
}

// total returns a group's sum and the number of values in it.
func (s *exactSum) total(g uint32) (sum decimal.Decimal, count int64, err error) {
	count = s.of[g].count
	if count > 0 {
		sum = decimal.New(s.of[g].sum, s.scale)
	}
	if int(g) < len(s.rest.of) {
		sum, err = sum.Add(s.rest.of[g].sum)
		count += s.rest.of[g].count
	}
	return sum, count, err
}

// decimalResults fills out with a numeric for each group. builtin.ErrNull gives NULL.
func decimalResults(out *vector.Vector, groups []uint32, result func(g uint32) (decimal.Decimal, error)) error {
	values := make([]decimal.Decimal, len(groups))
	for i, g := range groups {
		var err error
		if values[i], err = result(g); errors.Is(err, builtin.ErrNull) {
			out.SetNull(i)
		} else if err != nil {
			return err
		}
	}
	out.SetDecimals(values)
	return nil
}
