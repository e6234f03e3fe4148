package bind

import (
	"slices"

	"github.com/penstockdb/penstock/internal/core/builtin"
	"github.com/penstockdb/penstock/internal/core/types"
	"github.com/penstockdb/penstock/internal/core/vector"
)

// These functions carry out syntax. SQL cannot call them by name.
var (
	makeRecord = &builtin.Function{
		Name: "ROW", Args: builtin.Args(types.Any), Variadic: true, Result: types.Record, TakesNulls: true, NeverFails: true,
		Properties: builtin.Properties{Operation: builtin.MakeRecord},
		Scalar: func(*builtin.Call) builtin.Kernel {
			return func(out *vector.Vector, fields []*vector.Vector) error {
				out.UseNested(vector.Nested{Children: fields})
				return nil
			}
		},
	}
	recordField = &builtin.Function{
		Name: "field", Args: builtin.Args(types.Record, types.Int4), Result: types.Any, NeverFails: true,
		TakesNested: true, Scalar: selectField,
	}
	// assignField takes a record, the new value of a field, and its number. A NULL record has NULL in its other fields.
	assignField = &builtin.Function{
		Name: "assign_field", Args: builtin.Args(types.Record, types.Any, types.Int4), Result: types.Record,
		TakesNulls: true, NeverFails: true,
		Scalar: builtin.BoxedCall(func(c *builtin.Call, args []types.Value) (types.Value, error) {
			fields := slices.Repeat([]types.Value{types.Null}, len(c.Result.Fields()))
			if !args[0].Null {
				fields = args[0].Record()
			}
			fields[args[2].Word] = args[1]
			return types.RecordValue(fields), nil
		}),
	}
	discard = &builtin.Function{
		Name: "discard", Args: builtin.Args(types.Any), Variadic: true, Result: types.Void, TakesNulls: true, NeverFails: true,
		Scalar: builtin.Boxed(func([]types.Value) (types.Value, error) { return types.Null, nil }),
	}
	// nameByte subscripts a name, which counts from 0 and is padded with zero bytes.
	nameByte = &builtin.Function{
		Name: "name_byte", Args: builtin.Args(types.Name, types.Int4), Result: types.Char, NeverFails: true,
		Scalar: builtin.Try2(func(name string, i int64) (string, error) {
			if i < 0 || i > 63 {
				return "", builtin.ErrNull
			}
			return name[min(int(i), len(name)):min(int(i)+1, len(name))], nil
		}),
	}
)

// selectField shows the child of a vector of records that its second argument, a constant, numbers.
func selectField(c *builtin.Call) builtin.Kernel {
	return func(out *vector.Vector, args []*vector.Vector) error {
		if out.Len > 0 {
			out.SetField(args[0], int(args[1].Words[0]))
			out.Type = c.Result
		}
		return nil
	}
}

// spread returns fn as called with VARIADIC: the items of its last argument, an array, are the
// remaining arguments.
func spread(fn *builtin.Function) *builtin.Function {
	spreading := *fn
	spreading.Variadic, spreading.TakesNulls, spreading.TakesNested = false, true, false
	spreading.Args = append(slices.Clone(fn.Args[:len(fn.Args)-1]), types.AnyArray)
	spreading.Scalar = func(c *builtin.Call) builtin.Kernel {
		last := len(c.Args) - 1
		return builtin.Boxed(func(row []types.Value) (types.Value, error) {
			values := slices.Clone(row[:last])
			if !row[last].Null {
				values = append(values, row[last].Array().Items...)
			} else if fn.Name != "format" { // format alone takes a NULL array for an empty one
				return types.Null, nil
			}
			if !fn.TakesNulls && slices.ContainsFunc(values, func(v types.Value) bool { return v.Null }) {
				return types.Null, nil
			}
			call := *c
			call.Args = slices.Concat(c.Args[:last], slices.Repeat([]types.Type{c.Args[last].Elem()}, len(values)-last))
			args := make([]*vector.Vector, len(values))
			for i, value := range values {
				args[i] = vector.FromValues(call.Args[i], value)
			}
			out := vector.New(c.Result, 1)
			err := fn.Scalar(&call)(out, args)
			return out.Value(0), err
		})(c)
	}
	return &spreading
}

// singleton is the set of one value.
var singleton = &builtin.Function{
	Name: "singleton", Args: builtin.Args(types.AnyElement), Result: types.AnyElement, TakesNulls: true, NeverFails: true,
	Set: func(*builtin.Call) builtin.Generator { return &singletonGenerator{} },
}

type singletonGenerator struct{ pending []types.Value }

func (g *singletonGenerator) Start(args []types.Value) error {
	g.pending = append(g.pending[:0], args[0])
	return nil
}

func (g *singletonGenerator) Next(out *vector.Builder, limit int) error {
	if len(g.pending) > 0 && limit > 0 {
		out.AppendValue(g.pending[0])
		g.pending = g.pending[:0]
	}
	return nil
}
