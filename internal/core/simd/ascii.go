package simd

import (
	"encoding/binary"
	"math/bits"
)

const (
	highBits = 0x8080808080808080
	// byteBlock is the number of bytes that a loop over text takes in a step.
	byteBlock = 32
	// maxFlippedBytes bounds the time in the assembly, which cannot be preempted.
	maxFlippedBytes = 1 << 20
)

// ASCIIPrefix counts the bytes before the first that is not ASCII.
func ASCIIPrefix(text []byte) int {
	at := 0
	for ; at+byteBlock <= len(text); at += byteBlock {
		b := (*[byteBlock]byte)(text[at:])
		if (binary.LittleEndian.Uint64(b[:])|binary.LittleEndian.Uint64(b[8:])|
			binary.LittleEndian.Uint64(b[16:])|binary.LittleEndian.Uint64(b[24:]))&highBits != 0 {
			break
		}
	}
	for ; at+8 <= len(text); at += 8 {
		if high := binary.LittleEndian.Uint64(text[at:]) & highBits; high != 0 {
			return at + bits.TrailingZeros64(high)/8
		}
	}
	for at < len(text) && text[at] < 0x80 {
		at++
	}
	return at
}

// FlipCase sets dst to a text with the other case for the 26 letters that start at first, and reports whether it is all ASCII.
// The two may be the same slice.
func FlipCase(dst, text []byte, first byte) (allASCII bool) {
	dst, allASCII = dst[:len(text)], true
	for hasAVX2 && len(text) >= byteBlock {
		n := min(len(text)&^(byteBlock-1), maxFlippedBytes)
		allASCII = flipCaseAVX2(&dst[0], &text[0], n, first) && allASCII
		dst, text = dst[n:], text[n:]
	}
	return flipCaseGo(dst, text, first) && allASCII
}

func flipCaseGo(dst, text []byte, first byte) (allASCII bool) {
	const ones = highBits >> 7
	low, high, seen := uint64(0x80-first)*ones, uint64(0x80-first-26)*ones, uint64(0)
	for len(text) >= 8 && len(dst) >= 8 {
		word := binary.LittleEndian.Uint64(text)
		ascii := word &^ highBits
		letters := (ascii + low) &^ (ascii + high) &^ word & highBits
		binary.LittleEndian.PutUint64(dst, word^letters>>2)
		text, dst, seen = text[8:], dst[8:], seen|word
	}
	for i, c := range text {
		seen |= uint64(c)
		if c-first < 26 {
			c ^= 0x20
		}
		dst[i] = c
	}
	return seen&highBits == 0
}
