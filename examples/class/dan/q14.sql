SELECT m.name, o.name
FROM member m JOIN member o ON m.mentor_id = o.id;
