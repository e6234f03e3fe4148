package rules

import (
	"slices"

	"github.com/penstockdb/penstock/internal/builtin"
	"github.com/penstockdb/penstock/internal/types"
	"github.com/penstockdb/penstock/logical"
)

// filtered returns the rows of n that meet the conditions.
func filtered(n logical.Node, conds []logical.Expr) logical.Node {
	if len(conds) == 0 {
		return n
	}
	if below, ok := n.(*logical.Filter); ok {
		return &logical.Filter{Input: below.Input, Conds: withConds(below.Conds, conds...)}
	}
	return &logical.Filter{Input: n, Conds: conds}
}

// underFilter undoes filtered.
func underFilter(n logical.Node) (logical.Node, []logical.Expr) {
	if filter, ok := n.(*logical.Filter); ok {
		return filter.Input, filter.Conds
	}
	return n, nil
}

// withConds returns conds followed by those of more that it lacks.
func withConds(conds []logical.Expr, more ...logical.Expr) []logical.Expr {
	all := append(make([]logical.Expr, 0, len(conds)+len(more)), conds...)
	for _, cond := range more {
		if len(conds) > mostCompared || !containsExpr(conds, cond) || logical.IsVolatile(cond) {
			all = append(all, cond)
		}
	}
	return slices.Clip(all)
}

// mostCompared bounds the lists whose members are compared each with each.
const mostCompared = 200

func containsExpr(list []logical.Expr, e logical.Expr) bool {
	return slices.ContainsFunc(list, func(other logical.Expr) bool { return logical.EqualExprs(e, other) })
}

// extended returns n with more columns.
func extended(n logical.Node, items ...logical.Item) logical.Node {
	if len(items) == 0 {
		return n
	}
	return &logical.Project{Input: n, Items: append(logical.PassThrough(n.Output()), items...)}
}

// define returns an item that computes e into a new column.
func (o *optimizer) define(e logical.Expr) logical.Item {
	name := "expr"
	if c, ok := e.(*logical.Column); ok {
		name = c.Name
	}
	return logical.Item{Col: o.ids.NewColumn(name, e.Type()), Expr: e}
}

// keepAmong returns the column of an item for e over input, and the items with it added if it is new.
// A column of the input passes through; one of an enclosing query is defined anew.
func (o *optimizer) keepAmong(items []logical.Item, e logical.Expr, input logical.Node) (*logical.Column, []logical.Item) {
	if i := slices.IndexFunc(items, func(item logical.Item) bool { return logical.EqualExprs(item.Expr, e) }); i >= 0 {
		return items[i].Col, items
	}
	c, ok := e.(*logical.Column)
	if !ok || !o.Output(input).Has(c) {
		c = o.define(e).Col
	}
	return c, append(items, logical.Item{Col: c, Expr: e})
}

func (o *optimizer) copyColumn(c *logical.Column) *logical.Column {
	return o.ids.NewColumn(c.Name, c.T)
}

// nullItems defines the columns as NULL.
func nullItems(cols []*logical.Column) []logical.Item {
	return mapped(cols, func(c *logical.Column) logical.Item { return logical.Item{Col: c, Expr: logical.NullOf(c.T)} })
}

// computed returns the items that do more than pass a column through.
func computed(items []logical.Item) []logical.Item {
	return where(items, func(item logical.Item) bool { return !item.PassesThrough() })
}

// definitions maps the columns that the items compute to their expressions.
func definitions(items []logical.Item) map[logical.ColID]logical.Expr {
	with := map[logical.ColID]logical.Expr{}
	for _, item := range items {
		if !item.PassesThrough() {
			with[item.Col.ID] = item.Expr
		}
	}
	return with
}

func exprsOf(items []logical.Item) []logical.Expr {
	return mapped(items, func(item logical.Item) logical.Expr { return item.Expr })
}

func columnsOf(items []logical.Item) []*logical.Column {
	return mapped(items, func(item logical.Item) *logical.Column { return item.Col })
}

func sortColumns(keys []logical.SortKey) []*logical.Column {
	return mapped(keys, func(key logical.SortKey) *logical.Column { return key.Col })
}

func anyVolatile(exprs ...logical.Expr) bool { return slices.ContainsFunc(exprs, logical.IsVolatile) }

// substituted replaces columns in the node's own expressions.
func substituted(n logical.Node, with map[logical.ColID]logical.Expr) logical.Node {
	if len(with) == 0 {
		return n
	}
	return logical.MapExprs(n, func(e logical.Expr) logical.Expr { return logical.Substitute(e, with) })
}

func substituteAll(exprs []logical.Expr, with map[logical.ColID]logical.Expr) []logical.Expr {
	return mapped(exprs, func(e logical.Expr) logical.Expr { return logical.Substitute(e, with) })
}

// mostInlined bounds the expressions that substitution builds, which could else double at each step.
const mostInlined = 2000

func isLarge(e logical.Expr) bool {
	size := 0
	return logical.Contains(e, func(logical.Expr) bool { size++; return size > mostInlined })
}

// rewriteBelow applies f to every node of a plan, inputs first.
func rewriteBelow(n logical.Node, f func(logical.Node) logical.Node) logical.Node {
	return f(logical.MapInputs(n, func(input logical.Node) logical.Node { return rewriteBelow(input, f) }))
}

// withInputs is n.WithInputs, but returns n itself if they are its own.
func withInputs(n logical.Node, inputs ...logical.Node) logical.Node {
	next := -1
	return logical.MapInputs(n, func(logical.Node) logical.Node { next++; return inputs[next] })
}

// rejoined returns a join like n of other inputs and conditions.
func rejoined(n *logical.Join, left, right logical.Node, on []logical.Expr) *logical.Join {
	join := *n
	join.Left, join.Right, join.On = left, right, on
	return &join
}

// joinedRelations returns what lies below the joins and filters at the top of the nodes.
func joinedRelations(nodes ...logical.Node) (relations []logical.Node) {
	var collect func(logical.Node)
	collect = func(n logical.Node) {
		switch n := n.(type) {
		case *logical.Filter:
			collect(n.Input)
		case *logical.Join:
			collect(n.Left)
			collect(n.Right)
		default:
			relations = append(relations, n)
		}
	}
	for _, n := range nodes {
		collect(n)
	}
	return relations
}

// isJoined reports whether n is a join, or filters over one.
func isJoined(n logical.Node) bool {
	filter, ok := n.(*logical.Filter)
	return ok && isJoined(filter.Input) || is[*logical.Join](n)
}

func withKind(n *logical.Join, kind logical.JoinKind) *logical.Join {
	join := *n
	join.Kind = kind
	return &join
}

func compare(op builtin.Comparison, left, right logical.Expr) logical.Expr {
	return &logical.Compare{Op: op, Left: left, Right: right}
}

func isNotNull(e logical.Expr) logical.Expr { return &logical.Not{Arg: &logical.IsNull{Arg: e}} }

func bigint(n int64) *logical.Const { return &logical.Const{T: types.Int8, Value: types.WordValue(n)} }

// isConstant reports whether e is the given constant.
func isConstant(e logical.Expr, value types.Value) bool {
	c, ok := e.(*logical.Const)
	return ok && (c.Value.Null && value.Null || c.Value == value)
}

func isTrue(e logical.Expr) bool  { return isConstant(e, logical.True.Value) }
func isFalse(e logical.Expr) bool { return isConstant(e, logical.False.Value) }
func isNull(e logical.Expr) bool  { return isConstant(e, types.Null) }

func is[T any](v any) bool {
	_, ok := v.(T)
	return ok
}

func mapped[T, U any](s []T, f func(T) U) []U {
	if len(s) == 0 {
		return nil
	}
	out := make([]U, len(s))
	for i, element := range s {
		out[i] = f(element)
	}
	return out
}

func where[T any](s []T, test func(T) bool) (passed []T) {
	for _, element := range s {
		if test(element) {
			passed = append(passed, element)
		}
	}
	return passed
}

func partition[T any](s []T, test func(T) bool) (passed, failed []T) {
	for _, element := range s {
		if test(element) {
			passed = append(passed, element)
		} else {
			failed = append(failed, element)
		}
	}
	return passed, failed
}

func all[T any](s []T, test func(T) bool) bool {
	return !slices.ContainsFunc(s, func(element T) bool { return !test(element) })
}
