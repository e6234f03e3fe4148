// Package temporal holds the functions and operators of dates, times, timestamps and intervals.
package temporal

import (
	"slices"

	"github.com/penstockdb/penstock/internal/core/builtin"
	"github.com/penstockdb/penstock/internal/core/types"
	"github.com/penstockdb/penstock/internal/core/types/datetime"
	"github.com/penstockdb/penstock/internal/core/vector"
)

// Functions returns the family.
func Functions() []builtin.Function {
	return slices.Concat(operators(), extractFunctions(), truncFunctions(), makeFunctions(), zoneFunctions(),
		clockFunctions(), overlapsFunctions(), seriesFunctions())
}

// Short names, for the tables of functions.
var (
	args = builtin.Args

	tDate, tTime, tInterval  = types.Date, types.Time, types.Interval
	tTimestamp, tTimestamptz = types.Timestamp, types.Timestamptz
	tInt, tFloat, tText      = types.Int4, types.Float8, types.Text
)

// volatilityOf is the volatility of a function that reads the wall clock of its argument.
func volatilityOf(t types.Type) builtin.Volatility {
	if t.Is(types.KindTimestamptz) {
		return builtin.Stable
	}
	return builtin.Immutable
}

// zoneOf returns the zone in which values of a type are read: the session's for a timestamptz, and otherwise none.
func zoneOf(c *builtin.Call, t types.Type) *datetime.Zone {
	if t.Is(types.KindTimestamptz) {
		return new(datetime.NewZone(c.Settings.Zone))
	}
	return new(datetime.UTC())
}

// recent caches the last lookup of a name, such as a field or a zone, which is nearly always a constant.
type recent[T any] struct {
	find  func(name string) (T, error)
	name  string
	value T
	known bool
}

func (r *recent[T]) get(name string) (_ *T, err error) {
	if !r.known || name != r.name {
		r.value, err = r.find(name)
		r.name, r.known = name, err == nil
	}
	return &r.value, err
}

func namedZones() *recent[datetime.Zone] { return &recent[datetime.Zone]{find: datetime.FindZone} }

// namedCalendars is namedZones for the functions that count days, to which an abbreviation whose offset has changed
// stands for its zone.
func namedCalendars() *recent[datetime.Zone] {
	return &recent[datetime.Zone]{find: func(name string) (datetime.Zone, error) {
		zone, err := datetime.FindZone(name)
		return zone.WithoutAbbreviation(), err
	}}
}

// withFastPath tries a kernel that handles only the ordinary batches, before one that handles all.
func withFastPath(fast func(out *vector.Vector, args []*vector.Vector) bool, general builtin.Kernel) builtin.Kernel {
	return func(out *vector.Vector, args []*vector.Vector) error {
		if out.Len > 0 && fast(out, args) {
			return nil
		}
		return general(out, args)
	}
}

// isConstant reports whether all rows hold one value, which is not NULL.
func isConstant(v *vector.Vector) bool { return v.Constant && !v.IsNull(0) }

// allOrdinary reports whether a vector of dates or timestamps stays clear of the ends of time, where
// results can be infinite or out of range.
func allOrdinary(v *vector.Vector) bool {
	const first, last = -4000 * 365, 200_000 * 365
	if v.Type.Is(types.KindDate) {
		return v.AllWithin(first, last)
	}
	return v.AllWithin(first*datetime.Day, last*datetime.Day)
}
