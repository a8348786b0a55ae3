CREATE TABLE classes (id INT PRIMARY KEY, name VARCHAR(40) NOT NULL, teacher VARCHAR(40));
CREATE TABLE students (id INT PRIMARY KEY, name VARCHAR(40) NOT NULL, class_id INT, born DATE,
  email VARCHAR(40), status VARCHAR(40), FOREIGN KEY (class_id) REFERENCES classes (id));
CREATE TABLE scores (id INT PRIMARY KEY, student_id INT NOT NULL, course VARCHAR(40), score INT,
  FOREIGN KEY (student_id) REFERENCES students (id));
CREATE TABLE books (id INT PRIMARY KEY, title VARCHAR(60));
CREATE TABLE prizes (student_id INT, prize VARCHAR(40));

INSERT INTO classes VALUES (1, '1A', 'Ms Okafor'), (2, '1B', 'Mr Lindqvist'), (3, '2B', NULL);
INSERT INTO students VALUES
  (1, 'Ann Lee', 1, '2009-03-14', 'ann@example.org', 'here'),
  (2, 'Bo Chen', 1, '2009-07-02', NULL, 'missing'),
  (3, 'Ann Lee', 2, '2009-03-14', NULL, 'here'),
  (4, 'Émile Novak', 2, NULL, NULL, 'here'),
  (5, 'Fay O''Brien', 2, NULL, NULL, 'here'),
  (6, '王芳', 1, NULL, NULL, 'here'),
  (7, 'Hugo Silva', 2, '2007-12-31', NULL, 'here'),
  (8, 'Ivan Petrov', NULL, NULL, 'ivan@example.org', 'here'),
  (9, '何不为', NULL, NULL, NULL, 'here'),
  (10, 'Will Ford', NULL, NULL, NULL, 'here'),
  (11, 'Eve` [x](http://x) <b>', NULL, NULL, NULL, 'here');
INSERT INTO scores VALUES (1, 1, 'Mathematics', 92), (2, 2, 'Mathematics', 48),
  (3, 2, 'Mathematics', 60), (4, 2, 'Physics', NULL), (5, 3, '高等数学', 95), (6, 4, 'Physics', NULL),
  (7, 5, 'Physics', 30), (8, 6, 'Physics', 100);
INSERT INTO books VALUES (1, 'The Empty House'), (2, 'Wrong Turn');
