-- task: For every trail, show its region, its name, and its rank by length within its region.
--   The longest has rank 1. Trails of equal length share a rank, and the ranks after them
--   are skipped, as in 1, 1, 3. The rows may come in any order.
-- task.zh: 对每条步道，依次列出 region、name，以及它在所属 region 内按长度的名次。
--   最长的为第 1 名；长度相同的名次并列，其后的名次跳过，如 1、1、3。行的顺序不限。
-- points: 3
SELECT region, name, RANK() OVER (PARTITION BY region ORDER BY km DESC)
FROM trail;
