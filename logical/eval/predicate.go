package eval

import (
	"math"

	"github.com/penstockdb/penstock/internal/core/builtin"
	"github.com/penstockdb/penstock/internal/core/builtin/compare"
	"github.com/penstockdb/penstock/internal/core/simd"
	"github.com/penstockdb/penstock/internal/core/types"
	"github.com/penstockdb/penstock/internal/core/vector"
	"github.com/penstockdb/penstock/logical"
)

// Predicate picks rows of a batch.
type Predicate interface {
	// Select returns the rows that pass, ascending and valid until the next call.
	Select(b *vector.Batch) ([]uint32, error)
}

func newPredicate(env *builtin.Env, e logical.Expr, layout Layout) Predicate {
	// Strings are compared once for each dictionary entry, which only a projection does.
	if c, ok := e.(*logical.Compare); ok && (c.Left.Type().InWord() || c.Left.Type().Is(types.KindNumeric)) {
		return &comparePredicate{NewProjection(env, c.Operands(), layout), compare.NewComparer(c.Op, c.Left.Type())}
	}
	if test, ok := e.(*logical.IsNull); ok {
		return &nullPredicate{operand: NewProjection(env, test.Operands(), layout), wantsNulls: true}
	}
	if not, ok := e.(*logical.Not); ok {
		if test, ok := not.Arg.(*logical.IsNull); ok {
			return &nullPredicate{operand: NewProjection(env, test.Operands(), layout)}
		}
	}
	return &truthPredicate{projection: NewProjection(env, []logical.Expr{e}, layout)}
}

// truthPredicate keeps the rows for which any boolean expression is true.
type truthPredicate struct {
	projection *Projection
	rows       []uint32
}

func (p *truthPredicate) Select(b *vector.Batch) ([]uint32, error) {
	out, err := p.projection.Eval(b)
	if err != nil {
		return nil, err
	}
	p.rows = vector.Resize(p.rows, b.Len)
	return selectRange(p.rows, out.Cols[0], 1, 1), nil
}

func selectRange(dst []uint32, v *vector.Vector, lo, hi int64) []uint32 {
	rows := simd.SelectRange(dst, v.Flat().Words, lo, hi)
	if v.Valid != nil {
		return v.Valid.KeepSet(rows)
	}
	return rows
}

// nullPredicate is IS NULL or IS NOT NULL, straight from the validity bitmap.
type nullPredicate struct {
	operand    *Projection
	wantsNulls bool
	rejected   vector.Bitmap
	rows       []uint32
}

func (p *nullPredicate) Select(b *vector.Batch) ([]uint32, error) {
	operand, err := p.operand.Eval(b)
	if err != nil {
		return nil, err
	}
	p.rejected = vector.Resize(p.rejected, vector.BitmapWords(b.Len))
	p.rejected.SetAll()
	if v := operand.Cols[0]; v.MayHaveNulls() {
		copy(p.rejected, v.Validity())
	}
	if !p.wantsNulls {
		p.rejected.Invert()
	}
	p.rows = vector.Resize(p.rows, b.Len)
	return simd.SelectClear(p.rows, p.rejected, 0), nil
}

type comparePredicate struct {
	operands *Projection
	comparer *compare.Comparer
}

func (p *comparePredicate) Select(b *vector.Batch) ([]uint32, error) {
	operands, err := p.operands.Eval(b)
	if err != nil {
		return nil, err
	}
	return p.comparer.Select(operands.Cols[0], operands.Cols[1]), nil
}

// Bound is a condition of the form column op constant, for = and the four inequalities.
type Bound struct {
	Col   *logical.Column
	Op    builtin.Comparison
	Value types.Value
}

// AsBound recognizes a bound, written either way round.
func AsBound(e logical.Expr) (Bound, bool) {
	c, ok := e.(*logical.Compare)
	if !ok || !c.Op.IsStrict() || c.Op == builtin.NotEqual {
		return Bound{}, false
	}
	left, right, op := c.Left, c.Right, c.Op
	if asConst(left) != nil {
		left, right, op = right, left, op.Swapped()
	}
	col, isColumn := left.(*logical.Column)
	constant := asConst(right)
	if !isColumn || constant == nil || constant.Value.Null {
		return Bound{}, false
	}
	return Bound{col, op, constant.Value}, true
}

func asConst(e logical.Expr) *logical.Const {
	if p, ok := e.(*logical.Parameter); ok {
		return p.Const()
	}
	c, _ := e.(*logical.Const)
	return c
}

// rangePredicate tests all the bounds on one column in a single pass over its words.
type rangePredicate struct {
	position int
	bounds   []Bound
	// general serves a numeric column whose batch is not in words, or has a smaller scale than a bound.
	general *Filter
	rows    []uint32
}

func isRangeType(t types.Type) bool { return t.InWord() && t.IsPlain() || t.Is(types.KindNumeric) }

func (p *rangePredicate) Select(b *vector.Batch) ([]uint32, error) {
	v := b.Cols[p.position]
	lo, hi := int64(math.MinInt64), int64(math.MaxInt64)
	for _, bound := range p.bounds {
		word, ok := bound.Value.Word, v.InWords
		if ok && v.Type.Kind == types.KindNumeric {
			d := bound.Value.Decimal()
			word, ok = d.Round(v.Scale).Small()
			ok = ok && d.Scale() <= v.Scale
		}
		if !ok {
			return p.general.Select(b)
		}
		from, to := compare.WordRange(bound.Op, word)
		lo, hi = max(lo, from), min(hi, to)
	}
	p.rows = vector.Resize(p.rows, b.Len)
	return selectRange(p.rows, v, lo, hi), nil
}
