package jsonfn

import (
	"slices"
	"strconv"
	"strings"

	"github.com/penstockdb/penstock/internal/core/builtin"
	"github.com/penstockdb/penstock/internal/core/types"
	"github.com/penstockdb/penstock/internal/core/types/jsonb"
	"github.com/penstockdb/penstock/internal/core/vector"
)

// form is how a part of a document is returned: as JSON, or as text with SQL's NULL for null.
type form[D document[D]] struct {
	result           types.Type
	operator, suffix string
	value            func(D) types.Value
}

func (f flavor[D]) forms() []form[D] {
	return []form[D]{
		{f.t, ">", "", func(d D) types.Value { return types.BytesValue(string(d)) }},
		{tText, ">>", "_text", func(d D) types.Value {
			if d.Kind() == jsonb.KindNull {
				return types.Null
			}
			return types.BytesValue(d.Unquoted())
		}},
	}
}

func (f flavor[D]) accessFunctions() []builtin.Function {
	all := []builtin.Function{
		{Name: f.named("typeof"), Args: args(f.t), Result: tText, NeverFails: true,
			Scalar: builtin.Map1(func(stored string) string { return f.skim(stored).Kind().String() })},
		{Name: f.named("array_length"), Args: args(f.t), Result: types.Int4, Scalar: builtin.Try1(func(stored string) (int64, error) {
			d := f.skim(stored)
			if d.Kind() != jsonb.KindArray {
				return 0, invalid("cannot get array length of %s", describe(d.Kind()))
			}
			return int64(d.Len()), nil
		})},
	}
	for _, form := range f.forms() {
		for _, access := range []builtin.Function{
			{Name: "-" + form.operator, Args: args(f.t, tText),
				Scalar: f.access(form, func(d D, v []types.Value) (D, bool) { return d.Field(v[0].Bytes) })},
			{Name: "-" + form.operator, Args: args(f.t, types.Int4), Scalar: f.access(form, f.index)},
			{Name: "#" + form.operator, Args: args(f.t, tTexts),
				Scalar: f.access(form, Follow)},
			{Name: f.named("extract_path" + form.suffix), Args: args(f.t, tText), Variadic: true, Scalar: f.access(form, Follow)},
		} {
			access.Result, access.NeverFails = form.result, f.isBinary()
			all = append(all, access)
		}
	}
	return all
}

// skim is open for a caller that reads no string.
func (f flavor[D]) skim(stored string) D {
	if f.isBinary() {
		return D(stored)
	}
	return D(jsonb.Trim(stored))
}

func describe(kind jsonb.Kind) string {
	if kind.IsScalar() {
		return "a scalar"
	}
	return "an " + kind.String()
}

// access looks for a part of each document. find gets the steps to it: the other arguments, or the items of an array.
//
//go:noinline
func (f flavor[D]) access(form form[D], find func(D, []types.Value) (D, bool)) builtin.Scalar {
	prints := f.isBinary() && form.result.Is(types.KindText)
	return func(call *builtin.Call) builtin.Kernel {
		var steps []types.Value
		var printed []byte
		return func(out *vector.Vector, args []*vector.Vector) error {
			varies := slices.ContainsFunc(args[1:], func(arg *vector.Vector) bool { return !arg.Constant })
			loaded := false
			for i, stored := range args[0].Strings {
				if out.IsNull(i) {
					continue
				}
				if varies || !loaded {
					steps, loaded = stepsAt(steps[:0], args[1:], i), true
				}
				d, err := f.open(stored)
				if err != nil {
					return err
				}
				switch part, found := find(d, steps); {
				case !found:
					out.SetNull(i)
				case prints && part.Kind() > jsonb.KindString:
					printed = part.Append(printed[:0])
					out.SetBytes(i, printed)
					if err := call.Meter.Add(len(printed)); err != nil {
						return err
					}
				default:
					out.SetValue(i, form.value(part))
				}
			}
			return nil
		}
	}
}

func stepsAt(dst []types.Value, args []*vector.Vector, row int) []types.Value {
	if args[0].Type.IsArray() {
		return args[0].Value(row).Array().Items
	}
	for _, arg := range args {
		dst = append(dst, arg.Value(row))
	}
	return dst
}

func (f flavor[D]) index(d D, v []types.Value) (D, bool) {
	i := int(v[0].Word)
	if f.isBinary() && d.Kind().IsScalar() {
		return d, i == 0 || i == -1 // PostgreSQL holds a lone scalar as an array of one, and it shows here.
	}
	return d.Index(i)
}

// Follow walks a path of texts, each a key or, in an array, an index.
func Follow[D document[D]](d D, path []types.Value) (_ D, ok bool) {
	for _, step := range path {
		if d.Kind() != jsonb.KindArray {
			d, ok = d.Field(step.Bytes)
		} else if i, isIndex := parseIndex(step.Bytes); isIndex {
			d, ok = d.Index(i)
		} else {
			ok = false
		}
		if !ok || step.Null {
			return d, false
		}
	}
	return d, true
}

func parseIndex(step string) (int, bool) {
	isSpace := func(c rune) bool { return c == ' ' || c >= '\t' && c <= '\r' }
	i, err := strconv.ParseInt(strings.TrimLeftFunc(step, isSpace), 10, 32)
	return int(i), err == nil
}

func (f flavor[D]) setFunctions() []builtin.Function {
	all := []builtin.Function{{Name: f.named("object_keys"), Args: args(f.t), Result: tText,
		Set: f.members(func(key string, _ D) types.Value { return types.BytesValue(key) })}}
	for _, form := range f.forms() {
		all = append(all,
			builtin.Function{Name: f.named("array_elements" + form.suffix), Args: args(f.t), Result: form.result, ResultName: "value",
				Set: f.items(form.value)},
			builtin.Function{Name: f.named("each" + form.suffix), Args: args(f.t),
				Result: types.RecordOf([]types.Field{{Name: "key", Type: tText}, {Name: "value", Type: form.result}}),
				Set: f.members(func(key string, d D) types.Value {
					return types.RecordValue([]types.Value{types.BytesValue(key), form.value(d)})
				})})
	}
	return all
}

// openAs opens a document that must be of a kind.
func (f flavor[D]) openAs(kind jsonb.Kind, stored string) (D, error) {
	d, err := f.open(stored)
	if err == nil && d.Kind() != kind {
		err = wrongKind(kind, d.Kind())
	}
	return d, err
}

func wrongKind(want, got jsonb.Kind) error {
	return invalid("cannot deconstruct %s as %s", describe(got), describe(want))
}

func (f flavor[D]) items(row func(D) types.Value) func(*builtin.Call) builtin.Generator {
	return func(call *builtin.Call) builtin.Generator {
		// The body of a range loop would be allocated for each document, since the iterator is called through a type parameter.
		var rows []types.Value
		add := func(item D) bool {
			rows = append(rows, row(item))
			return true
		}
		return builtin.Listed(func(_ *builtin.Call, dst, v []types.Value) ([]types.Value, error) {
			d, err := f.openAs(jsonb.KindArray, v[0].Bytes)
			if err != nil {
				return nil, err
			}
			rows = dst
			d.Items()(add)
			return rows, nil
		})(call)
	}
}

func (f flavor[D]) members(row func(key string, value D) types.Value) func(*builtin.Call) builtin.Generator {
	return builtin.Listed(func(_ *builtin.Call, dst, v []types.Value) ([]types.Value, error) {
		d, err := f.openAs(jsonb.KindObject, v[0].Bytes)
		if err != nil {
			return nil, err
		}
		for key, value := range d.Members() {
			dst = append(dst, row(key, value))
		}
		return dst, nil
	})
}
