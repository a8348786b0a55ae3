CREATE TABLE invoice (
    id       bigserial PRIMARY KEY,
    customer text NOT NULL,
    amount   integer NOT NULL CHECK (amount > 0),
    due      date NOT NULL
);

CREATE TABLE payment (
    id         bigserial PRIMARY KEY,
    invoice_id bigint REFERENCES invoice (id),
    paid       integer NOT NULL CHECK (paid > 0)
);
