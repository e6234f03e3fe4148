package pgcatalog

import (
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"
	"google.golang.org/protobuf/reflect/protopath"
	"google.golang.org/protobuf/reflect/protorange"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/penstockdb/penstock/catalog"
	"github.com/penstockdb/penstock/sqlparse"
)

// viewDefinition is pg_get_viewdef: the query as it was written, with what it takes to mean the same now.
func (r *reader) viewDefinition(c class) any {
	view := relationOf(c)
	if view.Query == nil || !r.MaySeeDefinition(view) {
		return nil
	}
	tree, err := view.Query.Tree()
	if err != nil {
		return " " + view.Query.Text + ";"
	}
	text := r.withCurrentNames(view, mentions(tree))
	if renamesColumns(view, tree.GetSelectStmt()) {
		names := mapped(view.Columns, func(c catalog.Column) string { return sqlparse.QuoteName(c.Name) })
		text = "SELECT * FROM (" + text + ") " + sqlparse.QuoteName(view.Name) + "(" + strings.Join(names, ", ") + ")"
	}
	return " " + text + ";"
}

// mention is a name in a query that may be a relation's.
type mention struct {
	parts    []string
	location int32
	// needsAlias says that the query refers to the relation's columns by this name.
	needsAlias bool
}

func identifiers(nodes []*pg.Node) []string {
	return mapped(nodes, func(n *pg.Node) string { return n.GetString_().GetSval() })
}

// mentions lists the names in FROM and the bare names among the arguments of calls there, but for those of WITH queries.
func mentions(tree *pg.Node) (found []mention) {
	var withQueries []string
	var addArguments func(call *pg.FuncCall)
	addArguments = func(call *pg.FuncCall) {
		for _, arg := range call.GetArgs() {
			if ref := arg.GetColumnRef(); ref != nil {
				found = append(found, mention{parts: identifiers(ref.Fields), location: ref.Location})
			}
			if inner := arg.GetFuncCall(); inner != nil {
				addArguments(inner)
			}
		}
	}
	_ = protorange.Range(tree.ProtoReflect(), func(path protopath.Values) error {
		m, ok := path.Index(-1).Value.Interface().(protoreflect.Message)
		if !ok {
			return nil
		}
		switch n := m.Interface().(type) {
		case *pg.CommonTableExpr:
			withQueries = append(withQueries, n.Ctename)
		case *pg.RangeVar:
			parts := slices.DeleteFunc([]string{n.Catalogname, n.Schemaname, n.Relname}, func(part string) bool { return part == "" })
			found = append(found, mention{parts, n.Location, n.Alias == nil})
		case *pg.RangeFunction:
			addArguments(n.Functions[0].GetList().Items[0].GetFuncCall())
		}
		return nil
	})
	slices.SortFunc(found, func(a, b mention) int { return int(a.location - b.location) })
	return slices.DeleteFunc(found, func(m mention) bool { return len(m.parts) == 1 && slices.Contains(withQueries, m.parts[0]) })
}

func (r *reader) withCurrentNames(view *catalog.Relation, mentions []mention) string {
	written := view.Query.Text
	scanned, err := pg.Scan(written)
	if err != nil {
		return written
	}
	var text strings.Builder
	copied := int32(0)
	for _, m := range mentions {
		current := r.currentName(view.Names, m)
		first := slices.IndexFunc(scanned.Tokens, func(t *pg.ScanToken) bool { return t.Start == m.location })
		if current != "" && first >= 0 {
			text.WriteString(written[copied:m.location] + current)
			copied = scanned.Tokens[first+2*len(m.parts)-2].End
		}
	}
	return text.String() + written[copied:]
}

// currentName returns what now gives the relation that a mention meant, with the columns that it had then.
// It is empty if the mention is of no relation.
func (r *reader) currentName(names []catalog.ResolvedName, m mention) string {
	parts := append([]string{""}, m.parts...)
	schema, name := parts[len(parts)-2], parts[len(parts)-1]
	i := slices.IndexFunc(names, func(n catalog.ResolvedName) bool { return n.Schema == schema && n.Name == name })
	if i < 0 || r.class(names[i].OID) == nil {
		return ""
	}
	then, c := names[i], r.class(names[i].OID)
	current, isSame := choose(schema == "", r.className(c), r.qualifiedName(c.Head())), c.Head().Name == name
	if now := mapped(r.columns(c), func(c catalog.Column) string { return c.Name }); len(now) > 0 && !slices.Equal(now, then.Columns) {
		var columns []string
		for i, old := range then.Columns {
			if column := r.columnName(c, int(then.Numbers[i])); column != "" {
				columns = append(columns, sqlparse.QuoteName(column)+choose(column == old, "", " AS "+sqlparse.QuoteName(old)))
			}
		}
		current, isSame = "(SELECT "+strings.Join(columns, ", ")+" FROM "+current+")", false
	}
	return current + choose(m.needsAlias && !isSame, " "+sqlparse.QuoteName(name), "")
}

// renamesColumns reports whether a view's columns may have other names than its query gives them.
func renamesColumns(view *catalog.Relation, query *pg.SelectStmt) bool {
	for query.GetLarg() != nil {
		query = query.Larg
	}
	for i, target := range query.GetTargetList() {
		name := target.GetResTarget().Name
		value := target.GetResTarget().Val
		for value.GetTypeCast() != nil {
			value = value.GetTypeCast().Arg
		}
		if words := identifiers(slices.Concat(value.GetColumnRef().GetFields(), value.GetFuncCall().GetFuncname())); name == "" && len(words) > 0 {
			if name = words[len(words)-1]; name == "" {
				// The places of the columns after a star are unknown here.
				return false
			}
		}
		if i >= len(view.Columns) || name != view.Columns[i].Name {
			return true
		}
	}
	return len(query.GetValuesLists()) > 0 && view.Columns[0].Name != "column1"
}
