CREATE SCHEMA zoo;
--> CREATE SCHEMA
CREATE TABLE zoo.keepers (id serial PRIMARY KEY, "Full Name" varchar(30) NOT NULL UNIQUE, grade char(2) DEFAULT 'a', hired date DEFAULT CURRENT_DATE);
--> CREATE TABLE
CREATE TABLE zoo.animals (
  id bigint GENERATED ALWAYS AS IDENTITY (START 5 INCREMENT 2),
  gone int,
  keeper int REFERENCES zoo.keepers ON DELETE SET NULL ON UPDATE CASCADE,
  kind varchar(10) DEFAULT 'cat' CHECK (kind IN ('cat', 'dog')),
  weight numeric(6,2) DEFAULT 0 CHECK (weight >= 0),
  legs smallint DEFAULT -1 CHECK (legs BETWEEN -1 AND 8 OR legs IS NULL),
  grams numeric GENERATED ALWAYS AS (weight * 1000) STORED,
  seen timestamp(3) with time zone DEFAULT now(),
  nap interval day to second(2) DEFAULT '90 minutes',
  tags text[] DEFAULT '{}',
  notes jsonb DEFAULT '{"a":1}'::jsonb,
  name text DEFAULT 'it''s' || ' new' CONSTRAINT tidy CHECK (length(name) > 0 AND name NOT LIKE ' %' AND lower(kind) <> name),
  tame bool DEFAULT 'no', ratio float8 DEFAULT 1.5,
  UNIQUE NULLS NOT DISTINCT (name, kind)
);
--> CREATE TABLE
ALTER TABLE zoo.animals DROP COLUMN gone;
--> ALTER TABLE
ALTER TABLE zoo.animals ADD CONSTRAINT later CHECK (NOT tame OR (legs + 1) * 2 > ratio) NOT VALID;
--> ALTER TABLE
CREATE INDEX by_weight ON zoo.animals (weight DESC, kind NULLS FIRST, legs DESC NULLS LAST);
--> CREATE INDEX
CREATE VIEW zoo.heavy WITH (security_barrier) AS SELECT id, weight FROM zoo.animals WHERE weight > 100;
--> CREATE VIEW
CREATE MATERIALIZED VIEW zoo.counts AS SELECT kind, count(*) FROM zoo.animals GROUP BY kind WITH NO DATA;
--> CREATE MATERIALIZED VIEW
CREATE SEQUENCE zoo.tickets AS smallint START 3 CYCLE;
--> CREATE SEQUENCE
CREATE FUNCTION zoo.feed(grams int, extra numeric DEFAULT 0.5, VARIADIC kinds text[] DEFAULT '{}') RETURNS numeric LANGUAGE sql IMMUTABLE STRICT AS 'SELECT grams + extra';
--> CREATE FUNCTION
CREATE FUNCTION zoo.pairs(int) RETURNS TABLE (a int, b text) LANGUAGE sql AS $$SELECT $1, 'x'$$;
--> CREATE FUNCTION
COMMENT ON SCHEMA zoo IS 'the zoo';
--> COMMENT
COMMENT ON TABLE zoo.animals IS 'all of them';
--> COMMENT
COMMENT ON COLUMN zoo.animals.kind IS 'species';
--> COMMENT
COMMENT ON CONSTRAINT tidy ON zoo.animals IS 'no blanks';
--> COMMENT
COMMENT ON FUNCTION zoo.pairs(int) IS 'one pair';
--> COMMENT

SELECT relname, relkind, relnatts, relchecks, relhasindex, relhasrules, relhastriggers, relispopulated, relpersistence, relreplident, reloptions, reltype::regtype, relacl
FROM pg_class WHERE relnamespace = 'zoo'::regnamespace;
--> relname:name | relkind:char | relnatts:int2 | relchecks:int2 | relhasindex:bool | relhasrules:bool | relhastriggers:bool | relispopulated:bool | relpersistence:char | relreplident:char | reloptions:_text | reltype:regtype | relacl:_aclitem
--> animals | r | 14 | 5 | t | f | t | t | p | d | NULL | zoo.animals | NULL
--> animals_id_seq | S | 3 | 0 | f | f | f | t | p | n | NULL | - | NULL
--> animals_name_kind_key | i | 2 | 0 | f | f | f | t | p | n | NULL | - | NULL
--> by_weight | i | 3 | 0 | f | f | f | t | p | n | NULL | - | NULL
--> counts | m | 2 | 0 | f | t | f | f | p | d | NULL | zoo.counts | NULL
--> heavy | v | 2 | 0 | f | t | f | t | p | n | {security_barrier=true} | zoo.heavy | NULL
--> keepers | r | 4 | 0 | t | f | t | t | p | d | NULL | zoo.keepers | NULL
--> keepers_Full Name_key | i | 1 | 0 | f | f | f | t | p | n | NULL | - | NULL
--> keepers_id_seq | S | 3 | 0 | f | f | f | t | p | n | NULL | - | NULL
--> keepers_pkey | i | 1 | 0 | f | f | f | t | p | n | NULL | - | NULL
--> tickets | S | 3 | 0 | f | f | f | t | p | n | NULL | - | NULL
SELECT attnum, attname, format_type(atttypid, atttypmod), attlen, attbyval, attalign, attstorage, attndims, attnotnull, atthasdef, attidentity, attgenerated, attcollation
FROM pg_attribute WHERE attrelid = 'zoo.animals'::regclass AND attnum > 0 AND NOT attisdropped;
--> attnum:int2 | attname:name | format_type:text | attlen:int2 | attbyval:bool | attalign:char | attstorage:char | attndims:int2 | attnotnull:bool | atthasdef:bool | attidentity:char | attgenerated:char | attcollation:oid
--> 1 | id | bigint | 8 | t | d | p | 0 | t | f | a | '' | 0
--> 10 | tags | text[] | -1 | f | i | x | 1 | f | t | '' | '' | 100
--> 11 | notes | jsonb | -1 | f | i | x | 0 | f | t | '' | '' | 0
--> 12 | name | text | -1 | f | i | x | 0 | f | t | '' | '' | 100
--> 13 | tame | boolean | 1 | t | c | p | 0 | f | t | '' | '' | 0
--> 14 | ratio | double precision | 8 | t | d | p | 0 | f | t | '' | '' | 0
--> 3 | keeper | integer | 4 | t | i | p | 0 | f | f | '' | '' | 0
--> 4 | kind | character varying(10) | -1 | f | i | x | 0 | f | t | '' | '' | 100
--> 5 | weight | numeric(6,2) | -1 | f | i | m | 0 | f | t | '' | '' | 0
--> 6 | legs | smallint | 2 | t | s | p | 0 | f | t | '' | '' | 0
--> 7 | grams | numeric | -1 | f | i | m | 0 | f | t | '' | s | 0
--> 8 | seen | timestamp(3) with time zone | 8 | t | d | p | 0 | f | t | '' | '' | 0
--> 9 | nap | interval day to second(2) | 16 | f | d | p | 0 | f | t | '' | '' | 0
SELECT adrelid::regclass, adnum, pg_get_expr(adbin, adrelid), pg_get_expr(adbin, adrelid, true) FROM pg_attrdef;
--> adrelid:regclass | adnum:int2 | pg_get_expr:text | pg_get_expr:text
--> zoo.animals | 10 | '{}'::text[] | '{}'::text[]
--> zoo.animals | 11 | '{"a": 1}'::jsonb | '{"a": 1}'::jsonb
--> zoo.animals | 12 | ('it''s'::text || ' new'::text) | 'it''s'::text || ' new'::text
--> zoo.animals | 13 | false | false
--> zoo.animals | 14 | 1.5 | 1.5
--> zoo.animals | 4 | 'cat'::character varying | 'cat'::character varying
--> zoo.animals | 5 | 0 | 0
--> zoo.animals | 6 | '-1'::integer | '-1'::integer
--> zoo.animals | 7 | (weight * (1000)::numeric) | weight * 1000::numeric
--> zoo.animals | 8 | now() | now()
--> zoo.animals | 9 | '01:30:00'::interval day to second(2) | '01:30:00'::interval day to second(2)
--> zoo.keepers | 1 | nextval('zoo.keepers_id_seq'::regclass) | nextval('zoo.keepers_id_seq'::regclass)
--> zoo.keepers | 3 | 'a'::bpchar | 'a'::bpchar
--> zoo.keepers | 4 | CURRENT_DATE | CURRENT_DATE
SELECT conname, contype, convalidated, ARRAY(SELECT unnest(conkey) ORDER BY 1), confkey, confupdtype, confdeltype, conindid::regclass, pg_get_constraintdef(oid), pg_get_constraintdef(oid, true)
FROM pg_constraint WHERE connamespace = 'zoo'::regnamespace;
--> conname:name | contype:char | convalidated:bool | array:_int2 | confkey:_int2 | confupdtype:char | confdeltype:char | conindid:regclass | pg_get_constraintdef:text | pg_get_constraintdef:text
--> animals_keeper_fkey | f | t | {3} | {1} | c | n | zoo.keepers_pkey | FOREIGN KEY (keeper) REFERENCES zoo.keepers(id) ON UPDATE CASCADE ON DELETE SET NULL | FOREIGN KEY (keeper) REFERENCES zoo.keepers(id) ON UPDATE CASCADE ON DELETE SET NULL
--> animals_kind_check | c | t | {4} | NULL | ' ' | ' ' | - | CHECK (((kind)::text = ANY ((ARRAY['cat'::character varying, 'dog'::character varying])::text[]))) | CHECK (kind::text = ANY (ARRAY['cat'::character varying, 'dog'::character varying]::text[]))
--> animals_legs_check | c | t | {6} | NULL | ' ' | ' ' | - | CHECK ((((legs >= '-1'::integer) AND (legs <= 8)) OR (legs IS NULL))) | CHECK (legs >= '-1'::integer AND legs <= 8 OR legs IS NULL)
--> animals_name_kind_key | u | t | {4,12} | NULL | ' ' | ' ' | zoo.animals_name_kind_key | UNIQUE NULLS NOT DISTINCT (name, kind) | UNIQUE NULLS NOT DISTINCT (name, kind)
--> animals_weight_check | c | t | {5} | NULL | ' ' | ' ' | - | CHECK ((weight >= (0)::numeric)) | CHECK (weight >= 0::numeric)
--> keepers_Full Name_key | u | t | {2} | NULL | ' ' | ' ' | zoo."keepers_Full Name_key" | UNIQUE ("Full Name") | UNIQUE ("Full Name")
--> keepers_pkey | p | t | {1} | NULL | ' ' | ' ' | zoo.keepers_pkey | PRIMARY KEY (id) | PRIMARY KEY (id)
--> later | c | f | {6,13,14} | NULL | ' ' | ' ' | - | CHECK (((NOT tame) OR ((((legs + 1) * 2))::double precision > ratio))) NOT VALID | CHECK (NOT tame OR ((legs + 1) * 2)::double precision > ratio) NOT VALID
--> tidy | c | t | {4,12} | NULL | ' ' | ' ' | - | CHECK (((length(name) > 0) AND (name !~~ ' %'::text) AND (lower((kind)::text) <> name))) | CHECK (length(name) > 0 AND name !~~ ' %'::text AND lower(kind::text) <> name)
SELECT indexrelid::regclass, indkey, indkey[0], indoption, indcollation, indisunique, indisprimary, pg_get_indexdef(indexrelid), pg_get_indexdef(indexrelid, 1, true)
FROM pg_index WHERE indrelid IN ('zoo.animals'::regclass, 'zoo.keepers'::regclass);
--> indexrelid:regclass | indkey:int2vector | indkey:int2 | indoption:int2vector | indcollation:oidvector | indisunique:bool | indisprimary:bool | pg_get_indexdef:text | pg_get_indexdef:text
--> zoo."keepers_Full Name_key" | 2 | 2 | 0 | 100 | t | f | CREATE UNIQUE INDEX "keepers_Full Name_key" ON zoo.keepers USING btree ("Full Name") | "Full Name"
--> zoo.animals_name_kind_key | 12 4 | 12 | 0 0 | 100 100 | t | f | CREATE UNIQUE INDEX animals_name_kind_key ON zoo.animals USING btree (name, kind) NULLS NOT DISTINCT | name
--> zoo.by_weight | 5 4 6 | 5 | 3 2 1 | 0 100 0 | f | f | CREATE INDEX by_weight ON zoo.animals USING btree (weight DESC, kind NULLS FIRST, legs DESC NULLS LAST) | weight
--> zoo.keepers_pkey | 1 | 1 | 0 | 0 | t | t | CREATE UNIQUE INDEX keepers_pkey ON zoo.keepers USING btree (id) | id
SELECT opcname FROM pg_index, unnest(indclass) c JOIN pg_opclass o ON o.oid = c WHERE indexrelid = 'zoo.by_weight'::regclass;
--> opcname:name
--> int2_ops
--> numeric_ops
--> text_ops
SELECT oid::regprocedure, prokind, provolatile, proisstrict, proretset, pronargs, pronargdefaults, proargtypes, proallargtypes, proargmodes, proargnames,
  pg_get_function_arguments(oid), pg_get_function_identity_arguments(oid), pg_get_function_result(oid), pg_get_functiondef(oid)
FROM pg_proc WHERE pronamespace = 'zoo'::regnamespace;
--> oid:regprocedure | prokind:char | provolatile:char | proisstrict:bool | proretset:bool | pronargs:int2 | pronargdefaults:int2 | proargtypes:oidvector | proallargtypes:_oid | proargmodes:_char | proargnames:_text | pg_get_function_arguments:text | pg_get_function_identity_arguments:text | pg_get_function_result:text | pg_get_functiondef:text
--> zoo.feed(integer,numeric,text[]) | f | i | t | f | 3 | 2 | 23 1700 1009 | {23,1700,1009} | {i,i,v} | {grams,extra,kinds} | grams integer, extra numeric DEFAULT 0.5, VARIADIC kinds text[] DEFAULT '{}'::text[] | grams integer, extra numeric, VARIADIC kinds text[] | numeric | CREATE OR REPLACE FUNCTION zoo.feed(grams integer, extra numeric DEFAULT 0.5, VARIADIC kinds text[] DEFAULT '{}'::text[])\n RETURNS numeric\n LANGUAGE sql\n IMMUTABLE STRICT\nAS $function$SELECT grams + extra$function$\n
--> zoo.pairs(integer) | f | v | f | t | 1 | 0 | 23 | {23,23,25} | {i,t,t} | {"",a,b} | integer | integer | TABLE(a integer, b text) | CREATE OR REPLACE FUNCTION zoo.pairs(integer)\n RETURNS TABLE(a integer, b text)\n LANGUAGE sql\nAS $function$SELECT $1, 'x'$function$\n
SELECT sequencename, data_type, start_value, min_value, max_value, increment_by, cycle, last_value FROM pg_sequences;
--> sequencename:name | data_type:regtype | start_value:int8 | min_value:int8 | max_value:int8 | increment_by:int8 | cycle:bool | last_value:int8
--> animals_id_seq | bigint | 5 | 1 | 9223372036854775807 | 2 | f | NULL
--> keepers_id_seq | integer | 1 | 1 | 2147483647 | 1 | f | NULL
--> tickets | smallint | 3 | 1 | 32767 | 1 | t | NULL
SELECT obj_description('zoo'::regnamespace, 'pg_namespace'), obj_description('zoo.animals'::regclass), obj_description('zoo.animals'::regclass, 'pg_proc'),
  col_description('zoo.animals'::regclass, 4), col_description('zoo.animals'::regclass, 1), obj_description('zoo.pairs'::regproc, 'pg_proc');
--> obj_description:text | obj_description:text | obj_description:text | col_description:text | col_description:text | obj_description:text
--> the zoo | all of them | NULL | species | NULL | one pair
SELECT classoid::regclass, objsubid, description FROM pg_description WHERE objoid >= 16384;
--> classoid:regclass | objsubid:int4 | description:text
--> pg_class | 0 | all of them
--> pg_class | 4 | species
--> pg_constraint | 0 | no blanks
--> pg_namespace | 0 | the zoo
--> pg_proc | 0 | one pair
SELECT objid::regclass, refobjid::regclass, refobjsubid, deptype FROM pg_depend WHERE classid = 'pg_class'::regclass AND refclassid = classid AND objid::regclass::text LIKE 'zoo.%';
--> objid:regclass | refobjid:regclass | refobjsubid:int4 | deptype:char
--> zoo.animals_id_seq | zoo.animals | 1 | i
--> zoo.by_weight | zoo.animals | 4 | a
--> zoo.by_weight | zoo.animals | 5 | a
--> zoo.by_weight | zoo.animals | 6 | a
--> zoo.keepers_id_seq | zoo.keepers | 1 | a
SELECT ev_class::regclass, refobjid::regclass, refobjsubid, deptype FROM pg_rewrite r JOIN pg_depend ON objid = r.oid AND classid = 'pg_rewrite'::regclass WHERE ev_class::regclass::text LIKE 'zoo.%';
--> ev_class:regclass | refobjid:regclass | refobjsubid:int4 | deptype:char
--> zoo.counts | zoo.animals | 4 | n
--> zoo.counts | zoo.counts | 0 | i
--> zoo.heavy | zoo.animals | 1 | n
--> zoo.heavy | zoo.animals | 5 | n
--> zoo.heavy | zoo.heavy | 0 | i
SELECT typname, typlen, typbyval, typtype, typcategory, typispreferred, typelem, typarray, typinput, typoutput, typreceive, typsend, typalign, typstorage, typcollation
FROM pg_type WHERE oid IN (16, 17, 18, 19, 20, 21, 23, 24, 25, 26, 28, 114, 700, 701, 705, 1007, 1009, 1016, 1033, 1042, 1043, 1082, 1083, 1114, 1184, 1186, 1700, 2249, 2277, 2278, 2950, 3802);
--> typname:name | typlen:int2 | typbyval:bool | typtype:char | typcategory:char | typispreferred:bool | typelem:oid | typarray:oid | typinput:regproc | typoutput:regproc | typreceive:regproc | typsend:regproc | typalign:char | typstorage:char | typcollation:oid
--> _int4 | -1 | f | b | A | f | 23 | 0 | array_in | array_out | array_recv | array_send | i | x | 0
--> _int8 | -1 | f | b | A | f | 20 | 0 | array_in | array_out | array_recv | array_send | d | x | 0
--> _text | -1 | f | b | A | f | 25 | 0 | array_in | array_out | array_recv | array_send | i | x | 100
--> aclitem | 16 | f | b | U | f | 0 | 1034 | aclitemin | aclitemout | - | - | d | p | 0
--> anyarray | -1 | f | p | P | f | 0 | 0 | anyarray_in | anyarray_out | anyarray_recv | anyarray_send | d | x | 0
--> bool | 1 | t | b | B | t | 0 | 1000 | boolin | boolout | boolrecv | boolsend | c | p | 0
--> bpchar | -1 | f | b | S | f | 0 | 1014 | bpcharin | bpcharout | bpcharrecv | bpcharsend | i | x | 100
--> bytea | -1 | f | b | U | f | 0 | 1001 | byteain | byteaout | bytearecv | byteasend | i | x | 0
--> char | 1 | t | b | Z | f | 0 | 1002 | charin | charout | charrecv | charsend | c | p | 0
--> date | 4 | t | b | D | f | 0 | 1182 | date_in | date_out | date_recv | date_send | i | p | 0
--> float4 | 4 | t | b | N | f | 0 | 1021 | float4in | float4out | float4recv | float4send | i | p | 0
--> float8 | 8 | t | b | N | t | 0 | 1022 | float8in | float8out | float8recv | float8send | d | p | 0
--> int2 | 2 | t | b | N | f | 0 | 1005 | int2in | int2out | int2recv | int2send | s | p | 0
--> int4 | 4 | t | b | N | f | 0 | 1007 | int4in | int4out | int4recv | int4send | i | p | 0
--> int8 | 8 | t | b | N | f | 0 | 1016 | int8in | int8out | int8recv | int8send | d | p | 0
--> interval | 16 | f | b | T | t | 0 | 1187 | interval_in | interval_out | interval_recv | interval_send | d | p | 0
--> json | -1 | f | b | U | f | 0 | 199 | json_in | json_out | json_recv | json_send | i | x | 0
--> jsonb | -1 | f | b | U | f | 0 | 3807 | jsonb_in | jsonb_out | jsonb_recv | jsonb_send | i | x | 0
--> name | 64 | f | b | S | f | 18 | 1003 | namein | nameout | namerecv | namesend | c | p | 950
--> numeric | -1 | f | b | N | f | 0 | 1231 | numeric_in | numeric_out | numeric_recv | numeric_send | i | m | 0
--> oid | 4 | t | b | N | t | 0 | 1028 | oidin | oidout | oidrecv | oidsend | i | p | 0
--> record | -1 | f | p | P | f | 0 | 2287 | record_in | record_out | record_recv | record_send | d | x | 0
--> regproc | 4 | t | b | N | f | 0 | 1008 | regprocin | regprocout | regprocrecv | regprocsend | i | p | 0
--> text | -1 | f | b | S | t | 0 | 1009 | textin | textout | textrecv | textsend | i | x | 100
--> time | 8 | t | b | D | f | 0 | 1183 | time_in | time_out | time_recv | time_send | d | p | 0
--> timestamp | 8 | t | b | D | f | 0 | 1115 | timestamp_in | timestamp_out | timestamp_recv | timestamp_send | d | p | 0
--> timestamptz | 8 | t | b | D | t | 0 | 1185 | timestamptz_in | timestamptz_out | timestamptz_recv | timestamptz_send | d | p | 0
--> unknown | -2 | f | p | X | f | 0 | 0 | unknownin | unknownout | unknownrecv | unknownsend | c | p | 0
--> uuid | 16 | f | b | U | f | 0 | 2951 | uuid_in | uuid_out | uuid_recv | uuid_send | c | p | 0
--> varchar | -1 | f | b | S | f | 0 | 1015 | varcharin | varcharout | varcharrecv | varcharsend | i | x | 100
--> void | 4 | t | p | P | f | 0 | 0 | void_in | void_out | void_recv | void_send | i | p | 0
--> xid | 4 | t | b | U | f | 0 | 1011 | xidin | xidout | xidrecv | xidsend | i | p | 0
SELECT format_type(1043, 14), format_type(1042, -1), format_type(1042, NULL), format_type(1231, 655366), format_type(1184, 3), format_type(0, NULL), format_type(999999, NULL), format_type(NULL, 1), format_type(869, NULL);
--> format_type:text | format_type:text | format_type:text | format_type:text | format_type:text | format_type:text | format_type:text | format_type:text | format_type:text
--> character varying(10) | bpchar | character | numeric(10,2)[] | timestamp(3) with time zone | - | ??? | NULL | inet

SELECT table_name, table_type, is_insertable_into FROM information_schema.tables WHERE table_schema = 'zoo' AND table_type <> 'VIEW';
--> table_name:name | table_type:varchar | is_insertable_into:varchar
--> animals | BASE TABLE | YES
--> keepers | BASE TABLE | YES
SELECT column_name, ordinal_position, column_default, is_nullable, data_type, character_maximum_length, character_octet_length, numeric_precision, numeric_precision_radix, numeric_scale,
  datetime_precision, interval_type, udt_name, is_identity, identity_generation, identity_start, identity_increment, is_generated, generation_expression
FROM information_schema.columns WHERE table_schema = 'zoo';
--> column_name:name | ordinal_position:int4 | column_default:varchar | is_nullable:varchar | data_type:varchar | character_maximum_length:int4 | character_octet_length:int4 | numeric_precision:int4 | numeric_precision_radix:int4 | numeric_scale:int4 | datetime_precision:int4 | interval_type:varchar | udt_name:name | is_identity:varchar | identity_generation:varchar | identity_start:varchar | identity_increment:varchar | is_generated:varchar | generation_expression:varchar
--> Full Name | 2 | NULL | NO | character varying | 30 | 120 | NULL | NULL | NULL | NULL | NULL | varchar | NO | NULL | NULL | NULL | NEVER | NULL
--> grade | 3 | 'a'::bpchar | YES | character | 2 | 8 | NULL | NULL | NULL | NULL | NULL | bpchar | NO | NULL | NULL | NULL | NEVER | NULL
--> grams | 7 | NULL | YES | numeric | NULL | NULL | NULL | 10 | NULL | NULL | NULL | numeric | NO | NULL | NULL | NULL | ALWAYS | (weight * (1000)::numeric)
--> hired | 4 | CURRENT_DATE | YES | date | NULL | NULL | NULL | NULL | NULL | 0 | NULL | date | NO | NULL | NULL | NULL | NEVER | NULL
--> id | 1 | NULL | NO | bigint | NULL | NULL | 64 | 2 | 0 | NULL | NULL | int8 | YES | ALWAYS | 5 | 2 | NEVER | NULL
--> id | 1 | NULL | YES | bigint | NULL | NULL | 64 | 2 | 0 | NULL | NULL | int8 | NO | NULL | NULL | NULL | NEVER | NULL
--> id | 1 | nextval('zoo.keepers_id_seq'::regclass) | NO | integer | NULL | NULL | 32 | 2 | 0 | NULL | NULL | int4 | NO | NULL | NULL | NULL | NEVER | NULL
--> keeper | 3 | NULL | YES | integer | NULL | NULL | 32 | 2 | 0 | NULL | NULL | int4 | NO | NULL | NULL | NULL | NEVER | NULL
--> kind | 4 | 'cat'::character varying | YES | character varying | 10 | 40 | NULL | NULL | NULL | NULL | NULL | varchar | NO | NULL | NULL | NULL | NEVER | NULL
--> legs | 6 | '-1'::integer | YES | smallint | NULL | NULL | 16 | 2 | 0 | NULL | NULL | int2 | NO | NULL | NULL | NULL | NEVER | NULL
--> name | 12 | ('it''s'::text || ' new'::text) | YES | text | NULL | 1073741824 | NULL | NULL | NULL | NULL | NULL | text | NO | NULL | NULL | NULL | NEVER | NULL
--> nap | 9 | '01:30:00'::interval day to second(2) | YES | interval | NULL | NULL | NULL | NULL | NULL | 2 | DAY TO SECOND(2) | interval | NO | NULL | NULL | NULL | NEVER | NULL
--> notes | 11 | '{"a": 1}'::jsonb | YES | jsonb | NULL | NULL | NULL | NULL | NULL | NULL | NULL | jsonb | NO | NULL | NULL | NULL | NEVER | NULL
--> ratio | 14 | 1.5 | YES | double precision | NULL | NULL | 53 | 2 | NULL | NULL | NULL | float8 | NO | NULL | NULL | NULL | NEVER | NULL
--> seen | 8 | now() | YES | timestamp with time zone | NULL | NULL | NULL | NULL | NULL | 3 | NULL | timestamptz | NO | NULL | NULL | NULL | NEVER | NULL
--> tags | 10 | '{}'::text[] | YES | ARRAY | NULL | NULL | NULL | NULL | NULL | NULL | NULL | _text | NO | NULL | NULL | NULL | NEVER | NULL
--> tame | 13 | false | YES | boolean | NULL | NULL | NULL | NULL | NULL | NULL | NULL | bool | NO | NULL | NULL | NULL | NEVER | NULL
--> weight | 2 | NULL | YES | numeric | NULL | NULL | 6 | 10 | 2 | NULL | NULL | numeric | NO | NULL | NULL | NULL | NEVER | NULL
--> weight | 5 | 0 | YES | numeric | NULL | NULL | 6 | 10 | 2 | NULL | NULL | numeric | NO | NULL | NULL | NULL | NEVER | NULL
SELECT regexp_replace(constraint_name, '^\d+_\d+', ''), table_name, constraint_type, nulls_distinct FROM information_schema.table_constraints WHERE table_schema = 'zoo';
--> regexp_replace:text | table_name:name | constraint_type:varchar | nulls_distinct:varchar
--> _1_not_null | animals | CHECK | NULL
--> _1_not_null | keepers | CHECK | NULL
--> _2_not_null | keepers | CHECK | NULL
--> animals_keeper_fkey | animals | FOREIGN KEY | NULL
--> animals_kind_check | animals | CHECK | NULL
--> animals_legs_check | animals | CHECK | NULL
--> animals_name_kind_key | animals | UNIQUE | NO
--> animals_weight_check | animals | CHECK | NULL
--> keepers_Full Name_key | keepers | UNIQUE | YES
--> keepers_pkey | keepers | PRIMARY KEY | NULL
--> later | animals | CHECK | NULL
--> tidy | animals | CHECK | NULL
SELECT constraint_name, table_name, column_name, ordinal_position, position_in_unique_constraint FROM information_schema.key_column_usage WHERE table_schema = 'zoo';
--> constraint_name:name | table_name:name | column_name:name | ordinal_position:int4 | position_in_unique_constraint:int4
--> animals_keeper_fkey | animals | keeper | 1 | 1
--> animals_name_kind_key | animals | kind | 2 | NULL
--> animals_name_kind_key | animals | name | 1 | NULL
--> keepers_Full Name_key | keepers | Full Name | 1 | NULL
--> keepers_pkey | keepers | id | 1 | NULL
SELECT constraint_name, table_name, column_name FROM information_schema.constraint_column_usage WHERE table_schema = 'zoo';
--> constraint_name:name | table_name:name | column_name:name
--> animals_keeper_fkey | keepers | id
--> animals_kind_check | animals | kind
--> animals_legs_check | animals | legs
--> animals_name_kind_key | animals | kind
--> animals_name_kind_key | animals | name
--> animals_weight_check | animals | weight
--> keepers_Full Name_key | keepers | Full Name
--> keepers_pkey | keepers | id
--> later | animals | legs
--> later | animals | ratio
--> later | animals | tame
--> tidy | animals | kind
--> tidy | animals | name
SELECT constraint_name, unique_constraint_name, match_option, update_rule, delete_rule FROM information_schema.referential_constraints;
--> constraint_name:name | unique_constraint_name:name | match_option:varchar | update_rule:varchar | delete_rule:varchar
--> animals_keeper_fkey | keepers_pkey | NONE | CASCADE | SET NULL
SELECT check_clause FROM information_schema.check_constraints WHERE constraint_schema = 'zoo' AND constraint_name <> 'later' AND check_clause NOT LIKE '%Name%';
--> check_clause:varchar
--> ((((legs >= '-1'::integer) AND (legs <= 8)) OR (legs IS NULL)))
--> (((kind)::text = ANY ((ARRAY['cat'::character varying, 'dog'::character varying])::text[])))
--> (((length(name) > 0) AND (name !~~ ' %'::text) AND (lower((kind)::text) <> name)))
--> ((weight >= (0)::numeric))
--> id IS NOT NULL
--> id IS NOT NULL
SELECT sequence_name, data_type, numeric_precision, start_value, maximum_value, cycle_option FROM information_schema.sequences;
--> sequence_name:name | data_type:varchar | numeric_precision:int4 | start_value:varchar | maximum_value:varchar | cycle_option:varchar
--> keepers_id_seq | integer | 32 | 1 | 2147483647 | NO
--> tickets | smallint | 16 | 3 | 32767 | YES
SELECT routine_name, r.data_type, is_deterministic, parameter_name, parameter_mode, p.data_type, parameter_default
FROM information_schema.routines r JOIN information_schema.parameters p USING (specific_name) WHERE routine_schema = 'zoo';
--> routine_name:name | data_type:varchar | is_deterministic:varchar | parameter_name:name | parameter_mode:varchar | data_type:varchar | parameter_default:varchar
--> feed | numeric | YES | extra | IN | numeric | 0.5
--> feed | numeric | YES | grams | IN | integer | NULL
--> feed | numeric | YES | kinds | IN | ARRAY | '{}'::text[]
--> pairs | record | NO | NULL | IN | integer | NULL
--> pairs | record | NO | a | OUT | integer | NULL
--> pairs | record | NO | b | OUT | text | NULL
SELECT view_name, table_name, column_name FROM information_schema.view_column_usage WHERE view_schema = 'zoo';
--> view_name:name | table_name:name | column_name:name
--> heavy | animals | id
--> heavy | animals | weight
SELECT privilege_type, is_grantable FROM information_schema.table_privileges WHERE table_name = 'keepers';
--> privilege_type:varchar | is_grantable:varchar
--> DELETE | YES
--> INSERT | YES
--> REFERENCES | YES
--> SELECT | YES
--> TRIGGER | YES
--> TRUNCATE | YES
--> UPDATE | YES
SELECT privilege_type, grantee = 0, is_grantable FROM aclexplode(acldefault('f', 10));
--> privilege_type:text | ?column?:bool | is_grantable:bool
--> EXECUTE | f | f
--> EXECUTE | t | f

SELECT attname::information_schema.sql_identifier,
  information_schema._pg_char_max_length(information_schema._pg_truetypid(a.*, t.*), information_schema._pg_truetypmod(a.*, t.*))::information_schema.cardinal_number
FROM pg_attribute a JOIN pg_type t ON t.oid = atttypid WHERE attrelid = 'zoo.keepers'::regclass AND attnum > 0;
--> attname:name | _pg_char_max_length:int4
--> Full Name | 30
--> grade | 2
--> hired | NULL
--> id | NULL

-- Names follow the search path.
SET search_path = zoo;
--> SET
SELECT 'zoo.animals'::regclass, 'pairs'::regproc, 'feed(int4, numeric, text[])'::regprocedure, 'animals'::regtype, '+(int4, int4)'::regoperator, pg_table_is_visible('animals'::regclass), pg_table_is_visible(0);
--> regclass:regclass | regproc:regproc | regprocedure:regprocedure | regtype:regtype | regoperator:regoperator | pg_table_is_visible:bool | pg_table_is_visible:bool
--> animals | pairs | feed(integer,numeric,text[]) | animals | +(integer,integer) | t | NULL
SELECT pg_get_indexdef('by_weight'::regclass), pg_get_indexdef('by_weight'::regclass, 0, true), (SELECT pg_get_expr(adbin, adrelid) FROM pg_attrdef WHERE adrelid = 'keepers'::regclass AND adnum = 1);
--> pg_get_indexdef:text | pg_get_indexdef:text | pg_get_expr:text
--> CREATE INDEX by_weight ON zoo.animals USING btree (weight DESC, kind NULLS FIRST, legs DESC NULLS LAST) | CREATE INDEX by_weight ON animals USING btree (weight DESC, kind NULLS FIRST, legs DESC NULLS LAST) | nextval('keepers_id_seq'::regclass)
CREATE TEMP TABLE animals (x int);
--> CREATE TABLE
SELECT 'zoo.animals'::regclass, relpersistence FROM pg_class WHERE oid = 'animals'::regclass;
--> regclass:regclass | relpersistence:char
--> zoo.animals | t
DROP TABLE animals;
--> DROP TABLE
RESET search_path;
--> RESET
SELECT to_regclass('nothing'), to_regclass('no.thing'), to_regtype('nothing'), to_regproc('nothing'), to_regnamespace('nothing'), to_regrole('nobody'), to_regtype('varchar(3)[]');
--> to_regclass:regclass | to_regclass:regclass | to_regtype:regtype | to_regproc:regproc | to_regnamespace:regnamespace | to_regrole:regrole | to_regtype:regtype
--> NULL | NULL | NULL | NULL | NULL | NULL | character varying[]
SELECT 'nothing'::regclass;
--> ERROR 42P01
SELECT 'no.thing'::regclass;
--> ERROR 42P01
SELECT 'abs'::regproc;
--> ERROR 42725
SELECT 'abs(text)'::regprocedure;
--> ERROR 42883
SELECT '1 2'::int2vector, ('1 2'::int2vector)::int2[], 2 = ANY ('1 2'::int2vector), pg_typeof('3'::oidvector);
--> int2vector:int2vector | int2:_int2 | ?column?:bool | pg_typeof:regtype
--> 1 2 | [0:1]={1,2} | t | oidvector
SELECT catcode, barelabel, count(*) FROM pg_get_keywords() GROUP BY 1, 2;
--> catcode:char | barelabel:bool | count:int8
--> C | f | 3
--> C | t | 52
--> R | f | 22
--> R | t | 56
--> T | f | 3
--> T | t | 20
--> U | f | 11
--> U | t | 304
SELECT utc_offset, is_dst FROM pg_timezone_names WHERE name = 'Asia/Kolkata';
--> utc_offset:interval | is_dst:bool
--> 05:30:00 | f
SELECT utc_offset, is_dst FROM pg_timezone_abbrevs WHERE abbrev IN ('CET', 'CEST');
--> utc_offset:interval | is_dst:bool
--> 01:00:00 | f
--> 02:00:00 | t

-- The catalog is the transaction's own.
BEGIN;
--> BEGIN
ALTER TABLE zoo.keepers RENAME TO staff;
--> ALTER TABLE
SELECT tablename FROM pg_tables WHERE schemaname = 'zoo';
--> tablename:name
--> animals
--> staff
ROLLBACK;
--> ROLLBACK
SELECT tablename FROM pg_tables WHERE schemaname = 'zoo';
--> tablename:name
--> animals
--> keepers

-- A view's definition still gives its rows after what it reads is renamed or widened.
CREATE TABLE plain (a int, b text);
--> CREATE TABLE
CREATE VIEW everything (x, y) AS SELECT plain.a, b FROM plain;
--> CREATE VIEW
ALTER TABLE plain RENAME a TO c;
--> ALTER TABLE
ALTER TABLE plain RENAME TO "Plain";
--> ALTER TABLE
-- penstock
SELECT pg_get_viewdef('everything');
--> pg_get_viewdef:text
-->  SELECT * FROM (SELECT plain.a, b FROM (SELECT c AS a, b FROM "Plain") plain) everything(x, y);
-- penstock
SELECT pg_get_viewdef('zoo.heavy'::regclass);
--> pg_get_viewdef:text
-->  SELECT id, weight FROM zoo.animals WHERE weight > 100;
