package hashtable

import (
	"math/bits"
	"runtime"
	"slices"
	"sync/atomic"

	"github.com/penstockdb/penstock/internal/core/types"
	"github.com/penstockdb/penstock/internal/core/vector"
)

// leastSpread is the number of rows from which a table is built in tasks.
const leastSpread = 4 * vector.ChunkRows

// Build returns a finished table of a join's keys, which must outlast it. groupOf has the group of each row, in a slice of
// vector.PooledRows, and is nil if every row begins one.
//
// Many keys are hashed in tasks, and spread by their hashes over ranges of buckets. Each range is then a task that fits in the
// cache, and needs no lock.
func Build(keyTypes []types.Type, values *vector.Batch, run vector.Runner) (t *Table, groupOf []uint32, err error) {
	t = NewForLookup(keyTypes)
	if len(keyTypes) > 0 {
		t.expected = values.Len
	}
	keys, coded := make([]*vector.Vector, len(keyTypes)), true
	for i, keyer := range t.scratch.keyers {
		if values.Len >= leastSpread {
			keys[i] = keyer.Keys(values.Cols[i]).Detach()
		} else if keyTypes[i].IsPlain() && keyTypes[i].InWord() {
			keys[i] = values.Cols[i].Flat()
		}
		coded = coded && keys[i] != nil && keys[i].InWords
		if keys[i] != nil && keys[i].InWords {
			t.fields[i].observe(keys[i])
		}
	}
	codes, ok := t.layOut()
	coded = coded && ok && codes <= mostCodes
	if values.Len < leastSpread || coded && codes <= t.arrayLimit() {
		groupOf, err = t.insertAll(values, run)
		return t, groupOf, err
	}
	t.tier, t.given, t.groups = generalTier, keys, values.Len
	if coded {
		t.tier = packedTier
	}
	for {
		firstOf, err := t.indexGiven(run)
		if err != nil || firstOf == nil {
			return t, nil, err
		}
		collides, err := t.differFromFirsts(firstOf, run)
		if err != nil {
			return t, nil, err
		}
		if !collides {
			return t, firstOf, t.keepFirsts(firstOf, run)
		}
		t.reseed()
	}
}

// insertAll inserts the rows a batch at a time, as a single task.
func (t *Table) insertAll(values *vector.Batch, run vector.Runner) (groupOf []uint32, err error) {
	t.Expect(t.expected)
	groupOf = vector.PooledRows.Take(values.Len)
	var slicer vector.Slicer
	err = run(1, func(int) {
		for from := 0; from < values.Len; from += vector.BatchSize {
			n := min(vector.BatchSize, values.Len-from)
			groups, _ := t.Insert(slicer.Slice(values, from, n).Cols, n)
			copy(groupOf[from:], groups)
		}
	})
	if t.groups == values.Len {
		vector.PooledRows.Give(groupOf)
		return nil, err
	}
	return groupOf, err
}

// indexGiven indexes the given keys under their row numbers. It returns the first row with each row's hash, or nil if all differ.
func (t *Table) indexGiven(run vector.Runner) (firstOf []uint32, err error) {
	t.index.release()
	t.index.hashes, firstOf = pooledHashes.Take(t.groups), vector.PooledRows.Take(t.groups)
	err = run.Chunks(t.groups, func(from, to int) {
		var slicer vector.Slicer
		for ; from < to; from += vector.BatchSize {
			n := min(vector.BatchSize, to-from)
			t.hashWords(&scratch{words: slicer.Slice(&vector.Batch{Cols: t.given}, from, n).Cols, codes: t.index.hashes[from:][:n]})
			for i := range n {
				firstOf[from+i] = uint32(from + i)
			}
		}
	})
	if err != nil {
		return nil, err
	}
	repeats, err := t.index.fill(firstOf, run)
	if repeats == 0 {
		vector.PooledRows.Give(firstOf)
		return nil, err
	}
	return firstOf, err
}

// hashWords sets the codes of a scratch to the hashes of its flat words.
func (t *Table) hashWords(s *scratch) {
	if t.tier == packedTier {
		t.encode(s)
		t.seed.scramble(s.codes)
		return
	}
	clear(s.codes)
	for _, key := range s.words {
		t.seed.add(s.codes, key.Flat())
	}
}

// differFromFirsts reports whether two different keys have got the same hash.
func (t *Table) differFromFirsts(firstOf []uint32, run vector.Runner) (bool, error) {
	if t.tier == packedTier || len(t.given) == 1 && t.given[0].InWords && t.given[0].Valid == nil {
		return false, nil
	}
	var differ atomic.Bool
	err := run.Chunks(len(firstOf), func(from, to int) {
		var s scratch
		for row := from; row < to; row++ {
			if first := firstOf[row]; int(first) != row {
				s.rows, s.others = append(s.rows, uint32(row)), append(s.others, first)
			}
		}
		if slices.ContainsFunc(t.given, func(key *vector.Vector) bool { return len(s.appendUnequal(nil, key, key)) > 0 }) {
			differ.Store(true)
		}
	})
	return differ.Load(), err
}

// keepFirsts makes a group of each row that is the first with its key, and turns firstOf into the group of each row.
func (t *Table) keepFirsts(firstOf []uint32, run vector.Runner) error {
	firsts, groupAt, n := vector.PooledRows.Take(len(firstOf)), vector.PooledRows.Take(len(firstOf)), 0
	defer vector.PooledRows.Give(firsts)
	defer vector.PooledRows.Give(groupAt)
	for row, first := range firstOf {
		firsts[n], groupAt[row] = first, uint32(n)
		n += int(types.BoolWord(int(first) == row))
	}
	hashes := pooledHashes.Take(n)
	err := run.Chunks(len(firstOf), func(from, to int) {
		vector.Gather(firstOf[from:to], groupAt, firstOf[from:to])
		vector.Gather(hashes[min(from, n):], t.index.hashes, firsts[min(from, n):min(to, n)])
	})
	if err != nil {
		return err
	}
	t.index.release()
	t.index.hashes, t.groups = hashes, n
	err = run(len(t.given), func(i int) {
		kept := new(vector.Vector)
		kept.SetIndirect(t.given[i], firsts[:n])
		t.given[i] = kept.Detach()
	})
	if err == nil {
		_, err = t.index.fill(nil, run)
	}
	return err
}

// fill enters the hashes into new buckets. A repeated hash is left out and counted, and its entry of firstOf is set to the
// row where it first occurred.
func (x *hashIndex) fill(firstOf []uint32, run vector.Runner) (repeats int64, err error) {
	size := max(bucketBits(len(x.hashes)), vector.SpreadBits)
	x.buckets, x.shift = pooledBuckets.Take(1<<size), 64-size
	ranges, err := vector.Spread(x.hashes, 64-vector.SpreadBits, run)
	if err != nil {
		return 0, err
	}
	defer ranges.Release()
	var counted atomic.Int64
	var overflow [1 << vector.SpreadBits][]uint32
	err = run(len(overflow), func(part int) {
		width := len(x.buckets) >> vector.SpreadBits
		clear(x.buckets[part*width:][:width])
		var n int64
		n, overflow[part] = x.enter(ranges.Of(part), firstOf, uint64((part+1)*width))
		counted.Add(n)
	})
	if err != nil {
		return 0, err
	}
	repeats, _ = x.enter(slices.Concat(overflow[:]...), firstOf, noEnd)
	return repeats + counted.Load(), nil
}

const noEnd = ^uint64(0)

// enter is fill for some rows, within the buckets before end. It returns those that find no room there.
func (x *hashIndex) enter(rows, firstOf []uint32, end uint64) (repeats int64, overflow []uint32) {
	var hashes, loaded [probeRows]uint64
	buckets, shift := x.buckets, x.shift&63
	for rows := range slices.Chunk(rows, probeRows) {
		// Short loops read the hashes and buckets first, so that their cache misses overlap.
		vector.Gather(hashes[:], x.hashes, rows)
		for i, hash := range hashes[:len(rows)] {
			loaded[i] = buckets[hash>>shift].tags
		}
	next:
		for i, hash := range hashes[:len(rows)] {
			for at := hash >> shift; at != end; at++ {
				b := &buckets[at&uint64(len(buckets)-1)]
				for slots := b.match(hash); slots != 0; slots &= slots - 1 {
					if first := b.groups[bits.TrailingZeros64(slots)>>3]; x.hashes[first] == hash {
						firstOf[rows[i]] = first
						repeats++
						continue next
					}
				}
				if !b.isFull() {
					b.add(hash, rows[i])
					continue next
				}
			}
			overflow = append(overflow, rows[i])
		}
	}
	runtime.KeepAlive(&loaded)
	return repeats, overflow
}
