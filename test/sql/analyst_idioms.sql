CREATE TABLE t AS SELECT i, i % 4 AS g, 'p' || i * 7 % 13 AS page, nullif('r' || i % 5, 'r1') AS source, nullif(i * 5 % 1201, 5) AS at, (i % 3)::numeric * (CASE WHEN i < 9 THEN 1.0 ELSE 1.00 END) AS n FROM generate_series(1, 1200) i;
--> SELECT 1200

-- The first item of an ordered array.
SELECT g, (array_agg(page ORDER BY i))[1], (array_agg(page ORDER BY i DESC))[1] FROM t GROUP BY g ORDER BY g;
--> g:int4 | array_agg:text | array_agg:text
--> 0 | p2 | p2
--> 1 | p7 | p7
--> 2 | p1 | p1
--> 3 | p8 | p8
SELECT g, (array_agg(source ORDER BY i))[1], (array_agg(page ORDER BY at DESC))[1] FROM t GROUP BY g ORDER BY g;
--> g:int4 | array_agg:text | array_agg:text
--> 0 | r4 | p3
--> 1 | NULL | p7
--> 2 | r2 | p2
--> 3 | r3 | p9
SELECT g, (array_agg(source ORDER BY i) FILTER (WHERE source IS NOT NULL AND g > 0))[1] FROM t GROUP BY g ORDER BY g;
--> g:int4 | array_agg:text
--> 0 | NULL
--> 1 | r0
--> 2 | r2
--> 3 | r3
SELECT a[1], a[2], b[1], cardinality(b) FROM (SELECT array_agg(page ORDER BY i) a, array_agg(i ORDER BY i DESC) b FROM t) s;
--> a:text | a:text | b:int4 | cardinality:int4
--> p7 | p1 | 1200 | 1200
SELECT (array_agg(page ORDER BY i))[1] FROM t WHERE i < 0;
--> array_agg:text
--> NULL
SELECT g, (array_agg(i ORDER BY i DESC))[1] FROM t GROUP BY ROLLUP (g) HAVING (array_agg(page ORDER BY i))[1] > 'p2' ORDER BY g;
--> g:int4 | array_agg:int4
--> 1 | 1197
--> 3 | 1199
--> NULL | 1200
SELECT (array_agg(ARRAY[i, g] ORDER BY i))[1], (array_agg(DISTINCT page ORDER BY page DESC))[1] FROM t;
--> array_agg:int4 | array_agg:text
--> NULL | p9
SELECT g, max(first) FROM (SELECT g, (array_agg(page ORDER BY i))[1] AS first FROM t GROUP BY g, source) s GROUP BY g ORDER BY g;
--> g:int4 | max:text
--> 0 | p8
--> 1 | p9
--> 2 | p9
--> 3 | p8

-- Row constructors as keys.
SELECT count(DISTINCT (g, source)), count(DISTINCT (source, source)), count(DISTINCT ROW(n)) FROM t;
--> count:int8 | count:int8 | count:int8
--> 20 | 5 | 3
SELECT g, count(DISTINCT (page, nullif(g, g))) FROM t GROUP BY g ORDER BY g;
--> g:int4 | count:int8
--> 0 | 13
--> 1 | 13
--> 2 | 13
--> 3 | 13
SELECT ROW(source, g > 1), g, count(*) FROM t WHERE g < 2 GROUP BY 1, 2 ORDER BY 1, 2;
--> row:record | g:int4 | count:int8
--> (r0,f) | 0 | 60
--> (r0,f) | 1 | 60
--> (r2,f) | 0 | 60
--> (r2,f) | 1 | 60
--> (r3,f) | 0 | 60
--> (r3,f) | 1 | 60
--> (r4,f) | 0 | 60
--> (r4,f) | 1 | 60
--> (,f) | 0 | 60
--> (,f) | 1 | 60
SELECT DISTINCT ROW(g, ROW(1, 'a'::text)) FROM t ORDER BY 1;
--> row:record
--> (0,"(1,a)")
--> (1,"(1,a)")
--> (2,"(1,a)")
--> (3,"(1,a)")
SELECT ROW(1, 2), count(*) FROM t WHERE i < 0 GROUP BY 1;
--> row:record | count:int8

-- Patterns in an array.
SELECT source, source LIKE ANY ('{%2,r3%}'), source LIKE ANY ('{%2,NULL}'), source NOT ILIKE ALL ('{R2,NULL}'), source LIKE ALL ('{{r%},{%4}}'), source LIKE ANY ('{}'), source ~ ALL ('{}'), source LIKE ANY (NULL::text[]) FROM t WHERE i <= 5 ORDER BY i;
--> source:text | ?column?:bool | ?column?:bool | ?column?:bool | ?column?:bool | ?column?:bool | ?column?:bool | ?column?:bool
--> NULL | NULL | NULL | NULL | NULL | f | t | NULL
--> r2 | t | t | f | f | f | t | NULL
--> r3 | t | NULL | NULL | f | f | t | NULL
--> r4 | f | NULL | NULL | t | f | t | NULL
--> r0 | f | NULL | NULL | f | f | t | NULL
SELECT count(*) FROM t WHERE page ILIKE ANY (ARRAY['P' || g || '%', '%2', source]);
--> count:int8
--> 300
SELECT count(*) FILTER (WHERE at > ALL ('{3,900}')), count(*) FILTER (WHERE n < ANY ('{0.5,NULL}')) FROM t;
--> count:int8 | count:int8
--> 300 | 400

-- The mode of many values.
SELECT mode() WITHIN GROUP (ORDER BY page), mode() WITHIN GROUP (ORDER BY page DESC), percentile_disc(0.3) WITHIN GROUP (ORDER BY source), mode() WITHIN GROUP (ORDER BY n) = 0 FROM t;
--> mode:text | mode:text | percentile_disc:text | ?column?:bool
--> p1 | p8 | r2 | t
SELECT mode() WITHIN GROUP (ORDER BY i * i % 100003), mode() WITHIN GROUP (ORDER BY least(i, 9) * 1000) FROM generate_series(1, 200000::int8) i;
--> mode:int8 | mode:int8
--> 6 | 9000

-- A subquery's value as a pattern, a set or a unit.
SELECT count(*) FILTER (WHERE page LIKE (SELECT 'p1%')), count(*) FILTER (WHERE page LIKE (SELECT page FROM t WHERE i < 0)), count(*) FILTER (WHERE ARRAY[g, at] && ARRAY(SELECT i FROM t WHERE i < 3)), count(*) FILTER (WHERE source = (SELECT NULL::text)) FROM t;
--> count:int8 | count:int8 | count:int8 | count:int8
--> 369 | 0 | 600 | 0
SELECT u.unit, count(DISTINCT date_trunc(u.unit, timestamp '2020-01-01' + i * interval '1 hour')) FROM t LEFT JOIN (VALUES (0, 'day'), (1, 'week')) u(g, unit) USING (g) GROUP BY 1 ORDER BY 1;
--> unit:text | count:int8
--> day | 51
--> week | 8
--> NULL | 0
SELECT u.pattern, count(*) FILTER (WHERE page LIKE u.pattern) FROM t LEFT JOIN (VALUES (0, '%1')) u(g, pattern) USING (g) GROUP BY 1 ORDER BY 1;
--> pattern:text | count:int8
--> %1 | 46
--> NULL | 0
