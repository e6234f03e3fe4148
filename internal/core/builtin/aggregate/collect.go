package aggregate

import (
	"bytes"
	"slices"

	"github.com/penstockdb/penstock/internal/core/builtin"
	"github.com/penstockdb/penstock/internal/core/sqlerr"
	"github.com/penstockdb/penstock/internal/core/types"
	"github.com/penstockdb/penstock/internal/core/vector"
)

// collections declares the aggregates that keep every value, in the order of the rows.
func collections() []builtin.Function {
	newJoiner := func(*builtin.Call) builtin.Accumulator { return new(joiner) }
	newArray := func(c *builtin.Call) builtin.Accumulator {
		if c.Args[0].IsArray() && !c.Result.Elem().IsArray() {
			return new(arrayStacker)
		}
		return new(arrayBuilder)
	}
	ofItems := declare("array_agg", builtin.Args(types.AnyNonArray), types.AnyArray, newArray)
	ofItems.Operation = builtin.CollectArray
	functions := []builtin.Function{
		declare("string_agg", builtin.Args(types.Text, types.Text), types.Text, newJoiner),
		declare("string_agg", builtin.Args(types.Bytea, types.Bytea), types.Bytea, newJoiner),
		ofItems,
		declare("array_agg", builtin.Args(types.AnyArray), types.AnyArray, newArray),
	}
	for i := range functions {
		functions[i].Aggregate.Ordered = true
		// Unlike arrays, texts always fit together.
		functions[i].Aggregate.OnlyOverflows = !functions[i].Result.IsPolymorphic()
	}
	return functions
}

// buffers is an accumulator's growing bytes for each group. A nil buffer has seen no value.
type buffers struct {
	states[[]byte]
	bytes, largest int64
}

// Size leaves room for the largest buffer to be copied.
func (b *buffers) Size() int64 { return b.states.Size() + b.bytes + (builtin.ValueCopies-1)*b.largest }

func (b *buffers) set(g uint32, grown []byte) error {
	b.bytes += int64(cap(grown) - cap(b.of[g]))
	b.of[g], b.largest = grown, max(b.largest, int64(cap(grown)))
	return types.CheckLength(len(grown))
}

func (b *buffers) self() *buffers { return b }

func (b *buffers) Merge(groups []uint32, other builtin.Accumulator, from []uint32) error {
	source := other.(interface{ self() *buffers }).self()
	for i, g := range groups {
		if err := b.set(g, source.of[from[i]]); err != nil {
			return err
		}
	}
	return nil
}

// Result shares the buffers, which only ever grow.
func (b *buffers) Result(out *vector.Vector, groups []uint32) error {
	for i, g := range groups {
		out.Strings[i] = vector.AsString(b.of[g])
		if b.of[g] == nil {
			out.SetNull(i)
		}
	}
	return nil
}

type joiner struct{ buffers }

func (j *joiner) Update(groups []uint32, args []*vector.Vector) error {
	values, separators := args[0], args[1]
	for i, g := range groups {
		if values.IsNull(i) {
			continue
		}
		buf := j.of[g]
		if buf == nil {
			buf = []byte{}
		} else if !separators.IsNull(i) {
			buf = append(buf, separators.Strings[i]...)
		}
		if err := j.set(g, append(buf, values.Strings[i]...)); err != nil {
			return err
		}
	}
	return nil
}

type arrayBuilder struct{ buffers }

func (a *arrayBuilder) Update(groups []uint32, args []*vector.Vector) error {
	for i, g := range groups {
		buf := a.of[g]
		if buf == nil {
			buf = types.Array{}.Encode(nil)
		}
		if err := a.set(g, types.AppendItem(buf, args[0].Value(i))); err != nil {
			return err
		}
	}
	return nil
}

// arrayStacker gathers arrays of one shape into an array with one more dimension.
type arrayStacker struct {
	buffers
	reader vector.ArrayReader
	shape  []byte
}

func (a *arrayStacker) Update(groups []uint32, args []*vector.Vector) error {
	for i, g := range groups {
		if args[0].IsNull(i) {
			return sqlerr.New(sqlerr.NullValueNotAllowed, "cannot accumulate null arrays")
		}
		inner, buf := a.reader.Read(args[0], i).Dimensions(), a.of[g]
		a.shape = types.Array{Lower: 1, Inner: inner}.AppendShape(a.shape[:0])
		switch {
		case buf == nil && inner == nil:
			return sqlerr.New(sqlerr.ArraySubscriptError, "cannot accumulate empty arrays")
		case buf == nil && len(inner) == types.MaxDimensions:
			return types.TooManyDimensions(len(inner) + 1)
		case buf == nil:
			buf = slices.Clone(a.shape)
		case !bytes.HasPrefix(buf, a.shape):
			return sqlerr.New(sqlerr.ArraySubscriptError, "cannot accumulate arrays of different dimensionality")
		}
		_, items := types.CutShape(args[0].Strings[i])
		if err := a.set(g, append(buf, items...)); err != nil {
			return err
		}
	}
	return nil
}
