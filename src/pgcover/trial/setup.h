/* What all runners of a run share. */
#pragma once

#include "pgcover/cluster/cluster.h"
#include "pgcover/psql/screen.h"
#include "pgcover/trial/goal.h"

typedef struct {
    const Build *build;
    GoalList goals;
    PsqlScreenMode screen;
    const atomic_bool *cancelled;

    /* Hears of SQL that crashed or hung a server, on the runner's thread. May be NULL. */
    void (*on_incident)(void *context, ClusterOutcome outcome, const char *sql, const char *detail);
    void *context;

    bool plain; /* no case may need settings */
} TrialSetup;

bool setup_cancelled(const TrialSetup *setup);

/* Such as "Reaches f at a.c:120,124; g at b.c:7.", with `gap` after each semicolon. */
const char *goals_describe(Arena *arena, const TrialSetup *setup, IntList goals, const char *gap);

/* Those of the goals whose lines ran. */
IntList goals_reached(Arena *arena, const TrialSetup *setup, Coverage *coverage, IntList goals);
