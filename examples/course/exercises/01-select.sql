-- task: Show the name and the km of every trail, in that order of columns. The rows may come in
--   any order.
-- task.zh: 列出每条步道（trail）的 name 和 km，列按此顺序。行的顺序不限。
SELECT name, km
FROM trail;
