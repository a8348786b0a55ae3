CREATE TABLE customer (
    id   INTEGER PRIMARY KEY,
    name TEXT NOT NULL
);

CREATE TABLE purchase (
    id          INTEGER PRIMARY KEY,
    customer_id INTEGER REFERENCES customer (id), -- NULL for a walk-in
    total       INTEGER NOT NULL CHECK (total > 0)
);
