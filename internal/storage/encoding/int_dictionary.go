package encoding

import "math/bits"

// intDictionary holds wide integers that have few distinct values, as codes into a list of those values.
type intDictionary struct {
	entries []int64
	codes   *frames
}

const (
	intSlotBits = 13
	// maxIntEntries keeps the entries in the processor's nearest cache.
	maxIntEntries = 1 << (intSlotBits - 1)
)

// tryDictionary writes values as a dictionary if that takes under half of frameBits, their size as frames.
func (w *writer) tryDictionary(values []int64, frameBits float64) bool {
	const leastBitsEach = 12
	if len(values) < 2*frameRows || frameBits <= leastBitsEach*float64(len(values)) {
		return false
	}
	// A slot holds a code plus one.
	var slots [1 << intSlotBits]uint16
	var entries []int64
	codes := w.scratch(len(values))
	for i, value := range values {
		slot := uint64(value) * 0x9e3779b97f4a7c15 >> (64 - intSlotBits)
		for slots[slot] != 0 && entries[slots[slot]-1] != value {
			slot = (slot + 1) % uint64(len(slots))
		}
		if slots[slot] == 0 {
			entries = append(entries, value)
			slots[slot] = uint16(len(entries))
			size := 64*len(entries) + len(values)*bits.Len(uint(len(entries)-1))
			if len(entries) > maxIntEntries || float64(2*size) > frameBits {
				return false
			}
		}
		codes[i] = int64(slots[slot] - 1)
	}
	w.ints(dictionaryInts, len(entries))
	w.aligned(As[byte](entries))
	w.writeFrames(planFrames(codes))
	return true
}

func (p *parser) intDictionary(n int) *intDictionary {
	d := &intDictionary{entries: As[int64](p.aligned(8 * p.upTo(maxIntEntries)))}
	d.codes = p.someFrames(n)
	p.requireBelow(d.codes, n, len(d.entries))
	return d
}

func (d *intDictionary) at(i int) int64 { return d.entries[d.codes.at(i)] }

func (d *intDictionary) read(dst []int64, rows Span, scratch *[]int64) {
	d.codes.read(dst, rows, scratch)
	entries := d.entries
	for i, code := range dst {
		dst[i] = entries[code]
	}
}
