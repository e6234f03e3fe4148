// Package arrays holds the functions and operators of one-dimensional arrays.
package arrays

import (
	"fmt"
	"math"
	"slices"

	"github.com/penstockdb/penstock/internal/builtin"
	"github.com/penstockdb/penstock/internal/sqlerr"
	"github.com/penstockdb/penstock/internal/types"
)

// Functions returns the family.
func Functions() []builtin.Function {
	return slices.Concat(shapeFunctions(), buildFunctions(), searchFunctions(), textFunctions())
}

// Short names, for the tables of functions.
var (
	args = builtin.Args

	tArray, tItem = types.AnyCompatibleArray, types.AnyCompatible
	tInt, tInts   = types.Int4, types.ArrayOf(types.Int4)
)

// maxItems bounds an array that is made from a count, so that one short call cannot exhaust memory.
const maxItems = 1 << 24

// checkShape refuses bounds that do not fit an integer, and too many items.
func checkShape(lower, count int) error {
	switch {
	case count < 0 || count > maxItems:
		return sqlerr.New(sqlerr.ProgramLimitExceeded, "array size exceeds the maximum allowed (%d)", maxItems)
	case lower+count > math.MaxInt32:
		return sqlerr.New(sqlerr.ProgramLimitExceeded, "array lower bound is too large: %d", lower)
	}
	return nil
}

// orEmpty decodes an array, taking NULL for an empty one.
func orEmpty(v types.Value) types.Array {
	if v.Null {
		return types.Array{Lower: 1}
	}
	return v.Array()
}

func upper(a types.Array) int { return a.Lower + len(a.Items) - 1 }

func shapeFunctions() []builtin.Function {
	bound := func(name string, of func(types.Array) int) builtin.Function {
		return builtin.Function{Name: name, Args: args(types.AnyArray, tInt), Result: tInt, NeverFails: true,
			Scalar: builtin.Try2(func(a types.Array, dimension int64) (int64, error) {
				if dimension != 1 {
					return 0, builtin.ErrNull
				}
				return int64(of(a)), nullIfEmpty(a)
			})}
	}
	return []builtin.Function{
		bound("array_length", func(a types.Array) int { return len(a.Items) }),
		bound("array_lower", func(a types.Array) int { return a.Lower }),
		bound("array_upper", upper),
		{Name: "cardinality", Args: args(types.AnyArray), Result: tInt, NeverFails: true,
			Scalar: builtin.Map1(func(a types.Array) int64 { return int64(len(a.Items)) })},
		{Name: "array_ndims", Args: args(types.AnyArray), Result: tInt, NeverFails: true,
			Scalar: builtin.Try1(func(a types.Array) (int64, error) { return 1, nullIfEmpty(a) })},
		{Name: "array_dims", Args: args(types.AnyArray), Result: types.Text, NeverFails: true,
			Scalar: builtin.Build1(func(dst []byte, a types.Array) ([]byte, error) {
				return fmt.Appendf(dst, "[%d:%d]", a.Lower, upper(a)), nullIfEmpty(a)
			})},
		{Name: "unnest", Args: args(types.AnyArray), Result: types.AnyElement, NeverFails: true,
			Set: builtin.Listed(func(_ *builtin.Call, dst, v []types.Value) ([]types.Value, error) {
				return types.DecodeArray(v[0].Bytes, dst).Items, nil
			})},
		{Name: "generate_subscripts", Args: args(types.AnyArray, tInt), Result: tInt, NeverFails: true, Set: builtin.Listed(subscripts)},
		{Name: "generate_subscripts", Args: args(types.AnyArray, tInt, types.Bool), Result: tInt, NeverFails: true, Set: builtin.Listed(subscripts)},
	}
}

func nullIfEmpty(a types.Array) error {
	if len(a.Items) == 0 {
		return builtin.ErrNull
	}
	return nil
}

func subscripts(_ *builtin.Call, dst, v []types.Value) ([]types.Value, error) {
	if v[1].Word != 1 {
		return dst, nil
	}
	a := types.DecodeArray(v[0].Bytes, dst)
	for i := range a.Items {
		a.Items[i] = types.WordValue(int64(a.Lower + i))
	}
	if len(v) > 2 && v[2].Bool() {
		slices.Reverse(a.Items)
	}
	return a.Items, nil
}
