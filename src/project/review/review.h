/* What is wrong with a project's statements, and what a change has done to them. */
#pragma once

#include "diagnose/diagnose.h"
#include "project/layout/project.h"

/* One version of a statement. All zeroes if there is none. */
typedef struct {
    const NamedStatement *statement;
    Package *package;
} Version;

typedef struct {
    Version new;
    Version old;
    bool has_base;
    bool is_unchanged;     /* nor is anything that it is known to read */
    bool may_have_broken;  /* all the same, since some other part of the schema has changed */
    bool has_other_schema; /* as far as it concerns the statement */
    bool has_unseen_edit;  /* in a template that dbt also renders another way */
} ReviewItem;

typedef LIST(ReviewItem) ReviewItems;

/*
 * An item for each statement, in the order of the files, and then for each that has gone. `old` is
 * NULL if there is no base. It reads the schemas that will be needed, so no server is connected
 * after.
 */
bool review_plan(Arena *arena, const Project *project, Packages new, const Packages *old,
                 ReviewItems *items, Error *error);

typedef struct {
    const Project *project;
    const Knowledge *knowledge;
    double seconds; /* for a diagnosis, and again for a comparison */
    uint64_t seed;
    bool lenient;
    const atomic_bool *cancelled;
    Engine *engine; /* on which a difference is replayed; may be NULL */
} ReviewOptions;

typedef struct {
    Finding finding;
    const Source *source; /* that its span lies in, and that its fix is an edit of */
} PlacedFinding;

typedef LIST(PlacedFinding) PlacedFindings;

typedef enum { RUNS, IS_REFUSED, IS_UNCHECKED } Validity;

typedef struct {
    const ReviewItem *item;
    Validity validity;
    PlacedFindings findings; /* with a base, only the new ones */
    int silenced;
    TextList limits; /* what was not checked */

    const char *change; /* NULL with no base */
    const Diff *diff;   /* if the two versions were compared */
    bool is_accepted;   /* a comment silences that change */
    TextList notes;     /* on its parameters and columns */
} StatementReview;

/* Everything lives in `arena`, and so do the engines, until it dies. False if one is lost. */
bool review_statement(Arena *arena, const ReviewOptions *options, const ReviewItem *item,
                      StatementReview *review, Error *error);

/* What is known without any work: for an item that is unchanged or has gone. */
bool review_is_settled(const ReviewItem *item, StatementReview *review);

/* As docs/review.md has it. */
json_t *review_to_json(const StatementReview *review);

/* Moves a finding's JSON from `source` to the user's file, and respells its fix. */
void finding_place_json(json_t *finding, const Dialect *dialect, const NamedStatement *statement,
                        const Source *source);
