// Package decorrelate turns subqueries into plain joins. The binder makes each a dependent join, whose right side
// would run once for each left row. PullUp tries the cheap way first, and ByDomain handles the rest.
package decorrelate

import (
	"slices"

	"github.com/penstockdb/penstock/internal/core/builtin"
	"github.com/penstockdb/penstock/internal/core/types"
	"github.com/penstockdb/penstock/logical"
	"github.com/penstockdb/penstock/rules/rewrite"
)

// PullUpRule is the name of PullUp in the schedule.
const PullUpRule = "pull_up_correlation"

// PullUp makes a plain join of a dependent one, by moving the conditions that read the outer
// row up into it. An equality crosses an aggregate, a window or a limit by becoming one more key.
//
//	DependentSemiJoin(a, Filter(b, b.k = a.k))      → SemiJoin(a, b, b.k = a.k)
//	DependentJoin(a, Sum(Filter(b, b.k = a.k)))     → LeftJoin(a, Sum(b by k), b.k = a.k)
//
// Not across anything that can fail: sum(1 / b.x) would be computed for keys that a does not have.
func PullUp(o *rewrite.Context, n *logical.Join) logical.Node {
	if !n.Dependent || staysCorrelated(o, n) {
		return n
	}
	if needsOuterRowsToJoin(o, n) {
		o.Record(PullUpRule, false, "the tables in the subquery of %s are joined only by way of the outer row", n)
		return n
	}
	if pulled := pullUp(o, n); pulled != nil {
		o.Record(PullUpRule, true, "the subquery of %s runs once", n)
		return pulled
	}
	o.Record(PullUpRule, false,
		"the subquery of %s is volatile, can fail, or reads the outer row in more than conditions", n)
	return n
}

// pullUp returns a plan without the dependent join n, or nil.
func pullUp(o *rewrite.Context, n *logical.Join) logical.Node {
	if !o.Repeatable(n.Right) || logical.HasVolatile(n) {
		return nil
	}
	l := lifter{o, o.Output(n.Left)}
	if len(o.GuardOf(n)) == 0 || !o.PlanCanFail(n.Right) {
		if right, conds, ok := l.lift(n.Right); ok && (len(conds) == 0 || !hasRiskyKey(o, n.On)) {
			join := rewrite.Rejoined(n, n.Left, right, slices.Concat(conds, n.On))
			join.Dependent = false
			return join
		}
	}
	if pulled := l.overScalarAggregate(n); pulled != nil {
		return pulled
	}
	switch right := n.Right.(type) {
	case *logical.Project:
		return pullUpProject(o, n, right)
	case *logical.Values:
		return pullUp(o, rewrite.Rejoined(n, n.Left, valuesAsProject(o, right), n.On))
	case *logical.Limit:
		asksForAny := !n.Kind.GivesRight() && !logical.ReadBy(n).Intersects(o.Output(right))
		if count, offset, ok := rewrite.ConstantLimit(right); ok && asksForAny && count > 0 && offset == 0 {
			return pullUp(o, rewrite.Rejoined(n, n.Left, right.Input, n.On))
		}
	case *logical.Filter, *logical.Unnest:
		if n.Kind == logical.InnerJoin {
			if pulled := pullUp(o, rewrite.Rejoined(n, n.Left, right.Inputs()[0], nil)); pulled != nil {
				return rewrite.Filtered(rewrite.WithInputs(right, pulled), n.On)
			}
		}
	}
	return nil
}

// hasRiskyKey reports whether a condition can fail and would be a hash key, which sees every row.
func hasRiskyKey(o *rewrite.Context, conds []logical.Expr) bool {
	return slices.ContainsFunc(conds, func(cond logical.Expr) bool {
		eq, ok := cond.(*logical.Compare)
		return ok && (eq.Op == builtin.Equal || eq.Op == builtin.NotDistinct) && o.CanFail(eq)
	})
}

// pullUpProject computes the subquery's last projection after the join.
func pullUpProject(o *rewrite.Context, n *logical.Join, project *logical.Project) logical.Node {
	items, input := rewrite.Computed(project.Items), project.Input
	if n.Kind == logical.InnerJoin {
		pulled := pullUp(o, rewrite.Rejoined(n, n.Left, input, nil))
		if pulled == nil {
			return nil
		}
		return rewrite.Filtered(rewrite.Extended(pulled, items...), n.On)
	}
	read := logical.ReadBy(n)
	if slices.ContainsFunc(items, func(item logical.Item) bool { return read.Has(item.Col) && o.CanFail(item.Expr) }) {
		return nil
	}
	join := rewrite.Substituted(rewrite.Rejoined(n, n.Left, input, n.On), rewrite.Definitions(items)).(*logical.Join)
	if !n.Kind.GivesRight() {
		return pullUp(o, join)
	}
	// A row without a match must get NULL, which only a strict expression gives by itself.
	matched := o.Define(logical.True)
	for i, item := range items {
		if !logical.StrictIn(item.Expr).Intersects(o.Output(input)) || o.CanFail(item.Expr) {
			items[i].Expr = rewrite.OnlyIf(matched.Col, item.Expr, logical.NullOf(item.Col.T))
		}
	}
	if logical.ColumnsOf(rewrite.ItemExprs(items)...).Has(matched.Col) {
		join = rewrite.Rejoined(join, join.Left, rewrite.Extended(input, matched), join.On)
		if _, _, ok := (lifter{o, o.Output(n.Left)}).lift(join.Right); !ok ||
			len(o.GuardOf(join)) > 0 && o.PlanCanFail(input) || hasRiskyKey(o, join.On) {
			return nil
		}
	}
	if pulled := pullUp(o, join); pulled != nil {
		return rewrite.Extended(pulled, items...)
	}
	return nil
}

// valuesAsProject computes the rows of n from a list of row numbers, which reads no outer column.
func valuesAsProject(o *rewrite.Context, n *logical.Values) logical.Node {
	numbers := &logical.Values{Cols: []*logical.Column{o.IDs.NewColumn("row", types.Int8)}}
	for r := range n.Rows {
		numbers.Rows = append(numbers.Rows, []logical.Expr{rewrite.Bigint(int64(r))})
	}
	project := &logical.Project{Input: numbers}
	for i, c := range n.Cols {
		var args []logical.Expr
		for r, row := range n.Rows {
			args = append(args, rewrite.Compare(builtin.Equal, numbers.Cols[0], numbers.Rows[r][0]), row[i])
		}
		project.Items = append(project.Items, logical.Item{Col: c,
			Expr: &logical.Case{Args: append(args, logical.NullOf(c.T)), T: c.T}})
	}
	return project
}

// lifter takes the conditions that read outer columns out of a subquery.
type lifter struct {
	*rewrite.Context
	outer logical.ColSet
}

func (l lifter) readsOuter(exprs ...logical.Expr) bool {
	return logical.ColumnsOf(exprs...).Intersects(l.outer)
}

func (l lifter) correlated(n logical.Node) bool { return l.Outer(n).Intersects(l.outer) }

// lift returns a plan that reads no outer column, and the conditions that select the rows of n from it.
func (l lifter) lift(n logical.Node) (lifted logical.Node, conds []logical.Expr, ok bool) {
	if !l.correlated(n) {
		return n, nil, true
	}
	switch n := n.(type) {
	case *logical.Filter:
		input, conds, ok := l.lift(n.Input)
		if !ok {
			return nil, nil, false
		}
		conds, kept, ok := l.liftConds(conds, n.Conds)
		return rewrite.Filtered(input, kept), conds, ok
	case *logical.Join:
		return l.liftJoin(n)
	case *logical.Limit:
		return l.liftLimit(n)
	case *logical.Project, *logical.Sort, *logical.Aggregate, *logical.Window:
		if l.readsOuter(logical.ExprsOf(n)...) || l.NodeCanFail(n) {
			return nil, nil, false
		}
		if input, conds, ok := l.lift(n.Inputs()[0]); ok {
			return l.liftAcross(rewrite.WithInputs(n, input), input, conds)
		}
	}
	return nil, nil, false
}

// liftConds adds to the lifted conditions those that read an outer column or need a lifted one as their guard.
func (l lifter) liftConds(lifted, conds []logical.Expr) (_, kept []logical.Expr, ok bool) {
	for i, cond := range conds {
		switch {
		case len(lifted) > 0 && hasRiskyKey(l.Context, conds[i:i+1]) && l.readsOuter(cond):
			return nil, nil, false
		case l.readsOuter(cond) || len(lifted) > 0 && l.CanFail(cond):
			lifted = append(lifted, cond)
		default:
			kept = append(kept, cond)
		}
	}
	return lifted, kept, true
}

func (l lifter) liftJoin(n *logical.Join) (logical.Node, []logical.Expr, bool) {
	left, conds, ok := l.lift(n.Left)
	if !ok || n.Dependent {
		return nil, nil, false
	}
	if n.Kind != logical.InnerJoin {
		ok = n.Kind != logical.FullJoin && !l.correlated(n.Right) && !l.readsOuter(logical.ExprsOf(n)...) && !l.NodeCanFail(n)
		return rewrite.Rejoined(n, left, n.Right, n.On), conds, ok
	}
	right, more, ok := l.lift(n.Right)
	if !ok || len(conds) > 0 && hasRiskyKey(l.Context, more) {
		return nil, nil, false
	}
	conds, on, ok := l.liftConds(append(conds, more...), n.On)
	return rewrite.Rejoined(n, left, right, on), conds, ok
}

// liftAcross moves conditions from below n to above it.
func (l lifter) liftAcross(n, input logical.Node, conds []logical.Expr) (logical.Node, []logical.Expr, bool) {
	switch n := n.(type) {
	case *logical.Project:
		missing := logical.ColumnsOf(conds...).Minus(l.Output(n)).PickFrom(input)
		return &logical.Project{Input: input, Items: slices.Concat(n.Items, logical.PassThrough(missing))}, conds, true
	case *logical.Aggregate:
		keys, conds, ok := l.asKeys(slices.Clip(n.Keys), conds, input)
		return &logical.Aggregate{Input: input, Keys: keys, Calls: n.Calls}, conds, ok && len(n.Keys) > 0 && n.Sets == nil
	case *logical.Window:
		keys, conds, ok := l.asKeys(logical.PassThrough(n.PartitionBy), conds, input)
		window := *n
		window.Input, window.PartitionBy = rewrite.Extended(input, rewrite.Computed(keys)...), rewrite.ItemColumns(keys)
		return &window, conds, ok
	}
	return n, conds, true
}

// asKeys adds the inner side of each equality to the keys, and returns the conditions in terms of those.
// It fails for any other condition on the input's rows, which would select a part of a group.
func (l lifter) asKeys(
	keys []logical.Item, conds []logical.Expr, input logical.Node,
) (_ []logical.Item, onKeys []logical.Expr, ok bool) {
	for _, cond := range conds {
		if eq, ok := logical.Equality(cond, l.outer, l.Output(input)); ok {
			var key *logical.Column
			key, keys = l.KeepAmong(keys, eq.Right, input)
			cond = rewrite.Compare(eq.Op, eq.Left, key)
		} else if logical.ColumnsOf(cond).Intersects(l.Output(input)) {
			return nil, nil, false
		}
		onKeys = append(onKeys, cond)
	}
	return keys, onKeys, true
}

func (l lifter) liftLimit(n *logical.Limit) (logical.Node, []logical.Expr, bool) {
	if l.PlanCanFail(n) {
		return nil, nil, false
	}
	unsorted, order := l.WithoutOrder(n.Input)
	input, conds, ok := l.lift(unsorted)
	if !ok || logical.SetOf(rewrite.SortColumns(order)...).Intersects(l.outer) {
		return nil, nil, false
	}
	keys, conds, ok := l.asKeys(nil, conds, input)
	return limitEach(l.Context, n, rewrite.Extended(input, rewrite.Computed(keys)...), rewrite.ItemColumns(keys), order), conds, ok
}

// limitEach applies a constant limit to each partition of input.
func limitEach(
	o *rewrite.Context, n *logical.Limit, input logical.Node, partition []*logical.Column, order []logical.SortKey,
) logical.Node {
	count, offset, _ := rewrite.ConstantLimit(n)
	call := o.RowNumber()
	number := call.Col
	conds := []logical.Expr{rewrite.Compare(builtin.LessEqual, number, rewrite.Bigint(offset+min(count, rewrite.NoLimit-offset)))}
	if offset > 0 {
		conds = append(conds, rewrite.Compare(builtin.Greater, number, rewrite.Bigint(offset)))
	}
	kept := rewrite.Filtered(&logical.Window{Input: input, PartitionBy: partition, OrderBy: order,
		Calls: []logical.WindowCall{call}}, conds)
	if len(order) == 0 {
		return kept
	}
	return &logical.Sort{Input: kept, Keys: []logical.SortKey{{Col: number}}}
}
