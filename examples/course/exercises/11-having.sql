-- task: Show each region that has at least two trails of 10 km or more, and its number of such
--   trails. The rows may come in any order.
-- task.zh: 列出至少有两条长度不少于 10 km 的步道的每个 region，
--   以及该 region 中这类步道的数量。行的顺序不限。
SELECT region, COUNT(*)
FROM trail
WHERE km >= 10
GROUP BY region
HAVING COUNT(*) >= 2;
