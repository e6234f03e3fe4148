package rules

import "github.com/penstockdb/penstock/logical"

// implyFilters derives, from an OR that cannot move down, a weaker filter that can.
//
//	(a.n = 1 AND b.n = 2) OR (a.n = 2 AND b.n = 1) also gives a.n IN (1, 2) and b.n IN (2, 1)
//
// Nothing follows for a table that some branch does not mention.
func implyFilters(o *optimizer, n logical.Node) logical.Node {
	switch n := n.(type) {
	case *logical.Filter:
		below := []logical.Node{n.Input}
		if !is[*logical.Join](n.Input) {
			below = n.Input.Inputs()
		}
		for _, cond := range o.impliedForTables(n.Conds, below...) {
			if sunk := o.sink(n.Input, []logical.Expr{cond}); !is[*logical.Filter](sunk) {
				n = &logical.Filter{Input: sunk, Conds: n.Conds}
			}
		}
		return n
	case *logical.Join:
		left, right := n.Left, n.Right
		if filtersLeft(n.Kind) {
			left = o.sink(left, o.impliedForTables(n.On, left))
		}
		if filtersRight(n.Kind) {
			right = o.sink(right, o.impliedForTables(n.On, right))
		}
		return withInputs(n, left, right)
	}
	return n
}

// impliedForTables returns what the ORs among conds imply for each of the relations joined in nodes.
func (o *optimizer) impliedForTables(conds []logical.Expr, nodes ...logical.Node) []logical.Expr {
	ors := where(conds, func(cond logical.Expr) bool { return is[*logical.Or](cond) })
	if len(ors) == 0 {
		return nil
	}
	var implied []logical.Expr
	for _, table := range joinedRelations(nodes...) {
		for _, or := range ors {
			if logical.ColumnsOf(or).SubsetOf(o.Output(table)) {
				continue
			}
			if weaker := o.impliedOn(or, o.Output(table)); weaker != nil {
				o.fired("%s follows from %s", weaker, or)
				implied = append(implied, logical.Conjuncts(factorOr(o, weaker))...)
			}
		}
	}
	return implied
}

// impliedOn returns a condition on cols alone that is true whenever cond is, and cannot fail, or nil.
func (o *optimizer) impliedOn(cond logical.Expr, cols logical.ColSet) logical.Expr {
	if read := logical.ColumnsOf(cond); !read.IsEmpty() && read.SubsetOf(cols) && o.movable(cond) {
		return cond
	}
	if !is[*logical.And](cond) && !is[*logical.Or](cond) {
		return nil
	}
	parts := mapped(cond.Operands(), func(term logical.Expr) logical.Expr { return o.impliedOn(term, cols) })
	known := where(parts, func(part logical.Expr) bool { return part != nil })
	switch {
	case len(known) > 0 && is[*logical.And](cond):
		return logical.Conjunction(known)
	case len(known) == len(parts):
		return simplifiedOr(known)
	}
	return nil
}
