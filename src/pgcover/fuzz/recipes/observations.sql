-- Ways to show the state that a case has made.

-- executor rewrite
SELECT * FROM {table};

-- executor
SELECT tableoid::regclass, * FROM {table};

-- tablecmds catalog column
SELECT attname, format_type(atttypid, atttypmod), attnotnull, attislocal, attinhcount, attstorage, attidentity, attgenerated, attmissingval, attacl IS NULL AS no_acl FROM pg_attribute WHERE attrelid = '{table}'::regclass AND attnum > 0 ORDER BY attnum;

-- tablecmds catalog
SELECT conname, pg_get_constraintdef(oid), conislocal, coninhcount, conparentid <> 0 AS has_parent FROM pg_constraint WHERE conrelid = '{table}'::regclass ORDER BY 1;

-- indexcmds catalog
SELECT pg_get_indexdef(indexrelid), indisvalid, indisclustered, indisreplident FROM pg_index WHERE indrelid = '{table}'::regclass ORDER BY 1;

-- tablecmds catalog
SELECT relkind, relpersistence, reloptions, relispartition, relhassubclass, relhasindex, relhastriggers, relchecks, relrowsecurity, relreplident FROM pg_class WHERE oid = '{table}'::regclass;

-- catalog
SELECT tgfoid::regproc, tgtype, tgenabled, tgdeferrable, tginitdeferred FROM pg_trigger WHERE tgrelid = '{table}'::regclass ORDER BY tgfoid::regproc::text, 2;

-- dependency catalog
SELECT pg_describe_object(classid, objid, objsubid), deptype FROM pg_depend WHERE refobjid = '{table}'::regclass AND deptype <> 'i' ORDER BY 1, 2;

-- deparse ruleutils
SELECT pg_get_ruledef(oid) FROM pg_rewrite WHERE ev_class = '{table}'::regclass ORDER BY rulename;

-- deparse ruleutils default
SELECT pg_get_expr(adbin, adrelid) FROM pg_attrdef WHERE adrelid = '{table}'::regclass ORDER BY adnum;

-- privilege acl
SELECT privilege_type, is_grantable FROM pg_class, aclexplode(relacl) WHERE oid = '{table}'::regclass ORDER BY 1, 2;

-- dependency
DROP TABLE {table};

-- trigger deferred
SET CONSTRAINTS ALL IMMEDIATE;
