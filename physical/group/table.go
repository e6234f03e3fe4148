package group

import (
	"cmp"
	"slices"

	"github.com/penstockdb/penstock/internal/core/builtin"
	"github.com/penstockdb/penstock/internal/core/simd"
	"github.com/penstockdb/penstock/internal/core/types"
	"github.com/penstockdb/penstock/internal/core/vector"
	"github.com/penstockdb/penstock/physical/flow"
	"github.com/penstockdb/penstock/physical/hashtable"
)

// table is a set of groups, each with a state for every call. It belongs to one goroutine, except as the source of a merge.
type table struct {
	q      *flow.Query
	spec   *Aggregate
	groups *hashtable.Table
	// values holds each group's first value of the keys whose hashed form loses something: 1.0 and 1.00 are one key.
	values       []*vector.Builder
	accumulators []builtin.Accumulator

	picker, selector vector.Selector
	args             []*vector.Vector
	passed, filtered []uint32
	out              []vector.Vector
}

func newTable(q *flow.Query, spec *Aggregate) *table {
	t := &table{q: q, spec: spec, groups: hashtable.New(spec.Columns[:spec.Keys]), values: make([]*vector.Builder, spec.Keys)}
	t.restart(0)
	return t
}

// restart empties the table, for about the given number of groups.
func (t *table) restart(expected int) {
	t.groups.Clear()
	t.groups.Expect(expected)
	for i := range t.values {
		if !t.spec.Columns[i].IsPlain() {
			t.values[i] = vector.NewBuilder(t.spec.Columns[i])
		}
	}
	recycleStates(t.accumulators)
	t.accumulators = t.newAccumulators(expected)
}

// recycle returns the table's memory to the slice pools. Nothing may use it afterwards.
func (t *table) recycle() {
	t.groups.Release()
	recycleStates(t.accumulators)
}

func recycleStates(accumulators []builtin.Accumulator) {
	for _, accumulator := range accumulators {
		if recycler, ok := accumulator.(builtin.Recycler); ok {
			recycler.Release()
		}
	}
}

func (t *table) newAccumulators(groups int) []builtin.Accumulator {
	accumulators := make([]builtin.Accumulator, len(t.spec.Calls))
	for i, c := range t.spec.Calls {
		accumulators[i] = t.newAccumulator(c)
		accumulators[i].Grow(groups)
	}
	return accumulators
}

func (t *table) newAccumulator(c Call) builtin.Accumulator {
	call := &builtin.Call{Env: t.q.Env, Result: c.Result, Args: t.typesAt(c.Args)}
	if c.Fn.WithinGroup {
		call.Order = c.Order
	}
	if c.Distinct || len(c.SortBy) > 0 {
		return newBuffered(t.q, c, call, t.typesAt(slices.Concat(c.Args, c.SortBy)))
	}
	return c.Fn.New(call)
}

func (t *table) typesAt(positions []int) []types.Type {
	ts := make([]types.Type, len(positions))
	for i, position := range positions {
		ts[i] = t.spec.Columns[position]
	}
	return ts
}

func (t *table) len() int { return t.groups.Len() }

func (t *table) stateSize() (bytes int64) {
	for _, accumulator := range t.accumulators {
		bytes += accumulator.Size()
	}
	return bytes
}

func (t *table) size() int64 {
	bytes := t.groups.Size() + t.stateSize()
	for _, values := range t.values {
		if values != nil {
			bytes += values.Size()
		}
	}
	return bytes
}

// key returns a key column's value for each group.
func (t *table) key(i int) *vector.Vector {
	if t.values[i] != nil {
		return t.values[i].Vector()
	}
	return t.groups.Keys(i)
}

// insert returns the group of each of n rows.
func (t *table) insert(keys []*vector.Vector, n int) []uint32 {
	if len(keys) == 0 && t.len() == 1 {
		return builtin.FirstGroup(n)
	}
	groups, fresh := t.groups.Insert(keys, n)
	if len(fresh) == 0 {
		return groups
	}
	t.picker.Start(fresh)
	for i, values := range t.values {
		if values != nil {
			values.Append(t.picker.View(keys[i]))
		}
	}
	for _, accumulator := range t.accumulators {
		accumulator.Grow(t.len())
	}
	return groups
}

// ensure adds a group without giving it a row.
func (t *table) ensure(values []types.Value) {
	keys := make([]*vector.Vector, len(values))
	for i, value := range values {
		keys[i] = vector.FromValues(t.spec.Columns[i], value)
	}
	t.insert(keys, 1)
}

func (t *table) update(b *vector.Batch) error {
	all := t.insert(b.Cols[:t.spec.Keys], b.Len)
	for i, c := range t.spec.Calls {
		groups := all
		if c.Filter >= 0 {
			groups = t.filter(b.Cols[c.Filter].Flat(), all)
			if len(groups) == 0 {
				continue
			}
		}
		t.args = t.args[:0]
		for _, positions := range [][]int{c.Args, c.SortBy} {
			for _, position := range positions {
				arg := b.Cols[position]
				if len(groups) < b.Len {
					arg = t.selector.View(arg)
				}
				t.args = append(t.args, arg.FlatUnlessNested(c.Fn.TakesNested))
			}
		}
		if prefetcher, ok := t.accumulators[i].(builtin.Prefetcher); ok && !t.groups.Ascends() {
			prefetcher.Prefetch(groups)
		}
		var err error
		if single, ok := t.accumulators[i].(builtin.SingleGroup); ok && t.len() == 1 {
			err = single.UpdateFirst(len(groups), t.args)
		} else {
			err = t.accumulators[i].Update(groups, t.args)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// filter points the selector at the rows for which condition is true, and returns their groups.
func (t *table) filter(condition *vector.Vector, groups []uint32) []uint32 {
	t.passed = vector.Resize(t.passed, condition.Len)
	passed := simd.SelectRange(t.passed, condition.Words, 1, 1)
	if condition.Valid != nil {
		passed = condition.Valid.KeepSet(passed)
	}
	t.selector.Start(passed)
	t.filtered = vector.Resize(t.filtered, len(passed))
	vector.Gather(t.filtered, groups, passed)
	return t.filtered
}

// merge adds some groups of another table.
func (t *table) merge(other *table, groups []uint32) error {
	keys := make([]*vector.Vector, t.spec.Keys)
	for from := range slices.Chunk(groups, vector.BatchSize) {
		t.selector.Start(from)
		for i := range keys {
			keys[i] = t.selector.View(other.key(i))
		}
		into := t.insert(keys, len(from))
		if err := cmp.Or(mergeStates(t.accumulators, into, other, from), t.q.Err()); err != nil {
			return err
		}
	}
	return nil
}

func mergeStates(accumulators []builtin.Accumulator, into []uint32, other *table, from []uint32) error {
	for i, accumulator := range accumulators {
		if err := accumulator.Merge(into, other.accumulators[i], from); err != nil {
			return err
		}
	}
	return nil
}

func (t *table) emit(next flow.Consumer) error {
	keys := t.spec.Keys
	if t.out == nil {
		t.out = make([]vector.Vector, keys+len(t.accumulators))
	}
	batch := &vector.Batch{Cols: make([]*vector.Vector, len(t.out))}
	for i := range t.out {
		batch.Cols[i] = &t.out[i]
	}
	for from := 0; from < t.len(); from += t.q.BatchSize {
		batch.Len = min(t.q.BatchSize, t.len()-from)
		t.filtered = vector.Resize(t.filtered, batch.Len)
		for i := range t.filtered {
			t.filtered[i] = uint32(from + i)
		}
		for i := range keys {
			t.out[i].SetSlice(t.key(i), from, batch.Len)
		}
		for i, accumulator := range t.accumulators {
			t.out[keys+i].Reset(t.spec.Calls[i].Result, batch.Len)
			if err := accumulator.Result(&t.out[keys+i], t.filtered); err != nil {
				return err
			}
		}
		if err := cmp.Or(t.q.Err(), next.Push(batch)); err != nil {
			return err
		}
	}
	return nil
}
