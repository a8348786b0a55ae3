SELECT DISTINCT id FROM student WHERE id = 1 OR (id >= 3 AND id <= 5);
