#include "mine/survey.h"

#include "base/files.h"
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
    const Suite *suite;
    IntList files;
} Stint;

typedef struct {
    const Brief *brief;
    Survey *survey;
    LIST(Stint) stints;
    bool partial; /* files are left out, so what they would have made must be supplied */
    atomic_int next;
    GMutex lock;
    Progress progress;
    Error *error;
} Surveying;

typedef struct {
    Surveying *surveying;
    Cluster *cluster;
    Tally *tally;
    bool *ran; /* for each statement */
    Error error;
} Runner;

static void report_incident(const Runner *runner, int index, const Reply *reply) {
    const Brief *brief = runner->surveying->brief;
    const Survey *survey = runner->surveying->survey;
    g_autoptr(Arena) arena = arena_new();
    TextList needed = {0};
    IntList slice = lineage_slice(arena, survey->lineage, index, index);
    LIST_FOREACH (statement, slice)
        LIST_PUSH(arena, &needed, survey->corpus->statements.items[*statement].text);
    if (brief->on_incident && !brief_cancelled(brief))
        brief->on_incident(brief->context, reply->fate,
                           arena_printf(arena, "%s\n", text_list_join(arena, needed, "\n")),
                           reply->last_words);
}

static void begin_session(Arena *arena, Runner *runner, const Suite *suite) {
    cluster_hang_up(runner->cluster);
    cluster_send(arena, runner->cluster, arena_printf(arena, PREAMBLE, suite->folder),
                 STATEMENT_SECONDS);
    cluster_drain(runner->cluster, NULL);
}

static void run_statement(Runner *runner, int index, bool recorded) {
    Survey *survey = runner->surveying->survey;
    CorpusStatement *statement = &survey->corpus->statements.items[index];
    g_autoptr(Arena) arena = arena_new();
    Reply reply = cluster_send(arena, runner->cluster, statement->text, STATEMENT_SECONDS);
    runner->ran[index] = true;
    tally_clear(runner->tally);
    cluster_drain(runner->cluster, recorded ? runner->tally : NULL);
    if (recorded) {
        statement->failed = reply.failed;
        reach_record(survey->reach, index, runner->tally);
    }
    if (reply.failed && !build_has_room(runner->surveying->brief->build, &runner->error))
        return;
    if (reply.fate == FATE_CRASHED || reply.fate == FATE_HUNG) {
        report_incident(runner, index, &reply);
        cluster_restart(runner->cluster, true, &runner->error);
    }
    if (reply.fate != FATE_FINE && runner->error.kind == ERROR_NONE)
        begin_session(arena, runner, corpus_suite_of(survey->corpus, index));
}

/* A partial survey is only for the goals, so it ends once the corpus is seen to reach them all. */
static bool is_done(const Runner *runner) {
    const Surveying *surveying = runner->surveying;
    bool all_reached = surveying->partial;
    LIST_FOREACH (goal, surveying->brief->goals)
        all_reached = all_reached && reach_has(surveying->survey->reach, goal->spots);
    return all_reached || brief_cancelled(surveying->brief) || runner->error.kind != ERROR_NONE;
}

static void run_file(Runner *runner, const Suite *suite, int index) {
    Surveying *surveying = runner->surveying;
    Survey *survey = surveying->survey;
    const CorpusFile *file = &survey->corpus->files.items[index];
    g_autoptr(Arena) arena = arena_new();
    if (surveying->partial && file->end_statement > file->first_statement) {
        IntList needed = lineage_inheritance(arena, survey->lineage, index);
        begin_session(arena, runner, suite);
        LIST_FOREACH (statement, needed)
            if (!runner->ran[*statement])
                run_statement(runner, *statement, false);
    }
    begin_session(arena, runner, suite);
    for (int i = file->first_statement; i < file->end_statement; i++) {
        if (brief_cancelled(surveying->brief) || runner->error.kind != ERROR_NONE)
            return;
        run_statement(runner, i, true);
    }
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&surveying->lock);
    reach_mark_file(survey->reach, index);
    progress_update(&surveying->progress, surveying->progress.done + 1, "%s", file->path);
}

static void run_stint(Runner *runner, const Stint *stint) {
    const Surveying *surveying = runner->surveying;
    g_autofree char *settings = g_strconcat("autovacuum = off\n", stint->suite->settings, NULL);
    ClusterOptions options = {settings, surveying->survey->corpus->root,
                              .cancelled = surveying->brief->cancelled};
    if (runner->cluster)
        cluster_renew(runner->cluster, settings, &runner->error);
    else
        runner->cluster = cluster_open(surveying->brief->build, &options, &runner->error);
    memset(runner->ran, 0, (size_t)surveying->survey->corpus->statements.count);
    LIST_FOREACH (file, stint->files)
        if (!is_done(runner))
            run_file(runner, stint->suite, *file);
    /* A suite may ask for a module that this build lacks. */
    if (stint->suite->settings && build_has_room(surveying->brief->build, &(Error){0}))
        runner->error = (Error){0};
}

static void run_stints(G_GNUC_UNUSED Lab *lab, void *context) {
    Surveying *surveying = context;
    g_autoptr(Tally) tally = tally_new(surveying->brief->build->atlas);
    g_autofree bool *ran = g_new0(bool, surveying->survey->corpus->statements.count + 1);
    Runner runner = {surveying, .tally = tally, .ran = ran};
    for (int i = 0; !is_done(&runner) &&
                    (i = atomic_fetch_add(&surveying->next, 1)) < surveying->stints.count;)
        run_stint(&runner, &surveying->stints.items[i]);
    cluster_close(runner.cluster);
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&surveying->lock);
    if (surveying->error->kind == ERROR_NONE && !brief_cancelled(surveying->brief))
        *surveying->error = runner.error;
}

/* A new function is entered only by way of its callers, so the nearest old one stands for it. */
static bool is_affected(const Surveying *surveying, int file) {
    const Reach *reach = surveying->survey->reach;
    LIST_FOREACH (goal, surveying->brief->goals) {
        const Approach *nearest_known = NULL;
        LIST_FOREACH (approach, goal->approaches) {
            if (!nearest_known && reach_knew_routine(reach, approach->routine))
                nearest_known = approach;
            if (nearest_known && (nearest_known->handicap > 0 || approach->handicap == 0) &&
                reach_file_enters(reach, file, approach->routine))
                return true;
        }
    }
    return false;
}

/* With files left out anyway, a suite can be dealt out among the cores. */
static void plan_stints(Arena *arena, Surveying *surveying, bool build_changed) {
    const Corpus *corpus = surveying->survey->corpus;
    int lanes = surveying->partial ? (int)g_get_num_processors() : 1;
    LIST_FOREACH (suite, corpus->suites) {
        Stint *stints = ARENA_ARRAY(arena, Stint, lanes);
        for (int file = suite->first_file, turn = 0; file < suite->end_file; file++) {
            if (surveying->partial && reach_knows_file(surveying->survey->reach, file) &&
                !(build_changed && is_affected(surveying, file)))
                continue;
            Stint *stint = &stints[turn];
            turn = turn + 1 < lanes ? turn + 1 : 0;
            stint->suite = suite;
            LIST_PUSH(arena, &stint->files, file);
            surveying->progress.total++;
        }
        for (int lane = 0; lane < lanes && stints[lane].suite; lane++)
            LIST_PUSH(arena, &surveying->stints, stints[lane]);
    }
}

static bool knows_most_files(const Survey *survey) {
    int known = 0;
    for (int file = 0; file < survey->corpus->files.count; file++)
        known += reach_knows_file(survey->reach, file);
    return known * 4 >= survey->corpus->files.count * 3;
}

bool survey_run(Arena *arena, const Brief *brief, const char *root, Survey *survey, Error *error) {
    const Build *build = brief->build;
    g_autofree char *absolute = g_canonicalize_filename(root ? root : build->tree, NULL);
    g_autofree char *key = g_compute_checksum_for_string(G_CHECKSUM_SHA1, absolute, -1);
    const char *path = arena_printf(arena, "%s/corpus-%.12s.index", build->folder, key);
    survey->corpus = corpus_read(arena, arena_strdup(arena, absolute), brief->screen);
    survey->reach = reach_new(build->atlas, survey->corpus);
    const char *indexed_build = reach_load(arena, survey->reach, path);
    Surveying surveying = {brief, survey, .partial = indexed_build && knows_most_files(survey),
                           .progress = progress_start("tests run", 0, (Deadline){0}),
                           .error = error};
    bool build_changed = g_strcmp0(indexed_build, build->id) != 0;
    if (!surveying.partial) {
        reach_free(survey->reach);
        survey->reach = reach_new(build->atlas, survey->corpus);
    }
    plan_stints(arena, &surveying, build_changed);
    LIST_FOREACH (goal, brief->goals)
        LIST_FOREACH (spot, goal->spots)
            if (build_changed)
                reach_forget(survey->reach, spot->routine);

    survey->lineage = lineage_trace(arena, survey->corpus);
    reach_weigh(survey->reach, survey->lineage);
    if (surveying.stints.count == 0)
        return true;
    bool ran = labs_run(brief, surveying.stints.count, run_stints, &surveying, error);
    progress_clear(&surveying.progress);
    survey->lineage = lineage_trace(arena, survey->corpus);
    return ran && (surveying.partial || brief_cancelled(brief) ||
                   reach_save(survey->reach, path, build->id, error));
}

void survey_clear(Survey *survey) {
    g_clear_pointer(&survey->reach, reach_free);
}
