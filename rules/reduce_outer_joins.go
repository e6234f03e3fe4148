package rules

import (
	"slices"

	"github.com/penstockdb/penstock/logical"
)

// reduceOuterJoins stops a join from adding rows of NULLs that a condition above would drop.
//
//	Filter(LeftJoin(a, b), b.x > 0) → Filter(InnerJoin(a, b), b.x > 0)
//
// Not for coalesce(b.x, 0) = 0 or b.x IS DISTINCT FROM 7, which a NULL passes.
func reduceOuterJoins(o *optimizer, root logical.Node) logical.Node {
	return o.reduceBelow(root, logical.ColSet{})
}

// reduceBelow rewrites n, given that its rows with a NULL in one of the rejected columns will be dropped.
func (o *optimizer) reduceBelow(n logical.Node, rejected logical.ColSet) logical.Node {
	var below logical.ColSet
	switch n := n.(type) {
	case *logical.Join:
		return o.reduceJoin(n, rejected)
	case *logical.Filter:
		below = rejected.Union(logical.RejectedNulls(n.Conds...))
	case *logical.Project:
		below = rejectedThrough(n.Items, rejected)
	case *logical.Aggregate:
		below = rejectedThrough(n.CommonKeys(), rejected)
	case *logical.Sort:
		below = rejected
	}
	return logical.MapInputs(n, func(input logical.Node) logical.Node { return o.reduceBelow(input, below) })
}

func rejectedThrough(items []logical.Item, rejected logical.ColSet) logical.ColSet {
	var below logical.ColSet
	for _, item := range items {
		if rejected.Has(item.Col) {
			below = below.Union(logical.StrictIn(item.Expr))
		}
	}
	return below
}

func (o *optimizer) reduceJoin(n *logical.Join, rejected logical.ColSet) logical.Node {
	needsLeft, needsRight := rejected.Intersects(o.Output(n.Left)), rejected.Intersects(o.Output(n.Right))
	reduced := n
	switch {
	case needsRight && (n.Kind == logical.LeftJoin || n.Kind == logical.FullJoin && needsLeft):
		reduced = withKind(n, logical.InnerJoin)
	case n.Kind == logical.FullJoin && needsLeft:
		reduced = withKind(n, logical.LeftJoin)
	case n.Kind == logical.FullJoin && needsRight:
		reduced = rejoined(withKind(n, logical.LeftJoin), n.Right, n.Left, n.On)
	case n.Kind == logical.LeftJoin || n.Kind == logical.FullJoin:
		o.declined("%s stays: no condition above it rejects its NULLs", n)
	}
	if reduced != n {
		o.fired("%s becomes %s", n, reduced)
	}
	var left, right logical.ColSet
	own := logical.RejectedNulls(n.On...)
	switch {
	case filtersLeft(reduced.Kind):
		left, right = rejected.Union(own), rejected.Union(own)
	case filtersRight(reduced.Kind):
		left, right = rejected, own
	}
	return withInputs(reduced, o.reduceBelow(reduced.Left, left), o.reduceBelow(reduced.Right, right))
}

// leftToAnti looks for the rows without a match instead of joining all and keeping those.
//
//	Filter(LeftJoin(a, b, a.k = b.k), b.k IS NULL) → AntiJoin(a, b, a.k = b.k)
//
// Not for a column that may be NULL in a match too.
func leftToAnti(o *optimizer, n *logical.Filter) logical.Node {
	join, ok := n.Input.(*logical.Join)
	if !ok || join.Kind != logical.LeftJoin || !renamable(join.Right) {
		return n
	}
	for i, cond := range n.Conds {
		test, ok := cond.(*logical.IsNull)
		if !ok {
			continue
		}
		c, ok := test.Arg.(*logical.Column)
		if !ok || !o.Output(join.Right).Has(c) {
			continue
		}
		if !logical.RejectedNulls(join.On...).Has(c) && !o.NotNull(join.Right).Has(c) {
			o.declined("%s may be NULL in a match too", c)
			continue
		}
		o.fired("%s keeps only the rows without a match", cond)
		right, with := o.withFreshColumns(join.Right)
		anti := rejoined(withKind(join, logical.AntiJoin), join.Left, right, substituteAll(join.On, with))
		return filtered(extended(anti, nullItems(join.Right.Output())...), slices.Delete(slices.Clone(n.Conds), i, i+1))
	}
	return n
}
