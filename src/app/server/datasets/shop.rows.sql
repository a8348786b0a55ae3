-- Two customers are called Sam Berg. Priya and Tomas have ordered nothing.
INSERT INTO customers VALUES
  (1, 'Nora Haddad', 'Lisbon', NULL),
  (2, 'Sam Berg', 'Oslo', 1),
  (3, '李明', 'Chengdu', 1),
  (4, 'Sam Berg', 'Lisbon', NULL),
  (5, 'Zoë Martin', NULL, 3),
  (6, 'Priya Nair', 'Oslo', NULL),
  (7, 'Tomas Vega', NULL, 2);

-- The kettle and the lamp tie for the highest price. The gift card has never been sold.
INSERT INTO products VALUES
  (1, 'Kettle', 'Kitchen', 40),
  (2, 'Mug', 'Kitchen', 7.5),
  (3, 'Desk lamp', 'Office', 40),
  (4, 'Notebook', 'Office', 3.25),
  (5, 'Pencil', 'Office', 0.75),
  (6, 'Green tea', 'Food', 7.5),
  (7, 'Gift card', NULL, 25);

-- A guest placed order 7. Order 9 has no items yet, and order 5 came on the last evening of March.
INSERT INTO orders VALUES
  (1, 1, '2024-02-12 09:15:00', 'paid', 5),
  (2, 1, '2024-03-01 00:00:00', 'paid', 5),
  (3, 2, '2024-03-08 13:40:00', 'cancelled', NULL),
  (4, 3, '2024-03-19 08:05:00', 'paid', 12),
  (5, 4, '2024-03-31 21:30:00', 'paid', 0),
  (6, 3, '2024-04-02 10:00:00', 'open', NULL),
  (7, NULL, '2024-04-02 10:00:00', 'paid', 5),
  (8, 5, '2024-04-15 17:20:00', 'paid', 8),
  (9, 2, '2024-04-20 11:45:00', 'open', NULL);

INSERT INTO order_items VALUES
  (1, 1, 1), (1, 2, 2), (1, 6, 2),
  (2, 4, 4), (2, 5, 10),
  (3, 3, 1),
  (4, 3, 1), (4, 6, 3),
  (5, 1, 1),
  (6, 2, 6),
  (7, 4, 1), (7, 5, 2),
  (8, 3, 1);
