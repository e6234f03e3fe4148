package udftest

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// mismatch is a query that gave two answers.
type mismatch struct {
	sql  string
	want [][]any
	how  string
	got  [][]any
}

func (m *mismatch) Error() string {
	return fmt.Sprintf("%s\n\tgives %s\n\tbut %s, %s", m.sql, formatRows(m.want), m.how, formatRows(m.got))
}

func isMismatch(err error) bool {
	_, ok := errors.AsType[*mismatch](err)
	return ok
}

const mostRowsShown = 12

func formatRows(rows [][]any) string {
	if len(rows) == 0 {
		return "no rows"
	}
	var shown []string
	for _, row := range rows[:min(len(rows), mostRowsShown)] {
		var values []string
		for _, value := range row {
			values = append(values, literal(value))
		}
		shown = append(shown, "("+strings.Join(values, ", ")+")")
	}
	if len(rows) > mostRowsShown {
		shown = append(shown, fmt.Sprintf("and %d more", len(rows)-mostRowsShown))
	}
	return strings.Join(shown, " ")
}

func sameRows(a, b [][]any) bool { return len(a) == len(b) && containsRows(a, b) }

// containsRows reports whether each row of part has a row of its own in all.
func containsRows(all, part [][]any) bool {
	left := slices.Clone(all)
	for _, row := range part {
		i := slices.IndexFunc(left, func(other []any) bool { return sameRow(row, other) })
		if i < 0 {
			return false
		}
		left[i], left = left[0], left[1:]
	}
	return true
}

func sameRow(a, b []any) bool { return slices.EqualFunc(a, b, sameValue) }

var number = regexp.MustCompile(`-?\d+(\.\d+)?(e[-+]\d+)?`)

// sameValue allows for the rounding of floats, which in arrays and records come as text.
func sameValue(a, b any) bool {
	x, y := literal(a), literal(b)
	if x == y {
		return true
	}
	_, isFloat := a.(float64)
	composite := strings.HasPrefix(x, "'{") || strings.HasPrefix(x, "'(")
	return (isFloat || composite) && number.ReplaceAllString(x, "0") == number.ReplaceAllString(y, "0") &&
		slices.EqualFunc(number.FindAllString(x, -1), number.FindAllString(y, -1), func(x, y string) bool {
			return x == y || (isFloat || strings.ContainsAny(x+y, ".e")) && nearlyEqual(x, y)
		})
}

const tolerance = 1e-9

func nearlyEqual(a, b string) bool {
	x, errX := strconv.ParseFloat(a, 64)
	y, errY := strconv.ParseFloat(b, 64)
	return errX == nil && errY == nil && math.Abs(x-y) <= tolerance*max(math.Abs(x), math.Abs(y), tolerance)
}
