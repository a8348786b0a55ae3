#include "pgcover/trial/runner.h"

#include "pgcover/trial/cleanup.h"
#include "pgcover/trial/statement.h"

enum {
    HANG_SECONDS = 25, /* far past the statement timeout, so only for one that ignores it */
    STATEMENTS_A_CLUSTER = 30000,    /* with no autovacuum, the catalogs grow slow */
    STATEMENTS_A_TRANSACTION = 2000, /* a guess: savepoints and dead rows pile up */
};

/* Autovacuum's work would be credited to whatever statement ran, and each DROP scans the buffers.
 */
static const char TRIAL_SETTINGS[] = "autovacuum = off\n"
                                     "shared_buffers = 32MB\n"
                                     "statement_timeout = 4s\n"
                                     "lock_timeout = 1s\n"
                                     "temp_file_limit = 256MB\n";

/* A statement of the open transaction. A savepoint with its number lies before it. */
typedef struct {
    char *text;
    Reply reply;
    Distance *distances;
} Step;

typedef struct {
    const TrialSetup *setup;
    void (*work)(TrialRunner *runner, void *context);
    void *context;
    int tasks;
    atomic_int next_task;
    Error error; /* under the lock */
    GMutex lock;
} Pool;

struct TrialRunner {
    const TrialSetup *setup;
    Cluster *cluster;
    Error error;
    char *settings;
    char *digest;   /* of the empty database */
    bool dirty;     /* the cluster must be renewed */
    bool psql_used; /* a backslash command may have changed psql */
    int statements; /* since the cluster was renewed */
    Coverage *coverage;
    Coverage *latest; /* of one statement of a rollback trial */

    GArray *steps;
    int transaction_statements; /* 0 if no transaction is open */

    IntList watched;
    uint8_t *seen; /* for each block */
    Pool *pool;    /* NULL outside run_in_parallel */

    TrialSetup other_setup;
    TrialRunner *other; /* for trial_run_on */
};

static void step_clear(void *pointer) {
    Step *step = pointer;
    g_free(step->text);
    g_free((char *)step->reply.output);
    g_free(step->distances);
}

TrialRunner *trial_runner_new(const TrialSetup *setup) {
    const CounterMap *map = setup->build->map;
    TrialRunner *runner = g_new0(TrialRunner, 1);
    *runner = (TrialRunner){
        .setup = setup,
        .dirty = true,
        .coverage = coverage_new(map),
        .latest = coverage_new(map),
        .steps = g_array_new(false, false, sizeof(Step)),
        .seen = g_new0(uint8_t, map->block_count),
    };
    g_array_set_clear_func(runner->steps, step_clear);
    return runner;
}

void trial_runner_free(TrialRunner *runner) {
    if (!runner)
        return;
    trial_runner_free(runner->other);
    cluster_close(runner->cluster);
    coverage_free(runner->coverage);
    coverage_free(runner->latest);
    g_array_unref(runner->steps);
    g_free(runner->seen);
    g_free(runner->settings);
    g_free(runner->digest);
    g_free(runner);
}

const TrialSetup *trial_runner_setup(const TrialRunner *runner) {
    return runner->setup;
}

const char *trial_runner_settings(const TrialRunner *runner) {
    return runner->settings;
}

Coverage *trial_runner_coverage(TrialRunner *runner) {
    return runner->coverage;
}

bool trial_runner_check(const TrialRunner *runner, Error *error) {
    error_copy(error, &runner->error);
    return runner->error.kind == ERROR_NONE;
}

bool trial_runner_works(const TrialRunner *runner) {
    return runner->error.kind == ERROR_NONE && !setup_cancelled(runner->setup);
}

void trial_runner_use_settings(TrialRunner *runner, const char *settings) {
    if (g_strcmp0(settings, runner->settings) == 0)
        return;
    g_free(runner->settings);
    runner->settings = g_strdup(settings);
    runner->dirty = true;
}

void trial_runner_start_afresh(TrialRunner *runner) {
    runner->dirty |= runner->statements > 0;
    if (runner->other)
        trial_runner_start_afresh(runner->other);
}

void trial_runner_watch_for_novelty(TrialRunner *runner, IntList routines) {
    runner->watched = routines;
}

bool trial_reaches_all(const TrialResult *trial, IntList goals) {
    return LIST_ALL(goal, goals, trial->distances[*goal] == 0) && trial->ran;
}

bool trial_reaches_any(const TrialResult *trial, IntList goals) {
    return LIST_ANY(goal, goals, trial->distances[*goal] == 0);
}

IntList trial_goals_reached(Arena *arena, const TrialResult *trial, IntList goals) {
    IntList reached = {0};
    LIST_FOREACH (goal, goals)
        if (trial->distances[*goal] == 0)
            LIST_PUSH(arena, &reached, *goal);
    return reached;
}

static void forget_transaction(TrialRunner *runner) {
    g_array_set_size(runner->steps, 0);
    runner->transaction_statements = 0;
}

static bool be_ready(Arena *arena, TrialRunner *runner) {
    if (!runner->dirty && runner->statements < STATEMENTS_A_CLUSTER)
        return true;
    const char *settings = arena_printf(arena, "%s%s", TRIAL_SETTINGS, runner->settings ?: "");
    /* Settings that the server refuses are the case's fault and not the runner's. */
    Error refusal = {0};
    Error *error = runner->settings ? &refusal : &runner->error;
    forget_transaction(runner);
    ClusterOptions options = {settings, .cancelled = runner->setup->cancelled};
    if (!cluster_start_anew(&runner->cluster, runner->setup->build, &options, error)) {
        build_has_room(runner->setup->build, &runner->error);
        return false;
    }
    g_free(runner->digest);
    runner->digest = g_strdup(cleanup_digest(arena, runner->cluster));
    runner->dirty = false;
    runner->statements = 0;
    return true;
}

/* Sends a statement of the runner's own, which counts for nothing. */
static bool arrange(Arena *arena, TrialRunner *runner, const char *text) {
    Reply reply = cluster_send(arena, runner->cluster, text, HANG_SECONDS);
    cluster_drain(runner->cluster, NULL);
    runner->dirty |= reply.failed;
    return !reply.failed;
}

static bool new_session(Arena *arena, TrialRunner *runner) {
    if (runner->psql_used)
        cluster_hang_up(runner->cluster);
    forget_transaction(runner);
    bool connected = arrange(arena, runner, runner->psql_used ? "" : "\\connect");
    runner->psql_used = false;
    return connected;
}

static bool note_novelty(TrialRunner *runner, Coverage *coverage) {
    bool novel = false;
    LIST_FOREACH (index, runner->watched) {
        const Routine *routine = &runner->setup->build->map->routines.items[*index];
        const int64_t *counts = coverage_blocks(coverage, *index);
        for (int block = 0; counts && block < routine->graph->block_count; block++) {
            uint8_t *seen = &runner->seen[routine->first_block + block];
            novel |= counts[block] > 0 && !*seen;
            *seen |= counts[block] > 0;
        }
    }
    return novel;
}

static void measure(const TrialRunner *runner, Coverage *coverage, Distance *distances) {
    for (int i = 0; i < runner->setup->goals.count; i++)
        distances[i] =
            goal_distance(&runner->setup->goals.items[i], runner->setup->build->map, coverage);
}

/* Runs the statement at `index`. False if the session did not survive it. */
static bool run_statement(Arena *arena, TrialRunner *runner, TextList statements, int index,
                          TrialResult *trial) {
    Reply reply = cluster_send(arena, runner->cluster, statements.items[index], HANG_SECONDS);
    trial->replies[index] = reply;
    runner->statements++;
    /* A statement may fill the disk by itself. If so, there is room again after a renewal. */
    if (reply.failed && !build_has_room(runner->setup->build, &(Error){0})) {
        runner->dirty = true;
        return false;
    }
    if (reply.outcome == CLUSTER_OK)
        return true;
    runner->dirty = true;
    if (reply.outcome == CLUSTER_DROPPED || !trial_runner_works(runner) ||
        !runner->setup->on_incident)
        return false;
    statements.count = index + 1;
    const char *sql = arena_printf(
        arena, "%s%s\n",
        runner->transaction_statements > 0 ? "BEGIN;\n\\set ON_ERROR_ROLLBACK on\n" : "",
        text_list_join(arena, statements, "\n"));
    runner->setup->on_incident(runner->setup->context, reply.outcome, sql, reply.crash_message);
    return false;
}

static bool has_command(Arena *arena, const char *text) {
    PsqlTokenList tokens = statement_read(arena, text).tokens;
    LIST_FOREACH (token, tokens)
        if (token->kind == PSQL_COMMAND || psql_token_is(text, *token, "\\;"))
            return true;
    return false;
}

static bool reuse_session(Arena *arena, TrialRunner *runner) {
    if (runner->psql_used)
        return new_session(arena, runner);
    bool in_transaction = runner->transaction_statements > 0;
    forget_transaction(runner);
    return arrange(arena, runner, in_transaction ? "ROLLBACK;\nDISCARD ALL;" : "DISCARD ALL;");
}

static bool try_committing(Arena *arena, TrialRunner *runner, TextList statements, TrialMode mode,
                           TrialResult *trial) {
    if (!(mode == TRIAL_EXACT ? new_session(arena, runner) : reuse_session(arena, runner)))
        return false;
    for (int i = 0; i < statements.count; i++) {
        runner->psql_used |= has_command(arena, statements.items[i]);
        if (!run_statement(arena, runner, statements, i, trial))
            return false;
    }
    coverage_clear(runner->coverage);
    cluster_drain(runner->cluster, runner->coverage);
    measure(runner, runner->coverage, trial->distances);
    trial->novel = note_novelty(runner, runner->coverage);
    trial->clean = cleanup_run(arena, runner->cluster, statements, &trial->cleanup) &&
                   strcmp(cleanup_digest(arena, runner->cluster), runner->digest) == 0;
    runner->dirty |= !trial->clean;
    return true;
}

/* Goes back to the last statement that the open transaction has in common with these. */
static bool rewind_to_common(Arena *arena, TrialRunner *runner, TextList statements) {
    guint common = 0;
    while (common < runner->steps->len && (int)common < statements.count &&
           strcmp(g_array_index(runner->steps, Step, common).text, statements.items[common]) == 0)
        common++;
    /* No rollback undoes these. */
    for (guint i = common; common > 0 && i < runner->steps->len; i++) {
        PsqlStatement undone = statement_read(arena, g_array_index(runner->steps, Step, i).text);
        common = statement_at(&undone, 0, "prepare deallocate") ? 0 : common;
    }
    if (runner->transaction_statements > STATEMENTS_A_TRANSACTION || runner->psql_used)
        new_session(arena, runner);
    if (runner->transaction_statements == 0 || common == 0) {
        const char *end = runner->transaction_statements > 0 ? "ROLLBACK;\n" : "";
        forget_transaction(runner);
        runner->transaction_statements = 1;
        return arrange(arena, runner,
                       arena_printf(arena,
                                    "%sDEALLOCATE ALL \\; BEGIN \\; SET LOCAL statement_timeout = "
                                    "'1s' \\; SAVEPOINT step0;",
                                    end));
    }
    if (common == runner->steps->len)
        return true;
    g_array_set_size(runner->steps, common);
    return arrange(arena, runner, arena_printf(arena, "ROLLBACK TO step%u;", common));
}

static bool take_step(Arena *arena, TrialRunner *runner, TextList statements, int index,
                      TrialResult *trial) {
    if (!run_statement(arena, runner, statements, index, trial))
        return false;
    runner->transaction_statements++;
    Step step = {g_strdup(statements.items[index]), trial->replies[index],
                 g_new(Distance, runner->setup->goals.count)};
    step.reply.output = g_strdup(step.reply.output);
    coverage_clear(runner->latest);
    cluster_drain(runner->cluster, runner->latest);
    measure(runner, runner->latest, step.distances);
    trial->novel |= note_novelty(runner, runner->latest);
    g_array_append_val(runner->steps, step);
    const char *undo =
        step.reply.failed ? arena_printf(arena, "ROLLBACK TO step%d \\; ", index) : "";
    return arrange(arena, runner, arena_printf(arena, "%sSAVEPOINT step%d;", undo, index + 1));
}

static bool try_in_transaction(Arena *arena, TrialRunner *runner, TextList statements,
                               TrialResult *trial) {
    if (!rewind_to_common(arena, runner, statements))
        return false;
    trial->steps = ARENA_ARRAY(arena, Distance *, statements.count);
    for (int i = 0; i < statements.count; i++) {
        if ((guint)i == runner->steps->len && !take_step(arena, runner, statements, i, trial))
            return false;
        const Step *step = &g_array_index(runner->steps, Step, i);
        trial->steps[i] = arena_copy(arena, step->distances,
                                     sizeof(Distance) * (size_t)runner->setup->goals.count);
        trial->replies[i] = step->reply;
        trial->replies[i].output = arena_strdup(arena, step->reply.output);
        for (int goal = 0; goal < runner->setup->goals.count; goal++)
            trial->distances[goal] = MIN(trial->distances[goal], step->distances[goal]);
    }
    return true;
}

bool can_roll_back(Arena *arena, TextList statements) {
    LIST_FOREACH (text, statements) {
        PsqlStatement statement = statement_read(arena, *text);
        if (statement_controls_transaction(&statement) ||
            statement_at(&statement, 0, "vacuum discard") ||
            (statement_at(&statement, 0, "create drop reindex") &&
             statement_at(&statement, 1, "database tablespace subscription system")) ||
            (statement_at(&statement, 1, "database") &&
             statement_find(&statement, 0, "tablespace") >= 0) ||
            statement_at(&statement, 1, "transaction") ||
            statement_find(&statement, 0, "concurrently") >= 0 || has_command(arena, *text))
            return false;
    }
    return true;
}

static const char *refusal_of(Arena *arena, const TrialRunner *runner, TextList statements) {
    LIST_FOREACH (text, statements) {
        PsqlStatement statement = statement_read(arena, *text);
        int from = statement_at(&statement, 0, "copy")
                       ? statement_find_outer(&statement, 0, "from to")
                       : -1;
        /* psql would wait for ever, and that would look like a server that hangs. */
        if (statement_at(&statement, from, "from") && !g_str_has_suffix(*text, "\n\\."))
            return "COPY FROM without its data";
        if (from >= 0 && strcasestr(*text, "binary"))
            return "binary COPY";
    }
    return psql_screen(arena, text_list_join(arena, statements, "\n"), runner->setup->screen)
        .reason;
}

TrialResult trial_run(Arena *arena, TrialRunner *runner, TextList statements, TrialMode mode) {
    TrialResult trial = {
        .refusal = refusal_of(arena, runner, statements),
        .distances = ARENA_ARRAY(arena, Distance, runner->setup->goals.count),
        .replies = ARENA_ARRAY(arena, Reply, statements.count),
    };
    memset(trial.distances, 0xff, sizeof(Distance) * (size_t)runner->setup->goals.count);
    if (trial.refusal || !trial_runner_works(runner) || !be_ready(arena, runner))
        return trial;
    trial.ran = mode == TRIAL_ROLLBACK && can_roll_back(arena, statements)
                    ? try_in_transaction(arena, runner, statements, &trial)
                    : try_committing(arena, runner, statements, mode, &trial);
    for (int i = 0; i < statements.count; i++)
        trial.failures += trial.replies[i].failed;
    if (!trial.ran)
        memset(trial.distances, 0xff, sizeof(Distance) * (size_t)runner->setup->goals.count);
    return trial;
}

TrialResult trial_run_on(Arena *arena, TrialRunner *runner, const Build *build, TextList statements,
                         TrialMode mode) {
    if (runner->other_setup.build != build) {
        trial_runner_free(runner->other);
        runner->other_setup = (TrialSetup){build, .screen = runner->setup->screen,
                                           .cancelled = runner->setup->cancelled};
        runner->other = trial_runner_new(&runner->other_setup);
    }
    trial_runner_use_settings(runner->other, runner->settings);
    TrialResult trial = trial_run(arena, runner->other, statements, mode);
    /* A mutant may keep its own server from starting. */
    if (build->mutant == 0 || !build_has_room(build, &(Error){0}))
        error_copy(&runner->error, &runner->other->error);
    return trial;
}

bool trial_runner_take_task(TrialRunner *runner, int *task) {
    return (*task = atomic_fetch_add(&runner->pool->next_task, 1)) < runner->pool->tasks;
}

static void *run_thread(void *pointer) {
    Pool *pool = pointer;
    g_autoptr(TrialRunner) runner = trial_runner_new(pool->setup);
    runner->pool = pool;
    pool->work(runner, pool->context);
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&pool->lock);
    if (!setup_cancelled(pool->setup))
        trial_runner_check(runner, &pool->error);
    return NULL;
}

bool run_in_parallel(const TrialSetup *setup, int tasks,
                     void (*work)(TrialRunner *runner, void *context), void *context,
                     Error *error) {
    Pool pool = {setup, work, context, tasks};
    int count = MIN(tasks, (int)g_get_num_processors());
    g_autofree GThread **threads = g_new(GThread *, count);
    for (int i = 0; i < count; i++)
        threads[i] = g_thread_new("trials", run_thread, &pool);
    for (int i = 0; i < count; i++)
        g_thread_join(threads[i]);
    error_copy(error, &pool.error);
    return error->kind == ERROR_NONE;
}
