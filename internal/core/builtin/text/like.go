package text

import (
	"context"
	"slices"
	"strings"

	"github.com/penstockdb/penstock/internal/core/builtin"
	"github.com/penstockdb/penstock/internal/core/simd"
	"github.com/penstockdb/penstock/internal/core/sqlerr"
	"github.com/penstockdb/penstock/internal/core/types"
	"github.com/penstockdb/penstock/internal/core/vector"
)

// matchedTypes are those that a pattern sees as they are held, so a char(n) keeps its padding.
var matchedTypes = []types.Type{types.Text, types.Bpchar, types.Name}

func likeFunctions() []builtin.Function {
	var functions []builtin.Function
	declare := func(name string, subject, pattern types.Type, foldCase bool) {
		for _, prefix := range []string{"", "!"} {
			f := builtin.Partial(prefix+name, builtin.Args(subject, pattern), types.Bool,
				like(unit(subject.Kind == types.KindBytea), foldCase, prefix != ""))
			f.SafeWith = func(pattern types.Value) bool { return !strings.HasSuffix(pattern.Bytes, `\`) }
			functions = append(functions, f)
		}
	}
	for _, t := range matchedTypes {
		declare("~~", t, types.Text, false)
		declare("~~*", t, types.Text, true)
	}
	declare("~~", types.Bytea, types.Bytea, false)
	return append(functions,
		builtin.Partial("like_escape", twoTexts, types.Text, building(inChars.likeEscape)),
		builtin.Partial("like_escape", builtin.Args(types.Bytea, types.Bytea), types.Bytea, building(inBytes.likeEscape)))
}

var (
	errEscapeString = sqlerr.New(sqlerr.InvalidEscapeSequence,
		"invalid escape string").WithHint("Escape string must be empty or one character.")
	errOpenEscape = sqlerr.New(sqlerr.InvalidEscapeSequence, "LIKE pattern must not end with escape character")
)

// likeEscape rewrites a pattern so that its escape character is the backslash.
func (u unit) likeEscape(dst []byte, r row) ([]byte, error) {
	pattern, escape := r.text(0), r.text(1)
	if u.count(escape) > 1 {
		return nil, errEscapeString
	}
	for escaped := false; pattern != ""; {
		c := pattern[:u.skip(pattern, 1)]
		pattern = pattern[len(c):]
		switch {
		case escaped:
			dst, escaped = append(dst, c...), false
		case c == escape:
			dst, escaped = append(dst, '\\'), true
		case c == `\`:
			dst = append(dst, `\\`...)
		default:
			dst = append(dst, c...)
		}
	}
	return dst, nil
}

const maxKeptPatterns, maxKeptPatternBytes = 256, 256

//go:noinline
func like(u unit, foldCase, negated bool) builtin.Scalar {
	return func(call *builtin.Call) builtin.Kernel {
		var folded []byte
		var folder folder
		p := u.compileLike(call.Context, "")
		// A join on patterns, or ANY of an array, takes a few in turn.
		compiled := map[string]*likePattern{}
		use := func(pattern string) {
			if pattern == p.source {
				return
			}
			if p = compiled[pattern]; p == nil {
				p = u.compileFolding(call.Context, strings.Clone(pattern), foldCase)
				if len(compiled) < maxKeptPatterns && len(pattern) <= maxKeptPatternBytes {
					compiled[p.source] = p
				}
			}
		}
		return func(out *vector.Vector, args []*vector.Vector) (err error) {
			// A batch of wide rows is folded one row at a time, so that it is not copied whole.
			texts, foldsRows := args[0].Strings, foldCase && args[0].StringBytes() > vector.BatchBytes
			if foldCase && !foldsRows {
				if texts, err = folder.fold(args[0]); err != nil {
					return err
				}
			}
			patterns, varies, screened := args[1].Strings, !args[1].Constant, false
			if !varies && out.Len > 0 && !args[1].IsNull(0) {
				use(patterns[0])
				screened = !foldsRows && p.required != ""
			}
			if screened {
				simd.Contains(out.Words, texts, p.required)
			}
			for i, s := range texts {
				if screened && (out.Words[i] == 0 || p.isOnlyRequired) {
					out.Words[i] ^= types.BoolWord(negated)
					continue
				}
				if out.IsNull(i) {
					continue
				}
				if varies {
					use(patterns[i])
				}
				if foldsRows {
					folded = lowerCase.append(folded[:0], s)
					s = vector.AsString(folded)
				}
				matched := p.match(s)
				if matched && p.openEscape {
					return errOpenEscape
				}
				out.Words[i] = types.BoolWord(matched != negated)
			}
			return call.Err()
		}
	}
}

// likePattern is a pattern cut at each percent sign.
type likePattern struct {
	// ctx cancels a long match, which then gives false.
	ctx      context.Context
	source   string
	unit     unit
	segments []segment
	match    func(s string) bool
	// required is the longest text between two percent signs, which a whole batch is searched for first. isOnlyRequired says
	// that the pattern asks for nothing else.
	required       string
	isOnlyRequired bool
	// openEscape says that the pattern ends in its escape character, which is an error only once a match gets that far.
	openEscape bool
}

// segment is the literal texts around a row of underscores, one more text than underscores.
type segment []string

func (u unit) compileFolding(ctx context.Context, source string, foldCase bool) *likePattern {
	pattern := source
	if foldCase {
		pattern = string(lowerCase.append(nil, source))
	}
	p := u.compileLike(ctx, pattern)
	p.source = source
	return p
}

func (u unit) compileLike(ctx context.Context, pattern string) *likePattern {
	p := &likePattern{ctx: ctx, unit: u}
	var current segment
	var literal []byte
	add := func(c byte, escaped bool) {
		if escaped || c != '%' && c != '_' {
			literal = append(literal, c)
			return
		}
		current, literal = append(current, string(literal)), literal[:0]
		if c == '%' {
			p.segments, current = append(p.segments, current), nil
		}
	}
	for _, c := range asBytes(pattern) {
		if c == '\\' && !p.openEscape {
			p.openEscape = true
			continue
		}
		add(c, p.openEscape)
		p.openEscape = false
	}
	if p.openEscape {
		add('_', false)
		add('%', false)
	}
	add('%', false)
	p.match = p.matcher()
	p.findRequired()
	return p
}

func (p *likePattern) findRequired() {
	for i := 1; i < len(p.segments)-1; i++ {
		for _, literal := range p.segments[i] {
			if len(literal) > len(p.required) {
				p.required = literal
			}
		}
	}
	p.isOnlyRequired = slices.EqualFunc(p.segments, []segment{{""}, {p.required}, {""}}, slices.Equal)
}

// matcher picks a plain search where the pattern has no underscore.
func (p *likePattern) matcher() func(string) bool {
	texts := make([]string, len(p.segments))
	for i, segment := range p.segments {
		texts[i] = segment[0]
		if len(segment) > 1 {
			return p.matchSegments
		}
	}
	prefix, suffix := texts[0], texts[len(texts)-1]
	if len(texts) == 1 {
		return func(s string) bool { return s == prefix }
	}
	middle := texts[1 : len(texts)-1]
	if len(middle) == 0 && suffix == "" {
		return func(s string) bool { return strings.HasPrefix(s, prefix) }
	}
	return func(s string) bool {
		if len(s) < len(prefix)+len(suffix) || !strings.HasPrefix(s, prefix) || !strings.HasSuffix(s, suffix) {
			return false
		}
		s = s[len(prefix) : len(s)-len(suffix)]
		for _, part := range middle {
			at := strings.Index(s, part)
			if at < 0 {
				return false
			}
			s = s[at+len(part):]
		}
		return true
	}
}

// matchSegments never backtracks: the earliest place for each segment leaves the most room for the next.
func (p *likePattern) matchSegments(s string) bool {
	s, ok := p.cutPrefix(s, p.segments[0])
	last := len(p.segments) - 1
	if !ok || last == 0 {
		return ok && s == ""
	}
	for _, segment := range p.segments[1:last] {
		if s, ok = p.cutThrough(s, segment); !ok {
			return false
		}
	}
	width := len(p.segments[last]) - 1
	for _, literal := range p.segments[last] {
		width += p.unit.count(literal)
	}
	start := max(len(s)-width, 0)
	if p.unit == inChars {
		start = lastChars(s, width)
	}
	_, ok = p.cutPrefix(s[start:], p.segments[last])
	return ok
}

func (p *likePattern) cutPrefix(s string, seg segment) (rest string, ok bool) {
	for i, literal := range seg {
		if i > 0 {
			if s == "" {
				return "", false
			}
			s = s[p.unit.skip(s, 1):]
		}
		if s, ok = strings.CutPrefix(s, literal); !ok {
			return "", false
		}
	}
	return s, true
}

// cutThrough returns what follows the first match of a segment. It can take time in the product of their lengths.
func (p *likePattern) cutThrough(s string, seg segment) (rest string, ok bool) {
	const checkEvery = 1024
	for tries := 1; tries%checkEvery != 0 || p.ctx.Err() == nil; tries++ {
		at := strings.Index(s, seg[0])
		if at < 0 {
			return "", false
		}
		if rest, ok = p.cutPrefix(s[at:], seg); ok || at == len(s) {
			return rest, ok
		}
		s = s[at+p.unit.skip(s[at:], 1):]
	}
	return "", false
}
