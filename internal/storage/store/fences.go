package store

import (
	"slices"
	"sort"
	"strings"

	"github.com/penstockdb/penstock/internal/core/stringset"
)

// fences narrows the search of an order, so that few keys have to be decoded. Its first word is the length of the prefix that all
// the keys share. The others have, for every fenceRows-th key in order, the eight bytes after that prefix.
type fences []uint64

const fenceRows = 32

func fenceWords(rows int) int { return 1 + (rows+fenceRows-1)/fenceRows }

// newFences takes keys that are valid only until the next call.
func newFences(rows int, keyAt func(place int) string) fences {
	first := strings.Clone(keyAt(0))
	shared, last := 0, keyAt(rows-1)
	for shared < min(len(first), len(last)) && first[shared] == last[shared] {
		shared++
	}
	f := append(make(fences, 0, fenceWords(rows)), uint64(shared))
	for place := 0; place < rows; place += fenceRows {
		f = append(f, stringset.LeadingWord(keyAt(place)[shared:]))
	}
	return f
}

// around returns two places: the keys before the one are less than key, and those from the other on are greater. first is
// the least key of the order.
func (f fences) around(key, first string, rows int) (from, to int) {
	shared, words := int(f[0]), f[1:]
	if len(key) < shared || key[:shared] != first[:shared] {
		return 0, rows
	}
	word := stringset.LeadingWord(key[shared:])
	less, _ := slices.BinarySearch(words, word)
	end := less
	if less < len(words) && words[less] == word {
		end += sort.Search(len(words)-less, func(i int) bool { return words[less+i] > word })
	}
	return max(less-1, 0) * fenceRows, min(end*fenceRows, rows)
}
