package rules

import "github.com/penstockdb/penstock/logical"

// splitDistinct computes DISTINCT aggregates of one expression by two groupings, which run in parallel.
//
//	Aggregate(t, count(DISTINCT x), sum(y) by k) → Aggregate(Aggregate(t, s := sum(y) by k, x), count(x), sum(s) by k)
//
// Not for DISTINCT aggregates of different expressions, nor for grouping sets: a total would count x
// once for each k.
func splitDistinct(o *optimizer, n *logical.Aggregate) logical.Node {
	distinct, plain := partition(n.Calls, func(call logical.AggregateCall) bool { return call.Distinct })
	if len(distinct) == 0 || logical.HasVolatile(n) {
		return n
	}
	alike := all(distinct, func(call logical.AggregateCall) bool {
		return len(call.Args) == 1 && call.Filter == nil && len(call.OrderBy) == 0 && !call.Fn.Aggregate.Ordered &&
			logical.EqualExprs(call.Args[0], distinct[0].Args[0])
	})
	phases, ok := o.inTwoPhases(plain)
	if !ok || !alike || n.Sets != nil {
		o.declined("the calls of %s need different groupings", n)
		return n
	}
	first, second := o.regrouped(n)
	value, first := o.keepAmong(first, distinct[0].Args[0], n.Input)
	for _, call := range distinct {
		call.Distinct, call.Args = false, []logical.Expr{value}
		phases.second = append(phases.second, call)
	}
	o.fired("%s first groups by %s too", n, distinct[0].Args[0])
	return phases.over(n, &logical.Aggregate{Input: n.Input, Keys: first, Calls: phases.first}, second)
}
