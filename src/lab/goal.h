/* A line to be executed, and how near a run came to it. */
#pragma once

#include "counters/tally.h"
#include "patch/index.h"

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
    int handicap;         /* what is left to do after the call */
} Approach;

typedef struct {
    const char *file;
    int line;
    SpotList spots;
    LIST(Approach) approaches; /* by rising handicap */
    int group;                 /* goals of one group are worth reaching with one case */
} Goal;

typedef LIST(Goal) GoalList;

Goal goal_new(Arena *arena, const Atlas *atlas, const CodeIndex *index, const char *file, int line);

/* The compiled function that holds its line. */
const Graph *goal_function(const Goal *goal, const Atlas *atlas);

Distance goal_distance(const Goal *goal, const Atlas *atlas, Tally *tally);

/* The distance of a run that entered this block of the approach's routine, and missed the line. */
Distance approach_distance(const Approach *approach, int block);
