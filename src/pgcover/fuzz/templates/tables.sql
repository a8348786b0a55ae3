-- tables, DDL, heap, catalog, commands, constraints, foreign keys, sequences, generated columns, ALTER TABLE, generated and identity columns, INSERT, UPDATE and DELETE, temporary and unlogged tables
CREATE TABLE maker (id int GENERATED ALWAYS AS IDENTITY PRIMARY KEY, name text NOT NULL UNIQUE, rank int CHECK (rank > 0));
CREATE TABLE part (id serial, maker int REFERENCES maker ON DELETE CASCADE, price numeric DEFAULT 1, twice numeric GENERATED ALWAYS AS (price * 2) STORED);
INSERT INTO maker (name, rank) VALUES ('a', 1), ('b', NULL);
INSERT INTO part (maker) VALUES (1), (2), (NULL);
UPDATE part SET price = price + 1 WHERE maker = 1;
ALTER TABLE part ALTER price SET NOT NULL, ADD note text DEFAULT 'none';
DELETE FROM maker WHERE id = 2;
