/*
 * The classes of data that a suite for a query should cover.
 *
 * Each is itself a plan, a *probe*, that has a row just when the database is of the class. So the
 * evaluator can test for a class and the solver can look for one, and neither knows what they are.
 */
#pragma once

#include "sql/plan/bind.h"

typedef struct {
    const char *description;
    Rel *probe;
    const struct Caveat *refusal; /* if the class is that a write fails, the reason */
    bool may_need_rows; /* it puts a sum or a ratio at a constant, which can take many rows */
} Class;

typedef LIST(Class) ClassList;

typedef struct {
    ClassList classes;
    /* For whether sums grow as large as the query looks: to a divisor, a cap, a column or the range
     * of a cast. One that no small database meets shows that size matters. */
    RelList sum_probes;
} Classification;

Classification classify_query(Schema *schema, const Query *query);
