package rules

import (
	"slices"

	"github.com/penstockdb/penstock/logical"
)

// leftToAnti looks for the rows without a match instead of joining all and keeping those.
//
//	Filter(LeftJoin(a, b, a.k = b.k), b.k IS NULL) → AntiJoin(a, b, a.k = b.k)
//
// Not for a column that may be NULL in a match too.
func leftToAnti(o *optimizer, n *logical.Filter) logical.Node {
	join, ok := n.Input.(*logical.Join)
	if !ok || join.Kind != logical.LeftJoin || !renamable(join.Right) {
		return n
	}
	for i, cond := range n.Conds {
		test, ok := cond.(*logical.IsNull)
		if !ok {
			continue
		}
		c, ok := test.Arg.(*logical.Column)
		if !ok || !o.Output(join.Right).Has(c) {
			continue
		}
		if !logical.RejectedNulls(join.On...).Has(c) && !o.NotNull(join.Right).Has(c) {
			o.declined("%s may be NULL in a match too", c)
			continue
		}
		o.fired("%s keeps only the rows without a match", cond)
		right, with := o.withFreshColumns(join.Right)
		anti := rejoined(withKind(join, logical.AntiJoin), join.Left, right, substituteAll(join.On, with))
		return filtered(extended(anti, nullItems(join.Right.Output())...), slices.Delete(slices.Clone(n.Conds), i, i+1))
	}
	return n
}
