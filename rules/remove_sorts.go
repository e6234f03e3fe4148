package rules

import (
	"slices"

	"github.com/penstockdb/penstock/logical"
)

// removeSorts drops a sort whose order nothing sees.
//
//	Aggregate(Sort(t), sum(x)) → Aggregate(t, sum(x))
//
// Not below a limit, a window, or an aggregate such as array_agg that takes its rows in order.
// A sort that is seen through a left, semi or anti join moves above it, since users count on that order.
func removeSorts(o *optimizer, root logical.Node) logical.Node { return o.withoutSorts(root, true) }

func (o *optimizer) withoutSorts(n logical.Node, orderSeen bool) logical.Node {
	switch n := n.(type) {
	case *logical.Sort:
		if !orderSeen || o.AtMostOneRow(n.Input) {
			o.fired("nothing sees the order of %s", n)
			return o.withoutSorts(n.Input, false)
		}
		orderSeen = false
	case *logical.Join:
		if orderSeen && !n.Dependent && (n.Kind == logical.LeftJoin || n.Kind == logical.SemiJoin || n.Kind == logical.AntiJoin) {
			if left, order := withoutOrder(n.Left); len(order) > 0 && o.Repeatable(n.Left) {
				o.fired("%s gives its rows in the order of its left side", n)
				return o.withoutSorts(&logical.Sort{Input: rejoined(n, left, n.Right, n.On), Keys: order}, true)
			}
		}
		// A join promises no order, but a subquery in the select list or a LATERAL one keeps it in practice.
		kept := orderSeen && (n.Dependent || n.Kind == logical.SingleJoin || n.Kind == logical.MarkJoin)
		return withInputs(n, o.withoutSorts(n.Left, kept), o.withoutSorts(n.Right, kept && n.Kind.GivesRight()))
	case *logical.Aggregate:
		orderSeen = slices.ContainsFunc(n.Calls, func(call logical.AggregateCall) bool { return call.Fn.Aggregate.Ordered })
		if orderSeen && is[*logical.Sort](n.Input) {
			o.declined("%s takes its rows in order", n)
		}
	case *logical.Project, *logical.Filter, *logical.Unnest, *logical.Union:
		orderSeen = orderSeen || logical.HasVolatile(n)
	case *logical.Operator:
		orderSeen = orderSeen || n.IsVolatile() || !n.Call.Kind.ByRow()
	case *logical.With:
		return withInputs(n, o.withoutSorts(n.Def, true), o.withoutSorts(n.Body, orderSeen))
	default:
		orderSeen = true
	}
	return logical.MapInputs(n, func(input logical.Node) logical.Node { return o.withoutSorts(input, orderSeen) })
}
