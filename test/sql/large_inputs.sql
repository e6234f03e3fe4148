-- Inputs large enough for several morsels, parallel merges, cutoffs and the other paths that small tables never take.
CREATE TABLE big AS
SELECT i, i * 7919 % 20011 AS k, nullif(i * 31 % 1009, 5) AS n, (i * 104729::bigint % 9973 / 7.0)::numeric(10, 3) AS price,
       nullif('name ' || i * 13 % 3001, 'name 7') AS name, (i % 11)::text AS bucket, repeat('x', i % 9) || i % 40000 AS ragged
FROM generate_series(1, 140000) i;
--> SELECT 140000
CREATE TABLE dim AS SELECT i AS k, 'group ' || i % 700 AS label, nullif(i % 5, 0) AS kind FROM generate_series(0, 20010) i;
--> SELECT 20011

-- Top-N sorts, in each direction and with NULLs at each end.
SELECT i FROM big ORDER BY i DESC LIMIT 3;
--> i:int4
--> 140000
--> 139999
--> 139998
SELECT n, i FROM big ORDER BY n DESC, i LIMIT 2 OFFSET 137;
--> n:int4 | i:int4
--> NULL | 138461
--> NULL | 139470
SELECT n, i FROM big ORDER BY n NULLS FIRST, i DESC LIMIT 3 OFFSET 137;
--> n:int4 | i:int4
--> NULL | 1237
--> NULL | 228
--> 0 | 139242
SELECT n, i FROM big WHERE n IS NULL OR i < 3 ORDER BY n, i DESC LIMIT 4;
--> n:int4 | i:int4
--> 31 | 1
--> 62 | 2
--> NULL | 139470
--> NULL | 138461
SELECT name, i FROM big WHERE name LIKE '%9' ORDER BY name DESC, i DESC LIMIT 3;
--> name:text | i:int4
--> name 999 | 137892
--> name 999 | 134891
--> name 999 | 131890
SELECT price, i, label FROM big LEFT JOIN dim ON dim.k = big.i ORDER BY price DESC, i LIMIT 3;
--> price:numeric | i:int4 | label:text
--> 1424.571 | 9574 | group 474
--> 1424.571 | 19547 | group 647
--> 1424.571 | 29520 | NULL
SELECT big.k, i, label FROM big JOIN dim USING (k) WHERE kind = 2 ORDER BY big.k DESC, i LIMIT 3;
--> k:int4 | i:int4 | label:text
--> 20007 | 15887 | group 407
--> 20007 | 35898 | group 407
--> 20007 | 55909 | group 407

-- The first ranks of each partition.
SELECT count(*), sum(i) FROM (SELECT i, row_number() OVER (PARTITION BY name ORDER BY price DESC, i) r FROM big) w WHERE r <= 2;
--> count:int8 | sum:int8
--> 6002 | 413504789
SELECT count(*), sum(i) FROM (SELECT i, rank() OVER (PARTITION BY bucket ORDER BY n DESC) r FROM big) w WHERE r < 20;
--> count:int8 | sum:int8
--> 278 | 19436092
SELECT count(*), sum(i), sum(s) FROM (SELECT i, dense_rank() OVER w r, rank() OVER w s FROM big WINDOW w AS (PARTITION BY bucket ORDER BY name NULLS FIRST)) w WHERE r = 3;
--> count:int8 | sum:int8 | sum:numeric
--> 47 | 3320033 | 441
SELECT count(*), sum(c) FROM (SELECT rank() OVER w r, count(*) OVER (PARTITION BY bucket) c FROM big WINDOW w AS (PARTITION BY bucket ORDER BY price / 3)) w WHERE r <= 30;
--> count:int8 | sum:numeric
--> 331 | 4212727

-- Many groups, by integers, by strings and by the columns of a join's build side.
SELECT count(*), sum(s), sum(c), max(m) FROM (SELECT sum(price / 3) s, count(DISTINCT bucket) c, min(name) m FROM big GROUP BY k) g;
--> count:int8 | sum:numeric | sum:numeric | max:text
--> 20011 | 33237768.00200000000000003333 | 140000 | name 1774
SELECT count(*), sum(s * s) FROM (SELECT sum(i) s FROM big GROUP BY ragged) g;
--> count:int8 | sum:numeric
--> 140000 | 914676466690000
SELECT count(*), sum(s * s) FROM (SELECT sum(i) s FROM big GROUP BY name, bucket, n) g;
--> count:int8 | sum:numeric
--> 140000 | 914676466690000
SELECT count(*), sum(s * p) FROM (SELECT sum(i) s, percentile_disc(0.5) WITHIN GROUP (ORDER BY n) p FROM big JOIN dim USING (k) GROUP BY label, kind) g;
--> count:int8 | sum:numeric
--> 700 | 4934156706079
SELECT sum(CASE WHEN bucket = '1' THEN price END), count(CASE WHEN n > 1000 THEN 1 / (n - 1000) END), min(CASE WHEN i < 0 THEN name END) FROM big;
--> sum:numeric | count:int8 | min:text
--> 9065676.859 | 1110 | NULL

-- Sorts of short strings.
SELECT md5(string_agg(ragged, ',')) FROM (SELECT ragged FROM big ORDER BY ragged DESC) s;
--> md5:text
--> 4487bd99d57fae71f9e3d9364f13cc91
SELECT sum(r * i) FROM (SELECT i, rank() OVER (PARTITION BY name ORDER BY ragged) r FROM big) w;
--> sum:numeric
--> 235232583464
