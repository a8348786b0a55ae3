-- task: For every member, show their name and the name of their mentor, or NULL if they have
--   none. The rows may come in any order.
-- task.zh: 对每位会员，依次列出其 name 和其导师（mentor_id 所指的会员）的 name；
--   没有导师的显示 NULL。行的顺序不限。
-- points: 2
SELECT m.name, mentor.name
FROM member m
LEFT JOIN member mentor ON mentor.id = m.mentor_id;
