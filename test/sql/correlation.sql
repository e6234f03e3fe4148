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

-- One subquery in several clauses.
SELECT (SELECT max(a) FROM u) FROM t GROUP BY 1 HAVING (SELECT max(a) FROM u) > 1 ORDER BY (SELECT max(a) FROM u);
--> max:int4
--> 3
SELECT (SELECT v FROM u WHERE u.a = t.a), count(*) FROM t GROUP BY (SELECT v FROM u WHERE u.a = t.a) ORDER BY 1;
--> v:varchar | count:int8
--> x | 1
--> 'y ' | 2
--> NULL | 2
SELECT (SELECT v FROM u WHERE u.a = t.a) || 'x' FROM t GROUP BY (SELECT v FROM u WHERE u.a = t.a) HAVING (SELECT v FROM u WHERE u.a = t.a) > 'a';
--> ?column?:text
--> xx
--> y x
SELECT a IN (SELECT a FROM u), count(*) FROM t GROUP BY ROLLUP(a IN (SELECT a FROM u));
--> ?column?:bool | count:int8
--> NULL | 1
--> NULL | 5
--> f | 1
--> t | 3
SELECT EXISTS(SELECT FROM u WHERE u.a = t.a) x, GROUPING(EXISTS(SELECT FROM u WHERE u.a = t.a)) FROM t GROUP BY CUBE(1);
--> x:bool | grouping:int4
--> NULL | 1
--> f | 0
--> t | 0
SELECT DISTINCT ON ((SELECT t.a)) (SELECT t.a) FROM t ORDER BY (SELECT t.a), b;
--> a:int4
--> 1
--> 2
--> 5
--> NULL
SELECT DISTINCT (SELECT t.a%2) FROM t ORDER BY (SELECT t.a%2);
--> ?column?:int4
--> 0
--> 1
--> NULL
SELECT sum(a) OVER w, count(*) OVER w, (SELECT t.a) FROM t WINDOW w AS (PARTITION BY (SELECT t.a) ORDER BY (SELECT 1));
--> sum:int8 | count:int8 | a:int4
--> 1 | 1 | 1
--> 4 | 2 | 2
--> 4 | 2 | 2
--> 5 | 1 | 5
--> NULL | 1 | NULL
SELECT sum(a) OVER w, count(*) OVER (w ORDER BY b) FROM t WINDOW w AS (PARTITION BY (SELECT t.a));
--> sum:int8 | count:int8
--> 1 | 1
--> 4 | 1
--> 4 | 2
--> 5 | 1
--> NULL | 1
SELECT sum((SELECT t.a)), sum((SELECT t.a)), sum((SELECT t.a)) OVER () FROM t GROUP BY a;
--> sum:int8 | sum:int8 | sum:int8
--> 1 | 1 | 8
--> 4 | 4 | 8
--> 5 | 5 | 8
--> NULL | NULL | 8
SELECT sum(DISTINCT (SELECT t.a) ORDER BY (SELECT t.a)), percentile_disc((SELECT 0.5)) WITHIN GROUP (ORDER BY (SELECT t.a)) FROM t;
--> sum:int8 | percentile_disc:int4
--> 8 | 2
SELECT (SELECT u FROM u WHERE u.a = t.a).v, ((SELECT u FROM u WHERE u.a = t.a)).* FROM t;
--> v:varchar | a:int4 | v:varchar | ch:bpchar | f:float4 | i:interval | ts:timestamptz | n:numeric | s:int2 | by:bytea | bo:bool
--> 'y ' | 2 | 'y ' | 'y   ' | 2.5 | 24:00:00 | 2020-01-02 03:00:00+00 | 2.50 | 2 | \x | f
--> 'y ' | 2 | 'y ' | 'y   ' | 2.5 | 24:00:00 | 2020-01-02 03:00:00+00 | 2.50 | 2 | \x | f
--> NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL
--> NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL
--> x | 1 | x | 'x   ' | 1.5 | 1 day | 2020-01-01 00:00:00+00 | 1.00 | 1 | \x61 | t
SELECT (SELECT t.a) BETWEEN (SELECT 1) AND (SELECT 2), (SELECT t.a) IN (1, (SELECT 2)), CASE (SELECT t.a) WHEN 1 THEN 'a' WHEN (SELECT 2) THEN 'b' END, nullif((SELECT t.a), 2) FROM t;
--> ?column?:bool | ?column?:bool | case:text | nullif:int4
--> NULL | NULL | NULL | NULL
--> f | f | NULL | 5
--> t | t | a | 1
--> t | t | b | NULL
--> t | t | b | NULL

-- Merged columns as keys.
SELECT a, (SELECT a) FROM t FULL JOIN u USING (a) GROUP BY a;
--> ERROR 42803
SELECT a, count(*) FROM t FULL JOIN u USING (a) GROUP BY ROLLUP(a);
--> a:int4 | count:int8
--> 1 | 1
--> 2 | 2
--> 3 | 1
--> 5 | 1
--> NULL | 1
--> NULL | 6
SELECT t.a FROM t JOIN u USING (a) GROUP BY a;
--> a:int4
--> 1
--> 2
SELECT a FROM t LEFT JOIN u USING (a) GROUP BY t.a;
--> a:int4
--> 1
--> 2
--> 5
--> NULL
SELECT v FROM t JOIN u USING (a) GROUP BY u.a;
--> v:varchar
--> 'y '
--> x
SELECT v FROM u LEFT JOIN t USING (a) GROUP BY a;
--> v:varchar
--> 'y '
--> NULL
--> x

-- Aggregates of the outer query.
SELECT (SELECT sum(t.a + (SELECT 1))) FROM t;
--> sum:int8
--> 14
SELECT (SELECT sum((SELECT t.a))) FROM t;
--> sum:int8
--> 10
SELECT (SELECT sum(t.a) FILTER (WHERE t.b IN (SELECT v FROM u))) FROM t;
--> sum:int8
--> 1
SELECT (SELECT sum(u.a) + sum(t.a) FROM u) FROM t;
--> ?column?:int8
--> 16
SELECT (SELECT sum(u.a) FROM u HAVING sum(t.a) > 1) FROM t;
--> sum:int8
--> 6
SELECT (SELECT a FROM u ORDER BY a LIMIT count(t.a)-3) FROM t;
--> a:int4
--> 1
SELECT (SELECT array_agg(g) FROM generate_series(1, max(t.a)) g) FROM t;
--> array_agg:_int4
--> {1,2,3,4,5}
SELECT (WITH c AS (SELECT sum(t.a) s) SELECT s FROM c) FROM t;
--> s:int8
--> 10
SELECT (WITH c AS MATERIALIZED (SELECT t.a + a s FROM u) SELECT sum(x.s) FROM c x, c y) FROM t GROUP BY a;
--> sum:int8
--> 27
--> 36
--> 63
--> NULL
SELECT (SELECT max(x) FROM (SELECT sum(t.a) x UNION SELECT 1) s) FROM t GROUP BY b;
--> max:int8
--> 1
--> 2
--> 2
--> 5
SELECT (SELECT count(*) FROM u JOIN e ON e.a = max(t.a)) FROM t;
--> count:int8
--> 0
SELECT 1 FROM t ORDER BY (SELECT sum(t.a));
--> ?column?:int4
--> 1
SELECT (SELECT rank() OVER (ORDER BY sum(t.a)) FROM u LIMIT 1) FROM t;
--> rank:int8
--> 1
SELECT (SELECT u.a FROM u GROUP BY u.a, sum(t.a) ORDER BY 1 LIMIT 1) FROM t;
--> a:int4
--> 1
SELECT (SELECT min(t.a ORDER BY u.a) FROM u) FROM t;
--> min:int4
--> 1
--> 2
--> 2
--> 5
--> NULL
SELECT (VALUES (sum(t.a))) FROM t;
--> column1:int8
--> 10
SELECT sum(a) IN (SELECT a FROM u), sum(a) > ALL (SELECT a*t.a FROM u) FROM t GROUP BY a;
--> ?column?:bool | ?column?:bool
--> NULL | NULL
--> f | f
--> f | f
--> t | f
SELECT (SELECT t.a FROM u ORDER BY t.a, a LIMIT 1), (SELECT DISTINCT t.a FROM u), (SELECT t.a FROM u GROUP BY t.a) FROM t;
--> a:int4 | a:int4 | a:int4
--> 1 | 1 | 1
--> 2 | 2 | 2
--> 2 | 2 | 2
--> 5 | 5 | 5
--> NULL | NULL | NULL

-- Whole rows that an outer join made up.
SELECT (SELECT t::text FROM u LIMIT 1), (SELECT (t).b) FROM t;
--> t:text | b:text
--> (,x,1.00) | x
--> (1,x,1.0) | x
--> (2,,) | NULL
--> (2,y,2.50) | y
--> (5,zz,7) | zz
SELECT (SELECT u::text) FROM t LEFT JOIN u USING (a);
--> u:text
--> (1,x,"x   ",1.5,"1 day","2020-01-01 00:00:00+00",1.00,1,"\\x61",t)
--> (2,"y ","y   ",2.5,24:00:00,"2020-01-02 03:00:00+00",2.50,2,"\\x",f)
--> (2,"y ","y   ",2.5,24:00:00,"2020-01-02 03:00:00+00",2.50,2,"\\x",f)
--> NULL
--> NULL
SELECT x::text, u::text FROM t LEFT JOIN u USING (a), LATERAL (SELECT u) x;
--> x:text | u:text
--> ("(1,x,""x   "",1.5,""1 day"",""2020-01-01 00:00:00+00"",1.00,1,""\\\\x61"",t)") | (1,x,"x   ",1.5,"1 day","2020-01-01 00:00:00+00",1.00,1,"\\x61",t)
--> ("(2,""y "",""y   "",2.5,24:00:00,""2020-01-02 03:00:00+00"",2.50,2,""\\\\x"",f)") | (2,"y ","y   ",2.5,24:00:00,"2020-01-02 03:00:00+00",2.50,2,"\\x",f)
--> ("(2,""y "",""y   "",2.5,24:00:00,""2020-01-02 03:00:00+00"",2.50,2,""\\\\x"",f)") | (2,"y ","y   ",2.5,24:00:00,"2020-01-02 03:00:00+00",2.50,2,"\\x",f)
--> () | NULL
--> () | NULL
SELECT u::text, g FROM t LEFT JOIN u USING (a), generate_series(1, t.a) g WHERE g < 2;
--> u:text | g:int4
--> (1,x,"x   ",1.5,"1 day","2020-01-01 00:00:00+00",1.00,1,"\\x61",t) | 1
--> (2,"y ","y   ",2.5,24:00:00,"2020-01-02 03:00:00+00",2.50,2,"\\x",f) | 1
--> (2,"y ","y   ",2.5,24:00:00,"2020-01-02 03:00:00+00",2.50,2,"\\x",f) | 1
--> NULL | 1
SELECT u IS NULL, count(*) FROM t LEFT JOIN u USING (a) GROUP BY u IS NULL;
--> ?column?:bool | count:int8
--> f | 3
--> t | 2
SELECT count(u), count(e) FROM t LEFT JOIN u USING (a) LEFT JOIN e ON e.a IN (SELECT u.a) WHERE u IS NOT NULL OR t.a = 5;
--> count:int8 | count:int8
--> 3 | 0
SELECT x::text FROM t LEFT JOIN (SELECT 1 a) x USING (a) RIGHT JOIN u USING (a);
--> x:text
--> (1)
--> NULL
--> NULL
--> NULL
SELECT x FROM t LEFT JOIN generate_series(1, 2) x ON x = a;
--> x:int4
--> 1
--> 2
--> 2
--> NULL
--> NULL
SELECT to_json(x), row_to_json(t) FROM t LEFT JOIN LATERAL (SELECT t.a + 1 AS "A b", NULL::int) x ON t.a > 1;
--> to_json:json | row_to_json:json
--> NULL | {"a":1,"b":"x","c":1.0}
--> NULL | {"a":null,"b":"x","c":1.00}
--> {"A b":3,"int4":null} | {"a":2,"b":"y","c":2.50}
--> {"A b":3,"int4":null} | {"a":2,"b":null,"c":null}
--> {"A b":6,"int4":null} | {"a":5,"b":"zz","c":7}
SELECT * FROM t LEFT JOIN (SELECT 1 one, coalesce(a, 0) k, a IS NULL nu FROM u) x ON k = a;
--> a:int4 | b:text | c:numeric | one:int4 | k:int4 | nu:bool
--> 1 | x | 1.0 | 1 | 1 | f
--> 2 | NULL | NULL | 1 | 2 | f
--> 2 | y | 2.50 | 1 | 2 | f
--> 5 | zz | 7 | NULL | NULL | NULL
--> NULL | x | 1.00 | NULL | NULL | NULL

-- CTEs within CTEs and recursions.
WITH c AS (SELECT * FROM t) SELECT * FROM c WHERE a IN (WITH c AS (SELECT a + 1 a FROM c) SELECT a FROM c);
--> a:int4 | b:text | c:numeric
--> 2 | NULL | NULL
--> 2 | y | 2.50
WITH c(a, a) AS (SELECT 1, 2) SELECT * FROM c;
--> a:int4 | a:int4
--> 1 | 2
WITH c(a, a) AS (SELECT 1, 2) SELECT a FROM c;
--> ERROR 42702
WITH c AS (SELECT) SELECT * FROM c;
--> SELECT 1
WITH c AS (VALUES (1), (2)) SELECT c FROM c;
--> c:record
--> (1)
--> (2)
WITH c AS (SELECT 'a') SELECT * FROM c UNION SELECT 'b';
--> ?column?:text
--> a
--> b
WITH RECURSIVE c AS (SELECT 1) SELECT * FROM c;
--> ?column?:int4
--> 1
WITH RECURSIVE c AS (SELECT 1 UNION SELECT 2) SELECT * FROM c;
--> ?column?:int4
--> 1
--> 2
WITH RECURSIVE c AS (SELECT 1 x UNION ALL SELECT 2 ORDER BY x DESC LIMIT 1) SELECT * FROM c;
--> x:int4
--> 2
WITH RECURSIVE c(k) AS (SELECT 1 x UNION ALL SELECT 2 ORDER BY x DESC LIMIT 1) SELECT * FROM c;
--> k:int4
--> 2
WITH RECURSIVE c(k) AS (SELECT 1 UNION ALL SELECT k + 1 FROM c WHERE k < 3), d(k) AS (SELECT * FROM c UNION ALL SELECT k*10 FROM d WHERE k < 100) SELECT * FROM c, d;
--> k:int4 | k:int4
--> 1 | 1
--> 1 | 10
--> 1 | 100
--> 1 | 2
--> 1 | 20
--> 1 | 200
--> 1 | 3
--> 1 | 30
--> 1 | 300
--> 2 | 1
--> 2 | 10
--> 2 | 100
--> 2 | 2
--> 2 | 20
--> 2 | 200
--> 2 | 3
--> 2 | 30
--> 2 | 300
--> 3 | 1
--> 3 | 10
--> 3 | 100
--> 3 | 2
--> 3 | 20
--> 3 | 200
--> 3 | 3
--> 3 | 30
--> 3 | 300
WITH RECURSIVE c(k) AS (SELECT 1 UNION ALL SELECT * FROM (WITH RECURSIVE d(j) AS (SELECT k + 1 FROM c WHERE k < 3 UNION ALL SELECT j + 10 FROM d WHERE j < 10) TABLE d) s) TABLE c;
--> k:int4
--> 1
--> 12
--> 13
--> 2
--> 3
WITH RECURSIVE c(k) AS (WITH z AS (SELECT 1) SELECT * FROM z UNION ALL SELECT k + 1 FROM c, z WHERE k < 3) TABLE c;
--> k:int4
--> 1
--> 2
--> 3
WITH RECURSIVE c(k) AS (WITH z AS (SELECT * FROM c) SELECT 1 UNION ALL SELECT k + 1 FROM z WHERE k < 3) TABLE c;
--> ERROR 42P19
WITH RECURSIVE c(k) AS (SELECT 1 UNION ALL SELECT k + 1 FROM c WHERE k < 3 AND k IN (SELECT k FROM c)) TABLE c;
--> ERROR 42P19
WITH RECURSIVE c(k) AS (SELECT 1 UNION ALL SELECT k + 1 FROM c WHERE k < 3 AND EXISTS(SELECT FROM u WHERE a = k)) TABLE c;
--> k:int4
--> 1
--> 2
--> 3
WITH RECURSIVE c(k) AS (SELECT 1 UNION ALL SELECT (SELECT a FROM u WHERE a = k + 1) FROM c WHERE k IS NOT NULL) TABLE c;
--> k:int4
--> 1
--> 2
--> 3
--> NULL
WITH RECURSIVE c(k) AS (SELECT 1 UNION ALL SELECT generate_series(k + 1, 3) FROM c) TABLE c;
--> k:int4
--> 1
--> 2
--> 3
--> 3
WITH RECURSIVE c(k) AS (SELECT 1 UNION ALL SELECT a FROM u, LATERAL (SELECT * FROM c WHERE k + 1 = a) s) TABLE c;
--> k:int4
--> 1
--> 2
--> 3
WITH RECURSIVE c(k) AS (SELECT 1 UNION ALL SELECT a FROM c RIGHT JOIN u ON FALSE WHERE FALSE) TABLE c;
--> ERROR 42P19
WITH RECURSIVE c(k) AS (SELECT 1 UNION ALL (SELECT k + 1 FROM c INTERSECT SELECT a FROM u)) TABLE c;
--> k:int4
--> 1
--> 2
--> 3
WITH RECURSIVE c(k) AS (SELECT 1 UNION ALL (SELECT k + 1 FROM c WHERE k < 3 UNION ALL SELECT k + 1 FROM c WHERE k < 3)) TABLE c;
--> ERROR 42P19
WITH RECURSIVE c(k) AS (VALUES (1), (1) UNION VALUES (2) UNION SELECT k FROM c) TABLE c;
--> k:int4
--> 1
--> 2
WITH RECURSIVE c(k) AS (SELECT 1 UNION ALL SELECT count(*)::int FROM u, LATERAL (SELECT 1) z WHERE FALSE HAVING FALSE) TABLE c;
--> k:int4
--> 1
WITH RECURSIVE c(k, j) AS (SELECT 1, '{}'::jsonb UNION SELECT k + 1, j || jsonb_build_object(k, k) FROM c WHERE k < 3) TABLE c;
--> k:int4 | j:jsonb
--> 1 | {}
--> 2 | {"1": 1}
--> 3 | {"1": 1, "2": 2}

-- A subquery that has found its match stops the lateral join within it.
SELECT 1 IN (SELECT CASE WHEN b.g = 1 AND a.y = 1 THEN 1 END FROM (VALUES (o.x), (2)) a(y),
  LATERAL (SELECT g FROM generate_series(1, 5000 + a.y) g WHERE random() < 2) b) AS found FROM (VALUES (1)) o(x);
--> found:bool
--> t
