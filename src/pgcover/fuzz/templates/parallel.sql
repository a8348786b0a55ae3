-- parallel query, executor, joins
CREATE TABLE wide AS SELECT n, n % 10 AS k FROM generate_series(1, 3000) AS n;
ANALYZE wide;
SET parallel_setup_cost = 0;
SET parallel_tuple_cost = 0;
SET min_parallel_table_scan_size = 0;
SELECT k, count(*) FROM wide JOIN wide AS other USING (n, k) GROUP BY k ORDER BY k LIMIT 2;
