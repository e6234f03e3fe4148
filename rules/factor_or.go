package rules

import (
	"slices"

	"github.com/penstockdb/penstock/logical"
)

// factorOr takes the terms that every branch of an OR has out of it, where they can become join keys.
//
//	(a = b AND x) OR (a = b AND y) → a = b AND (x OR y)
//
// Not a term that can fail: x and y may be what keeps it from failing.
func factorOr(o *optimizer, e logical.Expr) logical.Expr {
	or, ok := e.(*logical.Or)
	if !ok {
		return e
	}
	branches := mapped(or.Terms, logical.Conjuncts)
	if len(branches[0]) > mostCompared {
		return e
	}
	common := where(branches[0], func(term logical.Expr) bool {
		if !all(branches[1:], func(branch []logical.Expr) bool { return containsExpr(branch, term) }) {
			return false
		}
		if !o.movable(term) {
			o.declined("%s stays in each branch: it is volatile or can fail", term)
		}
		return o.movable(term)
	})
	if len(common) == 0 {
		return e
	}
	rest := mapped(branches, func(branch []logical.Expr) logical.Expr {
		return logical.Conjunction(where(branch, func(term logical.Expr) bool { return !containsExpr(common, term) }))
	})
	if slices.ContainsFunc(rest, isTrue) {
		return logical.Conjunction(common)
	}
	return logical.Conjunction(append(common, simplifiedOr(rest)))
}
