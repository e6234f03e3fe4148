package eval

import (
	"github.com/penstockdb/penstock/internal/core/builtin"
	"github.com/penstockdb/penstock/internal/core/lists"
	"github.com/penstockdb/penstock/internal/core/types"
	"github.com/penstockdb/penstock/internal/core/vector"
	"github.com/penstockdb/penstock/logical"
)

// quantifier computes ANY and ALL. It pairs each row with the items of its array, and tests the pairs a batch at a time.
type quantifier struct {
	test *Projection
	// decisive is the result of a test that settles its row: true for ANY, and false for ALL.
	decisive int64

	unpacker vector.Unpacker
	// rows and items are the pairs that are yet to be tested.
	rows, items []uint32
	pairs       vector.Batch
	out         vector.Vector
}

func quantifiedOperation(env *builtin.Env, e *logical.Quantified) operation {
	left, item := &logical.Column{ID: 1, T: e.Left.Type()}, &logical.Column{ID: 2, T: e.Array.Type().Elem()}
	test := &logical.Call{Fn: e.Op, Args: []logical.Expr{left, item}, T: types.Bool}
	switch e.Left.(type) {
	case *logical.Const, *logical.Parameter:
		// Against a constant, items from a dictionary are tested once for each entry.
		test.Args[0] = e.Left
	}
	q := &quantifier{
		test:     NewProjection(env, []logical.Expr{test}, LayoutOf([]*logical.Column{left, item})),
		decisive: types.BoolWord(!e.All),
		pairs:    vector.Batch{Cols: []*vector.Vector{new(vector.Vector), new(vector.Vector)}},
	}
	isIn := e.Op.Compare == builtin.Equal && !e.All || e.Op.Compare == builtin.NotEqual && e.All
	if isIn && (left.T.SameBase(item.T) || left.T.IsInteger() && item.T.IsInteger()) {
		return (&repeatedArray{pairwise: q.run, left: left, negated: e.All}).run
	}
	if terms := termsOf(e, left); terms != nil {
		test := NewProjection(env, []logical.Expr{terms}, LayoutOf([]*logical.Column{left}))
		return func(n int, args []*vector.Vector) (*vector.Vector, error) {
			tested, err := test.Eval(&vector.Batch{Cols: args[:1], Len: n})
			if err != nil {
				return nil, err
			}
			return tested.Cols[0], nil
		}
	}
	return q.run
}

// maxTerms is the longest constant array for which each item gets a test of its own.
const maxTerms = 1000

// termsOf spells out a test against a constant array as an OR or an AND, or returns nil. Each term then has a constant
// operand, so that LIKE ANY compiles each pattern once and searches a whole batch for it.
func termsOf(e *logical.Quantified, left *logical.Column) logical.Expr {
	array, ok := e.Array.(*logical.Const)
	if !ok || array.Value.Null {
		return nil
	}
	items := array.Value.Array().Items
	if len(items) == 0 || len(items) > maxTerms {
		return nil
	}
	terms := lists.Map(items, func(item types.Value) logical.Expr {
		return &logical.Call{Fn: e.Op, Args: []logical.Expr{left, &logical.Const{T: array.T.Elem(), Value: item}}, T: types.Bool}
	})
	if e.All {
		return &logical.And{Terms: terms}
	}
	return &logical.Or{Terms: terms}
}

func (q *quantifier) run(n int, args []*vector.Vector) (*vector.Vector, error) {
	arrays, entries := q.unpacker.Open(args[1])
	q.out.Reset(types.Bool, n)
	q.out.AddNulls(args[1].Valid)
	vector.Fill(q.out.Words, 1-q.decisive)
	q.rows, q.items = q.rows[:0], q.items[:0]
	for row, entry := range entries {
		from, to := arrays.Span(entry)
		if args[1].IsNull(row) {
			continue
		}
		for item := from; item < to; item++ {
			q.rows, q.items = append(q.rows, uint32(row)), append(q.items, uint32(item))
			if len(q.rows) < vector.BatchSize {
				continue
			}
			if err := q.testPairs(args, arrays.Items()); err != nil {
				return nil, err
			}
		}
	}
	return &q.out, q.testPairs(args, arrays.Items())
}

func (q *quantifier) testPairs(args []*vector.Vector, items *vector.Vector) error {
	if len(q.rows) == 0 {
		return nil
	}
	q.pairs.Len = len(q.rows)
	q.pairs.Cols[0].SetIndirect(args[0], q.rows)
	q.pairs.Cols[1].SetRows(items, q.items)
	q.pairs.Cols[1].Type = args[1].Type.Elem()
	tested, err := q.test.Eval(&q.pairs)
	if err != nil {
		return err
	}
	results, out := tested.Cols[0].Flat(), &q.out
	for i, row := range q.rows {
		switch {
		case results.Words[i] != q.decisive && !results.IsNull(i), out.Words[row] == q.decisive:
		case results.IsNull(i):
			out.SetNull(int(row))
		default:
			out.Words[row] = q.decisive
			if out.Valid != nil {
				out.Valid.Set(int(row))
			}
		}
	}
	q.rows, q.items = q.rows[:0], q.items[:0]
	return q.test.env.Err()
}
