-- task: Show the id and the name of each member who has booked a hike on the trail named 'Owl
--   Ridge', once for each member. The rows may come in any order.
-- task.zh: 列出报名参加过名为 'Owl Ridge' 的步道上的徒步的每位会员的 id 和 name，
--   每位会员只出现一次。行的顺序不限。
-- points: 2
SELECT DISTINCT m.id, m.name
FROM member m
JOIN booking b ON b.member_id = m.id
JOIN hike h ON h.id = b.hike_id
JOIN trail t ON t.id = h.trail_id
WHERE t.name = 'Owl Ridge';
