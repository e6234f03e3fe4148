-- Roles, membership and SET ROLE.
CREATE ROLE r_team;
--> CREATE ROLE
CREATE USER r_ann PASSWORD 'x' IN ROLE r_team;
--> CREATE ROLE
CREATE ROLE r_bob NOINHERIT;
--> CREATE ROLE
CREATE ROLE r_hr CREATEROLE;
--> CREATE ROLE
CREATE ROLE r_ann;
--> ERROR 42710
CREATE ROLE pg_mine;
--> ERROR 42939
CREATE ROLE r_twice LOGIN NOLOGIN;
--> ERROR 42601
CREATE ROLE r_odd CONNECTION LIMIT -2;
--> ERROR 22023
CREATE ROLE r_odd VALID UNTIL 'soon';
--> ERROR 22007
CREATE ROLE r_odd IN ROLE r_nobody;
--> ERROR 42704
GRANT r_team TO r_bob;
--> GRANT ROLE
GRANT r_ann TO r_team;
--> ERROR 0LP01
GRANT r_team TO r_team;
--> ERROR 0LP01
GRANT r_team TO PUBLIC;
--> ERROR 42704
CREATE TABLE plans (n int);
--> CREATE TABLE
GRANT SELECT ON plans TO r_team;
--> GRANT
SELECT r, pg_has_role(r, 'r_team', 'MEMBER') m, pg_has_role(r, 'r_team', 'USAGE') u, pg_has_role(r, 'r_team', 'SET') s,
  pg_has_role(r, 'r_team', 'MEMBER WITH ADMIN OPTION') a, has_table_privilege(r, 'plans', 'SELECT') reads
FROM unnest(ARRAY['r_ann', 'r_bob', 'r_hr', 'r_team']::name[]) r;
--> r:name | m:bool | u:bool | s:bool | a:bool | reads:bool
--> r_ann | t | t | t | f | t
--> r_bob | t | f | t | f | f
--> r_hr | f | f | f | f | f
--> r_team | t | t | t | f | t
SELECT pg_has_role('r_nobody', 'MEMBER');
--> ERROR 42704
SELECT pg_has_role('public', 'r_team', 'MEMBER');
--> ERROR 42704
SELECT pg_has_role('public', 'r_team'::regrole::oid, 'MEMBER');
--> ERROR 42704
SELECT pg_has_role(0::oid, 'r_team', 'MEMBER') m, has_table_privilege('public', 'plans', 'SELECT') reads;
--> m:bool | reads:bool
--> f | f
SELECT pg_has_role('r_team', 'OWNER');
--> ERROR 22023
SELECT 'r_ann'::regrole::oid::regrole;
--> regrole:regrole
--> r_ann

-- A member that does not inherit must become the group.
SET SESSION AUTHORIZATION r_bob;
--> SET
SELECT current_user, session_user, current_setting('role'), current_setting('is_superuser');
--> current_user:name | session_user:name | current_setting:text | current_setting:text
--> r_bob | r_bob | none | off
SELECT * FROM plans;
--> ERROR 42501
SET ROLE r_ann;
--> ERROR 42501
SELECT set_config('role', 'r_ann', false);
--> ERROR 42501
SET ROLE r_nobody;
--> ERROR 22023
SET ROLE r_team;
--> SET
SELECT current_user, session_user, current_setting('role');
--> current_user:name | session_user:name | current_setting:text
--> r_team | r_bob | r_team
SELECT * FROM plans;
--> n:int4
RESET ALL;
--> RESET
SELECT current_user;
--> current_user:name
--> r_team
RESET ROLE;
--> RESET
BEGIN;
--> BEGIN
SET ROLE r_team;
--> SET
ROLLBACK;
--> ROLLBACK
SELECT current_user;
--> current_user:name
--> r_bob
BEGIN;
--> BEGIN
SET LOCAL ROLE r_team;
--> SET
SELECT current_user;
--> current_user:name
--> r_team
COMMIT;
--> COMMIT
SELECT current_user;
--> current_user:name
--> r_bob
SELECT set_config('role', 'r_team', false);
--> set_config:text
--> r_team
SELECT current_user;
--> current_user:name
--> r_team
SET ROLE NONE;
--> SET

-- An ordinary role may change its own password and settings, and nothing else.
ALTER ROLE r_bob PASSWORD 'new';
--> ALTER ROLE
ALTER ROLE r_bob SET search_path = a, b;
--> ALTER ROLE
ALTER ROLE r_bob SET statement_timeout = 'never';
--> ERROR 22023
ALTER ROLE r_bob LOGIN;
--> ERROR 42501
ALTER ROLE r_bob SUPERUSER;
--> ERROR 42501
ALTER ROLE r_bob PASSWORD 'new' CREATEROLE;
--> ERROR 42501
ALTER ROLE r_ann PASSWORD 'new';
--> ERROR 42501
ALTER ROLE r_ann SET search_path = a;
--> ERROR 42501
ALTER ROLE r_ann RENAME TO r_other;
--> ERROR 42501
CREATE ROLE r_friend;
--> ERROR 42501
DROP ROLE r_ann;
--> ERROR 42501
GRANT r_team TO r_hr;
--> ERROR 42501
GRANT pg_read_all_data TO r_bob;
--> ERROR 42501
ALTER GROUP r_team ADD USER r_hr;
--> ERROR 42501
COMMENT ON ROLE r_ann IS 'x';
--> ERROR 42501
REASSIGN OWNED BY r_ann TO r_bob;
--> ERROR 42501
DROP OWNED BY r_ann;
--> ERROR 42501

-- CREATEROLE reaches the roles that one has made.
SET SESSION AUTHORIZATION r_hr;
--> SET
CREATE ROLE r_root SUPERUSER;
--> ERROR 42501
CREATE ROLE r_maker CREATEDB;
--> ERROR 42501
CREATE ROLE r_reader IN ROLE pg_read_all_data;
--> ERROR 42501
CREATE ROLE r_intern;
--> CREATE ROLE
ALTER ROLE r_intern LOGIN PASSWORD 'y' CONNECTION LIMIT 2 VALID UNTIL '2040-01-01';
--> ALTER ROLE
ALTER ROLE r_intern SUPERUSER;
--> ERROR 42501
ALTER ROLE r_ann PASSWORD 'mine';
--> ERROR 42501
SET ROLE r_intern;
--> ERROR 42501
GRANT r_intern TO r_hr;
--> GRANT ROLE
SET ROLE r_intern;
--> SET
RESET ROLE;
--> RESET
ALTER ROLE r_intern RENAME TO r_junior;
--> ALTER ROLE
DROP ROLE r_ann;
--> ERROR 42501
DROP ROLE r_hr;
--> ERROR 55006
DROP ROLE r_junior;
--> DROP ROLE
RESET SESSION AUTHORIZATION;
--> RESET

-- The options of a membership.
GRANT r_team TO r_bob WITH INHERIT TRUE, SET FALSE, ADMIN OPTION;
--> GRANT ROLE
SET SESSION AUTHORIZATION r_bob;
--> SET
SELECT * FROM plans;
--> n:int4
SET ROLE r_team;
--> ERROR 42501
GRANT r_team TO r_hr;
--> GRANT ROLE
RESET SESSION AUTHORIZATION;
--> RESET
REVOKE ADMIN OPTION FOR r_team FROM r_bob;
--> ERROR 2BP01
DROP ROLE r_bob;
--> ERROR 2BP01
SELECT pg_has_role('r_hr', 'r_team', 'USAGE');
--> pg_has_role:bool
--> t
REVOKE ADMIN OPTION FOR r_team FROM r_bob CASCADE;
--> REVOKE ROLE
SELECT pg_has_role('r_hr', 'r_team', 'USAGE') hr, pg_has_role('r_bob', 'r_team', 'USAGE') bob;
--> hr:bool | bob:bool
--> f | t
REVOKE r_team FROM r_bob;
--> REVOKE ROLE
SELECT pg_has_role('r_bob', 'r_team', 'MEMBER');
--> pg_has_role:bool
--> f

-- Roles are transactional.
BEGIN;
--> BEGIN
CREATE ROLE r_brief;
--> CREATE ROLE
SET ROLE r_brief;
--> SET
SELECT current_user;
--> current_user:name
--> r_brief
ROLLBACK;
--> ROLLBACK
DROP ROLE r_brief;
--> ERROR 42704
DROP ROLE IF EXISTS r_brief;
--> DROP ROLE

-- A role cannot go while anything mentions it.
DROP ROLE pg_read_all_data;
--> ERROR 2BP01
ALTER ROLE pg_read_all_data LOGIN;
--> ERROR 42939
DROP ROLE r_team;
--> ERROR 2BP01
CREATE TABLE notes (id serial PRIMARY KEY);
--> CREATE TABLE
CREATE SCHEMA AUTHORIZATION r_ann;
--> CREATE SCHEMA
ALTER TABLE notes OWNER TO r_ann;
--> ALTER TABLE
ALTER SEQUENCE notes_id_seq OWNER TO r_bob;
--> ERROR 0A000
DROP ROLE r_ann;
--> ERROR 2BP01
REASSIGN OWNED BY r_ann TO r_bob;
--> REASSIGN OWNED
DROP ROLE r_ann;
--> DROP ROLE
SET ROLE r_bob;
--> SET
INSERT INTO notes DEFAULT VALUES RETURNING id;
--> id:int4
--> 1
CREATE TABLE r_ann.more ();
--> CREATE TABLE
RESET ROLE;
--> RESET
DROP OWNED BY r_bob, r_team;
--> DROP OWNED
SELECT * FROM notes;
--> ERROR 42P01
SELECT * FROM plans;
--> n:int4
DROP ROLE r_bob, r_team, r_hr;
--> DROP ROLE
