package rules

import (
	"slices"

	"github.com/penstockdb/penstock/logical"
)

// rule is a step of the schedule. It rewrites a whole plan.
type rule struct {
	name  string
	apply func(*optimizer, logical.Node) logical.Node
}

// bottomUp makes a rule of a rewrite of one node, which sees inputs that are already rewritten.
func bottomUp(name string, rewrite func(*optimizer, logical.Node) logical.Node) rule {
	return rule{name, func(o *optimizer, root logical.Node) logical.Node {
		return rewriteBelow(root, func(n logical.Node) logical.Node {
			if o.stopped() {
				return n
			}
			return rewrite(o, n)
		})
	}}
}

// on makes a bottom-up rule for one kind of node.
func on[N logical.Node](name string, rewrite func(*optimizer, N) logical.Node) rule {
	return ifAny[N](rule{name, func(o *optimizer, root logical.Node) logical.Node {
		return rewriteBelow(root, func(n logical.Node) logical.Node {
			if n, ok := n.(N); ok && !o.stopped() {
				return rewrite(o, n)
			}
			return n
		})
	}})
}

// ifAny skips a rule for a plan that has no node of one kind.
func ifAny[N logical.Node](r rule) rule {
	return rule{r.name, func(o *optimizer, root logical.Node) logical.Node {
		if !slices.ContainsFunc(o.nodes, func(n logical.Node) bool { return is[N](n) }) {
			return root
		}
		return r.apply(o, root)
	}}
}

// onExprs makes a rule of a rewrite of one expression, which sees operands that are already rewritten.
func onExprs(name string, rewrite func(*optimizer, logical.Expr) logical.Expr) rule {
	return bottomUp(name, func(o *optimizer, n logical.Node) logical.Node {
		if is[*logical.Values](n) {
			return n
		}
		var visit func(logical.Expr) logical.Expr
		visit = func(e logical.Expr) logical.Expr {
			e = logical.MapOperands(e, visit)
			rewritten := rewrite(o, e)
			if rewritten != e {
				o.fired("%s becomes %s", e, rewritten)
			}
			return rewritten
		}
		return logical.MapExprs(n, visit)
	})
}
