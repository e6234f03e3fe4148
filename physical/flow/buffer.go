package flow

import (
	"cmp"
	"iter"
	"slices"

	"github.com/penstockdb/penstock/internal/core/memory"
	"github.com/penstockdb/penstock/internal/core/types"
	"github.com/penstockdb/penstock/internal/core/vector"
	"github.com/penstockdb/penstock/physical/spill"
)

// Buffer keeps all the rows of a node in their order, in chunks that move to disk when memory is short.
// As a Node it gives them again.
type Buffer struct {
	Columns []types.Type
	// BytesPerRow is the extra memory that the operator needs for each row that stays in memory, as for a hash table.
	BytesPerRow int64
	// MaySpill says that the operator can work from rows on disk.
	MaySpill bool

	// Len counts the rows, and Footprint is the memory that working on all of them at once takes.
	Len       int
	Footprint int64

	q          *Query
	file       *spill.File
	collectors []*collector
	chunks     []*chunk
	whole      []*vector.Builder
}

// chunk is consecutive rows of one morsel: in rows, or else in block.
type chunk struct {
	pipeline, morsel int
	len              int
	rows             *vector.Rows
	block            spill.Block
}

// A chunk is bounded, so that little is copied as it grows.
const (
	chunkRows  = 32 * vector.BatchSize
	chunkBytes = 8 << 20
)

const maxRecycledBytes = 64 << 20

// Fill runs the node. The caller closes the buffer, also after an error.
func (b *Buffer) Fill(q *Query, input Node) error {
	b.begin(q)
	pipeline := 0
	var collectors PerWorker[collector]
	err := input.Run(q, func(w *Worker) Consumer {
		if w.ID == 0 {
			pipeline++
		}
		c := collectors.Get(w, b.newCollector)
		c.worker, c.pipeline = w, pipeline
		return Narrow(c)
	})
	b.collectors = collectors.All()
	if err != nil {
		return err
	}
	return b.Seal()
}

// Open is Fill for a caller that has the rows itself. It pushes them to the consumer, and then calls Seal.
func (b *Buffer) Open(q *Query) Consumer {
	b.begin(q)
	c := b.newCollector()
	c.worker, b.collectors = &Worker{}, []*collector{c}
	return Narrow(c)
}

func (b *Buffer) begin(q *Query) {
	b.q = q
	if b.MaySpill && q.Spill != nil {
		b.file = q.Spill.NewFile()
	}
}

func (b *Buffer) newCollector() *collector {
	return &collector{buffer: b, memory: b.q.Memory.Reserve()}
}

// Seal makes the rows readable.
func (b *Buffer) Seal() (err error) {
	for _, c := range b.collectors {
		b.chunks, b.Len, b.Footprint = append(b.chunks, c.chunks...), b.Len+c.rows, b.Footprint+c.spilledBytes+c.memory.Bytes()
	}
	slices.SortStableFunc(b.chunks, func(x, y *chunk) int { return cmp.Or(x.pipeline-y.pipeline, x.morsel-y.morsel) })
	for i := 0; i < len(b.collectors) && err == nil && b.Spilled(); i++ {
		err = b.collectors[i].spill()
	}
	return err
}

// Spilled reports whether the rows are on disk.
func (b *Buffer) Spilled() bool {
	return slices.ContainsFunc(b.collectors, func(c *collector) bool { return c.spilledBytes > 0 })
}

// Close frees the rows.
func (b *Buffer) Close() {
	for _, c := range b.collectors {
		c.memory.Release()
	}
	if b.file != nil {
		b.file.Close()
	}
	for _, column := range b.whole {
		if column != nil {
			b.release(column)
		}
	}
	b.collectors, b.chunks, b.whole = nil, nil, nil
}

// release returns a column's memory to the slice pool, unless the buffer is so large that freeing it is better.
func (b *Buffer) release(column *vector.Builder) {
	if b.Footprint <= maxRecycledBytes {
		column.Release()
	}
}

// Run implements Node.
func (b *Buffer) Run(q *Query, out Sink) error {
	return q.Pipeline(len(b.chunks), out, func(next Consumer) Producer {
		var slicer vector.Slicer
		return func(morsel int) error {
			c := b.chunks[morsel]
			if c.rows != nil {
				return q.Push(next, c.rows.Batch(), &slicer)
			}
			rows, err := b.file.Read(c.block, b.Columns)
			if err != nil {
				return err
			}
			return q.Push(next, rows, &slicer)
		}
	})
}

// Blocks yields nodes that give the rows in turn, each about the given number of them.
func (b *Buffer) Blocks(rows int) iter.Seq[Node] {
	return func(yield func(Node) bool) {
		for rest := b.chunks; len(rest) > 0; {
			n, taken := 1, rest[0].len
			for n < len(rest) && taken+rest[n].len <= rows {
				n, taken = n+1, taken+rest[n].len
			}
			if !yield(&Buffer{Columns: b.Columns, file: b.file, chunks: rest[:n]}) {
				return
			}
			rest = rest[n:]
		}
	}
}

// Whole turns a buffer that has not spilled into one shared vector for each column, which are valid
// until Close. With nullRow, each has one more row than Len, which is NULL.
func (b *Buffer) Whole(nullRow bool) (*vector.Batch, error) {
	whole := &vector.Batch{Cols: make([]*vector.Vector, len(b.Columns)), Len: b.Len}
	b.whole = make([]*vector.Builder, len(b.Columns))
	concatenate := func(i int) {
		b.whole[i] = b.concatenate(i)
		if nullRow {
			b.whole[i].AppendValue(types.Null)
		}
		whole.Cols[i] = b.whole[i].Finish()
		if b.Footprint < b.q.Memory.Limit()/64 {
			whole.Cols[i].AllowAliases()
		}
	}
	if len(b.chunks) > 1 && b.Len > 4*vector.BatchSize {
		return whole, b.q.Tasks(len(b.Columns), concatenate)
	}
	for i := range b.Columns {
		concatenate(i)
	}
	return whole, nil
}

func (b *Buffer) concatenate(column int) *vector.Builder {
	if len(b.chunks) == 1 {
		return b.chunks[0].rows.Cols[column]
	}
	whole := vector.NewBorrowingBuilder(b.Columns[column])
	whole.Reserve(b.Len + 1)
	for _, c := range b.chunks {
		whole.Append(c.rows.Cols[column].Finish())
		b.release(c.rows.Cols[column])
		c.rows.Cols[column] = nil
	}
	return whole
}

// collector is one worker's part of a buffer.
type collector struct {
	buffer   *Buffer
	worker   *Worker
	pipeline int

	chunks []*chunk
	rows   int
	open   *vector.Rows
	// lastRows is the length of the chunk before the open one, and closedBytes the size of all those in memory.
	lastRows                  int
	closedBytes, spilledBytes int64
	memory                    memory.Reservation
}

func (c *collector) Push(b *vector.Batch) error {
	if c.open == nil {
		c.open = vector.NewBorrowingRows(c.buffer.Columns)
		// The slice pools round this up to a power of two. More would double the memory of a chunk that is a whole morsel.
		c.open.Reserve(min(c.lastRows, chunkRows))
		c.chunks = append(c.chunks, &chunk{pipeline: c.pipeline, morsel: c.worker.morsel, rows: c.open})
	}
	c.open.Append(b)
	c.rows += b.Len
	c.chunks[len(c.chunks)-1].len = c.open.Len
	size := c.open.Size()
	bytes := c.closedBytes + size + int64(c.open.Len)*c.buffer.BytesPerRow
	if c.buffer.file != nil && c.memory.ShouldSpill(bytes) {
		c.spilledBytes += bytes - c.memory.Bytes()
		return c.spill()
	}
	err := c.memory.Resize(bytes)
	if c.open.Len+vector.BatchSize > chunkRows || size > c.buffer.q.WorkerBytes(chunkBytes) {
		c.close()
	}
	return err
}

func (c *collector) close() {
	if c.open != nil {
		c.closedBytes, c.lastRows, c.open = c.memory.Bytes(), c.open.Len, nil
	}
}

func (c *collector) Flush() error {
	c.close()
	return nil
}

func (c *collector) spill() (err error) {
	for i := len(c.chunks) - 1; i >= 0 && c.chunks[i].rows != nil && err == nil; i-- {
		chunk := c.chunks[i]
		chunk.block, err = c.buffer.file.Write(chunk.rows.Batch())
		chunk.rows = nil
	}
	c.spilledBytes += c.memory.Bytes()
	c.memory.Release()
	c.close()
	c.closedBytes = 0
	return err
}
