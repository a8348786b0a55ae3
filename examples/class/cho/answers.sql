-- Exercise 14
SELECT a.name, b.name FROM member a LEFT JOIN member b ON b.mentor_id = a.id;

-- Exercise 15
SELECT name, COUNT(day) FROM trail LEFT JOIN hike ON trail_id = trail.id GROUP BY name;

-- Exercise 16
SELECT id, name FROM member WHERE id > 3;
