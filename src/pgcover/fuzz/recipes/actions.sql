-- What can be done with the objects of a case.

SELECT {*|count(*)|t} FROM {table} AS t WHERE {column} {=|<|>=|<>|IS DISTINCT FROM} {value};

SELECT * FROM {table} WHERE {column} {IN|NOT IN} ({value}, {value2}) {|ORDER BY 1 DESC};

SELECT * FROM {table} WHERE ({column}, {column2}) {>|<=|=} ({number}, {number2});

SELECT * FROM {table} WHERE {=a_expr};

SELECT {=a_expr} FROM {table};

SELECT * FROM {table} WHERE ctid {=|>|<} '(0,1)' {|FOR UPDATE};

SELECT * FROM {table} AS a {|LEFT|FULL} JOIN {table} AS b ON a.{column} = b.{column2};

SELECT * FROM {table} AS a WHERE {|NOT} EXISTS (SELECT FROM {table} AS b WHERE a.{column} = b.{column});

SELECT {min|max|count|array_agg}({|DISTINCT} {column}) FROM {table} {|GROUP BY 1 + 1};

SELECT {column}, count(*) FROM {table} GROUP BY {1|CUBE (1)} {|ORDER BY 1};

UPDATE {table} SET {column} = {value} {|RETURNING *};

UPDATE {table} SET {column} = {DEFAULT|NULL};

UPDATE {table} SET {column} = {column};

INSERT INTO {table} ({column}) VALUES ({DEFAULT|NULL});

UPDATE {table} AS a SET ({column}) = (SELECT b.{column}) FROM {table} AS b;

DELETE FROM {table} {|RETURNING *};

INSERT INTO {table} ({column}) VALUES ({value}), ({value}) {|ON CONFLICT DO NOTHING};

INSERT INTO {table} SELECT * FROM {table} ON CONFLICT ({column}) DO UPDATE SET {column2} = excluded.{column2};

COPY {table} TO stdout {|CSV|CSV HEADER};

COPY {table} ({column}) FROM stdin {|CSV|(FREEZE)|WHERE true};
1
2
\.

TRUNCATE {table} {|CASCADE|RESTART IDENTITY};

{ANALYZE|VACUUM|VACUUM FULL|VACUUM (FREEZE, ANALYZE)|REINDEX TABLE|REINDEX TABLE CONCURRENTLY|LOCK} {table};

REINDEX INDEX {|CONCURRENTLY} {index};

CLUSTER {table} USING {index};

ALTER TABLE {table} ALTER {column} TYPE {type} {|USING NULL};

ALTER TABLE {table} DROP {column} {|CASCADE};

ALTER TABLE {table} RENAME {column} TO {new};

ALTER TABLE {table} {DROP|VALIDATE} CONSTRAINT {constraint};

ALTER TABLE {table} DETACH PARTITION {table2};

ALTER TABLE {table} ATTACH PARTITION {table2} DEFAULT;

ALTER TABLE {table} DETACH PARTITION {table2};
ALTER TABLE {table} ATTACH PARTITION {table2} DEFAULT;

ALTER TABLE {table} {INHERIT|NO INHERIT} {table2};

ALTER TABLE {|ONLY} {table} {=alter_table_cmd};

ALTER TABLE {table} {=alter_table_cmd}, {=alter_table_cmd2};

ALTER {VIEW|FOREIGN TABLE|MATERIALIZED VIEW|SEQUENCE} {table} {=alter_table_cmd};

ALTER INDEX {index} {=alter_table_cmd};

ALTER INDEX {index} ATTACH PARTITION {index2};

CREATE TABLE {new} (LIKE {table} INCLUDING ALL);

DROP {TABLE|VIEW} {table} {|CASCADE};

DROP INDEX {|CONCURRENTLY} {index};

DROP TRIGGER {trigger} ON {table};

DROP {RULE|POLICY} {rule} ON {table};

DROP FUNCTION {function} CASCADE;

DROP ROLE {role};

DROP OWNED BY {role};

REASSIGN OWNED BY {role} TO CURRENT_USER;

SELECT pg_get_indexdef(indexrelid) FROM pg_index WHERE indrelid = '{table}'::regclass;

SELECT pg_get_constraintdef(oid, true) FROM pg_constraint WHERE conrelid = '{table}'::regclass;

SELECT count(pg_get_triggerdef(oid, true)) FROM pg_trigger WHERE tgrelid = '{table}'::regclass;

SELECT pg_get_functiondef('{function}'::regproc);

SELECT pg_get_ruledef(oid) FROM pg_rewrite WHERE ev_class = '{table}'::regclass;

-- dependency objectaddress privilege
SELECT pg_describe_object(classid, objid, objsubid), (pg_identify_object(classid, objid, objsubid)).* FROM pg_shdepend WHERE refobjid = '{role}'::regrole;

-- dependency objectaddress
SELECT count((pg_describe_object(classid, objid, objsubid), pg_identify_object(classid, objid, objsubid), pg_identify_object_as_address(classid, objid, objsubid))) FROM pg_depend WHERE refobjid = '{table}'::regclass;

SET CONSTRAINTS ALL IMMEDIATE;
