package physical

import (
	"slices"
	"strconv"

	"github.com/penstockdb/penstock/internal/core/builtin"
	"github.com/penstockdb/penstock/internal/core/lists"
	"github.com/penstockdb/penstock/logical"
	"github.com/penstockdb/penstock/logical/eval"
	"github.com/penstockdb/penstock/physical/explain"
	"github.com/penstockdb/penstock/physical/window"
)

// window lowers a Window. The conditions are those of the filter above it, if there is one.
func (l *lowerer) window(n *logical.Window, conds []logical.Expr, d demand) stage {
	in := inputs{ids: l.ids}
	for _, c := range d.needed.Pick(n.Input.Output()) {
		in.append(c)
	}
	keys := append(ascending(n.PartitionBy), n.OrderBy...)
	for _, key := range keys {
		in.position(key.Col)
	}
	w := &window.Window{PartitionKeys: len(n.PartitionBy)}
	var results []*logical.Column
	for _, c := range n.Calls {
		filter, position := in.filtered(c.Filter)
		call := window.Call{Fn: c.Fn, Result: c.Col.T, Filter: filter, Frame: c.Frame}
		for _, arg := range c.Args {
			call.Args = append(call.Args, position(arg))
		}
		w.Calls, results = append(w.Calls, call), append(results, c.Col)
	}
	input := l.compute(n.Input, in.items, d.filteredOn(logical.SetOf(n.PartitionBy...)).filters)
	w.Sort = sortOf(input, keys)
	ranks, dense := ranksKept(n, conds)
	if l.NoRuntimeFilters || ranks > 1 && l.keepsMostRows(n, ranks) {
		ranks = 0
	}
	if ranks > 0 {
		w.Sort.Input = &window.PartitionTopN{
			Input: input.node, Columns: w.Sort.Columns, Partition: input.layout().Positions(n.PartitionBy),
			By: w.Sort.By[w.PartitionKeys], Ranks: ranks, Dense: dense,
		}
	}
	return l.add(w, slices.Concat(input.cols, results), func(shown *explain.Node) {
		shown.Type = "WindowAgg"
		shown.List("Partition Key", formatSortKeys(keys[:w.PartitionKeys]))
		shown.List("Sort Key", formatSortKeys(n.OrderBy))
		var names []string
		for _, c := range n.Calls {
			names = append(names, c.Fn.Name+"("+logical.FormatExprs(c.Args)+")")
		}
		shown.List("Functions", names)
		if ranks > 0 {
			shown.Text("Ranks Kept", strconv.Itoa(ranks))
		}
	}, input)
}

// keepsMostRows reports whether the partitions are so many that dropping the rows of later ranks would cost more than it saves.
// Each worker knows only its own rows, so it keeps several times as many as the result has. Keeping only the first rank is cheap
// enough to pay even then.
func (l *lowerer) keepsMostRows(n *logical.Window, ranks int) bool {
	const manyRows, keptPerResult = 1 << 18, 5
	keys := lists.Map(n.PartitionBy, func(c *logical.Column) logical.Expr { return c })
	if slices.ContainsFunc(keys, func(key logical.Expr) bool { return l.analysis.Estimate(key, n.Input).Guessed }) {
		return false
	}
	results := l.analysis.Groups(n.Input, keys) * float64(ranks)
	return results > manyRows && keptPerResult*results > l.analysis.Rows(n.Input)
}

// ranksKept returns the last rank that the conditions let through, if the window computes only ranks, which
// depend on no later row. Otherwise it returns 0.
func ranksKept(n *logical.Window, conds []logical.Expr) (ranks int, dense bool) {
	if len(n.OrderBy) == 0 || slices.ContainsFunc(n.Calls, func(c logical.WindowCall) bool { return !c.Fn.Window.IsRanking() }) {
		return 0, false
	}
	for _, cond := range conds {
		bound, ok := eval.AsBound(cond)
		if !ok || bound.Op == builtin.Greater || bound.Op == builtin.GreaterEqual || bound.Value.Word < 1 ||
			bound.Value.Word > window.MaxTopN {
			continue
		}
		for _, c := range n.Calls {
			if c.Col.ID == bound.Col.ID {
				return int(bound.Value.Word), c.Fn.Window == builtin.DenseRank
			}
		}
	}
	return 0, false
}
