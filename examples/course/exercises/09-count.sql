-- task: Show one row with two numbers: how many bookings there are, and how many of them have a
--   rating.
-- task.zh: 输出一行两列：报名记录（booking）的总数，以及其中有评分（rating）的记录数。
SELECT COUNT(*), COUNT(rating)
FROM booking;
