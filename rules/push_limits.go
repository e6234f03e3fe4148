package rules

import (
	"math"

	"github.com/penstockdb/penstock/logical"
)

const noLimit = math.MaxInt64

// constantLimit returns the count and offset of a Limit, if they are valid constants and it keeps no ties.
func constantLimit(n *logical.Limit) (count, offset int64, ok bool) {
	value := func(e logical.Expr, ifNull int64) int64 {
		switch c, ok := e.(*logical.Const); {
		case !ok:
			return -1
		case c.Value.Null:
			return ifNull
		default:
			return c.Value.Word
		}
	}
	count, offset = value(n.Count, noLimit), value(n.Offset, 0)
	return count, offset, count >= 0 && offset >= 0 && len(n.Ties) == 0
}

// topN is a LIMIT, together with the ORDER BY below it if there is one.
type topN struct {
	count, offset int64
	keys          []logical.SortKey
}

func (t topN) over(n logical.Node) logical.Node {
	if len(t.keys) > 0 {
		n = &logical.Sort{Input: n, Keys: t.keys}
	}
	return &logical.Limit{Input: n, Count: bigint(t.count), Offset: bigint(t.offset)}
}

// withSkipped is the limit that also keeps the rows that t skips.
func (t topN) withSkipped() topN { return topN{t.count + t.offset, 0, t.keys} }

// pushLimits moves a LIMIT, or an ORDER BY with a LIMIT, below the work that it makes needless.
//
//	Limit(Sort(Project(t)))   → Project(Limit(Sort(t))), if the projection computes no sort key
//	Limit(LeftJoin(a, b))     → Limit(LeftJoin(Limit(a), b))
//	Limit(Union(a, b))        → Limit(Union(Limit(a), Limit(b)))
//
// Not below a filter, an inner join or a window, which decide from the rows that it would drop.
func pushLimits(o *optimizer, n *logical.Limit) logical.Node {
	count, offset, ok := constantLimit(n)
	if !ok || count > noLimit/2 || offset > noLimit/2 {
		return n
	}
	t, input := topN{count: count, offset: offset}, n.Input
	if sort, ok := input.(*logical.Sort); ok {
		t.keys, input = sort.Keys, sort.Input
	}
	return o.limited(input, t)
}

// limited returns the rows of n that t keeps, with t as low as it may go.
func (o *optimizer) limited(n logical.Node, t topN) logical.Node {
	keys := logical.SetOf(sortColumns(t.keys)...)
	switch n := n.(type) {
	case *logical.Project:
		return o.limitedProject(n, t, keys)
	case *logical.Operator:
		return o.limitedOperator(n, t, keys)
	case *logical.With:
		return n.WithInputs([]logical.Node{n.Def, o.limited(n.Body, t)})
	case *logical.Sort:
		if len(t.keys) == 0 {
			return o.limited(n.Input, topN{t.count, t.offset, n.Keys})
		}
	case *logical.Limit:
		if count, offset, ok := constantLimit(n); ok && len(t.keys) == 0 && offset <= noLimit/2 {
			return topN{max(min(t.count, count-t.offset), 0), offset + t.offset, nil}.over(n.Input)
		}
	case *logical.Union:
		o.fired("each branch of %s gives at most %d rows", n, t.withSkipped().count)
		branches := make([]logical.Node, len(n.Branches))
		for b, branch := range n.Branches {
			own := t.withSkipped()
			own.keys = mapped(t.keys, func(key logical.SortKey) logical.SortKey {
				return logical.SortKey{Col: n.From[b][logical.IndexOf(n.Cols, key.Col)], Order: key.Order}
			})
			branches[b] = o.limited(branch, own)
		}
		return t.over(n.WithInputs(branches))
	case *logical.Join:
		if keepsLeft(n.Kind) && keys.SubsetOf(o.Output(n.Left)) && !logical.HasVolatile(n) {
			o.fired("%s needs at most %d left rows", n, t.withSkipped().count)
			return t.over(rejoined(n, o.limited(n.Left, t.withSkipped()), n.Right, n.On))
		}
		o.declined("the limit stays above %s, which may drop rows or gives a sort key", n)
	case *logical.Filter, *logical.Aggregate, *logical.Window, *logical.Unnest, *logical.Fence:
		o.declined("the limit stays above %s, which needs more rows than it gives", n)
	}
	return t.over(n)
}

func (o *optimizer) limitedProject(n *logical.Project, t topN, keys logical.ColSet) logical.Node {
	if logical.HasVolatile(n) {
		o.declined("the limit stays above %s, which is volatile", n)
		return t.over(n)
	}
	early, late := partition(computed(n.Items), func(item logical.Item) bool { return keys.Has(item.Col) })
	if len(early) == 0 {
		o.fired("the limit moves below %s", n)
		return withInputs(n, o.limited(n.Input, t))
	}
	if len(late) == 0 {
		return t.over(n)
	}
	o.fired("%s is computed only for the rows that the limit keeps", columnsOf(late))
	items := mapped(n.Items, func(item logical.Item) logical.Item {
		if keys.Has(item.Col) {
			item.Expr = item.Col
		}
		return item
	})
	return &logical.Project{Input: t.over(extended(n.Input, early...)), Items: items}
}
