package encoding

import (
	"github.com/penstockdb/penstock/internal/core/types"
	"github.com/penstockdb/penstock/internal/core/types/jsonb"
	"github.com/penstockdb/penstock/internal/core/vector"
)

// documents is a column of jsonb, shredded: the values at its frequent paths are columns of their own types, the leaves.
// What remains of a document is its skeleton, which most documents share:
//
//	{"user": {"id": 7}, "tag": "a", "rare": 1}  →  {"user": {"id": leaf 0}, "tag": leaf 1, "rare": 1}
//
// A query for a path reads only its leaf. One for whole documents puts them together again.
type documents struct {
	skeletons *Column
	leaves    []child
	// size is the length of all the documents.
	size   int
	cached cacheSlot
}

// A skeleton is one of these tags and a count, as an unsigned varint.
const (
	literalTag = iota // and so many bytes of jsonb
	leafTag           // the count is the leaf's number
	objectTag         // and so many members, each a counted key and a skeleton
)

const (
	maxLeaves    = 64
	maxPathDepth = 6
)

// Path is a leaf of a chunk of documents.
type Path struct {
	Keys []string
	Kind jsonb.Kind
	// Whole says that the leaf has every value at the path, except JSON's null. Otherwise some values are of another kind,
	// and stay in the skeletons.
	Whole bool
	// Integers says that every number is a bigint, written without a point.
	Integers bool
	Summary
}

// Type is that of the leaf.
func (p *Path) Type() types.Type { return leafType(p.Kind) }

func leafType(kind jsonb.Kind) types.Type {
	switch kind {
	case jsonb.KindString:
		return types.Text
	case jsonb.KindNumber:
		return types.Numeric
	case jsonb.KindBoolean:
		return types.Bool
	default:
		return types.JSONB
	}
}

// Leaf returns the column of one of the Paths in the chunk's summary, or nil if there is none.
func (c *Column) Leaf(path int) *Column {
	if d, ok := c.values.(*documents); ok && path < len(d.leaves) {
		return d.leaves[path].Column
	}
	return nil
}

func (p *parser) documents(t types.Type, rows int) *documents {
	p.require(t.Is(types.KindJSONB) && !p.inDocuments)
	p.require(rows > 0)
	p.inDocuments = true
	d := &documents{size: p.upTo(maxItems), leaves: make([]child, p.upTo(maxLeaves))}
	for i := range d.leaves {
		t := leafType(jsonb.Kind(p.upTo(int(jsonb.KindArray))))
		d.leaves[i] = child{p.column(t, rows), t}
	}
	d.skeletons = p.column(types.Bytea, rows)
	p.inDocuments = false
	return d
}

func (d *documents) children(types.Type) []child {
	return append(d.leaves[:len(d.leaves):len(d.leaves)], child{d.skeletons, types.Bytea})
}

func (d *documents) read(r *Reader, rows Span) {
	if plain := r.cache.get(&d.cached, rows.Len, d); plain != nil {
		plain.read(r, rows)
		return
	}
	r.out.Reset(r.t, rows.Len)
	room := make([]byte, 0, min(d.size/d.skeletons.rows*rows.Len*9/8, 4*vector.BatchBytes))
	room, r.scratch[0] = r.nested.assembler.appendAll(room, r.scratch[0][:0], r.nested.readAll(rows))
	text, from := vector.AsString(room), int64(0)
	for i, end := range r.scratch[0] {
		r.out.Strings[i], from = text[from:end], end
	}
}

func (d *documents) expandedSize() (rows, bytes int) {
	return d.skeletons.rows, d.size + 8*d.skeletons.rows
}

func (d *documents) expanded() *texts {
	var n nestedReader
	rows := d.skeletons.rows
	text, offsets := make([]byte, 0, d.size+rows), make([]int64, 1, rows+1)
	n.open(d.children(types.JSONB), Use{Rows: rows})
	for first := 0; first < rows; first += vector.BatchSize {
		batch := n.readAll(Span{First: first, Len: min(vector.BatchSize, rows-first)})
		text, offsets = n.assembler.appendAll(text, offsets, batch)
	}
	return &texts{n: rows, offsets: plainInts(offsets), text: vector.AsString(text)}
}
