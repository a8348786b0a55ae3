-- task: Show the id and the name of each member who is not known to live in 'Ashby'. Include
--   those whose town is NULL. The rows may come in any order.
-- task.zh: 列出 town 不是 'Ashby' 的每位会员（member）的 id 和 name，
--   包括 town 为 NULL 的会员。行的顺序不限。
SELECT id, name
FROM member
WHERE town <> 'Ashby' OR town IS NULL;
