CREATE TABLE t (n INTEGER, s TEXT, r REAL, d DATE);
CREATE TABLE j (id INTEGER PRIMARY KEY, doc TEXT, list JSON CHECK (json_valid(list)));

SELECT json_extract(doc, '$.k'), json_extract(doc, '$.o.p'), json_extract(doc, '$.k[1]'), json_extract(doc, '$."a b"') FROM j;
SELECT doc -> 'k', doc ->> 'k', doc -> '$.o' ->> 'p', doc -> 'k' -> 0, doc ->> '$.k[0]', doc -> '$' FROM j;
SELECT doc ->> 'k' = 1, doc ->> 'k' = '1', doc ->> 'k' = s, doc ->> 'k' > n, doc -> 'k' = '"a"' FROM j, t;
SELECT json(doc), json(' { "b" : 1, "a" : [ "\n" ] } '), json_type(doc), json_type(doc, '$.k') FROM j;
SELECT json_array_length(list), json_array_length(doc, '$.k'), json_valid(doc), json_valid('a'), json_valid('') FROM j WHERE doc IS NOT NULL;
SELECT id FROM j ORDER BY doc ->> 'k', id;
SELECT json_object('s', s, 'n', n, 'd', d, 'x', NULL, 'b', n > 1), json_array(n, s, 1.5), json_array(), json_object(), json_quote(s) FROM t;
SELECT json_object('text', doc, 'json', json(doc), 'part', doc -> 'k', 'value', doc ->> 'k'), json_array(json_array(id)) FROM j;
SELECT json_group_array(s), json_group_array(n) FILTER (WHERE n > 100) FROM t WHERE n < 3;
SELECT n, json_group_array(DISTINCT s), json_group_array(json_object('n', n)) FROM t GROUP BY n;
SELECT json_group_object('k' || id, id), json_array(json_group_array(1)) FROM j WHERE id < 3;
SELECT id, json_group_array(id) OVER (ORDER BY id) FROM (SELECT id FROM j);
SELECT j.id, e.key, e.value, e.type, e.atom FROM j, json_each(j.doc) AS e;
SELECT j.id, value FROM j LEFT JOIN json_each(j.list);
SELECT n IN (SELECT value FROM json_each(list)), s IN (SELECT value FROM json_each('["a", 1, null]')) FROM t, j;
SELECT key, value, type FROM json_each('7');
