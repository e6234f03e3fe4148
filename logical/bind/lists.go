package bind

import "github.com/penstockdb/penstock/logical"

func mapped[T, U any](s []T, f func(T) U) []U {
	results := make([]U, len(s))
	for i, element := range s {
		results[i] = f(element)
	}
	return results
}

// tryEach is mapped for a function that may fail.
func tryEach[T, U any](s []T, f func(T) (U, error)) ([]U, error) {
	results := make([]U, len(s))
	for i, element := range s {
		var err error
		if results[i], err = f(element); err != nil {
			return nil, err
		}
	}
	return results, nil
}

func ordinals(n int) []int {
	all := make([]int, n)
	for i := range all {
		all[i] = i
	}
	return all
}

func columnsOf(items []logical.Item) []*logical.Column {
	return mapped(items, func(item logical.Item) *logical.Column { return item.Col })
}

func asExprs(cols []*logical.Column) []logical.Expr {
	return mapped(cols, func(c *logical.Column) logical.Expr { return c })
}
