package rules

import (
	"slices"

	"github.com/penstockdb/penstock/logical"
)

// withConditionsInTurn keeps a condition that can fail from the rows that it would not have seen here.
// A server evaluates conditions in any order, and as early as it can.
func (o *optimizer) withConditionsInTurn(n logical.Node) logical.Node {
	switch n := n.(type) {
	case *logical.Filter:
		conds := where(n.Conds, func(cond logical.Expr) bool { return !is[*logical.Prefilter](cond) })
		input := fencedIf(o.computesRiskily(n.Input, conds), n.Input)
		first := slices.IndexFunc(conds, o.canFail)
		if first < 0 || is[*logical.Scan](input) || o.allReadAggregates(conds[first:], input) {
			return filtered(input, o.inTurn(conds))
		}
		return filtered(fencedIf(true, filtered(input, conds[:first])), o.inTurn(conds[first:]))
	case *logical.Join:
		exprs := logical.ExprsOf(n)
		risky := logical.ColumnsOf(where(exprs, o.canFail)...)
		inTurn := func(input logical.Node) logical.Node {
			return fencedIf(risky.Intersects(logical.OutputSet(input)) || o.computesRiskily(input, exprs), input)
		}
		keys, rest := partition(n.On, func(cond logical.Expr) bool {
			_, isKey := logical.Equality(cond, logical.OutputSet(n.Left), logical.OutputSet(n.Right))
			return isKey
		})
		left := inTurn(n.Left)
		if n.Dependent {
			left = fencedIf(o.readsRiskily(n.Right, logical.OutputSet(n.Left)), left)
		}
		return rejoined(n, left, inTurn(n.Right), slices.Concat(keys, o.inTurn(slices.Concat(keys, rest))[len(keys):]))
	}
	return n
}

// withInputsFenced is the stricter guard for a statement that hides values: nothing that can fail, not only a
// condition, meets a row that its inputs leave out. Its error would tell of rows that a view hides.
func (o *optimizer) withInputsFenced(n logical.Node) logical.Node {
	canFail := logical.AnyExpr(n, o.canFail)
	return logical.MapInputs(n, func(input logical.Node) logical.Node { return fencedIf(canFail, input) })
}

// fencedIf has the server finish n before it evaluates anything over its rows.
func fencedIf(condition bool, n logical.Node) logical.Node {
	if !condition || is[*logical.Scan](n) || is[*logical.Fence](n) {
		return n
	}
	return &logical.Fence{Input: n}
}

// computesRiskily reports whether the expressions read a column of n that comes of something that can fail.
// A server puts that in the column's place, wherever it moves the expression.
func (o *optimizer) computesRiskily(n logical.Node, exprs []logical.Expr) (risky bool) {
	read := logical.ColumnsOf(exprs...)
	logical.Walk(n, func(n logical.Node) {
		var items []logical.Item
		switch n := n.(type) {
		case *logical.Project:
			items = n.Items
		case *logical.Aggregate:
			items = n.Keys
		case *logical.Union:
			read = read.With(slices.Concat(n.From...)...)
		}
		for _, item := range items {
			if read.Has(item.Col) {
				risky, read = risky || o.canFail(item.Expr), read.Union(logical.ColumnsOf(item.Expr))
			}
		}
	})
	return risky
}

// readsRiskily reports whether something in a subquery that can fail reads one of the outer columns.
func (o *optimizer) readsRiskily(n logical.Node, outer logical.ColSet) bool {
	return logical.ColumnsOf(where(logical.ExprsOf(n), o.canFail)...).Intersects(outer) ||
		slices.ContainsFunc(n.Inputs(), func(input logical.Node) bool { return o.readsRiskily(input, outer) })
}

// allReadAggregates reports whether the conditions that can fail cannot move below n.
func (o *optimizer) allReadAggregates(conds []logical.Expr, n logical.Node) bool {
	aggregate, ok := n.(*logical.Aggregate)
	return ok && all(conds, func(cond logical.Expr) bool {
		return !o.canFail(cond) || !logical.ColumnsOf(cond).SubsetOf(logical.SetOf(columnsOf(aggregate.Keys)...))
	})
}

// inTurn puts each condition that can fail under a CASE of those before it.
func (o *optimizer) inTurn(conds []logical.Expr) []logical.Expr {
	guarded := slices.Clone(conds)
	for i, cond := range conds {
		if i > 0 && o.canFail(cond) {
			// A NULL does not stop an AND, so what can fail needs a branch of its own.
			safe, risky := partition(conds[:i], func(cond logical.Expr) bool { return !o.canFail(cond) })
			for _, earlier := range slices.Backward(risky) {
				cond = onlyIf(earlier, cond, logical.False)
			}
			guarded[i] = onlyIf(logical.Conjunction(safe), cond, logical.False)
		}
	}
	return guarded
}
