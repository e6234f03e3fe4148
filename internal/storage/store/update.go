package store

import (
	"maps"
	"slices"

	"github.com/penstockdb/penstock/internal/core/lists"
	"github.com/penstockdb/penstock/internal/core/memory"
	"github.com/penstockdb/penstock/internal/core/simd"
	"github.com/penstockdb/penstock/internal/core/types"
	"github.com/penstockdb/penstock/internal/core/vector"
	"github.com/penstockdb/penstock/internal/storage/encoding"
)

// Updater writes the new versions of rows of which only some columns change. It must end in Finish or Abandon.
//
// An update deletes rows and adds others, as far as transactions, keys and providers can tell. But where it changes many rows
// of a segment, the segment that it adds has new chunks only for the assigned columns, and shares the old one's for the rest.
// The rows that it did not change are unused in the new segment, until a compaction folds the two into one.
type Updater struct {
	table  *Table
	writer *Writer
	// assigned and carried are the ordinals of the columns that change, and of the others.
	assigned, carried []int
	assignedTypes     []types.Type

	// pending has the new values, by the segment of their rows, and touched those that the current batch adds to.
	pending map[int]*pendingUpdate
	touched []*pendingUpdate
	size    int64
	memory  memory.Reservation
	// last is the ID that came last, while all have come in order.
	last       RowID
	outOfOrder bool

	selector vector.Selector
	splitter vector.BatchSplitter
}

type pendingUpdate struct {
	segment int
	// offsets has the row in the segment for each of the values.
	offsets []uint32
	values  *vector.Rows
	// rows are its rows of the current batch.
	rows []uint32
}

// NewUpdater returns an updater for rows of t, which takes over a writer for t's layout.
func (t *Table) NewUpdater(assigned []int, w *Writer) *Updater {
	return &Updater{
		table: t, writer: w, assigned: assigned, pending: map[int]*pendingUpdate{}, memory: w.memory.Account().Reserve(),
		carried:       lists.Filter(t.AllColumns(), func(ordinal int) bool { return !slices.Contains(assigned, ordinal) }),
		assignedTypes: lists.Map(assigned, func(ordinal int) types.Type { return t.Layout[ordinal].Type }),
	}
}

// Write copies the values of the assigned columns for some rows, which may come in any order but only once.
func (u *Updater) Write(ids []RowID, values *vector.Batch) error {
	return u.splitter.Each(values, func(piece *vector.Batch) error {
		err := u.take(ids[:piece.Len], piece)
		ids = ids[piece.Len:]
		return err
	})
}

func (u *Updater) take(ids []RowID, values *vector.Batch) error {
	u.sortOut(ids)
	for _, p := range u.touched {
		before := p.size()
		if len(p.rows) == values.Len {
			p.values.Append(values)
		} else {
			p.values.Append(u.selector.Select(values, p.rows))
		}
		p.rows, u.size = p.rows[:0], u.size+p.size()-before
	}
	crowded := u.size > u.writer.fullSize || u.memory.ShouldSpill(u.size)
	if err := u.memory.Resize(u.size); err != nil {
		return err
	}
	switch {
	case crowded:
		return u.flushBefore(len(u.table.parts))
	case !u.outOfOrder && len(u.pending) > 1:
		return u.flushBefore(u.table.partOf(u.last))
	}
	return nil
}

func (p *pendingUpdate) size() int64 { return p.values.Size() + int64(4*len(p.offsets)) }

func (p *pendingUpdate) release() {
	vector.PooledRows.Give(p.offsets)
	for _, column := range p.values.Cols {
		column.Release()
	}
}

// sortOut gives each row to the pending update of its segment.
func (u *Updater) sortOut(ids []RowID) {
	u.touched = u.touched[:0]
	for from, to := 0, 0; from < len(ids); from = to {
		segment := u.table.partOf(ids[from])
		p, first, end := u.pending[segment], u.table.parts[segment].first, u.table.parts[segment].end()
		if p == nil {
			p = &pendingUpdate{segment: segment, values: vector.NewBorrowingRows(u.assignedTypes)}
			u.pending[segment] = p
		}
		if len(p.rows) == 0 {
			u.touched = append(u.touched, p)
		}
		for to = from + 1; to < len(ids) && ids[to] >= first && ids[to] < end; {
			to++
		}
		rows := p.rows
		for row := from; row < to; row++ {
			rows = append(rows, uint32(row))
		}
		n := len(p.offsets)
		p.rows, p.offsets = rows, vector.PooledRows.Grow(p.offsets, n+to-from)
		simd.Distances(p.offsets[n:], ids[from:to], first)
	}
	if len(ids) > 0 {
		u.outOfOrder, u.last = u.outOfOrder || ids[0] < u.last || !slices.IsSorted(ids), ids[len(ids)-1]
	}
}

// minSharedRows is the smallest segment whose chunks are shared.
const minSharedRows = vector.BatchSize

func (u *Updater) flushBefore(end int) error {
	for _, segment := range slices.Sorted(maps.Keys(u.pending)) {
		if segment >= end {
			break
		}
		p, old := u.pending[segment], u.table.parts[segment]
		delete(u.pending, segment)
		u.size -= p.size()
		// Share the chunks if that writes fewer values: the assigned columns of all rows, against all columns of the changed
		// rows.
		var err error
		if old.rows >= minSharedRows && len(p.offsets)*len(u.table.Layout) >= old.rows*len(u.assigned) {
			err = u.writer.inBackground(p.size(), func() (*Segment, error) { return u.share(old.Segment, p) })
		} else {
			err = u.copyRows(old, p)
		}
		if err != nil {
			return err
		}
	}
	return u.memory.Resize(u.size)
}

// copyRows writes whole new rows.
func (u *Updater) copyRows(old part, p *pendingUpdate) error {
	places := make([]uint32, len(p.offsets))
	for i := range places {
		places[i] = uint32(i)
	}
	slices.SortFunc(places, func(a, b uint32) int { return int(p.offsets[a]) - int(p.offsets[b]) })
	slices.Sort(p.offsets)
	s := u.table.newScan(u.carried)
	s.morsels = []morsel{{old, encoding.Span{Len: len(p.offsets), Offsets: p.offsets}}}
	values, whole := p.values.Batch(), &vector.Batch{Cols: make([]*vector.Vector, len(u.table.Layout))}
	var selector vector.Selector
	return s.each(func(b *vector.Batch) error {
		for i, v := range selector.Select(values, places[:b.Len]).Cols {
			whole.Cols[u.assigned[i]] = v
		}
		for i, v := range b.Cols {
			whole.Cols[u.carried[i]] = v
		}
		whole.Len, places = b.Len, places[b.Len:]
		return u.writer.Write(whole)
	})
}

// share returns a segment with new chunks for the assigned columns, and the old one's for the others.
func (u *Updater) share(old *Segment, p *pendingUpdate) (*Segment, error) {
	defer p.release()
	places := vector.PooledRows.Take(old.rows)
	defer vector.PooledRows.Give(places)
	vector.Fill(places, vector.NoRow)
	for place, row := range p.offsets {
		places[row] = uint32(place)
	}
	chunks := old.chunksOf(u.table.Layout)
	for i, ordinal := range u.assigned {
		b := encoding.NewBuilder(u.assignedTypes[i])
		appendPlaces(b, p.values.Cols[i].Vector(), places)
		chunks[u.table.Layout[ordinal].Number] = newChunk(b, old.rows, u.writer.files != nil)
	}
	s := old.withChunks(chunks)
	if len(p.offsets) < old.rows {
		s.unused = make(vector.Bitmap, vector.BitmapWords(old.rows))
		for row, place := range places {
			s.unused[row>>6] |= uint64(types.BoolWord(place == vector.NoRow)) << (row & 63)
		}
	}
	return u.writer.files.store(s)
}

// appendPlaces appends the values at some places. For NoRow, which no one will read, it appends whatever takes the least room:
// a neighbouring word, or a NULL string.
func appendPlaces(b encoding.Builder, values *vector.Vector, places []uint32) {
	var view vector.Vector
	var neighbour uint32
	batch := make([]uint32, min(len(places), vector.BatchSize))
	for some := range slices.Chunk(places, vector.BatchSize) {
		batch = batch[:copy(batch, some)]
		if values.InWords && values.Len > 0 {
			for i, place := range batch {
				if place != vector.NoRow {
					neighbour = place
				}
				batch[i] = neighbour
			}
		}
		view.Take(values, batch)
		b.Append(&view)
	}
}

// Finish returns the segments of the new rows.
func (u *Updater) Finish() ([]*Segment, error) {
	defer u.Abandon()
	if err := u.flushBefore(len(u.table.parts)); err != nil {
		return nil, err
	}
	return u.writer.Finish()
}

// Abandon is Finish for rows that are not wanted.
func (u *Updater) Abandon() {
	u.writer.Abandon()
	u.memory.Release()
}
