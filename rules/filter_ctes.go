package rules

import "github.com/penstockdb/penstock/logical"

// filterCTEs computes only the rows of a shared CTE that one of its readers wants.
//
//	With(c := q, ... Filter(Ref(c), y = 1) ... Filter(Ref(c), y = 2)) computes Filter(q, y IN (1, 2))
//
// Not a MATERIALIZED one, which is a fence.
func filterCTEs(o *optimizer, root logical.Node) logical.Node {
	readers := map[logical.RelationID][]cteReader{}
	var visit func(logical.Node) logical.Node
	visit = func(n logical.Node) logical.Node {
		if with, ok := n.(*logical.With); ok {
			// A CTE's readers may lie in a later CTE, which gets its own filter first.
			body := visit(with.Body)
			return withInputs(with, visit(o.wantedRows(with, readers[with.ID])), body)
		}
		input, conds := underFilter(n)
		if ref, ok := input.(*logical.Ref); ok {
			readers[ref.ID] = append(readers[ref.ID], cteReader{ref, conds})
			return n
		}
		return logical.MapInputs(n, visit)
	}
	return visit(root)
}

// cteReader is a Ref and the conditions right above it.
type cteReader struct {
	ref   *logical.Ref
	conds []logical.Expr
}

// wantedRows returns the definition of a CTE without the rows that all its readers drop.
func (o *optimizer) wantedRows(n *logical.With, readers []cteReader) logical.Node {
	if n.Always || n.Materialized || len(readers) == 0 || !o.Repeatable(n.Def) {
		return n.Def
	}
	wanted := make([]logical.Expr, len(readers))
	for i, r := range readers {
		cond := o.impliedOn(logical.Conjunction(r.conds), o.Output(r.ref))
		if cond == nil {
			o.declined("a reader of %s wants all its rows", n.Name)
			return n.Def
		}
		wanted[i] = logical.Substitute(cond, renaming(r.ref.Cols, pick(n.DefCols, r.ref.Ordinals)))
	}
	either := simplifiedOr(wanted)
	// The readers check the whole of their conditions. What each column must be is what can move far down.
	var conds []logical.Expr
	for _, c := range n.DefCols {
		if cond := o.impliedOn(either, logical.SetOf(c)); cond != nil {
			conds = append(conds, logical.Conjuncts(factorOr(o, cond))...)
		}
	}
	if len(conds) == 0 {
		return n.Def
	}
	o.fired("the readers of %s want only %s", n.Name, conds)
	return o.sink(n.Def, withoutRepeats(conds))
}
