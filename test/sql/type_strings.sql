-- text, varchar, char, name, "char", bytea and uuid.
CREATE TABLE words (fixed char(4), limited varchar(4), free text);
--> CREATE TABLE
INSERT INTO words VALUES ('a', 'a ', 'a  '), ('éüöä   ', 'éüöä   ', 12), ('', '', true);
--> INSERT 0 3
INSERT INTO words (limited) VALUES ('abcde');
--> ERROR 22001
INSERT INTO words (fixed) VALUES (12345);
--> ERROR 22001
SELECT '[' || fixed || ']' AS joined, concat(fixed, '|'), length(fixed), octet_length(fixed), limited || '|' AS kept, free FROM words;
--> joined:text | concat:text | length:int4 | octet_length:int4 | kept:text | free:text
--> [] |     | | 0 | 4 | | | true
--> [a] | a   | | 1 | 4 | a | | 'a  '
--> [éüöä] | éüöä| | 4 | 8 | éüöä| | 12
SELECT fixed = limited AS as_char, fixed = free AS as_text, fixed LIKE 'a' AS padded FROM words;
--> as_char:bool | as_text:bool | padded:bool
--> t | f | f
--> t | f | f
--> t | f | f
SELECT 'abcde'::varchar(3), 'abcde'::char, char 'abc', 'abc'::"char", 65::"char", length(repeat('é', 40)::name);
--> varchar:varchar | bpchar:bpchar | bpchar:bpchar | char:char | char:char | length:int4
--> abc | a | abc | a | A | 31
SELECT E'a\tb\x41\101\u00e9', U&'d\0061t\+000061', U&'d!0061' UESCAPE '!', $q$it's$q$, N'x';
--> ?column?:text | ?column?:text | ?column?:text | ?column?:text | bpchar:bpchar
--> a	bAAé | data | da | it's | x
SELECT v FROM (VALUES ('b'), ('B'), ('a'), ('é'), ('')) t (v) ORDER BY v;
--> v:text
--> ''
--> B
--> a
--> b
--> é
SELECT 'a' < 'b' COLLATE "C", 'a' ~<~ 'B';
--> ?column?:bool | ?column?:bool
--> t | f
SELECT '\xDE ad'::bytea, 'a\\b\001'::bytea, 'é'::bytea, '\x01'::bytea || '\x02', '\x01'::bytea < '\x0100';
--> bytea:bytea | bytea:bytea | bytea:bytea | ?column?:bytea | ?column?:bool
--> \xdead | \x615c6201 | \xc3a9 | \x0102 | t
SELECT '\x0'::bytea;
--> ERROR 22023
SET bytea_output = escape;
--> SET
SELECT '\x5c61ff'::bytea;
--> bytea:bytea
--> \\a\377
SELECT '{A0EEBC99-9C0B4EF8-BB6D6BB9-BD380A11}'::uuid, 'a0eebc999c0b4ef8bb6d6bb9bd380a11'::uuid > '00000000-0000-0000-0000-000000000000';
--> uuid:uuid | ?column?:bool
--> a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11 | t
SELECT 'a0eebc99'::uuid;
--> ERROR 22P02
SELECT count(DISTINCT id), min(substr(id::text, 15, 1)) FROM (SELECT gen_random_uuid() AS id FROM generate_series(1, 20)) t;
--> count:int8 | min:text
--> 20 | 4
SELECT pg_input_is_valid('abc', 'varchar(2)'), (pg_input_error_info('x', 'integer')).sql_error_code;
--> pg_input_is_valid:bool | sql_error_code:text
--> f | 22P02
