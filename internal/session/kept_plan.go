package session

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/penstockdb/penstock/internal/types"
	"github.com/penstockdb/penstock/logical"
	"github.com/penstockdb/penstock/logical/bind"
	"github.com/penstockdb/penstock/physical"
)

// plannedQuery is a statement that is ready to run.
type plannedQuery struct {
	node  *pg.Node
	bound *bind.Bound
	plan  *physical.Plan
}

// planQuery binds and plans a statement. A session keeps its last plan that nothing can outdate, since
// pools send one such statement, over and over, to check a connection. Every other plan rests on its
// snapshot, its parameters and the role's rights, and is made anew.
func (x *execution) planQuery(node *pg.Node) (q plannedQuery, err error) {
	// A cursor's plan may still be running when the statement is next sent.
	_, intoCursor := x.out.(*cursor)
	if kept := x.session.kept; kept.node == node && !intoCursor {
		return kept, nil
	}
	q.node = node
	if q.bound, err = x.bind(node); err != nil {
		return q, err
	}
	if q.plan, err = x.plan(q.bound.Query, physical.Options{}, nil); err != nil {
		return q, err
	}
	if !intoCursor && len(x.statement.Source) <= maxShownQuery && selectsOnlyLiterals(q.bound) {
		x.session.kept = q
	}
	return q, nil
}

// selectsOnlyLiterals leaves out the types whose literals are read by the settings, the clock or the catalog.
func selectsOnlyLiterals(bound *bind.Bound) bool {
	project, ok := bound.Query.Root.(*logical.Project)
	if !ok || len(bound.ParamTypes)+len(bound.Uses)+len(bound.Routines) > 0 {
		return false
	}
	values, ok := project.Input.(*logical.Values)
	return ok && len(values.Cols) == 0 && !slices.ContainsFunc(project.Items, func(item logical.Item) bool {
		c, isConstant := item.Expr.(*logical.Const)
		return !isConstant || !c.T.IsInteger() && !c.T.IsString() && !c.T.Is(types.KindBool) && !c.T.Is(types.KindNumeric)
	})
}
