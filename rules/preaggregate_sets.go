package rules

import (
	"slices"

	"github.com/penstockdb/penstock/logical"
)

// preaggregateSets computes grouping sets from the finest grouping instead of from all the rows.
//
//	Aggregate(t, sum(x) by ROLLUP (a, b)) → Aggregate(Aggregate(t, s := sum(x) by a, b), sum(s) by ROLLUP (a, b))
func preaggregateSets(o *optimizer, n *logical.Aggregate) logical.Node {
	if len(n.Sets) < 2 || len(n.Keys) == 0 || slices.ContainsFunc(exprsOf(n.Keys), logical.IsVolatile) {
		return n
	}
	phases, ok := o.inTwoPhases(n.Calls)
	if !ok {
		o.declined("a call of %s cannot be computed from partial results", n)
		return n
	}
	// The first grouping costs as much as one set, and each set then sees only its groups.
	sets := float64(len(n.Sets))
	if rows := o.Rows(n.Input); rows+sets*o.Groups(n.Input, exprsOf(n.Keys)) >= sets*rows {
		o.declined("the finest groups of %s are about as many as its rows", n)
		return n
	}
	o.fired("%s is computed from its finest groups", n)
	first, second := o.regrouped(n)
	return phases.over(n, &logical.Aggregate{Input: n.Input, Keys: first, Calls: phases.first}, second)
}
