SELECT name, COUNT(day)
FROM trail LEFT JOIN hike ON trail_id = trail.id
GROUP BY id;
