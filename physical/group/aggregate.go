// Package group holds the hash aggregate.
//
// Each worker pre-aggregates into a table of its own. A worker that sees mostly new keys gains nothing from that, so it stops,
// and radix-partitions its further rows by the hash of their keys. So does a worker that is short of memory; its partitions
// then go to disk. At the end, each partition is a task that merges its share of every table and of the unaggregated rows. If
// there are only a few tables and no such rows, mergeByLookup is used instead. A few workers that see mostly new keys first
// turn to shards, which they share and which need no merge.
package group

import (
	"cmp"
	"math/bits"
	"slices"
	"sync"

	"github.com/penstockdb/penstock/internal/core/builtin"
	"github.com/penstockdb/penstock/internal/core/memory"
	"github.com/penstockdb/penstock/internal/core/types"
	"github.com/penstockdb/penstock/internal/core/vector"
	"github.com/penstockdb/penstock/physical/flow"
	"github.com/penstockdb/penstock/physical/partition"
)

// Aggregate groups its input by the first Keys columns. It gives those, then a column for each call.
type Aggregate struct {
	Input   flow.Node
	Columns []types.Type
	Keys    int
	Calls   []Call
	// Always lists the keys of the groups that exist even without rows.
	Always [][]types.Value
	// ExpectedGroups is the optimizer's estimate. Only the speed depends on it.
	ExpectedGroups float64
}

// Call is an aggregate function over columns of the input, given by position.
type Call struct {
	Fn     *builtin.Aggregate
	Result types.Type
	Args   []int
	// Filter is -1 for none.
	Filter   int
	Distinct bool
	// SortBy and Order are the call's ORDER BY. Order alone is its WITHIN GROUP.
	SortBy []int
	Order  []builtin.Order
}

// needsOrder reports whether the call must get its rows as the input orders them.
func (c Call) needsOrder() bool { return c.Fn.Ordered && !c.Distinct && len(c.SortBy) == 0 }

const (
	// A worker stops pre-aggregating once it has over manyGroups groups, and more than poorReduction groups for each input row.
	manyGroups    = 1 << 18
	poorReduction = 0.4
)

// mostGroups is the size from which a worker's table of mostly new keys stops growing, and its rows are partitioned instead.
// With few workers the tables merge well without partitions, so those pay only once the tables are far larger than the
// caches. To start on partitions that late is the slowest way of all, so a table that is expected to get there stops early.
func (a *Aggregate) mostGroups(q *flow.Query) int {
	const large, margin = 16 * manyGroups, 1.25
	if q.Threads <= maxLookupTables && a.ExpectedGroups <= margin*large {
		return large
	}
	return manyGroups
}

// local is one worker's part of a run.
type local struct {
	*table
	rows int
	// depth counts the times that the rows have been split by hash before.
	depth        int
	unaggregated *partition.Store
	hasher       *partition.Hasher
	memory       memory.Reservation
	// byPartition lists the table's groups once the input has ended.
	byPartition vector.Buckets
	// taken marks the groups that mergeByLookup has given as part of another table's.
	taken []bool
	// router is set while the worker's rows go to the shards.
	router *router
}

func newLocal(q *flow.Query, a *Aggregate) *local {
	return &local{table: newTable(q, a), memory: q.Memory.Reserve()}
}

// run is what the workers of one run share.
type run struct {
	// ordered says that some call must get its rows in the order of the input.
	ordered bool
	// shards is made by the first worker that asks, and stays nil if the keys do not suit it.
	shards *shards
	once   sync.Once
}

// Run implements flow.Node.
func (a *Aggregate) Run(q *flow.Query, out flow.Sink) error {
	var workers flow.PerWorker[local]
	r := &run{ordered: slices.ContainsFunc(a.Calls, Call.needsOrder)}
	defer func() {
		for _, l := range append(workers.All(), r.shards.locals()...) {
			l.recycle()
			l.release()
		}
	}()
	localOf := func(w *flow.Worker) *local { return workers.Get(w, func() *local { return newLocal(q, a) }) }
	sink := func(w *flow.Worker) flow.Consumer {
		l := localOf(w)
		return flow.Narrow(flow.PushFunc(func(b *vector.Batch) error { return l.push(b, r) }))
	}
	var err error
	if r.ordered {
		err = flow.InOrder(q, a.Input, sink)
	} else {
		err = a.Input.Run(q, sink)
	}
	if err != nil {
		return err
	}
	first := localOf(&flow.Worker{})
	for _, keys := range a.Always {
		first.ensure(keys)
	}
	locals := slices.DeleteFunc(workers.All(), (*local).isEmpty)
	if r.shards != nil && !slices.ContainsFunc(locals, (*local).hasUnaggregated) {
		return r.shards.emit(q, locals, out)
	}
	return a.finish(q, append(locals, slices.DeleteFunc(r.shards.locals(), (*local).isEmpty)...), out)
}

func (l *local) isEmpty() bool         { return l.len() == 0 }
func (l *local) hasUnaggregated() bool { return l.unaggregated != nil }
func (l *local) isMostlyNew() bool     { return float64(l.len()) > poorReduction*float64(l.rows) }

func (l *local) push(b *vector.Batch, r *run) error {
	switch {
	case l.unaggregated != nil:
		return l.unaggregated.Append(b, l.hasher.Assign(b))
	case l.router != nil:
		return l.route(b)
	}
	if err := l.update(b); err != nil {
		return err
	}
	l.rows += b.Len
	l.lookAhead(l.q.Threads)
	// Unaggregated rows keep their order, and are added after the table's.
	outgrown := !r.ordered && !l.groups.Ascends() && l.len() > l.spec.mostGroups(l.q) && l.isMostlyNew()
	// The table may double at its next step, and needs as much again to be merged.
	if l.spec.Keys > 0 && (outgrown || l.q.Spill != nil && l.memory.ShouldSpill(4*l.size())) {
		l.stopGrowing()
	} else if !r.ordered && l.suitsShards(b) {
		r.once.Do(func() { r.shards = newShards(l) })
		if r.shards != nil {
			l.router = &router{shards: r.shards}
		}
	}
	return l.memory.Resize(l.size())
}

// lookAhead lets one of several tables of mostly new keys grow in long steps, for as long as their memory hardly matters or
// they are expected to need it.
func (l *local) lookAhead(tables int) {
	ahead := 0
	if l.len() >= vector.ChunkRows && l.isMostlyNew() && !l.memory.ShouldSpill(16*int64(tables)*l.size()) {
		// The last step is the costliest, so it goes a little past the estimate once that is within reach.
		if expected := int(min(1.125*l.spec.ExpectedGroups/float64(tables), 1<<40)); expected > 3*l.len() && expected <= 8*l.len() {
			ahead = expected
		} else if float64(l.len()*tables) <= max(4*manyGroups, l.spec.ExpectedGroups/2) {
			ahead = 3 * l.len()
		}
	}
	l.groups.GrowNextTo(ahead)
}

func (l *local) route(b *vector.Batch) error {
	err := l.router.push(b)
	if l.router.full.Load() {
		l.stopGrowing()
	} else if l.router.rows > rowsPerShardedGroup*(l.len()+l.router.groups) {
		l.rows, l.router = l.rows+l.router.rows, nil
	}
	return err
}

func (l *local) stopGrowing() {
	l.unaggregated = partition.NewStore(l.q, l.spec.Columns)
	l.hasher = partition.NewHasher(l.spec.Columns[:l.spec.Keys], l.depth)
}

func (l *local) release() {
	l.memory.Release()
	if l.unaggregated != nil {
		l.unaggregated.Close()
	}
}

func (a *Aggregate) finish(q *flow.Query, locals []*local, out flow.Sink) error {
	if len(locals) == 0 {
		return nil
	}
	partitions := a.partitionsFor(locals)
	if partitions == 1 {
		return q.Pipeline(1, out, func(next flow.Consumer) flow.Producer {
			return func(int) error {
				for _, l := range locals[1:] {
					l.byPartition.Fill(make([]uint32, l.len()), 1)
					if err := locals[0].merge(l.table, l.byPartition.Rows); err != nil {
						return err
					}
				}
				return locals[0].emit(next)
			}
		})
	}
	if len(locals) <= maxLookupTables && !slices.ContainsFunc(locals, (*local).hasUnaggregated) {
		return mergeByLookup(q, locals, out)
	}
	if err := q.Each(len(locals), func(_ *flow.Worker, i int) error { return locals[i].split(partitions) }); err != nil {
		return err
	}
	return q.Pipeline(partitions, out, func(next flow.Consumer) flow.Producer {
		t := newTable(q, a)
		return func(part int) error { return mergePartition(t, locals, part, next) }
	})
}

// mergePartition emits the groups that some tables and their unaggregated rows have in one partition. If those do not fit in t
// either, it splits them again.
func mergePartition(t *table, locals []*local, part int, next flow.Consumer) error {
	t.restart(expectedGroups(locals, part))
	merged := &local{table: t, depth: locals[0].depth + 1, memory: t.q.Memory.Reserve()}
	defer merged.release()
	for _, l := range locals {
		if err := cmp.Or(t.merge(l.table, l.byPartition.Of(part)), merged.memory.Resize(t.size())); err != nil {
			return err
		}
	}
	for _, l := range locals {
		if l.unaggregated == nil {
			continue
		}
		if err := l.unaggregated.Read(part, flow.PushFunc(merged.pushPartitioned)); err != nil {
			return err
		}
	}
	if merged.unaggregated == nil {
		return t.emit(next)
	}
	err := merged.split(partition.Count)
	smaller := newTable(t.q, t.spec)
	defer smaller.recycle()
	for part := 0; part < partition.Count && err == nil; part++ {
		err = mergePartition(smaller, []*local{merged}, part, next)
	}
	return err
}

func (l *local) pushPartitioned(b *vector.Batch) error {
	if l.unaggregated != nil {
		return l.unaggregated.Append(b, l.hasher.Assign(b))
	}
	if err := l.update(b); err != nil {
		return err
	}
	l.rows += b.Len
	size := l.size()
	isLarge := l.len() > partition.Count && size > l.q.WorkerBytes(size)
	if isLarge && l.depth < partition.MaxDepth && l.q.Spill != nil && l.memory.ShouldSpill(2*size) {
		l.stopGrowing()
	}
	return l.memory.Resize(size)
}

// partitionsFor picks the number of merge tasks: a power of two large enough that each task's table fits in the cache. Small
// tables, and a single one, take one task.
func (a *Aggregate) partitionsFor(locals []*local) int {
	var bytes int64
	for _, l := range locals {
		if l.unaggregated != nil {
			return partition.Count
		}
		bytes += l.stateSize() + 32*int64(l.len())
	}
	if len(locals) == 1 || a.Keys == 0 || bytes < 1<<18 {
		return 1
	}
	return min(max(1<<bits.Len64(uint64(bytes>>19)), 16), partition.Count)
}

func expectedGroups(locals []*local, part int) (n int) {
	for _, l := range locals {
		n += len(l.byPartition.Of(part))
		if l.unaggregated != nil {
			// Assume that the unaggregated rows have as many groups for each row as the earlier ones did, up to a cap.
			n += min(l.unaggregated.Rows(part)*min(l.len(), l.rows)/l.rows, manyGroups/2, int(l.q.WorkerBytes(1<<30))/128)
		}
	}
	return n
}

func (l *local) split(partitions int) error {
	keys := &vector.Batch{Len: l.len()}
	for i := range l.spec.Keys {
		keys.Cols = append(keys.Cols, l.groups.Keys(i))
	}
	of := make([]uint32, keys.Len)
	partition.ByHash(of, keys, partitions, l.depth)
	l.byPartition.Fill(of, partitions)
	if l.unaggregated != nil {
		return l.unaggregated.Seal()
	}
	return nil
}
