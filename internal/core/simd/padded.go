package simd

import "slices"

// MaxPaddedLength is the longest string that Padded takes.
const MaxPaddedLength = 15

// Padded is a dictionary of short strings in which all entries have one width, so that each is copied by one move. An entry
// is the string, then zeros, and its length in the last byte. The zero value is ready.
type Padded struct {
	entries []byte
	width   int
}

// Set replaces the entries. longest is the length of the longest.
func (p *Padded) Set(texts []string, longest int) {
	p.width = longest&^7 + 8
	p.entries = slices.Grow(p.entries[:0], p.width*len(texts))[:p.width*len(texts)]
	clear(p.entries)
	for i, s := range texts {
		entry := p.entry(i)
		entry[len(entry)-1] = byte(copy(entry, s))
	}
}

func (p *Padded) entry(i int) []byte { return p.entries[i*p.width:][:p.width] }

// Room is the size of the buffer that Concatenate needs for n entries. Each move has an excess, which the next overwrites.
func (p *Padded) Room(n int) int { return n * p.width }

// Concatenate writes the given entries end to end in dst, and fills in where each ends.
func (p *Padded) Concatenate(dst []byte, ends []int32, index []uint32) []byte {
	dst, ends = dst[:p.Room(len(index))], ends[:len(index)]
	done, size := blocks(len(index)), 0
	if done > 0 {
		done = concatenateAVX2(&dst[0], &ends[0], &p.entries[0], p.width, len(p.entries)/p.width-1, &index[0], done)
	}
	if done > 0 {
		size = int(ends[done-1])
	}
	for i := done; i < len(index); i++ {
		entry := p.entry(int(index[i]))
		size += copy(dst[size:], entry[:entry[len(entry)-1]])
		ends[i] = int32(size)
	}
	return dst[:size:size]
}
