package rules

import (
	"github.com/penstockdb/penstock/logical"
)

// removeDistinct drops a DISTINCT whose input has no duplicates, or whose reader removes them anyway.
//
//	Distinct(t, id, name)                  → t, if id is a key of t
//	Distinct(Union(Distinct(Union(a, b)), c)) → Distinct(Union(Union(a, b), c))
func removeDistinct(o *optimizer, n *logical.Aggregate) logical.Node {
	if isDistinct(n) {
		columns := where(exprsOf(n.Keys), func(e logical.Expr) bool { return is[*logical.Column](e) })
		if o.Unique(n.Input, logical.ColumnsOf(columns...)) {
			o.fired("the input of %s has no duplicates", n)
			return &logical.Project{Input: n.Input, Items: n.Keys}
		}
		o.declined("the input of %s may have duplicates", n)
	}
	if !ignoresDuplicates(n) || logical.HasVolatile(n) {
		return n
	}
	return withInputs(n, o.withDuplicates(n.Input))
}

func isDistinct(n *logical.Aggregate) bool {
	return len(n.Calls) == 0 && len(n.Keys) > 0 && n.Sets == nil
}

// withDuplicates returns n for a reader to which it makes no difference how often a row comes.
func (o *optimizer) withDuplicates(n logical.Node) logical.Node {
	if logical.HasVolatile(n) {
		return n
	}
	switch n := n.(type) {
	case *logical.Aggregate:
		if isDistinct(n) && all(n.Keys, func(key logical.Item) bool { return key.Col.T.EqualIsIdentical() }) {
			o.fired("a later grouping does the work of %s", n)
			return &logical.Project{Input: n.Input, Items: n.Keys}
		}
	case *logical.Project, *logical.Filter, *logical.Union:
		return logical.MapInputs(n, o.withDuplicates)
	}
	return n
}
