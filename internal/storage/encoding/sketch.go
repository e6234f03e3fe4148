package encoding

import (
	"math"
	"math/bits"

	"github.com/zeebo/xxh3"

	"github.com/penstockdb/penstock/internal/core/types"
	"github.com/penstockdb/penstock/internal/core/vector"
)

const (
	sketchBits      = 8
	sketchRegisters = 1 << sketchBits
)

// Sketch is a HyperLogLog count of distinct values, good to about 7%. It is a fixed array that is
// filled a column at a time and stored as it is, which no library's sketch allows.
type Sketch [sketchRegisters]uint8

func (s *Sketch) add(hash uint64) {
	// Few hashes raise their register, and a shift tells which do sooner than a count of their zeros would.
	if register, rest := &s[uint8(hash)], hash|sketchRegisters; rest>>1>>((63-*register)&63) == 0 {
		*register = uint8(bits.LeadingZeros64(rest)) + 1
	}
}

func (s *Sketch) addWords(words []int64) {
	for _, word := range words {
		h := uint64(word) * 0x9e3779b97f4a7c15
		h = (h ^ h>>32) * 0xd6e8feb86659fd93
		s.add(h ^ h>>32)
	}
}

// addWordsWithin is addWords for words from lo to hi. Where many must be equal, it hashes each value once.
func (s *Sketch) addWordsWithin(words []int64, lo, hi int64) {
	if uint64(hi-lo) >= uint64(len(words)/4) {
		s.addWords(words)
		return
	}
	seen := make([]bool, hi-lo+1)
	for _, word := range words {
		seen[word-lo] = true
	}
	for i := range seen {
		if seen[i] {
			s.addWords([]int64{lo + int64(i)})
		}
	}
}

func (s *Sketch) addString(value string) { s.add(xxh3.HashString(value)) }

// Merge adds the values of another sketch.
func (s *Sketch) Merge(other *Sketch) {
	for i, rank := range other {
		s[i] = max(s[i], rank)
	}
}

// Estimate is the number of distinct values.
func (s *Sketch) Estimate() float64 {
	const m = float64(sketchRegisters)
	var sum, empty float64
	for _, rank := range s {
		sum += 1 / float64(uint64(1)<<rank)
		if rank == 0 {
			empty++
		}
	}
	estimate := 0.7213 / (1 + 1.079/m) * m * m / sum
	if estimate <= 2.5*m && empty > 0 {
		return math.Round(m * math.Log(m/empty))
	}
	return estimate
}

// Sketch returns the sketch of a column's values, for a chunk whose summary has none.
func (c *Column) Sketch(t types.Type) *Sketch {
	if known := c.sketch.Load(); known != nil {
		return known
	}
	var r Reader
	s := new(Sketch)
	r.Open(c, t, Use{})
	for first := 0; first < c.rows; first += vector.BatchSize {
		v := r.Read(Span{First: first, Len: min(vector.BatchSize, c.rows-first)}).Flat()
		for i := range v.Len {
			switch {
			case v.IsNull(i):
			case v.InWords:
				s.addWords(v.Words[i : i+1])
			default:
				s.addString(v.Strings[i])
			}
		}
	}
	c.sketch.Store(s)
	return s
}
