package hashtable

import (
	"slices"

	"github.com/penstockdb/penstock/internal/core/vector"
)

// Finder looks keys up in a finished table, for one goroutine.
type Finder struct {
	t          *Table
	scratch    *scratch
	dictionary vector.DictionaryCache[[]uint32]
	// numberings has a finder for each column whose strings are numbered.
	numberings []*Finder
	numbers    vector.Vector
}

// NewFinder returns a finder. The table must not change any more.
func (t *Table) NewFinder() *Finder {
	f := &Finder{t: t, scratch: newScratch(t.types), numberings: make([]*Finder, len(t.fields))}
	for i, field := range t.fields {
		if field.numbering != nil {
			f.numberings[i] = field.numbering.table.NewFinder()
		}
	}
	return f
}

// Find returns the group of each of n rows, or Missing. The result is valid until the next call.
func (f *Finder) Find(values []*vector.Vector, n int) []uint32 {
	if len(values) == 1 && !values[0].InWords {
		if entries, ok := f.dictionary.Get(values[0], f.findEntries); ok {
			f.scratch.groups = vector.Resize(f.scratch.groups, n)
			vector.Gather(f.scratch.groups, entries, values[0].Index)
			return f.scratch.groups
		}
	}
	return f.find(values, n)
}

func (f *Finder) findEntries(dictionary *vector.Vector) []uint32 {
	return slices.Clone(f.find([]*vector.Vector{dictionary}, dictionary.Len))
}

func (f *Finder) find(values []*vector.Vector, n int) []uint32 {
	t, s := f.t, f.scratch
	s.start(values, n)
	switch {
	case t.groups == 0:
		vector.Fill(s.groups, Missing)
	case t.tier == generalTier:
		f.number(n)
		t.findGeneral(s)
	case t.tier == rankedTier || t.tier == ascendingTier:
		key := s.keys[0].Flat()
		if t.tier == rankedTier {
			t.ranked.find(s.groups, key.Words)
		} else {
			findAscending(s.groups, t.Keys(0).Words, key.Words)
		}
		for i := 0; key.Valid != nil && i < n; i++ {
			s.groups[i] |= uint32(key.Valid.Bit(i) - 1)
		}
	case t.tier == packedTier:
		f.encode(n)
		t.seed.scramble(s.codes)
		t.index.find(s)
	default:
		f.encode(n)
		array, groups := t.array, s.groups[:len(s.codes)]
		for i, code := range s.codes {
			groups[i] = array[code] - 1
		}
	}
	return s.groups
}

func (f *Finder) encode(n int) {
	f.number(n)
	for _, words := range f.scratch.words {
		words.Flat()
	}
	f.t.encode(f.scratch)
}

// number sets the words of the scratch to its keys, or their numbers.
func (f *Finder) number(n int) {
	s := f.scratch
	for i, key := range s.keys {
		if numbering := f.numberings[i]; numbering != nil {
			// Missing lies outside every range of numbers.
			key = widen(&numbering.numbers, numbering.Find(s.keys[i:i+1], n))
		}
		s.words[i] = key
	}
}
