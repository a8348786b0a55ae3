/*
 * The random search for a difference.
 *
 * Few fresh databases get any row through a query with several joins and conditions. So those that
 * do are kept as seeds, and every second try varies a seed rather than drawing anew.
 */
#include "reason/diff/differ.h"

enum {
    STEPS_A_DATABASE = 400, /* what a usual one costs the evaluator */
    MOST_REJECTIONS = 20,   /* by then the engine plainly reads the SQL in another way */
    MOST_SEED_ROWS = 14,    /* larger seeds slow every variation of them */
    MOST_SEED_COPIES = 400, /* each stays in the arena until the job ends */
    SEED_RENEWAL = 16,      /* once the seeds are full, one turn in so many may replace one */
};

static void keep_as_seed(Differ *differ, const Database *database, const Result *left) {
    Arena *arena = differ->workspace->arena;
    if (!differ->on_empty) {
        Result copy = result_copy(arena, left);
        differ->on_empty = arena_copy(arena, &copy, sizeof copy);
    } else if (differ->kept_count < MOST_SEED_COPIES &&
               (differ->kept_count < KEPT_DATABASES || differ->turn % SEED_RENEWAL == 1) &&
               database_size(database) <= MOST_SEED_ROWS &&
               !result_equal(left, differ->on_empty, COMPARE_BAG)) {
        differ->kept[differ->kept_count++ % KEPT_DATABASES] = database_copy(arena, database);
    }
}

static bool next_database(Differ *differ, Database *database) {
    Generator *generator = differ->workspace->generator;
    int turn = differ->turn++;
    if (turn == 0)
        *database = generator_empty(generator, differ->scratch);
    if (differ->kept_count > 0 && turn % 2 == 1)
        return generator_vary(generator, differ->scratch,
                              &differ->kept[turn / 2 % MIN(differ->kept_count, KEPT_DATABASES)],
                              database);
    return turn == 0 || generator_next(generator, differ->scratch, turn / 2, database);
}

bool differ_search(Differ *differ, int databases) {
    Workspace *workspace = differ->workspace;
    int64_t last_step =
        evaluator_steps(workspace->evaluator) + (int64_t)databases * STEPS_A_DATABASE;
    for (int i = 0; i < databases && evaluator_steps(workspace->evaluator) < last_step; i++) {
        if (deadline_passed(workspace->deadline) || differ->rejected >= MOST_REJECTIONS ||
            differ->error->kind != ERROR_NONE)
            return false;
        arena_clear(differ->scratch);
        Database database = {0};
        Result left = {0};
        Likeness likeness = next_database(differ, &database)
                                ? differ_compare_quickly(differ, differ->scratch, &database, &left)
                                : LIKENESS_UNDECIDED;
        if (likeness == LIKENESS_DIFFERENT && differ_adopt(differ, &database))
            return true;
        if (likeness == LIKENESS_OPEN && !differ->open.schema)
            differ->open = database_copy(workspace->arena, &database);
        if (likeness != LIKENESS_UNDECIDED)
            keep_as_seed(differ, &database, &left);
    }
    return false;
}
