// Package json reads a JSON array, JSON Lines or any other run of JSON values as a table, and writes JSON Lines.
package json

import (
	"bytes"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/penstockdb/penstock/internal/core/sqlerr"
	"github.com/penstockdb/penstock/internal/core/types/jsonb"
	"github.com/penstockdb/penstock/internal/core/vector"
	"github.com/penstockdb/penstock/internal/storage/source/blocks"
	"github.com/penstockdb/penstock/internal/storage/source/cells"
)

// valueColumn holds a record that is not an object.
const valueColumn = "value"

// parser walks the records of a block.
type parser struct {
	*cells.Grid
	// inArray says that the records are the items of an array, and closed that its end was reached.
	inArray, closed bool
	// documents takes each record whole.
	documents bool
	// keys gains those that are new, if addsKeys is set.
	keys     *keys
	addsKeys bool
	// members are those of the last record.
	members []member
}

// member is a value of a record, as a range of Text, and the place of its key.
type member struct {
	place      int32
	start, end uint32
	hasEscapes bool
	line       int64
}

func (p *parser) fault(format string, args ...any) error {
	return &blocks.Fault{Line: p.Line, Err: sqlerr.New(sqlerr.InvalidTextRepresentation, "invalid JSON: "+format, args...)}
}

func (p *parser) unexpected(wanted string) error {
	if p.Next == len(p.Text) {
		return p.fault("expected %s, but the text ends", wanted)
	}
	found := p.Text[p.Next:min(p.Next+20, len(p.Text))]
	found, _, _ = bytes.Cut(found, []byte("\n"))
	return p.fault("expected %s, but found %q", wanted, strings.ToValidUTF8(string(found), ""))
}

// peek skips white space and returns the next byte, or 0.
func (p *parser) peek() byte {
	for ; p.Next < len(p.Text); p.Next++ {
		switch c := p.Text[p.Next]; c {
		case '\n':
			p.Line++
		case ' ', '\t', '\r':
		default:
			return c
		}
	}
	return 0
}

// more moves to the start of the next record.
func (p *parser) more() (bool, error) {
	for p.peek() == ',' {
		p.Next++
	}
	for p.inArray && p.peek() == ']' {
		p.Next++
		switch p.peek() {
		case 0:
			p.closed = true
		case '[':
			p.Next++
			if first := p.peek(); first != '{' && first != ']' && first != 0 {
				return false, p.unexpected("objects in a further array")
			}
		default:
			return false, p.unexpected("nothing after the array")
		}
	}
	return p.Next < len(p.Text), nil
}

// record sets members.
func (p *parser) record() error {
	p.members = p.members[:0]
	if p.peek() != '{' || p.documents {
		return p.value([]byte(valueColumn))
	}
	p.Next++
	for p.usualMembers(); p.peek() != '}'; p.usualMembers() {
		if len(p.members) > 0 {
			if p.peek() != ',' {
				return p.unexpected(`"," or "}"`)
			}
			p.Next++
		}
		if err := p.member(); err != nil {
			return err
		}
	}
	p.Next++
	return nil
}

func (p *parser) member() error {
	if p.peek() != '"' {
		return p.unexpected("a key")
	}
	start := p.Next
	if err := p.skipString(); err != nil {
		return err
	}
	key, err := p.unquote(member{start: uint32(start), end: uint32(p.Next), hasEscapes: true, line: p.Line})
	if err != nil {
		return err
	}
	if p.peek() != ':' {
		return p.unexpected(`":"`)
	}
	p.Next++
	return p.value(p.Text[key.Start:key.End])
}

// value finds the extent of a value. What is within it is checked by the inference.
func (p *parser) value(name []byte) (err error) {
	first := p.peek()
	start := p.Next
	switch first {
	case '"':
		err = p.skipString()
	case '{', '[':
		err = p.skipNested()
	default:
		p.Next = literalEnd(p.Text, start)
		if p.Next == start {
			return p.unexpected("a value")
		}
	}
	if err != nil {
		return err
	}
	place, ok := p.keys.places[string(name)]
	switch {
	case ok:
	case !p.addsKeys:
		return nil
	case len(p.keys.names) == maxKeys:
		return &blocks.Fault{Err: errTooManyKeys}
	default:
		place = p.keys.add(string(name))
	}
	p.members = append(p.members, member{int32(place), uint32(start), uint32(p.Next), true, p.Line})
	return nil
}

func (p *parser) skipString() error {
	for at := plainEnd(p.Text, p.Next+1); at < len(p.Text) && p.Text[at] != '\n'; at = plainEnd(p.Text, at) {
		if p.Text[at] == '"' {
			p.Next = at + 1
			return nil
		}
		at += repairEscape(p.Text[at:])
	}
	return p.fault("a string is not closed")
}

// repairEscape returns the length of the escape at the start of text, as far as it could hide a quote or another
// escape. It replaces half a surrogate pair, as left where a program has cut a string short, with U+FFFD.
func repairEscape(text []byte) int {
	const size = len(`\u0000`)
	unit := func(text []byte) rune {
		if len(text) < size || text[0] != '\\' || text[1] != 'u' {
			return 0
		}
		n, _ := strconv.ParseUint(vector.AsString(text[2:size]), 16, 16)
		return rune(n)
	}
	first := unit(text)
	if !utf16.IsSurrogate(first) {
		return 2
	}
	if utf16.DecodeRune(first, unit(text[size:])) != utf8.RuneError {
		return 2 * size
	}
	return copy(text, `\ufffd`)
}

func (p *parser) skipNested() error {
	line := p.Line
	for depth := 0; p.peek() != 0; {
		switch p.Text[p.Next] {
		case '"':
			if err := p.skipString(); err != nil {
				return err
			}
			continue
		case '{', '[':
			depth++
		case '}', ']':
			depth--
		}
		p.Next++
		if depth == 0 {
			return nil
		}
	}
	p.Line = line
	return p.fault("a bracket is not closed")
}

// unquote replaces a string by its content.
func (p *parser) unquote(m member) (cells.Cell, error) {
	cell := cells.Cell{Start: m.start + 1, End: m.end - 1, Kind: cells.Quoted}
	if quoted := p.Text[m.start:m.end]; m.hasEscapes && bytes.IndexByte(quoted, '\\') >= 0 {
		value, err := jsonb.Parse(vector.AsString(quoted))
		if err != nil {
			return cell, &blocks.Fault{Line: m.line, Err: sqlerr.From(err)}
		}
		cell.End = cell.Start + uint32(copy(quoted[1:], value.Unquoted()))
	}
	return cell, nil
}

// keys numbers the keys of a file.
type keys struct {
	names  []string
	leads  []lead
	places map[string]int
}

func (k *keys) add(name string) int {
	if k.places == nil {
		k.places = map[string]int{}
	}
	k.places[name], k.names = len(k.names), append(k.names, name)
	k.leads = append(k.leads, newLead(name))
	return len(k.names) - 1
}

// newSplitter makes a cell for each key. One that is raw keeps its JSON text.
func newSplitter(p parser, raw []bool) cells.Splitter {
	return func(g *cells.Grid, limit int) (err error) {
		for p.Grid = g; len(g.Lines) < limit; {
			if more, err := p.more(); !more {
				return err
			}
			g.Cells, g.Lines = append(g.Cells, make([]cells.Cell, g.Width)...), append(g.Lines, g.Line)
			if err := p.record(); err != nil {
				return err
			}
			record := g.Cells[len(g.Cells)-g.Width:]
			for _, m := range p.members {
				switch cell, first := &record[m.place], g.Text[m.start]; {
				case first == 'n' && string(g.Text[m.start:m.end]) == "null":
					*cell = cells.Cell{}
				case first != '"' || raw[m.place]:
					*cell = cells.Cell{Start: m.start, End: m.end, Kind: cells.Bare}
				case !m.hasEscapes:
					*cell = cells.Cell{Start: m.start + 1, End: m.end - 1, Kind: cells.Quoted}
				default:
					if *cell, err = p.unquote(m); err != nil {
						return err
					}
				}
			}
		}
		return nil
	}
}
