/* A review in each of its formats, made from its JSON. */
#pragma once

#include "app/cli/show.h"
#include "reason/batch/pairs.h"

/* What fails the gate, as a set. */
typedef unsigned ReviewGate;

/* `words` are those of --fail-on, or NULL for the default. */
bool gate_parse(const char *words, ReviewGate *gate, Error *error);

bool gate_stops_finding(ReviewGate gate, const json_t *finding);

/* For its change, or for not having been checked. */
bool gate_stops_change(ReviewGate gate, const json_t *statement);

bool gate_stops(ReviewGate gate, const json_t *statement);

typedef struct {
    /* As review_to_json gives them. A finding and a statement may have `shown`, its text for
     * people. */
    const json_t *statements;
    ReviewGate gate;
    const char *base; /* NULL if there is none */
    Shard shard;
} ReviewReport;

/* `format` is one of REVIEW_FORMATS. */
#define REVIEW_FORMATS "text|markdown|json|junit|sarif|github"
void review_report_write(const Screen *screen, const char *format, const ReviewReport *report);

/* For this folder's files: remarks.c */

/* One thing to tell of a statement: a finding, a change, or that it was not checked. */
typedef struct {
    const json_t *statement;
    const json_t *finding; /* NULL for the others */
    const char *rule;      /* an id, or a word of --fail-on */
    const char *level;     /* error, warning or note */
    const char *message;   /* a sentence or two */
    const char *details;   /* what backs it, as lines; may be empty */
    const char *file;
    int line;
    bool fails;
} Remark;

typedef LIST(Remark) Remarks;

Remarks remarks_on(Arena *arena, const ReviewReport *report, const json_t *statement);
Remarks remarks_on_all(Arena *arena, const ReviewReport *report);

json_t *report_count(const ReviewReport *report);
const char *report_summary(Arena *arena, const ReviewReport *report);

/* for_tools.c */

void review_write_json(const Screen *screen, const ReviewReport *report);
void review_write_junit(const Screen *screen, const ReviewReport *report);
void review_write_sarif(const Screen *screen, const ReviewReport *report);
void review_write_github(const Screen *screen, const ReviewReport *report);
