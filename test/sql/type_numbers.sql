-- Booleans, integers, floats and numeric: input, output, casts and modifiers.
SELECT ' yes '::bool, 'of'::bool, true::int, 7::bool, true::text, true || '';
--> bool:bool | bool:bool | int4:int4 | bool:bool | text:text | ?column?:text
--> t | f | 1 | t | true | true
SELECT 'maybe'::bool;
--> ERROR 22P02
SELECT 2147483647, 2147483648, -2147483648, 9223372036854775808, 0x1F, 0o17, 0b101, 1_000, 1.5e3, .50;
--> ?column?:int4 | ?column?:int8 | ?column?:int4 | ?column?:numeric | ?column?:int4 | ?column?:int4 | ?column?:int4 | ?column?:int4 | ?column?:numeric | ?column?:numeric
--> 2147483647 | 2147483648 | -2147483648 | 9223372036854775808 | 31 | 15 | 5 | 1000 | 1500 | 0.50
SELECT 32767::int2 + 1, 7 / -2, -7 % 3, 1::int2 << 15, 5 # 3, ~5::int8;
--> ?column?:int4 | ?column?:int4 | ?column?:int4 | ?column?:int2 | ?column?:int4 | ?column?:int8
--> 32768 | -3 | -1 | -32768 | 6 | -6
SELECT 32767::int2 + 1::int2;
--> ERROR 22003
SELECT (-9223372036854775807 - 1) / -1;
--> ERROR 22003
SELECT 1 / 0;
--> ERROR 22012
SELECT 2.5::int, 3.5::int, 2.5::float8::int, 3.5::float8::int, (-0.5)::int8;
--> int4:int4 | int4:int4 | int4:int4 | int4:int4 | int8:int8
--> 3 | 4 | 2 | 4 | -1
SELECT 'NaN'::numeric::int;
--> ERROR 0A000
SELECT 0.1::float4::float8, 1e15::float8, 123456789::float4, '-0'::float8, '-inf'::float4, 1::float(24), 1::float(25);
--> float8:float8 | float8:float8 | float4:float4 | float8:float8 | float4:float4 | float4:float4 | float8:float8
--> 0.10000000149 | 1e+15 | 1.2345679e+08 | -0 | -Infinity | 1 | 1
SELECT 1e308::float8 * 10;
--> ERROR 22003
SELECT 'nan'::float8 = 'nan', 'nan'::float8 > 'inf', '-0'::float8 = 0, 0.1::float4 = 0.1;
--> ?column?:bool | ?column?:bool | ?column?:bool | ?column?:bool
--> t | t | t | f
SET extra_float_digits = 0;
--> SET
SELECT (0.1::float8 + 0.2)::text, (1::float4 / 3)::text;
--> text:text | text:text
--> 0.3 | 0.333333333333333
RESET extra_float_digits;
--> RESET
SELECT 1.10 + 2.205, 1.10 * 2.0, 1 / 3.0, 100000 / 3.0, 10.5 % 3, 99999999999999999999 + 1, 1e-20 * 1e-20;
--> ?column?:numeric | ?column?:numeric | ?column?:numeric | ?column?:numeric | ?column?:numeric | ?column?:numeric | ?column?:numeric
--> 3.305 | 2.200 | 0.33333333333333333333 | 33333.333333333333 | 1.5 | 100000000000000000000 | 0.0000000000000000000000000000000000000001
SELECT 'inf'::numeric - 'inf', 1 / 'inf'::numeric, 'nan'::numeric > 'inf', 1.0 = 1.00;
--> ?column?:numeric | ?column?:numeric | ?column?:bool | ?column?:bool
--> NaN | 0 | t | t
CREATE TABLE prices (exact numeric(5,2), hundreds numeric(3,-2), tiny numeric(2,4), free numeric);
--> CREATE TABLE
INSERT INTO prices VALUES (1.005, 1250, 0.00994, 1.500), (-999.994, -49, 0, 'NaN'), ('NaN', NULL, NULL, 1e30);
--> INSERT 0 3
INSERT INTO prices (exact) VALUES (999.995);
--> ERROR 22003
INSERT INTO prices (exact) VALUES ('Infinity');
--> ERROR 22003
SELECT *, exact * exact AS square, exact + free AS total, pg_typeof(exact / 2) FROM prices;
--> exact:numeric | hundreds:numeric | tiny:numeric | free:numeric | square:numeric | total:numeric | pg_typeof:regtype
--> -999.99 | 0 | 0.0000 | NaN | 999980.0001 | NaN | numeric
--> 1.01 | 1300 | 0.0099 | 1.500 | 1.0201 | 2.510 | numeric
--> NaN | NULL | NULL | 1000000000000000000000000000000 | NaN | NaN | numeric
SELECT 9223372036854775807::numeric(19,0) * n FROM generate_series(1, 3) n;
--> ?column?:numeric
--> 18446744073709551614
--> 27670116110564327421
--> 9223372036854775807
SELECT '4294967295'::oid, (-1)::oid, 5::oid::int8, 5::oid < 6;
--> oid:oid | oid:oid | int8:int8 | ?column?:bool
--> 4294967295 | 4294967295 | 5 | t
SELECT int4('12'), float8(1), int4pl(1, 2), numeric_add(1.5, 1), booleq(true, false);
--> int4:int4 | float8:float8 | int4pl:int4 | numeric_add:numeric | booleq:bool
--> 12 | 1 | 3 | 2.5 | f
