/* A line to be executed or a branch to be taken, and how near a run came to it. */
#pragma once

#include "pgcover/counters/coverage.h"
#include "pgcover/patch/index.h"

/* The fewest decisions that would have had to go another way: 0 if the line ran. */
typedef uint16_t Distance;

enum { FAR = UINT16_MAX };

/* A way in: the line itself, or a call that can lead to it. */
typedef struct {
    const CodeFunction *function; /* may be NULL for the line itself */
    const char *file;
    int line;
    int routine;
    const int *distances; /* from each of the routine's blocks to the line or call */
    int remaining;        /* what is left to do after the call */
} GoalRoute;

typedef enum {
    GOAL_LINE,
    GOAL_BRANCH,
    GOAL_NEIGHBOUR, /* stands for a changed line that is gone or has no counter; no test is owed */
    GOAL_WAYPOINT,  /* is not sought, and only shows that a case passes through a change */
} GoalKind;

typedef struct {
    const char *file;
    int line;
    LineSiteList sites;
    LIST(GoalRoute) routes; /* by rising `remaining` */
    int group;              /* goals of one group are worth reaching with one case */
    GoalKind kind;
    int change;    /* the first that has it */
    bool in_suite; /* the existing tests are known to reach it */
} LineGoal;

typedef LIST(LineGoal) GoalList;

LineGoal goal_new(Arena *arena, const CounterMap *map, const CodeIndex *index, const char *file,
                  int line);

/* The same for some blocks of the line, such as those of a branch. */
LineGoal goal_of_sites(Arena *arena, const CounterMap *map, const CodeIndex *index,
                       const char *file, int line, LineSiteList sites);

/* The compiled function that holds its line. */
const Graph *goal_function(const LineGoal *goal, const CounterMap *map);

Distance goal_distance(const LineGoal *goal, const CounterMap *map, Coverage *coverage);

/* The distance of a run that entered this block of the route's routine, and missed the line. */
Distance route_distance(const GoalRoute *route, int block);
