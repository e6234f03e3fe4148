package encoding

import (
	"math/bits"

	"github.com/penstockdb/penstock/internal/core/stringset"
	"github.com/penstockdb/penstock/internal/core/vector"
)

// texts is a list of strings, which lie end to end.
type texts struct {
	n       int
	offsets ints
	// The bytes are in text, or else compressed.
	text       string
	compressed *compressedText
}

// compressedText is cut into blocks of a few strings. A block is the least that can be decoded.
type compressedText struct {
	symbols *symbolTable
	// shift turns the place of a string into the number of its block, and starts that into an offset in codes.
	shift  int
	starts ints
	codes  []byte
	cached cacheSlot
}

const (
	// minCompressedBytes is the least text that is worth a table of symbols.
	minCompressedBytes = 16 << 10
	// maxCompressedShare is the most that compression may leave, to be worth the decoding.
	maxCompressedShare = 0.75
	// blockBytes is about the size of a block's text.
	blockBytes    = 192
	maxBlockShift = 5
)

// writeTexts encodes strings, which must not change before the writer finishes.
func (w *writer) writeTexts(list *stringset.List, compress bool) {
	text, offsets := list.Bytes(), list.Offsets()
	w.writeInts(offsets)
	if compress && len(text) >= minCompressedBytes {
		c := compressors.Get().(*compressor)
		defer compressors.Put(c)
		if c.train(text) <= maxCompressedShare {
			w.writeCompressed(c, text, offsets)
			return
		}
	}
	w.ints(0)
	w.bytes(text)
}

func (w *writer) writeCompressed(c *compressor, text []byte, offsets []int64) {
	n := len(offsets) - 1
	shift := min(max(bits.Len(uint(blockBytes*n/len(text)))-1, 0), maxBlockShift)
	bounds := make([]int64, 0, n>>shift+2)
	for first := 0; first < n; first += 1 << shift {
		bounds = append(bounds, offsets[first])
	}
	codes, starts := c.compress(text, append(bounds, offsets[n]))
	w.ints(shift + 1)
	w.writeSymbols(&c.symbolTable)
	w.writeInts(starts)
	w.bytes(codes)
}

func (p *parser) texts(n int) *texts {
	offsets, size := p.offsets(n)
	t := &texts{n: n, offsets: offsets}
	shift := p.upTo(maxBlockShift+1) - 1
	if shift < 0 {
		t.text = vector.AsString(p.bytes(size))
		return t
	}
	c := &compressedText{shift: shift, symbols: p.symbols()}
	starts, codes := p.offsets((n + 1<<shift - 1) >> shift)
	c.starts, c.codes, t.compressed = starts, p.bytes(codes), c
	p.require(size <= maxSymbolBytes*codes)
	return t
}

// size is the length of all the strings.
func (t *texts) size() int { return int(t.offsets.at(t.n)) }

// decode returns the text of the blocks that hold the given rows, and the offset at which that text starts. It reuses buffer
// if that is large enough.
func (t *texts) decode(buffer []byte, rows Span) (text []byte, start int64) {
	c := t.compressed
	from, to := rows.First>>c.shift, (rows.First+rows.Len-1)>>c.shift+1
	start = t.offsets.at(from << c.shift)
	size := int(t.offsets.at(min(to<<c.shift, t.n)) - start)
	buffer = vector.Resize(buffer, size+maxSymbolBytes)
	c.symbols.decode(buffer, c.codes[c.starts.at(from):c.starts.at(to)])
	return buffer[:size], start
}

// expanded returns the same strings without compression.
func (t *texts) expanded() *texts {
	if t.compressed == nil || t.n == 0 {
		return t
	}
	text, _ := t.decode(nil, Span{Len: t.n})
	return &texts{n: t.n, offsets: t.offsets, text: vector.AsString(text)}
}

func (t *texts) at(i int) string {
	if t.compressed == nil {
		return t.text[t.offsets.at(i):t.offsets.at(i+1)]
	}
	text, start := t.decode(nil, Span{First: i, Len: 1})
	return vector.AsString(text[t.offsets.at(i)-start : t.offsets.at(i+1)-start])
}

func (t *texts) read(r *Reader, rows Span) {
	r.out.Reset(r.t, rows.Len)
	if rows.Len == 0 {
		return
	}
	all, c := rows.covering(), t.compressed
	if c == nil {
		t.cut(r, rows, t.text, 0)
		return
	}
	if plain := r.cache.get(&c.cached, min(all.Len, rows.Len<<c.shift), t); plain != nil {
		plain.cut(r, rows, plain.text, 0)
	} else if all.Len <= 2*rows.Len {
		text, start := t.decode(nil, all)
		t.cut(r, rows, vector.AsString(text), start)
	} else {
		t.readScattered(r, rows)
	}
}

// cut fills the strings of r.out from a part of the text that begins at some offset.
func (t *texts) cut(r *Reader, rows Span, text string, start int64) {
	dst, all := r.out.Strings[:rows.Len], rows.covering()
	if all.Len > 2*denseShare*rows.Len {
		for i := range dst {
			dst[i] = text[t.offsets.at(rows.Row(i))-start : t.offsets.at(rows.Row(i)+1)-start]
		}
		return
	}
	offsets := r.readOffsets(t.offsets, all)
	if rows.Offsets == nil {
		from := offsets[0] - start
		for i, end := range offsets[1:][:len(dst)] {
			dst[i], from = text[from:end-start], end-start
		}
		return
	}
	for i, row := range rows.Offsets[:len(dst)] {
		row -= rows.Offsets[0]
		dst[i] = text[offsets[row]-start : offsets[row+1]-start]
	}
}

// readScattered decodes only the blocks that have one of the rows, and keeps only those rows.
func (t *texts) readScattered(r *Reader, rows Span) {
	block, start := -1, int64(0)
	for i := range rows.Len {
		row := rows.Row(i)
		if row>>t.compressed.shift != block {
			block = row >> t.compressed.shift
			r.bytes, start = t.decode(r.bytes, Span{First: row, Len: 1})
		}
		r.out.SetBytes(i, r.bytes[t.offsets.at(row)-start:t.offsets.at(row+1)-start])
	}
}

func (t *texts) expandedSize() (rows, bytes int) { return t.n, t.size() }
