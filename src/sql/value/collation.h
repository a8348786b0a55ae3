/* How text compares. The linguistic orders are ICU's. */
#pragma once

#include "base/arena.h"
#include "sql/syntax/dialect.h"

#include <stdint.h>

/* A method, any of the options, and for COLLATION_UNICODE perhaps a language in the high bits. */
typedef uint32_t Collation;

enum {
    COLLATION_BINARY,  /* by bytes: SQLite's default, PostgreSQL's "C" */
    COLLATION_NOCASE,  /* SQLite's: ASCII letters as lower case */
    COLLATION_GENERAL, /* MySQL's general_ci: each character as its capital without accents */
    COLLATION_UNICODE, /* the Unicode Collation Algorithm, by base letters */
    COLLATION_SETTING, /* the server's default; it compares only after collation_resolve */
    COLLATION_METHOD = 7,

    COLLATION_PADS = 1 << 3, /* trailing spaces do not count */
    COLLATION_ACCENTS = 1 << 4,
    COLLATION_CASE = 1 << 5,
    COLLATION_EXACT = 1 << 6,   /* bytes settle a tie, so that only identical texts are equal */
    COLLATION_SHIFTED = 1 << 7, /* spaces and punctuation count last, as in the C library */
    COLLATION_ASCII = 1 << 8,   /* the method is right only for ASCII text */
    COLLATION_LANGUAGE = 1 << 9,

    COLLATION_RTRIM = COLLATION_BINARY | COLLATION_PADS,
    COLLATION_LINGUISTIC = COLLATION_UNICODE | COLLATION_ACCENTS | COLLATION_CASE | COLLATION_EXACT,
};

static inline int collation_method(Collation collation) {
    return (int)(collation & COLLATION_METHOD);
}

static inline bool collation_is_setting(Collation collation) {
    return collation_method(collation) == COLLATION_SETTING;
}

static inline Collation collation_resolve(Collation collation, Collation setting) {
    return collation_is_setting(collation) ? setting | (collation & COLLATION_PADS) : collation;
}

/* The simplest collation under which the same texts are equal. */
static inline Collation collation_of_equality(Collation collation) {
    return collation & COLLATION_EXACT ? collation & COLLATION_PADS : collation;
}

/* collation_name.c */

/* Of text for which none is declared. */
Collation collation_default(const Dialect *dialect);

/* False if the dialect has no such collation, or it is not modelled. */
bool collation_find(const Dialect *dialect, const char *name, Collation *collation);

/* ICU's name for the rules of a COLLATION_UNICODE. */
const char *collation_locale(Collation collation);

enum { COLLATION_MOST_LANGUAGES = 32 };

/* collation.c. Except in collation_is_available, the collation must be resolved and available. */

/* False if it is not resolved, or needs ICU and that is not installed. */
bool collation_is_available(Collation collation);

/* The texts are UTF-8. Gives -1, 0 or 1. */
int collation_compare(Collation collation, const char *a, int a_length, const char *b,
                      int b_length);

/* Bytes, none of them zero, that compare as the text does under the collation. */
const char *collation_key(Arena *arena, Collation collation, const char *text, int length);

/* As LIKE compares them, one character at a time. */
bool collation_equates(Collation collation, gunichar a, gunichar b);
