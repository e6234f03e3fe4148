package hashtable

import (
	"math"
	"math/bits"

	"github.com/penstockdb/penstock/internal/core/simd"
	"github.com/penstockdb/penstock/internal/core/vector"
)

// field is one key column's digit in a row's code, which is a mixed-radix number. Digit 0 is NULL, digits 1 to span are the
// integers from base in steps of the grid, and span+1 is any other value, which only a lookup can meet.
type field struct {
	// lo and hi bound the integers seen.
	lo, hi int64
	seen   bool
	// found has the greatest step by which all the keys differ from origin, which is one of the keys. It is zero
	// until a step has been looked for.
	found  vector.ExactDivisor
	origin int64

	grid   vector.ExactDivisor
	base   int64
	span   uint64
	stride uint64
	// sixteenths is the slack that was last added, as a share of the width.
	sixteenths uint64

	numbering *numbering
}

func (f *field) widen(lo, hi int64) {
	if f.seen {
		lo, hi = min(lo, f.lo), max(hi, f.hi)
	}
	f.lo, f.hi, f.seen = lo, hi, true
}

func (f *field) covers() bool {
	return !f.seen || f.grid.By == max(f.found.By, 1) && f.lo >= f.base && f.grid.Divide(uint64(f.hi-f.base)) < f.span
}

// respan widens the range to cover the integers seen, and adds slack on the side that was outgrown. The slack starts small, since
// the first rows of scattered keys already come close to their bounds. It quadruples each time, up to some times the width, so
// that steadily rising keys cause few rebuilds.
func (f *field) respan(mostWidths uint64) bool {
	lo, hi, width := f.lo, f.hi, uint64(f.hi-f.lo)
	if width >= math.MaxUint64-3 {
		return false
	}
	step := max(f.found.By, 1)
	if f.grid.By != step {
		f.grid, f.span = vector.NewExactDivisor(step), 0
	}
	if f.span > 0 && lo > math.MinInt64/2 && hi < math.MaxInt64/2 {
		f.sixteenths = min(max(4*f.sixteenths, 1), 16*mostWidths)
		slack := min((min(width/16, mostCodes/f.sixteenths)/step+1)*f.sixteenths, mostCodes/step)
		// The side that has not been outgrown keeps its room, or keys that spread both ways would rebuild for each batch.
		last := f.base + int64((f.span-1)*step)
		lo = f.base
		if f.lo < f.base {
			lo = f.lo - int64(slack/2*step)
		}
		hi = last
		if f.hi > last {
			hi = f.hi + int64(slack*step)
		}
	}
	f.base, f.span = lo, uint64(hi-lo)/step+1
	return true
}

// Bounds returns the least and greatest word of a flat vector, leaving out NULLs. With none, lo is above hi.
func Bounds(v *vector.Vector) (lo, hi int64) {
	if v.Valid == nil {
		return simd.MinMax(v.Words)
	}
	lo, hi = math.MaxInt64, math.MinInt64
	for i, w := range v.Words {
		if v.Valid.Has(i) {
			lo, hi = min(lo, w), max(hi, w)
		}
	}
	return lo, hi
}

// prepare makes sure that the tier has room for the batch in scratch.
func (t *Table) prepare(n int) {
	if t.tier == ascendingTier {
		if n == 0 || t.keepsAscending(t.scratch.keys[0].Flat()) {
			return
		}
		if t.groups > 0 {
			t.fields[0].widen(t.Keys(0).Words[0], t.lastKey())
		}
	}
	coded, covered := t.tier != generalTier, t.rows > n && t.tier != ascendingTier
	for i, key := range t.scratch.keys {
		var words *vector.Vector
		switch f := &t.fields[i]; {
		case t.tier == generalTier && f.numbering == nil:
		case key.InWords:
			words = f.observe(key)
			f.findStep(t.Keys(i), key)
		case !t.hashesStrings:
			words = f.observe(key)
		}
		t.scratch.words[i], coded = words, coded && words != nil
		covered = covered && t.fields[i].covers()
	}
	if !coded {
		t.prepareGeneral(n)
		return
	}
	if covered && (t.tier == arrayTier || t.index.hasRoom(t.groups+n)) {
		return
	}
	capacity := max(t.groups+n, t.expected, t.ahead)
	switch codes, ok := t.layOut(); {
	case !ok || codes > mostCodes:
		t.prepareGeneral(n)
	case codes <= t.arrayLimit():
		t.index.release()
		t.tier, t.array = arrayTier, vector.PooledRows.Zeroed(t.array, int(codes))
		t.reindex()
	case covered:
		t.index.rebuild(capacity)
	default:
		t.tier, t.array = packedTier, nil
		t.index.hashes = pooledHashes.Grow(t.index.hashes[:0], capacity+1)[:t.groups]
		t.reindex()
		t.index.rebuild(capacity)
	}
}

// mostCodes sends keys that are spread at random over all words to the general tier. Each new extreme would change their codes.
const mostCodes = 1 << 60

// observe returns the integers that stand for a batch of keys, or nil if there are none.
func (f *field) observe(key *vector.Vector) *vector.Vector {
	if key.InWords {
		if lo, hi := Bounds(key.Flat()); lo <= hi {
			f.widen(lo, hi)
		}
		return key
	}
	if f.numbering == nil {
		f.numbering = newNumbering(key.Type)
	}
	words := f.numbering.number(key)
	f.widen(0, int64(f.numbering.table.Len()))
	return words
}

// layOut gives the fields their ranges and strides, and returns the number of possible codes.
func (t *Table) layOut() (codes uint64, ok bool) {
	// Slack costs memory in an array, but none in a hash index, and a large one is slow to rebuild.
	mostWidths := uint64(1)
	if t.tier == packedTier && t.groups > smallIndex {
		mostWidths = 64
	}
	codes = 1
	for i := range t.fields {
		f := &t.fields[i]
		if !f.covers() && !f.respan(mostWidths) {
			return 0, false
		}
		var overflow uint64
		f.stride = codes
		overflow, codes = bits.Mul64(codes, f.span+2)
		if overflow != 0 {
			return 0, false
		}
	}
	return codes, true
}

// arrayLimit is the most codes for the array tier. A larger array would cost more to allocate and clear than hashing does.
func (t *Table) arrayLimit() uint64 {
	return uint64(max(1<<10, 24*max(t.groups, t.expected), min(1<<21, 64*max(t.rows, t.expected))))
}

// reindex enters the groups so far into the array, or computes their hashes, under a new layout.
func (t *Table) reindex() {
	t.eachStoredBatch(func(s *scratch, from int) {
		t.encode(s)
		if t.tier == packedTier {
			t.seed.scramble(s.codes)
			copy(t.index.hashes[from:], s.codes)
			return
		}
		for i, code := range s.codes {
			t.array[code] = uint32(from + i + 1)
		}
	})
}

// eachStoredBatch shows the groups' keys, or their numbers, as the words of a scratch.
func (t *Table) eachStoredBatch(visit func(s *scratch, from int)) {
	if t.groups == 0 {
		return
	}
	s := &scratch{words: make([]*vector.Vector, len(t.keys))}
	slices := make([]vector.Vector, len(t.keys))
	for from := 0; from < t.groups; from += vector.BatchSize {
		n := min(vector.BatchSize, t.groups-from)
		for i := range t.keys {
			s.words[i] = &slices[i]
			if t.fields[i].numbering != nil {
				widen(&slices[i], t.fields[i].numbering.ofGroup[from:from+n])
			} else {
				slices[i].SetSlice(t.Keys(i), from, n)
			}
		}
		s.codes = vector.Resize(s.codes, n)
		visit(s, from)
	}
}

// encode combines each row's integers into its code. Only a lookup can be out of range.
func (t *Table) encode(s *scratch) {
	codes := s.codes
	clear(codes)
	for c, f := range t.fields {
		words, valid := s.words[c].Words[:len(codes)], s.words[c].Valid
		base, span, stride := f.base, f.span, f.stride
		switch {
		case f.grid.By > 1 && valid != nil:
			for i, w := range words {
				codes[i] += (min(f.grid.Divide(uint64(w-base)), span) + 1) * stride * uint64(valid.Bit(i))
			}
		case f.grid.By > 1:
			grid := f.grid
			for i, w := range words {
				codes[i] += (min(grid.Divide(uint64(w-base)), span) + 1) * stride
			}
		case valid != nil:
			for i, w := range words {
				codes[i] += (min(uint64(w-base), span) + 1) * stride * uint64(valid.Bit(i))
			}
		default:
			simd.AddDigits(codes, words, base, span, stride)
		}
	}
}
