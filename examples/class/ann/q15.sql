SELECT name, (SELECT COUNT(*) FROM hike WHERE trail_id = trail.id)
FROM trail;
