CREATE TABLE sales (shop text, amount int);
--> CREATE TABLE
INSERT INTO sales VALUES ('a', 1), ('a', 2), ('b', 5);
--> INSERT 0 3
CREATE MATERIALIZED VIEW totals (place, total) AS SELECT shop, sum(amount) FROM sales GROUP BY shop;
--> SELECT 2
CREATE MATERIALIZED VIEW grand AS SELECT sum(total) FROM totals WITH NO DATA;
--> CREATE MATERIALIZED VIEW
SELECT * FROM grand;
--> ERROR 55000

-- It is a snapshot until it is refreshed, and a refresh can be rolled back.
INSERT INTO sales VALUES ('c', 5);
--> INSERT 0 1
SELECT * FROM totals;
--> place:text | total:int8
--> a | 3
--> b | 5
BEGIN;
--> BEGIN
REFRESH MATERIALIZED VIEW totals;
--> REFRESH MATERIALIZED VIEW
SELECT * FROM totals;
--> place:text | total:int8
--> a | 3
--> b | 5
--> c | 5
ROLLBACK;
--> ROLLBACK
SELECT count(*) FROM totals;
--> count:int8
--> 2
CREATE UNIQUE INDEX one_each ON totals (total);
--> CREATE INDEX
REFRESH MATERIALIZED VIEW totals;
--> ERROR 23505
DROP INDEX one_each;
--> DROP INDEX
CREATE UNIQUE INDEX ON totals (place);
--> CREATE INDEX
REFRESH MATERIALIZED VIEW CONCURRENTLY totals;
--> REFRESH MATERIALIZED VIEW
REFRESH MATERIALIZED VIEW grand;
--> REFRESH MATERIALIZED VIEW
SELECT * FROM grand;
--> sum:numeric
--> 13

INSERT INTO totals VALUES ('z', 0);
--> ERROR 42809
DELETE FROM totals;
--> ERROR 42809
TRUNCATE totals;
--> ERROR 42809
REFRESH MATERIALIZED VIEW sales;
--> ERROR 0A000
DROP TABLE totals;
--> ERROR 42809
DROP MATERIALIZED VIEW totals;
--> ERROR 2BP01

ALTER TABLE sales RENAME shop TO store;
--> ALTER TABLE
ALTER TABLE sales RENAME TO orders;
--> ALTER TABLE
ALTER MATERIALIZED VIEW totals RENAME TO by_place;
--> ALTER MATERIALIZED VIEW
UPDATE orders SET amount = amount * 10;
--> UPDATE 4
REFRESH MATERIALIZED VIEW by_place;
--> REFRESH MATERIALIZED VIEW
SELECT * FROM by_place;
--> place:text | total:int8
--> a | 30
--> b | 50
--> c | 50
REFRESH MATERIALIZED VIEW by_place WITH NO DATA;
--> REFRESH MATERIALIZED VIEW
SELECT * FROM by_place;
--> ERROR 55000
DROP TABLE orders CASCADE;
--> DROP TABLE
SELECT * FROM grand;
--> ERROR 42P01
