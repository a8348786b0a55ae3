-- task: Show the name of each trail that is longer than 12 km and lies in the region 'North' or
--   'South'. The rows may come in any order.
-- task.zh: 列出长度超过 12 km、且 region 为 'North' 或 'South' 的每条步道的 name。
--   行的顺序不限。
SELECT name
FROM trail
WHERE km > 12 AND region IN ('North', 'South');
