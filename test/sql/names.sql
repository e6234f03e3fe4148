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

-- Aliases and ambiguity.
SELECT * FROM t x(p, q, r, s);
--> ERROR 42P10
SELECT * FROM t AS x(p) WHERE x.a = 1;
--> ERROR 42703
SELECT x.* FROM (SELECT 1, 2) x(a, a);
--> a:int4 | a:int4
--> 1 | 2
SELECT x.a FROM (SELECT 1, 2) x(a, a);
--> ERROR 42702
SELECT * FROM (SELECT 1 a) x JOIN (SELECT 1 a, 2 a) y USING (a);
--> ERROR 42702
SELECT * FROM (SELECT 1 a) x NATURAL JOIN (SELECT 2 b) y;
--> a:int4 | b:int4
--> 1 | 2
SELECT * FROM (SELECT 1 a) x NATURAL LEFT JOIN (SELECT 2 a) y NATURAL RIGHT JOIN (SELECT 1 a, 3 c) z;
--> a:int4 | c:int4
--> 1 | 3
SELECT * FROM t JOIN u USING (a) JOIN e USING (a, b);
--> ERROR 42883
SELECT * FROM t CROSS JOIN u CROSS JOIN e NATURAL JOIN t z;
--> ERROR 42702
SELECT a FROM t, u;
--> ERROR 42702
SELECT u.nope FROM t, u;
--> ERROR 42703
SELECT nope.* FROM t;
--> ERROR 42P01
SELECT t.a.b FROM t;
--> ERROR 42P01
SELECT public.t.a FROM t x;
--> ERROR 42P01
SELECT a.b.c.d.e;
--> ERROR 42601
SELECT *, * FROM e;
--> a:int4 | b:int4 | a:int4 | b:int4
SELECT (t.*)::text, t.*::text FROM t;
--> t:text | t:text
--> (,x,1.00) | (,x,1.00)
--> (1,x,1.0) | (1,x,1.0)
--> (2,,) | (2,,)
--> (2,y,2.50) | (2,y,2.50)
--> (5,zz,7) | (5,zz,7)
SELECT count(*) c, c FROM t GROUP BY c ORDER BY c;
--> ERROR 42702
SELECT -a AS a FROM t ORDER BY -a;
--> a:int4
--> -5
--> -2
--> -2
--> -1
--> NULL
SELECT -a AS a FROM t ORDER BY a + 0;
--> a:int4
--> -1
--> -2
--> -2
--> -5
--> NULL
SELECT a + 1 AS a FROM t GROUP BY a ORDER BY a;
--> a:int4
--> 2
--> 3
--> 6
--> NULL
SELECT a%2 AS a FROM t GROUP BY a%2 ORDER BY a;
--> a:int4
--> 0
--> 1
--> NULL
SELECT a%2 AS a, count(*) FROM t GROUP BY 1 HAVING a > 0;
--> ERROR 42803

-- What counts as a grouping key.
SELECT a/2*2 FROM t GROUP BY a/2;
--> ?column?:int4
--> 0
--> 2
--> 4
--> NULL
SELECT a + 1 + 1 FROM t GROUP BY a + 1;
--> ?column?:int4
--> 3
--> 4
--> 7
--> NULL
SELECT 1 + a + 1 FROM t GROUP BY a + 1;
--> ERROR 42803
SELECT a::int8 FROM t GROUP BY a::int8;
--> a:int8
--> 1
--> 2
--> 5
--> NULL
SELECT a::int8 + 1.5 FROM t GROUP BY a::int8;
--> ?column?:numeric
--> 2.5
--> 3.5
--> 6.5
--> NULL
SELECT a::int FROM t GROUP BY a;
--> a:int4
--> 1
--> 2
--> 5
--> NULL
SELECT a FROM t GROUP BY a::int;
--> a:int4
--> 1
--> 2
--> 5
--> NULL
SELECT v || 'x' FROM u GROUP BY v::text;
--> ?column?:text
--> NULL
--> xx
--> y x
SELECT v FROM u GROUP BY v::text;
--> ERROR 42803
SELECT a + 1.5 FROM t GROUP BY a::numeric;
--> ?column?:numeric
--> 2.5
--> 3.5
--> 6.5
--> NULL
SELECT a BETWEEN 1 AND 2 FROM t GROUP BY a BETWEEN 1 AND 2;
--> ?column?:bool
--> NULL
--> f
--> t
SELECT a + 1 BETWEEN 1 AND 2, a + 1 IN (1, 2), CASE a + 1 WHEN 2 THEN 1 END, nullif(a + 1, 2) FROM t GROUP BY a + 1;
--> ?column?:bool | ?column?:bool | case:int4 | nullif:int4
--> NULL | NULL | NULL | NULL
--> f | f | NULL | 3
--> f | f | NULL | 6
--> t | t | 1 | NULL
SELECT a > 1 AND b = 'x' AND TRUE FROM t GROUP BY a > 1 AND b = 'x';
--> ERROR 42803
SELECT (a, b) FROM t GROUP BY (a, b);
--> row:record
--> (,x)
--> (1,x)
--> (2,)
--> (2,y)
--> (5,zz)
SELECT a FROM t GROUP BY ROW(a, b);
--> ERROR 42803
SELECT ROW(a, b) FROM t GROUP BY ROW(a, b);
--> row:record
--> (,x)
--> (1,x)
--> (2,)
--> (2,y)
--> (5,zz)
SELECT t::text FROM t GROUP BY t.*;
--> t:text
--> (,x,1.00)
--> (1,x,1.0)
--> (2,,)
--> (2,y,2.50)
--> (5,zz,7)
SELECT b COLLATE "C" FROM t GROUP BY b;
--> b:text
--> NULL
--> x
--> y
--> zz
SELECT 1 FROM t GROUP BY 'a';
--> ERROR 42601
SELECT 1 FROM t GROUP BY NULL;
--> ERROR 42601
SELECT 1 FROM t GROUP BY TRUE;
--> ERROR 42601
SELECT count(*) FROM t GROUP BY 1 + 1;
--> count:int8
--> 5
SELECT count(*) FROM e GROUP BY 1 + 1;
--> count:int8
SELECT 2, 1 + 1 FROM t GROUP BY ROLLUP(1 + 1);
--> ?column?:int4 | ?column?:int4
--> 2 | 2
--> 2 | NULL
SELECT 'x' k, count(*) FROM t GROUP BY GROUPING SETS ((k), ());
--> k:text | count:int8
--> NULL | 5
--> x | 5
SELECT k, count(*) FROM (SELECT 'x' k FROM t) s GROUP BY ROLLUP(k) HAVING k IS NULL;
--> k:text | count:int8
--> NULL | 5
SELECT k, k2, count(*) FROM (SELECT a k, a k2 FROM t) s GROUP BY GROUPING SETS (k, k2);
--> k:int4 | k2:int4 | count:int8
--> 1 | NULL | 1
--> 2 | NULL | 2
--> 5 | NULL | 1
--> NULL | 1 | 1
--> NULL | 2 | 2
--> NULL | 5 | 1
--> NULL | NULL | 1
--> NULL | NULL | 1
SELECT a, array_agg(a ORDER BY a), sum(a) FILTER (WHERE a > 1) FROM t GROUP BY ROLLUP(a);
--> a:int4 | array_agg:_int4 | sum:int8
--> 1 | {1} | NULL
--> 2 | {2,2} | 4
--> 5 | {5} | 5
--> NULL | {1,2,2,5,NULL} | 9
--> NULL | {NULL} | NULL
SELECT count(*) FROM t GROUP BY GROUPING SETS (a, a, ());
--> count:int8
--> 1
--> 1
--> 1
--> 1
--> 1
--> 1
--> 2
--> 2
--> 5
SELECT DISTINCT a FROM t GROUP BY CUBE(a, b);
--> a:int4
--> 1
--> 2
--> 5
--> NULL
SELECT a, v FROM u GROUP BY ROLLUP(a);
--> ERROR 42803
SELECT a, v FROM u GROUP BY a, ROLLUP(s);
--> a:int4 | v:varchar
--> 1 | x
--> 1 | x
--> 2 | 'y '
--> 2 | 'y '
--> 3 | NULL
--> 3 | NULL
SELECT a FROM t GROUP BY ROLLUP(a) ORDER BY GROUPING(a), a DESC LIMIT 2;
--> a:int4
--> NULL
--> 5
SELECT a, sum(a) OVER (ORDER BY GROUPING(a), a) FROM t GROUP BY ROLLUP(a);
--> a:int4 | sum:int8
--> 1 | 1
--> 2 | 3
--> 5 | 8
--> NULL | 8
--> NULL | 8
