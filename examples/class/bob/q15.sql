SELECT t.name, COUNT(*)
FROM trail t LEFT JOIN hike h ON h.trail_id = t.id
GROUP BY t.name;
