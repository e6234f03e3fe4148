package encoding

import (
	"math"
	"slices"
	"strings"

	"github.com/penstockdb/penstock/internal/core/stringset"
	"github.com/penstockdb/penstock/internal/core/types"
	"github.com/penstockdb/penstock/internal/core/vector"
)

const (
	// maxEntries is the size at which a dictionary is given up.
	maxEntries = 15 * vector.BatchSize
	// minDictionaryRows is the smallest chunk that is worth a dictionary.
	minDictionaryRows = 32
	// Once a dictionary has saved maxSaved bytes it is kept, however many rows have an entry of their own.
	maxSaved = 4 << 20

	nullCode    = math.MaxUint16
	unknownCode = math.MaxUint16 - 1
)

// stringBuilder collects strings as dictionary codes and, once there are too many, as they are.
type stringBuilder struct {
	t           types.Type
	rows, nulls int
	// bytes is the length of all the rows' strings, as far as they have been taken as codes.
	bytes int

	entries stringset.Set
	codes   []uint16
	// translation has the code for each entry of the dictionary that the last batch came with.
	translated  *vector.Vector
	translation []uint16

	isPlain bool
	plain   stringset.List
	valid   vector.Bitmap
}

func (b *stringBuilder) Size() int64 {
	return int64(len(b.entries.Bytes()) + len(b.plain.Bytes()) + 8*b.rows)
}

func (b *stringBuilder) savesMuch() bool {
	return !b.isPlain && b.bytes-len(b.entries.Bytes()) > maxSaved
}

func (b *stringBuilder) MustEnd() bool {
	return b.savesMuch() && b.entries.Len()+vector.BatchSize > maxEntries
}

func (b *stringBuilder) Append(v *vector.Vector) {
	if !b.isPlain {
		b.bytes += v.StringBytes()
	}
	if dictionary := v.Dictionary(); dictionary != nil && dictionary.Len <= 2*maxEntries && !b.isPlain &&
		b.entries.Len()+min(v.Len, dictionary.Len) <= maxEntries {
		b.appendCodes(dictionary, v.Index)
		return
	}
	for i, s := range v.Flat().Strings[:v.Len] {
		if !b.isPlain && b.entries.Len() == maxEntries {
			b.makePlain()
		}
		switch null := v.IsNull(i); {
		case b.isPlain:
			b.addPlain(s, null)
		case null:
			b.codes = append(b.codes, nullCode)
		default:
			b.codes = append(b.codes, uint16(b.entries.Intern(s)))
		}
	}
	b.rows += v.Len
	if v.Valid != nil {
		b.nulls += v.Len - v.Valid.Count(v.Len)
	}
}

// appendCodes hashes each entry of the source's dictionary once, not each row.
func (b *stringBuilder) appendCodes(dictionary *vector.Vector, index []uint32) {
	if b.translated != dictionary {
		b.translated, b.translation = dictionary, vector.Resize(b.translation, dictionary.Len)
		vector.Fill(b.translation, unknownCode)
	}
	b.codes = vector.Grow(b.codes, b.rows+len(index))
	codes := b.codes[b.rows:]
	for i, entry := range index {
		code := b.translation[entry]
		if code >= unknownCode {
			code = nullCode
			if dictionary.IsNull(int(entry)) {
				b.nulls++
			} else {
				code = uint16(b.entries.Intern(dictionary.Strings[entry]))
			}
			b.translation[entry] = code
		}
		codes[i] = code
	}
	b.rows += len(index)
}

func (b *stringBuilder) addPlain(s string, null bool) {
	row := b.plain.Len()
	if row&63 == 0 {
		b.valid = append(b.valid, math.MaxUint64)
	}
	if null {
		s = ""
		b.valid.Clear(row)
	}
	b.plain.Add(s)
}

func (b *stringBuilder) makePlain() {
	b.isPlain = true
	for _, code := range b.codes {
		if code == nullCode {
			b.addPlain("", true)
		} else {
			b.addPlain(b.entries.At(int(code)), false)
		}
	}
}

func (b *stringBuilder) encode(w *writer, options Options) Summary {
	s := Summary{Nulls: b.nulls}
	if b.savesMuch() || !b.isPlain && b.rows >= minDictionaryRows && 2*b.entries.Len() <= b.rows {
		s.describeStrings(b.t, &b.entries.List, nil, options)
		s.BuiltSize = 8*b.rows + len(b.entries.Bytes())
		b.encodeDictionary(w, options)
		return s
	}
	if !b.isPlain {
		b.makePlain()
	}
	s.describeStrings(b.t, &b.plain, b.valid, options)
	s.BuiltSize = 8*b.rows + len(b.plain.Bytes())
	if b.t.Is(types.KindJSONB) && options.Compress {
		if paths := frequentPaths(&b.plain); paths != nil {
			w.header(documentsForm, b.nulls, b.valid)
			s.Paths = w.writeDocuments(&b.plain, paths, options)
			return s
		}
	}
	w.header(stringsForm, b.nulls, b.valid)
	w.writeTexts(&b.plain, options.Compress)
	return s
}

func (b *stringBuilder) encodeDictionary(w *writer, options Options) {
	n, entries := b.entries.Len(), &b.entries.List
	order := make([]int, n)
	for i := range order {
		order[i] = i
	}
	// In sorted order, segments with the same values have the same codes, and a scan need not translate them.
	if n <= maxSharedChunkEntries && options.Lasting {
		slices.SortFunc(order, func(i, j int) int { return strings.Compare(b.entries.At(i), b.entries.At(j)) })
		entries = &b.plain
		for _, old := range order {
			entries.Add(b.entries.At(old))
		}
	}
	recode, codes := make([]int64, n+1), w.scratch(b.rows)
	for code, old := range append(order, n) {
		recode[old] = int64(code)
	}
	for i, code := range b.codes {
		codes[i] = recode[min(int(code), n)]
	}
	w.header(dictionaryForm, 0, nil)
	w.ints(n, min(b.nulls, 1))
	w.writeInts(codes)
	w.writeTexts(entries, options.Compress)
}

func (b *stringBuilder) clear() {
	b.entries.Clear()
	b.plain.Clear()
	b.rows, b.nulls, b.bytes, b.isPlain, b.translated = 0, 0, 0, false, nil
	b.codes, b.valid = b.codes[:0], b.valid[:0]
}

// maxBoundBytes is the longest value that a chunk keeps as its least or greatest.
const maxBoundBytes = 128

// describeStrings sets the bounds and the sketch from some strings, of which those in valid count.
func (s *Summary) describeStrings(t types.Type, list *stringset.List, valid vector.Bitmap, options Options) {
	var compare func(a, b string) int
	switch {
	case t.IsPlain():
		compare = strings.Compare
	case t.Is(types.KindNumeric) || t.Is(types.KindBpchar) || t.Is(types.KindInterval) || t.Is(types.KindOther) && t.Comparable():
		compare = func(a, b string) int { return types.Compare(t, types.BytesValue(a), types.BytesValue(b)) }
	}
	if options.Lasting {
		s.Sketch = new(Sketch)
	}
	var lo, hi string
	found := false
	for i := range list.Len() {
		if valid != nil && !valid.Has(i) {
			continue
		}
		value := list.At(i)
		if s.Sketch != nil {
			s.Sketch.addString(value)
		}
		switch {
		case compare == nil:
		case !found:
			lo, hi, found = value, value, true
		case compare(value, lo) < 0:
			lo = value
		case compare(value, hi) > 0:
			hi = value
		}
	}
	s.HasBounds = found && len(lo) <= maxBoundBytes && len(hi) <= maxBoundBytes
	if s.HasBounds {
		s.Min, s.Max = types.BytesValue(strings.Clone(lo)), types.BytesValue(strings.Clone(hi))
	}
}
