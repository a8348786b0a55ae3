/* Server settings that may lead to a goal, and SQL replayed under them. */
#pragma once

#include "pgcover/harness/missed_goals.h"

/* Lines of postgresql.conf that are tried together. */
typedef struct {
    TextList lines;
    IntList aims; /* the goals whose code reads the setting; none if it is tried for all */
} Tuning;

typedef struct {
    LIST(Tuning) tunings; /* those with aims first */
    TextList refused;     /* lines that the server calls invalid */
} Tunings;

/* Asks a server for the settings that a session cannot change. */
bool tunings_find(Arena *arena, const MissedGoals *missed, Tunings *tunings, Error *error);

/* Offers the store what the workloads reach under the tunings, each with the fewest settings. */
bool tunings_replay(const MissedGoals *missed, const Tunings *tunings, Deadline deadline,
                    Error *error);
