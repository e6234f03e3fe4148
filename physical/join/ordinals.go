package join

import (
	"slices"

	"github.com/penstockdb/penstock/internal/core/types"
	"github.com/penstockdb/penstock/internal/core/types/decimal"
	"github.com/penstockdb/penstock/internal/core/vector"
	"github.com/penstockdb/penstock/physical/hashtable"
	"github.com/penstockdb/penstock/physical/sorting"
)

// ordinals stands for the values of a build column by words in the same order, so that a search needs to know no type.
type ordinals struct {
	t types.Type
	// words has one for each build row.
	words []int64
	// scale is that of numerics whose words are their own. Otherwise it is -1.
	scale int
	// distinct is set for values that have no words of their own: it has their keys in order, and a word is a place in it.
	distinct []string
}

// mostScaled keeps the words of numerics clear of those that stand for greater and lesser values.
const mostScaled = 1 << 62

func (b *built) newOrdinals(v *vector.Vector) (*ordinals, error) {
	o := &ordinals{t: v.Type.Base(), scale: -1}
	if v.InWords && o.t.Is(types.KindNumeric) {
		if lo, hi := hashtable.Bounds(v); lo > -mostScaled && hi < mostScaled {
			o.words, o.scale = v.Words, v.Scale
			return o, nil
		}
	}
	keys := vector.NewKeyer(o.t).Keys(v).Flat()
	if keys.InWords {
		o.words = keys.Words
		return o, nil
	}
	order, err := sorting.New([]sorting.Key{{Values: keys}}).Order(keys.Len, b.q.Tasks)
	o.words, o.distinct = make([]int64, keys.Len), []string{}
	for _, row := range order {
		if keys.IsNull(int(row)) {
			break
		}
		if last := len(o.distinct) - 1; last < 0 || o.distinct[last] != keys.Strings[row] {
			o.distinct = vector.Grow(o.distinct, last+2)
			o.distinct[last+1] = keys.Strings[row]
		}
		o.words[row] = int64(len(o.distinct) - 1)
	}
	return o, err
}

// placer finds where probe values lie among some ordinals, for one worker.
type placer struct {
	*ordinals
	keyer  *vector.Keyer
	floors []int64
	exact  []bool
}

// place returns, for each value, the greatest word that stands for no more than it, and whether that stands for just
// as much. exact is nil if all do. NULLs get anything.
func (p *placer) place(values *vector.Vector) (floors []int64, exact []bool) {
	if p.scale < 0 {
		values = p.keyer.Keys(values)
	}
	if values.Flat().InWords && (p.scale < 0 || p.scale == values.Scale) {
		return values.Words, nil
	}
	p.floors, p.exact = vector.Resize(p.floors, values.Len), vector.Resize(p.exact, values.Len)
	switch {
	case p.scale < 0:
		for i, key := range values.Strings {
			at, found := slices.BinarySearch(p.distinct, key)
			p.floors[i], p.exact[i] = int64(at)-types.BoolWord(!found), found
		}
	case values.InWords && values.Scale > p.scale && values.Scale-p.scale < len(decimal.Pow10):
		unit := decimal.Pow10[values.Scale-p.scale]
		for i, word := range values.Words {
			p.floors[i], p.exact[i] = word/unit-types.BoolWord(word%unit < 0), word%unit == 0
		}
	default:
		for i := range values.Len {
			if !values.IsNull(i) {
				p.floors[i], p.exact[i] = p.placeNumeric(values.Decimal(i))
			}
		}
	}
	return p.floors, p.exact
}

func (p *placer) placeNumeric(d decimal.Decimal) (floor int64, exact bool) {
	rounded := d.Round(p.scale)
	word, small := rounded.Small()
	switch {
	case small && word > -mostScaled:
		order := d.Cmp(rounded)
		return word - types.BoolWord(order < 0), order == 0
	case d.IsNaN() || d.Sign() > 0:
		return mostScaled, false
	}
	return -mostScaled, false
}
