SELECT i.id
FROM invoice i LEFT JOIN payment p ON p.invoice_id = i.id
GROUP BY i.id, i.amount
HAVING i.amount > SUM(p.paid);
