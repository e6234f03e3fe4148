package bind

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/penstockdb/penstock/catalog"
	"github.com/penstockdb/penstock/internal/core/lists"
	"github.com/penstockdb/penstock/internal/core/sqlerr"
	"github.com/penstockdb/penstock/internal/core/types"
	"github.com/penstockdb/penstock/logical"
)

// upsert binds ON CONFLICT. DO UPDATE becomes a choice, for each column, between two values:
//
//	CASE WHEN ctid IS NULL THEN excluded.a ELSE what SET gives a END
func (m *modification) upsert(clause *pg.OnConflictClause, node logical.Node, row []logical.Expr) (err error) {
	conflicts := &logical.Conflicts{Target: m.plan.Target, Writes: m.writes, AllKeys: clause.Infer == nil}
	m.conflicts = conflicts
	if conflicts.Arbiters, err = m.arbiters(clause); err != nil {
		return err
	}
	if slices.ContainsFunc(conflicts.Arbiters, func(index *catalog.Index) bool { return index.Deferrable }) {
		return sqlerr.New(sqlerr.ObjectNotInPrerequisiteState, "ON CONFLICT does not support deferrable unique constraints as arbiters")
	}
	// Naming a conflict key requires the privilege to read its columns.
	for _, index := range conflicts.Arbiters {
		for _, number := range index.Inputs() {
			if clause.Infer != nil && !slices.Contains(m.use.Columns, int16(number)) {
				m.use.Columns = append(m.use.Columns, int16(number))
			}
		}
	}
	if conflicts.Input, conflicts.Values, err = m.completeRow(node, row); err != nil {
		return err
	}
	if conflicts.Input, conflicts.Partition, err = m.route(conflicts.Input, conflicts.Values); err != nil {
		return err
	}
	if clause.Action == pg.OnConflictAction_ONCONFLICT_NOTHING {
		m.plan.Input, m.plan.Values, m.plan.NewPartition = conflicts, conflicts.Values, conflicts.Partition
		m.show(conflicts.Values)
		m.item.setPartition(conflicts.Partition)
		return nil
	}
	conflicts.Existing, conflicts.RowID = m.newColumns(m.table), m.ids.NewColumn("ctid", types.Int8)
	m.plan.Op, m.plan.RowID, m.use.Changes = logical.Upsert, conflicts.RowID, append(m.use.Changes, logical.Update)
	m.plan.OldPartition = conflicts.Partition
	m.show(conflicts.Existing)
	m.item.setPartition(conflicts.Partition)
	for i, a := range m.relation.Columns {
		m.declareCollation(conflicts.Values[i], a.Collation)
	}
	m.addColumns("excluded", mapped(m.relation.Columns, func(a Attribute) string { return a.Name }), conflicts.Values)
	row, assigned, err := m.assignments(clause.TargetList, conflicts.Existing)
	if err != nil {
		return err
	}
	m.use.Assigned = append(m.use.Assigned, m.numbers(assigned)...)
	unlessNew := func(ifNew, otherwise logical.Expr) logical.Expr {
		return &logical.Case{Args: []logical.Expr{isNull(conflicts.RowID), ifNew, otherwise}, T: ifNew.Type()}
	}
	// Not even the WHERE may see a row that is hidden from the role.
	existing := rowCheck{catalog.ForSelect, not(isNull(conflicts.RowID)), conflicts.Existing, conflictViolation}
	if node, err = m.checked(conflicts, existing); err != nil {
		return err
	}
	if clause.WhereClause != nil {
		condition, err := m.condition(clause.WhereClause, inWhere)
		if err != nil {
			return err
		}
		node = m.filter(node, unlessNew(logical.True, condition))
	}
	existing.command = catalog.ForUpdate
	if node, err = m.checked(node, existing); err != nil {
		return err
	}
	for i, proposed := range conflicts.Values {
		row[i] = unlessNew(proposed, row[i])
	}
	m.items = m.items[:1]
	return m.store(node, row)
}

// arbiters returns the unique indexes whose conflicts the clause handles.
func (m *modification) arbiters(clause *pg.OnConflictClause) ([]*catalog.Index, error) {
	indexes, infer := m.snapshot().Indexes(m.table.OID), clause.Infer
	indexes = slices.DeleteFunc(indexes, func(index *catalog.Index) bool { return !index.Unique || index.Incomplete })
	if infer == nil && clause.Action == pg.OnConflictAction_ONCONFLICT_UPDATE {
		return nil, errorAt(clause.Location, sqlerr.SyntaxError,
			"ON CONFLICT DO UPDATE requires inference specification or constraint name").
			WithHint("For example, ON CONFLICT (column_name).")
	}
	if infer == nil {
		return indexes, nil
	}
	if infer.Conname != "" {
		indexes = slices.DeleteFunc(indexes, func(index *catalog.Index) bool {
			return index.Constraint == 0 || index.Name != infer.Conname
		})
		if len(indexes) == 0 {
			return nil, sqlerr.New(sqlerr.UndefinedObject, `constraint "%s" for table "%s" does not exist`, infer.Conname, m.table.Name)
		}
		return indexes, nil
	}
	inference, err := m.newInference(infer)
	if err != nil {
		return nil, err
	}
	matches, err := tryEach(indexes, inference.matches)
	if err != nil {
		return nil, err
	}
	indexes = lists.Pick(indexes, lists.Filter(ordinals(len(indexes)), func(i int) bool { return matches[i] }))
	if len(indexes) == 0 {
		return nil, sqlerr.New(sqlerr.InvalidColumnReference,
			"there is no unique or exclusion constraint matching the ON CONFLICT specification")
	}
	return indexes, nil
}
