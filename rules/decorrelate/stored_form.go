package decorrelate

import (
	"github.com/penstockdb/penstock/internal/core/builtin"
	"github.com/penstockdb/penstock/internal/core/lists"
	"github.com/penstockdb/penstock/internal/core/types"
	"github.com/penstockdb/penstock/internal/core/vector"
	"github.com/penstockdb/penstock/logical"
	"github.com/penstockdb/penstock/rules/federate"
	"github.com/penstockdb/penstock/rules/rewrite"
)

// A value's stored form is its word as a bigint, or its bytes as a bytea. Equal stored forms are identical values, which equal
// arrays, documents or numerics need not be.
var toStoredForm, fromStoredForm = reinterpreting("stored_form"), reinterpreting("from_stored_form")

func reinterpreting(name string) *builtin.Function {
	return &builtin.Function{Name: name, Args: builtin.Args(types.Any), Result: types.Any, NeverFails: true,
		Scalar: func(*builtin.Call) builtin.Kernel {
			return func(out *vector.Vector, args []*vector.Vector) error {
				for i := range out.Len {
					out.SetValue(i, args[0].Value(i))
				}
				return nil
			}
		}}
}

// withIdenticalDomain prepares a subquery that can tell equal outer values apart, so that it can go through a domain all the
// same. The left side computes the stored forms of what the subquery needs, and the subquery reads those instead.
//
//	DependentJoin(a, Unnest(a.doc -> 'tags'))
//	→ DependentJoin(Project(a, s := stored_form(a.doc -> 'tags')), Unnest(from_stored_form(s)))
//
// It leaves a join alone that a remote server can run, since that has no such functions.
func withIdenticalDomain(o *rewrite.Context, n *logical.Join) *logical.Join {
	if federate.TargetOf(o, n) != nil {
		return n
	}
	d := domain{lifter: lifter{o, o.Output(n.Left)}}
	var items []logical.Item
	keep := func(e logical.Expr) (c *logical.Column) {
		c, items = o.KeepAmong(items, e, n.Left)
		return c
	}
	var replace func(e logical.Expr) logical.Expr
	replace = func(e logical.Expr) logical.Expr {
		switch t := e.Type(); {
		case d.treatsEqualsAlike(e):
			return e
		case !d.isKnownOutside(e):
			return logical.MapOperands(e, replace)
		case t.EqualIsIdentical():
			return keep(e)
		}
		stored := &logical.Call{Fn: toStoredForm, Args: []logical.Expr{e}, T: types.Bytea}
		if e.Type().InWord() {
			stored.T = types.Int8
		}
		return &logical.Call{Fn: fromStoredForm, Args: []logical.Expr{keep(stored)}, T: e.Type()}
	}
	right := rewrite.RewriteBelow(n.Right, func(below logical.Node) logical.Node {
		return logical.MapExprs(below, func(e logical.Expr) logical.Expr {
			// Sort keys and the like must stay columns.
			if lists.Is[*logical.Column](e) && !lists.Is[*logical.Values](below) {
				return e
			}
			return replace(e)
		})
	})
	if items == nil {
		return n
	}
	return rewrite.Rejoined(n, rewrite.Extended(n.Left, items...), right, n.On)
}

// isKnownOutside reports whether the left side can compute e for every row, whether or not the subquery would have.
func (d domain) isKnownOutside(e logical.Expr) bool {
	call, isCall := e.(*logical.Call)
	return logical.ColumnsOf(e).SubsetOf(d.outer) && !d.CanFail(e) && !logical.IsVolatile(e) && (!isCall || call.Fn.Set == nil)
}
