package encoding

import (
	"github.com/penstockdb/penstock/internal/core/types"
	"github.com/penstockdb/penstock/internal/core/types/jsonb"
	"github.com/penstockdb/penstock/internal/core/vector"
)

// pathValues shows a column of documents as the jsonb values at one path. A leaf has a NULL both for JSON's null and for a
// missing key, so for those rows it asks the skeleton which it is.
type pathValues struct {
	leaf      child
	skeletons *Column
	keys      []string
}

// LeafAsJSONB is Leaf for a path that is Whole, as a column of jsonb that keeps JSON's null.
func (c *Column) LeafAsJSONB(path int, keys []string) *Column {
	if c.Leaf(path) == nil {
		return nil
	}
	d := c.values.(*documents)
	return &Column{rows: c.rows, values: &pathValues{d.leaves[path], d.skeletons, keys}}
}

func (p *pathValues) children(types.Type) []child { return []child{p.leaf, {p.skeletons, types.Bytea}} }

func (p *pathValues) read(r *Reader, rows Span) {
	leaf := r.nested.readers[0].Read(rows)
	if leaf.Type.Is(types.KindJSONB) && !leaf.MayHaveNulls() {
		r.out.SetSlice(leaf, 0, rows.Len)
		return
	}
	if entries, ok := r.nested.asJSONB.Get(leaf, entriesAsJSONB); ok && !leaf.MayHaveNulls() {
		r.out.SetIndirect(entries, leaf.Index)
		return
	}
	var skeletons []string
	if leaf.Flat().Valid != nil {
		skeletons = r.nested.readers[1].Read(rows).Flat().Strings
	}
	r.out.Reset(r.t, rows.Len)
	// Most documents share their skeleton, so the answer for the last is kept.
	last, isJSONNull := "", false
	for row := range rows.Len {
		if !leaf.IsNull(row) {
			r.bytes = appendLeaf(r.bytes[:0], leaf, row)
			r.out.SetBytes(row, r.bytes)
			continue
		}
		if skeletons[row] != last {
			last, isJSONNull = skeletons[row], hasNullAt(skeletons[row], p.keys)
		}
		r.out.Strings[row] = string(jsonb.Null)
		if !isJSONNull {
			r.out.SetNull(row)
		}
	}
}

func entriesAsJSONB(dictionary *vector.Vector) *vector.Vector {
	entries := vector.New(types.JSONB, dictionary.Len)
	for i := range entries.Strings {
		entries.Strings[i] = string(jsonb.Null)
		if !dictionary.IsNull(i) {
			entries.Strings[i] = string(appendLeaf(nil, dictionary, i))
		}
	}
	entries.Shared = true
	return entries
}

// hasNullAt reports whether a skeleton has JSON's null at a path.
func hasNullAt(skeleton string, keys []string) bool {
	for _, key := range keys {
		skeleton = memberOf(skeleton, key)
	}
	if skeleton == "" || skeleton[0] != literalTag {
		return false
	}
	literal, _ := cutCounted(skeleton[1:])
	return jsonb.Value(literal) == jsonb.Null
}

// memberOf returns the skeleton from a key's value on, or nothing if it does not begin with an object that has the key.
func memberOf(skeleton, key string) string {
	if skeleton == "" || skeleton[0] != objectTag {
		return ""
	}
	for members, rest := cutCount(skeleton[1:]); members > 0 && rest != ""; members-- {
		name, value := cutCounted(rest)
		if name == key {
			return value
		}
		rest = skipValue(value)
	}
	return ""
}

// skipValue returns what follows the value that a skeleton begins with.
func skipValue(skeleton string) string {
	// members counts those that are left in the objects that have begun.
	for members := 0; skeleton != ""; members-- {
		count, rest := cutCount(skeleton[1:])
		switch skeleton[0] {
		case objectTag:
			members += count
		case literalTag:
			rest = rest[min(count, len(rest)):]
		}
		if members == 0 {
			return rest
		}
		_, skeleton = cutCounted(rest)
	}
	return ""
}
