CREATE TYPE mood AS ENUM ('sad', 'glad');
CREATE DOMAIN price AS numeric(6, 2) CHECK (VALUE >= 0);
CREATE TABLE public.p (id serial, m mood NOT NULL, cost price, at timestamp(3) DEFAULT now());
ALTER TABLE ONLY public.p ADD CONSTRAINT p_key PRIMARY KEY (id), ALTER COLUMN cost SET NOT NULL;
CREATE UNIQUE INDEX ON p (lower(m::text)) WHERE cost > 0;
CREATE VIEW v (n) AS SELECT id FROM p;
----
SELECT DISTINCT ON (m) m, $a$x$a$, E'\n', extract(year FROM at + interval '1 day')
FROM p, LATERAL (SELECT n FROM v WHERE n = ANY (ARRAY[id, $1])) s
GROUP BY ROLLUP (m, at) FETCH FIRST 1 ROW ONLY
