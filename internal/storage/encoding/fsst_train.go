package encoding

import (
	"cmp"
	"slices"

	"github.com/penstockdb/penstock/internal/core/lists"
)

type symbol struct {
	word   uint64
	length int
}

func (s symbol) followedBy(next symbol) symbol {
	return symbol{s.word | next.word<<(8*s.length), min(s.length+next.length, maxSymbolBytes)}
}

// train chooses the symbols for a text, and returns the share of its size that they leave of a sample.
// Each round compresses the sample, and keeps the symbols and the pairs of them that covered the most.
func (c *compressor) train(text []byte) (share float64) {
	const rounds, pieces, pieceBytes = 5, 64, 256
	if looksRandom(text) {
		return 1
	}
	c.setSymbols(nil)
	for round := range rounds + 1 {
		taken, given := 0, 0
		// The first rounds, which find the short symbols, make do with a part of the sample.
		for piece := 0; piece < pieces; piece += max(1, 4-round) {
			sample := text[max(len(text)-pieceBytes, 0)*piece/(pieces-1):]
			sample = sample[:min(len(sample), pieceBytes)]
			taken, given = taken+len(sample), given+c.count(sample, round < rounds)
		}
		share = float64(given) / float64(taken)
		c.setSymbols(c.candidates())
	}
	return share
}

// looksRandom reports whether some stretches of a text each have about as many different bytes as chance would give them, as
// digests and images do. That spares the training.
func looksRandom(text []byte) bool {
	const stretches, stretchBytes, leastDifferent = 4, 512, 200
	for i := range stretches {
		var seen [256]bool
		different := 0
		for _, b := range text[(len(text)-stretchBytes)*i/(stretches-1):][:stretchBytes] {
			if !seen[b] {
				seen[b] = true
				different++
			}
		}
		if different < leastDifferent {
			return false
		}
	}
	return true
}

// count compresses a sample only to count its tokens and, if asked, their pairs. It returns the size of the result.
func (c *compressor) count(sample []byte, withPairs bool) (size int) {
	for previous := -1; len(sample) > 0; size++ {
		found, first := c.matchWithin(wordAt(sample, 0), len(sample)), 256+int(sample[0])
		token := int(byte(found))
		if token == escape {
			token = first
			size++
		} else if found>>8 > 1 {
			c.tokenCounts[first]++
		}
		c.tokenCounts[token]++
		if previous >= 0 && withPairs {
			c.countPair(previous, token)
			if found>>8 > 1 {
				c.countPair(previous, first)
			}
		}
		previous, sample = token, sample[found>>8:]
	}
	return size
}

func (c *compressor) countPair(first, second int) {
	pair := first*tokens + second
	if c.pairCounts[pair] == 0 {
		c.pairs = append(c.pairs, int32(pair))
	}
	c.pairCounts[pair]++
}

// candidates returns what was counted, with what would cover the most text first, and resets the counts.
func (c *compressor) candidates() []symbol {
	// A single byte without a symbol costs two, and a pair that was seen only a few times is chance.
	const singleWeight, leastPairs = 8, 3
	symbolOf := func(token int) symbol {
		if token >= 256 {
			return symbol{uint64(token - 256), 1}
		}
		return symbol{c.words[token], int(c.lengths[token])}
	}
	gains := make(map[symbol]int, 2*tokens)
	for token, count := range c.tokenCounts {
		if s := symbolOf(token); count > 0 && s.length == 1 {
			gains[s] += count * singleWeight
		} else if count > 0 {
			gains[s] += count * s.length
		}
	}
	for _, pair := range c.pairs {
		first, count := symbolOf(int(pair/tokens)), int(c.pairCounts[pair])
		if count >= leastPairs && first.length < maxSymbolBytes {
			both := first.followedBy(symbolOf(int(pair % tokens)))
			gains[both] += count * both.length
		}
		c.pairCounts[pair] = 0
	}
	c.tokenCounts, c.pairs = [tokens]int{}, c.pairs[:0]
	type candidate struct {
		symbol
		gain int
	}
	ranked := make([]candidate, 0, len(gains))
	for s, gain := range gains {
		ranked = append(ranked, candidate{s, gain})
	}
	slices.SortFunc(ranked, func(a, b candidate) int {
		return cmp.Or(b.gain-a.gain, cmp.Compare(a.word, b.word), a.length-b.length)
	})
	return lists.Map(ranked, func(c candidate) symbol { return c.symbol })
}
