-- The library has nothing by Sappho.
INSERT INTO authors VALUES
  (1, 'Jane Austen', 'England'),
  (2, 'Mary Shelley', 'England'),
  (3, '鲁迅', 'China'),
  (4, 'Jules Verne', 'France'),
  (5, 'Homer', NULL),
  (6, 'Sappho', 'Greece');

-- There are two copies of Emma. Nobody knows who wrote Beowulf, or when.
INSERT INTO books VALUES
  (1, 'Pride and Prejudice', 1, 1813),
  (2, 'Emma', 1, 1815),
  (3, 'Emma', 1, 1815),
  (4, 'Frankenstein', 2, 1818),
  (5, '呐喊', 3, 1923),
  (6, 'Around the World in Eighty Days', 4, 1872),
  (7, 'The Mysterious Island', 4, 1875),
  (8, 'The Odyssey', 5, NULL),
  (9, 'Beowulf', NULL, NULL);

-- Yusuf has borrowed nothing.
INSERT INTO members VALUES
  (1, 'Maya Cohen', '2022-09-01'),
  (2, 'Leo Rossi', '2023-01-15'),
  (3, 'Kim Park', '2023-01-15'),
  (4, 'Kim Park', '2023-11-30'),
  (5, 'Yusuf Demir', '2024-04-02');

-- A loan with no returned_on is still out. Books 1 and 4 tie for the most loans.
INSERT INTO loans VALUES
  (1, 1, 1, '2024-01-08', '2024-01-29', '2024-01-20'),
  (2, 4, 1, '2024-01-08', '2024-01-29', '2024-02-05'),
  (3, 1, 2, '2024-02-01', '2024-02-22', '2024-02-22'),
  (4, 2, 3, '2024-02-10', '2024-03-02', '2024-02-28'),
  (5, 4, 2, '2024-02-22', '2024-03-14', '2024-03-01'),
  (6, 5, 4, '2024-03-04', '2024-03-25', NULL),
  (7, 1, 1, '2024-03-11', '2024-04-01', '2024-03-30'),
  (8, 6, 2, '2024-03-18', '2024-04-08', '2024-04-12'),
  (9, 4, 3, '2024-04-03', '2024-04-24', NULL),
  (10, 9, 1, '2024-04-03', '2024-04-24', NULL);
