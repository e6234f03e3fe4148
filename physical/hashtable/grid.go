package hashtable

import (
	"math"

	"github.com/penstockdb/penstock/internal/core/vector"
)

// The keys of a column may all lie a multiple of some step apart. Timestamps that were cut to the hour have a wide range, but
// counted in hours they fit an array.

// leastGridWidth is the range of keys from which their step is worth looking for.
const leastGridWidth = 1 << 14

// findStep keeps the field's step common to the stored keys and a flat batch of them, all of which are within its bounds.
func (f *field) findStep(stored, batch *vector.Vector) {
	if width := uint64(f.hi - f.lo); f.found.By == 0 && width >= leastGridWidth {
		f.found, f.origin = vector.NewExactDivisor(width), f.lo
		f.narrowStep(stored)
	}
	if f.found.By > 1 {
		f.found, f.origin = vector.NewExactDivisor(vector.GCD(f.found.By, uint64(f.origin-f.lo))), f.lo
		f.narrowStep(batch)
	}
}

func (f *field) narrowStep(keys *vector.Vector) {
	g, origin := f.found, f.origin
	most := math.MaxUint64 / g.By
	for i, word := range keys.Words {
		if distance := uint64(word - origin); g.Divide(distance) > most && !keys.IsNull(i) {
			g = vector.NewExactDivisor(vector.GCD(g.By, distance))
			most = math.MaxUint64 / g.By
			if g.By == 1 {
				break
			}
		}
	}
	f.found = g
}
