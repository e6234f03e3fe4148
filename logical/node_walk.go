package logical

// MapInputs applies f to the inputs of n. It returns n itself if none changes.
func MapInputs(n Node, f func(Node) Node) Node {
	if inputs, changed := mapSlice(n.Inputs(), f); changed {
		return n.WithInputs(inputs)
	}
	return n
}

// ExprsOf returns the node's own expressions.
func ExprsOf(n Node) []Expr {
	var exprs []Expr
	n.MapExprs(func(e Expr) Expr {
		exprs = append(exprs, e)
		return e
	})
	return exprs
}

// OutputSet returns the node's columns as a set.
func OutputSet(n Node) ColSet { return SetOf(n.Output()...) }

func mapEach[T, U any](s []T, f func(T) U) []U {
	if s == nil {
		return nil
	}
	mapped := make([]U, len(s))
	for i, element := range s {
		mapped[i] = f(element)
	}
	return mapped
}

func mapItems(items []Item, f func(Expr) Expr) []Item {
	return mapEach(items, func(i Item) Item { return Item{i.Col, f(i.Expr)} })
}

func mapColumns(cols []*Column, f func(Expr) Expr) []*Column {
	return mapEach(cols, func(c *Column) *Column { return f(c).(*Column) })
}

func mapSortKeys(keys []SortKey, f func(Expr) Expr) []SortKey {
	return mapEach(keys, func(k SortKey) SortKey { return SortKey{f(k.Col).(*Column), k.Order} })
}

func mapOptional(e Expr, f func(Expr) Expr) Expr {
	if e == nil {
		return nil
	}
	return f(e)
}

func itemColumns(items []Item) []*Column {
	return mapEach(items, func(i Item) *Column { return i.Col })
}

func optional(c *Column) []*Column {
	if c == nil {
		return nil
	}
	return []*Column{c}
}
