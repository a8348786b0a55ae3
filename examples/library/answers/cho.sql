SELECT b.title
FROM book b LEFT JOIN loan l ON l.book_id = b.id
GROUP BY b.id
HAVING COUNT(*) = 0;
