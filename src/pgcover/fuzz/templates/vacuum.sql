-- heap, storage, transactions and WAL, VACUUM and ANALYZE, TOAST and large objects
CREATE TABLE heavy (n int PRIMARY KEY, body text);
INSERT INTO heavy SELECT n, (SELECT string_agg(md5(k::text), '') FROM generate_series(1, n * 20) AS k) FROM generate_series(1, 20) AS n;
UPDATE heavy SET n = -n WHERE n % 2 = 0;
DELETE FROM heavy WHERE n > 5;
VACUUM (FREEZE, ANALYZE) heavy;
CLUSTER heavy USING heavy_pkey;
REINDEX TABLE CONCURRENTLY heavy;
CHECKPOINT;
