// Package arith declares + - * / % for integers, floats and numeric, and holds their kernels.
//
// A kernel first runs a loop with no branch over the whole batch, NULL rows included. Only if that loop detects an overflow or
// the like does it go over the rows again, checking each.
package arith

import (
	"github.com/penstockdb/penstock/internal/core/builtin"
	"github.com/penstockdb/penstock/internal/core/simd"
	"github.com/penstockdb/penstock/internal/core/types"
	"github.com/penstockdb/penstock/internal/core/types/decimal"
	"github.com/penstockdb/penstock/internal/core/vector"
)

// Functions returns the family.
func Functions() []builtin.Function {
	var functions []builtin.Function
	binary := func(name string, left, right, result types.Type, scalar builtin.Scalar) {
		f := builtin.Function{Name: name, Args: builtin.Args(left, right), Result: result, Scalar: scalar}
		if (name == "/" || name == "%") && result.IsInteger() {
			f.SafeWith = func(divisor types.Value) bool { return divisor.Word != 0 && divisor.Word != -1 }
		}
		functions = append(functions, f)
	}
	signs := func(t types.Type, negate builtin.Scalar) {
		functions = append(functions,
			builtin.Function{Name: "-", Args: builtin.Args(t), Result: t, Scalar: negate, NeverFails: !t.IsInteger()},
			builtin.Function{Name: "+", Args: builtin.Args(t), Result: t, Scalar: identity, NeverFails: true})
	}

	integers := []types.Type{types.Int2, types.Int4, types.Int8}
	for i, left := range integers {
		for j, right := range integers {
			result := integers[max(i, j)]
			binary("+", left, right, result, integerKernel(addIntegers))
			binary("-", left, right, result, integerKernel(subtractIntegers))
			binary("*", left, right, result, integerKernel(multiplyIntegers))
			binary("/", left, right, result, integerKernel(divideIntegers))
		}
		binary("%", left, left, left, integerKernel(integerRemainders))
		signs(left, negateIntegers)
	}

	floats := []types.Type{types.Float4, types.Float8}
	for i, left := range floats {
		for j, right := range floats {
			for _, op := range []simd.Operator{'+', '-', '*', '/'} {
				binary(string(op), left, right, floats[max(i, j)], floatKernel(op))
			}
		}
		signs(left, builtin.Map1(func(f float64) float64 { return -f }))
	}

	binary("+", types.Numeric, types.Numeric, types.Numeric, AddNumerics)
	binary("-", types.Numeric, types.Numeric, types.Numeric, subtractNumerics)
	binary("*", types.Numeric, types.Numeric, types.Numeric, MultiplyNumerics)
	binary("/", types.Numeric, types.Numeric, types.Numeric, divideNumerics)
	binary("%", types.Numeric, types.Numeric, types.Numeric, NumericRemainders)
	signs(types.Numeric, builtin.Scaled(negateScaled, builtin.Map1(decimal.Decimal.Neg)))
	return functions
}

func identity(*builtin.Call) builtin.Kernel {
	return func(out *vector.Vector, args []*vector.Vector) error {
		out.InWords, out.Scale, out.Words, out.Strings = args[0].InWords, args[0].Scale, args[0].Words, args[0].Strings
		return nil
	}
}
