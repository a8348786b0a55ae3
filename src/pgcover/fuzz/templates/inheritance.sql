-- inheritance, DDL
CREATE TABLE elder (a int CHECK (a > 0), b text DEFAULT 'b');
CREATE TABLE younger (c date) INHERITS (elder);
INSERT INTO younger VALUES (1, 'x', NULL);
ALTER TABLE elder ADD d int, ALTER a TYPE bigint;
UPDATE elder SET d = a;
SELECT count(elder) FROM elder;
ALTER TABLE younger NO INHERIT elder;
