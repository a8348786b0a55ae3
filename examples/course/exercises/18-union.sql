-- task: Show the id of each member who guides a hike, has booked one, or both. Show each id
--   once, and no NULL. The rows may come in any order.
-- task.zh: 列出担任过向导或报名过徒步（或两者都有）的每位会员的 id。每个 id 只出现一次，
--   且不含 NULL。行的顺序不限。
-- points: 2
SELECT guide_id FROM hike WHERE guide_id IS NOT NULL
UNION
SELECT member_id FROM booking;
