// Package maths holds the mathematical functions and operators beyond + - * / and %.
package maths

import (
	"slices"

	"github.com/penstockdb/penstock/internal/builtin"
	"github.com/penstockdb/penstock/internal/sqlerr"
	"github.com/penstockdb/penstock/internal/types"
)

// Functions returns the family.
func Functions() []builtin.Function {
	functions := slices.Concat(integerFunctions(), floatFunctions(), degreeFunctions(), numericFunctions(),
		bucketFunctions(), randomFunctions(), seriesFunctions(), nullFunctions())
	return builtin.WithAliases(functions, map[string][]string{
		"abs":   {"@"},
		"ceil":  {"ceiling"},
		"power": {"^", "pow"},
	})
}

func outOfRange(t types.Type) error {
	return sqlerr.New(sqlerr.NumericValueOutOfRange, "%s out of range", t)
}
