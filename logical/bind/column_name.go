package bind

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"
)

// anonymous is the name of a column that nothing names.
const anonymous = "?column?"

// columnName returns the name of a select-list item that has no alias. The item must have been bound.
func (b *binder) columnName(node *pg.Node) string {
	name, _ := b.nameOf(node)
	return name
}

// nameOf also says whether the name is that of a column or a function, which outweighs the name that a
// cast or a CASE around it would give.
func (b *binder) nameOf(node *pg.Node) (name string, strong bool) {
	switch n := node.GetNode().(type) {
	case *pg.Node_ColumnRef:
		if name := lastIdentifier(n.ColumnRef.Fields); name != "" {
			return name, true
		}
	case *pg.Node_AIndirection:
		if name := lastIdentifier(n.AIndirection.Indirection); name != "" {
			return name, true
		}
		return b.nameOf(n.AIndirection.Arg)
	case *pg.Node_FuncCall:
		return lastIdentifier(n.FuncCall.Funcname), true
	case *pg.Node_TypeCast:
		if name, strong := b.nameOf(n.TypeCast.Arg); strong {
			return name, true
		}
		return lastIdentifier(n.TypeCast.TypeName.Names), false
	case *pg.Node_CaseExpr:
		if name, strong := b.nameOf(n.CaseExpr.Defresult); strong {
			return name, true
		}
		return "case", false
	case *pg.Node_CollateClause:
		return b.nameOf(n.CollateClause.Arg)
	case *pg.Node_SqlvalueFunction:
		return valueFunctions[n.SqlvalueFunction.Op].column, true
	case *pg.Node_SubLink:
		if name, ok := b.subqueryNames[n.SubLink]; ok {
			return name, true
		}
	}
	if keyword := keywordOf(node); keyword != "" {
		return keyword, true
	}
	return anonymous, false
}

// keywordOf returns the keyword of a construct that is written like a function call.
func keywordOf(node *pg.Node) string {
	switch {
	case node.GetAExpr().GetKind() == pg.A_Expr_Kind_AEXPR_NULLIF:
		return "nullif"
	case node.GetSubLink().GetSubLinkType() == pg.SubLinkType_EXISTS_SUBLINK:
		return "exists"
	case node.GetSubLink().GetSubLinkType() == pg.SubLinkType_ARRAY_SUBLINK, node.GetAArrayExpr() != nil:
		return "array"
	case node.GetRowExpr() != nil:
		return "row"
	case node.GetCoalesceExpr() != nil:
		return "coalesce"
	case node.GetGroupingFunc() != nil:
		return "grouping"
	case node.GetMinMaxExpr().GetOp() == pg.MinMaxOp_IS_GREATEST:
		return "greatest"
	case node.GetMinMaxExpr().GetOp() == pg.MinMaxOp_IS_LEAST:
		return "least"
	case node.GetJsonObjectConstructor() != nil:
		return "json_object"
	case node.GetJsonArrayConstructor() != nil, node.GetJsonArrayQueryConstructor() != nil:
		return "json_array"
	case node.GetJsonObjectAgg() != nil:
		return "json_objectagg"
	case node.GetJsonArrayAgg() != nil:
		return "json_arrayagg"
	}
	return ""
}

func lastIdentifier(nodes []*pg.Node) string {
	for _, node := range slices.Backward(nodes) {
		if s := node.GetString_(); s != nil {
			return s.Sval
		}
	}
	return ""
}
