package source

import (
	"fmt"

	"github.com/penstockdb/penstock/internal/core/types"
)

// Path is the value (column -> 'k1' -> ... ->> 'kn')::Type of a jsonb column. Its keys are those of objects, and
// never places in arrays. As with ->>, a missing key and JSON's null both give NULL. But a path of
// type jsonb ends in ->, and so keeps JSON's null.
type Path struct {
	Column int
	Keys   []string
	Type   types.Type
}

// ID is the same for the same path of one table.
func (p Path) ID() string { return fmt.Sprintf("%d %q %s", p.Column, p.Keys, p.Type) }

// PathReader is a Table that can read a path of a jsonb column without making the documents.
type PathReader interface {
	Table
	// PathType reports whether the path is cheaper to read than its column. The type is text, or else one as which
	// every value at the path reads without error or loss. It is an integer type only if all are JSON integers.
	PathType(column int, keys []string) (t types.Type, ok bool)
	// WithPath returns the same rows with one more column at the end, whose type is text or the one that PathType gave.
	// The result has the abilities of this table, and is a PathReader too.
	WithPath(Path) Table
}

// JSONBPathReader is a PathReader that can also read each of its paths as jsonb.
type JSONBPathReader interface {
	PathReader
	ReadsPathsAsJSONB()
}

// PathTypeOf is PathType for a table that may be no PathReader.
func PathTypeOf(table Table, column int, keys []string) (t types.Type, ok bool) {
	if paths, ok := table.(PathReader); ok {
		return paths.PathType(column, keys)
	}
	return t, false
}
