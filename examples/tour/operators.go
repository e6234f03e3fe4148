package main

import (
	"context"
	"database/sql"
	"strings"

	"github.com/penstockdb/penstock/udf"
	"github.com/penstockdb/penstock/udf/std"
)

// A map. sql.Null lets it see NULLs, so that a person without an income still gets initials.

type person struct {
	Name             sql.Null[string]
	Income, Expenses sql.Null[int64]
}

type account struct {
	Name    sql.Null[string] // rewrites the column that person.Name reads
	Balance sql.Null[int64]  // is added
}

func balance(p person) (account, error) {
	a := account{Name: p.Name}
	a.Name.V = std.Initials(p.Name.V)
	if p.Income.Valid && p.Expenses.Valid {
		a.Balance = sql.Null[int64]{V: p.Income.V - p.Expenses.V, Valid: true}
		if a.Balance.V < p.Income.V != (p.Expenses.V > 0) {
			return a, udf.Errorf("22003", "bigint out of range")
		}
	}
	return a, nil
}

// A flat map. Its field is plain, so a row with a NULL there gives no row.

type (
	passage struct{ Text string }
	word    struct{ Word string }
)

func words(p passage, emit func(word) bool) error {
	for w := range strings.FieldsSeq(p.Text) {
		emit(word{w})
	}
	return nil
}

// A filter. Integers and numerics widen to float8.

type amount struct{ Value float64 }

func positive(a amount) (bool, error) { return a.Value > 0, nil }

// A table operator, which gives every column itself.

type numbering struct {
	T       udf.Input
	OrderBy []udf.Column
}

func (n *numbering) Bind(s *udf.Schema) error {
	s.Sort(n.T, n.OrderBy...)
	s.Add("n", udf.TypeOf[int64]())
	return nil
}

func (n *numbering) number(_ context.Context, out *udf.Output) error {
	var count int64
	for row := range n.T.Rows() {
		count++
		out.Row(append(row, count)...)
	}
	return nil
}
