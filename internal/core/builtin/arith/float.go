package arith

import (
	"math"

	"github.com/penstockdb/penstock/internal/core/builtin"
	"github.com/penstockdb/penstock/internal/core/simd"
	"github.com/penstockdb/penstock/internal/core/types"
	"github.com/penstockdb/penstock/internal/core/types/decimal"
	"github.com/penstockdb/penstock/internal/core/vector"
)

//go:noinline
func floatKernel(op simd.Operator) builtin.Scalar {
	return func(c *builtin.Call) builtin.Kernel {
		return func(out *vector.Vector, args []*vector.Vector) error {
			dst, a, b := out.Floats(), args[0].Floats(), args[1].Floats()
			simd.ComputeFloats(op, dst, a, b)
			if c.Result.Kind == types.KindFloat4 {
				// Computing in float64 and then rounding to float32 gives the same result as computing in float32.
				for i, f := range dst {
					dst[i] = float64(float32(f))
				}
			}
			return builtin.CheckFloats(out, func(i int) error { return checkFloat(op, dst[i], a[i], b[i]) })
		}
	}
}

func checkFloat(op simd.Operator, result, a, b float64) error {
	finite := !math.IsInf(a, 0) && !math.IsInf(b, 0)
	switch {
	case op == '/' && b == 0 && !math.IsNaN(a):
		return decimal.ErrDivisionByZero
	case math.IsInf(result, 0) && finite:
		return builtin.ErrFloatOverflow
	case result == 0 && (op == '*' || op == '/') && a != 0 && b != 0 && finite:
		return builtin.ErrFloatUnderflow
	}
	return nil
}
