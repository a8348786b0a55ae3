-- task: Show each region that has a trail, once. The rows may come in any order.
-- task.zh: 列出有步道的每个 region，每个只出现一次。行的顺序不限。
SELECT DISTINCT region
FROM trail;
