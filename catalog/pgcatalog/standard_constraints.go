package pgcatalog

import (
	"fmt"
	"slices"

	"github.com/penstockdb/penstock/catalog"
	"github.com/penstockdb/penstock/sqlparse"
)

// standardConstraints includes NOT NULL, which the standard counts as a check.
func (r *reader) standardConstraints(keep func(*constraint) bool) []*constraint {
	all := slices.Clone(r.constraints())
	for table := range catalog.All[*catalog.Relation](r.Snapshot) {
		for _, c := range table.Columns {
			if c.NotNull && table.Kind == catalog.Table {
				name := fmt.Sprintf("%d_%d_%d_not_null", table.Schema, table.OID, c.Number)
				all = append(all, &constraint{Header: catalog.Header{Schema: table.Schema, Name: name}, kind: checkKind,
					table: table, columns: []int{c.Number}})
			}
		}
	}
	return slices.DeleteFunc(all, func(c *constraint) bool { return !keep(c) || !r.mayKnow(c.table, catalog.AnyColumn) })
}

func isOfTable(c *constraint) bool    { return c.domain == nil }
func isCheck(c *constraint) bool      { return c.kind == checkKind }
func isKey(c *constraint) bool        { return c.kind != checkKind }
func isForeignKey(c *constraint) bool { return c.key != nil }
func isDeclared(c *constraint) bool   { return c.OID != 0 && isOfTable(c) }

func (r *reader) constraintNames() getters[*constraint] {
	return named[*constraint](r, "constraint_schema", "constraint_name", "")
}

// constrained returns the table and the columns that a constraint is about: for a foreign key, the parent's.
func (r *reader) constrained(c *constraint) (class, []int) {
	if c.key != nil {
		return r.Object(c.key.Parent), c.key.ParentColumns
	}
	return c.table, c.columns
}

// keyColumn is the column at a place in a constraint.
type keyColumn struct {
	*constraint
	place int
}

func keyColumns(constraints []*constraint) (all []keyColumn) {
	for _, c := range constraints {
		for i := range c.columns {
			all = append(all, keyColumn{c, i})
		}
	}
	return all
}

func (k keyColumn) whole() *constraint { return k.constraint }

func (r *reader) parentIndex(c *constraint) *catalog.Index {
	return catalog.Get[*catalog.Index](r.Snapshot, c.key.ParentIndex)
}

var actionWords = map[catalog.Action]string{
	catalog.NoAction: "NO ACTION", catalog.Restrict: "RESTRICT", catalog.Cascade: "CASCADE", catalog.SetNull: "SET NULL",
	catalog.SetDefault: "SET DEFAULT",
}

const (
	constraintName = `constraint_catalog database, constraint_schema constraint_name name`
	tableName      = `table_catalog database, table_schema table_name name`
)

var standardConstraints = []definition{
	{"table_constraints", 0, constraintName + `,` + tableName + `,
		constraint_type varchar, is_deferrable initially_deferred yes_or_no, enforced varchar=YES, nulls_distinct yes_or_no`,
		func(r *reader) rows {
			words := map[string]string{checkKind: "CHECK", foreignKeyKind: "FOREIGN KEY", primaryKeyKind: "PRIMARY KEY",
				uniqueKind: "UNIQUE"}
			return rowsOf(r.standardConstraints(isOfTable), r.constraintNames(),
				tableNames(r, func(c *constraint) class { return c.table }), getters[*constraint]{
					"constraint_type":    func(c *constraint) any { return words[c.kind] },
					"is_deferrable":      func(c *constraint) any { return c.deferral().Deferrable },
					"initially_deferred": func(c *constraint) any { return c.deferral().InitiallyDeferred },
					"nulls_distinct": func(c *constraint) any {
						return when(c.kind == uniqueKind, c.index != nil && !c.index.NullsNotDistinct)
					},
				})
		}},
	{"check_constraints", 0, constraintName + `, check_clause varchar`, func(r *reader) rows {
		return rowsOf(r.standardConstraints(isCheck), r.constraintNames(),
			getters[*constraint]{"check_clause": func(c *constraint) any {
				if c.check == nil {
					return sqlparse.QuoteName(r.columnName(c.table, c.columns[0])) + " IS NOT NULL"
				}
				return "(" + r.checkText(c, false) + ")"
			}})
	}},
	{"key_column_usage", 0, constraintName + `,` + tableName +
		`, column_name name, ordinal_position position_in_unique_constraint int4`, func(r *reader) rows {
		return rowsOf(keyColumns(r.standardConstraints(isKey)), through(r.constraintNames(), keyColumn.whole),
			tableNames(r, func(k keyColumn) class { return k.table }), getters[keyColumn]{
				"column_name":      func(k keyColumn) any { return r.columnName(k.table, k.columns[k.place]) },
				"ordinal_position": func(k keyColumn) any { return k.place + 1 },
				"position_in_unique_constraint": func(k keyColumn) any {
					if k.key == nil {
						return nil
					}
					return slices.Index(r.parentIndex(k.constraint).Columns, k.key.ParentColumns[k.place]) + 1
				},
			})
	}},
	{"referential_constraints", 0, constraintName + `,
		unique_constraint_catalog database, unique_constraint_schema unique_constraint_name name,
		match_option update_rule delete_rule varchar`, func(r *reader) rows {
		parent := through(named[*catalog.Index](r, "unique_constraint_schema", "unique_constraint_name", ""), r.parentIndex)
		return rowsOf(r.standardConstraints(isForeignKey), r.constraintNames(), parent, getters[*constraint]{
			"match_option": func(c *constraint) any { return choose(c.key.MatchFull, "FULL", "NONE") },
			"update_rule":  func(c *constraint) any { return actionWords[c.key.OnUpdate] },
			"delete_rule":  func(c *constraint) any { return actionWords[c.key.OnDelete] },
		})
	}},
	{"constraint_table_usage", 0, tableName + `,` + constraintName, func(r *reader) rows {
		return rowsOf(r.standardConstraints(isKey), r.constraintNames(), tableNames(r, func(c *constraint) class {
			table, _ := r.constrained(c)
			return table
		}))
	}},
	{"constraint_column_usage", 0, tableName + `, column_name name,` + constraintName, func(r *reader) rows {
		return rowsOf(keyColumns(r.standardConstraints(isDeclared)), through(r.constraintNames(), keyColumn.whole),
			tableNames(r, func(k keyColumn) class {
				table, _ := r.constrained(k.constraint)
				return table
			}), getters[keyColumn]{"column_name": func(k keyColumn) any {
				table, columns := r.constrained(k.constraint)
				return r.columnName(table, columns[k.place])
			}})
	}},
}
