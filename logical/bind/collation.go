package bind

import (
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/penstockdb/penstock/catalog"
	"github.com/penstockdb/penstock/internal/core/builtin"
	"github.com/penstockdb/penstock/internal/core/lists"
	"github.com/penstockdb/penstock/internal/core/sqlerr"
	"github.com/penstockdb/penstock/internal/core/types"
	"github.com/penstockdb/penstock/internal/core/vector"
	"github.com/penstockdb/penstock/logical"
	"github.com/penstockdb/penstock/sqlparse"
)

// Every collation is deterministic, so equality, grouping, joins and indexes compare bytes under all of them. The binder
// therefore keeps collations beside the plan, and puts one into a type only where an order is asked for:
//
//	ORDER BY name → Sort(Project(collate(name)))     name < 'b' → collate(name) < collate('b')

// derivation is the collation of an expression, by the rules of "Collation Support" in PostgreSQL's manual.
// The zero value is the default, which any other overrides.
type derivation struct {
	name     catalog.Collation
	explicit bool
	// rival, if not empty, is a second collation of the same strength. Such a conflict is an error only where it matters.
	rival catalog.Collation
	// inColumn says that the conflict arose in a subquery.
	inColumn bool
	// fields has those of a record's fields, or of the records in an array. It is nil if all have the default.
	fields []derivation
}

func (d derivation) isDefault() bool { return d.equal(derivation{}) }

func (d derivation) equal(other derivation) bool {
	return d.name == other.name && d.explicit == other.explicit && d.rival == other.rival && d.inColumn == other.inColumn &&
		slices.EqualFunc(d.fields, other.fields, derivation.equal)
}

func (d derivation) merge(other derivation) derivation {
	switch {
	case d.fields != nil && other.fields != nil:
		return ofFields(len(d.fields), func(i int) derivation { return d.fields[i].merge(other.field(i)) })
	case d.explicit != other.explicit && other.explicit, d.isDefault():
		return other
	case d.explicit != other.explicit, other.isDefault(), d.rival != "":
		return d
	case other.rival != "":
		return other
	case d.name != other.name:
		d.rival = catalog.Collation(other.name.Name())
	}
	return d
}

// asColumn is what a query's reader sees of it.
func (d derivation) asColumn() derivation {
	d.explicit, d.inColumn = false, d.rival != ""
	return d
}

const collateHint = "Use the COLLATE clause to set the collation explicitly."

// mismatch is the error for a conflict in a key, and for one between COLLATE clauses.
func (d derivation) mismatch() error {
	switch {
	case d.rival == "":
		return nil
	case d.inColumn:
		return d.indeterminate()
	case d.explicit:
		return sqlerr.New(sqlerr.CollationMismatch, `collation mismatch between explicit collations "%s" and "%s"`,
			d.name.Name(), d.rival)
	}
	return sqlerr.New(sqlerr.CollationMismatch, `collation mismatch between implicit collations "%s" and "%s"`, d.name, d.rival).
		WithHint(collateHint)
}

// indeterminate is the error for a conflict in the arguments of a function that needs a collation.
func (d derivation) indeterminate() error {
	if d.rival == "" || d.explicit {
		return d.mismatch()
	}
	return sqlerr.New(sqlerr.IndeterminateCollation, `could not determine which collation to use, "%s" or "%s"`, d.name, d.rival).
		WithHint(collateHint)
}

// collated gives a value a collation, as a COLLATE clause does. It is a placeholder, which lowering drops.
type collated struct {
	expr      logical.Expr
	collation derivation
}

func (e *collated) Type() types.Type                           { return e.expr.Type() }
func (e *collated) Operands() []logical.Expr                   { return []logical.Expr{e.expr} }
func (e *collated) WithOperands(o []logical.Expr) logical.Expr { return &collated{o[0], e.collation} }

func (s *scope) collate(n *pg.CollateClause) (logical.Expr, error) {
	e, err := s.typed(n.Arg)
	if err != nil {
		return nil, err
	}
	name, err := CollationOf(n, e.Type())
	s.hasCollations = true
	return &collated{e, derivation{name: name, explicit: true}}, err
}

// withCollation returns e with the given collation in the place of its own.
func (b *binder) withCollation(e logical.Expr, d derivation) logical.Expr {
	if fields, ok := constructedFields(e); ok {
		// Selecting a field sees through a constructor, so each takes its own.
		own := func(i int) logical.Expr { return b.withCollation(fields[i], d.field(i)) }
		return e.WithOperands(mapped(ordinals(len(fields)), own))
	}
	if !mayHoldText(e.Type()) || b.derive(e).equal(d) {
		return e
	}
	b.hasCollations = true
	return &collated{e, d}
}

// CollationOf checks a COLLATE clause on a value of type t.
func CollationOf(clause *pg.CollateClause, t types.Type) (catalog.Collation, error) {
	if !isCollatable(t) {
		return "", errorAt(clause.Location, sqlerr.DatatypeMismatch, "collations are not supported by type %s", t.Base())
	}
	_, name, err := splitName(clause.Collname, clause.Location)
	if err != nil {
		return "", err
	}
	collation, err := catalog.CollationNamed(name)
	return collation, locate(err, clause.Location)
}

func isCollatable(t types.Type) bool { return t.Elem().IsString() }

func mayHoldText(t types.Type) bool { return isCollatable(t) || t.Fields() != nil }

// TypeCollation is that of a column of type t that names none.
func TypeCollation(ctx *Context, t types.Type) catalog.Collation {
	if t.IsArray() && !t.IsDomain() {
		t = t.Elem()
	}
	if t.IsDomain() {
		if domain := catalog.Get[*catalog.Type](ctx.snapshot(), t.OID()); domain != nil {
			return domain.Collation
		}
	}
	return ""
}

// collationOf derives the collation that the strings among some operands have together, or else that of the records.
func (b *binder) collationOf(operands ...logical.Expr) derivation {
	if slices.ContainsFunc(operands, func(e logical.Expr) bool { return isCollatable(e.Type()) }) {
		return b.handedTo(types.Text, operands)
	}
	return b.handedTo(types.Record, operands)
}

// handedTo derives the collation that a result of type t takes from its operands. A string result takes none from the fields
// of a record operand.
func (b *binder) handedTo(t types.Type, operands []logical.Expr) (d derivation) {
	for _, e := range operands {
		if from := e.Type(); mayHoldText(from) && isCollatable(from) == isCollatable(t) {
			d = d.merge(b.derive(e))
		}
	}
	return d
}

// derive returns the collation of a value that may hold text.
func (b *binder) derive(e logical.Expr) (d derivation) {
	var inherits bool
	switch e := e.(type) {
	case *collated:
		return e.collation
	case *let:
		return b.derive(e.body)
	case *logical.Column:
		if d, inherits = b.collations[e]; d.isDefault() && !isCollatable(e.T) {
			return b.declaredCollation(e.T)
		}
	default:
		d = b.deriveComputed(e)
		inherits = slices.ContainsFunc(e.Operands(), func(o logical.Expr) bool { return isCollatable(o.Type()) })
	}
	// A name has the collation "C", unless it is made from a string. Then it inherits that one's, even the default.
	if d.isDefault() && !inherits && isName(e.Type()) {
		d.name = "C"
	}
	return d
}

func isName(t types.Type) bool { return t.Elem().Is(types.KindName) }

func (b *binder) deriveComputed(e logical.Expr) derivation {
	call, _ := e.(*logical.Call)
	switch declared := b.declaredCollation(e.Type()); {
	case call != nil && call.Fn == recordField:
		return b.derive(call.Args[0]).field(int(call.Args[1].(*logical.Const).Value.Word))
	case !declared.isDefault() || e.Type().Elem().IsComposite():
		return declared
	case call != nil && call.Fn == makeRecord:
		return ofFields(len(call.Args), func(i int) derivation { return b.collationOf(call.Args[i]).asColumn() })
	}
	return b.handedTo(e.Type(), e.Operands())
}

// declaredCollation is the one that a domain has, or those of the attributes of a composite type.
func (b *binder) declaredCollation(t types.Type) derivation {
	fields := t.Fields()
	if fields == nil {
		return derivation{name: TypeCollation(b.Context, t)}
	}
	var columns []catalog.Column
	if row := t.Elem().Underlying(); row.IsComposite() {
		if r := catalog.Get[*catalog.Relation](b.snapshot(), catalog.DefinerOf(row)); r != nil {
			columns = lists.Filter(r.Columns, func(c catalog.Column) bool { return c.Collation != "" })
		}
	}
	return ofFields(len(fields), func(i int) derivation {
		if at := slices.IndexFunc(columns, func(c catalog.Column) bool { return c.Name == fields[i].Name }); at >= 0 {
			return derivation{name: columns[at].Collation}
		}
		return b.declaredCollation(fields[i].Type)
	})
}

// ofFields returns the derivation for a record of n fields.
func ofFields(n int, field func(i int) derivation) (d derivation) {
	for i := range n {
		if own := field(i); !own.isDefault() {
			if d.fields == nil {
				d.fields = make([]derivation, n)
			}
			d.fields[i] = own
		}
	}
	return d
}

func (d derivation) field(i int) derivation {
	if i >= len(d.fields) {
		return derivation{}
	}
	return d.fields[i]
}

func (b *binder) setCollation(c *logical.Column, d derivation) {
	if d.isDefault() && !isName(c.T) || !mayHoldText(c.T) {
		delete(b.collations, c)
		return
	}
	if b.collations == nil {
		b.collations = map[*logical.Column]derivation{}
	}
	b.collations[c], b.hasCollations = d, true
}

// declareCollation gives a table's column the collation that it names. One that names none has its type's.
func (b *binder) declareCollation(c *logical.Column, name catalog.Collation) {
	if name == "" {
		delete(b.collations, c)
		return
	}
	b.setCollation(c, derivation{name: name})
}

// deriveCollation gives a column the collation of what it is computed from.
func (b *binder) deriveCollation(col *logical.Column, operands ...logical.Expr) {
	if mayHoldText(col.T) {
		b.setCollation(col, b.handedTo(col.T, operands))
	}
}

// newResult returns a column for an aggregate or a window function, with the collation of its arguments.
func (b *binder) newResult(c *call) *logical.Column {
	col := b.ids.NewColumn(c.name, c.result)
	b.deriveCollation(col, c.args...)
	return col
}

// checkCollations refuses COLLATE clauses that disagree among the operands of a call.
func (b *binder) checkCollations(operands []logical.Expr) error {
	if !b.hasCollations {
		return nil
	}
	if d := b.collationOf(operands...); d.explicit {
		return d.mismatch()
	}
	return nil
}

// resolved puts the database's collation in the place of the default.
func (b *binder) resolved(d derivation) catalog.Collation {
	if snapshot := b.authority(); d.name == "" && snapshot != nil {
		return snapshot.DefaultCollation()
	}
	return d.name
}

// relabelCollation changes only the collation in its argument's type. It is a function and not a cast, because rules would
// remove a cast that changes no value.
var relabelCollation = &builtin.Function{
	Name: "collate", Args: builtin.Args(types.AnyElement), Result: types.AnyElement, NeverFails: true,
	Scalar: func(*builtin.Call) builtin.Kernel {
		return func(out *vector.Vector, args []*vector.Vector) error {
			out.Strings = args[0].Strings
			return nil
		}
	},
}

// withOrder returns t with the order of a collation for all the text in it.
func (b *binder) withOrder(t types.Type, d derivation) types.Type {
	switch {
	case isCollatable(t):
		return t.WithCollation(b.resolved(d).Order())
	case t.Fields() == nil:
		return t
	case t.IsArray():
		if elem := b.withOrder(t.Elem(), d); !elem.Equal(t.Elem()) {
			return types.ArrayOf(elem)
		}
		return t
	}
	fields := slices.Clone(t.Fields())
	for i, f := range fields {
		fields[i].Type = b.withOrder(f.Type, d.field(i))
	}
	if slices.EqualFunc(fields, t.Fields(), func(a, b types.Field) bool { return a.Type.Equal(b.Type) }) {
		return t
	}
	return types.RecordOf(fields)
}

// inOrder returns e with a type whose order is that of a collation. It returns e itself if that is the order of the bytes.
func (b *binder) inOrder(e logical.Expr, d derivation) logical.Expr {
	return relabeled(e, b.withOrder(e.Type(), d))
}

func relabeled(e logical.Expr, t types.Type) logical.Expr {
	if t.Equal(e.Type()) {
		return e
	}
	return &logical.Call{Fn: relabelCollation, Args: []logical.Expr{e}, T: t}
}

// sortKey is inOrder under an expression's own collation.
func (b *binder) sortKey(e logical.Expr) (logical.Expr, error) {
	d := b.collationOf(e)
	return b.inOrder(e, d), d.mismatch()
}

// allInOrder is inOrder for the operands of a function, under the collation that they have together.
func (b *binder) allInOrder(operands ...logical.Expr) ([]logical.Expr, error) {
	d := b.collationOf(operands...)
	return mapped(operands, func(e logical.Expr) logical.Expr { return b.inOrder(e, d) }), d.indeterminate()
}

// comparedUnderCollation returns the operands of a comparison. Operators such as ~<~ compare bytes under any collation.
func (b *binder) comparedUnderCollation(fn *builtin.Function, left, right logical.Expr) (_, _ logical.Expr, err error) {
	if strings.Contains(fn.Name, "~") {
		return left, right, nil
	}
	if !fn.Compare.IsInequality() {
		if b.hasCollations {
			err = b.collationOf(left, right).indeterminate()
		}
		return left, right, err
	}
	operands, err := b.allInOrder(left, right)
	return operands[0], operands[1], err
}

// orderArguments gives an aggregate that sorts its arguments their collation. It returns the type of the result without it.
func (b *binder) orderArguments(c *call) (result types.Type, err error) {
	result = c.result
	if err := b.checkCollations(c.args); err != nil || c.fn.Aggregate == nil {
		return result, err
	}
	isExtreme, collation := c.fn.Aggregate.Algebra.IsExtreme(), b.handedTo(result, c.args)
	if isExtreme || c.AggWithinGroup || c.AggDistinct && c.fn.Aggregate.Algebra == 0 {
		c.args, err = b.allInOrder(c.args...)
	}
	if isExtreme {
		// The result of min or max keeps the collation, because rules that merge partial results compare them by their type.
		c.result = b.withOrder(result, collation)
	}
	return result, err
}

// collateKeys adds a column for each key of ORDER BY that is not ordered by its bytes, and makes the ending sort by that.
func (s *scope) collateKeys(node logical.Node, cols []*logical.Column, end *ending) (logical.Node, []*logical.Column) {
	var items []logical.Item
	for i, key := range end.order {
		e := s.inOrder(cols[key.target], key.collation)
		if e == logical.Expr(cols[key.target]) {
			continue
		}
		items = append(items, logical.Item{Col: s.ids.NewColumn(cols[key.target].Name, e.Type()), Expr: e})
		if !end.distinctOn && len(end.distinct) > 0 {
			end.distinct = append(end.distinct, len(cols))
		}
		end.order[i].target, cols = len(cols), append(slices.Clip(cols), items[len(items)-1].Col)
	}
	return s.extend(node, items...), cols
}

// collationFor is COLLATION FOR.
func (b *binder) collationFor(e logical.Expr) (logical.Expr, error) {
	d := b.collationOf(e)
	switch {
	case isUnknown(e.Type()) || d.rival != "":
		return logical.NullOf(types.Text), nil
	case !isCollatable(e.Type()):
		return nil, sqlerr.New(sqlerr.DatatypeMismatch, "collations are not supported by type %s", e.Type().Base())
	}
	return &logical.Const{T: types.Text, Value: types.BytesValue(sqlparse.QuoteName(d.name.Name()))}, nil
}

// Collation returns the collation for a table's column that is made from this one.
func (c ResultColumn) Collation() (catalog.Collation, error) {
	if c.collation.rival != "" {
		return "", sqlerr.New(sqlerr.IndeterminateCollation, `no collation was derived for column "%s" with collatable type %s`,
			c.Name, c.Type).WithHint(collateHint)
	}
	if c.collation.name == "C" && isName(c.Type) {
		return "", nil
	}
	return c.collation.name, nil
}
