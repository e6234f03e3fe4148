package test

import (
	"flag"
	"fmt"
	"testing"
	"time"

	"github.com/penstockdb/penstock"
	"github.com/penstockdb/penstock/test/servertest"
)

var stopWithin = flag.Duration("stop-within", 0, "if not 0, how long a cancelled statement may take to stop")

const cancelAfter = 100 * time.Millisecond

func expectStop(t *testing.T, conn *servertest.Conn, query string) {
	t.Helper()
	start := time.Now()
	_, err := conn.Try(fmt.Sprintf("SET statement_timeout = %d; %s", cancelAfter.Milliseconds(), query))
	if late := time.Since(start) - cancelAfter; servertest.Code(err) != "57014" || *stopWithin > 0 && late > *stopWithin {
		t.Errorf("%.200s: %v, %v after the timeout", query, err, late)
	}
}

// Each query would spend hours in one kind of operator. Where it can, that operator gets few rows and gives none, so that no
// other notices the timeout for it.
func TestEveryOperatorStopsWhenCancelled(t *testing.T) {
	t.Parallel()
	const endless, some = "generate_series(1, 1000000000000)", "generate_series(1, 300000)"
	conn := servertest.Start(t, penstock.Options{Memory: 256 << 20, DataDir: t.TempDir()}).Connect()
	conn.Run("CREATE TABLE t AS SELECT n, 0 z FROM " + some + " n")
	for _, query := range []string{
		"SELECT FROM " + endless + " n WHERE n < 0",
		"SELECT FROM " + endless + " n OFFSET 999999999999",
		"SELECT n FROM " + endless + " n GROUP BY n",
		"SELECT count(DISTINCT n), sum(DISTINCT -n) FROM " + endless + " n GROUP BY ROLLUP (n % 3)",
		"SELECT n FROM " + endless + " n ORDER BY -n",
		"SELECT n FROM " + endless + " n ORDER BY -n LIMIT 1",
		"SELECT lag(n) OVER (PARTITION BY n % 3) FROM " + endless + " n",
		"SELECT max(length(s)) FROM (SELECT string_agg('', '') OVER (ROWS BETWEEN 1 FOLLOWING AND 200000 FOLLOWING) s FROM t) w",
		"SELECT FROM t a, t b WHERE a.n + b.n < 0",
		"SELECT FROM t a JOIN t b USING (z) WHERE a.n + b.n < 0",
		"SELECT FROM t a JOIN t b ON a.n < b.n AND a.n + b.n < 0",
		"SELECT FROM t a WHERE EXISTS (SELECT FROM t b WHERE a.z = b.z AND a.n + b.n < 0)",
		"SELECT FROM t a WHERE a.z NOT IN (SELECT b.z FROM t b WHERE a.n + b.n < 0) OFFSET 300000",
		"SELECT FROM t a, LATERAL (SELECT FROM t b WHERE b.n <= a.n AND a.n + b.n < 0 ORDER BY b.n DESC LIMIT 1) l",
		"SELECT FROM t a WHERE (SELECT sum(random()) FROM t b WHERE b.n > a.n) < 0",
		"WITH RECURSIVE r AS (SELECT 1::int8 n UNION ALL SELECT n + 1 FROM r) SELECT FROM r WHERE n < 0",
		"WITH RECURSIVE r AS (SELECT 1::int8 n UNION SELECT n + 1 FROM r) SELECT FROM r WHERE n < 0",
		"WITH c AS MATERIALIZED (SELECT n FROM " + endless + " n) TABLE c EXCEPT TABLE c",
		"SELECT FROM sessionize((SELECT n % 3 g, now() at FROM " + endless + " n), partition_by => g, order_by => at, gap => '1s')",
		"INSERT INTO t SELECT 0, 0 FROM " + endless,
		"UPDATE t SET z = 1 FROM t b WHERE t.n + b.n < 0",
	} {
		expectStop(t, conn, query)
	}
}

// Each would take from ten seconds to hours within one batch, or one call.
func TestEveryLongFunctionStopsWhenCancelled(t *testing.T) {
	t.Parallel()
	conn := servertest.Start(t, penstock.Options{Memory: 2 << 30}).Connect()
	conn.Run(`CREATE EXTENSION pg_trgm;
		CREATE TABLE many AS SELECT g FROM generate_series(1, 100000) g;
		CREATE TABLE big AS SELECT repeat('é a,', 1000000) t, ARRAY(TABLE many) a, to_jsonb(ARRAY(SELECT m FROM many m)) j,
			repeat('7', 60000)::numeric n`)
	for _, call := range []string{
		"-g = ANY (array_append(a, g))", "g > ALL (a)", "(a || g) @> ARRAY[-g]", "array_position(a, -g)",
		"t SIMILAR TO '%(a|b|é)+(c|d)%' || g", "t LIKE '%' || g || '%'", "t ILIKE '%' || g || '%'", "position(g::text IN t)",
		"repeat('a', 5000000) LIKE '%' || repeat('a_', 10000) || g || '%'",
		`t ~ ('(.)(.*)\1\2' || g)`, "regexp_count(t, '(?=.*z)a' || g)", "regexp_replace(t, 'a', g::text, 'g')",
		"string_to_array(t, ',', g::text)", "upper(lower(upper(lower(t || g))))", "md5(t || g)", "translate(t, 'é', g::text)",
		"trim(repeat('é', 1000000), repeat('ü', 100000) || 'é' || g)", "word_similarity(left(t, 100000), left(t, 1000000 + g))",
		"j @> (j - g)", "j ?| (a || g)::text[]", "j ? g::text", "jsonb_path_exists(j - g, '$[*] ? (@.g == $[*].g + 0.5)')",
		"(j::text || repeat(' ', g))::jsonb", "n * (n + g)", "n % (g + 1e3000)", "gcd(n, n * g + 1e50000)", "sqrt(n + g)",
		"factorial(30000 + g % 2000)", "exp(5000.0 + g / 1000.0)", "pg_sleep(g)",
	} {
		expectStop(t, conn, "SELECT count("+call+") FROM big, many")
	}
}

// Each of these chains doubles something with every link.
func TestChainsOfCTEsEnd(t *testing.T) {
	t.Parallel()
	conn := servertest.Start(t, penstock.Options{Memory: 64 << 20}).Connect()
	for link, want := range map[string]string{
		"SELECT ROW(x, x) x FROM c@":        "ERROR 54011",
		"SELECT ARRAY[ROW(x, x)] x FROM c@": "ERROR 54011",
		"SELECT c@ x, c@ y FROM c@":         "ERROR 54011",
		"SELECT x::text || x x FROM c@":     "ERROR 53200",
		"SELECT a.x FROM c@ a, c@ b":        "1",
	} {
		conn.Expect("WITH c0 AS (SELECT 1 x), "+numbered(40, "c# AS ("+link+")", ", ")+" SELECT x FROM c40", want)
	}
	conn.Expect("CREATE TYPE t0 AS (x int);"+numbered(40, "CREATE TYPE t# AS (x t@, y t@)", ";"), "ERROR 54011")
}
