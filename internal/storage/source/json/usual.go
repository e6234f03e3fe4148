package json

import (
	"encoding/binary"
	"math/bits"

	"github.com/penstockdb/penstock/internal/core/types/jsonb"
)

// usualMembers adds the members that follow, for as long as they are the usual ones: the key that came next in
// earlier records, at most one space after the comma and the colon, and a scalar without escapes.
func (p *parser) usualMembers() {
	text, at, members, leads := p.Text, p.Next, p.members, p.keys.leads
	place := 0
	if len(members) > 0 {
		place = int(members[len(members)-1].place) + 1
	}
	for ; place < len(leads); place++ {
		lead, start := &leads[place], at
		if start+max(len(lead.text), leadBytes)+4 > len(text) {
			break
		}
		if len(members) > 0 {
			if text[start] != ',' {
				break
			}
			start = skipOneSpace(text, start+1)
		}
		head := (*[leadBytes]byte)(text[start:])
		if lead.differs(head, 0)|lead.differs(head, 1)|lead.differs(head, 2) != 0 ||
			len(lead.text) > leadBytes && string(text[start:start+len(lead.text)]) != lead.text {
			break
		}
		start = skipOneSpace(text, start+len(lead.text))
		var end int
		if text[start] == '"' {
			end = plainEnd(text, start+1) + 1
			if end > len(text) || text[end-1] != '"' {
				break
			}
		} else {
			end = literalEnd(text, start)
			if end == start {
				break
			}
		}
		members, at = append(members, member{int32(place), uint32(start), uint32(end), false, p.Line}), end
	}
	p.Next, p.members = at, members
}

// lead is a key as programs write it before a value, such as "id":. Its first bytes are compared as words, which takes no call.
type lead struct {
	text         string
	words, masks [leadBytes / 8]uint64
}

const leadBytes = 24

func newLead(name string) lead {
	l := lead{text: string(jsonb.AppendQuoted(nil, name)) + ":"}
	for i := range min(len(l.text), leadBytes) {
		l.words[i/8] |= uint64(l.text[i]) << (i % 8 * 8)
		l.masks[i/8] |= 0xff << (i % 8 * 8)
	}
	return l
}

// differs returns the bits in which one word of a text is not the lead's.
func (l *lead) differs(text *[leadBytes]byte, word int) uint64 {
	return binary.LittleEndian.Uint64(text[8*word:])&l.masks[word] ^ l.words[word]
}

func skipOneSpace(text []byte, at int) int {
	if text[at] == ' ' {
		return at + 1
	}
	return at
}

// These loops test eight bytes at a time.
const ones, highs = 0x0101010101010101, 0x8080808080808080

// plainEnd returns the place of the next quote, backslash or newline, or one at or past the end of text.
func plainEnd(text []byte, at int) int {
	for ; at+8 <= len(text); at += 8 {
		word := binary.LittleEndian.Uint64(text[at:])
		a, b, c := word^ones*'"', word^ones*'\\', word^ones*'\n'
		if found := ((a-ones)&^a | (b-ones)&^b | (c-ones)&^c) & highs; found != 0 {
			return at + bits.TrailingZeros64(found)/8
		}
	}
	for at < len(text) && text[at] != '"' && text[at] != '\\' && text[at] != '\n' {
		at++
	}
	return at
}

// literalEnd returns the place after a number or a word.
func literalEnd(text []byte, at int) int {
	for ; at+8 <= len(text); at += 8 {
		// All bytes from '-' to '9' belong to numbers, except '/'. That is let through here, since type inference refuses
		// it.
		word := binary.LittleEndian.Uint64(text[at:])
		if others := ((word - ones*'-') | (word + ones*(0x7f-'9'))) & highs; others != 0 {
			at += bits.TrailingZeros64(others) / 8
			break
		}
	}
	for at < len(text) && isLiteral(text[at]) {
		at++
	}
	return at
}

func isLiteral(c byte) bool { return c-'-' <= '9'-'-' || c|0x20-'a' < 26 || c == '+' }
