SET TimeZone = 'America/New_York';
--> SET
SELECT date '2024-01-31' + 30, date '2024-01-31' + interval '1 month', date '2024-03-01' - date '2023-03-01', date '2024-01-01' + time '10:30', time '23:00' + interval '2 hours';
--> ?column?:date | ?column?:timestamp | ?column?:int4 | ?column?:timestamp | ?column?:time
--> 2024-03-01 | 2024-02-29 00:00:00 | 366 | 2024-01-01 10:30:00 | 01:00:00
-- A day is not always 24 hours.
SELECT t + interval '1 day', t + interval '24 hours', date_add(t, '1 day', 'UTC'), t + interval '1 day' - t FROM (VALUES (timestamptz '2024-03-09 12:00')) v (t);
--> ?column?:timestamptz | ?column?:timestamptz | date_add:timestamptz | ?column?:interval
--> 2024-03-10 12:00:00-04 | 2024-03-10 13:00:00-04 | 2024-03-10 13:00:00-04 | 23:00:00
SELECT interval '1 mon 1 day' * 1.5, interval '1 mon' / 7, -interval '1 day -1 hour', justify_interval('1 mon -1 hour'), justify_hours('50 hours'), justify_days('65 days');
--> ?column?:interval | ?column?:interval | ?column?:interval | justify_interval:interval | justify_hours:interval | justify_days:interval
--> 1 mon 16 days 12:00:00 | 4 days 06:51:25.6896 | -1 days +01:00:00 | 29 days 23:00:00 | 2 days 02:00:00 | 2 mons 5 days
SELECT age(timestamp '2024-03-01', timestamp '1990-07-31 12:00'), age(current_date), isfinite(date 'infinity');
--> age:interval | age:interval | isfinite:bool
--> 33 years 7 mons 12:00:00 | 00:00:00 | f
SELECT date 'infinity' - date '2024-01-01';
--> ERROR 22008
SELECT f, date_part(f, timestamptz '2021-01-03 04:05:06.5'), date_trunc(f, timestamptz '2021-01-03 04:05:06.5')
FROM unnest('{second,hour,day,week,month,quarter,year,decade,century}'::text[]) f;
--> f:text | date_part:float8 | date_trunc:timestamptz
--> century | 21 | 2001-01-01 00:00:00-05
--> day | 3 | 2021-01-03 00:00:00-05
--> decade | 202 | 2020-01-01 00:00:00-05
--> hour | 4 | 2021-01-03 04:00:00-05
--> month | 1 | 2021-01-01 00:00:00-05
--> quarter | 1 | 2021-01-01 00:00:00-05
--> second | 6.5 | 2021-01-03 04:05:06-05
--> week | 53 | 2020-12-28 00:00:00-05
--> year | 2021 | 2021-01-01 00:00:00-05
SELECT extract(epoch FROM timestamptz '2021-01-03'), extract(isoyear FROM date '2021-01-03'), extract(dow FROM date '2021-01-03'), extract(timezone_hour FROM timestamptz '2021-07-01');
--> extract:numeric | extract:numeric | extract:numeric | extract:numeric
--> 1609650000.000000 | 2020 | 0 | -4
SELECT extract(epoch FROM interval '1 year 1 day'), extract(year FROM timestamp 'infinity'), extract(month FROM date 'infinity'), extract(year FROM date '0001-01-01 BC');
--> extract:numeric | extract:numeric | extract:numeric | extract:numeric
--> 31644000.000000 | Infinity | NULL | -1
SELECT extract(hour FROM date '2021-01-03');
--> ERROR 0A000
SELECT date_trunc('fortnight', now());
--> ERROR 22023
SELECT date_trunc('month', date '2021-05-17'), date_trunc('day', timestamptz '2021-05-17 20:00', 'Asia/Tokyo'), date_bin('15 minutes', timestamp '2021-05-17 10:44', '2000-01-01');
--> date_trunc:timestamptz | date_trunc:timestamptz | date_bin:timestamp
--> 2021-05-01 00:00:00-04 | 2021-05-17 11:00:00-04 | 2021-05-17 10:30:00
SELECT timestamp '2021-07-01 12:00' AT TIME ZONE 'Europe/Paris', timestamptz '2021-07-01 12:00' AT TIME ZONE 'utc', timestamptz '2021-07-01 12:00' AT TIME ZONE interval '5:30';
--> timezone:timestamptz | timezone:timestamp | timezone:timestamp
--> 2021-07-01 06:00:00-04 | 2021-07-01 16:00:00 | 2021-07-01 21:30:00
SELECT now() AT TIME ZONE 'Mars/Olympus';
--> ERROR 22023
SELECT make_date(2024, 2, 29), make_time(1, 2, 3.5), make_timestamptz(2024, 1, 1, 0, 0, 0, 'Asia/Kolkata'), make_interval(weeks => 1, secs => 1.5), to_timestamp(1e9);
--> make_date:date | make_time:time | make_timestamptz:timestamptz | make_interval:interval | to_timestamp:timestamptz
--> 2024-02-29 | 01:02:03.5 | 2023-12-31 13:30:00-05 | 7 days 00:00:01.5 | 2001-09-08 21:46:40-04
SELECT make_date(2023, 2, 29);
--> ERROR 22008
SELECT (date '2021-01-01', date '2021-02-01') OVERLAPS (date '2021-02-01', interval '1 day'), (time '1:00', time '3:00') OVERLAPS (time '2:00', NULL::time);
--> overlaps:bool | overlaps:bool
--> f | t
SELECT generate_series(date '2024-01-31', '2024-04-30', '1 month');
--> generate_series:timestamptz
--> 2024-01-31 00:00:00-05
--> 2024-02-29 00:00:00-05
--> 2024-03-29 00:00:00-04
--> 2024-04-29 00:00:00-04

SELECT to_char(timestamptz '2021-03-04 17:06:07.089', f) FROM (VALUES
  ('YYYY-MM-DD"T"HH24:MI:SS.MS OF'), ('FMDay, FMDDth FMMonth YY'), ('Month|DY|HH12 a.m. TZ'), ('IYYY-"W"IW-ID DDD Q J RM CC')) t (f);
--> to_char:text
--> 2021-03-04T17:06:07.089 -05
--> 2021-W09-4 063 1 2459278 III  21
--> March    |THU|05 p.m. EST
--> Thursday, 4th March 21
SELECT to_char(interval '1 day 26:03:04', 'DD HH24:MI:SS'), to_char(interval '0', 'IY'), to_char(date '2021-03-04', 'Mon YYYY'), to_char(time '13:00', 'HH12 AM');
--> to_char:text | to_char:text | to_char:text | to_char:text
--> 01 26:03:04 | -1 | Mar 2021 | 01 PM
SELECT to_date('05 Dec 2000', 'DD Mon YYYY'), to_date('2021-09-4', 'IYYY-IW-ID'), to_date('690101', 'YYMMDD'), to_timestamp('2021/3/4 5:06 PM +02', 'YYYY-MM-DD HH12:MI AM TZH');
--> to_date:date | to_date:date | to_date:date | to_timestamp:timestamptz
--> 2000-12-05 | 2021-03-04 | 2069-01-01 | 2021-03-04 10:06:00-05
SELECT to_date('2021-13-01', 'YYYY-MM-DD');
--> ERROR 22008
SELECT to_timestamp('x', 'YYYY');
--> ERROR 22007
SELECT '[' || to_char(-1234.567, f) || ']' FROM (VALUES ('9,999.99'), ('FM999G990D00'), ('000000S'), ('9999PR'), ('99'), ('9.99EEEE'), ('MI9999V9')) t (f);
--> ?column?:text
--> [-##]
--> [-1,234.57]
--> [-1,234.57]
--> [-1.23e+03]
--> [-12346]
--> [001235-]
--> [<1235>]
SELECT to_char(1994, 'FMRN'), to_char(22, 'FM99th'), to_char(0.5::float8, '0.00'), to_number('-1,234.50', 'S9,999.99'), to_number('<12>', '99PR');
--> to_char:text | to_char:text | to_char:text | to_number:numeric | to_number:numeric
--> MCMXCIV | 22nd |  0.50 | -1234.50 | -12
SELECT to_char(0, 'FM99,.99'), to_char(1, 'FM99,.99');
--> to_char:text | to_char:text
--> 0. | 1,.
SELECT to_char(1e20, 'RN');
--> ERROR 22003
