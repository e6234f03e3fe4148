package join

import (
	"slices"

	"github.com/penstockdb/penstock/internal/core/builtin"
	"github.com/penstockdb/penstock/internal/core/lists"
	"github.com/penstockdb/penstock/internal/core/types"
	"github.com/penstockdb/penstock/internal/core/vector"
	"github.com/penstockdb/penstock/logical"
	"github.com/penstockdb/penstock/physical/hashtable"
)

// index finds the build rows that have a key. Once made, it is only read.
type index struct {
	// probeKeys compute the keys of a probe row, and residual is what a candidate must then meet.
	probeKeys, residual []logical.Expr
	path                Path
	table               *hashtable.Table
	// members lists the build rows of each group of the table. It is empty if group i is simply row i.
	members vector.Buckets
	// unique says that a key has one row, or that one is as good as any.
	unique bool
	// sorted is nil unless the members are in an order that bounds can search.
	sorted *sortedMembers
}

// newIndex indexes the build rows that are set in include, or all if that is nil, by the keys of a condition and a path.
// It leaves out those whose NULL key equals nothing.
func (b *built) newIndex(on Condition, path Path, include vector.Bitmap) (*index, error) {
	include, err := b.rowsWhere(path.Indexed, include)
	if err != nil {
		return nil, err
	}
	keys := &vector.Batch{Len: b.rows.Len}
	var keyTypes []types.Type
	var probeKeys []logical.Expr
	for _, key := range allKeys(on, path) {
		v, err := b.compute(key.Right)
		if err != nil {
			return nil, err
		}
		keys.Cols, probeKeys = append(keys.Cols, v), append(probeKeys, key.Left)
		keyTypes = append(keyTypes, keyType(key.Right.Type(), key.Left.Type()))
		if key.Op == builtin.Equal && v.Valid != nil && v.Valid.Count(keys.Len) < keys.Len {
			include = intersection(include, v.Valid, keys.Len)
		}
	}
	if path.Array != nil {
		keyTypes[len(keyTypes)-1] = path.Array.Value.Type().Base()
	}
	var rows []uint32
	if include != nil {
		rows = include.Rows(keys.Len)
	}
	var x *index
	if path.Array != nil && path.Array.InBuild {
		x, err = b.indexItems(keys, keyTypes, rows)
	} else {
		keysOnly := !b.Kind.GivesRight() && !b.BuildIsLeft && len(on.Residual) == 0
		x, err = b.indexRows(keys, keyTypes, rows, keysOnly)
	}
	if err != nil {
		return nil, err
	}
	kept := lists.Filter(on.Residual, func(cond logical.Expr) bool { return cond != path.Replaces })
	x.probeKeys, x.residual, x.path = probeKeys, slices.Concat(path.Residual, kept), path
	return x, nil
}

// allKeys lists the keys of a condition and a path as equalities, with the probe side on the left and an array last.
func allKeys(on Condition, path Path) (keys []*logical.Compare) {
	for _, key := range on.Keys {
		op := builtin.Equal
		if key.NullsEqual {
			op = builtin.NotDistinct
		}
		keys = append(keys, &logical.Compare{Op: op, Left: key.Probe, Right: key.Build})
	}
	keys = append(keys, path.Keys...)
	switch array := path.Array; {
	case array == nil:
		return keys
	case array.InBuild:
		return append(keys, &logical.Compare{Op: builtin.Equal, Left: array.Value, Right: array.Array})
	default:
		return append(keys, &logical.Compare{Op: builtin.Equal, Left: array.Array, Right: array.Value})
	}
}

// indexItems is indexRows for keys of which the last is an array.
func (b *built) indexItems(keys *vector.Batch, keyTypes []types.Type, rows []uint32) (*index, error) {
	entries, rowOf, err := b.expand(keys, rows)
	if err != nil {
		return nil, err
	}
	x, err := b.indexRows(entries, keyTypes, nil, false)
	if err != nil {
		return nil, err
	}
	x.listMembers()
	vector.Gather(x.members.Rows, rowOf, x.members.Rows)
	// An array that has an item twice still matches once.
	x.keepMembers(slices.Compact)
	return x, nil
}

// indexRows indexes some rows of flat keys, or all if rows is nil. With keysOnly it lists no members, for a join that asks only
// whether a key is there.
func (b *built) indexRows(keys *vector.Batch, keyTypes []types.Type, rows []uint32, keysOnly bool) (*index, error) {
	n := keys.Len
	if rows != nil {
		n = len(rows)
	}
	if len(keyTypes) == 1 && isPlainWord(keyTypes[0]) && rows == nil {
		if x, err := b.rankedIndex(keyTypes[0], keys.Cols[0], n, keysOnly); x != nil || err != nil {
			return x, err
		}
	}
	picked := new(vector.Slicer).Slice(keys, 0, n)
	if rows != nil {
		picked = new(vector.Selector).Select(keys, rows)
	}
	table, groupOf, err := hashtable.Build(keyTypes, picked, b.runner(n))
	if err != nil {
		return nil, err
	}
	defer vector.PooledRows.Give(groupOf)
	x := &index{table: table, unique: groupOf == nil || keysOnly}
	if !x.unique {
		err = x.members.FillInTasks(groupOf, table.Len(), b.runner(n))
	}
	if rows != nil && err == nil && !keysOnly {
		x.listMembers()
		vector.Gather(x.members.Rows, rows, x.members.Rows)
	}
	return x, err
}

// runner returns what runs the tasks of indexing n rows.
func (b *built) runner(n int) vector.Runner {
	if n <= vector.ChunkRows {
		return vector.Serial
	}
	return b.q.Tasks
}

func (x *index) release() {
	x.table.Release()
	x.members.Release()
}

// listMembers fills in the members of an index whose rows are their own groups.
func (x *index) listMembers() {
	if x.members.Starts == nil {
		x.members = vector.Buckets{Starts: firstRows(x.table.Len() + 1), Rows: firstRows(x.table.Len())}
	}
}

// keepMembers replaces the rows of each group by those that keep returns, which may reuse their memory.
func (x *index) keepMembers(keep func(rows []uint32) []uint32) {
	starts, n := x.members.Starts, 0
	for group := range len(starts) - 1 {
		kept := keep(x.members.Of(group))
		starts[group] = uint32(n)
		n += copy(x.members.Rows[n:], kept)
	}
	starts[len(starts)-1], x.members.Rows = uint32(n), x.members.Rows[:n]
}

// typicalGroup is the mean, over the rows, of the size of each one's group.
func (x *index) typicalGroup() float64 {
	if x.unique {
		return 1
	}
	squares := 0.0
	for group := range x.table.Len() {
		size := float64(len(x.members.Of(group)))
		squares += size * size
	}
	return squares / float64(len(x.members.Rows))
}

// firstRows returns the rows from 0 to n-1.
func firstRows(n int) []uint32 {
	rows := make([]uint32, n)
	for i := range rows {
		rows[i] = uint32(i)
	}
	return rows
}

// gathered returns some rows of a flat vector as another.
func gathered(v *vector.Vector, rows []uint32) *vector.Vector {
	picked := new(vector.Vector)
	picked.SetIndirect(v, rows)
	return picked.Detach()
}

func isPlainWord(t types.Type) bool { return t.InWord() && t.IsPlain() }

// rankedIndex indexes the first n keys, unless they lie too far apart or one is NULL.
func (b *built) rankedIndex(t types.Type, keys *vector.Vector, n int, keysOnly bool) (*index, error) {
	if keys.Valid != nil && keys.Valid.Count(n) < n {
		return nil, nil
	}
	table, sorted := hashtable.NewRanked(t, keys.Words[:n])
	if table == nil {
		return nil, nil
	}
	x := &index{table: table, unique: table.Len() == n || keysOnly}
	if sorted || keysOnly {
		if !x.unique {
			x.members.FillSorted(keys.Words[:n], table.Len())
		}
		return x, nil
	}
	groupOf := vector.PooledRows.Take(n)
	defer vector.PooledRows.Give(groupOf)
	err := b.runner(n).Chunks(n, func(from, to int) { table.Ranks(groupOf[from:to], keys.Words[from:to]) })
	if err != nil {
		return nil, err
	}
	return x, x.members.FillInTasks(groupOf, table.Len(), b.runner(n))
}

// intersection returns a new bitmap of the rows set in both. A nil a has all set.
func intersection(a, b vector.Bitmap, n int) vector.Bitmap {
	both := make(vector.Bitmap, vector.BitmapWords(n))
	both.CopyFrom(0, a, 0, n)
	both.And(b)
	return both
}
