package cube

import (
	"slices"

	"github.com/penstockdb/penstock/internal/builtin"
	"github.com/penstockdb/penstock/internal/source"
	"github.com/penstockdb/penstock/internal/types"
	"github.com/penstockdb/penstock/logical"
)

// Restriction narrows rows, given their levels. It returns a plan with at least their columns.
type Restriction func(rows logical.Node, levels []logical.Expr) logical.Node

// Build returns the cube's rows, one for each location. A table, if not nil, is read in place of the
// cube's own, and only may be nil.
func (a *Algebra) Build(c *Cube, table source.Table, only Restriction) Relation {
	return a.group(c, table, only, func(s state) logical.AggregateCall { return a.saving(s, c.VectorBlock) })
}

func (a *Algebra) saving(s state, block int) logical.AggregateCall {
	if s.kind == opaque {
		s.Fn, s.Col = storedForm(s, false, true, block), a.IDs.NewColumn(s.Col.Name, types.Bytea)
	}
	return s.AggregateCall
}

// group groups the cube's rows by its levels, with a call for each state unless callFor is nil.
func (a *Algebra) group(c *Cube, table source.Table, only Restriction, callFor func(state) logical.AggregateCall) Relation {
	input, with := a.plan(&c.Rows, table)
	renamed := func(e logical.Expr) logical.Expr { return logical.Substitute(e, with) }
	levels := each(c.Levels, func(level logical.Item) logical.Expr { return renamed(level.Expr) })
	if only != nil {
		input = only(input, levels)
	}
	n := &logical.Aggregate{Input: input}
	for i, level := range levels {
		n.Keys = append(n.Keys, a.define(c.Levels[i].Col.Name, level))
	}
	for i, s := range c.states {
		s.AggregateCall = mapCall(s.AggregateCall, renamed)
		if s.Col = a.IDs.NewColumn(s.Col.Name, s.Col.T); i == 0 {
			n.Calls = append(n.Calls, s.AggregateCall)
		} else if callFor != nil {
			n.Calls = append(n.Calls, callFor(s))
		}
	}
	return c.inhabited(Relation{n, n.Output()})
}

// inhabited drops the row that an aggregate without keys gives for no input.
func (c *Cube) inhabited(r Relation) Relation {
	if len(c.Levels) == 0 {
		r.Node = where(r.Node, []logical.Expr{compared(r.Cols[0], builtin.Greater, word(types.Int8, 0))})
	}
	return r
}

// Merge returns rows of the cube with one for each location.
func (a *Algebra) Merge(c *Cube, rows Relation) Relation {
	if !c.Merges() {
		return rows
	}
	levels := rows.Cols[:len(c.Levels)]
	n, items := &logical.Aggregate{Input: rows.Node, Keys: logical.PassThrough(levels)}, logical.PassThrough(levels)
	for i, s := range c.states {
		stored := rows.Cols[len(levels)+i]
		var call logical.AggregateCall
		switch s.kind {
		case count, sum:
			call = a.aggregate("sum", stored)
		case opaque:
			call = a.apply(storedForm(s, true, true, c.VectorBlock), types.Bytea, stored)
		default:
			call = a.apply(s.Fn, stored.T, stored)
		}
		n.Calls, items = append(n.Calls, call), append(items, a.define(stored.Name, as(call.Col, stored.T)))
	}
	return c.inhabited(Relation{&logical.Project{Input: n, Items: items}, each(items, itemColumn)})
}

// Retracts reports whether Retract applies to the cube.
func (a *Algebra) Retracts(c *Cube) bool {
	// A level of 1.0 must not outlive its rows to stand for those of 1.00.
	return every(c.Levels, func(level logical.Item) bool { return isExact(level.Expr) }) &&
		every(c.states, func(s state) bool {
			switch s.kind {
			case count, extreme:
				return true
			case sum:
				return hasOneScale(s.Args[0])
			case opaque:
				return subtracts(s, a.Env) || takesRowsOut(s, a.Env)
			}
			return false
		})
}

// Locations returns the locations of the rows of a table, each with a count.
func (a *Algebra) Locations(c *Cube, table source.Table) Relation { return a.group(c, table, nil, nil) }

// Removals returns, for each location, what Retract needs to know of the rows of a table.
func (a *Algebra) Removals(c *Cube, table source.Table) Relation {
	return a.group(c, table, nil, func(s state) logical.AggregateCall {
		if s.kind == opaque && !subtracts(s, a.Env) {
			s.Fn, s.Col = collectRows, a.IDs.NewColumn(s.Col.Name, types.Bytea)
			return s.AggregateCall
		}
		return a.saving(s, c.VectorBlock)
	})
}

// Retract takes Removals out of the rows of their locations. It gives a row for each location that remains.
// A last column is true where the states are not to be trusted, as when a minimum has gone.
func (a *Algebra) Retract(c *Cube, rows, removals Relation) Relation {
	rows, levels := a.Merge(c, rows), len(c.Levels)
	join := &logical.Join{Kind: logical.InnerJoin, Left: rows.Node, Right: removals.Node}
	for i := range levels {
		join.On = append(join.On, compared(rows.Cols[i], builtin.NotDistinct, removals.Cols[i]))
	}
	had, gone := rows.Cols[levels:], removals.Cols[levels:]
	items, doubts := logical.PassThrough(rows.Cols[:levels]), []logical.Expr(nil)
	for i, s := range c.states {
		var rest logical.Expr = had[i]
		switch s.kind {
		case count:
			rest = a.call("-", had[i], gone[i])
		case sum:
			zero := as(word(types.Int8, 0), had[i].T)
			rest = choose(compared(had[s.counted], builtin.Equal, gone[s.counted]), logical.NullOf(had[i].T), a.call("-", had[i], orElse(gone[i], zero)))
			// Nothing takes a NaN out of a sum.
			doubts = append(doubts, compared(a.call("-", gone[i], gone[i]), builtin.NotEqual, zero))
		case extreme:
			doubts = append(doubts, compared(had[i], builtin.Equal, gone[i]))
		case opaque:
			rest = &logical.Call{Fn: retraction(s, c.VectorBlock), Args: []logical.Expr{had[i], gone[i]}, T: types.Bytea}
		}
		item := a.define(had[i].Name, rest)
		if items = append(items, item); s.kind == opaque {
			doubts = append(doubts, compared(item.Col, builtin.Equal, &logical.Const{T: types.Bytea}))
		}
	}
	remaining := where(join, []logical.Expr{compared(had[0], builtin.Greater, gone[0])})
	doubt := a.define("doubt", orElse(logical.Disjunction(doubts), logical.False))
	return Relation{beside(beside(remaining, items[levels:]), []logical.Item{doubt}), append(each(items, itemColumn), doubt.Col)}
}

// Union returns the rows of relations whose columns are alike.
func (a *Algebra) Union(parts ...Relation) Relation {
	union := &logical.Union{Cols: a.copies(parts[0].Cols)}
	for _, part := range parts {
		union.Branches, union.From = append(union.Branches, part.Node), append(union.From, part.Cols)
	}
	return Relation{union, slices.Clone(union.Cols)}
}
