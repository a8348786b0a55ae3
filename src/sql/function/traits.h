/* How the dialects' functions differ at their edges; see dialect.h. "Varies" is by version. */
#pragma once

#include "sql/syntax/dialect.h"

enum {
    /* Arithmetic and conversions */
    OUT_OF_RANGE_FAILS = POSTGRES, /* in a cast */
    CASTS_WRAP_AROUND = MYSQL,     /* between signed and unsigned */
    OVERFLOW_IS_INFINITE = SQLITE, /* and NaN is NULL; else an overflow of reals fails */
    UNDERFLOW_FAILS = POSTGRES,
    QUOTIENT_IS_DECIMAL = POSTGRES,
    SIGN_KEEPS_TYPE = POSTGRES,
    UNSIGNED_BITS = MYSQL,
    NEGATIVE_PLACES_ROUND = POSTGRES | MYSQL,
    OWN_REAL_CONVERSION = SQLITE, /* to and from text, exact to 15 digits at best */
    REAL_TEXT_VARIES = MYSQL,
    REAL_TEXT_HAS_POINT = SQLITE,
    REAL_TO_DECIMAL_KEEPS_15_DIGITS = POSTGRES,
    BLOBS_HAVE_ESCAPES = POSTGRES,

    /* Mathematics */
    DECIMAL_MATH = POSTGRES, /* LN, SQRT and the like keep a decimal exact */
    DOMAIN_ERRORS_FAIL = POSTGRES,
    UNDEFINED_POWER_IS_OUT_OF_RANGE = MYSQL,
    LOGARITHMS_VARY = SQLITE | MYSQL,
    LOGARITHM_BASES_VARY = SQLITE,

    /* Aggregates */
    SUM_OF_INTEGERS_IS_DECIMAL = MYSQL,
    SUM_MAY_BE_COMPENSATED = SQLITE, /* newer versions carry the rounding error */
    EXACT_VARIANCE = POSTGRES,
    BIT_AGGREGATES_NEVER_NULL = MYSQL,
    GROUP_CONCAT_IS_CUT = MYSQL,

    /* Text */
    JOINING_EMPTY_TEXT_VARIES = SQLITE,
    CASE_FOLLOWS_LOCALE = POSTGRES | MYSQL,
    SEARCH_FOLLOWS_COLLATION = MYSQL,
    NEGATIVE_COUNT_FROM_OTHER_END = POSTGRES, /* in LEFT and RIGHT */
    TRIM_TAKES_WHOLE_TEXT = MYSQL,            /* else a set of characters */
    PADDING_MAY_BE_NULL = MYSQL,              /* LPAD and RPAD, with odd arguments */
    CODE_IS_FIRST_BYTE = MYSQL,               /* ASCII(x); else the first character */
    CODE_OF_EMPTY_TEXT_IS_NULL = SQLITE,
    HEX_OF_NUMBERS = MYSQL,

    /* Patterns */
    BACKSLASH_ESCAPES_PATTERNS = POSTGRES | MYSQL,
    ESCAPE_CHECKED_FIRST = SQLITE | MYSQL, /* even where the text is NULL */
    ESCAPE_MAY_BE_ONE_BYTE = MYSQL,
    DANGLING_ESCAPE_MATCHES_NOTHING = SQLITE,

    /* JSON */
    PATHS_TAKE_SCALARS_FOR_ARRAYS = MYSQL, /* $[0] of what is no array */

    /* Dates */
    DATE_TEMPLATES = POSTGRES, /* YYYY-MM, in any case; else %Y-%m */
    UNKNOWN_DATE_CODE_IS_NULL = SQLITE,
    WORD_AS_DATE_IS_NULL = MYSQL,
    ADDING_DAYS_KEEPS_DATE = MYSQL,
    HAS_INFINITE_DATES = POSTGRES,
    HAS_ZERO_DATES = MYSQL,
    DATE_PAST_THE_END_IS_NULL = SQLITE | MYSQL, /* past the year 9999 */
    READS_OFFSETS = POSTGRES,                   /* 2024-03-05 14:30+02 */
    ROUNDS_SECONDS = POSTGRES,                  /* to a cast's places; MySQL and MariaDB differ */
    OFFSET_ZONES_POINT_EAST = MYSQL,            /* a session in +02:00 is ahead of UTC */
    QUARTER_INTERVALS = SQLITE | MYSQL,
};
