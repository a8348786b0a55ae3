-- task: Show the region and the name of the longest trail of each region. If several tie for the
--   longest, show them all. The rows may come in any order.
-- task.zh: 列出每个 region 中最长的步道，依次显示 region 和 name；若有多条并列最长，
--   则全部列出。行的顺序不限。
-- points: 2
SELECT t.region, t.name
FROM trail t
WHERE t.km = (SELECT MAX(o.km) FROM trail o WHERE o.region = t.region);
