package jsonb

import (
	"fmt"
	"strings"
)

// Append writes the value as JSON text, on one line.
func (v Value) Append(dst []byte) []byte { return v.append(dst, oneLine) }

// AppendPretty writes the value with a line for each item and member.
func (v Value) AppendPretty(dst []byte) ([]byte, error) {
	if dst = v.append(dst, 0); len(dst) > MaxBytes {
		return nil, ErrTooLarge
	}
	return dst, nil
}

// oneLine, as a level of indentation, turns indenting off.
const oneLine = -2 * MaxDepth

func (v Value) append(dst []byte, level int) []byte {
	switch v.Kind() {
	case KindNull:
		return append(dst, "null"...)
	case KindString:
		return AppendQuoted(dst, v.content())
	case KindNumber:
		return v.Number().Append(dst)
	case KindBoolean:
		if v == True {
			return append(dst, "true"...)
		}
		return append(dst, "false"...)
	case KindArray:
		dst = append(dst, '[')
		for i := range v.Len() {
			dst = v.item(i).append(appendSeparator(dst, i, level+1), level+1)
		}
		return append(appendSeparator(dst, 0, level), ']')
	default:
		dst = append(dst, '{')
		for i := range v.Len() {
			key, value := v.member(i)
			dst = value.append(append(AppendQuoted(appendSeparator(dst, i, level+1), key), ": "...), level+1)
		}
		return append(appendSeparator(dst, 0, level), '}')
	}
}

// appendSeparator writes what precedes entry i of a container.
func appendSeparator(dst []byte, i, level int) []byte {
	if i > 0 {
		dst = append(dst, ',')
	}
	switch {
	case level >= 0 && len(dst) <= MaxBytes:
		dst = append(dst, '\n')
		for range level {
			dst = append(dst, "    "...)
		}
	case i > 0:
		dst = append(dst, ' ')
	}
	return dst
}

// AppendQuoted writes text as a JSON string, escaping only what must be.
func AppendQuoted(dst []byte, s string) []byte {
	dst = append(dst, '"')
	start := 0
	for i := range len(s) {
		if isPlain(s[i]) {
			continue
		}
		dst, start = append(dst, s[start:i]...), i+1
		if letter := strings.IndexByte(escapedBytes, s[i]); letter >= 0 {
			dst = append(dst, '\\', escapeLetters[letter])
		} else {
			dst = fmt.Appendf(dst, `\u%04x`, s[i])
		}
	}
	return append(append(dst, s[start:]...), '"')
}
