-- parser, CTEs, recursive queries, set operations, common table expressions
CREATE TABLE edge (tail int, head int);
INSERT INTO edge VALUES (1, 2), (2, 3);
WITH RECURSIVE way(node) AS (WITH start AS (SELECT 1) SELECT * FROM start UNION SELECT head FROM way JOIN edge ON tail = node)
SELECT node, (WITH own AS (SELECT node AS n) SELECT max(n) FROM own) FROM way EXCEPT SELECT 0, 0 ORDER BY 1;
