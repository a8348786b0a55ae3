/* The concrete search for a difference, and what becomes of a database that shows one. */
#include "eval/script.h"
#include "witness/differ.h"

enum {
    STEPS_A_DATABASE = 400, /* what a usual one costs the evaluator */
    TRIES_FOR_SMALLER = 150,
    MOST_REJECTIONS = 20,
    REPLAY_ORDERS = 24,
};

/* A found difference is worth showing even if the time is up. */
static const double GRACE_SECONDS = 1;

/* One run of SQL that may never end. */
static const double RUN_SECONDS = 0.25;

static bool results_differ(const Differ *differ, const Result *a, const Result *b) {
    return differ->widths_differ ? a->rows.count + b->rows.count > 0
                                 : !result_equal(a, b, differ->comparison);
}

static Deadline with_grace(const Differ *differ) {
    Deadline deadline = differ->workspace->deadline;
    deadline.end += deadline.end ? (int64_t)(GRACE_SECONDS * G_USEC_PER_SEC) : 0;
    return deadline;
}

static void note_loss(Differ *differ, EngineStatus status, const Error *problem) {
    if (status == ENGINE_LOST && differ->error->kind == ERROR_NONE)
        *differ->error = *problem;
}

static bool run_both(Differ *differ, Arena *arena, const Database *database, bool shuffled,
                     Result *results) {
    Workspace *workspace = differ->workspace;
    for (int i = 0; i < MOST_SUBJECTS; i++) {
        const Subject *subject = &workspace->subjects[i];
        Error problem = {0};
        EngineStatus status =
            stage_run(workspace->stage, arena, database,
                      shuffled && !subject->query ? subject->shuffled : subject->sql,
                      deadline_within(with_grace(differ), RUN_SECONDS), &results[i], &problem);
        note_loss(differ, status, &problem);
        if (status != ENGINE_DONE)
            return false;
    }
    return true;
}

static void set_scan_order(Differ *differ, Arena *arena, bool reversed) {
    Statement pragma = {reversed ? "PRAGMA reverse_unordered_selects = ON"
                                 : "PRAGMA reverse_unordered_selects = OFF"};
    engine_run(stage_engine(differ->workspace->stage), pragma, (Deadline){0}, arena, NULL,
               &(Error){0});
}

static void rotate_rows(Database *database) {
    LIST_FOREACH (table, database->schema->used) {
        RowList rows = database_rows(database, *table);
        for (int i = 1; i < rows.count; i++) {
            Value *row = rows.items[i - 1];
            rows.items[i - 1] = rows.items[i];
            rows.items[i] = row;
        }
    }
}

static bool is_settled(Differ *differ, Arena *arena, const Database *database, const Query *query) {
    Outcome outcome = eval_query(differ->workspace->evaluator, arena, database, query);
    return outcome.status != EVAL_DONE || outcome.results.count == 1;
}

/* With no plan to say what is open, a result counts only if no order of rows or scans changes it.
 */
static Likeness compare_on_engine(Differ *differ, Arena *arena, const Database *database,
                                  Result *shown) {
    Workspace *workspace = differ->workspace;
    Database loaded = database_clone(arena, database);
    database_fill_idle(arena, &loaded);
    bool stable = true;
    for (int order = 0; stable && order < REPLAY_ORDERS; order++) {
        Result again[MOST_SUBJECTS] = {0};
        Result *results = order == 0 ? shown : again;
        if (order > 0)
            set_scan_order(differ, arena, order % 2);
        stable = (order % 2 || stage_load(workspace->stage, workspace->evaluator, arena, &loaded,
                                          (Deadline){0}, &(Error){0}) == ENGINE_DONE) &&
                 run_both(differ, arena, &loaded, order > 1, results);
        if (order == 0 && (!stable || !results_differ(differ, &shown[0], &shown[1])))
            return stable ? LIKENESS_SAME : LIKENESS_UNDECIDED;
        for (int i = 0; i < MOST_SUBJECTS; i++)
            stable = stable && result_equal(&results[i], &shown[i], differ->comparison);
        if (order % 2)
            rotate_rows(&loaded);
    }
    set_scan_order(differ, arena, false);
    for (int i = 0; i < MOST_SUBJECTS; i++)
        stable = stable && (!workspace->subjects[i].query ||
                            is_settled(differ, arena, database, workspace->subjects[i].query));
    return stable ? LIKENESS_DIFFERENT : LIKENESS_UNDECIDED;
}

static bool eval_both(Differ *differ, Arena *arena, const Database *database, Outcome *outcomes) {
    for (int i = 0; i < MOST_SUBJECTS; i++) {
        outcomes[i] = eval_query(differ->workspace->evaluator, arena, database,
                                 differ->workspace->subjects[i].query);
        if (outcomes[i].status != EVAL_DONE)
            return false;
    }
    return true;
}

Likeness differ_compare(Differ *differ, Arena *arena, const Database *database, Result *shown) {
    if (!differ->workspace->modelled)
        return compare_on_engine(differ, arena, database, shown);
    Outcome outcomes[MOST_SUBJECTS];
    if (!eval_both(differ, arena, database, outcomes))
        return LIKENESS_UNDECIDED;
    bool may_agree = false;
    bool may_differ = false;
    shown[0] = outcomes[0].results.items[0];
    shown[1] = outcomes[1].results.items[0];
    LIST_FOREACH (left, outcomes[0].results) {
        LIST_FOREACH (right, outcomes[1].results) {
            bool differs = results_differ(differ, left, right);
            if (differs && !may_differ) {
                shown[0] = *left;
                shown[1] = *right;
            }
            may_differ = may_differ || differs;
            may_agree = may_agree || !differs;
            if (may_agree && may_differ)
                return LIKENESS_OPEN;
        }
    }
    return may_agree ? LIKENESS_SAME : LIKENESS_DIFFERENT;
}

/* If one pair of allowed results agrees, the rest need no look. `left` gets a result of the left
 * query. */
static Likeness glance(Differ *differ, Arena *arena, const Database *database, Result *left) {
    Workspace *workspace = differ->workspace;
    Result results[MOST_SUBJECTS] = {0};
    bool had_choice[MOST_SUBJECTS] = {0};
    for (int i = 0; workspace->modelled && i < MOST_SUBJECTS; i++)
        if (eval_first(workspace->evaluator, arena, database, workspace->subjects[i].query,
                       &results[i], &had_choice[i]) != EVAL_DONE)
            return LIKENESS_UNDECIDED;
    Likeness likeness =
        results_differ(differ, &results[0], &results[1]) ? LIKENESS_DIFFERENT : LIKENESS_SAME;
    if (!workspace->modelled ||
        (likeness == LIKENESS_DIFFERENT && (had_choice[0] || had_choice[1])))
        likeness = differ_compare(differ, arena, database, results);
    *left = results[0];
    return likeness;
}

static bool shows_difference(Arena *arena, const Database *database, void *differ) {
    return glance(differ, arena, database, &(Result){0}) == LIKENESS_DIFFERENT;
}

static bool shows_openness(Arena *arena, const Database *database, void *differ) {
    Result shown[MOST_SUBJECTS];
    return differ_compare(differ, arena, database, shown) == LIKENESS_OPEN;
}

static void reject(Differ *differ, const char *why) {
    if (differ->rejected++ == 0)
        differ->rejection = arena_strdup(differ->workspace->arena, why);
}

static void note_disagreement(Differ *differ, const Database *database, int subject,
                              const Result *expected, const Result *actual) {
    Arena *arena = differ->workspace->arena;
    reject(differ, "the engine's result is not the evaluator's");
    if (differ->diff->disagreement)
        return;
    Disagreement found = {.exhibit = workspace_exhibit(differ->workspace, arena, database),
                          .subject = subject,
                          .expected = result_copy(arena, expected),
                          .actual = result_copy(arena, actual)};
    differ->diff->disagreement = arena_copy(arena, &found, sizeof found);
}

/* Replaces the results with the engine's, if it gives ones that the evaluator allows. */
static bool replay(Differ *differ, Arena *arena, const Database *database, Result *results) {
    Workspace *workspace = differ->workspace;
    Deadline deadline =
        deadline_after(deadline_seconds_left(workspace->deadline) + 2 * GRACE_SECONDS, NULL);
    Outcome outcomes[MOST_SUBJECTS];
    if (!eval_both(differ, arena, database, outcomes))
        return false;
    Error problem = {0};
    EngineStatus status =
        stage_load(workspace->stage, workspace->evaluator, arena, database, deadline, &problem);
    for (int i = 0; status == ENGINE_DONE && i < MOST_SUBJECTS; i++) {
        status = stage_run(workspace->stage, arena, database, workspace->subjects[i].sql, deadline,
                           &results[i], &problem);
        if (status == ENGINE_DONE &&
            !outcome_allows(&outcomes[i], &results[i],
                            differ->comparison == COMPARE_LIST ? COMPARE_LIST : COMPARE_BAG)) {
            note_disagreement(differ, database, i, &outcomes[i].results.items[0], &results[i]);
            return false;
        }
    }
    note_loss(differ, status, &problem);
    if (status != ENGINE_DONE)
        reject(differ, problem.message);
    return status == ENGINE_DONE;
}

static bool present(Differ *differ, const Database *database) {
    Workspace *workspace = differ->workspace;
    Diff *diff = differ->diff;
    Exhibit exhibit = workspace_exhibit(workspace, workspace->arena, database);
    Result results[MOST_SUBJECTS] = {0};
    if (differ_compare(differ, workspace->arena, &exhibit.database, results) ==
            LIKENESS_UNDECIDED ||
        (workspace->modelled && workspace->stage &&
         !replay(differ, workspace->arena, &exhibit.database, results)))
        return false;
    diff->verdict = VERDICT_DIFFER;
    diff->exhibit = exhibit;
    memcpy(diff->results, results, sizeof results);
    diff->replayed_on =
        workspace->stage
            ? arena_strdup(workspace->arena, engine_version(stage_engine(workspace->stage)))
            : NULL;
    return true;
}

static Shrinker shrinker_for(Differ *differ, bool (*shows)(Arena *, const Database *, void *)) {
    Workspace *workspace = differ->workspace;
    Deadline deadline = deadline_within(
        with_grace(differ), deadline_seconds_left(with_grace(differ)) - GRACE_SECONDS / 2);
    return (Shrinker){workspace->domains, workspace->evaluator, deadline, shows, differ};
}

/* Removing rows can end far from the smallest database, so fresh and varied ones get a chance. */
static Database seek_smaller(Differ *differ, const Shrinker *shrinker, Arena *arena,
                             Database best) {
    Generator *generator = differ->workspace->generator;
    g_autoptr(Arena) scratch = arena_new();
    for (int i = 0; i < TRIES_FOR_SMALLER && database_size(&best) > 1 &&
                    database_size(&best) < 12 && !deadline_passed(shrinker->deadline);
         i++) {
        Database trial = {0};
        arena_clear(scratch);
        bool drawn = i % 3 == 0
                         ? generator_vary(generator, scratch, &best, &trial)
                         : generator_draw(generator, scratch,
                                          1 + (i % 3 == 2) * (database_height(&best) > 1), &trial);
        if (!drawn || database_size(&trial) > database_size(&best) + 1 ||
            !shows_difference(scratch, &trial, differ))
            continue;
        trial = shrink_rows(shrinker, scratch, &trial);
        if (database_size(&trial) <= database_size(&best))
            best = database_copy(arena, &trial);
    }
    return best;
}

bool differ_adopt(Differ *differ, const Database *database) {
    g_autoptr(Arena) arena = arena_new();
    Shrinker shrinker = shrinker_for(differ, shows_difference);
    Database small =
        seek_smaller(differ, &shrinker, arena, shrink_rows(&shrinker, arena, database));
    Database readable = shrink_values(&shrinker, arena, &small);
    return present(differ, &readable) || present(differ, database);
}

void differ_show_open(Differ *differ) {
    Workspace *workspace = differ->workspace;
    Shrinker shrinker = shrinker_for(differ, shows_openness);
    Database small = shrink_rows(&shrinker, workspace->arena, &differ->open);
    Database readable = shrink_values(&shrinker, workspace->arena, &small);
    differ->diff->exhibit = workspace_exhibit(workspace, workspace->arena, &readable);
    differ_compare(differ, workspace->arena, &differ->diff->exhibit.database,
                   differ->diff->results);
}

/* A database that gets rows through the queries is a good start for others that do. */
static void keep_if_lively(Differ *differ, const Database *database, const Result *left) {
    enum { MOST_COPIES = 400, MOST_ROWS = 14 };
    Arena *arena = differ->workspace->arena;
    if (!differ->on_empty) {
        Result copy = result_copy(arena, left);
        differ->on_empty = arena_copy(arena, &copy, sizeof copy);
    } else if (differ->kept_count < MOST_COPIES &&
               (differ->kept_count < KEPT_DATABASES || differ->turn % 16 == 1) &&
               database_size(database) <= MOST_ROWS &&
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
                                ? glance(differ, differ->scratch, &database, &left)
                                : LIKENESS_UNDECIDED;
        if (likeness == LIKENESS_DIFFERENT && differ_adopt(differ, &database))
            return true;
        if (likeness == LIKENESS_OPEN && !differ->open.schema)
            differ->open = database_copy(workspace->arena, &database);
        if (likeness != LIKENESS_UNDECIDED)
            keep_if_lively(differ, &database, &left);
    }
    return false;
}
