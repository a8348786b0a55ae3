-- Ways to make a type named `wrapped` from the type {@}.

-- CoerceToDomain
CREATE DOMAIN wrapped AS {@} {|NOT NULL|CHECK (VALUE IS NOT NULL)|DEFAULT NULL|COLLATE "C"};

-- CoerceToDomain
CREATE DOMAIN wrapped_inner AS {@}{|[]};
CREATE DOMAIN wrapped AS wrapped_inner;

-- composite record FieldSelect FieldStore
CREATE TYPE wrapped AS (x {@}{|, y text});

CREATE TYPE wrapped AS RANGE (subtype = {@});

CREATE TYPE wrapped AS ENUM ('1', '2', 'a', 'b');
