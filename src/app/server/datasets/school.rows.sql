-- Class 2B has no teacher and no students.
INSERT INTO classes VALUES
  (1, '1A', 'Ms Okafor'),
  (2, '1B', 'Mr Lindqvist'),
  (3, '2A', 'Ms Okafor'),
  (4, '2B', NULL);

-- Two students are called Ann Lee, and Ivan is in no class yet.
INSERT INTO students VALUES
  (1, 'Ann Lee', 1, '2009-03-14', 'ann@example.org'),
  (2, 'Bo Chen', 1, '2009-07-02', NULL),
  (3, 'Carla Ruiz', 1, '2008-11-23', 'carla@example.org'),
  (4, 'Dev Patel', 2, '2009-01-31', 'dev@example.org'),
  (5, 'Ann Lee', 2, '2009-03-14', 'ann.lee@example.org'),
  (6, 'Emil Novak', 2, NULL, ''),
  (7, 'Fay O''Brien', 3, '2008-02-29', 'fay@example.org'),
  (8, '王芳', 3, '2008-05-09', 'fang@example.org'),
  (9, 'Hugo Silva', 3, '2007-12-31', NULL),
  (10, 'Ivan Petrov', NULL, '2009-09-18', 'ivan@example.org');

-- Nobody has taken Latin.
INSERT INTO courses VALUES
  (1, 'Mathematics', 4),
  (2, 'Physics', 3),
  (3, 'History', 2),
  (4, 'Latin', 2);

-- A NULL score is a missed exam. Bo resat Mathematics, and two students tie for its best score.
-- Hugo and Ivan have taken no exam.
INSERT INTO scores VALUES
  (1, 1, 1, 92, '2024-06-10'),
  (2, 1, 2, 85, '2024-06-12'),
  (3, 1, 3, 78, '2024-06-14'),
  (4, 2, 1, 48, '2024-06-10'),
  (5, 2, 1, 60, '2024-09-02'),
  (6, 2, 2, NULL, '2024-06-12'),
  (7, 3, 1, 92, '2024-06-10'),
  (8, 3, 3, 88, '2024-06-14'),
  (9, 4, 1, 71, '2024-06-10'),
  (10, 4, 2, 71, '2024-06-12'),
  (11, 5, 2, 59, '2024-06-12'),
  (12, 5, 3, 95, '2024-06-14'),
  (13, 6, 3, NULL, '2024-06-14'),
  (14, 7, 1, 0, '2024-06-10'),
  (15, 7, 2, 66, '2024-06-12'),
  (16, 8, 1, 89, '2024-06-10'),
  (17, 8, 2, 100, '2024-06-12'),
  (18, 8, 3, 78, '2024-06-14');
