/* Whether an engine answers one query as the reference evaluator does. */
#pragma once

#include "reason/check/defect.h"
#include "reason/datagen/enumerate.h"

typedef struct {
    const EnumerationScope *scope; /* every database of it; NULL for a suite, then random ones */
    int64_t databases; /* with a number, only so many random ones, and fewer if they are costly */
    double patience;   /* the seconds after which the engine counts as hung; 0 for 5 */
    bool shows_progress;
} CheckOptions;

typedef enum { CHECK_OK, CHECK_WRONG, CHECK_UNKNOWN } CheckVerdict;

/* Each database counts once. */
typedef struct {
    int64_t compared;
    int64_t undecided; /* the result is open, an error, or not sure */
    int64_t rejected;  /* by the engine */
} CheckCounts;

typedef struct {
    CheckVerdict verdict;
    const char *reason; /* why it is unknown */
    const char *engine; /* its version */
    CheckCounts counts;
    bool exhaustive; /* it took every database of the scope or the suite */
    Defect *finding;
    TextList warnings;
} Check;

/*
 * The setup has one query and an engine, whose tables are replaced. Shrinking a fault may go on for
 * a while after the deadline. The check lives in `arena`. False on bad input or a lost connection.
 */
bool check_run(Arena *arena, const Setup *setup, const CheckOptions *options, Check *check,
               Error *error);

/* The same for the cases of a stored suite, whose schema and query replace those of `setup`. */
bool check_suite(Arena *arena, const Setup *setup, const Source *suite, Check *check, Error *error);

json_t *check_to_json(const Check *check);
