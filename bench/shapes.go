package main

import (
	"context"
	"fmt"
)

// shapeRows has keys of three sizes, as integers and as text, in no order. A prime stride makes k10m unique.
const shapeRows = `
SELECT *, 'key-' || k100 AS s100, 'key-' || k100k AS s100k, 'key-' || k10m AS s10m
FROM (SELECT (hash(i, 1) %% 100)::bigint AS k100, (hash(hash(i), 2) %% 100000)::bigint * 7919 AS k100k,
             i * 2654435761 %% 1099511627689 AS k10m, (hash(hash(hash(i))) %% 1000)::bigint AS v
      FROM range(%d) r(i))`

// Each query ends in an aggregate or an OFFSET, so that the time is not that of sending rows.
const shapeQueries = `
-- 100 integer groups
SELECT count(*), max(s), max(n) FROM (SELECT sum(v) AS s, count(*) AS n FROM shapes GROUP BY k100) g;
-- 100,000 integer groups
SELECT count(*), max(s), max(n) FROM (SELECT sum(v) AS s, count(*) AS n FROM shapes GROUP BY k100k) g;
-- 10M integer groups
SELECT count(*), max(s), max(n) FROM (SELECT sum(v) AS s, count(*) AS n FROM shapes GROUP BY k10m) g;
-- 100 text groups
SELECT count(*), max(s), max(n) FROM (SELECT sum(v) AS s, count(*) AS n FROM shapes GROUP BY s100) g;
-- 100,000 text groups
SELECT count(*), max(s), max(n) FROM (SELECT sum(v) AS s, count(*) AS n FROM shapes GROUP BY s100k) g;
-- 10M text groups
SELECT count(*), max(s), max(n) FROM (SELECT sum(v) AS s, count(*) AS n FROM shapes GROUP BY s10m) g;
-- full sort
SELECT k10m, v FROM shapes ORDER BY k10m OFFSET %d;
-- window
SELECT max(running), sum(running) FROM (SELECT sum(v) OVER (PARTITION BY k100k ORDER BY k10m) AS running FROM shapes) w;
`

func shapesSuite(ctx context.Context, b *bench) error {
	rows := b.scaled(10_000_000)
	data, err := b.synthetic(ctx, "shapes", shapeRows, rows)
	if err != nil {
		return err
	}
	return b.raceDuckDBOn(ctx, data, b.parseQueries(fmt.Sprintf(shapeQueries, max(0, rows-10))))
}
