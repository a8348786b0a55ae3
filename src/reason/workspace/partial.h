/*
 * A plan for as much of a query as is modelled. What the binder stumbles on is cut out, part by
 * part, until the rest binds. Such a plan proves nothing, but it leads the solver to rows that meet
 * the joins and the conditions that are left.
 */
#pragma once

#include "sql/plan/bind.h"

typedef struct {
    Query *query;        /* NULL if nothing is left */
    const char *removed; /* the text that is not in it */
    bool keeps_rows;     /* no condition and no table was cut out */
} Partial;

/* The parameters of `sql` are named or numbered. Those that the schema has keep their types. */
Partial partial_bind(Schema *schema, const char *name, const char *sql);
