package grouping

import (
	"github.com/penstockdb/penstock/internal/core/builtin"
	"github.com/penstockdb/penstock/internal/core/lists"
	"github.com/penstockdb/penstock/logical"
	"github.com/penstockdb/penstock/rules/rewrite"
)

// ByFields groups by the fields of a row constructor, which hash far quicker than a record. count(DISTINCT (a, b)) is the usual
// source of one.
//
//	GROUP BY ROW(a, b) → GROUP BY a, b, and ROW(a, b) afterwards
func ByFields(o *rewrite.Context, n *logical.Aggregate) logical.Node {
	if n.Sets != nil || len(n.Keys) > rewrite.MostCompared || logical.HasVolatile(n) {
		return n
	}
	rows, keys := lists.Partition(n.Keys, func(key logical.Item) bool {
		call, ok := key.Expr.(*logical.Call)
		return ok && call.Fn.Operation == builtin.MakeRecord && len(call.Args) > 0 && len(call.Args) <= rewrite.MostCompared &&
			lists.All(call.Args, func(field logical.Expr) bool { return field.Type().Comparable() })
	})
	if len(rows) == 0 {
		return n
	}
	for i, row := range rows {
		rows[i].Expr = logical.MapOperands(row.Expr, func(field logical.Expr) logical.Expr {
			var key *logical.Column
			key, keys = o.KeepAmong(keys, field, n.Input)
			return key
		})
		o.Fired("%s groups by the fields of %s", n, row.Expr)
	}
	return rewrite.Extended(&logical.Aggregate{Input: n.Input, Keys: keys, Calls: n.Calls}, rows...)
}
