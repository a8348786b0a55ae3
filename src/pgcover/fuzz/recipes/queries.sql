-- Wrappers for the query {@}.

EXPLAIN (VERBOSE, COSTS OFF) {@};

-- subquery whole record
SELECT {s|s.*|(s).*|ROW(s.*)|count(*)|to_jsonb(s)|s::text} FROM ({@}{| OFFSET 0| LIMIT 1}) AS s;

SELECT * FROM ({@}) AS s WHERE {true|false|NULL|s IS NOT NULL};

SELECT * FROM ({@}) AS s(x) WHERE x {= x|IS NULL|IS NOT NULL|IN (NULL, NULL)};

SELECT {DISTINCT x|x, count(*) OVER (ORDER BY x)|min(x), max(x)|array_agg(x ORDER BY x)} FROM ({@}) AS s(x);

SELECT x, count(*) FROM ({@}) AS s(x) GROUP BY {x|ROLLUP (x)|GROUPING SETS (x, x, ())};

SELECT * FROM ({@}) AS s(x) {|LEFT|RIGHT|FULL} JOIN ({@}) AS t(y) ON {x = y|true|false};

SELECT * FROM (VALUES (1), (2)) AS v(n) {CROSS JOIN|,} LATERAL (SELECT n, * FROM ({@}) AS s LIMIT n) AS l;

SELECT n, (SELECT count(*) FROM ({@}) AS s WHERE n > 0 OR s IS NULL) FROM generate_series(1, 3) AS n;

SELECT {EXISTS|NOT EXISTS|ARRAY|1 IN|1 = ALL|} ({@});

WITH {|RECURSIVE} c AS {MATERIALIZED|NOT MATERIALIZED} ({@}) SELECT * FROM c{|, c AS d};

WITH RECURSIVE c AS (({@}) UNION {|ALL} (SELECT * FROM c {WHERE false|LIMIT 0})) SELECT * FROM c;

({@}) {UNION|UNION ALL|INTERSECT|INTERSECT ALL|EXCEPT|EXCEPT ALL} ({@});

({@}) {FOR UPDATE|FOR SHARE SKIP LOCKED|FOR KEY SHARE NOWAIT|ORDER BY 1 FETCH FIRST 1 ROW WITH TIES|ORDER BY 1 LIMIT 2};

-- deparse ruleutils
CREATE {|TEMP|MATERIALIZED} VIEW {new} AS {@};
SELECT pg_get_viewdef('{new}', {true|false});
SELECT * FROM {new};

CREATE VIEW {new} WITH (security_barrier) AS {@};
SELECT {new} FROM {new} WHERE {new} IS NOT NULL;

CREATE {TABLE|TEMP TABLE|MATERIALIZED VIEW} {new} AS {@} {|WITH NO DATA};

BEGIN;
DECLARE c {SCROLL|NO SCROLL|BINARY} CURSOR {|WITH HOLD} FOR {@};
FETCH {1|ALL|LAST|0} c;
FETCH {BACKWARD ALL|PRIOR|ABSOLUTE 1|RELATIVE 0} c;
COMMIT;

DECLARE c SCROLL CURSOR FOR {@};
MOVE {1|2|ALL} c;
FETCH {BACKWARD ALL|PRIOR|ABSOLUTE 1|FIRST|ABSOLUTE -1} c;

COPY ({@}) TO stdout {|(FORMAT csv, HEADER)|(FORMAT csv, FORCE_QUOTE *)|(ENCODING 'LATIN1')};

CREATE FUNCTION {new}() RETURNS {SETOF record|record|void} LANGUAGE sql {STABLE|VOLATILE|IMMUTABLE} AS $f$ {@} $f$;
SELECT {new}();

DO $d$ DECLARE r record; BEGIN FOR r IN {@} LOOP {NULL|COMMIT|EXIT}; END LOOP; END $d$;

SELECT query_to_xml($q$ {@} $q$, true, false, '');
