/* What a query returned, and what it means for two results to be equal. */
#pragma once

#include "sql/value/value.h"

#include <jansson.h>

typedef LIST(Value *) RowList;

/* An error that a statement raises as it runs. */
typedef struct {
    const char *sqlstate; /* NULL if there is none */
    const char *message;
} Failure;

/* A table that a write has changed. */
typedef struct {
    const char *name;
    const struct Result *after; /* with all its rows and columns */
    RowList before;             /* none if they are not known */
} TableChange;

typedef struct Result {
    int width;
    const char **names;
    RowList rows;
    const bool *tied; /* for each row, whether it ties with the one before; NULL if none does */
    Failure failure;  /* then there are no rows */
    bool is_of_write;
    LIST(TableChange) changes;
} Result;

static inline bool result_fails(const Result *result) {
    return result->failure.sqlstate != NULL;
}

typedef enum {
    COMPARE_BAG,  /* order does not count, repeats do */
    COMPARE_SET,  /* neither counts */
    COMPARE_LIST, /* both count, but tied rows may stand in any order */
    COMPARE_AUTO, /* for a job to settle: as lists if the model sorts, else as bags */
} Comparison;

/* Numbers compare by value to 10 significant digits, unless both are integers; text by bytes. */
int result_compare_rows(const Value *a, const Value *b, int width);

/*
 * Both fail, or they have as many columns, the same rows and the same changes. The names of columns
 * do not count, and a fresh value equals all but NULL. As lists, they are equal if their ties can
 * fall so that they are.
 */
bool result_equal(const Result *a, const Result *b, Comparison comparison);

/* Whether `result`, however its ties fall, is in an order that `model` allows. */
bool result_keeps_order(const Result *model, const Result *result);

/* Among its own rows. */
bool result_has_fresh_value(const Result *result);

/* Whether there are tied rows that are unlike, so that the rows have more than one order. */
bool result_has_ties(const Result *result);

/* Another order that its ties allow: each run of them backwards. */
Result result_reverse_ties(Arena *arena, const Result *result);

/* For each row of `result`, whether `other` has no row to pair with it. */
bool *result_unmatched(Arena *arena, const Result *result, const Result *other,
                       Comparison comparison);

/* With only these columns, in new rows that share their bytes. */
Result result_with_columns(Arena *arena, const Result *result, IntList columns);

/* A deep copy. */
Result result_copy(Arena *arena, const Result *result);

/* result_change.c */

/* Adds the table to the result's changes, unless it holds just what it did. */
void result_note_table(Arena *arena, Result *result, const char *name, RowList before,
                       Result after);

/* NULL if the table has not changed. */
const TableChange *result_find_change(const Result *result, const char *name);

/* The rows that the change takes away, and those that it brings. */
void change_split(Arena *arena, const TableChange *change, Result *removed, Result *added);

/* Whether each row of the changed tables comes again, with no fresh value standing in for a fixed.
 */
bool result_keeps_fixed_values(const Result *result, const Result *again);

/* Makes fresh each value that another run of the same write does not have in that column. */
void result_mark_fresh(Result *result, const Result *again);

/* result_json.c; docs/json.md has the forms. */
json_t *value_to_json(Value value);
json_t *result_to_json(const Result *result);
