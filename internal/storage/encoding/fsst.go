package encoding

import (
	"encoding/binary"
	"slices"
	"unsafe"
)

// Text is compressed in the manner of FSST (Boncz, Neumann and Leis): each byte of the result stands for one of 255 symbols
// of up to 8 bytes, or says that the next byte stands for itself.
const (
	escape         = 255
	maxSymbolBytes = 8
)

// symbolTable has the bytes of each code, as a little-endian word, and their number.
type symbolTable struct {
	words   [256]uint64
	lengths [256]uint8
}

// decode writes the text of some codes to dst, whose last maxSymbolBytes are spare.
func (t *symbolTable) decode(dst, codes []byte) {
	out, end, base := 0, len(dst)-maxSymbolBytes, unsafe.Pointer(unsafe.SliceData(dst))
	put := func(code byte) {
		*(*uint64)(unsafe.Add(base, out)) = t.words[code]
		out += int(t.lengths[code])
	}
	for len(codes) > 0 && out < end {
		// Eight codes without an escape need no test between them.
		for len(codes) >= 8 && out+8*maxSymbolBytes <= end && !hasEscape(binary.LittleEndian.Uint64(codes)) {
			put(codes[0])
			put(codes[1])
			put(codes[2])
			put(codes[3])
			put(codes[4])
			put(codes[5])
			put(codes[6])
			put(codes[7])
			codes = codes[8:]
		}
		for len(codes) > 0 && out < end {
			code := codes[0]
			put(code)
			codes = codes[1:]
			if code == escape && len(codes) > 0 {
				dst[out-1], codes = codes[0], codes[1:]
				break
			}
		}
	}
}

// hasEscape reports whether any byte of a word has all its bits set.
func hasEscape(codes uint64) bool { return (^codes-0x0101010101010101)&codes&0x8080808080808080 != 0 }

func (w *writer) writeSymbols(t *symbolTable) {
	w.aligned(slices.Clone(unsafe.Slice((*byte)(unsafe.Pointer(t)), unsafe.Sizeof(*t))))
}

func (p *parser) symbols() *symbolTable {
	t := &As[symbolTable](p.aligned(int(unsafe.Sizeof(symbolTable{}))))[0]
	p.require(t.lengths[escape] == 1 && slices.Max(t.lengths[:]) <= maxSymbolBytes)
	return t
}
