-- Ways to run the statement {@} for several values of its parameter, which is $1 or outside.p.

-- rescan Param NestLoop
SELECT p, s.* FROM generate_series(0, 2) AS outside(p), LATERAL ({@} OFFSET 0) AS s;

-- rescan Param SubPlan
SELECT p, (SELECT count(s) FROM ({@}) AS s) FROM generate_series(0, 2) AS outside(p);

-- generic cached prune
SET plan_cache_mode = force_generic_plan;
PREPARE {new}(int) AS {@};
{|EXPLAIN (VERBOSE, COSTS OFF)} EXECUTE {new}({0|1|2|NULL});

-- inline
CREATE FUNCTION {new}(int) RETURNS {SETOF record|void} LANGUAGE sql {|STABLE} AS $f$ {@} $f$;
SELECT {new}(n) FROM generate_series(0, 2) AS n;
