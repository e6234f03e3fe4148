package rules

import (
	"slices"

	"github.com/penstockdb/penstock/logical"
)

// define returns an item that computes e into a new column.
func (o *optimizer) define(e logical.Expr) logical.Item {
	name := "expr"
	if c, ok := e.(*logical.Column); ok {
		name = c.Name
	}
	return logical.Item{Col: o.ids.NewColumn(name, e.Type()), Expr: e}
}

// keepAmong returns the column of an item for e over input, and the items with it added if it is new.
// A column of the input passes through; one of an enclosing query is defined anew.
func (o *optimizer) keepAmong(items []logical.Item, e logical.Expr, input logical.Node) (*logical.Column, []logical.Item) {
	if i := slices.IndexFunc(items, func(item logical.Item) bool { return logical.EqualExprs(item.Expr, e) }); i >= 0 {
		return items[i].Col, items
	}
	c, ok := e.(*logical.Column)
	if !ok || !o.Output(input).Has(c) {
		c = o.define(e).Col
	}
	return c, append(items, logical.Item{Col: c, Expr: e})
}

// nullItems defines the columns as NULL.
func nullItems(cols []*logical.Column) []logical.Item {
	return mapped(cols, func(c *logical.Column) logical.Item { return logical.Item{Col: c, Expr: logical.NullOf(c.T)} })
}

// computed returns the items that do more than pass a column through.
func computed(items []logical.Item) []logical.Item {
	return where(items, func(item logical.Item) bool { return !item.PassesThrough() })
}

// definitions maps the columns that the items compute to their expressions.
func definitions(items []logical.Item) map[logical.ColID]logical.Expr {
	with := map[logical.ColID]logical.Expr{}
	for _, item := range items {
		if !item.PassesThrough() {
			with[item.Col.ID] = item.Expr
		}
	}
	return with
}

func exprsOf(items []logical.Item) []logical.Expr {
	return mapped(items, func(item logical.Item) logical.Expr { return item.Expr })
}

func columnsOf(items []logical.Item) []*logical.Column {
	return mapped(items, func(item logical.Item) *logical.Column { return item.Col })
}
