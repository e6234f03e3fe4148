package arrays

import (
	"slices"

	"github.com/penstockdb/penstock/internal/core/builtin"
	"github.com/penstockdb/penstock/internal/core/types"
	"github.com/penstockdb/penstock/internal/core/vector"
)

// Element is a[i][j]. It has a subscript for each dimension, or else gives NULL.
var Element = &builtin.Function{
	Name: "element", Args: args(types.AnyArray, tInt), Variadic: true, Result: types.AnyElement,
	NeverFails: true, TakesNested: true, Scalar: element,
}

// Slice is a[i:j][k:l]. It has two bounds for each of the first dimensions, and takes the others whole.
var Slice = &builtin.Function{
	Name: "slice", Args: args(types.AnyArray, tInt), Variadic: true, Result: types.AnyArray,
	NeverFails: true, TakesNested: true, Scalar: slice,
}

func element(c *builtin.Call) builtin.Kernel {
	var unpacker vector.Unpacker
	var rows []uint32
	var withNull vector.DictionaryCache[*vector.Vector]
	return func(out *vector.Vector, args []*vector.Vector) error {
		arrays, entries := unpacker.Open(args[0])
		rows = vector.Resize(rows, len(entries))
		if arrays.Shapes == nil && len(args) == 2 {
			findInLists(rows, arrays.Offsets, entries, args[1].Words)
		} else {
			for i, entry := range entries {
				rows[i] = find(arrays, entry, args[1:], i)
			}
		}
		if out.Valid != nil {
			for i := range rows {
				rows[i] |= uint32(out.Valid.Bit(i) - 1)
			}
		}
		// A missing item would cost the result its dictionary, and grouping its shortcut, unless that has an entry for NULL.
		if dictionary, _ := withNull.Get(arrays.Items(), appendNull); dictionary != nil && arrays.Items().Len > 0 {
			pickEntries(rows, arrays.Items().Index, uint32(dictionary.Len-1))
			out.SetIndirect(dictionary, rows)
		} else {
			out.Take(arrays.Items(), rows)
		}
		out.Type = c.Result
		return nil
	}
}

// appendNull returns nil for a dictionary that is too large to copy.
func appendNull(dictionary *vector.Vector) *vector.Vector {
	if dictionary.InWords || 16*dictionary.Len+dictionary.StringBytes() > vector.BatchBytes {
		return nil
	}
	longer := vector.NewBuilder(dictionary.Type)
	longer.Reserve(dictionary.Len + 1)
	longer.Append(dictionary)
	longer.AppendValue(types.Null)
	return longer.Finish()
}

// pickEntries replaces each row by its entry in an index, and NoRow by missing.
func pickEntries(rows, index []uint32, missing uint32) {
	last := uint32(len(index) - 1)
	for i, row := range rows {
		entry := index[min(row, last)]
		if row == vector.NoRow {
			entry = missing
		}
		rows[i] = entry
	}
}

// findInLists is find for arrays that have one dimension from 1, without a branch on whether a subscript is in range.
func findInLists(rows []uint32, offsets []int32, entries []uint32, subscripts []int64) {
	rows, subscripts = rows[:len(entries)], subscripts[:len(entries)]
	for i, entry := range entries {
		from, position := offsets[entry], subscripts[i]-1
		inRange := types.BoolWord(uint64(position) < uint64(offsets[entry+1]-from))
		rows[i] = uint32(int64(from)+position) | uint32(inRange-1)
	}
}

// find returns the row of the items that one row's subscripts name, or NoRow.
func find(arrays *vector.Nested, entry uint32, subscripts []*vector.Vector, row int) uint32 {
	dimensions, position := dimensionsOf(arrays, entry), 0
	if len(dimensions) != len(subscripts) {
		return vector.NoRow
	}
	for i, d := range dimensions {
		subscript := int(subscripts[i].Words[row])
		if subscript < d.Lower || subscript > d.Upper() {
			return vector.NoRow
		}
		position = position*d.Length + subscript - d.Lower
	}
	return uint32(int(arrays.Offsets[entry]) + position)
}

// appendPositions appends the positions of the items in a part of an array, whose first item is at start.
func appendPositions(dst []uint32, start int, whole, part []types.Dimension) []uint32 {
	stride := types.Cardinality(whole[1:])
	for i := range part[0].Length {
		at := start + (part[0].Lower+i-whole[0].Lower)*stride
		if len(whole) == 1 {
			dst = append(dst, uint32(at))
		} else {
			dst = appendPositions(dst, at, whole[1:], part[1:])
		}
	}
	return dst
}

// slicer makes arrays whose items are a view of the items that they were cut from.
type slicer struct {
	unpacker    vector.Unpacker
	rows        []uint32
	whole, part []types.Dimension
	items       vector.Vector
	result      vector.Nested
}

func slice(c *builtin.Call) builtin.Kernel {
	s := new(slicer)
	s.result.Children = []*vector.Vector{&s.items}
	return func(out *vector.Vector, args []*vector.Vector) error {
		arrays, entries := s.unpacker.Open(args[0])
		s.rows, s.result.Offsets, s.result.Shapes = s.rows[:0], append(s.result.Offsets[:0], 0), nil
		for i, entry := range entries {
			if !out.IsNull(i) {
				s.cut(arrays, entry, args[1:], i)
			}
			if err := c.Meter.Check(4 * len(s.rows)); err != nil {
				return err
			}
			s.result.Offsets = append(s.result.Offsets, int32(len(s.rows)))
		}
		s.items.SetRows(arrays.Items(), s.rows)
		out.UseNested(s.result)
		return nil
	}
}

func (s *slicer) cut(arrays *vector.Nested, entry uint32, bounds []*vector.Vector, row int) {
	from, to := arrays.Span(entry)
	shape := arrays.Shape(entry)
	s.whole = append(append(s.whole[:0], types.Dimension{Lower: shape.Lower, Length: (to - from) / shape.Stride()}), shape.Inner...)
	s.part = append(s.part[:0], s.whole...)
	if len(bounds) > 2*len(s.whole) {
		return
	}
	for i, d := range s.whole[:len(bounds)/2] {
		lower, upper := max(int(bounds[2*i].Words[row]), d.Lower), min(int(bounds[2*i+1].Words[row]), d.Upper())
		if lower > upper {
			return
		}
		s.part[i] = types.Dimension{Lower: lower, Length: upper - lower + 1}
	}
	s.rows = appendPositions(s.rows, from, s.whole, s.part)
	if len(s.part) > 1 {
		s.result.Shapes = vector.Grow(s.result.Shapes, bounds[0].Len)
		s.result.Shapes[row] = string(types.Array{Lower: 1, Inner: fromOne(s.part[1:])}.AppendShape(nil))
	}
}

// fromOne returns dimensions of the same lengths whose subscripts start at 1, as those of a slice do.
func fromOne(dimensions []types.Dimension) []types.Dimension {
	dimensions = slices.Clone(dimensions)
	for i := range dimensions {
		dimensions[i].Lower = 1
	}
	return dimensions
}
