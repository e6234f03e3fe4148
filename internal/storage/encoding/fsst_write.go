package encoding

import (
	"encoding/binary"
	"slices"
	"sync"
	"unsafe"
)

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

	lanes [lanes]lane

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

// wordAt pads the end of the text with zeros.
func wordAt(text []byte, at int) uint64 {
	if at+maxSymbolBytes <= len(text) {
		return binary.LittleEndian.Uint64(text[at : at+maxSymbolBytes])
	}
	var padded [maxSymbolBytes]byte
	copy(padded[:], text[at:])
	return binary.LittleEndian.Uint64(padded[:])
}

// matchWithin is match for a text that has only so many bytes left.
func (c *compressor) matchWithin(word uint64, left int) match {
	if found := c.match(word); int(found>>8) <= left {
		return found
	}
	if left > 1 {
		return c.short[uint16(word)]
	}
	return c.single[byte(word)]
}

// lanes is how many parts of a text are compressed in turn. Each match waits for the length of the one before it, so several
// take little longer than one.
const lanes = 6

// maxKeptCodes bounds the buffer that a lane keeps for the next text, since no query is charged for it.
const maxKeptCodes = 512 << 10

// lane compresses some consecutive blocks.
type lane struct {
	// at is the place in the text, and end that of the block's end. ends has those of the later blocks.
	at, end int
	ends    []int64
	// codes has room for the text up to stop, and is filled up to size. sizes has the size after each block.
	codes      []byte
	stop, size int
	sizes      []int64
}

// resume makes room for more codes. From the end of a block it moves on to the next that has any text, or returns false.
func (l *lane) resume() bool {
	for l.at == l.end {
		l.sizes = append(l.sizes, int64(l.size))
		if len(l.ends) == 0 {
			return false
		}
		l.end, l.ends = int(l.ends[0]), l.ends[1:]
	}
	// A byte may take two codes, so a long block gets its room a part at a time.
	const partBytes = 16 << 10
	l.stop = min(l.end, l.at+partBytes)
	l.codes = slices.Grow(l.codes[:l.size], 2*(l.stop-l.at))
	return true
}

// compress returns the codes of a text, and where each block starts in them. bounds has the same for the text. Both end with
// the size.
func (c *compressor) compress(text []byte, bounds []int64) (codes []byte, starts []int64) {
	blocks, active := len(bounds)-1, make([]*lane, 0, lanes)
	for i := range c.lanes {
		l, own := &c.lanes[i], bounds[blocks*i/lanes:blocks*(i+1)/lanes+1]
		*l = lane{at: int(own[0]), end: int(own[0]), ends: own[1:], codes: l.codes, sizes: l.sizes[:0]}
		if l.resume() {
			active = append(active, l)
		}
	}
	for len(active) > 0 {
		if i := c.runLanes(text, active); !active[i].resume() {
			active = slices.Delete(active, i, i+1)
		}
	}
	size := 0
	for i := range c.lanes {
		size += c.lanes[i].size
	}
	codes, starts = make([]byte, 0, size), make([]int64, 1, len(bounds))
	for i := range c.lanes {
		l := &c.lanes[i]
		for _, end := range l.sizes[1:] {
			starts = append(starts, int64(len(codes))+end)
		}
		codes, l.ends = append(codes, l.codes[:l.size]...), nil
		if cap(l.codes) > maxKeptCodes {
			l.codes = nil
		}
	}
	return codes, starts
}

// runLanes writes a code for each lane in turn until one reaches its stop, and returns which.
func (c *compressor) runLanes(text []byte, active []*lane) int {
	for {
		for i, l := range active {
			word := wordAt(text, l.at)
			found, left := c.match(word), l.end-l.at
			if left < int(found>>8) {
				found = c.matchWithin(word, left)
			}
			// The text's next byte follows each code, but counts only after an escape.
			out := (*[2]byte)(unsafe.Add(unsafe.Pointer(unsafe.SliceData(l.codes)), l.size))
			binary.LittleEndian.PutUint16(out[:], found&0xff|uint16(word)<<8)
			l.size += 1 + (int(byte(found))+1)>>8
			l.at += int(found >> 8)
			if l.at >= l.stop {
				return i
			}
		}
	}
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
