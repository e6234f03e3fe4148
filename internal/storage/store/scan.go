package store

import (
	"context"
	"runtime"
	"slices"

	"github.com/penstockdb/penstock/internal/core/types"
	"github.com/penstockdb/penstock/internal/core/vector"
	"github.com/penstockdb/penstock/internal/storage/encoding"
	"github.com/penstockdb/penstock/internal/storage/source"
)

// morselRows is a quarter of a segment, or less for a small table, so that workers finish together.
func (t *Table) morselRows() int {
	if len(t.parts) <= 16 {
		return SegmentRows / 15
	}
	return SegmentRows / 4
}

type scan struct {
	table     *Table
	columns   []int
	batchSize int
	morsels   []morsel
}

// morsel is rows of one segment, deleted ones among them.
type morsel struct {
	part part
	rows encoding.Span
}

func (t *Table) newScan(columns []int) *scan {
	return &scan{table: t, columns: columns, batchSize: vector.BatchSize}
}

// Scan implements source.Table.
func (t *Table) Scan(_ context.Context, request source.Request) (source.Scan, error) {
	s := &scan{table: t, columns: request.Columns, batchSize: request.BatchSize}
	if t.lookup != nil {
		return s, t.lookup.plan(s)
	}
	s.addAll()
	return s, nil
}

// Piece is some rows of a segment: a run of them or, if Offsets is not nil, those at these ascending offsets.
type Piece struct {
	Segment     int
	First, Rows int
	Offsets     []uint32
}

// ScanPieces returns a scan with a morsel for each piece. It leaves out deleted rows, and may change the offsets to do so.
func (t *Table) ScanPieces(request source.Request, pieces []Piece) source.Scan {
	s := &scan{table: t, columns: request.Columns, batchSize: request.BatchSize, morsels: make([]morsel, len(pieces))}
	for i, piece := range pieces {
		p, rows := t.parts[piece.Segment], encoding.Span{First: piece.First, Len: piece.Rows}
		if offsets := piece.Offsets; offsets != nil {
			if deleted := t.deleted.overlapping(p.first, p.end()); len(deleted) > 0 {
				offsets = slices.DeleteFunc(offsets, func(row uint32) bool { return deleted.Has(p.first + RowID(row)) })
			}
			rows = encoding.Span{Len: len(offsets), Offsets: offsets}
		}
		s.morsels[i] = morsel{p, rows}
	}
	return s
}

// If no more than one row in sparseShare of a segment is left, those are read together, and not a few in each batch.
const sparseShare = 64

func (s *scan) addAll() {
	for _, p := range s.table.parts {
		if left := p.rows - s.table.deleted.count(p.first, p.end()); left > p.rows/sparseShare {
			s.addRange(p, 0, p.rows)
		} else if left > 0 {
			s.morsels = append(s.morsels, morsel{p, encoding.Span{Len: left, Offsets: s.table.deleted.fewAbsent(p.first, p.rows)}})
		}
	}
}

func (s *scan) addRange(p part, first, end int) {
	for morselRows := s.table.morselRows(); first < end; first += morselRows {
		s.morsels = append(s.morsels, morsel{p, encoding.Span{First: first, Len: min(morselRows, end-first)}})
	}
}

func (s *scan) rows() (n int) {
	for _, m := range s.morsels {
		n += m.rows.Len
	}
	return n
}

func (s *scan) Morsels() int { return len(s.morsels) }
func (s *scan) Close() error { return nil }

func (s *scan) Zone(morsel, column int) source.Zone {
	if s.columns[column] == s.table.RowIDColumn() {
		return source.Zone{NoNulls: true}
	}
	if path := s.table.pathAt(s.columns[column]); path != nil {
		return s.table.zoneOfPath(s.morsels[morsel].part.Segment, path)
	}
	return s.morsels[morsel].part.zone(&s.table.Layout[s.columns[column]])
}

func (s *scan) NewReader() source.Reader {
	return &reader{scan: s, columns: make([]columnReader, len(s.columns))}
}

type reader struct {
	*scan
	columns []columnReader
	part    part
	// batchRows is the length of the batches of the current segment.
	batchRows int
	// rest is what remains of the morsel, and batch the rows of the current batch that are not deleted.
	rest, batch    encoding.Span
	live, composed []uint32
}

type columnReader struct {
	// segment is the one that reader is open on. column is nil if that lacks the column.
	segment *Segment
	column  *encoding.Column
	reader  encoding.Reader
	out     vector.Vector

	// For a path of a jsonb column, reader gives its leaf or, if that is nil, the documents.
	leaf      *encoding.Path
	converted vector.Vector
	text      []byte
}

func (r *reader) Open(morsel int) error {
	if p := r.morsels[morsel].part; p.Segment != r.part.Segment {
		r.batchRows = r.batchRowsOf(p.Segment)
	}
	r.part, r.rest = r.morsels[morsel].part, r.morsels[morsel].rows
	return r.part.checkFiles()
}

// maxDecodedBytes is about the most that a batch decodes of one column.
const maxDecodedBytes = 2 * vector.BatchBytes

// batchRowsOf makes batches shorter where rows are wide.
func (s *scan) batchRowsOf(segment *Segment) int {
	rows := s.batchSize
	for _, ordinal := range s.columns {
		if ordinal == s.table.RowIDColumn() {
			continue
		}
		if ch := segment.chunk(s.table.columnBehind(ordinal)); ch != nil && ch.BuiltSize > maxDecodedBytes {
			rows = min(rows, max(maxDecodedBytes*segment.rows/ch.BuiltSize, 1))
		}
	}
	return rows
}

// columnBehind returns the column at an ordinal or, for a path, that of its documents.
func (t *Table) columnBehind(ordinal int) *Column {
	if path := t.pathAt(ordinal); path != nil {
		ordinal = path.Column
	}
	return &t.Layout[ordinal]
}

func (r *reader) Next() (int, error) {
	for r.rest.Len > 0 {
		n := min(r.rest.Len, r.batchRows)
		r.batch = encoding.Span{First: r.rest.First, Len: n}
		r.rest.Len -= n
		if r.rest.Offsets != nil {
			r.batch.Offsets, r.rest.Offsets = r.rest.Offsets[:n], r.rest.Offsets[n:]
			return n, nil
		}
		r.rest.First += n
		first := r.part.first + RowID(r.batch.First)
		switch deleted := r.table.deleted.count(first, first+RowID(n)); deleted {
		case n:
			continue
		case 0:
		default:
			r.live = r.table.deleted.absent(r.live[:0], first, n)
			r.batch.Offsets, r.batch.Len = r.live, len(r.live)
		}
		return r.batch.Len, nil
	}
	// A file that was cut meanwhile may have read as zeros.
	return 0, r.part.checkFiles()
}

func (r *reader) Read(column int, rows []uint32) (*vector.Vector, error) {
	wanted := r.batch
	if rows != nil {
		wanted.Len, wanted.Offsets = len(rows), rows
		if r.batch.Offsets != nil && len(rows) > 0 {
			r.composed = vector.Resize(r.composed, len(rows))
			vector.Gather(r.composed, r.batch.Offsets, rows)
			wanted.Offsets = r.composed
		}
	}
	cr := &r.columns[column]
	ordinal := r.scan.columns[column]
	if ordinal == r.table.RowIDColumn() {
		cr.out.Reset(types.Int8, wanted.Len)
		for i := range cr.out.Words {
			cr.out.Words[i] = r.part.first + RowID(wanted.Row(i))
		}
		return &cr.out, nil
	}
	c, path := r.table.columnBehind(ordinal), r.table.pathAt(ordinal)
	if cr.segment != r.part.Segment {
		if err := r.prepare(cr, c, path); err != nil {
			return nil, err
		}
	}
	v := &cr.out
	if cr.column == nil {
		v.SetConstant(c.Type, c.Missing, wanted.Len)
	} else {
		v = cr.reader.Read(wanted)
	}
	if path != nil {
		v = cr.convert(path, v)
	}
	return v, nil
}

func (r *reader) prepare(cr *columnReader, c *Column, path *source.Path) (err error) {
	cr.segment, cr.leaf = nil, nil
	if cr.column, err = r.part.load(c); err != nil {
		return err
	}
	cr.segment = r.part.Segment
	if cr.column == nil {
		return nil
	}
	use := encoding.Use{Rows: r.batch.Len + r.rest.Len, Cache: r.part.chunk(c).cache()}
	if path != nil {
		r.openPath(cr, path, use)
		return nil
	}
	use.Dictionary = &r.table.memo.column(c).dictionary
	cr.reader.Open(cr.column, c.Type, use)
	return nil
}

// each reads every batch in turn.
func (s *scan) each(visit func(*vector.Batch) error) error {
	if len(s.morsels) == 0 {
		return nil
	}
	// The segments' files are unmapped once nothing refers to them.
	defer runtime.KeepAlive(s)
	r := s.NewReader()
	batch := &vector.Batch{Cols: make([]*vector.Vector, len(s.columns))}
	for morsel := range s.morsels {
		err := r.Open(morsel)
		for err == nil {
			batch.Len, err = r.Next()
			if batch.Len == 0 {
				break
			}
			for i := 0; i < len(batch.Cols) && err == nil; i++ {
				batch.Cols[i], err = r.Read(i, nil)
			}
			if err == nil {
				err = visit(batch)
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// Each reads some columns of every row, in order. A batch is valid only during the call.
func (t *Table) Each(columns []int, visit func(*vector.Batch) error) error {
	s := t.newScan(columns)
	s.addAll()
	return s.each(visit)
}

// Fetch is Each for the given rows, deleted or not.
func (t *Table) Fetch(columns []int, rows RowSet, visit func(*vector.Batch) error) error {
	s := t.newScan(columns)
	var last *morsel
	for id := range rows.All() {
		if last == nil || id >= last.part.end() {
			s.morsels = append(s.morsels, morsel{part: t.parts[t.partOf(id)]})
			last = &s.morsels[len(s.morsels)-1]
		}
		last.rows.Offsets = append(last.rows.Offsets, uint32(id-last.part.first))
		last.rows.Len++
	}
	return s.each(visit)
}
