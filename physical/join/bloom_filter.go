package join

import (
	"math/bits"
	"math/rand/v2"

	"github.com/penstockdb/penstock/internal/core/types"
)

// bloomFilter is a blocked Bloom filter: a key sets three bits of one word, so that a test is a single load.
type bloomFilter struct {
	blocks []uint64
	shift  uint
}

// bloomPatterns has the choices of three bits. Looking one up is quicker than three shifts.
var bloomPatterns = func() (patterns [1024]uint64) {
	r := rand.New(rand.NewPCG(1, 1))
	for i := range patterns {
		for bits.OnesCount64(patterns[i]) < 3 {
			patterns[i] |= 1 << r.IntN(64)
		}
	}
	return patterns
}()

func newBloomFilter(keys []uint64) bloomFilter {
	size := bits.Len(uint(len(keys)/4 + 16))
	f := bloomFilter{make([]uint64, 1<<size), uint(64 - size)}
	for _, key := range keys {
		block, pattern := f.place(key)
		*block |= pattern
	}
	return f
}

// place hashes with one multiplication. Keys that were chosen to collide would only make the filter drop fewer rows.
func (f bloomFilter) place(key uint64) (block *uint64, pattern uint64) {
	hi, lo := bits.Mul64(key, 0x9e3779b97f4a7c15)
	return &f.blocks[lo>>(f.shift&63)], bloomPatterns[(hi^lo>>24)%uint64(len(bloomPatterns))]
}

// selectMembers returns the rows whose key may have been added, in dst.
func (f bloomFilter) selectMembers(dst []uint32, keys []uint64) []uint32 {
	n := 0
	for i, key := range keys {
		block, pattern := f.place(key)
		dst[n] = uint32(i)
		n += int(types.BoolWord(pattern&^*block == 0))
	}
	return dst[:n]
}
