package main

import (
	"math"

	"github.com/penstockdb/penstock/udf"
)

// geomean has one type for its input, its state and its result. Merge lets it run in parallel and roll up.
var geomean = udf.Fold[float64, float64, float64]{
	Accumulate: func(logs *float64, x float64, _ int64) error {
		if x <= 0 {
			return udf.Errorf("2201E", "cannot take logarithm of a number that is not positive")
		}
		*logs += math.Log(x)
		return nil
	},
	Merge: func(logs *float64, other float64, _, _ int64) error {
		*logs += other
		return nil
	},
	Output: func(logs float64, count int64) (float64, error) { return math.Exp(logs / float64(count)), nil },
}

// joined has no Merge, so it gets each group's rows in order.
var joined = udf.Fold[string, []byte, string]{
	Accumulate: func(text *[]byte, s string, count int64) error {
		if count > 1 {
			*text = append(*text, ", "...)
		}
		*text = append(*text, s...)
		return nil
	},
	Output: func(text []byte, _ int64) (string, error) { return string(text), nil },
}

type totals struct{ sum, min, max int64 }

func (t *totals) add(other totals) error {
	sum := t.sum + other.sum
	if sum < t.sum != (other.sum < 0) {
		return udf.Errorf("22003", "bigint out of range")
	}
	*t = totals{sum, min(t.min, other.min), max(t.max, other.max)}
	return nil
}

type stats struct {
	Sum, Count int64
	Average    float64
	Min, Max   int64
}

// metricStats has three types, and gives a record.
var metricStats = udf.Fold[int64, totals, stats]{
	Seed:       func(first int64) totals { return totals{min: first, max: first} },
	Accumulate: func(t *totals, x, _ int64) error { return t.add(totals{x, x, x}) },
	Merge:      func(t *totals, other totals, _, _ int64) error { return t.add(other) },
	Output: func(t totals, count int64) (stats, error) {
		return stats{t.sum, count, float64(t.sum) / float64(count), t.min, t.max}, nil
	},
}
