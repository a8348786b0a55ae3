-- Ways to show what the server makes of the statement {@}.

-- optimizer planner path
EXPLAIN (COSTS OFF) {@};

-- optimizer planner targetlist
EXPLAIN (VERBOSE, COSTS OFF) {@};

-- optimizer planner
EXPLAIN (VERBOSE, COSTS OFF) {@};

-- executor prune
EXPLAIN (ANALYZE, COSTS OFF, TIMING OFF, SUMMARY OFF, BUFFERS OFF) {@};

-- estimate selectivity statistics selfuncs costsize
DO $d$
DECLARE plan json;
BEGIN
  EXECUTE $e$ EXPLAIN (FORMAT json) {@} $e$ INTO plan;
  RAISE NOTICE 'estimated rows: %', plan -> 0 -> 'Plan' -> 'Plan Rows';
END $d$;

-- deparse ruleutils parser
CREATE VIEW {new} AS {@};
SELECT pg_get_viewdef('{new}', {true|false});
