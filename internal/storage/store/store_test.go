package store

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/penstockdb/penstock/internal/core/types"
	"github.com/penstockdb/penstock/internal/core/types/decimal"
	"github.com/penstockdb/penstock/internal/core/vector"
	"github.com/penstockdb/penstock/internal/storage/source"
)

// generators make a column of each form and width.
var generators = []struct {
	t     types.Type
	value func(r *rand.Rand, row int) types.Value
}{
	{types.Int8, func(_ *rand.Rand, row int) types.Value { return types.WordValue(int64(row)) }},
	{types.Int4, func(*rand.Rand, int) types.Value { return types.WordValue(7) }},
	{types.Int2, func(r *rand.Rand, _ int) types.Value { return types.WordValue(r.Int64N(256) - 300) }},
	{types.Int4, func(r *rand.Rand, _ int) types.Value { return types.WordValue(r.Int64N(65536) - 5) }},
	{types.Int8, func(r *rand.Rand, _ int) types.Value { return types.WordValue(r.Int64N(1<<32) + 1<<40) }},
	{types.Int8, func(r *rand.Rand, _ int) types.Value { return types.WordValue(int64(r.Uint64())) }},
	{types.Float8, func(r *rand.Rand, _ int) types.Value {
		return types.FloatValue([]float64{math.NaN(), math.Inf(-1), 0, math.Copysign(0, -1), r.NormFloat64()}[r.IntN(5)])
	}},
	{types.Numeric, func(r *rand.Rand, _ int) types.Value { return types.DecimalValue(decimal.New(r.Int64N(999)-500, 2)) }},
	{types.Numeric, func(r *rand.Rand, _ int) types.Value {
		return types.DecimalValue(decimal.New(r.Int64N(30)*10, r.IntN(3)))
	}},
	{types.Text, func(r *rand.Rand, _ int) types.Value {
		return types.BytesValue([]string{"", "a", "ab", "é"}[r.IntN(4)])
	}},
	{types.Text, func(r *rand.Rand, row int) types.Value { return types.BytesValue(fmt.Sprint(r.IntN(300) + row/100)) }},
	{types.Text, func(r *rand.Rand, _ int) types.Value { return types.BytesValue(fmt.Sprint(r.Uint32())) }},
	{types.Text, func(*rand.Rand, int) types.Value { return types.BytesValue("") }},
}

// model is a table beside the rows that it should have.
type model struct {
	*rand.Rand
	t     *testing.T
	table *Table
	rows  [][]types.Value
	made  int
}

func newModel(t *testing.T, seed uint64) *model {
	m := &model{Rand: rand.New(rand.NewPCG(seed, 0)), t: t, table: &Table{Version: (*Version)(nil).With(nil)}}
	for i, g := range generators {
		m.table.Layout = append(m.table.Layout, Column{Number: i + 1, Field: types.Field{Name: fmt.Sprint("c", i), Type: g.t},
			Missing: types.Null})
	}
	return m
}

func (m *model) must(err error) {
	m.t.Helper()
	if err != nil {
		m.t.Fatal(err)
	}
}

func (m *model) insert(n int) {
	var columnTypes []types.Type
	nullShares := make([]float64, len(generators))
	for i, g := range generators {
		columnTypes, nullShares[i] = append(columnTypes, g.t), []float64{0, 0, 0.1, 1}[m.IntN(4)]
	}
	rows := vector.NewRows(columnTypes)
	for range n {
		row := make([]types.Value, len(generators))
		for i, g := range generators {
			row[i] = g.value(m.Rand, m.made)
			if i > 0 && m.Float64() < nullShares[i] {
				row[i] = types.Null
			}
		}
		rows.AppendRow(row)
		m.rows, m.made = append(m.rows, row), m.made+1
	}
	w := NewWriter(m.table.Layout, nil, 2)
	m.must(w.Write(rows.Batch()))
	segments, err := w.Finish()
	m.must(err)
	m.commit((*Delta)(nil).Append(segments...))
}

// commit passes the change through its stored form.
func (m *model) commit(d *Delta) {
	var e Encoder
	e.Delta(d)
	decoder := &Decoder{data: e.Data}
	m.table.Version = m.table.Commit(decoder.Delta(), m.table.Layout)
	m.must(decoder.err)
}

func (m *model) ids() (ids []RowID) {
	m.must(m.table.Each([]int{m.table.RowIDColumn()}, func(b *vector.Batch) error {
		ids = append(ids, b.Cols[0].Words...)
		return nil
	}))
	return ids
}

func (m *model) delete(share float64) {
	var gone []RowID
	var kept [][]types.Value
	for i, id := range m.ids() {
		if m.Float64() < share {
			gone = append(gone, id)
		} else {
			kept = append(kept, m.rows[i])
		}
	}
	m.rows = kept
	m.commit((*Delta)(nil).Delete(NewRowSet(gone)))
}

// compact adds and deletes more rows between preparing and applying, as a busy table would.
func (m *model) compact() {
	table := *m.table
	work, _ := table.Compactions(Upkeep{Effort: Thorough, KeepIDs: m.IntN(3) == 0})
	for _, c := range work {
		m.must(c.Prepare(nil))
	}
	for range m.IntN(2) * mergeFanIn {
		m.insert(1)
	}
	m.delete(0.05)
	before := m.table.Version
	m.table.Version = m.table.Compacted(work)
	if len(work) > 0 && m.table.Version == before {
		m.t.Fatal("a compaction no longer applies")
	}
}

// check reads every column, whole or at random rows, and holds the values to the zones and statistics.
func (m *model) check() {
	scan, err := m.table.Scan(context.Background(), source.Request{Columns: m.table.AllColumns(),
		BatchSize: []int{3, 100, 2048}[m.IntN(3)]})
	m.must(err)
	var stats []source.Stats
	for column := range m.table.Layout {
		stats = append(stats, m.table.Stats(column))
	}
	reader, done := scan.NewReader(), 0
	for morsel := range scan.Morsels() {
		m.must(reader.Open(morsel))
		for n, _ := reader.Next(); n > 0; n, _ = reader.Next() {
			for column, c := range m.table.Layout {
				rows := vector.AllRows(n)
				var asked []uint32
				if m.IntN(2) == 0 {
					rows = slices.DeleteFunc(slices.Clone(rows), func(uint32) bool { return m.IntN(3) > 0 })
					asked = rows
				}
				v, err := reader.Read(column, asked)
				m.must(err)
				for i, row := range rows {
					got, want := v.Value(i), m.rows[done+int(row)][column]
					if got != want || !within(c.Type, got, scan.Zone(morsel, column)) || !within(c.Type, got, stats[column].Zone) {
						m.t.Fatalf("row %d of %s is %v, want %v within %v and %v", done+int(row), c.Name, got, want,
							scan.Zone(morsel, column), stats[column])
					}
				}
			}
			done += n
		}
	}
	if done != len(m.rows) || m.table.Count() != done {
		m.t.Fatalf("read %d rows and counted %d, want %d", done, m.table.Count(), len(m.rows))
	}
}

func within(t types.Type, v types.Value, zone source.Zone) bool {
	if v.Null {
		return !zone.NoNulls
	}
	return !zone.AllNulls && (!zone.HasBounds || types.Compare(t, zone.Min, v) <= 0 && types.Compare(t, v, zone.Max) <= 0)
}

// checkLookup holds an index's lookups, and Find, to a pass over the model.
func (m *model) checkLookup() {
	if len(m.rows) == 0 {
		return
	}
	columns := m.Perm(len(generators))[:1+m.IntN(2)]
	keyOf := func(row []types.Value) (key []types.Value) {
		for _, column := range columns {
			key = append(key, row[column])
		}
		return key
	}
	compare := func(key, prefix []types.Value) (order int) {
		for i := 0; i < len(prefix) && order == 0; i++ {
			order = types.Compare(generators[columns[i]].t, key[i], prefix[i])
		}
		return order
	}
	key := keyOf(m.rows[m.IntN(len(m.rows))])
	r := source.KeyRange{Low: key[:1+m.IntN(len(key))], High: key}
	if m.IntN(3) == 0 {
		r.High = keyOf(m.rows[m.IntN(len(m.rows))])[:m.IntN(len(key)+1)]
	}
	looked, err := m.table.Lookup(source.Index{Columns: columns}, []source.KeyRange{r}).Scan(context.Background(),
		source.Request{Columns: []int{m.table.RowIDColumn()}, BatchSize: 50})
	m.must(err)
	given, found := map[RowID]bool{}, map[RowID]bool{}
	m.must(looked.(*scan).each(func(b *vector.Batch) error {
		for _, id := range b.Cols[0].Words {
			if given[id] || m.table.deleted.Has(id) {
				m.t.Fatalf("a lookup gave row %d twice, or after its deletion", id)
			}
			given[id] = true
		}
		return nil
	}))
	keys := &KeySet{NullsEqual: true}
	var vectors []*vector.Vector
	for i, column := range columns {
		vectors = append(vectors, vector.FromValues(generators[column].t, key[i]))
	}
	keys.Add(vectors, 0)
	m.must(m.table.Find(columns, keys, func(_ int, id RowID) { found[id] = true }))
	for i, id := range m.ids() {
		own := keyOf(m.rows[i])
		if compare(own, r.Low) >= 0 && compare(own, r.High) <= 0 && !given[id] {
			m.t.Fatalf("a lookup of %v in columns %v missed %v", r, columns, own)
		}
		if found[id] != (compare(own, key) == 0) {
			m.t.Fatalf("Find of %v in columns %v: %v for %v", key, columns, found[id], own)
		}
	}
}

func TestTableAgreesWithModel(t *testing.T) {
	for seed := range uint64(6) {
		m := newModel(t, seed)
		for step := range 60 {
			switch m.IntN(12) {
			case 0:
				m.delete([]float64{0.01, 0.5, 0.99, 1}[m.IntN(4)])
			case 1:
				m.compact()
			default:
				m.insert([]int{1, 1, 1, 1, 2, 5, 40, 900}[m.IntN(8)])
			}
			m.checkLookup()
			if step%6 == 0 {
				m.check()
			}
		}
	}
}

func TestLoadOfSeveralSegmentsKeepsItsOrder(t *testing.T) {
	m := newModel(t, 1)
	m.insert(SegmentRows + 5000)
	if m.table.Segments() != 2 {
		t.Fatalf("%d segments, want 2", m.table.Segments())
	}
	m.delete(0.001)
	m.check()
	if got := m.table.Stats(0).Distinct; got != float64(len(m.rows)) {
		t.Errorf("a key has %v distinct values in %d rows", got, len(m.rows))
	}
}

func TestSingleRowsMergeIntoFewSegments(t *testing.T) {
	m := newModel(t, 2)
	for range 1000 {
		m.insert(1)
	}
	m.check()
	if m.table.Segments() > 3*mergeFanIn {
		t.Errorf("1000 rows lie in %d segments", m.table.Segments())
	}
}

func categories(t testing.TB, sets ...[]string) *Table {
	layout := Layout{{Number: 1, Field: types.Field{Type: types.Text}}, {Number: 2, Field: types.Field{Type: types.Int4}}}
	w := NewWriter(layout, nil, 1)
	for _, set := range sets {
		names, numbers := vector.New(types.Text, SegmentRows), vector.New(types.Int4, SegmentRows)
		for i := range SegmentRows {
			names.Strings[i], numbers.Words[i] = set[i%len(set)], int64(i%1000)
		}
		if err := w.Write(&vector.Batch{Cols: []*vector.Vector{names, numbers}, Len: SegmentRows}); err != nil {
			t.Fatal(err)
		}
	}
	segments, err := w.Finish()
	if err != nil {
		t.Fatal(err)
	}
	return TableOf(layout, segments...)
}

func TestSegmentsShareOneDictionary(t *testing.T) {
	table := categories(t, []string{"b", "a"}, []string{"c", "b"})
	var dictionaries []*vector.Vector
	for range 2 {
		dictionaries = nil
		if err := table.Each([]int{0}, func(b *vector.Batch) error {
			dictionaries = append(dictionaries,
				b.Cols[0].Dictionary())
			return nil
		}); err != nil {
			t.Fatal(err)
		}
	}
	dictionaries = slices.Compact(dictionaries)
	if len(dictionaries) != 1 || !slices.Equal(dictionaries[0].Strings, []string{"a", "b", "c"}) {
		t.Errorf("the second scan had the dictionaries %v", dictionaries)
	}
}

func TestReadingAllocatesNothing(t *testing.T) {
	table := categories(t, []string{"a", "b"})
	table.deleted = NewRowSet([]RowID{firstUncommitted + 5})
	scan, _ := table.Scan(context.Background(), source.Request{Columns: []int{0, 1}, BatchSize: vector.BatchSize})
	reader, some := scan.NewReader(), []uint32{1, 7}
	allocations := testing.AllocsPerRun(3, func() {
		_ = reader.Open(0)
		for n, _ := reader.Next(); n > 0; n, _ = reader.Next() {
			_, _ = reader.Read(0, nil)
			_, _ = reader.Read(1, some)
		}
	})
	if allocations != 0 {
		t.Errorf("%v allocations for a morsel", allocations)
	}
}

func BenchmarkScan(b *testing.B) {
	table := categories(b, []string{"a", "b"}, []string{"c", "b"})
	for b.Loop() {
		_ = table.Each([]int{0, 1}, func(*vector.Batch) error { return nil })
	}
	b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N)/(4*SegmentRows), "ns/value")
}
