INSERT INTO book VALUES (1, 'Salt', 90), (2, 'Iron Age', 410), (3, 'Fog', 200);
INSERT INTO loan VALUES (1, 1, 'Ann', 7), (2, 1, 'Bob', 14), (3, NULL, 'Ann', 30);
