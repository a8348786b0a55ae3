SELECT title
FROM book
WHERE NOT EXISTS (SELECT 1 FROM loan WHERE loan.book_id = book.id);
