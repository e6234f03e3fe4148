package join

import (
	"slices"
	"unsafe"

	"github.com/penstockdb/penstock/internal/core/simd"
	"github.com/penstockdb/penstock/internal/core/types"
	"github.com/penstockdb/penstock/internal/core/vector"
	"github.com/penstockdb/penstock/internal/storage/source"
	"github.com/penstockdb/penstock/logical/eval"
	"github.com/penstockdb/penstock/physical/hashtable"
)

// KeyFilter tells the operators below a join's probe side which keys the build side has, so that they
// drop other rows early. It is a bitmap where the keys are dense and a Bloom filter elsewhere.
type KeyFilter struct {
	wanted bool
	// mostListed, if not 0, also keeps the keys themselves while there are no more than that.
	mostListed int
	// fewRows does the same for a build side of no more rows than that.
	fewRows int
	// set is nil while the join has no use for the filter, as after it has spilled.
	set *keySet
}

type keySet struct {
	t          types.Type
	keepsNulls bool
	// values is nil unless the keys are listed.
	values []types.Value
	// lo and hi bound keys that are words.
	lo, hi int64
	// exact has a bit for each word from lo to hi, and a clear one for all others.
	exact vector.Bitmap
	// few has the keys themselves, if they are strings that take less time to compare than to hash.
	few   []string
	bloom bloomFilter
}

// exactBitsFor is the largest bitmap for n keys. One of up to a megabyte is cleared so quickly that a few keys pay for it.
// Beyond that it is bounded by the memory of the keys themselves, and by the processor's caches.
func exactBitsFor(n int) uint64 { return uint64(min(max(min(n<<18, 1<<23), n<<10), 1<<27)) }

const mostCompared = 4

var pooledBitmaps vector.SlicePool[uint64]

// Want says that some scan will apply the filter. One that no scan wants is never filled.
func (f *KeyFilter) Want() { f.wanted = true }

func (f *KeyFilter) fill(key Key, values *vector.Vector, n int) {
	if !f.wanted {
		return
	}
	var rows vector.Vector
	rows.SetSlice(values, 0, n)
	s := &keySet{t: key.keyType(), keepsNulls: key.NullsEqual}
	keys := vector.NewKeyer(s.t).Keys(&rows).Flat()
	f.set = s
	if f.mostListed > 0 || n <= f.fewRows {
		s.values = distinctValues(&rows, max(f.mostListed, f.fewRows))
	}
	if keys.InWords {
		s.lo, s.hi = hashtable.Bounds(keys)
		if span := uint64(s.hi - s.lo); s.lo <= s.hi && span < exactBitsFor(n) {
			s.exact = pooledBitmaps.Zeroed(nil, vector.BitmapWords(int(span)+2))
			for i, w := range keys.Words {
				if !keys.IsNull(i) {
					s.exact.Set(int(w - s.lo))
				}
			}
			return
		}
	}
	if !keys.InWords && n > 0 && n <= mostCompared {
		s.few = slices.Clone(keys.Strings)
		return
	}
	s.bloom = newBloomFilter(wordsOf(keys, new([]uint64)))
}

// wordsOf returns flat keys that are words, and otherwise their hashes, in a buffer.
func wordsOf(keys *vector.Vector, buffer *[]uint64) []uint64 {
	if keys.InWords {
		return unsafe.Slice((*uint64)(unsafe.Pointer(unsafe.SliceData(keys.Words))), keys.Len)
	}
	*buffer = vector.Resize(*buffer, keys.Len)
	hashtable.Hash(*buffer, []*vector.Vector{keys})
	return *buffer
}

func (f *KeyFilter) clear() {
	if f.set != nil {
		pooledBitmaps.Give(f.set.exact)
		f.set = nil
	}
}

// Excludes reports whether no row within a zone can have a match.
func (f *KeyFilter) Excludes(zone source.Zone) bool {
	s := f.set
	if s == nil || s.keepsNulls && !zone.NoNulls {
		return false
	}
	return zone.AllNulls || zone.HasBounds && s.t.InWord() && s.t.IsPlain() && !s.mayHaveWithin(zone.Min.Word, zone.Max.Word)
}

// mayHaveWithin is false if no key lies from lo to hi.
func (s *keySet) mayHaveWithin(lo, hi int64) bool {
	lo, hi = max(lo, s.lo), min(hi, s.hi)
	return lo <= hi &&
		(s.exact == nil || slices.ContainsFunc(s.exact[(lo-s.lo)>>6:(hi-s.lo)>>6+1], func(bits uint64) bool { return bits != 0 }))
}

// AddTo makes a filter apply f to one of its columns.
func (f *KeyFilter) AddTo(filter *eval.Filter, column int) {
	if f.set == nil {
		return
	}
	cost := 5.0
	if f.set.exact != nil {
		cost = 2
	}
	filter.AddOptional(&keyPredicate{set: f.set, column: column, keyer: vector.NewKeyer(f.set.t)}, column, cost)
}

type keyPredicate struct {
	set     *keySet
	column  int
	keyer   *vector.Keyer
	entries vector.DictionaryCache[vector.Bitmap]
	hashes  []uint64
	passes  vector.Bitmap
	rows    []uint32
}

func (p *keyPredicate) Select(b *vector.Batch) ([]uint32, error) {
	v := b.Cols[p.column]
	if !v.InWords {
		if passes, ok := p.entries.Get(v, p.testEntries); ok {
			rows, n := vector.Resize(p.rows, v.Len), 0
			for i, entry := range v.Index {
				rows[n] = uint32(i)
				n += passes.Bit(int(entry))
			}
			p.rows = rows
			return rows[:n], nil
		}
	}
	return p.test(v), nil
}

func (p *keyPredicate) testEntries(dictionary *vector.Vector) vector.Bitmap {
	passes := make(vector.Bitmap, vector.BitmapWords(dictionary.Len))
	for _, entry := range p.test(dictionary) {
		passes.Set(int(entry))
	}
	return passes
}

func (p *keyPredicate) test(values *vector.Vector) []uint32 {
	s, keys := p.set, p.keyer.Keys(values).Flat()
	rows, n := vector.Resize(p.rows, keys.Len), 0
	p.rows = rows
	switch {
	case s.exact != nil:
		n = len(simd.SelectInBitmap(rows, keys.Words, s.lo, s.hi, s.exact))
	case s.few != nil:
		for i, key := range keys.Strings {
			rows[n] = uint32(i)
			n += int(types.BoolWord(slices.Contains(s.few, key)))
		}
	default:
		n = len(s.bloom.selectMembers(rows, wordsOf(keys, &p.hashes)))
		if keys.InWords {
			n = len(s.withinBounds(rows[:n], keys.Words))
		}
	}
	switch {
	case keys.Valid == nil:
		return rows[:n]
	case !s.keepsNulls:
		return keys.Valid.KeepSet(rows[:n])
	}
	p.passes = append(p.passes[:0], keys.Valid...)
	p.passes.Invert()
	for _, row := range rows[:n] {
		p.passes.Set(int(row))
	}
	for i := range rows {
		rows[i] = uint32(i)
	}
	return p.passes.KeepSet(rows)
}

// withinBounds drops the Bloom filter's false positives outside [lo, hi]. Excludes skips whole zones by those bounds, and a
// key must get the same verdict whichever zone it lies in.
func (s *keySet) withinBounds(rows []uint32, keys []int64) []uint32 {
	n := 0
	for _, row := range rows {
		rows[n] = row
		n += int(types.BoolWord(keys[row] >= s.lo) & types.BoolWord(keys[row] <= s.hi))
	}
	return rows[:n]
}
