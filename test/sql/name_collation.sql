CREATE TABLE named (n name, t text);
--> CREATE TABLE
INSERT INTO named VALUES ('é', 'é');
--> INSERT 0 1

-- A name has the collation "C", unless it is made from a string.
SELECT upper(n), upper(t::name), upper(t::name::text), upper('é'::name), upper('é'::text::name), upper(n::text::name) FROM named;
--> upper:text | upper:text | upper:text | upper:text | upper:text | upper:text
--> é | É | É | é | É | é
SELECT upper(coalesce(t::name, n)), upper((ARRAY[t]::name[])[1]), upper((ARRAY[n])[1]), upper((t COLLATE "C")::name) FROM named;
--> upper:text | upper:text | upper:text | upper:text
--> é | É | é | é
SELECT collation for (n), collation for (t::name), collation for (current_user), collation for (1::name) FROM named;
--> pg_collation_for:text | pg_collation_for:text | pg_collation_for:text | pg_collation_for:text
--> "C" | "default" | "C" | "C"
SELECT upper(a), upper(b), upper(c) FROM (SELECT n, t::name, 'é'::name FROM named OFFSET 0) s (a, b, c);
--> upper:text | upper:text | upper:text
--> é | É | é
WITH w AS MATERIALIZED (SELECT n AS a, t::name AS b FROM named) SELECT upper(a), upper(b) FROM w;
--> upper:text | upper:text
--> é | É
SELECT upper(a), upper(b) FROM (SELECT t::name, n FROM named UNION SELECT t::name, t::name FROM named) u (a, b);
--> upper:text | upper:text
--> É | é
SELECT upper(a), upper(b) FROM (VALUES ('é'::name, 'é'::text::name)) v (a, b);
--> upper:text | upper:text
--> é | É
SELECT upper(a), upper(b) FROM named, unnest(ARRAY[n], ARRAY[t::name]) u (a, b);
--> upper:text | upper:text
--> é | É
SELECT upper((SELECT n FROM named)), upper((SELECT t::name FROM named));
--> upper:text | upper:text
--> é | É
SELECT upper(first_value(n) OVER ()), upper(first_value(t::name) OVER ()) FROM named;
--> upper:text | upper:text
--> é | É
SELECT upper(n), upper(t::name) FROM named GROUP BY n, t::name;
--> upper:text | upper:text
--> é | É
SELECT upper(a), upper((r).n) FROM named r, json_to_record('{"a": "é"}') j (a name);
--> upper:text | upper:text
--> é | é
SELECT upper(n) FROM json_populate_record(NULL::named, '{"n": "é"}');
--> upper:text
--> é
SELECT collation for (relname), collation for (pg_get_userbyid(relowner)) FROM pg_class WHERE relname = 'named';
--> pg_collation_for:text | pg_collation_for:text
--> "C" | "C"
SELECT collation for (u), collation for (s) FROM current_user u, unnest(current_schemas(true)) s LIMIT 1;
--> pg_collation_for:text | pg_collation_for:text
--> "C" | "C"
UPDATE named SET t = t RETURNING upper(n), upper(t::name);
--> upper:text | upper:text
--> é | É
CREATE VIEW renamed AS SELECT n AS a, t::name AS b FROM named;
--> CREATE VIEW
SELECT upper(a), upper(b) FROM renamed;
--> upper:text | upper:text
--> é | É
