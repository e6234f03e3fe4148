package store

import (
	"math"
	"strings"
	"weak"

	"github.com/penstockdb/penstock/internal/core/types"
	"github.com/penstockdb/penstock/internal/core/vector"
	"github.com/penstockdb/penstock/internal/storage/encoding"
	"github.com/penstockdb/penstock/internal/storage/source"
)

// Table is a version of a table, with the columns that it had then. It implements source.Keyed, source.Indexed and
// source.PathReader.
type Table struct {
	*Version
	Layout  Layout
	Indexes []source.Index

	// lookup, if not nil, lets a scan leave out the rows that are not in some ranges of an index.
	lookup *lookup
	// paths are further columns, after the RowIDColumn.
	paths []source.Path
}

// TableOf returns a table of only the given segments.
func TableOf(layout Layout, segments ...*Segment) *Table {
	return &Table{Version: (&Version{memo: new(memo)}).Extended(segments), Layout: layout}
}

// Slice returns the rows of some of the table's segments.
func (t *Table) Slice(from, to int) *Table {
	v := *t.Version
	v.parts = v.parts[from:to]
	return &Table{Version: &v, Layout: t.Layout}
}

// RowIDColumn is the ordinal of a last column that holds each row's ID.
func (t *Table) RowIDColumn() int { return len(t.Layout) }

// AllColumns returns the ordinals of the layout's columns.
func (t *Table) AllColumns() []int {
	ordinals := make([]int, len(t.Layout))
	for i := range ordinals {
		ordinals[i] = i
	}
	return ordinals
}

// Columns implements source.Table. After those of the layout comes the RowIDColumn.
func (t *Table) Columns() []types.Field {
	fields := make([]types.Field, len(t.Layout), len(t.Layout)+1)
	for i, c := range t.Layout {
		fields[i] = c.Field
	}
	fields = append(fields, types.Field{Name: "ctid", Type: types.Int8})
	for _, path := range t.paths {
		fields = append(fields, types.Field{Name: strings.Join(path.Keys, "."), Type: path.Type})
	}
	return fields
}

// Rows implements source.Table.
func (t *Table) Rows() float64 { return float64(t.Count()) }

// Keys implements source.Keyed.
func (t *Table) Keys() [][]int {
	keys := [][]int{{t.RowIDColumn()}}
	for _, index := range t.Indexes {
		if index.Unique {
			keys = append(keys, index.Columns)
		}
	}
	return keys
}

// Stats implements source.Table.
func (t *Table) Stats(column int) source.Stats {
	if column == t.RowIDColumn() {
		return source.Stats{Zone: source.Zone{NoNulls: true}, Distinct: t.Rows()}
	}
	if len(t.parts) == 0 {
		return source.Stats{}
	}
	if path := t.pathAt(column); path != nil {
		return t.statsOfPath(path)
	}
	c := &t.Layout[column]
	m := t.memo.column(c)
	known := m.stats.Load()
	// Weak pointers are compared, since following one may wait for the collector to finish marking.
	if version := weak.Make(t.Version); known == nil || known.of != version {
		known = &versionStats{version, t.gatherStats(c)}
		m.stats.Store(known)
	}
	return known.Stats
}

func (t *Table) gatherStats(c *Column) source.Stats {
	var stats statsBuilder
	for _, p := range t.parts {
		zone, nulls := p.zone(c), 0
		if ch := p.chunk(c); ch != nil {
			nulls = ch.Nulls
		} else if zone.AllNulls {
			nulls = p.rows
		}
		stats.add(c.Type, zone, p.rows, nulls)
	}
	return stats.finish(c.Type, t.Rows(), t.distinct(c, float64(stats.rows)))
}

// statsBuilder sums up the zones of a column. The zero value has seen none.
type statsBuilder struct {
	min, max                        types.Value
	rows, nulls                     int
	hasValues, mayBeNull, unbounded bool
}

func (b *statsBuilder) add(t types.Type, zone source.Zone, rows, nulls int) {
	b.rows, b.nulls = b.rows+rows, b.nulls+nulls
	b.unbounded = b.unbounded || !zone.HasBounds && !zone.AllNulls
	if !b.unbounded && zone.HasBounds {
		if !b.hasValues || less(t, zone.Min, b.min) {
			b.min = zone.Min
		}
		if !b.hasValues || less(t, b.max, zone.Max) {
			b.max = zone.Max
		}
	}
	b.mayBeNull, b.hasValues = b.mayBeNull || !zone.NoNulls, b.hasValues || !zone.AllNulls
}

func (b *statsBuilder) finish(t types.Type, liveRows, distinct float64) source.Stats {
	zone := source.Zone{Min: b.min, Max: b.max, NoNulls: !b.mayBeNull, AllNulls: !b.hasValues}
	zone.HasBounds = b.hasValues && !b.unbounded
	stats := source.Stats{Zone: zone, NullFraction: float64(b.nulls) / float64(b.rows)}
	values := liveRows * (1 - stats.NullFraction)
	stats.Distinct = min(distinct, values)
	// An estimate that is within the sketch's error of the number of values most likely means that all are distinct.
	if stats.Distinct > 0.85*values {
		stats.Distinct = values
	}
	if stats.HasBounds && t.InWord() && !t.IsFloat() {
		stats.Distinct = min(stats.Distinct, float64(uint64(stats.Max.Word-stats.Min.Word))+1)
	}
	return stats
}

func less(t types.Type, a, b types.Value) bool {
	if t.InWord() && !t.IsFloat() {
		return a.Word < b.Word
	}
	return types.Compare(t, a, b) < 0
}

// distinct merges the segments' sketches, again whenever the table has changed by a twentieth. Arrays and records
// have none, so their number is not known.
func (t *Table) distinct(c *Column, rows float64) float64 {
	if vector.HasChildren(c.Type) {
		return 0
	}
	m := t.memo.column(c)
	m.mu.Lock()
	defer m.mu.Unlock()
	if math.Abs(rows-m.distinctRows) <= rows/20 {
		return m.distinct
	}
	var all encoding.Sketch
	for _, p := range t.parts {
		if ch := p.chunk(c); ch != nil && ch.Sketch != nil {
			all.Merge(ch.Sketch)
		} else if loaded, _ := p.load(c); loaded != nil { // The scan will report a damaged one.
			all.Merge(loaded.Sketch(c.Type))
		}
	}
	m.distinct, m.distinctRows = max(all.Estimate(), 1), rows
	return m.distinct
}
