-- What can stand for the table {@} in a FROM list.

(SELECT * FROM {@} {OFFSET 0|LIMIT 5|ORDER BY 1|WHERE false|FOR UPDATE})

(SELECT * FROM {@} UNION {ALL|ALL|} SELECT * FROM {@})

(SELECT {DISTINCT|DISTINCT ON (1)} * FROM {@})

(SELECT t.* FROM (SELECT 1) AS o {LEFT|FULL} JOIN {@} AS t ON true)

(SELECT *, {1|random()|generate_series(1, 2)|row_number() OVER ()} AS extra FROM {@})

(WITH c AS {MATERIALIZED|} (SELECT * FROM {@}) SELECT * FROM c)

(SELECT * FROM {@} TABLESAMPLE {SYSTEM|BERNOULLI} ({100|50|0}) REPEATABLE (1))

unnest(ARRAY(SELECT t FROM {@} AS t))

ONLY {@}
