-- Every type goes through every format and comes back the same.
CREATE TABLE kinds (
  b bool, i2 int2, i4 int4, i8 int8, f4 float4, f8 float8, n numeric(10,3), wide numeric(30,4), t text, v varchar(5), c char(3), y bytea,
  d date, tm time, ts timestamp, tz timestamptz, iv interval, u uuid, j jsonb, ints int[], texts text[]);
--> CREATE TABLE
INSERT INTO kinds VALUES
  (true, -32768, 2147483647, -9223372036854775808, 1.5, 'NaN', -1234567.891, 12345678901234567890123456.7891, E'a,"b"\t\\\r\nç', 'abc', 'x', '\x00ff',
   '1999-12-31', '23:59:59.999999', '1900-01-01 01:02:03.000004', '2024-06-01 12:00+02', '1 year 2 days 03:04:05.678',
   'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11', '{"a": [1, null, "x"]}', '{1,NULL,3}', '{"a b",NULL,""}'),
  (false, 0, 0, 0, '-Infinity', -0.1, 0, 0, '', '', '', '', '0001-01-01', '00:00', '9999-12-31', '1970-01-01 00:00Z', '0',
   '00000000-0000-0000-0000-000000000000', '"text"', '{}', '{}');
--> INSERT 0 2
INSERT INTO kinds DEFAULT VALUES;
--> INSERT 0 1
CREATE TABLE back (LIKE kinds);
--> CREATE TABLE
COPY kinds TO '$TMP/kinds.txt';
--> COPY 3
COPY kinds TO '$TMP/kinds.csv.gz' (FORMAT csv, HEADER);
--> COPY 3
COPY kinds TO '$TMP/kinds.bin' (FORMAT binary);
--> COPY 3
COPY kinds TO '$TMP/kinds.jsonl.zst' (FORMAT json);
--> COPY 3
COPY kinds TO '$TMP/kinds.parquet' (COMPRESSION zstd);
--> COPY 3
COPY kinds TO '$TMP/kinds.arrow';
--> COPY 3
COPY back FROM '$TMP/kinds.txt';
--> COPY 3
COPY back FROM '$TMP/kinds.csv.gz' (FORMAT csv, HEADER match);
--> COPY 3
COPY back FROM '$TMP/kinds.bin' (FORMAT binary);
--> COPY 3
COPY back FROM '$TMP/kinds.jsonl.zst' (FORMAT json);
--> COPY 3
COPY back FROM '$TMP/kinds.parquet';
--> COPY 3
COPY back FROM '$TMP/kinds.arrow';
--> COPY 3
SELECT count(*) AS copies, back::text IN (SELECT kinds::text FROM kinds) AS same FROM back GROUP BY back::text;
--> copies:int8 | same:bool
--> 6 | t
--> 6 | t
--> 6 | t
SELECT * FROM read_parquet('$TMP/kinds.parquet') WHERE b;
--> b:bool | i2:int2 | i4:int4 | i8:int8 | f4:float4 | f8:float8 | n:numeric | wide:numeric | t:text | v:text | c:text | y:bytea | d:date | tm:time | ts:timestamp | tz:timestamptz | iv:text | u:uuid | j:jsonb | ints:_int4 | texts:_text
--> t | -32768 | 2147483647 | -9223372036854775808 | 1.5 | NaN | -1234567.891 | 12345678901234567890123456.7891 | a,"b"	\\r\nç | abc | 'x  ' | \x00ff | 1999-12-31 | 23:59:59.999999 | 1900-01-01 01:02:03.000004 | 2024-06-01 10:00:00+00 | 1 year 2 days 03:04:05.678 | a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11 | {"a": [1, null, "x"]} | {1,NULL,3} | {"a b",NULL,""}
SELECT * FROM read_arrow('$TMP/kinds.arrow') WHERE b;
--> b:bool | i2:int2 | i4:int4 | i8:int8 | f4:float4 | f8:float8 | n:numeric | wide:numeric | t:text | v:text | c:text | y:bytea | d:date | tm:time | ts:timestamp | tz:timestamptz | iv:interval | u:uuid | j:jsonb | ints:_int4 | texts:_text
--> t | -32768 | 2147483647 | -9223372036854775808 | 1.5 | NaN | -1234567.891 | 12345678901234567890123456.7891 | a,"b"	\\r\nç | abc | 'x  ' | \x00ff | 1999-12-31 | 23:59:59.999999 | 1900-01-01 01:02:03.000004 | 2024-06-01 10:00:00+00 | 1 year 2 days 03:04:05.678 | a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11 | {"a": [1, null, "x"]} | {1,NULL,3} | {"a b",NULL,""}

-- Formats with names match columns by them, cast the values, and leave the rest to defaults.
COPY (SELECT 'x' AS "Label", 2.5 AS n UNION ALL SELECT 'y', 300) TO '$TMP/named.parquet';
--> COPY 2
COPY (SELECT * FROM read_parquet('$TMP/named.parquet')) TO '$TMP/named.json' (FORMAT json);
--> COPY 2
CREATE TABLE named (id serial, n float8, label text);
--> CREATE TABLE
COPY named FROM '$TMP/named.parquet';
--> COPY 2
COPY named FROM '$TMP/named.json' (FORMAT json) WHERE n > 100;
--> COPY 1
COPY named (label) FROM '$TMP/named.parquet';
--> COPY 2
SELECT id IS NULL AS unnumbered, n, label FROM named;
--> unnumbered:bool | n:float8 | label:text
--> f | 2.5 | x
--> f | 300 | y
--> f | 300 | y
--> f | NULL | x
--> f | NULL | y
COPY named (id, label) FROM '$TMP/named.parquet';
--> ERROR 22P04
COPY kinds FROM '$TMP/named.json' (FORMAT json);
--> ERROR 42703

-- A failure leaves the file that was there.
COPY (SELECT 1 / (3 - i) AS n FROM generate_series(1, 3) i) TO '$TMP/named.parquet';
--> ERROR 22012
SELECT * FROM read_parquet('$TMP/named.parquet');
--> Label:text | n:numeric
--> x | 2.5
--> y | 300.0
COPY (DELETE FROM named WHERE n IS NULL RETURNING label) TO '$TMP/deleted.csv' (FORMAT csv, HEADER);
--> COPY 2
SELECT * FROM read_csv('$TMP/deleted.csv');
--> label:text
--> x
--> y
COPY (DELETE FROM named) TO '$TMP/deleted.csv';
--> ERROR 0A000

COPY named FROM '$TMP/missing.csv';
--> ERROR 58P01
COPY named FROM '$TMP/kinds.txt' (FORMAT parquet);
--> ERROR XX001
COPY named TO '$TMP/../outside.csv';
--> ERROR 42501
COPY named FROM '$TMP/../outside.csv';
--> ERROR 42501
COPY named TO PROGRAM 'cat';
--> ERROR 0A000
