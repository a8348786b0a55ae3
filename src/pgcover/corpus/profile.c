#include "pgcover/corpus/profile.h"

#include "base/progress.h"

enum { STATEMENT_SECONDS = 120 };

/* What pg_regress and the makefiles provide. `%s` is the suite's folder. */
#define PREAMBLE                                                                \
    "\\! mkdir -p " CORPUS_OUTPUT "/results " CORPUS_OUTPUT "/testtablespace\n" \
    "\\cd " JAIL_CORPUS "/%1$s\n"                                               \
    "\\setenv PG_ABS_SRCDIR " JAIL_CORPUS "/%1$s\n"                             \
    "\\setenv PG_ABS_BUILDDIR " CORPUS_OUTPUT "\n"                              \
    "\\setenv PG_LIBDIR " JAIL_TREE "/src/test/regress\n"                       \
    "\\setenv PG_DLSUFFIX .so"

/* Files of one suite that run in order on a new cluster. */
typedef struct {
    const CorpusSuite *suite;
    IntList files;
} Batch;

typedef struct {
    const TrialSetup *setup;
    CorpusProfile *profile;
    LIST(Batch) batches;
    bool partial; /* files are left out, so what they would have made must be supplied */
    GMutex lock;
    Progress progress;
    Error *error;
} Profiler;

typedef struct {
    Profiler *profiler;
    Cluster *cluster;
    Coverage *coverage;
    bool *ran; /* for each statement */
    Error error;
} Worker;

static void report_incident(const Worker *worker, int index, const Reply *reply) {
    const TrialSetup *setup = worker->profiler->setup;
    const CorpusProfile *profile = worker->profiler->profile;
    g_autoptr(Arena) arena = arena_new();
    TextList needed = {0};
    IntList slice = dependencies_slice(arena, profile->deps, index, index);
    LIST_FOREACH (statement, slice)
        LIST_PUSH(arena, &needed, profile->corpus->statements.items[*statement].text);
    if (setup->on_incident && !setup_cancelled(setup))
        setup->on_incident(setup->context, reply->outcome,
                           arena_printf(arena, "%s\n", text_list_join(arena, needed, "\n")),
                           reply->crash_message);
}

static void begin_session(Arena *arena, Worker *worker, const CorpusSuite *suite) {
    cluster_hang_up(worker->cluster);
    cluster_send(arena, worker->cluster, arena_printf(arena, PREAMBLE, suite->folder),
                 STATEMENT_SECONDS);
    cluster_drain(worker->cluster, NULL);
}

static void run_statement(Worker *worker, int index, bool recorded) {
    CorpusProfile *profile = worker->profiler->profile;
    CorpusStatement *statement = &profile->corpus->statements.items[index];
    g_autoptr(Arena) arena = arena_new();
    Reply reply = cluster_send(arena, worker->cluster, statement->text, STATEMENT_SECONDS);
    worker->ran[index] = true;
    coverage_clear(worker->coverage);
    cluster_drain(worker->cluster, recorded ? worker->coverage : NULL);
    if (recorded) {
        statement->failed = reply.failed;
        hit_index_record(profile->hits, index, worker->coverage);
    }
    if (reply.failed && !build_has_room(worker->profiler->setup->build, &worker->error))
        return;
    if (reply.outcome == CLUSTER_CRASHED || reply.outcome == CLUSTER_HUNG) {
        report_incident(worker, index, &reply);
        cluster_restart(worker->cluster, &worker->error);
    }
    if (reply.outcome != CLUSTER_OK && worker->error.kind == ERROR_NONE)
        begin_session(arena, worker, corpus_suite_of(profile->corpus, index));
}

/* A partial run is only for the goals, so it ends once the corpus is seen to reach them all. */
static bool is_done(const Worker *worker) {
    const Profiler *profiler = worker->profiler;
    bool all_reached = profiler->partial;
    LIST_FOREACH (goal, profiler->setup->goals)
        all_reached = all_reached && hit_index_has(profiler->profile->hits, goal->sites);
    return all_reached || setup_cancelled(profiler->setup) || worker->error.kind != ERROR_NONE;
}

static void run_file(Worker *worker, const CorpusSuite *suite, int index) {
    Profiler *profiler = worker->profiler;
    CorpusProfile *profile = profiler->profile;
    const CorpusFile *file = &profile->corpus->files.items[index];
    g_autoptr(Arena) arena = arena_new();
    if (profiler->partial && file->end_statement > file->first_statement) {
        IntList needed = dependencies_of_file(arena, profile->deps, index);
        begin_session(arena, worker, suite);
        LIST_FOREACH (statement, needed)
            if (!worker->ran[*statement])
                run_statement(worker, *statement, false);
    }
    begin_session(arena, worker, suite);
    for (int i = file->first_statement; i < file->end_statement; i++) {
        if (setup_cancelled(profiler->setup) || worker->error.kind != ERROR_NONE)
            return;
        run_statement(worker, i, true);
    }
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&profiler->lock);
    hit_index_mark_file(profile->hits, index);
    progress_update(&profiler->progress, profiler->progress.done + 1, "%s", file->path);
}

static void run_batch(Worker *worker, const Batch *batch) {
    const Profiler *profiler = worker->profiler;
    g_autofree char *settings = g_strconcat("autovacuum = off\n", batch->suite->settings, NULL);
    ClusterOptions options = {settings, profiler->profile->corpus->root,
                              .cancelled = profiler->setup->cancelled};
    cluster_start_anew(&worker->cluster, profiler->setup->build, &options, &worker->error);
    memset(worker->ran, 0, (size_t)profiler->profile->corpus->statements.count);
    LIST_FOREACH (file, batch->files)
        if (!is_done(worker))
            run_file(worker, batch->suite, *file);
    /* A suite may ask for a module that this build lacks. */
    if (batch->suite->settings && build_has_room(profiler->setup->build, &(Error){0}))
        worker->error = (Error){0};
}

static void run_batches(TrialRunner *runner, void *context) {
    Profiler *profiler = context;
    g_autoptr(Coverage) coverage = coverage_new(profiler->setup->build->map);
    g_autofree bool *ran = g_new0(bool, profiler->profile->corpus->statements.count + 1);
    Worker worker = {profiler, .coverage = coverage, .ran = ran};
    for (int i = 0; !is_done(&worker) && trial_runner_take_task(runner, &i);)
        run_batch(&worker, &profiler->batches.items[i]);
    cluster_close(worker.cluster);
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&profiler->lock);
    if (!setup_cancelled(profiler->setup))
        error_copy(profiler->error, &worker.error);
}

/* A new function is entered only by way of its callers, so the nearest old one stands for it. */
static bool is_affected(const Profiler *profiler, int file) {
    const HitIndex *hits = profiler->profile->hits;
    LIST_FOREACH (goal, profiler->setup->goals) {
        const GoalRoute *nearest_known = NULL;
        LIST_FOREACH (route, goal->routes) {
            if (!nearest_known && hit_index_knew_routine(hits, route->routine))
                nearest_known = route;
            if (nearest_known && (nearest_known->remaining > 0 || route->remaining == 0) &&
                hit_index_file_enters(hits, file, route->routine))
                return true;
        }
    }
    return false;
}

/* With files left out anyway, a suite can be dealt out among the cores. */
static void plan_batches(Arena *arena, Profiler *profiler, bool build_changed) {
    const Corpus *corpus = profiler->profile->corpus;
    int lanes = profiler->partial ? (int)g_get_num_processors() : 1;
    LIST_FOREACH (suite, corpus->suites) {
        Batch *batches = ARENA_ARRAY(arena, Batch, lanes);
        for (int file = suite->first_file, turn = 0; file < suite->end_file; file++) {
            if (profiler->partial && hit_index_knows_file(profiler->profile->hits, file) &&
                !(build_changed && is_affected(profiler, file)))
                continue;
            Batch *batch = &batches[turn];
            turn = turn + 1 < lanes ? turn + 1 : 0;
            batch->suite = suite;
            LIST_PUSH(arena, &batch->files, file);
            profiler->progress.total++;
        }
        for (int lane = 0; lane < lanes && batches[lane].suite; lane++)
            LIST_PUSH(arena, &profiler->batches, batches[lane]);
    }
}

/* Only a whole run is saved, so an index that lacks over a quarter of the files is made anew. */
static bool knows_most_files(const CorpusProfile *profile) {
    int known = 0;
    for (int file = 0; file < profile->corpus->files.count; file++)
        known += hit_index_knows_file(profile->hits, file);
    return known * 4 >= profile->corpus->files.count * 3;
}

bool corpus_profile_run(Arena *arena, const TrialSetup *setup, const char *root,
                        CorpusProfile *profile, Error *error) {
    const Build *build = setup->build;
    g_autofree char *absolute = g_canonicalize_filename(root ?: build->tree, NULL);
    g_autofree char *key = g_compute_checksum_for_string(G_CHECKSUM_SHA1, absolute, -1);
    const char *path = arena_printf(arena, "%s/corpus-%.12s.index", build->folder, key);
    profile->corpus = corpus_read(arena, arena_strdup(arena, absolute), setup->screen);
    profile->hits = hit_index_new(build->map, profile->corpus);
    const char *indexed_build = hit_index_load(arena, profile->hits, path);
    Profiler profiler = {setup, profile, .partial = indexed_build && knows_most_files(profile),
                         .progress = progress_start("tests run", 0, (Deadline){0}), .error = error};
    bool build_changed = g_strcmp0(indexed_build, build->id) != 0;
    if (!profiler.partial) {
        hit_index_free(profile->hits);
        profile->hits = hit_index_new(build->map, profile->corpus);
    }
    plan_batches(arena, &profiler, build_changed);
    LIST_FOREACH (goal, setup->goals)
        LIST_FOREACH (site, goal->sites)
            if (build_changed)
                hit_index_forget(profile->hits, site->routine);

    profile->deps = dependencies_trace(arena, profile->corpus);
    hit_index_weigh(profile->hits, profile->deps);
    if (profiler.batches.count == 0)
        return true;
    bool ran = run_in_parallel(setup, profiler.batches.count, run_batches, &profiler, error);
    progress_clear(&profiler.progress);
    profile->deps = dependencies_trace(arena, profile->corpus);
    return ran && (profiler.partial || setup_cancelled(setup) ||
                   hit_index_save(profile->hits, path, build->id, error));
}

void corpus_profile_clear(CorpusProfile *profile) {
    g_clear_pointer(&profile->hits, hit_index_free);
}
