-- The ways to give the setting {@} the value (...).

SET LOCAL {@} = (...);

SET {@} = (...);
{SHOW|RESET} {@};

SELECT set_config('{@}', (...), {true|false}) IS NULL;

BEGIN;
SET {|LOCAL} {@} = (...);
SAVEPOINT s;
SET {LOCAL|} {@} TO DEFAULT;
{RELEASE|ROLLBACK TO} s;
{COMMIT|ROLLBACK};

ALTER DATABASE regression SET {@} = (...);

CREATE ROLE {new};
ALTER ROLE {new} {|IN DATABASE regression} SET {@} = (...);

CREATE ROLE {new};
SET {ROLE|SESSION AUTHORIZATION} {new};
SET {@} = (...);

CREATE FUNCTION {new}() RETURNS int LANGUAGE sql {|SECURITY DEFINER|PARALLEL SAFE} SET {@} = (...) AS 'SELECT 1';
SELECT {new}(), pg_get_functiondef('{new}'::regproc);

SET {@} = (...);
SELECT set_config(name, 'on', false) FROM pg_settings WHERE name IN ('force_parallel_mode', 'debug_parallel_query');
SELECT current_setting('{@}') IS NULL;
