package rules

import "github.com/penstockdb/penstock/logical"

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
