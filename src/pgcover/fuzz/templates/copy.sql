-- COPY, encodings, collations and encodings
CREATE TABLE loaded (a int, b text DEFAULT 'b');
COPY loaded FROM stdin (FORMAT csv, NULL 'none');
1,"x,""y"""
2,none
\.
COPY loaded TO stdout;
