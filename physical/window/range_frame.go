package window

import (
	"cmp"
	"math"
	"time"

	"github.com/penstockdb/penstock/internal/core/simd"
	"github.com/penstockdb/penstock/internal/core/sqlerr"
	"github.com/penstockdb/penstock/internal/core/types"
	"github.com/penstockdb/penstock/internal/core/types/datetime"
	"github.com/penstockdb/penstock/internal/core/types/decimal"
	"github.com/penstockdb/penstock/internal/core/vector"
	"github.com/penstockdb/penstock/logical"
	"github.com/penstockdb/penstock/physical/sorting"
)

// edge compares a value with a frame's bound: the current row's key plus or minus the offset. If that is undefined, as
// infinity minus infinity is, every number compares as equal to it.
type edge func(value types.Value) int

// rangeBound is a bound of RANGE with an offset. It only moves forward, so one pass over the keys finds it for every row.
type rangeBound struct {
	*run
	by     sorting.By
	edgeOf func(base types.Value) (edge, error)
	// distance is the offset as a signed number of the key's units, if isFixed.
	distance int64
	isFixed  bool
	// A row lies before the bound while its comparison with the edge, times direction, is below past.
	direction, past int

	own, scanner reader
	// at is the bound that was found for the previous row. scanned is a span around it, and ahead has that span's keys.
	at      int
	ahead   *vector.Vector
	scanned span
}

func (r *run) newRangeBound(bound logical.FrameBound, offset types.Value, past int) (_ *rangeBound, err error) {
	by := r.Sort.By[r.PartitionKeys]
	t, down := r.Sort.Columns[by.Column], (bound.Kind == logical.Preceding) != by.Descending
	f := &rangeBound{run: r, by: by, direction: 1, past: past, own: r.rows.reader(by.Column), scanner: r.rows.reader(by.Column)}
	if f.edgeOf, err = edges(t, bound.Offset.Type(), offset, down, r.q.Settings); err != nil {
		return nil, err
	}
	f.distance, f.isFixed = fixedDistance(t, offset)
	if down {
		f.distance = -f.distance
	}
	if by.Descending {
		f.direction = -1
	}
	return f, nil
}

// Keys and offsets within this of zero can be added without leaving the range of any type.
const ordinaryWord = 1 << 56

// fixedDistance returns an offset in the units of the key's words, if it is the same from every key.
func fixedDistance(t types.Type, offset types.Value) (int64, bool) {
	if t.IsInteger() {
		return offset.Word, offset.Word < ordinaryWord
	}
	if !t.Is(types.KindDate) && !t.Is(types.KindTimestamp) && !t.Is(types.KindTimestamptz) {
		return 0, false
	}
	i := offset.Interval()
	switch {
	case i.Months != 0 || i.Days < 0 || i.Days > 100_000 || i.Micros < 0 || i.Micros > ordinaryWord/2:
		return 0, false
	case t.Is(types.KindDate):
		return int64(i.Days), i.Micros == 0
	}
	return i.Micros + int64(i.Days)*datetime.Day, i.Days == 0 || t.Is(types.KindTimestamp)
}

// find fills in the bound of each row. A row whose key is NULL has its peers as its frame.
func (f *rangeBound) find(bounds []int) error {
	keys, err := f.own.slice(f.batch)
	if err != nil {
		return err
	}
	keys.Flat()
	for _, g := range f.peers {
		bound := [2]int{g.start, g.end}[f.past]
		if !keys.IsNull(g.from) {
			f.at = max(f.at, g.partition.start)
			if err := f.advance(keys.Value(g.from), g.partition.end); err != nil {
				return err
			}
			bound = f.at
		}
		vector.Fill(bounds[g.from:g.to], bound)
	}
	return nil
}

// advance moves the bound to where it is for a key.
func (f *rangeBound) advance(key types.Value, end int) (err error) {
	var side edge
	if !f.isFixed || key.Word < -ordinaryWord || key.Word > ordinaryWord {
		if side, err = f.edgeOf(key); err != nil {
			return err
		}
	}
	for ; f.at < end; f.at++ {
		if f.at >= f.scanned.end {
			f.scanned = span{f.at, f.rows.batchEnd(f.at, f.q.BatchSize)}
			if f.ahead, err = f.scanner.slice(f.scanned); err != nil {
				return err
			}
			if err := f.q.Err(); err != nil {
				return err
			}
			f.ahead.Flat()
		}
		isBefore := f.by.NullsFirst
		switch i := f.at - f.scanned.start; {
		case f.ahead.IsNull(i):
		case side == nil:
			isBefore = f.direction*cmp.Compare(f.ahead.Words[i], key.Word+f.distance) < f.past
		default:
			isBefore = f.direction*side(f.ahead.Value(i)) < f.past
		}
		if !isBefore {
			break
		}
	}
	return nil
}

// edges returns a function that moves a key down or up by the offset.
func edges(
	t, offsetType types.Type, offset types.Value, down bool, settings *types.Settings,
) (func(base types.Value) (edge, error), error) {
	var negative bool
	var move func(base types.Value) (edge, error)
	switch {
	case t.IsInteger():
		negative, move = offset.Word < 0, wordEdges(offset.Word, down)
	case t.IsFloat():
		negative, move = !(offset.Float() >= 0), floatEdges(offset.Float(), down)
	case t.Is(types.KindNumeric):
		negative, move = offset.Decimal().IsNaN() || offset.Decimal().Sign() < 0, numericEdges(offset.Decimal(), down)
	case t.Is(types.KindTime):
		negative, move = offset.Interval().Micros < 0, wordEdges(offset.Interval().Micros, down)
	case offsetType.Is(types.KindInterval):
		negative, move = offset.Interval().Sign() < 0, intervalEdges(t, offset.Interval(), down, settings)
	default:
		return nil, sqlerr.Unsupported("RANGE with an offset over type %s", t)
	}
	if negative {
		return nil, sqlerr.New(sqlerr.InvalidPrecedingOrFollowingSize, "invalid preceding or following size in window function")
	}
	return move, nil
}

func wordEdges(offset int64, down bool) func(types.Value) (edge, error) {
	if down {
		offset = -offset
	}
	return func(base types.Value) (edge, error) {
		moved := base.Word + offset
		if moved > base.Word != (offset > 0) {
			return func(types.Value) int { return cmp.Compare(0, offset) }, nil
		}
		return func(v types.Value) int { return cmp.Compare(v.Word, moved) }, nil
	}
}

func floatEdges(offset float64, down bool) func(types.Value) (edge, error) {
	if down {
		offset = -offset
	}
	return func(base types.Value) (edge, error) {
		moved := base.Float() + offset
		if math.IsNaN(moved) && !math.IsNaN(base.Float()) {
			return func(v types.Value) int { return int(types.BoolWord(math.IsNaN(v.Float()))) }, nil
		}
		return func(v types.Value) int { return cmp.Compare(simd.FloatKey(v.Float()), simd.FloatKey(moved)) }, nil
	}
}

func numericEdges(offset decimal.Decimal, down bool) func(types.Value) (edge, error) {
	if down {
		offset = offset.Neg()
	}
	return func(base types.Value) (edge, error) {
		moved, err := base.Decimal().Add(offset)
		if moved.IsNaN() && !base.Decimal().IsNaN() {
			return func(v types.Value) int { return int(types.BoolWord(v.Decimal().IsNaN())) }, err
		}
		return func(v types.Value) int { return v.Decimal().Cmp(moved) }, err
	}
}

func intervalEdges(t types.Type, offset datetime.Interval, down bool, settings *types.Settings) func(types.Value) (edge, error) {
	zone := datetime.NewZone(time.UTC)
	if t.Is(types.KindTimestamptz) {
		zone = datetime.NewZone(settings.Zone)
	}
	shift, combine := zone.Add, datetime.Interval.Add
	if down {
		shift, combine = zone.Sub, datetime.Interval.Sub
	}
	instant := func(v types.Value) int64 {
		if t.Is(types.KindDate) && datetime.IsFinite(v.Word) {
			return min(v.Word, math.MaxInt64/datetime.Day) * datetime.Day
		}
		return v.Word
	}
	return func(base types.Value) (edge, error) {
		if t.Is(types.KindInterval) {
			moved, err := combine(base.Interval(), offset)
			return func(v types.Value) int { return v.Interval().Compare(moved) }, err
		}
		moved, err := shift(instant(base), offset)
		return func(v types.Value) int { return cmp.Compare(instant(v), moved) }, err
	}
}
