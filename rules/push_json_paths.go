package rules

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/penstockdb/penstock/internal/core/builtin"
	"github.com/penstockdb/penstock/internal/core/lists"
	"github.com/penstockdb/penstock/internal/core/types"
	"github.com/penstockdb/penstock/internal/storage/source"
	"github.com/penstockdb/penstock/logical"
	"github.com/penstockdb/penstock/rules/rewrite"
	"github.com/penstockdb/penstock/rules/simplify"
)

// pushJSONPaths has a scan read a path of a jsonb column as a column of its own, which has zones and dictionaries
// like any other. The documents are then pruned, unless something else reads them.
//
//	Filter((ev -> 'user' ->> 'id')::bigint > 7, Scan(ev)) → Filter(id > 7, Scan(ev, ev.user.id AS id))
//
// A path that ends in -> needs a scan that can tell JSON's null from a missing key. The path is read below joins and
// filters, for rows that they would have dropped; that is safe, since reading it cannot fail.
func pushJSONPaths(o *rewrite.Context, root logical.Node) logical.Node {
	p := pathPusher{Context: o, scans: map[logical.ColID]*logical.Scan{}, added: map[pathKey]*logical.Column{},
		widened: map[logical.ColID]source.Table{}}
	logical.Walk(root, func(n logical.Node) {
		if scan, ok := n.(*logical.Scan); ok && lists.Is[source.PathReader](scan.Table) {
			for _, c := range scan.Cols {
				if c.T.Is(types.KindJSONB) {
					p.scans[c.ID] = scan
				}
			}
		}
	})
	if len(p.scans) == 0 {
		return root
	}
	return rewrite.RewriteBelow(root, func(n logical.Node) logical.Node {
		switch n := n.(type) {
		case *logical.Aggregate:
			return p.groupByIntegers(n)
		case *logical.Filter:
			return p.rewriteNode(p.splitContainment(n))
		}
		return p.rewriteNode(n)
	})
}

type pathPusher struct {
	*rewrite.Context
	// scans has the scan of each jsonb column, as it was before the rule.
	scans map[logical.ColID]*logical.Scan
	added map[pathKey]*logical.Column
	// widened has, for each added column, a table whose last column it is.
	widened map[logical.ColID]source.Table
}

type pathKey struct {
	document logical.ColID
	path     string
}

// pathUse is a path of a document that a scan can read.
type pathUse struct {
	document *logical.Column
	source.Path
}

// groupByIntegers groups by a path of integers as they are, and makes the text of each group once.
//
//	Aggregate(by ev ->> 'id') → Project(id::text, Aggregate(by id))
func (p pathPusher) groupByIntegers(n *logical.Aggregate) logical.Node {
	grouped, items := *n, logical.PassThrough(n.Output())
	grouped.Keys = slices.Clone(n.Keys)
	for i, key := range n.Keys {
		use, ok := p.asPath(key.Expr)
		if !ok || !use.Type.IsInteger() || n.Sets != nil {
			continue
		}
		if input, c := p.expose(grouped.Input, use); c != nil {
			p.Fired("the scan reads %s, to group by it as %s", key.Expr, c.T)
			grouped.Input, grouped.Keys[i] = input, p.Define(c)
			items[logical.IndexOf(n.Output(), key.Col)].Expr = rewrite.CastTo(grouped.Keys[i].Col, types.Text)
		}
	}
	if lists.All(items, logical.Item.PassesThrough) {
		return p.rewriteNode(n)
	}
	return &logical.Project{Input: p.rewriteNode(&grouped), Items: items}
}

func (p pathPusher) rewriteNode(n logical.Node) logical.Node {
	inputs := slices.Clone(n.Inputs())
	read := func(use pathUse) logical.Expr {
		for i, input := range inputs {
			if wider, c := p.expose(input, use); c != nil {
				inputs[i] = wider
				return c
			}
		}
		return nil
	}
	var visit func(logical.Expr) logical.Expr
	visit = func(e logical.Expr) logical.Expr {
		if rewritten := p.rewriteExpr(e, read); rewritten != nil {
			p.Fired("the scan reads %s", e)
			return rewritten
		}
		if rewritten := logical.MapOperands(e, visit); rewritten != e {
			return p.unwrapCasts(rewritten)
		}
		return e
	}
	if rewritten := logical.MapExprs(n, visit); rewritten != n {
		return rewritten.WithInputs(inputs)
	}
	return n
}

// unwrapCasts compares a path in its own type, so that its zones apply. That includes (... ->> 'id')::int of
// bigints, if they all fit.
func (p pathPusher) unwrapCasts(e logical.Expr) logical.Expr {
	if compare, ok := e.(*logical.Compare); ok {
		if call, ok := compare.Left.(*logical.Call); ok && call.Fn.IsCast && call.T.IsInteger() && p.fits(call.Args[0], call.T) {
			return rewrite.Compare(compare.Op, call.Args[0], compare.Right)
		}
	}
	return simplify.UnwrapCasts(p.Context, e)
}

// fits reports whether e is a path of integers that all lie within the range of a type.
func (p pathPusher) fits(e logical.Expr, t types.Type) bool {
	c, ok := e.(*logical.Column)
	if !ok || !c.T.IsInteger() || p.widened[c.ID] == nil {
		return false
	}
	table, largest := p.widened[c.ID], int64(math.MaxInt64>>(64-8*t.Size()))
	zone := table.Stats(len(table.Columns()) - 1).Zone
	return zone.HasBounds && zone.Min.Word >= -largest && zone.Max.Word <= largest
}

// rewriteExpr returns e in terms of a path that read gives, or nil. Where it can, it has the path in its own type.
func (p pathPusher) rewriteExpr(e logical.Expr, read func(pathUse) logical.Expr) logical.Expr {
	if use, ok := p.asPath(e); ok {
		use.Type = types.Text
		return read(use)
	}
	if use, ok := p.asJSONBPath(e); ok {
		return read(use)
	}
	operands := e.Operands()
	if len(operands) == 0 {
		return nil
	}
	use, ok := p.asPath(operands[0])
	if !ok {
		return nil
	}
	var rebuild func(typed logical.Expr) logical.Expr
	switch e := e.(type) {
	case *logical.Call:
		if e.Fn.IsCast && castsAsItsText(use.Type, e.T) {
			rebuild = func(typed logical.Expr) logical.Expr { return rewrite.CastTo(typed, e.T) }
		}
	case *logical.Compare:
		if constant, ok := e.Right.(*logical.Const); ok && (e.Op == builtin.Equal || e.Op == builtin.NotEqual) {
			if values, ok := asIntegers(use.Type, constant.Value); ok {
				rebuild = func(typed logical.Expr) logical.Expr {
					return rewrite.Compare(e.Op, typed, &logical.Const{T: use.Type, Value: values[0]})
				}
			}
		}
	case *logical.In:
		if values, ok := asIntegers(use.Type, e.Values...); ok {
			rebuild = func(typed logical.Expr) logical.Expr { return &logical.In{Arg: typed, Values: values} }
		}
	case *logical.IsNull:
		rebuild = func(typed logical.Expr) logical.Expr { return &logical.IsNull{Arg: typed} }
	}
	if rebuild == nil {
		return nil
	}
	if typed := read(use); typed != nil {
		return rebuild(typed)
	}
	return nil
}

// castsAsItsText reports whether a value gives the same in another type as its text would. 1.5 does not, as an integer.
func castsAsItsText(from, to types.Type) bool {
	isExact := from.IsInteger() || from.Is(types.KindNumeric)
	return from.SameBase(to) || from.IsInteger() && to.IsInteger() ||
		isExact && (to.Is(types.KindNumeric) || to.Is(types.KindFloat8))
}

// asIntegers returns the values of an integer type that print as the texts, if each has one.
func asIntegers(t types.Type, texts ...types.Value) (values []types.Value, ok bool) {
	if !t.IsInteger() {
		return nil, false
	}
	for _, text := range texts {
		n, err := strconv.ParseInt(text.Bytes, 10, 8*int(t.Size()))
		if err != nil || text.Null || strconv.FormatInt(n, 10) != text.Bytes {
			return nil, false
		}
		values = append(values, types.WordValue(n))
	}
	return values, true
}

// asPath recognizes a path that ends in text, and that a scan offers.
func (p pathPusher) asPath(e logical.Expr) (use pathUse, ok bool) {
	if !e.Type().Is(types.KindText) {
		return use, false
	}
	return p.offeredPath(e)
}

// asJSONBPath is asPath for one that ends in jsonb.
func (p pathPusher) asJSONBPath(e logical.Expr) (use pathUse, ok bool) {
	if !e.Type().Is(types.KindJSONB) {
		return use, false
	}
	use, ok = p.offeredPath(e)
	use.Type = types.JSONB
	return use, ok && lists.Is[source.JSONBPathReader](p.scans[use.document.ID].Table)
}

func (p pathPusher) offeredPath(e logical.Expr) (use pathUse, ok bool) {
	for {
		call, ok := e.(*logical.Call)
		if !ok || call.Fn.Operation != builtin.JSONPath {
			break
		}
		keys, ok := constantKeys(call.Args[1:])
		if !ok {
			return use, false
		}
		e, use.Keys = call.Args[0], append(keys, use.Keys...)
	}
	use.document, ok = e.(*logical.Column)
	if !ok || len(use.Keys) == 0 || p.scans[use.document.ID] == nil {
		return use, false
	}
	scan := p.scans[use.document.ID]
	use.Column = scan.Ordinals[logical.IndexOf(scan.Cols, use.document)]
	use.Type, ok = source.PathTypeOf(scan.Table, use.Column, use.Keys)
	return use, ok
}

// constantKeys returns the steps of a path, unless one may be a place in an array.
func constantKeys(args []logical.Expr) (keys []string, ok bool) {
	for _, arg := range args {
		constant, ok := arg.(*logical.Const)
		if !ok || constant.Value.Null || !constant.T.Elem().Is(types.KindText) {
			return nil, false
		}
		steps := []types.Value{constant.Value}
		if constant.T.IsArray() {
			steps = constant.Value.Array().Items
		}
		for _, step := range steps {
			if _, err := strconv.Atoi(strings.TrimSpace(step.Bytes)); step.Null || err == nil {
				return nil, false
			}
			keys = append(keys, step.Bytes)
		}
	}
	return keys, true
}

// expose returns n with a column for the path, or no column if the document does not come straight from its scan.
func (p pathPusher) expose(n logical.Node, use pathUse) (logical.Node, *logical.Column) {
	if logical.IndexOf(n.Output(), use.document) < 0 {
		return n, nil
	}
	switch n := n.(type) {
	case *logical.Scan:
		return p.exposeInScan(n, use)
	case *logical.Project:
		passesDocument := func(item logical.Item) bool { return item.Col == use.document && item.PassesThrough() }
		input, c := p.expose(n.Input, use)
		if c == nil || !slices.ContainsFunc(n.Items, passesDocument) {
			return n, nil
		}
		items := n.Items
		if logical.IndexOf(n.Output(), c) < 0 {
			items = append(slices.Clip(items), logical.Item{Col: c, Expr: c})
		}
		return &logical.Project{Input: input, Items: items}, c
	case *logical.Filter, *logical.Sort, *logical.Limit, *logical.Fence, *logical.Join, *logical.Window, *logical.Unnest:
		inputs := slices.Clone(n.Inputs())
		for i := range inputs {
			if wider, c := p.expose(inputs[i], use); c != nil {
				inputs[i] = wider
				return n.WithInputs(inputs), c
			}
		}
	}
	return n, nil
}

func (p pathPusher) exposeInScan(n *logical.Scan, use pathUse) (logical.Node, *logical.Column) {
	key := pathKey{use.document.ID, use.ID()}
	c := p.added[key]
	if c == nil {
		c = p.IDs.NewColumn(use.document.Name+"."+strings.Join(use.Keys, "."), use.Type)
		p.added[key] = c
	}
	if logical.IndexOf(n.Cols, c) >= 0 {
		return n, c
	}
	scan := *n
	scan.Cols, scan.Ordinals = append(slices.Clip(n.Cols), c), append(slices.Clip(n.Ordinals), len(n.Table.Columns()))
	scan.Table = n.Table.(source.PathReader).WithPath(use.Path)
	p.widened[c.ID] = scan.Table
	return &scan, c
}
