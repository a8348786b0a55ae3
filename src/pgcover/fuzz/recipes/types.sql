-- Ways to make a type named `wrapped` from the type {@}.

CREATE DOMAIN wrapped AS {@} {|NOT NULL|CHECK (VALUE IS NOT NULL)|DEFAULT NULL|COLLATE "C"};

CREATE DOMAIN inner_domain AS {@}{|[]};
CREATE DOMAIN wrapped AS inner_domain;

CREATE TYPE wrapped AS (x {@}{|, y text});

CREATE TYPE wrapped AS RANGE (subtype = {@});

CREATE TYPE wrapped AS ENUM ('1', '2', 'a', 'b');
