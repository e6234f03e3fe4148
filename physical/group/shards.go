package group

import (
	"cmp"
	"encoding/binary"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/penstockdb/penstock/internal/core/simd"
	"github.com/penstockdb/penstock/internal/core/sqlerr"
	"github.com/penstockdb/penstock/internal/core/vector"
	"github.com/penstockdb/penstock/physical/flow"
)

const (
	// A worker turns to the shards once it has leastSharded groups and most of its keys are new. It goes back to its own table once
	// it has seen rowsPerShardedGroup rows for each group, since routing those costs more than a merge would.
	leastSharded        = 1 << 16
	rowsPerShardedGroup = 10
	// maxShardedEntries bounds the dictionaries of keys. A table remembers one dictionary, and each worker would bring another.
	maxShardedEntries = 256
)

// shards are tables that a few workers share. One key column decides which of them has a group, so they need no merge, and no
// group is held twice. A worker splits each batch, and updates whichever shard is free.
type shards struct {
	tables []shard
	column int
	// full says that the tables are to grow no more.
	full atomic.Bool
}

type shard struct {
	sync.Mutex
	*local
	// failure is the error of an update, after which the states are of no use.
	failure error
}

// newShards returns shards for the keys of a worker's table, or nil if no column spreads those evenly.
func newShards(l *local) *shards {
	s := &shards{tables: make([]shard, 2*l.q.Threads), column: -1}
	var r router
	var sample vector.Vector
	for i := range l.spec.Keys {
		if !l.spec.Columns[i].IsPlain() || s.column >= 0 && !l.key(i).InWords {
			continue
		}
		sample.SetSlice(l.key(i), l.len()-vector.BatchSize, vector.BatchSize)
		r.split(&sample, len(s.tables))
		largest := 0
		for part := range s.tables {
			largest = max(largest, len(r.byShard[part]))
		}
		if largest < 3*vector.BatchSize/(2*len(s.tables)) {
			s.column = i
		}
	}
	if s.column < 0 {
		return nil
	}
	for i := range s.tables {
		s.tables[i].local = newLocal(l.q, l.spec)
	}
	return s
}

// suitsShards reports whether a worker that has just seen a batch is better off with shards.
func (l *local) suitsShards(b *vector.Batch) bool {
	hasManyEntries := func(key *vector.Vector) bool { return key.Dictionary() != nil && key.Base.Len > maxShardedEntries }
	return l.q.Threads > 1 && l.q.Threads <= maxLookupTables && l.len() >= leastSharded && l.isMostlyNew() &&
		l.groups.IsHashed() && !slices.ContainsFunc(b.Cols[:l.spec.Keys], hasManyEntries)
}

// router is one worker's way to the shards.
type router struct {
	*shards
	// rows counts the rows that it has routed, and groups those that began a group.
	rows, groups int

	of       []int64
	byShard  [][]uint32
	waiting  []int
	selector vector.Selector
}

// split lists the rows of a key by shard. Of a string it reads only the length and the end, which is enough to spread most.
func (r *router) split(key *vector.Vector, shards int) {
	key.Flat()
	r.of = vector.Resize(r.of, key.Len)
	shardOf := func(word uint64) int64 { return int64(word * 0x9e3779b97f4a7c15 >> 32 * uint64(shards) >> 32) }
	if key.InWords {
		for i, word := range key.Words[:key.Len] {
			r.of[i] = shardOf(uint64(word))
		}
	} else {
		simd.PrefetchStrings(key.Strings[:min(key.Len, vector.BatchSize)], 0)
		for i, s := range key.Strings[:key.Len] {
			r.of[i] = shardOf(ending(s))
		}
	}
	for i := 0; key.Valid != nil && i < key.Len; i++ {
		r.of[i] *= int64(key.Valid.Bit(i))
	}
	// With so few shards, a vectorized pass for each is quicker than a counting sort.
	r.byShard = vector.Grow(r.byShard, shards)
	for part, rows := range r.byShard {
		r.byShard[part] = simd.SelectRange(vector.Resize(rows, key.Len), r.of, int64(part), int64(part))
	}
}

func ending(s string) uint64 {
	word := uint64(len(s))
	if len(s) >= 8 {
		word += binary.BigEndian.Uint64([]byte(s[len(s)-8:]))
		return word ^ word>>32
	}
	for i := range len(s) {
		word = word<<8 | uint64(s[i])
	}
	return word
}

func (r *router) push(b *vector.Batch) error {
	r.split(b.Cols[r.column], len(r.tables))
	r.rows += b.Len
	r.waiting = r.waiting[:0]
	for part := range r.tables {
		if len(r.byShard[part]) > 0 {
			r.waiting = append(r.waiting, part)
		}
	}
	for len(r.waiting) > 0 {
		i := slices.IndexFunc(r.waiting, func(part int) bool { return r.tables[part].TryLock() })
		if i < 0 {
			i = 0
			r.tables[r.waiting[i]].Lock()
		}
		if err := r.updateLocked(r.waiting[i], b); err != nil {
			return err
		}
		r.waiting = slices.Delete(r.waiting, i, i+1)
	}
	return nil
}

// updateLocked gives a shard its rows of a batch, and unlocks it.
func (r *router) updateLocked(part int, b *vector.Batch) error {
	s := &r.tables[part]
	defer s.Unlock()
	if s.failure != nil {
		return s.failure
	}
	had := s.len()
	s.updateOrFail(r.selector.Select(b, r.byShard[part]))
	r.groups, s.rows = r.groups+s.len()-had, s.rows+len(r.byShard[part])
	s.lookAhead(len(r.tables))
	// All the shards double at about the same time.
	size, all := s.size(), int64(len(r.tables))
	if 2*s.len() > s.spec.mostGroups(s.q) || s.q.Spill != nil && s.memory.ShouldSpill(size+3*all*size) {
		r.full.Store(true)
	}
	return cmp.Or(s.failure, s.memory.Resize(size))
}

// updateOrFail keeps a panic as the failure too, so that every worker reports the same cause.
func (s *shard) updateOrFail(b *vector.Batch) {
	s.failure = flow.ErrExited
	defer sqlerr.Recover(&s.failure)
	s.failure = s.update(b)
}

// locals returns the shards' tables. A nil s has none.
func (s *shards) locals() (all []*local) {
	for i := 0; s != nil && i < len(s.tables); i++ {
		all = append(all, s.tables[i].local)
	}
	return all
}

// emit gives the groups of the shards, with those that the workers had found before.
func (s *shards) emit(q *flow.Query, locals []*local, out flow.Sink) error {
	routers := make([]router, len(locals))
	err := q.Tasks(len(locals), func(i int) {
		var key vector.Vector
		key.SetSlice(locals[i].key(s.column), 0, locals[i].len())
		routers[i].split(&key, len(s.tables))
	})
	if err != nil {
		return err
	}
	return q.Pipeline(len(s.tables), out, func(next flow.Consumer) flow.Producer {
		return func(part int) error {
			t := s.tables[part].local
			for i, l := range locals {
				if err := cmp.Or(t.merge(l.table, routers[i].byShard[part]), t.memory.Resize(t.size())); err != nil {
					return err
				}
			}
			return t.emit(next)
		}
	})
}
