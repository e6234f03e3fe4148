package write

import (
	"slices"

	"github.com/penstockdb/penstock/internal/store"
	"github.com/penstockdb/penstock/internal/types"
	"github.com/penstockdb/penstock/internal/vector"
	"github.com/penstockdb/penstock/logical"
	"github.com/penstockdb/penstock/logical/eval"
	"github.com/penstockdb/penstock/physical/flow"
)

// Conflicts runs a logical.Conflicts. It takes all its input first, so that the table is searched once.
type Conflicts struct {
	*logical.Conflicts
	Statement *Statement
	From      flow.Node
	// Layout is that of From's batches.
	Layout eval.Layout
}

// arbitration is what one unique index says of the proposed rows.
type arbitration struct {
	// keys has the number of each row's key, or -1.
	keys []int32
	// holders has, for each key, the row of the table that has it, or noRow, or proposedRow.
	holders []store.RowID
}

// proposedRow is an earlier row of the same statement.
const proposedRow store.RowID = -2

// Run implements flow.Node.
func (n *Conflicts) Run(q *flow.Query, out flow.Sink) error {
	reserved := q.Memory.Reserve()
	defer reserved.Release()
	rows, checker := vector.NewRows(logical.TypesOf(n.Values)), newRowChecker(q, n.Target)
	var picked vector.Batch
	positions := n.Layout.Positions(n.Values)
	err := flow.InOrder(q, n.From, func(*flow.Worker) flow.Consumer {
		return flow.PushFunc(func(b *vector.Batch) error {
			if err := checker.check(picked.Pick(b, positions)); err != nil {
				return err
			}
			// As much again is allowed for the keys and the existing rows.
			rows.Append(&picked)
			return reserved.Resize(2 * rows.Size())
		})
	})
	if err != nil {
		return err
	}
	proposed := rows.Batch()
	arbitrations, table, err := n.arbitrate(proposed)
	if err != nil {
		return err
	}
	kept, holders, err := n.resolve(proposed.Len, arbitrations)
	if err != nil {
		return err
	}
	existing, places := &vector.Batch{}, []uint32(nil)
	if n.RowID != nil {
		if existing, places, err = fetch(table, append(table.AllColumns(), table.RowIDColumn()), holders); err != nil {
			return err
		}
	}
	return q.Ranges(len(kept), out, func() func(from, count int) (*vector.Batch, error) {
		var left, right vector.Selector
		var b vector.Batch
		return func(from, count int) (*vector.Batch, error) {
			if b.Cols, b.Len = append(b.Cols[:0], left.Select(proposed, kept[from:from+count]).Cols...), count; n.RowID != nil {
				b.Cols = append(b.Cols, right.Select(existing, places[from:from+count]).Cols...)
			}
			return &b, nil
		}
	})
}

// arbitrate looks up every row in every arbiter. It returns a table that has the rows that it found.
func (n *Conflicts) arbitrate(proposed *vector.Batch) (all []arbitration, table *store.Table, err error) {
	tx := n.Writes.Snapshot.Tx()
	for _, index := range n.Arbiters {
		var columns []*vector.Vector
		for _, ordinal := range n.Target.Ordinals(index.Columns) {
			columns = append(columns, proposed.Cols[ordinal])
		}
		a, keys := arbitration{keys: make([]int32, proposed.Len)}, &store.KeySet{NullsEqual: index.NullsNotDistinct}
		for row := range a.keys {
			number, _ := keys.Add(columns, row)
			a.keys[row] = int32(number)
		}
		found, matches, err := tx.Match(n.Target.Relation, index.Columns, keys)
		if err == nil {
			err = tx.MustSee(n.Target.Relation, matches)
		}
		if err != nil {
			return nil, nil, err
		}
		a.holders = slices.Repeat([]store.RowID{noRow}, keys.Len())
		for _, m := range matches {
			a.holders[m.Key] = m.Row
		}
		if all, table = append(all, a), found; len(all) == 1 {
			n.Statement.seen = found
		}
	}
	return all, table, nil
}

// resolve returns the rows that go on, and the row that each conflicts with.
func (n *Conflicts) resolve(rows int, arbitrations []arbitration) (kept []uint32, holders []store.RowID, err error) {
	for row := range rows {
		holder := noRow
		for _, a := range arbitrations {
			if holder == noRow && a.keys[row] >= 0 {
				holder = a.holders[a.keys[row]]
			}
		}
		switch {
		case holder == noRow:
			for _, a := range arbitrations {
				if a.keys[row] >= 0 {
					a.holders[a.keys[row]] = proposedRow
				}
			}
		case n.RowID == nil:
			continue
		case holder == proposedRow:
			return nil, nil, errAffectedTwice
		}
		kept, holders = append(kept, uint32(row)), append(holders, holder)
	}
	return kept, holders, nil
}

// fetch reads rows that are given in any order, and returns the place of each. That of noRow is all NULL.
func fetch(table *store.Table, columns []int, ids []store.RowID) (*vector.Batch, []uint32, error) {
	sorted := slices.Compact(slices.Sorted(slices.Values(ids)))
	rows := vector.NewRows(typesAt(table, columns))
	wanted := sorted
	if len(sorted) > 0 && sorted[0] == noRow {
		rows.AppendRow(slices.Repeat([]types.Value{types.Null}, len(columns)))
		wanted = sorted[1:]
	}
	err := table.Fetch(columns, store.NewRowSet(wanted), func(b *vector.Batch) error {
		rows.Append(b)
		return nil
	})
	places := make([]uint32, len(ids))
	for i, id := range ids {
		place, _ := slices.BinarySearch(sorted, id)
		places[i] = uint32(place)
	}
	return rows.Batch(), places, err
}

func typesAt(table *store.Table, columns []int) []types.Type {
	fields, ts := table.Columns(), make([]types.Type, len(columns))
	for i, ordinal := range columns {
		ts[i] = fields[ordinal].Type
	}
	return ts
}
