SELECT id, name FROM member
WHERE id NOT IN (SELECT guide_id FROM hike);
