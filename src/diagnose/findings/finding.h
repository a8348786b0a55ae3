/* One thing that is, or may be, wrong with a query: the card that users see. */
#pragma once

#include "base/error.h"
#include "diagnose/knowledge/knowledge.h"
#include "sql/value/result.h"

typedef enum {
    SEVERITY_ERROR,   /* the query does not run, or misses the goal that was given */
    SEVERITY_WARNING, /* it runs, but is wrong whatever the goal */
    SEVERITY_HINT,    /* it depends on what was meant, so the message is a question */
} Severity;

typedef enum {
    GROUND_NONE,      /* no rows are shown */
    GROUND_USER_DATA, /* the results come from the user's own rows */
    GROUND_GENERATED, /* from the small database in `tables` */
} Ground;

/* Rows to show, which may be only the first of many. All zeroes is no excerpt. */
typedef struct {
    const char *title; /* "Your query returns", "Missing rows", or a table's name */
    Result result;
    int64_t total;      /* how many rows there are in all; 0 stands for those in `result` */
    const bool *marked; /* for each row, whether to point it out; may be NULL */
    bool is_over;       /* there are more than `total`, which could not be counted */
    bool is_change;     /* of a write: the first column says how, and `1 -> 2` is an update */
} Excerpt;

typedef LIST(Excerpt) ExcerptList;

/* The rows of an excerpt that evidence keeps. */
enum { EXCERPT_ROWS = 12 };

typedef struct {
    Ground ground;
    const char *summary; /* a sentence: the engine's message, or what the rows show; may be NULL */
    ExcerptList tables;  /* the generated database, or the user's rows that are to blame */
    const char *inserts; /* the generated database as a script, or NULL */
    Excerpt before;      /* what the query returns */
    Excerpt after;       /* what the fix returns, or the goal wants */
    ExcerptList more;    /* anything else, such as the rows missing and extra */
} Evidence;

/* Its texts are whole sentences, with `code` in backquotes, and live in the analysis's arena. */
typedef struct {
    const char *rule; /* the id of an entry of the knowledge base, such as "SQL-025" */
    Severity severity;
    int likelihood;       /* 0 to 100: orders the findings of one severity, the highest first */
    Span span;            /* in the query; as small as still shows the fault */
    const char *fragment; /* the text of the span; analysis_report fills it in */
    const char *message;  /* the problem */
    const char *cause;    /* why that happens; may be NULL */
    Evidence evidence;
    const char *fix;                /* a whole query that has run, or NULL */
    const char *remedy;             /* the fix in words: "Write `IS NULL`."; may be NULL */
    const KnowledgeEntry *citation; /* the entry of `rule`; the diagnosis fills it in */
    TextList limits;                /* what was and what was not verified */
} Finding;

typedef LIST(Finding) FindingList;

/* "error", "warning" or "hint" */
const char *severity_name(Severity severity);

/* The gravest first, then the likeliest. Equals keep their order. */
void findings_sort(FindingList *findings);

/*
 * A copy of at most EXCERPT_ROWS rows. Rows that `other` has no partner for are marked, and are
 * the last to be left out; `other` may be NULL.
 */
Excerpt excerpt_of(Arena *arena, const char *title, const Result *result, const Result *other,
                   Comparison comparison);

/* {"title", "columns", "rows", "total", "marked": [the indexes of rows]}, and "over": true if so */
json_t *excerpt_to_json(const Excerpt *excerpt);
json_t *excerpts_to_json(ExcerptList excerpts);

/*
 * {"rule", "severity", "start", "end", "fragment", "message", "cause", "evidence", "fix", "remedy",
 * "citation", "limits": [text]}. Evidence is {"ground": "none" | "data" | "generated", "summary",
 * "tables": [excerpt], "inserts", "before": excerpt, "after": excerpt, "more": [excerpt]}.
 * Offsets count bytes of UTF-8, and what is absent is null, or an empty list.
 */
json_t *finding_to_json(const Finding *finding);
json_t *findings_to_json(FindingList findings);
