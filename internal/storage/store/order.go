package store

import (
	"cmp"
	"math/bits"
	"slices"
	"sort"
	"strings"

	"github.com/penstockdb/penstock/internal/core/stringset"
	"github.com/penstockdb/penstock/internal/core/types"
	"github.com/penstockdb/penstock/internal/core/vector"
	"github.com/penstockdb/penstock/internal/storage/encoding"
)

// order is one segment's part of an index: its rows, sorted by some columns. Since a segment never
// changes, neither does this, and an index needs no upkeep when rows are written.
type order struct {
	columns []Column
	rows    []uint32
	filter  keyFilter
	fences  fences
	// file is nil for an order in memory.
	file *mapping
}

// sortedRows searches a segment by key.
type sortedRows struct {
	n        int
	columns  []*Column
	contents []*encoding.Column
	// rows is nil if the segment itself is in order.
	rows   []uint32
	filter keyFilter
	fences fences
	key    []byte
}

// rowsBy returns the keys of the segment's rows as they lie.
func (s *Segment) rowsBy(columns []*Column) (*sortedRows, error) {
	sorted := &sortedRows{n: s.rows, columns: columns, contents: make([]*encoding.Column, len(columns))}
	for i, c := range columns {
		var err error
		if sorted.contents[i], err = s.load(c); err != nil {
			return nil, err
		}
	}
	return sorted, nil
}

// sortedBy prepares to search the segment by the given columns. It sorts at the first call for them.
func (s *Segment) sortedBy(columns []*Column) (*sortedRows, error) {
	sorted, err := s.rowsBy(columns)
	if err != nil {
		return nil, err
	}
	if first := s.chunk(columns[0]); len(columns) == 1 && (first == nil || first.Sorted) {
		return sorted, nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	o := s.knownOrder(columns)
	if o == nil {
		o = new(order)
		for _, c := range columns {
			o.columns = append(o.columns, *c)
		}
		s.fill(o, sorted)
		s.orders = append(s.orders, o)
	}
	sorted.rows, sorted.filter, sorted.fences = o.rows, o.filter, o.fences
	return sorted, nil
}

// knownOrder returns the order by the given columns, if it has been built. The caller holds the segment's lock.
func (s *Segment) knownOrder(columns []*Column) *order {
	for i, o := range s.orders {
		if !slices.EqualFunc(o.columns, columns, func(known Column, c *Column) bool { return known.readsAs(c) }) {
			continue
		}
		if o.file == nil || o.file.intact() {
			return o
		}
		s.orders = slices.Delete(s.orders, i, i+1)
		break
	}
	return nil
}

// knownFilter returns nil unless the segment has been sorted by the columns.
func (s *Segment) knownFilter(columns []*Column) keyFilter {
	s.mu.Lock()
	defer s.mu.Unlock()
	if o := s.knownOrder(columns); o != nil {
		return o.filter
	}
	return nil
}

func (o *order) build(from *sortedRows) {
	o.filter = make(keyFilter, filterWords(from.n))
	var keys stringset.List
	rows, byWords := from.sortByWords()
	from.eachKey(func(key string) {
		o.filter.add(hashKey(key))
		if !byWords {
			keys.Add(key)
		}
	})
	if !byWords {
		slices.SortFunc(rows, func(a, b uint32) int {
			return cmp.Or(strings.Compare(keys.At(int(a)), keys.At(int(b))), cmp.Compare(a, b))
		})
	}
	o.rows, o.fences = rows, newFences(from.n, func(place int) string { return from.keyOf(int(rows[place])) })
}

// eachKey gives visit the key of each row, which is valid only during the call.
func (s *sortedRows) eachKey(visit func(key string)) {
	readers, batch := make([]encoding.Reader, len(s.columns)), make([]*vector.Vector, len(s.columns))
	for i, c := range s.contents {
		if c != nil {
			readers[i].Open(c, s.columns[i].Type, encoding.Use{Rows: s.n})
		}
	}
	for first := 0; first < s.n; first += vector.BatchSize {
		rows := encoding.Span{First: first, Len: min(vector.BatchSize, s.n-first)}
		for i, c := range s.contents {
			if c != nil {
				batch[i] = readers[i].Read(rows)
			}
		}
		for row := range rows.Len {
			visit(s.encodeKey(func(i int) types.Value { return batch[i].Value(row) }))
		}
	}
}

// keyOf returns the key of a row, which is valid until the next call.
func (s *sortedRows) keyOf(row int) string {
	return s.encodeKey(func(i int) types.Value { return s.contents[i].Value(s.columns[i].Type, row) })
}

// encodeKey encodes a row's key. It calls valueOf only for the columns that the segment has, and uses Missing for the
// others.
func (s *sortedRows) encodeKey(valueOf func(column int) types.Value) string {
	s.key = s.key[:0]
	for i, c := range s.columns {
		value := c.Missing
		if s.contents[i] != nil {
			value = valueOf(i)
		}
		s.key = appendKey(s.key, c.Type, value)
	}
	return vector.AsString(s.key)
}

func (s *sortedRows) rowAt(place int) int {
	if s.rows == nil {
		return place
	}
	return int(s.rows[place])
}

// keyRange is the keys from those that start with low to those that start with high.
type keyRange struct{ low, high string }

func (r keyRange) isAbove(key string) bool { return key < r.low }
func (r keyRange) isBelow(key string) bool { return key[:min(len(key), len(r.high))] > r.high }

// places returns the positions in the order at which a range starts and ends.
func (s *sortedRows) places(r keyRange) (from, to int) {
	from, to = 0, s.n
	if s.fences != nil {
		from, to = s.fences.around(r.low, s.keyOf(s.rowAt(0)), s.n)
	}
	from += sort.Search(to-from, func(i int) bool { return !r.isAbove(s.keyOf(s.rowAt(from + i))) })
	// Most ranges are short, so look near the start first.
	reach := 1
	for from+reach <= s.n && !r.isBelow(s.keyOf(s.rowAt(from+reach-1))) {
		reach *= 2
	}
	return from, from + sort.Search(min(reach-1, s.n-from), func(i int) bool { return r.isBelow(s.keyOf(s.rowAt(from + i))) })
}

// mayHold reports whether the zone of an index's first column allows keys in the range.
func (s *Segment) mayHold(first *Column, r keyRange) bool {
	zone := s.zone(first)
	if zone.AllNulls {
		zone.Min = types.Null
	} else if !zone.HasBounds {
		return true
	}
	if !zone.NoNulls {
		zone.Max = types.Null
	}
	var buffer [32]byte
	if r.isBelow(vector.AsString(appendKey(buffer[:0], first.Type, zone.Min))) {
		return false
	}
	return !keyRange{high: vector.AsString(appendKey(buffer[:0], first.Type, zone.Max))}.isBelow(r.low)
}

// sortByWords returns the segment's rows in the order of their keys, by radix passes from the last column to the first.
// Unless all the columns are integers it returns them unsorted.
func (s *sortedRows) sortByWords() (rows []uint32, ok bool) {
	rows = make([]uint32, s.n)
	for i := range rows {
		rows[i] = uint32(i)
	}
	var columns []*vector.Vector
	for i, c := range s.contents {
		if t := s.columns[i].Type; c != nil {
			if t.IsFloat() || !t.InWord() && !t.Is(types.KindNumeric) {
				return rows, false
			}
			r := new(encoding.Reader)
			r.Open(c, t, encoding.Use{})
			columns = append(columns, r.Read(encoding.Span{Len: s.n}))
		}
	}
	if slices.ContainsFunc(columns, func(v *vector.Vector) bool { return !v.InWords }) {
		return rows, false
	}
	spare, words := make([]uint32, s.n), make([]int64, s.n)
	for _, v := range slices.Backward(columns) {
		least, greatest := slices.Min(v.Words), slices.Max(v.Words)
		for i, word := range v.Words {
			// Among the NULLs, only the later columns may decide.
			words[i] = word - least
			if v.IsNull(i) {
				words[i] = 0
			}
		}
		for shift := 0; shift < bits.Len64(uint64(greatest-least)); shift += radixBits {
			rows, spare = radixPass(spare, rows, words, shift), rows
		}
		if v.Valid != nil {
			for i := range words {
				words[i] = int64(1 - v.Valid.Bit(i))
			}
			rows, spare = radixPass(spare, rows, words, 0), rows
		}
	}
	return rows, true
}

const radixBits = 11

func radixPass(dst, rows []uint32, words []int64, shift int) []uint32 {
	const mask = 1<<radixBits - 1
	var starts [mask + 1]uint32
	for _, word := range words {
		starts[uint64(word)>>shift&mask]++
	}
	var start uint32
	for digit, count := range starts {
		starts[digit], start = start, start+count
	}
	for _, row := range rows {
		digit := uint64(words[row]) >> shift & mask
		dst[starts[digit]] = row
		starts[digit]++
	}
	return dst
}
