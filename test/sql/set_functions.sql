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

-- Sets in the select list.
SELECT DISTINCT a, generate_series(1, 2) FROM t;
--> a:int4 | generate_series:int4
--> 1 | 1
--> 1 | 2
--> 2 | 1
--> 2 | 2
--> 5 | 1
--> 5 | 2
--> NULL | 1
--> NULL | 2
SELECT a, generate_series(1, 2) FROM t ORDER BY a LIMIT 3;
--> a:int4 | generate_series:int4
--> 1 | 1
--> 1 | 2
--> 2 | 1
SELECT a, generate_series(1, 2), (SELECT 1) FROM t ORDER BY a;
--> a:int4 | generate_series:int4 | ?column?:int4
--> 1 | 1 | 1
--> 1 | 2 | 1
--> 2 | 1 | 1
--> 2 | 2 | 1
--> 2 | 1 | 1
--> 2 | 2 | 1
--> 5 | 1 | 1
--> 5 | 2 | 1
--> NULL | 1 | 1
--> NULL | 2 | 1
SELECT a, generate_series(1, 2) FROM t ORDER BY 1, generate_series(1, 2) DESC;
--> a:int4 | generate_series:int4
--> 1 | 2
--> 1 | 1
--> 2 | 2
--> 2 | 2
--> 2 | 1
--> 2 | 1
--> 5 | 2
--> 5 | 1
--> NULL | 2
--> NULL | 1
SELECT a FROM t ORDER BY generate_series(1, 2), a;
--> a:int4
--> 1
--> 2
--> 2
--> 5
--> NULL
--> 1
--> 2
--> 2
--> 5
--> NULL
SELECT a, count(*), unnest('{1,1,3}'::int[]) FROM t GROUP BY a;
--> a:int4 | count:int8 | unnest:int4
--> 1 | 1 | 1
--> 1 | 1 | 1
--> 1 | 1 | 3
--> 2 | 2 | 1
--> 2 | 2 | 1
--> 2 | 2 | 3
--> 5 | 1 | 1
--> 5 | 1 | 1
--> 5 | 1 | 3
--> NULL | 1 | 1
--> NULL | 1 | 1
--> NULL | 1 | 3
SELECT a, count(*), unnest('{1,1,3}'::int[]) FROM t GROUP BY a, 3;
--> a:int4 | count:int8 | unnest:int4
--> 1 | 1 | 3
--> 1 | 2 | 1
--> 2 | 2 | 3
--> 2 | 4 | 1
--> 5 | 1 | 3
--> 5 | 2 | 1
--> NULL | 1 | 3
--> NULL | 2 | 1
SELECT a, count(*) FROM t GROUP BY a, unnest('{1,1,3}'::int[]);
--> a:int4 | count:int8
--> 1 | 1
--> 1 | 2
--> 2 | 2
--> 2 | 4
--> 5 | 1
--> 5 | 2
--> NULL | 1
--> NULL | 2
SELECT a, count(*), generate_series(1, 2) g FROM t GROUP BY CUBE(a, g);
--> a:int4 | count:int8 | g:int4
--> 1 | 1 | 1
--> 1 | 1 | 2
--> 1 | 2 | NULL
--> 2 | 2 | 1
--> 2 | 2 | 2
--> 2 | 4 | NULL
--> 5 | 1 | 1
--> 5 | 1 | 2
--> 5 | 2 | NULL
--> NULL | 1 | 1
--> NULL | 1 | 2
--> NULL | 10 | NULL
--> NULL | 2 | NULL
--> NULL | 5 | 1
--> NULL | 5 | 2
SELECT a, row_number() OVER (ORDER BY a), generate_series(1, 2) FROM t WHERE a <> 2;
--> a:int4 | row_number:int8 | generate_series:int4
--> 1 | 1 | 1
--> 1 | 1 | 2
--> 5 | 2 | 1
--> 5 | 2 | 2
SELECT min(a) OVER (PARTITION BY generate_series(1, 2)) FROM t;
--> min:int4
--> 1
--> 1
--> 1
--> 1
--> 1
--> 1
--> 1
--> 1
--> 1
--> 1
SELECT generate_series(1, generate_series(1, 3)), generate_series(2, 3);
--> generate_series:int4 | generate_series:int4
--> 1 | 2
--> 1 | 3
--> 1 | NULL
--> 2 | 3
--> 2 | NULL
--> 3 | NULL
SELECT generate_series(1, 3) + 1, unnest(ARRAY['a']) || 'b';
--> ?column?:int4 | ?column?:text
--> 2 | ab
--> 3 | NULL
--> 4 | NULL
SELECT generate_series(1, 3) IS NULL, -generate_series(1, 2), generate_series(1, 2) IN (1, 5);
--> ?column?:bool | ?column?:int4 | ?column?:bool
--> f | -1 | t
--> f | -2 | f
--> f | NULL | NULL
SELECT nullif(generate_series(1, 3), 2), greatest(generate_series(1, 3), 2);
--> nullif:int4 | greatest:int4
--> 1 | 2
--> 3 | 3
--> NULL | 2
SELECT (jsonb_each(j)).* FROM u WHERE id = 1;
--> key:text | value:jsonb
--> a | 1
SELECT (jsonb_each(j)).key, jsonb_each(j) FROM u WHERE id = 1;
--> key:text | jsonb_each:record
--> a | (a,1)
SELECT (SELECT generate_series(1, 3) LIMIT 1 OFFSET a) FROM t;
--> generate_series:int4
--> 1
--> 2
--> 3
--> 3
--> NULL
SELECT (SELECT generate_series(1, 3) ORDER BY 1 DESC LIMIT 1 OFFSET a) FROM t;
--> generate_series:int4
--> 1
--> 1
--> 2
--> 3
--> NULL
SELECT 1 LIMIT generate_series(1, 3);
--> ERROR 0A000
VALUES (generate_series(1, 2));
--> ERROR 0A000
SELECT * FROM generate_series(1, generate_series(1, 2));
--> ERROR 0A000
SELECT * FROM t WHERE generate_series(1, 2) = 1;
--> ERROR 0A000
SELECT CASE WHEN TRUE THEN generate_series(1, 2) END;
--> ERROR 0A000

-- Functions in FROM.
SELECT * FROM ROWS FROM (generate_series(1, 2), unnest(ARRAY['a', 'b', 'c']), jsonb_each('{"a":1}')) WITH ORDINALITY;
--> generate_series:int4 | unnest:text | key:text | value:jsonb | ordinality:int8
--> 1 | a | a | 1 | 1
--> 2 | b | NULL | NULL | 2
--> NULL | c | NULL | NULL | 3
SELECT * FROM unnest(ARRAY[1, 2], ARRAY['a']) WITH ORDINALITY x(p, q);
--> p:int4 | q:text | ordinality:int8
--> 1 | a | 1
--> 2 | NULL | 2
SELECT * FROM u, unnest(w) x;
--> id:int4 | v:varchar | w:_int4 | j:jsonb | x:int4
--> 1 | one | {1,2} | {"a": 1} | 1
--> 1 | one | {1,2} | {"a": 1} | 2
SELECT id, x FROM u LEFT JOIN unnest(w) x ON TRUE;
--> id:int4 | x:int4
--> 1 | 1
--> 1 | 2
--> 2 | NULL
--> 3 | NULL
SELECT id, x FROM u LEFT JOIN LATERAL unnest(w) WITH ORDINALITY x ON x.x > 1;
--> id:int4 | x:int4
--> 1 | 2
--> 2 | NULL
--> 3 | NULL
SELECT * FROM u RIGHT JOIN unnest(w) x ON TRUE;
--> ERROR 42P10
SELECT * FROM abs(-1), lower('A') l, coalesce(1, 2), CAST(1 AS text), nullif(1, 2), greatest(1, 2);
--> abs:int4 | l:text | coalesce:int4 | text:text | nullif:int4 | greatest:int4
--> 1 | a | 1 | 1 | 1 | 2
SELECT l, l.l, l.* FROM lower('A') l;
--> l:text | l:text | l:text
--> a | a | a
SELECT * FROM jsonb_to_record('{"a":1}') x(a int, b text);
--> a:int4 | b:text
--> 1 | NULL
SELECT * FROM jsonb_to_recordset('[{"a":1},{}]') AS (a int);
--> a:int4
--> 1
--> NULL
SELECT x FROM jsonb_each('{"a":1}') x;
--> x:record
--> (a,1)
SELECT x FROM generate_series(1, 2) WITH ORDINALITY x;
--> x:int4
--> 1
--> 2
SELECT * FROM generate_series(1, 2) x(a, b);
--> ERROR 42P10
SELECT g.* FROM generate_series(1, 2) g JOIN generate_series(2, 3) h ON g = h;
--> g:int4
--> 2
SELECT * FROM generate_series(1, 2) NATURAL JOIN generate_series(2, 3);
--> ERROR 42712
