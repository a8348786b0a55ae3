#include "lab/shelf.h"

/* A goal whose proposals keep failing to become cases is reached by chance, or leaves a mess. */
enum { MOST_REJECTIONS = 8 };

typedef struct {
    bool reached;
    int rejections;
    NearMiss nearest;
} Standing;

struct Shelf {
    const Brief *brief;
    void (*added)(void *context, const Case *test_case);
    void *context;
    Arena *arena;
    CaseList cases;
    Standing *standings;
    GMutex lock;
};

#define HOLD(shelf) g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&(shelf)->lock)

Shelf *shelf_new(const Brief *brief, void (*added)(void *context, const Case *test_case),
                 void *context) {
    Arena *arena = arena_new();
    Shelf *shelf = ARENA_NEW(arena, Shelf);
    *shelf = (Shelf){brief, added, context, arena,
                     .standings = ARENA_ARRAY(arena, Standing, brief->goals.count)};
    for (int goal = 0; goal < brief->goals.count; goal++)
        shelf->standings[goal].nearest.distance = FAR;
    return shelf;
}

void shelf_free(Shelf *shelf) {
    if (shelf)
        arena_free(shelf->arena);
}

void shelf_put(Shelf *shelf, const Case *test_case) {
    HOLD(shelf);
    LIST_PUSH(shelf->arena, &shelf->cases, case_keep(shelf->arena, test_case));
    LIST_FOREACH (goal, test_case->goals)
        shelf->standings[*goal].reached = true;
    if (shelf->added)
        shelf->added(shelf->context, test_case);
}

IntList shelf_adopt(Arena *arena, Shelf *shelf, Lab *lab, const Proposal *proposal, IntList goals) {
    Case finished = {0};
    if (!case_finish(arena, lab, case_shrink(arena, lab, proposal->statements, goals), goals,
                     &finished))
        return (IntList){0};
    finished.origin = proposal->origin;
    finished.source = proposal->source;
    shelf_put(shelf, &finished);
    return finished.goals;
}

void shelf_note_misses(Shelf *shelf, const Lab *lab, const Proposal *proposal) {
    HOLD(shelf);
    Case kept = {0};
    for (int goal = 0; goal < shelf->brief->goals.count; goal++) {
        Standing *standing = &shelf->standings[goal];
        Distance distance = MAX(proposal->trial->distances[goal], 1);
        if (standing->reached || distance >= standing->nearest.distance)
            continue;
        if (kept.statements.count == 0)
            kept = case_keep(shelf->arena, &(Case){proposal->statements, lab_settings(lab),
                                                   .source = proposal->source});
        standing->nearest = (NearMiss){distance, kept.statements, kept.settings, kept.source};
    }
}

/* Those of the goal's group that the trial is the first to reach, from that goal on. */
static IntList gains_from(Arena *arena, Shelf *shelf, const Trial *trial, int first) {
    HOLD(shelf);
    const GoalList *goals = &shelf->brief->goals;
    IntList gains = {0};
    for (int goal = first; goal < goals->count && (goal == first || gains.count > 0); goal++)
        if (trial->distances[goal] == 0 && goals->items[goal].group == goals->items[first].group &&
            !shelf->standings[goal].reached && shelf->standings[goal].rejections < MOST_REJECTIONS)
            LIST_PUSH(arena, &gains, goal);
    return gains;
}

int shelf_offer(Shelf *shelf, Lab *lab, const Proposal *proposal) {
    g_autoptr(Arena) arena = arena_new();
    shelf_note_misses(shelf, lab, proposal);
    int gained = 0;
    IntList rejected = {0};
    for (int goal = 0; goal < shelf->brief->goals.count; goal++) {
        if (proposal->trial->distances[goal] != 0 || int_list_has(rejected, goal))
            continue;
        IntList gains = gains_from(arena, shelf, proposal->trial, goal);
        if (gains.count > 0 && shelf_adopt(arena, shelf, lab, proposal, gains).count > 0)
            gained += gains.count;
        else
            LIST_APPEND(arena, &rejected, gains);
    }
    HOLD(shelf);
    LIST_FOREACH (goal, rejected)
        shelf->standings[*goal].rejections++;
    return gained;
}

bool shelf_reaches(Shelf *shelf, int goal) {
    HOLD(shelf);
    return shelf->standings[goal].reached;
}

IntList shelf_missed(Arena *arena, Shelf *shelf) {
    HOLD(shelf);
    IntList missed = {0};
    for (int goal = 0; goal < shelf->brief->goals.count; goal++)
        if (!shelf->standings[goal].reached)
            LIST_PUSH(arena, &missed, goal);
    return missed;
}

CaseList shelf_cases(Arena *arena, Shelf *shelf) {
    HOLD(shelf);
    CaseList cases = shelf->cases;
    LIST_KEEP(arena, &cases);
    return cases;
}

NearMiss shelf_nearest(Shelf *shelf, int goal) {
    HOLD(shelf);
    return shelf->standings[goal].nearest;
}
