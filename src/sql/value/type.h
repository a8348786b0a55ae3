/* Static types: what an expression can yield, and what a column may hold. */
#pragma once

#include "sql/value/decimal.h"

/* Any of them may also be NULL. */
typedef enum {
    TYPE_NULL, /* nothing but NULL */
    TYPE_BOOLEAN,
    TYPE_INTEGER,
    TYPE_DECIMAL,
    TYPE_REAL,
    TYPE_NUMBER, /* an integer or a real, row by row, as in SQLite's NUMERIC */
    TYPE_TEXT,
    TYPE_DATE,     /* 2024-03-05 */
    TYPE_DATETIME, /* 2024-03-05 14:30:00 */
    TYPE_TIME,     /* 14:30:00 */
    TYPE_BLOB,
    TYPE_OPAQUE, /* text that is only stored and compared, unless it has a Structure */
    TYPE_ANY,    /* a number, text or a blob, row by row */
} TypeKind;

/* How SQLite converts a value that is stored in a column or compared with one. */
typedef enum {
    AFFINITY_NONE, /* not a column; also everything in the other dialects */
    AFFINITY_BLOB,
    AFFINITY_TEXT,
    AFFINITY_NUMERIC,
    AFFINITY_INTEGER,
    AFFINITY_REAL,
} Affinity;

typedef enum {
    SIGNED,
    UNSIGNED,
    SIGNED_OR_NOT, /* MySQL and MariaDB differ */
} Signedness;

/* How MySQL writes an integer or a decimal where text is wanted. */
typedef enum {
    NUMERAL_PLAIN,
    NUMERAL_ZERO_FILLED,   /* to `length` digits */
    NUMERAL_FILLED_OR_NOT, /* picked from such values; it turns on the server and the function */
    NUMERAL_YEAR,          /* zero-filled, and a constant that it meets may have two digits */
    NUMERAL_BITS,          /* as the bytes that hold `length` bits */
} NumeralForm;

/* The values beyond its range that a type holds, as a set. */
enum {
    HOLDS_NAN = 1 << 0,
    HOLDS_INFINITY = 1 << 1, /* both; a date's are the texts infinity and -infinity */
    HOLDS_ZERO_DATE = 1 << 2,
};

/* What is known of the inside of a TYPE_OPAQUE; see structure.h. */
typedef enum {
    STRUCTURE_NONE,
    STRUCTURE_BITS, /* PostgreSQL's BIT, of a fixed `length` */
    STRUCTURE_UUID,
    STRUCTURE_INTERVAL,
    STRUCTURE_ARRAY,
    STRUCTURE_JSON,       /* kept as it was written */
    STRUCTURE_JSONB,      /* kept in a normal form */
    STRUCTURE_PLAIN_JSON, /* in that form, which MySQL brings about and MariaDB leaves alone */
} Structure;

/* The whole type of a column, of a CAST or of an expression. */
typedef struct Type {
    TypeKind kind;
    Affinity affinity;
    Collation collation; /* of a column or an expression; it counts only for text */
    int bits;            /* the width of an integer, with its sign, or of a float; else 0 */
    int length;          /* most characters, bytes or decimal digits; 0 if there is no limit */
    int scale; /* most digits after the point of a number or a second; -1 if none is stated */
    Signedness sign;
    NumeralForm numeral;
    unsigned specials;
    bool padded;    /* CHAR: trailing spaces do not count; with a length, values have none */
    bool varying;   /* VARCHAR, which compares with a CHAR as one; TEXT does not */
    bool caseless;  /* citext: it compares without case whatever its collation */
    bool zoned;     /* an instant; its value is the time in UTC */
    int64_t lowest; /* the range of a number, of a date's days, or of an opaque value's number */
    int64_t highest;
    TextList labels; /* an enum's, in order; of TYPE_OPAQUE, some that an engine took */
    Structure structure;
    const struct Type *element; /* an array's; the kind is then TYPE_OPAQUE */
    const char *prefix;         /* TYPE_OPAQUE: valid values are prefix, a number, suffix, */
    const char *suffix;         /* zero-padded to `length`; see opaque.c for where either is NULL */
} Type;

/* A type of that kind with no limits of its own. */
Type type_plain(TypeKind kind);

/* A signed integer of so many bits. */
Type type_integer(int bits);

Type type_unsigned(int bits);

/* The largest value of an integer type, which `highest` has no room for if it is unsigned. */
Wide type_largest(const Type *type);

/* The type of that kind that the dialect takes where nothing says more, as for a literal. */
Type type_usual(const Dialect *dialect, TypeKind kind);

/*
 * The type that `name` declares. The name is in lower case, with single spaces and without its
 * brackets ("character varying", "int unsigned", "text[]"); `size` and `scale` are the numbers
 * from the brackets, or -1. In SQLite the affinity follows its rules, and DATE, DATETIME and
 * BOOLEAN columns hold what their names say. An unknown name gives TYPE_OPAQUE.
 */
Type type_of_column(const Dialect *dialect, const char *name, int size, int scale);

/* The same for the target of a CAST. False if the name is not modelled. */
bool type_of_cast(const Dialect *dialect, const char *name, int size, int scale, Type *type);

/* Whether a column of the type can hold the value, unchanged. NULL fits every type. */
bool type_admits(const Type *type, Value value);

/* The value of the type that equals `value` or spells it, as 3.0 or '3' for 3. False if none. */
bool type_adopt(Arena *arena, const Type *type, Value value, Value *adopted);

/* Valid, readable values that differ for each n from 0 (1, 2, 3; 'a', 'b'), while they last. */
bool type_sample(Arena *arena, const Type *type, int n, Value *sample);

/* extreme.c */

/*
 * The values at the edges of the type, where arithmetic overflows and conversions lose digits.
 * The first four are the likeliest to.
 */
ValueList type_extremes(Arena *arena, const Type *type);

/* MySQL's 0000-00-00, as a date or a datetime. */
Value type_zero_date(TypeKind kind);
bool value_is_zero_date(Value value);

/* NULL for an ordinary value. Else words that follow a column's name, such as "is NaN". */
const char *type_describe_extreme(const Type *type, Value value);

/* form.c */

/* Whether type_show changes some values. */
bool type_has_own_form(const Dialect *dialect, const Type *type);

/* The value as the engine's client shows it: CHAR(n) padded, an instant with its offset. */
Value type_show(Arena *arena, const Dialect *dialect, const Type *type, Value value);

/* As value_write_literal, for a value of the type: PostgreSQL's booleans are TRUE and FALSE. */
void type_write_literal(GString *out, const Type *type, Value value, const Dialect *dialect);

/* NULL if only the schema knows it. */
const char *type_postgres_name(const Type *type);

/* As type_write_literal, to stand in place of a parameter. */
void type_write_parameter(GString *out, const Type *type, Value value, const Dialect *dialect);

/* The double that is written as this four-byte float is: 0.1 for 0.100000001490116. */
double single_as_written(double single);

TypeKind type_of_value(Value value);
const char *type_name(TypeKind kind);

/* The name of its kind, or of its structure if it has one. */
const char *type_describe(const Type *type);

static inline bool type_is_number(TypeKind kind) {
    return kind >= TYPE_BOOLEAN && kind <= TYPE_NUMBER;
}

static inline bool type_is_text(TypeKind kind) {
    return kind >= TYPE_TEXT && kind <= TYPE_TIME;
}

static inline bool type_is_calendar(TypeKind kind) {
    return kind == TYPE_DATE || kind == TYPE_DATETIME;
}

static inline bool type_is_single_float(const Type *type) {
    return type->kind == TYPE_REAL && type->bits == 32;
}

static inline bool type_may_be_zero_filled(const Type *type) {
    return type->numeral == NUMERAL_ZERO_FILLED || type->numeral == NUMERAL_FILLED_OR_NOT;
}
