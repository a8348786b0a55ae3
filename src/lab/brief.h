/* What all labs of a run share. */
#pragma once

#include "cluster/cluster.h"
#include "lab/goal.h"
#include "psql/screen.h"

typedef struct {
    const Build *build;
    GoalList goals;
    PsqlScreenMode screen;
    const atomic_bool *cancelled;

    /* Hears of SQL that crashed or hung a server, on the lab's thread. May be NULL. */
    void (*on_incident)(void *context, Fate fate, const char *sql, const char *detail);
    void *context;

    bool plain; /* no case may need settings */
} Brief;

bool brief_cancelled(const Brief *brief);

/* Such as "Reaches f at a.c:120,124; g at b.c:7.", with `gap` after each semicolon. */
const char *goals_describe(Arena *arena, const Brief *brief, IntList goals, const char *gap);
