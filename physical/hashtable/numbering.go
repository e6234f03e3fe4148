package hashtable

import (
	"github.com/penstockdb/penstock/internal/simd"
	"github.com/penstockdb/penstock/internal/types"
	"github.com/penstockdb/penstock/internal/vector"
)

// numbering gives the strings of a key column small integers: their groups in a table of their own.
type numbering struct {
	table     *Table
	plainRows int
	one, out  vector.Vector
}

// maxNumbered is where two tables stop being cheaper than one.
const maxNumbered = 1 << 16

func newNumbering(t types.Type) *numbering {
	m := &numbering{table: New([]types.Type{t})}
	m.table.hashesStrings = true
	return m
}

// number returns nil for keys that are better hashed as they are.
func (m *numbering) number(key *vector.Vector) *vector.Vector {
	switch {
	case m.table.Len() > maxNumbered:
		return nil
	case key.Dictionary() != nil:
	case key.Constant:
		m.one.SetSlice(key, 0, 1)
		number := m.numberInto(&m.out, &m.one).Words[0]
		m.out.Reset(types.Int8, key.Len)
		vector.Fill(m.out.Words, number)
		return &m.out
	default:
		// A few plain batches among dictionaries, such as a table's newest rows, are not worth a change of tier.
		if m.plainRows += key.Len; m.table.Len() == 0 || m.plainRows > 8*vector.BatchSize {
			return nil
		}
	}
	return m.numberInto(&m.out, key)
}

func (m *numbering) numberInto(out, keys *vector.Vector) *vector.Vector {
	groups, _ := m.table.Insert([]*vector.Vector{keys}, keys.Len)
	return widen(out, groups)
}

func widen(out *vector.Vector, numbers []uint32) *vector.Vector {
	out.Reset(types.Int8, len(numbers))
	simd.Widen(out.Words, numbers, 0)
	return out
}
