// Package xlsx reads a sheet of an Excel workbook. It writes the cells' values out as CSV in plain forms, so that titles, the
// header and types are found by the same rules as in any other table that people have typed.
package xlsx

import (
	"archive/zip"
	"bytes"
	"cmp"
	"context"
	"encoding/csv"
	"errors"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/xuri/excelize/v2"

	"github.com/penstockdb/penstock/internal/core/memory"
	"github.com/penstockdb/penstock/internal/core/sqlerr"
	"github.com/penstockdb/penstock/internal/storage/source"
)

// maxBytes bounds a workbook's unpacked XML, and the text of a sheet.
const maxBytes = 512 << 20

// ToCSV returns a sheet, given by its name or its number, or else the first that is not hidden.
func ToCSV(ctx context.Context, file source.Blob, sheet string) (_ source.Blob, err error) {
	handle := file.Open(ctx)
	defer handle.Close()
	if file.Size > maxBytes {
		return file, tooLarge(file)
	}
	reserved := memory.ReserveIn(ctx)
	defer reserved.Release()
	if err := reserveForBook(&reserved, file, handle); err != nil {
		return file, unreadable(file, err)
	}
	book, err := excelize.OpenReader(io.NewSectionReader(handle, 0, file.Size), excelize.Options{UnzipSizeLimit: maxBytes})
	if err != nil {
		return file, unreadable(file, err)
	}
	defer book.Close()
	name, err := findSheet(book, sheet)
	if err != nil {
		return file, sqlerr.From(err).WithWhere("file %q", file.Name)
	}
	if err := usePlainFormats(book); err != nil {
		return file, unreadable(file, err)
	}
	rows, err := readRows(ctx, file, book, name)
	if err == nil && sheet == "" && !isTable(rows) {
		err = checkNoOtherTable(ctx, file, book, name)
	}
	if err != nil {
		return file, unreadable(file, err)
	}
	text, err := write(file, rows)
	return source.BytesBlob(file.Name, text), err
}

// reserveForBook counts the workbook, its unpacked XML, and as much again for the cells and their text.
func reserveForBook(reserved *memory.Reservation, file source.Blob, data io.ReaderAt) error {
	archive, err := zip.NewReader(data, file.Size)
	if err != nil {
		return err
	}
	var unpacked int64
	for _, part := range archive.File {
		unpacked += int64(min(part.UncompressedSize64, maxBytes+1))
	}
	if unpacked > maxBytes {
		return tooLarge(file)
	}
	return reserved.Resize(file.Size + 2*unpacked)
}

func tooLarge(file source.Blob) error {
	return sqlerr.New(sqlerr.ProgramLimitExceeded, "workbook %q unpacks to more than %d MB", file.Name, maxBytes>>20).
		WithHint("Save the sheet as CSV.")
}

// unreadable leaves alone the errors of reading the file itself.
func unreadable(file source.Blob, err error) error {
	if _, ok := errors.AsType[*sqlerr.Error](err); ok {
		return err
	}
	return sqlerr.New(sqlerr.BadCopyFileFormat, "cannot read %q as an Excel workbook: %w", file.Name, err).
		WithHint("Save an .xls file, or one with a password, again as a plain .xlsx.")
}

func findSheet(book *excelize.File, wanted string) (string, error) {
	names := book.GetSheetList()
	at := slices.IndexFunc(names, func(name string) bool {
		visible, _ := book.GetSheetVisible(name) // The name is the book's own.
		return wanted == "" && visible || strings.EqualFold(strings.TrimSpace(name), strings.TrimSpace(wanted))
	})
	if n, err := strconv.Atoi(wanted); at < 0 && err == nil && n <= len(names) {
		at = n - 1
	}
	if at < 0 {
		return "", sqlerr.New(sqlerr.InvalidParameterValue, "the workbook has no sheet %q", wanted).
			WithHint("Its sheets are %q.", names)
	}
	return names[at], nil
}

// checkNoOtherTable fails if the first sheet may be only notes or a cover, since a later one has a table.
func checkNoOtherTable(ctx context.Context, file source.Blob, book *excelize.File, first string) error {
	for _, name := range book.GetSheetList() {
		if visible, _ := book.GetSheetVisible(name); !visible || name == first {
			continue
		}
		rows, err := readRows(ctx, file, book, name)
		if err != nil {
			return err
		}
		if isTable(rows) {
			const message = "workbook %q is ambiguous: its first sheet, %q, has at most one column, and %q has more"
			return sqlerr.New(sqlerr.DataException, message, file.Name, first, name).
				WithHint("Choose one with the option sheet of read_xlsx.")
		}
	}
	return nil
}

func isTable(rows [][]string) bool {
	first, end, _ := extent(rows)
	return end-first > 1
}

const (
	momentFormat = "yyyy-mm-dd hh:mm:ss.000"
	clockFormat  = "hh:mm:ss.000"
)

// usePlainFormats gives every style a format that loses nothing. A date is only a number that has a date's format.
func usePlainFormats(book *excelize.File) error {
	formatIDs := map[string]*int{"": new(-1)} // By no format, a number is shown as it is stored.
	for _, format := range []string{momentFormat, clockFormat} {
		style, err := book.NewStyle(&excelize.Style{CustomNumFmt: &format})
		if err != nil {
			return err
		}
		formatIDs[format] = book.Styles.CellXfs.Xf[style].NumFmtID
	}
	codes := map[int]string{}
	for _, format := range book.Styles.NumFmts.NumFmt {
		codes[format.NumFmtID] = format.FormatCode
	}
	for i, style := range book.Styles.CellXfs.Xf {
		id := *cmp.Or(style.NumFmtID, new(0))
		if format, keeps := plainFormat(id, codes[id]); !keeps {
			book.Styles.CellXfs.Xf[i].NumFmtID = formatIDs[format]
		}
	}
	return nil
}

var (
	// decoration is the text, colours, conditions and locales of a format code.
	decoration = regexp.MustCompile(`"[^"]*"|[\\_*].|\[[^\]]*\]|(?i:general)`)
	// meaningful codes are kept: those that pad an identifier with zeros, and those of elapsed time.
	meaningful = regexp.MustCompile(`^00+$|(?i)\[(h+|m+|s+)\]`)
)

// plainFormat takes a built-in format by its number, and any other by its code.
func plainFormat(id int, code string) (format string, keeps bool) {
	const elapsedTime = 46
	letters := strings.ToLower(decoration.ReplaceAllString(code, ""))
	switch {
	case code == "" && id == elapsedTime, meaningful.MatchString(code):
		return "", true
	case code != "" && strings.ContainsAny(letters, "hs") && !strings.ContainsAny(letters, "dy"),
		code == "" && (id >= 18 && id <= 21 || id == 32 || id == 33 || id == 45 || id == 47):
		return clockFormat, false
	case strings.ContainsAny(letters, "dym"), code == "" && (id >= 14 && id <= 22 || id >= 27 && id <= 36 || id >= 50 && id <= 58):
		return momentFormat, false
	}
	return "", false
}

var plainMoment = regexp.MustCompile(`^\d{4}-\d\d-\d\d \d\d:\d\d:\d\d\.\d{3}$`)

func readRows(ctx context.Context, file source.Blob, book *excelize.File, sheet string) (all [][]string, err error) {
	rows, err := book.Rows(sheet)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	for size := 0; rows.Next(); {
		row, err := rows.Columns()
		if err = cmp.Or(err, context.Cause(ctx)); err != nil {
			return nil, err
		}
		for i, cell := range row {
			if date, isMidnight := strings.CutSuffix(cell, " 00:00:00.000"); isMidnight && plainMoment.MatchString(cell) {
				row[i] = date
			}
			const stringHeader = 16
			size += len(cell) + stringHeader
		}
		if size > maxBytes {
			return nil, tooLarge(file)
		}
		all = append(all, row)
	}
	return all, rows.Error()
}

// extent gives the columns from the first with a value to the last, and the rows down to the last.
func extent(rows [][]string) (first, end, height int) {
	first = excelize.MaxColumns
	for r, row := range rows {
		for i, cell := range row {
			if cell != "" {
				first, end, height = min(first, i), max(end, i+1), r+1
			}
		}
	}
	return first, end, height
}

// write leaves out the empty columns on both sides, and the empty rows at the end.
func write(file source.Blob, rows [][]string) ([]byte, error) {
	first, end, height := extent(rows)
	if height*(end-first) > maxBytes {
		return nil, tooLarge(file)
	}
	var text bytes.Buffer
	out := csv.NewWriter(&text)
	for _, row := range rows[:height] {
		fields := make([]string, end-first)
		copy(fields, row[min(first, len(row)):])
		if err := out.Write(fields); err != nil {
			return nil, err
		}
	}
	out.Flush()
	return text.Bytes(), out.Error()
}
