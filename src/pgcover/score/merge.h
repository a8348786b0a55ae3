/* A submission as the one script that psql runs. */
#pragma once

#include "pgcover/psql/screen.h"
#include "pgcover/score/submission.h"

/* What the data set's evaluator runs first. */
#define SCORE_PRELUDE                 \
    "SET statement_timeout = 5000;\n" \
    "SET lock_timeout = 1000;\n"      \
    "SET idle_in_transaction_session_timeout = 5000;\n"

typedef struct {
    const SubmittedCase *submitted;
    int line; /* in the case */
    const char *reason;
    const char *statement; /* its start, on one line */
} RefusedStatement;

typedef struct {
    const char *script; /* with a comment in place of each statement that was refused */
    LIST(RefusedStatement) refused;
} MergedScript;

/* The cases are joined before they are cut into statements, as the evaluator does: so one that
 * lacks its last semicolon runs into the next. */
MergedScript score_merge(Arena *arena, const Submission *submission, PsqlScreenMode mode);

/* An array of {"id", "case", "line", "reason", "statement"}. A new reference. */
json_t *score_refusals_to_json(const MergedScript *merged);
