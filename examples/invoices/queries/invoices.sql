-- name: GetInvoice :one
SELECT * FROM invoice WHERE id = @id;

-- name: ListOverdue :many
SELECT id, amount FROM invoice
WHERE due < sqlc.arg(today)
ORDER BY due, id;

-- name: ListUnpaid :many
SELECT i.id FROM invoice i
WHERE NOT EXISTS (SELECT 1 FROM payment p WHERE p.invoice_id = i.id);

-- name: AddPayment :one
INSERT INTO payment (invoice_id, paid) VALUES (@invoice_id, @paid) RETURNING id;
