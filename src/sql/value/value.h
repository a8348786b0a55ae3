/*
 * SQL values. A boolean is the integer 0 or 1, and a date or a time is its ISO text. NaN and the
 * infinities are reals, also where the type is a decimal.
 */
#pragma once

#include "sql/value/collation.h"

#include <math.h>

typedef enum {
    VALUE_NULL,
    VALUE_INTEGER,
    VALUE_DECIMAL,
    VALUE_REAL,
    VALUE_TEXT,
    VALUE_BLOB,
    VALUE_FRESH, /* one that a write draws, such as a new key; it is never NULL */
} ValueKind;

/* What became of a decimal whose digits did not fit in 64 bits. */
typedef enum {
    DIGITS_WHOLE,
    DIGITS_TRIMMED,  /* the number is exact, but the engine writes more zeros after it */
    DIGITS_ROUNDED,  /* the engine has more digits; at least 13 of these are right */
    DIGITS_UNSIGNED, /* a whole number from 2^63 to 2^64 - 1; decimal_of reads it */
} Digits;

/* Passed by value. All zeroes is NULL. It does not own its bytes. */
typedef struct {
    uint8_t kind;   /* a ValueKind */
    uint8_t scale;  /* a decimal is integer / 10^scale */
    uint8_t hidden; /* how many of those digits MySQL computes with but does not show */
    uint8_t digits; /* a Digits */
    int32_t length; /* of bytes */
    union {
        int64_t integer;
        double real;
        const char *bytes; /* zero-terminated; text is valid UTF-8 */
    };
} Value;

typedef LIST(Value) ValueList;

static inline Value value_null(void) {
    return (Value){0};
}

static inline Value value_integer(int64_t integer) {
    return (Value){.kind = VALUE_INTEGER, .integer = integer};
}

static inline Value value_decimal(int64_t digits, int scale) {
    return (Value){.kind = VALUE_DECIMAL, .scale = (uint8_t)scale, .integer = digits};
}

static inline Value value_real(double real) {
    return (Value){.kind = VALUE_REAL, .real = real};
}

static inline Value value_text(const char *text) {
    return (Value){.kind = VALUE_TEXT, .length = (int32_t)strlen(text), .bytes = text};
}

static inline Value value_blob(const char *bytes, int length) {
    return (Value){.kind = VALUE_BLOB, .length = length, .bytes = bytes};
}

/* `serial` tells it from others. It is known only to differ from every number up to `floor`. */
static inline Value value_fresh(int serial, int64_t floor) {
    return (Value){.kind = VALUE_FRESH, .length = serial, .integer = floor};
}

static inline bool value_is_fresh(Value value) {
    return value.kind == VALUE_FRESH;
}

static inline bool value_has_bytes(Value value) {
    return value.kind == VALUE_TEXT || value.kind == VALUE_BLOB;
}

static inline bool value_is_null(Value value) {
    return value.kind == VALUE_NULL;
}

static inline bool value_is_number(Value value) {
    return value.kind >= VALUE_INTEGER && value.kind <= VALUE_REAL;
}

/* Whether it is a number that most functions do not take: NaN, an infinity, or a huge integer. */
static inline bool value_is_outsize(Value value) {
    return value.kind == VALUE_REAL ? !isfinite(value.real) : value.digits == DIGITS_UNSIGNED;
}

/* For the value of a condition, which is NULL, 0 or 1. */
static inline bool value_is_true(Value value) {
    return value.kind == VALUE_INTEGER && value.integer != 0;
}

/* The same value with its bytes in `arena`. */
Value value_copy(Arena *arena, Value value);

/* The blob that pairs of hexadecimal digits spell. */
Value value_from_hex(Arena *arena, const char *digits);

/* Rounded to so many significant digits. */
double real_to_digits(double real, int digits);

/* A number as the nearest double. */
double value_to_double(Value number);

/*
 * A total order, as -1, 0 or 1: NULL, then numbers by exact value, then text by collation, then
 * blobs. A decimal that meets a real counts as the nearest double, as it does in the engines.
 */
int value_compare(Value a, Value b, Collation collation);

/* The same kind and content, so that no expression can tell them apart: 1 is not 1.0. */
bool value_identical(Value a, Value b);

/* Text that compares by bytes as `value` does under the collation; other values unchanged. */
Value value_collation_key(Arena *arena, Value value, Collation collation);

/*
 * The value as it is stored or shown: a decimal has its hidden digits rounded away. MariaDB also
 * compares decimals in this form, so that 1 / 3 = 0.3333; value_compare does not.
 */
Value value_settle(Value value);

/* Reads a whole numeric literal, with an optional sign, as the dialect types it. */
bool value_parse_number(const char *text, const Dialect *dialect, Value *number);

/* For people: text as it is, NULL as NULL, a real in the fewest digits that read back the same. */
const char *value_show(Arena *arena, Value value);

/*
 * Appends a literal that the dialect reads back as exactly this value. Where 1.5 is a decimal, a
 * real is written as the decimal that a floating-point column turns into it.
 */
void value_write_literal(GString *out, Value value, const Dialect *dialect);
