package vector

import "github.com/penstockdb/penstock/internal/core/simd"

// BatchBytes is the most bytes of strings that are copied or built in one step, unless one row has more.
// A batch may show far more than it holds, as a join does when it repeats a wide row.
const BatchBytes = 1 << 20

// StringBytes is the total length of the strings of v's rows, counting each as often as it is shown. It needs no Flat.
// For a nested vector it estimates what Flat would make them.
func (v *Vector) StringBytes() int { return v.rangeBytes(0, v.Len) }

func (v *Vector) rangeBytes(from, to int) (bytes int) {
	switch {
	case v.InWords || from == to:
	case v.Constant && to-from > 1:
		bytes = (to - from) * v.rangeBytes(0, 1)
	case v.isIndirect():
		strings := v.Base.Strings
		for _, entry := range v.Index[from:to] {
			bytes += len(strings[entry])
		}
	case v.pending:
		bytes = v.nested.packedBytes(v.entries[from:to])
	default:
		bytes = simd.TotalLength(v.Strings[from:to])
	}
	return bytes
}

func (n *Nested) packedBytes(entries []uint32) (bytes int) {
	if isRange(entries) {
		return n.rangeBytes(int(entries[0]), int(entries[0])+len(entries))
	}
	width := 0
	for i, entry := range entries {
		if i == 0 || entry != entries[i-1] {
			width = n.rangeBytes(int(entry), int(entry)+1)
		}
		bytes += width
	}
	return bytes
}

// itemBytes is about what an item takes beside its string, packed or as a row of a child.
const itemBytes = 8

func (n *Nested) rangeBytes(from, to int) (bytes int) {
	if n.Offsets != nil {
		from, to = int(n.Offsets[from]), int(n.Offsets[to])
	}
	for _, child := range n.Children {
		bytes += itemBytes*(to-from) + child.rangeBytes(from, to)
	}
	return bytes
}

// LongestString is the length of the longest string of a flat vector.
func (v *Vector) LongestString() (longest int) {
	for _, s := range v.Strings {
		longest = max(longest, len(s))
	}
	return longest
}

// BatchSplitter cuts batches of wide rows into pieces of up to BatchBytes, for a consumer that copies them and
// must look at its memory in between. The zero value is ready.
type BatchSplitter struct {
	longest []DictionaryCache[int]
	slicer  Slicer
}

// Each gives visit the rows of b in order. A batch of ordinary rows is one piece.
func (c *BatchSplitter) Each(b *Batch, visit func(piece *Batch) error) error {
	if b.Len <= 1 || c.mostBytes(b) <= BatchBytes {
		return visit(b)
	}
	from, bytes := 0, 0
	for row := range b.Len {
		width := b.width(row)
		bytes += width
		if bytes > BatchBytes && row > from {
			if err := visit(c.slicer.Slice(b, from, row-from)); err != nil {
				return err
			}
			from, bytes = row, width
		}
	}
	return visit(c.slicer.Slice(b, from, b.Len-from))
}

// mostBytes bounds the bytes of b's strings, without reading the rows or items of a dictionary that it knows.
func (c *BatchSplitter) mostBytes(b *Batch) (bytes int) {
	for i, v := range b.Cols {
		if v.InWords {
			continue
		}
		c.longest = Grow(c.longest, len(b.Cols))
		strings, count, beside := v, v.Len, 0
		if v.nested != nil && v.nested.Offsets != nil && isRange(v.entries) {
			strings, beside = v.nested.Items(), itemBytes
			count = int(v.nested.Offsets[int(v.entries[0])+v.Len] - v.nested.Offsets[v.entries[0]])
		}
		if longest, ok := c.longest[i].Get(strings, (*Vector).LongestString); ok {
			bytes += count * (beside + longest)
		} else {
			bytes += v.StringBytes()
		}
	}
	return bytes
}

func (b *Batch) width(row int) (bytes int) {
	for _, v := range b.Cols {
		bytes += v.rangeBytes(row, row+1)
	}
	return bytes
}
