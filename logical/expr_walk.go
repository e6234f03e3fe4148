package logical

import (
	"slices"

	"github.com/penstockdb/penstock/internal/builtin"
	"github.com/penstockdb/penstock/internal/types"
)

// Contains reports whether test holds for e or any expression in it.
func Contains(e Expr, test func(Expr) bool) bool {
	return test(e) || slices.ContainsFunc(e.Operands(), func(o Expr) bool { return Contains(o, test) })
}

// MapOperands applies f to the operands of e. It returns e itself if none changes.
func MapOperands(e Expr, f func(Expr) Expr) Expr {
	if operands, changed := mapSlice(e.Operands(), f); changed {
		return e.WithOperands(operands)
	}
	return e
}

// mapSlice applies f to each element, and copies the slice only if one changes.
func mapSlice[T comparable](s []T, f func(T) T) (mapped []T, changed bool) {
	mapped = s
	for i, old := range s {
		if replacement := f(old); replacement != old {
			if !changed {
				mapped, changed = slices.Clone(s), true
			}
			mapped[i] = replacement
		}
	}
	return mapped, changed
}

// Substitute replaces the columns of e that have an entry in with.
func Substitute(e Expr, with map[ColID]Expr) Expr {
	if c, ok := e.(*Column); ok && with[c.ID] != nil {
		return with[c.ID]
	}
	return MapOperands(e, func(o Expr) Expr { return Substitute(o, with) })
}

// ColumnsOf returns the columns that the expressions read.
func ColumnsOf(exprs ...Expr) ColSet {
	var cols []*Column
	for _, e := range exprs {
		Contains(e, func(e Expr) bool {
			if c, ok := e.(*Column); ok {
				cols = append(cols, c)
			}
			return false
		})
	}
	return SetOf(cols...)
}

// IsVolatile reports whether evaluating e twice for one row may give two values.
func IsVolatile(e Expr) bool {
	return calls(e, func(f *builtin.Function) bool { return f.Volatility == builtin.Volatile })
}

// IsImmutable reports whether e depends on its columns alone.
func IsImmutable(e Expr) bool {
	return !calls(e, func(f *builtin.Function) bool { return f.Volatility != builtin.Immutable })
}

// CanFail reports whether e may raise an error for some row.
func CanFail(e Expr) bool {
	_, guarded := e.(*Prefilter)
	return !guarded && (CanFailItself(e) || slices.ContainsFunc(e.Operands(), CanFail))
}

// CanFailItself is CanFail for an expression whose operands do not fail.
func CanFailItself(e Expr) bool {
	switch e := e.(type) {
	case *Call:
		return mayFail(e.Fn) && !safeWithConstant(e)
	case *Quantified:
		return mayFail(e.Op)
	}
	return false
}

func mayFail(f *builtin.Function) bool { return !f.NeverFails && f.Compare == 0 }

func safeWithConstant(call *Call) bool {
	accepts := func(safe func(types.Value) bool, arg int) bool {
		if safe == nil {
			return false
		}
		constant, ok := call.Args[arg].(*Const)
		return ok && safe(constant.Value)
	}
	return accepts(call.Fn.SafeWith, len(call.Args)-1) || accepts(call.Fn.SafeWithFirst, 0)
}

func calls(e Expr, test func(*builtin.Function) bool) bool {
	return Contains(e, func(e Expr) bool {
		switch e := e.(type) {
		case *Call:
			return test(e.Fn)
		case *Quantified:
			return test(e.Op)
		}
		return false
	})
}
