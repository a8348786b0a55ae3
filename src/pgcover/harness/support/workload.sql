CREATE DATABASE spare;
DROP DATABASE spare;
CREATE TABLE wide (id serial, tags int[], place point, body text) WITH (autovacuum_enabled = off);
CREATE INDEX ON wide (body);
CREATE INDEX ON wide USING hash (id);
CREATE INDEX ON wide USING gin (tags) WITH (gin_pending_list_limit = 64);
CREATE INDEX ON wide USING gist (place);
CREATE INDEX ON wide USING spgist (place);
CREATE INDEX ON wide USING brin (id) WITH (pages_per_range = 2);
INSERT INTO wide (tags, place, body)
  SELECT ARRAY[i % 5, i], point(i, i % 7), 'row ' || i / 3 FROM generate_series(1, 3000) i;
UPDATE wide SET body = 'changed' WHERE id % 100 = 0;
DELETE FROM wide WHERE id > 1000;
VACUUM wide;
VACUUM (FREEZE, ANALYZE) sample;
INSERT INTO sample SELECT 0, string_agg(md5(i::text), '') FROM generate_series(1, 300) i;
INSERT INTO sample VALUES (1, 'old'), (101, 'new') ON CONFLICT (id) DO UPDATE SET note = 'again';
COPY sample FROM stdin;
102	copied
103	copied
\.
UPDATE sample SET id = -id WHERE id = 2;
DELETE FROM sample WHERE id = 3;
DO $$
BEGIN
  PERFORM FROM sample WHERE id = 4 FOR KEY SHARE;
  BEGIN
    UPDATE sample SET note = 'in a subtransaction' WHERE id = 4;
  EXCEPTION WHEN OTHERS THEN RAISE;
  END;
  COMMIT;
  CREATE TABLE undone AS TABLE sample;
  ROLLBACK;
END $$;
ALTER TABLE sample ADD COLUMN extra int DEFAULT 1;
CLUSTER sample USING sample_pkey;
VACUUM FULL pg_class;
CREATE UNLOGGED TABLE unlogged (id int PRIMARY KEY);
CREATE TABLE emptied AS TABLE sample;
TRUNCATE emptied;
DROP TABLE emptied;
SELECT pg_logical_emit_message(true, 'note', 'text') IS NOT NULL;
