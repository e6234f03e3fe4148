// Package hashtable numbers the distinct rows of key columns, for grouping, joins and DISTINCT.
//
// A table picks one of three tiers from the keys that it has seen, and moves on when they outgrow it.
// While every column has a known range of integers, a row's keys combine into one exact code. Few possible
// codes index an array; many are hashed. Otherwise the keys themselves are hashed and compared.
// Strings that come from dictionaries are numbered, so that they too have a range.
//
// Two more tiers serve a single integer key. For as long as it ascends, a row need only be compared with
// the one before. And the build side of a join knows all its keys beforehand: see NewRanked.
package hashtable

import (
	"github.com/penstockdb/penstock/internal/core/types"
	"github.com/penstockdb/penstock/internal/core/vector"
)

// Missing is the group of a key that is not in the table.
const Missing = ^uint32(0)

type tier uint8

const (
	arrayTier tier = iota
	packedTier
	generalTier
	ascendingTier
	rankedTier
)

// Table maps rows of keys to groups, numbered from 0 in order of arrival. NULL is a key like any other.
// Insert belongs to one goroutine; once it is done, any number of Finders may read.
type Table struct {
	types []types.Type
	// keys holds each group's keys, as a Keyer gives them, for the columns that are not numbered.
	keys   []*vector.Builder
	groups int
	// given holds the keys in place of keys, if Build has indexed the table in tasks.
	given []*vector.Vector
	// rows counts the rows inserted, and expected those announced. The index's next step makes room for ahead.
	rows, expected, ahead int

	// hashesStrings turns off the dictionary encoding of strings. rowsAreNew turns off entryGroups, for input in which each
	// dictionary entry comes only once.
	hashesStrings, rowsAreNew bool

	tier    tier
	fields  []field
	array   []uint32
	index   hashIndex
	seed    *seed
	ranked  rankedIndex
	entries entryGroups

	scratch *scratch
	fresh   []uint32
	picker  vector.Selector
}

// scratch is the memory that one goroutine needs for a batch.
type scratch struct {
	keyers []*vector.Keyer
	keys   []*vector.Vector
	// words holds, for each field, the integers that stand for the batch's keys.
	words  []*vector.Vector
	codes  []uint64
	groups []uint32
	// unsure, rows and others are lists of rows or groups, and strings those at others.
	unsure, rows, others []uint32
	strings              []string
	// entryWords has, for each column, the hashes of a dictionary's strings.
	entryWords []vector.DictionaryCache[[]uint64]
}

func newScratch(keyTypes []types.Type) *scratch {
	s := &scratch{keys: make([]*vector.Vector, len(keyTypes)), words: make([]*vector.Vector, len(keyTypes))}
	s.entryWords = make([]vector.DictionaryCache[[]uint64], len(keyTypes))
	for _, t := range keyTypes {
		s.keyers = append(s.keyers, vector.NewKeyer(t))
	}
	return s
}

func (s *scratch) start(values []*vector.Vector, n int) {
	for i, keyer := range s.keyers {
		s.keys[i] = keyer.Keys(values[i])
	}
	s.codes, s.groups, s.unsure = vector.Resize(s.codes, n), vector.Resize(s.groups, n), vector.Resize(s.unsure, n)
}

// New returns an empty table for keys of the given types. With none, all rows are one group.
func New(keyTypes []types.Type) *Table {
	t := &Table{types: keyTypes, scratch: newScratch(keyTypes), fields: make([]field, len(keyTypes)), seed: &processSeed}
	for _, keyer := range t.scratch.keyers {
		t.keys = append(t.keys, vector.NewBorrowingBuilder(keyer.KeyType()))
	}
	t.tier = t.firstTier()
	return t
}

// NewForLookup is New for the build side of a join, whose rows come once each.
func NewForLookup(keyTypes []types.Type) *Table {
	t := New(keyTypes)
	t.hashesStrings, t.rowsAreNew, t.tier = true, true, arrayTier
	return t
}

// Len is the number of groups.
func (t *Table) Len() int { return t.groups }

// IsHashed reports whether the keys are found by their hashes.
func (t *Table) IsHashed() bool { return t.tier == packedTier || t.tier == generalTier }

// Size is the number of bytes held.
func (t *Table) Size() int64 {
	size := t.index.size() + int64(4*cap(t.array)+4*cap(t.entries.of))
	for _, f := range t.fields {
		if f.numbering != nil {
			size += f.numbering.size()
		}
	}
	for _, keys := range t.keys {
		size += keys.Size()
	}
	return size
}

// Keys returns a column's key for each group, until the next Insert. For a plain type these are the values themselves.
// They are flat unless they are strings.
func (t *Table) Keys(column int) *vector.Vector {
	if t.given != nil {
		return t.given[column]
	}
	if m := t.fields[column].numbering; m != nil && len(m.ofGroup) > 0 {
		return &m.keys
	}
	return t.keys[column].Vector()
}

// Clear drops the groups and keeps the memory.
func (t *Table) Clear() {
	t.groups, t.rows, t.expected, t.ahead, t.tier = 0, 0, 0, 0, t.firstTier()
	t.array, t.index.hashes = t.array[:0], t.index.hashes[:0]
	t.entries.dictionaries = nil
	clear(t.fields)
	for _, keys := range t.keys {
		keys.Clear()
	}
}

// Release returns the memory to the slice pools. Nothing may use the table or its keys afterwards.
func (t *Table) Release() {
	vector.PooledRows.Give(t.array)
	vector.PooledRows.Give(t.entries.of)
	t.index.release()
	pooledBlocks.Give(t.ranked.blocks)
	for _, keys := range t.keys {
		keys.Release()
	}
	*t = Table{}
}

// Expect announces about n groups, so that the table need not grow.
func (t *Table) Expect(n int) {
	t.expected = n
	for _, keys := range t.keys {
		keys.Reserve(n)
	}
}

// GrowNextTo says how many groups the index's next step is to make room for, so that it is rebuilt less often. With 0 it doubles.
func (t *Table) GrowNextTo(groups int) { t.ahead = groups }

// Insert returns the group of each of n rows, and the rows that began a new one. Both are valid until the next call.
func (t *Table) Insert(values []*vector.Vector, n int) (groups, fresh []uint32) {
	if !t.rowsAreNew && t.entries.serves(values, t.rows) {
		return t.insertEntries(values, n)
	}
	return t.insertRows(values, n)
}

func (t *Table) insertRows(values []*vector.Vector, n int) (groups, fresh []uint32) {
	s := t.scratch
	s.start(values, n)
	t.rows += n
	t.fresh = t.fresh[:0]
	t.prepare(n)
	switch t.tier {
	case ascendingTier:
		t.insertAscending(s.keys[0].Words, s.groups)
	case arrayTier:
		t.encode(s)
		t.insertArray(s.codes, s.groups)
	case packedTier:
		t.encode(s)
		t.seed.scramble(s.codes)
		t.fresh = t.index.insert(s, t.fresh)
		t.groups += len(t.fresh)
	default:
		t.insertGeneral(s)
		t.groups += len(t.fresh)
	}
	if len(t.fresh) > 0 {
		t.picker.Start(t.fresh)
		for i, key := range s.keys {
			switch m := t.fields[i].numbering; {
			case m != nil:
				m.keep(s.words[i].Words, t.fresh)
			case len(t.fresh) < n:
				t.keys[i].Append(t.picker.View(key))
			default:
				t.keys[i].Append(key)
			}
		}
	}
	return s.groups, t.fresh
}

// insertArray makes no call in its loop, since the compiler would then save its registers for every row.
func (t *Table) insertArray(codes []uint64, groups []uint32) {
	array, fresh, n := t.array, vector.Resize(t.fresh, len(codes)), 0
	groups = groups[:len(codes)]
	for i, code := range codes {
		entry := array[code]
		if entry == 0 {
			fresh[n] = uint32(i)
			n++
			entry = uint32(t.groups + n)
			array[code] = entry
		}
		groups[i] = entry - 1
	}
	t.fresh, t.groups = fresh[:n], t.groups+n
}
