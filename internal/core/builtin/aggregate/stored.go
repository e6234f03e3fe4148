package aggregate

import (
	"encoding/binary"
	"math"
)

// These methods implement cube.Storable, so that providers can store the states that are not plain sums and counts.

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
	a.mayOverflow = true
	return a.of[group].merge(m)
}
