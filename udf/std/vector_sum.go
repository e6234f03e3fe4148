package std

import "github.com/penstockdb/penstock/udf"

// vectorSum has no Retract, since taking floats out again would drift.
func vectorSum() udf.Extension {
	return udf.Aggregate("vector_sum", udf.Fold[[]float64, []float64, []float64]{
		Seed:       func(first []float64) []float64 { return make([]float64, len(first)) },
		Accumulate: func(sum *[]float64, v []float64, _ int64) error { return addVector(*sum, v) },
		Merge:      func(sum *[]float64, other []float64, _, _ int64) error { return addVector(*sum, other) },
	}, udf.Immutable(), udf.Help("Adds arrays of one length, element by element."))
}

func addVector(sum, v []float64) error {
	if len(v) != len(sum) {
		return udf.Errorf("2202E", "cannot add arrays of %d and %d elements", len(sum), len(v))
	}
	for i, x := range v {
		sum[i] += x
	}
	return nil
}
