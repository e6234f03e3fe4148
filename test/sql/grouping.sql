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

-- Keys by expression, position and name.
SELECT a FROM t GROUP BY a HAVING count(*) > 1 ORDER BY count(*), 1;
--> a:int4
--> 2
SELECT a + 1 FROM t GROUP BY a + 1 ORDER BY a + 1;
--> ?column?:int4
--> 2
--> 3
--> 6
--> NULL
SELECT 1 + a FROM t GROUP BY a + 1;
--> ERROR 42803
SELECT t.* FROM t GROUP BY 1, 2, 3, 4, 5 ORDER BY 1, 2;
--> a:int4 | b:text | c:numeric | d:float8 | e:date
--> 1 | x | 1.0 | 1.5 | 2020-01-01
--> 2 | y | 2.50 | NULL | 2020-01-05
--> 2 | NULL | NULL | 0 | NULL
--> 5 | zz | 7 | 0 | 2020-01-02
--> NULL | x | 1.00 | NaN | 2021-03-01
SELECT t FROM t GROUP BY t ORDER BY 1;
--> t:record
--> (1,x,1.0,1.5,2020-01-01)
--> (2,y,2.50,,2020-01-05)
--> (2,,,0,)
--> (5,zz,7,0,2020-01-02)
--> (,x,1.00,NaN,2021-03-01)
SELECT t.a FROM t GROUP BY t;
--> ERROR 42803
SELECT u.*, count(*) FROM u JOIN t ON a = id GROUP BY u.id ORDER BY 1;
--> id:int4 | v:varchar | w:_int4 | j:jsonb | count:int8
--> 1 | one | {1,2} | {"a": 1} | 1
--> 2 | two | {} | [1, 2] | 2
SELECT u FROM u GROUP BY id ORDER BY id;
--> u:record
--> (1,one,"{1,2}","{""a"": 1}")
--> (2,two,{},"[1, 2]")
--> (3,,,)
SELECT v FROM (SELECT * FROM u) s GROUP BY id;
--> ERROR 42803
SELECT a AS b FROM t GROUP BY b;
--> ERROR 42803
SELECT a AS q FROM t GROUP BY q ORDER BY q;
--> q:int4
--> 1
--> 2
--> 5
--> NULL
SELECT a AS q FROM t GROUP BY q + 1;
--> ERROR 42703
SELECT a AS q FROM t ORDER BY q + 1;
--> ERROR 42703
SELECT sum(a) FROM t ORDER BY a;
--> ERROR 42803
SELECT sum(a) s FROM t GROUP BY s;
--> ERROR 42803
SELECT 1 FROM t HAVING TRUE;
--> ?column?:int4
--> 1
SELECT 1 FROM e HAVING count(*) = 0;
--> ?column?:int4
--> 1

-- Grouping sets. Two targets that are written alike are two keys.
SELECT 1 FROM e GROUP BY ();
--> ?column?:int4
--> 1
SELECT 1 FROM e GROUP BY (), ();
--> ?column?:int4
--> 1
SELECT 1 FROM e GROUP BY GROUPING SETS ((), ());
--> ?column?:int4
--> 1
--> 1
SELECT 1 FROM e GROUP BY 1;
--> ?column?:int4
SELECT 'a' FROM e GROUP BY ROLLUP(1);
--> ?column?:text
--> NULL
SELECT 'a', 1 FROM t GROUP BY ROLLUP(1), 2;
--> ?column?:text | ?column?:int4
--> NULL | 1
--> a | 1
SELECT a, a FROM t GROUP BY 1, ROLLUP(2);
--> a:int4 | a:int4
--> 1 | 1
--> 1 | NULL
--> 2 | 2
--> 2 | NULL
--> 5 | 5
--> 5 | NULL
--> NULL | NULL
--> NULL | NULL
SELECT a x, a y FROM t GROUP BY GROUPING SETS (x, y);
--> x:int4 | y:int4
--> 1 | NULL
--> 2 | NULL
--> 5 | NULL
--> NULL | 1
--> NULL | 2
--> NULL | 5
--> NULL | NULL
--> NULL | NULL
SELECT a x, a y, GROUPING(a) FROM t GROUP BY CUBE(x, y);
--> x:int4 | y:int4 | grouping:int4
--> 1 | 1 | 0
--> 1 | NULL | 0
--> 2 | 2 | 0
--> 2 | NULL | 0
--> 5 | 5 | 0
--> 5 | NULL | 0
--> NULL | 1 | 1
--> NULL | 2 | 1
--> NULL | 5 | 1
--> NULL | NULL | 0
--> NULL | NULL | 0
--> NULL | NULL | 1
--> NULL | NULL | 1
SELECT a, a + 1 FROM t GROUP BY ROLLUP(a, a + 1);
--> a:int4 | ?column?:int4
--> 1 | 2
--> 1 | NULL
--> 2 | 3
--> 2 | NULL
--> 5 | 6
--> 5 | NULL
--> NULL | NULL
--> NULL | NULL
--> NULL | NULL
SELECT a + 1 FROM t GROUP BY GROUPING SETS((a), (a + 1));
--> ?column?:int4
--> 2
--> 3
--> 6
--> NULL
--> NULL
--> NULL
--> NULL
--> NULL
SELECT coalesce(a, -1), count(*) FROM t GROUP BY ROLLUP(coalesce(a, -1));
--> coalesce:int4 | count:int8
--> -1 | 1
--> 1 | 1
--> 2 | 2
--> 5 | 1
--> NULL | 5
SELECT a, b, GROUPING(a, b), GROUPING(b, a), sum(c), rank() OVER (PARTITION BY GROUPING(a) ORDER BY sum(c)) FROM t GROUP BY CUBE(a, b);
--> a:int4 | b:text | grouping:int4 | grouping:int4 | sum:numeric | rank:int8
--> 1 | NULL | 1 | 2 | 1.0 | 1
--> 1 | x | 0 | 0 | 1.0 | 1
--> 2 | NULL | 0 | 0 | NULL | 9
--> 2 | NULL | 1 | 2 | 2.50 | 5
--> 2 | y | 0 | 0 | 2.50 | 5
--> 5 | NULL | 1 | 2 | 7 | 7
--> 5 | zz | 0 | 0 | 7 | 7
--> NULL | NULL | 1 | 2 | 1.00 | 1
--> NULL | NULL | 2 | 1 | NULL | 5
--> NULL | NULL | 3 | 3 | 11.50 | 4
--> NULL | x | 0 | 0 | 1.00 | 1
--> NULL | x | 2 | 1 | 2.00 | 1
--> NULL | y | 2 | 1 | 2.50 | 2
--> NULL | zz | 2 | 1 | 7 | 3
SELECT a, (SELECT GROUPING(a)) FROM t GROUP BY ROLLUP(a);
--> a:int4 | grouping:int4
--> 1 | 0
--> 2 | 0
--> 5 | 0
--> NULL | 0
--> NULL | 1
SELECT a, (SELECT count(*) FROM u WHERE id = a) FROM t GROUP BY ROLLUP(a);
--> a:int4 | count:int8
--> 1 | 1
--> 2 | 1
--> 5 | 0
--> NULL | 0
--> NULL | 0
SELECT a FROM t GROUP BY DISTINCT ROLLUP(a), ROLLUP(a);
--> a:int4
--> 1
--> 2
--> 5
--> NULL
--> NULL
SELECT a, b FROM t GROUP BY GROUPING SETS (a, ROLLUP(b), CUBE((a, b)), ()) HAVING GROUPING(a) = 0 OR b IS NULL;
--> a:int4 | b:text
--> 1 | NULL
--> 1 | x
--> 2 | NULL
--> 2 | NULL
--> 2 | y
--> 5 | NULL
--> 5 | zz
--> NULL | NULL
--> NULL | NULL
--> NULL | NULL
--> NULL | NULL
--> NULL | NULL
--> NULL | x
SELECT GROUPING(a) FROM t;
--> ERROR 42803
SELECT GROUPING(a) FROM t GROUP BY a;
--> grouping:int4
--> 0
--> 0
--> 0
--> 0
SELECT * FROM t WHERE GROUPING(a) = 1;
--> ERROR 42803
