/* What is known of the missed goals beforehand: the code around them, and SQL that comes near. */
#pragma once

#include "pgcover/harness/harness.h"

typedef struct {
    Distance plain;      /* the nearest that one connection has come */
    TextList names;      /* in the code that leads up to it, and in the macros used there */
    TextList conditions; /* the names in its guards */
    TextList words;      /* see stems_of: of its path, its function and that one's callers */
} GoalFacts;

typedef struct {
    TextList statements;
    const char *source;
    IntList aims;    /* the goals for which it was chosen */
    bool writes_wal; /* that they read; else it comes near them itself */
} Workload;

typedef struct {
    const HarnessRequest *request;
    IntList goals;            /* those that the store misses */
    GoalFacts *facts;         /* for each goal of the setup */
    LIST(Workload) workloads; /* the nearest first */
    TextList general;         /* a workload with a little of everything */
} MissedGoals;

MissedGoals *missed_goals_new(Arena *arena, const HarnessRequest *request, IntList goals);

/* The words of prose, paths and names in C, in lower case and cut to a few letters. Each once. */
TextList stems_of(Arena *arena, const char *text);
