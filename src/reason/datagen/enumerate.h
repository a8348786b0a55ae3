/* Every valid database of a scope, once each up to the order of rows and the naming of texts. */
#pragma once

#include "base/deadline.h"
#include "sql/evaluator/eval.h"

typedef struct {
    int least_rows;
    int most_rows;
    int64_t lowest; /* numbers range over the integers from here to `highest` */
    int64_t highest;
    int texts; /* how many anonymous texts there are, and as many dates */
} EnumerationScope;

/* The database and `arena` last until it returns. False ends the enumeration. */
typedef bool DatabaseVisitor(Arena *arena, const Database *database, void *context);

/*
 * Every column of the query's schema must count as queried. Takes constant memory. The deadline
 * ends it early, which the caller can see from the deadline. False if the scope is too large.
 */
bool enumerate_databases(const Schema *schema, const Query *query, const EnumerationScope *scope,
                         Deadline deadline, DatabaseVisitor *visit, void *context, Error *error);
