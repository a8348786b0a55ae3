-- task: For each region that has a trail, show the region, its number of trails, and their total
--   km. The rows may come in any order.
-- task.zh: 对有步道的每个 region，依次列出 region、步道数量和这些步道的 km 总和。
--   行的顺序不限。
SELECT region, COUNT(*), SUM(km)
FROM trail
GROUP BY region;
