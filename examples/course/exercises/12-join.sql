-- task: For every hike, show its day and the name of its trail. The rows may come in any order.
-- task.zh: 对每次徒步，依次列出它的 day 和所走步道的 name。行的顺序不限。
-- points: 2
SELECT h.day, t.name
FROM hike h
JOIN trail t ON t.id = h.trail_id;
