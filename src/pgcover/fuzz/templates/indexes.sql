-- btree, hash index, gin, gist, spgist, brin, indexes, vacuum
CREATE TABLE spot AS SELECT n, ARRAY[n % 5, n % 7] AS tags, point(n, n) AS place, int4range(n, n + 3) AS span FROM generate_series(1, 600) AS n;
CREATE INDEX ON spot (n);
CREATE INDEX ON spot USING hash (n);
CREATE INDEX ON spot USING gin (tags);
CREATE INDEX ON spot USING gist (place);
CREATE INDEX ON spot USING spgist (span);
CREATE INDEX ON spot USING brin (n, span) WITH (pages_per_range = 1);
INSERT INTO spot SELECT * FROM spot UNION ALL SELECT NULL, '{}', NULL, 'empty';
DELETE FROM spot WHERE n % 3 = 0;
SET enable_seqscan = off;
SELECT count(*) FROM spot WHERE n = 4 OR tags @> '{1}' OR place <@ box '(0,0),(9,9)' OR span && int4range(1, 5);
