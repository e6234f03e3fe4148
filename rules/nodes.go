package rules

import "github.com/penstockdb/penstock/logical"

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

// extended returns n with more columns.
func extended(n logical.Node, items ...logical.Item) logical.Node {
	if len(items) == 0 {
		return n
	}
	return &logical.Project{Input: n, Items: append(logical.PassThrough(n.Output()), items...)}
}

func (o *optimizer) copyColumn(c *logical.Column) *logical.Column {
	return o.ids.NewColumn(c.Name, c.T)
}

func sortColumns(keys []logical.SortKey) []*logical.Column {
	return mapped(keys, func(key logical.SortKey) *logical.Column { return key.Col })
}

// substituted replaces columns in the node's own expressions.
func substituted(n logical.Node, with map[logical.ColID]logical.Expr) logical.Node {
	if len(with) == 0 {
		return n
	}
	return logical.MapExprs(n, func(e logical.Expr) logical.Expr { return logical.Substitute(e, with) })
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

// renamed returns the columns from of n as the columns to.
func renamed(n logical.Node, from, to []*logical.Column) logical.Node {
	items := make([]logical.Item, len(to))
	for i, c := range to {
		items[i] = logical.Item{Col: c, Expr: from[i]}
	}
	return &logical.Project{Input: n, Items: items}
}
