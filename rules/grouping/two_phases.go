// Package grouping has the rules that make aggregates cheaper: by sharing their states, or by grouping in two phases.
package grouping

import (
	"slices"

	"github.com/penstockdb/penstock/internal/core/builtin"
	"github.com/penstockdb/penstock/internal/core/lists"
	"github.com/penstockdb/penstock/internal/core/types"
	"github.com/penstockdb/penstock/logical"
	"github.com/penstockdb/penstock/rules/rewrite"
)

// twoPhases is aggregate calls split so that a first grouping can reduce the rows that a second one sees.
type twoPhases struct {
	First, Second []logical.AggregateCall
	// results define the columns of the original calls from those of second.
	results []logical.Item
}

// InTwoPhases splits the calls, or reports that one of them has no exact split.
func InTwoPhases(o *rewrite.Context, calls []logical.AggregateCall) (*twoPhases, bool) {
	t := &twoPhases{}
	for _, call := range calls {
		if call.Distinct || len(call.OrderBy) > 0 || len(call.Args) > 1 || rewrite.AnyVolatile(rewrite.CallExprs(call)...) {
			return nil, false
		}
		result := splitCall(o, t, call)
		if result == nil {
			return nil, false
		}
		t.results = append(t.results, logical.Item{Col: call.Col, Expr: result})
	}
	return t, lists.All(slices.Concat(t.First, t.Second), func(call logical.AggregateCall) bool { return call.Fn != nil })
}

// splitCall adds the phases of a call to t, and returns its result in terms of the second, or nil.
func splitCall(o *rewrite.Context, t *twoPhases, call logical.AggregateCall) logical.Expr {
	first := func(partial logical.AggregateCall) (c *logical.Column) {
		partial.Filter = call.Filter
		c, t.First = withCall(t.First, partial)
		return c
	}
	second := func(merging logical.AggregateCall) (c *logical.Column) {
		c, t.Second = withCall(t.Second, merging)
		return c
	}
	sumOf := func(name string) logical.Expr {
		return second(o.AggregateCall("sum", first(o.AggregateCall(name, call.Args...))))
	}
	itself := func(arg logical.Expr) logical.AggregateCall {
		return logical.AggregateCall{Col: o.CopyColumn(call.Col), Fn: call.Fn, Args: []logical.Expr{arg}}
	}
	switch algebra := call.Algebra(); {
	case algebra == builtin.Count:
		return &logical.Coalesce{Args: []logical.Expr{rewrite.CastTo(sumOf("count"), types.Int8), rewrite.Bigint(0)}, T: types.Int8}
	case algebra == builtin.Sum && addsExactly(call.Args[0].Type()):
		return rewrite.CastTo(sumOf("sum"), call.Col.T.Base())
	case algebra == builtin.Mean && addsExactly(call.Args[0].Type()):
		return mean(o, sumOf("sum"), sumOf("count"), call.Col.T)
	case algebra.MergesItself():
		return second(itself(first(itself(call.Args[0]))))
	}
	return nil
}

// addsExactly reports whether a sum of partial sums is the sum. Double precision may round either way.
func addsExactly(t types.Type) bool {
	return t.IsInteger() || t.Is(types.KindNumeric) || t.Is(types.KindFloat8)
}

// mean divides as avg does. With a count of 0 the sum is NULL, so the division does not fail.
func mean(o *rewrite.Context, sum, count logical.Expr, t types.Type) logical.Expr {
	if t.IsFloat() {
		// The sum of negative zeros is -0, but their average is 0.
		sum = o.Call("+", rewrite.CastTo(sum, t.Base()), &logical.Const{T: t.Base(), Value: types.FloatValue(0)})
	}
	return o.Call("/", rewrite.CastTo(sum, t.Base()), rewrite.CastTo(count, t.Base()))
}

// Over returns the rows of n, given an input on which the first phase has run.
func (t *twoPhases) Over(n *logical.Aggregate, input logical.Node, keys []logical.Item) logical.Node {
	return rewrite.Extended(&logical.Aggregate{Input: input, Keys: keys, Calls: t.Second, Sets: n.Sets, SetIndex: n.SetIndex},
		t.results...)
}

// withCall returns the column of a call like the given one, and the calls with it added if it is new.
func withCall(calls []logical.AggregateCall, call logical.AggregateCall) (*logical.Column, []logical.AggregateCall) {
	if i := slices.IndexFunc(calls[:min(len(calls), rewrite.MostCompared)], func(other logical.AggregateCall) bool {
		return sameCall(call, other)
	}); i >= 0 {
		return calls[i].Col, calls
	}
	return call.Col, append(calls, call)
}

func sameCall(a, b logical.AggregateCall) bool {
	return a.Fn == b.Fn && a.Distinct == b.Distinct && len(a.Args) == len(b.Args) && len(a.OrderBy)+len(b.OrderBy) == 0 &&
		slices.EqualFunc(rewrite.CallExprs(a), rewrite.CallExprs(b), logical.EqualExprs) &&
		!rewrite.AnyVolatile(rewrite.CallExprs(a)...)
}

// regrouped returns the keys of a first grouping that keeps each key of n, and the keys of n in terms of those.
func regrouped(o *rewrite.Context, n *logical.Aggregate) (first, second []logical.Item) {
	for _, key := range n.Keys {
		var c *logical.Column
		c, first = o.KeepAmong(first, key.Expr, n.Input)
		second = append(second, logical.Item{Col: key.Col, Expr: c})
	}
	return first, second
}
