package pgcatalog

import (
	"slices"
	"sync"

	"github.com/penstockdb/penstock/internal/storage/source"
)

// classList is the rows of pg_class.
type classList struct {
	classes []class
	// byName gives the places of the classes that have a name.
	byName func() map[string][]int
}

func (r *reader) classList() *classList {
	return r.sharedClasses.get(r, func() *classList {
		classes := r.listClasses()
		return &classList{classes, sync.OnceValue(func() map[string][]int {
			places := make(map[string][]int, len(classes))
			for i, c := range classes {
				places[c.Head().Name] = append(places[c.Head().Name], i)
			}
			return places
		})}
	})
}

// manyClasses is the size from which pg_class is worth an index.
const manyClasses = 512

// classTable is a large pg_class, which finds its rows by name.
type classTable struct {
	*table
	list *classList
}

const relnameColumn = 1

func (t *classTable) Stats(column int) source.Stats {
	if column == relnameColumn {
		return source.Stats{Distinct: t.Rows()}
	}
	return t.table.Stats(column)
}

func (t *classTable) AvailableIndexes() []source.Index {
	return []source.Index{{Name: "pg_class_relname_nsp_index", Columns: []int{relnameColumn}}}
}

// Lookup gives the whole table for a range of names.
func (t *classTable) Lookup(_ source.Index, ranges []source.KeyRange) source.Table {
	var places []int
	for _, r := range ranges {
		if len(r.Low) == 0 || !slices.Equal(r.Low, r.High) {
			return t.table
		}
		places = append(places, t.list.byName()[r.Low[0].Bytes]...)
	}
	slices.Sort(places)
	places = slices.Compact(places)
	found := rows{len(places), func(name string) func(int) any {
		get := t.rows().column(name)
		if get == nil {
			return nil
		}
		return func(row int) any {
			// The rows share their reader with the whole table's.
			t.mu.Lock()
			defer t.mu.Unlock()
			return get(places[row])
		}
	}}
	return &table{fields: t.fields, constants: t.constants, rows: func() rows { return found }}
}
