package pgcatalog

import (
	"slices"

	"github.com/penstockdb/penstock/catalog"
	"github.com/penstockdb/penstock/internal/core/types"
	"github.com/penstockdb/penstock/logical/bind"
)

// The values of pg_constraint.contype.
const (
	checkKind      = "c"
	foreignKeyKind = "f"
	primaryKeyKind = "p"
	uniqueKind     = "u"
)

// constraint is a row of pg_constraint. One of check, key and index is set.
type constraint struct {
	catalog.Header
	kind     string
	table    *catalog.Relation
	columns  []int
	notValid bool
	check    *catalog.Check
	key      *catalog.ForeignKey
	index    *catalog.Index
	// domain is set if the constraint is a domain's check. Its table is then bind.DomainValue.
	domain *catalog.Type
}

func (r *reader) tableOf(index *catalog.Index) *catalog.Relation {
	return catalog.Get[*catalog.Relation](r.Snapshot, index.Table)
}

func (r *reader) indexes() []*catalog.Index {
	return slices.Collect(catalog.All[*catalog.Index](r.Snapshot))
}

// constraintList is the rows of pg_constraint.
type constraintList struct {
	all   []*constraint
	byOID map[catalog.OID]*constraint
}

func (r *reader) constraintList() *constraintList {
	return r.sharedConstraints.get(r, func() *constraintList {
		list := &constraintList{r.listConstraints(), map[catalog.OID]*constraint{}}
		for _, c := range list.all {
			list.byOID[c.OID] = c
		}
		return list
	})
}

func (r *reader) constraints() []*constraint { return r.constraintList().all }

// constraint returns nil if there is none of that OID.
func (r *reader) constraint(oid catalog.OID) *constraint { return r.constraintList().byOID[oid] }

func (r *reader) listConstraints() (all []*constraint) {
	add := func(oid catalog.OID, name, comment string, c *constraint) {
		c.Header = catalog.Header{OID: oid, Schema: c.table.Schema, Name: name, Owner: c.table.Owner, Comment: comment}
		all = append(all, c)
	}
	for o := range catalog.All[catalog.Object](r.Snapshot) {
		switch o := o.(type) {
		case *catalog.Relation:
			for i, c := range o.Checks {
				add(c.OID, c.Name, c.Comment, &constraint{kind: checkKind, table: o, columns: c.Columns, notValid: c.NotValid,
					check: &o.Checks[i]})
			}
			for i, k := range o.ForeignKeys {
				add(k.OID, k.Name, k.Comment, &constraint{kind: foreignKeyKind, table: o, columns: k.Columns, notValid: k.NotValid,
					key: &o.ForeignKeys[i]})
			}
		case *catalog.Type:
			for i, c := range o.Checks {
				add(c.OID, c.Name, c.Comment, &constraint{kind: checkKind, table: bind.DomainValue(o), notValid: c.NotValid,
					check: &o.Checks[i], domain: o})
			}
		case *catalog.Index:
			if kind := choose(o.Primary, primaryKeyKind, uniqueKind); o.Constraint != 0 {
				add(o.Constraint, o.Name, o.ConstraintComment, &constraint{kind: kind, table: r.tableOf(o), columns: o.Columns, index: o})
			}
		}
	}
	return all
}

// foreignKey is the constraint's, or one with the values that pg_constraint has for other kinds.
func (c *constraint) foreignKey() *catalog.ForeignKey {
	if c.key == nil {
		return &catalog.ForeignKey{OnDelete: " ", OnUpdate: " "}
	}
	return c.key
}

func (c *constraint) indexOID() catalog.OID {
	if c.index != nil {
		return c.index.OID
	}
	return c.foreignKey().ParentIndex
}

func (c *constraint) deferral() catalog.Deferral {
	if c.index != nil {
		return c.index.Deferral
	}
	return c.foreignKey().Deferral
}

// parentConstraint returns the OID of the key of a partitioned table that a constraint implements, or 0.
func (r *reader) parentConstraint(c *constraint) catalog.OID {
	if c.index != nil && c.index.Parent != 0 {
		return catalog.Get[*catalog.Index](r.Snapshot, c.index.Parent).Constraint
	}
	return c.foreignKey().Inherited
}

func (r *reader) isInherited(c *constraint) bool {
	parent := r.ParentOf(c.table)
	return r.parentConstraint(c) != 0 || parent != nil && c.check != nil &&
		slices.ContainsFunc(parent.Checks, func(check catalog.Check) bool { return check.Name == c.Name })
}

// direction returns how the ith column of an index is sorted.
func direction(index *catalog.Index, i int) (descending, nullsFirst bool) {
	return i < len(index.Descending) && index.Descending[i], i < len(index.NullsFirst) && index.NullsFirst[i]
}

func indexOptions(index *catalog.Index) []int64 {
	options := make([]int64, len(index.Columns))
	for i := range options {
		descending, nullsFirst := direction(index, i)
		options[i] = types.BoolWord(descending) | types.BoolWord(nullsFirst)<<1
	}
	return options
}

var constraintRelations = []definition{
	{"pg_constraint", pgConstraint, `
		oid oid, conname name, connamespace oid, contype char, condeferrable condeferred convalidated bool,
		conrelid contypid conindid conparentid confrelid oid, confupdtype confdeltype confmatchtype char,
		conislocal bool, coninhcount int2, connoinherit bool, conkey confkey _int2?,
		conpfeqop conppeqop conffeqop _oid?, confdelsetcols _int2?, conexclop _oid?, conbin pg_node_tree?`, func(r *reader) rows {
		return rowsOf(r.constraints(), headed[*constraint]("oid", "conname", "connamespace", ""), getters[*constraint]{
			"contype":        func(c *constraint) any { return c.kind },
			"convalidated":   func(c *constraint) any { return !c.notValid },
			"condeferrable":  func(c *constraint) any { return c.deferral().Deferrable },
			"condeferred":    func(c *constraint) any { return c.deferral().InitiallyDeferred },
			"conparentid":    func(c *constraint) any { return r.parentConstraint(c) },
			"conislocal":     func(c *constraint) any { return !r.isInherited(c) },
			"coninhcount":    func(c *constraint) any { return types.BoolWord(r.isInherited(c)) },
			"conrelid":       func(c *constraint) any { return choose(c.domain == nil, c.table.OID, 0) },
			"contypid":       func(c *constraint) any { return choose(c.domain == nil, 0, c.table.OID) },
			"conindid":       func(c *constraint) any { return c.indexOID() },
			"confrelid":      func(c *constraint) any { return c.foreignKey().Parent },
			"confupdtype":    func(c *constraint) any { return c.foreignKey().OnUpdate },
			"confdeltype":    func(c *constraint) any { return c.foreignKey().OnDelete },
			"confmatchtype":  func(c *constraint) any { return choose(c.key == nil, " ", choose(c.foreignKey().MatchFull, "f", "s")) },
			"connoinherit":   func(c *constraint) any { return c.check == nil },
			"conkey":         func(c *constraint) any { return c.columns },
			"confkey":        func(c *constraint) any { return c.foreignKey().ParentColumns },
			"confdelsetcols": func(c *constraint) any { return c.foreignKey().SetOnDelete },
			"conbin": func(c *constraint) any {
				if c.check == nil {
					return nil
				}
				return r.checkText(c, false)
			},
		})
	}},
	{"pg_index", 2610, `
		indexrelid indrelid oid, indnatts indnkeyatts int2, indisunique indnullsnotdistinct indisprimary indisexclusion bool,
		indimmediate indisclustered indisvalid indcheckxmin bool, indisready indislive bool=t,
		indisreplident bool, indkey int2vector, indcollation indclass oidvector, indoption int2vector,
		indexprs indpred pg_node_tree?`, func(r *reader) rows {
		byKey := func(of func(catalog.Column) catalog.OID) func(*catalog.Index) any {
			return func(i *catalog.Index) any { return mapped(r.columns(i)[:len(i.Columns)], of) }
		}
		return rowsOf(r.indexes(), getters[*catalog.Index]{
			"indexrelid":          func(i *catalog.Index) any { return i.OID },
			"indrelid":            func(i *catalog.Index) any { return i.Table },
			"indnatts":            func(i *catalog.Index) any { return len(i.Columns) + len(i.Include) },
			"indnkeyatts":         func(i *catalog.Index) any { return len(i.Columns) },
			"indisunique":         func(i *catalog.Index) any { return i.Unique },
			"indnullsnotdistinct": func(i *catalog.Index) any { return i.NullsNotDistinct },
			"indisprimary":        func(i *catalog.Index) any { return i.Primary },
			"indkey":              func(i *catalog.Index) any { return slices.Concat(i.Columns, i.Include) },
			"indimmediate":        func(i *catalog.Index) any { return !i.Deferrable },
			"indisclustered":      func(i *catalog.Index) any { return i.Clustered },
			"indisvalid":          func(i *catalog.Index) any { return !i.Incomplete },
			"indisreplident":      func(i *catalog.Index) any { return i.ReplicaIdentity },
			"indexprs":            func(i *catalog.Index) any { return r.keyExpressions(r.tableOf(i), i.Keys) },
			"indpred":             func(i *catalog.Index) any { return unlessEmpty(r.predicateText(i, false)) },
			"indcollation":        byKey(func(c catalog.Column) catalog.OID { return collationOf(c.Type, c.Collation) }),
			"indclass":            byKey(func(c catalog.Column) catalog.OID { return operatorClass(c.Type) }),
			"indoption":           func(i *catalog.Index) any { return indexOptions(i) },
		})
	}},
	{"pg_indexes", 0, `schemaname tablename indexname tablespace name, indexdef text`, func(r *reader) rows {
		return rowsOf(r.indexes(), named[*catalog.Index](r, "schemaname", "indexname", ""), getters[*catalog.Index]{
			"tablename": func(i *catalog.Index) any { return r.tableOf(i).Name },
			"indexdef":  func(i *catalog.Index) any { return r.indexDefinition(i, false) },
		})
	}},
}
