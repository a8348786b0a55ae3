-- task: Show the name of each hut
--   with more than ten beds.
-- task.zh: 列出床位多于十张的
--   每间小屋的 name。
-- A secret note for the teacher.
SELECT name AS secret_alias FROM hut secret_table WHERE secret_table.beds > 10;
