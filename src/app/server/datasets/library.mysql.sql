CREATE TABLE authors (
  id      INTEGER PRIMARY KEY AUTO_INCREMENT,
  name    VARCHAR(100) NOT NULL,
  country VARCHAR(100)
);

CREATE TABLE books (
  id        INTEGER PRIMARY KEY AUTO_INCREMENT,
  title     VARCHAR(100) NOT NULL,
  author_id INTEGER,
  year      INTEGER,
  FOREIGN KEY (author_id) REFERENCES authors (id)
);

CREATE TABLE members (
  id     INTEGER PRIMARY KEY AUTO_INCREMENT,
  name   VARCHAR(100) NOT NULL,
  joined DATE NOT NULL
);

CREATE TABLE loans (
  id          INTEGER PRIMARY KEY AUTO_INCREMENT,
  book_id     INTEGER NOT NULL,
  member_id   INTEGER NOT NULL,
  lent_on     DATE NOT NULL,
  due_on      DATE NOT NULL,
  returned_on DATE,
  FOREIGN KEY (book_id) REFERENCES books (id),
  FOREIGN KEY (member_id) REFERENCES members (id)
);
