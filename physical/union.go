package physical

import (
	"github.com/penstockdb/penstock/logical"
	"github.com/penstockdb/penstock/physical/explain"
	"github.com/penstockdb/penstock/physical/flow"
)

// union runs its branches one after another.
type union []flow.Node

func (l *lowerer) union(n *logical.Union, d demand) stage {
	var u union
	var branches []stage
	for b, branch := range n.Branches {
		var items []logical.Item
		for i, c := range n.Cols {
			if d.needed.Has(c) {
				items = append(items, logical.Item{Col: c, Expr: n.From[b][i]})
			}
		}
		s := l.compute(branch, items, through(d.filters, items))
		u, branches = append(u, s.node), append(branches, s)
	}
	return l.add(u, d.needed.Pick(n.Cols), func(shown *explain.Node) { shown.Type = "Append" }, branches...)
}

func (u union) Run(q *flow.Query, out flow.Sink) error {
	for _, branch := range u {
		if err := branch.Run(q, out); err != nil {
			return err
		}
	}
	return nil
}
