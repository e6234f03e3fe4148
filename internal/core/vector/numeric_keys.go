package vector

import "github.com/penstockdb/penstock/internal/core/simd"

// numericGrid is a dictionary of the keys of evenly spaced numerics, such as the years that extract gives, or times that
// are rounded to five minutes.
type numericGrid struct {
	// Entry i is the key of lo + i × step, at scale. The step is 0 while there has been only one value.
	lo, step int64
	scale    int
	keys     *Vector
	index    []uint32
	// rows counts the rows seen since keys was built. It is rebuilt only after enough rows to cover the cost.
	rows int
}

const (
	maxGridEntries = 1 << 16
	// maxGridWord keeps every sum and difference of words from overflowing.
	maxGridWord = 1 << 60
)

// lookUp sets the keyer's output, unless the values lie on no small grid.
func (g *numericGrid) lookUp(k *Keyer, v *Vector) bool {
	if v.Valid != nil || v.Len == 0 {
		return false
	}
	g.rows += v.Len
	if !g.locate(v) && (!g.extend(k, v) || !g.locate(v)) {
		return false
	}
	k.out.SetIndirect(g.keys, g.index)
	return true
}

func (g *numericGrid) locate(v *Vector) bool {
	if g.keys == nil || g.scale != v.Scale {
		return false
	}
	g.index = Resize(g.index, v.Len)
	index, base, entries := g.index[:len(v.Words)], g.lo, uint64(g.keys.Len)
	if g.step <= 1 {
		simd.Distances(index, v.Words, base)
		lo, hi := simd.MinMax(v.Words)
		return lo >= base && uint64(hi-base) < entries
	}
	step := NewExactDivisor(uint64(g.step))
	for i, w := range v.Words {
		entry := step.Divide(uint64(w - base))
		if entry >= entries {
			return false
		}
		index[i] = uint32(entry)
	}
	return true
}

// extend builds a grid that has the old entries and the values of v.
func (g *numericGrid) extend(k *Keyer, v *Vector) bool {
	lo, hi := simd.MinMax(v.Words)
	if lo < -maxGridWord || hi > maxGridWord || g.keys != nil && g.lo+int64(g.keys.Len-1)*g.step > maxGridWord {
		return false
	}
	step, rising := int64(0), false
	if g.keys != nil && g.scale == v.Scale {
		oldHi := g.lo + int64(g.keys.Len-1)*g.step
		step, rising = GCD(g.step, max(g.lo-lo, lo-g.lo)), hi > oldHi
		lo, hi = min(lo, g.lo), max(hi, oldHi)
	}
	limit := int64(min(g.rows/4, maxGridEntries))
	for i := 0; i < v.Len && step != 1; i++ {
		step = GCD(v.Words[i]-lo, step)
	}
	entries := (hi-lo)/max(step, 1) + 1
	if entries > limit {
		return false
	}
	if rising {
		// Times tend to go on rising.
		entries = min(2*entries, maxGridEntries)
	}
	var values Vector
	values.ResetScaled(k.t, int(entries), v.Scale)
	for i := range values.Words {
		values.Words[i] = lo + int64(i)*step
	}
	g.lo, g.step, g.scale, g.keys, g.rows = lo, step, v.Scale, k.sharedKeys(&values), 0
	return true
}
