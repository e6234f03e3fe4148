package compare

import (
	"cmp"
	"math"
	"strings"

	"github.com/penstockdb/penstock/internal/core/builtin"
	"github.com/penstockdb/penstock/internal/core/simd"
	"github.com/penstockdb/penstock/internal/core/types"
	"github.com/penstockdb/penstock/internal/core/vector"
)

// Comparer applies one comparison to batches, for one worker.
type Comparer struct {
	op builtin.Comparison
	t  types.Type

	left, right *vector.Keyer
	rescaler    vector.Rescaler
	halves      halfSteps
	unpacker    vector.Unpacker
	list        []int64
	rows        []uint32
}

// NewComparer returns a comparer for values of a type.
func NewComparer(op builtin.Comparison, t types.Type) *Comparer {
	c := &Comparer{op: op, t: t}
	if t.IsFloat() || t.Is(types.KindBpchar) || t.Is(types.KindOther) && !t.IsPlain() || t.Collation() != nil {
		c.left, c.right = vector.NewKeyer(t), vector.NewKeyer(t)
	}
	return c
}

// Select returns the rows for which the comparison is true. They are valid until the next call.
func (c *Comparer) Select(a, b *vector.Vector) []uint32 {
	if collation := c.t.TextCollation(); collation != nil && c.op.IsInequality() && a.Dictionary() == nil && !a.Constant {
		return c.selectCollated(collation, a.Flat(), c.right.Keys(b).Flat())
	}
	if c.t.IsArray() && c.selectLists(a, b) {
		return c.rows
	}
	if c.left != nil {
		a, b = c.left.Keys(a), c.right.Keys(b)
	}
	a, b = a.Flat(), b.Flat()
	c.rows = vector.Resize(c.rows, a.Len)
	if c.op.IsStrict() {
		return c.selectValues(c.op, a, b)
	}
	if a.Valid == nil && b.Valid == nil {
		return c.selectValues(c.op-builtin.NotDistinct+builtin.Equal, a, b)
	}
	rows := c.rows[:0]
	for i := range a.Len {
		same := a.IsNull(i) == b.IsNull(i) && (a.IsNull(i) || c.order(a, b, i) == 0)
		if same == (c.op == builtin.NotDistinct) {
			rows = append(rows, uint32(i))
		}
	}
	return rows
}

// selectCollated makes no keys for the texts on the left, since their first letters mostly decide.
func (c *Comparer) selectCollated(collation *types.Collation, texts, keys *vector.Vector) []uint32 {
	c.rows = c.rows[:0]
	for i, s := range texts.Strings {
		if !texts.IsNull(i) && !keys.IsNull(i) && Holds(c.op, collation.CompareToKey(s, keys.Strings[i])) {
			c.rows = append(c.rows, uint32(i))
		}
	}
	return c.rows
}

func (c *Comparer) selectValues(op builtin.Comparison, a, b *vector.Vector) []uint32 {
	var rows []uint32
	if x, y, ok := c.alignWords(a, b); ok {
		rows = selectWords(c.rows, op, x, y, b.Constant)
	} else if (c.t.IsPlain() || c.left != nil) && (op == builtin.Equal || op == builtin.NotEqual) {
		rows = selectEqualStrings(c.rows, a.Strings, b.Strings, op == builtin.Equal, b.Constant)
	} else if c.t.IsPlain() || c.left != nil {
		rows = selectOrderedStrings(c.rows, a.Strings, b.Strings, outcomesOf(op))
	} else {
		n, holds := 0, outcomesOf(op)
		for i := range a.Len {
			if !a.IsNull(i) && !b.IsNull(i) {
				c.rows[n] = uint32(i)
				n += holds.count(c.order(a, b, i))
			}
		}
		return c.rows[:n]
	}
	for _, valid := range []vector.Bitmap{a.Valid, b.Valid} {
		if valid != nil {
			rows = valid.KeepSet(rows)
		}
	}
	return rows
}

func (c *Comparer) order(a, b *vector.Vector, i int) int {
	switch {
	case c.t.Is(types.KindNumeric):
		return a.Decimal(i).Cmp(b.Decimal(i))
	case a.InWords:
		return cmp.Compare(a.Words[i], b.Words[i])
	case c.t.IsPlain() || c.left != nil:
		return strings.Compare(a.Strings[i], b.Strings[i])
	default:
		return types.Compare(c.t, a.Value(i), b.Value(i))
	}
}

// Holds reports whether a comparison is true of two values that are not NULL, given their order.
func Holds(op builtin.Comparison, order int) bool {
	switch op {
	case builtin.Equal, builtin.NotDistinct:
		return order == 0
	case builtin.Less:
		return order < 0
	case builtin.LessEqual:
		return order <= 0
	case builtin.Greater:
		return order > 0
	case builtin.GreaterEqual:
		return order >= 0
	default:
		return order != 0
	}
}

// outcomes has 1 for each of less, equal and greater that makes a comparison true. With it, a loop selects without a branch.
type outcomes [3]int

func outcomesOf(op builtin.Comparison) (o outcomes) {
	for i := range o {
		o[i] = int(types.BoolWord(Holds(op, i-1)))
	}
	return o
}

func (o *outcomes) count(order int) int {
	return o[types.BoolWord(order >= 0)+types.BoolWord(order > 0)]
}

func selectOrderedStrings(dst []uint32, a, b []string, holds outcomes) []uint32 {
	n := 0
	b = b[:len(a)]
	for i, s := range a {
		dst[n] = uint32(i)
		n += holds.count(strings.Compare(s, b[i]))
	}
	return dst[:n]
}

func selectWords(dst []uint32, op builtin.Comparison, a, b []int64, constant bool) []uint32 {
	switch {
	case op == builtin.NotEqual:
		return simd.SelectEqual(dst, a, b, false)
	case constant && len(b) > 0:
		lo, hi := WordRange(op, b[0])
		return simd.SelectRange(dst, a, lo, hi)
	case op == builtin.Equal:
		return simd.SelectEqual(dst, a, b, true)
	case op == builtin.Less || op == builtin.GreaterEqual:
		return simd.SelectLess(dst, a, b, op == builtin.Less)
	default:
		return simd.SelectLess(dst, b, a, op == builtin.Greater)
	}
}

// WordRange returns the words w for which "w op bound" holds, for = and the four inequalities.
// With none, lo is above hi.
func WordRange(op builtin.Comparison, bound int64) (lo, hi int64) {
	switch {
	case op == builtin.Equal:
		return bound, bound
	case op == builtin.LessEqual:
		return math.MinInt64, bound
	case op == builtin.GreaterEqual:
		return bound, math.MaxInt64
	case op == builtin.Less && bound > math.MinInt64:
		return math.MinInt64, bound - 1
	case op == builtin.Greater && bound < math.MaxInt64:
		return bound + 1, math.MaxInt64
	default:
		return math.MaxInt64, math.MinInt64
	}
}

func selectEqualStrings(dst []uint32, a, b []string, want, constant bool) []uint32 {
	n := 0
	b = b[:len(a)]
	if constant && len(b) > 0 && b[0] == "" {
		// The general loop branches on the lengths, which here are as hard to predict as the result.
		for i, s := range a {
			dst[n] = uint32(i)
			n += int(types.BoolWord(s == "" == want))
		}
		return dst[:n]
	}
	for i, s := range a {
		dst[n] = uint32(i)
		n += int(types.BoolWord(s == b[i] == want))
	}
	return dst[:n]
}
