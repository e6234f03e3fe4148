package cells

import (
	"fmt"
	"slices"

	"github.com/penstockdb/penstock/internal/core/sqlerr"
	"github.com/penstockdb/penstock/internal/core/types"
	"github.com/penstockdb/penstock/internal/storage/source"
	"github.com/penstockdb/penstock/internal/storage/source/blocks"
)

// maxExactScale is the most decimal places of a column that is taken for money or counts, and read as
// numeric. One with more is taken for measurements, and read as floats if those lose nothing.
const maxExactScale = 4

// Resolve chooses how to read each column, from the evidence of all its values. What one column leaves
// open, the others of the file may settle; otherwise that is an error. A column that already has a type
// keeps it, and gains only its spelling.
func Resolve(columns []Column, evidence []Evidence, rules Rules) error {
	shown := requiredBy(evidence)
	for i := range columns {
		c, e := &columns[i], &evidence[i]
		c.Spelling = &Spelling{DecimalMark: '.', DateOrder: rules.DateOrder}
		if c.Type.IsString() {
			continue
		}
		guess, err := types.Text, error(nil)
		switch {
		case e.Values == 0 || e.IsText():
		case e.ruledOut&asBool == 0:
			guess = types.Bool
		case e.ruledOut&asNumber != asNumber:
			guess, err = e.resolveNumber(c, rules, shown)
		case e.ruledOut&asDate != asDate:
			guess, err = e.resolveMoment(c, shown)
		default:
			guess = types.Time
		}
		if err != nil {
			return err
		}
		if c.Type.Is(types.KindUnknown) {
			c.Type = guess
		} else {
			c.Spelling.Scale = 0
			if guess.Is(types.KindText) {
				// The values settle nothing, so only the options say how they are spelled.
				c.Spelling.DecimalMark = rules.DecimalMark
			}
		}
	}
	return nil
}

// requiredBy returns the decimal marks and date orders that some column's values require.
func requiredBy(evidence []Evidence) (shown readings) {
	for _, e := range evidence {
		switch left := asAnything &^ e.ruledOut; {
		case left == asPointNumber && (e.point.scale > 0 || e.point.hasGroups), left == asCommaNumber && e.comma.scale > 0:
			shown |= left
		case e.needsOrder && (left == asDayFirst || left == asMonthFirst):
			shown |= left
		}
	}
	return shown
}

func (e *Evidence) resolveNumber(c *Column, rules Rules, shown readings) (types.Type, error) {
	left, shown := asNumber&^e.ruledOut, shown&asNumber
	switch {
	case left == asNumber && e.twoNumbers.line == 0:
		left = asPointNumber
	case left == asNumber && (shown == asPointNumber || shown == asCommaNumber):
		left = shown
	case left == asNumber && e.comma.scale == 0 && !rules.EitherMark:
		left = asPointNumber
	case left == asNumber:
		return types.Text, e.twoNumbers.ambiguous(c, "have a decimal point or a decimal comma",
			"decimal_mark => '.' or decimal_mark => ','",
			func(reading readings) string {
				spelled, _, _ := scanNumber(nil, e.twoNumbers.text, markOf(reading))
				return string(spelled)
			}, asPointNumber, asCommaNumber)
	case left == asCommaNumber && e.comma.scale == 0 && rules.DecimalMark == 0 && !rules.EitherMark && shown != asCommaNumber:
		return types.Text, nil // 192.168.100.200
	}
	facts := e.point
	c.Spelling.DecimalMark = markOf(left)
	if left == asCommaNumber {
		facts = e.comma
	}
	switch {
	case facts.hasSpaces && facts.scale == 0 && !facts.hasUngrouped && rules.DecimalMark == 0:
		return types.Text, nil // 555 123 456
	case facts.currencies&(facts.currencies-1) != 0:
		return types.Text, nil // $5 and €5 do not add up
	case facts.hasLedgerMinus && facts.scale == 0 && !facts.hasGroups && facts.currencies == 0 && rules.DecimalMark == 0:
		return types.Text, nil // the footnote (1), the grade 2-
	case facts.hasFloat && !facts.hasSureFloat && facts.scale == 0 && !rules.MarksNumbers && c.Type.Is(types.KindUnknown):
		return types.Text, e.numberOrCode.fault(c,
			"be a number or a code; choose with types => '%[1]s text' or types => '%[1]s float8'", source.InTypesOption(c.Name))
	case !facts.hasFloat && !facts.beyondInt && facts.scale == 0:
		return types.Int8, nil
	case (facts.hasFloat || facts.scale > maxExactScale) && !facts.beyondFloat:
		return types.Float8, nil
	case facts.scale <= maxExactScale && !facts.hasFloat:
		c.Spelling.Scale = facts.scale
	}
	return types.Numeric, nil
}

func markOf(reading readings) byte {
	if reading == asCommaNumber {
		return ','
	}
	return '.'
}

func (e *Evidence) resolveMoment(c *Column, shown readings) (types.Type, error) {
	left, shown := asDate&^e.ruledOut, shown&asDate
	if left == asDate && e.twoDates.line != 0 {
		left = shown
		if left != asDayFirst && left != asMonthFirst {
			return types.Text, e.twoDates.ambiguous(c, "have the day or the month first", "date_order => 'DMY' or date_order => 'MDY'",
				func(reading readings) string {
					m, _ := scanMoment(e.twoDates.text, orderOf(reading))
					return types.Format(types.Date, types.WordValue(m.date), types.DefaultSettings())
				}, asDayFirst, asMonthFirst)
		}
	}
	if e.needsOrder {
		c.Spelling.DateOrder = orderOf(left)
	}
	switch {
	case e.hasZone:
		return types.Timestamptz, nil
	case e.hasClock:
		return types.Timestamp, nil
	default:
		return types.Date, nil
	}
}

func orderOf(reading readings) DateOrder {
	if reading == asMonthFirst {
		return MonthFirst
	}
	return DayFirst
}

func (e example) ambiguous(c *Column, question, options string, read func(readings) string, one, other readings) error {
	return e.fault(c, "%s (%s or %s); choose with %s", question, read(one), read(other), options)
}

func (e example) fault(c *Column, format string, args ...any) error {
	err := sqlerr.New(sqlerr.DataException, "%q is ambiguous: it may %s", e.text, fmt.Sprintf(format, args...)).
		WithHint("Options go to read_csv or read_xlsx, after the path.")
	return blocks.InFile(e.file, &blocks.Fault{Line: e.line, Column: c.Name, Err: err})
}

// SetTypes gives columns the types that the user named for them.
func SetTypes(columns []Column, given []types.Field) {
	for _, field := range given {
		if i := slices.IndexFunc(columns, func(c Column) bool { return c.Name == field.Name }); i >= 0 {
			columns[i].Type = field.Type
		}
	}
}
