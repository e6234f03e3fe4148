package csv

import (
	"context"
	"slices"
	"strings"

	"golang.org/x/text/encoding"

	"github.com/penstockdb/penstock/internal/source"
	"github.com/penstockdb/penstock/internal/source/blocks"
	"github.com/penstockdb/penstock/internal/source/cells"
	"github.com/penstockdb/penstock/internal/sqlerr"
	"github.com/penstockdb/penstock/internal/types"
	"github.com/penstockdb/penstock/internal/vector"
)

// Options settle what would otherwise be found from the file.
type Options struct {
	// Delimiter is 0 if unknown. Quote is 0 for none.
	Delimiter, Quote, Escape byte
	Null                     string
	// Header is nil if unknown.
	Header *bool
	// Skip counts the lines above the table; the others, the rows to leave out under the header and at the end.
	// Each is -1 if unknown.
	Skip, SkipAfterHeader, SkipFooter int
	Encoding                          encoding.Encoding
	cells.Rules
	// Types are for the columns that they name. If AllText is set, the others are text.
	Types   []types.Field
	AllText bool
}

// DefaultOptions leaves everything to be found.
func DefaultOptions() Options {
	return Options{Quote: '"', Escape: '"', Skip: -1, SkipAfterHeader: -1, SkipFooter: -1}
}

// Survey is what one pass over a whole file has shown.
type Survey struct {
	name     string
	shape    shape
	text     cells.Text
	evidence []cells.Evidence
}

// NewSurvey reads a file, in parallel. It fails on the first record that does not fit the table.
func NewSurvey(ctx context.Context, file source.Blob, o Options) (*Survey, error) {
	s := &Survey{name: file.Name}
	if err := s.read(ctx, blocks.Input{Blob: file, Encoding: o.Encoding}, &o); err != nil {
		return nil, blocks.InFile(s.name, err)
	}
	return s, nil
}

func (s *Survey) findShape(in blocks.Input, o *Options) error {
	for size := 64 << 10; ; size *= 8 {
		head, whole, err := in.Head(size)
		if err != nil {
			return err
		}
		const enoughLines = 2 * maxTitles
		if lines := strings.Count(vector.AsString(head), string(newlineOf(head))); lines < enoughLines+o.Skip && !whole && size < blocks.MaxRecord {
			continue
		}
		if s.shape, err = sniff(head, whole, o); err != nil {
			return err
		}
		if err := blocks.CheckText(head[:s.shape.offset], 1, s.shape.newline); err != nil {
			return err
		}
		for i, name := range s.shape.names {
			s.shape.names[i] = strings.Clone(name)
		}
		return nil
	}
}

func (s *Survey) read(ctx context.Context, in blocks.Input, o *Options) (err error) {
	if err := s.findShape(in, o); err != nil {
		return err
	}
	shape, width := &s.shape, len(s.shape.names)
	s.text = cells.Text{
		Input: in, Newline: shape.newline, Width: width,
		NewSplitter: func() cells.Splitter { return shape.split },
		Blame:       func(err error) error { return blocks.InFile(s.name, err) },
	}
	var tallies []*tally
	layout, err := shape.layout(ctx, in, o.SkipFooter)
	if err != nil {
		return err
	}
	s.text.Blocks, err = blocks.Cut(ctx, in, layout, func() blocks.Visitor {
		t := &tally{shape: shape, rules: &o.Rules, grid: cells.Grid{Width: width}, evidence: make([]cells.Evidence, width)}
		tallies = append(tallies, t)
		return t.visit
	})
	s.evidence = make([]cells.Evidence, width)
	var last row
	for _, t := range tallies {
		if s.text.Rows += float64(t.rows); t.last.line > last.line {
			last = t.last
		}
		for i := range s.evidence {
			s.evidence[i].Merge(&t.evidence[i], s.name)
		}
	}
	if err == nil && o.SkipFooter < 0 && shape.isTotal(last) {
		err = ambiguousRow(last.line, "a total", "skip_footer")
	}
	shape.sample = nil
	return err
}

// tally is one worker's part of a survey.
type tally struct {
	shape    *shape
	rules    *cells.Rules
	grid     cells.Grid
	evidence []cells.Evidence
	rows     int
	last     row
}

const surveyRows = 256

func (t *tally) visit(b blocks.Block, text []byte) error {
	g := &t.grid
	g.Open(text, b.Line)
	for {
		n, err := g.Fill(t.shape.split, surveyRows)
		if n == 0 || err != nil {
			return err
		}
		if t.rows += n; n < surveyRows || g.Next == len(text) {
			t.last = lastRow(g)
		}
		for column := range t.evidence {
			e := &t.evidence[column]
			for row := 0; row < n && !e.IsText(); row++ {
				if cell := g.Cells[row*g.Width+column]; cell.Kind != cells.Null {
					e.Observe(g.String(cell), g.Lines[row], t.rules)
				}
			}
		}
	}
}

// split leaves out blank rows.
func (s *shape) split(g *cells.Grid, limit int) error {
	for len(g.Lines) < limit && g.Next < len(g.Text) {
		first, line := len(g.Cells), g.Line
		if err := s.record(g); err != nil {
			return err
		}
		record := g.Cells[first:]
		if isBlank(g, record) {
			g.Cells = g.Cells[:first]
			continue
		}
		if len(record) != g.Width {
			return blocks.Malformed(line, "expected %d fields but found %d", g.Width, len(record)).
				WithHint("Fields are separated by %q here, and one that contains it must be quoted. The options delimiter, skip and skip_footer say where the table is.", string(s.Delimiter))
		}
		if s.Null != "" {
			for i, cell := range record {
				if cell.Start == cell.End && cell.Kind == cells.Bare {
					record[i].Kind = cells.Null
				}
			}
		}
		g.Lines = append(g.Lines, line)
	}
	return nil
}

// isBlank reports whether a record has nothing but delimiters and spaces. A lone "" is a value.
func isBlank(g *cells.Grid, record []cells.Cell) bool {
	for _, cell := range record {
		if cell.Kind == cells.Quoted && (len(record) == 1 || cell.Start < cell.End) {
			return false
		}
		for _, c := range g.Text[cell.Start:cell.End] {
			if c != ' ' && c != '\t' && c != '\x1a' { // DOS ends a file with Ctrl-Z
				return false
			}
		}
	}
	return true
}

// columns names the fields. One that has neither a name nor a value is only a stray delimiter, and is left out.
func (s *Survey) columns() (columns []cells.Column) {
	var fields []types.Field
	hasHeader := slices.ContainsFunc(s.shape.names, func(name string) bool { return name != "" })
	last := len(s.evidence) - 1
	for i, name := range s.shape.names {
		if name != "" || s.evidence[i].Values > 0 || !hasHeader && (i < last || i == 0) {
			fields, columns = append(fields, types.Field{Name: name}), append(columns, cells.Column{Cell: i})
		}
	}
	for i, field := range source.UniqueNames(fields) {
		columns[i].Field = field
	}
	return columns
}

// Tables returns a table for each surveyed file. Columns of one name have one type in them all.
func Tables(surveys []*Survey, o Options) ([]source.Table, error) {
	var all []cells.Column
	var evidence []cells.Evidence
	places := map[string]int{}
	columns := make([][]cells.Column, len(surveys))
	for f, s := range surveys {
		o.EitherMark = o.EitherMark || s.shape.Delimiter == ';' && len(s.evidence) > 1
		columns[f] = s.columns()
		for _, c := range columns[f] {
			if _, ok := places[c.Name]; !ok {
				if places[c.Name] = len(all); o.AllText {
					c.Type = types.Text
				}
				all, evidence = append(all, c), append(evidence, cells.Evidence{})
			}
			evidence[places[c.Name]].Merge(&s.evidence[c.Cell], s.name)
		}
	}
	if len(all) == 0 {
		return nil, sqlerr.New(sqlerr.BadCopyFileFormat, "file %q is empty", surveys[0].name)
	}
	if err := cells.SetTypes(all, o.Types); err != nil {
		return nil, err
	}
	if err := cells.Resolve(all, evidence, o.Rules); err != nil {
		return nil, err
	}
	tables := make([]source.Table, len(surveys))
	for f, s := range surveys {
		for i, c := range columns[f] {
			columns[f][i] = all[places[c.Name]]
			columns[f][i].Cell = c.Cell
		}
		tables[f] = cells.NewTable(s.text, columns[f])
	}
	return tables, nil
}
