package builtin

import (
	"math"

	"github.com/penstockdb/penstock/internal/core/simd"
	"github.com/penstockdb/penstock/internal/core/sqlerr"
	"github.com/penstockdb/penstock/internal/core/types"
	"github.com/penstockdb/penstock/internal/core/vector"
)

// The errors for a float result that is infinite or zero although no operand is.
var (
	ErrFloatOverflow  = sqlerr.New(sqlerr.NumericValueOutOfRange, "value out of range: overflow")
	ErrFloatUnderflow = sqlerr.New(sqlerr.NumericValueOutOfRange, "value out of range: underflow")
)

// OutOfRange is the error for a result that its type cannot hold.
func OutOfRange(t types.Type) error {
	return sqlerr.New(sqlerr.NumericValueOutOfRange, "%s out of range", t)
}

// CheckFloats shows check each row whose result is zero, infinite or NaN, since only those can stand for an error.
func CheckFloats(results *vector.Vector, check func(row int) error) error {
	floats := results.Floats()
	if simd.MagnitudesWithin(floats, math.SmallestNonzeroFloat64, math.MaxFloat64) {
		return nil
	}
	for i, f := range floats {
		if ordinary := f != 0 && math.Abs(f) <= math.MaxFloat64; !ordinary && !results.IsNull(i) {
			if err := check(i); err != nil {
				return err
			}
		}
	}
	return nil
}
