CREATE TABLE customer (id INTEGER PRIMARY KEY AUTOINCREMENT, email TEXT NOT NULL COLLATE NOCASE UNIQUE ON CONFLICT ABORT CHECK (email LIKE '%@%'), [full name] NVARCHAR(40), doc TEXT CHECK (json_valid(doc)), joined DATETIME DEFAULT CURRENT_TIMESTAMP, tier TEXT DEFAULT 'b' CHECK (tier IN ('a', 'b')));
CREATE TABLE sqlite_sequence(name,seq);
CREATE TABLE IF NOT EXISTS "order" (customer INT NOT NULL REFERENCES customer DEFERRABLE INITIALLY DEFERRED, n INT DEFAULT -1, unit REAL, total REAL GENERATED ALWAYS AS (unit * n) VIRTUAL, extra ANY, PRIMARY KEY (customer, n DESC)) STRICT, WITHOUT ROWID;
CREATE UNIQUE INDEX one_free ON "order" (customer) WHERE unit = 0;
CREATE VIRTUAL TABLE notes USING fts5(body, tokenize = 'porter')
/* notes(body) */;
CREATE TABLE IF NOT EXISTS 'notes_data'(id INTEGER PRIMARY KEY, block BLOB);
CREATE TABLE IF NOT EXISTS 'notes_idx'(segid, term, pgno, PRIMARY KEY(segid, term)) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS 'notes_content'(id INTEGER PRIMARY KEY, c0);
CREATE TABLE IF NOT EXISTS 'notes_docsize'(id INTEGER PRIMARY KEY, sz BLOB);
CREATE TABLE IF NOT EXISTS 'notes_config'(k PRIMARY KEY, v) WITHOUT ROWID;
CREATE VIEW spending (id, spent) AS SELECT c.id, total(o.total) FROM customer c LEFT JOIN "order" o ON o.customer = c.id GROUP BY c.id
/* spending(id,spent) */;
CREATE TRIGGER noted AFTER INSERT ON "order" BEGIN INSERT INTO notes VALUES (CASE WHEN new.n > 1 THEN 'many' END); UPDATE customer SET tier = 'a'; END;
CREATE TABLE sqlite_stat1(tbl,idx,stat);
