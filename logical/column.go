// Package logical holds query plans: what to compute, not how.
//
// Nodes and expressions are immutable, so a rewrite builds new ones and shares the rest. Columns are
// known by ID, never by name or position.
package logical

import (
	"iter"
	"math/bits"
	"slices"

	"github.com/penstockdb/penstock/internal/types"
)

// ColID identifies a column within one statement.
type ColID int32

// Column is a column that exactly one node defines. As an expression it is that column's value.
type Column struct {
	ID ColID
	// Name is only for showing plans.
	Name string
	T    types.Type
}

// IDs hands out the identities of one statement.
type IDs struct{ last ColID }

// NewColumn returns a column that no node defines yet.
func (ids *IDs) NewColumn(name string, t types.Type) *Column {
	ids.last++
	return &Column{ID: ids.last, Name: name, T: t}
}

// NewRelation returns the identity of a shared or recursive relation.
func (ids *IDs) NewRelation() RelationID {
	ids.last++
	return RelationID(ids.last)
}

// TypesOf returns the columns' types.
func TypesOf(cols []*Column) []types.Type {
	ts := make([]types.Type, len(cols))
	for i, c := range cols {
		ts[i] = c.T
	}
	return ts
}

// ColSet is an immutable set of columns. The zero value is empty.
type ColSet struct{ words []uint64 }

// SetOf returns the set of the given columns.
func SetOf(cols ...*Column) ColSet { return ColSet{}.With(cols...) }

// With returns s and the given columns.
func (s ColSet) With(cols ...*Column) ColSet {
	words := slices.Clone(s.words)
	for _, c := range cols {
		for int(c.ID>>6) >= len(words) {
			words = append(words, 0)
		}
		words[c.ID>>6] |= 1 << (c.ID & 63)
	}
	return ColSet{words}
}

// Has reports whether the column is in s.
func (s ColSet) Has(c *Column) bool { return s.word(int(c.ID>>6))>>(c.ID&63)&1 != 0 }

func (s ColSet) word(i int) uint64 {
	if i < len(s.words) {
		return s.words[i]
	}
	return 0
}

// Len is the number of columns in s.
func (s ColSet) Len() (n int) {
	for _, w := range s.words {
		n += bits.OnesCount64(w)
	}
	return n
}

// IsEmpty reports whether s has no column.
func (s ColSet) IsEmpty() bool { return s.SubsetOf(ColSet{}) }

// SubsetOf reports whether every column of s is in t.
func (s ColSet) SubsetOf(t ColSet) bool {
	for i, w := range s.words {
		if w&^t.word(i) != 0 {
			return false
		}
	}
	return true
}

// Intersects reports whether s and t share a column.
func (s ColSet) Intersects(t ColSet) bool {
	for i, w := range s.words {
		if w&t.word(i) != 0 {
			return true
		}
	}
	return false
}

// Equal reports whether s and t have the same columns.
func (s ColSet) Equal(t ColSet) bool { return s.SubsetOf(t) && t.SubsetOf(s) }

// Union returns the columns in s or t.
func (s ColSet) Union(t ColSet) ColSet {
	if t.SubsetOf(s) {
		return s
	}
	return s.combine(t, max(len(s.words), len(t.words)), func(a, b uint64) uint64 { return a | b })
}

// Intersect returns the columns in both s and t.
func (s ColSet) Intersect(t ColSet) ColSet {
	return s.combine(t, len(s.words), func(a, b uint64) uint64 { return a & b })
}

// Minus returns the columns in s and not in t.
func (s ColSet) Minus(t ColSet) ColSet {
	return s.combine(t, len(s.words), func(a, b uint64) uint64 { return a &^ b })
}

func (s ColSet) combine(t ColSet, n int, op func(a, b uint64) uint64) ColSet {
	words := make([]uint64, n)
	for i := range words {
		words[i] = op(s.word(i), t.word(i))
	}
	return ColSet{words}
}

// All yields the IDs in s, in ascending order.
func (s ColSet) All() iter.Seq[ColID] {
	return func(yield func(ColID) bool) {
		for i, w := range s.words {
			for ; w != 0; w &= w - 1 {
				if !yield(ColID(i<<6 + bits.TrailingZeros64(w))) {
					return
				}
			}
		}
	}
}

// Pick returns those of cols that are in s, in their order.
func (s ColSet) Pick(cols []*Column) []*Column {
	return slices.DeleteFunc(slices.Clone(cols), func(c *Column) bool { return !s.Has(c) })
}
