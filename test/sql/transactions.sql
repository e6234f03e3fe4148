-- Rows and definitions commit and roll back together.
CREATE TABLE t (k int PRIMARY KEY, v text);
--> CREATE TABLE
INSERT INTO t VALUES (1, 'one'), (2, 'two');
--> INSERT 0 2
BEGIN;
--> BEGIN
UPDATE t SET v = upper(v);
--> UPDATE 2
INSERT INTO t VALUES (3, 'three');
--> INSERT 0 1
SAVEPOINT a;
--> SAVEPOINT
DELETE FROM t WHERE k IN (1, 3);
--> DELETE 2
INSERT INTO t VALUES (1, 'again');
--> INSERT 0 1
SAVEPOINT b;
--> SAVEPOINT
INSERT INTO t VALUES (1, 'twice');
--> ERROR 23505
SELECT * FROM t;
--> ERROR 25P02
ROLLBACK TO b;
--> ROLLBACK
SELECT * FROM t;
--> k:int4 | v:text
--> 1 | again
--> 2 | TWO
ROLLBACK TO a;
--> ROLLBACK
INSERT INTO t VALUES (3, 'twice');
--> ERROR 23505
ROLLBACK TO a;
--> ROLLBACK
UPDATE t SET k = k + 10 WHERE k = 3;
--> UPDATE 1
COMMIT;
--> COMMIT
SELECT * FROM t;
--> k:int4 | v:text
--> 1 | ONE
--> 13 | three
--> 2 | TWO

BEGIN;
--> BEGIN
ALTER TABLE t ADD COLUMN w int DEFAULT 7;
--> ALTER TABLE
CREATE VIEW v AS SELECT * FROM t;
--> CREATE VIEW
TRUNCATE t;
--> TRUNCATE TABLE
INSERT INTO t VALUES (1, 'new');
--> INSERT 0 1
SELECT * FROM v;
--> k:int4 | v:text | w:int4
--> 1 | new | 7
SAVEPOINT before_drop;
--> SAVEPOINT
DROP TABLE t CASCADE;
--> DROP TABLE
CREATE TABLE t (other date);
--> CREATE TABLE
SELECT * FROM t;
--> other:date
ROLLBACK TO before_drop;
--> ROLLBACK
SELECT * FROM v;
--> k:int4 | v:text | w:int4
--> 1 | new | 7
ROLLBACK;
--> ROLLBACK
SELECT * FROM t;
--> k:int4 | v:text
--> 1 | ONE
--> 13 | three
--> 2 | TWO
SELECT * FROM v;
--> ERROR 42P01

-- The usual swap of a rebuilt table.
BEGIN;
--> BEGIN
CREATE TABLE t_new AS SELECT k * 2 AS k FROM t;
--> SELECT 3
ALTER TABLE t RENAME TO t_old;
--> ALTER TABLE
ALTER TABLE t_new RENAME TO t;
--> ALTER TABLE
DROP TABLE t_old;
--> DROP TABLE
COMMIT;
--> COMMIT
SELECT * FROM t;
--> k:int4
--> 2
--> 26
--> 4

-- A statement fails whole, and a text of several is one transaction.
INSERT INTO t SELECT 100 / (50 - i) FROM generate_series(1, 60) i;
--> ERROR 22012
INSERT INTO t VALUES (1); INSERT INTO t VALUES (1 / 0);
--> ERROR 22012
SELECT count(*) FROM t;
--> count:int8
--> 3

-- A statement does not see its own rows, and a cursor keeps its snapshot.
INSERT INTO t SELECT k + 1 FROM t;
--> INSERT 0 3
WITH gone AS (DELETE FROM t WHERE k > 20 RETURNING k) SELECT (SELECT count(*) FROM gone) AS gone, count(*) AS seen FROM t;
--> gone:int8 | seen:int8
--> 2 | 6
BEGIN;
--> BEGIN
DECLARE c CURSOR FOR SELECT k FROM t ORDER BY k;
--> DECLARE CURSOR
DELETE FROM t;
--> DELETE 4
FETCH ALL FROM c;
--> k:int4
--> 2
--> 3
--> 4
--> 5
ROLLBACK;
--> ROLLBACK

-- Many small changes in one transaction are merged as they come.
BEGIN;
--> BEGIN
INSERT INTO t VALUES (101); INSERT INTO t VALUES (102); INSERT INTO t VALUES (103); INSERT INTO t VALUES (104);
--> INSERT 0 1
--> INSERT 0 1
--> INSERT 0 1
--> INSERT 0 1
SAVEPOINT half;
--> SAVEPOINT
UPDATE t SET k = k + 100 WHERE k = 101; UPDATE t SET k = k + 100 WHERE k = 201; UPDATE t SET k = k + 100 WHERE k = 301;
--> UPDATE 1
--> UPDATE 1
--> UPDATE 1
DELETE FROM t WHERE k = 103; INSERT INTO t VALUES (105); INSERT INTO t VALUES (106); INSERT INTO t VALUES (107);
--> DELETE 1
--> INSERT 0 1
--> INSERT 0 1
--> INSERT 0 1
SELECT k FROM t WHERE k > 100;
--> k:int4
--> 102
--> 104
--> 105
--> 106
--> 107
--> 401
ROLLBACK TO half;
--> ROLLBACK
COMMIT;
--> COMMIT
SELECT k FROM t WHERE k > 100;
--> k:int4
--> 101
--> 102
--> 103
--> 104
VACUUM t;
--> VACUUM
SELECT k FROM t;
--> k:int4
--> 101
--> 102
--> 103
--> 104
--> 2
--> 3
--> 4
--> 5

BEGIN READ ONLY;
--> BEGIN
DELETE FROM t;
--> ERROR 25006
ROLLBACK;
--> ROLLBACK
BEGIN READ ONLY;
--> BEGIN
CREATE TABLE u (a int);
--> ERROR 25006
ROLLBACK;
--> ROLLBACK

-- A sequence is not rolled back, and temporary tables obey ON COMMIT.
CREATE SEQUENCE s;
--> CREATE SEQUENCE
BEGIN;
--> BEGIN
SELECT nextval('s');
--> nextval:int8
--> 1
ROLLBACK;
--> ROLLBACK
SELECT nextval('s');
--> nextval:int8
--> 2
BEGIN;
--> BEGIN
CREATE TEMP TABLE emptied (a int) ON COMMIT DELETE ROWS;
--> CREATE TABLE
CREATE TEMP TABLE dropped ON COMMIT DROP AS SELECT 1;
--> SELECT 1
INSERT INTO emptied VALUES (1);
--> INSERT 0 1
COMMIT;
--> COMMIT
SELECT * FROM emptied;
--> a:int4
SELECT * FROM dropped;
--> ERROR 42P01
