package decorrelate

import (
	"slices"

	"github.com/penstockdb/penstock/internal/core/builtin"
	"github.com/penstockdb/penstock/internal/core/lists"
	"github.com/penstockdb/penstock/logical"
	"github.com/penstockdb/penstock/rules/rewrite"
)

// ByDomain makes a plain join of any dependent one, by running the subquery once for all the distinct
// values of the outer columns together. That set, the domain, is joined in where the subquery reads them,
// and becomes a key of every aggregate, window, limit and join above that place.
//
//	DependentJoin(a, Sum(Filter(b, b.x < a.x)))
//	→ With(a, Join(a, Sum(Join(Distinct(a.x) d, b, b.x < d.x) by d.x), a.x IS NOT DISTINCT FROM d.x))
//
// A volatile subquery, a recursion and a custom operator that does not work by row still run once for each outer row.
func ByDomain(o *rewrite.Context, n logical.Node) logical.Node {
	if join, ok := n.(*logical.Join); ok && join.Dependent && !o.Stopped() && !staysCorrelated(o, join) {
		// Outermost first: the joins inside then depend on their own left side alone.
		n = join
		if o.Enabled(PullUpRule) {
			n = PullUp(o, join)
		}
		if n == logical.Node(join) {
			n = joinThroughDomain(o, join)
		}
	}
	return logical.MapInputs(n, func(input logical.Node) logical.Node { return ByDomain(o, input) })
}

// domain is the distinct values of the outer columns of one dependent join.
type domain struct {
	lifter
	// shared computes the join's left side, and cols are the outer columns of it.
	shared *logical.With
	left   []*logical.Column
	cols   []*logical.Column
	guard  []logical.Expr
}

// newDomain returns the domain of a dependent join, and the reason if the join cannot go through it.
func newDomain(o *rewrite.Context, n *logical.Join) (d domain, obstacle string) {
	outer := o.Outer(n.Right).Intersect(o.Output(n.Left))
	d = domain{lifter: lifter{o, outer}, left: n.Left.Output(), guard: o.GuardOf(n)}
	d.cols = outer.Pick(d.left)
	switch {
	case !o.Repeatable(n.Right) || logical.HasVolatile(n):
		return d, "it is volatile"
	case !rewrite.Renamable(n.Left) || outer.IsEmpty():
		return d, "the outer rows cannot be shared"
	case hasRiskyKey(o, n.On) && len(d.guard) > 0:
		return d, "a condition can fail"
	}
	return d, d.obstacle(n.Right)
}

func joinThroughDomain(o *rewrite.Context, n *logical.Join) logical.Node {
	d, reason := newDomain(o, n)
	if reason == tellsEqualsApart {
		prepared := withIdenticalDomain(o, n)
		if d, reason = newDomain(o, prepared); reason == "" {
			n = prepared
		}
	}
	if reason != "" {
		o.Declined("the subquery of %s runs for each row: %s", n, reason)
		return n
	}
	o.Fired("the subquery of %s runs once, for the distinct values of %s", n, d.cols)

	def, fresh := o.WithFreshColumns(n.Left)
	d.shared = &logical.With{ID: o.IDs.NewRelation(), Name: "outer rows", Def: def,
		DefCols: rewrite.SubstituteColumns(d.left, fresh)}
	logical.Walk(def, o.Declare)
	o.Declare(d.shared)
	right, cols := d.push(n.Right)
	join := rewrite.Rejoined(n, d.read(d.left), right, slices.Concat(sameValues(d.cols, cols), n.On))
	join.Dependent, d.shared.Body = false, join
	return d.shared
}

const tellsEqualsApart = "it may tell equal outer values apart, as 1.0 and 1.00"

// obstacle says why the domain cannot be pushed through n, or nothing.
func (d domain) obstacle(n logical.Node) string {
	if !d.correlated(n) {
		if len(d.guard) > 0 && d.PlanCanFail(n) {
			return "it can fail, and may not be asked for"
		}
		return ""
	}
	for _, e := range logical.ExprsOf(n) {
		if !d.treatsEqualsAlike(e) {
			return tellsEqualsApart
		}
	}
	switch n := n.(type) {
	case *logical.Filter, *logical.Project, *logical.Unnest, *logical.Sort, *logical.Union, *logical.Values:
	case *logical.Window:
		if slices.ContainsFunc(n.Calls, func(call logical.WindowCall) bool { return d.readsOuter(call.Frame.Offsets()...) }) {
			return "the size of a window's frame depends on the outer row"
		}
	case *logical.Aggregate:
		if n.Sets != nil && rewrite.HasGrandTotal(n) {
			return "it has a grouping set without keys"
		}
	case *logical.Limit:
		if d.PlanCanFail(n) {
			return "the rows past its limit may fail, or never end"
		}
	case *logical.Join:
		if n.Dependent && !lists.All(d.cols, func(c *logical.Column) bool { return c.T.EqualIsIdentical() }) {
			return tellsEqualsApart
		}
		if n.Dependent {
			return d.obstacle(n.Left)
		}
		if (n.Kind == logical.SingleJoin || n.Kind == logical.MarkJoin) && d.correlated(n.Right) && d.PlanCanFail(n.Right) {
			return "a subquery in it can fail, and may not be asked for"
		}
	case *logical.Operator:
		if !n.Call.Kind.ByRow() {
			return logical.Describe(n) + " reads the outer row, and more than a row at a time"
		}
		if slices.ContainsFunc(n.Inputs()[1:], d.correlated) {
			return "a lookup table of " + logical.Describe(n) + " reads the outer row"
		}
	case *logical.With:
		if d.correlated(n.Def) {
			return "a shared CTE reads the outer row"
		}
	default:
		return logical.Describe(n) + " reads the outer row"
	}
	for _, input := range n.Inputs() {
		if reason := d.obstacle(input); reason != "" {
			return reason
		}
	}
	return ""
}

// treatsEqualsAlike is rewrite.RespectsEquality for the outer columns alone.
func (d domain) treatsEqualsAlike(e logical.Expr) bool {
	switch e := e.(type) {
	case *logical.Column:
		return !d.outer.Has(e) || e.T.EqualIsIdentical()
	case *logical.Compare, *logical.In:
		return lists.All(e.Operands(), func(operand logical.Expr) bool {
			return lists.Is[*logical.Column](operand) || d.treatsEqualsAlike(operand)
		})
	}
	return lists.All(e.Operands(), d.treatsEqualsAlike)
}

// read returns the left rows, as the given columns.
func (d domain) read(cols []*logical.Column) *logical.Ref {
	ref := &logical.Ref{ID: d.shared.ID, Name: d.shared.Name, Cols: cols}
	for i := range cols {
		ref.Ordinals = append(ref.Ordinals, i)
	}
	return ref
}

// scan returns a new copy of the domain, and its columns.
func (d domain) scan() (logical.Node, []*logical.Column) {
	ref := d.read(lists.Map(d.left, d.CopyColumn))
	with := rewrite.Renaming(d.left, ref.Cols)
	cols := rewrite.SubstituteColumns(d.cols, with)
	return &logical.Aggregate{Input: rewrite.Filtered(ref, rewrite.SubstituteAll(d.guard, with)),
		Keys: logical.PassThrough(cols)}, cols
}

func sameValues(a, b []*logical.Column) []logical.Expr {
	conds := make([]logical.Expr, len(a))
	for i := range a {
		conds[i] = rewrite.Compare(builtin.NotDistinct, a[i], b[i])
	}
	return conds
}

// push returns the rows of n for all values of the domain, and the columns that tell which value each is for.
func (d domain) push(n logical.Node) (logical.Node, []*logical.Column) {
	if !d.correlated(n) {
		return d.crossJoin(n)
	}
	switch n := n.(type) {
	case *logical.Join:
		return d.pushJoin(n)
	case *logical.Union:
		return d.pushUnion(n)
	case *logical.Values:
		return d.push(valuesAsProject(d.Context, n))
	case *logical.With:
		body, cols := d.push(n.Body)
		return n.WithInputs([]logical.Node{n.Def, body}), cols
	case *logical.Limit:
		unsorted, order := d.WithoutOrder(n.Input)
		input, cols := d.push(unsorted)
		order = lists.Filter(order, func(key logical.SortKey) bool { return !d.outer.Has(key.Col) })
		return limitEach(d.Context, n, input, cols, order), cols
	}
	input, cols := d.push(n.Inputs()[0])
	inputs := append([]logical.Node{input}, n.Inputs()[1:]...)
	switch n := rewrite.Substituted(rewrite.WithInputs(n, inputs...), rewrite.Renaming(d.cols, cols)).(type) {
	case *logical.Project:
		return &logical.Project{Input: input, Items: slices.Concat(n.Items, logical.PassThrough(cols))}, cols
	case *logical.Window:
		window := *n
		window.PartitionBy = slices.Concat(cols, n.PartitionBy)
		return &window, cols
	case *logical.Aggregate:
		return d.groupedBy(n, cols)
	case *logical.Operator:
		return rewrite.CarryingAll(n, input), cols
	default:
		return n, cols
	}
}

// crossJoin repeats the rows of n for each value of the domain. A join keeps no order, so a sort restores the one
// that they have, for an array_agg or a LIMIT above. A later rule removes it if there is none.
func (d domain) crossJoin(n logical.Node) (logical.Node, []*logical.Column) {
	rows, order := d.WithoutOrder(n)
	if len(order) == 0 && d.IsOrdered(n) {
		rows, order = d.Numbered(n)
	}
	values, cols := d.scan()
	join := &logical.Join{Kind: logical.InnerJoin, Left: rows, Right: values}
	if len(order) == 0 {
		return join, cols
	}
	return &logical.Sort{Input: join, Keys: order}, cols
}

func (d domain) groupedBy(n *logical.Aggregate, cols []*logical.Column) (logical.Node, []*logical.Column) {
	grouped := *n
	if n.Sets != nil {
		keys := lists.Map(cols, func(c *logical.Column) logical.Item { return d.Define(c) })
		grouped.Keys = slices.Concat(n.Keys, keys)
		grouped.Sets = lists.Map(n.Sets, func(set []int) []int {
			set = slices.Clone(set)
			for i := range keys {
				set = append(set, len(n.Keys)+i)
			}
			return set
		})
		return &grouped, rewrite.ItemColumns(keys)
	}
	grouped.Keys = slices.Concat(n.Keys, logical.PassThrough(cols))
	if len(n.Keys) > 0 {
		return &grouped, cols
	}
	// A value that matches nothing still has its row.
	calls, results := withEmptyResults(d.Context, n.Calls)
	grouped.Calls = calls
	values, every := d.scan()
	return rewrite.Extended(&logical.Join{Kind: logical.LeftJoin, Left: values, Right: &grouped, On: sameValues(every, cols)},
		results...), every
}

func (d domain) pushUnion(n *logical.Union) (logical.Node, []*logical.Column) {
	cols := lists.Map(d.cols, d.CopyColumn)
	union := &logical.Union{Cols: slices.Concat(n.Cols, cols)}
	for b, branch := range n.Branches {
		pushed, own := d.push(branch)
		from := rewrite.SubstituteColumns(n.From[b], rewrite.Renaming(d.cols, own))
		union.Branches, union.From = append(union.Branches, pushed), append(union.From, slices.Concat(from, own))
	}
	return union, cols
}

func (d domain) pushJoin(n *logical.Join) (logical.Node, []*logical.Column) {
	if n.Kind == logical.InnerJoin && !n.Dependent && !d.correlated(n.Left) && d.correlated(n.Right) {
		n = rewrite.Rejoined(n, n.Right, n.Left, n.On)
	}
	left, cols := d.push(n.Left)
	with := rewrite.Renaming(d.cols, cols)
	right, rightCols, on := n.Right, []*logical.Column(nil), n.On
	switch {
	case n.Dependent:
		right = rewrite.RewriteBelow(right, func(n logical.Node) logical.Node { return rewrite.Substituted(n, with) })
	case d.correlated(right) || n.Kind == logical.FullJoin:
		right, rightCols = d.push(right)
		on = slices.Concat(sameValues(cols, rightCols), on)
	}
	join := rewrite.Substituted(rewrite.Rejoined(n, left, right, on), with)
	if n.Kind != logical.FullJoin {
		return join, cols
	}
	either := make([]logical.Item, len(cols))
	for i, c := range cols {
		either[i] = d.Define(&logical.Coalesce{Args: []logical.Expr{c, rightCols[i]}, T: c.T})
	}
	return rewrite.Extended(join, either...), rewrite.ItemColumns(either)
}
