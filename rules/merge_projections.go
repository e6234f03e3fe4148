package rules

import (
	"maps"
	"slices"

	"github.com/penstockdb/penstock/logical"
)

// inlineAliases reads a column itself wherever a projection only gave it another name.
//
//	Sort(Project(t, b := a), b) → Sort(Project(t, a), a)
func inlineAliases(o *optimizer, root logical.Node) logical.Node {
	aliases := map[logical.ColID]logical.Expr{}
	var visit func(logical.Node) logical.Node
	visit = func(n logical.Node) logical.Node {
		if !followsAliases(n) {
			return logical.MapInputs(n, func(input logical.Node) logical.Node { return withOwnNames(visit(input), input, aliases) })
		}
		switch n := substituted(logical.MapInputs(n, visit), aliases).(type) {
		case *logical.Project:
			if items, changed := o.withoutAliases(n.Items, n.Input, aliases); changed {
				return &logical.Project{Input: n.Input, Items: items}
			}
			return n
		case *logical.Aggregate:
			if n.Sets != nil {
				return n
			}
			if keys, changed := o.withoutAliases(n.Keys, n.Input, aliases); changed {
				return &logical.Aggregate{Input: n.Input, Keys: keys, Calls: n.Calls}
			}
			return n
		default:
			return n
		}
	}
	root = visit(root)
	o.result = mapped(o.result, func(c *logical.Column) *logical.Column { return logical.Substitute(c, aliases).(*logical.Column) })
	return root
}

// followsAliases reports whether n treats two names for a column as it treats the column.
func followsAliases(n logical.Node) bool {
	switch n.(type) {
	case *logical.Values, *logical.Filter, *logical.Project, *logical.Unnest, *logical.Sort, *logical.Limit, *logical.Union,
		*logical.Fence, *logical.Join, *logical.Aggregate, *logical.Window, *logical.With, *logical.Recursive:
		return true
	}
	return len(n.Inputs()) == 0
}

// withOwnNames gives a rewritten node the columns of the original again.
func withOwnNames(rewritten, original logical.Node, aliases map[logical.ColID]logical.Expr) logical.Node {
	cols := original.Output()
	items := mapped(cols, func(c *logical.Column) logical.Item {
		return logical.Item{Col: c, Expr: logical.Substitute(c, aliases)}
	})
	if len(computed(items)) == 0 {
		return rewritten
	}
	own := logical.SetOf(cols...)
	maps.DeleteFunc(aliases, func(id logical.ColID, _ logical.Expr) bool { return own.Has(&logical.Column{ID: id}) })
	return &logical.Project{Input: rewritten, Items: items}
}

// withoutAliases turns the items that rename a column of the input into that column, and notes the names.
func (o *optimizer) withoutAliases(items []logical.Item, input logical.Node, aliases map[logical.ColID]logical.Expr) (kept []logical.Item, changed bool) {
	isAlias := func(item logical.Item) bool {
		c, ok := item.Expr.(*logical.Column)
		return ok && c != item.Col && c.T.Equal(item.Col.T) && o.Output(input).Has(c)
	}
	if !slices.ContainsFunc(items, isAlias) {
		return items, false
	}
	seen := map[logical.ColID]bool{}
	for _, item := range items {
		if isAlias(item) {
			o.fired("%s is another name for %s", item.Col, item.Expr)
			aliases[item.Col.ID], item.Col = item.Expr, item.Expr.(*logical.Column)
		}
		if !seen[item.Col.ID] {
			seen[item.Col.ID] = true
			kept = append(kept, item)
		}
	}
	return kept, true
}

const mergeProjectionsRule = "merge_projections"

// mergeProjections computes a projection's columns in the projection or aggregate that reads them, and
// makes one union of nested ones.
//
//	Project(Project(t, b := a + 1), c := b * 2) → Project(t, c := (a + 1) * 2)
//
// Not a volatile column, whose readers must all see one value.
func mergeProjections(o *optimizer, n logical.Node) logical.Node {
	if union, ok := n.(*logical.Union); ok {
		return flattened(union)
	}
	if !is[*logical.Project](n) && !is[*logical.Aggregate](n) {
		return n
	}
	below, ok := n.Inputs()[0].(*logical.Project)
	if !ok {
		return n
	}
	if logical.HasVolatile(below) {
		o.record(mergeProjectionsRule, false, "%s is volatile", below)
		return n
	}
	merged := substituted(withInputs(n, below.Input), definitions(below.Items))
	if logical.AnyExpr(merged, isLarge) {
		return n
	}
	o.record(mergeProjectionsRule, true, "%s merges into the node above it", below)
	return merged
}

func flattened(n *logical.Union) logical.Node {
	if !slices.ContainsFunc(n.Branches, func(branch logical.Node) bool { return is[*logical.Union](branch) }) {
		return n
	}
	flat := &logical.Union{Cols: n.Cols}
	for b, branch := range n.Branches {
		nested, ok := branch.(*logical.Union)
		if !ok {
			flat.Branches, flat.From = append(flat.Branches, branch), append(flat.From, n.From[b])
			continue
		}
		places := mapped(n.From[b], func(c *logical.Column) int { return logical.IndexOf(nested.Cols, c) })
		flat.Branches = append(flat.Branches, nested.Branches...)
		for _, from := range nested.From {
			flat.From = append(flat.From, pick(from, places))
		}
	}
	return flat
}

// hoistProjections computes a projection after the join above it, so that the joins on both sides of it
// are ordered as one.
//
//	Join(Project(Join(a, b)), c) → Project(Join(Join(a, b), c))
//
// Not from the side that an outer join fills with NULLs.
func hoistProjections(o *optimizer, n logical.Node) logical.Node {
	switch n := n.(type) {
	case *logical.Filter:
		if below := o.hoistable(n.Input, n); below != nil {
			return &logical.Project{Input: filtered(below.Input, substituteAll(n.Conds, definitions(below.Items))), Items: below.Items}
		}
	case *logical.Join:
		if n.Dependent || n.Kind == logical.FullJoin {
			return n
		}
		join, added := n, []logical.Item(nil)
		if below := o.hoistable(n.Left, n); below != nil {
			join, added = rejoined(join, below.Input, join.Right, join.On), computed(below.Items)
		}
		if n.Kind == logical.InnerJoin {
			if below := o.hoistable(n.Right, n); below != nil {
				join, added = rejoined(join, join.Left, below.Input, join.On), append(added, computed(below.Items)...)
			}
		}
		if join != n {
			with := definitions(added)
			items := mapped(n.Output(), func(c *logical.Column) logical.Item { return logical.Item{Col: c, Expr: logical.Substitute(c, with)} })
			return &logical.Project{Input: substituted(join, with), Items: items}
		}
	}
	return n
}

// hoistable returns n if it is a projection of a join that may move above its reader.
func (o *optimizer) hoistable(n, reader logical.Node) *logical.Project {
	project, ok := n.(*logical.Project)
	if !ok || !isJoined(project.Input) {
		return nil
	}
	read := logical.ReadBy(reader)
	for _, item := range project.Items {
		if logical.IsVolatile(item.Expr) || read.Has(item.Col) && (isLarge(item.Expr) || o.canFail(item.Expr)) {
			o.declined("%s stays below %s: it is volatile or can fail", item.Expr, reader)
			return nil
		}
	}
	if logical.AnyExpr(substituted(reader, definitions(project.Items)), isLarge) {
		return nil
	}
	o.fired("%s moves above %s", project, reader)
	return project
}
