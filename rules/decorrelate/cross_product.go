package decorrelate

import (
	"slices"

	"github.com/penstockdb/penstock/internal/core/lists"
	"github.com/penstockdb/penstock/logical"
	"github.com/penstockdb/penstock/rules/rewrite"
)

// A cross product is tolerated up to smallProduct rows, and beyond that up to productShare times the rows that are joined.
const smallProduct, productShare = 4096, 8

// needsOuterRowsToJoin reports whether pulling a subquery's conditions up would leave a large cross product of its tables, which
// a join through the domain avoids:
//
//	SELECT (SELECT b.x + c.y FROM b, c WHERE b.id = a.b AND c.id = a.c) FROM a
func needsOuterRowsToJoin(o *rewrite.Context, n *logical.Join) bool {
	// An inner join's own conditions join the tables to the outer rows, once the joins are ordered.
	if n.Kind == logical.InnerJoin && !hasBlockingStep(n.Right) {
		return false
	}
	g := subqueryGraph{lifter: lifter{o, o.Output(n.Left)}}
	g.collect(n.Right)
	if len(g.components) < 2 {
		return false
	}
	g.connect()
	product, sum, correlated := 1.0, o.Rows(n.Left), 0
	for _, c := range g.components {
		if slices.ContainsFunc(g.conds, func(cond logical.Expr) bool { return g.readsOuter(cond) && c.isReadBy(cond) }) {
			product, sum, correlated = product*c.rows, sum+c.rows, correlated+1
		}
	}
	if correlated < 2 || product <= max(smallProduct, productShare*sum) {
		return false
	}
	_, obstacle := newDomain(o, n)
	return obstacle == ""
}

// hasBlockingStep reports whether anything but projections and filters lies above a subquery's tables.
func hasBlockingStep(subquery logical.Node) bool {
	_, below := belowSteps(subquery)
	return !lists.Is[*logical.Join](below)
}

// subqueryGraph is the tables that a subquery joins, and its conditions.
type subqueryGraph struct {
	lifter
	components []component
	conds      []logical.Expr
}

// component is tables that are joined to each other. rows is that of the largest.
type component struct {
	cols logical.ColSet
	rows float64
}

func (c component) isReadBy(cond logical.Expr) bool {
	return logical.ColumnsOf(cond).Intersects(c.cols)
}

func (g *subqueryGraph) collect(n logical.Node) {
	switch n := n.(type) {
	case *logical.Filter:
		g.conds = append(g.conds, n.Conds...)
		g.collect(n.Input)
		return
	case *logical.Join:
		if n.Kind == logical.InnerJoin && !n.Dependent {
			g.conds = append(g.conds, n.On...)
			g.collect(n.Left)
			g.collect(n.Right)
			return
		}
	case *logical.Project, *logical.Aggregate, *logical.Sort, *logical.Limit, *logical.Window:
		if g.correlated(n) {
			g.collect(n.Inputs()[0])
			return
		}
	}
	g.components = append(g.components, component{g.Output(n), g.Rows(n)})
}

// connect merges the components that a condition joins without the outer row.
func (g *subqueryGraph) connect() {
	for _, cond := range g.conds {
		joined, others := lists.Partition(g.components, func(c component) bool { return c.isReadBy(cond) })
		if len(joined) < 2 || g.readsOuter(cond) {
			continue
		}
		var merged component
		for _, c := range joined {
			merged = component{merged.cols.Union(c.cols), max(merged.rows, c.rows)}
		}
		g.components = append(others, merged)
	}
}
