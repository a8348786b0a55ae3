/* A small, self-contained piece of a test, and how a proposal becomes one. */
#pragma once

#include "pgcover/report/formats.h"
#include "pgcover/trial/difference.h"

typedef struct {
    TextList statements;  /* set-up, the point and clean-up; backslash commands too */
    const char *settings; /* see trial_runner_use_settings */
    IntList goals;        /* all that it reaches */
    CaseOrigin origin;
    const char *source;
    int cleanup;                    /* how many of the last statements only undo the others */
    int failures;                   /* how many raise an error */
    const BuildComparison *differs; /* the one that it was made for; may be NULL */
} SqlCase;

typedef LIST(SqlCase) CaseList;

/* What a case must keep doing while it is made smaller and steadier. */
typedef struct {
    IntList goals;
    const BuildComparison *comparison; /* it must differ there; may be NULL */
    bool without_assertions;           /* in a way that shows on any build */
} CaseAim;

/* `trial` ran the statements in this mode, on this runner. */
bool case_meets_aim(TrialRunner *runner, CaseAim aim, TextList statements, const TrialResult *trial,
                    TrialMode mode);

/* Its statements, less the clean-up. */
TextList case_body(const SqlCase *test_case);

/* SQL statements, without the backslash commands. */
int case_size(const SqlCase *test_case);

/* Whether it reaches a goal of the comparison that not just any case would. */
bool case_enters(const TrialSetup *setup, const SqlCase *test_case,
                 const BuildComparison *comparison);

bool case_needs_extension(const SqlCase *test_case);

/* The origin that case_origin_name calls so. False if there is none. */
bool case_origin_named(const char *name, CaseOrigin *origin);

/* A copy that owns all its parts. */
SqlCase case_keep(Arena *arena, const SqlCase *test_case);

/* The fewest and shortest statements that a bounded search finds to meet the aim still. */
TextList case_shrink(Arena *arena, TrialRunner *runner, TextList statements, CaseAim aim);

/* Drops statements, within so many trials, while the rest come as near to the goal. */
TextList case_trim(Arena *arena, TrialRunner *runner, TextList statements, int goal,
                   Distance distance, TrialMode mode, int effort);

/*
 * Makes the output the same on every run and adds the clean-up, under the runner's settings. False
 * if that cannot be done while the aim is met. It leaves the origin and the source to the
 * caller.
 */
bool case_finish(Arena *arena, TrialRunner *runner, TextList statements, CaseAim aim,
                 SqlCase *finished);

/* A copy of the list in which `count` items from `start` give way to `others`. */
TextList statements_replace(Arena *arena, TextList statements, int start, int count,
                            TextList others);

/* The same, with the statements of a script. */
TextList statements_splice(Arena *arena, TextList statements, int start, int count,
                           const char *script);

/* The same, for one item and one other. */
TextList statements_with(Arena *arena, TextList statements, int index, const char *other);

TextList statements_without(Arena *arena, TextList statements, int start, int count);

bool statements_equal(TextList statements, TextList others);
