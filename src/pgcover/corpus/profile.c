#include "pgcover/corpus/profile.h"

#include "base/files.h"
#include "base/progress.h"
#include "pgcover/corpus/selection.h"

enum {
    STATEMENT_SECONDS = 120,
    MOST_SURPRISES = 12,     /* of one file: more come of the way in which it is run here */
    QUICK_STATEMENTS = 2000, /* in one round: a twentieth of the suite */
    QUICK_ROUNDS = 4,
};

/* After a build's id, for an index that more than one run has filled. */
#define PIECED "+"

const char *suite_preamble(Arena *arena, const CorpusSuite *suite) {
    return arena_printf(arena,
                        "\\! mkdir -p " CORPUS_OUTPUT "/results " CORPUS_OUTPUT "/testtablespace\n"
                        "\\cd " JAIL_CORPUS "/%1$s\n"
                        "\\setenv PG_ABS_SRCDIR " JAIL_CORPUS "/%1$s\n"
                        "\\setenv PG_ABS_BUILDDIR " CORPUS_OUTPUT "\n"
                        "\\setenv PG_LIBDIR " JAIL_TREE "/" MAIN_SUITE "\n"
                        "\\setenv PG_DLSUFFIX .so",
                        suite->folder);
}

/* Files of one suite that run in order on a new cluster. */
typedef struct {
    const CorpusSuite *suite;
    IntList files;
} Batch;

typedef struct {
    const TrialSetup *setup;
    CorpusProfile *profile;
    const bool *needs_running; /* for each file */
    bool quick;
    bool ends_early; /* once the corpus is seen to reach all goals */
    LIST(Batch) batches;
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
    cluster_send(arena, worker->cluster, suite_preamble(arena, suite), STATEMENT_SECONDS);
    cluster_drain(worker->cluster, NULL);
}

/* With no `expected`, it is only run for what it makes. */
static ClusterOutcome run_statement(Worker *worker, int index, const char *expected) {
    CorpusProfile *profile = worker->profiler->profile;
    CorpusStatement *statement = &profile->corpus->statements.items[index];
    g_autoptr(Arena) arena = arena_new();
    Reply reply = cluster_send(arena, worker->cluster, statement->text, STATEMENT_SECONDS);
    worker->ran[index] = true;
    coverage_clear(worker->coverage);
    cluster_drain(worker->cluster, expected ? worker->coverage : NULL);
    if (expected) {
        statement->failed = reply.failed;
        statement->surprises = *expected && !strstr(expected, reply.output);
        hit_index_record(profile->hits, index, worker->coverage);
    }
    if (reply.failed && !build_has_room(worker->profiler->setup->build, &worker->error))
        return reply.outcome;
    if (reply.outcome == CLUSTER_CRASHED || reply.outcome == CLUSTER_HUNG) {
        report_incident(worker, index, &reply);
        cluster_restart(worker->cluster, &worker->error);
    }
    if (reply.outcome != CLUSTER_OK && worker->error.kind == ERROR_NONE)
        begin_session(arena, worker, corpus_suite_of(profile->corpus, index));
    return reply.outcome;
}

static bool is_done(const Worker *worker) {
    const Profiler *profiler = worker->profiler;
    bool all_reached = profiler->ends_early;
    LIST_FOREACH (goal, profiler->setup->goals)
        all_reached = all_reached && hit_index_has(profiler->profile->hits, goal->sites);
    return all_reached || setup_cancelled(profiler->setup) || worker->error.kind != ERROR_NONE;
}

static const char *expected_output(Arena *arena, const Corpus *corpus, int file) {
    TextList texts = corpus_expected_files(arena, corpus, file);
    LIST_FOREACH (text, texts)
        *text = file_read(arena, path_join(arena, corpus->root, *text)) ?: "";
    return text_list_join(arena, texts, "");
}

static void run_file(Worker *worker, const CorpusSuite *suite, int index) {
    Profiler *profiler = worker->profiler;
    CorpusProfile *profile = profiler->profile;
    const CorpusFile *file = &profile->corpus->files.items[index];
    g_autoptr(Arena) arena = arena_new();
    if (file->end_statement > file->first_statement) {
        IntList needed = dependencies_of_file(arena, profile->deps, index);
        begin_session(arena, worker, suite);
        LIST_FOREACH (statement, needed)
            if (!worker->ran[*statement])
                run_statement(worker, *statement, NULL);
    }
    const char *expected = expected_output(arena, profile->corpus, index);
    begin_session(arena, worker, suite);
    for (int i = file->first_statement, surprises = 0; i < file->end_statement; i++) {
        if (setup_cancelled(profiler->setup) || worker->error.kind != ERROR_NONE)
            return;
        CorpusStatement *statement = &profile->corpus->statements.items[i];
        if (run_statement(worker, i, expected) == CLUSTER_DROPPED &&
            g_str_has_prefix(statement->text, "\\q"))
            break;
        statement->surprises &= (surprises += statement->surprises) <= MOST_SURPRISES;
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

/* The main suite is dealt out among the cores, unless all of it runs beside the modules. */
static void plan_batches(Arena *arena, Profiler *profiler, IntList files) {
    const Corpus *corpus = profiler->profile->corpus;
    int_list_sort(files);
    LIST_FOREACH (suite, corpus->suites) {
        IntList own = {0};
        LIST_FOREACH (file, files)
            if (*file >= suite->first_file && *file < suite->end_file)
                LIST_PUSH(arena, &own, *file);
        bool dealt = strcmp(suite->folder, MAIN_SUITE) == 0 &&
                     own.count < suite->end_file - suite->first_file;
        int lanes = MIN(own.count, dealt ? (int)g_get_num_processors() : 1);
        for (int lane = 0; lane < lanes; lane++) {
            Batch batch = {suite};
            for (int i = lane; i < own.count; i += lanes)
                LIST_PUSH(arena, &batch.files, own.items[i]);
            LIST_PUSH(arena, &profiler->batches, batch);
        }
    }
}

static bool run_files(Arena *arena, Profiler *profiler, IntList files) {
    LIST_REMOVE_IF(file, &files, !profiler->needs_running[*file]);
    plan_batches(arena, profiler, files);
    profiler->progress = progress_start_logged("tests run", files.count, (Deadline){0});
    bool ran = run_in_parallel(profiler->setup, profiler->batches.count, run_batches, profiler,
                               profiler->error);
    progress_clear(&profiler->progress);
    profiler->batches.count = 0;
    return ran;
}

static int quick_share(const Corpus *corpus, IntList files) {
    int count = 0;
    for (int statements = 0; count < files.count && statements < QUICK_STATEMENTS; count++)
        statements += corpus->files.items[files.items[count]].end_statement -
                      corpus->files.items[files.items[count]].first_statement;
    return count;
}

/* A change's tests may be in files that its words do not point to. */
static bool a_change_is_untouched(const Profiler *profiler) {
    const GoalList *goals = &profiler->setup->goals;
    const HitIndex *hits = profiler->profile->hits;
    return LIST_ANY(goal, *goals,
                    !LIST_ANY(other, *goals,
                              other->change == goal->change &&
                                  hit_index_enters(hits, other->sites.items[0].routine)));
}

/* A quick run takes a few shares of the files at most, and one if that comes near every change. */
static bool run_as_deep(Arena *arena, Profiler *profiler, IntList files) {
    CorpusProfile *profile = profiler->profile;
    for (int round = 0; files.count > 0 && !setup_cancelled(profiler->setup); round++) {
        if (round == QUICK_ROUNDS || (round > 0 && !a_change_is_untouched(profiler))) {
            profile->cut_short = true;
            break;
        }
        int count = profiler->quick ? quick_share(profile->corpus, files) : files.count;
        if (!run_files(arena, profiler, (IntList){files.items, count}))
            return false;
        files = (IntList){files.items + count, files.count - count};
    }
    return true;
}

static bool knows_all_files(const CorpusProfile *profile) {
    int known = 0;
    while (known < profile->corpus->files.count && hit_index_knows_file(profile->hits, known))
        known++;
    return known == profile->corpus->files.count;
}

bool corpus_profile_run(Arena *arena, const TrialSetup *setup, const ProfileRequest *request,
                        CorpusProfile *profile, Error *error) {
    const Build *build = setup->build;
    bool quick = request->depth == PROFILE_QUICK;
    g_autofree char *absolute = g_canonicalize_filename(request->root ?: build->tree, NULL);
    g_autofree char *key = g_compute_checksum_for_string(G_CHECKSUM_SHA1, absolute, -1);
    const char *path =
        arena_printf(arena, "%s/corpus-%.12s%s.index", build->folder, key, quick ? "-quick" : "");
    profile->corpus = corpus_read(arena, arena_strdup(arena, absolute), setup->screen);
    profile->hits = hit_index_new(build->map, profile->corpus);
    const char *indexed_build = hit_index_load(arena, profile->hits, path) ?: build->id;
    if (request->depth == PROFILE_EXACT &&
        (strcmp(indexed_build, build->id) != 0 || !knows_all_files(profile))) {
        hit_index_free(profile->hits);
        profile->hits = hit_index_new(build->map, profile->corpus);
        indexed_build = build->id;
    }
    FileSelection selection = {setup,         profile->corpus,
                               profile->hits, !g_str_has_prefix(indexed_build, build->id),
                               !quick,        request->about};
    IntList files = files_by_relevance(arena, &selection);
    bool *needs_running = ARENA_ARRAY(arena, bool, profile->corpus->files.count);
    LIST_FOREACH (file, files)
        needs_running[*file] = file_needs_running(&selection, *file);
    profile->cut_short = quick && !build->extension;
    LIST_FOREACH (goal, setup->goals)
        LIST_FOREACH (site, goal->sites)
            if (selection.build_changed)
                hit_index_forget(profile->hits, site->routine);

    profile->deps = dependencies_trace(arena, profile->corpus);
    hit_index_weigh(profile->hits, profile->deps);
    if (!LIST_ANY(file, files, needs_running[*file]))
        return true;
    bool learns = LIST_ANY(file, files, !hit_index_knows_file(profile->hits, *file));
    /* Files that are added to an index run without those before them, so it is exact no more. */
    if (LIST_ANY(file, files, hit_index_knows_file(profile->hits, *file)) &&
        !g_str_has_suffix(indexed_build, PIECED))
        indexed_build = arena_printf(arena, "%s" PIECED, indexed_build);
    Profiler profiler = {
        setup, profile, needs_running, quick, .ends_early = quick || !learns, .error = error};
    bool ran = run_as_deep(arena, &profiler, files);
    profile->deps = dependencies_trace(arena, profile->corpus);
    /* It keeps its old build's id, so that the next change's functions are measured again too. */
    return ran && (!learns || setup_cancelled(setup) ||
                   hit_index_save(profile->hits, path, indexed_build, error));
}

void corpus_profile_clear(CorpusProfile *profile) {
    g_clear_pointer(&profile->hits, hit_index_free);
}
