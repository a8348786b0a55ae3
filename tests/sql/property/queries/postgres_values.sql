CREATE TYPE mood AS ENUM ('sad', 'ok', 'happy');
CREATE TABLE t (n integer, s text, u uuid, e mood, m timestamp, z timestamptz, d date, v interval);
CREATE TABLE a (id integer PRIMARY KEY, ns integer[], ss text[], es mood[], us uuid[], rs numeric[]);
CREATE TABLE j (id integer PRIMARY KEY, b jsonb, c jsonb, w json, list jsonb CHECK (jsonb_typeof(list) = 'array'));
CREATE TABLE r (code text CHECK (code ~ '^[A-Z]{2}-\d{2,3}$'), pad char(4));

-- UUIDs and enums
SELECT u::text, u::text::uuid = u, u || '!', u > '00000000-0000-0000-0000-000000000002' FROM t;
SELECT '{A0EEBC99-9C0B4EF8-BB6D6BB9-BD380A11}'::uuid, 'a0eebc999c0b4ef8bb6d6bb9bd380a11'::uuid FROM t;
SELECT s::uuid FROM t;
SELECT n::bit(8), n::bit(40)::text, n::bit(2) = '01', '101'::bit(3) FROM t;
SELECT s::mood, e::text::mood < 'happy', CASE WHEN n > 1 THEN 'ok' ELSE 'sad' END::mood FROM t;
-- Arrays
SELECT ns, ss, es, us, rs, ns::text, ss::text, ns::text[], es::text[], rs::int[], ns::bigint[] FROM a;
SELECT ' { 1 , NULL,"3" } '::int[], '{"a b","",NULL,"null",x y ,"\"\\"}'::text[], '{t,no}'::bool[], '{}'::uuid[];
SELECT '{1.50,-0.5}'::numeric[], '{1.5,2}'::float8[], '{"\\x61"}'::bytea[], '{1.256}'::numeric(4,2)[], '{"1 day"}'::interval[];
SELECT ARRAY[n, 1], ARRAY[s, NULL, 'a,b'], ARRAY[m], ARRAY[z], ARRAY[d], ARRAY[e], ARRAY[u], ARRAY[n > 1], ARRAY[n, 0.5] FROM t;
SELECT ARRAY[]::int[], ARRAY['1', n]::bigint[], ARRAY['ok']::mood[], ARRAY[b], ARRAY[w] FROM t, j;
SELECT n = ANY(ns), n <> ALL(ns), n > ANY(ns), n <= ALL(ns), n <> ANY(ns), n = ALL(ns), n = ANY(rs) FROM t, a;
SELECT s = ANY(ss), e = ANY(es), e < ANY(es), u <> ALL(us), 'a' = ANY(ss), NULL = ANY(ns), 1.0 = ANY(rs) FROM t, a;
SELECT n = ANY('{1,2}'), n <> ALL('{1,NULL}'), n = ANY(ARRAY[]::int[]), n = ANY(NULL), n = ANY(ARRAY[1.5]::int[]) FROM t;
SELECT cardinality(ns), array_length(ns, 1), array_length(ns, 2), array_upper(ss, 1), array_lower(ss, 1), array_ndims(ns) FROM a;
SELECT ns[1], ns[n], ss[2], ns[1:2], ns[n:], ns[:n], ns[2:1], (ns || 7)[2], es[1] < 'ok' FROM a, t;
SELECT ns || ns, ns || n, n || ns, ss || s, ns || '{9}', ns || NULL, array_cat(ns, NULL) FROM a, t;
SELECT array_append(ns, n), array_append(ss, NULL), array_prepend(e, es), array_remove(ns, n), array_remove(ss, NULL) FROM a, t;
SELECT array_replace(ns, n, 0), array_position(ns, n), array_position(ss, 'a'), array_position(rs, 1.0) FROM a, t;
SELECT x.ns @> y.ns, x.ns <@ y.ns, x.ns && y.ns, x.ss @> ARRAY['a'], x.ns = y.ns, x.rs = y.rs, x.ss = '{}' FROM a x, a y;
SELECT string_to_array(s, 'b'), string_to_array(s, ''), string_to_array(s, NULL), string_to_array('a,,b,', ',', '') FROM t;
SELECT array_to_string(ns, ','), array_to_string(ss, s, '*'), array_to_string(ARRAY[n > 1], '') FROM a, t;
SELECT array_agg(n ORDER BY n), array_agg(s ORDER BY s DESC) FILTER (WHERE n > 1), array_agg(DISTINCT e ORDER BY e) FROM t;
SELECT n, array_agg(u), cardinality(array_agg(z)) FROM t GROUP BY n;
SELECT id, array_agg(id) OVER (ORDER BY id), ARRAY(SELECT n FROM t WHERE n > id ORDER BY n DESC LIMIT 2) FROM a;
SELECT DISTINCT ns, rs FROM a;
-- Functions that return rows
SELECT id, x FROM a, unnest(ns) AS x;
SELECT id, q.* FROM a LEFT JOIN LATERAL unnest(ns, ss) WITH ORDINALITY AS q (x, y, place) ON true;
SELECT unnest, ordinality FROM a CROSS JOIN unnest(a.es) WITH ORDINALITY;
SELECT id, unnest(ns) + 1, unnest(ss), generate_series(1, id % 3) FROM a;
SELECT unnest(array_agg(n ORDER BY n)), count(*) FROM t GROUP BY s;
SELECT DISTINCT unnest(ns) AS x FROM a ORDER BY x LIMIT 2;
SELECT * FROM generate_series(1, 7, 3) AS up, generate_series(2, -1, -2) AS down;
SELECT g::text FROM generate_series('2024-01-31'::date, '2024-04-30', '1 month') AS g;
SELECT g FROM t, generate_series(m, m + interval '3 hours', interval '90 minutes') AS g;
SELECT n, g FROM t, generate_series(n % 4, 2) g;
-- JSON
SELECT b, w, w::jsonb, b::json, b::text, '{"b": 1.50,"aa":[ ],"b":"\u00e9\n\/", "a":{}}'::jsonb, ' [1 ,2]'::json FROM j;
SELECT b -> 'k', b ->> 'k', b -> 'k' -> 0, b -> 'k' ->> -1, b -> 'o' ->> 'p', b -> 0, w -> 'k', w ->> 'k', w -> 'k' -> 0 FROM j;
SELECT b #> '{o,p}', b #>> '{k,0}', b #>> '{}', w #> ARRAY['k', '-1'], jsonb_extract_path_text(b, 'o', 'p'), b #> '{k,NULL}' FROM j;
SELECT b @> c, b <@ c, b @> '{"k": 1}', b -> 'k' @> '1', list @> '["a"]', b = c, b -> 'k' = '1.0', b @> '{}', list @> '[]' FROM j;
SELECT '[[1,2],3]'::jsonb @> '[[1]]', '[[1]]'::jsonb @> '[1]', '{"a":[1]}'::jsonb @> '{"a":1}', '[{"a":1,"b":2}]'::jsonb @> '[{"a":1}]';
SELECT b ? 'k', list ? 'a', b -> 'k' ? 'a', b ?| ARRAY['k', 'x'], b ?& '{k,o}', b ?& '{}', b ?| '{NULL}' FROM j;
SELECT b || c, b || list, list || '1', b -> 'k' || c -> 'k', b || '{"z": null}', jsonb_strip_nulls(b) FROM j;
SELECT (b -> 'k') || (c -> 'k'), list - 0, list - -1, list - 'a' FROM j;
SELECT b - 'k', b - '{k,o}'::text[] FROM j;
SELECT jsonb_set(b, '{o,p}', '7'), jsonb_set(b, '{x}', c), jsonb_set(b, '{x}', '1', false), jsonb_set(b, '{}', '1') FROM j;
SELECT jsonb_set(list, '{0}', '7'), jsonb_set(list, '{9}', '7'), jsonb_set(list, '{-9}', '7'), jsonb_set(list, '{0,1}', '7') FROM j;
SELECT jsonb_typeof(b -> 'k'), json_typeof(w), jsonb_array_length(list) FROM j;
SELECT jsonb_array_length(b -> 'k') FROM j;
SELECT (b -> 'n')::int, (b ->> 'n')::numeric FROM j WHERE jsonb_typeof(b -> 'n') = 'number';
SELECT (c -> 'f')::boolean FROM j WHERE c -> 'f' <> 'null';
SELECT id FROM j WHERE jsonb_typeof(c -> 'n') IN ('number', 'string', 'null', 'boolean') ORDER BY c -> 'n' DESC, id;
SELECT '-1.5'::jsonb < '-1.25', '10'::jsonb > '9.5', '"a"'::jsonb < '0', 'true'::jsonb > '99', 'null'::jsonb < '""';
SELECT to_json(n), to_json(s), to_jsonb(m), to_json(z), to_json(d), to_json(v), to_jsonb(e), to_json(u), to_json(n / 4.0), to_json(n > 1) FROM t;
SELECT to_json(ns), to_jsonb(ss), array_to_json(rs), to_json(pad), to_json('a'::bytea), to_json(0.5::float8) FROM a, r;
SELECT json_build_object('s', s, 'n', n, 'b', b, 1, NULL), jsonb_build_object('ss', s, 'n', n, 'n', w), json_build_object() FROM t, j;
SELECT json_build_array(n, s, ARRAY[n]), jsonb_build_array(n, NULL, json_build_object('k', z)), json_build_array() FROM t;
SELECT json_agg(s ORDER BY s), jsonb_agg(n ORDER BY n), json_agg(ARRAY[n] ORDER BY n), COALESCE(json_agg(n ORDER BY n) FILTER (WHERE n > 9), '[]') FROM t;
SELECT json_object_agg(id, ns ORDER BY id), jsonb_object_agg('k' || id, ss ORDER BY id), json_agg(ns ORDER BY id) FROM a;
SELECT json_agg(a ORDER BY id), jsonb_agg(a.* ORDER BY id) FROM a;
SELECT row_to_json(q), to_jsonb(q) FROM (SELECT n, s AS "a b", m FROM t) AS q;
SELECT id, x, x.value FROM j, jsonb_array_elements(list) AS x;
SELECT id, x, jsonb_array_elements_text(list) FROM j, json_array_elements_text(list::json) AS x;
SELECT id, p.*, q.key, q.value FROM j, jsonb_each(b) AS p, json_each_text(w) AS q;
SELECT jsonb_object_keys(b) FROM j;
SELECT b -> 'k', count(*) FROM j GROUP BY 1;
-- Rows
SELECT ROW(n, s) IS NULL, (n, s) IS NOT NULL, a IS NULL, a IS NOT NULL, a.* IS NULL FROM t LEFT JOIN a ON id = n;
-- Intervals and zones
SELECT interval '1 year -2 mons 3 days -04:05:06.5', interval '1.5 hours', '90'::interval, interval '2' day, interval '-1 week 1 ms', interval '0';
SELECT v, -v, v + v, v - interval '1 day', v * 2, 3 * v, v::text, v > '1 hour', v = interval '1 day' FROM t;
SELECT n * interval '1 min', interval '1 hour' / n, interval '1 hour' * 0.5, (n || ' days')::interval FROM t WHERE n BETWEEN 1 AND 999;
SELECT m + v, v + z, d - v, m - interval '1 mon 1 day 1 hour', z + '36 hours', m + n % 9 * interval '1 month' FROM t;
SELECT m - d, z - m, m - '2024-01-01', z - m > interval '1 day', extract(epoch FROM m - d) FROM t;
SELECT extract(year FROM v), extract(month FROM v), extract(day FROM v), extract(hour FROM v), extract(minute FROM v), extract(second FROM v), date_part('epoch', v) FROM t;
SELECT make_interval(1, 2, 3, 4, 5, 6, 7.5), make_interval(secs => n % 100), make_interval(hours => 1, days := n % 9), make_interval() FROM t;
SELECT v FROM t ORDER BY v;
SELECT count(*) FROM t GROUP BY v;
SELECT z AT TIME ZONE 'UTC', m AT TIME ZONE 'utc', to_timestamp(n % 100000), timezone('UTC', d) FROM t;
SELECT x AT TIME ZONE 'America/New_York' FROM generate_series('2024-03-10'::timestamptz, '2024-03-10 08:00', '30 min') AS x;
SELECT x AT TIME ZONE 'America/New_York', x::timestamp AT TIME ZONE 'America/New_York' FROM generate_series('2024-11-03'::timestamptz, '2024-11-03 08:00', '30 min') AS x;
-- Regular expressions
SELECT s ~ '^a+b?$', s ~* 'A|c', s !~ '[0-9]', s !~* '^(?:ab){1,2}c*$', s ~ '\d\.\d', s ~ '^[^a-c ]', s ~ '[[:upper:]_-]' FROM t;
SELECT code, code ~ '^A', pad ~ 'a$', pad ~ ' $', E'a\nb' ~ 'a.b', E'a\n' ~ 'a$', 'é' ~ '^.$' FROM r;
SELECT s SIMILAR TO 'a%', s SIMILAR TO '(a|b)_?', s NOT SIMILAR TO '[0-9]+.5', s SIMILAR TO '\_', s SIMILAR TO 'a|b' FROM t;
-- Locks
SELECT n FROM t WHERE n IN (SELECT id FROM a ORDER BY id LIMIT 1 FOR UPDATE OF a SKIP LOCKED) FOR NO KEY UPDATE NOWAIT;
