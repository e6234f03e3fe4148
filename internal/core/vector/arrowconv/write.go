package arrowconv

import (
	"fmt"
	"unsafe"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"
	"github.com/apache/arrow/go/v17/arrow/decimal128"
	"github.com/apache/arrow/go/v17/arrow/memory"

	"github.com/penstockdb/penstock/internal/core/simd"
	"github.com/penstockdb/penstock/internal/core/sqlerr"
	"github.com/penstockdb/penstock/internal/core/types"
	"github.com/penstockdb/penstock/internal/core/types/datetime"
	"github.com/penstockdb/penstock/internal/core/vector"
)

// Writer turns batches into records, which need no Release.
type Writer struct {
	// Copies gives each record memory of its own. Otherwise a record shares the batch's memory where their layouts
	// agree, and the writer's where they do not, so it is valid while the batch is and until the next call.
	Copies bool

	schema    *arrow.Schema
	columns   []types.Field
	buffers   recycler[[]byte]
	layouts   recycler[layout]
	unpackers recycler[vector.Unpacker]
	padded    recycler[paddedEntries]
}

// recycler hands out the same values again after each reset, so that their memory serves many batches.
type recycler[T any] struct {
	values []*T
	used   int
}

func (r *recycler[T]) next() *T {
	if r.used == len(r.values) {
		r.values = append(r.values, new(T))
	}
	r.used++
	return r.values[r.used-1]
}

func (r *recycler[T]) reset() { r.used = 0 }

// NewWriter returns a writer for a schema that Schema or Fields made of the columns.
func NewWriter(schema *arrow.Schema, columns []types.Field) *Writer {
	return &Writer{schema: schema, columns: columns}
}

// Record converts a batch of any length.
func (w *Writer) Record(b *vector.Batch) (arrow.Record, error) {
	w.buffers.reset()
	w.layouts.reset()
	w.unpackers.reset()
	w.padded.reset()
	arrays := make([]arrow.Array, len(w.columns))
	for i, c := range w.columns {
		data, err := w.data(c.Type, w.schema.Field(i).Type, b.Cols[i])
		if err != nil {
			return nil, fmt.Errorf("column %q: %w", c.Name, err)
		}
		arrays[i] = array.MakeFromData(data)
	}
	return array.NewRecord(w.schema, arrays, int64(b.Len)), nil
}

// ToArrow returns the rows of a vector of type t. The array shares the vector's memory where their layouts
// agree, and needs no Release.
func ToArrow(t types.Type, v *vector.Vector) (arrow.Array, error) {
	data, err := new(Writer).data(t, DataType(t), v)
	if err != nil {
		return nil, err
	}
	return array.MakeFromData(data), nil
}

// layout holds the buffers of one array, which would otherwise take an allocation each. The first is for validity.
type layout struct {
	buffers  [3]memory.Buffer
	pointers [3]*memory.Buffer
}

func (l *layout) set(i int, bytes []byte) {
	l.buffers[i].Reset(bytes)
	l.pointers[i] = &l.buffers[i]
}

func (w *Writer) data(t types.Type, dataType arrow.DataType, v *vector.Vector) (_ arrow.ArrayData, err error) {
	contents := make([][]byte, 2)
	var children []arrow.ArrayData
	switch dataType := dataType.(type) {
	case *arrow.ListType:
		contents = contents[:1]
		contents[0], children, err = w.lists(t, dataType, v)
	case *arrow.StructType:
		contents = nil
		children, err = w.structs(t, dataType, v)
	case arrow.BinaryDataType:
		contents[0], contents[1], err = w.offsetsAndBytes(t, v)
	default:
		contents = contents[:1]
		contents[0], err = w.fixedWidth(t, dataType, v.Flat())
	}
	if err != nil {
		return nil, err
	}
	l, nulls := reused(w, &w.layouts), 0
	l.pointers[0] = nil
	if v.Valid != nil {
		l.set(0, w.share(arrow.GetBytes(v.Valid)))
		nulls = v.Len - v.Valid.Count(v.Len)
	}
	for i, bytes := range contents {
		l.set(1+i, bytes)
	}
	return array.NewData(dataType, v.Len, l.pointers[:1+len(contents)], children, nulls, 0), nil
}

// reused returns a recycled value, unless each record is to have its own.
func reused[T any](w *Writer, values *recycler[T]) *T {
	if w.Copies {
		return new(T)
	}
	return values.next()
}

// allocate returns n bytes with arbitrary contents.
func (w *Writer) allocate(n int) []byte {
	buffer := reused(w, &w.buffers)
	if cap(*buffer) < n {
		// Go aligns a multiple of 16 bytes as the widest value needs.
		*buffer = make([]byte, (n+cap(*buffer)/4+15)&^15)
	}
	return (*buffer)[:n:n]
}

func (w *Writer) share(bytes []byte) []byte {
	if w.Copies {
		return append(w.allocate(len(bytes))[:0], bytes...)
	}
	return bytes
}

func allocate[T arrow.FixedWidthType](w *Writer, n int) []T {
	var value T
	return arrow.GetData[T](w.allocate(n * int(unsafe.Sizeof(value))))
}

func (w *Writer) lists(t types.Type, dataType *arrow.ListType, v *vector.Vector) ([]byte, []arrow.ArrayData, error) {
	dense := w.unpackers.next().Dense(v)
	if err := dense.CheckLists(); err != nil {
		return nil, nil, err
	}
	items, err := w.data(t.Elem(), dataType.Elem(), dense.Items())
	return w.share(arrow.GetBytes(dense.Offsets)), []arrow.ArrayData{items}, err
}

func (w *Writer) structs(t types.Type, dataType *arrow.StructType, v *vector.Vector) (children []arrow.ArrayData, err error) {
	dense := w.unpackers.next().Dense(v)
	children = make([]arrow.ArrayData, len(dense.Children))
	for i := 0; i < len(children) && err == nil; i++ {
		children[i], err = w.data(t.Fields()[i].Type, dataType.Field(i).Type, dense.Children[i])
	}
	return children, err
}

func (w *Writer) fixedWidth(t types.Type, dataType arrow.DataType, v *vector.Vector) ([]byte, error) {
	switch dataType.ID() {
	case arrow.BOOL:
		bits := allocate[uint64](w, vector.BitmapWords(v.Len))
		clear(bits)
		for i, word := range v.Words {
			bits[i>>6] |= uint64(word&1) << (i & 63)
		}
		return arrow.GetBytes(bits), nil
	case arrow.INT32:
		narrow := allocate[uint32](w, v.Len)
		simd.Distances(narrow, v.Words, 0)
		return arrow.GetBytes(narrow), nil
	case arrow.INT16:
		return arrow.GetBytes(castAll(allocate[int16](w, v.Len), v.Words)), nil
	case arrow.FLOAT32:
		return arrow.GetBytes(castAll(allocate[float32](w, v.Len), v.Floats())), nil
	case arrow.FIXED_SIZE_BINARY:
		return w.uuids(v)
	case arrow.DATE32:
		return writeRows(w, t, v, func(i int) (int32, bool) { return datetime.ToUnixDays(v.Words[i]), true })
	case arrow.TIMESTAMP:
		return writeRows(w, t, v, func(i int) (int64, bool) {
			micros, err := datetime.ToUnixMicros(v.Words[i])
			return micros, err == nil
		})
	case arrow.INTERVAL_MONTH_DAY_NANO:
		return writeRows(w, t, v, func(i int) (arrow.MonthDayNanoInterval, bool) {
			span := datetime.DecodeInterval(v.Strings[i])
			nanos := span.Micros * 1000
			return arrow.MonthDayNanoInterval{Months: span.Months, Days: span.Days, Nanoseconds: nanos}, nanos/1000 == span.Micros
		})
	case arrow.DECIMAL128:
		return w.decimals(t, v)
	}
	return w.share(arrow.GetBytes(v.Words)), nil
}

func castAll[To, From arrow.NumericType](dst []To, values []From) []To {
	dst = dst[:len(values)]
	for i, value := range values {
		dst[i] = To(value)
	}
	return dst
}

// writeRows converts the rows that are not NULL, and fails at one that Arrow cannot hold.
func writeRows[T arrow.FixedWidthType](
	w *Writer, t types.Type, v *vector.Vector, convert func(row int) (T, bool),
) ([]byte, error) {
	values := allocate[T](w, v.Len)
	clear(values)
	for i := range values {
		if v.IsNull(i) {
			continue
		}
		value, ok := convert(i)
		if !ok {
			return nil, sqlerr.New(sqlerr.NumericValueOutOfRange, "a value of type %s is out of range for Arrow's %s", t, DataType(t))
		}
		values[i] = value
	}
	return arrow.GetBytes(values), nil
}

func (w *Writer) decimals(t types.Type, v *vector.Vector) ([]byte, error) {
	_, scale, _ := t.PrecisionScale()
	return writeRows(w, t, v, func(i int) (decimal128.Num, bool) {
		if v.InWords && v.Scale == scale {
			return decimal128.FromI64(v.Words[i]), true
		}
		d := v.Decimal(i)
		if !d.IsFinite() {
			return decimal128.Num{}, false
		}
		return decimal128.FromBigInt(d.Round(scale).Big()), true
	})
}
