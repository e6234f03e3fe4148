package hashtable

import (
	"slices"

	"github.com/penstockdb/penstock/internal/core/simd"
	"github.com/penstockdb/penstock/internal/core/types"
	"github.com/penstockdb/penstock/internal/core/vector"
)

// In the general tier, s.words holds what is hashed and compared for each column: its numbers if it has them, or else its keys.
// No two groups have the same hash. If a new key would, the table starts again with another seed.

// prepareGeneral makes room for a batch in a table that is in the general tier, or is to enter it.
func (t *Table) prepareGeneral(n int) {
	rehashes := t.tier != generalTier
	for i, key := range t.scratch.keys {
		if t.scratch.words[i] != nil {
			continue
		}
		t.scratch.words[i] = key
		if m := t.fields[i].numbering; m != nil {
			t.keys[i].Append(&m.keys)
			t.fields[i].numbering, rehashes = nil, true
		}
	}
	if capacity := max(t.groups+n, t.expected, t.ahead); rehashes {
		t.tier, t.array = generalTier, nil
		t.rehash(capacity)
	} else if !t.index.hasRoom(t.groups + n) {
		t.index.rebuild(capacity)
	}
}

// rehash indexes the groups anew, with one seed after another until their hashes all differ.
func (t *Table) rehash(capacity int) {
	var fresh []uint32
	for {
		t.index.hashes = pooledHashes.Grow(t.index.hashes[:0], capacity+1)[:0]
		t.index.rebuild(capacity)
		t.eachStoredBatch(func(s *scratch, _ int) {
			t.hashWords(s)
			s.groups, s.unsure = vector.Resize(s.groups, len(s.codes)), vector.Resize(s.unsure, len(s.codes))
			fresh = t.index.insert(s, fresh)
		})
		if len(t.index.hashes) == t.groups {
			return
		}
		t.reseed()
	}
}

func (t *Table) reseed() {
	t.seed = new(newSeed())
	clear(t.scratch.entryWords)
}

func (t *Table) hashKeys(s *scratch) {
	clear(s.codes)
	for i, key := range s.words {
		if !key.InWords {
			if words, ok := s.entryWords[i].Get(key, t.seed.wordsOf); ok {
				t.seed.addEntries(s.codes, words, key.Index)
				continue
			}
		}
		t.seed.add(s.codes, key.Flat())
	}
}

func (t *Table) insertGeneral(s *scratch) {
	for {
		t.hashKeys(s)
		t.fresh = t.index.insert(s, t.fresh)
		if !t.collides(s) {
			return
		}
		t.reseed()
		t.rehash(t.groups + len(s.codes))
	}
}

// collides reports whether some row of a batch that has just been indexed differs from its group's keys.
func (t *Table) collides(s *scratch) bool {
	if len(t.fresh) == len(s.codes) || len(s.words) == 1 && t.hashImplies(s, 0) {
		return false
	}
	if len(t.mismatches(s)) > 0 {
		return true
	}
	if len(t.fresh) == 0 || len(t.fresh)+len(s.rows) == len(s.codes) {
		return false
	}
	// The other rows repeat a key that is new in this batch.
	rows, firsts, n := s.rows[:len(s.codes)], s.others[:len(s.codes)], 0
	for i, group := range s.groups {
		place := int(group) - t.groups
		rows[n], firsts[n] = uint32(i), t.fresh[max(place, 0)]
		n += int(types.BoolWord(place >= 0) & types.BoolWord(firsts[n] != uint32(i)))
	}
	s.rows, s.others = rows[:n], firsts[:n]
	return slices.ContainsFunc(s.words, func(key *vector.Vector) bool { return len(s.appendUnequal(nil, key.Flat(), key)) > 0 })
}

// hashImplies reports whether a column need not be compared once the hash and all other columns agree. That holds for any one
// column of words, because of how they are mixed in.
func (t *Table) hashImplies(s *scratch, column int) bool {
	return s.words[column].InWords && s.words[column].Valid == nil && t.Keys(column).Valid == nil
}

func (t *Table) findGeneral(s *scratch) {
	t.hashKeys(s)
	t.index.find(s)
	if len(s.words) > 1 || !t.hashImplies(s, 0) {
		for _, row := range t.mismatches(s) {
			s.groups[row] = Missing
		}
	}
}

// mismatches lists the rows whose hash has led to a stored group with other keys. It compares a column at a time, so that the
// cache misses overlap.
func (t *Table) mismatches(s *scratch) (unequal []uint32) {
	rows, groups, n := vector.Resize(s.rows, len(s.groups)), vector.Resize(s.others, len(s.groups)), 0
	for i, group := range s.groups {
		rows[n], groups[n] = uint32(i), group
		n += int(types.BoolWord(group < uint32(t.groups)))
	}
	s.rows, s.others = rows[:n], groups[:n]
	skipped := false
	for c, key := range s.words {
		switch m := t.fields[c].numbering; {
		case !skipped && t.hashImplies(s, c):
			skipped = true
		case m != nil:
			for i, row := range s.rows {
				if int64(m.ofGroup[groups[i]]) != key.Words[row] {
					unequal = append(unequal, row)
				}
			}
		default:
			unequal = s.appendUnequal(unequal, t.Keys(c), key.Flat())
		}
	}
	return unequal
}

// cachedStrings is how many stored strings stay in the cache, and so need no prefetch.
const cachedStrings = 1 << 15

// appendUnequal adds each of s.rows whose key differs from the stored one at its place in s.others.
func (s *scratch) appendUnequal(unequal []uint32, stored, key *vector.Vector) []uint32 {
	rows, others := s.rows, s.others[:len(s.rows)]
	if !key.InWords && stored.Len > cachedStrings {
		s.strings = vector.Resize(s.strings, len(rows))
		vector.Gather(s.strings, stored.Strings, others)
		simd.PrefetchStrings(s.strings, 0)
	}
	switch {
	case stored.Valid != nil || key.Valid != nil:
		for i, row := range rows {
			if !SameKey(stored, int(others[i]), key, int(row)) {
				unequal = append(unequal, row)
			}
		}
	case key.InWords:
		for i, row := range rows {
			if stored.Words[others[i]] != key.Words[row] {
				unequal = append(unequal, row)
			}
		}
	default:
		for i, row := range rows {
			if stored.Strings[others[i]] != key.Strings[row] {
				unequal = append(unequal, row)
			}
		}
	}
	return unequal
}

// SameKey reports whether row i of a and row j of b are the same key. The vectors are flat.
func SameKey(a *vector.Vector, i int, b *vector.Vector, j int) bool {
	if (a.Valid != nil || b.Valid != nil) && (a.IsNull(i) || b.IsNull(j)) {
		return a.IsNull(i) == b.IsNull(j)
	}
	if a.InWords {
		return a.Words[i] == b.Words[j]
	}
	return a.Strings[i] == b.Strings[j]
}
