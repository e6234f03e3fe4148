package hashtable

import (
	"math/bits"
	"runtime"

	"github.com/penstockdb/penstock/internal/core/vector"
)

// hashIndex maps 64-bit hashes to groups. It takes equal hashes for equal keys, which its table then makes sure of.
//
// A hash picks a bucket, whose tags are all compared at once. So the first probe has no branch, the cache misses of a batch
// overlap, and only a few rows in a hundred need a second one.
type hashIndex struct {
	buckets []bucket
	shift   uint
	// hashes has that of each group.
	hashes []uint64
}

// bucket is half a cache line. Its slots fill in order, and when all are taken the next bucket serves.
type bucket struct {
	// tags has a byte for each taken slot: a set bit above seven bits of the hash. Its highest byte counts them.
	tags   uint64
	groups [bucketSlots]uint32
}

const (
	bucketSlots = 6
	// bucketLoad is the most groups for each bucket, on average.
	bucketLoad = 3

	lowBits  = 0x010101010101
	highBits = lowBits << 7
	lastSlot = 0x80 << (8 * (bucketSlots - 1))
)

var (
	pooledBuckets vector.SlicePool[bucket]
	pooledHashes  vector.SlicePool[uint64]
)

func tagOf(hash uint64) uint64 { return hash>>24&0x7f | 0x80 }

// match returns a mask with the high bit set in the byte of each slot that has the hash's tag. It may, rarely, also mark
// another taken slot.
func (b *bucket) match(hash uint64) uint64 {
	differences := b.tags ^ tagOf(hash)*lowBits
	return (differences - lowBits) &^ differences & highBits
}

func (b *bucket) isFull() bool { return b.tags&lastSlot != 0 }

func (b *bucket) add(hash uint64, group uint32) {
	const countShift = 56
	used := b.tags >> countShift
	b.tags, b.groups[used] = b.tags+1<<countShift+tagOf(hash)<<(8*used&63), group
}

func (x *hashIndex) size() int64 { return int64(32*cap(x.buckets) + 8*cap(x.hashes)) }

func (x *hashIndex) release() {
	pooledBuckets.Give(x.buckets)
	pooledHashes.Give(x.hashes)
	*x = hashIndex{}
}

func (x *hashIndex) hasRoom(groups int) bool { return groups <= bucketLoad*len(x.buckets) }

// smallIndex is the number of groups up to which an index grows in larger steps, since its memory does not matter yet.
const smallIndex = 1 << 16

// bucketBits is the logarithm of the number of buckets for a number of groups.
func bucketBits(capacity int) uint {
	if capacity <= smallIndex {
		capacity *= 2
	}
	return uint(bits.Len(uint(capacity/bucketLoad | 1)))
}

// rebuild enters the hashes into new buckets, with room for the given number of groups.
func (x *hashIndex) rebuild(capacity int) {
	n := bucketBits(capacity)
	x.buckets, x.shift = pooledBuckets.Zeroed(x.buckets, 1<<n), 64-n
	buckets, shift := x.buckets, x.shift&63
	var loaded [probeRows]uint64
	for from := 0; from < len(x.hashes); from += probeRows {
		hashes := x.hashes[from:min(from+probeRows, len(x.hashes))]
		// A short loop reads the buckets first, so that its cache misses overlap.
		for i, hash := range hashes {
			loaded[i%probeRows] = buckets[hash>>shift].tags
		}
		for i, hash := range hashes {
			at := hash >> shift
			for buckets[at].isFull() {
				at = (at + 1) & uint64(len(buckets)-1)
			}
			buckets[at].add(hash, uint32(from+i))
		}
	}
	runtime.KeepAlive(&loaded)
}

// eachUnsure probes once for each hash in s.codes, and sets the groups that it finds. It passes the rows that need more
// probes to visit.
func (x *hashIndex) eachUnsure(s *scratch, listsMissing uint32, visit func(from int, rows []uint32)) {
	for from := 0; from < len(s.codes); from += probeRows {
		groups := s.groups[from:min(from+probeRows, len(s.codes))]
		visit(from, s.unsure[:probe(x, s.codes[from:], groups, s.unsure[:len(groups)], listsMissing)])
	}
}

// seek returns the group of a hash, or else the bucket that it belongs in.
func (x *hashIndex) seek(hash uint64) (uint32, *bucket) {
	for at := hash >> (x.shift & 63); ; at = (at + 1) & uint64(len(x.buckets)-1) {
		b := &x.buckets[at]
		for slots := b.match(hash); slots != 0; slots &= slots - 1 {
			if group := b.groups[bits.TrailingZeros64(slots)>>3]; x.hashes[group] == hash {
				return group, nil
			}
		}
		if !b.isFull() {
			return Missing, b
		}
	}
}

// find sets the group of each of the hashes in s.codes. The index is not empty.
func (x *hashIndex) find(s *scratch) {
	x.eachUnsure(s, 0, func(from int, rows []uint32) {
		for _, row := range rows {
			s.groups[from+int(row)], _ = x.seek(s.codes[from+int(row)])
		}
	})
}

// insert is find, but gives a new group to a new hash. It returns the rows that began one, in fresh's memory.
func (x *hashIndex) insert(s *scratch, fresh []uint32) []uint32 {
	stored := len(x.hashes)
	x.hashes, fresh = pooledHashes.Grow(x.hashes, stored+len(s.codes)+1), vector.Resize(fresh, len(s.codes))
	n := 0
	x.eachUnsure(s, 1, func(from int, rows []uint32) {
		for _, row := range rows {
			row += uint32(from)
			hash := s.codes[row]
			b, group := &x.buckets[hash>>(x.shift&63)], Missing
			if b.match(hash)|b.tags&lastSlot != 0 {
				group, b = x.seek(hash)
			}
			if b != nil {
				group = uint32(stored + n)
				b.add(hash, group)
				x.hashes[group], fresh[n] = hash, row
				n++
			}
			s.groups[row] = group
		}
	})
	x.hashes = x.hashes[:stored+n]
	return fresh[:n]
}
