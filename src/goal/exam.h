/*
 * A quick test for the thousands of edits that a search tries: a few small databases on which the
 * goal's result is known. It says how near a query comes, so that one edit can build on another.
 */
#pragma once

#include "goal/judge.h"

typedef struct Exam Exam;

enum {
    DISTANCE_FAR = INT_MAX - 1, /* past the bound that was given */
    DISTANCE_INVALID = INT_MAX, /* the query does not run */
};

/* For edits of the inquiry's query. NULL if no database can be generated. */
Exam *exam_new(const Target *target, Deadline deadline);
void exam_free(Exam *exam);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Exam, exam_free)

/* 0 if the query is right on every database of the exam. */
int exam_distance(Exam *exam, const char *sql, int bound);

/* Tries many more databases. The first on which the query is wrong joins the exam. */
bool exam_confirm(Exam *exam, const char *sql);

/* Adds a database over another copy of the schema. */
void exam_add(Exam *exam, const Database *other);

/* The schema, with the columns that bear on the goal marked. */
const Schema *exam_schema(const Exam *exam);
