-- NOT NULL, CHECK, keys, identity and generated columns.
CREATE TABLE items (
  id int GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  sku text NOT NULL UNIQUE,
  price numeric(8,2) CHECK (price > 0) DEFAULT 1,
  stock int DEFAULT 0,
  worth numeric GENERATED ALWAYS AS (price * stock) STORED,
  CONSTRAINT sane CHECK (stock >= 0 AND stock < 1000));
--> CREATE TABLE
INSERT INTO items (sku, price, stock) VALUES ('a', 2.505, 2), ('b', DEFAULT, NULL), ('c', NULL, 1) RETURNING *;
--> id:int4 | sku:text | price:numeric | stock:int4 | worth:numeric
--> 1 | a | 2.51 | 2 | 5.02
--> 2 | b | 1.00 | NULL | NULL
--> 3 | c | NULL | 1 | NULL
INSERT INTO items (id, sku) VALUES (9, 'd');
--> ERROR 428C9
INSERT INTO items (id, sku) OVERRIDING SYSTEM VALUE VALUES (1, 'd');
--> ERROR 23505
INSERT INTO items (id, sku) OVERRIDING SYSTEM VALUE VALUES (90, 'd'), (91, 'd');
--> ERROR 23505
INSERT INTO items (sku) VALUES (NULL);
--> ERROR 23502
INSERT INTO items (sku, price) VALUES ('e', 0);
--> ERROR 23514
INSERT INTO items (sku, worth) VALUES ('e', 1);
--> ERROR 428C9
UPDATE items SET stock = stock - 2;
--> ERROR 23514
UPDATE items SET stock = coalesce(stock, 0) + 10 RETURNING sku, worth;
--> sku:text | worth:numeric
--> a | 30.12
--> b | 10.00
--> c | NULL
UPDATE items SET sku = 'a' WHERE sku = 'b';
--> ERROR 23505
UPDATE items SET id = 5;
--> ERROR 428C9
SELECT * FROM items;
--> id:int4 | sku:text | price:numeric | stock:int4 | worth:numeric
--> 1 | a | 2.51 | 12 | 30.12
--> 2 | b | 1.00 | 10 | 10.00
--> 3 | c | NULL | 11 | NULL

-- Keys are equal as values are, not as they are written.
CREATE TABLE keys (n numeric UNIQUE, f float8 UNIQUE, c char(4) UNIQUE, i interval UNIQUE, a int, b int, UNIQUE NULLS NOT DISTINCT (a, b));
--> CREATE TABLE
INSERT INTO keys VALUES (1.0, 0, 'x', '1 day', 1, NULL), (NULL, 'NaN', NULL, NULL, 2, NULL), (NULL, NULL, NULL, NULL, NULL, NULL);
--> INSERT 0 3
INSERT INTO keys (n, a) VALUES (1.000, 10);
--> ERROR 23505
INSERT INTO keys (f, a) VALUES ('-0', 10);
--> ERROR 23505
INSERT INTO keys (f, a) VALUES ('NaN', 10);
--> ERROR 23505
INSERT INTO keys (c, a) VALUES ('x  ', 10);
--> ERROR 23505
INSERT INTO keys (i, a) VALUES ('24 hours', 10);
--> ERROR 23505
INSERT INTO keys (a) VALUES (1);
--> ERROR 23505
INSERT INTO keys (a, b) VALUES (1, 1);
--> INSERT 0 1

-- A large table is searched, where a small one is read.
CREATE TABLE many (k text PRIMARY KEY, v int);
--> CREATE TABLE
INSERT INTO many SELECT md5(i::text), i FROM generate_series(1, 2000) i;
--> INSERT 0 2000
INSERT INTO many VALUES (md5('1234'), 0);
--> ERROR 23505
DELETE FROM many WHERE v = 1234;
--> DELETE 1
INSERT INTO many VALUES (md5('1234'), 0);
--> INSERT 0 1
INSERT INTO many SELECT md5(i::text), i FROM generate_series(2000, 4000) i;
--> ERROR 23505

-- ON CONFLICT.
CREATE TABLE tally (k text PRIMARY KEY, n int NOT NULL CHECK (n < 100), alias text UNIQUE);
--> CREATE TABLE
INSERT INTO tally VALUES ('a', 1, 'x'), ('a', 2, 'y'), ('b', 3, 'x'), ('c', 4, NULL) ON CONFLICT DO NOTHING RETURNING *;
--> k:text | n:int4 | alias:text
--> a | 1 | x
--> c | 4 | NULL
INSERT INTO tally VALUES ('a', 10), ('d', 5) ON CONFLICT (k) DO UPDATE SET n = tally.n + excluded.n RETURNING *;
--> k:text | n:int4 | alias:text
--> a | 11 | x
--> d | 5 | NULL
INSERT INTO tally AS t VALUES ('a', 1), ('c', 1) ON CONFLICT ON CONSTRAINT tally_pkey DO UPDATE SET n = 0 WHERE t.n < 10 RETURNING *;
--> k:text | n:int4 | alias:text
--> c | 0 | NULL
INSERT INTO tally VALUES ('a', 1), ('a', 2) ON CONFLICT (k) DO UPDATE SET n = excluded.n;
--> ERROR 21000
INSERT INTO tally VALUES ('z', 1, 'x') ON CONFLICT (k) DO NOTHING;
--> ERROR 23505
INSERT INTO tally VALUES ('a', 99) ON CONFLICT (k) DO UPDATE SET n = tally.n + excluded.n;
--> ERROR 23514
INSERT INTO tally VALUES ('a', 1) ON CONFLICT (k) DO UPDATE SET k = 'c';
--> ERROR 23505
INSERT INTO tally VALUES ('a', 1) ON CONFLICT (n) DO NOTHING;
--> ERROR 42P10
INSERT INTO tally VALUES ('a', 1) ON CONFLICT DO UPDATE SET n = 1;
--> ERROR 42601
SELECT * FROM tally;
--> k:text | n:int4 | alias:text
--> a | 11 | x
--> c | 0 | NULL
--> d | 5 | NULL

-- Foreign keys and their actions.
CREATE TABLE parent (id int PRIMARY KEY, code text UNIQUE);
--> CREATE TABLE
CREATE TABLE child (id int PRIMARY KEY, parent bigint REFERENCES parent ON DELETE CASCADE ON UPDATE CASCADE);
--> CREATE TABLE
CREATE TABLE grandchild (child int DEFAULT 30 REFERENCES child ON DELETE SET DEFAULT, code text REFERENCES parent (code) ON DELETE SET NULL);
--> CREATE TABLE
CREATE TABLE wrong (v int REFERENCES many (v));
--> ERROR 42830
CREATE TABLE wrong (v text REFERENCES parent);
--> ERROR 42804
INSERT INTO parent VALUES (1, 'one'), (2, 'two'), (3, 'three');
--> INSERT 0 3
INSERT INTO child VALUES (10, 1), (20, 2), (30, 3), (40, NULL);
--> INSERT 0 4
INSERT INTO child VALUES (50, 5);
--> ERROR 23503
INSERT INTO grandchild VALUES (10, 'one'), (20, 'two');
--> INSERT 0 2
UPDATE parent SET id = id + 100 WHERE id < 3;
--> UPDATE 2
UPDATE parent SET code = 'uno' WHERE code = 'one';
--> ERROR 23503
DELETE FROM parent WHERE id = 101;
--> DELETE 1
SELECT * FROM child;
--> id:int4 | parent:int8
--> 20 | 102
--> 30 | 3
--> 40 | NULL
SELECT * FROM grandchild;
--> child:int4 | code:text
--> 20 | two
--> 30 | NULL
DELETE FROM parent WHERE id = 3;
--> ERROR 23503
WITH p AS (INSERT INTO parent VALUES (7, 'seven') RETURNING id) INSERT INTO child SELECT 70, id FROM p RETURNING *;
--> id:int4 | parent:int8
--> 70 | 7
TRUNCATE parent;
--> ERROR 0A000
DROP TABLE parent;
--> ERROR 2BP01
TRUNCATE parent CASCADE;
--> TRUNCATE TABLE
SELECT count(*) FROM grandchild;
--> count:int8
--> 0
DROP TABLE parent CASCADE;
--> DROP TABLE
INSERT INTO child VALUES (1, 12345);
--> INSERT 0 1

CREATE TABLE tree (id int PRIMARY KEY, up int REFERENCES tree ON DELETE CASCADE);
--> CREATE TABLE
INSERT INTO tree VALUES (3, 2), (2, 1), (1, 1), (4, NULL), (5, 4);
--> INSERT 0 5
DELETE FROM tree WHERE id = 1;
--> DELETE 1
SELECT * FROM tree;
--> id:int4 | up:int4
--> 4 | NULL
--> 5 | 4

CREATE TABLE pair (a int, b int, PRIMARY KEY (a, b));
--> CREATE TABLE
CREATE TABLE loose (x int, y int, FOREIGN KEY (y, x) REFERENCES pair (b, a) ON DELETE RESTRICT);
--> CREATE TABLE
CREATE TABLE tight (x int, y int, FOREIGN KEY (x, y) REFERENCES pair MATCH FULL);
--> CREATE TABLE
INSERT INTO pair VALUES (1, 2);
--> INSERT 0 1
INSERT INTO loose VALUES (1, 2), (9, NULL);
--> INSERT 0 2
INSERT INTO loose VALUES (2, 1);
--> ERROR 23503
INSERT INTO tight VALUES (NULL, NULL), (1, 2);
--> INSERT 0 2
INSERT INTO tight VALUES (1, NULL);
--> ERROR 23503
DELETE FROM tight;
--> DELETE 2
DELETE FROM pair;
--> ERROR 23503

-- Sequences.
CREATE TABLE counted (id serial, small smallint GENERATED BY DEFAULT AS IDENTITY (START WITH 32766));
--> CREATE TABLE
INSERT INTO counted DEFAULT VALUES RETURNING *;
--> id:int4 | small:int2
--> 1 | 32766
INSERT INTO counted DEFAULT VALUES RETURNING *;
--> id:int4 | small:int2
--> 2 | 32767
INSERT INTO counted DEFAULT VALUES;
--> ERROR 2200H
TRUNCATE counted RESTART IDENTITY;
--> TRUNCATE TABLE
INSERT INTO counted DEFAULT VALUES RETURNING *;
--> id:int4 | small:int2
--> 1 | 32766
SELECT setval(pg_get_serial_sequence('counted', 'id'), 41), nextval('counted_id_seq'), currval('counted_id_seq');
--> setval:int8 | nextval:int8 | currval:int8
--> 41 | 42 | 42
