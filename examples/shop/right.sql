-- The same, shorter. Or is it?
SELECT name
FROM customer
WHERE id NOT IN (SELECT customer_id FROM purchase);
