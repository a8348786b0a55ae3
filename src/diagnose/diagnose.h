/*
 * What is wrong with a query or a write, why, and how to fix it: the repairs of errors, the rules,
 * and the comparison with a goal, in one answer. Any number of threads may diagnose at once, each
 * with its own arena and data; the deadline's flag cancels one.
 */
#pragma once

#include "diagnose/findings/analysis.h"

typedef struct {
    const Dialect *dialect;
    const Source *schema; /* with `data`, its data_schema, for which NULL stands too */
    const Source *query;
    DataSet *data;              /* the user's rows, or NULL; borrowed */
    const char *goal;           /* in words, or NULL; it only helps to order the hints */
    const Source *reference;    /* a query that is right, or NULL */
    const Source *expected;     /* the right rows on the user's data, as CSV, or NULL */
    bool hints;                 /* withhold the fixes, and all that would give the answer away */
    const Knowledge *knowledge; /* for citations, which point into it; NULL for none */
    Deadline deadline;          /* when it passes, what was found so far is the answer */
    uint64_t seed;
    bool lenient; /* as in Setup */
    bool quick;   /* for checks while the user types: short searches, no solver, and no goal */
    const Catalog *catalog; /* that of `schema`, if the caller has loaded it */
    Throwaways *throwaways; /* for SQL that is not modelled; with NULL, those of `data` */
    bool is_valid;          /* an engine has accepted the query already */
} DiagnoseRequest;

typedef enum {
    STANDING_PROBLEMS,  /* there is an error or a warning */
    STANDING_VERIFIED,  /* it meets the reference or the expected rows */
    STANDING_UNCHECKED, /* at most hints were found, and no goal was checked */
    STANDING_UNDECIDED, /* the checks did not finish, or could not settle the goal */
} Standing;

typedef struct {
    Standing standing;
    const char *summary; /* the verdict as a sentence */
    const char *against; /* with STANDING_VERIFIED: "the reference query, on ..."; else NULL */
    const char *met;     /* the same whatever the standing, if the query or its repair meets it */
    const Source *query;
    FindingList findings; /* the likeliest first; their spans lie in `query` */
    bool runs;
    Excerpt result; /* what the query returns on the user's rows; no title if that is not known */
    const char *emptied; /* if that has no rows, a sentence on where they went; or NULL */
    const char *effect;  /* of a write on those rows, as a sentence; else NULL */
    ExcerptList changes; /* the rows that it changes there */
    TextList limits;     /* what was not checked */
} Diagnosis;

/* Among the limits, if a goal was given in words alone. */
extern const char GOAL_NOT_CHECKED[];

/* The rule of the hint that says where the rows of an empty result went. */
extern const char EMPTY_RESULT_RULE[];

/* The answer lives in `arena`. False for a bad schema, reference or CSV, never for a bad query. */
bool diagnose_run(Arena *arena, const DiagnoseRequest *request, Diagnosis *diagnosis, Error *error);

/* "problems", "verified", "unchecked" or "undecided" */
const char *standing_name(Standing standing);

/*
 * {"verdict": standing_name, "summary", "against", "runs", "result": excerpt or null, "findings":
 * [finding], "limits": [text]}, with the forms of diagnose/findings/finding.h. A write that ran has
 * "effect" and "changes": [excerpt] too, and a query may have "emptied".
 */
json_t *diagnosis_to_json(const Diagnosis *diagnosis);
