/* A small, self-contained piece of a test, and how a proposal becomes one. */
#pragma once

#include "lab/lab.h"
#include "report/formats.h"

typedef struct {
    TextList statements;  /* set-up, the point and clean-up; backslash commands too */
    const char *settings; /* see lab_use_settings */
    IntList goals;        /* all that it reaches */
    CaseOrigin origin;
    const char *source;
} Case;

typedef LIST(Case) CaseList;

/* SQL statements, without the backslash commands. */
int case_size(const Case *test_case);

/* The origin that case_origin_name calls so. False if there is none. */
bool case_origin_named(const char *name, CaseOrigin *origin);

/* A copy that owns all its parts. */
Case case_keep(Arena *arena, const Case *test_case);

/* The fewest and shortest statements that still reach the goals, as far as a bounded search finds.
 */
TextList case_shrink(Arena *arena, Lab *lab, TextList statements, IntList goals);

/* Drops statements, within so many trials, while the rest come as near to the goal. */
TextList case_trim(Arena *arena, Lab *lab, TextList statements, int goal, Distance distance,
                   Pace pace, int effort);

/*
 * Makes the output the same on every run and adds the clean-up, under the lab's settings. False if
 * that cannot be done while the goals are reached. It leaves the origin and the source to the
 * caller.
 */
bool case_finish(Arena *arena, Lab *lab, TextList statements, IntList goals, Case *finished);

/* A copy of the list in which `count` items from `start` give way to `others`. */
TextList statements_replace(Arena *arena, TextList statements, int start, int count,
                            TextList others);

/* The same, with the statements of a script. */
TextList statements_splice(Arena *arena, TextList statements, int start, int count,
                           const char *script);

/* The same, for one item and one other. */
TextList statements_with(Arena *arena, TextList statements, int index, const char *other);
