/*
 * What differs between the dialects, as data.
 *
 * Code never asks which dialect it has, since "not SQLite" would quietly take in the next one. It
 * asks for a trait, looks in a table whose entries name their dialects, or switches on every id.
 */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Bits, so that a table entry can name several. */
typedef enum {
    SQLITE = 1 << 0,
    POSTGRES = 1 << 1,
    MYSQL = 1 << 2,
} DialectId;

enum { ANY_DIALECT = SQLITE | POSTGRES | MYSQL };

/* The servers that the dialects stand for, also as bits. See release.h. */
enum {
    ON_NONE = 0,
    ON_POSTGRES_13 = 1 << 0,
    ON_POSTGRES_14_15 = 1 << 1,
    ON_POSTGRES_FROM_16 = 1 << 2,
    ON_POSTGRES_FROM_14 = ON_POSTGRES_14_15 | ON_POSTGRES_FROM_16,
    ON_POSTGRES = ON_POSTGRES_13 | ON_POSTGRES_FROM_14,

    /* The names of their tables are those of files, whose case counts on Linux alone. */
    ON_MARIADB_LINUX = 1 << 3,
    ON_MARIADB_CASELESS = 1 << 4,
    ON_MYSQL_8_LINUX = 1 << 5,
    ON_MYSQL_8_CASELESS = 1 << 6,
    ON_CASELESS_FILES = ON_MARIADB_CASELESS | ON_MYSQL_8_CASELESS,
    ON_MARIADB = ON_MARIADB_LINUX | ON_MARIADB_CASELESS,
    ON_MYSQL_8 = ON_MYSQL_8_LINUX | ON_MYSQL_8_CASELESS,
    ON_MYSQL = ON_MARIADB | ON_MYSQL_8,
};

/* Traits, each the set of the dialects that have it. Some files have more of their own. */
enum {
    /* Tokens */
    FOLDS_NAMES = POSTGRES, /* a bare name means its lower case, and a quoted one is exact */
    NAMES_START_WITH_DIGITS = MYSQL,          /* 1st is a name */
    QUOTED_NAME_MAY_BE_TEXT = SQLITE | MYSQL, /* "x" is text if there is no column x */
    DOUBLE_QUOTES_ARE_TEXT = MYSQL,           /* in a query, even if there is */
    BACKSLASH_ESCAPES = MYSQL,
    ESCAPE_STRINGS = POSTGRES,           /* E'a\n' */
    NATIONAL_STRINGS = POSTGRES | MYSQL, /* N'a' */
    DOLLAR_QUOTES = POSTGRES,
    CHARSET_INTRODUCERS = MYSQL, /* _utf8mb4'a' */
    ADJACENT_STRINGS_JOIN = MYSQL,
    STRINGS_JOIN_ACROSS_LINES = POSTGRES,
    MYSQL_COMMENTS = MYSQL, /* `#` starts one, `--` needs a space, and those with `!` are code */
    NESTED_COMMENTS = POSTGRES,
    CARRIAGE_RETURN_ENDS_COMMENT = POSTGRES,
    NAMED_DOLLAR_PARAMETERS = SQLITE, /* $name, beside $1 */
    AT_PARAMETERS = SQLITE,           /* @name */
    TILDE_OPERATORS = POSTGRES,       /* ~* and the like; a prefix ~ binds as they do */
    DEFINABLE_OPERATORS = POSTGRES,   /* any run of signs is one operator */
    OVERLOADS_FUNCTIONS = POSTGRES,   /* one of the schema may be taken for a built-in one */
    USER_VARIABLES = MYSQL,           /* @name */
    C_LOGIC_OPERATORS = MYSQL,        /* || is OR, && is AND, ! is NOT */

    /* Literals */
    HAS_DECIMALS = POSTGRES | MYSQL, /* 1.5 is exact, not a double */
    EXPONENT_MAKES_REAL = MYSQL,
    HEXADECIMAL_INTEGERS = SQLITE,
    PREFIXED_INTEGERS = POSTGRES,         /* 0x1F, 0o17, 0b11 */
    DIGIT_SEPARATORS = SQLITE | POSTGRES, /* 1_000 */
    BIT_STRINGS = POSTGRES | MYSQL,       /* b'01' */
    HAS_ARRAYS = POSTGRES,
    TYPED_LITERALS = POSTGRES, /* integer '1', beside DATE '...' */
    LITERALS_OVERFLOW_TO_INFINITY = SQLITE,
    BLOB_LITERALS = SQLITE,                   /* x'00' is a blob, not a string of bits */
    ODD_VALUES_ARE_QUOTED = POSTGRES,         /* blobs and infinities are strings with a cast */
    STANDARD_CONSTRUCTORS = POSTGRES | MYSQL, /* DATE '...', INTERVAL and ROW (...) */
    TIMESTAMP_LITERAL_IS_DATETIME = MYSQL,
    INTERVAL_TAKES_EXPRESSION = MYSQL,

    /* Queries */
    COMMA_IS_JOIN = SQLITE, /* a comma in FROM binds as tightly as JOIN */
    INNER_JOIN_NEEDS_ON = POSTGRES,
    OUTER_JOIN_NEEDS_ON = POSTGRES | MYSQL,
    FULL_JOIN_NEEDS_EQUALITY = POSTGRES,
    ONLY_BEFORE_TABLE = POSTGRES, /* FROM ONLY t */
    FROM_DUAL = MYSQL,
    EMPTY_SELECT_LIST = POSTGRES,
    SELECT_OPTIONS = MYSQL, /* SELECT SQL_NO_CACHE ... */
    FUNCTIONS_AS_TABLES = SQLITE | POSTGRES,
    USING_TAKES_ALIAS = POSTGRES,
    LATERAL_FUNCTIONS = POSTGRES,
    INNER_JOINS_MAY_NEST = MYSQL,  /* a JOIN b JOIN c ON x ON y, although ON is optional */
    FULL_IS_A_NAME = MYSQL,        /* so `t FULL JOIN u` gives t an alias */
    KEYWORDS_AS_LABELS = POSTGRES, /* SELECT 1 left */
    LIMIT_SEES_OUTER_QUERY = POSTGRES,
    GROUP_BY_DIRECTIONS = MYSQL, /* GROUP BY a DESC */
    INTERSECT_BINDS_TIGHTER = POSTGRES | MYSQL,
    IS_TAKES_ANY_OPERAND = SQLITE,
    IS_TESTS_FORMS = POSTGRES, /* IS JSON, IS NORMALIZED */
    BETWEEN_NESTS_RIGHT = MYSQL,
    BETWEEN_SYMMETRIC = POSTGRES,
    NO_LIMIT_INSIDE_IN = MYSQL,
    CASTS_TO_CHAR_ONLY = MYSQL,     /* never AS TEXT */
    AGGREGATES_TAKE_LISTS = MYSQL,  /* GROUP_CONCAT(a, b) and COUNT(DISTINCT a, b) */
    CTES_ALWAYS_RECURSIVE = SQLITE, /* also without the word */

    /* Schemas */
    ROUTINES_NEED_DELIMITER = MYSQL,      /* else BEGIN and END enclose their semicolons */
    PARTITIONS_ARE_INLINE = MYSQL,        /* else each is a table */
    SCHEMAS_ARE_DATABASES = MYSQL,        /* USE picks one, and each has a default collation */
    MAY_IGNORE_INLINE_REFERENCES = MYSQL, /* MySQL 8 does, in silence */
    VIEWS_FIX_THEIR_COLUMNS = POSTGRES | MYSQL, /* a `*` is spelt out when the view is made */
    DROP_TAKES_DEPENDENTS = POSTGRES,           /* else they wait for a new table of that name */
    TEMPORAL_FOREIGN_KEYS = POSTGRES,           /* FOREIGN KEY (id, PERIOD during) */
    QUERIES_MAY_DEFINE = POSTGRES, /* a function can run DDL, and SELECT INTO makes a table */
    JSON_IS_CHECKED_TEXT = MYSQL,
    SHAPES_ARE_BLOBS = MYSQL, /* a spatial column takes its stored form as a literal */
    DUMPS_REFER_FORWARD = MYSQL,
    CHECKS_ROUTINE_BODIES = POSTGRES,
    SERIAL_IS_A_KEY = MYSQL,
    INDEXES_IN_CREATE_TABLE = MYSQL,
    KEY_PREFIXES = MYSQL, /* KEY (name(10)) */
    KEYS_MAY_REFER_FORWARD = SQLITE,
    ENFORCES_MATCH_FULL = POSTGRES,
    TIMESTAMPS_HAVE_FRACTIONS = POSTGRES, /* also where no precision is declared */

    /* Names */
    TRUTHS_ARE_RESERVED = POSTGRES | MYSQL, /* no column hides TRUE */
    TABLES_ARE_VALUES = POSTGRES,           /* SELECT t FROM t */
    QUALIFIER_IS_DATABASE = MYSQL,          /* whose name a schema need not give */
    ALIASES_IN_SUBQUERIES = MYSQL,          /* of the select list itself */
    ALIASES_IN_WHERE = SQLITE,
    ALIASES_IN_EXPRESSIONS = SQLITE | MYSQL, /* inside GROUP BY, HAVING and ORDER BY terms */
    HAVING_PREFERS_ALIASES = MYSQL,
    ALIAS_MAY_SHADOW_KEY = MYSQL, /* in GROUP BY; MariaDB and MySQL differ */
    PLUS_KEEPS_ORDINAL = SQLITE,  /* ORDER BY +1 is ORDER BY 1 */
    CALLS_AND_CASTS_NAME_COLUMNS = POSTGRES,
    STRINGS_NAME_COLUMNS = MYSQL, /* SELECT 'a' has a column called a */
    USING_COLUMNS_FIRST = POSTGRES | MYSQL,
    USING_KEEPS_ITS_ORDER = POSTGRES, /* else merged columns stand as in their table */
    RIGHT_JOIN_SWAPS_USING = MYSQL,
    NESTED_USING_REORDERS_STAR = SQLITE,
    TABLE_STAR_SHOWS_MERGED = SQLITE,

    /* Text */
    CHAR_SHOWS_PADDING = POSTGRES, /* else CHAR(n) loses its trailing spaces when it is read */
    FUNCTIONS_PASS_COLLATION_ON = POSTGRES | MYSQL,
    CONDITIONS_PASS_COLLATE_ON = SQLITE,
    LIKE_IGNORES_ASCII_CASE = SQLITE,

    /* Numbers */
    BOOLEAN_IS_NO_NUMBER = POSTGRES,
    DIVIDES_INTEGERS = SQLITE | POSTGRES, /* 7 / 2 is 3 */
    ZERO_DIVISOR_FAILS = POSTGRES,        /* else the quotient is NULL */
    DECIMALS_HAVE_FIXED_PLACES = MYSQL,   /* an expression shows as many in every row */
    SUM_OF_BIGINT_IS_DECIMAL = POSTGRES,
    REAL_TIES_ROUND_AWAY = SQLITE, /* else to the even neighbour */
    CAST_TRUNCATES = SQLITE,       /* to an integer; else it rounds */
    OVERFLOW_MAKES_REAL = SQLITE,  /* in arithmetic on integers; else it is an error */
    HAS_UNSIGNED = MYSQL,
    HAS_NAN = POSTGRES,              /* in decimals and floats, as are the infinities */
    COMPUTES_NARROWLY = POSTGRES,    /* in the operands' own width; else always in 64 bits */
    SINGLES_SHOW_SIX_DIGITS = MYSQL, /* four-byte floats; else as many as tell them apart */
    SECONDS_HAVE_FIXED_PLACES = MYSQL,

    /* Rows */
    NULLS_SORT_FIRST = SQLITE | MYSQL,
    SCALAR_TAKES_FIRST = SQLITE,          /* else a scalar subquery with several rows is an error */
    ALLOWS_BARE_COLUMNS = SQLITE | MYSQL, /* neither grouped nor aggregated */
    EXTREME_PICKS_ROW = SQLITE,           /* bare columns come from the row of a lone MIN or MAX */
    CAST_RESETS_COLLATION = MYSQL,        /* to the connection's */
    RECURSION_KEEPS_START_TYPES = MYSQL,  /* each step is converted to them, as when it is stored */
    ZERO_DIVISOR_REFUSES_ROW = MYSQL,     /* in a CHECK or a generated column */
    ROLLS_UP_EMPTY_INPUT = POSTGRES, /* the grand total has a row even when there are no rows */
    ROLLUP_REWRITES_KEYS = MYSQL,    /* it blanks keys after the expressions are computed */
    NULL_LIMIT_IS_ALL = POSTGRES,
    NEGATIVE_LIMIT_IS_ALL = SQLITE, /* else it is an error */

    /* Engines */
    IS_EMBEDDED = SQLITE, /* its engine is in the program, and has the last word on what is valid */
};

/* What happens where values of different types meet. */
typedef enum {
    TYPING_AFFINITY, /* each value has its own type, and columns nudge it */
    TYPING_STRICT,   /* literals adapt; anything else is an error */
    TYPING_COERCING, /* one side is converted */
} Typing;

typedef struct {
    DialectId id;
    const char *name;        /* as in --dialect */
    const char *full_name;   /* the same, or that of one of its servers, as "mariadb" */
    unsigned releases;       /* the servers that it stands for; none if it is embedded */
    const char *title;       /* for people */
    const char *name_quotes; /* each may open a quoted name; the first is the one we write */
    Typing typing;
    int integer_bits; /* of a small literal, and of a function's result */

    /* Statements around inserts whose foreign keys form a cycle. */
    const char *suspend_keys;
    const char *resume_keys;
} Dialect;

static inline bool dialect_has(const Dialect *dialect, unsigned trait) {
    return (dialect->id & trait) != 0;
}

const Dialect *dialect_get(DialectId id);

/* Each in turn from 0, those narrowed to one server too; NULL after the last. */
const Dialect *dialect_at(int index);

/* By its full name. NULL if there is none. */
const Dialect *dialect_find(const char *name);

/* The dialect of a server that calls itself "PostgreSQL 15.4", say; `whole` if that says nothing.
 */
const Dialect *dialect_of_server(const Dialect *whole, const char *version);

/* The hint for SQL that SQLite refuses. */
const char *dialect_advice(void);
