package main

import (
	"context"
	"iter"
	"slices"

	"github.com/penstockdb/penstock/udf"
)

// comparison is a table operator with two inputs, an output of its own, and an Optimize hook.
type comparison struct {
	Old, New udf.Input
	Key      udf.Column `help:"the column that identifies a row in both tables"`

	// inNew has, for each column of Old, the same column of New.
	inNew []udf.Column
}

func (c *comparison) Bind(s *udf.Schema) error {
	for _, old := range c.Old.Columns {
		same, err := c.New.Column(old.Name)
		if err != nil {
			return err
		}
		if !same.Type.Is(old.Type) {
			return udf.Errorf("42804", "column %q is of type %s in old and %s in new", old.Name, old.Type, same.Type)
		}
		if old.Index != c.Key.Index {
			s.Drop(old)
		}
		c.inNew = append(c.inNew, same)
	}
	for _, column := range c.New.Columns {
		if _, err := c.Old.Column(column.Name); err != nil {
			return err
		}
	}
	if newKey := c.inNew[c.Key.Index]; newKey.Type.String() != c.Key.Type.String() {
		s.Rewrite(c.Key, c.Key.Type.Base())
	}
	s.Sort(c.Old, c.Key)
	s.Sort(c.New, c.inNew[c.Key.Index])
	s.Add("change", udf.TypeOf[string]())
	return nil
}

// Optimize sends a comparison of the key to both inputs, so that only those rows are sorted and compared.
// Any other filter might tell equal keys apart, such as 1.0 and 1.00.
func (c *comparison) Optimize(step udf.Step) udf.Decision {
	if step.Filter == nil || step.Filter.Op == "" || step.Filter.Op == "LIKE" {
		return udf.Append
	}
	return udf.ForwardUnless(step, "change")
}

// compare walks the two sorted inputs in step. A NULL key matches nothing.
func (c *comparison) compare(_ context.Context, out *udf.Output) error {
	var comparers []func(a, b any) int
	for _, column := range c.Old.Columns {
		comparers = append(comparers, column.Type.Base().Comparer())
	}
	oldKey, newKey := c.Key.Index, c.inNew[c.Key.Index].Index
	nextNew, stop := iter.Pull(c.New.Rows())
	defer stop()
	added, more := nextNew()
	for old := range c.Old.Rows() {
		for ; more && comparers[oldKey](added[newKey], old[oldKey]) < 0; added, more = nextNew() {
			out.Row(added[newKey], "added")
		}
		if !more || old[oldKey] == nil || comparers[oldKey](added[newKey], old[oldKey]) > 0 {
			out.Row(old[oldKey], "removed")
			continue
		}
		if slices.ContainsFunc(c.Old.Columns, func(column udf.Column) bool {
			return comparers[column.Index](old[column.Index], added[c.inNew[column.Index].Index]) != 0
		}) {
			out.Row(old[oldKey], "changed")
		}
		added, more = nextNew()
	}
	for ; more; added, more = nextNew() {
		out.Row(added[newKey], "added")
	}
	return nil
}
