package catalog

import (
	"slices"
	"strings"

	"github.com/penstockdb/penstock/internal/sqlerr"
	"github.com/penstockdb/penstock/internal/store"
	"github.com/penstockdb/penstock/internal/types"
	"github.com/penstockdb/penstock/internal/vector"
)

// RowError is a constraint that one of a statement's new rows breaks.
type RowError struct {
	// Row counts the new rows from 0.
	Row int64
	Err error
}

func (e *RowError) Error() string { return e.Err.Error() }
func (e *RowError) Unwrap() error { return e.Err }

// blame returns the RowError of the first row of some segments that passes a test, or nil.
func blame(rows *store.Table, first, end int, columns []int, test func(b *vector.Batch, row int) bool, describe func([]types.Value) error) error {
	passed := 0
	return rows.Slice(first, end).Each(columns, func(b *vector.Batch) error {
		for row := range b.Len {
			if test(b, row) {
				return &RowError{int64(rows.Slice(0, first).Count() + passed + row), describe(b.Row(row))}
			}
		}
		passed += b.Len
		return nil
	})
}

// maxKeyBytes bounds the memory of a check. The keys of more rows are checked in several passes.
const maxKeyBytes = 256 << 20

// checkUnique looks for the keys of the added rows among themselves, the other rows, and the rivals'.
func checkUnique(c *Change, index *Index, rest *store.Version, rivals []rival) (*rival, error) {
	layout, columns := c.Table.Layout(), c.Table.Ordinals(index.Columns)
	added := store.TableOf(layout, c.Added...)
	describe := func(key []types.Value) error { return c.duplicate(index, key) }
	for first, end := 0, 0; first < len(c.Added); first = end {
		keys, err := distinctKeys(added, &end, columns, index, describe)
		if err != nil {
			return nil, err
		}
		matches, blocker, err := match(&store.Table{Version: rest, Layout: layout}, columns, keys, rivals, false)
		switch {
		case blocker != nil || err != nil:
			return blocker, err
		case len(matches) > 0 && c.Seen != nil && c.Seen.Predates(matches[0].Row):
			return nil, errStale
		case len(matches) > 0:
			key := slices.MinFunc(matches, func(a, b Match) int { return a.Key - b.Key }).Key
			return nil, blameKey(added, first, columns, keys, key, describe)
		case end < len(c.Added):
			rest = rest.Extended(c.Added[first:end])
		}
	}
	return nil, nil
}

// distinctKeys collects the keys of the segments from *next on, up to maxKeyBytes, and fails if one repeats.
func distinctKeys(rows *store.Table, next *int, columns []int, index *Index, describe func([]types.Value) error) (*store.KeySet, error) {
	keys := &store.KeySet{NullsEqual: index.NullsNotDistinct}
	repeats := func(b *vector.Batch, row int) bool {
		number, isNew := keys.Add(b.Cols, row)
		return number >= 0 && !isNew
	}
	for ; *next < rows.Segments() && keys.Size() < maxKeyBytes; *next++ {
		if err := blame(rows, *next, *next+1, columns, repeats, describe); err != nil {
			return nil, err
		}
	}
	return keys, nil
}

// blameKey is blame for the first row, from a segment on, that has a certain key.
func blameKey(rows *store.Table, first int, columns []int, keys *store.KeySet, key int, describe func([]types.Value) error) error {
	return blame(rows, first, rows.Segments(), columns, func(b *vector.Batch, row int) bool { return keys.Number(b.Cols, row) == key }, describe)
}

func (c *Change) duplicate(index *Index, key []types.Value) error {
	return sqlerr.New(sqlerr.UniqueViolation, `duplicate key value violates unique constraint "%s"`, index.Name).
		WithDetail("Key %s already exists.", c.Table.DescribeKey(index.Columns, key, c.Settings))
}

// CheckUnique fails if two rows of a table have one key in a unique index. The table must be locked Exclusive.
func (tx *Tx) CheckUnique(r *Relation, index *Index, settings *types.Settings) error {
	table, columns := tx.Snapshot().StoredRows(r), r.Ordinals(index.Columns)
	describe := func(key []types.Value) error {
		return sqlerr.New(sqlerr.UniqueViolation, `could not create unique index "%s"`, index.Name).
			WithDetail("Key %s is duplicated.", r.DescribeKey(index.Columns, key, settings))
	}
	for first, end := 0, 0; first < table.Segments() && tx.ctx.Err() == nil; first = end {
		keys, err := distinctKeys(table, &end, columns, index, describe)
		if err != nil {
			return err
		}
		matches, _, err := match(table.Slice(0, first), columns, keys, nil, false)
		if err != nil {
			return err
		}
		if len(matches) > 0 {
			return blameKey(table, first, columns, keys, matches[0].Key, describe)
		}
	}
	return tx.ctx.Err()
}

// DescribeKey shows columns, given by Number, and their values as errors do: (a, b)=(1, 2).
func (r *Relation) DescribeKey(numbers []int, key []types.Value, settings *types.Settings) string {
	names, values := make([]string, len(key)), make([]string, len(key))
	for i, ordinal := range r.Ordinals(numbers) {
		if names[i], values[i] = r.Columns[ordinal].Name, "null"; !key[i].Null {
			values[i] = types.Format(r.Columns[ordinal].Type, key[i], settings)
		}
	}
	return "(" + strings.Join(names, ", ") + ")=(" + strings.Join(values, ", ") + ")"
}
