package text

import (
	"slices"
	"unicode"
	"unicode/utf8"

	"github.com/penstockdb/penstock/internal/core/builtin"
	"github.com/penstockdb/penstock/internal/core/simd"
	"github.com/penstockdb/penstock/internal/core/types"
	"github.com/penstockdb/penstock/internal/core/vector"
)

// letterCase is a case to map to. Each character maps to one other, so ß has no upper case.
type letterCase struct {
	to int
	// from is the first of the 26 ASCII letters that change.
	from byte
}

var lowerCase, upperCase = letterCase{unicode.LowerCase, 'A'}, letterCase{unicode.UpperCase, 'a'}

// appendASCII maps only the ASCII letters, and reports whether s has nothing else.
func (c letterCase) appendASCII(dst []byte, s string) (_ []byte, allASCII bool) {
	dst = slices.Grow(dst, len(s))[:len(dst)+len(s)]
	return dst, simd.FlipCase(dst[len(dst)-len(s):], asBytes(s), c.from)
}

func (c letterCase) append(dst []byte, s string) []byte {
	if mapped, allASCII := c.appendASCII(dst, s); allASCII {
		return mapped
	}
	for _, char := range s {
		switch {
		case char >= utf8.RuneSelf:
			char = unicode.To(c.to, char)
		case byte(char)-c.from < 26:
			char ^= 0x20
		}
		dst = utf8.AppendRune(dst, char)
	}
	return dst
}

// caseMapper maps the ASCII letters of a whole batch in one buffer, and then the other characters.
type caseMapper struct {
	letterCase
	ends []int32
	row  []byte
}

// apply sets the strings of out, which already has its NULLs. It gets their memory from allocate.
func (m *caseMapper) apply(out *vector.Vector, texts []string, allocate func(size int) ([]byte, error)) error {
	if out.Valid != nil {
		for i, s := range texts {
			out.Strings[i] = s[:len(s)*out.Valid.Bit(i)]
		}
		texts = out.Strings
	}
	size := simd.TotalLength(texts)
	buffer, err := allocate(size)
	if err != nil {
		return err
	}
	m.ends = vector.Resize(m.ends, len(texts))
	joined, fits := simd.Ends(m.ends, texts)
	if !fits {
		return types.CheckLength(size)
	}
	if joined == nil {
		joined = buffer[:0]
		for _, s := range texts {
			joined = append(joined, s...)
		}
	}
	allASCII, start := simd.FlipCase(buffer, joined, m.from), int32(0)
	for i, end := range m.ends {
		out.Strings[i], start = vector.AsString(buffer[start:end]), end
	}
	if allASCII {
		return nil
	}
	return m.mapOthers(out, buffer)
}

// mapOthers maps the characters past ASCII in place. A row in which one changes its length is built anew.
func (m *caseMapper) mapOthers(out *vector.Vector, buffer []byte) error {
	for at, row := 0, 0; at < len(buffer); {
		if buffer[at] < utf8.RuneSelf {
			at += simd.ASCIIPrefix(buffer[at:])
			continue
		}
		char, size := utf8.DecodeRune(buffer[at:])
		if mapped := unicode.To(m.to, char); utf8.RuneLen(mapped) == size {
			at += utf8.EncodeRune(buffer[at:], mapped)
			continue
		}
		for int(m.ends[row]) <= at {
			row++
		}
		m.row, at = m.append(m.row[:0], out.Strings[row]), int(m.ends[row])
		out.SetBytes(row, m.row)
		if err := types.CheckLength(len(m.row)); err != nil {
			return err
		}
	}
	return nil
}

//go:noinline
func casing(to letterCase) builtin.Scalar {
	return func(call *builtin.Call) builtin.Kernel {
		mapper := caseMapper{letterCase: to}
		allocate := func(size int) ([]byte, error) {
			if err := call.Meter.Add(size); err != nil {
				return nil, err
			}
			return make([]byte, size), nil
		}
		return func(out *vector.Vector, args []*vector.Vector) error {
			return mapper.apply(out, args[0].Strings, allocate)
		}
	}
}

// folder shows batches in lower case, in memory that it reuses. The zero value is ready.
type folder struct {
	mapper caseMapper
	folded vector.Vector
	buffer []byte
}

// fold returns strings that are valid until the next call.
func (f *folder) fold(texts *vector.Vector) ([]string, error) {
	f.mapper.letterCase = lowerCase
	f.folded.Reset(texts.Type, texts.Len)
	f.folded.AddNulls(texts.Valid)
	err := f.mapper.apply(&f.folded, texts.Strings, func(size int) ([]byte, error) {
		f.buffer = vector.Resize(f.buffer, size)
		return f.buffer, nil
	})
	return f.folded.Strings, err
}
