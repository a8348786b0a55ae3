/*
 * A quick test for the thousands of edits that a search tries: a few small databases on which the
 * goal's result is known. It says how near a query comes, so that one edit can build on another.
 */
#pragma once

#include "diagnose/reference/verify.h"

typedef struct TestSet TestSet;

enum {
    DISTANCE_OF_TIES = 1,       /* it has the expected rows in their order, if its ties fall so */
    DISTANCE_FAR = INT_MAX - 1, /* past the bound that was given */
    DISTANCE_INVALID = INT_MAX, /* the query does not run */
};

/* For edits of the analysis's query. NULL if no database can be generated. */
TestSet *test_set_new(const GoalTarget *target, Deadline deadline);
void test_set_free(TestSet *set);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TestSet, test_set_free)

/* 0 if the query is right on every database of the test set. */
int test_set_distance(TestSet *set, const char *sql, int bound);

/* Tries many more databases. The first on which the query is wrong joins the test set. */
bool test_set_confirm(TestSet *set, const char *sql);

/* Adds a database over another copy of the schema. */
void test_set_add(TestSet *set, const Database *other);

/* The schema, with the columns that bear on the goal marked. */
const Schema *test_set_schema(const TestSet *set);
