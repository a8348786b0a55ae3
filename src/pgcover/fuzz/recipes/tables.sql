-- Other ways to make the table {@}, whose columns are (...).

CREATE TABLE {@} (...) PARTITION BY {LIST|RANGE} ({column});
CREATE TABLE {new} PARTITION OF {@} DEFAULT;

CREATE TABLE {@} (...) PARTITION BY HASH ({column});
CREATE TABLE {new} PARTITION OF {@} FOR VALUES WITH (MODULUS 2, REMAINDER 0);
CREATE TABLE {new2} PARTITION OF {@} FOR VALUES WITH (MODULUS 2, REMAINDER 1);

CREATE TABLE {@} (...) PARTITION BY LIST ({column});
CREATE TABLE {new} (gone int, LIKE {@} INCLUDING ALL);
ALTER TABLE {new} DROP gone;
ALTER TABLE {@} ATTACH PARTITION {new} DEFAULT;

CREATE TABLE {@} (...) PARTITION BY LIST ({column});
CREATE TABLE {new} PARTITION OF {@} DEFAULT PARTITION BY LIST ({column2});
CREATE TABLE {new2} PARTITION OF {new} DEFAULT;

CREATE TABLE {@} (...) PARTITION BY {LIST|RANGE|HASH} ({column});

CREATE TABLE {new} (...) PARTITION BY LIST ({column});
CREATE TABLE {@} PARTITION OF {new} DEFAULT;

CREATE TABLE {new} (...);
CREATE TABLE {@} ({|extra int}) INHERITS ({new});

CREATE TABLE {@} (...);
CREATE {|TEMP} TABLE {new} ({|extra int}) INHERITS ({@});

CREATE TABLE {new} (...);
CREATE VIEW {@} {|WITH (security_barrier)} AS SELECT *{|, 1 AS extra} FROM {new} {|WHERE true WITH CHECK OPTION};

CREATE TABLE {new} (...);
CREATE MATERIALIZED VIEW {@} AS SELECT * FROM {new} {|WITH NO DATA};

CREATE TYPE {new} AS (...);
CREATE TABLE {@} OF {new};

CREATE TYPE {@} AS (...);

CREATE FOREIGN DATA WRAPPER {new};
CREATE SERVER {new} FOREIGN DATA WRAPPER {new};
CREATE FOREIGN TABLE {@} (...) SERVER {new};

-- multiple
CREATE TABLE {new} (...);
CREATE TABLE {new2} (...);
CREATE TABLE {@} () INHERITS ({new}, {new2});

-- multiple
CREATE TABLE {@} (...);
CREATE TABLE {new} () INHERITS ({@});
CREATE TABLE {new2} () INHERITS ({@}, {new});

CREATE TEMP TABLE {@} (...) ON COMMIT {DELETE ROWS|DROP};

CREATE TABLE {new} (...);
CREATE TABLE {@} (gone int, LIKE {new} INCLUDING ALL);
ALTER TABLE {@} DROP gone;

CREATE TABLE {@} (...) WITH ({fillfactor = 10|parallel_workers = 2|toast_tuple_target = 128|user_catalog_table|vacuum_index_cleanup = off});
