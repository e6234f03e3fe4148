//go:build clients

package clients

import (
	"slices"
	"testing"

	"github.com/jackc/pgx/v5"
)

// Tools name any column of a system relation, and some read them by position.
func TestCatalogColumns(t *testing.T) {
	const columnsOf = `
		SELECT attname::text, coalesce(base.typname, t.typname)::text
		FROM pg_attribute JOIN pg_type t ON t.oid = atttypid LEFT JOIN pg_type base ON base.oid = t.typbasetype
		WHERE attrelid = to_regclass($1) AND attnum > 0 ORDER BY attnum`
	// These stand in for types that Penstock lacks.
	asText := []string{"inet", "pg_lsn", "pg_ndistinct", "pg_dependencies", "pg_mcv_list"}
	type column struct{ Name, Type string }
	ctx := t.Context()
	ours, theirs := must(pgx.Connect(ctx, penstock.url())), must(pgx.Connect(ctx, postgres.url()))
	defer ours.Close(ctx)
	defer theirs.Close(ctx)
	for _, name := range must(pgx.CollectRows(must(ours.Query(ctx, `
		SELECT nspname || '.' || relname FROM pg_class JOIN pg_namespace n ON n.oid = relnamespace
		WHERE nspname IN ('pg_catalog', 'information_schema')`)), pgx.RowTo[string])) {
		got := must(pgx.CollectRows(must(ours.Query(ctx, columnsOf, name)), pgx.RowToStructByPos[column]))
		want := must(pgx.CollectRows(must(theirs.Query(ctx, columnsOf, name)), pgx.RowToStructByPos[column]))
		if len(want) > 0 && !slices.EqualFunc(got, want, func(g, w column) bool {
			return g.Name == w.Name && (g.Type == w.Type || slices.Contains(asText, w.Type) || w.Type == "_pg_statistic")
		}) {
			t.Errorf("%s has\n%v, want\n%v", name, got, want)
		}
		if _, err := ours.Exec(ctx, "SELECT * FROM "+name); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
}
