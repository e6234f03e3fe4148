package vector

import (
	"math"
	"slices"

	"github.com/penstockdb/penstock/internal/core/types"
)

// A view shows rows of another vector without copying their values, and is valid while that vector is.

// SetIndirect makes v show the given rows of another vector, of any form.
func (v *Vector) SetIndirect(src *Vector, rows []uint32) {
	switch {
	case src.nested != nil:
		v.showEntries(src, v.compose(src.entries, rows))
		v.gatherValid(src.Valid, rows)
	case src.pending || src.Dictionary() != nil:
		v.SetIndirect(src.Base, v.compose(src.Index, rows))
		v.Type, v.Constant = src.Type, src.Constant
	default:
		v.describe(src.Type, len(rows), src.InWords, src.Scale)
		v.Base, v.Index, v.pending, v.Constant = src, rows, true, src.Constant
	}
}

func (v *Vector) compose(index, rows []uint32) []uint32 {
	v.own.index = Resize(v.own.index, len(rows))
	Gather(v.own.index, index, rows)
	return v.own.index
}

// SetSlice makes v show n rows of another vector, starting at from.
func (v *Vector) SetSlice(src *Vector, from, n int) {
	switch {
	case src.nested != nil:
		v.showEntries(src, src.entries[from:from+n])
	case src.pending || src.Dictionary() != nil:
		v.SetIndirect(src.Base, src.Index[from:from+n])
		v.Type, v.Constant = src.Type, src.Constant
		return
	case src.InWords:
		v.describe(src.Type, n, true, src.Scale)
		v.Words = src.Words[from : from+n]
	default:
		v.describe(src.Type, n, false, 0)
		v.Strings = src.Strings[from : from+n]
	}
	v.Constant = src.Constant
	if src.Valid != nil {
		v.own.valid = Resize(v.own.valid, BitmapWords(n))
		v.Valid = v.own.valid
		v.Valid.CopyFrom(0, src.Valid, from, n)
	}
}

// SetRows is SetIndirect, or SetSlice where the rows are one range.
func (v *Vector) SetRows(src *Vector, rows []uint32) {
	if isRange(rows) {
		v.SetSlice(src, int(rows[0]), len(rows))
	} else {
		v.SetIndirect(src, rows)
	}
}

// isRange reports whether rows count up from the first, one by one.
func isRange(rows []uint32) bool {
	if len(rows) > 0 && &rows[0] == &identity[0] {
		return true
	}
	for i, row := range rows {
		if row != rows[0]+uint32(i) {
			return false
		}
	}
	return len(rows) > 0
}

// NoRow stands for NULL among the rows of Take.
const NoRow = math.MaxUint32

// Take is SetRows for rows of which some may be NoRow. It overwrites those.
func (v *Vector) Take(src *Vector, rows []uint32) {
	first := slices.Index(rows, NoRow)
	switch {
	case first < 0:
		v.SetRows(src, rows)
		return
	case src.Len == 0:
		v.SetConstant(src.Type, types.Null, len(rows))
		return
	}
	found := Bitmap(Resize(v.composite().found, BitmapWords(len(rows))))
	v.composite().found = found
	found.SetAll()
	for i := first; i < len(rows); i++ {
		isMissing := uint32(types.BoolWord(rows[i] == NoRow))
		found[i>>6] &^= uint64(isMissing) << (i & 63)
		rows[i] += isMissing // which makes NoRow 0
	}
	v.SetIndirect(src, rows)
	v.Mask(found)
}

// Mask is AddNulls for a view.
func (v *Vector) Mask(valid Bitmap) {
	if valid == nil {
		return
	}
	if v.nested == nil {
		v.Detach()
	}
	v.Constant = false
	v.AddNulls(valid)
}
