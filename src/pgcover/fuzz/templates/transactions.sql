-- transactions, locking, cursors, two-phase commit, row locks
CREATE TABLE account (id int PRIMARY KEY, total int);
INSERT INTO account VALUES (1, 10), (2, 20);
BEGIN ISOLATION LEVEL SERIALIZABLE;
DECLARE each_one CURSOR FOR SELECT * FROM account FOR UPDATE;
MOVE each_one;
SAVEPOINT before;
UPDATE account SET total = 0 WHERE CURRENT OF each_one;
ROLLBACK TO before;
CLOSE each_one;
PREPARE TRANSACTION 'later';
COMMIT PREPARED 'later';
