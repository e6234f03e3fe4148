// Package vectormath computes with arrays of floats, such as a trade's profit in each of 250 scenarios.
package vectormath

import (
	"math"
	"slices"

	"github.com/penstockdb/penstock/internal/core/builtin"
	"github.com/penstockdb/penstock/internal/core/simd"
	"github.com/penstockdb/penstock/internal/core/sqlerr"
	"github.com/penstockdb/penstock/internal/core/types"
	"github.com/penstockdb/penstock/internal/core/vector"
)

// Type is that of a vector.
var Type = types.ArrayOf(types.Float8)

// Functions returns the family.
func Functions() []builtin.Function {
	declare := func(name string, second, result types.Type, scalar builtin.Scalar, help string) builtin.Function {
		f := builtin.Partial(name, builtin.Args(Type, second), result, scalar)
		f.TakesNested, f.Help = true, help
		return f
	}
	return []builtin.Function{
		declare("vector_add", Type, Type, add, "Adds two arrays of one length, element by element."),
		declare("vector_scale", types.Float8, Type, scale, "Multiplies each element of an array by a number."),
		declare("vector_percentile", types.Float8, types.Float8, percentile, "Gives percentile_cont of an array's elements."),
	}
}

// Reader shows the rows of a column of arrays as floats, without a copy where they lie so already. The zero value is ready.
type Reader struct {
	unpacker vector.Unpacker
	nested   *vector.Nested
	items    *vector.Vector
}

// Open moves to a batch.
func (r *Reader) Open(arrays *vector.Vector) {
	r.nested = r.unpacker.Dense(arrays)
	r.items = r.nested.Items().Flat()
}

// Row returns the elements of an array, which the caller must not change. A NULL array has none.
func (r *Reader) Row(row int) ([]float64, error) {
	from, to := r.nested.Span(uint32(row))
	if !r.nested.IsList(uint32(row)) && len(r.nested.Shape(uint32(row)).Inner) > 0 {
		return nil, sqlerr.New(sqlerr.ArraySubscriptError, "a vector must be an array of one dimension")
	}
	for i := from; i < to && r.items.Valid != nil; i++ {
		if r.items.IsNull(i) {
			return nil, sqlerr.New(sqlerr.NullValueNotAllowed, "a vector cannot have a NULL element")
		}
	}
	return r.items.Floats()[from:to], nil
}

// Writer builds a column of arrays. The zero value is ready.
type Writer struct {
	offsets []int32
	floats  []float64
	items   vector.Vector
}

// Start begins a batch.
func (w *Writer) Start() { w.offsets, w.floats = append(w.offsets[:0], 0), w.floats[:0] }

// Next adds an array of n elements, and returns them to be filled in.
func (w *Writer) Next(n int) []float64 {
	from := len(w.floats)
	w.floats, w.offsets = vector.Grow(w.floats, from+n), append(w.offsets, int32(from+n))
	return w.floats[from:]
}

// Finish gives the arrays to out, which keeps its NULLs.
func (w *Writer) Finish(out *vector.Vector) error {
	if err := types.CheckLength(len(w.floats)); err != nil {
		return err
	}
	w.items.Reset(types.Float8, len(w.floats))
	copy(w.items.Floats(), w.floats)
	out.UseNested(vector.Nested{Offsets: w.offsets, Children: []*vector.Vector{&w.items}})
	return nil
}

// ErrLengths is the error for vectors that cannot be added.
func ErrLengths(a, b int) error {
	return sqlerr.New(sqlerr.ArraySubscriptError, "cannot add arrays of %d and %d elements", a, b)
}

// mapVectors makes a kernel that computes an array from each array of the first argument, of the same length.
func mapVectors(
	c *builtin.Call, open func(second *vector.Vector), compute func(row int, result, v []float64) error,
) builtin.Kernel {
	var reader Reader
	var writer Writer
	return func(out *vector.Vector, args []*vector.Vector) error {
		if err := c.Meter.CheckCopies(args); err != nil {
			return err
		}
		reader.Open(args[0])
		open(args[1])
		writer.Start()
		for row := range out.Len {
			if out.IsNull(row) {
				writer.Next(0)
				continue
			}
			v, err := reader.Row(row)
			if err == nil {
				err = compute(row, writer.Next(len(v)), v)
			}
			if err != nil {
				return err
			}
		}
		return writer.Finish(out)
	}
}

func add(c *builtin.Call) builtin.Kernel {
	var others Reader
	return mapVectors(c, others.Open, func(row int, sum, v []float64) error {
		other, err := others.Row(row)
		if err != nil {
			return err
		}
		if len(other) != len(v) {
			return ErrLengths(len(v), len(other))
		}
		for i, x := range v {
			sum[i] = x + other[i]
		}
		return nil
	})
}

func scale(c *builtin.Call) builtin.Kernel {
	var factors []float64
	return mapVectors(c, func(second *vector.Vector) { factors = second.Flat().Floats() }, func(row int, scaled, v []float64) error {
		for i, x := range v {
			scaled[i] = x * factors[row]
		}
		return nil
	})
}

func percentile(*builtin.Call) builtin.Kernel {
	var reader Reader
	var keys []int64
	return func(out *vector.Vector, args []*vector.Vector) error {
		reader.Open(args[0])
		for row, fraction := range args[1].Flat().Floats()[:out.Len] {
			if out.IsNull(row) {
				continue
			}
			v, err := reader.Row(row)
			if err != nil {
				return err
			}
			if err := CheckFraction(fraction); err != nil {
				return err
			}
			if len(v) == 0 {
				out.SetNull(row)
				continue
			}
			keys = vector.Resize(keys, len(v))
			simd.FloatKeys(keys, v)
			slices.Sort(keys)
			out.Floats()[row] = Interpolate(fraction, int64(len(v)), func(rank int64) float64 { return simd.FloatOfKey(keys[rank]) })
		}
		return nil
	}
}

// CheckFraction refuses what is no percentile.
func CheckFraction(fraction float64) error {
	if fraction >= 0 && fraction <= 1 {
		return nil
	}
	return sqlerr.New(sqlerr.NumericValueOutOfRange, "percentile value %g is not between 0 and 1", fraction)
}

// Interpolate is percentile_cont of n values, which at gives by their rank from 0.
func Interpolate(fraction float64, n int64, at func(rank int64) float64) float64 {
	rank, share := math.Modf(fraction * float64(n-1))
	low := at(int64(rank))
	if share == 0 {
		return low
	}
	return low + float64(share*(at(int64(rank)+1)-low))
}
