CREATE TYPE mood AS ENUM ('sad', 'ok', 'happy');
CREATE DOMAIN positive AS integer CHECK (VALUE > 0);
CREATE TABLE t (a integer, b bigint, s varchar(9), r numeric(6, 2), f boolean, d date, m timestamp);
CREATE TABLE u (a positive PRIMARY KEY, e mood, c char(3), g integer GENERATED ALWAYS AS (a + 1) STORED);

-- Widths
SELECT SUM(a) / 2, SUM(b) / 2, SUM(a + b) / 2, SUM(a::bigint) / 2, SUM(b::int) / 2 FROM t;
SELECT SUM(n) / 2 FROM (SELECT COUNT(*) AS n FROM t GROUP BY a) AS q;
SELECT SUM(COUNT(*)) OVER () / 2, SUM(SUM(a)) OVER () / 2, SUM(MAX(a)) OVER () / 2 FROM t GROUP BY s;
SELECT SUM(CASE WHEN f THEN b ELSE 1 END) / 2, SUM(CASE WHEN f THEN 1 ELSE 0 END) / 2 FROM t;
SELECT SUM(n) / 2 FROM (SELECT a AS n FROM t UNION ALL SELECT b FROM t) AS q;
SELECT SUM(n) / 2 FROM (SELECT ROW_NUMBER() OVER () AS n FROM t) AS q;
SELECT LAG(a, 1, 0.5) OVER (ORDER BY a, b) / 2, LEAD(d, 1, '2024-01-01') OVER (ORDER BY d) FROM t;
SELECT COALESCE(a, r) / 2, NULLIF(a, r) / 2, GREATEST(a, r) / 2, r::text, (r * r)::text FROM t;
-- Names
SELECT -a AS a FROM t ORDER BY a;
SELECT -a AS a FROM t ORDER BY a + 0;
SELECT a / 2 AS a, COUNT(*) FROM t GROUP BY a;
SELECT a / 2 AS h, COUNT(*) FROM t GROUP BY h;
SELECT (SELECT COUNT(*) FROM u WHERE u.a = t.a), COUNT(*) FROM t GROUP BY 1;
SELECT u.*, COUNT(t.a) FROM u LEFT JOIN t USING (a) GROUP BY u.a;
SELECT * FROM t FULL JOIN (SELECT a AS r FROM u) AS q USING (r);
SELECT j.a, j.e FROM (t JOIN u USING (a)) AS j;
SELECT * FROM t JOIN u JOIN u AS v ON u.a = v.a ON t.a = v.a;
SELECT * FROM t, u RIGHT JOIN u AS v USING (e);
SELECT count FROM (SELECT COUNT(*) FROM t) AS q;
SELECT * FROM t AS q (x, y) WHERE x < y;
-- Groups
SELECT 'all' AS k, a, COUNT(*) FROM t GROUP BY ROLLUP (k, a);
SELECT a, s, GROUPING(a, s), SUM(b) FROM t GROUP BY CUBE (a, s), ROLLUP ((a, f));
SELECT a + 1, COUNT(a) FROM t GROUP BY GROUPING SETS ((a), (), ());
SELECT 1 FROM t HAVING TRUE;
SELECT DISTINCT ON (a) a, b FROM t ORDER BY a, b DESC;
SELECT STRING_AGG(DISTINCT s, ',' ORDER BY s) FROM t;
SELECT VAR_POP(a), STDDEV_SAMP(a) FROM t;
-- Types
SELECT e, e > 'sad', e = 'ok'::mood, e BETWEEN 'sad' AND 'ok', e::text > 'ok' FROM u ORDER BY e, a;
SELECT e, RANK() OVER (ORDER BY e) FROM (SELECT e FROM u UNION SELECT 'ok') AS q;
SELECT CASE WHEN a > 1 THEN e ELSE 'happy' END AS h FROM u ORDER BY h;
SELECT c = 'a ', c = s, c < 'a ', LENGTH(c), c || 'x', UPPER(c) = 'A ' FROM t, u;
SELECT a = '1', a IN ('1', 2), f = 't', d < '2024-03-05', d = m, m >= '2024-03-05', d - '2024-01-01' FROM t;
SELECT EXTRACT(MONTH FROM DATE '2024-02-29'), TO_CHAR(d, 'YYYY-MM'), d + INTERVAL '1 month' FROM t;
SELECT a = ANY (ARRAY[1, 2]), a <> ALL (ARRAY[1, NULL]) FROM t;
-- Rows
SELECT a, s FROM t ORDER BY (a, s) DESC LIMIT 2;
SELECT b, t.* FROM t ORDER BY (t.d, a), s LIMIT 3;
SELECT count(t.*), count(u) FROM t, u;
-- Syntax
SELECT - a ^ 2, a < b IS NULL, NOT a = b IS TRUE, s || a + 1, a BETWEEN 1 AND 2 = f FROM t;
SELECT a FROM t EXCEPT SELECT b FROM t INTERSECT SELECT a FROM u;
(SELECT a FROM t ORDER BY a LIMIT 2) UNION ALL (SELECT a FROM u ORDER BY a DESC) ORDER BY 1 OFFSET 1;
