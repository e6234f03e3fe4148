package test

import (
	"strings"
	"testing"

	"github.com/penstockdb/penstock"
	"github.com/penstockdb/penstock/test/servertest"
)

// documentOf has paths of each kind, some with JSON's null, with nothing, or with a value of another kind now and then.
const documentOf = `CASE WHEN i % 97 = 0 THEN NULL WHEN i % 89 = 0 THEN '[1]' ELSE jsonb_build_object(
	'user', jsonb_build_object('id', i, 'paid', nullif(i % 3, 2) = 0), 'kind', 'k' || i % 5,
	'price', i % 700 / 100.0::numeric(4, 1),
	'round', (i % 50 * 0.25)::numeric(6, 2), 'tags', CASE WHEN i % 7 > 0 THEN jsonb_build_array(i % 4, 'x') END,
	'mixed', CASE WHEN i % 500 = 1 THEN '"1"'::jsonb ELSE to_jsonb(i % 3) END, 'rare' || i % 40, i,
	'size', 's' || i % 3)
	- ('kind' || repeat('x', i % 9)) END`

// TestPathsOfStoredDocuments holds a table whose documents are shredded to the same documents as text.
func TestPathsOfStoredDocuments(t *testing.T) {
	options := penstock.Options{DataDir: t.TempDir()}
	server := servertest.Start(t, options)
	c := server.Connect()
	c.Run(`CREATE TABLE t (i int PRIMARY KEY, doc jsonb); CREATE TABLE texts (i int, doc text);
		CREATE VIEW plain AS SELECT i, doc::jsonb FROM texts`)
	add := func(rows string) {
		c.Run("INSERT INTO t " + rows + "; INSERT INTO texts " + rows)
	}
	check := func() {
		t.Helper()
		for _, query := range []string{
			"SELECT md5(string_agg(doc::text, '' ORDER BY i)), count(*) FILTER (WHERE doc @> '{\"tags\": [2]}') FROM $",
			"SELECT doc ->> 'kind', count(*), sum((doc -> 'user' ->> 'id')::numeric) FROM $ GROUP BY 1 ORDER BY 1",
			"SELECT doc #>> '{user,paid}', max(doc ->> 'price'), sum((doc ->> 'round')::float8) FROM $ GROUP BY 1 ORDER BY 1",
			"SELECT doc ->> 'mixed', doc -> 'tags' ->> 0, doc -> 'tags' -> -1, doc ->> 'tags', count(*) FROM $ GROUP BY 1, 2, 3, 4" +
				" ORDER BY 1, 2, 3, 4",
			"SELECT i, doc FROM $ WHERE doc -> 'user' ->> 'id' IN ('77', '2999', '9001') OR i = 5 ORDER BY i",
			"SELECT count(*) FROM $ WHERE (doc -> 'user' ->> 'id')::int > 2990",
			"SELECT count(*) FROM $ WHERE (doc -> 'user' ->> 'paid')::boolean AND doc ->> 'round' = '0.50'",
			"SELECT count(doc ->> 'rare3'), count(doc -> 'tags'), count(doc ->> 'tags'), count(doc ->> 'user') FROM $",
			"SELECT doc -> 'user' -> 'paid', doc -> 'kind', doc #> '{tags}', doc -> 'mixed', doc -> 'size', count(*) FROM $" +
				" GROUP BY 1, 2, 3, 4, 5 ORDER BY 1, 2, 3, 4, 5",
			"SELECT md5(string_agg(concat_ws(' ', doc -> 'price', doc -> 'round', doc -> 'user' -> 'id'), '' ORDER BY i)) FROM $",
			"SELECT jsonb_typeof(doc -> 'tags'), count(*) FILTER (WHERE doc -> 'tags' @> '[2]') FROM $ GROUP BY 1 ORDER BY 1",
			"SELECT sum(jsonb_array_length(doc -> 'tags')) FROM $",
			"SELECT item, count(*) FROM $, jsonb_array_elements(doc -> 'tags') item WHERE i % 7 = 1 AND i < 9000 GROUP BY 1 ORDER BY 1",
			"SELECT doc -> 'tags', doc -> 'kind' FROM $ WHERE i IN (7, 9, 89, 97, 1234) ORDER BY i",
			"SELECT doc -> 'size', count(*) FROM $ WHERE i BETWEEN 100 AND 177 GROUP BY 1 ORDER BY 1",
			"SELECT doc ->> 'kind', doc -> 'tags' ->> 1 FROM $ WHERE i = 1234",
		} {
			got, want := outcome(c, strings.Replace(query, "$", "t", 1)), outcome(c, strings.Replace(query, "$", "plain", 1))
			if got != want {
				t.Errorf("%s\n got: %.600s\nwant: %.600s", query, got, want)
			}
		}
	}
	add("SELECT i, " + documentOf + " FROM generate_series(1, 3000) i")
	for _, path := range []string{"doc -> 'user' ->> 'id'", "doc -> 'tags' ->> 0", "doc -> 'tags'", "doc -> 'kind'"} {
		if plan := c.Run("EXPLAIN (RULES) SELECT " + path + " FROM t"); !strings.Contains(plan, "the scan reads") {
			t.Errorf("%s is not read alone:\n%s", path, plan)
		}
	}
	check()
	// In this segment no path is ever missing.
	add(`SELECT i, jsonb_build_object('size', 's' || i % 4, 'kind', 'k1', 'tags', jsonb_build_array(i % 3), 'price', i, 'round', 1)
		FROM generate_series(10001, 30000) i`)
	check()
	// A small segment is not shredded, and these give the paths other kinds.
	add(`SELECT 9000, '{"user": {"id": 9000, "paid": true}, "tags": [7], "round": 3}'::jsonb`)
	check()
	add(`SELECT 9001, '{"user": {"id": "9001", "paid": "yes"}, "tags": {"0": 1}, "kind": 4}'::jsonb`)
	check()
	add(`SELECT 9002, '{"user": {"id": 2.5}}'::jsonb`)
	c.Run("DELETE FROM t WHERE i % 11 = 0; DELETE FROM texts WHERE i % 11 = 0")
	check()
	c.Run("VACUUM t")
	server.Stop()
	c = servertest.Start(t, options).Connect()
	check()
}
