package test

import (
	"testing"

	"github.com/penstockdb/penstock"
	"github.com/penstockdb/penstock/test/servertest"
)

// A build side that does not fit, and has no key to split it by, is joined a block at a time.
func TestJoinsInBlocksKeepTheAnswer(t *testing.T) {
	t.Parallel()
	start := func(memory, quota int64) *servertest.Conn {
		conn := servertest.Start(t, penstock.Options{Memory: memory, TempQuota: quota, Threads: 2, DataDir: t.TempDir()}).Connect()
		conn.Run("CREATE TABLE a AS SELECT n, nullif(n * 7 % 200003, 14) x, n % 2 g FROM generate_series(1, 150000) n")
		conn.Run("CREATE TABLE b AS SELECT n, n * 11 % 400009 x, n % 2 g, ARRAY[n, n, n * 3] xs FROM generate_series(1, 150000) n")
		return conn
	}
	roomy, tight, diskless := start(1<<30, 0), start(littleMemory, 0), start(littleMemory, 1)
	const pairs, band = "SELECT count(*), count(a.n), sum(a.n - b.n) FROM a ", "b.x BETWEEN a.x AND a.x + 1"
	for _, query := range []string{
		pairs + "JOIN b ON " + band,
		pairs + "LEFT JOIN b ON " + band,
		pairs + "FULL JOIN b ON a.g = b.g AND " + band,
		pairs + "FULL JOIN b ON a.x = b.x OR a.n = b.x",
		pairs + "RIGHT JOIN b ON a.x = ANY (b.xs)",
		pairs + "LEFT JOIN LATERAL (SELECT n FROM b WHERE b.x < a.x ORDER BY b.x DESC LIMIT 3) b ON true",
		"SELECT sum(n) FROM a WHERE EXISTS (SELECT FROM b WHERE " + band + ")",
		"SELECT sum(n) FROM a WHERE NOT EXISTS (SELECT FROM b WHERE " + band + ")",
		"SELECT count(m), sum(m::int) FROM (SELECT x IN (SELECT nullif(x, 11) FROM b UNION ALL SELECT -x FROM b) m FROM a) s",
		"SELECT count(m), sum(m::int) FROM (SELECT x * 3 > ALL (SELECT x FROM b) m FROM a) s",
		"SELECT sum((SELECT b.n FROM b WHERE b.x > a.x AND b.x < a.x + 2)) FROM a",
		"SELECT sum((SELECT b.n FROM b WHERE b.g = a.g AND b.x <= a.x ORDER BY b.x DESC LIMIT 1)) FROM a",
		"SELECT sum((SELECT min(b.n) FROM b WHERE b.x > a.x)) FROM a",
	} {
		tight.Expect(query, roomy.Run(query))
		diskless.Expect(query, "ERROR 53400")
	}
	tight.Expect("SELECT sum((SELECT b.n FROM b WHERE b.n = a.n OR b.n = 150001 - a.n)) FROM a", "ERROR 21000")
}
