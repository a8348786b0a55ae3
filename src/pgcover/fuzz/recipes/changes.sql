-- Wrappers for the INSERT, UPDATE, DELETE or MERGE {@}.

{@} RETURNING {*|tableoid::regclass, ctid};

EXPLAIN (VERBOSE, COSTS OFF{|, ANALYZE, TIMING OFF, SUMMARY OFF}) {@}{| RETURNING *};

WITH w AS ({@} RETURNING *) SELECT {*|w|count(*)} FROM w;

WITH {|RECURSIVE} w AS ({@}) SELECT 1;

COPY ({@}{| RETURNING *}) TO stdout;

CREATE TABLE {new} (n int);
CREATE RULE {new} AS ON {INSERT|UPDATE|DELETE} TO {new} DO {ALSO|INSTEAD} {@};
SELECT pg_get_ruledef(oid, true) FROM pg_rewrite WHERE rulename = '{new}';
INSERT INTO {new} VALUES (1), (2);

{@} ON CONFLICT DO NOTHING;

{@} ON CONFLICT ({column}) DO NOTHING;

{@} ON CONFLICT ({column}) DO UPDATE SET {column2} = excluded.{column2};
