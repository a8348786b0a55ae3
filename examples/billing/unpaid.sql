-- Invoices that are not paid in full.
SELECT id
FROM invoice i
WHERE amount > COALESCE((SELECT SUM(paid) FROM payment WHERE invoice_id = i.id), 0);
