package summary

import (
	"encoding/binary"
	"math"
	"math/bits"
	"slices"

	"github.com/zeebo/xxh3"

	"github.com/penstockdb/penstock/internal/core/builtin"
	"github.com/penstockdb/penstock/internal/core/types"
	"github.com/penstockdb/penstock/internal/core/vector"
)

const (
	// registerBits gives a standard error of 1.04 / sqrt(2^14), or 0.8%.
	registerBits = 14
	registers    = 1 << registerBits
	maxRank      = 64 - registerBits + 1
	// mostHashes is how many hashes are kept as they are.
	mostHashes = 1024
)

// hyperLogLog keeps the hashes of a few values, and registers for more. It depends on the set of values alone, and not on
// their order or on how states were merged, so a provider gives the very estimate that the table does.
type hyperLogLog struct {
	// slots is an open-addressing set of count hashes, at most half full. 0 marks a free slot.
	slots []uint64
	count int
	ranks *[registers]byte
}

func (h *hyperLogLog) add(hash uint64) {
	hash = max(hash, 1)
	if h.ranks != nil {
		rank := &h.ranks[hash%registers]
		*rank = max(*rank, byte(bits.LeadingZeros64(hash|(registers-1))+1))
		return
	}
	if h.slots == nil {
		h.slots = make([]uint64, 2)
	}
	slot := h.slot(hash)
	if *slot == hash {
		return
	}
	*slot = hash
	h.count++
	if h.count > mostHashes {
		h.useRegisters()
	} else if 2*h.count > len(h.slots) {
		h.become(hyperLogLog{slots: make([]uint64, 4*len(h.slots))})
	}
}

// slot returns the one that has a hash, or the free one where it would go.
func (h *hyperLogLog) slot(hash uint64) *uint64 {
	for i := hash; ; i++ {
		if slot := &h.slots[i&uint64(len(h.slots)-1)]; *slot == hash || *slot == 0 {
			return slot
		}
	}
}

func (h *hyperLogLog) addSlots(slots []uint64) {
	for _, hash := range slots {
		if hash != 0 {
			h.add(hash)
		}
	}
}

// become moves the hashes into an empty sketch, which then takes h's place.
func (h *hyperLogLog) become(larger hyperLogLog) {
	larger.addSlots(h.slots)
	*h = larger
}

func (h *hyperLogLog) useRegisters() { h.become(hyperLogLog{ranks: new([registers]byte)}) }

// mergeRanks takes the greater of each pair, eight at a time. A rank is below 128, so no subtraction borrows from its neighbour.
func (h *hyperLogLog) mergeRanks(others *[registers]byte) {
	if h.ranks == nil {
		h.useRegisters()
	}
	const highBits = 0x8080808080808080
	for i := 0; i < registers; i += 8 {
		a, b := binary.LittleEndian.Uint64(h.ranks[i:]), binary.LittleEndian.Uint64(others[i:])
		keepsA := ((a | highBits) - b) & highBits >> 7 * 0xff
		binary.LittleEndian.PutUint64(h.ranks[i:], a&keepsA|b&^keepsA)
	}
}

func (h *hyperLogLog) Absorb(other *hyperLogLog) error {
	if other.ranks != nil {
		h.mergeRanks(other.ranks)
	}
	h.addSlots(other.slots)
	return nil
}

func (h *hyperLogLog) HeapSize() int {
	if h.ranks != nil {
		return registers
	}
	return 8 * len(h.slots)
}

// estimate uses Ertl's improved estimator (arXiv:1702.01284), which needs no table of biases. Its correction for full
// registers is left out: with 64-bit hashes there are none.
func (h *hyperLogLog) estimate() int64 {
	if h.ranks == nil {
		return int64(h.count)
	}
	// Neighbours mostly have one rank, and would wait for each other's count.
	var counts [8][maxRank + 1]int32
	for i, rank := range h.ranks {
		counts[i%len(counts)][rank]++
	}
	var withRank [maxRank + 1]float64
	for i := range counts {
		for rank, count := range &counts[i] {
			withRank[rank] += float64(count)
		}
	}
	sum := 0.0
	for rank := maxRank; rank > 0; rank-- {
		sum = (sum + withRank[rank]) / 2
	}
	empty := withRank[0] / registers
	sum += registers * empty
	for weight := 1.0; empty > 0; weight *= 2 {
		empty *= empty
		sum += registers * empty * weight
	}
	return int64(math.Round(registers * registers / (2 * math.Ln2) / sum))
}

type distinctSketch struct {
	groups[hyperLogLog, *hyperLogLog]
	t   types.Type
	key []byte
}

func newDistinctSketch(c *builtin.Call) builtin.Accumulator { return &distinctSketch{t: c.Args[0]} }

// hashWord is the finalizer of SplitMix64. Stored sketches rest on it and on XXH3, so neither may change.
func hashWord(w int64) uint64 {
	h := uint64(w) + 0x9e3779b97f4a7c15
	h = (h ^ h>>30) * 0xbf58476d1ce4e5b9
	h = (h ^ h>>27) * 0x94d049bb133111eb
	return h ^ h>>31
}

func (a *distinctSketch) Update(groups []uint32, args []*vector.Vector) error {
	a.changes += len(groups)
	v, isPlain := args[0], a.t.IsPlain()
	for i, g := range groups {
		switch {
		case v.IsNull(i):
		case isPlain && v.InWords:
			a.of[g].add(hashWord(v.Words[i]))
		case isPlain:
			a.of[g].add(xxh3.HashString(v.Strings[i]))
		case a.t.Comparable():
			a.key = types.AppendKey(a.key[:0], a.t, v.Value(i))
			a.of[g].add(xxh3.Hash(a.key))
		default:
			a.of[g].add(xxh3.HashString(v.Value(i).Bytes))
		}
	}
	return nil
}

func (a *distinctSketch) Result(out *vector.Vector, groups []uint32) error {
	for i, g := range groups {
		out.Words[i] = a.of[g].estimate()
	}
	return nil
}

func (*distinctSketch) StateFormat() string { return "HyperLogLog" }

// AppendState appends the registers or the hashes. Their sizes tell them apart.
func (a *distinctSketch) AppendState(dst []byte, group uint32, _ int) ([]byte, error) {
	h := &a.of[group]
	if h.ranks != nil {
		return append(dst, h.ranks[:]...), nil
	}
	sorted := slices.Sorted(slices.Values(h.slots))
	for _, hash := range sorted[len(sorted)-h.count:] {
		dst = binary.LittleEndian.AppendUint64(dst, hash)
	}
	return dst, nil
}

func (a *distinctSketch) MergeState(group uint32, state string) error {
	a.changes++
	d, h := decode(state), &a.of[group]
	if len(d) == registers {
		h.mergeRanks((*[registers]byte)(d))
		return nil
	}
	for len(d) > 0 {
		h.add(d.word())
	}
	return nil
}
