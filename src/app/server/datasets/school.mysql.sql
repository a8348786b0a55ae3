CREATE TABLE classes (
  id      INTEGER PRIMARY KEY AUTO_INCREMENT,
  name    VARCHAR(100) NOT NULL UNIQUE,
  teacher VARCHAR(100)
);

CREATE TABLE students (
  id       INTEGER PRIMARY KEY AUTO_INCREMENT,
  name     VARCHAR(100) NOT NULL,
  class_id INTEGER,
  born     DATE,
  email    VARCHAR(100),
  FOREIGN KEY (class_id) REFERENCES classes (id)
);

CREATE TABLE courses (
  id      INTEGER PRIMARY KEY AUTO_INCREMENT,
  title   VARCHAR(100) NOT NULL UNIQUE,
  credits INTEGER NOT NULL CHECK (credits > 0)
);

CREATE TABLE scores (
  id         INTEGER PRIMARY KEY AUTO_INCREMENT,
  student_id INTEGER NOT NULL,
  course_id  INTEGER NOT NULL,
  score      INTEGER CHECK (score BETWEEN 0 AND 100),
  taken_on   DATE NOT NULL,
  FOREIGN KEY (student_id) REFERENCES students (id),
  FOREIGN KEY (course_id) REFERENCES courses (id)
);
