-- task: Show the name of each trail that is at least 10 km and at most 15 km long. The rows may
--   come in any order.
-- task.zh: 列出长度不少于 10 km 且不超过 15 km 的每条步道的 name。行的顺序不限。
SELECT name
FROM trail
WHERE km BETWEEN 10 AND 15;
