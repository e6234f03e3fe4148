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

-- Order, types and VALUES.
SELECT a FROM t UNION SELECT id FROM u ORDER BY a + 1;
--> ERROR 0A000
SELECT a FROM t UNION SELECT id FROM u ORDER BY id;
--> ERROR 42703
SELECT a FROM t UNION SELECT id FROM u ORDER BY t.a;
--> ERROR 42P01
(SELECT a FROM t ORDER BY a LIMIT 1) UNION ALL (SELECT id FROM u ORDER BY id DESC LIMIT 1) ORDER BY 1;
--> a:int4
--> 1
--> 3
(SELECT a FROM t ORDER BY a LIMIT 3) ORDER BY a DESC;
--> ERROR 42601
((SELECT a FROM t) LIMIT 2) LIMIT 1;
--> ERROR 42601
SELECT NULL UNION SELECT NULL UNION SELECT 1;
--> ERROR 42804
SELECT NULL UNION SELECT 1 UNION SELECT 2.5;
--> ?column?:numeric
--> 1
--> 2.5
--> NULL
SELECT '1' UNION SELECT 1;
--> ?column?:int4
--> 1
SELECT 'a' UNION SELECT 1;
--> ERROR 22P02
SELECT 1 UNION SELECT 'a'::text;
--> ERROR 42804
SELECT 'a'::char(3) UNION SELECT 'a'::varchar UNION SELECT 'a '::text;
--> bpchar:bpchar
--> 'a  '
SELECT 1::float4 UNION SELECT 1::numeric UNION SELECT 2::int8;
--> float4:float4
--> 1
--> 2
SELECT DISTINCT '1' UNION SELECT 1;
--> ERROR 42804
(SELECT '1' ORDER BY 1) UNION SELECT 1;
--> ERROR 42804
SELECT '{}'::json UNION SELECT '{}'::json;
--> ERROR 42883
SELECT '{}'::json UNION ALL SELECT '{}';
--> json:json
--> {}
--> {}
SELECT ARRAY[1] UNION SELECT ARRAY[2.5];
--> array:_numeric
--> {1}
--> {2.5}
SELECT ROW(1, 2) UNION SELECT ROW(1, 2) UNION SELECT ROW(1, 3);
--> row:record
--> (1,2)
--> (1,3)
SELECT 1, 2 UNION SELECT 1;
--> ERROR 42601
SELECT a FROM t EXCEPT ALL SELECT id FROM u INTERSECT ALL SELECT 2;
--> a:int4
--> 1
--> 2
--> 5
--> NULL
VALUES (1), (2) UNION ALL VALUES (3) ORDER BY column1 DESC;
--> column1:int4
--> 3
--> 2
--> 1
VALUES (1, 'a'), (2.5, NULL) ORDER BY 1 DESC LIMIT 1;
--> column1:numeric | column2:text
--> 2.5 | NULL
VALUES (1), ('a');
--> ERROR 22P02
VALUES (1), (2) ORDER BY column1 + 1 DESC;
--> column1:int4
--> 2
--> 1
VALUES (DEFAULT);
--> ERROR 42601
VALUES ((SELECT 1)), (2), ((SELECT max(a) FROM t));
--> column1:int4
--> 1
--> 2
--> 5
SELECT * FROM (VALUES (NULL), (NULL)) v;
--> column1:text
--> NULL
--> NULL
TABLE u ORDER BY id LIMIT 1;
--> id:int4 | v:varchar | w:_int4 | j:jsonb
--> 1 | one | {1,2} | {"a": 1}
