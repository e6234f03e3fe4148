package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
)

const basketRows = `
SELECT i AS id, (a %% 100)::int AS shop, 'order ' || (b >> 8) %% 100000000 AS note,
       [((a >> 8) %% 100000)::int, ((a >> 28) %% 1000)::int, (b %% 50)::int, ((b >> 8) %% 100000)::int,
        ((b >> 28) %% 1000)::int, 7][1:((b >> 48) %% 7)::int] AS items,
       ['tag' || a %% 40, 'tag' || (a >> 16) %% 400, 'tag' || (b >> 16) %% 4000][1:((a >> 48) %% 4)::int] AS tags
FROM (SELECT i, hash(hash(i)) AS a, hash(hash(hash(i))) AS b FROM range(%d) r(i))`

const arrayQueries = `
-- a subscript
SELECT sum(items[2]) FROM baskets;
-- a computed subscript
SELECT count(items[1 + shop % 3]) FROM baskets;
-- a filter on a subscript
SELECT count(*), sum(id) FROM baskets WHERE items[3] = 7;
-- grouping by a subscript
SELECT tags[1], count(*) FROM baskets GROUP BY 1 ORDER BY 1;
-- unnest of numbers
SELECT sum(item) FROM (SELECT unnest(items) AS item FROM baskets) t;
-- unnest beside other columns
SELECT shop, sum(item) FROM baskets, unnest(items) AS t(item) GROUP BY 1 ORDER BY 1;
-- unnest of texts
SELECT tag, count(*) FROM (SELECT unnest(tags) AS tag FROM baskets) t GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT 10;
`

func arraysSuite(ctx context.Context, b *bench) error {
	data, err := b.synthetic(ctx, "baskets", basketRows, b.scaled(5_000_000))
	if err != nil {
		return err
	}
	if queries := b.parseQueries(arrayQueries); len(queries) > 0 {
		err = b.raceDuckDBOn(ctx, data, queries)
	}
	return errors.Join(err, b.racePassing(ctx, data))
}

// In the first, the operator reads a number, and the text and the lists go round it. In the second they cross to Arrow and back.
const passingQueries = `
-- a batch operator beside text and lists
SELECT sum(id), max(note), sum(items[2]), max(tags[1]) FROM passed(baskets, columns => id);
-- a batch operator on text and lists
SELECT max(note), sum(items[2]), max(tags[1]) FROM passed(baskets, columns => ARRAY[note, items, tags]);
`

func (b *bench) racePassing(ctx context.Context, data dataset) error {
	queries := b.parseQueries(passingQueries)
	if len(queries) == 0 {
		return nil
	}
	s, err := b.serveDataset(ctx, "benchserver", data)
	if err != nil {
		return err
	}
	defer s.stop()
	// Otherwise the bare scan finds max(note) from the bounds of its morsels, and never reads the text.
	if err := s.exec(ctx, "SET penstock.disabled_rules = separate_extremes"); err != nil {
		return err
	}
	if b.profile != "" {
		return b.writeProfile(ctx, s, queries)
	}
	scan := contender{name: "bare scan", query: func(ctx context.Context, sql string) (answer, error) {
		start, _, _ := strings.Cut(sql, "passed(")
		return s.query(ctx, start+"baskets")
	}}
	fmt.Println()
	return b.race(ctx, queries, s.contender(), scan)
}

const ticketRows = `
CREATE TYPE state AS ENUM ('0', '1', '2', '3', '4', '5', '6', '7');
CREATE TABLE tickets AS SELECT n % 8 AS number, (n % 8)::text::state AS state, n % 1000 AS amount
FROM (SELECT (i::bigint * 2654435761 % 1000003)::int AS n FROM generate_series(1, ROWS) i) t`

// Each is run on the enum, and with "number" in the place of "state".
const enumQueries = `
-- grouping
SELECT state, count(*), sum(amount) FROM tickets GROUP BY 1 ORDER BY 1;
-- equality
SELECT count(*), sum(amount) FROM tickets WHERE state = '3';
-- a list
SELECT count(*), sum(amount) FROM tickets WHERE state IN ('1', '4', '6');
-- an inequality
SELECT count(*), max(state) FROM tickets WHERE state < '5';
`

// withEmptyServer runs work on a Penstock that has no tables yet.
func (b *bench) withEmptyServer(ctx context.Context, name string, work func(*server) error) error {
	dir, remove, err := b.workFolder(name)
	if err != nil {
		return err
	}
	defer remove()
	penstock, err := b.serve(ctx, "penstock", dir)
	if err != nil {
		return err
	}
	defer penstock.stop()
	return work(penstock)
}

func enumsSuite(ctx context.Context, b *bench) error {
	return b.withEmptyServer(ctx, "enums", func(s *server) error {
		if err := s.exec(ctx, strings.Replace(ticketRows, "ROWS", fmt.Sprint(b.scaled(20_000_000)), 1)); err != nil {
			return err
		}
		integer := contender{name: "integer", query: func(ctx context.Context, sql string) (answer, error) {
			return s.query(ctx, strings.ReplaceAll(sql, "state", "number"))
		}}
		return b.race(ctx, b.parseQueries(enumQueries), contender{name: "enum", query: s.query}, integer)
	})
}

// The names have both cases, accents and spaces, and nearly all are distinct.
const nameRows = `
CREATE TABLE bench_names AS
SELECT initcap(translate(left(md5(i::text), 6 + i % 6), '0123456789', 'ghilmnörsé')) || ' ' ||
	translate(right(md5(i::text), 4 + i % 5), '0123456789', 'uvwzäkoprt') AS name
FROM generate_series(1, ROWS) i`

const collationQueries = `
-- a sort of all rows
SELECT count(*), max(name) FROM (SELECT name FROM bench_names ORDER BY name COLLATE "de-x-icu" OFFSET 1) t;
-- the first ten
SELECT name FROM bench_names ORDER BY name COLLATE "de-x-icu" LIMIT 10;
`

func collationSuite(ctx context.Context, b *bench) error {
	if os.Getenv("POSTGRES_URL") == "" {
		return errors.New("it needs POSTGRES_URL: run under POSTGRES_VERSION=18 scripts/with-postgres, which has ICU")
	}
	postgres, err := connect(ctx, os.Getenv("POSTGRES_URL"))
	if err != nil {
		return err
	}
	defer postgres.close()
	return b.withEmptyServer(ctx, "collation", func(s *server) error {
		create := strings.Replace(nameRows, "ROWS", fmt.Sprint(b.scaled(5_000_000)), 1)
		err := errors.Join(s.exec(ctx, create),
			postgres.exec(ctx, "DROP TABLE IF EXISTS bench_names", create, "ANALYZE bench_names", "SET work_mem = '1GB'",
				fmt.Sprint("SET max_parallel_workers_per_gather = ", b.threads-1)))
		if err != nil {
			return err
		}
		if b.profile != "" {
			return b.writeProfile(ctx, s, b.parseQueries(collationQueries))
		}
		// This lets -cpu count PostgreSQL's time, with one thread.
		backend, err := postgres.query(ctx, "SELECT pg_backend_pid()")
		if err != nil {
			return err
		}
		b.engines = append(b.engines, int(newCell(backend[0][0]).number))
		return b.race(ctx, b.parseQueries(collationQueries), s.contender(), contender{name: "PostgreSQL", query: postgres.query})
	})
}
