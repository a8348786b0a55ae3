/*
 * A query clause by clause: the rows after each step, and the step at which a row is lost.
 * Every count and sample comes from running a part of the query in the sandbox.
 */
#pragma once

#include "diagnose/dataset/run.h"

typedef struct {
    DataSet *data; /* if it has no rows, a small database is generated from its schema */
    const Source *query;
    const char *why_not; /* a condition that picks the rows to follow, as name = 'Ann'; or NULL */
    int sample_rows;     /* of each step; 0 is 5 */
    Deadline deadline;
    int mebibytes; /* as in RunLimits */
    uint64_t seed;
} TraceSetup;

typedef enum {
    TRACE_WITH, /* a common table expression, as a whole */
    TRACE_FROM,
    TRACE_JOIN,
    TRACE_WHERE,
    TRACE_GROUP_BY,
    TRACE_HAVING,
    TRACE_SELECT,
    TRACE_DISTINCT,
    TRACE_SET, /* UNION, INTERSECT or EXCEPT */
    TRACE_ORDER_BY,
    TRACE_LIMIT,
} TraceClause;

/* What a join did with the rows on its left. A count is -1 if it is not known. */
typedef struct {
    int64_t unmatched;    /* rows with no partner */
    int64_t multiplied;   /* rows with several */
    int64_t most_matches; /* of one row */
} FanOut;

typedef struct {
    TraceClause clause;
    Span span;        /* in the query */
    const char *text; /* the clause on one line */
    int branch;       /* which SELECT of a compound, from 1; 0 outside them */
    int64_t rows;     /* after the step; -1 if it could not be run */
    Result sample;
    const FanOut *fan_out; /* of a join; else NULL */
    const char *note;      /* a sentence on what the step did or why it could not run; or NULL */
} TraceStep;

typedef enum {
    WHY_NOT_LOST,    /* at `step` */
    WHY_NOT_ABSENT,  /* the tables hold no such row */
    WHY_NOT_PRESENT, /* such a row does reach the result */
    WHY_NOT_UNKNOWN,
} WhyNotVerdict;

typedef struct {
    const char *condition;
    WhyNotVerdict verdict;
    const char *message; /* the answer, in a sentence or two */
    int step;            /* an index into the trace's steps, or -1 */
    Span span;           /* the condition or clause at fault; empty if there is none */
    Result sample;       /* such rows as last seen, with the values that the condition saw */
    /* If they are present, the first join that makes more rows of them; else empty and NULL. */
    Span repeated_at;
    const char *repetition; /* as a sentence */
} WhyNot;

typedef struct {
    const Source *query;
    const char *inserts; /* the generated database; NULL on the user's own rows */
    LIST(TraceStep) steps;
    const WhyNot *why_not; /* NULL unless asked */
} Trace;

/*
 * The answer lives in `arena`. False if the query or the condition is not valid. A step that meets
 * a limit does not fail the trace: it has a note.
 */
bool trace_run(Arena *arena, const TraceSetup *setup, Trace *trace, Error *error);

/*
 * For a query with an empty result on the user's rows: where the last rows are lost, or the table
 * that has none. It lists no steps. NULL if that is not found out.
 */
const WhyNot *trace_why_empty(Arena *arena, const TraceSetup *setup);

/* Such as "GROUP BY". */
const char *trace_clause_name(TraceClause clause);

/*
 * {"inserts": text or null, "steps": [{"clause", "start", "end", "text", "branch", "rows": count
 *  or null, "sample": {"columns", "rows"}, "fan_out"?: {"unmatched", "multiplied", "most_matches"},
 *  "note"?}], "why_not"?: {"condition", "verdict": "lost", "absent", "present" or "unknown",
 *  "message", "step": index or null, "start", "end", "sample", "repetition"?}}
 */
json_t *trace_to_json(const Trace *trace);
