/*
 * The values worth trying in each column.
 *
 * Columns that the queries or the keys compare with each other form a *family* and share their
 * candidates, so that random rows match often. The candidates grow from the constants that the
 * family is compared with.
 */
#pragma once

#include "sql/plan/bind.h"

typedef enum {
    TIER_APT,     /* a constant, or a value that meets the condition it stands in */
    TIER_NEAR,    /* next to a constant, or spelt a little differently */
    TIER_PLAIN,   /* 1, 2, 3 */
    TIER_ODD,     /* zero, negative, fractional, empty, large */
    TIER_EXTREME, /* at the edges of the type; drawn only on request */
    TIER_COUNT,
} Tier;

typedef struct {
    const Table *table;
    int column;
} ColumnRef;

typedef struct {
    LIST(ColumnRef) members;
    ValueList tiers[TIER_COUNT];
    bool computed; /* some function reads it */
} Family;

typedef struct {
    Arena *arena;
    const Schema *schema;
    LIST(Family) families;
    int **family_of;    /* by slot and column; -1 for a column that nothing reads */
    bool *scanned;      /* by slot: a query reads the table */
    IntList optional;   /* the parameters that the queries test for NULL, or replace if they are */
    IntList row_counts; /* numbers of rows that the queries single out, as 7 in COUNT(*) > 7 */
    IntList heights;    /* the same, and those that its shares imply, as 20 for 5% */
    ValueList pool;     /* the best candidates of all families */
    ValueList edges;    /* extremes besides those of the columns' own types */
} Domains;

/* If some SQL has no plan, `loose` holds its constants, which may bear on loose columns. */
Domains *domains_new(Arena *arena, const Schema *schema, RelList plans, const ValueList *loose);

/* Whether the expression is a COUNT, a rank or the like, passed on unchanged. */
bool expr_counts_rows(Arena *arena, const Expr *expr);

static inline const Column *column_at(ColumnRef ref) {
    return &ref.table->columns.items[ref.column];
}
