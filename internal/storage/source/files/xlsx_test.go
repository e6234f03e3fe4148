package files

import (
	"slices"
	"testing"
	"time"

	"github.com/xuri/excelize/v2"
)

// workbook has a hidden sheet, then a report with a title and formats as people choose them, then a bare list.
func workbook(t testing.TB, from1904 bool) string {
	book := excelize.NewFile()
	must(t, book.SetWorkbookProps(&excelize.WorkbookPropsOptions{Date1904: &from1904}))
	day := func(d, hour int) time.Time { return time.Date(2025, 3, d, hour, 0, 0, 0, time.UTC) }
	for _, sheet := range []string{"Sales 2025", "List"} {
		_, err := book.NewSheet(sheet)
		must(t, err)
	}
	for cell, row := range map[string][]any{
		"B2": {"Sales by day"},
		"B4": {"Day", "At", "Opens", "Shop", "Zip", "Amount", "Share", "Paid"},
		"B5": {day(4, 0), day(4, 0), 0.375, "Köln, \"Dom\"\nNorth", 501, 2.5, 0.125, true},
		"B6": {day(5, 0), day(5, 13), 0.5, nil, 12345, 1234.567, 0.1 + 0.25, false},
	} {
		must(t, book.SetSheetRow("Sales 2025", cell, &row))
	}
	for column, format := range map[string]string{
		"B": "d/m/yy", "C": `[$-409]mmm\ d;@`, "D": "h:mm AM/PM", "F": "00000", "G": `#,##0.0 "dm"`, "H": "0%",
	} {
		style, err := book.NewStyle(&excelize.Style{CustomNumFmt: &format})
		must(t, err)
		must(t, book.SetCellStyle("Sales 2025", column+"5", column+"9", style))
	}
	must(t, book.MergeCell("Sales 2025", "B2", "E2"))
	must(t, book.SetSheetCol("List", "A1", &[]any{"n", 1, nil, 3}))
	book.SetActiveSheet(1)
	must(t, book.SetSheetVisible("Sheet1", false))
	saved, err := book.WriteToBuffer()
	must(t, err)
	return saved.String()
}

func TestWorkbooks(t *testing.T) {
	const sales = "Day:date|At:timestamp|Opens:time|Shop:text|Zip:text|Amount:numeric|Share:numeric|Paid:bool\n" +
		"2025-03-04|2025-03-04 00:00:00|09:00:00|Köln, \"Dom\"\nNorth|00501|2.500|0.125|t\n" +
		"2025-03-05|2025-03-05 13:00:00|12:00:00|NULL|12345|1234.567|0.350|f"
	book := workbook(t, false)
	checkReadings(t, XLSX, []reading{
		{"the first visible sheet", book, nil, sales},
		{"dates that count from 1904", workbook(t, true), nil, sales},
		{"a sheet by name", book, given{"sheet": "list"}, "n:int8\n1\nNULL\n3"},
		{"a sheet by number", book, given{"sheet": "3", "types": "n text"}, "n:text\n1\nNULL\n3"},
		{"no such sheet", book, given{"sheet": "Costs"}, `22023 the workbook has no sheet "Costs"`},
		{"cut short", book[:len(book)/2], nil, `22P04 cannot read "f" as an Excel workbook`},
		{"no workbook", "a,b\n1,2\n", nil, `22P04 cannot read "f" as an Excel workbook`},
	})
}

func TestNotesBeforeATableAreAmbiguous(t *testing.T) {
	withSecondSheet := func(header ...any) string {
		book := excelize.NewFile()
		_, err := book.NewSheet("Data")
		must(t, err)
		must(t, book.SetSheetCol("Sheet1", "B2", &[]any{"n", 1}))
		must(t, book.SetSheetRow("Data", "A1", &header))
		saved, err := book.WriteToBuffer()
		must(t, err)
		return saved.String()
	}
	checkReadings(t, XLSX, []reading{
		{"before a table", withSecondSheet("a", "b"), nil, `22000 workbook "f" is ambiguous: its first sheet, "Sheet1", has at most`},
		{"chosen", withSecondSheet("a", "b"), given{"sheet": "1"}, "n:int8\n1"},
		{"before another list", withSecondSheet("a"), nil, "n:int8\n1"},
	})
}

func TestAnExportKeepsItsNameBesideItsWorkbook(t *testing.T) {
	dir, book := t.TempDir(), workbook(t, false)
	writeFiles(t, dir, folder{
		"sales.csv": "n\n1\n", "sales.xlsx": book, "costs.xlsx": book, "shops.csv": "n\n1\n", "shops.json": "{}", "shops.xlsx": book,
	})
	want := []string{"costs", "sales", "sales.xlsx", "shops.csv", "shops.json", "shops.xlsx"}
	if got := openLibrary(t, Config{Paths: []string{dir}}).TableNames(); !slices.Equal(got, want) {
		t.Errorf("the tables are %v", got)
	}
}
