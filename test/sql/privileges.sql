-- The finer points of GRANT and REVOKE. TestEachPrivilege covers which statement takes which privilege.
CREATE ROLE p_owner;
--> CREATE ROLE
CREATE ROLE p_ann;
--> CREATE ROLE
CREATE ROLE p_bob;
--> CREATE ROLE
CREATE SCHEMA s AUTHORIZATION p_owner;
--> CREATE SCHEMA
GRANT USAGE ON SCHEMA s TO PUBLIC;
--> GRANT
SET search_path = s;
--> SET
SET ROLE p_owner;
--> SET
CREATE TABLE staff (id int PRIMARY KEY, name text, pay int CHECK (pay > 0));
--> CREATE TABLE
INSERT INTO staff VALUES (1, 'Ada', 10), (2, 'Bo', 20);
--> INSERT 0 2
GRANT EXECUTE ON staff TO p_ann;
--> ERROR 0LP01
GRANT FLY ON staff TO p_ann;
--> ERROR 42601
GRANT DELETE (id) ON staff TO p_ann;
--> ERROR 0LP01
GRANT SELECT (age) ON staff TO p_ann;
--> ERROR 42703
GRANT SELECT ON staff TO p_nobody;
--> ERROR 42704
GRANT SELECT ON staff TO PUBLIC WITH GRANT OPTION;
--> ERROR 0LP01
GRANT SELECT ON staff_pkey TO p_ann;
--> ERROR 42809
GRANT USAGE ON SEQUENCE staff TO p_ann;
--> ERROR 42809

-- Single columns, wherever a statement reads them.
GRANT SELECT (id, name), UPDATE (name), INSERT (id) ON staff TO p_ann;
--> GRANT
SET ROLE p_ann;
--> SET
SELECT id, name FROM staff;
--> id:int4 | name:text
--> 1 | Ada
--> 2 | Bo
SELECT count(*) FROM staff;
--> count:int8
--> 2
SELECT * FROM staff;
--> ERROR 42501
SELECT s FROM staff s;
--> ERROR 42501
SELECT to_json(s.*) FROM staff s;
--> ERROR 42501
SELECT id FROM staff WHERE pay > 10;
--> ERROR 42501
SELECT id FROM staff ORDER BY pay;
--> ERROR 42501
SELECT count(*) FROM staff GROUP BY pay;
--> ERROR 42501
SELECT rank() OVER (ORDER BY pay) FROM staff;
--> ERROR 42501
SELECT id FROM staff JOIN (VALUES (10)) v (pay) USING (pay);
--> ERROR 42501
SELECT id FROM (VALUES (10)) v (pay) NATURAL JOIN staff;
--> ERROR 42501
SELECT j FROM (staff CROSS JOIN (VALUES (1)) v (n)) j;
--> ERROR 42501
SELECT c FROM staff s (a, b, c);
--> ERROR 42501
SELECT (SELECT pay) FROM staff;
--> ERROR 42501
SELECT x FROM staff, LATERAL (SELECT pay x) l;
--> ERROR 42501
WITH w AS (TABLE staff) SELECT id FROM w;
--> ERROR 42501
COPY staff (pay) TO STDOUT;
--> ERROR 42501
UPDATE staff SET name = 'Al' WHERE id = 1;
--> UPDATE 1
UPDATE staff SET name = 'Al' WHERE pay = 10;
--> ERROR 42501
UPDATE staff SET name = pay::text;
--> ERROR 42501
UPDATE staff SET name = name RETURNING pay;
--> ERROR 42501
UPDATE staff SET pay = 1;
--> ERROR 42501
INSERT INTO staff (id) VALUES (3);
--> INSERT 0 1
INSERT INTO staff VALUES (4, 'Cy');
--> ERROR 42501
INSERT INTO staff (id) VALUES (4) RETURNING *;
--> ERROR 42501
INSERT INTO staff (id) VALUES (1) ON CONFLICT (id) DO UPDATE SET pay = 1;
--> ERROR 42501
INSERT INTO staff (id) VALUES (1) ON CONFLICT (id) DO UPDATE SET name = staff.pay::text;
--> ERROR 42501
INSERT INTO staff (id) VALUES (1) ON CONFLICT (id) DO UPDATE SET name = 'Ada';
--> INSERT 0 1
MERGE INTO staff USING (VALUES (10)) v (n) ON pay = n WHEN MATCHED THEN UPDATE SET name = 'x';
--> ERROR 42501
MERGE INTO staff USING (VALUES (1)) v (n) ON id = n WHEN MATCHED THEN DELETE;
--> ERROR 42501
MERGE INTO staff USING (VALUES (9)) v (n) ON id = n WHEN NOT MATCHED THEN INSERT (id, pay) VALUES (n, n);
--> ERROR 42501
MERGE INTO staff USING (VALUES (2)) v (n) ON id = n WHEN MATCHED THEN UPDATE SET name = 'Bea' WHEN NOT MATCHED THEN INSERT (id) VALUES (n);
--> MERGE 1
SELECT has_table_privilege('staff', 'SELECT') whole, has_any_column_privilege('staff', 'SELECT') part,
  has_column_privilege('staff', 'name', 'UPDATE') AS name, has_column_privilege('staff', 3::int2, 'SELECT, UPDATE') pay,
  has_column_privilege('staff', 9::int2, 'SELECT') missing, has_table_privilege(1::oid, 'SELECT') nothing;
--> whole:bool | part:bool | name:bool | pay:bool | missing:bool | nothing:bool
--> f | t | t | f | NULL | NULL
SELECT has_column_privilege('staff', 'age', 'SELECT');
--> ERROR 42703
SELECT has_table_privilege('nothing', 'SELECT');
--> ERROR 42P01
SELECT has_table_privilege('staff', 'USAGE');
--> ERROR 22023
SELECT has_sequence_privilege('staff', 'USAGE');
--> ERROR 42809
SELECT has_schema_privilege('s', 'usage') u, has_schema_privilege('s', 'CREATE') c, has_schema_privilege('public', 'public', 'USAGE') p,
  has_database_privilege(current_database(), 'CONNECT, TEMP') d, has_database_privilege(current_database(), 'CREATE') dc;
--> u:bool | c:bool | p:bool | d:bool | dc:bool
--> t | f | t | t | f
SET ROLE p_owner;
--> SET
REVOKE SELECT ON staff FROM p_ann;
--> REVOKE
SELECT has_any_column_privilege('p_ann', 'staff', 'SELECT') reads, has_any_column_privilege('p_ann', 'staff', 'UPDATE') writes;
--> reads:bool | writes:bool
--> f | t
REVOKE ALL ON staff FROM p_ann;
--> REVOKE

-- Grant options.
SET ROLE p_ann;
--> SET
GRANT SELECT ON staff TO p_bob;
--> ERROR 42501
SET ROLE p_owner;
--> SET
GRANT SELECT ON staff TO p_ann WITH GRANT OPTION;
--> GRANT
GRANT INSERT ON staff TO p_ann;
--> GRANT
SET ROLE p_ann;
--> SET
GRANT SELECT, INSERT, UPDATE (pay) ON staff TO p_bob;
--> GRANT
SELECT has_table_privilege('p_bob', 'staff', 'SELECT') reads, has_any_column_privilege('p_bob', 'staff', 'INSERT, UPDATE') writes,
  has_table_privilege('p_bob', 'staff', 'SELECT WITH GRANT OPTION') bob, has_table_privilege('staff', 'SELECT WITH GRANT OPTION') ann;
--> reads:bool | writes:bool | bob:bool | ann:bool
--> t | f | f | t
SET ROLE p_owner;
--> SET
REVOKE SELECT ON staff FROM p_bob;
--> REVOKE
SELECT has_table_privilege('p_bob', 'staff', 'SELECT');
--> has_table_privilege:bool
--> t
REVOKE SELECT ON staff FROM p_ann;
--> ERROR 2BP01
REVOKE GRANT OPTION FOR SELECT ON staff FROM p_ann CASCADE;
--> REVOKE
SELECT has_table_privilege('p_ann', 'staff', 'SELECT') ann, has_table_privilege('p_bob', 'staff', 'SELECT') bob;
--> ann:bool | bob:bool
--> t | f
REVOKE ALL ON ALL TABLES IN SCHEMA s FROM p_ann;
--> REVOKE

-- An owner can take its own privileges away, and give them back.
REVOKE SELECT ON staff FROM p_owner;
--> REVOKE
SELECT count(*) FROM staff;
--> ERROR 42501
GRANT SELECT ON staff TO p_owner;
--> GRANT

-- A view runs with its owner's rights, and a function with its caller's.
CREATE VIEW names AS SELECT name FROM staff WHERE id < 3;
--> CREATE VIEW
CREATE VIEW own_rights WITH (security_invoker) AS SELECT name FROM staff;
--> CREATE VIEW
CREATE VIEW around AS SELECT * FROM own_rights;
--> CREATE VIEW
CREATE FUNCTION total() RETURNS bigint LANGUAGE sql AS 'SELECT sum(pay) FROM s.staff';
--> CREATE FUNCTION
CREATE VIEW totals AS SELECT total();
--> CREATE VIEW
GRANT SELECT ON names, own_rights, around, totals TO p_ann;
--> GRANT
CREATE OR REPLACE VIEW names AS SELECT name FROM staff WHERE id <= 2;
--> CREATE VIEW
ALTER VIEW names RENAME TO roll;
--> ALTER VIEW
SET ROLE p_ann;
--> SET
SELECT * FROM roll;
--> name:text
--> Ada
--> Bea
SELECT * FROM own_rights;
--> ERROR 42501
SELECT * FROM around;
--> ERROR 42501
SELECT total();
--> ERROR 42501
SELECT * FROM totals;
--> ERROR 42501
PREPARE later AS SELECT count(*) FROM staff;
--> PREPARE
EXECUTE later;
--> ERROR 42501
RESET ROLE;
--> RESET
GRANT SELECT ON staff TO PUBLIC;
--> GRANT
SET ROLE p_ann;
--> SET
EXECUTE later;
--> count:int8
--> 3
RESET ROLE;
--> RESET
REVOKE SELECT ON staff FROM PUBLIC;
--> REVOKE
SET ROLE p_ann;
--> SET
EXECUTE later;
--> ERROR 42501
RESET ROLE;
--> RESET
ALTER VIEW roll OWNER TO p_bob;
--> ALTER VIEW
SELECT * FROM roll;
--> ERROR 42501
SELECT has_table_privilege('p_ann', 'roll', 'SELECT') ann, has_table_privilege('p_owner', 'roll', 'SELECT') former;
--> ann:bool | former:bool
--> t | f

-- A schema without USAGE is left out of the search path, but a view still reaches into it.
SET ROLE p_owner;
--> SET
CREATE FUNCTION shout(t text) RETURNS text RETURN upper(t);
--> CREATE FUNCTION
RESET ROLE;
--> RESET
CREATE VIEW public.loud AS SELECT shout(name) FROM staff WHERE id = 1;
--> CREATE VIEW
GRANT SELECT ON public.loud TO p_ann;
--> GRANT
REVOKE USAGE ON SCHEMA s FROM PUBLIC;
--> REVOKE
SET ROLE p_ann;
--> SET
SELECT current_schemas(false);
--> current_schemas:_name
--> {}
SELECT * FROM roll;
--> ERROR 42P01
SELECT * FROM s.roll;
--> ERROR 42501
SELECT s.shout('a');
--> ERROR 42501
SELECT * FROM public.loud;
--> shout:text
--> ADA
RESET ROLE;
--> RESET
GRANT USAGE ON SCHEMA s TO PUBLIC;
--> GRANT

-- Default privileges.
SET ROLE p_ann;
--> SET
ALTER DEFAULT PRIVILEGES FOR ROLE p_owner GRANT SELECT ON TABLES TO p_ann;
--> ERROR 42501
SET ROLE p_owner;
--> SET
ALTER DEFAULT PRIVILEGES GRANT INSERT ON TABLES TO p_ann;
--> ALTER DEFAULT PRIVILEGES
ALTER DEFAULT PRIVILEGES IN SCHEMA s GRANT SELECT ON TABLES TO p_ann;
--> ALTER DEFAULT PRIVILEGES
ALTER DEFAULT PRIVILEGES IN SCHEMA s GRANT USAGE ON SEQUENCES TO p_ann;
--> ALTER DEFAULT PRIVILEGES
ALTER DEFAULT PRIVILEGES REVOKE EXECUTE ON FUNCTIONS FROM PUBLIC;
--> ALTER DEFAULT PRIVILEGES
ALTER DEFAULT PRIVILEGES GRANT SELECT (a) ON TABLES TO p_ann;
--> ERROR 0LP01
CREATE TABLE fresh (id serial);
--> CREATE TABLE
CREATE FUNCTION one() RETURNS int RETURN 1;
--> CREATE FUNCTION
SET ROLE p_ann;
--> SET
INSERT INTO fresh DEFAULT VALUES RETURNING id;
--> id:int4
--> 1
SELECT one();
--> ERROR 42501
SELECT count(*) FROM staff;
--> ERROR 42501
SET ROLE p_owner;
--> SET
ALTER DEFAULT PRIVILEGES IN SCHEMA s REVOKE SELECT ON TABLES FROM p_ann;
--> ALTER DEFAULT PRIVILEGES
CREATE TABLE fresher ();
--> CREATE TABLE
SELECT has_table_privilege('p_ann', 'fresher', 'SELECT') reads, has_table_privilege('p_ann', 'fresher', 'INSERT') writes;
--> reads:bool | writes:bool
--> f | t
RESET ROLE;
--> RESET

-- Grants follow an object to another schema, and go with it.
ALTER TABLE fresh SET SCHEMA public;
--> ALTER TABLE
SELECT has_table_privilege('p_ann', 'public.fresh', 'SELECT');
--> has_table_privilege:bool
--> t
DROP TABLE public.fresh;
--> DROP TABLE
CREATE TABLE public.fresh ();
--> CREATE TABLE
SELECT has_table_privilege('p_ann', 'public.fresh', 'SELECT');
--> has_table_privilege:bool
--> f
DROP ROLE p_ann;
--> ERROR 2BP01
DROP OWNED BY p_ann, p_bob, p_owner CASCADE;
--> DROP OWNED
DROP ROLE p_ann, p_bob, p_owner;
--> DROP ROLE
