-- rewriter, views, rules, materialized views, upsert, deparsing, ON CONFLICT
CREATE TABLE base (k int PRIMARY KEY, v text DEFAULT 'v');
CREATE VIEW window_on AS SELECT * FROM base WHERE k > 0 WITH CHECK OPTION;
CREATE TABLE trail (k int);
CREATE RULE follow AS ON UPDATE TO base DO ALSO INSERT INTO trail VALUES (new.k);
INSERT INTO window_on VALUES (1, DEFAULT), (2, 'w');
UPDATE window_on SET v = 'x';
CREATE MATERIALIZED VIEW still AS TABLE window_on;
CREATE UNIQUE INDEX ON still (k);
REFRESH MATERIALIZED VIEW CONCURRENTLY still;
SELECT pg_get_viewdef('window_on');
