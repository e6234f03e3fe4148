package test

import (
	"strings"
	"testing"

	"github.com/penstockdb/penstock"

	"github.com/penstockdb/penstock/test/servertest"
)

func TestShortStatementsCannotBuildEndlessValues(t *testing.T) {
	t.Parallel()
	conn := servertest.Start(t, penstock.Options{Memory: 32 << 20, Threads: 1}).Connect()
	conn.Expect("SELECT array_fill(1, ARRAY[10000])::char(1000000)[]", "ERROR 53200")
	conn.Expect("SELECT ('{' || repeat('a,', 10000) || 'a}')::char(1000000)[]", "ERROR 53200")
	conn.Expect("SELECT "+strings.Repeat("ROW(", 40)+"1"+strings.Repeat(")", 40), "ERROR 54000")
	conn.Expect(`SELECT 'é' ~ repeat('\w', 2000)`, "ERROR 2201B")
	conn.Expect("CREATE TABLE j AS SELECT '[]'::jsonb j; UPDATE j SET j[1000000][1000000] = '1'", "ERROR 54000")
}

func TestRowsShareOneLongArray(t *testing.T) {
	t.Parallel()
	conn := servertest.Start(t, penstock.Options{}).Connect()
	conn.Expect(`SELECT sum(a[i]), sum(cardinality(a[i:i+1])), min(array_length(a, i))
		FROM (SELECT array_agg(n) a FROM generate_series(1, 100000) n) s, generate_subscripts(a, 1) i`, "5000050000 | 199999 | 100000")
}

func TestLikeCanBeCancelledWithinARow(t *testing.T) {
	t.Parallel()
	conn := servertest.Start(t, penstock.Options{}).Connect()
	conn.Run("SET statement_timeout = 100")
	conn.Expect("SELECT repeat('a', 5000000) LIKE '%' || repeat('a_', 5000) || 'b%'", "ERROR 57014")
}
