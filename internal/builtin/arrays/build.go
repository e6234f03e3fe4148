package arrays

import (
	"cmp"
	"math/rand/v2"
	"slices"

	"github.com/penstockdb/penstock/internal/builtin"
	"github.com/penstockdb/penstock/internal/sqlerr"
	"github.com/penstockdb/penstock/internal/types"
)

func buildFunctions() []builtin.Function {
	all := []builtin.Function{
		{Name: "array_append", Args: args(tArray, tItem), Result: tArray, TakesNulls: true, Scalar: builtin.Try2(appendItem)},
		{Name: "array_prepend", Args: args(tItem, tArray), Result: tArray, TakesNulls: true, Scalar: builtin.Try2(prependItem)},
		{Name: "array_cat", Args: args(tArray, tArray), Result: tArray, TakesNulls: true, Scalar: builtin.Try2(concatenate)},
	}
	for _, operator := range all {
		operator.Name = "||"
		all = append(all, operator)
	}
	return append(all, []builtin.Function{
		{Name: "array_fill", Args: args(types.AnyElement, tInts), Result: types.AnyArray, TakesNulls: true, Scalar: builtin.BoxedCall(fill)},
		{Name: "array_fill", Args: args(types.AnyElement, tInts, tInts), Result: types.AnyArray, TakesNulls: true, Scalar: builtin.BoxedCall(fill)},
		{Name: "trim_array", Args: args(types.AnyArray, tInt), Result: types.AnyArray, Scalar: builtin.Try2(trim)},
		{Name: "array_sample", Args: args(types.AnyArray, tInt), Result: types.AnyArray, Volatility: builtin.Volatile, Scalar: builtin.Try2(sample)},
		{Name: "array_shuffle", Args: args(types.AnyArray), Result: types.AnyArray, Volatility: builtin.Volatile, NeverFails: true, Scalar: builtin.Map1(shuffle)},
	}...)
}

func joined(lower int, first, second []types.Value) (types.Array, error) {
	a, size := types.Array{Lower: lower, Items: append(first, second...)}, 0
	for _, item := range a.Items {
		size += len(item.Bytes)
	}
	if err := checkBytes(size); err != nil {
		return a, err
	}
	return a, checkShape(lower, len(a.Items))
}

func checkBytes(size int) error {
	if size > types.MaxValueBytes {
		return sqlerr.New(sqlerr.ProgramLimitExceeded, "array size exceeds the maximum allowed (%d bytes)", types.MaxValueBytes)
	}
	return nil
}

func appendItem(array, item types.Value) (types.Array, error) {
	a := orEmpty(array)
	return joined(a.Lower, a.Items, []types.Value{item})
}

func prependItem(item, array types.Value) (types.Array, error) {
	a := orEmpty(array)
	return joined(a.Lower, []types.Value{item}, a.Items)
}

func concatenate(first, second types.Value) (types.Array, error) {
	a, b := orEmpty(first), orEmpty(second)
	switch {
	case first.Null && second.Null:
		return a, builtin.ErrNull
	case len(a.Items) == 0:
		return b, nil
	}
	return joined(a.Lower, a.Items, b.Items)
}

func fill(c *builtin.Call, v []types.Value) (types.Value, error) {
	if slices.ContainsFunc(v[1:], isNull) {
		return types.Null, sqlerr.New(sqlerr.NullValueNotAllowed, "dimension array or low bound array cannot be null")
	}
	counts, lowers := v[1].Array().Items, v[len(v)-1].Array().Items
	switch {
	case slices.ContainsFunc(counts, isNull) || slices.ContainsFunc(lowers, isNull):
		return types.Null, sqlerr.New(sqlerr.NullValueNotAllowed, "dimension values cannot be null")
	case len(counts) != len(lowers):
		return types.Null, sqlerr.New(sqlerr.ArraySubscriptError, "wrong number of array subscripts").
			WithDetail("Low bound array has different size than dimensions array.")
	case len(counts) == 0 || slices.Contains(counts, types.WordValue(0)):
		return types.ArrayValue(nil), nil
	case len(counts) > 1:
		return types.Null, types.ErrSeveralDimensions
	}
	lower, count := 1, int(counts[0].Word)
	if len(v) > 2 {
		lower = int(lowers[0].Word)
	}
	if err := cmp.Or(checkShape(lower, count), checkBytes(count*len(v[0].Bytes))); err != nil {
		return types.Null, err
	}
	const boxedItem = 16
	if err := c.Meter.Check(count * (boxedItem + len(v[0].Bytes))); err != nil {
		return types.Null, err
	}
	return types.Array{Lower: lower, Items: slices.Repeat(v[:1], count)}.Value(), nil
}

func isNull(v types.Value) bool { return v.Null }

func trim(a types.Array, n int64) (types.Array, error) {
	if n < 0 || int(n) > len(a.Items) {
		return a, sqlerr.New(sqlerr.ArraySubscriptError, "number of elements to trim must be between 0 and %d", len(a.Items))
	}
	return types.Array{Lower: 1, Items: a.Items[:len(a.Items)-int(n)]}, nil
}

func shuffle(a types.Array) types.Array {
	rand.Shuffle(len(a.Items), func(i, j int) { a.Items[i], a.Items[j] = a.Items[j], a.Items[i] })
	return a
}

func sample(a types.Array, n int64) (types.Array, error) {
	if n < 0 || int(n) > len(a.Items) {
		return a, sqlerr.New(sqlerr.InvalidParameterValue, "sample size must be between 0 and %d", len(a.Items))
	}
	return types.Array{Lower: 1, Items: shuffle(a).Items[:n]}, nil
}
