CREATE TABLE t (n int, s varchar(9), b varchar(9) COLLATE utf8mb4_bin, d date);
CREATE TABLE j (id int PRIMARY KEY, doc json, list json, note text);

SELECT json_extract(doc, '$.k'), json_extract(doc, '$.o.p'), json_extract(doc, '$.k[1]'), json_extract(note, '$."a b"') FROM j;
SELECT json_unquote(json_extract(doc, '$.k')), json_unquote(json_extract(doc, '$.k')) = 'A', json_unquote(json_extract(doc, '$.k')) = s FROM j, t;
SELECT json_length(doc), json_length(doc, '$.k'), json_valid(doc), json_valid('a'), json_type(json_extract(doc, '$.k')) FROM j;
SELECT json_contains(list, '"a"'), json_contains(list, '[1, 2]'), json_contains(doc, '{"o": {"p": 1}}') FROM j;
SELECT json_contains(doc, '1', '$.k') FROM j WHERE json_extract(doc, '$.k') IS NOT NULL;
SELECT json_object('d', d, 'n', n, 'ss', s), json_array(n, s, NULL), json_array(), json_object() FROM t;
SELECT json_object('doc', doc), COALESCE(list, json_array()), json_array(json_extract(doc, '$.k')) FROM j;
SELECT s REGEXP '^a+b?$', s RLIKE 'A|c', s NOT REGEXP '[0-9]', b REGEXP 'A', s REGEXP '\\d\\.\\d', s REGEXP '^[^a-c ]' FROM t;
