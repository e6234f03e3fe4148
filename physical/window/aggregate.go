package window

import (
	"cmp"

	"github.com/penstockdb/penstock/internal/builtin"
	"github.com/penstockdb/penstock/internal/vector"
	"github.com/penstockdb/penstock/logical"
)

// framed computes an aggregate over the frames of a run. It treats frames as groups, so that the
// accumulators of GROUP BY do the work, a batch at a time.
type framed struct {
	*run
	*frames
	call    Call
	args    *vector.Batch
	filter  *vector.Vector
	results *vector.Builder

	// Pairs of a row or state and the state that it goes to wait here until they fill a batch.
	from, to []uint32
	selector vector.Selector
	out      vector.Vector
	err      error
}

// shortFrame is the length up to which adding a frame's rows one by one beats a tree.
const shortFrame = 12

func (r *run) aggregate(c Call, frames *frames) (*vector.Vector, error) {
	f := &framed{run: r, frames: frames, call: c, args: &vector.Batch{}, results: vector.NewBuilder(c.Result)}
	for _, position := range c.Args {
		f.args.Cols = append(f.args.Cols, r.column(position))
	}
	if c.Filter >= 0 {
		f.filter = r.column(c.Filter)
	}
	f.results.Reserve(len(r.rows))
	longest := int32(0)
	for i, start := range frames.starts {
		longest = max(longest, frames.ends[i]-start)
	}
	growing := frames.Start.Kind == logical.UnboundedPreceding && frames.Exclude == logical.ExcludeNone
	states := f.newStates(0)
	_, retracts := states.(builtin.Retractor)
	switch {
	case growing && !c.Fn.Aggregate.Ordered:
		f.byPrefixes()
	case growing || retracts && c.Fn.Aggregate.Ordered && frames.Exclude == logical.ExcludeNone:
		f.bySliding()
	case longest <= shortFrame || c.Fn.Aggregate.Ordered:
		f.byRows()
	default:
		f.byTree()
	}
	return f.results.Vector(), f.err
}

func (f *framed) newStates(n int) builtin.Accumulator {
	states := f.call.Fn.Aggregate.New(&builtin.Call{Env: f.q.Env, Args: f.args.Types(), Result: f.call.Result})
	states.Grow(n)
	return states
}

// step does something with the waiting pairs.
type step func(from, to []uint32) error

func (f *framed) updating(update func(groups []uint32, args []*vector.Vector) error) step {
	return func(rows, states []uint32) error {
		args := f.selector.Select(f.args, rows).Cols
		for _, arg := range args {
			arg.Flat()
		}
		return update(states, args)
	}
}

func merging(into, other builtin.Accumulator) step {
	return func(from, to []uint32) error { return into.Merge(to, other, from) }
}

func (f *framed) queue(do step, from, to int32) {
	if f.from, f.to = append(f.from, uint32(from)), append(f.to, uint32(to)); len(f.from) == vector.BatchSize {
		f.drain(do)
	}
}

func (f *framed) queueRows(do step, rows span, state int32) {
	for row := rows.start; row < rows.end && f.err == nil; row++ {
		if f.filter == nil || f.filter.Value(int(row)).Bool() {
			f.queue(do, row, state)
		}
	}
}

func (f *framed) drain(do step) {
	if f.err == nil && len(f.from) > 0 {
		f.err = cmp.Or(f.q.Err(), do(f.from, f.to))
	}
	f.from, f.to = f.from[:0], f.to[:0]
}

// reading appends the result of each waiting state to the results.
func (f *framed) reading(states builtin.Accumulator, to *vector.Builder) step {
	return func(from, _ []uint32) error {
		f.out.Reset(f.call.Result, len(from))
		if err := states.Result(&f.out, from); err != nil {
			return err
		}
		to.Append(&f.out)
		return nil
	}
}

// byPrefixes serves frames that start with their partition. Each distinct frame has a state that gets its
// new rows, and then the state before it.
func (f *framed) byPrefixes() {
	stateOf := make([]uint32, len(f.rows))
	var news []span
	var continues []int32
	for start, end := range spans(f.partitions) {
		for i := start; i < end; i++ {
			if i == start {
				news = append(news, span{start, f.ends[i]})
			} else if f.ends[i] != f.ends[i-1] {
				news, continues = append(news, span{f.ends[i-1], f.ends[i]}), append(continues, int32(len(news)))
			}
			stateOf[i] = uint32(len(news) - 1)
		}
	}
	states, values := f.newStates(len(news)), vector.NewBuilder(f.call.Result)
	update, merge, read := f.updating(states.Update), merging(states, states), f.reading(states, values)
	for state, rows := range news {
		f.queueRows(update, rows, int32(state))
	}
	f.drain(update)
	for _, state := range continues {
		f.queue(merge, state-1, state)
	}
	f.drain(merge)
	values.Reserve(len(news))
	for state := range int32(len(news)) {
		f.queue(read, state, 0)
	}
	if f.drain(read); f.err == nil {
		f.out.SetIndirect(values.Finish(), stateOf)
		f.results.Append(&f.out)
	}
}

// bySliding keeps one state, to which it adds the rows that enter the frame and from which it retracts those that leave.
func (f *framed) bySliding() {
	for start, end := range spans(f.partitions) {
		states, held := f.newStates(1), span{start, start}
		update, read := f.updating(states.Update), f.reading(states, f.results)
		for i := start; i < end && f.err == nil; i++ {
			frame := span{f.starts[i], max(f.ends[i], f.starts[i])}
			if frame == held && i > start {
				f.results.Append(&f.out)
				continue
			}
			if frame.start > held.start {
				retract := f.updating(states.(builtin.Retractor).Retract)
				f.queueRows(retract, span{held.start, min(frame.start, held.end)}, 0)
				f.drain(retract)
			}
			f.queueRows(update, span{max(held.end, frame.start), frame.end}, 0)
			f.drain(update)
			f.queue(read, 0, 0)
			f.drain(read)
			held = frame
		}
	}
}

// eachBatch computes the results a batch at a time. fill gives a row's state its frame.
func (f *framed) eachBatch(stepFor func(states builtin.Accumulator) step, fill func(do step, part span, state int32)) {
	for from := 0; from < len(f.rows) && f.err == nil; from += vector.BatchSize {
		n := min(vector.BatchSize, len(f.rows)-from)
		states := f.newStates(n)
		do := stepFor(states)
		for i := range n {
			for _, part := range f.parts(from + i) {
				fill(do, part, int32(i))
			}
		}
		if f.drain(do); f.err == nil {
			f.err = f.reading(states, f.results)(vector.AllRows(n), nil)
		}
	}
}

func (f *framed) byRows() {
	f.eachBatch(func(states builtin.Accumulator) step { return f.updating(states.Update) }, f.queueRows)
}

// byTree merges each frame from a segment tree: state n+i holds row i, and state i merges states 2i and 2i+1.
func (f *framed) byTree() {
	n := int32(len(f.rows))
	tree := f.newStates(2 * int(n))
	update, merge := f.updating(tree.Update), merging(tree, tree)
	for row := range n {
		f.queueRows(update, span{row, row + 1}, n+row)
	}
	f.drain(update)
	for child := 2*n - 1; child > 1; child-- {
		f.queue(merge, child, child/2)
	}
	f.drain(merge)
	f.eachBatch(func(states builtin.Accumulator) step { return merging(states, tree) }, func(do step, part span, state int32) {
		for lo, hi := part.start+n, part.end+n; lo < hi; lo, hi = (lo+1)/2, hi/2 {
			if lo&1 == 1 {
				f.queue(do, lo, state)
			}
			if hi&1 == 1 {
				f.queue(do, hi-1, state)
			}
		}
	})
}
