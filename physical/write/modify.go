// Package write holds the operators that change tables, and enforces their constraints.
package write

import (
	"errors"
	"slices"

	"github.com/penstockdb/penstock/catalog"
	"github.com/penstockdb/penstock/internal/core/memory"
	"github.com/penstockdb/penstock/internal/core/sqlerr"
	"github.com/penstockdb/penstock/internal/core/vector"
	"github.com/penstockdb/penstock/internal/storage/store"
	"github.com/penstockdb/penstock/internal/txn"
	"github.com/penstockdb/penstock/logical"
	"github.com/penstockdb/penstock/logical/eval"
	"github.com/penstockdb/penstock/physical/flow"
)

// Statement is what the operators of one statement share. They run one after another. The zero value is ready.
type Statement struct {
	done int
	// unchecked has the changes whose foreign keys are yet to be enforced.
	unchecked []*change
	// seen and searched have the versions of each table that the latest Conflicts read in its first round and in its last.
	seen, searched map[catalog.OID]*store.Table
}

// Modify runs a logical.Modify.
type Modify struct {
	*logical.Modify
	Statement *Statement
	From      flow.Node
	// Layout is that of From's batches.
	Layout eval.Layout
	// Ordinals, if not nil, lists the only columns that Values has. The others stay as they are.
	Ordinals []int
}

// change is a txn.Change and what referential actions need to know of it.
type change struct {
	txn.Change
	// replaced has, for each added row, the row that it replaces or noRow. It is nil unless a foreign
	// key may cascade or is NOT VALID.
	replaced []store.RowID
	// before is a table that has the deleted rows.
	before *store.Table
	// moved says that those rows have gone to another partition.
	moved bool
}

const noRow store.RowID = -1

// bytesPerID allows for the spare room of a growing list.
const bytesPerID = 12

// Run implements flow.Node.
func (n *Modify) Run(q *flow.Query, out flow.Sink) error {
	tx, table := n.Writes.Tx, n.Target.Relation
	if tx.ReadOnly && !table.Transient {
		return sqlerr.New(sqlerr.ReadOnlySQLTransaction, "cannot execute %s in a read-only transaction", n.Op)
	}
	// A change of the partitions above or below would change where rows belong.
	s := n.Writes.Snapshot
	above := s.Ancestors(table)
	slices.Reverse(above)
	for _, r := range slices.Concat(above, []*catalog.Relation{table}, s.Descendants(table)) {
		if err := tx.Lock(r.OID, txn.Write); err != nil {
			return err
		}
	}
	m := n.start(q)
	defer m.release()
	err := flow.InOrder(q, n.From, func(*flow.Worker) flow.Consumer { return flow.PushFunc(m.take) })
	for i := 0; i < len(m.tables) && err == nil; i++ {
		err = m.apply(m.tables[i])
	}
	n.Statement.seen, n.Statement.searched = nil, nil
	n.Statement.done++
	if err == nil && n.Statement.done == n.Writes.Nodes {
		err = n.Statement.enforceForeignKeys(q, n.Writes)
	}
	// A partition numbers only its own rows.
	if inRow := (*sqlerr.RowError)(nil); table.Partitioning != nil && errors.As(err, &inRow) {
		err = inRow.Err
	}
	*n.Affected = m.rows
	if err != nil || !n.Returning {
		return err
	}
	return q.Emit(m.returned.Finish(), out)
}

// modification is one run of a Modify.
type modification struct {
	*Modify
	q      *flow.Query
	tx     *txn.Tx
	tables []*tableChange
	// partitions has the entries of tables by OID, if the target is partitioned.
	partitions map[catalog.OID]*tableChange
	// noted counts the row IDs in their lists.
	noted    int64
	returned *vector.Rows
	rows     int64
	memory   memory.Reservation

	selector vector.Selector
	fresh    []uint32
	picked   vector.Batch
	// values and carried are the positions of Values and Returned.
	values, carried []int
}

func (n *Modify) start(q *flow.Query) *modification {
	m := &modification{Modify: n, q: q, tx: n.Writes.Tx, memory: q.Memory.Reserve()}
	if n.Target.Partitioning == nil {
		m.newTableChange(n.Target)
	} else {
		m.partitions = map[catalog.OID]*tableChange{}
	}
	m.values, m.carried = n.Layout.Positions(n.Values), n.Layout.Positions(n.Returned)
	m.returned = vector.NewRows(logical.TypesOf(n.Returned))
	return m
}

func (m *modification) release() {
	m.memory.Release()
	for _, t := range m.tables {
		t.update.abandon()
		t.writer.Abandon()
	}
}

func (m *modification) take(b *vector.Batch) (err error) {
	if m.RowID != nil {
		if b, err = m.claim(b); err != nil || b.Len == 0 {
			return err
		}
	}
	if err := m.write(b); err != nil {
		return err
	}
	m.rows += int64(b.Len)
	if m.Returning {
		m.returned.Append(m.picked.Pick(b, m.carried))
	}
	return m.memory.Resize(m.returned.Size() + bytesPerID*m.noted)
}

func (m *modification) write(b *vector.Batch) error {
	if m.Op == logical.Delete {
		return nil
	}
	values := m.picked.Pick(b, m.values)
	if m.NewPartition != nil {
		return m.distribute(b, values)
	}
	if update := m.tables[0].update; update != nil {
		return update.write(b.Cols[m.Layout.Position(m.RowID)].Flat().Words[:b.Len], values)
	}
	return m.tables[0].write(values)
}

// claim notes the rows to delete. It leaves out those that the statement has changed already, and those
// that a MERGE only deletes.
func (m *modification) claim(b *vector.Batch) (*vector.Batch, error) {
	ids := b.Cols[m.Layout.Position(m.RowID)].Flat()
	first := 0
	if ids.Valid == nil && m.claimsPlainly() {
		first = m.tables[0].deleted.AddWhileNew(ids.Words[:b.Len])
	}
	if first == b.Len {
		return b, nil
	}
	m.fresh = m.fresh[:0]
	for row := range uint32(first) {
		m.fresh = append(m.fresh, row)
	}
	for row := first; row < b.Len; row++ {
		id, partition := ids.Words[row], m.OldPartition
		if ids.IsNull(row) {
			partition = m.NewPartition
		}
		t, err := m.tableAt(b, partition, row)
		switch {
		case err != nil:
			return nil, err
		case ids.IsNull(row):
			id = noRow
		case t.onlyChosen && !t.chosen.Has(id):
			continue
		case (m.Statement.done == 0 || !m.tx.HasDeleted(t.OID, id)) && t.deleted.Add(id):
		case m.Op == logical.Upsert:
			return nil, errAffectedTwice
		case m.Op == logical.Merge:
			return nil, errMergedTwice
		default:
			continue
		}
		if m.Deletes != nil && b.Cols[m.Layout.Position(m.Deletes)].Value(row).Bool() {
			m.rows, m.noted, t.removed = m.rows+1, m.noted+1, append(t.removed, id)
			continue
		}
		if m.NewPartition != nil {
			if t, id, err = m.move(b, row, t, id); err != nil {
				return nil, err
			}
		}
		m.fresh = append(m.fresh, uint32(row))
		if t.tracks {
			m.noted, t.replaced = m.noted+1, append(t.replaced, id)
		}
	}
	if len(m.fresh) == b.Len {
		return b, nil
	}
	return m.selector.Select(b, m.fresh), nil
}

// claimsPlainly reports whether claiming a row for the first time takes no more than noting it as deleted.
func (m *modification) claimsPlainly() bool {
	return m.OldPartition == nil && m.NewPartition == nil && m.Deletes == nil && m.Statement.done == 0 &&
		!m.tables[0].onlyChosen && !m.tables[0].tracks
}

// move returns the partition of a new row, and the row that it replaces there. One that comes from another replaces none.
func (m *modification) move(b *vector.Batch, row int, from *tableChange, id store.RowID) (*tableChange, store.RowID, error) {
	to, err := m.tableAt(b, m.NewPartition, row)
	switch {
	case err != nil || to == from || id == noRow:
		return to, id, err
	case m.Op == logical.Upsert:
		return nil, noRow, sqlerr.New(sqlerr.FeatureNotSupported, "invalid ON UPDATE specification").
			WithDetail("The result tuple would appear in a different partition than the original tuple.")
	}
	m.noted, from.moved, to.hasArrivals = m.noted+1, append(from.moved, id), true
	return to, noRow, nil
}

var errAffectedTwice = sqlerr.New(sqlerr.CardinalityViolation, "ON CONFLICT DO UPDATE command cannot affect row a second time").
	WithHint("Ensure that no rows proposed for insertion within the same command have duplicate constrained values.")

var errMergedTwice = sqlerr.New(sqlerr.CardinalityViolation, "MERGE command cannot affect row a second time").
	WithHint("Ensure that not more than one source row matches any one target row.")
