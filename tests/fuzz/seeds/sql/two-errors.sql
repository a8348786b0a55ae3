CREATE TABLE a (x int bad);
CREATE TABLE b (y int bad);
----
SELECT 1
