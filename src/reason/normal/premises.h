/* The constraints that a proof may assume, and those that it did. */
#pragma once

#include "sql/plan/schema.h"

typedef enum { PREMISE_KEY, PREMISE_REFERENCE, PREMISE_CHECK, PREMISE_NOT_NULL } PremiseKind;

typedef struct {
    PremiseKind kind;
    const Table *table;
    int index; /* among the table's keys, foreign keys, checks or columns */
} Premise;

typedef LIST(Premise) PremiseList;

/* No two rows have the same values in these columns, unless one of the values is NULL. */
typedef struct {
    Premise premise;
    IntList columns;
} RowKey;

/* Unless one of these columns is NULL, some row has their values for that key. */
typedef struct {
    Premise premise;
    IntList columns;
    const RowKey *key;
} RowReference;

typedef struct {
    LIST(RowKey) keys;
    LIST(RowReference) references;
} TablePremises;

typedef struct {
    Arena *arena;
    TablePremises *tables;      /* for each used table */
    const PremiseList *allowed; /* NULL for all */
    PremiseList used;
} Premises;

/* Those of the rules in force that are about whole columns. */
Premises *premises_new(Arena *arena, const Schema *schema, const PremiseList *allowed);

bool premises_have(PremiseList list, Premise premise);

bool premises_allow(const Premises *premises, Premise premise);

/* The same, and if so it counts as used. */
bool premises_use(Premises *premises, Premise premise);

bool premises_use_not_null(Premises *premises, const Table *table, int column);

/* How the key compares its column of that place. */
Collation row_key_collation(const RowKey *key, int place);

/* For people, such as "the primary key emp(id)" or "emp.name NOT NULL". */
TextList premises_describe(Arena *arena, const Schema *schema, PremiseList list);
