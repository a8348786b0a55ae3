-- triggers, PL/pgSQL, functions, procedures, SPI, functions and procedures, ON CONFLICT
CREATE TABLE watched (k int UNIQUE, v text);
CREATE FUNCTION watch() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RETURN coalesce(new, old); END';
CREATE TRIGGER early BEFORE INSERT OR UPDATE OR DELETE ON watched FOR EACH ROW EXECUTE FUNCTION watch();
CREATE TRIGGER late AFTER UPDATE ON watched REFERENCING OLD TABLE AS gone FOR EACH STATEMENT EXECUTE FUNCTION watch();
CREATE PROCEDURE store(INOUT n int) LANGUAGE plpgsql AS 'BEGIN INSERT INTO watched VALUES (n) ON CONFLICT (k) DO UPDATE SET v = ''again''; END';
CALL store(1);
CALL store(1);
