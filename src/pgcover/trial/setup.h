/* What all runners of a run share. */
#pragma once

#include "pgcover/cluster/cluster.h"
#include "pgcover/psql/screen.h"
#include "pgcover/trial/goal.h"

/* Another build, on which a case should do something else: one without a change, or a mutant. */
typedef struct {
    const char *name;   /* the same in every run */
    const Build *build; /* NULL while there is none */
    int change;
    IntList goals; /* a case that differs will reach one of them, if there are any */
    double weight; /* its share of the search, where 1 is usual; 0 for none */
} BuildComparison;

typedef LIST(BuildComparison) ComparisonList;

typedef struct {
    const Build *build;
    GoalList goals;
    PsqlScreenMode screen;
    const atomic_bool *cancelled;

    /* Hears of SQL that crashed or hung a server, on the runner's thread. May be NULL. */
    void (*on_incident)(void *context, ClusterOutcome outcome, const char *sql, const char *detail);
    void *context;

    bool plain; /* no case may need settings */
    ComparisonList comparisons;
} TrialSetup;

bool setup_cancelled(const TrialSetup *setup);

/* Such as "Reaches f at a.c:120,124; g at b.c:7.", with `gap` after each semicolon. */
const char *goals_describe(Arena *arena, const TrialSetup *setup, IntList goals, const char *gap);

/* Those of the goals whose lines ran. */
IntList goals_reached(Arena *arena, const TrialSetup *setup, Coverage *coverage, IntList goals);
