package test

import (
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/penstockdb/penstock"
	"github.com/penstockdb/penstock/test/servertest"
)

func TestExplainNamesAliases(t *testing.T) {
	t.Parallel()
	conn := servertest.Start(t, penstock.Options{}).Connect()
	conn.Run("CREATE TEMP TABLE t AS SELECT n k, n v FROM generate_series(1, 10) n")
	for query, want := range map[string][]string{
		"SELECT FROM t a JOIN t b ON a.k = b.k WHERE b.v > a.v":               {"Hash Cond: a.k = b.k", "on t a", "on t b"},
		"SELECT FROM t WHERE k IN (SELECT v FROM t)":                          {"t.k = t_1.v", "on t t_1"},
		"SELECT FROM t a WHERE k > 1":                                         {"Filter: k > 1"},
		"WITH c AS MATERIALIZED (TABLE t) SELECT FROM c x JOIN c y USING (k)": {"x.k = y.k", "CTE Scan on c y"},
	} {
		plan := conn.Run("EXPLAIN " + query)
		for _, text := range want {
			if !strings.Contains(plan, text) {
				t.Errorf("the plan of %s lacks %q:\n%s", query, text, plan)
			}
		}
	}
}

func TestExplainAnalyzeShowsWhatEachNodeTook(t *testing.T) {
	t.Parallel()
	conn := servertest.Start(t, penstock.Options{Memory: littleMemory, Threads: 1, DataDir: t.TempDir()}).Connect()
	plan := conn.Run("EXPLAIN ANALYZE SELECT n FROM generate_series(1, 500000) n ORDER BY -n OFFSET 499999")
	above, below, _ := strings.Cut(plan, "Sort Key")
	sort, below, _ := strings.Cut(below, "->")
	if !strings.Contains(sort, "Memory Usage") || !strings.Contains(sort, "Disk Usage") ||
		strings.Contains(above+below, "Disk Usage") {
		t.Errorf("the sort alone should spill:\n%s", plan)
	}
	total := 0
	for _, share := range regexp.MustCompile(`Time Share: (\d+)%`).FindAllStringSubmatch(plan, -1) {
		percent, _ := strconv.Atoi(share[1])
		total += percent
	}
	if total < 97 || total > 103 {
		t.Errorf("the shares add up to %d%%:\n%s", total, plan)
	}
}

func TestWindowDropsLaterRanksOnlyWhereFewRowsStay(t *testing.T) {
	t.Parallel()
	conn := servertest.Start(t, penstock.Options{}).Connect()
	conn.Run("CREATE TABLE t AS SELECT n, n % 10 few, n / 4 many FROM generate_series(0, 599999) n")
	for _, by := range []struct {
		column, ranks, count string
		drops                bool
	}{{"few", "3", "30", true}, {"many", "3", "450000", false}, {"many", "1", "150000", true}} {
		query := "SELECT count(*) FROM (SELECT row_number() OVER (PARTITION BY " + by.column + " ORDER BY n) r FROM t) w " +
			"WHERE r <= " + by.ranks
		conn.Expect(query, by.count)
		if plan := conn.Run("EXPLAIN " + query); strings.Contains(plan, "Ranks Kept") != by.drops {
			t.Errorf("the plan by %s is\n%s", by.column, plan)
		}
	}
}
