package sorting

import (
	"github.com/penstockdb/penstock/internal/memory"
	"github.com/penstockdb/penstock/internal/vector"
	"github.com/penstockdb/penstock/physical/flow"
)

// Top is a Sort of which only the first rows will be read. Each worker keeps its best rows so far, and
// drops at once those whose first key is worse than all of them. It may give more rows than asked for.
type Top struct {
	Sort
	// Count returns how many rows are wanted, or a negative number for all.
	Count func(q *flow.Query) (int64, error)
	// Cutoff is for the first key.
	Cutoff *Cutoff
}

// maxTop is the count from which a full sort is as good.
const maxTop = 1 << 20

// Run implements flow.Node.
func (t *Top) Run(q *flow.Query, out flow.Sink) error {
	count, err := t.Count(q)
	if err != nil {
		return err
	}
	rest := t.Sort
	t.Cutoff.key.Store(nil)
	if count > 0 && count <= maxTop {
		rest.Input = &finalists{t, int(count)}
	}
	return rest.Run(q, out)
}

// finalists gives the best rows of each worker.
type finalists struct {
	*Top
	count int
}

func (f *finalists) Run(q *flow.Query, out flow.Sink) error {
	var keepers flow.PerWorker[keeper]
	defer func() {
		for _, k := range keepers.All() {
			k.memory.Release()
		}
	}()
	err := f.Input.Run(q, func(w *flow.Worker) flow.Consumer {
		return flow.PushFunc(keepers.Get(w, func() *keeper {
			return &keeper{finalists: f, rows: vector.NewRows(f.Columns), memory: q.Memory.Reserve(), contends: f.Cutoff.newPredicate(f.By[0].Column)}
		}).push)
	})
	for _, k := range keepers.All() {
		if err == nil {
			err = q.Emit(k.rows.Batch(), out)
		}
	}
	return err
}

type keeper struct {
	*finalists
	rows   *vector.Rows
	memory memory.Reservation

	contends *cutoffPredicate
	selector vector.Selector
}

func (k *keeper) push(b *vector.Batch) error {
	if rows, _ := k.contends.Select(b); len(rows) < b.Len {
		b = k.selector.Select(b, rows)
	}
	k.rows.Append(b)
	if k.rows.Len >= 2*k.count+vector.BatchSize/2 {
		if err := k.trim(); err != nil {
			return err
		}
	}
	return k.memory.Resize(k.rows.Size())
}

func (k *keeper) trim() error {
	all, first := k.rows.Batch(), k.By[0]
	order, err := sorterFor(all, k.By).Order(all.Len, Serial)
	if err != nil {
		return err
	}
	var selector vector.Selector
	k.rows = vector.NewRows(k.Columns)
	k.rows.Append(selector.Select(all, order[:k.count]))

	k.Cutoff.tighten(k.rows.Cols[first.Column].Vector().Value(k.count - 1))
	return nil
}
