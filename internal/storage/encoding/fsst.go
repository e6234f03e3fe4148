package encoding

import (
	"cmp"
	"encoding/binary"
	"slices"
	"sync"
	"unsafe"

	"github.com/penstockdb/penstock/internal/core/lists"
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

type symbol struct {
	word   uint64
	length int
}

func (s symbol) followedBy(next symbol) symbol {
	return symbol{s.word | next.word<<(8*s.length), min(s.length+next.length, maxSymbolBytes)}
}

// A match is a code, and in its high byte how much text it takes.
type match = uint16

const escapeMatch match = 1<<8 | escape

// compressor finds the symbol with which a text begins: one of three bytes or more by a hash of the first three, or else a
// shorter one by the first two.
type compressor struct {
	symbolTable
	long   [1 << longSlotBits]longSymbol
	short  [1 << 16]match
	single [256]match

	// These serve train. A token is a code, or 256 plus a byte that was escaped.
	tokenCounts [tokens]int
	pairCounts  [tokens * tokens]uint16
	pairs       []int32
}

type longSymbol struct {
	word  uint64
	match match
	// ignored is the number of bits that the symbol lacks of a word.
	ignored uint8
}

const (
	longSlotBits = 11
	tokens       = 512
)

var compressors = sync.Pool{New: func() any { return new(compressor) }}

func longSlot(word uint64) uint32 { return uint32(word<<8) * 0x9e3779b1 >> (32 - longSlotBits) }

func (c *compressor) match(word uint64) match {
	long, found := &c.long[longSlot(word)], c.short[uint16(word)]
	longMatch := long.match
	if (word^long.word)<<(long.ignored&63) == 0 {
		found = longMatch
	}
	return found
}

// matchAt is match for a place that may be near the end of the text.
func (c *compressor) matchAt(text []byte) match {
	var padded [maxSymbolBytes]byte
	copy(padded[:], text)
	if found := c.match(binary.LittleEndian.Uint64(padded[:])); int(found>>8) <= len(text) {
		return found
	}
	return c.single[text[0]]
}

// compress appends the codes of a text.
func (c *compressor) compress(dst, text []byte) []byte {
	out := len(dst)
	dst = slices.Grow(dst, 2*len(text))[:out+2*len(text)]
	for at := 0; at < len(text); {
		var found match
		if at+maxSymbolBytes <= len(text) {
			found = c.match(binary.LittleEndian.Uint64(text[at:]))
		} else {
			found = c.matchAt(text[at:])
		}
		out, at = out+putCode(dst[out:out+2], found, text[at]), at+int(found>>8)
	}
	return dst[:out]
}

// compressTwo is compress for two texts. Each match waits for the length of the one before, so two take little longer than one.
func (c *compressor) compressTwo(first, second, a, b []byte) ([]byte, []byte) {
	i, j := len(first), len(second)
	first, second = slices.Grow(first, 2*len(a))[:i+2*len(a)], slices.Grow(second, 2*len(b))[:j+2*len(b)]
	x, y := 0, 0
	for x+maxSymbolBytes <= len(a) && y+maxSymbolBytes <= len(b) {
		wordA, wordB := binary.LittleEndian.Uint64(a[x:x+8]), binary.LittleEndian.Uint64(b[y:y+8])
		foundA, foundB := c.match(wordA), c.match(wordB)
		i, x = i+putCode(first[i:i+2], foundA, byte(wordA)), x+int(foundA>>8)
		j, y = j+putCode(second[j:j+2], foundB, byte(wordB)), y+int(foundB>>8)
	}
	return c.compress(first[:i], a[x:]), c.compress(second[:j], b[y:])
}

// putCode writes a code and the text's next byte, which counts only after an escape. It returns how many bytes count.
func putCode(dst []byte, found match, next byte) int {
	dst[1], dst[0] = next, byte(found)
	return 1 + (int(byte(found))+1)>>8
}

// setSymbols gives codes to the first symbols that the lookup tables have room for.
func (c *compressor) setSymbols(symbols []symbol) {
	c.symbolTable = symbolTable{}
	c.lengths[escape] = 1
	for slot := range c.long {
		// An empty slot must match no text, so it holds a word that hashes to another slot.
		c.long[slot] = longSymbol{}
	}
	c.long[longSlot(0)].word = 1
	for b := range c.single {
		c.single[b] = escapeMatch
	}
	count := 0
	for _, s := range symbols {
		found, long := match(s.length<<8|count), &c.long[longSlot(s.word)]
		if count == escape || s.length > 2 && long.match != 0 {
			continue
		}
		if s.length > 2 {
			*long = longSymbol{s.word, found, uint8(64 - 8*s.length)}
		} else if s.length == 1 {
			c.single[s.word] = found
		}
		c.words[count], c.lengths[count] = s.word, uint8(s.length)
		count++
	}
	for second := range 256 {
		copy(c.short[second<<8:], c.single[:])
	}
	for code := range count {
		if c.lengths[code] == 2 {
			c.short[c.words[code]] = match(2<<8 | code)
		}
	}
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
		found, first := c.matchAt(sample), 256+int(sample[0])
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
