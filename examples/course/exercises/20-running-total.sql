-- task: List the hikes by day, the earliest first, and those of one day by id, the lowest first.
--   For each, show its id, and the sum of the fees of all hikes in that list up to and
--   including it.
-- task.zh: 按 day 从早到晚列出各次徒步，同一天的按 id 从小到大排列。对每次徒步，依次显示它的 id，
--   以及该顺序中从第一次到本次（含本次）的 fee 累计总和。
-- points: 3
SELECT id, SUM(fee) OVER (ORDER BY day, id)
FROM hike
ORDER BY day, id;
