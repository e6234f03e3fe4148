// Scoring is a Penstock server with an operator that scores rows with a logistic model, a batch at a time.
//
//	go run ./examples/scoring query "SELECT name, score FROM score(people, features => ARRAY[age, income],
//	    weights => ARRAY[0.02, -0.00001]) WHERE city = 'Bergen'" examples/tour/data
package main

import (
	"context"
	"fmt"
	"math"
	"time"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"

	"github.com/penstockdb/penstock"
	"github.com/penstockdb/penstock/udf"
)

func main() { penstock.Main(score()) }

// score declares the batch size and cost of a model that is worth calling on few, full batches. One behind
// a service would add udf.Concurrency.
func score() udf.Extension {
	return udf.MapBatches("score", (*model).score, udf.Immutable(), udf.BatchSize(512), udf.Cost(2*time.Microsecond),
		udf.Help("Adds score, from 0 to 1. It is NULL if a feature is."))
}

type model struct {
	Features []udf.Column `type:"float8" help:"the model's inputs"`
	Weights  []float64    `help:"a weight for each feature"`
	Bias     float64      `default:"0"`
}

func (m *model) Validate() error {
	if len(m.Weights) != len(m.Features) {
		return fmt.Errorf("there are %d weights for %d features", len(m.Weights), len(m.Features))
	}
	return nil
}

func (m *model) Bind(s *udf.Schema) error {
	s.Add("score", udf.TypeOf[float64]())
	return nil
}

func (m *model) score(ctx context.Context, rows arrow.Record) ([]arrow.Array, error) {
	sums, missing := make([]float64, rows.NumRows()), make([]bool, rows.NumRows())
	for f, column := range m.Features {
		feature := rows.Column(column.Index).(*array.Float64)
		for i, x := range feature.Float64Values() {
			sums[i] += m.Weights[f] * x
			missing[i] = missing[i] || feature.IsNull(i)
		}
	}
	scores := array.NewFloat64Builder(udf.Allocator(ctx))
	defer scores.Release()
	for i, sum := range sums {
		if missing[i] {
			scores.AppendNull()
		} else {
			scores.Append(1 / (1 + math.Exp(-sum-m.Bias)))
		}
	}
	return []arrow.Array{scores.NewArray()}, nil
}
