package rules

import (
	"slices"

	"github.com/penstockdb/penstock/logical"
)

// markToSemi lets a subquery test that is a whole condition drop the rows itself.
//
//	Filter(MarkJoin(a, b), mark)     → SemiJoin(a, b)
//	Filter(MarkJoin(a, b), NOT mark) → AntiJoin(a, b)
//
// Not for NOT IN over values that may be NULL: one NULL in b must drop every row of a.
func markToSemi(o *optimizer, n *logical.Filter) logical.Node {
	join, ok := n.Input.(*logical.Join)
	if !ok || join.Kind != logical.MarkJoin || logical.IsVolatile(join.Test) {
		return n
	}
	for i, cond := range n.Conds {
		kind, mark := logical.SemiJoin, logical.True
		switch {
		case logical.EqualExprs(cond, join.Mark):
		case !logical.EqualExprs(cond, &logical.Not{Arg: join.Mark}):
			continue
		case !o.NotNull(join).Has(join.Mark):
			o.declined("%s may be NULL, which is neither a match nor none", join.Test)
			continue
		default:
			kind, mark = logical.AntiJoin, logical.False
		}
		semi := &logical.Join{Kind: kind, Left: join.Left, Right: join.Right, On: join.On, Dependent: join.Dependent}
		if !isTrue(join.Test) {
			semi.On = slices.Concat(join.On, logical.Conjuncts(join.Test))
		}
		o.fired("%s becomes %s", join, semi)
		rest := substituteAll(slices.Delete(slices.Clone(n.Conds), i, i+1), map[logical.ColID]logical.Expr{join.Mark.ID: mark})
		return extended(filtered(semi, rest), logical.Item{Col: join.Mark, Expr: mark})
	}
	return n
}

// singleToLeft drops the check for a second row from a scalar subquery that cannot give one.
//
//	SingleJoin(a, Aggregate(b by k), a.k = k) → LeftJoin(a, Aggregate(b by k), a.k = k)
//
// Not if the subquery can fail: a Single join raises that error only once a row asks for the value.
func singleToLeft(o *optimizer, n *logical.Join) logical.Node {
	switch {
	case n.Kind != logical.SingleJoin:
		return n
	case !o.MatchesOnce(n.Right, n.On):
		o.declined("%s stays: the subquery may give two rows", n)
		return n
	case (!n.Dependent || len(n.On) > 0) && o.planCanFail(n.Right):
		o.declined("%s stays: the subquery can fail", n)
		return n
	}
	o.fired("the subquery of %s gives at most one row", n)
	if len(n.On) == 0 && o.ExactlyOneRow(n.Right) {
		return withKind(n, logical.InnerJoin)
	}
	return withKind(n, logical.LeftJoin)
}

// semiToInner frees a semi join whose right side matches at most once, so that it can start a join order.
//
//	SemiJoin(a, Aggregate(b by k), a.k = k) → InnerJoin(a, Aggregate(b by k), a.k = k)
func semiToInner(o *optimizer, n *logical.Join) logical.Node {
	if n.Kind != logical.SemiJoin || n.Dependent {
		return n
	}
	if !o.MatchesOnce(n.Right, n.On) {
		o.declined("%s may find several matches for a row", n)
		return n
	}
	o.fired("%s finds at most one match for a row", n)
	return withKind(n, logical.InnerJoin)
}
