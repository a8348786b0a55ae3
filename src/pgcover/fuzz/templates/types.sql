-- data types, arrays, domains, enums, ranges, composite types, JSON, dates and times, text search, regular expressions, pattern matching, formatting, numbers
CREATE TYPE mood AS ENUM ('low', 'high');
CREATE DOMAIN positive AS int CHECK (VALUE > 0);
CREATE TYPE pair AS (m mood, p positive[]);
CREATE TABLE mixed (p pair, j jsonb, t timestamptz, r numrange, words tsvector);
INSERT INTO mixed VALUES (('low', '{1,2}'), '{"a": [1, null]}', '2001-02-03 04:05 UTC', '[1,2)', to_tsvector('simple', 'two words'));
UPDATE mixed SET p.p[3] = 3, j = jsonb_set(j, '{a,0}', '2');
SELECT j @? '$.a[*] ? (@ > 1)', to_char(t + '1 mon', 'YYYY-MM-DD'), r * '[0,1.5]', words @@ 'two', regexp_replace(p::text, '([a-z]+)', '<\1>', 'g') FROM mixed;
