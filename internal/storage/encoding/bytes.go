package encoding

import (
	"encoding/binary"
	"errors"
	"unsafe"

	"github.com/penstockdb/penstock/internal/core/vector"
)

// As reinterprets aligned, little-endian memory.
func As[T, U any](s []U) []T {
	var t T
	var u U
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(s))), uintptr(len(s))*unsafe.Sizeof(u)/unsafe.Sizeof(t))
}

// Padded rounds a size up to whole words.
func Padded(size int) int { return (size + 7) &^ 7 }

// Aligned allocates memory that can be read as words. Its size is rounded up to them.
func Aligned(size int) []byte { return As[byte](make([]uint64, Padded(size)/8)) }

// overread is how far past the end of packed bits the unpacking loops may load.
const overread = 16

// writer lays out a chunk as varints and sections of bytes.
type writer struct {
	// pieces precede last. A large section is a piece of its own, so that it is copied only once.
	pieces [][]byte
	last   []byte
	// size is the length so far, and leastSize what the chunk must reach for the sake of overread.
	size, leastSize int
	// borrowed goes back to the pool once the chunk is finished.
	borrowed [][]int64
}

// scratch returns n words with arbitrary contents, which are valid until finish.
func (w *writer) scratch(n int) []int64 {
	words := vector.PooledWords.Take(n)
	w.borrowed = append(w.borrowed, words)
	return words
}

func (w *writer) int64(n int64) {
	before := len(w.last)
	w.last = binary.AppendVarint(w.last, n)
	w.size += len(w.last) - before
}

func (w *writer) ints(ns ...int) {
	for _, n := range ns {
		w.int64(int64(n))
	}
}

// bytes appends a section, which must not change before finish.
func (w *writer) bytes(b []byte) {
	const large = 1024
	w.size += len(b)
	if len(b) < large {
		w.last = append(w.last, b...)
	} else {
		w.pieces, w.last = append(w.pieces, w.last, b), nil
	}
}

// aligned appends a section that starts at a multiple of 8.
func (w *writer) aligned(b []byte) {
	var zeros [8]byte
	w.bytes(zeros[:Padded(w.size)-w.size])
	w.bytes(b)
}

func (w *writer) finish() []byte {
	data, at := Aligned(max(w.size, w.leastSize)), 0
	for _, piece := range w.pieces {
		at += copy(data[at:], piece)
	}
	copy(data[at:], w.last)
	for _, words := range w.borrowed {
		vector.PooledWords.Give(words)
	}
	return data
}

// ErrMalformed says that some bytes are not a chunk of the type and length that they were said to be.
var ErrMalformed = errors.New("its encoding makes no sense")

// parser reads what a writer wrote. What it cannot read, it reports by a panic with ErrMalformed, which Parse recovers.
type parser struct {
	data []byte
	at   int
	// inDocuments bounds the depth, which otherwise only the type does.
	inDocuments bool
}

func (p *parser) require(condition bool) {
	if !condition {
		panic(ErrMalformed)
	}
}

func (p *parser) int64() int64 {
	n, size := binary.Varint(p.data[p.at:])
	p.require(size > 0)
	p.at += size
	return n
}

// upTo reads a number from 0 to most.
func (p *parser) upTo(most int) int {
	n := p.int64()
	p.require(n >= 0 && n <= int64(most))
	return int(n)
}

func (p *parser) bytes(size int) []byte {
	p.require(size <= len(p.data)-p.at)
	p.at += size
	return p.data[p.at-size : p.at]
}

func (p *parser) aligned(size int) []byte {
	p.bytes(Padded(p.at) - p.at)
	return p.bytes(size)
}
