-- 01-select
SELECT t.name AS trail, t.km FROM trail AS t ORDER BY t.id;

-- 02-where
SELECT name FROM trail WHERE km > 9 AND NOT km > 15;

-- 03-and-or
SELECT name FROM trail WHERE (region = 'North' OR region = 'South') AND km >= 13;

-- 04-distinct
SELECT region FROM trail GROUP BY region;

-- 05-order
SELECT name, km FROM trail ORDER BY 2 DESC, 1 ASC;

-- 06-limit
SELECT h.id, h.fee FROM hike h ORDER BY h.fee DESC, h.id ASC LIMIT 3 OFFSET 0;

-- 07-is-null
SELECT name FROM trail WHERE NOT (climb IS NOT NULL);

-- 08-not-equal
SELECT id, name FROM member WHERE COALESCE(town, '') <> 'Ashby';

-- 09-count
SELECT COUNT(hike_id), COUNT(CASE WHEN rating IS NOT NULL THEN 1 END) FROM booking;

-- 10-group
SELECT region, COUNT(id) AS trails, SUM(km) AS total FROM trail GROUP BY 1;

-- 11-having
SELECT region, n FROM (SELECT region, COUNT(*) AS n FROM trail WHERE km > 9 GROUP BY region) AS r
WHERE n > 1;

-- 12-join
SELECT day, name FROM trail, hike WHERE trail_id = trail.id;

-- 13-join-three
SELECT id, name FROM member WHERE id IN (SELECT member_id FROM booking, hike, trail WHERE hike_id
= hike.id AND trail_id = trail.id AND trail.name = 'Owl Ridge');

-- 14-outer-join
SELECT name, (SELECT o.name FROM member o WHERE o.id = member.mentor_id) FROM member;

-- 15-count-none
SELECT name, (SELECT COUNT(*) FROM hike WHERE trail_id = trail.id) FROM trail;

-- 16-never
SELECT m.id, m.name FROM member m LEFT JOIN hike h ON h.guide_id = m.id WHERE h.id IS NULL;

-- 17-longest
SELECT region, name FROM trail a WHERE NOT EXISTS (SELECT 1 FROM trail b WHERE b.region = a.region
AND b.km > a.km);

-- 18-union
SELECT id FROM member WHERE id IN (SELECT guide_id FROM hike) OR id IN (SELECT member_id FROM
booking);

-- 19-rank
SELECT region, name, 1 + (SELECT COUNT(*) FROM trail o WHERE o.region = t.region AND o.km > t.km)
FROM trail t;

-- 20-running-total
SELECT id, SUM(fee) OVER (ORDER BY day, id ROWS BETWEEN UNBOUNDED PRECEDING AND CURRENT ROW) AS
total FROM hike ORDER BY day, id;
