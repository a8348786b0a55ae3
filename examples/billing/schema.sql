CREATE TABLE invoice (
    id     INTEGER PRIMARY KEY,
    amount INTEGER NOT NULL CHECK (amount > 0)
);

CREATE TABLE payment (
    id         INTEGER PRIMARY KEY,
    invoice_id INTEGER NOT NULL REFERENCES invoice (id),
    paid       INTEGER NOT NULL CHECK (paid > 0)
);
