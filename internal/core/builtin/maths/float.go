package maths

import (
	"cmp"
	"math"

	"github.com/penstockdb/penstock/internal/core/builtin"
	"github.com/penstockdb/penstock/internal/core/simd"
	"github.com/penstockdb/penstock/internal/core/sqlerr"
	"github.com/penstockdb/penstock/internal/core/types"
	"github.com/penstockdb/penstock/internal/core/types/decimal"
	"github.com/penstockdb/penstock/internal/core/vector"
)

var errDomain = sqlerr.New(sqlerr.NumericValueOutOfRange, "input is out of range")

const radiansPerDegree = math.Pi / 180

var (
	oneFloat  = builtin.Args(types.Float8)
	twoFloats = builtin.Args(types.Float8, types.Float8)
)

func floatFunctions() []builtin.Function {
	float4Abs := unary("abs", simd.Abs.Apply, nil)
	float4Abs.Args, float4Abs.Result = builtin.Args(types.Float4), types.Float4
	return builtin.WithAliases([]builtin.Function{
		builtin.Total("pi", nil, types.Float8, builtin.Boxed(func([]types.Value) (types.Value, error) {
			return types.FloatValue(math.Pi), nil
		})),
		float4Abs,
		unary("abs", simd.Abs.Apply, nil),
		unary("ceil", simd.Ceil.Apply, nil),
		unary("floor", simd.Floor.Apply, nil),
		unary("round", simd.RoundToEven.Apply, nil),
		unary("trunc", simd.Trunc.Apply, nil),
		unary("sign", func(out, x []float64) { each(out, x, sign) }, nil),
		unary("degrees", func(out, x []float64) { each(out, x, toDegrees) }, checkRange),
		unary("radians", func(out, x []float64) { each(out, x, toRadians) }, checkRange),

		unary("sqrt", simd.Sqrt.Apply, checkRoot),
		unary("cbrt", inC(libm.cbrt), nil),
		unary("exp", inC(libm.exp), checkRange),
		unary("ln", inC(libm.log), checkLogarithm),
		unary("log10", inC(libm.log10), checkLogarithm),
		builtin.Partial("power", twoFloats, types.Float8, floatPower),
		unary("erf", inC(libm.erf), nil),
		unary("erfc", inC(libm.erfc), nil),

		unary("sin", inC(libm.sin), checkDomain),
		unary("cos", inC(libm.cos), checkDomain),
		unary("tan", inC(libm.tan), checkDomain),
		unary("cot", cotangents, checkDomain),
		unary("asin", inC(libm.asin), checkDomain),
		unary("acos", inC(libm.acos), checkDomain),
		unary("atan", inC(libm.atan), nil),
		builtin.Total("atan2", twoFloats, types.Float8, floatAtan2),
		unary("sinh", inC(libm.sinh), nil),
		unary("cosh", inC(libm.cosh), nil),
		unary("tanh", inC(libm.tanh), nil),
		unary("asinh", inC(libm.asinh), nil),
		unary("acosh", inC(libm.acosh), checkDomain),
		unary("atanh", inC(libm.atanh), checkDomain),
	}, map[string][]string{"sqrt": {"|/"}, "cbrt": {"||/"}, "log10": {"log"}})
}

// unary declares a function that is computed for all rows at once. Afterwards, check is shown each
// result that is zero, infinite or NaN; without one, the function never fails.
func unary(name string, loop func(out, x []float64), check func(x, result float64) error) builtin.Function {
	kernel := func(out *vector.Vector, args []*vector.Vector) error {
		x, results := args[0].Floats(), out.Floats()
		loop(results, x)
		if check == nil {
			return nil
		}
		return builtin.CheckFloats(out, func(i int) error { return check(x[i], results[i]) })
	}
	f := builtin.Partial(name, oneFloat, types.Float8, func(*builtin.Call) builtin.Kernel { return kernel })
	f.NeverFails = check == nil
	return f
}

// each is small enough to be inlined with its function, which then costs no call for each row.
func each(out, x []float64, f func(float64) float64) {
	for i := range out {
		out[i] = f(x[i])
	}
}

// eachOf is each for a function that takes far longer than its call.
func eachOf(f func(float64) float64) func(out, x []float64) {
	return func(out, x []float64) { each(out, x, f) }
}

func sign(x float64) float64 { return float64(types.BoolWord(x > 0) - types.BoolWord(x < 0)) }

func toDegrees(x float64) float64 { return x / radiansPerDegree }

func toRadians(x float64) float64 { return x * radiansPerDegree }

func cotangents(out, x []float64) {
	inC(libm.tan)(out, x)
	for i, tangent := range out {
		out[i] = 1 / tangent
	}
}

func checkRange(x, result float64) error {
	switch {
	case x == 0 || math.IsInf(x, 0):
		return nil
	case math.IsInf(result, 0):
		return builtin.ErrFloatOverflow
	case result == 0:
		return builtin.ErrFloatUnderflow
	}
	return nil
}

func checkDomain(x, result float64) error {
	if math.IsNaN(result) && !math.IsNaN(x) {
		return errDomain
	}
	return nil
}

func checkRoot(x, _ float64) error {
	if x < 0 {
		return decimal.ErrNegativeRoot
	}
	return nil
}

func checkLogarithm(x, _ float64) error {
	switch {
	case x == 0:
		return decimal.ErrLogOfZero
	case x < 0:
		return decimal.ErrLogOfNegative
	}
	return nil
}

func floatPower(*builtin.Call) builtin.Kernel {
	return func(out *vector.Vector, args []*vector.Vector) error {
		x, y, results := args[0].Floats(), args[1].Floats(), out.Floats()
		if args[1].Constant && len(y) > 0 && y[0] == 2 {
			simd.ComputeFloats('*', results, x, x)
		} else {
			applyInC(libm.pow, results, x, y)
		}
		return builtin.CheckFloats(out, func(i int) error { return checkPower(x[i], y[i], results[i]) })
	}
}

func checkPower(x, y, result float64) error {
	switch {
	case x == 0 && y < 0:
		return decimal.ErrPowerOfZero
	case x < 0 && cmp.Compare(y, math.Floor(y)) != 0:
		return decimal.ErrComplexPower
	case math.IsInf(y, 0):
		return nil
	}
	return checkRange(x, result)
}

func floatAtan2(*builtin.Call) builtin.Kernel {
	return func(out *vector.Vector, args []*vector.Vector) error {
		applyInC(libm.atan2, out.Floats(), args[0].Floats(), args[1].Floats())
		return nil
	}
}
