package rules

import (
	"slices"

	"github.com/penstockdb/penstock/internal/core/builtin"
	"github.com/penstockdb/penstock/internal/core/builtin/arrays"
	"github.com/penstockdb/penstock/internal/core/lists"
	"github.com/penstockdb/penstock/logical"
	"github.com/penstockdb/penstock/rules/federate"
	"github.com/penstockdb/penstock/rules/rewrite"
)

// firstOfArray keeps one row of each group, where an ordered array is built only for its first item.
//
//	(array_agg(url ORDER BY ts DESC))[1] → arg_max(url, ts)
//
// Not if the value or the key may be NULL, since arg_min and arg_max pass over such rows.
func firstOfArray(o *rewrite.Context, root logical.Node) logical.Node {
	extremes := map[logical.ColID]logical.AggregateCall{}
	logical.Walk(root, func(n logical.Node) {
		if n, ok := n.(*logical.Aggregate); ok {
			for _, call := range n.Calls {
				if extreme, ok := asArgExtreme(o, n, call); ok {
					extremes[call.Col.ID] = extreme
				}
			}
		}
	})
	if len(extremes) == 0 {
		return root
	}
	dropWholeArrays(root, extremes)
	var visit func(logical.Expr) logical.Expr
	visit = func(e logical.Expr) logical.Expr {
		if array := firstItemOf(e); array != nil && extremes[array.ID].Col != nil {
			o.Fired("%s needs only one row of each group", e)
			return extremes[array.ID].Col
		}
		return logical.MapOperands(e, visit)
	}
	return rewrite.RewriteBelow(root, func(n logical.Node) logical.Node {
		n = logical.MapExprs(n, visit)
		aggregate, ok := n.(*logical.Aggregate)
		isReplaced := func(call logical.AggregateCall) bool { return extremes[call.Col.ID].Col != nil }
		if !ok || !slices.ContainsFunc(aggregate.Calls, isReplaced) {
			return n
		}
		rewritten := *aggregate
		rewritten.Calls = slices.Clone(aggregate.Calls)
		for i, call := range rewritten.Calls {
			if extreme, ok := extremes[call.Col.ID]; ok {
				extreme.Args, extreme.Filter = []logical.Expr{call.Args[0], call.OrderBy[0].Expr}, call.Filter
				rewritten.Calls[i] = extreme
			}
		}
		return &rewritten
	})
}

func asArgExtreme(o *rewrite.Context, n *logical.Aggregate, call logical.AggregateCall) (_ logical.AggregateCall, ok bool) {
	if call.Fn.Operation != builtin.CollectArray || call.Distinct || call.StateOf != nil || len(call.OrderBy) != 1 ||
		call.Args[0].Type().IsArray() || federate.TargetOf(o, n) != nil {
		return call, false
	}
	notNull, key := o.NotNull(n.Input), call.OrderBy[0]
	if call.Filter != nil {
		notNull = o.NotNull(&logical.Filter{Input: n.Input, Conds: logical.Conjuncts(call.Filter)})
	}
	if !lists.All([]logical.Expr{call.Args[0], key.Expr}, func(e logical.Expr) bool {
		c, ok := e.(*logical.Column)
		return ok && notNull.Has(c)
	}) {
		return call, false
	}
	name := "arg_min"
	if key.Descending {
		name = "arg_max"
	}
	extreme := o.AggregateCall(name, call.Args[0], key.Expr)
	return extreme, extreme.Fn != nil
}

// dropWholeArrays leaves only the arrays of which nothing but the first item is read.
func dropWholeArrays(root logical.Node, arrays map[logical.ColID]logical.AggregateCall) {
	var visit func(logical.Expr)
	visit = func(e logical.Expr) {
		if c, ok := e.(*logical.Column); ok {
			delete(arrays, c.ID)
		} else if firstItemOf(e) == nil {
			for _, operand := range e.Operands() {
				visit(operand)
			}
		}
	}
	for _, c := range root.Output() {
		visit(c)
	}
	logical.Walk(root, func(n logical.Node) {
		for _, e := range logical.ExprsOf(n) {
			visit(e)
		}
	})
}

// firstItemOf returns the column of which e is item 1, or nil.
func firstItemOf(e logical.Expr) *logical.Column {
	call, ok := e.(*logical.Call)
	if !ok || call.Fn != arrays.Element || len(call.Args) != 2 {
		return nil
	}
	array, _ := call.Args[0].(*logical.Column)
	if place, ok := call.Args[1].(*logical.Const); !ok || place.Value.Null || place.Value.Word != 1 {
		return nil
	}
	return array
}
