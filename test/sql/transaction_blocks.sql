CREATE TABLE t (a int);
--> CREATE TABLE

-- The statements of one query are one transaction, up to a COMMIT among them.
INSERT INTO t VALUES (1); SELECT 1 / 0;
--> ERROR 22012
INSERT INTO t VALUES (2); COMMIT; INSERT INTO t VALUES (3); SELECT 1 / 0;
--> ERROR 22012
INSERT INTO t VALUES (4); BEGIN; INSERT INTO t VALUES (5);
--> INSERT 0 1
--> BEGIN
--> INSERT 0 1
ROLLBACK;
--> ROLLBACK
SELECT 1; SAVEPOINT a;
--> ERROR 25P01
SELECT * FROM t;
--> a:int4
--> 2

BEGIN;
--> BEGIN
INSERT INTO t VALUES (6);
--> INSERT 0 1
SELECT no_such_column;
--> ERROR 42703
SELECT 1;
--> ERROR 25P02
SHOW search_path;
--> ERROR 25P02
SAVEPOINT a;
--> ERROR 25P02
COMMIT;
--> ROLLBACK
SELECT * FROM t;
--> a:int4
--> 2

START TRANSACTION;
--> START TRANSACTION
INSERT INTO t VALUES (7);
--> INSERT 0 1
SAVEPOINT a;
--> SAVEPOINT
INSERT INTO t VALUES (8);
--> INSERT 0 1
SAVEPOINT a;
--> SAVEPOINT
INSERT INTO t VALUES (9);
--> INSERT 0 1
syntax error;
--> ERROR 42601
RELEASE a;
--> ERROR 25P02
ROLLBACK TO a;
--> ROLLBACK
SELECT * FROM t;
--> a:int4
--> 2
--> 7
--> 8
RELEASE a;
--> RELEASE
ROLLBACK TO a;
--> ROLLBACK
ROLLBACK TO b;
--> ERROR 3B001
ROLLBACK TO a;
--> ROLLBACK
END;
--> COMMIT
SELECT * FROM t;
--> a:int4
--> 2
--> 7

COMMIT;
--> COMMIT
ROLLBACK;
--> ROLLBACK
SAVEPOINT a;
--> ERROR 25P01
RELEASE a;
--> ERROR 25P01
ROLLBACK TO a;
--> ERROR 25P01
COMMIT AND CHAIN;
--> ERROR 25P01
LOCK t;
--> ERROR 25P01

BEGIN ISOLATION LEVEL REPEATABLE READ, READ ONLY;
--> BEGIN
SHOW transaction_isolation;
--> transaction_isolation:text
--> repeatable read
SELECT count(*) FROM t;
--> count:int8
--> 2
COMMIT AND CHAIN;
--> COMMIT
SELECT current_setting('transaction_isolation'), current_setting('transaction_read_only');
--> current_setting:text | current_setting:text
--> repeatable read | on
SET TRANSACTION READ WRITE;
--> ERROR 25001
ROLLBACK;
--> ROLLBACK
BEGIN READ ONLY;
--> BEGIN
INSERT INTO t VALUES (10);
--> ERROR 25006
ROLLBACK;
--> ROLLBACK
BEGIN;
--> BEGIN
SELECT 1;
--> ?column?:int4
--> 1
SET TRANSACTION ISOLATION LEVEL REPEATABLE READ;
--> ERROR 25001
ROLLBACK;
--> ROLLBACK
SHOW transaction_isolation;
--> transaction_isolation:text
--> read committed

SET SESSION CHARACTERISTICS AS TRANSACTION READ ONLY, ISOLATION LEVEL SERIALIZABLE;
--> SET
SHOW TRANSACTION ISOLATION LEVEL;
--> transaction_isolation:text
--> serializable
SELECT count(*) FROM t;
--> count:int8
--> 2
DELETE FROM t;
--> ERROR 25006
BEGIN READ WRITE ISOLATION LEVEL READ UNCOMMITTED;
--> BEGIN
DELETE FROM t;
--> DELETE 2
ROLLBACK;
--> ROLLBACK
DISCARD ALL;
--> DISCARD ALL
SHOW transaction_read_only;
--> transaction_read_only:text
--> off

CREATE TEMP TABLE scratch (a int);
--> CREATE TABLE
PREPARE p AS SELECT 1;
--> PREPARE
DECLARE c CURSOR WITH HOLD FOR SELECT 1;
--> DECLARE CURSOR
SELECT 1; DISCARD ALL;
--> ERROR 25001
DISCARD ALL;
--> DISCARD ALL
SELECT * FROM scratch;
--> ERROR 42P01
EXECUTE p;
--> ERROR 26000
FETCH c;
--> ERROR 34000

SELECT now() = statement_timestamp();
--> ?column?:bool
--> t
BEGIN;
--> BEGIN
SELECT pg_sleep(0.002);
--> pg_sleep:void
--> ''
SELECT now() < statement_timestamp();
--> ?column?:bool
--> t
COMMIT;
--> COMMIT

-- penstock
BEGIN ISOLATION LEVEL SERIALIZABLE; DELETE FROM t;
--> ERROR 0A000
-- penstock
ROLLBACK;
--> ROLLBACK
-- penstock
PREPARE TRANSACTION 'x';
--> ERROR 0A000
-- penstock
LISTEN changes;
--> ERROR 0A000
