package session

import (
	"context"
	"io"
	"slices"
	"strconv"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/penstockdb/penstock/catalog"
	"github.com/penstockdb/penstock/internal/bulk"
	"github.com/penstockdb/penstock/internal/ddl"
	"github.com/penstockdb/penstock/internal/memory"
	"github.com/penstockdb/penstock/internal/source"
	"github.com/penstockdb/penstock/internal/sqlerr"
	"github.com/penstockdb/penstock/internal/types"
	"github.com/penstockdb/penstock/internal/vector"
	"github.com/penstockdb/penstock/logical/bind"
	"github.com/penstockdb/penstock/wire"
)

// copying is one run of COPY.
type copying struct {
	*execution
	stmt     *pg.CopyStmt
	options  *bulk.Options
	table    *catalog.Relation
	progress bulk.Progress
}

func (x *execution) copy(stmt *pg.CopyStmt) (tag string, err error) {
	c := &copying{execution: x, stmt: stmt}
	if c.options, err = bulk.ParseOptions(stmt); err != nil {
		return "", err
	}
	if err := c.checkFileAccess(); err != nil {
		return "", err
	}
	if name := stmt.Relation; name != nil {
		if c.table, err = x.peek().snapshot.Relation(name.Schemaname, name.Relname); err != nil {
			return "", err
		}
	}
	s := x.session
	s.locked(func() { s.copying = c })
	defer s.locked(func() { s.copying = nil })
	transfer := c.to
	if stmt.IsFrom {
		transfer = c.from
	}
	rows, err := transfer()
	return "COPY " + strconv.FormatInt(rows, 10), err
}

func (c *copying) checkFileAccess() error {
	switch s := c.peek().snapshot; {
	case c.stmt.Filename == "":
		return nil
	case c.stmt.IsFrom:
		return s.RequireRole(s.Role, catalog.ReadServerFiles, "COPY from a file")
	default:
		return s.RequireRole(s.Role, catalog.WriteServerFiles, "COPY to a file")
	}
}

func (c *copying) columnNames() (names []string) {
	for _, name := range c.stmt.Attlist {
		names = append(names, name.GetString_().GetSval())
	}
	return names
}

func (c *copying) from() (rows int64, err error) {
	if c.table.Kind != catalog.Table {
		return 0, sqlerr.New(sqlerr.WrongObjectType, `cannot copy to %s "%s"`, c.table.Noun(), c.table.Name)
	}
	if c.settings.ReadOnly && !c.table.Transient {
		return 0, sqlerr.New(sqlerr.ReadOnlySQLTransaction, "cannot execute COPY FROM in a read-only transaction")
	}
	// A first binding, without data, finds the faults that a client should hear of before it sends any.
	var width int
	_, err = c.bindLoad(func(target bulk.Target) (source.Table, error) {
		width = len(target.Columns)
		return source.Computed(target.Columns, 0, nil), c.options.Check(target.Columns)
	})
	if err != nil {
		return 0, err
	}
	spool := c.session.engine.spill.NewFile()
	defer spool.Close()
	data, err := c.input(width, spool)
	if err != nil {
		return 0, err
	}
	err = c.withSnapshot(func(*catalog.Snapshot) error {
		var input source.Table
		bound, err := c.bindLoad(func(target bulk.Target) (_ source.Table, err error) {
			input, err = c.options.Read(c.env.Context, data, target, &c.progress)
			return input, err
		})
		if err != nil {
			return err
		}
		err = c.runQuery(bound.Query, func(*vector.Batch) error { return nil })
		if rows = *bound.Query.Affected; c.stmt.WhereClause != nil {
			return err
		}
		return bulk.Locate(c.env.Context, err, input, c.table.Name)
	})
	return rows, err
}

func (c *copying) bindLoad(open func(bulk.Target) (source.Table, error)) (*bind.Bound, error) {
	return bind.InsertFrom(c.bindContext(), bind.Load{
		Table: c.stmt.Relation, Columns: c.columnNames(), Where: c.stmt.WhereClause,
		Open: func(table *catalog.Relation, columns []types.Field) (source.Table, error) {
			target := bulk.Target{Table: table.Name, Columns: columns, Listed: len(c.stmt.Attlist) > 0}
			for _, column := range columns {
				// A row that WHERE drops may have a NULL anywhere.
				target.NotNull = append(target.NotNull, c.stmt.WhereClause == nil && table.Columns[table.Find(column.Name)].NotNull)
			}
			return open(target)
		},
	})
}

func (c *copying) input(width int, spool bulk.Scratch) (source.Blob, error) {
	if c.stmt.Filename != "" {
		file, err := c.session.engine.files.Sandbox().File(c.stmt.Filename)
		if err != nil {
			return source.Blob{}, err
		}
		return file.Blob(), nil
	}
	in, err := c.session.client.CopyIn(c.options.IsBinary(), width)
	if err != nil {
		return source.Blob{}, err
	}
	return bulk.Spool(interruptible{c.env.Context, in}, spool, &c.progress)
}

type interruptible struct {
	ctx context.Context
	in  io.Reader
}

func (r interruptible) Read(p []byte) (int, error) {
	if r.ctx.Err() != nil {
		return 0, context.Cause(r.ctx)
	}
	return r.in.Read(p)
}

func (c *copying) to() (rows int64, err error) {
	query := c.stmt.Query
	if query == nil {
		if query, err = c.tableQuery(); err != nil {
			return 0, err
		}
	}
	if selection := query.GetSelectStmt(); selection != nil && ddl.Into(selection) != nil {
		return 0, sqlerr.Unsupported("COPY (SELECT INTO)")
	}
	if change, ok := modificationOf(query); ok && len(change.GetReturningList()) == 0 {
		return 0, sqlerr.New(sqlerr.FeatureNotSupported, "COPY query must have a RETURNING clause")
	}
	out := &copyResults{copying: c, reserved: c.env.Budget.Reserve()}
	defer out.discard()
	c.out = out
	if _, err := c.query(query); err != nil {
		return 0, err
	}
	if err := out.writer.Close(); err != nil {
		return 0, err
	}
	return c.progress.Rows.Load(), out.destination.Close()
}

func modificationOf(node *pg.Node) (change interface{ GetReturningList() []*pg.Node }, ok bool) {
	switch stmt := node.Node.(type) {
	case *pg.Node_InsertStmt:
		return stmt.InsertStmt, true
	case *pg.Node_UpdateStmt:
		return stmt.UpdateStmt, true
	case *pg.Node_DeleteStmt:
		return stmt.DeleteStmt, true
	}
	return nil, false
}

// tableQuery returns the SELECT that COPY table TO stands for.
func (c *copying) tableQuery() (*pg.Node, error) {
	if kind := c.table.Kind; kind == catalog.View || kind == catalog.MaterializedView {
		return nil, sqlerr.New(sqlerr.WrongObjectType, `cannot copy from %s "%s"`, kind, c.table.Name).
			WithHint("Try the COPY (SELECT ...) TO variant.")
	}
	names := c.columnNames()
	for i, name := range names {
		if slices.Contains(names[:i], name) {
			return nil, sqlerr.New(sqlerr.DuplicateColumn, `column "%s" specified more than once`, name)
		}
		if ordinal := c.table.Find(name); ordinal >= 0 && c.table.Columns[ordinal].Generated {
			return nil, sqlerr.New(sqlerr.InvalidColumnReference, `column "%s" is a generated column`, name)
		}
	}
	if len(names) == 0 {
		for _, column := range c.table.Columns {
			if !column.Generated {
				names = append(names, column.Name)
			}
		}
	}
	query := &pg.SelectStmt{FromClause: []*pg.Node{{Node: &pg.Node_RangeVar{RangeVar: c.stmt.Relation}}}, Op: pg.SetOperation_SETOP_NONE}
	pick := func(field *pg.Node) {
		query.TargetList = append(query.TargetList, pg.MakeResTargetNodeWithVal(pg.MakeColumnRefNode([]*pg.Node{field}, -1), -1))
	}
	for _, name := range names {
		pick(pg.MakeStrNode(name))
	}
	if len(names) == 0 && !c.table.IsStored() {
		pick(pg.MakeAStarNode())
	}
	return &pg.Node{Node: &pg.Node_SelectStmt{SelectStmt: query}}, nil
}

// copyResults writes a query's rows in the format of a COPY TO.
type copyResults struct {
	*copying
	file        *bulk.File
	destination io.WriteCloser
	writer      bulk.Writer
	reserved    memory.Reservation
}

func (r *copyResults) describe(columns []wire.Column) (err error) {
	fields := make([]types.Field, len(columns))
	for i, column := range columns {
		fields[i] = types.Field{Name: column.Name, Type: column.Type}
	}
	if err := r.options.Check(fields); err != nil {
		return err
	}
	if r.stmt.Filename == "" {
		r.destination, err = r.session.client.CopyOut(r.options.IsBinary(), len(columns))
	} else {
		r.file, err = r.options.Create(r.session.engine.files.Sandbox(), r.stmt.Filename)
		r.destination = r.file
	}
	if err == nil {
		r.writer, err = r.options.NewWriter(r.destination, fields, &r.format, &r.progress, &r.reserved)
	}
	return err
}

func (r *copyResults) add(rows *vector.Batch) error { return r.writer.Write(rows) }

func (r *copyResults) discard() {
	if r.reserved.Release(); r.file != nil {
		r.file.Discard()
	}
}
