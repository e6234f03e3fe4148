package temporal

import (
	"github.com/penstockdb/penstock/internal/core/builtin"
	"github.com/penstockdb/penstock/internal/core/sqlerr"
	"github.com/penstockdb/penstock/internal/core/types"
	"github.com/penstockdb/penstock/internal/core/types/datetime"
	"github.com/penstockdb/penstock/internal/core/vector"
)

type interval = datetime.Interval

func operators() []builtin.Function {
	commutative := []builtin.Function{
		{Name: "+", Args: args(tDate, tInt), Result: tDate, Scalar: addDays(1)},
		{Name: "+", Args: args(tDate, tTime), Result: tTimestamp, Scalar: builtin.Scaled(datesAndTimes, builtin.Try2(dateAndTime))},
		{Name: "+", Args: args(tDate, tInterval), Result: tTimestamp, Scalar: addInterval(1)},
		{Name: "+", Args: args(tTimestamp, tInterval), Result: tTimestamp, Scalar: addInterval(1)},
		{Name: "+", Args: args(tTimestamptz, tInterval), Result: tTimestamptz, Scalar: addInterval(1), Volatility: builtin.Stable},
		{Name: "+", Args: args(tTime, tInterval), Result: tTime, NeverFails: true,
			Scalar: builtin.Map2(func(clock int64, i interval) int64 { return datetime.AddToTime(clock, i.Micros) })},
		{Name: "*", Args: args(tInterval, tFloat), Result: tInterval, Scalar: builtin.Try2(interval.Mul)},
	}
	all := []builtin.Function{
		{Name: "-", Args: args(tDate, tInt), Result: tDate, Scalar: addDays(-1)},
		{Name: "-", Args: args(tDate, tDate), Result: tInt, Scalar: subtractDates},
		{Name: "-", Args: args(tDate, tInterval), Result: tTimestamp, Scalar: addInterval(-1)},
		{Name: "-", Args: args(tTimestamp, tInterval), Result: tTimestamp, Scalar: addInterval(-1)},
		{Name: "-", Args: args(tTimestamptz, tInterval), Result: tTimestamptz, Scalar: addInterval(-1), Volatility: builtin.Stable},
		{Name: "-", Args: args(tTimestamp, tTimestamp), Result: tInterval, Scalar: subtractTimestamps},
		{Name: "-", Args: args(tTimestamptz, tTimestamptz), Result: tInterval, Scalar: subtractTimestamps},
		{Name: "-", Args: args(tTime, tTime), Result: tInterval, NeverFails: true,
			Scalar: builtin.Map2(func(a, b int64) interval { return interval{Micros: a - b} })},
		{Name: "-", Args: args(tTime, tInterval), Result: tTime, NeverFails: true,
			Scalar: builtin.Map2(func(clock int64, i interval) int64 { return datetime.AddToTime(clock, -(i.Micros % datetime.Day)) })},
		{Name: "+", Args: args(tInterval, tInterval), Result: tInterval, Scalar: builtin.Try2(interval.Add)},
		{Name: "-", Args: args(tInterval, tInterval), Result: tInterval, Scalar: builtin.Try2(interval.Sub)},
		{Name: "-", Args: args(tInterval), Result: tInterval, Scalar: builtin.Try1(interval.Neg)},
		{Name: "/", Args: args(tInterval, tFloat), Result: tInterval, Scalar: builtin.Try2(interval.Div)},

		{Name: "justify_hours", Args: args(tInterval), Result: tInterval, Scalar: builtin.Try1(interval.JustifyHours)},
		{Name: "justify_days", Args: args(tInterval), Result: tInterval, Scalar: builtin.Try1(interval.JustifyDays)},
		{Name: "justify_interval", Args: args(tInterval), Result: tInterval, Scalar: builtin.Try1(interval.Justify)},
		{Name: "isfinite", Args: args(tInterval), Result: types.Bool, NeverFails: true, Scalar: builtin.Map1(func(string) bool {
			return true
		})},
	}
	for _, t := range args(tDate, tTimestamp, tTimestamptz) {
		all = append(all, builtin.Function{Name: "isfinite", Args: args(t), Result: types.Bool, NeverFails: true,
			Scalar: builtin.Map1(datetime.IsFinite)})
	}
	for _, t := range args(tTimestamp, tTimestamptz) {
		all = append(all,
			builtin.Function{Name: "age", Args: args(t, t), Result: tInterval, Volatility: volatilityOf(t), Scalar: age},
			builtin.Function{Name: "age", Args: args(t), Result: tInterval, Volatility: builtin.Stable, Scalar: ageToday})
	}
	for _, f := range commutative {
		all = append(all, f, commuted(f))
	}
	return all
}

// commuted returns an operator that takes its operands the other way round.
func commuted(f builtin.Function) builtin.Function {
	scalar := f.Scalar
	f.Args = args(f.Args[1], f.Args[0])
	f.Scalar = func(c *builtin.Call) builtin.Kernel {
		kernel := scalar(&builtin.Call{Env: c.Env, Args: args(c.Args[1], c.Args[0]), Result: c.Result})
		var swapped [2]*vector.Vector
		return func(out *vector.Vector, operands []*vector.Vector) error {
			swapped = [2]*vector.Vector{operands[1], operands[0]}
			return kernel(out, swapped[:])
		}
	}
	return f
}

func addDays(sign int64) builtin.Scalar {
	general := builtin.Try2(func(date, days int64) (int64, error) {
		if !datetime.IsFinite(date) {
			return date, nil
		}
		date += sign * days
		if !datetime.ValidDate(date) {
			return 0, datetime.ErrDateRange
		}
		return date, nil
	})
	return func(c *builtin.Call) builtin.Kernel {
		return withFastPath(func(out *vector.Vector, in []*vector.Vector) bool {
			dates, days := in[0].Words[:len(out.Words)], in[1].Words[:len(out.Words)]
			for i := range out.Words {
				out.Words[i] = dates[i] + sign*days[i]
			}
			return allOrdinary(out) // An infinity stays far away, even if it wraps.
		}, general(c))
	}
}

func subtractDates(*builtin.Call) builtin.Kernel {
	return func(out *vector.Vector, in []*vector.Vector) error {
		if !allOrdinary(in[0]) || !allOrdinary(in[1]) {
			for i := range out.Words {
				if !out.IsNull(i) && (!datetime.IsFinite(in[0].Words[i]) || !datetime.IsFinite(in[1].Words[i])) {
					return sqlerr.New(sqlerr.DatetimeFieldOverflow, "cannot subtract infinite dates")
				}
			}
		}
		a, b := in[0].Words[:len(out.Words)], in[1].Words[:len(out.Words)]
		for i := range out.Words {
			out.Words[i] = a[i] - b[i]
		}
		return nil
	}
}

var subtractTimestamps = builtin.Scaled(func(out *vector.Vector, in []*vector.Vector) bool {
	if !allOrdinary(in[0]) || !allOrdinary(in[1]) {
		return false
	}
	encoded, earlier := make([]byte, 0, out.Len*tInterval.Width()), in[1].Words
	for i, later := range in[0].Words {
		micros, start := later-earlier[i], len(encoded)
		encoded = interval{Days: int32(micros / datetime.Day), Micros: micros % datetime.Day}.Encode(encoded)
		out.Strings[i] = vector.AsString(encoded[start:])
	}
	return true
}, builtin.Try2(datetime.Difference))

func datesAndTimes(out *vector.Vector, in []*vector.Vector) bool {
	clocks := in[1].Words
	for i, date := range in[0].Words {
		out.Words[i] = date*datetime.Day + clocks[i]
	}
	return allOrdinary(in[0])
}

func dateAndTime(date, clock int64) (int64, error) {
	midnight, err := datetime.DateToTimestamp(date)
	if err != nil {
		return 0, err
	}
	return datetime.AddToTimestamp(midnight, interval{Micros: clock})
}

// addInterval adds to, or subtracts from, a date or a timestamp of either kind.
func addInterval(sign int64) builtin.Scalar {
	return func(c *builtin.Call) builtin.Kernel {
		zone, isDate := zoneOf(c, c.Args[0]), c.Args[0].Is(types.KindDate)
		add, scale := zone.Add, int64(1)
		if sign < 0 {
			add = zone.Sub
		}
		if isDate {
			scale = datetime.Day
		}
		// A constant of under a century is a number of microseconds. With months in it, that number depends on the day.
		fixed := func(out *vector.Vector, in []*vector.Vector) bool {
			if !isConstant(in[1]) {
				return false
			}
			i := datetime.DecodeInterval(in[1].Strings[0])
			months, days, clockDays := sign*int64(i.Months), int64(i.Days), i.Micros/datetime.Day
			if months|days != 0 && !zone.IsUTC() || 31*max(months, -months)+max(days, -days)+max(clockDays, -clockDays) > 36500 ||
				!allOrdinary(in[0]) {
				return false
			}
			step, words := sign*(days*datetime.Day+i.Micros), in[0].Words[:len(out.Words)]
			stepFrom := func(dst, dates []int64) {
				for row, date := range dates {
					dst[row] = (datetime.AddMonths(date, months)-date)*datetime.Day + step
				}
			}
			switch {
			case months == 0:
				vector.Fill(out.Words, step)
			case isDate:
				perDay(out.Words, words, stepFrom)
			default:
				perDayOf(out.Words, words, stepFrom)
			}
			for row, word := range words {
				out.Words[row] += word * scale
			}
			return true
		}
		return withFastPath(fixed, builtin.Try2(func(ts int64, i interval) (_ int64, err error) {
			if isDate {
				if ts, err = datetime.DateToTimestamp(ts); err != nil {
					return 0, err
				}
			}
			return add(ts, i)
		})(c))
	}
}

func age(c *builtin.Call) builtin.Kernel { return builtin.Try2(zoneOf(c, c.Args[0]).Age)(c) }

func ageToday(c *builtin.Call) builtin.Kernel {
	zone := zoneOf(c, c.Args[0])
	return builtin.Try1(func(ts int64) (interval, error) {
		return zone.Age(zone.Instant(today(c)*datetime.Day), ts)
	})(c)
}
