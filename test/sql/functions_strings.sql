SELECT length('añb'), octet_length('añb'), bit_length('a'), upper('añb'), initcap('o''neil van-DIJK'), reverse('añb'), ascii('é'), chr(8364);
--> length:int4 | octet_length:int4 | bit_length:int4 | upper:text | initcap:text | reverse:text | ascii:int4 | chr:text
--> 3 | 4 | 8 | AÑB | O'Neil Van-Dijk | bña | 233 | €
SELECT substring('abcdef' FROM 2 FOR 3), substring('abcdef' FOR 2), substr('abcdef', -1, 4), left('abcdef', -2), right('abcdef', 2), position('c' IN 'añc');
--> substring:text | substring:text | substr:text | left:text | right:text | position:int4
--> bcd | ab | ab | abcd | ef | 3
SELECT substr('abc', 1, -1);
--> ERROR 22011
SELECT overlay('abcdef' PLACING 'XY' FROM 2 FOR 4), trim(LEADING 'x' FROM 'xxaxx'), trim(BOTH FROM ' a '), rtrim('a12', '0123'), lpad('7', 4, 'ab'), rpad('abc', 2);
--> overlay:text | ltrim:text | btrim:text | rtrim:text | lpad:text | rpad:text
--> aXYf | axx | a | a | aba7 | ab
SELECT replace('banana', 'an', ''), translate('banana', 'an', 'o'), repeat('ab', 2), split_part('a,b,c', ',', -1), starts_with('abc', 'ab'), 'abc' ^@ 'b';
--> replace:text | translate:text | repeat:text | split_part:text | starts_with:bool | ?column?:bool
--> ba | booo | abab | c | t | f
SELECT 'a' || 1 || NULL, concat('a', 1, NULL, true), concat_ws('-', 'a', NULL, 2.50), concat_ws(',', VARIADIC ARRAY[1, 2]);
--> ?column?:text | concat:text | concat_ws:text | concat_ws:text
--> NULL | a1t | a-2.50 | 1,2
SELECT format('%s %I %L %L %%', 'a', 'Big', 'it''s', NULL), format('[%-4s|%*s|%1$s]', 'a', 3, 'b');
--> format:text | format:text
--> a "Big" 'it''s' NULL % | [a   |  b|a]
SELECT format('%s %s', 1);
--> ERROR 22023
SELECT quote_ident('select'), quote_ident('plain'), quote_literal(E'a\\b'), quote_nullable(NULL), parse_ident('"A b".C');
--> quote_ident:text | quote_ident:text | quote_literal:text | quote_nullable:text | parse_ident:_text
--> "select" | plain | E'a\\b' | 'NULL' | {"A b",c}
SELECT normalize(U&'e\0301'), U&'e\0301' IS NFC NORMALIZED, unistr('\00e9\+01F600'), to_hex(-1), pg_size_pretty(123456789::int8), pg_size_bytes('1.5 MB');
--> normalize:text | is_normalized:bool | unistr:text | to_hex:text | pg_size_pretty:text | pg_size_bytes:int8
--> é | f | é😀 | ffffffff | 118 MB | 1572864
SELECT md5('a'), sha256('a'), encode('any\000', 'base64'), encode('\xff00', 'escape'), decode('6869', 'hex'), convert_to('é', 'LATIN1'), convert_from('\xe9', 'WIN1252');
--> md5:text | sha256:bytea | encode:text | encode:text | decode:bytea | convert_to:bytea | convert_from:text
--> 0cc175b9c0f1b6a831c399e269772661 | \xca978112ca1bbdcafac231b39a23dc4da786eff8147c4e72b9807785afee48bb | YW55AA== | \377\000 | \x6869 | \xe9 | é
SELECT convert_from('\xe9', 'UTF8');
--> ERROR 22021
SELECT get_byte('\x0102', 1), set_bit('\x00'::bytea, 7, 1), bit_count('\x0f'::bytea), btrim('\x000100'::bytea, '\x00'), int4send(1), date_send('2000-01-02');
--> get_byte:int4 | set_bit:bytea | bit_count:int8 | btrim:bytea | int4send:bytea | date_send:bytea
--> 2 | \x80 | 4 | \x01 | \x00000001 | \x00000001
SELECT repeat('ab', 2000000000);
--> ERROR 54000

SELECT s, s LIKE 'a_c', s ILIKE 'A%', s LIKE '%#%' ESCAPE '#', s LIKE ANY (ARRAY['%c', '1%']), s SIMILAR TO '(a|1)[0-9b]+_', s ~ '^\d+', s !~* 'B'
FROM (VALUES ('abc'), ('aéc'), ('100%'), (NULL)) t (s);
--> s:text | ?column?:bool | ?column?:bool | ?column?:bool | ?column?:bool | ?column?:bool | ?column?:bool | ?column?:bool
--> 100% | f | f | t | t | t | t | t
--> NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL
--> abc | t | t | f | t | t | f | f
--> aéc | t | t | f | t | f | f | t
SELECT 'a' LIKE 'a' ESCAPE 'xy';
--> ERROR 22025
SELECT substring('key=42;' FROM '=(\d+)'), substring('foobar' SIMILAR '%#"o_b#"%' ESCAPE '#'), regexp_match('x12', '([a-z])(\d)(y)?');
--> substring:text | substring:text | regexp_match:_text
--> 42 | oob | {x,1,NULL}
SELECT regexp_replace('a1b22', '\d+', '<\&>', 'g'), regexp_replace('Ann Lee', '(\w+) (\w+)', '\2, \1'), regexp_replace('aaaa', 'A', 'x', 2, 2, 'i');
--> regexp_replace:text | regexp_replace:text | regexp_replace:text
--> a<1>b<22> | Lee, Ann | aaxa
SELECT regexp_count('abab', 'ab'), regexp_instr('añab', 'a', 1, 2), regexp_substr('a1 b2', '\w(\d)', 1, 2, '', 1), regexp_split_to_array('a, b ,c', '\s*,\s*');
--> regexp_count:int4 | regexp_instr:int4 | regexp_substr:text | regexp_split_to_array:_text
--> 2 | 3 | 2 | {a,b,c}
SELECT regexp_matches('a=1 b=2', '(\w)=(\d)', 'g'), regexp_split_to_table('xyz', '');
--> regexp_matches:_text | regexp_split_to_table:text
--> NULL | z
--> {a,1} | x
--> {b,2} | y
-- The longest match wins, with lookaround and back references too.
SELECT regexp_match('abcd', '(a|ab)(c|bcd)(d*)'), regexp_match('abcd', '(?<!x)(a|ab)(c|bcd)?'), regexp_match('a', '\m|(a)'), regexp_match('aabc', '(.)\1(b|bc)');
--> regexp_match:_text | regexp_match:_text | regexp_match:_text | regexp_match:_text
--> {ab,c,d} | {a,bcd} | {a} | {a,bc}
SELECT regexp_replace('1234567', '(\d)(?=(\d{3})+$)', '\1,', 'g'), regexp_replace('so so good', '\m(\w+) \1\M', '\1');
--> regexp_replace:text | regexp_replace:text
--> 1,234,567 | so good
-- Letters beyond ASCII have cases, and are part of words.
SELECT upper('größe'), lower('ΣΟΦΊΑ'), initcap('élan ÜBER—été'), 'Größer' ILIKE '%GRÖ%', 'É' ~* '^[à-ü]$', parse_ident('Éa');
--> upper:text | lower:text | initcap:text | ?column?:bool | ?column?:bool | parse_ident:_text
--> GRÖßE | σοφία | Élan Über—Été | t | t | {Éa}
SELECT regexp_split_to_array('café—日本 x', '\W+'), regexp_replace('été t', '\mt', 'T', 'g'), regexp_count('aÉB', '[[:upper:]]'), 'é' ~ '\Bé|\Yé';
--> regexp_split_to_array:_text | regexp_replace:text | regexp_count:int4 | ?column?:bool
--> {café,日本,x} | été T | 2 | f
SELECT 'a' ~ '(';
--> ERROR 2201B

-- Every ISO 8859 encoding has the control characters from 0x80 to 0x9F.
SELECT e, convert_to(convert_from('\x809fa4', e), 'UTF8'), convert_to(U&'\0085', e)
FROM unnest('{LATIN1,LATIN2,LATIN9,ISO_8859_5,ISO-8859-16}'::text[]) e;
--> e:text | convert_to:bytea | convert_to:bytea
--> ISO-8859-16 | \xc280c29fe282ac | \x85
--> ISO_8859_5 | \xc280c29fd084 | \x85
--> LATIN1 | \xc280c29fc2a4 | \x85
--> LATIN2 | \xc280c29fc2a4 | \x85
--> LATIN9 | \xc280c29fe282ac | \x85
SELECT convert_from('\x81', 'WIN1252');
--> ERROR 22P05
SELECT pg_input_is_valid('1.25', 'numeric(3, 1)'), pg_input_is_valid('{x}', 'timestamp(3) with time zone[]'), pg_input_is_valid('ab', 'char');
--> pg_input_is_valid:bool | pg_input_is_valid:bool | pg_input_is_valid:bool
--> t | f | f
SELECT pg_input_is_valid('1', 'int FROM t');
--> ERROR 42601

-- Nested counts that multiply to more than a thousand.
SELECT s ~ '^([a-z0-9-]{1,63}\.){1,127}[a-z]{2,}$', regexp_match(s, '(([a-z]{1,63})\.){1,127}'), regexp_replace(s, '(?:\w{1,200}?\.){1,9}?', '', 'g')
FROM unnest('{www.example.org,no_dots,é.b.c}'::text[]) s;
--> ?column?:bool | regexp_match:_text | regexp_replace:text
--> f | NULL | no_dots
--> f | {b.,b} | c
--> t | {example.,example} | org
SELECT pg_input_is_valid('1', 'int restrict');
--> ERROR 42601
