// Package bind turns parse trees into logical plans, with PostgreSQL's names, types and errors.
//
// A query is bound in two steps. First its clauses become expressions in which subqueries,
// set-returning calls and shared values stand as placeholders. Then the plan is assembled from the
// bottom up, and each placeholder becomes a node below the one that needs its value.
package bind

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/penstockdb/penstock/catalog"
	"github.com/penstockdb/penstock/internal/core/builtin"
	"github.com/penstockdb/penstock/internal/core/sqlerr"
	"github.com/penstockdb/penstock/internal/core/types"
	"github.com/penstockdb/penstock/internal/storage/source"
	"github.com/penstockdb/penstock/internal/txn"
	"github.com/penstockdb/penstock/logical"
)

// Context is everything outside a statement that decides its meaning.
type Context struct {
	// Env reads literals, and evaluates what must be known while binding.
	*builtin.Env
	Catalog Catalog
	// Tx takes the locks and makes the changes of a statement that does more than read.
	Tx *txn.Tx
	// Library holds the functions that are found whatever the search path is.
	Library *builtin.Library
	// TableFunctions are asked in turn about each function call in FROM, before Library is.
	TableFunctions []TableFunction
	// Redaction, if not nil, is told what the statement handles that its caller may not read.
	Redaction *Redaction
	// Resolved, if not nil, is what the stored text that is being bound meant when it was defined.
	Resolved *catalog.Resolved
	// defining says that this is happening now.
	defining bool
	// unexecuted says that the plan will not run.
	unexecuted bool
	// checking lists the domains whose constraints are being bound.
	checking []uint32
}

// Params are the values of $1, $2 and so on.
type Params struct {
	Types  []types.Type
	Values []types.Value
}

// Bound is a statement as a plan. The parse tree is left as it was.
type Bound struct {
	Query *logical.Query
	// Columns describe Query.Result.
	Columns    []ResultColumn
	ParamTypes []types.Type
	// Uses and Routines list what the statement depends on, for privilege checks.
	Uses     []*Use
	Routines []*Routine
	// OperatorUses lists its calls of custom operators and sources, likewise.
	OperatorUses []OperatorUse
	// Names and Resolved are what a view with this query must store. They need a Defining context.
	Names     []ResolvedName
	Resolved  *catalog.Resolved
	mentioned []*Use
	// Writes says that the statement, or one of its WITH queries, changes a table.
	Writes bool
	// LocksRows says that it has FOR UPDATE or one of its kin, and so must run to its end within its statement.
	LocksRows bool
}

// ResultColumn is a column as the client sees it.
type ResultColumn struct {
	Name string
	Type types.Type
	// Table and Number identify the relation's column that it copies, or are 0.
	Table     uint32
	Number    int16
	collation derivation
}

// Statement binds a SELECT, VALUES, INSERT, UPDATE or DELETE to run with the given parameters.
func Statement(ctx *Context, stmt *pg.Node, params Params) (*Bound, error) {
	b := newBinder(ctx)
	b.params = params
	return b.statement(stmt)
}

// Describe binds a statement whose parameters have no values yet. Those that are missing from
// paramTypes, or are types.Unknown there, are inferred. The plan is not fit to run.
func Describe(ctx *Context, stmt *pg.Node, paramTypes []types.Type) (*Bound, error) {
	b := newBinder(ctx)
	b.params.Types, b.describing = slices.Clone(paramTypes), true
	bound, err := b.statement(stmt)
	if err != nil {
		return nil, err
	}
	if i := slices.IndexFunc(bound.ParamTypes, isUnknown); i >= 0 {
		return nil, sqlerr.New(sqlerr.IndeterminateDatatype, "could not determine data type of parameter $%d", i+1)
	}
	return bound, nil
}

// Expression binds an expression that stands alone, such as a default, a CHECK constraint or an
// argument of EXECUTE. It may read the given columns by name, bare or qualified by table, but no other
// relation. where names its place in errors, as in "DEFAULT expressions". A literal is left of
// type unknown for Assign.
func Expression(ctx *Context, node *pg.Node, where, table string, columns []*logical.Column) (logical.Expr, error) {
	s := newBinder(ctx).newScope(nil)
	s.addColumns(table, mapped(columns, func(c *logical.Column) string { return c.Name }), columns)
	e, err := s.expr(node, place{name: where, noSubqueries: true})
	if err != nil {
		return nil, err
	}
	if l, ok := e.(*literal); ok {
		return &logical.Const{T: types.Unknown, Value: l.value}, nil
	}
	return s.standalone(e, where)
}

// Assign converts e as for storing it in the named column.
func Assign(ctx *Context, e logical.Expr, to types.Type, column string) (logical.Expr, error) {
	return newBinder(ctx).assign(asLiteral(e), to, column, nowhere)
}

// binder holds what all levels of one statement share.
type binder struct {
	*Context
	ids        *logical.IDs
	params     Params
	describing bool
	// aggregatesAllRows says that the query is a provider's. Policies apply to the queries that are routed to it.
	aggregatesAllRows bool

	// within is the view or function whose text is being bound.
	within expansion
	// definer is the owner of the SECURITY DEFINER function that is being bound, who then counts as the caller, or 0.
	definer      uint32
	expansions   int
	uses         []*Use
	routines     []*Routine
	operatorUses []OperatorUse
	names        []ResolvedName
	files        []source.Versioned
	// mentioned are the relations that the statement names without reading them, as a type or a regclass.
	mentioned []*Use

	// occurrences has the locations, in order, of each string and function name of a text that is being defined.
	occurrences map[catalog.Word][]int32
	// stringLocations says where each text constant was written, since one in a ROW may later be read as another type.
	stringLocations map[logical.Expr]int32

	// writes and affected are set by the statements that change a table.
	writes    *logical.Writes
	locksRows bool
	affected  *int64
	// insertSource is the query of the INSERT that is being bound.
	insertSource *pg.SelectStmt

	// references lists the columns that expressions have named, in order.
	references []reference
	// recursionBars names the enclosing constructs in which a recursive CTE may not read itself.
	recursionBars []string
	// collations has the collation of each column that may not have its type's. hasCollations says that the statement has
	// met any such collation.
	collations    map[*logical.Column]derivation
	hasCollations bool
	operators     map[operatorKey]*resolvedOperator
	// domainChecks has the function that checks each type that has been met, or nil if it has no constraint.
	domainChecks map[uint32]*builtin.Function
	// subqueryNames holds the column name that each scalar subquery lends to its select-list item.
	subqueryNames map[*pg.SubLink]string
}

func newBinder(ctx *Context) *binder {
	b := &binder{
		Context:       ctx,
		ids:           &logical.IDs{},
		operators:     map[operatorKey]*resolvedOperator{},
		domainChecks:  map[uint32]*builtin.Function{},
		subqueryNames: map[*pg.SubLink]string{},
	}
	if ctx.defining {
		b.occurrences, b.stringLocations = map[catalog.Word][]int32{}, map[logical.Expr]int32{}
	}
	return b
}

func (b *binder) statement(stmt *pg.Node) (*Bound, error) {
	var out *output
	var err error
	if query := stmt.GetSelectStmt(); query != nil {
		out, err = b.query(query, nil)
	} else {
		out, err = b.modify(stmt, nil)
	}
	if err == nil {
		err = b.permitUses()
	}
	if err == nil {
		err = b.refuseUnseenWrites()
	}
	if err == nil {
		err = b.lockUses()
	}
	if err != nil {
		return nil, err
	}
	for i, col := range out.cols[:len(out.fields)] {
		out.fields[i].collation = b.collations[col]
	}
	return &Bound{
		Query:        &logical.Query{Root: out.node, Result: out.cols, IDs: b.ids, Affected: b.affected},
		Columns:      out.fields,
		ParamTypes:   b.params.Types,
		Uses:         b.uses,
		Routines:     b.routines,
		OperatorUses: b.operatorUses,
		Names:        b.names,
		Resolved:     b.Resolved,
		mentioned:    b.mentioned,
		Writes:       b.writes != nil,
		LocksRows:    b.locksRows,
	}, nil
}
