CREATE TABLE t (id uuid, n int[], doc jsonb, at timestamptz, s text CHECK (s ~ '^a+'));
----
SELECT n[1:2], ARRAY[1] || n, unnest(n), doc #>> '{a,0}', at AT TIME ZONE 'UTC' - $2::interval,
  (SELECT json_agg(t ORDER BY s) FILTER (WHERE s ~* 'a') FROM t), jsonb_build_object('k', e.value)
FROM t, jsonb_each(doc) e, generate_series(1, 3) WITH ORDINALITY g(i, o)
WHERE id = ANY($1::uuid[]) AND at < now() - make_interval(days => i) AND ROW(s, i) IS NOT NULL
