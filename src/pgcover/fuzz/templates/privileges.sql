-- privileges, roles, row-level security, row security
CREATE ROLE regress_owner;
CREATE ROLE regress_reader IN ROLE regress_owner NOINHERIT;
CREATE TABLE secret (who name, what text);
INSERT INTO secret VALUES ('regress_reader', 'mine'), ('other', 'theirs');
GRANT SELECT (who, what), UPDATE (what) ON secret TO regress_reader;
ALTER TABLE secret ENABLE ROW LEVEL SECURITY;
CREATE POLICY own ON secret USING (who = current_user);
SET SESSION AUTHORIZATION regress_reader;
UPDATE secret SET what = 'changed' RETURNING what;
