// Package standard gathers the built-in functions.
package standard

import (
	"github.com/penstockdb/penstock/internal/builtin"
	"github.com/penstockdb/penstock/internal/builtin/aggregate"
	"github.com/penstockdb/penstock/internal/builtin/arith"
	"github.com/penstockdb/penstock/internal/builtin/arrays"
	"github.com/penstockdb/penstock/internal/builtin/cast"
	"github.com/penstockdb/penstock/internal/builtin/compare"
	"github.com/penstockdb/penstock/internal/builtin/formatting"
	"github.com/penstockdb/penstock/internal/builtin/jsonfn"
	"github.com/penstockdb/penstock/internal/builtin/maths"
	"github.com/penstockdb/penstock/internal/builtin/temporal"
	"github.com/penstockdb/penstock/internal/builtin/text"
)

// Library returns a new library of every built-in function and operator.
func Library() *builtin.Library {
	library := builtin.NewLibrary(
		compare.Functions(),
		arith.Functions(),
		aggregate.Functions(),
		cast.Functions(),
		maths.Functions(),
		temporal.Functions(),
		arrays.Functions(),
		jsonfn.Functions(),
		formatting.Functions(),
		text.Functions(),
	)
	library.Add(otherNames(library))
	return library
}
