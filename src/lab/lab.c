#include "lab/lab.h"

#include "lab/janitor.h"
#include "lab/statement.h"

enum {
    HANG_SECONDS = 25, /* far past the statement timeout, so only for one that ignores it */
    STATEMENTS_A_CLUSTER = 30000, /* with no autovacuum, the catalogs grow slow */
    STATEMENTS_A_TRANSACTION = 2000,
};

/* Autovacuum's work would be credited to whatever statement ran at the time. */
static const char LAB_SETTINGS[] = "autovacuum = off\n"
                                   "statement_timeout = 4s\n"
                                   "lock_timeout = 1s\n"
                                   "temp_file_limit = 256MB\n";

/* A statement of the open transaction. A savepoint with its number lies before it. */
typedef struct {
    char *text;
    Reply reply;
    Distance *distances;
} Step;

struct Lab {
    const Brief *brief;
    Cluster *cluster;
    Error error;
    char *settings;
    char *digest;   /* of the empty database */
    bool spoiled;   /* the cluster must be renewed */
    bool psql_used; /* a backslash command may have changed psql */
    int statements; /* since the cluster was renewed */
    Tally *tally;
    Tally *latest; /* of one hasty statement */

    GArray *steps;
    int transaction_statements; /* 0 if no transaction is open */

    GArray *watched;
    uint8_t *seen; /* for each block */
};

static void step_clear(void *pointer) {
    Step *step = pointer;
    g_free(step->text);
    g_free((char *)step->reply.output);
    g_free(step->distances);
}

Lab *lab_new(const Brief *brief) {
    const Atlas *atlas = brief->build->atlas;
    Lab *lab = g_new0(Lab, 1);
    *lab = (Lab){
        .brief = brief,
        .spoiled = true,
        .tally = tally_new(atlas),
        .latest = tally_new(atlas),
        .steps = g_array_new(false, false, sizeof(Step)),
        .watched = g_array_new(false, false, sizeof(int)),
        .seen = g_new0(uint8_t, atlas->block_count),
    };
    g_array_set_clear_func(lab->steps, step_clear);
    return lab;
}

void lab_free(Lab *lab) {
    if (!lab)
        return;
    cluster_close(lab->cluster);
    tally_free(lab->tally);
    tally_free(lab->latest);
    g_array_unref(lab->steps);
    g_array_unref(lab->watched);
    g_free(lab->seen);
    g_free(lab->settings);
    g_free(lab->digest);
    g_free(lab);
}

const Brief *lab_brief(const Lab *lab) {
    return lab->brief;
}

const char *lab_settings(const Lab *lab) {
    return lab->settings;
}

Tally *lab_tally(Lab *lab) {
    return lab->tally;
}

const Error *lab_error(const Lab *lab) {
    return &lab->error;
}

bool lab_works(const Lab *lab) {
    return lab->error.kind == ERROR_NONE && !brief_cancelled(lab->brief);
}

void lab_use_settings(Lab *lab, const char *settings) {
    if (g_strcmp0(settings, lab->settings) == 0)
        return;
    g_free(lab->settings);
    lab->settings = g_strdup(settings);
    lab->spoiled = true;
}

void lab_watch_for_novelty(Lab *lab, IntList routines) {
    g_array_set_size(lab->watched, 0);
    g_array_append_vals(lab->watched, routines.items, (guint)routines.count);
}

bool trial_reaches_all(const Trial *trial, IntList goals) {
    LIST_FOREACH (goal, goals)
        if (trial->distances[*goal] != 0)
            return false;
    return trial->ran;
}

static void forget_transaction(Lab *lab) {
    g_array_set_size(lab->steps, 0);
    lab->transaction_statements = 0;
}

static bool be_ready(Arena *arena, Lab *lab) {
    if (!lab->spoiled && lab->statements < STATEMENTS_A_CLUSTER)
        return true;
    const char *settings =
        arena_printf(arena, "%s%s", LAB_SETTINGS, lab->settings ? lab->settings : "");
    /* Settings that the server refuses are the case's fault and not the lab's. */
    Error refusal = {0};
    Error *error = lab->settings ? &refusal : &lab->error;
    forget_transaction(lab);
    bool started = lab->cluster && cluster_renew(lab->cluster, settings, error);
    if (!lab->cluster) {
        ClusterOptions options = {settings, .cancelled = lab->brief->cancelled};
        started = (lab->cluster = cluster_open(lab->brief->build, &options, error));
    }
    if (!started) {
        build_has_room(lab->brief->build, &lab->error);
        return false;
    }
    g_free(lab->digest);
    lab->digest = g_strdup(janitor_digest(arena, lab->cluster));
    lab->spoiled = false;
    lab->statements = 0;
    return true;
}

/* Sends a statement of the lab's own, which counts for nothing. */
static bool arrange(Arena *arena, Lab *lab, const char *text) {
    Reply reply = cluster_send(arena, lab->cluster, text, HANG_SECONDS);
    cluster_drain(lab->cluster, NULL);
    lab->spoiled |= reply.failed;
    return !reply.failed;
}

static bool new_session(Arena *arena, Lab *lab) {
    if (lab->psql_used)
        cluster_hang_up(lab->cluster);
    forget_transaction(lab);
    bool connected = arrange(arena, lab, lab->psql_used ? "" : "\\connect");
    lab->psql_used = false;
    return connected;
}

static bool note_novelty(Lab *lab, Tally *tally) {
    bool novel = false;
    for (guint i = 0; i < lab->watched->len; i++) {
        int index = g_array_index(lab->watched, int, i);
        const Routine *routine = &lab->brief->build->atlas->routines.items[index];
        const int64_t *counts = tally_blocks(tally, index);
        for (int block = 0; counts && block < routine->graph->block_count; block++) {
            uint8_t *seen = &lab->seen[routine->first_block + block];
            novel |= counts[block] > 0 && !*seen;
            *seen |= counts[block] > 0;
        }
    }
    return novel;
}

static void measure(const Lab *lab, Tally *tally, Distance *distances) {
    for (int i = 0; i < lab->brief->goals.count; i++)
        distances[i] = goal_distance(&lab->brief->goals.items[i], lab->brief->build->atlas, tally);
}

/* Runs the statement at `index`. False if the session did not survive it. */
static bool run_statement(Arena *arena, Lab *lab, TextList statements, int index, Trial *trial) {
    Reply reply = cluster_send(arena, lab->cluster, statements.items[index], HANG_SECONDS);
    trial->replies[index] = reply;
    lab->statements++;
    /* A statement may fill the disk by itself. If so, there is room again after a renewal. */
    if (reply.failed && !build_has_room(lab->brief->build, &(Error){0})) {
        lab->spoiled = true;
        return false;
    }
    if (reply.fate == FATE_FINE)
        return true;
    lab->spoiled = true;
    if (reply.fate == FATE_DROPPED || !lab_works(lab) || !lab->brief->on_incident)
        return false;
    statements.count = index + 1;
    const char *sql =
        arena_printf(arena, "%s%s\n",
                     lab->transaction_statements > 0 ? "BEGIN;\n\\set ON_ERROR_ROLLBACK on\n" : "",
                     text_list_join(arena, statements, "\n"));
    lab->brief->on_incident(lab->brief->context, reply.fate, sql, reply.last_words);
    return false;
}

static bool has_command(Arena *arena, const char *text) {
    PsqlTokenList tokens = statement_read(arena, text).tokens;
    LIST_FOREACH (token, tokens)
        if (token->kind == PSQL_COMMAND || psql_token_is(text, *token, "\\;"))
            return true;
    return false;
}

static bool reuse_session(Arena *arena, Lab *lab) {
    if (lab->psql_used)
        return new_session(arena, lab);
    bool in_transaction = lab->transaction_statements > 0;
    forget_transaction(lab);
    return arrange(arena, lab, in_transaction ? "ROLLBACK;\nDISCARD ALL;" : "DISCARD ALL;");
}

static bool try_committing(Arena *arena, Lab *lab, TextList statements, Pace pace, Trial *trial) {
    if (!(pace == PACE_EXACT ? new_session(arena, lab) : reuse_session(arena, lab)))
        return false;
    for (int i = 0; i < statements.count; i++) {
        lab->psql_used |= has_command(arena, statements.items[i]);
        if (!run_statement(arena, lab, statements, i, trial))
            return false;
    }
    tally_clear(lab->tally);
    cluster_drain(lab->cluster, lab->tally);
    measure(lab, lab->tally, trial->distances);
    trial->novel = note_novelty(lab, lab->tally);
    trial->tidy = janitor_sweep(arena, lab->cluster, statements, &trial->cleanup) &&
                  strcmp(janitor_digest(arena, lab->cluster), lab->digest) == 0;
    lab->spoiled |= !trial->tidy;
    return true;
}

/* Goes back to the last statement that the open transaction has in common with these. */
static bool rewind_to_common(Arena *arena, Lab *lab, TextList statements) {
    guint common = 0;
    while (common < lab->steps->len && (int)common < statements.count &&
           strcmp(g_array_index(lab->steps, Step, common).text, statements.items[common]) == 0)
        common++;
    if (lab->transaction_statements > STATEMENTS_A_TRANSACTION || lab->psql_used)
        new_session(arena, lab);
    if (lab->transaction_statements == 0 || common == 0) {
        const char *end = lab->transaction_statements > 0 ? "ROLLBACK;\n" : "";
        forget_transaction(lab);
        lab->transaction_statements = 1;
        return arrange(arena, lab,
                       arena_printf(arena,
                                    "%sDEALLOCATE ALL \\; BEGIN \\; SET LOCAL statement_timeout = "
                                    "'1s' \\; SAVEPOINT step0;",
                                    end));
    }
    if (common == lab->steps->len)
        return true;
    g_array_set_size(lab->steps, common);
    return arrange(arena, lab, arena_printf(arena, "ROLLBACK TO step%u;", common));
}

static bool take_step(Arena *arena, Lab *lab, TextList statements, int index, Trial *trial) {
    if (!run_statement(arena, lab, statements, index, trial))
        return false;
    lab->transaction_statements++;
    Step step = {g_strdup(statements.items[index]), trial->replies[index],
                 g_new(Distance, lab->brief->goals.count)};
    step.reply.output = g_strdup(step.reply.output);
    tally_clear(lab->latest);
    cluster_drain(lab->cluster, lab->latest);
    measure(lab, lab->latest, step.distances);
    trial->novel |= note_novelty(lab, lab->latest);
    g_array_append_val(lab->steps, step);
    const char *undo =
        step.reply.failed ? arena_printf(arena, "ROLLBACK TO step%d \\; ", index) : "";
    return arrange(arena, lab, arena_printf(arena, "%sSAVEPOINT step%d;", undo, index + 1));
}

static bool try_hastily(Arena *arena, Lab *lab, TextList statements, Trial *trial) {
    if (!rewind_to_common(arena, lab, statements))
        return false;
    for (int i = 0; i < statements.count; i++) {
        if ((guint)i == lab->steps->len && !take_step(arena, lab, statements, i, trial))
            return false;
        const Step *step = &g_array_index(lab->steps, Step, i);
        trial->replies[i] = step->reply;
        trial->replies[i].output = arena_strdup(arena, step->reply.output);
        for (int goal = 0; goal < lab->brief->goals.count; goal++)
            trial->distances[goal] = MIN(trial->distances[goal], step->distances[goal]);
    }
    return true;
}

bool lab_can_hurry(Arena *arena, TextList statements) {
    LIST_FOREACH (text, statements) {
        Statement statement = statement_read(arena, *text);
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

static const char *refusal_of(Arena *arena, const Lab *lab, TextList statements) {
    LIST_FOREACH (text, statements) {
        Statement statement = statement_read(arena, *text);
        int from = statement_at(&statement, 0, "copy")
                       ? statement_find_outer(&statement, 0, "from to")
                       : -1;
        /* psql would wait for ever, and that would look like a server that hangs. */
        if (statement_at(&statement, from, "from") && !g_str_has_suffix(*text, "\n\\."))
            return "COPY FROM without its data";
        if (from >= 0 && strcasestr(*text, "binary"))
            return "binary COPY";
    }
    return psql_screen(arena, text_list_join(arena, statements, "\n"), lab->brief->screen).reason;
}

Trial lab_try(Arena *arena, Lab *lab, TextList statements, Pace pace) {
    Trial trial = {
        .refusal = refusal_of(arena, lab, statements),
        .distances = ARENA_ARRAY(arena, Distance, lab->brief->goals.count),
        .replies = ARENA_ARRAY(arena, Reply, statements.count),
    };
    memset(trial.distances, 0xff, sizeof(Distance) * (size_t)lab->brief->goals.count);
    if (trial.refusal || !lab_works(lab) || !be_ready(arena, lab))
        return trial;
    trial.ran = pace == PACE_HASTY && lab_can_hurry(arena, statements)
                    ? try_hastily(arena, lab, statements, &trial)
                    : try_committing(arena, lab, statements, pace, &trial);
    for (int i = 0; i < statements.count; i++)
        trial.failures += trial.replies[i].failed;
    if (!trial.ran)
        memset(trial.distances, 0xff, sizeof(Distance) * (size_t)lab->brief->goals.count);
    return trial;
}

typedef struct {
    const Brief *brief;
    void (*work)(Lab *lab, void *context);
    void *context;
    Error error;
    GThread *thread;
} Shift;

static void *work_shift(void *pointer) {
    Shift *shift = pointer;
    g_autoptr(Lab) lab = lab_new(shift->brief);
    shift->work(lab, shift->context);
    shift->error = lab->error;
    return NULL;
}

bool labs_run(const Brief *brief, int most, void (*work)(Lab *lab, void *context), void *context,
              Error *error) {
    int count = MIN(most, (int)g_get_num_processors());
    g_autofree Shift *shifts = g_new0(Shift, count);
    for (int i = 0; i < count; i++) {
        shifts[i] = (Shift){brief, work, context};
        shifts[i].thread = g_thread_new("lab", work_shift, &shifts[i]);
    }
    for (int i = 0; i < count; i++) {
        g_thread_join(shifts[i].thread);
        if (error->kind == ERROR_NONE && !brief_cancelled(brief))
            *error = shifts[i].error;
    }
    return error->kind == ERROR_NONE;
}
