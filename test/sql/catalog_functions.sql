-- A view's definition means what the view does, so that a dump restores it.
CREATE TABLE t (a int DEFAULT 1, b text);
--> CREATE TABLE
CREATE VIEW listed (p, q) AS TABLE t;
--> CREATE VIEW
CREATE VIEW swapped (b, a) AS SELECT * FROM t;
--> CREATE VIEW
CREATE VIEW renamed AS VALUES (1, 2);
--> CREATE VIEW
ALTER VIEW renamed RENAME column2 TO z;
--> ALTER VIEW
CREATE MATERIALIZED VIEW stored (p) AS SELECT * FROM t;
--> SELECT 0
CREATE VIEW unnamed AS SELECT a + 1 FROM t;
--> CREATE VIEW
CREATE VIEW shadowed AS WITH t AS (SELECT * FROM t), u AS (TABLE t) SELECT a FROM t UNION SELECT a FROM u;
--> CREATE VIEW
CREATE VIEW beside AS SELECT t.a FROM (WITH t AS (SELECT 1) TABLE t) one, t;
--> CREATE VIEW
CREATE VIEW looping AS WITH RECURSIVE t AS (SELECT 1 a UNION SELECT a FROM t) SELECT * FROM t JOIN public.t u USING (a);
--> CREATE VIEW
CREATE VIEW locking AS SELECT a FROM ONLY t FOR SHARE OF t;
--> CREATE VIEW
ALTER TABLE t RENAME TO moved;
--> ALTER TABLE
-- penstock
SELECT relname, pg_get_viewdef(oid) FROM pg_class WHERE relnamespace = 'public'::regnamespace AND relkind IN ('v', 'm');
--> relname:name | pg_get_viewdef:text
--> beside |  SELECT t.a FROM (WITH t AS (SELECT 1) TABLE t) one, moved t;
--> listed |  SELECT * FROM (SELECT * FROM moved t) listed(p, q);
--> locking |  SELECT a FROM moved t FOR SHARE OF t;
--> looping |  WITH RECURSIVE t AS (SELECT 1 a UNION SELECT a FROM t) SELECT * FROM t JOIN public.moved u USING (a);
--> renamed |  SELECT * FROM (VALUES (1, 2)) renamed(column1, z);
--> shadowed |  WITH t AS (SELECT * FROM moved t), u AS (TABLE t) SELECT a FROM t UNION SELECT a FROM u;
--> stored |  SELECT * FROM (SELECT * FROM moved t) stored(p, b);
--> swapped |  SELECT * FROM (SELECT * FROM moved t) swapped(b, a);
--> unnamed |  SELECT a + 1 FROM moved t;

-- An OID of another kind of object, or a part that it lacks, is of no object.
SELECT has_table_privilege('public'::regnamespace::oid, 'SELECT'), has_schema_privilege('moved'::regclass::oid, 'USAGE'),
  has_function_privilege('moved'::regclass::oid, 'EXECUTE'), pg_describe_object('pg_class'::regclass, 'moved'::regclass, 9);
--> has_table_privilege:bool | has_schema_privilege:bool | has_function_privilege:bool | pg_describe_object:text
--> NULL | NULL | NULL | NULL
SELECT has_database_privilege(oid, 'CONNECT'), has_table_privilege(oid, 'SELECT') FROM pg_database WHERE datname = current_database();
--> has_database_privilege:bool | has_table_privilege:bool
--> t | NULL
SELECT has_sequence_privilege('moved'::regclass::oid, 'USAGE');
--> ERROR 42809
SELECT has_column_privilege('pg_class', 'relname', 'SELECT');
--> has_column_privilege:bool
--> t
SELECT has_column_privilege('pg_class', 'nothing', 'SELECT');
--> ERROR 42703
SELECT pg_database_size('nothing');
--> ERROR 3D000
-- penstock
SELECT pg_get_expr('1) UNION SELECT (2', 0, true);
--> pg_get_expr:text
--> 1) UNION SELECT (2
