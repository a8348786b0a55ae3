-- What a table can have, which changes how statements on it run.

CREATE {|UNIQUE} INDEX ON {|ONLY} {table} ({column} {|DESC|NULLS FIRST});

CREATE {|UNIQUE} INDEX ON {table} ({column}, {column2});

CREATE {|UNIQUE} INDEX ON {table} ({column}) INCLUDE ({column2});

CREATE {|UNIQUE} INDEX ON {table} ({column}) WHERE {column2} IS NOT NULL;

CREATE {|UNIQUE} INDEX ON {table} (({column}{::text| + 1| IS NULL| COLLATE "C"}));

CREATE INDEX ON {table} USING {hash|brin|gist|gin|spgist} ({column});

ALTER TABLE {|ONLY} {table} ADD {PRIMARY KEY|UNIQUE} ({column}) {||DEFERRABLE|INITIALLY DEFERRED};

ALTER TABLE {table} ADD EXCLUDE ({column} WITH =) {|DEFERRABLE};

ALTER TABLE {table} ADD CONSTRAINT {new} CHECK ({column} IS NOT NULL) {|NOT VALID|NO INHERIT};

ALTER TABLE {table} ADD UNIQUE ({column});
ALTER TABLE {table2} ADD FOREIGN KEY ({column2}) REFERENCES {table} ({column}) {|ON DELETE CASCADE ON UPDATE CASCADE|ON DELETE SET NULL|MATCH FULL|INITIALLY DEFERRED|NOT VALID};

ALTER TABLE {table} ADD FOREIGN KEY ({column}) REFERENCES {table2} {|ON DELETE CASCADE|DEFERRABLE};

ALTER TABLE {table} ADD {new} {int|text|serial|int DEFAULT 1|float8 DEFAULT random()|int GENERATED ALWAYS AS IDENTITY|int GENERATED ALWAYS AS (1) STORED};

ALTER TABLE {table} ADD {new} int;
ALTER TABLE {table} DROP {new};

ALTER TABLE {table} ALTER {column} {SET NOT NULL|SET STATISTICS 0|SET STORAGE EXTERNAL|SET (n_distinct = 2)|DROP DEFAULT};

ALTER TABLE {table} ALTER {column} SET DEFAULT {value};

ALTER TABLE {table} {REPLICA IDENTITY FULL|REPLICA IDENTITY NOTHING|SET UNLOGGED|DISABLE TRIGGER ALL};

ALTER TABLE {table} ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY;
CREATE POLICY {new} ON {table} {|AS RESTRICTIVE} USING ({true|false|(SELECT true)});
CREATE ROLE {new};
GRANT ALL ON ALL TABLES IN SCHEMA public TO {new};
SET ROLE {new};

CREATE FUNCTION {new}() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RETURN {NEW|OLD|NULL}; END';
CREATE TRIGGER {new} {BEFORE|AFTER|INSTEAD OF} {INSERT|UPDATE|DELETE|INSERT OR UPDATE OR DELETE} ON {table} FOR EACH {ROW|ROW|STATEMENT} EXECUTE FUNCTION {new}();

CREATE FUNCTION {new}() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RETURN NULL; END';
CREATE TRIGGER {new} AFTER {INSERT|UPDATE|DELETE} ON {table} REFERENCING {NEW|OLD} TABLE AS t FOR EACH {ROW|STATEMENT} EXECUTE FUNCTION {new}();

CREATE FUNCTION {new}() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RETURN NULL; END';
CREATE CONSTRAINT TRIGGER {new} AFTER INSERT OR UPDATE OR DELETE ON {table} {|INITIALLY DEFERRED} FOR EACH ROW EXECUTE FUNCTION {new}();

CREATE FUNCTION {new}() RETURNS event_trigger LANGUAGE plpgsql AS 'BEGIN PERFORM {1|pg_event_trigger_ddl_commands()|pg_event_trigger_dropped_objects()}; END';
CREATE EVENT TRIGGER {new} ON {ddl_command_start|ddl_command_end|sql_drop|table_rewrite} EXECUTE FUNCTION {new}();

CREATE RULE {new} AS ON {INSERT|UPDATE|DELETE} TO {table} {|WHERE true} DO {ALSO|INSTEAD} {NOTHING|NOTIFY n|SELECT 1};

CREATE STATISTICS {new} {|(mcv)|(ndistinct)|(dependencies)} ON {column}, {column2} FROM {table};
ANALYZE {table};

CREATE {|TEMP} TABLE {new} () INHERITS ({table}{|, pg_am});

CREATE TABLE {new} PARTITION OF {table} DEFAULT;

CREATE {VIEW|MATERIALIZED VIEW} {new} AS SELECT {*|t} FROM {table} AS t;

CREATE TABLE {new} (whole {table}{|[]});

CREATE PUBLICATION {new} FOR TABLE {table};

COMMENT ON COLUMN {table}.{column} IS 'c';
COMMENT ON INDEX {index} IS 'i';
COMMENT ON CONSTRAINT {constraint} ON {table} IS 'k';

INSERT INTO {table} ({column}) VALUES ({value}), ({value2});

INSERT INTO {table} ({column}) SELECT {n|n % 3|NULL|repeat('x', 9000)} FROM generate_series(1, {3|300|3000}) AS n;

INSERT INTO {table} DEFAULT VALUES;

INSERT INTO {table} SELECT t.* FROM {table} AS t, generate_series(1, {1|200});

ANALYZE {table};

DELETE FROM {table};
