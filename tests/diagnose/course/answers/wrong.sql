-- 01-select
SELECT * FROM trail;

-- 02-where
SELECT name FROM trail WHERE km > 10 AND km <= 15;

-- 03-and-or
SELECT name FROM trail WHERE region = 'North' OR region = 'South' AND km > 12;

-- 04-distinct
SELECT region FROM trail;

-- 05-order
SELECT name, km FROM trail ORDER BY km, name DESC;

-- 06-limit
SELECT id, fee FROM hike ORDER BY fee LIMIT 3;

-- 07-is-null
SELECT name FROM trail WHERE climb = NULL;

-- 08-not-equal
SELECT id, name FROM member WHERE town <> 'Ashby';

-- 09-count
SELECT COUNT(*), COUNT(DISTINCT rating) FROM booking;

-- 10-group
SELECT region, COUNT(climb), SUM(km) FROM trail GROUP BY region;

-- 11-having
SELECT region, COUNT(*) FROM trail GROUP BY region HAVING COUNT(*) >= 2 AND MAX(km) >= 10;

-- 12-join
SELECT h.day, t.name FROM hike h JOIN trail t ON t.id = h.id;

-- 13-join-three
SELECT m.id, m.name FROM member m JOIN booking b ON b.member_id = m.id JOIN hike h ON h.id =
b.hike_id JOIN trail t ON t.id = h.trail_id WHERE t.name = 'Owl Ridge';

-- 14-outer-join
SELECT a.name, b.name FROM member a JOIN member b ON b.id = a.mentor_id;

-- 15-count-none
SELECT t.name, COUNT(*) FROM trail t LEFT JOIN hike h ON h.trail_id = t.id GROUP BY t.name;

-- 16-never
SELECT id, name FROM member WHERE id NOT IN (SELECT guide_id FROM hike);

-- 17-longest
SELECT region, name FROM trail WHERE km = (SELECT MAX(km) FROM trail);

-- 18-union
SELECT guide_id FROM hike WHERE guide_id IS NOT NULL UNION ALL SELECT member_id FROM booking;

-- 19-rank
SELECT region, name, DENSE_RANK() OVER (PARTITION BY region ORDER BY km DESC) FROM trail;

-- 20-running-total
SELECT id, SUM(fee) OVER (ORDER BY day) FROM hike ORDER BY day, id;
