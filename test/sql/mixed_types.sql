CREATE TABLE t(a int, b text, c numeric);
--> CREATE TABLE
INSERT INTO t VALUES (1, 'x', 1.0), (2, 'y', 2.50), (2, NULL, NULL), (NULL, 'x', 1.00), (5, 'zz', 7);
--> INSERT 0 5
CREATE TABLE u(a int PRIMARY KEY, v varchar(10), ch char(4), f float4, i interval, ts timestamptz, n numeric(6, 2), s int2, BY bytea, bo bool);
--> CREATE TABLE
INSERT INTO u VALUES (1, 'x', 'x', 1.5, '1 day', '2020-01-01', 1, 1, 'a', TRUE), (2, 'y ', 'y ', 2.5, '24 hours', '2020-01-02 03:00', 2.5, 2, '', FALSE), (3, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
--> INSERT 0 3
CREATE TABLE e(a int, b int);
--> CREATE TABLE

-- Keys of different types and scales.
SELECT * FROM t JOIN u ON b = v;
--> a:int4 | b:text | c:numeric | a:int4 | v:varchar | ch:bpchar | f:float4 | i:interval | ts:timestamptz | n:numeric | s:int2 | by:bytea | bo:bool
--> 1 | x | 1.0 | 1 | x | 'x   ' | 1.5 | 1 day | 2020-01-01 00:00:00+00 | 1.00 | 1 | \x61 | t
--> NULL | x | 1.00 | 1 | x | 'x   ' | 1.5 | 1 day | 2020-01-01 00:00:00+00 | 1.00 | 1 | \x61 | t
SELECT * FROM t JOIN u ON b = ch;
--> a:int4 | b:text | c:numeric | a:int4 | v:varchar | ch:bpchar | f:float4 | i:interval | ts:timestamptz | n:numeric | s:int2 | by:bytea | bo:bool
--> 1 | x | 1.0 | 1 | x | 'x   ' | 1.5 | 1 day | 2020-01-01 00:00:00+00 | 1.00 | 1 | \x61 | t
--> 2 | y | 2.50 | 2 | 'y ' | 'y   ' | 2.5 | 24:00:00 | 2020-01-02 03:00:00+00 | 2.50 | 2 | \x | f
--> NULL | x | 1.00 | 1 | x | 'x   ' | 1.5 | 1 day | 2020-01-01 00:00:00+00 | 1.00 | 1 | \x61 | t
SELECT * FROM u x JOIN u y ON x.v = y.ch;
--> a:int4 | v:varchar | ch:bpchar | f:float4 | i:interval | ts:timestamptz | n:numeric | s:int2 | by:bytea | bo:bool | a:int4 | v:varchar | ch:bpchar | f:float4 | i:interval | ts:timestamptz | n:numeric | s:int2 | by:bytea | bo:bool
--> 1 | x | 'x   ' | 1.5 | 1 day | 2020-01-01 00:00:00+00 | 1.00 | 1 | \x61 | t | 1 | x | 'x   ' | 1.5 | 1 day | 2020-01-01 00:00:00+00 | 1.00 | 1 | \x61 | t
--> 2 | 'y ' | 'y   ' | 2.5 | 24:00:00 | 2020-01-02 03:00:00+00 | 2.50 | 2 | \x | f | 2 | 'y ' | 'y   ' | 2.5 | 24:00:00 | 2020-01-02 03:00:00+00 | 2.50 | 2 | \x | f
SELECT * FROM t JOIN u ON c = f;
--> a:int4 | b:text | c:numeric | a:int4 | v:varchar | ch:bpchar | f:float4 | i:interval | ts:timestamptz | n:numeric | s:int2 | by:bytea | bo:bool
--> 2 | y | 2.50 | 2 | 'y ' | 'y   ' | 2.5 | 24:00:00 | 2020-01-02 03:00:00+00 | 2.50 | 2 | \x | f
SELECT * FROM t JOIN u ON c = n;
--> a:int4 | b:text | c:numeric | a:int4 | v:varchar | ch:bpchar | f:float4 | i:interval | ts:timestamptz | n:numeric | s:int2 | by:bytea | bo:bool
--> 1 | x | 1.0 | 1 | x | 'x   ' | 1.5 | 1 day | 2020-01-01 00:00:00+00 | 1.00 | 1 | \x61 | t
--> 2 | y | 2.50 | 2 | 'y ' | 'y   ' | 2.5 | 24:00:00 | 2020-01-02 03:00:00+00 | 2.50 | 2 | \x | f
--> NULL | x | 1.00 | 1 | x | 'x   ' | 1.5 | 1 day | 2020-01-01 00:00:00+00 | 1.00 | 1 | \x61 | t
SELECT * FROM t JOIN u ON c = s;
--> a:int4 | b:text | c:numeric | a:int4 | v:varchar | ch:bpchar | f:float4 | i:interval | ts:timestamptz | n:numeric | s:int2 | by:bytea | bo:bool
--> 1 | x | 1.0 | 1 | x | 'x   ' | 1.5 | 1 day | 2020-01-01 00:00:00+00 | 1.00 | 1 | \x61 | t
--> NULL | x | 1.00 | 1 | x | 'x   ' | 1.5 | 1 day | 2020-01-01 00:00:00+00 | 1.00 | 1 | \x61 | t
SELECT * FROM u x JOIN u y ON x.i = y.i;
--> a:int4 | v:varchar | ch:bpchar | f:float4 | i:interval | ts:timestamptz | n:numeric | s:int2 | by:bytea | bo:bool | a:int4 | v:varchar | ch:bpchar | f:float4 | i:interval | ts:timestamptz | n:numeric | s:int2 | by:bytea | bo:bool
--> 1 | x | 'x   ' | 1.5 | 1 day | 2020-01-01 00:00:00+00 | 1.00 | 1 | \x61 | t | 1 | x | 'x   ' | 1.5 | 1 day | 2020-01-01 00:00:00+00 | 1.00 | 1 | \x61 | t
--> 1 | x | 'x   ' | 1.5 | 1 day | 2020-01-01 00:00:00+00 | 1.00 | 1 | \x61 | t | 2 | 'y ' | 'y   ' | 2.5 | 24:00:00 | 2020-01-02 03:00:00+00 | 2.50 | 2 | \x | f
--> 2 | 'y ' | 'y   ' | 2.5 | 24:00:00 | 2020-01-02 03:00:00+00 | 2.50 | 2 | \x | f | 1 | x | 'x   ' | 1.5 | 1 day | 2020-01-01 00:00:00+00 | 1.00 | 1 | \x61 | t
--> 2 | 'y ' | 'y   ' | 2.5 | 24:00:00 | 2020-01-02 03:00:00+00 | 2.50 | 2 | \x | f | 2 | 'y ' | 'y   ' | 2.5 | 24:00:00 | 2020-01-02 03:00:00+00 | 2.50 | 2 | \x | f
SELECT * FROM u x JOIN u y ON x.ts = y.ts::date;
--> a:int4 | v:varchar | ch:bpchar | f:float4 | i:interval | ts:timestamptz | n:numeric | s:int2 | by:bytea | bo:bool | a:int4 | v:varchar | ch:bpchar | f:float4 | i:interval | ts:timestamptz | n:numeric | s:int2 | by:bytea | bo:bool
--> 1 | x | 'x   ' | 1.5 | 1 day | 2020-01-01 00:00:00+00 | 1.00 | 1 | \x61 | t | 1 | x | 'x   ' | 1.5 | 1 day | 2020-01-01 00:00:00+00 | 1.00 | 1 | \x61 | t
SELECT a FROM t WHERE c IN (SELECT n FROM u) OR b IN (SELECT ch FROM u) OR a::int8 NOT IN (SELECT s FROM u);
--> a:int4
--> 1
--> 2
--> NULL
SELECT a FROM u WHERE (v, n) IN (SELECT b, c FROM t);
--> a:int4
--> 1
SELECT count(DISTINCT i), count(DISTINCT ch), count(DISTINCT BY), count(DISTINCT bo), count(DISTINCT (i, ch IS NULL)) FROM u;
--> count:int8 | count:int8 | count:int8 | count:int8 | count:int8
--> 1 | 2 | 2 | 2 | 2
SELECT ch FROM u UNION SELECT v FROM u;
--> ch:bpchar
--> 'x   '
--> 'y   '
--> NULL
SELECT v FROM u UNION SELECT ch FROM u;
--> v:varchar
--> 'y '
--> NULL
--> x
--> y
SELECT ch FROM u INTERSECT SELECT b FROM t;
--> ch:bpchar
--> 'x   '
--> 'y   '
--> NULL
SELECT n FROM u UNION ALL SELECT c FROM t;
--> n:numeric
--> 1.0
--> 1.00
--> 1.00
--> 2.50
--> 2.50
--> 7
--> NULL
--> NULL
SELECT n FROM u UNION ALL SELECT s FROM u;
--> n:numeric
--> 1
--> 1.00
--> 2
--> 2.50
--> NULL
--> NULL
SELECT n FROM u UNION ALL SELECT 1.2345::numeric(8, 4) ORDER BY 1;
--> n:numeric
--> 1.00
--> 1.2345
--> 2.50
--> NULL
SELECT n, count(*) FROM (SELECT n FROM u UNION ALL SELECT 1::numeric(8, 4)) x WHERE n > 1 GROUP BY 1;
--> n:numeric | count:int8
--> 2.50 | 1
SELECT ts FROM u UNION SELECT '2020-01-01'::date;
--> ts:timestamptz
--> 2020-01-01 00:00:00+00
--> 2020-01-02 03:00:00+00
--> NULL
SELECT coalesce(n, 0), coalesce(n, 1.234), CASE WHEN a = 1 THEN n ELSE n*n END, greatest(n, s), coalesce(ch, 'a'), coalesce(v, ch) FROM u;
--> coalesce:numeric | coalesce:numeric | case:numeric | greatest:numeric | coalesce:bpchar | coalesce:varchar
--> 0 | 1.234 | NULL | NULL | a | NULL
--> 1.00 | 1.00 | 1.00 | 1.00 | 'x   ' | x
--> 2.50 | 2.50 | 6.2500 | 2.50 | 'y   ' | 'y '
SELECT lag(n, 1, 0) OVER (ORDER BY a), lag(n, 1, 1.2345) OVER (ORDER BY a), lag(ch, 1, 'q') OVER (ORDER BY a), first_value(v) OVER (ORDER BY a) FROM u;
--> lag:numeric | lag:numeric | lag:bpchar | first_value:varchar
--> 0 | 1.2345 | q | x
--> 1.00 | 1.00 | 'x   ' | x
--> 2.50 | 2.50 | 'y   ' | x
SELECT * FROM (VALUES (1.5::numeric(3, 1)), (2.25::numeric(4, 2)), (3)) v;
--> column1:numeric
--> 1.5
--> 2.25
--> 3
WITH RECURSIVE r(n) AS (SELECT n FROM u WHERE a = 1 UNION ALL SELECT (n*1.5)::numeric(6, 2) FROM r WHERE n < 3) TABLE r;
--> n:numeric
--> 1.00
--> 1.50
--> 2.25
--> 3.38
WITH RECURSIVE r(n) AS (SELECT 1::numeric UNION ALL SELECT n*1.5 FROM r WHERE n < 3) TABLE r;
--> n:numeric
--> 1
--> 1.5
--> 2.25
--> 3.375
WITH RECURSIVE r(n) AS (SELECT 1::numeric UNION SELECT n::numeric(5, 2) FROM r) TABLE r;
--> n:numeric
--> 1
WITH RECURSIVE r(n) AS (SELECT 'a'::text UNION ALL SELECT v FROM r JOIN u ON n = 'a' AND a = 1) TABLE r;
--> ERROR 42702
SELECT a, (SELECT sum(c) FROM t WHERE c = n), (SELECT n::text FROM t LIMIT 1), (SELECT count(*) FROM t WHERE c < f) FROM u;
--> a:int4 | sum:numeric | n:text | count:int8
--> 1 | 2.00 | 1.00 | 2
--> 2 | 2.50 | 2.50 | 2
--> 3 | NULL | NULL | 0
SELECT (SELECT c::text FROM u LIMIT 1), (SELECT count(*) FROM u WHERE n <= c) FROM t;
--> c:text | count:int8
--> 1.0 | 1
--> 1.00 | 1
--> 2.50 | 2
--> 7 | 2
--> NULL | 0
SELECT * FROM t WHERE a = (SELECT a FROM u WHERE u.a = t.a AND v = b);
--> a:int4 | b:text | c:numeric
--> 1 | x | 1.0
SELECT * FROM t WHERE NOT (a IN (SELECT a FROM u WHERE v = b));
--> a:int4 | b:text | c:numeric
--> 2 | NULL | NULL
--> 2 | y | 2.50
--> 5 | zz | 7
SELECT a, a NOT IN (SELECT s FROM u WHERE u.a >= t.a), (a, b) IN (SELECT s, v FROM u WHERE u.a >= t.a) FROM t;
--> a:int4 | ?column?:bool | ?column?:bool
--> 1 | f | t
--> 2 | f | NULL
--> 2 | f | NULL
--> 5 | t | f
--> NULL | t | f
