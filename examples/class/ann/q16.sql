SELECT id, name FROM member
EXCEPT
SELECT m.id, m.name FROM member m JOIN hike ON guide_id = m.id;
