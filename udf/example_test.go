package udf_test

import (
	"context"
	"fmt"
	"log"
	"strings"
	"time"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"

	"github.com/penstockdb/penstock"
	"github.com/penstockdb/penstock/udf"
)

// run prints a query's rows from a database with the extension and a small table of trips.
func run(extension udf.Extension, sql string) {
	db, err := penstock.Open(penstock.Options{Extensions: []udf.Extension{extension}})
	if err != nil {
		log.Fatal(err)
	}
	defer db.Close()
	result, err := db.Query(context.Background(), `WITH trips(rider, day, km, stops) AS (VALUES
		('Ada', 1, 12, 'mill bridge'), ('Bo', 1, 3, 'dam'), ('Ada', 2, 30, ''), ('Bo', 3, NULL, NULL)) `+sql)
	if err != nil {
		log.Fatal(err)
	}
	for _, row := range result.Rows {
		fmt.Println(row...)
	}
}

func ExampleMap() {
	type trip struct {
		Rider string
		Km    int64
	}
	type bill struct {
		Rider string // rewrites the column that trip.Rider reads
		Cents int64  // is added
	}
	fare := udf.Map("fare", func(t trip) (bill, error) { return bill{t.Rider[:1] + ".", 100 + 20*t.Km}, nil })

	run(fare, "SELECT rider, day, cents FROM fare(trips) WHERE day <> 2")
	// Output:
	// A. 1 340
	// B. 1 160
	// <nil> 3 <nil>
}

func ExampleMapWith() {
	type tariff struct {
		PerKm int64 `default:"20" help:"cents for a kilometre"`
	}
	type trip struct{ Km int64 }
	type bill struct{ Cents int64 }
	fare := udf.MapWith("fare", func(t *tariff, _ context.Context, in trip) (bill, error) { return bill{t.PerKm * in.Km}, nil })

	run(fare, "SELECT sum(cents) FROM fare(trips, per_km => 10)")
	// Output: 450
}

func ExampleFilter() {
	type trip struct{ Km int64 }
	long := udf.Filter("long", func(t trip) (bool, error) { return t.Km > 10, nil })

	run(long, "SELECT rider, day FROM long(trips)")
	// Output:
	// Ada 1
	// Ada 2
}

func ExampleFlatMap() {
	type trip struct{ Stops string }
	type visit struct{ Stop string }
	visits := udf.FlatMap("visits", func(t trip, emit func(visit) bool) error {
		for stop := range strings.FieldsSeq(t.Stops) {
			emit(visit{stop})
		}
		return nil
	})

	run(visits, "SELECT rider, stop FROM visits(trips)")
	// Output:
	// Ada mill
	// Ada bridge
	// Bo dam
}

func ExampleFilterBatches() {
	type limit struct {
		Value udf.Column `type:"float8"`
		Max   float64
	}
	within := udf.FilterBatches("at_most", func(l *limit, _ context.Context, rows arrow.Record) ([]bool, error) {
		values := rows.Column(l.Value.Index).(*array.Float64)
		keep := make([]bool, values.Len())
		for i, value := range values.Float64Values() {
			keep[i] = values.IsValid(i) && value <= l.Max
		}
		return keep, nil
	})

	run(within, "SELECT count(*) FROM at_most(trips, km, max => 12)")
	// Output: 2
}

func ExamplePartition() {
	type trip struct{ Km *int64 }
	type reading struct{ Odometer int64 }
	odometer := udf.Partition("odometer", func(_ *struct{}, _ context.Context, trips *udf.Rows[trip, reading]) error {
		var total int64
		for i, t := range trips.All() {
			if t.Km != nil {
				total += *t.Km
			}
			trips.Emit(i, reading{total})
		}
		return nil
	})

	run(odometer, "SELECT day, odometer FROM odometer(trips, partition_by => rider, order_by => day) WHERE rider = 'Ada'")
	// Output:
	// 1 12
	// 2 42
}

func ExampleTable() {
	type pair struct{ First, Second udf.Input }
	fallback := udf.Table("fallback", func(p *pair, _ context.Context, out *udf.Output) error {
		for _, input := range []udf.Input{p.First, p.Second} {
			found := false
			for row := range input.Rows() {
				found = true
				out.Row(row...)
			}
			if found {
				break
			}
		}
		return nil
	})

	run(fallback, "SELECT * FROM fallback((SELECT rider FROM trips WHERE km > 99), (SELECT 'nobody'))")
	// Output: nobody
}

func ExampleSource() {
	type calendar struct {
		Start time.Time `type:"date" default:"2025-01-01"`
	}
	type day struct {
		Day     time.Time `type:"date"`
		Weekday string
	}
	days := udf.Source("days", func(c *calendar, _ context.Context, emit func(day) bool) error {
		for t := c.Start; emit(day{t, t.Weekday().String()}); {
			t = t.AddDate(0, 0, 1)
		}
		return nil
	})

	run(days, "SELECT day::text FROM days WHERE weekday = 'Monday' LIMIT 2")
	// Output:
	// 2025-01-06
	// 2025-01-13
}

func ExampleScalar() {
	miles := udf.Scalar("miles", func(km float64) (float64, error) { return km / 1.609344, nil }, udf.Immutable())

	run(miles, "SELECT round(miles(km)) FROM trips WHERE rider = 'Ada'")
	// Output:
	// 7
	// 19
}

func ExampleAggregate() {
	type bounds struct{ low, high int64 }
	widen := func(b *bounds, by bounds) error {
		*b = bounds{min(b.low, by.low), max(b.high, by.high)}
		return nil
	}
	spread := udf.Aggregate("spread", udf.Fold[int64, bounds, int64]{
		Seed:       func(first int64) bounds { return bounds{first, first} },
		Accumulate: func(b *bounds, n, _ int64) error { return widen(b, bounds{n, n}) },
		Merge:      func(b *bounds, other bounds, _, _ int64) error { return widen(b, other) },
		Output:     func(b bounds, _ int64) (int64, error) { return b.high - b.low, nil },
	})

	run(spread, "SELECT rider, spread(km) FROM trips GROUP BY ROLLUP (rider) ORDER BY rider")
	// Output:
	// Ada 18
	// Bo 0
	// <nil> 27
}

func ExampleGroupBy() {
	type trip struct{ Km int64 }
	type band struct {
		Long      bool
		Km, Trips int64
	}
	bands := udf.GroupBy("bands",
		udf.ByKey(func(t trip) bool { return t.Km > 10 }),
		udf.Fold[trip, int64, int64]{Accumulate: func(km *int64, t trip, _ int64) error { *km += t.Km; return nil }},
		func(long bool, km, count int64) (band, error) { return band{long, km, count}, nil })

	run(bands, "SELECT * FROM bands(trips)")
	// Output:
	// true 42 2
	// false 3 1
}
