package text

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/penstockdb/penstock/internal/core/builtin"
	"github.com/penstockdb/penstock/internal/core/builtin/text/regex"
	"github.com/penstockdb/penstock/internal/core/types"
	"github.com/penstockdb/penstock/internal/core/vector"
)

// editFunctions build one string from another.
func editFunctions() []builtin.Function {
	withFill := builtin.Args(types.Text, types.Int4, types.Text)
	functions := []builtin.Function{
		builtin.Total("lower", oneText, types.Text, casing(lowerCase)),
		builtin.Total("upper", oneText, types.Text, casing(upperCase)),
		builtin.Total("initcap", oneText, types.Text, converting(initcap)),
		builtin.Total("reverse", oneText, types.Text, converting(reverse)),
		builtin.Total("translate", threeTexts, types.Text, translate),
		builtin.Partial("replace", threeTexts, types.Text, building(replace)),
		builtin.Partial("repeat", textAndInt, types.Text, building(func(dst []byte, r row) ([]byte, error) {
			return r.appendRepeated(dst, r.text(0), r.int(1))
		})),
		builtin.Partial("lpad", textAndInt, types.Text, padding(true)),
		builtin.Partial("lpad", withFill, types.Text, padding(true)),
		builtin.Partial("rpad", textAndInt, types.Text, padding(false)),
		builtin.Partial("rpad", withFill, types.Text, padding(false)),
		builtin.Total("to_hex", builtin.Args(types.Int4), types.Text, toHex(math.MaxUint32)),
		builtin.Total("to_hex", builtin.Args(types.Int8), types.Text, toHex(math.MaxUint64)),
	}
	for _, t := range []types.Type{types.Text, types.Bytea} {
		overlay := building(unit(t.Kind == types.KindBytea).overlay)
		functions = append(functions,
			builtin.Partial("overlay", builtin.Args(t, t, types.Int4), t, overlay),
			builtin.Partial("overlay", builtin.Args(t, t, types.Int4, types.Int4), t, overlay))
	}
	return functions
}

func initcap(dst []byte, s string) ([]byte, error) {
	inWord := false
	for _, c := range s {
		if inWord {
			c = unicode.ToLower(c)
		} else {
			c = unicode.ToUpper(c)
		}
		dst, inWord = utf8.AppendRune(dst, c), unicode.In(c, regex.Alphanumeric...)
	}
	return dst, nil
}

func reverse(dst []byte, s string) ([]byte, error) {
	if isASCII(s) {
		dst = append(dst, s...)
		slices.Reverse(dst[len(dst)-len(s):])
		return dst, nil
	}
	for s != "" {
		last := lastChars(s, 1)
		dst, s = append(dst, s[last:]...), s[:last]
	}
	return dst, nil
}

func translate(call *builtin.Call) builtin.Kernel {
	var from, to string
	var ascii [utf8.RuneSelf]bool
	replacements := map[rune]string{}
	return building(func(dst []byte, r row) ([]byte, error) {
		if from != r.text(1) || to != r.text(2) {
			from, to, ascii = r.text(1), r.text(2), [utf8.RuneSelf]bool{}
			clear(replacements)
			rest := to
			for _, c := range from {
				size := skipChars(rest, 1)
				if _, seen := replacements[c]; !seen {
					replacements[c], ascii[c%utf8.RuneSelf] = rest[:size], true
				}
				rest = rest[size:]
			}
		}
		for _, c := range r.text(0) {
			if ascii[c%utf8.RuneSelf] {
				if replacement, ok := replacements[c]; ok {
					dst = append(dst, replacement...)
					continue
				}
			}
			dst = utf8.AppendRune(dst, c)
		}
		return dst, nil
	})(call)
}

func replace(dst []byte, r row) ([]byte, error) {
	s, old, replacement := r.text(0), r.text(1), r.text(2)
	if old == "" {
		return append(dst, s...), nil
	}
	if len(old) == 1 && len(replacement) == 1 {
		return replaceByte(dst, s, old[0], replacement[0]), nil
	}
	if growth := len(replacement) - len(old); len(s)*(1+growth) > vector.BatchBytes {
		if err := r.checkLength(len(s) + growth*strings.Count(s, old)); err != nil {
			return nil, err
		}
	}
	for {
		at := strings.Index(s, old)
		if at < 0 {
			return append(dst, s...), nil
		}
		dst, s = append(append(dst, s[:at]...), replacement...), s[at+len(old):]
	}
}

// appendRepeated doubles what it has written until that is long enough.
func (r row) appendRepeated(dst []byte, s string, count int) ([]byte, error) {
	start, size := len(dst), len(s)*count
	if err := r.checkLength(start + size); err != nil || size <= 0 {
		return dst, err
	}
	dst = append(slices.Grow(dst, size), s...)
	for written := len(s); written < size; written *= 2 {
		dst = append(dst, dst[start:start+min(written, size-written)]...)
	}
	return dst, nil
}

//go:noinline
func padding(onLeft bool) builtin.Scalar {
	return building(func(dst []byte, r row) ([]byte, error) {
		s, length, fill := r.text(0), r.int(1), r.textOr(2, " ")
		missing, step := length-countChars(s), countChars(fill)
		if missing <= 0 || step == 0 {
			return append(dst, s[:skipChars(s, length)]...), nil
		}
		if !onLeft {
			dst, s = append(dst, s...), ""
		}
		dst, err := r.appendRepeated(dst, fill, missing/step)
		return append(append(dst, fill[:skipChars(fill, missing%step)]...), s...), err
	})
}

func (u unit) overlay(dst []byte, r row) ([]byte, error) {
	s, placed, start := r.text(0), r.text(1), r.int(2)
	end := start + r.intOr(3, u.count(placed))
	switch {
	case start <= 0:
		return nil, errNegativeLength
	case end > math.MaxInt32:
		return nil, builtin.OutOfRange(types.Int4)
	}
	return append(append(append(dst, s[:u.skip(s, start-1)]...), placed...), s[u.skip(s, end-1):]...), nil
}

func toHex(mask uint64) builtin.Scalar {
	return builtin.Build1(func(dst []byte, n int64) ([]byte, error) { return strconv.AppendUint(dst, uint64(n)&mask, 16), nil })
}
