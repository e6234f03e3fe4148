package bind

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/penstockdb/penstock/catalog"
	"github.com/penstockdb/penstock/internal/core/sqlerr"
	"github.com/penstockdb/penstock/internal/core/types"
	"github.com/penstockdb/penstock/logical"
)

// modification is an INSERT, UPDATE, DELETE or MERGE that is being bound.
type modification struct {
	*scope
	relation *Relation
	table    *catalog.Relation
	name     *pg.RangeVar
	alias    *pg.Alias
	use      *Use
	// item is the table as the statement's expressions see it.
	item *rangeItem
	plan *logical.Modify
	// conflicts is set by ON CONFLICT.
	conflicts *logical.Conflicts

	// security is nil unless policies apply. scanned is then where those for existing rows go.
	security    *rowSecurity
	scanned     *logical.Project
	mergeChecks []rowCheck
}

// modify binds a statement that changes a table, at the top or in a WITH clause.
func (b *binder) modify(stmt *pg.Node, outer *scope) (*output, error) {
	var head interface {
		GetRelation() *pg.RangeVar
		GetWithClause() *pg.WithClause
		GetReturningList() []*pg.Node
	}
	var op logical.Operation
	var body func(*modification) error
	switch n := stmt.GetNode().(type) {
	case *pg.Node_InsertStmt:
		head, op, body = n.InsertStmt, logical.Insert, func(m *modification) error { return m.insert(n.InsertStmt) }
	case *pg.Node_UpdateStmt:
		head, op, body = n.UpdateStmt, logical.Update, func(m *modification) error { return m.update(n.UpdateStmt) }
	case *pg.Node_DeleteStmt:
		head, op, body = n.DeleteStmt, logical.Delete, func(m *modification) error { return m.delete(n.DeleteStmt) }
	case *pg.Node_MergeStmt:
		if outer != nil {
			return nil, sqlerr.Unsupported("MERGE in a WITH query")
		}
		head, op, body = mergeHead{n.MergeStmt}, logical.Merge, func(m *modification) error { return m.merge(n.MergeStmt) }
	default:
		return nil, sqlerr.Unsupported("this kind of statement")
	}
	s := b.newScope(outer)
	wrap, err := s.with(head.GetWithClause())
	if err != nil {
		return nil, err
	}
	m, err := s.modifying(head.GetRelation(), op)
	if err != nil {
		return nil, err
	}
	if err := body(m); err != nil {
		return nil, err
	}
	m.noteSingleRow()
	readsOnlyTarget := outer == nil && len(b.uses) == 1 && m.table.Partitioning == nil
	m.plan.Rechecks = readsOnlyTarget && (op == logical.Update || op == logical.Delete)
	out := &output{node: m.plan}
	if len(head.GetReturningList()) > 0 {
		m.plan.Returning, m.plan.Returned = true, m.plan.Input.Output()
		if out, err = s.returning(m.plan, head.GetReturningList()); err != nil {
			return nil, err
		}
	}
	if err := m.applyPolicies(); err != nil {
		return nil, err
	}
	out.node = wrap(out.node)
	if outer == nil {
		b.affected = m.plan.Affected
	}
	return out, nil
}

// modifying finds the table that a statement changes.
func (s *scope) modifying(name *pg.RangeVar, op logical.Operation) (*modification, error) {
	relation, err := s.lookup(name)
	if err != nil {
		return nil, err
	}
	table := relation.Object
	switch {
	case relation.View != nil && (table == nil || table.Provider == nil):
		return nil, sqlerr.Unsupported(`%s on a view`, op).WithHint(`Change the table that "%s" reads.`, relation.Name)
	case table != nil && table.Kind == catalog.ForeignTable:
		return nil, sqlerr.Unsupported(`%s on a foreign table`, op).WithHint("Change the table on its own server.")
	case table == nil || table.Kind != catalog.Table:
		noun := "relation"
		if table != nil {
			noun = table.Noun()
		}
		return nil, sqlerr.New(sqlerr.WrongObjectType, `cannot change %s "%s"`, noun, relation.Name)
	case s.snapshot().CheckWritable(table) != nil:
		return nil, s.snapshot().CheckWritable(table)
	}
	if s.writes == nil {
		ctx := s.Context
		s.writes = &logical.Writes{Tx: s.transaction(), Snapshot: s.snapshot()}
		s.writes.TargetOf = func(r *catalog.Relation) (*logical.Target, error) {
			return fullTarget(ctx, r)
		}
	}
	s.writes.Nodes++
	m := &modification{scope: s, relation: relation, table: table, name: name, alias: name.Alias,
		use: &Use{Relation: relation, Changes: []logical.Operation{op}}}
	m.plan, s.uses = &logical.Modify{Op: op, Writes: s.writes, Affected: new(int64)}, append(s.uses, m.use)
	if m.security, err = s.rowSecurityOf(relation); err != nil {
		return nil, err
	}
	if op == logical.Delete {
		m.plan.Target = &logical.Target{Relation: table}
		return m, nil
	}
	m.plan.Target, err = s.overRows(table, s.newColumns(table)).target()
	return m, err
}

func (r *RowScope) target() (*logical.Target, error) {
	conditions, err := tryEach(r.table.Checks, func(c catalog.Check) (logical.Expr, error) { return r.StoredCondition(c.Expr) })
	if err != nil {
		return nil, err
	}
	bounds, err := r.PartitionConstraint()
	return &logical.Target{Relation: r.table, Cols: r.Cols, Conditions: conditions, Bounds: bounds}, err
}

func fullTarget(ctx *Context, table *catalog.Relation) (*logical.Target, error) {
	rows := OverRows(ctx, table)
	target, err := rows.target()
	if err == nil {
		target.Defaults, err = tryEach(table.Columns, func(c catalog.Column) (logical.Expr, error) { return rows.StoredDefault(&c) })
	}
	return target, err
}

// defaultOf returns the value of a column that is given none. A generated one is computed later.
func (m *modification) defaultOf(ordinal int) (logical.Expr, error) {
	c := &m.table.Columns[ordinal]
	if c.Generated || c.Default == nil && c.Sequence == 0 && !c.Type.IsDomain() {
		return logical.NullOf(c.Type), nil
	}
	if err := m.permitDefault(c); err != nil {
		return nil, err
	}
	return (&RowScope{table: m.table, scope: m.newScope(nil)}).StoredDefault(c)
}

// show puts the table in scope, or makes its name stand for other columns.
func (m *modification) show(cols []*logical.Column) {
	if m.item == nil {
		m.item = m.addColumns(m.table.Name, mapped(m.relation.Columns, func(a Attribute) string { return a.Name }), cols)
		m.item.relation, m.item.schema, m.item.use = m.relation, m.relation.Schema, m.use
		if m.alias != nil {
			m.item.name, m.item.schema = m.alias.Aliasname, ""
		}
	}
	for i, a := range m.relation.Columns {
		m.declareCollation(cols[i], a.Collation)
		m.item.columns[i] = itemColumn{name: a.Name, expr: cols[i], table: m.table.OID, number: a.Number, use: m.use}
	}
}

// scanTarget puts the table in scope, and returns its rows with their identities.
func (m *modification) scanTarget() (scan logical.Node, old []*logical.Column) {
	old, m.plan.RowID = m.newColumns(m.table), m.ids.NewColumn("ctid", types.Int8)
	m.show(old)
	scan = &logical.Scan{Name: m.table.Name, Table: m.relation.Table, Cols: append(slices.Clip(old), m.plan.RowID),
		Ordinals: ordinals(len(old) + 1)}
	m.plan.OldPartition = m.scanPartitionOID(scan)
	m.item.setPartition(m.plan.OldPartition)
	scan = withOnly(m.name, m.relation, scan)
	if m.security == nil {
		return scan, old
	}
	m.scanned = &logical.Project{Input: scan, Items: logical.PassThrough(scan.Output())}
	return m.scanned, old
}

// chosenRows returns the table's rows that an UPDATE or DELETE picks, beside those of its other tables.
func (m *modification) chosenRows(from []*pg.Node, where *pg.Node) (logical.Node, []*logical.Column, error) {
	scan, old := m.scanTarget()
	node, err := m.from(scan, from)
	if err != nil || where == nil {
		return node, old, err
	}
	if where.GetCurrentOfExpr() != nil {
		return nil, nil, sqlerr.Unsupported("WHERE CURRENT OF")
	}
	condition, err := m.condition(where, inWhere)
	if err != nil {
		return nil, nil, err
	}
	return m.filter(node, condition), old, nil
}

func (m *modification) delete(stmt *pg.DeleteStmt) (err error) {
	m.plan.Input, _, err = m.chosenRows(stmt.UsingClause, stmt.WhereClause)
	return err
}

func (m *modification) update(stmt *pg.UpdateStmt) error {
	node, old, err := m.chosenRows(stmt.FromClause, stmt.WhereClause)
	if err != nil {
		return err
	}
	row, assigned, err := m.assignments(stmt.TargetList, old)
	if err != nil {
		return err
	}
	m.plan.Assigned, m.use.Assigned = assigned, m.numbers(assigned)
	for i, c := range m.table.Columns {
		if c.Generated {
			m.plan.Assigned = append(m.plan.Assigned, i)
		}
	}
	return m.store(node, row)
}

func (m *modification) numbers(ordinals []int) []int16 {
	return mapped(ordinals, func(i int) int16 { return m.relation.Columns[i].Number })
}

// store makes the given values the new row, which RETURNING then sees.
func (m *modification) store(node logical.Node, row []logical.Expr) (err error) {
	if node, m.plan.Values, err = m.completeRow(node, row); err != nil {
		return err
	}
	m.plan.Input, m.plan.NewPartition, err = m.route(node, m.plan.Values)
	m.show(m.plan.Values)
	m.item.setPartition(m.plan.NewPartition)
	return err
}

// completeRow adds a new row's values to node, and from them its generated columns.
func (m *modification) completeRow(node logical.Node, row []logical.Expr) (_ logical.Node, cols []*logical.Column, err error) {
	names := mapped(m.table.Columns, func(c catalog.Column) string { return c.Name })
	node, cols = m.compute(node, row, names...)
	if !slices.ContainsFunc(m.table.Columns, func(c catalog.Column) bool { return c.Generated }) {
		return node, cols, nil
	}
	rows, row := m.overRows(m.table, cols), asExprs(cols)
	for i, c := range m.table.Columns {
		if !c.Generated {
			continue
		}
		if row[i], err = rows.StoredDefault(&c); err != nil {
			return nil, nil, err
		}
	}
	node, cols = m.compute(node, row, names...)
	return node, cols, nil
}

func (m *modification) findColumn(target *pg.ResTarget) (int, error) {
	if i := m.table.Find(target.Name); i >= 0 {
		return i, nil
	}
	return 0, errorAt(target.Location, sqlerr.UndefinedColumn, `column "%s" of relation "%s" does not exist`,
		target.Name, m.table.Name)
}

// returning computes a RETURNING list over the rows that a statement changed.
func (s *scope) returning(node logical.Node, targets []*pg.Node) (*output, error) {
	list, err := s.selectList(targets, inReturning)
	if err != nil {
		return nil, err
	}
	out := list.output(s.project(node, list.exprs(), list.columnNames()))
	return out, s.settleLiterals(out)
}
