package arrowconv

import (
	"math"
	"unsafe"

	"github.com/apache/arrow/go/v17/arrow"

	"github.com/penstockdb/penstock/internal/core/simd"
	"github.com/penstockdb/penstock/internal/core/sqlerr"
	"github.com/penstockdb/penstock/internal/core/types"
	"github.com/penstockdb/penstock/internal/core/vector"
)

// uuids gives zeros for the rows that are NULL.
func (w *Writer) uuids(v *vector.Vector) ([]byte, error) {
	if v.Valid == nil {
		return w.concatenate(v, allocate[int32](w, v.Len))
	}
	width := types.UUID.Width()
	bytes := w.allocate(width * v.Len)
	for i, s := range v.Strings {
		if v.IsNull(i) {
			clear(bytes[i*width:][:width])
		} else {
			copy(bytes[i*width:], s)
		}
	}
	return bytes, nil
}

// isOwnText reports whether a value of t is held as the very bytes that Arrow takes.
func isOwnText(t types.Type) bool {
	return t.IsString() || t.Is(types.KindBytea) || t.Is(types.KindJSON)
}

var (
	textSettings   = types.DefaultSettings()
	errTooMuchText = sqlerr.New(sqlerr.ProgramLimitExceeded, "a batch of strings is over Arrow's limit of 2 GB")
)

func (w *Writer) offsetsAndBytes(t types.Type, v *vector.Vector) (_, bytes []byte, err error) {
	offsets := allocate[int32](w, v.Len+1)
	offsets[0] = 0
	if entries := w.padded.next().of(v); entries != nil && isOwnText(t) && !v.MayHaveNulls() && !w.Copies {
		bytes = entries.Concatenate(w.allocate(entries.Room(v.Len)), offsets[1:], v.Index)
	} else if isOwnText(t) {
		bytes, err = w.concatenate(v.Flat(), offsets[1:])
	} else {
		for i := range v.Flat().Len {
			if !v.IsNull(i) {
				bytes = types.AppendText(bytes, t, v.Value(i), textSettings)
			}
			offsets[i+1] = int32(len(bytes))
		}
	}
	if len(bytes) > math.MaxInt32 {
		err = errTooMuchText
	}
	return arrow.GetBytes(offsets), bytes, err
}

// concatenate returns the strings of the rows that are not NULL, and fills in where each ends.
func (w *Writer) concatenate(v *vector.Vector, ends []int32) ([]byte, error) {
	if !nullsAreEmpty(v) {
		cleaned := vector.New(v.Type, v.Len)
		for _, row := range v.Valid.Rows(v.Len) {
			cleaned.Strings[row] = v.Strings[row]
		}
		v = cleaned
	}
	switch bytes, fits := simd.Ends(ends, v.Strings); {
	case !fits:
		return nil, errTooMuchText
	case bytes != nil:
		return w.share(bytes), nil
	}
	bytes, size := w.allocate(v.StringBytes()), 0
	for _, s := range v.Strings {
		if n := len(s); n >= 4 && n <= 8 {
			// Two moves that overlap spare a call.
			from := unsafe.Slice(unsafe.StringData(s), n)
			*(*[4]byte)(bytes[size:]), *(*[4]byte)(bytes[size+n-4:]) = [4]byte(from), [4]byte(from[n-4:])
		} else {
			copy(bytes[size:], s)
		}
		size += len(s)
	}
	return bytes, nil
}

// paddedEntries keeps a column's dictionary in the form that is quickest to copy from.
type paddedEntries struct {
	cache  vector.DictionaryCache[*simd.Padded]
	padded simd.Padded
}

// of returns nil unless v has a dictionary whose entries are all short strings.
func (p *paddedEntries) of(v *vector.Vector) *simd.Padded {
	padded, _ := p.cache.Get(v, func(dictionary *vector.Vector) *simd.Padded {
		if dictionary.InWords || dictionary.Len > 1<<16 {
			return nil
		}
		longest := dictionary.LongestString()
		if longest > simd.MaxPaddedLength {
			return nil
		}
		p.padded.Set(dictionary.Strings, longest)
		return &p.padded
	})
	return padded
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
