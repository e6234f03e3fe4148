package csv

import (
	"io"
	"strings"

	"github.com/penstockdb/penstock/internal/core/types"
	"github.com/penstockdb/penstock/internal/core/vector"
	"github.com/penstockdb/penstock/internal/storage/source/cells"
)

// Writer writes the rows of a COPY TO, with one Write for each.
type Writer struct {
	Copy
	out      io.Writer
	settings *types.Settings
	// special marks the bytes that need a backslash or quotes.
	special *cells.ByteSet
	// takesNumbers says that no number has such a byte, or reads as NULL.
	takesNumbers bool
	printers     []cells.Printer
	row, value   []byte
}

// NewWriter writes the header, if there is one.
func (c Copy) NewWriter(out io.Writer, settings *types.Settings) (*Writer, error) {
	w := &Writer{Copy: c, out: out, settings: settings, printers: make([]cells.Printer, len(c.Columns))}
	w.special = cells.NewByteSet(controls, '\\', c.Delimiter)
	if c.Syntax == CopyCSV {
		w.special = cells.NewByteSet("\n\r", c.Quote, c.Delimiter)
	}
	const ofNumbers = "0123456789.-"
	w.takesNumbers = !w.special.HasAny(ofNumbers) && !strings.ContainsAny(c.Null, ofNumbers)
	if c.Header == NoHeader {
		return w, nil
	}
	for _, column := range c.Columns {
		start := len(w.row)
		w.row = append(w.row, column.Name...)
		w.protect(start, false)
		w.row = append(w.row, w.Delimiter)
	}
	return w, w.endRow()
}

// Write writes a batch.
func (w *Writer) Write(b *vector.Batch) error {
	for c, column := range w.Columns {
		w.printers[c] = cells.NewPrinter(column.Type, b.Cols[c], w.settings)
	}
	for i := range b.Len {
		for c := range w.printers {
			p, start := &w.printers[c], len(w.row)
			if p.IsNull(i) {
				w.row = append(append(w.row, w.Null...), w.Delimiter)
				continue
			}
			w.row = p.Append(w.row, i)
			if quote := w.ForceQuote != nil && w.ForceQuote[c]; quote || !p.IsExact || !w.takesNumbers {
				w.protect(start, quote)
			}
			w.row = append(w.row, w.Delimiter)
		}
		if err := w.endRow(); err != nil {
			return err
		}
	}
	return nil
}

// Close ends the data.
func (w *Writer) Close() error { return nil }

func (w *Writer) endRow() error {
	w.row = append(w.row[:max(len(w.row)-1, 0)], '\n')
	_, err := w.out.Write(w.row)
	w.row = w.row[:0]
	return err
}

// protect quotes or escapes the field from start to the end of the row, if it needs that.
func (w *Writer) protect(start int, quote bool) {
	field := vector.AsString(w.row[start:])
	hasSpecial := w.special.HasAny(field)
	quote = w.Syntax == CopyCSV && (quote || hasSpecial || field == w.Null || len(w.Columns) == 1 && field == endMarker)
	if !quote && !hasSpecial {
		return
	}
	w.value, w.row = append(w.value[:0], field...), w.row[:start]
	if quote {
		w.row = append(w.row, w.Quote)
		for _, c := range w.value {
			if c == w.Quote || c == w.Escape {
				w.row = append(w.row, w.Escape)
			}
			w.row = append(w.row, c)
		}
		w.row = append(w.row, w.Quote)
		return
	}
	for _, c := range w.value {
		if w.special.Has(c) {
			w.row = append(w.row, '\\')
			if i := strings.IndexByte(controls, c); i >= 0 {
				c = controlLetters[i]
			}
		}
		w.row = append(w.row, c)
	}
}
