// Package encoding compresses one column of a segment into a chunk of bytes, and reads vectors from that.
//
// Each chunk gets the encodings that suit its values, and says which they are. All are light: a scan decodes only the rows that
// it wants, a batch at a time, and an index reaches a single row. docs/storage.md lists them.
package encoding

import (
	"sync/atomic"

	"github.com/penstockdb/penstock/internal/core/types"
	"github.com/penstockdb/penstock/internal/core/vector"
)

// Column is a chunk that is ready to be read. It points into the chunk's bytes, and is safe for concurrent use.
type Column struct {
	rows int
	// valid is nil if no row is NULL, and in a dictionary, which has a code for NULL.
	valid  vector.Bitmap
	values interface {
		// read sets r.out to some rows, as if none were NULL.
		read(r *Reader, rows Span)
	}
	sketch atomic.Pointer[Sketch]
}

// The forms of a chunk. The numbers are part of the disk format.
const (
	wordsForm = iota
	stringsForm
	dictionaryForm
	arraysForm
	recordsForm
	documentsForm
)

func (w *writer) header(form, nulls int, valid vector.Bitmap) {
	w.ints(form, min(nulls, 1))
	if nulls > 0 {
		w.aligned(As[byte](valid))
	}
}

// Parse checks that some aligned bytes are a chunk with so many rows of a type. No read of the result goes outside them.
func Parse(data []byte, t types.Type, rows int) (c *Column, err error) {
	defer func() {
		if r := recover(); r == any(ErrMalformed) {
			err = ErrMalformed
		} else if r != nil {
			panic(r)
		}
	}()
	p := parser{data: data}
	return p.column(t, rows), nil
}

func (p *parser) column(t types.Type, rows int) *Column {
	c, form := &Column{rows: rows}, p.upTo(documentsForm)
	if p.upTo(1) == 1 {
		c.valid = As[uint64](p.aligned(8 * vector.BitmapWords(rows)))
	}
	p.require(form == wordsForm || !t.InWord())
	switch form {
	case wordsForm:
		c.values = p.words(t, rows)
	case stringsForm:
		c.values = p.texts(rows)
	case dictionaryForm:
		p.require(c.valid == nil)
		c.values = p.dictionary(rows)
	case arraysForm:
		c.values = p.arrays(t, rows)
	case recordsForm:
		c.values = p.records(t, rows)
	case documentsForm:
		c.values = p.documents(t, rows)
	}
	return c
}

// Value boxes one row.
func (c *Column) Value(t types.Type, row int) types.Value {
	if c.valid != nil && !c.valid.Has(row) {
		return types.Null
	}
	switch values := c.values.(type) {
	case *words:
		return boxWord(t, values.values.at(row), values.scale)
	case *texts:
		return types.BytesValue(values.at(row))
	case *dictionary:
		return values.entry(int(values.codes.at(row)))
	}
	var r Reader
	r.Open(c, t, Use{})
	return r.Read(Span{First: row, Len: 1}).Value(0)
}

// Use says how a column is to be read.
type Use struct {
	// Rows is about how many rows will be read. For a few, building the dictionary would cost more than it saves.
	Rows int
	// Dictionary, if not nil, is the one that the column's chunks share.
	Dictionary *SharedDictionary
	Cache      *Cache
}

// Reader reads vectors from one column after another, and reuses its memory. The zero value is ready to Open.
type Reader struct {
	column *Column
	t      types.Type
	cache  *Cache
	out    vector.Vector

	// dictionary is what a dictionary's codes index, after remap if that is not nil.
	dictionary *vector.Vector
	remap      []uint32
	// nested is made for the first column that has children.
	nested *nestedReader

	scratch [2][]int64
	index   []uint32
	bytes   []byte
}

// Open turns to a column of the given type.
func (r *Reader) Open(c *Column, t types.Type, use Use) {
	r.column, r.t, r.cache, r.dictionary = c, t, use.Cache, nil
	switch values := c.values.(type) {
	case *dictionary:
		if use.Rows >= min(values.entries.n, minDictionaryRows) && use.Rows > 0 {
			r.dictionary, r.remap = values.vector(t, use.Dictionary)
		}
	case parent:
		if r.nested == nil {
			r.nested = new(nestedReader)
		}
		// Only a path's leaf has the very values that the shared dictionary is for.
		if _, isPath := values.(*pathValues); !isPath {
			use.Dictionary = nil
		}
		r.nested.open(values.children(t), use)
	}
}

// Read returns some rows, which are valid until the next call.
func (r *Reader) Read(rows Span) *vector.Vector {
	r.column.values.read(r, rows)
	switch valid := r.column.valid; {
	case valid == nil:
	case rows.Offsets == nil:
		r.out.WritableValid().CopyFrom(0, valid, rows.First, rows.Len)
	case rows.First&63 == 0:
		r.out.WritableValid().Gather(valid[rows.First>>6:], rows.Offsets[:rows.Len])
	default:
		for i := range rows.Len {
			if !valid.Has(rows.Row(i)) {
				r.out.SetNull(i)
			}
		}
	}
	return &r.out
}

// readOffsets returns the offsets that delimit a run of rows.
func (r *Reader) readOffsets(offsets ints, rows Span) []int64 {
	r.scratch[0] = vector.Resize(r.scratch[0], rows.Len+1)
	offsets.read(r.scratch[0], Span{First: rows.First, Len: rows.Len + 1}, nil)
	return r.scratch[0]
}
