/* The cases of an evaluation: a JSON object a line. docs/eval.md gives the format. */
#pragma once

#include "diagnose/dataset/run.h"

typedef enum {
    CASE_SYNTAX,
    CASE_RUNTIME,
    CASE_WRONG_RESULT,
    CASE_CORRECT,
    CASE_AMBIGUOUS,
    CASE_KIND_COUNT,
} CaseKind;

typedef struct {
    const char *id; /* fit to be a file's name */
    CaseKind kind;
    const char *schema;
    const char *data; /* may be NULL, as may `notes` */
    const char *goal;
    const char *notes;
    const Source *query;
    const char *fixed_sql; /* if the query is faulty; else NULL */
    Span fault;            /* and where */
    const char *digest;    /* of all of the above */
} GradeCase;

typedef LIST(GradeCase) GradeCaseList;

/* "syntax", "runtime", "wrong_result", "correct" or "ambiguous" */
const char *case_kind_name(CaseKind kind);

/* Refuses a case whose SQL does not behave as its kind says, so that none costs a model's time. */
bool cases_read(Arena *arena, const Source *source, GradeCaseList *cases, Error *error);

/* The case's tables and rows. NULL on failure. */
DataSet *case_open_data(Arena *arena, const GradeCase *test, Error *error);

/* With the time that a tool has. */
Run case_run(Arena *arena, DataSet *data, const char *sql);
