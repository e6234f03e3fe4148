-- Subqueries that compute with outer values which are equal without being identical.
CREATE TABLE t(id int, n numeric, f float8, a numeric[], tags text[], doc jsonb, raw json, span interval);
--> CREATE TABLE
INSERT INTO t VALUES (1, 1.0, 0, '{1.0,2}', '{a,b}', '{"k": [1.0, 2]}', '[1, 2]', '1 day'), (2, 1.00, '-0', '{1.00,2}', '[2:3]={a,b}', '{"k": [1.00, 2]}', '[1,2]', '24 hours'), (3, NULL, NULL, NULL, NULL, NULL, NULL, NULL), (4, 1.0, 'nan', '{}', '{}', '{"k": []}', '[]', '1 mon'), (5, 7, 0, '{{3,NULL},{1,2}}', '{NULL,a}', '{"j": 1}', '[null]', '30 days'), (6, 1.0, '-0', '{1.0,2}', '{a,b}', '{"k": [1.0, 2]}', '[1, 2]', '1 day');
--> INSERT 0 6
CREATE TABLE u(x int);
--> CREATE TABLE
INSERT INTO u VALUES (1), (2), (NULL);
--> INSERT 0 3
SELECT id, (SELECT string_agg(x::text, ' ') FROM unnest(a) x), (SELECT count(*) FROM unnest(tags)) FROM t ORDER BY id;
--> id:int4 | string_agg:text | count:int8
--> 1 | 1.0 2 | 2
--> 2 | 1.00 2 | 2
--> 3 | NULL | 0
--> 4 | NULL | 0
--> 5 | 3 1 2 | 2
--> 6 | 1.0 2 | 2
SELECT id, ARRAY(SELECT x FROM unnest(a) x), ARRAY(SELECT x FROM unnest(a) x ORDER BY x DESC NULLS LAST) FROM t ORDER BY id;
--> id:int4 | array:_numeric | array:_numeric
--> 1 | {1.0,2} | {2,1.0}
--> 2 | {1.00,2} | {2,1.00}
--> 3 | {} | {}
--> 4 | {} | {}
--> 5 | {3,NULL,1,2} | {3,2,1,NULL}
--> 6 | {1.0,2} | {2,1.0}
SELECT id, ARRAY(SELECT i FROM generate_subscripts(tags, 1) i) FROM t ORDER BY id;
--> id:int4 | array:_int4
--> 1 | {1,2}
--> 2 | {2,3}
--> 3 | {}
--> 4 | {}
--> 5 | {1,2}
--> 6 | {1,2}
SELECT id FROM t WHERE EXISTS (SELECT FROM jsonb_array_elements_text(doc -> 'k') e WHERE e = '1.00') ORDER BY id;
--> id:int4
--> 2
SELECT id FROM t WHERE NOT EXISTS (SELECT FROM unnest(tags) e WHERE e LIKE 'b%') ORDER BY id;
--> id:int4
--> 3
--> 4
--> 5
SELECT id, 'b' IN (SELECT unnest(tags)), 'b' NOT IN (SELECT upper(e) FROM unnest(tags) e) FROM t ORDER BY id;
--> id:int4 | ?column?:bool | ?column?:bool
--> 1 | t | t
--> 2 | t | t
--> 3 | f | t
--> 4 | f | t
--> 5 | NULL | NULL
--> 6 | t | t
SELECT id, (SELECT max(raw::text || x) FROM u), (SELECT count(*) FROM json_array_elements(raw)) FROM t ORDER BY id;
--> id:int4 | max:text | count:int8
--> 1 | [1, 2]2 | 2
--> 2 | [1,2]2 | 2
--> 3 | NULL | 0
--> 4 | []2 | 0
--> 5 | [null]2 | 1
--> 6 | [1, 2]2 | 2
SELECT id, (SELECT max((n * x)::text) FROM u), (SELECT min((f * x)::text) FROM u), (SELECT max((span * x)::text) FROM u) FROM t ORDER BY id;
--> id:int4 | max:text | min:text | max:text
--> 1 | 2.0 | 0 | 2 days
--> 2 | 2.00 | -0 | 48:00:00
--> 3 | NULL | NULL | NULL
--> 4 | 2.0 | NaN | 2 mons
--> 5 | 7 | 0 | 60 days
--> 6 | 2.0 | -0 | 2 days
SELECT id, (SELECT sum(x * n) FROM u WHERE x >= n) FROM t ORDER BY id;
--> id:int4 | sum:numeric
--> 1 | 3.0
--> 2 | 3.00
--> 3 | NULL
--> 4 | 3.0
--> 5 | NULL
--> 6 | 3.0
SELECT id, (SELECT string_agg(v::text, ' ' ORDER BY v::text) FROM (VALUES (n), (n + 1), (2.50)) s(v)) FROM t ORDER BY id;
--> id:int4 | string_agg:text
--> 1 | 1.0 2.0 2.50
--> 2 | 1.00 2.00 2.50
--> 3 | 2.50
--> 4 | 1.0 2.0 2.50
--> 5 | 2.50 7 8
--> 6 | 1.0 2.0 2.50
SELECT id, s.e, s.place FROM t LEFT JOIN LATERAL (SELECT e, place FROM unnest(a) WITH ORDINALITY s(e, place) WHERE e < 2) s ON true ORDER BY 1, 3;
--> id:int4 | e:numeric | place:int8
--> 1 | 1.0 | 1
--> 2 | 1.00 | 1
--> 3 | NULL | NULL
--> 4 | NULL | NULL
--> 5 | 1 | 3
--> 6 | 1.0 | 1
SELECT id, (SELECT (SELECT max(e::text || x) FROM unnest(a) e) FROM u WHERE x = 1) FROM t ORDER BY id;
--> id:int4 | max:text
--> 1 | 21
--> 2 | 21
--> 3 | NULL
--> 4 | NULL
--> 5 | 31
--> 6 | 21
SELECT id, (SELECT e FROM unnest(a) e ORDER BY e LIMIT 1) FROM t ORDER BY id;
--> id:int4 | e:numeric
--> 1 | 1.0
--> 2 | 1.00
--> 3 | NULL
--> 4 | NULL
--> 5 | 1
--> 6 | 1.0

-- What can fail is computed only for the rows that ask for it.
SELECT id, CASE WHEN n > 1 THEN (SELECT max(x / (n - 1)) FROM u) END FROM t ORDER BY id;
--> id:int4 | case:numeric
--> 1 | NULL
--> 2 | NULL
--> 3 | NULL
--> 4 | NULL
--> 5 | 0.33333333333333333333
--> 6 | NULL
SELECT id, (SELECT max(x + 1 / (n - 1)) FROM u WHERE x > 5) FROM t ORDER BY id;
--> id:int4 | max:numeric
--> 1 | NULL
--> 2 | NULL
--> 3 | NULL
--> 4 | NULL
--> 5 | NULL
--> 6 | NULL
SELECT id, (SELECT max(x / (n - 1)) FROM u) FROM t ORDER BY id;
--> ERROR 22012
SELECT id, (SELECT e FROM unnest(tags) e) FROM t ORDER BY id;
--> ERROR 21000
UPDATE t SET n = (SELECT sum(e) FROM unnest(a) e) WHERE EXISTS (SELECT FROM unnest(tags) e WHERE e = 'a');
--> UPDATE 4
SELECT id, n FROM t ORDER BY id;
--> id:int4 | n:numeric
--> 1 | 3.0
--> 2 | 3.00
--> 3 | NULL
--> 4 | 1.0
--> 5 | 6
--> 6 | 3.0
