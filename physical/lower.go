package physical

import (
	"fmt"
	"maps"
	"slices"

	"github.com/penstockdb/penstock/internal/source"
	"github.com/penstockdb/penstock/internal/source/remote"
	"github.com/penstockdb/penstock/logical"
	"github.com/penstockdb/penstock/logical/eval"
	"github.com/penstockdb/penstock/physical/explain"
	"github.com/penstockdb/penstock/physical/flow"
	"github.com/penstockdb/penstock/physical/join"
	"github.com/penstockdb/penstock/physical/write"
)

type lowerer struct {
	Options
	ids       *logical.IDs
	analysis  *logical.Analysis
	relations map[logical.RelationID]*relation
	writes    write.Statement
	remotes   *remote.Statement
	width     int
	// err is what is wrong with a foreign table.
	err error
	// parameters stands in for the columns of the dependent joins around the current node.
	parameters map[logical.ColID]logical.Expr
	// loops counts the parts of the plan around the current node that run many times.
	loops int
}

// stage is a lowered node.
type stage struct {
	node flow.Node
	// cols are the columns of its batches. There may be more than were needed.
	cols []*logical.Column
	// shown is nil unless the plan is to be explained.
	shown *explain.Node
}

// demand is what the nodes above ask of a node.
type demand struct {
	needed logical.ColSet
	// filters may be applied or ignored. Each is on a column of the node.
	filters []columnFilter
}

// columnFilter says that an operator above drops the rows whose column fails a filter.
type columnFilter struct {
	col    *logical.Column
	filter runtimeFilter
	// exposed says that, on its way up to that operator, a row meets something that can fail.
	exposed bool
}

// on returns the filter for another column that has the same values.
func (f columnFilter) on(col *logical.Column) columnFilter {
	f.col = col
	return f
}

// runtimeFilter is known only once the plan runs: a join's keys, or the cutoff of a top-N sort.
type runtimeFilter interface {
	// Want says that the filter will be applied.
	Want()
	Excludes(zone source.Zone) bool
	AddTo(filter *eval.Filter, column int)
}

// reading returns the demand of a node that also reads some expressions.
func (d demand) reading(exprs ...logical.Expr) demand {
	d.needed = d.needed.Union(logical.ColumnsOf(exprs...))
	if len(d.filters) > 0 && slices.ContainsFunc(exprs, logical.CanFail) {
		return d.exposed()
	}
	return d
}

// exposed returns the demand of a node that can fail.
func (d demand) exposed() demand {
	d.filters = slices.Clone(d.filters)
	for i := range d.filters {
		d.filters[i].exposed = true
	}
	return d
}

// unfiltered returns the demand of a node whose output would change if its input lost rows.
func (d demand) unfiltered() demand { return demand{needed: d.needed} }

// filteredOn keeps the filters on the given columns.
func (d demand) filteredOn(cols logical.ColSet) demand {
	d.filters = slices.DeleteFunc(slices.Clone(d.filters), func(f columnFilter) bool { return !cols.Has(f.col) })
	return d
}

// through returns the filters on those items that are just a column of the input.
func through(filters []columnFilter, items []logical.Item) (below []columnFilter) {
	for _, f := range filters {
		for _, item := range items {
			if col, ok := item.Expr.(*logical.Column); ok && item.Col.ID == f.col.ID {
				below = append(below, f.on(col))
			}
		}
	}
	return below
}

func (l *lowerer) lower(original logical.Node, d demand) stage {
	s := l.estimated(l.lowerNode(l.withParameters(original), d), original)
	if combinesRows(original) {
		return l.estimated(l.withoutDoomed(s, d), original)
	}
	return s
}

// lowerRepeated lowers a part of the plan that runs many times.
func (l *lowerer) lowerRepeated(n logical.Node, d demand) stage {
	l.loops++
	defer func() { l.loops-- }()
	return l.lower(n, d)
}

// combinesRows reports whether n gives other rows, and not just fewer, when an input loses some.
func combinesRows(n logical.Node) bool {
	switch n := n.(type) {
	case *logical.Aggregate, *logical.Window:
		return true
	case *logical.Join:
		return n.Kind != logical.InnerJoin && n.Kind != logical.SemiJoin
	}
	return false
}

// estimated has EXPLAIN show a node's estimate for its stage.
func (l *lowerer) estimated(s stage, original logical.Node) stage {
	if s.shown != nil && !s.shown.HasEstimate {
		s.shown.EstimatedRows, s.shown.HasEstimate = l.analysis.Rows(original), true
	}
	return s
}

func (l *lowerer) lowerNode(n logical.Node, d demand) stage {
	switch n := n.(type) {
	case *logical.Scan:
		return l.scan(n, nil, d)
	case *logical.Remote:
		return l.remote(n, d)
	case *logical.Values:
		return l.values(n)
	case *logical.Filter:
		return l.filter(n, d)
	case *logical.Project:
		return l.project(n, d)
	case *logical.Unnest:
		return l.unnest(n, d)
	case *logical.Join:
		return l.join(n, d)
	case *logical.Aggregate:
		return l.aggregate(n, d)
	case *logical.Window:
		return l.window(n, nil, d)
	case *logical.Sort:
		return l.sort(n, nil, d)
	case *logical.Limit:
		return l.limit(n, d)
	case *logical.Union:
		return l.union(n, d)
	case *logical.Operator:
		return l.operator(n, d)
	case *logical.Fence:
		return l.fence(n, d)
	case *logical.With:
		return l.with(n, d)
	case *logical.Modify:
		return l.modify(n, d)
	case *logical.Conflicts:
		return l.conflicts(n)
	case *logical.Recursive:
		l.remotes.MayRepeat = true
		return l.recursive(n)
	case *logical.Ref:
		return l.ref(n, d)
	}
	panic(fmt.Sprintf("cannot lower %T", n))
}

// withParameters replaces the outer columns in a node's own expressions.
func (l *lowerer) withParameters(n logical.Node) logical.Node {
	if len(l.parameters) == 0 {
		return n
	}
	outer := maps.Clone(l.parameters)
	for _, input := range n.Inputs() {
		for _, c := range input.Output() {
			delete(outer, c.ID)
		}
	}
	return logical.MapExprs(n, func(e logical.Expr) logical.Expr { return logical.Substitute(e, outer) })
}

// add finishes a stage. describe runs only if the plan is to be explained.
func (l *lowerer) add(node flow.Node, cols []*logical.Column, describe func(*explain.Node), inputs ...stage) stage {
	s := stage{node: node, cols: cols}
	l.width = max(l.width, len(cols))
	if !l.Explain {
		return s
	}
	s.shown = new(explain.Node)
	describe(s.shown)
	for _, input := range inputs {
		s.shown.Inputs = append(s.shown.Inputs, input.shown)
	}
	if l.Analyze {
		s.node = s.shown.Measure(node)
	}
	return s
}

func (s stage) layout() eval.Layout { return eval.LayoutOf(s.cols) }

func (s stage) side() join.Side { return join.Side{Node: s.node, Cols: s.cols} }

// only returns the stage with exactly the given columns.
func (s stage) only(cols []*logical.Column) stage {
	if !slices.Equal(s.cols, cols) {
		s.node, s.cols = &pick{s.node, s.layout().Positions(cols)}, cols
	}
	return s
}

// narrowed returns the stage without the columns that are not needed.
func (s stage) narrowed(needed logical.ColSet) stage { return s.only(needed.Pick(s.cols)) }

// inputs gathers the columns that an operator wants to be given ready, each once.
type inputs struct {
	ids   *logical.IDs
	items []logical.Item
	// reserved counts the first items, which are not to be shared.
	reserved int
}

// append adds a column for an expression, and returns its position.
func (in *inputs) append(e logical.Expr) int {
	col, ok := e.(*logical.Column)
	if !ok {
		col = in.ids.NewColumn("expr", e.Type())
	}
	in.items = append(in.items, logical.Item{Col: col, Expr: e})
	return len(in.items) - 1
}

// position is append, unless this very expression is there already.
func (in *inputs) position(e logical.Expr) int {
	if i := slices.IndexFunc(in.items[in.reserved:], func(item logical.Item) bool { return item.Expr == e }); i >= 0 && !logical.IsVolatile(e) {
		return in.reserved + i
	}
	return in.append(e)
}

func (in *inputs) column(e logical.Expr) *logical.Column {
	position := in.position(e)
	return in.items[position].Col
}

// filtered returns the position of a FILTER clause, or -1, and a function that gives the positions of
// expressions that must not be evaluated for other rows.
func (in *inputs) filtered(filter logical.Expr) (int, func(logical.Expr) int) {
	if filter == nil {
		return -1, in.position
	}
	return in.position(filter), func(e logical.Expr) int {
		if logical.CanFail(e) || logical.IsVolatile(e) {
			e = &logical.Case{Args: []logical.Expr{filter, e, logical.NullOf(e.Type())}, T: e.Type()}
		}
		return in.position(e)
	}
}

// compute lowers a node and evaluates items over it. EXPLAIN shows that as part of the operator above.
func (l *lowerer) compute(n logical.Node, items []logical.Item, filters []columnFilter) stage {
	p := &project{exprs: make([]logical.Expr, len(items))}
	cols := make([]*logical.Column, len(items))
	for i, item := range items {
		cols[i], p.exprs[i] = item.Col, item.Expr
	}
	d := demand{filters: filters}.reading(p.exprs...)
	if p.volatile = slices.ContainsFunc(p.exprs, logical.IsVolatile); p.volatile {
		d = d.unfiltered()
	}
	s := l.lower(n, d)
	p.input, p.layout = s.node, s.layout()
	if slices.ContainsFunc(items, func(item logical.Item) bool { return !item.PassesThrough() }) {
		return stage{p, cols, s.shown}
	}
	return s.only(cols)
}

// fence has no operator of its own. EXPLAIN shows the one that marks the answer of a jit provider.
func (l *lowerer) fence(n *logical.Fence, d demand) stage {
	input := l.lower(n.Input, d.unfiltered())
	if n.Provider == "" {
		return input
	}
	return l.add(input.node, input.cols, func(shown *explain.Node) {
		shown.Type, shown.Subject = "Provider Scan", "on "+n.Provider
		shown.Text("Provider Name", n.Provider)
	}, input)
}
