-- planner, executor, joins, subqueries, statistics
CREATE TABLE l AS SELECT n AS a, n % 7 AS b, n::text AS c FROM generate_series(1, 500) AS n;
CREATE TABLE r AS SELECT n AS a, n % 3 AS b FROM generate_series(1, 50) AS n;
CREATE UNIQUE INDEX ON l (a);
ANALYZE l, r;
SELECT count(*) FROM l LEFT JOIN r ON l.a = r.a AND r.b > 0 WHERE l.b IN (SELECT b FROM r) AND NOT EXISTS (SELECT FROM r AS o WHERE o.a = l.b);
