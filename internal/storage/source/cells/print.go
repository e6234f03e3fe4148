package cells

import (
	"github.com/penstockdb/penstock/internal/core/types"
	"github.com/penstockdb/penstock/internal/core/types/decimal"
	"github.com/penstockdb/penstock/internal/core/vector"
)

// Printer gives the text forms of a vector's values, and boxes none of the commonest types.
type Printer struct {
	*vector.Vector
	Type     types.Type
	settings *types.Settings
	// IsHeld says that the strings are the text forms, and IsExact that the words are integers or finite numerics.
	IsHeld, IsExact bool
}

// NewPrinter flattens a vector of a type.
func NewPrinter(t types.Type, v *vector.Vector, settings *types.Settings) Printer {
	return Printer{v.Flat(), t, settings, t.Is(types.KindText) || t.Is(types.KindVarchar),
		t.IsInteger() || t.Is(types.KindNumeric) && v.InWords}
}

// Append writes a row that is not NULL.
func (p *Printer) Append(dst []byte, row int) []byte {
	switch {
	case p.IsHeld:
		return append(dst, p.Strings[row]...)
	case p.IsExact && p.Scale == 0:
		return decimal.AppendInt(dst, p.Words[row])
	case p.IsExact:
		return decimal.New(p.Words[row], p.Scale).Append(dst)
	case p.InWords:
		return types.AppendText(dst, p.Type, types.WordValue(p.Words[row]), p.settings)
	}
	return types.AppendText(dst, p.Type, p.Value(row), p.settings)
}
