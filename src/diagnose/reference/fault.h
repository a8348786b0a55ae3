/* The kinds of mistake that an edit can repair, in words that give no answer away. */
#pragma once

#include "base/arena.h"

/* Of two edits of one size, that of the earlier kind is offered. */
typedef enum {
    FAULT_OPERATOR,
    FAULT_CONSTANT,
    FAULT_MISSING_CONDITION,
    FAULT_EXTRA_CONDITION,
    FAULT_MISSING_COLUMN,
    FAULT_EXTRA_COLUMN,
    FAULT_COLUMN_ORDER,
    FAULT_COLUMNS,
    FAULT_REPEATS_KEPT,
    FAULT_REPEATS_LOST,
    FAULT_SORT,
    FAULT_LIMIT,
    FAULT_LOGIC,
    FAULT_GROUPING,
    FAULT_TABLES,
    FAULT_JOIN_KIND,
    FAULT_NEVER,
    FAULT_AGGREGATE,
    FAULT_DIVISION,
    FAULT_NULL_DROPPED,
    FAULT_NULL_VALUE,
    FAULT_EMPTY_GROUPS,
    FAULT_COMPOUND,
    FAULT_COLUMN,
    FAULT_CONDITION,
    FAULT_VALUE,
    FAULT_LISTED_VALUES,
    FAULT_MISSING_ASSIGNMENT,
    FAULT_EXTRA_ASSIGNMENT,
    FAULT_IDLE, /* no mistake: the part only changes nothing */
} Fault;

/* The id of its entry in the knowledge base. `clause` is the one at fault, such as "WHERE", or
 * NULL. */
const char *fault_rule(Fault fault, const char *clause);

const char *fault_message(Arena *arena, Fault fault, const char *clause);

/* May be NULL. */
const char *fault_cause(Fault fault);
