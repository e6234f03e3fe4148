-- Defaults, sets, table rows and polymorphism.
CREATE FUNCTION f1(a int, b int DEFAULT 2) RETURNS int LANGUAGE sql IMMUTABLE AS 'select a+b';
--> CREATE FUNCTION
SELECT f1(1), f1(1, 3), f1(b => 1, a => 2), f1(NULL), public.f1(1);
--> f1:int4 | f1:int4 | f1:int4 | f1:int4 | f1:int4
--> 3 | 4 | 3 | NULL | 3
SELECT * FROM f1(1);
--> f1:int4
--> 3
SELECT f1(1.5);
--> ERROR 42883
CREATE FUNCTION f2(x int) RETURNS SETOF int LANGUAGE sql AS $$select generate_series(1,x)$$;
--> CREATE FUNCTION
SELECT f2(2), f2(3);
--> f2:int4 | f2:int4
--> 1 | 1
--> 2 | 2
--> NULL | 3
SELECT * FROM f2(2) WITH ORDINALITY;
--> f2:int4 | ordinality:int8
--> 1 | 1
--> 2 | 2
SELECT g, f FROM generate_series(0, 2) g LEFT JOIN f2(g) f ON TRUE;
--> g:int4 | f:int4
--> 0 | NULL
--> 1 | 1
--> 2 | 1
--> 2 | 2
CREATE TABLE p(id int PRIMARY KEY, name text);
--> CREATE TABLE
INSERT INTO p VALUES (1, 'a'), (2, 'b');
--> INSERT 0 2
CREATE FUNCTION f3(int) RETURNS p LANGUAGE sql STABLE AS 'select * from p where id=$1';
--> CREATE FUNCTION
SELECT f3(1), (f3(2)).name, f3(3), f3(3) IS NULL;
--> f3:record | name:text | f3:record | ?column?:bool
--> (1,a) | b | NULL | t
SELECT * FROM f3(3);
--> id:int4 | name:text
--> NULL | NULL
SELECT (f3(1)).*;
--> id:int4 | name:text
--> 1 | a
CREATE FUNCTION f4() RETURNS SETOF p LANGUAGE sql AS 'table p';
--> CREATE FUNCTION
SELECT * FROM f4() WHERE id = 1;
--> id:int4 | name:text
--> 1 | a
SELECT f4();
--> f4:record
--> (1,a)
--> (2,b)
SELECT (f4()).name;
--> name:text
--> a
--> b
CREATE FUNCTION f5(p) RETURNS text LANGUAGE sql AS 'select $1.name || $1.id';
--> CREATE FUNCTION
SELECT f5(p), p.f5, f5(p.*) FROM p;
--> f5:text | f5:text | f5:text
--> a1 | a1 | a1
--> b2 | b2 | b2
SELECT f5(ROW(1, 'z')), f5('(3,q)');
--> f5:text | f5:text
--> z1 | q3
CREATE FUNCTION f6(n int, OUT s int, OUT t text) LANGUAGE sql AS $$select n+1, 'x'$$;
--> CREATE FUNCTION
SELECT f6(1), (f6(1)).t;
--> f6:record | t:text
--> (2,x) | x
SELECT * FROM f6(1);
--> s:int4 | t:text
--> 2 | x
CREATE FUNCTION f7(n int) RETURNS TABLE(i int, sq bigint) LANGUAGE sql AS $$select g, g*g from generate_series(1,n) g order by g desc$$;
--> CREATE FUNCTION
SELECT * FROM p, f7(id);
--> id:int4 | name:text | i:int4 | sq:int8
--> 1 | a | 1 | 1
--> 2 | b | 1 | 1
--> 2 | b | 2 | 4
SELECT f7(2);
--> f7:record
--> (1,1)
--> (2,4)
SELECT array_agg(i) FROM f7(3);
--> array_agg:_int4
--> {3,2,1}
CREATE FUNCTION f8(anyelement, anyelement) RETURNS anyarray LANGUAGE sql AS 'select array[$1,$2]';
--> CREATE FUNCTION
SELECT f8(1, 2), f8('a'::text, 'b');
--> f8:_int4 | f8:_text
--> {1,2} | {a,b}
SELECT f8('a', 'b');
--> ERROR 42804
CREATE FUNCTION f9(VARIADIC xs int[]) RETURNS bigint LANGUAGE sql AS 'select sum(x) from unnest(xs) x';
--> CREATE FUNCTION
SELECT f9(1, 2, 3), f9(VARIADIC ARRAY[1]), f9(id, id) FROM p;
--> f9:int8 | f9:int8 | f9:int8
--> 6 | 1 | 2
--> 6 | 1 | 4
SELECT f9();
--> ERROR 42883
CREATE FUNCTION f10(x int) RETURNS int STRICT RETURN coalesce(x, 0) + 1;
--> CREATE FUNCTION
SELECT f10(NULL), f10(id) FROM p;
--> f10:int4 | f10:int4
--> NULL | 2
--> NULL | 3
CREATE FUNCTION f11(x int) RETURNS int BEGIN ATOMIC SELECT x*2; END;
--> CREATE FUNCTION
SELECT f11(sum(id)::int), sum(f11(id)), f11(rank() OVER ()::int) FROM p;
--> f11:int4 | sum:int8 | f11:int4
--> 6 | 6 | 2
SELECT f11(id), count(*) FROM p GROUP BY f11(id);
--> f11:int4 | count:int8
--> 2 | 1
--> 4 | 1
SELECT f3(id), count(*) FROM p GROUP BY f3(id);
--> f3:record | count:int8
--> (1,a) | 1
--> (2,b) | 1
SELECT f11(generate_series(1, 2)), f10(generate_series(1, 2));
--> f11:int4 | f10:int4
--> 2 | 2
--> 4 | 3
SELECT f3(generate_series(1, 2));
--> f3:record
--> (1,a)
--> (2,b)
SELECT f2(generate_series(1, 2));
--> f2:int4
--> 1
--> 1
--> 2
CREATE FUNCTION f15() RETURNS int LANGUAGE sql AS $$select 'a'::text$$;
--> ERROR 42P13
CREATE FUNCTION f16() RETURNS int LANGUAGE sql AS $$select nope$$;
--> ERROR 42703
CREATE FUNCTION f17() RETURNS record LANGUAGE sql AS $$select 1, 'a'::text$$;
--> CREATE FUNCTION
SELECT f17();
--> f17:record
--> (1,a)
SELECT * FROM f17() AS (a int, b text);
--> a:int4 | b:text
--> 1 | a
SELECT * FROM f17();
--> ERROR 42601
SELECT * FROM f17() AS (a int);
--> ERROR 42P13
CREATE FUNCTION f18(id int) RETURNS text LANGUAGE sql AS 'select name from p where p.id=f18.id';
--> CREATE FUNCTION
SELECT f18(2), f18(9);
--> f18:text | f18:text
--> b | NULL
CREATE FUNCTION f19(id int) RETURNS bigint LANGUAGE sql AS 'select count(*) from p where id=id';
--> CREATE FUNCTION
SELECT f19(1);
--> f19:int8
--> 2
CREATE FUNCTION f20(INOUT x int) LANGUAGE sql AS 'select x+1';
--> CREATE FUNCTION
SELECT * FROM f20(1), f20(2) y;
--> x:int4 | x:int4
--> 2 | 3
CREATE FUNCTION f21() RETURNS SETOF int[] LANGUAGE sql AS 'values (array[1]),(array[2,3])';
--> CREATE FUNCTION
SELECT * FROM f21();
--> f21:_int4
--> {1}
--> {2,3}
SELECT f21();
--> f21:_int4
--> {1}
--> {2,3}
CREATE FUNCTION f22(x float8) RETURNS float8 LANGUAGE sql AS 'select x-x';
--> CREATE FUNCTION
SELECT f22(random());
--> f22:float8
--> 0
CREATE OR REPLACE FUNCTION f1(a int, b int DEFAULT 2) RETURNS int LANGUAGE sql AS 'select a*b';
--> CREATE FUNCTION
SELECT f1(3);
--> f1:int4
--> 6
CREATE OR REPLACE FUNCTION f1(a int, b int DEFAULT 2) RETURNS text LANGUAGE sql AS 'select a::text';
--> ERROR 42P13
CREATE FUNCTION f1(text) RETURNS text LANGUAGE sql AS 'select $1';
--> CREATE FUNCTION
SELECT f1('1'), f1(1);
--> f1:text | f1:int4
--> 1 | 2
DROP FUNCTION f1;
--> ERROR 42725
DROP FUNCTION f1(text);
--> DROP FUNCTION

-- Inlining adds no error.
CREATE FUNCTION f24(x text) RETURNS varchar(2) LANGUAGE sql AS 'select x';
--> CREATE FUNCTION
SELECT f24('abcd');
--> f24:varchar
--> abcd
CREATE FUNCTION f25(x int) RETURNS int LANGUAGE sql AS 'select 1/x';
--> CREATE FUNCTION
SELECT CASE WHEN id > 5 THEN f25(0) END FROM p;
--> ERROR 22012
SELECT f25(id-1) FROM p WHERE id > 1;
--> f25:int4
--> 1
CREATE FUNCTION lower(int) RETURNS int RETURN 5;
--> CREATE FUNCTION
SELECT lower(1), lower('A');
--> lower:int4 | lower:text
--> 5 | a

-- penstock
CREATE FUNCTION factorial_of(n int) RETURNS int LANGUAGE sql AS 'SELECT CASE WHEN n <= 1 THEN 1 ELSE n * factorial_of(n - 1) END';
--> ERROR 0A000

CREATE FUNCTION twice() RETURNS int LANGUAGE sql IMMUTABLE VOLATILE AS 'SELECT 1';
--> ERROR 42601
CREATE FUNCTION twice() RETURNS int LANGUAGE sql AS 'SELECT 1', 'SELECT 2';
--> ERROR 42P13
