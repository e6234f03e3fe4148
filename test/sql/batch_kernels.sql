-- Kernels that look at a whole batch first. The first 2,048 rows are ordinary; later ones have NULLs and extremes.
CREATE TABLE t AS SELECT k, k % 5 AS g, CASE WHEN k < 2100 OR k % 7 > 0 THEN (k * 7919 % 10007 - 5000)::bigint END AS n, CASE WHEN k < 4100 THEN (k * 37 % 1001 - 500) / 4.0 WHEN k % 9 > 0 THEN k / 8.0 END::float8 AS f, CASE WHEN k < 2100 OR k % 11 > 0 THEN repeat('ab', k % 30) || md5(k::text) || 'Küche' END AS s, CASE WHEN k < 4200 OR k % 13 > 0 THEN timestamp '2024-01-30 20:00' + CASE WHEN k <= 2048 THEN k * interval '5 seconds' ELSE (k - 2048) * interval '41 minutes' END END AS ts FROM generate_series(1, 5000) k;
--> SELECT 5000
SELECT g, sum(n), count(n), avg(n), sum(n * 1759218604), sum(n * 1759218604441600), sum(-abs(n) * 0.01), sum(8796093022208), sum(-8796093022208) FROM t GROUP BY 1 ORDER BY 1;
--> g:int4 | sum:numeric | count:int8 | avg:numeric | sum:numeric | sum:numeric | sum:numeric | sum:numeric | sum:numeric
--> 0 | 34426 | 917 | 37.5419847328244275 | 60562859661304 | 60562859676506521600 | -22990.82 | 8796093022208000 | -8796093022208000
--> 1 | 17410 | 917 | 18.9858233369683751 | 30627995895640 | 30627995903328256000 | -22911.18 | 8796093022208000 | -8796093022208000
--> 2 | -3703 | 917 | -4.0381679389312977 | -6514386490612 | -6514386492247244800 | -22843.61 | 8796093022208000 | -8796093022208000
--> 3 | -3404 | 917 | -3.7121046892039258 | -5988380128016 | -5988380129519206400 | -22923.40 | 8796093022208000 | -8796093022208000
--> 4 | -14510 | 917 | -15.8233369683751363 | -25526261944040 | -25526261950447616000 | -23030.50 | 8796093022208000 | -8796093022208000
SELECT k % 256, sum(n), avg(n) FROM t GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT 3;
--> ?column?:int4 | sum:numeric | avg:numeric
--> 185 | 18100 | 1064.7058823529411765
--> 68 | 17342 | 963.4444444444444444
--> 94 | 15916 | 884.2222222222222222
SELECT g, sum(f), sum(-abs(f * 0)), avg(-abs(f * 0)), min(f), max(f), round(var_pop(f)::numeric, 4), round(corr(f, k)::numeric, 8), mode() WITHIN GROUP (ORDER BY n % 9 DESC) FROM t GROUP BY 1 ORDER BY 1;
--> g:int4 | sum:float8 | sum:float8 | avg:float8 | min:float8 | max:float8 | round:numeric | round:numeric | mode:int8
--> 0 | 91525 | -0 | 0 | -124.75 | 625 | 48903.1769 | 0.62212923 | 0
--> 1 | 90897.5 | -0 | 0 | -125 | 624.5 | 48688.2105 | 0.62081970 | 0
--> 2 | 90769.75 | -0 | 0 | -125 | 624.625 | 48760.9484 | 0.62075821 | 0
--> 3 | 90892.25 | -0 | 0 | -125 | 624.75 | 48786.4267 | 0.62117845 | 0
--> 4 | 91014.75 | -0 | 0 | -125 | 624.875 | 48813.0355 | 0.62001567 | 0
SELECT sum(CASE WHEN k > 4000 THEN 1e308 ELSE f END) FROM t GROUP BY g;
--> ERROR 22003
SELECT var_pop(CASE WHEN k = 3 THEN 1e200 ELSE f END) FROM t WHERE k < 2000 GROUP BY g;
--> ERROR 22003
SELECT g, var_pop(CASE WHEN k = 3 THEN 'infinity' ELSE 1::float8 END), sum(CASE WHEN k = 3 THEN 'infinity' ELSE f END) FROM t GROUP BY 1 ORDER BY 1;
--> g:int4 | var_pop:float8 | sum:float8
--> 0 | 0 | 91525
--> 1 | 0 | 90897.5
--> 2 | 0 | 90769.75
--> 3 | NaN | Infinity
--> 4 | 0 | 91014.75
SELECT max(CASE WHEN k = 77 THEN 'NaN' ELSE f END), min(CASE WHEN k = 77 THEN '-infinity' ELSE f END) FROM t WHERE k < 4000;
--> max:float8 | min:float8
--> NaN | -Infinity
SELECT md5(string_agg(ROW(floor(f), ceil(f), round(f), trunc(f), abs(f), sqrt(abs(f)), f + k, f - k, f * k, f / k, power(f, 2), (n * 1759218604441)::float8)::text, '' ORDER BY k)) FROM t;
--> md5:text
--> f7dfde157c5f9ce6c4de5202043c69e4
SELECT max(f * 1e306) FROM t;
--> ERROR 22003
SELECT max(k / f) FROM t;
--> ERROR 22012
SELECT count(*) FILTER (WHERE s LIKE '%abc%'), count(*) FILTER (WHERE s NOT LIKE '%abc%'), count(*) FILTER (WHERE s LIKE 'ab%ba1%0_K%che'), count(*) FILTER (WHERE s NOT LIKE '%b0%f%'), count(*) FILTER (WHERE s LIKE '%üche%'), count(*) FILTER (WHERE s LIKE '%' || repeat('ab', 17) || '%'), count(*) FILTER (WHERE s ILIKE '%ABC%KÜ%'), count(*) FILTER (WHERE s LIKE '%' || g || 'K%'), count(s LIKE '%abc%') FROM t;
--> count:int8 | count:int8 | count:int8 | count:int8 | count:int8 | count:int8 | count:int8 | count:int8 | count:int8
--> 306 | 4430 | 4 | 4156 | 4736 | 2049 | 306 | 294 | 4736
SELECT md5(string_agg(upper(s) || lower(upper(s)), '' ORDER BY k)) FROM t;
--> md5:text
--> 6c3526e33e5ad6531e25724946494e25
SELECT (SELECT count(*) FROM t WHERE n IS NULL), (SELECT count(*) FROM t WHERE s IS NOT NULL AND k > 2500), (SELECT count(*) FROM t WHERE nullif(g, 2) IS NULL), sum(CASE WHEN f IS NOT NULL THEN 1 ELSE 0 END) FROM t;
--> count:int8 | count:int8 | count:int8 | sum:int8
--> 415 | 2273 | 1000 | 4900
SELECT md5(string_agg(ROW(extract(year FROM ts), extract(month FROM ts), extract(doy FROM ts), extract(isodow FROM ts::date), extract(week FROM ts), date_trunc('day', ts), date_trunc('week', ts), date_trunc('month', ts), date_trunc('quarter', ts), date_trunc('decade', ts))::text, '' ORDER BY k)) FROM t;
--> md5:text
--> 75e887f2175efd82406d3b002e257758
SELECT md5(string_agg(ROW(ts + interval '1 month', ts - interval '1 year 2 mons -3 days 04:05', ts::date + interval '13 months 1 hour', ts::date - interval '1 month', ts + interval '200 years', ts + interval '36 hours')::text, '' ORDER BY k)) FROM t;
--> md5:text
--> 678a53776f485d6f2ba1588edc3db49b
SET timezone = 'Europe/Berlin';
--> SET
SELECT md5(string_agg(ROW(ts::timestamptz + interval '1 month', ts::timestamptz - interval '1 day', ts::timestamptz + interval '25 hours', date_trunc('day', ts::timestamptz), extract(day FROM ts::timestamptz))::text, '' ORDER BY k)) FROM t;
--> md5:text
--> e0748a8a72e28d6d2c171ac00e05bf20
RESET timezone;
--> RESET
SELECT count(*), sum(c * c), sum(a), sum(b) FROM (SELECT extract(hour FROM ts) AS a, floor(extract(epoch FROM ts) / 900) * 900 AS b, count(*) AS c FROM t GROUP BY 1, 2) s;
--> count:int8 | sum:numeric | sum:numeric | sum:numeric
--> 2900 | 368854 | 33383 | 4957901069400
-- Few rows are left of the segment, so they are read together.
CREATE TABLE sparse AS SELECT k, k::text AS s FROM generate_series(1, 20000) k;
--> SELECT 20000
DELETE FROM sparse WHERE k % 1000 > 1 AND k NOT IN (4096, 4097, 8192);
--> DELETE 19957
SELECT count(*), sum(k), max(s), string_agg(s, ',' ORDER BY k) FILTER (WHERE k BETWEEN 4000 AND 5000) FROM sparse;
--> count:int8 | sum:int8 | max:text | string_agg:text
--> 43 | 416405 | 9001 | 4000,4001,4096,4097,5000
UPDATE sparse SET s = 'x' WHERE k > 19000;
--> UPDATE 2
SELECT * FROM sparse WHERE k > 18500 ORDER BY k;
--> k:int4 | s:text
--> 19000 | 19000
--> 19001 | x
--> 20000 | x
-- The subquery's tables are joined only by way of the outer row.
SELECT sum((SELECT a.n + b.k FROM t a, t b WHERE a.k = o.k + 1 AND b.k = o.n)) FROM t o WHERE o.k % 50 = 0;
--> sum:numeric
--> 119650
SELECT count(*) FROM t o WHERE o.k % 50 = 0 AND NOT EXISTS (SELECT FROM t a, t b WHERE a.k = o.n AND b.k = o.k + 1 AND a.g < b.g);
--> count:int8
--> 93
SELECT sum((SELECT count(*) FROM t a JOIN t b ON b.k = o.n WHERE a.n = o.k)) FROM t o WHERE o.k % 50 = 0;
--> sum:numeric
--> 18
