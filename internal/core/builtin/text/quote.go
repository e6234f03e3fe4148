package text

import (
	"strings"
	"unicode/utf8"

	"github.com/penstockdb/penstock/internal/core/builtin"
	"github.com/penstockdb/penstock/internal/core/types"
	"github.com/penstockdb/penstock/sqlparse"
)

func quoteFunctions() []builtin.Function {
	literal := builtin.Total("quote_literal", oneText, types.Text, converting(func(dst []byte, s string) ([]byte, error) {
		return append(dst, quoteLiteral(s)...), nil
	}))
	nullable := builtin.Total("quote_nullable", oneText, types.Text, building(func(dst []byte, r row) ([]byte, error) {
		if r.isNull(0) {
			return append(dst, "NULL"...), nil
		}
		return append(dst, quoteLiteral(r.text(0))...), nil
	}))
	nullable.TakesNulls = true
	functions := []builtin.Function{
		literal, nullable,
		builtin.Total("quote_ident", oneText, types.Text, builtin.Map1(sqlparse.QuoteName)),
		{Name: "parse_ident", Args: builtin.Args(types.Text, types.Bool), ArgNames: []string{"str", "strict"},
			Defaults: []string{"true"},
			Result:   textArray, Scalar: builtin.Try2(parseIdent)},
	}
	for _, f := range []builtin.Function{literal, nullable} {
		f.Args = builtin.Args(types.AnyElement)
		functions = append(functions, castingToText(f))
	}
	return functions
}

var literalEscaper = strings.NewReplacer(`'`, `''`, `\`, `\\`)

func quoteLiteral(s string) string {
	opening := "'"
	if strings.Contains(s, `\`) {
		opening = "E'"
	}
	return opening + literalEscaper.Replace(s) + "'"
}

func parseIdent(text string, strict bool) (types.Value, error) {
	var names []types.Value
	for rest, more := text, true; more; {
		var name string
		name, rest = cutName(strings.TrimLeft(rest, whitespace))
		rest, more = strings.CutPrefix(strings.TrimLeft(rest, whitespace), ".")
		if name == "" || strict && !more && rest != "" {
			return types.Null, invalidParameter(`string is not a valid identifier: "%s"`, text)
		}
		names = append(names, types.BytesValue(name))
	}
	return types.ArrayValue(names), nil
}

// cutName reads the identifier that opens s. Without one, the name is empty.
func cutName(s string) (name, rest string) {
	if !strings.HasPrefix(s, `"`) {
		end := 0
		for end < len(s) && (isLetter(s[end]) || s[end] == '_' || s[end] >= utf8.RuneSelf ||
			end > 0 && (isDigit(s[end]) || s[end] == '$')) {
			end++
		}
		lower, _ := lowerCase.appendASCII(nil, s[:end])
		return string(lower), s[end:]
	}
	for end := 1; end < len(s); end++ {
		if s[end] != '"' {
			continue
		}
		end++
		if end == len(s) || s[end] != '"' {
			return strings.ReplaceAll(s[1:end-1], `""`, `"`), s[end:]
		}
	}
	return "", s
}
