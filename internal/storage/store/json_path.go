package store

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/penstockdb/penstock/internal/core/types"
	"github.com/penstockdb/penstock/internal/core/types/decimal"
	"github.com/penstockdb/penstock/internal/core/types/jsonb"
	"github.com/penstockdb/penstock/internal/core/vector"
	"github.com/penstockdb/penstock/internal/storage/encoding"
	"github.com/penstockdb/penstock/internal/storage/source"
)

// leaf returns the chunk's leaf that has all the values at a path, and its number. ch may be nil.
func (ch *chunk) leaf(keys []string) (*encoding.Path, int) {
	if ch != nil {
		for i := range ch.Paths {
			if path := &ch.Paths[i]; path.Whole && slices.Equal(path.Keys, keys) {
				return path, i
			}
		}
	}
	return nil, 0
}

// readsAs reports whether a leaf's values are those of a path of some type, as they are. Those of jsonb never are,
// since a leaf lacks JSON's null.
func readsAs(leaf *encoding.Path, t types.Type) bool {
	return leaf != nil && t != types.JSONB && (leaf.Type() == t || leaf.Integers && t == types.Int8)
}

// pathTypes is a set of the types as which some values can be read. Text and jsonb are not listed, since all can.
type pathTypes uint8

const (
	asBigint pathTypes = 1 << iota
	asNumeric
	asBoolean
	asAnything = asBigint | asNumeric | asBoolean
)

func typesOfValue(v jsonb.Value) pathTypes {
	switch v.Kind() {
	case jsonb.KindNull:
		return asAnything
	case jsonb.KindBoolean:
		return asBoolean
	case jsonb.KindNumber:
		if _, small := v.Number().Small(); small && v.Number().Scale() == 0 {
			return asBigint | asNumeric
		}
		return asNumeric
	default:
		return 0
	}
}

func typesOfLeaf(leaf *encoding.Path) pathTypes {
	switch {
	case leaf.Integers:
		return asBigint | asNumeric
	case leaf.Kind == jsonb.KindNumber:
		return asNumeric
	case leaf.Kind == jsonb.KindBoolean:
		return asBoolean
	}
	return 0
}

// maxInspectedRows is how many documents without a leaf are read while planning, to learn the type of a path.
const maxInspectedRows = 2 * maxTailRows

// PathType implements source.PathReader. A path is worth reading alone if most rows have it in a leaf.
func (t *Table) PathType(column int, keys []string) (_ types.Type, ok bool) {
	if column >= len(t.Layout) || !t.Layout[column].Type.Is(types.KindJSONB) {
		return types.Text, false
	}
	possible, inLeaves, inDocuments := asAnything, 0, 0
	var others []part
	for _, p := range t.parts {
		if leaf, _ := p.chunk(&t.Layout[column]).leaf(keys); leaf != nil {
			possible, inLeaves = possible&typesOfLeaf(leaf), inLeaves+p.rows
		} else {
			others, inDocuments = append(others, p), inDocuments+p.rows
		}
	}
	if inLeaves <= inDocuments || inDocuments > maxInspectedRows {
		return types.Text, inLeaves > inDocuments
	}
	for i := 0; i < len(others) && possible != 0; i++ {
		possible &= t.inspect(others[i].Segment, column, keys)
	}
	switch {
	case possible&asBigint != 0:
		return types.Int8, true
	case possible&asNumeric != 0:
		return types.Numeric, true
	case possible&asBoolean != 0:
		return types.Bool, true
	}
	return types.Text, true
}

// ReadsPathsAsJSONB implements source.JSONBPathReader.
func (*Table) ReadsPathsAsJSONB() {}

// inspect returns the types as which a path can be read in all the documents of a segment.
func (t *Table) inspect(s *Segment, column int, keys []string) pathTypes {
	type key struct {
		number  int
		missing types.Value
		keys    string
	}
	k := key{t.Layout[column].Number, t.Layout[column].Missing, fmt.Sprintf("%q", keys)}
	if known, ok := s.Derived.Load(k); ok {
		return known.(pathTypes)
	}
	possible, every := asAnything, t.newScan([]int{column})
	every.table = &Table{Version: &Version{memo: t.memo}, Layout: t.Layout}
	every.addRange(part{Segment: s}, 0, s.rows)
	err := every.each(func(b *vector.Batch) error {
		for row := range b.Len {
			if v, found := valueAt(b.Cols[0].Value(row), keys); found {
				possible &= typesOfValue(v)
			}
		}
		return nil
	})
	if err != nil {
		return 0 // The scan will report it.
	}
	s.Derived.Store(k, possible)
	return possible
}

func valueAt(document types.Value, keys []string) (v jsonb.Value, found bool) {
	v, found = jsonb.Value(document.Bytes), !document.Null
	for i := 0; i < len(keys) && found; i++ {
		v, found = v.Field(keys[i])
	}
	return v, found
}

// WithPath implements source.PathReader.
func (t *Table) WithPath(path source.Path) source.Table {
	extended := *t
	extended.paths = append(slices.Clip(t.paths), path)
	return &extended
}

// pathAt returns nil unless a column is one that WithPath has added.
func (t *Table) pathAt(ordinal int) *source.Path {
	if ordinal <= t.RowIDColumn() {
		return nil
	}
	return &t.paths[ordinal-t.RowIDColumn()-1]
}

// summaryOfPath returns nil unless a segment has the path's values as they are.
func (t *Table) summaryOfPath(s *Segment, path *source.Path) *encoding.Summary {
	leaf, _ := s.chunk(&t.Layout[path.Column]).leaf(path.Keys)
	if !readsAs(leaf, path.Type) {
		return nil
	}
	summary := leaf.Summary
	if summary.HasBounds && path.Type == types.Int8 {
		summary.Min, summary.Max = integerOf(summary.Min.Decimal()), integerOf(summary.Max.Decimal())
	}
	return &summary
}

func integerOf(d decimal.Decimal) types.Value {
	n, _ := d.Small()
	return types.WordValue(n)
}

func (t *Table) zoneOfPath(s *Segment, path *source.Path) source.Zone {
	if summary := t.summaryOfPath(s, path); summary != nil {
		return zoneOf(summary, s.rows)
	}
	return source.Zone{}
}

func (t *Table) statsOfPath(path *source.Path) source.Stats {
	var all encoding.Sketch
	var stats statsBuilder
	for _, p := range t.parts {
		summary := t.summaryOfPath(p.Segment, path)
		if summary == nil {
			stats.add(path.Type, source.Zone{}, p.rows, 0)
			continue
		}
		stats.add(path.Type, zoneOf(summary, p.rows), p.rows, summary.Nulls)
		if summary.Sketch != nil {
			all.Merge(summary.Sketch)
		}
	}
	return stats.finish(path.Type, t.Rows(), all.Estimate())
}

// openPath prepares to read a path in the current segment: from its leaf if it has one, and otherwise from the documents.
func (r *reader) openPath(cr *columnReader, path *source.Path, use encoding.Use) {
	c := &r.table.Layout[path.Column]
	leaf, number := r.part.chunk(c).leaf(path.Keys)
	cr.leaf = leaf
	if leaf == nil || cr.column.Leaf(number) == nil {
		cr.leaf = nil
		cr.reader.Open(cr.column, c.Type, use)
		return
	}
	t := leaf.Type()
	if readsAs(leaf, path.Type) {
		t = path.Type
	}
	shared, _ := r.table.memo.paths.LoadOrStore(fmt.Sprintf("%d %q %s", c.Number, path.Keys, t), new(encoding.SharedDictionary))
	use.Dictionary = shared.(*encoding.SharedDictionary)
	if path.Type == types.JSONB {
		cr.reader.Open(cr.column.LeafAsJSONB(number, path.Keys), path.Type, use)
	} else {
		cr.reader.Open(cr.column.Leaf(number), t, use)
	}
}

// convert returns a path's values, given those of its leaf or else the documents.
func (cr *columnReader) convert(path *source.Path, in *vector.Vector) *vector.Vector {
	if readsAs(cr.leaf, path.Type) || cr.leaf != nil && path.Type == types.JSONB {
		return in
	}
	out := &cr.converted
	out.Reset(path.Type, in.Len)
	for row := range in.Flat().Len {
		switch {
		case in.IsNull(row):
			out.SetValue(row, types.Null)
		case cr.leaf == nil:
			out.SetValue(row, valueOf(in.Value(row), path))
		case cr.leaf.Kind == jsonb.KindNumber:
			cr.text = in.Decimal(row).Append(cr.text[:0])
			out.SetBytes(row, cr.text)
		case cr.leaf.Kind == jsonb.KindBoolean:
			out.Strings[row] = strconv.FormatBool(in.Words[row] != 0)
		default:
			out.Strings[row] = jsonb.Value(in.Strings[row]).Unquoted()
		}
	}
	return out
}

// valueOf reads a path from a whole document.
func valueOf(document types.Value, path *source.Path) types.Value {
	v, found := valueAt(document, path.Keys)
	switch t := path.Type; {
	case !found:
		return types.Null
	case t == types.JSONB:
		return types.BytesValue(string(v))
	case v.Kind() == jsonb.KindNull:
		return types.Null
	case t == types.Int8:
		return integerOf(v.Number())
	case t == types.Numeric:
		return types.DecimalValue(v.Number())
	case t == types.Bool:
		return types.BoolValue(v == jsonb.True)
	}
	return types.BytesValue(v.Unquoted())
}
