/*
 * A statement on a data set, within limits on time, memory and rows. A write is taken back.
 *
 * It runs on the dialect's engine. Where that is a server and there can be none, the reference
 * evaluator runs modelled SQL on up to a few thousand rows; past that the status is
 * RUN_UNSUPPORTED.
 */
#pragma once

#include "diagnose/dataset/data.h"

typedef enum {
    RUN_DONE,
    RUN_CUT_SHORT, /* the result has only the first rows */
    RUN_REJECTED,  /* it is not valid SQL over this schema */
    RUN_FAILED,    /* it raised an error while it ran */
    RUN_FORBIDDEN, /* it is of a kind that may not run, or there is more than one query */
    RUN_TIMED_OUT,
    RUN_CANCELLED,
    RUN_OUT_OF_MEMORY, /* also for one value that is too large */
    RUN_UNSUPPORTED,   /* it may be right, but cannot be run here */
} RunStatus;

/* More rows than anyone reads, and memory that a few jobs can take at once. */
enum { RUN_USUAL_ROWS = 1000, RUN_USUAL_MEBIBYTES = 512 };

/* All zeroes is no limit on time, and the usual ones on the rest. */
typedef struct {
    Deadline deadline;
    int rows;
    int mebibytes; /* for the engine's work, and again for the result */
    bool count;    /* go on past `rows` to count them all and meet any error, as far as the limits
                      allow */
    bool writes;   /* it may be a write, or a script of them; the result then has its changes */
} RunLimits;

typedef struct {
    RunStatus status;
    Result result;       /* has rows only with RUN_DONE and RUN_CUT_SHORT */
    const char *message; /* NULL with RUN_DONE; the engine's own if rejected or failed */
    const char *code;    /* such as "SQLITE_ERROR", or a server's SQLSTATE; or NULL */
    int offset;          /* the byte of the SQL that is blamed, or -1 */
    double seconds;
    const char *engine; /* such as "SQLite 3.40.1" */
    int64_t total; /* with a result: how many rows it has uncut, or -1 if they were not counted */
    const Error *error; /* with no result: the message and the offset with a code, and no source */
    bool is_withheld;   /* it is unsupported only because the account may not do it */
} Run;

/* Copies the error of a run that has no result, unless `error` is set. Returns false. */
bool run_to_error(const Run *run, Error *error);

/* The answer lives in `arena`. Comments and semicolons may surround the statement. */
Run data_run(DataSet *data, Arena *arena, const char *sql, RunLimits limits);

/* Only checks a query or a write. With RUN_DONE, the result has the columns and no rows. */
Run data_prepare(DataSet *data, Arena *arena, const char *sql);

static inline bool run_has_result(const Run *run) {
    return run->status == RUN_DONE || run->status == RUN_CUT_SHORT;
}

/*
 * {"status", "engine", "elapsed_ms"}; with a result, "columns", "rows" and "cut_short"; and where
 * they are known, "message", "code", "offset", and "kind" (syntax, name, constraint or other).
 * Values are as in data_result_to_json. A write has "changes": [{"table", "removed", "added"}],
 * each with its first "rows" and their "total".
 */
json_t *run_to_json(const Run *run);

/*
 * As result_to_json, but safe for a reader whose numbers are doubles: an integer beyond 2^53 is
 * {"integer": "digits"}. NULL is null, and a blob {"blob": "hex digits"}.
 */
json_t *data_result_to_json(const Result *result);
