-- task: Show all huts, those with the most beds first. Ties may come in any order.
-- points: 0.5
-- lenient: true
SELECT * FROM hut ORDER BY beds DESC;
