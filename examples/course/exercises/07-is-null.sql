-- task: Show the name of each trail whose climb is not measured (NULL). The rows may come in any
--   order.
-- task.zh: 列出爬升高度（climb）尚未测量（为 NULL）的每条步道的 name。行的顺序不限。
SELECT name
FROM trail
WHERE climb IS NULL;
