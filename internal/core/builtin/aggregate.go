package builtin

import "github.com/penstockdb/penstock/internal/core/vector"

// Aggregate says how a function folds rows. The engine sees to FILTER, DISTINCT and ORDER BY.
type Aggregate struct {
	New func(*Call) Accumulator
	// Ordered says that the result depends on the order of the rows, or that states cannot be merged.
	// One accumulator then gets all the rows of a group, in order; Merge only moves a state to an empty one.
	Ordered bool
	// TakesNested is as for a Function.
	TakesNested bool
	// WithinGroup marks an ordered-set aggregate. Its arguments are the direct ones, which are alike for
	// all rows of a group, and then one for each of Call.Order. It sorts them itself.
	WithinGroup bool
	// IgnoresDuplicates says that repeating a row never changes the result, as for min.
	IgnoresDuplicates bool
	// SkipsNulls says that a row whose argument is NULL never changes the result.
	SkipsNulls bool
	// OnlyOverflows says that only values near the largest of their type make it fail. Rules take that for never.
	OnlyOverflows bool
	// Algebra, if set, lets rules compute the aggregate in two phases. One that can also take rows out again has an
	// accumulator that is a Retractor.
	Algebra Algebra
}

// Accumulator holds the states of one aggregate for many groups, numbered from 0.
// It belongs to one goroutine at a time, except as the source of a Merge.
type Accumulator interface {
	// Grow adds empty states until there are at least n.
	Grow(n int)
	// Update adds row i of the flat arguments to the state groups[i]. It sees to NULLs itself.
	Update(groups []uint32, args []*vector.Vector) error
	// Merge adds the state from[i] of other, which the same New made, to the state groups[i].
	// It takes the pairs in order, and other may be the receiver. It leaves the states that it reads as
	// they are, and several goroutines may merge from one other at once.
	Merge(groups []uint32, other Accumulator, from []uint32) error
	// Result writes the result of groups[i] to row i of out, which is Reset. The states stay usable.
	Result(out *vector.Vector, groups []uint32) error
	// Size estimates the bytes held. It is called for each batch.
	Size() int64
}

// Retractor is an Accumulator that can take rows out again.
type Retractor interface {
	// Retract undoes an Update of the same rows.
	Retract(groups []uint32, args []*vector.Vector) error
}

// Recycler is an Accumulator whose memory can serve the next one.
type Recycler interface {
	// Release ends the use of the states.
	Release()
}

// SingleGroup is an Accumulator with a faster way to add n rows to state 0.
type SingleGroup interface {
	UpdateFirst(n int, args []*vector.Vector) error
}

var firstGroup [vector.BatchSize]uint32

// FirstGroup returns the groups of n rows that all belong to state 0. The caller must not change them.
func FirstGroup(n int) []uint32 { return firstGroup[:n:n] }

// Prefetcher is an Accumulator that can start to load the states of some groups before they are updated.
type Prefetcher interface{ Prefetch(groups []uint32) }
