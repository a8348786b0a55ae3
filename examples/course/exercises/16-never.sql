-- task: Show the id and the name of each member who is not the guide of any hike. The rows may
--   come in any order.
-- task.zh: 列出没有担任过任何一次徒步的向导（guide_id）的每位会员的 id 和 name。行的顺序不限。
-- points: 2
SELECT m.id, m.name
FROM member m
WHERE NOT EXISTS (SELECT 1 FROM hike h WHERE h.guide_id = m.id);
