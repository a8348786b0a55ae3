SELECT m.name, o.name
FROM member m LEFT JOIN member o ON m.mentor_id = o.id;
