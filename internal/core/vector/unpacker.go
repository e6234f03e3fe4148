package vector

import (
	"math"
	"slices"
	"unsafe"

	"github.com/penstockdb/penstock/internal/core/sqlerr"
	"github.com/penstockdb/penstock/internal/core/types"
	"github.com/penstockdb/penstock/internal/core/types/decimal"
)

// Unpacker shows vectors of arrays or records as nested, whichever form they have. It copies no string's bytes. What it
// returns is valid until its next call, while the vector is. The zero value is ready.
type Unpacker struct {
	unpacked Nested
	entries  []uint32
	// constant is the one value that unpacked holds, if all rows of the last vector had it.
	constant string
	decimals []decimal.Decimal

	dense   Nested
	offsets []int32
	rows    []uint32
}

// Open returns the children of v, and the entry that each row shows. A NULL row shows an arbitrary one, which exists.
// Afterwards v.Valid is set, as it is after Flat.
func (u *Unpacker) Open(v *Vector) (nested *Nested, entries []uint32) {
	if v.nested != nil {
		return v.nested, v.entries
	}
	v.Flat()
	u.entries = Resize(u.entries, v.Len)
	isShared := holdsOneValue(v)
	if isShared && u.constant != "" && u.constant == v.Strings[0] {
		clear(u.entries)
		return &u.unpacked, u.entries
	}
	u.unpack(v)
	u.constant = ""
	if isShared {
		u.constant = v.Strings[0]
	}
	return &u.unpacked, u.entries
}

// holdsOneValue reports whether all rows show the very same string, as those of a constant do, or of one row that a join repeats.
func holdsOneValue(v *Vector) bool {
	if v.Len == 0 || v.Valid != nil {
		return false
	}
	return v.Constant || !slices.ContainsFunc(v.Strings, func(s string) bool { return idOf(s) != idOf(v.Strings[0]) })
}

// stringID tells apart strings that do not lie in the same place.
type stringID struct {
	data   *byte
	length int
}

func idOf(s string) stringID { return stringID{unsafe.StringData(s), len(s)} }

func (u *Unpacker) unpack(v *Vector) {
	u.start(v.Type)
	var long map[stringID]uint32
	var count uint32
	for i, packed := range v.Strings {
		if v.IsNull(i) {
			u.add("")
			u.entries[i] = count
			count++
			continue
		}
		if i > 0 && idOf(packed) == idOf(v.Strings[i-1]) && !v.IsNull(i-1) {
			u.entries[i] = u.entries[i-1]
			continue
		}
		if len(packed) >= longValue {
			if entry, seen := long[idOf(packed)]; seen {
				u.entries[i] = entry
				continue
			}
			if long == nil {
				long = map[stringID]uint32{}
			}
			long[idOf(packed)] = count
		}
		u.add(packed)
		u.entries[i] = count
		count++
	}
	for _, child := range u.unpacked.Children {
		u.finish(child)
	}
}

func (u *Unpacker) start(t types.Type) {
	n, fields := &u.unpacked, t.Fields()
	n.Shapes = nil
	if t.IsArray() {
		fields, n.Offsets = []types.Field{{Type: t.Elem()}}, append(n.Offsets[:0], 0)
	} else {
		n.Offsets = nil
	}
	n.Children = resizeVectors(n.Children, len(fields))
	for i, field := range fields {
		n.Children[i].Reset(field.Type, 0)
	}
}

func resizeVectors(vectors []*Vector, n int) []*Vector {
	for len(vectors) < n {
		vectors = append(vectors, new(Vector))
	}
	return vectors[:n]
}

// add unpacks one value. Nothing at all makes an empty array, or a record of NULLs.
func (u *Unpacker) add(packed string) {
	n := &u.unpacked
	if n.Offsets == nil {
		for _, child := range n.Children {
			field := types.Null
			if packed != "" {
				field, packed = types.CutItem(packed)
			}
			child.push(field)
		}
		return
	}
	shape, items := "", packed
	if packed != "" && packed[0] == types.ListShape[0] {
		items = packed[1:]
	} else if packed != "" {
		_, items = types.CutShape(packed)
		shape = packed[:len(packed)-len(items)]
	}
	if shape != "" || n.Shapes != nil {
		n.Shapes = append(Grow(n.Shapes, len(n.Offsets)-1), shape)
	}
	child := n.Items()
	for items != "" {
		var item types.Value
		item, items = types.CutItem(items)
		child.push(item)
	}
	n.Offsets = append(n.Offsets, int32(child.Len))
}

// push adds a row to a vector that was Reset to none. It needs a finish.
func (v *Vector) push(value types.Value) {
	if v.InWords {
		v.own.words = append(v.own.words, value.Word)
	} else {
		v.own.strings = append(v.own.strings, value.Bytes)
	}
	if value.Null {
		v.own.index = append(v.own.index, uint32(v.Len))
	}
	v.Len++
}

func (u *Unpacker) finish(child *Vector) {
	child.allocate()
	for _, row := range child.own.index {
		child.SetNull(int(row))
	}
	child.own.index = child.own.index[:0]
	if child.Type.Is(types.KindNumeric) {
		u.decimals = Resize(u.decimals, child.Len)
		for i := range u.decimals {
			u.decimals[i] = decimal.Decimal{}
			if !child.IsNull(i) {
				u.decimals[i] = child.Decimal(i)
			}
		}
		child.SetDecimals(u.decimals)
	}
}

// Dense is Open for a reader that needs an entry for each row, in order, and children with no other rows. The offsets start
// at 0. A NULL array is empty, and a NULL record has NULL fields. The children are views where the rows were not so already.
func (u *Unpacker) Dense(v *Vector) *Nested {
	nested, entries := u.Open(v)
	dense := &u.dense
	dense.Children, dense.Shapes = resizeVectors(dense.Children, len(nested.Children)), nil
	if nested.Offsets == nil {
		dense.Offsets = nil
		for i, child := range dense.Children {
			child.SetRows(nested.Children[i], entries)
			child.Mask(v.Valid)
			child.Type = v.Type.Fields()[i].Type
		}
		return dense
	}
	first, adjoin := u.denseOffsets(v, nested, entries)
	count := int(dense.Offsets[v.Len])
	if adjoin {
		dense.Items().SetSlice(nested.Items(), first, count)
	} else {
		dense.Items().SetIndirect(nested.Items(), u.itemRows(nested, entries))
	}
	dense.Items().Type = v.Type.Elem()
	return dense
}

// itemRows lists the items of the entries, as many of each as the dense offsets say.
func (u *Unpacker) itemRows(nested *Nested, entries []uint32) []uint32 {
	dense := &u.dense
	u.rows = Resize(u.rows, int(dense.Offsets[len(entries)]))
	for i, entry := range entries {
		rows := u.rows[dense.Offsets[i]:dense.Offsets[i+1]]
		for j := range rows {
			rows[j] = uint32(nested.Offsets[entry]) + uint32(j)
		}
	}
	return u.rows
}

// denseOffsets fills in the offsets and shapes of Dense. It reports whether the items are one range, and where that starts.
func (u *Unpacker) denseOffsets(v *Vector, nested *Nested, entries []uint32) (first int, adjoin bool) {
	u.offsets = Resize(u.offsets, v.Len+1)
	offsets := u.offsets
	u.dense.Offsets, offsets[0], adjoin = offsets, 0, true
	if v.Valid == nil && nested.Shapes == nil && isRange(entries) {
		own := nested.Offsets[entries[0]:][:len(offsets)]
		if own[0] == 0 {
			u.dense.Offsets = own
			return 0, true
		}
		for i, offset := range own {
			offsets[i] = offset - own[0]
		}
		return int(own[0]), true
	}
	count := 0
	for i, entry := range entries {
		if from, to := nested.Span(entry); from < to && !v.IsNull(i) {
			if count == 0 {
				first = from
			}
			adjoin = adjoin && from == first+count
			count += to - from
			if !nested.IsList(entry) {
				u.dense.Shapes = Grow(u.dense.Shapes, v.Len)
				u.dense.Shapes[i] = nested.Shapes[entry]
			}
		}
		offsets[i+1] = int32(count)
	}
	if count > math.MaxInt32 {
		panic(sqlerr.New(sqlerr.ProgramLimitExceeded, "the arrays in a batch of rows have more than %d items", math.MaxInt32))
	}
	return first, adjoin
}

// DenseBytes estimates the memory that Dense would take for a nested vector whose rows repeat a long array.
func (v *Vector) DenseBytes() (bytes int) {
	if v.nested == nil || v.nested.Offsets == nil || isRange(v.entries) {
		return 0
	}
	for _, entry := range v.entries {
		from, to := v.nested.Span(entry)
		bytes += itemBytes * (to - from)
	}
	return bytes
}

// FlatLists is Dense with flat items, for a shortcut that reads plain lists. It returns nil unless v is nested, its rows do not
// repeat long arrays, no array has a shape, and no item is NULL.
func (u *Unpacker) FlatLists(v *Vector) *Nested {
	if !v.HasOnlyLists() || v.Len == 0 || v.DenseBytes() > BatchBytes {
		return nil
	}
	if dense := u.Dense(v); dense.Items().Flat().Valid == nil {
		return dense
	}
	return nil
}

// Dense is Unpacker.Dense for a caller that has no buffers to reuse.
func (v *Vector) Dense() *Nested { return new(Unpacker).Dense(v) }

// Lists is Dense for a reader that knows only lists. Those have no lower bound, and cannot have several dimensions.
func (v *Vector) Lists() (*Nested, error) {
	dense := v.Dense()
	return dense, dense.CheckLists()
}

// CheckLists refuses arrays of several dimensions.
func (n *Nested) CheckLists() error {
	for entry := range n.Shapes {
		if len(n.Shape(uint32(entry)).Inner) > 0 {
			return types.ErrSeveralDimensions
		}
	}
	return nil
}

// SetField makes v show one field of a vector of records. From packed ones it reads that field alone.
func (v *Vector) SetField(records *Vector, field int) {
	if records.nested != nil {
		v.SetRows(records.nested.Children[field], records.entries)
		v.Mask(records.Valid)
		return
	}
	v.Reset(records.Type.Fields()[field].Type, records.Flat().Len)
	for i, packed := range records.Strings {
		value := types.Null
		for skip := field; skip >= 0 && !records.IsNull(i); skip-- {
			value, packed = types.CutItem(packed)
		}
		v.SetValue(i, value)
	}
}

// ArrayReader decodes one row of a vector of arrays at a time, from either form. The zero value is ready.
type ArrayReader struct {
	cache types.ArrayCache
	items []types.Value
}

// Read returns a row that is not NULL. It is valid until the next call, and the caller must not change its items.
func (r *ArrayReader) Read(v *Vector, row int) types.Array {
	if !v.pending || v.nested == nil {
		return r.cache.Decode(v.Value(row).Bytes)
	}
	entry := v.entries[row]
	array, child := v.nested.Shape(entry), v.nested.Items()
	from, to := v.nested.Span(entry)
	r.items = Resize(r.items, to-from)
	array.Items = r.items
	if child.InWords && !child.pending && child.Valid == nil && !child.Type.Is(types.KindNumeric) {
		for i, word := range child.Words[from:to] {
			r.items[i] = types.WordValue(word)
		}
		return array
	}
	for i := range r.items {
		r.items[i] = child.Value(from + i)
	}
	return array
}
