/* The outcome of `cover` as plain data, and the files that present it. */
#pragma once

#include "pgcover/patch/context.h"

enum { REPORT_VERSION = 1 };

typedef enum {
    STATUS_MISSED,
    STATUS_STARTUP, /* initdb, start-up or shutdown executes it, so no test has the credit */
    STATUS_REACHED,
} TargetStatus;

typedef enum { NOT_KNOWN, KNOWN_NO, KNOWN_YES } Known;

/* What became of a target. It is read only for those that are executable. */
typedef struct {
    TargetStatus status;
    int test; /* with STATUS_REACHED: indexes into the change's tests and that test's cases */
    int test_case;
    Known in_suite;              /* whether the existing tests already execute it */
    const CodeGuard *last_guard; /* if missed: the last of its guards that ran; NULL if none did */
    bool function_entered;       /* if missed: whether anything ran its function */
} TargetOutcome;

enum { MOST_BRANCHES = 64 }; /* of one line */

/* The ways on from the decisions of a line. Each set has a bit for each. */
typedef struct {
    int count;
    uint64_t taken; /* by a test, or by start-up */
    uint64_t in_suite;
} BranchOutcomes;

typedef enum {
    DIFFERENCE_NONE,
    DIFFERENCE_ROWS,
    DIFFERENCE_PLAN,
    DIFFERENCE_TEXT, /* what the server deparses */
    DIFFERENCE_ERROR,
    DIFFERENCE_CRASH, /* of the other build */
    DIFFERENCE_ASSERTION,
} DifferenceKind;

/* The first statement of a case that does something else without a change, and both outputs. */
typedef struct {
    DifferenceKind kind;
    const char *statement;
    const char *with;
    const char *without;
    int index; /* of the statement, within the case */
} Difference;

typedef enum { ORIGIN_MINED, ORIGIN_TEMPLATE, ORIGIN_SEARCH, ORIGIN_MODEL, ORIGIN_USER } CaseOrigin;

typedef struct {
    const char *text; /* its SQL, or the text of the spec or script */
    int statements;
    CaseOrigin origin;
    const char *source; /* mined from which file and line, which template or round; may be NULL */
    Difference difference;
    const char *placed_in; /* the file to which tests.patch adds it; may be NULL */
} ReportCase;

typedef enum { TEST_SQL, TEST_SETTINGS, TEST_ISOLATION, TEST_TAP } TestKind;

typedef struct {
    TestKind kind;
    const char *path;     /* within the output folder, such as "sql/x.sql" */
    const char *settings; /* the lines of postgresql.conf that it needs; may be NULL */
    Known fails_on_base;  /* yes: it notices the change, so it is a real regression test */
    LIST(ReportCase) cases;
} ReportTest;

/* A small wrong edit of a changed line. */
typedef struct {
    const char *file;
    int line;
    const char *edit; /* in words */
    bool noticed;     /* by a case of the change's tests */
} ReportMutant;

typedef struct {
    const Change *change;
    const ChangeContext *context; /* may be NULL */
    TargetOutcome *outcomes;      /* one for each of the change's targets */
    LIST(ReportTest) tests;
    BranchOutcomes *branches; /* one for each target; may be NULL */
    bool compared;            /* there is a build without it */
    const char *base_output;  /* what an attempt printed there; may be NULL */
    LIST(ReportMutant) mutants;
} ReportChange;

/* SQL that crashed or hung the server. */
typedef struct {
    enum { INCIDENT_CRASH, INCIDENT_HANG } kind;
    const char *sql;
    const char *detail; /* such as the server's last message; may be NULL */
    const char *path;   /* where it is saved, within the output folder; may be NULL */
    Known on_base;      /* whether it does so without each change too */
} ReportFinding;

typedef struct {
    int round;
    const char *model;
    int calls;
    int failed_calls;
    int64_t prompt_tokens;
    int64_t reply_tokens;
    int cases_proposed;
    int cases_kept;
    int reached; /* targets reached in all, after it */
} ReportRound;

typedef struct {
    const char *phase; /* such as "build", "mining", "search" */
    double seconds;
} ReportTiming;

typedef struct {
    const char *source;  /* the user's tree: lcov's paths start with it */
    const char *version; /* PostgreSQL's, such as "13.23"; may be NULL */
    const char *corpus;  /* may be NULL */
    const char *base;    /* may be NULL */
    Tree *tree;          /* the patched source, for the lines around targets; may be NULL */
    LIST(ReportChange) changes;
    LIST(ReportFinding) findings;
    LIST(ReportRound) rounds;
    LIST(ReportTiming) timings;
    TextList warnings;
    const char *patch; /* the file in the output folder that adds the cases to the tree; or NULL */

    /* An extension's folder, and the one in the tree that stands for it. Both may be NULL. */
    const char *extension;
    const char *extension_in_tree;
} CoverReport;

typedef struct {
    int targets;
    int classes[TARGET_EXECUTABLE + 1]; /* by TargetClass */
    int statuses[STATUS_REACHED + 1];   /* of the executable ones, by TargetStatus */
    int executed;                       /* those that are not missed */
    int beyond_suite;                   /* reached, and known to be missed by the existing tests */
    int functions;                      /* that hold an executable target */
    int functions_reached;              /* that hold one that is not missed */
    int tests;
    int tests_failing_on_base;
    int cases;
    int statements;
    int branches;
    int branches_taken;
    int branches_in_suite;
    int lines_in_suite;
    int changes_compared;
    int changes_shown; /* that have a test which fails without them */
    int mutants;
    int mutants_noticed;
} CoverTotals;

CoverTotals cover_totals_of_change(const ReportChange *change);
CoverTotals cover_totals(const CoverReport *report);

/* The contents of report.json. A new reference. */
json_t *cover_report_to_json(const CoverReport *report);

/* The JSON forms of its parts. New references. */
json_t *known_to_json(Known known);
json_t *difference_to_json(const Difference *difference);

/* Writes report.json, coverage.info and report.html into a folder that exists, each atomically. */
bool cover_report_write(const CoverReport *report, const char *folder, Error *error);

/* Such as "2 of 3 changes have a test that fails without them". */
const char *differences_headline(Arena *arena, const CoverReport *report);

/* "Without the change", or "On the base" if that lacks other changes too. */
const char *base_in_words(const CoverReport *report);

/* What follows the mention of a finding: whether the base has it too. May be "". */
const char *finding_remark(const ReportFinding *finding);

/* What the other build does, such as "the plan differs". */
const char *difference_in_words(const Difference *difference);

/* The first of a change's cases that differs without it; NULL if none does. `test` gets its test.
 */
const ReportCase *change_difference(const ReportChange *change, const ReportTest **test);

/* Where a file of the tree is for the user, which for an extension's is in its own folder. */
const char *report_path(Arena *arena, const CoverReport *report, const char *file);

/* In words, how near anything came to a target that was missed. */
const char *miss_describe(Arena *arena, const TargetOutcome *outcome);
