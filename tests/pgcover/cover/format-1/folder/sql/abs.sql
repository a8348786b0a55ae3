-- abs

-- Case 1. Reaches int4abs at int.c:1177,1178,1179,1181,1183.
-- Cut from src/test/regress/sql/few.sql:3.
CREATE TABLE t (a int);
INSERT INTO t VALUES (-41);
SELECT abs(a) FROM t;
DROP TABLE t CASCADE;
