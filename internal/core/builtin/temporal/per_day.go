package temporal

import (
	"github.com/penstockdb/penstock/internal/core/simd"
	"github.com/penstockdb/penstock/internal/core/types/datetime"
	"github.com/penstockdb/penstock/internal/core/vector"
)

// Rows tend to come in order of time, so a batch seldom has more than a few days. The calendar is then worked out once for each.

// dateLoop sets dst, which may be dates itself, to a function of each date.
type dateLoop func(dst, dates []int64)

// perDay runs a loop over the days from the first date to the last, if those are far fewer than the dates.
func perDay(dst, dates []int64, loop dateLoop) {
	first, last := simd.MinMax(dates)
	if uint64(last-first) >= uint64(len(dates)/8) {
		loop(dst, dates)
		return
	}
	results := make([]int64, last-first+1)
	for i := range results {
		results[i] = first + int64(i)
	}
	loop(results, results)
	for i, date := range dates[:len(dst)] {
		dst[i] = results[date-first]
	}
}

// perDayOf is perDay for the dates of timestamps, of which there is at least one.
func perDayOf(dst, timestamps []int64, loop dateLoop) {
	first, last := simd.MinMax(timestamps)
	if date, clock := datetime.Split(first); uint64(last-first) < uint64(datetime.Day-clock) {
		dst[0] = date
		loop(dst[:1], dst[:1])
		vector.Fill(dst, dst[0])
		return
	}
	for i, ts := range timestamps[:len(dst)] {
		dst[i], _ = datetime.Split(ts)
	}
	perDay(dst, dst, loop)
}
