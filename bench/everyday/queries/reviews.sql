-- uptime of each host by week
SELECT host, date_trunc('week', ts) AS week, 1 - count(*) FILTER (WHERE status >= 500)::float8 / count(*) AS uptime FROM events GROUP BY 1, 2;
-- bytes by network
SELECT split_part(ip, '.', 1) || '.' || split_part(ip, '.', 2) AS network, sum(bytes) AS bytes, count(*)
FROM events GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT 20;
-- broken links
SELECT url, count(*), count(DISTINCT referrer), max(ts) FROM events WHERE status = 404 GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT 50;
-- busiest minutes
SELECT date_trunc('minute', ts) AS minute, count(*), max(duration_ms), sum(bytes) FROM events GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT 10;
-- likely crawlers
SELECT ip, agent, count(*) FROM events WHERE NOT is_bot GROUP BY 1, 2 HAVING count(*) > 100 AND max(ts) - min(ts) > INTERVAL '1 day'
ORDER BY 3 DESC, 1, 2 LIMIT 25;
-- returns by brand
SELECT p.brand, sum(i.quantity) AS units, sum(CASE WHEN o.status = 'returned' THEN i.quantity ELSE 0 END) AS returned
FROM items i JOIN orders o USING (order_id) JOIN products p USING (product_id) GROUP BY 1 HAVING sum(i.quantity) > 1000;
-- coupons used twice
SELECT coupon, count(*) FROM (SELECT user_id, coupon FROM orders WHERE coupon IS NOT NULL GROUP BY 1, 2 HAVING count(*) > 1) t GROUP BY 1;
-- backlog by age
SELECT CASE WHEN placed > TIMESTAMP '2026-03-25' THEN 'week' WHEN placed > TIMESTAMP '2026-03-01' THEN 'month' ELSE 'older' END AS waiting,
	currency, count(*), sum(total), min(placed)
FROM orders WHERE status IN ('open', 'shipped') GROUP BY 1, 2;
-- weight of parcels
SELECT floor(weight / 10) AS tens, count(*)
FROM (SELECT order_id, round(sum(p.weight * i.quantity) * 1000) / 1000 + 0.0004 AS weight
	FROM items i JOIN products p USING (product_id) GROUP BY 1) t
GROUP BY 1;
-- month to date
SELECT currency, day, sum(total) OVER (PARTITION BY currency, date_trunc('month', day) ORDER BY day) AS so_far
FROM (SELECT currency, placed::date AS day, sum(total) AS total FROM orders WHERE status <> 'cancelled' GROUP BY 1, 2) t;
-- plans of buyers and others
SELECT plan, EXISTS (SELECT FROM orders o WHERE o.user_id = u.user_id AND o.total > 500) AS spent, count(*), avg(age) FROM users u GROUP BY 1, 2;
-- plans of buyers and others [duckdb]
SELECT plan, EXISTS (SELECT 1 FROM orders o WHERE o.user_id = u.user_id AND o.total > 500) AS spent, count(*), avg(age) FROM users u GROUP BY 1, 2;
-- gifts abroad
SELECT a.country, b.country, count(*), sum(o.total)
FROM orders o JOIN users a ON a.user_id = o.user_id JOIN users b ON b.user_id = o.gift_for WHERE a.country <> b.country GROUP BY 1, 2;
-- namesakes
SELECT lower(name), count(*), min(signed_up), string_agg(DISTINCT country, ',' ORDER BY country)
FROM users GROUP BY 1 HAVING count(*) > 2 ORDER BY 2 DESC, 1 LIMIT 100;
-- searches that led nowhere
SELECT phrase, count(*) FROM events e
WHERE phrase <> '' AND NOT EXISTS (SELECT 1 FROM events c WHERE c.session_id = e.session_id AND c.kind = 'click')
GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT 20;
-- devices of each user
SELECT devices, count(*) FROM (SELECT user_id, count(DISTINCT device) AS devices FROM events GROUP BY 1) t GROUP BY 1;
-- a trial's result
SELECT props ->> 'variant' AS variant, device, count(DISTINCT user_id) AS users, count(DISTINCT user_id) FILTER (WHERE kind = 'purchase') AS buyers
FROM events WHERE ts >= '2026-02-01' AND ts < '2026-02-15' AND NOT is_bot GROUP BY 1, 2;
-- spent against the budget
SELECT c.name, c.budget, coalesce(s.clicks, 0), c.budget - coalesce(s.clicks, 0) * 0.35 AS left_over
FROM campaigns c LEFT JOIN (SELECT campaign_id, count(*) AS clicks FROM events WHERE kind = 'click' GROUP BY 1) s USING (campaign_id);
-- deepest discounts
SELECT product_id, max(discount), count(DISTINCT discount), sum(price * discount * quantity) AS given
FROM items GROUP BY 1 ORDER BY 4 DESC, 1 LIMIT 30;
-- second order within a month
SELECT date_trunc('week', first) AS week, count(*), count(*) FILTER (WHERE second < first + INTERVAL '30 days')
FROM (SELECT user_id, min(placed) AS first, min(placed) FILTER (WHERE n = 2) AS second
	FROM (SELECT user_id, placed, row_number() OVER (PARTITION BY user_id ORDER BY placed, order_id) AS n FROM orders) o GROUP BY 1) t
GROUP BY 1;
-- cities that grew
WITH monthly AS (SELECT city, extract(month FROM ts) AS month, count(*) AS n FROM events GROUP BY 1, 2)
SELECT a.city, b.n - a.n FROM monthly a JOIN monthly b ON b.city = a.city AND b.month = a.month + 1 WHERE a.month = 2 ORDER BY 2 DESC, 1 LIMIT 15;
-- within a box on the map
SELECT kind, count(*), avg(score), min(ts) FROM events WHERE lat BETWEEN 47 AND 55 AND lon BETWEEN 5.8 AND 15.1 GROUP BY 1;
-- secure referrers
SELECT referrer LIKE 'https%' AS secure, right(split_part(referrer, '/', 3), 3) AS ending, count(*) FROM events GROUP BY 1, 2;
-- length of titles
SELECT length(title) / 5 AS fives, count(*), avg(duration_ms) FROM events GROUP BY 1;
-- length of titles [duckdb]
SELECT length(title) // 5 AS fives, count(*), avg(duration_ms) FROM events GROUP BY 1;
-- an audit of one customer
SELECT 'order' AS what, placed AS at, total AS amount FROM orders WHERE user_id = (SELECT user_id FROM users WHERE email LIKE '%.4711@%')
UNION ALL SELECT kind, ts, price FROM events WHERE user_id = (SELECT user_id FROM users WHERE email LIKE '%.4711@%') ORDER BY 2;
-- shipped late, by weekday
SELECT extract(isodow FROM placed) AS weekday, count(*), avg((shipped::date - placed::date > 3)::int),
	percentile_cont(0.9) WITHIN GROUP (ORDER BY shipped::date - placed::date)
FROM orders GROUP BY 1;
-- sales of the two levels of categories
SELECT coalesce(up.name, '(top)'), c.name, sum(i.price * i.quantity), grouping(up.name, c.name)
FROM items i JOIN products p USING (product_id) JOIN categories c USING (category_id) LEFT JOIN categories up ON up.category_id = c.parent_id
GROUP BY ROLLUP (up.name, c.name);
-- errors in a row
SELECT count(*) FROM (SELECT status, lag(status) OVER w AS before, lead(status) OVER w AS after
	FROM events WHERE host = 'outlet.example' WINDOW w AS (ORDER BY event_id)) t
WHERE status >= 400 AND before >= 400 AND after >= 400;
-- gaps in the numbering
SELECT count(*), min(order_id) FROM (SELECT DISTINCT order_id FROM items WHERE quantity > 1) a
WHERE order_id + 1 NOT IN (SELECT order_id FROM items WHERE quantity > 1);
-- products of each tag
SELECT tag, count(DISTINCT product_id) FROM events, unnest(tags) AS t(tag) WHERE kind = 'purchase' GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT 20;
-- years since signing up
SELECT extract(year FROM age(o.placed, u.signed_up::timestamp)) AS years, u.plan, count(*), sum(o.total)
FROM orders o JOIN users u USING (user_id) GROUP BY 1, 2;
