package store

import (
	"cmp"
	"iter"
	"math"
	"math/bits"
	"slices"

	"github.com/penstockdb/penstock/internal/core/simd"
	"github.com/penstockdb/penstock/internal/core/vector"
)

// RowID identifies a row of a table. IDs ascend in table order, and change only when a table is
// emptied or compacted.
type RowID = int64

const (
	blockShift = 12
	blockRows  = 1 << blockShift
)

// RowSet is an immutable set of rows. Sets share the bitmaps that they agree on, so that deleting one
// row copies 512 bytes. The zero value is empty.
type RowSet []rowBlock

type rowBlock struct {
	first RowID
	count int
	bits  *[blockRows / 64]uint64
}

// NewRowSet returns the set of the given rows, which are sorted.
func NewRowSet(ids []RowID) RowSet {
	var s RowSet
	for _, id := range ids {
		s = s.extend(id)
	}
	return s
}

// extend adds a row, no lower than the others, to a set that is being built.
func (s RowSet) extend(id RowID) RowSet {
	if first := id &^ (blockRows - 1); len(s) == 0 || s[len(s)-1].first != first {
		s = append(s, rowBlock{first: first, bits: new([blockRows / 64]uint64)})
	}
	b := &s[len(s)-1]
	b.count += 1 - b.bitmap().Bit(int(id-b.first))
	b.bitmap().Set(int(id - b.first))
	return s
}

// appendBitmap adds the rows first+i, for each bit i that is set among the first n. They must not precede the rows in the
// set.
func (s RowSet) appendBitmap(bitmap vector.Bitmap, first RowID, n int) RowSet {
	for done := 0; done < n; {
		id := first + RowID(done)
		within := int(id & (blockRows - 1))
		some := min(n-done, blockRows-within)
		b := rowBlock{first: id - RowID(within), bits: new([blockRows / 64]uint64)}
		b.bitmap().CopyFrom(within, bitmap, done, some)
		b.count, done = b.bitmap().Count(blockRows), done+some
		if last := len(s) - 1; last >= 0 && s[last].first == b.first {
			s[last] = s[last:].Union(RowSet{b})[0]
		} else if b.count > 0 {
			s = append(s, b)
		}
	}
	return s
}

// shifted returns the set with an amount added to each row.
func (s RowSet) shifted(by RowID) (shifted RowSet) {
	for _, b := range s {
		shifted = shifted.appendBitmap(b.bitmap(), b.first+by, blockRows)
	}
	return shifted
}

func (b rowBlock) bitmap() vector.Bitmap { return b.bits[:] }

// overlapping returns the blocks that may hold rows from first up to end.
func (s RowSet) overlapping(first, end RowID) RowSet {
	from, _ := slices.BinarySearchFunc(s, first&^(blockRows-1), func(b rowBlock, id RowID) int { return cmp.Compare(b.first, id) })
	to := from
	for to < len(s) && s[to].first < end {
		to++
	}
	return s[from:to]
}

// Has reports whether the row is in s.
func (s RowSet) Has(id RowID) bool {
	blocks := s.overlapping(id, id+1)
	return len(blocks) > 0 && blocks[0].bitmap().Has(int(id-blocks[0].first))
}

// count returns how many rows lie from first up to end.
func (s RowSet) count(first, end RowID) (n int) {
	for _, b := range s.overlapping(first, end) {
		if first <= b.first && b.first+blockRows <= end {
			n += b.count
		} else {
			n += b.bitmap().Count(int(min(end-b.first, blockRows))) - b.bitmap().Count(int(max(first-b.first, 0)))
		}
	}
	return n
}

// Len is the number of rows.
func (s RowSet) Len() (n int) {
	for _, b := range s {
		n += b.count
	}
	return n
}

// All yields the rows in ascending order.
func (s RowSet) All() iter.Seq[RowID] {
	return func(yield func(RowID) bool) {
		for _, b := range s {
			for i, word := range b.bits {
				for ; word != 0; word &= word - 1 {
					if !yield(b.first + RowID(i<<6+bits.TrailingZeros64(word))) {
						return
					}
				}
			}
		}
	}
}

// Intersects reports whether a row is in both sets.
func (s RowSet) Intersects(t RowSet) bool {
	for _, a := range s {
		for _, b := range t.overlapping(a.first, a.first+1) {
			for i, word := range a.bits {
				if word&b.bits[i] != 0 {
					return true
				}
			}
		}
	}
	return false
}

// Union returns the rows that are in either set.
func (s RowSet) Union(t RowSet) RowSet {
	if len(t) == 0 {
		return s
	}
	union := make(RowSet, 0, len(s)+len(t))
	for len(s) > 0 && len(t) > 0 {
		switch {
		case s[0].first < t[0].first:
			n := 1
			for n < len(s) && s[n].first < t[0].first {
				n++
			}
			union, s = append(union, s[:n]...), s[n:]
		case s[0].first > t[0].first:
			union, t = append(union, t[0]), t[1:]
		default:
			both := rowBlock{first: s[0].first, bits: new([blockRows / 64]uint64)}
			for i, word := range t[0].bits {
				word |= s[0].bits[i]
				both.bits[i], both.count = word, both.count+bits.OnesCount64(word)
			}
			union = append(union, both)
			s, t = s[1:], t[1:]
		}
	}
	return append(append(union, s...), t...)
}

// without returns s less its rows from first up to end.
func (s RowSet) without(first, end RowID) RowSet {
	var rest RowSet
	for _, b := range s {
		if b.first+blockRows <= first || b.first >= end {
			rest = append(rest, b)
			continue
		}
		if first <= b.first && b.first+blockRows <= end {
			continue
		}
		for id := range (RowSet{b}).All() {
			if id < first || id >= end {
				rest = rest.extend(id)
			}
		}
	}
	return rest
}

// absent appends to rows the offsets from first, below n, of the rows that are not in s.
func (s RowSet) absent(rows []uint32, first RowID, n int) []uint32 {
	rows = slices.Grow(rows, n)
	var stretch [blockRows / 64]uint64
	for done := 0; done < n; {
		id := first + RowID(done)
		within := int(id & (blockRows - 1))
		some := min(n-done, blockRows-within)
		if blocks := s.overlapping(id, id+1); len(blocks) > 0 {
			vector.Bitmap(stretch[:]).CopyFrom(0, blocks[0].bitmap(), within, some)
		} else {
			clear(stretch[:])
		}
		found := simd.SelectClear(rows[len(rows):][:some], stretch[:], uint32(done))
		rows, done = rows[:len(rows)+len(found)], done+some
	}
	return rows
}

// fewAbsent is absent for a set that has nearly all of those rows.
func (s RowSet) fewAbsent(first RowID, n int) (rows []uint32) {
	blocks, end := s.overlapping(first, first+RowID(n)), first+RowID(n)
	for start := first &^ (blockRows - 1); start < end; start += blockRows {
		var present [blockRows / 64]uint64
		if len(blocks) > 0 && blocks[0].first == start {
			present, blocks = *blocks[0].bits, blocks[1:]
		}
		for i, word := range &present {
			for word = ^word; word != 0; word &= word - 1 {
				if id := start + RowID(i<<6+bits.TrailingZeros64(word)); id >= first && id < end {
					rows = append(rows, uint32(id-first))
				}
			}
		}
	}
	return rows
}

// Committed returns the rows that other transactions know by the same IDs.
func (s RowSet) Committed() RowSet { return s.overlapping(0, firstUncommitted) }

// HasFrom reports whether a row of s is not below an ID.
func (s RowSet) HasFrom(first RowID) bool { return s.count(first, math.MaxInt64) > 0 }

// RowSetBuilder collects rows in any order. The zero value is empty.
type RowSetBuilder struct {
	blocks RowSet
	places map[RowID]int
	last   int
}

// Add adds a row, and reports whether it is new.
func (s *RowSetBuilder) Add(id RowID) bool { return s.AddWhileNew([]RowID{id}) == 1 }

// AddWhileNew adds rows up to the first that the set has already, and returns how many.
func (s *RowSetBuilder) AddWhileNew(ids []RowID) (n int) {
	for n < len(ids) {
		// The bits of neighbouring rows are gathered in a register, since each store would wait for the one before.
		b, from, group := s.blockOf(ids[n]), n, ids[n]>>6
		stored := &b.bits[(ids[n]-b.first)>>6]
		word := *stored
		for ; n < len(ids) && ids[n]>>6 == group && word>>(ids[n]&63)&1 == 0; n++ {
			word |= 1 << (ids[n] & 63)
		}
		if n == from {
			break
		}
		*stored, b.count = word, b.count+n-from
	}
	return n
}

func (s *RowSetBuilder) blockOf(id RowID) *rowBlock {
	if first := id &^ (blockRows - 1); s.places == nil || s.blocks[s.last].first != first {
		var known bool
		s.last, known = s.places[first]
		if !known {
			if s.places == nil {
				s.places = map[RowID]int{}
			}
			s.last, s.blocks = len(s.blocks), append(s.blocks, rowBlock{first: first, bits: new([blockRows / 64]uint64)})
			s.places[first] = s.last
		}
	}
	return &s.blocks[s.last]
}

// Finish returns the set. The builder must not be used afterwards.
func (s *RowSetBuilder) Finish() RowSet {
	slices.SortFunc(s.blocks, func(a, b rowBlock) int { return cmp.Compare(a.first, b.first) })
	return s.blocks
}
