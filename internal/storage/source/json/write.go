package json

import (
	"io"

	"github.com/penstockdb/penstock/internal/core/types"
	"github.com/penstockdb/penstock/internal/core/types/datetime"
	"github.com/penstockdb/penstock/internal/core/types/jsonb"
	"github.com/penstockdb/penstock/internal/core/types/nested"
	"github.com/penstockdb/penstock/internal/core/vector"
	"github.com/penstockdb/penstock/internal/storage/source/cells"
)

// Writer writes JSON Lines, with one Write for each row.
type Writer struct {
	out      io.Writer
	columns  []types.Field
	settings *types.Settings
	// leads has what comes before each column's value.
	leads    []string
	printers []cells.Printer
	value    nested.JSON
	line     []byte
}

// NewWriter returns a writer of objects that have a key for each column.
func NewWriter(out io.Writer, columns []types.Field) *Writer {
	w := &Writer{out: out, columns: columns, settings: types.DefaultSettings(), printers: make([]cells.Printer, len(columns))}
	var comma []byte
	for _, column := range columns {
		w.leads, comma = append(w.leads, string(jsonb.AppendQuoted(comma, column.Name))+":"), []byte(",")
	}
	return w
}

// Write writes a batch.
func (w *Writer) Write(b *vector.Batch) error {
	for c, column := range w.columns {
		w.printers[c] = cells.NewPrinter(column.Type, b.Cols[c], w.settings)
	}
	for row := range b.Len {
		line := append(w.line[:0], '{')
		for c, lead := range w.leads {
			line = w.appendValue(append(line, lead...), &w.printers[c], row)
		}
		w.line = append(line, '}', '\n')
		if _, err := w.out.Write(w.line); err != nil {
			return err
		}
	}
	return nil
}

func (w *Writer) appendValue(dst []byte, p *cells.Printer, row int) []byte {
	switch {
	case p.IsNull(row):
		return append(dst, "null"...)
	case p.IsExact:
		return p.Append(dst, row)
	case p.IsHeld && needsEscape(p.Strings[row]):
		return jsonb.AppendQuoted(dst, p.Strings[row])
	case p.IsHeld || p.Type.Is(types.KindDate):
		return append(p.Append(append(dst, '"'), row), '"')
	case p.Type.Is(types.KindTimestamp):
		return append(datetime.AppendXSD(append(dst, '"'), p.Words[row], nil), '"')
	}
	w.value.Reset()
	w.value.Add(p.Type, p.Value(row))
	// A json value keeps the white space that it was written with.
	for _, c := range w.value.Text() {
		if c == '\n' || c == '\r' {
			c = ' '
		}
		dst = append(dst, c)
	}
	return dst
}

var escaped = func() *cells.ByteSet {
	var controls []byte
	for c := range byte(' ') {
		controls = append(controls, c)
	}
	return cells.NewByteSet(string(controls), '"', '\\')
}()

func needsEscape(s string) bool { return escaped.HasAny(s) }

// Close ends the data.
func (w *Writer) Close() error { return nil }
