package codec

import (
	"encoding/binary"
	"strings"
	"unicode/utf8"
	"unsafe"

	"github.com/penstockdb/penstock/internal/core/simd"
	"github.com/penstockdb/penstock/internal/core/sqlerr"
	"github.com/penstockdb/penstock/internal/core/vector"
)

// CheckText refuses a Go string that SQL text cannot hold.
func CheckText(s string) error {
	if isPlainASCII(s) || utf8.ValidString(s) && strings.IndexByte(s, 0) < 0 {
		return nil
	}
	return sqlerr.New(sqlerr.CharacterNotInRepertoire, "a string holds a zero byte or is not valid UTF-8").
		WithHint("Cut strings between runes, and use []byte for binary data.")
}

// isPlainASCII reports whether every byte is from 1 to 127. Most strings are short, so it reads words that
// overlap rather than loop over a tail.
func isPlainASCII(s string) bool {
	const ones, highs = 0x0101010101010101, 0x8080808080808080
	b, n := unsafe.Slice(unsafe.StringData(s), len(s)), len(s)
	var word, seen uint64
	switch {
	case n == 0:
		return true
	case n < 4:
		word = ones<<24&(1<<64-1) | uint64(b[0]) | uint64(b[n/2])<<8 | uint64(b[n-1])<<16
	case n < 8:
		word = uint64(binary.LittleEndian.Uint32(b)) | uint64(binary.LittleEndian.Uint32(b[n-4:]))<<32
	default:
		for i := 0; i < n-8; i += 8 {
			word = binary.LittleEndian.Uint64(b[i:])
			seen |= word | (word - ones)
		}
		word = binary.LittleEndian.Uint64(b[n-8:])
	}
	return (seen|word|(word-ones))&highs == 0
}

// checkTexts is CheckText for the rows of a flat vector.
func checkTexts(v *vector.Vector) error {
	for i, s := range v.Strings {
		if !isPlainASCII(s) && !v.IsNull(i) {
			if err := CheckText(s); err != nil {
				return err
			}
		}
	}
	return nil
}

// prefetchedStrings is how many strings are asked for at once, which is about as many loads as a core can have in flight.
const prefetchedStrings = 16

// copyStrings stores a copy of each string.
func copyStrings(texts []string, to cells, arena *vector.Arena) {
	for i, prefetched := 0, 0; i < len(texts); {
		// The strings that a filter or a join has picked lie far apart, and each would miss the cache in turn.
		if ahead := min(i+2*prefetchedStrings, len(texts)); ahead >= prefetched+prefetchedStrings || ahead == len(texts) {
			simd.PrefetchStrings(texts[max(i, prefetched):ahead], 0)
			prefetched = ahead
		}
		run, n := arena.CopyRun(texts[i:])
		for end := i + n; i < end; i++ {
			*(*string)(to.at(i)), run = run[:len(texts[i])], run[len(texts[i]):]
		}
	}
}

// maxCopiedEntries bounds the dictionaries that are copied whole. A larger one seldom repeats, and would leave the cache.
const maxCopiedEntries = 1 << 14

// loadEntries stores the rows of a dictionary vector without a copy for each, and reports whether v suits that.
func (c *Codec) loadEntries(v *vector.Vector, to cells) bool {
	if dictionary := v.Dictionary(); dictionary == nil || dictionary.Len > maxCopiedEntries {
		return false
	}
	entries, ok := c.copies.Get(v, func(dictionary *vector.Vector) []string {
		if dictionary.StringBytes() > vector.BatchBytes {
			return nil
		}
		copies := make([]string, dictionary.Len)
		copyStrings(dictionary.Strings[:dictionary.Len], cellsOf(copies, 0), new(vector.Arena))
		return copies
	})
	if !ok || entries == nil {
		return false
	}
	for i, entry := range v.Index[:v.Len] {
		*(*string)(to.at(i)) = entries[entry]
	}
	if v.MayHaveNulls() {
		v.Flat()
	}
	markNulls[string](v, to, c.validAt)
	return true
}
