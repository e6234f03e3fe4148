CREATE TABLE t(a int, b text, c numeric, d float8, e date);
--> CREATE TABLE
INSERT INTO t VALUES (1, 'x', 1.0, 1.5, '2020-01-01'), (2, 'y', 2.50, NULL, '2020-01-05'), (2, NULL, NULL, -0.0, NULL), (NULL, 'x', 1.00, 'nan', '2021-03-01'), (5, 'zz', 7, 0, '2020-01-02');
--> INSERT 0 5
CREATE TABLE u(id int PRIMARY KEY, v varchar(10), w int[], j jsonb);
--> CREATE TABLE
INSERT INTO u VALUES (1, 'one', '{1,2}', '{"a":1}'), (2, 'two', '{}', '[1,2]'), (3, NULL, NULL, NULL);
--> INSERT 0 3
CREATE TABLE e(a int, b int);
--> CREATE TABLE

-- Scope and sharing.
WITH x AS (SELECT 1) SELECT * FROM x, x y;
--> ?column?:int4 | ?column?:int4
--> 1 | 1
WITH x(p) AS (SELECT 1, 2) SELECT * FROM x;
--> p:int4 | ?column?:int4
--> 1 | 2
WITH t AS (SELECT * FROM t WHERE a = 1) SELECT * FROM t;
--> a:int4 | b:text | c:numeric | d:float8 | e:date
--> 1 | x | 1.0 | 1.5 | 2020-01-01
WITH x AS (SELECT * FROM y), y AS (SELECT 1) SELECT * FROM x;
--> ERROR 42P01
WITH RECURSIVE x AS (SELECT * FROM y), y AS (SELECT 1) SELECT * FROM x;
--> ?column?:int4
--> 1
WITH x AS (SELECT random() r) SELECT count(DISTINCT r) FROM (TABLE x UNION ALL TABLE x) s;
--> count:int8
--> 1
WITH x AS (SELECT 1/0) SELECT 1;
--> ?column?:int4
--> 1
SELECT (WITH x AS MATERIALIZED (SELECT a) SELECT count(*) FROM x, x y WHERE x.a = y.a) FROM t;
--> count:int8
--> 0
--> 1
--> 1
--> 1
--> 1
WITH x AS (SELECT 1) (WITH y AS (SELECT 2) SELECT * FROM x, y);
--> ERROR 42601
WITH x AS (SELECT 1 a) SELECT * FROM x UNION ALL (WITH x AS (SELECT a + 1 FROM x) TABLE x);
--> a:int4
--> 1
--> 2

-- An endless recursion is read only as far as it is needed.
WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM r) SELECT * FROM r LIMIT 3;
--> n:int4
--> 1
--> 2
--> 3
WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM r) SELECT * FROM r WHERE n > 5 LIMIT 3;
--> n:int4
--> 6
--> 7
--> 8
WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM r) SELECT EXISTS(SELECT FROM r WHERE n = 10);
--> exists:bool
--> t
WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM r) SELECT * FROM r JOIN u ON id = n LIMIT 2;
--> n:int4 | id:int4 | v:varchar | w:_int4 | j:jsonb
--> 1 | 1 | one | {1,2} | {"a": 1}
--> 2 | 2 | two | {} | [1, 2]
WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM r), s AS (SELECT n*2 FROM r) SELECT * FROM s LIMIT 2;
--> ?column?:int4
--> 2
--> 4
SELECT * FROM (SELECT generate_series(1, 10000000000)) s LIMIT 2;
--> generate_series:int8
--> 1
--> 2
SELECT EXISTS(SELECT generate_series(1, 10000000000));
--> exists:bool
--> t

-- The types and forms of recursion.
WITH RECURSIVE r(n) AS (SELECT 1 UNION SELECT (n + 1)%3 FROM r) TABLE r;
--> n:int4
--> 0
--> 1
--> 2
WITH RECURSIVE r(n) AS (SELECT '1' UNION ALL SELECT n || 'x' FROM r WHERE length(n) < 3) TABLE r;
--> n:text
--> 1
--> 1x
--> 1xx
WITH RECURSIVE r(n) AS (SELECT '1' UNION ALL SELECT n + 1 FROM r WHERE n < 3) TABLE r;
--> ERROR 42883
WITH RECURSIVE r(n) AS (SELECT NULL UNION ALL SELECT 1 FROM r WHERE FALSE) TABLE r;
--> ERROR 42804
WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT n + 1.5 FROM r WHERE n < 3) TABLE r;
--> ERROR 42804
WITH RECURSIVE r(n) AS (SELECT 1.5 UNION ALL SELECT n::int + 1 FROM r WHERE n < 3) TABLE r;
--> n:numeric
--> 1.5
--> 3
WITH RECURSIVE r(n) AS (SELECT v FROM u UNION ALL SELECT n || 'x' FROM r WHERE length(n) < 4) TABLE r;
--> ERROR 42804
WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT 2 UNION ALL SELECT n + 2 FROM r WHERE n < 4) TABLE r;
--> n:int4
--> 1
--> 2
--> 3
--> 4
--> 5
WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL (SELECT n + 1 FROM r WHERE n < 4 UNION ALL SELECT 9 WHERE FALSE)) TABLE r;
--> n:int4
--> 1
--> 2
--> 3
--> 4
WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL (WITH q AS (SELECT * FROM r) SELECT n + 1 FROM q WHERE n < 3 UNION ALL SELECT n + 2 FROM q WHERE n < 3)) TABLE r;
--> n:int4
--> 1
--> 2
--> 3
--> 3
--> 4
WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM r LEFT JOIN u ON id = n WHERE n < 3) TABLE r;
--> n:int4
--> 1
--> 2
--> 3
WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM u LEFT JOIN r ON id = n WHERE n < 3) TABLE r;
--> ERROR 42P19
WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT max(n) FROM r) TABLE r;
--> ERROR 42P19
WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT DISTINCT n + 1 FROM r, u WHERE n < 3) TABLE r;
--> n:int4
--> 1
--> 2
--> 3
WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT (n + row_number() OVER (ORDER BY id))::int FROM r, u WHERE n < 3) TABLE r;
--> n:int4
--> 1
--> 2
--> 3
--> 3
--> 4
--> 4
--> 5
WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL (SELECT n + 1 FROM r, u WHERE n < 5 ORDER BY id LIMIT 1)) TABLE r;
--> n:int4
--> 1
--> 2
--> 3
--> 4
--> 5
WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM r WHERE n < 3 GROUP BY n) TABLE r;
--> n:int4
--> 1
--> 2
--> 3
WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT (m + 1) FROM (SELECT max(n) m FROM r) s WHERE m < 3) TABLE r;
--> ERROR 42P19
WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM r, LATERAL (SELECT count(*) FROM u WHERE id > n) s WHERE count > 0) TABLE r;
--> n:int4
--> 1
--> 2
--> 3
WITH RECURSIVE r(n) AS (SELECT 1 INTERSECT SELECT n FROM r) TABLE r;
--> ERROR 42P19
WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT n FROM r ORDER BY 1) TABLE r;
--> ERROR 0A000
WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL (SELECT n + 1 FROM r WHERE n < 3 EXCEPT SELECT 9)) TABLE r;
--> n:int4
--> 1
--> 2
--> 3
WITH RECURSIVE r(n, p) AS (SELECT 1, ARRAY[1] UNION ALL SELECT id, p || id FROM r JOIN u ON id <> ALL(p)) SELECT * FROM r ORDER BY p;
--> n:int4 | p:_int4
--> 1 | {1}
--> 2 | {1,2}
--> 3 | {1,2,3}
--> 3 | {1,3}
--> 2 | {1,3,2}
WITH RECURSIVE r(n, p) AS (SELECT 1, ARRAY[ROW(1, 2)] UNION ALL SELECT id, p || ROW(id, n) FROM r JOIN u ON id > n) SELECT * FROM r ORDER BY p;
--> n:int4 | p:_record
--> 1 | {"(1,2)"}
--> 2 | {"(1,2)","(2,1)"}
--> 3 | {"(1,2)","(2,1)","(3,2)"}
--> 3 | {"(1,2)","(3,1)"}
WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT n%3 + 1 FROM r) CYCLE n SET c USING p TABLE r;
--> n:int4 | c:bool | p:_record
--> 1 | f | {(1)}
--> 1 | t | {(1),(2),(3),(1)}
--> 2 | f | {(1),(2)}
--> 3 | f | {(1),(2),(3)}
WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT id FROM r JOIN u ON id > n) SEARCH DEPTH FIRST BY n SET s SELECT * FROM r ORDER BY s;
--> n:int4 | s:_record
--> 1 | {(1)}
--> 2 | {(1),(2)}
--> 3 | {(1),(2),(3)}
--> 3 | {(1),(3)}
WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT id FROM r JOIN u ON id > n) SEARCH BREADTH FIRST BY n SET s CYCLE n SET c TO 'y' DEFAULT 'n' USING p SELECT * FROM r ORDER BY s, p;
--> n:int4 | s:record | c:text | p:_record
--> 1 | (0,1) | n | {(1)}
--> 2 | (1,2) | n | {(1),(2)}
--> 3 | (1,3) | n | {(1),(3)}
--> 3 | (2,3) | n | {(1),(2),(3)}
SELECT a, (WITH RECURSIVE r(n) AS (SELECT a UNION ALL SELECT n + 1 FROM r WHERE n < 4) SELECT sum(n) FROM r) FROM t;
--> a:int4 | sum:int8
--> 1 | 10
--> 2 | 9
--> 2 | 9
--> 5 | 5
--> NULL | NULL
CREATE RECURSIVE VIEW rv(n) AS SELECT 1 UNION ALL SELECT n + 1 FROM rv WHERE n < 3;
--> CREATE VIEW
TABLE rv;
--> n:int4
--> 1
--> 2
--> 3
