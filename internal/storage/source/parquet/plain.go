package parquet

import (
	"bytes"
	"encoding/binary"
	"unicode/utf8"

	"github.com/penstockdb/penstock/internal/core/simd"
	"github.com/penstockdb/penstock/internal/core/sqlerr"
	"github.com/penstockdb/penstock/internal/core/types"
	"github.com/penstockdb/penstock/internal/core/vector"
)

// picks names some values of a page, in ascending order: count values from first on or, if there are
// offsets, first plus each of those.
type picks struct {
	first, count int
	offsets      []uint32
}

// end is the number after the last value picked. There is at least one.
func (p picks) end() int {
	if p.offsets != nil {
		return p.first + int(p.offsets[p.count-1]) + 1
	}
	return p.first + p.count
}

// plainValues picks values in the PLAIN encoding.
type plainValues struct {
	leaf *leaf
	data []byte
	// Values of varying length can only be walked: value number next starts at position.
	next, position int

	ends      []uint32
	picked    []byte
	raw       []string
	formatter *formatter
}

func (p *plainValues) open(data []byte) { p.data, p.next, p.position = data, 0, 0 }

// read stores the picked values at the start of a vector that the leaf has reset. It copies what it keeps.
func (p *plainValues) read(out *vector.Vector, want picks) error {
	l := p.leaf
	if want.count == 0 {
		return nil
	}
	if want.end()*l.width > len(p.data) {
		return errShortPage
	}
	if l.unformatted != nil {
		return p.readFormatted(out.Strings[:want.count], want)
	}
	if l.asWords {
		words := out.Words[:want.count]
		loadWords(words, p.data[:want.end()*l.width], l.width, want)
		if l.adjust != nil {
			return l.adjust(words)
		}
		return nil
	}
	if l.convert == nil {
		return p.loadStrings(out.Strings[:want.count], want)
	}
	p.raw = vector.Resize(p.raw, want.count)
	if err := p.loadStrings(p.raw, want); err != nil {
		return err
	}
	return l.convert(p.raw, out)
}

func (p *plainValues) readFormatted(dst []string, want picks) error {
	if p.formatter == nil {
		p.formatter = new(formatter)
	}
	text := p.leaf
	p.leaf = text.unformatted
	p.leaf.reset(&p.formatter.values, want.count)
	err := p.read(&p.formatter.values, want)
	p.leaf = text
	if err != nil {
		return err
	}
	return p.formatter.format(dst)
}

func loadWords(dst []int64, data []byte, width int, want picks) {
	switch width {
	case 8:
		widen(dst, littleEndian[int64](data), want)
	case 4:
		widen(dst, littleEndian[int32](data), want)
	default:
		widen(dst, data, want)
	}
}

func widen[T byte | int32 | int64](dst []int64, src []T, want picks) {
	if want.offsets != nil {
		dst = dst[:len(want.offsets)]
		for i, offset := range want.offsets {
			dst[i] = int64(src[want.first+int(offset)])
		}
		return
	}
	if words, ok := any(src).([]int64); ok {
		copy(dst, words[want.first:])
		return
	}
	for i, v := range src[want.first:][:len(dst)] {
		dst[i] = int64(v)
	}
}

// loadStrings copies the picked values into one new block, so that the page's memory can be used again.
func (p *plainValues) loadStrings(dst []string, want picks) error {
	p.ends = vector.Resize(p.ends, want.count)
	bytes, gap, err := p.locate(want)
	if err != nil {
		return err
	}
	block, start := string(bytes), uint32(0)
	for i, end := range p.ends {
		dst[i], start = block[start+gap:end], end
	}
	if p.leaf.isText() && !isPlainText(bytes, p.ends, gap) {
		for _, s := range dst {
			if err := types.CheckText(s); err != nil {
				return sqlerr.From(err).WithHint("read_parquet gives such a column as it is with types => 'name bytea'.")
			}
		}
	}
	return nil
}

// locate returns the picked values end to end, each after a gap of some bytes, and sets where they end.
func (p *plainValues) locate(want picks) (bytes []byte, gap uint32, err error) {
	if width := p.leaf.width; width > 0 {
		for i := range p.ends {
			p.ends[i] = uint32((i + 1) * width)
		}
		if want.offsets == nil {
			return p.data[want.first*width : want.end()*width], 0, nil
		}
		p.picked = p.picked[:0]
		for _, offset := range want.offsets {
			p.picked = append(p.picked, p.data[(want.first+int(offset))*width:][:width]...)
		}
		return p.picked, 0, nil
	}
	if want.offsets == nil {
		bytes, err = p.locateRun(want.first)
		return bytes, 4, err
	}
	p.picked = p.picked[:0]
	for i, offset := range want.offsets {
		if !p.skipTo(want.first + int(offset)) {
			return nil, 0, errShortPage
		}
		start := p.position + 4
		if !p.skipTo(p.next + 1) {
			return nil, 0, errShortPage
		}
		p.picked = append(p.picked, p.data[start:p.position]...)
		p.ends[i] = uint32(len(p.picked))
	}
	return p.picked, 0, nil
}

func (p *plainValues) locateRun(first int) ([]byte, error) {
	if !p.skipTo(first) {
		return nil, errShortPage
	}
	data, at := p.data[p.position:], 0
	for i := range p.ends {
		if at+4 > len(data) {
			return nil, errShortPage
		}
		at += 4 + int(binary.LittleEndian.Uint32(data[at:at+4]))
		p.ends[i] = uint32(at)
	}
	if at > len(data) {
		return nil, errShortPage
	}
	p.next, p.position = p.next+len(p.ends), p.position+at
	return data[:at], nil
}

func (p *plainValues) skipTo(value int) bool {
	data, at := p.data, p.position
	for range value - p.next {
		if at+4 > len(data) {
			return false
		}
		at += 4 + int(binary.LittleEndian.Uint32(data[at:at+4]))
	}
	p.next, p.position = value, at
	return at <= len(data)
}

// isPlainText is a quick test that values are UTF-8 without a zero byte. Each follows a gap that holds its length.
func isPlainText(values []byte, ends []uint32, gap uint32) bool {
	zeros, start := 0, uint32(0)
	for i := 0; gap > 0 && i < len(ends); i++ {
		length := ends[i] - start - gap
		if length-1 >= 127 { // else the gap is a byte of ASCII and three zeros
			if length&0x80808080 != 0 {
				return false
			}
			zeros += bytes.Count(values[start:start+gap], []byte{0}) - 3
		}
		zeros, start = zeros+3, ends[i]
	}
	return bytes.Count(values, []byte{0}) == zeros && (simd.ASCIIPrefix(values) == len(values) || gap > 0 && utf8.Valid(values))
}
