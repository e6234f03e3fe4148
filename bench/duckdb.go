package main

import (
	"context"
	"database/sql"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/duckdb/duckdb-go/v2"
)

// openDuckDB opens a database file, or one in memory for "", set to divide and sort as PostgreSQL does.
func openDuckDB(file string, threads int) (*sql.DB, error) {
	const settings = "autoinstall_known_extensions=false&integer_division=true&default_null_order=nulls_last_on_asc_first_on_desc"
	return sql.Open("duckdb", fmt.Sprintf("%s?%s&threads=%d", file, settings, threads))
}

// duckDB runs inside this process, so that its times have no network in them.
func duckDB(db *sql.DB) contender {
	return contender{"DuckDB", os.Getpid(), func(ctx context.Context, sql string) (answer, error) {
		return queryDuckDB(ctx, db, sql)
	}}
}

func queryDuckDB(ctx context.Context, db *sql.DB, query string) (answer, error) {
	rows, err := db.QueryContext(ctx, query)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	columns, err := rows.Columns()
	if err != nil {
		return nil, err
	}
	var result answer
	targets := make([]any, len(columns))
	for rows.Next() {
		row := make([]any, len(columns))
		for i := range row {
			targets[i] = &row[i]
		}
		if err := rows.Scan(targets...); err != nil {
			return nil, err
		}
		result = append(result, row)
	}
	return result, rows.Err()
}

// duckDBText spells a value of DuckDB's driver as PostgreSQL would, but that midnight is left out.
func duckDBText(value any) string {
	switch value := value.(type) {
	case bool:
		return fmt.Sprint(value)[:1]
	case time.Time:
		return strings.TrimSuffix(value.UTC().Format("2006-01-02 15:04:05.999999"), midnight)
	case duckdb.Decimal:
		return value.String()
	default:
		return fmt.Sprint(value)
	}
}

func textColumn(ctx context.Context, db *sql.DB, query string) ([]string, error) {
	rows, err := queryDuckDB(ctx, db, query)
	values := make([]string, len(rows))
	for i, row := range rows {
		values[i] = duckDBText(row[0])
	}
	return values, err
}
