CREATE TABLE t AS SELECT n FROM generate_series(1, 8) n;
--> SELECT 8
DECLARE c CURSOR FOR SELECT 1;
--> ERROR 25P01
FETCH c;
--> ERROR 34000

BEGIN;
--> BEGIN
DECLARE c SCROLL CURSOR FOR SELECT n FROM t ORDER BY n;
--> DECLARE CURSOR
FETCH 0 c;
--> n:int4
FETCH 4 c;
--> n:int4
--> 1
--> 2
--> 3
--> 4
FETCH 0 c;
--> n:int4
--> 4
MOVE 0 c;
--> MOVE 1
FETCH BACKWARD 2 c;
--> n:int4
--> 3
--> 2
FETCH PRIOR c;
--> n:int4
--> 1
FETCH PRIOR c;
--> n:int4
FETCH PRIOR c;
--> n:int4
FETCH NEXT c;
--> n:int4
--> 1
FETCH LAST c;
--> n:int4
--> 8
FETCH c;
--> n:int4
FETCH c;
--> n:int4
FETCH -2 c;
--> n:int4
--> 8
--> 7
FETCH ABSOLUTE 3 c;
--> n:int4
--> 3
FETCH ABSOLUTE 3 c;
--> n:int4
--> 3
FETCH ABSOLUTE -3 c;
--> n:int4
--> 6
FETCH RELATIVE -2 c;
--> n:int4
--> 4
FETCH RELATIVE 3 c;
--> n:int4
--> 7
FETCH RELATIVE 0 c;
--> n:int4
--> 7
FETCH RELATIVE 30 c;
--> n:int4
FETCH BACKWARD 1 c;
--> n:int4
--> 8
FETCH ABSOLUTE -30 c;
--> n:int4
FETCH BACKWARD -1 c;
--> n:int4
--> 1
MOVE ALL c;
--> MOVE 7
MOVE BACKWARD ALL c;
--> MOVE 8
MOVE 5 c;
--> MOVE 5
FETCH ALL c;
--> n:int4
--> 6
--> 7
--> 8
FETCH FIRST c;
--> n:int4
--> 1
MOVE ABSOLUTE 0 c;
--> MOVE 0
FETCH c;
--> n:int4
--> 1
SELECT name, is_holdable, is_binary, is_scrollable FROM pg_cursors;
--> name:text | is_holdable:bool | is_binary:bool | is_scrollable:bool
--> c | f | f | t
DECLARE c CURSOR FOR SELECT 1;
--> ERROR 42P03
ROLLBACK;
--> ROLLBACK

BEGIN;
--> BEGIN
DECLARE c NO SCROLL CURSOR FOR SELECT n FROM t ORDER BY n;
--> DECLARE CURSOR
FETCH ABSOLUTE 4 c;
--> n:int4
--> 4
FETCH RELATIVE 2 c;
--> n:int4
--> 6
FETCH PRIOR c;
--> ERROR 55000
ROLLBACK;
--> ROLLBACK

-- A cursor keeps the rows that there were when it was declared, and its place across a savepoint.
BEGIN;
--> BEGIN
DECLARE c CURSOR FOR SELECT n FROM t ORDER BY n;
--> DECLARE CURSOR
DECLARE held CURSOR WITH HOLD FOR SELECT n FROM t ORDER BY n;
--> DECLARE CURSOR
DELETE FROM t WHERE n < 7;
--> DELETE 6
SAVEPOINT a;
--> SAVEPOINT
DECLARE later CURSOR FOR SELECT 1;
--> DECLARE CURSOR
FETCH 2 c;
--> n:int4
--> 1
--> 2
ROLLBACK TO a;
--> ROLLBACK
FETCH 2 c;
--> n:int4
--> 3
--> 4
FETCH later;
--> ERROR 34000
ROLLBACK TO a;
--> ROLLBACK
FETCH 2 held;
--> n:int4
--> 1
--> 2
COMMIT;
--> COMMIT
FETCH c;
--> ERROR 34000
DROP TABLE t;
--> DROP TABLE
BEGIN;
--> BEGIN
FETCH 2 held;
--> n:int4
--> 3
--> 4
ROLLBACK;
--> ROLLBACK
FETCH ALL held;
--> n:int4
--> 5
--> 6
--> 7
--> 8
CLOSE held;
--> CLOSE CURSOR
CLOSE held;
--> ERROR 34000

BEGIN;
--> BEGIN
DECLARE held CURSOR WITH HOLD FOR SELECT 1;
--> DECLARE CURSOR
ROLLBACK;
--> ROLLBACK
FETCH held;
--> ERROR 34000

BEGIN;
--> BEGIN
DECLARE c CURSOR FOR SELECT 1 / (n - 1) FROM generate_series(1, 2) n;
--> DECLARE CURSOR
SAVEPOINT a;
--> SAVEPOINT
FETCH c;
--> ERROR 22012
ROLLBACK TO a;
--> ROLLBACK
FETCH c;
--> ERROR 55000
ROLLBACK;
--> ROLLBACK

BEGIN;
--> BEGIN
DECLARE c SCROLL CURSOR FOR SELECT 1 WHERE false;
--> DECLARE CURSOR
FETCH LAST c;
--> ?column?:int4
FETCH ALL c;
--> ?column?:int4
CLOSE ALL;
--> CLOSE CURSOR ALL
DECLARE c SCROLL NO SCROLL CURSOR FOR SELECT 1;
--> ERROR 42P11
ROLLBACK;
--> ROLLBACK
