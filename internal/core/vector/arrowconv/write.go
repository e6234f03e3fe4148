package arrowconv

import (
	"fmt"
	"math"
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
	unpackers recycler[vector.Unpacker]
	padded    recycler[vector.DictionaryCache[[]paddedString]]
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

func (w *Writer) data(t types.Type, dataType arrow.DataType, v *vector.Vector) (_ arrow.ArrayData, err error) {
	var contents [][]byte
	var children []arrow.ArrayData
	switch dataType := dataType.(type) {
	case arrow.NestedType:
		contents, children, err = w.nested(t, dataType, v)
	case arrow.BinaryDataType:
		contents, err = w.offsetsAndBytes(t, v)
	default:
		contents = make([][]byte, 1)
		contents[0], err = w.fixedWidth(t, dataType, v.Flat())
	}
	if err != nil {
		return nil, err
	}
	buffers, nulls := []*memory.Buffer{nil}, 0
	if v.Valid != nil {
		buffers[0], nulls = memory.NewBufferBytes(w.share(arrow.GetBytes(v.Valid))), v.Len-v.Valid.Count(v.Len)
	}
	for _, bytes := range contents {
		buffers = append(buffers, memory.NewBufferBytes(bytes))
	}
	return array.NewData(dataType, v.Len, buffers, children, nulls, 0), nil
}

// allocate returns n bytes with arbitrary contents.
func (w *Writer) allocate(n int) []byte {
	buffer := new([]byte)
	if !w.Copies {
		buffer = w.buffers.next()
	}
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

func (w *Writer) nested(
	t types.Type, dataType arrow.NestedType, v *vector.Vector,
) (contents [][]byte, children []arrow.ArrayData, err error) {
	dense, fields := w.unpackers.next().Dense(v), t.Fields()
	if t.IsArray() {
		fields, contents = []types.Field{{Type: t.Elem()}}, [][]byte{w.share(arrow.GetBytes(dense.Offsets))}
		err = dense.CheckLists()
	}
	children = make([]arrow.ArrayData, len(fields))
	for i := 0; i < len(fields) && err == nil; i++ {
		children[i], err = w.data(fields[i].Type, dataType.Fields()[i].Type, dense.Children[i])
	}
	return contents, children, err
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
		return w.uuids(v), nil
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

func (w *Writer) uuids(v *vector.Vector) []byte {
	width := types.UUID.Width()
	if bytes, ok := adjoining(v.Strings, nil); ok && len(bytes) == width*v.Len {
		return w.share(bytes)
	}
	bytes := w.allocate(width * v.Len)
	for i, s := range v.Strings {
		if v.IsNull(i) {
			clear(bytes[i*width:][:width])
		} else {
			copy(bytes[i*width:], s)
		}
	}
	return bytes
}

// isOwnText reports whether a value of t is held as the very bytes that Arrow takes.
func isOwnText(t types.Type) bool {
	return t.IsString() || t.Is(types.KindBytea) || t.Is(types.KindJSON)
}

var textSettings = types.DefaultSettings()

func (w *Writer) offsetsAndBytes(t types.Type, v *vector.Vector) ([][]byte, error) {
	offsets := allocate[int32](w, v.Len+1)
	offsets[0] = 0
	var bytes []byte
	if entries, _ := w.padded.next().Get(v, padStrings); entries != nil && isOwnText(t) && !v.MayHaveNulls() && !w.Copies {
		bytes = w.concatenateEntries(entries, v.Index, offsets[1:])
	} else if isOwnText(t) {
		bytes = w.concatenate(v.Flat(), offsets[1:])
	} else {
		for i := range v.Flat().Len {
			if !v.IsNull(i) {
				bytes = types.AppendText(bytes, t, v.Value(i), textSettings)
			}
			offsets[i+1] = int32(len(bytes))
		}
	}
	if len(bytes) > math.MaxInt32 {
		return nil, sqlerr.New(sqlerr.ProgramLimitExceeded, "a batch of strings is over Arrow's limit of 2 GB")
	}
	return [][]byte{arrow.GetBytes(offsets), bytes}, nil
}

// concatenate returns the strings of the rows that are not NULL, and fills in where each ends.
func (w *Writer) concatenate(v *vector.Vector, ends []int32) []byte {
	if !nullsAreEmpty(v) {
		cleaned := vector.New(v.Type, v.Len)
		for _, row := range v.Valid.Rows(v.Len) {
			cleaned.Strings[row] = v.Strings[row]
		}
		v = cleaned
	}
	if bytes, ok := adjoining(v.Strings, ends); ok {
		return w.share(bytes)
	}
	bytes, size := w.allocate(v.StringBytes()), 0
	for i, s := range v.Strings {
		if n := len(s); n >= 4 && n <= 8 {
			// Two moves that overlap spare a call.
			from := unsafe.Slice(unsafe.StringData(s), n)
			*(*[4]byte)(bytes[size:]), *(*[4]byte)(bytes[size+n-4:]) = [4]byte(from), [4]byte(from[n-4:])
		} else {
			copy(bytes[size:], s)
		}
		size += len(s)
		ends[i] = int32(size)
	}
	return bytes
}

// paddedString is a short string, then zeros, and its length in the last byte.
type paddedString [16]byte

// padStrings returns nil unless all the entries of a dictionary are short strings.
func padStrings(dictionary *vector.Vector) []paddedString {
	const last = len(paddedString{}) - 1
	if dictionary.InWords || dictionary.Len > 1<<16 || dictionary.LongestString() > last {
		return nil
	}
	entries := make([]paddedString, dictionary.Len)
	for i, s := range dictionary.Strings {
		entries[i][last] = byte(copy(entries[i][:], s))
	}
	return entries
}

// concatenateEntries is concatenate for the rows of a dictionary. Each takes one move, whose excess the next overwrites.
func (w *Writer) concatenateEntries(entries []paddedString, index []uint32, ends []int32) []byte {
	bytes, size := w.allocate(len(paddedString{})*len(index)), 0
	for i, entry := range index {
		s := &entries[entry]
		*(*paddedString)(bytes[size:]) = *s
		size += int(s[len(s)-1])
		ends[i] = int32(size)
	}
	return bytes[:size:size]
}

// nullsAreEmpty reports whether the NULL rows have no bytes. What they have may be another row's, which must not be handed out.
func nullsAreEmpty(v *vector.Vector) bool {
	for i := 0; v.Valid != nil && i < v.Len; i++ {
		if v.Strings[i] != "" && !v.Valid.Has(i) {
			return false
		}
	}
	return true
}

// adjoining returns the bytes of strings that lie end to end in memory, as those of a scan do, and fills in where each ends
// unless ends is nil. They may by chance be separate allocations, so the result is valid only while the strings are held.
//
//go:nocheckptr
func adjoining(strings []string, ends []int32) (bytes []byte, ok bool) {
	var first *byte
	size := 0
	for i, s := range strings {
		if size == 0 {
			first = unsafe.StringData(s)
		} else if uintptr(unsafe.Pointer(unsafe.StringData(s))) != uintptr(unsafe.Pointer(first))+uintptr(size) && s != "" {
			return nil, false
		}
		size += len(s)
		if ends != nil {
			ends[i] = int32(size)
		}
	}
	return unsafe.Slice(first, size), true
}
