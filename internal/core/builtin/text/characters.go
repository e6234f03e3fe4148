package text

import (
	"encoding/binary"
	"math/bits"
	"unicode/utf8"
	"unsafe"

	"github.com/penstockdb/penstock/internal/core/simd"
)

// Text is valid UTF-8, so its characters are the bytes that do not continue another. These loops take eight at a time.

const highBits = 0x8080808080808080

// asBytes shows s without a copy, for a callee that only reads it.
func asBytes(s string) []byte { return unsafe.Slice(unsafe.StringData(s), len(s)) }

func continuationsIn(word uint64) int { return bits.OnesCount64(word &^ (word << 1) & highBits) }

func startsIn8(s string) int { return 8 - continuationsIn(binary.LittleEndian.Uint64(asBytes(s))) }

// countChars reads the last word so that it overlaps the one before, and shifts out what has been counted. A loop over the last
// bytes would end after a different number of rounds for each string, which the processor cannot predict.
func countChars(s string) int {
	b, n := asBytes(s), len(s)
	switch {
	case n >= 8:
		continuing, at := 0, 0
		for ; at+8 < n; at += 8 {
			continuing += continuationsIn(binary.LittleEndian.Uint64(b[at:]))
		}
		return n - continuing - continuationsIn(binary.LittleEndian.Uint64(b[n-8:])>>(8*(at+8-n)))
	case n >= 4:
		first, last := uint64(binary.LittleEndian.Uint32(b)), uint64(binary.LittleEndian.Uint32(b[n-4:]))
		return n - continuationsIn(first|last<<(8*(n-4)))
	case n > 0:
		// The first byte always starts a character.
		return n - continuationsIn(uint64(b[n/2])<<(8*(n/2))|uint64(b[n-1])<<(8*(n-1)))
	}
	return 0
}

// skipChars returns the offset after the first n characters, or the length of s.
func skipChars(s string, n int) (offset int) {
	if n >= len(s) {
		return len(s)
	}
	for ; n >= 8 && offset+8 <= len(s); offset += 8 {
		n -= startsIn8(s[offset:])
	}
	for ; offset < len(s); offset++ {
		if utf8.RuneStart(s[offset]) {
			n--
			if n < 0 {
				break
			}
		}
	}
	return offset
}

// lastChars returns the offset of the last n characters, or 0.
func lastChars(s string, n int) int {
	offset := len(s)
	for n > 0 && offset > 0 {
		offset--
		if utf8.RuneStart(s[offset]) {
			n--
		}
	}
	return offset
}

func isASCII(s string) bool { return simd.ASCIIPrefix(asBytes(s)) == len(s) }

// replaceByte appends s with one byte in the place of another.
func replaceByte(dst []byte, s string, old, replacement byte) []byte {
	const ones = highBits >> 7
	for ; len(s) >= 8; s = s[8:] {
		word := binary.LittleEndian.Uint64(asBytes(s))
		differences := word ^ uint64(old)*ones
		equal := ^((differences&^highBits + (highBits - ones)) | differences) & highBits >> 7
		dst = binary.LittleEndian.AppendUint64(dst, word^equal*uint64(old^replacement))
	}
	for _, c := range asBytes(s) {
		if c == old {
			c = replacement
		}
		dst = append(dst, c)
	}
	return dst
}

func isLetter(c byte) bool { return c|0x20-'a' < 26 }

func isDigit(c byte) bool { return c-'0' < 10 }

const whitespace = " \t\n\r\v\f"

// unit is what the positions in a string count: characters in text, bytes in a bytea.
type unit bool

const (
	inChars unit = false
	inBytes unit = true
)

func (u unit) count(s string) int {
	if u == inBytes {
		return len(s)
	}
	return countChars(s)
}

func (u unit) skip(s string, n int) int {
	if u == inBytes {
		return min(max(n, 0), len(s))
	}
	return skipChars(s, n)
}
