package aggregate

import (
	"encoding/binary"
	"math"

	"github.com/penstockdb/penstock/internal/types/decimal"
)

// These methods let providers store the states that no simpler aggregates add up to. See cube.Storable.

func (*momentsAccumulator) StateFormat() string { return "moments of floats" }

func (m *moments) fields() [6]*float64 { return [...]*float64{&m.n, &m.x, &m.y, &m.xx, &m.yy, &m.xy} }

func (a *momentsAccumulator) AppendState(dst []byte, group uint32, _ int) ([]byte, error) {
	if m := &a.of[group]; m.n > 0 {
		for _, f := range m.fields() {
			dst = binary.LittleEndian.AppendUint64(dst, math.Float64bits(*f))
		}
	}
	return dst, nil
}

func (a *momentsAccumulator) MergeState(group uint32, state string) error {
	var m moments
	for i, f := range m.fields() {
		*f = math.Float64frombits(binary.LittleEndian.Uint64([]byte(state[8*i:][:8])))
	}
	return a.of[group].merge(m)
}

func (*exactSpread) StateFormat() string { return "sums of squares" }

// AppendState writes the count and then the two sums, each as its scale and a word if that holds it.
func (s *exactSpread) AppendState(dst []byte, group uint32, _ int) ([]byte, error) {
	for i, sums := range [...]*exactSum{&s.values, &s.squares} {
		sum, count, err := sums.total(group)
		if count == 0 || err != nil {
			return dst, err
		}
		if i == 0 {
			dst = binary.AppendVarint(dst, count)
		}
		if word, ok := sum.Small(); ok && sum.IsFinite() {
			dst = binary.AppendVarint(binary.AppendVarint(dst, int64(sum.Scale())), word)
		} else {
			encoded := sum.Encode(nil)
			dst = append(binary.AppendVarint(dst, -int64(len(encoded))), encoded...)
		}
	}
	return dst, nil
}

// addState adds what AppendState gave, times a sign. It reports whether that was finite.
func (s *exactSpread) addState(group uint32, state string, sign int64) (finite bool, err error) {
	next := func() int64 {
		n, size := binary.Varint([]byte(state[:min(len(state), binary.MaxVarintLen64)]))
		state = state[size:]
		return n
	}
	count, finite := sign*next(), true
	for _, sums := range [...]*exactSum{&s.values, &s.squares} {
		var sum decimal.Decimal
		if scale := int(next()); scale < 0 {
			sum, state = decimal.Decode(state[:-scale]), state[-scale:]
		} else if word := next(); sign > 0 && sums.takesWords(scale) {
			sums.addWord(group, word, count)
			continue
		} else {
			sum = decimal.New(word, scale)
		}
		if finite = finite && sum.IsFinite(); sign < 0 {
			sum = sum.Neg()
		}
		if err := sums.addDecimal(group, sum, count); err != nil {
			return false, err
		}
	}
	return finite, nil
}

func (s *exactSpread) MergeState(group uint32, state string) error {
	_, err := s.addState(group, state, 1)
	return err
}

func (s *exactSpread) SubtractState(group uint32, state string) (bool, error) {
	return s.addState(group, state, -1)
}
