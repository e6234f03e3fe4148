CREATE TABLE t (a int, b text);
--> CREATE TABLE
PREPARE put AS INSERT INTO t VALUES ($1, $2);
--> PREPARE
PREPARE get (bigint) AS SELECT b, $2 || '!' AS loud FROM t WHERE a = $1;
--> PREPARE
SELECT name, parameter_types, result_types, from_sql FROM pg_prepared_statements;
--> name:text | parameter_types:_regtype | result_types:_regtype | from_sql:bool
--> get | {bigint,text} | {text,text} | t
--> put | {integer,text} | NULL | t
EXECUTE put(1, 'one');
--> INSERT 0 1
EXECUTE put(1.6, 2 * 2);
--> INSERT 0 1
EXECUTE put(NULL, NULL);
--> INSERT 0 1
EXECUTE get('2', 'x');
--> b:text | loud:text
--> 4 | x!
EXECUTE get(1);
--> ERROR 42601
EXECUTE get(true, 'x');
--> ERROR 42804
EXECUTE get('one', 'x');
--> ERROR 22P02
EXECUTE get((SELECT 1), 'x');
--> ERROR 0A000
CREATE TABLE copied AS EXECUTE get(1, 'y');
--> SELECT 1
SELECT * FROM copied;
--> b:text | loud:text
--> one | y!
SELECT a INTO selected FROM t WHERE a > 1;
--> SELECT 1
SELECT * FROM selected;
--> a:int4
--> 2

PREPARE get AS SELECT 1;
--> ERROR 42P05
PREPARE gap AS SELECT $2::int;
--> ERROR 42P18
PREPARE missing AS SELECT * FROM nowhere;
--> ERROR 42P01
SELECT $1;
--> ERROR 42P02

-- A prepared statement outlasts a rollback, and follows its tables.
BEGIN;
--> BEGIN
PREPARE everything AS SELECT * FROM selected;
--> PREPARE
ROLLBACK;
--> ROLLBACK
INSERT INTO selected VALUES (NULL);
--> INSERT 0 1
DELETE FROM selected WHERE a = 2;
--> DELETE 1
EXECUTE everything;
--> a:int4
--> NULL
ALTER TABLE selected ADD COLUMN c int;
--> ALTER TABLE
EXECUTE everything;
--> ERROR 0A000
DEALLOCATE everything;
--> DEALLOCATE
DEALLOCATE everything;
--> ERROR 26000
DEALLOCATE ALL;
--> DEALLOCATE ALL
EXECUTE put(1, 'one');
--> ERROR 26000

SELECT 't'::regclass, 'public.t'::regclass::text, 'int4'::regtype, 'varchar(3)[]'::regtype, 'public'::regnamespace;
--> regclass:regclass | text:text | regtype:regtype | regtype:regtype | regnamespace:regnamespace
--> t | t | integer | character varying[] | public
SELECT 'nowhere'::regclass;
--> ERROR 42P01
SELECT 'int; select 1'::regtype;
--> ERROR 42601
