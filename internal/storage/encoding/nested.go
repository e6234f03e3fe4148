package encoding

import (
	"slices"

	"github.com/penstockdb/penstock/internal/core/lists"
	"github.com/penstockdb/penstock/internal/core/types"
	"github.com/penstockdb/penstock/internal/core/vector"
)

// parent is a form of chunk that has columns of its own within it.
type parent interface{ children(t types.Type) []child }

type child struct {
	*Column
	t types.Type
}

// nestedReader is the part of a Reader that serves a parent.
type nestedReader struct {
	readers   []*Reader
	vectors   []*vector.Vector
	offsets   []int32
	assembler assembler
	asJSONB   vector.DictionaryCache[*vector.Vector]
}

// open gives the shared dictionary to the first child alone.
func (n *nestedReader) open(children []child, use Use) {
	for len(n.readers) < len(children) {
		n.readers = append(n.readers, new(Reader))
	}
	n.vectors = vector.Resize(n.vectors, len(children))
	for i, c := range children {
		n.readers[i].Open(c.Column, c.t, use)
		use.Dictionary = nil
	}
}

// readAll reads the same rows of every child.
func (n *nestedReader) readAll(rows Span) []*vector.Vector {
	for i := range n.vectors {
		n.vectors[i] = n.readers[i].Read(rows)
	}
	return n.vectors
}

// records is a column for each field.
type records struct{ fields []*Column }

func (p *parser) records(t types.Type, rows int) *records {
	p.require(vector.HasChildren(t) && !t.IsArray() && p.upTo(maxItems) == len(t.Fields()))
	return &records{lists.Map(t.Fields(), func(field types.Field) *Column { return p.column(field.Type, rows) })}
}

func (c *records) children(t types.Type) []child {
	children := make([]child, len(c.fields))
	for i, field := range c.fields {
		children[i] = child{field, t.Fields()[i].Type}
	}
	return children
}

func (c *records) read(r *Reader, rows Span) {
	r.out.SetNested(r.t, rows.Len, vector.Nested{Children: r.nested.readAll(rows)})
}

// arrays is one column with the items of all the rows.
type arrays struct {
	offsets ints
	items   *Column
	// shapes has vector.Nested.Shapes. It is nil if all the arrays have one dimension that starts at 1.
	shapes *Column
}

func (p *parser) arrays(t types.Type, rows int) *arrays {
	p.require(t.IsArray())
	offsets, items := p.offsets(rows)
	c := &arrays{offsets: offsets, items: p.column(t.Elem(), items)}
	if p.upTo(1) == 1 {
		c.shapes = p.column(types.Bytea, rows)
	}
	return c
}

func (c *arrays) children(t types.Type) []child {
	if c.shapes == nil {
		return []child{{c.items, t.Elem()}}
	}
	return []child{{c.items, t.Elem()}, {c.shapes, types.Bytea}}
}

func (c *arrays) read(r *Reader, rows Span) {
	n := r.nested
	n.offsets = vector.Resize(n.offsets, rows.Len+1)
	n.offsets[0] = 0
	n.vectors[0] = n.readers[0].Read(c.itemsOf(r, rows))
	nested := vector.Nested{Offsets: n.offsets, Children: n.vectors[:1]}
	if c.shapes != nil {
		nested.Shapes = n.readers[1].Read(rows).Flat().Strings
	}
	r.out.SetNested(r.t, rows.Len, nested)
}

// itemsOf returns the items that some rows have, and fills in the offsets of those rows among them.
func (c *arrays) itemsOf(r *Reader, rows Span) Span {
	if rows.Len == 0 {
		return Span{}
	}
	stored, ends := r.readOffsets(c.offsets, rows.covering()), r.nested.offsets[1:]
	items := Span{First: int(stored[0])}
	// Selected rows with no gap between them have their items in a row too, which need no list.
	if len(stored) == rows.Len+1 {
		for i, end := range stored[1:] {
			ends[i] = int32(end - stored[0])
		}
		items.Len = int(ends[rows.Len-1])
		return items
	}
	r.index = r.index[:0]
	for i, row := range rows.Offsets[:rows.Len] {
		row -= rows.Offsets[0]
		for item := stored[row]; item < stored[row+1]; item++ {
			r.index = append(r.index, uint32(item-stored[0]))
		}
		ends[i] = int32(len(r.index))
	}
	items.Len, items.Offsets = len(r.index), r.index
	return items
}

// nestedBuilder collects arrays or records as their children.
type nestedBuilder struct {
	children    []Builder
	rows, nulls int
	valid       vector.Bitmap
	unpacker    vector.Unpacker

	// offsets and shapes are nil for records.
	offsets   []int64
	shapes    Builder
	hasShapes bool
	shapeRows vector.Vector
	slice     vector.Vector
}

func newNestedBuilder(t types.Type) *nestedBuilder {
	if t.IsArray() {
		return &nestedBuilder{children: []Builder{NewBuilder(t.Elem())}, offsets: []int64{0}, shapes: NewBuilder(types.Bytea)}
	}
	return &nestedBuilder{children: lists.Map(t.Fields(), func(field types.Field) Builder { return NewBuilder(field.Type) })}
}

func (b *nestedBuilder) Size() int64 {
	size := int64(8 * b.rows)
	for _, c := range b.children {
		size += c.Size()
	}
	return size
}

func (b *nestedBuilder) MustEnd() bool { return slices.ContainsFunc(b.children, Builder.MustEnd) }

func (b *nestedBuilder) Append(v *vector.Vector) {
	dense := b.unpacker.Dense(v)
	for i, c := range dense.Children {
		// A builder takes a batch at a time.
		for from := 0; from < c.Len; from += vector.BatchSize {
			b.slice.SetSlice(c, from, min(vector.BatchSize, c.Len-from))
			b.children[i].Append(&b.slice)
		}
	}
	if b.offsets != nil {
		start := b.offsets[b.rows]
		for _, end := range dense.Offsets[1:] {
			b.offsets = append(b.offsets, start+int64(end))
		}
		b.appendShapes(dense.Shapes, v.Len)
	}
	b.valid = vector.Grow(b.valid, vector.BitmapWords(b.rows+v.Len))
	b.valid.CopyFrom(b.rows, v.Valid, 0, v.Len)
	if v.Valid != nil {
		b.nulls += v.Len - v.Valid.Count(v.Len)
	}
	b.rows += v.Len
}

// appendShapes keeps shapes only from the first array that has one, and then makes up for the rows before.
func (b *nestedBuilder) appendShapes(shapes []string, n int) {
	if shapes != nil && !b.hasShapes {
		b.hasShapes = true
		b.appendShapes(nil, b.rows)
	}
	if b.hasShapes {
		b.shapeRows.Reset(types.Bytea, n)
		clear(b.shapeRows.Strings[copy(b.shapeRows.Strings, shapes):])
		b.shapes.Append(&b.shapeRows)
	}
}

func (b *nestedBuilder) encode(w *writer, options Options) Summary {
	s := Summary{Nulls: b.nulls, BuiltSize: 8 * b.rows}
	if b.offsets == nil {
		w.header(recordsForm, b.nulls, b.valid)
		w.ints(len(b.children))
	} else {
		w.header(arraysForm, b.nulls, b.valid)
		w.writeInts(b.offsets)
	}
	for _, c := range b.children {
		s.BuiltSize += c.encode(w, Options{Compress: options.Compress}).BuiltSize
	}
	if b.offsets != nil {
		w.ints(int(types.BoolWord(b.hasShapes)))
	}
	if b.hasShapes {
		b.shapes.encode(w, Options{})
	}
	return s
}

func (b *nestedBuilder) clear() {
	for _, c := range b.children {
		c.clear()
	}
	if b.offsets != nil {
		b.offsets = b.offsets[:1]
		b.shapes.clear()
	}
	b.rows, b.nulls, b.valid, b.hasShapes = 0, 0, b.valid[:0], false
}
