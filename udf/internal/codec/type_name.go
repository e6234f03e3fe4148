package codec

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/penstockdb/penstock/internal/types"
)

// spellings are the names that the SQL grammar gives to types that the catalog calls otherwise.
var spellings = map[string]string{
	"boolean": "bool", "smallint": "int2", "int": "int4", "integer": "int4", "bigint": "int8", "real": "float4",
	"double precision": "float8", "decimal": "numeric", "character varying": "varchar", "character": "bpchar", "char": "bpchar",
	"timestamp with time zone": "timestamptz", "timestamp without time zone": "timestamp", "time without time zone": "time",
}

// ParseType reads a type as SQL spells it, such as numeric(10,2) or text[].
func ParseType(text string) (types.Type, error) {
	name, isArray := strings.CutSuffix(strings.ToLower(strings.TrimSpace(text)), "[]")
	name, list, hasModifiers := strings.Cut(strings.TrimSuffix(name, ")"), "(")
	if spelled, ok := spellings[name]; ok {
		name = spelled
	}
	t, ok := types.Lookup(name)
	if !ok || t.Kind == types.KindUnknown || t.Kind >= types.KindRecord {
		return t, fmt.Errorf("%q is not a type that a column can have", text)
	}
	if hasModifiers {
		var modifiers []int
		for field := range strings.SplitSeq(list, ",") {
			n, err := strconv.Atoi(strings.TrimSpace(field))
			if err != nil {
				return t, fmt.Errorf("the modifiers of type %q must be whole numbers", text)
			}
			modifiers = append(modifiers, n)
		}
		var err error
		if t, err = t.WithModifiers(modifiers); err != nil {
			return t, err
		}
	}
	t.IsArray = t.IsArray || isArray
	return t, nil
}
