-- task: Show the id and the fee of the three hikes with the highest fees, the highest first. Of
--   hikes with equal fees, the one with the lower id comes first.
-- task.zh: 列出费用最高的三次徒步（hike）的 id 和 fee，费用从高到低排列；
--   费用相同时 id 较小的在前。
SELECT id, fee
FROM hike
ORDER BY fee DESC, id
LIMIT 3;
