-- operators, operator classes, casts, aggregates, extensions, foreign data, operators and their classes, foreign tables
CREATE FUNCTION same(int, int) RETURNS bool LANGUAGE sql IMMUTABLE AS 'SELECT $1 = $2';
CREATE OPERATOR === (leftarg = int, rightarg = int, function = same, commutator = ===);
CREATE OPERATOR FAMILY alike USING hash;
CREATE OPERATOR CLASS alike_ops FOR TYPE int USING hash FAMILY alike AS OPERATOR 1 ===, FUNCTION 1 hashint4(int);
CREATE AGGREGATE total(int) (sfunc = int4pl, stype = int, initcond = 0);
CREATE FOREIGN DATA WRAPPER nowhere;
CREATE SERVER far FOREIGN DATA WRAPPER nowhere OPTIONS (place 'far');
CREATE FOREIGN TABLE remote (a int OPTIONS (name 'a')) SERVER far;
SELECT total(n) FROM generate_series(1, 3) AS n WHERE n === 2;
