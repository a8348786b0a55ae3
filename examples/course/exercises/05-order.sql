-- task: Show the name and the km of every trail, the longest first. Sort trails of equal length
--   by name, ascending.
-- task.zh: 列出每条步道的 name 和 km，按长度从长到短排列；长度相同的按 name 升序排列。
SELECT name, km
FROM trail
ORDER BY km DESC, name;
