package ddl

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/penstockdb/penstock/catalog"
	"github.com/penstockdb/penstock/internal/sqlerr"
	"github.com/penstockdb/penstock/internal/types"
)

// maxColumns is PostgreSQL's limit.
const maxColumns = 1600

// tableBuilder changes one table. Its Relation is a private copy until save.
type tableBuilder struct {
	*definer
	*catalog.Relation
	// pending are the constraints that wait until every column is there.
	pending []pendingConstraint
}

type pendingConstraint struct {
	*pg.Constraint
	// column is the one that it was written on, if any.
	column string
	// end is where the next clause on that column starts, or -1.
	end int32
}

func (d *definer) edit(r *catalog.Relation) *tableBuilder {
	return &tableBuilder{definer: d, Relation: r.Clone()}
}

func (t *tableBuilder) save() error {
	err := t.tx.Put(t.Relation)
	t.Relation = t.Clone()
	return err
}

// newRelation puts a relation without columns in the catalog, and so claims its name.
func (d *definer) newRelation(h catalog.Header, kind catalog.RelationKind, onCommit pg.OnCommitAction) (*tableBuilder, error) {
	t := d.edit(&catalog.Relation{Header: h, Kind: kind})
	switch onCommit {
	case pg.OnCommitAction_ONCOMMIT_DELETE_ROWS:
		t.OnCommit = catalog.DeleteRows
	case pg.OnCommitAction_ONCOMMIT_DROP:
		t.OnCommit = catalog.DropTable
	}
	if onCommit > pg.OnCommitAction_ONCOMMIT_NOOP && !h.Transient {
		return nil, sqlerr.New(sqlerr.InvalidTableDefinition, "ON COMMIT can only be used on temporary tables")
	}
	return t, t.save()
}

func (d *definer) createTable(stmt *pg.CreateStmt) error {
	err := refuse(
		refusal{stmt.Partbound != nil || stmt.Partspec != nil, "a partitioned table"},
		refusal{len(stmt.InhRelations) > 0, "INHERITS"},
		refusal{stmt.OfTypename != nil, "a typed table"},
		refusal{stmt.Tablespacename != "", "TABLESPACE"},
		refusal{stmt.AccessMethod != "" && stmt.AccessMethod != "heap", "USING " + stmt.AccessMethod})
	if err != nil {
		return err
	}
	if err := refuseOptions(stmt.Options); err != nil {
		return err
	}
	h, err := d.place(stmt.Relation)
	if err != nil || d.exists(h, stmt.IfNotExists) {
		return err
	}
	t, err := d.newRelation(h, catalog.Table, stmt.Oncommit)
	for _, element := range stmt.TableElts {
		if err != nil {
			return err
		}
		switch e := element.Node.(type) {
		case *pg.Node_ColumnDef:
			err = t.defineColumn(e.ColumnDef)
		case *pg.Node_Constraint:
			t.pending = append(t.pending, pendingConstraint{Constraint: e.Constraint})
		case *pg.Node_TableLikeClause:
			err = t.like(e.TableLikeClause)
		}
	}
	if err != nil {
		return err
	}
	if err := t.addDefaults(); err != nil {
		return err
	}
	return t.addConstraints()
}

func (t *tableBuilder) addColumn(name string, typ types.Type) (*catalog.Column, error) {
	switch {
	case t.Find(name) >= 0:
		return nil, sqlerr.New(sqlerr.DuplicateColumn, `column "%s" specified more than once`, name)
	case t.LastColumn >= maxColumns:
		return nil, sqlerr.New(sqlerr.TooManyColumns, "tables can have at most %d columns", maxColumns)
	}
	return t.AddColumn(catalog.Column{Name: name, Type: typ}), checkStorable(name, typ)
}

func checkStorable(column string, t types.Type) error {
	if t.Kind == types.KindRecord || t.Kind == types.KindVoid || t.Kind == types.KindUnknown || t.IsPolymorphic() {
		return sqlerr.New(sqlerr.InvalidTableDefinition, `column "%s" has pseudo-type %s`, column, t)
	}
	return nil
}

// The parts of LIKE's INCLUDING clause, as the parser numbers them.
const (
	likeComments = 1 << iota
	_
	likeConstraints
	likeDefaults
	likeGenerated
	likeIdentity
	likeIndexes
)

func (t *tableBuilder) like(clause *pg.TableLikeClause) error {
	s := t.snapshot()
	model, err := s.Relation(clause.Relation.Schemaname, clause.Relation.Relname)
	if err != nil {
		return err
	}
	if err := s.Require(model, catalog.SelectPrivilege); err != nil {
		return err
	}
	columns := model.Columns
	if model.Kind == catalog.External {
		table, err := s.Table(model)
		if err != nil {
			return err
		}
		columns = nil
		for _, f := range table.Columns() {
			columns = append(columns, catalog.Column{Name: f.Name, Type: f.Type})
		}
	}
	including := func(part uint32) bool { return clause.Options&part != 0 }
	numbers := map[int]int{}
	for _, from := range columns {
		c, err := t.addColumn(from.Name, from.Type)
		if err != nil {
			return err
		}
		if c.NotNull, numbers[from.Number] = from.NotNull, c.Number; including(likeComments) {
			c.Comment = from.Comment
		}
		switch {
		case from.Identity != "" && including(likeIdentity):
			sequence := *catalog.Get[*catalog.Sequence](s, from.Sequence)
			sequence.First, c.Identity = sequence.Start, from.Identity
			err = t.ownSequence(c, &sequence, "")
		case from.Generated && including(likeGenerated), !from.Generated && from.Identity == "" && including(likeDefaults):
			c.Default, c.DefaultNeeds, c.Sequence, c.Generated = from.Default, from.DefaultNeeds, from.Sequence, from.Generated
		}
		if err != nil {
			return err
		}
	}
	renumber := func(old []int) []int {
		renumbered := slices.Clone(old)
		for i, number := range old {
			renumbered[i] = numbers[number]
		}
		return renumbered
	}
	for _, from := range columns {
		if c := &t.Columns[t.Find(from.Name)]; c.Generated {
			c.Reads = renumber(from.Reads)
		}
	}
	for _, check := range model.Checks {
		if check.OID, check.Columns = t.tx.NewOID(), renumber(check.Columns); including(likeConstraints) {
			t.Checks = append(t.Checks, check)
		}
	}
	for _, from := range s.Indexes(model.OID) {
		if index := *from; including(likeIndexes) {
			index.Header, index.Columns = catalog.Header{}, renumber(from.Columns)
			if err := t.addIndex(&index, from.Constraint != 0); err != nil {
				return err
			}
		}
	}
	return nil
}
