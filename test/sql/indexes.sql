CREATE TABLE t AS
  SELECT i, i * 7919 % 5003 AS k, 'n' || i * 31 % 1009 AS name, nullif(i % 100, 0) AS g,
         date '2024-01-01' + i * 13 % 3000 AS day, (i * 17 % 4001 / 100.0)::numeric(6,2) AS price, i * 37 % 4999 / 4.0::float8 AS f
  FROM generate_series(1, 5000) i;
--> SELECT 5000
CREATE UNIQUE INDEX ON t (k);
--> CREATE INDEX
CREATE UNIQUE INDEX ON t (name);
--> ERROR 23505
CREATE INDEX ON t (name);
--> CREATE INDEX
CREATE INDEX by_group ON t (g, day DESC);
--> CREATE INDEX
CREATE INDEX ON t (price);
--> CREATE INDEX
CREATE INDEX ON t (f);
--> CREATE INDEX
CREATE INDEX by_group ON t (i);
--> ERROR 42P07
CREATE INDEX IF NOT EXISTS by_group ON t (i);
--> CREATE INDEX

-- penstock
EXPLAIN (COSTS off) SELECT i FROM t WHERE k = 42;
--> QUERY PLAN:text
--> Index Scan on t
-->   Index Name: t_k_idx
-->   Filter: k = 42
-- penstock
EXPLAIN (COSTS off) SELECT i FROM t WHERE k BETWEEN 10 AND 14;
--> QUERY PLAN:text
--> Index Scan on t
-->   Index Name: t_k_idx
-->   Filter: k >= 10 AND k <= 14
-- penstock
EXPLAIN (COSTS off) SELECT i FROM t WHERE g = 7 AND day < '2024-06-01';
--> QUERY PLAN:text
--> Index Scan on t
-->   Index Name: by_group
-->   Filter: g = 7 AND day < '2024-06-01'
-- penstock: too many rows for an index.
EXPLAIN (COSTS off) SELECT i FROM t WHERE k > 42;
--> QUERY PLAN:text
--> Seq Scan on t
-->   Filter: k > 42
-- penstock: the filter crosses the operator, and then finds the index.
EXPLAIN (COSTS off) SELECT session FROM sessionize((SELECT name, day::timestamp AS at FROM t), partition_by => name, order_by => at, gap => interval '1 day') WHERE name = 'n7';
--> QUERY PLAN:text
--> Custom Operator sessionize (partition)
-->   Partition Key: name
-->   ->  Sort
-->         Sort Key: name, at
-->         ->  Projection
-->               Output: day::timestamp without time zone
-->               ->  Index Scan on t
-->                     Index Name: t_name_idx
-->                     Filter: name = 'n7'

SELECT i FROM t WHERE k = 42;
--> i:int4
--> 3778
SELECT i FROM t WHERE k = 42.0 OR k = 43.5;
--> i:int4
--> 3778
SELECT i FROM t WHERE k = 5000000000;
--> i:int4
SELECT i FROM t WHERE k IN (1, 2, 2, NULL, 9999);
--> i:int4
--> 3277
--> 4140
SELECT i FROM t WHERE k > 10 AND k <= 14;
--> i:int4
--> 2927
--> 3790
--> 4653
--> 513
SELECT i FROM t WHERE k > 14 AND k < 10;
--> i:int4
SELECT i FROM t WHERE name = 'n7';
--> i:int4
--> 1530
--> 2539
--> 3548
--> 4557
--> 521
SELECT i FROM t WHERE name > 'n998' AND name <= 'n999';
--> i:int4
--> 1562
--> 2571
--> 3580
--> 4589
--> 553
SELECT i FROM t WHERE g = 7 AND day < '2024-06-01';
--> i:int4
--> 3007
--> 7
SELECT i FROM t WHERE g IN (7, 8) AND day = '2024-04-01';
--> i:int4
--> 3007
--> 7
SELECT count(*) FROM t WHERE g IS NULL;
--> count:int8
--> 50
SELECT i FROM t WHERE g IS NULL AND day > '2031-12-01';
--> i:int4
--> 2300
SELECT i FROM t WHERE price = 1.5;
--> i:int4
--> 2127
SELECT i FROM t WHERE price > 1.495 AND price < 1.515;
--> i:int4
--> 1421
--> 2127
SELECT i FROM t WHERE f = 0 OR f = 2.25;
--> i:int4
--> 4999
--> 946
SELECT i FROM t WHERE f >= 1249;
--> i:int4
--> 1351
--> 2567
--> 3783

-- An index sees each change at once.
BEGIN;
--> BEGIN
UPDATE t SET k = -1 WHERE k = 42;
--> UPDATE 1
DELETE FROM t WHERE k = 43;
--> DELETE 1
INSERT INTO t (i, k) VALUES (0, 42);
--> INSERT 0 1
SELECT i, k FROM t WHERE k IN (-1, 42, 43);
--> i:int4 | k:int4
--> 0 | 42
--> 3778 | -1
ROLLBACK;
--> ROLLBACK
SELECT i, k FROM t WHERE k IN (-1, 42, 43);
--> i:int4 | k:int4
--> 2915 | 43
--> 3778 | 42
UPDATE t SET k = 43 WHERE k = 42;
--> ERROR 23505
DELETE FROM t WHERE i % 2 = 0;
--> DELETE 2500
VACUUM t;
--> VACUUM
SELECT i FROM t WHERE k > 10 AND k <= 14;
--> i:int4
--> 2927
--> 4653
--> 513
ALTER TABLE t ALTER k TYPE text;
--> ALTER TABLE
SELECT i FROM t WHERE k IN ('11', '12', '13', '14');
--> i:int4
--> 2927
--> 4653
--> 513
ALTER TABLE t ADD COLUMN flag int DEFAULT 5;
--> ALTER TABLE
CREATE INDEX ON t (flag, i);
--> CREATE INDEX
SELECT i FROM t WHERE flag = 5 AND i = 7;
--> i:int4
--> 7
ALTER INDEX by_group RENAME TO grouped;
--> ALTER INDEX
DROP INDEX grouped;
--> DROP INDEX
DROP INDEX grouped;
--> ERROR 42704
-- penstock
EXPLAIN (COSTS off) SELECT i FROM t WHERE g = 7 AND day < '2024-06-01';
--> QUERY PLAN:text
--> Seq Scan on t
-->   Filter: g = 7 AND day < '2024-06-01'
