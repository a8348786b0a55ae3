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

typedef enum { ORIGIN_MINED, ORIGIN_TEMPLATE, ORIGIN_SEARCH, ORIGIN_MODEL, ORIGIN_USER } CaseOrigin;

typedef struct {
    const char *text; /* its SQL, or the text of the spec or script */
    int statements;
    CaseOrigin origin;
    const char *source; /* mined from which file and line, which template or round; may be NULL */
} ReportCase;

typedef enum { TEST_SQL, TEST_SETTINGS, TEST_ISOLATION, TEST_TAP } TestKind;

typedef struct {
    TestKind kind;
    const char *path;     /* within the output folder, such as "sql/x.sql" */
    const char *settings; /* the lines of postgresql.conf that it needs; may be NULL */
    Known fails_on_base;  /* yes: it notices the change, so it is a real regression test */
    LIST(ReportCase) cases;
} ReportTest;

typedef struct {
    const Change *change;
    const ChangeContext *context; /* may be NULL */
    TargetOutcome *outcomes;      /* one for each of the change's targets */
    LIST(ReportTest) tests;
} ReportChange;

/* SQL that crashed or hung the server. */
typedef struct {
    enum { INCIDENT_CRASH, INCIDENT_HANG } kind;
    const char *sql;
    const char *detail; /* such as the server's last message; may be NULL */
    const char *path;   /* where it is saved, within the output folder; may be NULL */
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
} CoverTotals;

CoverTotals cover_totals_of_change(const ReportChange *change);
CoverTotals cover_totals(const CoverReport *report);

/* The contents of report.json. A new reference. */
json_t *cover_report_to_json(const CoverReport *report);

/* Writes report.json, coverage.info and report.html into a folder that exists, each atomically. */
bool cover_report_write(const CoverReport *report, const char *folder, Error *error);

/* In words, how near anything came to a target that was missed. */
const char *miss_describe(Arena *arena, const TargetOutcome *outcome);
