package cast

import (
	"math"

	"github.com/penstockdb/penstock/internal/core/builtin"
	"github.com/penstockdb/penstock/internal/core/builtin/rounding"
	"github.com/penstockdb/penstock/internal/core/simd"
	"github.com/penstockdb/penstock/internal/core/sqlerr"
	"github.com/penstockdb/penstock/internal/core/types"
	"github.com/penstockdb/penstock/internal/core/types/decimal"
	"github.com/penstockdb/penstock/internal/core/vector"
)

var integers = []types.Type{types.Int2, types.Int4, types.Int8}

func numberCasts() []conversion {
	list := []conversion{
		{from: types.Bool, to: types.Int4, context: Explicit},
		{from: types.Int4, to: types.Bool, context: Explicit, neverFails: true, scalar: builtin.Map1(func(n int64) bool {
			return n != 0
		})},
		{from: types.Float4, to: types.Float8},
		{from: types.Float8, to: types.Float4, context: Assignment, scalar: builtin.Try1(narrowFloat)},
		{from: types.Float4, to: types.Numeric, context: Assignment, scalar: floatToNumeric(32), neverFails: true},
		{from: types.Float8, to: types.Numeric, context: Assignment, scalar: floatToNumeric(64), neverFails: true},
		{from: types.Numeric, to: types.Float4, scalar: builtin.Try1(numericToFloat4)},
		{from: types.Numeric, to: types.Float8, scalar: builtin.Scaled(scaledToFloat8, builtin.Try1(numericToFloat8))},
	}
	for i, t := range integers {
		for _, wider := range integers[i+1:] {
			list = append(list, conversion{from: t, to: wider}, conversion{from: wider, to: t, context: Assignment, scalar: narrowInteger})
		}
		list = append(list,
			conversion{from: t, to: types.Numeric, scalar: relabel, neverFails: true},
			conversion{from: t, to: types.Float8, scalar: integerToFloat8, neverFails: true},
			conversion{from: t, to: types.Float4, scalar: integerToFloat4, neverFails: true},
			conversion{from: types.Float4, to: t, context: Assignment, scalar: floatToInteger},
			conversion{from: types.Float8, to: t, context: Assignment, scalar: floatToInteger},
			conversion{from: types.Numeric, to: t, context: Assignment, scalar: numericToInteger(t)})
	}
	return list
}

func oidCasts() []conversion {
	unsigned := builtin.Map1(func(n int64) int64 { return int64(uint32(n)) })
	signed := builtin.Map1(func(oid int64) int64 { return int64(int32(oid)) })
	checked := builtin.Try1(func(n int64) (int64, error) {
		if n != int64(uint32(n)) {
			return 0, sqlerr.New(sqlerr.NumericValueOutOfRange, "OID out of range")
		}
		return n, nil
	})
	list := []conversion{
		{from: types.Regproc, to: types.Regprocedure}, {from: types.Regprocedure, to: types.Regproc},
		{from: types.Regoper, to: types.Regoperator}, {from: types.Regoperator, to: types.Regoper},
	}
	for _, t := range []types.Type{types.OID, types.Regclass, types.Regtype, types.Regproc, types.Regprocedure,
		types.Regoper, types.Regoperator, types.Regnamespace, types.Regrole} {
		list = append(list,
			conversion{from: types.Int2, to: t, scalar: unsigned, neverFails: true},
			conversion{from: types.Int4, to: t, scalar: unsigned, neverFails: true},
			conversion{from: types.Int8, to: t, scalar: checked},
			conversion{from: t, to: types.Int4, context: Assignment, scalar: signed, neverFails: true},
			conversion{from: t, to: types.Int8, context: Assignment})
		if t.IsReg() {
			list = append(list, conversion{from: t, to: types.OID}, conversion{from: types.OID, to: t})
		}
	}
	return list
}

func checkRange(out *vector.Vector) error {
	if least, greatest := out.Type.IntRange(); !out.AllWithin(least, greatest) {
		return builtin.OutOfRange(out.Type)
	}
	return nil
}

func narrowInteger(*builtin.Call) builtin.Kernel {
	return func(out *vector.Vector, args []*vector.Vector) error {
		share(out, args[0])
		return checkRange(out)
	}
}

func integerToFloat8(*builtin.Call) builtin.Kernel {
	return func(out *vector.Vector, args []*vector.Vector) error {
		simd.ToFloats(out.Floats(), args[0].Words)
		return nil
	}
}

func integerToFloat4(*builtin.Call) builtin.Kernel {
	return func(out *vector.Vector, args []*vector.Vector) error {
		floats := out.Floats()
		for i, n := range args[0].Words {
			floats[i] = float64(float32(n))
		}
		return nil
	}
}

func floatToInteger(call *builtin.Call) builtin.Kernel {
	least, _ := call.Result.IntRange()
	bound := -float64(least)
	return func(out *vector.Vector, args []*vector.Vector) error {
		for i, f := range args[0].Floats() {
			f = math.RoundToEven(f)
			if fits := f >= -bound && f < bound; !fits && !out.IsNull(i) {
				return builtin.OutOfRange(out.Type)
			}
			out.Words[i] = int64(f)
		}
		return nil
	}
}

func narrowFloat(f float64) (float64, error) {
	switch narrow := float64(float32(f)); {
	case math.IsInf(narrow, 0) && !math.IsInf(f, 0):
		return 0, builtin.ErrFloatOverflow
	case narrow == 0 && f != 0:
		return 0, builtin.ErrFloatUnderflow
	default:
		return narrow, nil
	}
}

func floatToNumeric(bitSize int) builtin.Scalar {
	return builtin.Map1(func(f float64) decimal.Decimal { return decimal.FromFloat(f, bitSize) })
}

func numericToFloat4(d decimal.Decimal) (float64, error) {
	return checkFloat(types.Float4, d, float64(d.Float32()))
}

func numericToFloat8(d decimal.Decimal) (float64, error) {
	return checkFloat(types.Float8, d, d.Float64())
}

func checkFloat(t types.Type, d decimal.Decimal, f float64) (float64, error) {
	if math.IsInf(f, 0) && d.IsFinite() || f == 0 && d.Sign() != 0 {
		return 0, sqlerr.New(sqlerr.NumericValueOutOfRange, `"%s" is out of range for type %s`, d, t)
	}
	return f, nil
}

func scaledToFloat8(out *vector.Vector, args []*vector.Vector) bool {
	// One division rounds correctly only while both of its operands are exact.
	in := args[0]
	if in.Scale >= len(decimal.Pow10) || !in.AllWithin(-1<<53, 1<<53) {
		return false
	}
	floats, unit := out.Floats(), float64(decimal.Pow10[in.Scale])
	for i, word := range in.Words {
		floats[i] = float64(word) / unit
	}
	return true
}

func numericToInteger(t types.Type) builtin.Scalar {
	least, greatest := t.IntRange()
	scaled := func(out *vector.Vector, args []*vector.Vector) bool {
		return decimal.Rescale(out.Words, args[0].Words, -args[0].Scale) && out.AllWithin(least, greatest)
	}
	return builtin.Scaled(scaled, builtin.Try1(func(d decimal.Decimal) (int64, error) { return NumericToInteger(d, t) }))
}

// NumericToInteger rounds a numeric to an integer of type t.
func NumericToInteger(d decimal.Decimal, t types.Type) (int64, error) {
	n, ok := d.Int64()
	switch least, greatest := t.IntRange(); {
	case d.IsNaN():
		return 0, sqlerr.New(sqlerr.FeatureNotSupported, "cannot convert NaN to %s", t)
	case !d.IsFinite():
		return 0, sqlerr.New(sqlerr.FeatureNotSupported, "cannot convert infinity to %s", t)
	case !ok || n < least || n > greatest:
		return 0, builtin.OutOfRange(t)
	}
	return n, nil
}

func fitNumeric(call *builtin.Call) builtin.Kernel {
	precision, scale, _ := call.Result.PrecisionScale()
	rescale := func(out *vector.Vector, args []*vector.Vector, scale int, _ rounding.Mode) bool {
		out.UseScaled(scale)
		return decimal.Rescale(out.Words, args[0].Words, scale-args[0].Scale)
	}
	return builtin.Scaled(fitting(call.Result, rescale), builtin.Try1(func(d decimal.Decimal) (decimal.Decimal, error) {
		return d.Fit(precision, scale)
	}))(call)
}

// fitting rounds by a loop to the scale of a numeric type, and declines a batch that is beyond its precision.
func fitting(t types.Type, loop rounding.Loop) builtin.Shortcut {
	precision, scale, _ := t.PrecisionScale()
	if loop == nil {
		return nil
	}
	return func(out *vector.Vector, args []*vector.Vector) bool {
		return scale >= 0 && loop(out, args, scale, rounding.Nearest) &&
			(precision >= len(decimal.Pow10) || out.AllWithin(1-decimal.Pow10[precision], decimal.Pow10[precision]-1))
	}
}

// digitsOf returns a bound on the digits that a type has before and after the point.
func digitsOf(t types.Type) (whole, fraction int, ok bool) {
	if t.IsInteger() {
		_, greatest := t.IntRange()
		return decimal.New(greatest, 0).Precision(), 0, true
	}
	precision, scale, ok := t.PrecisionScale()
	return precision - scale, scale, ok
}

// alwaysFits reports whether a numeric type holds every value of another type, rounded.
func alwaysFits(from, to types.Type) bool {
	whole, fraction, bounded := digitsOf(from)
	room, scale, _ := digitsOf(to)
	return bounded && (whole < room || whole == room && fraction <= scale)
}

// staysInRange reports whether the modifier of a numeric type rules out an overflow in its cast to a float.
// It does not rule out NaN, which no integer holds.
func staysInRange(from, to types.Type) bool {
	whole, fraction, bounded := digitsOf(from)
	const float4Digits = 38
	return bounded && to.IsFloat() && max(whole, fraction) <= float4Digits
}
