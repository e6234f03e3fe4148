package temporal

import (
	"math/big"

	"github.com/penstockdb/penstock/internal/core/builtin"
	"github.com/penstockdb/penstock/internal/core/types"
	"github.com/penstockdb/penstock/internal/core/types/datetime"
	"github.com/penstockdb/penstock/internal/core/types/decimal"
	"github.com/penstockdb/penstock/internal/core/vector"
)

func extractFunctions() (all []builtin.Function) {
	for _, t := range args(tDate, tTime, tTimestamp, tTimestamptz, tInterval) {
		exact := builtin.Function{Name: "extract", Args: args(tText, t), Result: types.Numeric, Volatility: volatilityOf(t),
			Scalar: extract,
			SafeWithFirst: func(name types.Value) bool {
				_, err := extractable(t).get(name.Bytes)
				return err == nil
			}}
		float := exact
		float.Name, float.Result = "date_part", tFloat
		if t.Is(types.KindDate) {
			float.SafeWithFirst = nil // The date may be too late for a timestamp.
		}
		all = append(all, exact, float)
	}
	return all
}

// extractor computes a field as an integer with a fixed scale. Those are a numeric vector's own form, so nothing is converted.
type extractor struct {
	from   types.Type
	zone   *datetime.Zone
	fields *recent[field]
}

func extract(c *builtin.Call) builtin.Kernel {
	e := extractor{from: c.Args[1], zone: zoneOf(c, c.Args[1])}
	if c.Result.Is(types.KindNumeric) {
		e.fields = extractable(e.from)
		return withFastPath(e.batch, builtin.Try2(e.row)(c))
	}
	isDate := e.from.Is(types.KindDate)
	if isDate {
		e.from = tTimestamp // date_part, unlike extract, takes a date for its midnight
	}
	e.fields = extractable(e.from)
	return withFastPath(e.batch, builtin.Try2(func(name string, v types.Value) (_ float64, err error) {
		if isDate {
			if v.Word, err = datetime.DateToTimestamp(v.Word); err != nil {
				return 0, err
			}
		}
		d, err := e.row(name, v)
		return d.Float64(), err
	})(c))
}

func (e *extractor) batch(out *vector.Vector, in []*vector.Vector) bool {
	if !isConstant(in[0]) || in[1].InWords && !allOrdinary(in[1]) {
		return false
	}
	f, err := e.fields.get(in[0].Strings[0])
	if err != nil || *f == fieldJulian {
		return false
	}
	isNumeric := out.Type.Is(types.KindNumeric)
	if isNumeric {
		out.UseScaled(0)
	}
	scale := datetime.MaxPrecision
	switch {
	case e.from.Is(types.KindInterval) && *f != fieldEpoch:
		scale = intervalFields(*f, out.Words, in[1])
	case e.from.Is(types.KindInterval):
		if !intervalEpochs(out.Words, in[1]) {
			return false
		}
	case in[1].Type.SameBase(e.from):
		scale = e.words(*f, out.Words, in[1].Words)
	default:
		for i, date := range in[1].Words {
			out.Words[i] = date * datetime.Day
		}
		scale = e.words(*f, out.Words, out.Words)
	}
	if isNumeric {
		out.Scale = scale
		return true
	}
	floats, divisor := out.Floats(), float64(decimal.Pow10[scale])
	for i, word := range out.Words {
		floats[i] = float64(word) / divisor
	}
	return true
}

// words sets dst to a field of ordinary values, and returns its scale.
func (e *extractor) words(f field, dst, src []int64) (scale int) {
	src = src[:len(dst)]
	ofDates := func(dst, dates []int64) { dateFields(f, dst, dates) }
	switch {
	case f == fieldEpoch:
		return epochs(e.from, dst, src)
	case e.from.Is(types.KindDate):
		perDay(dst, src, ofDates)
		return 0
	case isZoneField(f):
		for i, instant := range src {
			dst[i] = zoneField(f, e.zone.Offset(instant))
		}
		return 0
	case !e.zone.IsUTC():
		for i, instant := range src {
			dst[i] = e.zone.Local(instant)
		}
		src = dst
	}
	if !isClockField(f) {
		perDayOf(dst, src, ofDates)
		return 0
	}
	if !e.from.Is(types.KindTime) { // which may be 24:00
		for i, ts := range src {
			_, dst[i] = datetime.Split(ts)
		}
		src = dst
	}
	return clockFields(f, dst, src)
}

func epochs(from types.Type, dst, src []int64) (scale int) {
	factor, origin, scale := int64(1), datetime.UnixEpochMicros, datetime.MaxPrecision
	switch from.Kind {
	case types.KindDate:
		factor, origin, scale = datetime.Day/datetime.Second, origin/datetime.Second, 0
	case types.KindTime:
		origin = 0
	}
	for i, word := range src {
		dst[i] = word*factor + origin
	}
	return scale
}

func zoneField(f field, offset int64) int64 {
	switch f {
	case datetime.UnitZoneHour:
		return offset / datetime.Hour
	case datetime.UnitZoneMinute:
		return offset / datetime.Minute % 60
	}
	return offset / datetime.Second
}

func clockFields(f field, dst, clocks []int64) (scale int) {
	switch f {
	case datetime.UnitHour:
		for i, clock := range clocks {
			dst[i] = clock / datetime.Hour
		}
	case datetime.UnitMinute:
		for i, clock := range clocks {
			dst[i] = clock / datetime.Minute % 60
		}
	default:
		for i, clock := range clocks {
			dst[i] = clock % datetime.Minute
		}
		return 3 * int(f-datetime.UnitMicrosecond)
	}
	return 0
}

// skipZero numbers years, centuries or millennia as people do, with -1 just before 1.
func skipZero(n int64) int64 { return n + (n-1)>>63 }

func dateFields(f field, dst, dates []int64) {
	switch f {
	case datetime.UnitYear:
		for i, date := range dates {
			year, _, _ := datetime.Civil(date)
			dst[i] = skipZero(year)
		}
	case datetime.UnitQuarter:
		for i, date := range dates {
			_, month, _ := datetime.Civil(date)
			dst[i] = (month + 2) / 3
		}
	case datetime.UnitMonth:
		for i, date := range dates {
			_, dst[i], _ = datetime.Civil(date)
		}
	case datetime.UnitDay:
		for i, date := range dates {
			_, _, dst[i] = datetime.Civil(date)
		}
	case fieldWeekday:
		for i, date := range dates {
			dst[i] = datetime.Weekday(date)
		}
	case fieldISOWeekday:
		for i, date := range dates {
			dst[i] = datetime.ISOWeekday(date)
		}
	default:
		for i, date := range dates {
			dst[i] = rareDateField(f, date)
		}
	}
}

func rareDateField(f field, date int64) int64 {
	switch f {
	case fieldDayOfYear:
		return datetime.DayOfYear(date)
	case fieldJulian:
		return date + datetime.JulianEpoch
	case datetime.UnitWeek:
		_, week := datetime.ISOWeek(date)
		return week
	case fieldISOYear:
		year, _ := datetime.ISOWeek(date)
		return skipZero(year)
	}
	year, _, _ := datetime.Civil(date)
	if f == datetime.UnitDecade {
		return datetime.FloorDiv(year, 10)
	}
	return skipZero(datetime.FloorDiv(year-1, yearsIn[f]) + 1)
}

// row extracts any field from any value.
func (e *extractor) row(name string, v types.Value) (decimal.Decimal, error) {
	found, err := e.fields.get(name)
	if err != nil {
		return decimal.Decimal{}, err
	}
	switch f := *found; {
	case e.from.Is(types.KindInterval):
		return intervalField(f, v.Interval()), nil
	case !datetime.IsFinite(v.Word) && !grows(f):
		return decimal.Decimal{}, builtin.ErrNull
	case v.Word == datetime.Infinity:
		return decimal.Infinity, nil
	case v.Word == datetime.MinusInfinity:
		return decimal.MinusInfinity, nil
	case f == fieldJulian && !e.from.Is(types.KindDate):
		date, clock := datetime.Split(e.zone.Local(v.Word))
		fraction, _ := decimal.New(clock, 0).Div(decimal.New(datetime.Day, 0))
		return fraction.Add(decimal.New(date+datetime.JulianEpoch, 0))
	case f == fieldEpoch && v.Word > datetime.Infinity-datetime.UnixEpochMicros:
		micros, _ := decimal.New(v.Word, 0).Add(decimal.New(datetime.UnixEpochMicros, 0))
		seconds, err := micros.Div(decimal.New(datetime.Second, 0))
		return seconds.Round(datetime.MaxPrecision), err
	default:
		word := []int64{v.Word}
		scale := e.words(f, word, word)
		return decimal.New(word[0], scale), nil
	}
}

func intervalField(f field, i interval) decimal.Decimal {
	if f == fieldEpoch {
		return intervalEpoch(i)
	}
	word, scale := []int64{intervalPart(f, i)}, 0
	if isClockField(f) {
		scale = clockFields(f, word, word)
	}
	return decimal.New(word[0], scale)
}

// intervalFields sets dst to a field other than the epoch, and returns its scale.
func intervalFields(f field, dst []int64, intervals *vector.Vector) (scale int) {
	for row, s := range intervals.Strings[:len(dst)] {
		if !intervals.IsNull(row) {
			dst[row] = intervalPart(f, datetime.DecodeInterval(s))
		}
	}
	if isClockField(f) {
		return clockFields(f, dst, dst)
	}
	return 0
}

// intervalPart returns a field of the calendar, or the whole time for one of the clock.
func intervalPart(f field, i interval) int64 {
	switch months := int64(i.Months); {
	case f == datetime.UnitDay:
		return int64(i.Days)
	case isClockField(f):
		return i.Micros
	case f == datetime.UnitMonth:
		return months % 12
	case f == datetime.UnitQuarter:
		return months%12/3 + 1
	default:
		return months / 12 / yearsIn[f]
	}
}

// intervalEpochs is intervalEpoch in microseconds, for the differences of timestamps: no months, and under two centuries.
func intervalEpochs(dst []int64, intervals *vector.Vector) bool {
	const maxDays = 36500
	for row, s := range intervals.Strings[:len(dst)] {
		if intervals.IsNull(row) {
			continue
		}
		i := datetime.DecodeInterval(s)
		days, clockDays := int64(i.Days), i.Micros/datetime.Day
		if i.Months != 0 || max(days, -days, clockDays, -clockDays) > maxDays {
			return false
		}
		dst[row] = days*datetime.Day + i.Micros
	}
	return true
}

// intervalEpoch counts seconds, with 365.25 days in a whole year and 30 in each month that is left.
func intervalEpoch(i interval) decimal.Decimal {
	const quarterDay, ordinary = datetime.Day / 4, 1 << 27
	quarters := int64(i.Months/12)*1461 + int64(i.Months%12)*120 + int64(i.Days)*4 + i.Micros/quarterDay
	if max(quarters, -quarters) < ordinary {
		return decimal.New(quarters*quarterDay+i.Micros%quarterDay, datetime.MaxPrecision)
	}
	micros := new(big.Int).Mul(big.NewInt(quarters), big.NewInt(quarterDay))
	return decimal.NewBig(micros.Add(micros, big.NewInt(i.Micros%quarterDay)), datetime.MaxPrecision)
}
