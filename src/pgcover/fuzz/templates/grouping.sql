-- aggregates, window functions, grouping sets, sorting, executor
CREATE TABLE sale AS SELECT n % 4 AS shop, n % 3 AS kind, n::numeric AS total FROM generate_series(1, 40) AS n;
SELECT shop, kind, grouping(shop), sum(total) FILTER (WHERE kind > 0), percentile_disc(0.5) WITHIN GROUP (ORDER BY total) FROM sale GROUP BY ROLLUP (shop, kind) HAVING count(DISTINCT total) > 9 ORDER BY 1, 2;
SELECT shop, sum(total) OVER (PARTITION BY shop ORDER BY total RANGE BETWEEN 4 PRECEDING AND CURRENT ROW EXCLUDE TIES) FROM sale ORDER BY total LIMIT 3;
