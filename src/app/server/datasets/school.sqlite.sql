CREATE TABLE classes (
  id      INTEGER PRIMARY KEY,
  name    TEXT NOT NULL UNIQUE,
  teacher TEXT
);

CREATE TABLE students (
  id       INTEGER PRIMARY KEY,
  name     TEXT NOT NULL,
  class_id INTEGER REFERENCES classes (id),
  born     DATE,
  email    TEXT
);

CREATE TABLE courses (
  id      INTEGER PRIMARY KEY,
  title   TEXT NOT NULL UNIQUE,
  credits INTEGER NOT NULL CHECK (credits > 0)
);

CREATE TABLE scores (
  id         INTEGER PRIMARY KEY,
  student_id INTEGER NOT NULL REFERENCES students (id),
  course_id  INTEGER NOT NULL REFERENCES courses (id),
  score      INTEGER CHECK (score BETWEEN 0 AND 100),
  taken_on   DATE NOT NULL
);
