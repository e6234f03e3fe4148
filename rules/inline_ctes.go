package rules

import (
	"github.com/penstockdb/penstock/internal/source"
	"github.com/penstockdb/penstock/logical"
)

// inlineCTEs puts a CTE's query where it is read, if that is one place or the query is little more than a scan.
//
//	With(c := q, Filter(Ref(c))) → Filter(q)
//
// Not a MATERIALIZED or volatile one, nor into a part of the plan that runs many times.
func inlineCTEs(o *optimizer, n *logical.With) logical.Node {
	readers, repeated := readersOf(n.Body, n.ID)
	reason := ""
	switch {
	case n.Always || readers == 0:
		return n
	case n.Materialized:
		reason = "it is MATERIALIZED"
	case !o.Repeatable(n.Def):
		reason = "it is volatile"
	case isPlainScan(n.Def) || !repeated && o.keepsMuchOfTable(n.Def):
	case readers > 1:
		reason = "it is read more than once"
	case repeated:
		reason = "its reader runs more than once"
	}
	if reason != "" {
		o.declined("%s is computed by itself: %s", n.Name, reason)
		return n
	}
	o.fired("%s merges into its readers", n.Name)
	return mapRefs(n.Body, n.ID, func(ref *logical.Ref) logical.Node {
		def, cols := n.Def, pick(n.DefCols, ref.Ordinals)
		if readers > 1 {
			var with map[logical.ColID]logical.Expr
			def, with = o.withFreshColumns(def)
			cols = substituteColumns(cols, with)
		}
		return renamed(def, cols, ref.Cols)
	})
}

// readersOf counts the Refs to a relation, and reports whether one lies where the plan repeats.
func readersOf(n logical.Node, id logical.RelationID) (readers int, repeated bool) {
	if ref, ok := n.(*logical.Ref); ok && ref.ID == id {
		return 1, false
	}
	join, _ := n.(*logical.Join)
	for i, input := range n.Inputs() {
		count, again := readersOf(input, id)
		loops := i == 1 && (is[*logical.Recursive](n) || join != nil && join.Dependent)
		readers, repeated = readers+count, repeated || again || loops && count > 0
	}
	return readers, repeated
}

// isPlainScan reports whether reading n again is about as cheap as reading a stored copy.
func isPlainScan(n logical.Node) bool {
	switch n := n.(type) {
	case *logical.Scan:
		return true
	case *logical.Values:
		return len(n.Rows) <= 1
	case *logical.Project:
		return computesNothing(n) && isPlainScan(n.Input)
	}
	return false
}

func computesNothing(n *logical.Project) bool {
	return all(exprsOf(n.Items), func(e logical.Expr) bool { return len(e.Operands()) == 0 })
}

// leastKeptShare is the share of a table's rows from which comparing them again costs less than storing them.
const leastKeptShare = 0.1

// keepsMuchOfTable reports whether n only compares the rows of a table, and keeps many. Each reader then
// does better with a scan of its own, into which its steps can move. A file would have to be decoded again.
func (o *optimizer) keepsMuchOfTable(n logical.Node) bool {
	rows := n
	for {
		switch step := n.(type) {
		case *logical.Scan:
			return !is[source.Versioned](step.Table) && o.Rows(rows) >= leastKeptShare*o.Rows(step)
		case *logical.Project:
			if !computesNothing(step) {
				return false
			}
		case *logical.Filter:
			if logical.Contains(logical.Conjunction(step.Conds), func(e logical.Expr) bool { return is[*logical.Call](e) }) {
				return false
			}
		default:
			return false
		}
		n = n.Inputs()[0]
	}
}

// filterCTEs computes only the rows of a shared CTE that one of its readers wants.
//
//	With(c := q, ... Filter(Ref(c), y = 1) ... Filter(Ref(c), y = 2)) computes Filter(q, y IN (1, 2))
//
// Not a MATERIALIZED one, which is a fence.
func filterCTEs(o *optimizer, root logical.Node) logical.Node {
	if with, ok := root.(*logical.With); ok {
		// A CTE's readers may lie in a later CTE, which gets its own filter first.
		with = withInputs(with, with.Def, filterCTEs(o, with.Body)).(*logical.With)
		return withInputs(with, filterCTEs(o, o.wantedRows(with)), with.Body)
	}
	return logical.MapInputs(root, func(input logical.Node) logical.Node { return filterCTEs(o, input) })
}

// wantedRows returns the definition of a CTE without the rows that all its readers drop.
func (o *optimizer) wantedRows(n *logical.With) logical.Node {
	if n.Always || n.Materialized || !o.Repeatable(n.Def) {
		return n.Def
	}
	var wanted []logical.Expr
	logical.Walk(n.Body, func(reader logical.Node) {
		if filter, ok := reader.(*logical.Filter); ok {
			if ref, ok := filter.Input.(*logical.Ref); ok && ref.ID == n.ID {
				if cond := o.impliedOn(logical.Conjunction(filter.Conds), o.Output(ref)); cond != nil {
					wanted = append(wanted, logical.Substitute(cond, renaming(ref.Cols, pick(n.DefCols, ref.Ordinals))))
				}
			}
		}
	})
	if readers, _ := readersOf(n.Body, n.ID); len(wanted) < readers || readers == 0 {
		o.declined("a reader of %s wants all its rows", n.Name)
		return n.Def
	}
	// The readers check the whole of their conditions. What each column must be is what can move far down.
	var conds []logical.Expr
	for _, c := range n.DefCols {
		if cond := o.impliedOn(disjunction(wanted), logical.SetOf(c)); cond != nil {
			conds = append(conds, logical.Conjuncts(factorOr(o, cond))...)
		}
	}
	if len(conds) == 0 {
		return n.Def
	}
	o.fired("the readers of %s want only %s", n.Name, conds)
	return o.sink(n.Def, withoutRepeats(conds))
}
