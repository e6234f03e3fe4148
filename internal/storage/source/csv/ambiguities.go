package csv

import (
	"github.com/penstockdb/penstock/internal/core/sqlerr"
	"github.com/penstockdb/penstock/internal/storage/source/blocks"
)

// The reader has one rule: where the file itself holds evidence for two readings, it fails and names the option
// that picks one. A row of units or of totals would change every type or double every sum, but may also be data.

func ambiguity(line int64, format string, args ...any) error {
	return &blocks.Fault{Line: line, Err: sqlerr.New(sqlerr.DataException, format,
		args...).WithHint("Options go to read_csv or read_xlsx, after the path.")}
}

func ambiguousRow(line int64, what, option string) error {
	return ambiguity(line, "this row is ambiguous: it may be %s or data; leave it out with %[2]s => 1, or "+
		"keep it with %[2]s => 0", what, option)
}

func ambiguousHeader(line int64) error {
	return ambiguity(line, "this row is ambiguous: it may be the header or data; choose with header => true or header => false")
}

// ambiguousSecondHeader is for a row that stands the given number of rows under the first.
func ambiguousSecondHeader(line int64, rows int) error {
	return ambiguity(line, "this row is ambiguous: it may be the header, a part of it, or data; start the table here with "+
		"skip => %d, leave it out with skip_after_header => %d, or keep it with skip_after_header => 0", line-1, rows)
}

func ambiguousQuote(line int64) error {
	return ambiguity(line, "this row is ambiguous: a quote carries it over lines that may be rows of their own; "+
		`read quotes as ordinary text with quote => '', or keep the lines together with quote => '"'`)
}

func ambiguousFirstRows(file, other string) error {
	return blocks.InFile(file, ambiguity(0, "the first row is ambiguous: it may be the header or data, as that of file %q "+
		"differs; choose with header => true or header => false", other))
}

// ambiguousTitle is for a row that is the header, or else a title like those down to lastTitle.
func ambiguousTitle(r, lastTitle row) error {
	return ambiguity(r.line,
		"this row is ambiguous: it may be a title or the header; leave it out with skip => %d, or keep it with skip => %d",
		max(r.nextLine, lastTitle.nextLine)-1, r.line-1)
}

func ambiguousRepeat(line int64) error {
	return ambiguity(line, "this row is ambiguous: it repeats the header, as where files were joined; "+
		"leave such rows out with skip_repeated_header => true, or keep them with skip_repeated_header => false")
}

func ambiguousComment(line int64) error {
	return ambiguity(line, "this row is ambiguous: it may be a comment or data; "+
		"leave such rows out with comment => '#', or keep them with comment => ''")
}

func fenced(line int64) error {
	return ambiguity(line, "this is a Markdown code fence; remove it, or leave both ends out with skip => 1, skip_footer => 1")
}
