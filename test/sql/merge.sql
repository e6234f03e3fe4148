CREATE TABLE s(id int, d int);
--> CREATE TABLE
CREATE TABLE t(id int PRIMARY KEY, v int DEFAULT 5 CHECK (v < 1000), g int GENERATED ALWAYS AS (v + 1) STORED);
--> CREATE TABLE
CREATE TABLE ch(id int REFERENCES t ON DELETE CASCADE ON UPDATE CASCADE);
--> CREATE TABLE
INSERT INTO t(id, v) VALUES (1, 10), (2, 20), (3, 30), (4, 40);
--> INSERT 0 4
INSERT INTO ch VALUES (1), (2), (3);
--> INSERT 0 3
INSERT INTO s VALUES (1, 1), (2, NULL), (3, 0), (5, 5), (6, NULL), (7, 7);
--> INSERT 0 6
MERGE INTO t USING s ON t.id = s.id WHEN MATCHED AND d IS NULL THEN DELETE WHEN MATCHED AND d = 0 THEN DO NOTHING WHEN MATCHED THEN UPDATE SET v = v + 10/d, id = t.id + 100 WHEN NOT MATCHED AND d > 5 THEN INSERT (id) VALUES (s.id) WHEN NOT MATCHED AND d > 0 THEN INSERT VALUES (id, DEFAULT);
--> MERGE 4
TABLE t;
--> id:int4 | v:int4 | g:int4
--> 101 | 20 | 21
--> 3 | 30 | 31
--> 4 | 40 | 41
--> 5 | 5 | 6
--> 7 | 5 | 6
TABLE ch;
--> id:int4
--> 101
--> 3
MERGE INTO t USING (VALUES (3), (3)) x(i) ON id = i WHEN MATCHED THEN DELETE;
--> ERROR 21000
MERGE INTO t USING (VALUES (3), (3)) x(i) ON id = i WHEN MATCHED THEN DO NOTHING;
--> MERGE 0
MERGE INTO t USING (VALUES (9), (9)) x(i) ON id = i WHEN NOT MATCHED THEN INSERT VALUES (i);
--> ERROR 23505
MERGE INTO t USING s ON t.id = s.id WHEN NOT MATCHED THEN INSERT VALUES (t.id);
--> ERROR 42P01
MERGE INTO t USING s ON t.id = s.id WHEN NOT MATCHED AND t.v = 1 THEN DO NOTHING;
--> ERROR 42P01
MERGE INTO t USING s ON t.id = s.id WHEN MATCHED THEN DELETE WHEN MATCHED THEN DELETE;
--> ERROR 42601
MERGE INTO t USING t ON TRUE WHEN MATCHED THEN DELETE;
--> ERROR 42712
MERGE INTO t USING s ON t.id = s.id WHEN MATCHED THEN UPDATE SET v = 5000;
--> ERROR 23514
MERGE INTO t USING s ON t.id = s.id WHEN NOT MATCHED THEN INSERT DEFAULT VALUES;
--> ERROR 23502
MERGE INTO t USING s ON t.id = s.id WHEN NOT MATCHED THEN INSERT (id, g) VALUES (1, 1);
--> ERROR 428C9
MERGE INTO t USING s ON t.id = s.id WHEN MATCHED AND sum(v) > 1 THEN DELETE;
--> ERROR 42803
WITH q AS (SELECT id, max(d) d FROM s GROUP BY 1) MERGE INTO t x USING q ON x.id = q.id AND q.id IN (SELECT id FROM s) WHEN MATCHED AND EXISTS(SELECT FROM ch WHERE ch.id = x.id) THEN UPDATE SET v = (SELECT count(*) FROM s WHERE s.id <= q.id) WHEN NOT MATCHED THEN INSERT (id, v) VALUES (id, (SELECT min(v) FROM t WHERE t.id > q.id));
--> MERGE 4
SELECT id, v, g FROM t;
--> id:int4 | v:int4 | g:int4
--> 1 | 5 | 6
--> 101 | 20 | 21
--> 2 | 5 | 6
--> 3 | 3 | 4
--> 4 | 40 | 41
--> 5 | 5 | 6
--> 6 | 5 | 6
--> 7 | 5 | 6
MERGE INTO t USING s JOIN ch USING (id) ON t.id = s.id WHEN MATCHED THEN UPDATE SET (v) = ROW(d);
--> MERGE 1
MERGE INTO t USING (SELECT t.id) z ON TRUE WHEN MATCHED THEN DELETE;
--> ERROR 42P01
MERGE INTO t USING generate_series(1, 2) g(x) ON FALSE WHEN NOT MATCHED THEN INSERT VALUES (x + 200, 1, DEFAULT);
--> MERGE 2
PREPARE m AS MERGE INTO t USING (SELECT $1::int i) z ON id = i WHEN MATCHED THEN UPDATE SET v = $2;
--> PREPARE
EXECUTE m(3, 3);
--> MERGE 1
SELECT id, v, g FROM t;
--> id:int4 | v:int4 | g:int4
--> 1 | 5 | 6
--> 101 | 20 | 21
--> 2 | 5 | 6
--> 201 | 1 | 2
--> 202 | 1 | 2
--> 3 | 3 | 4
--> 4 | 40 | 41
--> 5 | 5 | 6
--> 6 | 5 | 6
--> 7 | 5 | 6
WITH m AS (MERGE INTO t USING s ON TRUE WHEN MATCHED THEN DELETE) SELECT 1;
--> ERROR 0A000
SELECT * FROM s FULL JOIN t ON s.id = t.id AND EXISTS(SELECT FROM ch WHERE ch.id = s.id OR ch.id = t.v) ORDER BY 1, 3;
--> id:int4 | d:int4 | id:int4 | v:int4 | g:int4
--> 1 | 1 | NULL | NULL | NULL
--> 2 | NULL | NULL | NULL | NULL
--> 3 | 0 | 3 | 3 | 4
--> 5 | 5 | NULL | NULL | NULL
--> 6 | NULL | NULL | NULL | NULL
--> 7 | 7 | NULL | NULL | NULL
--> NULL | NULL | 1 | 5 | 6
--> NULL | NULL | 2 | 5 | 6
--> NULL | NULL | 4 | 40 | 41
--> NULL | NULL | 5 | 5 | 6
--> NULL | NULL | 6 | 5 | 6
--> NULL | NULL | 7 | 5 | 6
--> NULL | NULL | 101 | 20 | 21
--> NULL | NULL | 201 | 1 | 2
--> NULL | NULL | 202 | 1 | 2
SELECT t.id, t.v FROM s FULL JOIN t ON s.id = t.id AND s.d IN (SELECT t.id) GROUP BY t.id;
--> id:int4 | v:int4
--> 1 | 5
--> 101 | 20
--> 2 | 5
--> 201 | 1
--> 202 | 1
--> 3 | 3
--> 4 | 40
--> 5 | 5
--> 6 | 5
--> 7 | 5
--> NULL | NULL
CREATE TABLE merged_by_copy (a int);
--> CREATE TABLE
COPY (MERGE INTO merged_by_copy USING (SELECT) s ON false WHEN NOT MATCHED THEN INSERT VALUES (1)) TO STDOUT;
--> ERROR 0A000
