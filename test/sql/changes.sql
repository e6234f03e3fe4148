-- INSERT.
CREATE TABLE t(id serial PRIMARY KEY, a int DEFAULT 7, b text NOT NULL DEFAULT 'd', c numeric(5, 2) CHECK (c > 0), g int GENERATED ALWAYS AS (a*2) STORED);
--> CREATE TABLE
INSERT INTO t DEFAULT VALUES RETURNING *;
--> id:int4 | a:int4 | b:text | c:numeric | g:int4
--> 1 | 7 | d | NULL | 14
INSERT INTO t(a, b) VALUES (DEFAULT, 'x'), (2, DEFAULT) RETURNING t, t.*;
--> t:record | id:int4 | a:int4 | b:text | c:numeric | g:int4
--> (2,7,x,,14) | 2 | 7 | x | NULL | 14
--> (3,2,d,,4) | 3 | 2 | d | NULL | 4
INSERT INTO t(c) SELECT 1.234 RETURNING c, (SELECT count(*) FROM t);
--> c:numeric | count:int8
--> 1.23 | 3
INSERT INTO t(b) VALUES (NULL);
--> ERROR 23502
INSERT INTO t(c) VALUES (-1);
--> ERROR 23514
INSERT INTO t(c) VALUES (1000);
--> ERROR 22003
INSERT INTO t(a) VALUES ('x');
--> ERROR 22P02
INSERT INTO t(a) VALUES ('1'::text);
--> ERROR 42804
INSERT INTO t(b) VALUES (1), (TRUE) RETURNING b;
--> b:text
--> 1
--> true
INSERT INTO t(a) SELECT '5' RETURNING a;
--> a:int4
--> 5
INSERT INTO t(a) SELECT '5' UNION SELECT '6' RETURNING a;
--> ERROR 42804
INSERT INTO t(a) (VALUES ('5') LIMIT 1) RETURNING a;
--> ERROR 42804
INSERT INTO t(a) VALUES (1, 2);
--> ERROR 42601
INSERT INTO t(a, b) VALUES (1);
--> ERROR 42601
INSERT INTO t(a, a) VALUES (1, 1);
--> ERROR 42701
INSERT INTO t(nope) VALUES (1);
--> ERROR 42703
INSERT INTO t(g) VALUES (1);
--> ERROR 428C9
INSERT INTO t(a) VALUES (a);
--> ERROR 42703
INSERT INTO t(a) VALUES (t.a);
--> ERROR 42P01
INSERT INTO t(a) VALUES (sum(1));
--> ERROR 42803
INSERT INTO t(a) VALUES ((SELECT max(a) FROM t)), ((SELECT max(a) + 1 FROM t)) RETURNING a;
--> a:int4
--> 7
--> 8
INSERT INTO t(a) WITH x AS (SELECT 1) SELECT * FROM x RETURNING a;
--> a:int4
--> 1
WITH x AS (SELECT 11 v) INSERT INTO t(a) VALUES ((SELECT v FROM x)) RETURNING a;
--> a:int4
--> 11
INSERT INTO t(a) VALUES (1) RETURNING sum(a);
--> ERROR 42803
INSERT INTO t(a) VALUES (1) RETURNING row_number() OVER ();
--> ERROR 42P20
INSERT INTO t(a) VALUES (1) RETURNING 'lit', NULL, 1 AS one, tableoid::regclass;
--> ?column?:text | ?column?:text | one:int4 | tableoid:regclass
--> lit | NULL | 1 | t
INSERT INTO t AS x (a) VALUES (1) RETURNING t.a;
--> ERROR 42P01

-- ON CONFLICT.
CREATE TABLE k(id int PRIMARY KEY, v text, n int UNIQUE);
--> CREATE TABLE
INSERT INTO k VALUES (1, 'a', 1), (2, 'b', 2), (3, 'c', NULL);
--> INSERT 0 3
INSERT INTO k VALUES (1, 'z', 9) ON CONFLICT DO NOTHING RETURNING *;
--> id:int4 | v:text | n:int4
INSERT INTO k VALUES (1, 'z', 9), (4, 'q', 4) ON CONFLICT (id) DO UPDATE SET v = excluded.v || k.v RETURNING *;
--> id:int4 | v:text | n:int4
--> 1 | za | 1
--> 4 | q | 4
INSERT INTO k VALUES (1, 'z', 9), (1, 'y', 8) ON CONFLICT (id) DO UPDATE SET v = excluded.v;
--> ERROR 21000
INSERT INTO k VALUES (7, 'z', 9), (7, 'y', 8) ON CONFLICT (id) DO NOTHING RETURNING *;
--> id:int4 | v:text | n:int4
--> 7 | z | 9
INSERT INTO k VALUES (8, 'z', 1) ON CONFLICT (id) DO NOTHING;
--> ERROR 23505
INSERT INTO k VALUES (8, 'z', 1) ON CONFLICT (n) DO UPDATE SET (v, n) = (SELECT 'w', excluded.n + 100) RETURNING *;
--> id:int4 | v:text | n:int4
--> 1 | w | 101
INSERT INTO k VALUES (2, 'z', 1) ON CONFLICT ON CONSTRAINT k_pkey DO UPDATE SET v = v;
--> ERROR 42702
INSERT INTO k VALUES (2, 'z', 1) ON CONFLICT ON CONSTRAINT k_pkey DO UPDATE SET v = excluded::text WHERE k.* IS DISTINCT FROM excluded.* RETURNING *;
--> id:int4 | v:text | n:int4
--> 2 | (2,z,1) | 2
INSERT INTO k VALUES (2, 'z', 1) ON CONFLICT (id) DO UPDATE SET v = 'no' WHERE FALSE RETURNING *;
--> id:int4 | v:text | n:int4
INSERT INTO k VALUES (2, 'z', 1) ON CONFLICT (id) DO UPDATE SET v = DEFAULT RETURNING excluded.v;
--> ERROR 42P01
INSERT INTO k VALUES (2, 'z', 1) ON CONFLICT (id) DO UPDATE SET id = 3;
--> ERROR 23505
INSERT INTO k VALUES (2, 'z', 1) ON CONFLICT (v) DO NOTHING;
--> ERROR 42P10
INSERT INTO k VALUES (NULL, 'z', 1) ON CONFLICT DO NOTHING;
--> ERROR 23502
INSERT INTO k VALUES (2, 'z', 1) ON CONFLICT (id) WHERE n > 0 DO NOTHING;
--> INSERT 0 0
SELECT * FROM k;
--> id:int4 | v:text | n:int4
--> 1 | w | 101
--> 2 | (2,z,1) | 2
--> 3 | c | NULL
--> 4 | q | 4
--> 7 | z | 9

-- UPDATE and DELETE.
UPDATE k SET id = id + 100 RETURNING *;
--> id:int4 | v:text | n:int4
--> 101 | w | 101
--> 102 | (2,z,1) | 2
--> 103 | c | NULL
--> 104 | q | 4
--> 107 | z | 9
UPDATE k SET id = id-100;
--> UPDATE 5
UPDATE k SET n = NULL, n = 1;
--> ERROR 42601
UPDATE k SET k.v = 'a';
--> ERROR 42703
UPDATE k x SET v = k.v;
--> ERROR 42P01
UPDATE k SET (v, n) = ('q', DEFAULT) WHERE id = 1 RETURNING *;
--> id:int4 | v:text | n:int4
--> 1 | q | NULL
UPDATE k SET (v) = ('q');
--> ERROR 0A000
UPDATE k SET (v) = ROW('q') WHERE id = 1;
--> UPDATE 1
UPDATE k SET (v, n) = (SELECT 'a', 1 WHERE FALSE) WHERE id = 2 RETURNING *;
--> id:int4 | v:text | n:int4
--> 2 | NULL | NULL
UPDATE k SET (v, n) = (SELECT v, n FROM k) WHERE id = 2;
--> ERROR 21000
UPDATE k SET (v, n) = ROW(x.*) FROM (SELECT 'r', 55) x WHERE id = 2 RETURNING *;
--> id:int4 | v:text | n:int4 | ?column?:text | ?column?:int4
--> 2 | r | 55 | r | 55
UPDATE k SET v = max(v);
--> ERROR 42803
UPDATE k SET v = x.v FROM k x WHERE x.id = k.id + 1 RETURNING k.*, x.*;
--> id:int4 | v:text | n:int4 | id:int4 | v:text | n:int4
--> 1 | r | NULL | 2 | r | 55
--> 2 | c | 55 | 3 | c | NULL
--> 3 | q | NULL | 4 | q | 4
UPDATE k SET v = 'a' FROM k;
--> ERROR 42712
UPDATE k SET v = s.x FROM LATERAL (SELECT k.v x) s;
--> ERROR 42P10
UPDATE k SET v = s.x FROM (SELECT k.v x) s;
--> ERROR 42P01
UPDATE k SET v = 'm' FROM generate_series(1, 3) g WHERE id = 1;
--> UPDATE 1
UPDATE k SET n = (SELECT max(n) FROM k) + id RETURNING *;
--> id:int4 | v:text | n:int4
--> 1 | m | 56
--> 2 | c | 57
--> 3 | q | 58
--> 4 | q | 59
--> 7 | z | 62
UPDATE k SET v = 'e' WHERE id IN (SELECT id FROM k ORDER BY id LIMIT 1) RETURNING (SELECT v FROM k o WHERE o.id = k.id), v;
--> v:text | v:text
--> m | e
UPDATE k SET v = NULL WHERE 1/0 = 1;
--> ERROR 22012
UPDATE k SET id = 1;
--> ERROR 23505
UPDATE k SET id = NULL;
--> ERROR 23502
UPDATE k SET v = id::text || v, id = id + 10 WHERE n IS NOT NULL RETURNING k;
--> k:record
--> (11,1e,56)
--> (12,2c,57)
--> (13,3q,58)
--> (14,4q,59)
--> (17,7z,62)
DELETE FROM k USING k o WHERE k.id = o.id AND o.id > 12 RETURNING o.id, k.v;
--> id:int4 | v:text
--> 13 | 3q
--> 14 | 4q
--> 17 | 7z
DELETE FROM k WHERE EXISTS(SELECT FROM t WHERE a = k.id) RETURNING *;
--> id:int4 | v:text | n:int4
--> 11 | 1e | 56
DELETE FROM k x WHERE k.id = 1;
--> ERROR 42P01
TABLE k;
--> id:int4 | v:text | n:int4
--> 12 | 2c | 57

-- Changes in WITH. One that nothing reads comes last.
CREATE TABLE log(x int);
--> CREATE TABLE
WITH d AS (DELETE FROM k RETURNING id), i AS (INSERT INTO log SELECT id FROM d RETURNING x) SELECT (SELECT count(*) FROM k), count(*) FROM i;
--> count:int8 | count:int8
--> 1 | 1
TABLE log;
--> x:int4
--> 12
WITH i AS (INSERT INTO log VALUES (1), (2) RETURNING x) SELECT * FROM i LIMIT 0;
--> x:int4
WITH i AS (INSERT INTO log VALUES (3)) SELECT count(*) FROM log;
--> count:int8
--> 3
WITH i AS (INSERT INTO log VALUES (3)) SELECT * FROM i;
--> ERROR 0A000
WITH u AS (UPDATE log SET x = x + 1 RETURNING x) UPDATE log SET x = -x RETURNING x;
--> x:int4
--> -1
--> -12
--> -2
--> -3
TABLE log;
--> x:int4
--> -1
--> -12
--> -2
--> -3
WITH u AS (UPDATE log SET x = x + 1 RETURNING x) DELETE FROM log WHERE x IN (SELECT x FROM u) RETURNING x;
--> x:int4
WITH i AS (INSERT INTO log VALUES (5) RETURNING x) INSERT INTO log SELECT x + 1 FROM i RETURNING *;
--> x:int4
--> 6
WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM r WHERE n < 3), d AS (DELETE FROM log RETURNING x) INSERT INTO log SELECT n FROM r;
--> INSERT 0 3
SELECT * FROM (WITH i AS (INSERT INTO log VALUES (1) RETURNING x) TABLE i) s;
--> ERROR 0A000
WITH i AS (INSERT INTO log VALUES (9) RETURNING x) SELECT x FROM i UNION ALL SELECT x FROM i;
--> x:int4
--> 9
--> 9
WITH i AS (INSERT INTO log VALUES (9) RETURNING x) SELECT 1 WHERE FALSE;
--> ?column?:int4
WITH i AS (INSERT INTO log VALUES (10) RETURNING x) VALUES (1);
--> column1:int4
--> 1
INSERT INTO log WITH i AS (INSERT INTO log VALUES (11) RETURNING x) SELECT x FROM i;
--> ERROR 0A000
CREATE VIEW bad AS WITH i AS (INSERT INTO log VALUES (1) RETURNING x) TABLE i;
--> ERROR 0A000
CREATE TABLE c1 AS WITH i AS (INSERT INTO log VALUES (12) RETURNING x) TABLE i;
--> SELECT 1
TABLE log;
--> x:int4
--> 1
--> 10
--> 12
--> 2
--> 3
--> 9
--> 9
INSERT INTO log SELECT * FROM log;
--> INSERT 0 7
INSERT INTO log TABLE log RETURNING x;
--> x:int4
--> 1
--> 1
--> 10
--> 10
--> 12
--> 12
--> 2
--> 2
--> 3
--> 3
--> 9
--> 9
--> 9
--> 9

-- Assignment to parts of a value.
CREATE TABLE ar(id int, w int[], j jsonb, s varchar(3), ch char(3));
--> CREATE TABLE
INSERT INTO ar(id, w[1], w[2]) VALUES (1, 5, 6) RETURNING *;
--> id:int4 | w:_int4 | j:jsonb | s:varchar | ch:bpchar
--> 1 | {5,6} | NULL | NULL | NULL
UPDATE ar SET w[4] = 1, j['a']['b'] = '1' RETURNING *;
--> id:int4 | w:_int4 | j:jsonb | s:varchar | ch:bpchar
--> 1 | {5,6,NULL,1} | {"a": {"b": 1}} | NULL | NULL
UPDATE ar SET w[1:2] = '{8,9}', s = 'ab   ', ch = 'a' RETURNING *;
--> id:int4 | w:_int4 | j:jsonb | s:varchar | ch:bpchar
--> 1 | {8,9,NULL,1} | {"a": {"b": 1}} | 'ab ' | 'a  '
UPDATE ar SET s = 'abcd';
--> ERROR 22001
INSERT INTO ar(s) SELECT 'abcd'::text;
--> ERROR 22001
INSERT INTO ar(s) VALUES ('abcd'::varchar(3)) RETURNING s;
--> s:varchar
--> abc

-- Tables made from queries.
CREATE TEMP TABLE tt AS SELECT 1 a, 'x' b, NULL c, 1.5::numeric(4, 1) d;
--> SELECT 1
SELECT * FROM tt;
--> a:int4 | b:text | c:text | d:numeric
--> 1 | x | NULL | 1.5
CREATE TABLE c2(p, q) AS VALUES (1, 2) WITH NO DATA;
--> CREATE TABLE AS
SELECT * FROM c2;
--> p:int4 | q:int4
CREATE TABLE c3 AS SELECT 1 a, 2 a;
--> ERROR 42701
CREATE TABLE c3 AS SELECT ROW(1, 2);
--> ERROR 42P16
CREATE TABLE if NOT EXISTS c2 AS SELECT 1;
--> CREATE TABLE AS
SELECT 1 a INTO TEMP c4 UNION SELECT 2;
--> SELECT 2
CREATE TABLE c5 (LIKE t including ALL);
--> CREATE TABLE
CREATE TABLE c6 AS SELECT * FROM (VALUES (3), (1), (2)) v ORDER BY 1 DESC;
--> SELECT 3
SELECT array_agg(column1) FROM c6;
--> array_agg:_int4
--> {3,2,1}

-- Sequences are drawn row by row, and only for the rows that are asked for.
CREATE SEQUENCE sq;
--> CREATE SEQUENCE
SELECT nextval('sq'), nextval('sq'), currval('sq') FROM generate_series(1, 2);
--> nextval:int8 | nextval:int8 | currval:int8
--> 1 | 2 | 2
--> 3 | 4 | 4
SELECT nextval('sq') FROM generate_series(1, 10) ORDER BY generate_series DESC LIMIT 2;
--> nextval:int8
--> 5
--> 6
SELECT nextval('sq') FROM generate_series(1, 10) LIMIT 2 OFFSET 1;
--> nextval:int8
--> 8
--> 9
SELECT (SELECT nextval('sq')) FROM generate_series(1, 3);
--> nextval:int8
--> 10
--> 10
--> 10
SELECT (SELECT nextval('sq') + g*0) FROM generate_series(1, 3) g;
--> ?column?:int8
--> 11
--> 12
--> 13
CREATE SEQUENCE short_lived;
--> CREATE SEQUENCE
SELECT nextval('short_lived'), lastval();
--> nextval:int8 | lastval:int8
--> 1 | 1
DROP SEQUENCE short_lived;
--> DROP SEQUENCE
SELECT lastval();
--> ERROR 55000
