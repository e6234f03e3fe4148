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

-- A subquery's order is kept where PostgreSQL's users count on it.
SELECT ARRAY(SELECT v FROM u ORDER BY a DESC), ARRAY(SELECT DISTINCT b FROM t ORDER BY 1), ARRAY(SELECT a FROM u ORDER BY -a LIMIT 2), ARRAY(VALUES (2), (1)), ARRAY(SELECT 1 UNION SELECT 2 ORDER BY 1 DESC);
--> array:_varchar | array:_text | array:_int4 | array:_int4 | array:_int4
--> {NULL,"y ",x} | {x,y,zz,NULL} | {3,2} | {2,1} | {2,1}
SELECT ARRAY(SELECT a FROM (SELECT a FROM u ORDER BY a DESC) s), ARRAY(SELECT generate_series(3, 1, -1));
--> array:_int4 | array:_int4
--> {3,2,1} | {3,2,1}
SELECT ARRAY(SELECT u.a FROM u WHERE u.a <= t.a ORDER BY v DESC), ARRAY(SELECT unnest(ARRAY[t.a, 1, 7])), (SELECT string_agg(x::text, ',') FROM unnest(ARRAY[3, t.a, 1]) x) FROM t;
--> array:_int4 | array:_int4 | string_agg:text
--> {1} | {1,1,7} | 3,1,1
--> {2,1} | {2,1,7} | 3,2,1
--> {2,1} | {2,1,7} | 3,2,1
--> {3,2,1} | {5,1,7} | 3,5,1
--> {} | {NULL,1,7} | 3,1
SELECT (SELECT array_agg(a) FROM (SELECT a FROM u WHERE u.a <> t.a ORDER BY a DESC) s) FROM t;
--> array_agg:_int4
--> NULL
--> {3,1}
--> {3,1}
--> {3,2,1}
--> {3,2}
SELECT (SELECT array_agg(a) FROM (SELECT a FROM u WHERE u.a <> t.a ORDER BY a DESC LIMIT 2) s) FROM t;
--> array_agg:_int4
--> NULL
--> {3,1}
--> {3,1}
--> {3,2}
--> {3,2}
SELECT (SELECT array_agg(x) FROM (VALUES (t.a), (0), (9)) v(x)), ARRAY(SELECT 5 UNION ALL SELECT t.a UNION ALL SELECT 0) FROM t;
--> array_agg:_int4 | array:_int4
--> {1,0,9} | {5,1,0}
--> {2,0,9} | {5,2,0}
--> {2,0,9} | {5,2,0}
--> {5,0,9} | {5,5,0}
--> {NULL,0,9} | {5,NULL,0}
SELECT t.a, s.* FROM t, LATERAL (SELECT a, row_number() OVER () FROM (SELECT a FROM u WHERE u.a <> t.a ORDER BY a DESC) z) s;
--> a:int4 | a:int4 | row_number:int8
--> 1 | 2 | 2
--> 1 | 3 | 1
--> 2 | 1 | 2
--> 2 | 1 | 2
--> 2 | 3 | 1
--> 2 | 3 | 1
--> 5 | 1 | 3
--> 5 | 2 | 2
--> 5 | 3 | 1
SELECT (SELECT a FROM (SELECT a FROM u WHERE a >= t.a ORDER BY a DESC) s LIMIT 1) FROM t;
--> a:int4
--> 3
--> 3
--> 3
--> NULL
--> NULL
SELECT (SELECT a FROM (SELECT a FROM u ORDER BY a DESC) s WHERE a < t.a LIMIT 1) FROM t;
--> a:int4
--> 1
--> 1
--> 3
--> NULL
--> NULL
WITH c AS (SELECT a FROM u ORDER BY a DESC) SELECT array_agg(a), (SELECT a FROM c LIMIT 1) FROM c;
--> array_agg:_int4 | a:int4
--> {3,2,1} | 3
SELECT array_agg(a) FROM (SELECT DISTINCT a FROM t ORDER BY a DESC) s;
--> array_agg:_int4
--> {NULL,5,2,1}
SELECT json_agg(s) FROM (SELECT a, count(*) FROM t GROUP BY a ORDER BY 2 DESC, 1) s;
--> json_agg:json
--> [{"a":2,"count":2}, \n {"a":1,"count":1}, \n {"a":5,"count":1}, \n {"a":null,"count":1}]
SELECT array_agg(a) FROM (SELECT a, (SELECT v FROM u WHERE u.a = t.a) FROM t ORDER BY a DESC) s WHERE v IS NOT NULL;
--> array_agg:_int4
--> {2,2,1}
SELECT array_agg(a) FROM (SELECT a FROM t ORDER BY a DESC) s WHERE a IN (SELECT a FROM u);
--> array_agg:_int4
--> {2,2,1}
SELECT array_agg(a) FROM (SELECT a FROM u ORDER BY a DESC) s WHERE EXISTS (SELECT FROM t, generate_series(1, 100) WHERE t.a = s.a);
--> array_agg:_int4
--> {2,1}
SELECT array_agg(x) FROM (SELECT a FROM u ORDER BY a DESC) s, generate_series(1, a) x;
--> array_agg:_int4
--> {1,2,3,1,2,1}
SELECT a FROM (SELECT a FROM u ORDER BY a DESC) s LIMIT 1;
--> a:int4
--> 3
SELECT a FROM (SELECT a FROM u ORDER BY a DESC) s WHERE a NOT IN (SELECT 9) LIMIT 1;
--> a:int4
--> 3
SELECT DISTINCT ON (b) b, a FROM (SELECT * FROM t ORDER BY a DESC NULLS LAST) s;
--> b:text | a:int4
--> NULL | 2
--> x | 1
--> y | 2
--> zz | 5
SELECT a, sum(a) OVER (PARTITION BY b ROWS UNBOUNDED PRECEDING) FROM (SELECT * FROM t ORDER BY a DESC) s;
--> a:int4 | sum:int8
--> 1 | 1
--> 2 | 2
--> 2 | 2
--> 5 | 5
--> NULL | NULL
SELECT * FROM (SELECT a FROM u ORDER BY a DESC) s UNION ALL (SELECT a FROM u ORDER BY a) LIMIT 4;
--> a:int4
--> 1
--> 1
--> 2
--> 3
SELECT a, count(*) OVER (ORDER BY a) FROM u LIMIT 1;
--> a:int4 | count:int8
--> 1 | 1
SELECT a, row_number() OVER (ORDER BY a DESC) FROM u LIMIT 1;
--> a:int4 | row_number:int8
--> 3 | 1

-- How often a volatile function runs.
SELECT x, count(*) FROM (SELECT random() < 2 x FROM t) s GROUP BY x;
--> x:bool | count:int8
--> t | 5
SELECT count(DISTINCT r) FROM (SELECT (SELECT random()) r FROM t) s;
--> count:int8
--> 1
SELECT count(DISTINCT r) FROM (SELECT (SELECT random() + t.a*0) r FROM t) s;
--> count:int8
--> 4
SELECT count(DISTINCT r) FROM t, LATERAL (SELECT random() r) s;
--> count:int8
--> 1
SELECT count(DISTINCT r) FROM t, random() r;
--> count:int8
--> 1
SELECT count(*) FROM (SELECT random() r FROM t) s WHERE r <> r;
--> count:int8
--> 0
SELECT count(*) FROM (SELECT FROM t ORDER BY random()) s;
--> count:int8
--> 5
SELECT count(*) FROM (SELECT DISTINCT random() FROM t) s;
--> count:int8
--> 5
SELECT count(*) FROM (SELECT random() FROM t GROUP BY random()) s;
--> count:int8
--> 5
