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

-- Rows without columns.
SELECT FROM t;
--> SELECT 5
SELECT DISTINCT FROM t;
--> ERROR 42601
SELECT FROM t UNION SELECT FROM t;
--> SELECT 1
SELECT FROM t INTERSECT SELECT FROM e;
--> SELECT 0
SELECT FROM t EXCEPT ALL SELECT FROM u;
--> SELECT 2
SELECT FROM t INTERSECT ALL SELECT FROM u;
--> SELECT 3
SELECT FROM t EXCEPT SELECT FROM e;
--> SELECT 1
SELECT count(*) FROM (SELECT FROM t) x;
--> count:int8
--> 5
SELECT x FROM (SELECT) x;
--> x:record
--> ()
SELECT * FROM (SELECT 1) , (SELECT 2);
--> ?column?:int4 | ?column?:int4
--> 1 | 2
SELECT (SELECT FROM t LIMIT 1);
--> ERROR 42601
SELECT EXISTS(SELECT FROM t);
--> exists:bool
--> t
CREATE TABLE z();
--> CREATE TABLE
INSERT INTO z DEFAULT VALUES;
--> INSERT 0 1
INSERT INTO z SELECT FROM t;
--> INSERT 0 5
SELECT * FROM z;
--> SELECT 6
SELECT count(*) FROM z;
--> count:int8
--> 6
SELECT z FROM z;
--> z:record
--> ()
--> ()
--> ()
--> ()
--> ()
--> ()
DELETE FROM z;
--> DELETE 6

-- DISTINCT ON. A set that is not sorted by is expanded afterwards.
SELECT DISTINCT ON (a) a, b FROM t ORDER BY a, b DESC;
--> a:int4 | b:text
--> 1 | x
--> 2 | NULL
--> 5 | zz
--> NULL | x
SELECT DISTINCT ON (a + 1) b FROM t ORDER BY a + 1, b;
--> b:text
--> x
--> y
--> zz
--> x
SELECT DISTINCT ON (1) a, count(*) OVER (PARTITION BY a) FROM t ORDER BY 1;
--> a:int4 | count:int8
--> 1 | 1
--> 2 | 2
--> 5 | 1
--> NULL | 1
SELECT DISTINCT ON (count(*)) count(*), b FROM t GROUP BY b ORDER BY 1, 2;
--> count:int8 | b:text
--> 1 | y
--> 2 | x
SELECT DISTINCT ON (a) a, generate_series(1, 2) FROM t ORDER BY a;
--> a:int4 | generate_series:int4
--> 1 | 1
--> 1 | 2
--> 2 | 1
--> 2 | 2
--> 5 | 1
--> 5 | 2
--> NULL | 1
--> NULL | 2
SELECT DISTINCT ON (a) a, generate_series(1, 2) g FROM t ORDER BY a, g DESC;
--> a:int4 | g:int4
--> 1 | 2
--> 2 | 2
--> 5 | 2
--> NULL | 2
SELECT DISTINCT ON (g) a, generate_series(1, 2) g FROM t ORDER BY g, a;
--> a:int4 | g:int4
--> 1 | 1
--> 1 | 2
SELECT DISTINCT ON (a) a, generate_series(1, 2) g FROM t ORDER BY a LIMIT 3;
--> a:int4 | g:int4
--> 1 | 1
--> 1 | 2
--> 2 | 1
SELECT DISTINCT ON (a, b) a, b FROM t ORDER BY b, a;
--> a:int4 | b:text
--> 1 | x
--> NULL | x
--> 2 | y
--> 5 | zz
--> 2 | NULL
SELECT DISTINCT ON (a, b) a, b FROM t ORDER BY a, c, b;
--> ERROR 42P10
SELECT DISTINCT ON (a) a FROM t ORDER BY a DESC NULLS LAST OFFSET 1;
--> a:int4
--> 2
--> 1
--> NULL
SELECT DISTINCT ON (NULL::int) 1 FROM t;
--> ?column?:int4
--> 1

-- ORDER BY and LIMIT.
SELECT * FROM t ORDER BY a USING > , b USING < ;
--> a:int4 | b:text | c:numeric | d:float8 | e:date
--> NULL | x | 1.00 | NaN | 2021-03-01
--> 5 | zz | 7 | 0 | 2020-01-02
--> 2 | y | 2.50 | NULL | 2020-01-05
--> 2 | NULL | NULL | 0 | NULL
--> 1 | x | 1.0 | 1.5 | 2020-01-01
SELECT a FROM t ORDER BY a FETCH FIRST 2 ROWS WITH TIES;
--> a:int4
--> 1
--> 2
--> 2
SELECT a FROM t ORDER BY a OFFSET 1 ROW FETCH NEXT ROW WITH TIES;
--> a:int4
--> 2
--> 2
SELECT a FROM t ORDER BY a OFFSET 2 FETCH FIRST 0 ROWS WITH TIES;
--> a:int4
SELECT a FROM t ORDER BY a LIMIT ALL OFFSET NULL;
--> a:int4
--> 1
--> 2
--> 2
--> 5
--> NULL
SELECT a FROM t ORDER BY a LIMIT 1.6;
--> a:int4
--> 1
--> 2
SELECT a FROM t ORDER BY a LIMIT '2';
--> a:int4
--> 1
--> 2
SELECT a FROM t ORDER BY a LIMIT -1;
--> ERROR 2201W
SELECT a FROM e ORDER BY a OFFSET -1;
--> ERROR 2201X
SELECT a FROM t ORDER BY a LIMIT (SELECT count(*) FROM u) OFFSET (SELECT 1);
--> a:int4
--> 2
--> 2
--> 5
SELECT a FROM t LIMIT a;
--> ERROR 42P10
SELECT a FROM t LIMIT sum(1);
--> ERROR 42803
SELECT a FROM t ORDER BY a LIMIT 9223372036854775807 OFFSET 9223372036854775807;
--> a:int4
SELECT a FROM t ORDER BY a LIMIT 'x';
--> ERROR 22P02
SELECT a FROM t ORDER BY a LIMIT TRUE;
--> ERROR 42804
SELECT a FROM t ORDER BY NULL;
--> ERROR 42601
SELECT a FROM t ORDER BY 'a';
--> ERROR 42601
SELECT a FROM t ORDER BY 1.5;
--> ERROR 42601
SELECT a FROM t ORDER BY -1;
--> ERROR 42P10
SELECT a FROM t ORDER BY (1);
--> a:int4
--> 1
--> 2
--> 2
--> 5
--> NULL
SELECT a FROM t ORDER BY + 1, a;
--> a:int4
--> 1
--> 2
--> 2
--> 5
--> NULL
SELECT a FROM t ORDER BY TRUE;
--> ERROR 42601
SELECT a FROM t ORDER BY 1::int, a;
--> a:int4
--> 1
--> 2
--> 2
--> 5
--> NULL
SELECT a x, b x FROM t ORDER BY x;
--> ERROR 42702
SELECT a, a FROM t ORDER BY a;
--> a:int4 | a:int4
--> 1 | 1
--> 2 | 2
--> 2 | 2
--> 5 | 5
--> NULL | NULL
SELECT b a FROM t ORDER BY t.a, a;
--> a:text
--> x
--> y
--> NULL
--> zz
--> x
SELECT a FROM t ORDER BY a COLLATE "C";
--> ERROR 42804
SELECT b FROM t ORDER BY b COLLATE "C" DESC;
--> b:text
--> NULL
--> zz
--> y
--> x
--> x

-- Locks and samples.
SELECT * FROM t FOR UPDATE;
--> a:int4 | b:text | c:numeric | d:float8 | e:date
--> 1 | x | 1.0 | 1.5 | 2020-01-01
--> 2 | NULL | NULL | 0 | NULL
--> 2 | y | 2.50 | NULL | 2020-01-05
--> 5 | zz | 7 | 0 | 2020-01-02
--> NULL | x | 1.00 | NaN | 2021-03-01
SELECT * FROM t FOR SHARE OF t NOWAIT;
--> a:int4 | b:text | c:numeric | d:float8 | e:date
--> 1 | x | 1.0 | 1.5 | 2020-01-01
--> 2 | NULL | NULL | 0 | NULL
--> 2 | y | 2.50 | NULL | 2020-01-05
--> 5 | zz | 7 | 0 | 2020-01-02
--> NULL | x | 1.00 | NaN | 2021-03-01
SELECT count(*) FROM t FOR UPDATE;
--> ERROR 0A000
SELECT * FROM t LEFT JOIN u ON a = id FOR UPDATE OF t skip locked;
--> a:int4 | b:text | c:numeric | d:float8 | e:date | id:int4 | v:varchar | w:_int4 | j:jsonb
--> 1 | x | 1.0 | 1.5 | 2020-01-01 | 1 | one | {1,2} | {"a": 1}
--> 2 | NULL | NULL | 0 | NULL | 2 | two | {} | [1, 2]
--> 2 | y | 2.50 | NULL | 2020-01-05 | 2 | two | {} | [1, 2]
--> 5 | zz | 7 | 0 | 2020-01-02 | NULL | NULL | NULL | NULL
--> NULL | x | 1.00 | NaN | 2021-03-01 | NULL | NULL | NULL | NULL
SELECT count(*) FROM t TABLESAMPLE system(100);
--> count:int8
--> 5
SELECT count(*) FROM t x TABLESAMPLE bernoulli(0) REPEATABLE(1);
--> count:int8
--> 0
SELECT count(*) FROM t TABLESAMPLE bernoulli(101);
--> ERROR 2202H
SELECT p, (SELECT count(*) FROM t TABLESAMPLE bernoulli(p)) FROM (VALUES (0), (100)) v(p);
--> p:int4 | count:int8
--> 0 | 0
--> 100 | 5
SELECT * FROM (VALUES (0), (100)) v(p), LATERAL (SELECT count(*) FROM t TABLESAMPLE system(p)) s;
--> p:int4 | count:int8
--> 0 | 0
--> 100 | 5
