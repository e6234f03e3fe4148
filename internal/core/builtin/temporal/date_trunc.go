package temporal

import (
	"github.com/penstockdb/penstock/internal/core/builtin"
	"github.com/penstockdb/penstock/internal/core/sqlerr"
	"github.com/penstockdb/penstock/internal/core/types"
	"github.com/penstockdb/penstock/internal/core/types/datetime"
	"github.com/penstockdb/penstock/internal/core/vector"
)

func truncFunctions() []builtin.Function {
	return []builtin.Function{
		{Name: "date_trunc", Args: args(tText, tTimestamp), Result: tTimestamp, Scalar: dateTrunc, SafeWithFirst: staysInRange},
		{Name: "date_trunc", Args: args(tText, tTimestamptz), Result: tTimestamptz, Scalar: dateTrunc, Volatility: builtin.Stable},
		{Name: "date_trunc", Args: args(tText, tTimestamptz, tText), Result: tTimestamptz, Scalar: dateTruncInZone},
		{Name: "date_trunc", Args: args(tText, tInterval), Result: tInterval, Scalar: truncInterval},
		{Name: "date_bin", Args: args(tInterval, tTimestamp, tTimestamp), Result: tTimestamp, Scalar: binDates},
		{Name: "date_bin", Args: args(tInterval, tTimestamptz, tTimestamptz), Result: tTimestamptz, Scalar: binDates},
	}
}

// staysInRange accepts the fields to which truncating cannot go below the first timestamp. That is a Monday in November, so
// weeks are safe and months are not.
func staysInRange(name types.Value) bool {
	f, err := truncatable(tTimestamp).get(name.Bytes)
	return err == nil && *f <= datetime.UnitWeek
}

func dateTrunc(c *builtin.Call) builtin.Kernel {
	zone, fields := zoneOf(c, c.Args[1]), truncatable(c.Args[1])
	return withFastPath(func(out *vector.Vector, in []*vector.Vector) bool {
		if !isConstant(in[0]) || !allOrdinary(in[1]) {
			return false
		}
		f, err := fields.get(in[0].Strings[0])
		if err == nil {
			truncInZone(*f, zone, out.Words, in[1].Words)
		}
		return err == nil
	}, builtin.Try2(func(name string, ts int64) (int64, error) { return truncRow(fields, name, zone, ts) })(c))
}

func dateTruncInZone(c *builtin.Call) builtin.Kernel {
	zones, fields := namedCalendars(), truncatable(c.Args[1])
	return builtin.Try3(func(name string, ts int64, zoneName string) (int64, error) {
		zone, err := zones.get(zoneName)
		if err != nil {
			return 0, err
		}
		return truncRow(fields, name, zone, ts)
	})(c)
}

func truncRow(fields *recent[field], name string, zone *datetime.Zone, ts int64) (int64, error) {
	if !datetime.IsFinite(ts) {
		return ts, nil
	}
	f, err := fields.get(name)
	if err != nil {
		return 0, err
	}
	var result [1]int64
	truncInZone(*f, zone, result[:], []int64{ts})
	if !datetime.ValidTimestamp(result[0]) {
		return 0, datetime.ErrTimestampRange
	}
	return result[0], nil
}

// truncInZone truncates on the wall clock. Within a day the offset stays, so a repeated hour remains two hours.
func truncInZone(f field, zone *datetime.Zone, dst, src []int64) {
	if zone.IsUTC() {
		truncate(f, dst, src)
		return
	}
	for i, instant := range src {
		dst[i] = zone.Local(instant)
	}
	truncate(f, dst, dst)
	for i, local := range dst {
		if isClockField(f) {
			dst[i] = local - zone.Offset(src[i])
		} else {
			dst[i] = zone.Instant(local)
		}
	}
}

var microsIn = [...]int64{
	datetime.UnitMicrosecond: 1, datetime.UnitMillisecond: 1000, datetime.UnitSecond: datetime.Second,
	datetime.UnitMinute: datetime.Minute, datetime.UnitHour: datetime.Hour,
}

// truncate has a loop for each common field, so that every division is by a constant.
func truncate(f field, dst, src []int64) {
	dst = dst[:len(src)]
	switch f {
	case datetime.UnitMicrosecond, datetime.UnitMillisecond, datetime.UnitSecond:
		for i, ts := range src {
			dst[i] = ts - int64(uint64(ts-datetime.MinTimestamp+datetime.Day)%uint64(microsIn[f]))
		}
	case datetime.UnitMinute:
		for i, ts := range src {
			dst[i] = datetime.FloorDiv(ts, datetime.Minute) * datetime.Minute
		}
	case datetime.UnitHour:
		for i, ts := range src {
			dst[i] = datetime.FloorDiv(ts, datetime.Hour) * datetime.Hour
		}
	default:
		perDayOf(dst, src, func(dst, dates []int64) { truncateDates(f, dst, dates) })
	}
}

// truncateDates sets dst to the midnight that starts each date's day, or longer period.
func truncateDates(f field, dst, dates []int64) {
	switch f {
	case datetime.UnitDay:
		for i, date := range dates {
			dst[i] = date * datetime.Day
		}
	case datetime.UnitWeek:
		for i, date := range dates {
			dst[i] = (date + 1 - datetime.ISOWeekday(date)) * datetime.Day
		}
	case datetime.UnitMonth:
		for i, date := range dates {
			_, _, day := datetime.Civil(date)
			dst[i] = (date + 1 - day) * datetime.Day
		}
	default:
		for i, date := range dates {
			dst[i] = startOfPeriod(f, date) * datetime.Day
		}
	}
}

// startOfPeriod returns the first day of the quarter, or longer period, that holds a date.
func startOfPeriod(f field, date int64) int64 {
	year, month, _ := datetime.Civil(date)
	switch f {
	case datetime.UnitQuarter:
		return datetime.DateOf(year, (month-1)/3*3+1, 1)
	case datetime.UnitDecade:
		year = datetime.FloorDiv(year, 10) * 10
	case datetime.UnitCentury, datetime.UnitMillennium:
		year = datetime.FloorDiv(year-1, yearsIn[f])*yearsIn[f] + 1
	}
	return datetime.DateOf(year, 1, 1)
}

func truncInterval(c *builtin.Call) builtin.Kernel {
	fields := truncatable(tInterval)
	return builtin.Try2(func(name string, i interval) (interval, error) {
		switch f, err := fields.get(name); {
		case err != nil:
			return i, err
		case isClockField(*f):
			i.Micros -= i.Micros % microsIn[*f]
			return i, nil
		case *f == datetime.UnitDay:
			return interval{Months: i.Months, Days: i.Days}, nil
		case *f == datetime.UnitMonth:
			return interval{Months: i.Months}, nil
		case *f == datetime.UnitQuarter:
			return interval{Months: i.Months - i.Months%3}, nil
		default:
			return interval{Months: i.Months - i.Months%int32(12*yearsIn[*f])}, nil
		}
	})(c)
}

func binDates(c *builtin.Call) builtin.Kernel {
	return withFastPath(binByConstant, builtin.Try3(dateBin)(c))
}

// binByConstant is for one stride of at most a few years, and ordinary times.
func binByConstant(out *vector.Vector, in []*vector.Vector) bool {
	if !isConstant(in[0]) || !allOrdinary(in[1]) || !allOrdinary(in[2]) {
		return false
	}
	stride := datetime.DecodeInterval(in[0].Strings[0])
	days, micros := stride.Span()
	if stride.Months != 0 || stride.Sign() <= 0 || days > 10*365 {
		return false
	}
	size, origins := days*datetime.Day+micros, in[2].Words
	for i, ts := range in[1].Words {
		past := (ts - origins[i]) % size
		out.Words[i] = ts - past - size&(past>>63)
	}
	return true
}

func dateBin(stride interval, ts, origin int64) (int64, error) {
	days, micros := stride.Span()
	size, distance := days*datetime.Day+micros, ts-origin
	switch {
	case !datetime.IsFinite(ts):
		return ts, nil
	case !datetime.IsFinite(origin):
		return 0, sqlerr.New(sqlerr.DatetimeFieldOverflow, "origin out of range")
	case stride.Months != 0:
		return 0, sqlerr.New(sqlerr.FeatureNotSupported, "timestamps cannot be binned into intervals containing months or years")
	case stride.Sign() <= 0:
		return 0, sqlerr.New(sqlerr.DatetimeFieldOverflow, "stride must be greater than zero")
	case size/datetime.Day != days || distance < 0 != (ts < origin):
		return 0, datetime.ErrIntervalRange
	}
	past := distance % size
	if past < 0 {
		past += size
	}
	return datetime.AddToTimestamp(ts, interval{Micros: -past})
}
