/* What the user says of a CSV file, where the file itself leaves two readings. */
#pragma once

#include "base/arena.h"
#include "base/error.h"
#include "sql/value/type.h"

typedef enum {
    CHOICE_NONE,
    CHOICE_ENCODING,
    CHOICE_SEPARATOR,
    CHOICE_DATES,
    CHOICE_DECIMAL,
    CHOICE_TYPE,
    CHOICE_HEADER,
    CHOICE_AS_IS,
} SheetChoice;

typedef enum { HEADER_UNSAID, HEADER_PRESENT, HEADER_ABSENT } HeaderChoice;

typedef struct {
    const char *column;
    TypeKind kind;
} TypeChoice;

/* All zeroes leaves everything to the file. */
typedef struct {
    char separator;
    unsigned dates;   /* an order of diagnose/dataset/notation.h */
    unsigned decimal; /* a style of the same */
    LIST(TypeChoice) types;
    HeaderChoice header;
    bool as_is; /* a row that may be data or not, such as a subtotal, is data */
} SheetChoices;

/* Each reads a choice as people write it. NULL leaves it open. */
bool choices_set_separator(SheetChoices *choices, const char *text, Error *error);
bool choices_set_dates(SheetChoices *choices, const char *text, Error *error);
bool choices_set_decimal(SheetChoices *choices, const char *text, Error *error);
bool choices_add_type(Arena *arena, SheetChoices *choices, const char *column, const char *text,
                      Error *error);

/* The same words. NULL for 0. */
const char *choice_dates_name(unsigned order);
const char *choice_decimal_name(unsigned style);
/* "text", "integer", "number", "date" or "timestamp", whichever is nearest. */
const char *choice_type_name(TypeKind kind);
