package codec

import (
	"iter"
	"math/bits"
	"unsafe"

	"github.com/penstockdb/penstock/internal/core/sqlerr"
	"github.com/penstockdb/penstock/internal/core/types"
	"github.com/penstockdb/penstock/internal/core/types/decimal"
	"github.com/penstockdb/penstock/internal/core/vector"
)

// Writer turns rows of T into columns. Between Begin and End, the caller fills in Rows.
type Writer[T any] struct {
	Rows []T
	// Eager says that each row needs Capture as soon as it is filled in, because user code may reuse the
	// memory that it points to.
	Eager bool

	columns  []column
	cols     []*vector.Vector
	decimals []decimal.Decimal
}

type column struct {
	*Codec
	sql   types.Type
	field *Field
	// index is the column's place in a List of the given width.
	index, width int
	size         uintptr
}

func (c *column) inBulk() bool { return c.layout != general && !c.field.List }

// NewWriter returns a writer for one goroutine.
func NewWriter[T any](bindings []Binding) (*Writer[T], error) {
	members, err := newMembers(bindings)
	w := new(Writer[T])
	for i := range members {
		m := &members[i]
		for j, c := range m.codecs {
			col := column{c, bindings[i].Columns[j], &m.Field, j, len(m.codecs), m.Holder().Size()}
			w.columns, w.Eager = append(w.columns, col), w.Eager || !col.inBulk()
			w.cols = append(w.cols, new(vector.Vector))
		}
	}
	return w, err
}

// Begin makes room for n rows. Those that are clear in valid, which may be nil, are NULL in every column.
func (w *Writer[T]) Begin(n int, valid vector.Bitmap) {
	w.Rows = vector.Resize(w.Rows, n)
	for i, col := range w.cols {
		col.Reset(w.columns[i].sql, n)
		col.AddNulls(valid)
	}
}

// BeginIn is Begin for a writer of one column, into a vector that the caller has Reset.
func (w *Writer[T]) BeginIn(out *vector.Vector) {
	w.Rows, w.cols[0] = vector.Resize(w.Rows, out.Len), out
}

// Capture converts the parts of a row that End does not.
func (w *Writer[T]) Capture(row int) error {
	for i := range w.columns {
		c := &w.columns[i]
		if c.inBulk() {
			continue
		}
		from := unsafe.Add(unsafe.Pointer(&w.Rows[row]), c.field.Offset)
		if c.field.List {
			list := (*slice)(from)
			if list.len != c.width {
				return sqlerr.New(sqlerr.ExternalRoutineException, "field %s has %d values for %d columns", c.field.GoName, list.len, c.width)
			}
			from = unsafe.Add(list.data, uintptr(c.index)*c.size)
		}
		value, err := c.store(from)
		if err != nil {
			return err
		}
		w.cols[i].SetValue(row, value)
	}
	return nil
}

// End returns the first n rows as columns, which are valid until the next Begin.
func (w *Writer[T]) End(n int) ([]*vector.Vector, error) {
	for i, v := range w.cols {
		v.Len = n
		if v.InWords {
			v.Words = v.Words[:n]
		} else {
			v.Strings = v.Strings[:n]
		}
		c := &w.columns[i]
		switch {
		case n == 0:
		case c.sql.Is(types.KindNumeric):
			w.packDecimals(v)
		case !c.inBulk():
		case c.layout == sameWord:
			storeSame(v.Words, v, cellsOf(w.Rows, c.field.Offset), c.validAt)
		default:
			storeSame(v.Strings, v, cellsOf(w.Rows, c.field.Offset), c.validAt)
			if err := checkTexts(v); err != nil {
				return nil, err
			}
		}
	}
	return w.cols, nil
}

func storeSame[V int64 | string](values []V, v *vector.Vector, from cells, validAt uintptr) {
	for i := range values {
		values[i] = *(*V)(from.at(i))
	}
	if validAt == 0 {
		return
	}
	// NULLs come at random, so a word of the bitmap is put together without a branch.
	flags := cells{unsafe.Add(from.first, validAt), from.stride}
	for start := 0; start < len(values); start += 64 {
		var nulls uint64
		for i := range min(64, len(values)-start) {
			nulls |= uint64(types.BoolWord(!*(*bool)(flags.at(start + i)))) << (i & 63)
		}
		if nulls != 0 {
			v.WritableValid()[start>>6] &^= nulls
		}
	}
}

// packDecimals moves a numeric column to words, where arithmetic is fast.
func (w *Writer[T]) packDecimals(v *vector.Vector) {
	w.decimals = vector.Resize(w.decimals, v.Len)
	for i := range w.decimals {
		w.decimals[i] = (decimal.Decimal{})
		if !v.IsNull(i) {
			w.decimals[i] = v.Decimal(i)
		}
	}
	v.SetDecimals(w.decimals)
}

// Cleared yields those of the first n rows whose bit is clear. A nil bitmap has none.
func Cleared(b vector.Bitmap, n int) iter.Seq[int] {
	return func(yield func(int) bool) {
		for w, word := range b {
			for word = ^word; word != 0; word &= word - 1 {
				if row := w<<6 + bits.TrailingZeros64(word); row >= n || !yield(row) {
					return
				}
			}
		}
	}
}
