SELECT abs(-2), @ -2.5, sign(-0.1), ceil(-1.5), floor(-1.5), round(2.5), round(2.5::float8), round(1234.567, -2), trunc(1.789, 2);
--> abs:int4 | ?column?:numeric | sign:numeric | ceil:numeric | floor:numeric | round:numeric | round:float8 | round:numeric | trunc:numeric
--> 2 | 2.5 | -1 | -1 | -2 | 3 | 2 | 1200 | 1.78
SELECT round(1.5::float8, 1);
--> ERROR 42883
SELECT abs(-2147483647 - 1);
--> ERROR 22003
SELECT div(9.5, 2), mod(-9, 4), gcd(12, 18), lcm(4.5, 6), factorial(20), scale(1.500), min_scale(1.500), trim_scale(1.500);
--> div:numeric | mod:int4 | gcd:int4 | lcm:numeric | factorial:numeric | scale:int4 | min_scale:int4 | trim_scale:numeric
--> 4 | -1 | 6 | 18.0 | 2432902008176640000 | 3 | 1 | 1.5
SELECT sqrt(2.0), exp(1.0), ln(10.0), log(1000.0), log(2, 64.0), 2 ^ 10, 2.0 ^ 0.5, 1.1 ^ -3, 1.000000000000000000001 ^ 0.5;
--> sqrt:numeric | exp:numeric | ln:numeric | log:numeric | log:numeric | ?column?:float8 | ?column?:numeric | ?column?:numeric | ?column?:numeric
--> 1.414213562373095 | 2.7182818284590452 | 2.3025850929940457 | 3.0000000000000000 | 6.0000000000000000 | 1024 | 1.4142135623730950 | 0.7513148009015778 | 1.000000000000000000000
SELECT |/ 16, ||/ 27, log10(1000::float8), exp(1), power(-8, 3), pi(), degrees(pi()), radians(90), erf(1);
--> ?column?:float8 | ?column?:float8 | log10:float8 | exp:float8 | power:float8 | pi:float8 | degrees:float8 | radians:float8 | erf:float8
--> 4 | 3 | 3 | 2.71828182846 | -512 | 3.14159265359 | 180 | 1.57079632679 | 0.84270079295
SELECT sqrt(-1);
--> ERROR 2201F
SELECT ln(0);
--> ERROR 2201E
SELECT (-8) ^ 0.5;
--> ERROR 2201F
SELECT sind(30), cosd(60), tand(45), asind(0.5), atan2d(1, -1), sin(1), atan2(1, 2), tanh(1), acosh(1);
--> sind:float8 | cosd:float8 | tand:float8 | asind:float8 | atan2d:float8 | sin:float8 | atan2:float8 | tanh:float8 | acosh:float8
--> 0.5 | 0.5 | 1 | 30 | 135 | 0.841470984808 | 0.463647609001 | 0.761594155956 | 0
SELECT asin(2);
--> ERROR 22003
SELECT x, width_bucket(x, 0, 10, 4), width_bucket(x::float8, 10, 0, 4), width_bucket(x, ARRAY[1, 5.5]), round(x / 3, 2) FROM (VALUES (-1), (0), (2.5), (10), (NULL)) t (x);
--> x:numeric | width_bucket:int4 | width_bucket:int4 | width_bucket:int4 | round:numeric
--> -1 | 0 | 5 | 0 | -0.33
--> 0 | 1 | 5 | 0 | 0.00
--> 10 | 5 | 1 | 2 | 3.33
--> 2.5 | 2 | 4 | 1 | 0.83
--> NULL | NULL | NULL | NULL | NULL
SELECT greatest(1, 2.5, NULL), least('b', 'a'), num_nulls(1, NULL, NULL), num_nonnulls(VARIADIC ARRAY[1, NULL]);
--> greatest:numeric | least:text | num_nulls:int4 | num_nonnulls:int4
--> 2.5 | a | 2 | 1
SELECT generate_series(10, 1, -4), generate_series(0.5, 1.5, 0.25);
--> generate_series:int4 | generate_series:numeric
--> 10 | 0.5
--> 2 | 1.00
--> 6 | 0.75
--> NULL | 1.25
--> NULL | 1.50
SELECT generate_series(2147483646, 2147483647);
--> generate_series:int4
--> 2147483646
--> 2147483647
SELECT count(*) FROM generate_series(8e131071, 9e131071, 1e131071);
--> count:int8
--> 2
SELECT generate_series(1, 2, 0);
--> ERROR 22023
SELECT setseed(0.25);
--> setseed:void
--> ''
SELECT random(), random_normal(10, 2);
--> random:float8 | random_normal:float8
--> 0.197263584984 | 8.86917686713
SELECT regr_count(x, x), mode() WITHIN GROUP (ORDER BY x) FROM (VALUES ('-0'::float8), (1.7e308)) t (x);
--> regr_count:int8 | mode:float8
--> 2 | -0
SELECT hashtext('penstock'), hashtext('a key of more than twelve bytes'), hashtextextended('a', 7), hashint4(-5) = hashint8(-5), hashint8(1e12::int8);
--> hashtext:int4 | hashtext:int4 | hashtextextended:int8 | ?column?:bool | hashint8:int4
--> 1422984612 | -1141632638 | 6761863715122467050 | t | -941514324
