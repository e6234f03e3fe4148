// Package store keeps the rows of tables, in memory and on disk.
//
// A table is a list of immutable segments and the set of their rows that are deleted. Every change makes
// a new Version that shares the rest with the old one, so a reader needs no lock. docs/storage.md
// describes the files.
package store

import (
	"math/bits"
	"slices"
	"sort"
)

// Version is the rows of a table at one moment. It is immutable. A nil Version has no rows.
type Version struct {
	parts   []part
	deleted RowSet
	// next is the ID of the next row to be committed.
	next RowID
	// epoch changes whenever IDs come to mean other rows.
	epoch int
	memo  *memo
}

// part is a segment and the ID of its first row. The others follow on.
type part struct {
	first RowID
	*Segment
}

func (p part) end() RowID { return p.first + RowID(p.rows) }

// firstUncommitted is where each transaction numbers its new rows from, until it commits.
const firstUncommitted RowID = 1 << 62

// IsCommitted reports whether a row is one that other transactions know by the same ID.
func IsCommitted(id RowID) bool { return id < firstUncommitted }

// Delta is what one transaction has done to a table. It is immutable. A nil Delta changes nothing.
type Delta struct {
	// cleared drops every committed row.
	cleared bool
	added   []part
	deleted RowSet
	memo    *memo
}

func (d *Delta) copy() *Delta {
	if d == nil {
		return &Delta{memo: new(memo)}
	}
	c := *d
	return &c
}

// Cleared returns the change that empties a table.
func Cleared() *Delta { return &Delta{cleared: true, memo: new(memo)} }

// Delete returns d with more rows deleted.
func (d *Delta) Delete(rows RowSet) *Delta {
	d = d.copy()
	d.deleted = d.deleted.Union(rows)
	return d
}

// Append returns d with more rows.
func (d *Delta) Append(segments ...*Segment) *Delta {
	d = d.copy()
	d.added = slices.Clip(d.added)
	d.added = append(d.added, numbered(d.Next(), segments)...)
	return d
}

// Next is the ID that the next row to be appended gets.
func (d *Delta) Next() RowID {
	if n := len(d.added); n > 0 {
		return d.added[n-1].end()
	}
	return firstUncommitted
}

// Remaining returns the rows of segments that were appended at first, less those that d has deleted since.
func (d *Delta) Remaining(first RowID, segments []*Segment) *Version {
	return &Version{parts: numbered(first, segments), deleted: d.deleted, memo: d.memo}
}

// Merged returns the same change with its last small segments merged, once there are enough of them.
func (d *Delta) Merged(layout Layout) *Delta {
	d = d.copy()
	d.added = mergeTail(d.added, layout)
	return d
}

// Deleted returns the rows that d deletes.
func (d *Delta) Deleted() RowSet {
	if d == nil {
		return nil
	}
	return d.deleted
}

// DeletesAnyOf reports whether d deletes one of the committed rows among the given ones.
func (d *Delta) DeletesAnyOf(rows RowSet) bool {
	return rows.overlapping(0, firstUncommitted).Intersects(d.Deleted())
}

// Added returns the rows that d adds, even those that it has deleted again: a savepoint may bring them back.
func (d *Delta) Added() *Version { return &Version{parts: d.added, memo: d.memo} }

// Epoch is the same for two versions of a table whose row IDs mean the same.
func (v *Version) Epoch() int {
	if v == nil {
		return 0
	}
	return v.epoch
}

// Deleted returns the rows that are deleted and still take up room.
func (v *Version) Deleted() RowSet {
	if v == nil {
		return nil
	}
	return v.deleted
}

// base returns a copy of the version that d builds on.
func (v *Version) base(d *Delta) *Version {
	if v == nil || d.cleared {
		return &Version{epoch: v.Epoch() + btoi(d.cleared), memo: d.memo}
	}
	c := *v
	return &c
}

func btoi(b bool) int {
	if b {
		return 1
	}
	return 0
}

// With returns the table as the transaction that made d sees it. It is never nil.
func (v *Version) With(d *Delta) *Version {
	if d == nil {
		if v == nil {
			return &Version{memo: new(memo)}
		}
		return v
	}
	v = v.base(d)
	v.parts, v.deleted = slices.Concat(v.parts, d.added), v.deleted.Union(d.deleted)
	return v
}

// Commit returns the table with d applied for all. The IDs that it gives depend only on the commits before.
func (v *Version) Commit(d *Delta, layout Layout) *Version {
	v = v.base(d)
	shift := v.next - firstUncommitted
	committed := d.deleted.overlapping(0, firstUncommitted)
	var own RowSet
	for id := range d.deleted[len(committed):].All() {
		own = own.extend(id + shift)
	}
	v.deleted = v.deleted.Union(committed).Union(own)
	if len(d.added) > 0 {
		v.parts = slices.Concat(v.parts, d.added)
		for i := len(v.parts) - len(d.added); i < len(v.parts); i++ {
			v.parts[i].first += shift
			v.next = v.parts[i].end()
		}
		v.parts = mergeTail(v.parts, layout)
	}
	return v
}

// Extended returns v with more rows after the others, for a look at both.
func (v *Version) Extended(segments []*Segment) *Version {
	c, first := *v, firstUncommitted
	if n := len(v.parts); n > 0 {
		first = max(first, v.parts[n-1].end())
	}
	c.parts = slices.Concat(v.parts, numbered(first, segments))
	return &c
}

// Predates reports whether a row was committed after v.
func (v *Version) Predates(id RowID) bool { return IsCommitted(id) && id >= v.next }

// Count is the number of rows.
func (v *Version) Count() (n int) {
	for _, p := range v.parts {
		if n += p.rows; len(v.deleted) > 0 {
			n -= v.deleted.count(p.first, p.end())
		}
	}
	return n
}

// partOf returns the index of the part that holds a row.
func (v *Version) partOf(id RowID) int {
	return sort.Search(len(v.parts), func(i int) bool { return v.parts[i].end() > id })
}

const (
	// mergeFanIn segments of one size class are merged into one of the next.
	mergeFanIn = 8
	// A commit merges at most this much, so that it stays quick. Compaction does the rest.
	maxTailRows  = 16384
	maxTailBytes = 4 << 20
)

// mergeTail keeps the number of small segments at the end of a table logarithmic in their rows. Row IDs
// stay as they are.
func mergeTail(parts []part, layout Layout) []part {
	class := func(p part) int { return (bits.Len(uint(p.rows)) - 1) / 3 }
	for len(parts) >= mergeFanIn {
		last := parts[len(parts)-1]
		from, rows, size := len(parts), 0, 0
		for ; from > 0; from-- {
			p := parts[from-1]
			if p.file != nil || class(p) > class(last) || p.end() != last.end()-RowID(rows) ||
				rows+p.rows > maxTailRows || size+p.size() > maxTailBytes {
				break
			}
			rows, size = rows+p.rows, size+p.size()
		}
		if len(parts)-from < mergeFanIn {
			break
		}
		segments, err := rewrite(&Version{parts: parts[from:], memo: new(memo)}, layout, nil)
		if err != nil {
			break
		}
		parts = append(slices.Clip(parts[:from]), numbered(parts[from].first, segments)...)
	}
	return parts
}

func numbered(first RowID, segments []*Segment) []part {
	parts := make([]part, len(segments))
	for i, s := range segments {
		parts[i] = part{first, s}
		first += RowID(s.rows)
	}
	return parts
}

// rewrite encodes the rows of v anew, in as few segments as they need.
func rewrite(v *Version, layout Layout, files *NewFiles) ([]*Segment, error) {
	w := NewWriter(layout, files, 1)
	t := &Table{Version: v, Layout: layout}
	if err := t.Each(t.AllColumns(), w.Write); err != nil {
		w.Abandon()
		return nil, err
	}
	return w.Finish()
}
