package bind

import (
	"cmp"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/penstockdb/penstock/catalog"
	"github.com/penstockdb/penstock/internal/core/sqlerr"
	"github.com/penstockdb/penstock/internal/storage/source"
	"github.com/penstockdb/penstock/logical"
)

// expansion is a view or a function whose text is bound in the place of its name.
type expansion struct {
	// outer is nil for the statement's own text.
	outer *expansion
	oid   uint32
	names []ResolvedName
	role  uint32

	routine *Routine
	args    []logical.Expr
}

// maxExpansions bounds the plan that views or functions nested in each other can ask for.
const maxExpansions = 10_000

// expand starts to bind the text of a view or function, until the result is called.
func (b *binder) expand(e expansion) (restore func(), err error) {
	b.expansions++
	if b.expansions > maxExpansions {
		return nil, sqlerr.New(sqlerr.StatementTooComplex,
			"the statement uses views and SQL functions more than %d times", maxExpansions)
	}
	outer := b.within
	b.within, b.within.outer = e, &outer
	return func() { b.within = outer }, nil
}

func (b *binder) isExpanding(oid uint32) bool {
	for e := &b.within; e.outer != nil; e = e.outer {
		if e.oid == oid {
			return true
		}
	}
	return false
}

// unlocated drops a position that lies in the text of a view or function, not in the statement's.
func unlocated(err error) *sqlerr.Error {
	e := *sqlerr.From(err)
	e.Offset = 0
	return &e
}

// lookup finds a table or a view.
func (b *binder) lookup(name *pg.RangeVar) (relation *Relation, err error) {
	if err := checkDatabase(name.Catalogname, name.Location); err != nil {
		return nil, err
	}
	if resolved := findResolved(b.within.names, name); resolved != nil {
		relation, err = b.Catalog.RelationByOID(resolved.OID)
	} else {
		relation, err = b.Catalog.Relation(name.Schemaname, name.Relname)
	}
	if err != nil {
		return nil, locate(err, name.Location)
	}
	if relation == nil {
		return nil, errorAt(name.Location, sqlerr.UndefinedTable, `relation "%s" does not exist`,
			qualified(name.Schemaname, name.Relname))
	}
	if b.within.outer == nil && findResolved(b.names, name) == nil {
		b.names = append(b.names, resolvedAs(name.Schemaname, name.Relname, relation))
	}
	return relation, nil
}

func findResolved(names []ResolvedName, name *pg.RangeVar) *ResolvedName {
	if i := slices.IndexFunc(names, func(r ResolvedName) bool {
		return r.Schema == name.Schemaname && r.Name == name.Relname
	}); i >= 0 {
		return &names[i]
	}
	return nil
}

// namedRelation binds the name of a CTE, a table or a view in FROM.
func (s *scope) namedRelation(name *pg.RangeVar) (*fromItem, error) {
	if c := s.findCTE(name); c != nil {
		return s.readCTE(c, name.Location)
	}
	relation, err := s.lookup(name)
	// A view that was defined over a Go source keeps reading it, whatever table later takes its name.
	if sqlerr.Is(err, sqlerr.UndefinedTable) || s.within.outer != nil && s.within.routine == nil &&
		findResolved(s.within.names, name) == nil {
		if item, err := s.functionAsTable(name); item != nil || err != nil {
			return item, err
		}
	}
	if err != nil {
		return nil, err
	}
	use := &Use{Relation: relation, Role: s.within.role, Indirect: s.within.outer != nil, Volatile: s.volatileRoutine()}
	s.uses = append(s.uses, use)
	node, cols, err := s.rowsOf(relation)
	partition := s.scanPartitionOID(node)
	if err == nil {
		node, err = s.readable(name, relation, withOnly(name, relation, node), cols)
	}
	if err != nil {
		return nil, err
	}
	item := &rangeItem{name: name.Relname, schema: relation.Schema, relation: relation, use: use,
		columns: make([]itemColumn, 0, len(cols))}
	item.setPartition(partition)
	for i, a := range relation.Columns {
		name, existed := s.nameThen(relation, a)
		if !existed {
			continue
		}
		if relation.PrimaryKey != nil && slices.Contains(relation.PrimaryKey.Columns, i) {
			item.primaryKey = append(item.primaryKey, cols[i])
		}
		item.columns = append(item.columns, itemColumn{name: name, expr: cols[i], table: relation.OID, number: a.Number, use: use})
	}
	if item.primaryKey != nil && len(item.primaryKey) < len(relation.PrimaryKey.Columns) {
		item.primaryKey = nil
	}
	return &fromItem{node: node, items: []*rangeItem{item}}, nil
}

// holder is Object as an interface, which is nil if that is.
func (r *Relation) holder() catalog.Object {
	if r.Object == nil {
		return nil
	}
	return r.Object
}

// rowsOf returns a plan for a table or a view, and a column for each of its attributes.
func (b *binder) rowsOf(relation *Relation) (logical.Node, []*logical.Column, error) {
	view := relation.View
	if view == nil {
		scan := &logical.Scan{Name: relation.Name, OID: relation.OID, Table: relation.Table}
		if table, ok := relation.Table.(source.RoleDependent); ok && b.within.role != 0 {
			scan.Table = table.As(b.within.role)
		}
		scan.Table = b.oneVersion(scan.Table)
		scan.Cols = mapped(relation.Columns, func(a Attribute) *logical.Column { return b.ids.NewColumn(a.Name, a.Type) })
		for i, a := range relation.Columns {
			b.declareCollation(scan.Cols[i], a.Collation)
		}
		scan.Ordinals = ordinals(len(scan.Cols))
		return scan, scan.Cols, nil
	}
	if b.isExpanding(relation.OID) {
		return nil, nil, sqlerr.New(sqlerr.InvalidObjectDefinition,
			`infinite recursion detected in rules for relation "%s"`, relation.Name)
	}
	restore, err := b.expand(expansion{oid: relation.OID, names: view.Names, role: cmp.Or(view.Owner, b.definer)})
	if err != nil {
		return nil, nil, err
	}
	defer restore()
	defer b.along(view.Path, view.Resolved, relation.holder())()
	out, err := b.query(view.Query, nil)
	if err != nil {
		if sqlerr.Is(err, sqlerr.UndefinedFunction) && b.within.outer.outer == nil {
			err = sqlerr.New(sqlerr.UndefinedFunction, `view "%s" needs a Go extension that is no longer registered as it was: %w`,
				relation.Name, err).
				WithHint("Serve this folder with the program that has it, or drop the view.")
		}
		return nil, nil, b.errorIn(view.Owner, err)
	}
	if len(out.cols) < len(relation.Columns) {
		return nil, nil, sqlerr.New(sqlerr.InvalidObjectDefinition,
			`the query of view "%s" no longer gives all its columns`, relation.Name)
	}
	if view.SecurityBarrier {
		visible := &logical.Project{Input: out.node, Items: logical.PassThrough(out.cols)}
		out.node = &logical.Fence{Input: visible, Reason: "security barrier " + relation.Name, Secure: true}
	}
	return out.node, out.cols, nil
}
