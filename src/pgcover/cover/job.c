#include "pgcover/cover/job.h"

#include "base/files.h"
#include "base/regex.h"
#include "pgcover/cluster/mirror.h"
#include "pgcover/corpus/mine.h"
#include "pgcover/patch/overlay.h"

/* With a budget of so many seconds, the minutes that contrib's tests take are worth spending. */
enum { THOROUGH_BUDGET = 300 };

bool cover_cancelled(const CoverJob *job) {
    return deadline_cancelled((Deadline){.cancelled = job->request.cancelled});
}

bool cover_goes_on(const CoverJob *job, Error *error) {
    return !cover_cancelled(job) || error_set(error, ERROR_SYSTEM, "interrupted");
}

void cover_end_phase(CoverJob *job, const char *phase) {
    LIST_PUSH(job->arena, &job->report.timings,
              (ReportTiming){phase, seconds_since(job->phase_start)});
    job->phase_start = g_get_monotonic_time();
}

bool cover_has_diffs(const CoverJob *job) {
    return job->request.input_kind == INPUT_COMMITS || job->request.input_kind == INPUT_PATCH;
}

void cover_warn(CoverJob *job, const char *format, ...) {
    LIST_PUSH(job->arena, &job->report.warnings, arena_take(job->arena, FORMAT_ARGUMENTS(format)));
}

bool cover_screen(const CoverJob *job, const Source *script, Error *error) {
    PsqlRefusal refusal = psql_screen(job->arena, script->text, job->request.rounds.screening);
    return !refusal.reason ||
           error_at(error, ERROR_INPUT, script, refusal.span, "refused: %s", refusal.reason);
}

/* Opening */

static bool read_input(CoverJob *job, const char *input, Tree *tree, Error *error) {
    Arena *arena = job->arena;
    switch (job->request.input_kind) {
    case INPUT_COMMITS:
        return changes_from_git(arena, tree_root(tree), input, job->request.cancelled,
                                &job->changes, error);
    case INPUT_PATCH:
        return changes_from_patch(arena, input, tree, &job->changes, error);
    case INPUT_DATASET:
        return changes_from_dataset(arena, input, &job->changes, error);
    case INPUT_LINES:
        return changes_from_lines(arena, input, &job->changes, error);
    }
    g_assert_not_reached();
}

/* The extension becomes a module of contrib, in our copy of the tree alone. */
static bool take_in_extension(CoverJob *job, Tree *own, Overlay *overlay, Error *error) {
    Arena *arena = job->arena;
    const char *root = tree_root(own);
    if (!tree_file(own, "Makefile"))
        return error_set(error, ERROR_INPUT, "%s has no Makefile, so PGXS cannot build it", root);
    g_autofree char *absolute = g_canonicalize_filename(root, NULL);
    const char *folder = path_join(
        arena, "contrib", regex_replace_all(arena, strrchr(absolute, '/') + 1, "[^\\w.-]", "_"));
    while (tree_has_folder(job->tree, folder))
        folder = arena_printf(arena, "%s_", folder);
    TextList paths = source_files(arena, root);
    LIST_FOREACH (file, *overlay)
        text_list_add(arena, &paths, file->path);
    *overlay = (Overlay){0};
    LIST_FOREACH (path, paths) {
        const TreeFile *file = tree_file(own, *path);
        if (!file)
            continue;
        LIST_PUSH(arena, overlay,
                  (OverlayFile){path_join(arena, folder, *path), file->text, file->size});
        tree_lay(job->tree, &overlay->items[overlay->count - 1]);
    }
    changes_move_into(arena, job->changes, folder);
    job->report.extension = root;
    job->report.extension_in_tree = folder;
    return true;
}

/* `overlay` gets what the source lacks of them. */
static bool read_changes(CoverJob *job, Overlay *overlay, Error *error) {
    const CoverRequest *request = &job->request;
    Tree *tree = request->extension ? tree_new(job->arena, request->extension) : job->tree;
    if (!LIST_ALL(input, request->inputs, read_input(job, *input, tree, error)))
        return false;
    if (request->limit > 0)
        job->changes.count = MIN(job->changes.count, request->limit);
    return (!request->base ||
            changes_diff_against(job->arena, job->changes, tree, request->base, error)) &&
           overlay_plan(job->arena, job->changes, tree, overlay, error) &&
           (!request->extension || take_in_extension(job, tree, overlay, error));
}

static TargetClass probe_line(void *context, const char *file, int line) {
    const CounterMap *map = context;
    g_autoptr(Arena) arena = arena_new();
    if (counter_map_routines(map, file).count == 0)
        return TARGET_NOT_COMPILED;
    return counter_map_sites(arena, map, file, line).count > 0 ? TARGET_EXECUTABLE
                                                               : TARGET_NOT_EXECUTABLE;
}

/* The data set's lines and measures are those of a build without assertions. */
static Build *open_build(const CoverJob *job, const char *source, Overlay overlay, Error *error) {
    const CoverRequest *request = &job->request;
    const char *configure = request->configure;
    if (request->input_kind != INPUT_DATASET && !strstr(configure ?: "", "able-cassert"))
        configure = g_strchomp(arena_printf(job->arena, "--enable-cassert %s", configure ?: ""));
    return build_open(&(BuildRequest){source, overlay, configure, job->report.extension_in_tree,
                                      request->cancelled, request->announce},
                      error);
}

static bool trees_are_sound(CoverJob *job, Error *error) {
    const char *const trees[] = {job->request.source, job->request.corpus, job->request.base};
    for (size_t i = 0; i < G_N_ELEMENTS(trees); i++)
        if (trees[i] && !tree_is_postgres(job->arena, trees[i], NULL, error))
            return false;
    return true;
}

/* The source itself is the base of a patch that it lacks, and so is any change undone. */
static bool base_is_another_tree(const CoverRequest *request) {
    g_autofree char *source = realpath(request->source, NULL);
    g_autofree char *base = request->base ? realpath(request->base, NULL) : NULL;
    return base && g_strcmp0(source, base) != 0;
}

bool cover_open_base(CoverJob *job, Error *error) {
    if (!base_is_another_tree(&job->request))
        return true;
    job->base = open_build(job, job->request.base, (Overlay){0}, error);
    cover_end_phase(job, "base build");
    return job->base != NULL;
}

CoverJob *cover_open(Arena *arena, const CoverRequest *request, Error *error) {
    g_autoptr(CoverJob) job = ARENA_NEW(arena, CoverJob);
    *job = (CoverJob){arena, *request, .tree = tree_new(arena, request->source),
                      .phase_start = g_get_monotonic_time()};
    job->report = (CoverReport){request->source, NULL, request->corpus, request->base, job->tree};
    Overlay overlay = {0};
    /* A folder that cannot be used should be refused before minutes of building. */
    if (!trees_are_sound(job, error) || !read_changes(job, &overlay, error) ||
        (request->folder && !(job->state = run_state_open(request->folder, error))) ||
        !(job->build = open_build(job, request->source, overlay, error)))
        return NULL;
    changes_locate(arena, job->changes, job->tree);
    changes_classify(job->changes, probe_line, job->build->map);
    changes_group(arena, job->changes, request->group_window);

    job->report.version = job->build->version;
    LIST_FOREACH (change, job->changes)
        LIST_PUSH(arena, &job->report.changes,
                  (ReportChange){
                      change, .outcomes = ARENA_ARRAY(arena, TargetOutcome, change->targets.count),
                      .branches = ARENA_ARRAY(arena, BranchOutcomes, change->targets.count)});
    cover_end_phase(job, "build");
    return g_steal_pointer(&job);
}

void cover_close(CoverJob *job) {
    if (!job)
        return;
    run_state_close(job->state);
    corpus_profile_clear(&job->profile);
    build_close(job->base);
    build_close(job->build);
}

const CoverReport *cover_explain(CoverJob *job) {
    Arena *arena = job->arena;
    if (job->analyzer)
        return &job->report;
    job->analyzer = analyzer_new(arena, job->build->tree);
    for (int i = 0; i < job->changes.count && !cover_cancelled(job); i++) {
        ChangeContext context = context_of_change(arena, job->analyzer, &job->changes.items[i]);
        job->report.changes.items[i].context = arena_copy(arena, &context, sizeof context);
    }
    if (analyzer_warning(job->analyzer))
        LIST_PUSH(arena, &job->report.warnings, analyzer_warning(job->analyzer));
    cover_end_phase(job, "context");
    return &job->report;
}

/* Running */

static void note_incident(void *context, ClusterOutcome outcome, const char *sql,
                          const char *detail) {
    CoverJob *job = context;
    run_state_note_incident(job->state, outcome == CLUSTER_HUNG, sql, detail);
}

void cover_plan(CoverJob *job) {
    cover_explain(job);
    job->setup = (TrialSetup){job->build,
                              .screen = job->request.rounds.screening,
                              .cancelled = job->request.cancelled,
                              .on_incident = job->state ? note_incident : NULL,
                              .context = job,
                              .plain = job->request.sql_only};
    cover_set_goals(job);
    cover_set_comparisons(job);
}

/* The same input must give the same tests, whichever thread found a case first. */
static int by_first_goal_then_text(const void *left, const void *right) {
    const SqlCase *a = left;
    const SqlCase *b = right;
    int order = (a->goals.count > 0 ? a->goals.items[0] : -1) -
                (b->goals.count > 0 ? b->goals.items[0] : -1);
    for (int i = 0; order == 0 && i < MIN(a->statements.count, b->statements.count); i++)
        order = strcmp(a->statements.items[i], b->statements.items[i]);
    return order != 0 ? order : a->statements.count - b->statements.count;
}

CaseList cover_cases(Arena *arena, const CoverJob *job) {
    CaseList cases = case_store_cases(arena, job->store);
    LIST_SORT(cases, by_first_goal_then_text);
    return cases;
}

/* Work on a thread of its own, beside a stage that leaves a core idle. */
typedef struct {
    Arena *arena;
    CoverJob *job;
    TextList warnings;
    Error error;
} SideWork;

static void *build_all_bases(void *context) {
    SideWork *building = context;
    IntList all = {0};
    for (int i = 0; i < building->job->changes.count; i++)
        LIST_PUSH(building->arena, &all, i);
    cover_build_bases(building->arena, building->job, all, &building->warnings, &building->error);
    return NULL;
}

/* make leaves a core idle for much of a small build, and so does a suite. */
static bool profile_and_build_bases(CoverJob *job, Error *error) {
    SideWork building = {arena_new_child(job->arena), job};
    GThread *builder = g_thread_new("bases", build_all_bases, &building);
    bool thorough = !cover_has_diffs(job) || job->request.budget >= THOROUGH_BUDGET;
    bool profiled = job->request.model_only ||
                    cover_profile(job, thorough ? PROFILE_THOROUGH : PROFILE_QUICK, error);
    g_thread_join(builder);
    cover_end_phase(job, "corpus and bases");
    LIST_APPEND(job->arena, &job->report.warnings, building.warnings);
    error_copy(error, &building.error);
    for (int i = 0; i < job->changes.count && error->kind == ERROR_NONE; i++)
        if (cover_is_refactoring(job, i))
            cover_build_mutants(job, i, error);
    return profiled && error->kind == ERROR_NONE;
}

static void *make_dictionary(void *context) {
    SideWork *making = context;
    CoverJob *job = making->job;
    g_autoptr(TrialRunner) runner = trial_runner_new(&job->setup);
    job->dict = dictionary_new(making->arena, runner, job->profile.corpus);
    trial_runner_check(runner, &making->error);
    return NULL;
}

/* The lines of one file are mined on one core, so the other prepares for the search. */
static bool mine(CoverJob *job, Error *error) {
    if (!job->profile.hits)
        return true;
    SideWork making = {arena_new_child(job->arena), job};
    GThread *maker = job->request.budget != 0 && !job->dict
                         ? g_thread_new("dictionary", make_dictionary, &making)
                         : NULL;
    bool mined = mine_goals(&job->setup, &job->profile, job->store, error);
    if (maker)
        g_thread_join(maker);
    error_copy(error, &making.error);
    cover_end_phase(job, "mining");
    return mined && error->kind == ERROR_NONE;
}

const CoverReport *cover_run(CoverJob *job, Error *error) {
    bool (*const STAGES[])(CoverJob *, Error *) = {
        cover_open_base,
        profile_and_build_bases,
        cover_resume,
        cover_adopt_kept,
        mine,
        cover_search,
        cover_ask_model,
        cover_go_beyond_sql,
        cover_search_again,
        cover_explain_misses,
        cover_compare_cases,
        cover_report_findings,
        cover_publish,
    };
    cover_plan(job);
    for (size_t i = 0; i < G_N_ELEMENTS(STAGES) && !cover_cancelled(job); i++)
        if (!(STAGES[i](job, error) && run_state_is_sound(job->state, error)) &&
            !cover_cancelled(job))
            return NULL;
    *error = (Error){0};
    if (cover_goes_on(job, error))
        return &job->report;
    error_hint(error, "the same command goes on from here");
    return NULL;
}

const CoverReport *cover_keep(CoverJob *job, const Source *script, Error *error) {
    job->kept = script;
    job->request.budget = 0;
    job->request.rounds.first.endpoint = NULL;
    return cover_screen(job, script, error) ? cover_run(job, error) : NULL;
}
