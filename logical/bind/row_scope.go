package bind

import (
	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/penstockdb/penstock/catalog"
	"github.com/penstockdb/penstock/internal/core/sqlerr"
	"github.com/penstockdb/penstock/internal/core/types"
	"github.com/penstockdb/penstock/internal/storage/source"
	"github.com/penstockdb/penstock/logical"
)

// RowScope binds the expressions that belong to a table: defaults, checks and generated columns.
type RowScope struct {
	// Cols stand for the table's columns.
	Cols  []*logical.Column
	table *catalog.Relation
	scope *scope
}

// OverRows returns a scope of a table's columns, as they are now.
func OverRows(ctx *Context, table *catalog.Relation) *RowScope {
	b := newBinder(ctx)
	return b.overRows(table, b.newColumns(table))
}

func (b *binder) newColumns(table *catalog.Relation) []*logical.Column {
	return mapped(table.Columns, func(c catalog.Column) *logical.Column { return b.ids.NewColumn(c.Name, c.Type) })
}

func (b *binder) overRows(table *catalog.Relation, cols []*logical.Column) *RowScope {
	for i, c := range table.Columns {
		b.declareCollation(cols[i], c.Collation)
	}
	r := &RowScope{Cols: cols, table: table, scope: b.newScope(nil)}
	r.scope.addColumns(table.Name, mapped(table.Columns, func(c catalog.Column) string { return c.Name }), cols).relation =
		&Relation{OID: table.OID, Name: table.Name}
	return r
}

// Column returns the one of Cols that has a Number.
func (r *RowScope) Column(number int) *logical.Column { return r.Cols[r.table.Ordinal(number)] }

// Default binds a column's default, which may read no column.
func (r *RowScope) Default(node *pg.Node, c *catalog.Column) (logical.Expr, error) {
	e, err := r.Value(node, c, inDefault.name)
	if err == nil && len(r.Reads(e)) > 0 {
		return nil, errorAt(locationOf(node), sqlerr.FeatureNotSupported, "cannot use column reference in DEFAULT expression")
	}
	return e, err
}

// Value binds an expression for storing in a column. where names its place in errors.
func (r *RowScope) Value(node *pg.Node, c *catalog.Column, where string) (logical.Expr, error) {
	e, err := r.scope.expr(node, place{name: where, noSubqueries: true})
	if err == nil {
		e, err = r.scope.assign(e, c.Type, c.Name, locationOf(node))
	}
	if err != nil {
		return nil, err
	}
	return r.scope.standalone(e, where)
}

// Condition binds a CHECK constraint.
func (r *RowScope) Condition(node *pg.Node) (logical.Expr, error) {
	return r.conditionIn(node, "check constraints")
}

func (r *RowScope) conditionIn(node *pg.Node, where string) (logical.Expr, error) {
	e, err := r.scope.condition(node, place{name: where, noSubqueries: true})
	if err != nil {
		return nil, err
	}
	return r.scope.standalone(e, where)
}

// StoredCondition is Condition for a constraint that the table has.
func (r *RowScope) StoredCondition(check *catalog.Definition) (logical.Expr, error) {
	return r.stored(check, r.Condition)
}

// StoredDefault returns the value of a column that is given none.
func (r *RowScope) StoredDefault(c *catalog.Column) (logical.Expr, error) {
	switch {
	case c.Sequence != 0:
		snapshot := r.scope.snapshot()
		next := r.scope.transaction().NextValueFunction(catalog.Get[*catalog.Sequence](snapshot, c.Sequence))
		return r.scope.assign(&logical.Call{Fn: next, T: types.Int8}, c.Type, c.Name, nowhere)
	case c.Default == nil:
		return r.scope.domainDefault(c.Type)
	}
	return r.stored(c.Default, func(node *pg.Node) (logical.Expr, error) { return r.Value(node, c, inDefault.name) })
}

func (r *RowScope) stored(definition *catalog.Definition, bind func(*pg.Node) (logical.Expr, error)) (logical.Expr, error) {
	defer r.scope.along(definition.Path, definition.Resolved, r.table)()
	node, err := definition.Tree()
	if err != nil {
		return nil, err
	}
	e, err := bind(node)
	if err != nil {
		return nil, unlocated(err)
	}
	return e, nil
}

// Reads returns the Number of each column that an expression reads.
func (r *RowScope) Reads(e logical.Expr) (numbers []int) {
	read := logical.ColumnsOf(e)
	for i, col := range r.Cols {
		if read.Has(col) {
			numbers = append(numbers, r.table.Columns[i].Number)
		}
	}
	return numbers
}

// Needs returns the functions and sequences that the one expression bound so far depends on. The context must be Defining.
func (r *RowScope) Needs() []catalog.Dependency { return needsOf(r.scope.mentioned, r.scope.routines) }

// Resolved is what that expression means.
func (r *RowScope) Resolved() *catalog.Resolved { return r.scope.Resolved }

// Query computes expressions for the rows of the table that meet a condition, which may be nil.
func (r *RowScope) Query(rows source.Table, condition logical.Expr, exprs []logical.Expr) *logical.Query {
	var node logical.Node = &logical.Scan{Name: r.table.Name, Table: rows, Cols: r.Cols, Ordinals: ordinals(len(r.Cols))}
	if condition != nil {
		node = r.scope.filter(node, condition)
	}
	node, cols := r.scope.project(node, exprs, nil)
	return &logical.Query{Root: node, Result: cols, IDs: r.scope.ids}
}
