-- A statement that is sent again is not answered from what it meant before.
SELECT 1, 'a';
--> ?column?:int4 | ?column?:text
--> 1 | a
SELECT 1, 'a';
--> ?column?:int4 | ?column?:text
--> 1 | a
CREATE FUNCTION answer() RETURNS int LANGUAGE sql AS 'SELECT 1';
--> CREATE FUNCTION
SELECT answer();
--> answer:int4
--> 1
CREATE OR REPLACE FUNCTION answer() RETURNS int LANGUAGE sql AS 'SELECT 2';
--> CREATE FUNCTION
SELECT answer();
--> answer:int4
--> 2
SELECT '01/02/2025'::date;
--> date:date
--> 2025-01-02
SET DateStyle = 'ISO, DMY';
--> SET
SELECT '01/02/2025'::date;
--> date:date
--> 2025-02-01
PREPARE echo(int) AS SELECT $1;
--> PREPARE
EXECUTE echo(1);
--> ?column?:int4
--> 1
EXECUTE echo(2);
--> ?column?:int4
--> 2
BEGIN;
--> BEGIN
SELECT 1, 'a';
--> ?column?:int4 | ?column?:text
--> 1 | a
SELECT 1 / 0;
--> ERROR 22012
SELECT 1, 'a';
--> ERROR 25P02
ROLLBACK;
--> ROLLBACK
