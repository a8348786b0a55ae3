SELECT b.title
FROM book b LEFT JOIN loan l ON l.book_id = b.id
WHERE l.id IS NULL;
