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
	out, read := t.decodeGroups(dst, codes)
	for end := len(dst) - maxSymbolBytes; read < len(codes) && out < end; read++ {
		code := codes[read]
		binary.LittleEndian.PutUint64(dst[out:], t.words[code])
		out += int(t.lengths[code])
		if code == escape && read+1 < len(codes) {
			read++
			dst[out-1] = codes[read]
		}
	}
}

func (w *writer) writeSymbols(t *symbolTable) {
	w.aligned(slices.Clone(unsafe.Slice((*byte)(unsafe.Pointer(t)), unsafe.Sizeof(*t))))
}

func (p *parser) symbols() *symbolTable {
	t := &As[symbolTable](p.aligned(int(unsafe.Sizeof(symbolTable{}))))[0]
	p.require(t.lengths[escape] == 1 && slices.Max(t.lengths[:]) <= maxSymbolBytes)
	return t
}
