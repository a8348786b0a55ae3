/*
 * One query or write under diagnosis, with all that is known of it, and the means to try a repair.
 * An Analysis serves one thread; any number of them may run at once.
 */
#pragma once

#include "diagnose/dataset/reliance.h"
#include "diagnose/dataset/run.h"
#include "diagnose/findings/finding.h"
#include "diagnose/findings/tidy_edit.h"
#include "diagnose/findings/traits.h"
#include "reason/diff/diff.h"
#include "sql/syntax/lexer.h"

enum { ANALYSIS_ROWS = 5000 }; /* a longer result is compared inside the engine, not fetched */

typedef struct {
    const Dialect *dialect;
    const Source *schema;
    const Source *query;
    DataSet *data;    /* the user's rows, or NULL; borrowed */
    const char *goal; /* in words, or NULL */
    Deadline deadline;
    uint64_t seed;
    bool lenient; /* in comparing with a reference; as in Setup */
    bool quick;   /* for checks while the user types: short searches, and never the solver */
    const Catalog *catalog; /* that of `schema`, or NULL */
    Throwaways *throwaways; /* for SQL that is not modelled; with NULL, those of `data` */
    bool is_valid;          /* an engine has accepted the query already */
} AnalysisSetup;

typedef struct {
    Arena *arena;
    AnalysisSetup setup;
    const Dialect *dialect;
    const Source *source; /* the query */
    Schema *schema;       /* of all its tables, only those that the query reads are closed */
    DataSet *sandbox;     /* the user's data, or else every table and view with no rows */
    bool has_rows;        /* the user gave some */
    bool owns_sandbox;

    TokenList tokens;           /* as far as they can be read; the last is TOKEN_END */
    const AstStatement *syntax; /* NULL if it does not parse */
    const Query *query;         /* NULL if it has no plan */
    Error problem;              /* why there is no syntax or no plan, with the place */

    bool writes;

    /*
     * It ran on the user's rows. With none, or with parameters, the binder or an engine accepts it.
     * What could not be tried counts as running too.
     */
    bool runs;
    const char *untried; /* why it could not be; else NULL */
    bool is_slow;        /* for it met a limit on the user's rows */
    Error
        refusal; /* if it does not: the engine's own message, with span.start the byte it blames or
                    -1; or a copy of `problem`. A limit of time, rows or memory is ERROR_SYSTEM. */
    const Result *result; /* on the user's rows; NULL if there are none or it does not run */
    bool cut_short;       /* `result` has only the first ANALYSIS_ROWS rows */

    int64_t total; /* how many it has uncut; -1 if the rest could not be computed */
    FindingList findings;
} Analysis;

/* Fails for a bad schema, a query past a limit or a system failure, never for a bad query. */
Analysis *analysis_open(Arena *arena, const AnalysisSetup *setup, Error *error);
void analysis_close(Analysis *analysis);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Analysis, analysis_close)

/* The same analysis of another text, such as a repair. Close it before `analysis`. Never NULL. */
Analysis *analysis_reopen(const Analysis *analysis, const char *sql);

/* The exact text of a span of the query. */
const char *analysis_text(const Analysis *analysis, Span span);

/* A span on one line and of a length that suits a message. */
const char *analysis_quote(const Analysis *analysis, Span span);

/* Adds a finding with its fragment filled in. The pointer is good until the next is added. */
Finding *analysis_report(Analysis *analysis, Finding finding);

/* Whether a text runs, in the sense of `runs`. `refusal` is as above, and may be NULL. */
bool analysis_runs(const Analysis *analysis, const char *sql, Error *refusal);

/* Runs a query on the user's rows. False if there are none, if it fails, or if it has too many. */
bool analysis_ask(const Analysis *analysis, const char *sql, Result *result);

/* The same, for a query that only asks whether there is a row. */
bool analysis_has_row(const Analysis *analysis, const char *sql);

/* A share of the time that is left; no limit if there is none. */
Deadline analysis_share(const Analysis *analysis, double share);

/* What can be relied on in comparing two queries, of which `second` may be NULL. */
Reliance analysis_reliance(const Analysis *analysis, Arena *arena, const Source *first,
                           const Source *second);

/* Runs a statement in the sandbox, within a share of the time that is left. */
Run analysis_run(const Analysis *analysis, Arena *arena, const char *sql);

/* A query without the semicolons and comments around it, fit to go in brackets. */
const char *analysis_strip(const Analysis *analysis, const char *sql);

/* How many rows a query has on the user's data; -1 if that cannot be found out. */
int64_t analysis_count(const Analysis *analysis, const char *sql);

typedef enum {
    CONTRAST_FAILS,   /* the other query does not run */
    CONTRAST_SAME,    /* proved, on `extent` */
    CONTRAST_UNKNOWN, /* no difference was found, and there is no proof */
    CONTRAST_OPEN,    /* they differ only where SQL leaves the result to the engine */
    CONTRAST_DIFFERS,
} ContrastKind;

typedef enum {
    EFFORT_DATA,   /* the user's rows alone */
    EFFORT_SEARCH, /* then random databases, for some milliseconds */
    EFFORT_PROOF,  /* then the solver, which takes tens of milliseconds to load; not if `quick` */
} Effort;

typedef struct {
    Comparison comparison;
    Effort effort;
    double seconds;  /* for the solver; 0 for one second, or more with no deadline */
    bool skip_data;  /* go straight to generated databases */
    const char *sql; /* stands in for the analysis's query; may be NULL */
} ContrastOptions;

typedef struct {
    ContrastKind kind;
    Evidence evidence; /* if they differ or are open: `before` is the query, `after` the other */
    const char *extent;
    bool unfinished; /* a limit stopped the comparison on the user's rows */
    TextList limits; /* sentences for a finding: what ran where, and what a proof assumes */
} Contrast;

/* Can the query and `other` differ? The user's rows show it if they can, else a small database. */
Contrast analysis_contrast(const Analysis *analysis, const char *other, ContrastOptions options);

/*
 * Fills the evidence's `before`, `after` and `more` with what two writes do. The titles have a %s
 * for the name of a table.
 */
void analysis_show_writes(const Analysis *analysis, const char *const titles[2],
                          const Result *before, const Result *after, Evidence *evidence);

/* The tables of a generated database that have rows or are read, with the columns that matter. */
ExcerptList excerpts_of_database(Arena *arena, const Database *database);

/* COMPARE_LIST if the query's outermost level has an ORDER BY, else COMPARE_BAG. */
Comparison analysis_comparison(const Analysis *analysis);
