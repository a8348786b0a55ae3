-- task: For every trail, show its name and its number of hikes, which is 0 if it has none. The
--   rows may come in any order.
-- task.zh: 对每条步道，依次列出它的 name 和徒步次数；没有徒步的显示 0。行的顺序不限。
-- points: 2
SELECT t.name, COUNT(h.id)
FROM trail t
LEFT JOIN hike h ON h.trail_id = t.id
GROUP BY t.id, t.name;
