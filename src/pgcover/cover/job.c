#include "pgcover/cover/job.h"

#include "pgcover/corpus/mine.h"
#include "pgcover/patch/overlay.h"

bool cover_cancelled(const CoverJob *job) {
    return deadline_cancelled((Deadline){.cancelled = job->request.cancelled});
}

void cover_end_phase(CoverJob *job, const char *phase) {
    int64_t now = g_get_monotonic_time();
    LIST_PUSH(job->arena, &job->report.timings,
              (ReportTiming){phase, (double)(now - job->phase_start) / G_USEC_PER_SEC});
    job->phase_start = now;
}

static bool read_changes(CoverJob *job, Error *error) {
    const CoverRequest *request = &job->request;
    Arena *arena = job->arena;
    switch (request->input_kind) {
    case INPUT_COMMITS:
        return changes_from_git(arena, request->source, request->input, request->cancelled,
                                &job->changes, error);
    case INPUT_PATCH:
        return changes_from_patch(arena, request->input, job->tree, &job->changes, error);
    case INPUT_DATASET:
        return changes_from_dataset(arena, request->input, &job->changes, error);
    case INPUT_LINES:
        return changes_from_lines(arena, request->input, &job->changes, error);
    }
    g_assert_not_reached();
}

static TargetClass probe_line(void *context, const char *file, int line) {
    const CounterMap *map = context;
    g_autoptr(Arena) arena = arena_new();
    if (counter_map_routines(map, file).count == 0)
        return TARGET_NOT_COMPILED;
    return counter_map_sites(arena, map, file, line).count > 0 ? TARGET_EXECUTABLE
                                                               : TARGET_NOT_EXECUTABLE;
}

static Build *open_build(const CoverJob *job, const char *source, Overlay overlay,
                         const char *purpose, Error *error) {
    const CoverRequest *request = &job->request;
    return build_open(&(BuildRequest){source, overlay, request->configure, purpose,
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

CoverJob *cover_open(const CoverRequest *request, Error *error) {
    Arena *arena = arena_new();
    g_autoptr(CoverJob) job = ARENA_NEW(arena, CoverJob);
    *job = (CoverJob){arena, *request, .tree = tree_new(arena, request->source),
                      .phase_start = g_get_monotonic_time()};
    Overlay overlay = {0};
    if (!trees_are_sound(job, error) || !read_changes(job, error))
        return NULL;
    if (request->limit > 0)
        job->changes.count = MIN(job->changes.count, request->limit);
    /* A folder that cannot be used should be refused before minutes of building. */
    if (!overlay_plan(arena, job->changes, job->tree, &overlay, error) ||
        (request->folder && !(job->state = run_state_open(request->folder, error))) ||
        !(job->build = open_build(job, request->source, overlay, NULL, error)))
        return NULL;
    changes_locate(arena, job->changes, job->tree);
    changes_classify(job->changes, probe_line, job->build->map);
    changes_group(arena, job->changes, request->group_window);

    job->report = (CoverReport){request->source, job->build->version, request->corpus,
                                request->base, job->tree};
    LIST_FOREACH (change, job->changes)
        LIST_PUSH(arena, &job->report.changes,
                  (ReportChange){change, .outcomes = ARENA_ARRAY(arena, TargetOutcome,
                                                                 change->targets.count)});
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
    arena_free(job->arena);
}

const CoverReport *cover_explain(CoverJob *job) {
    Arena *arena = job->arena;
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

static int goal_for(CoverJob *job, Owner owner) {
    const Target *target = &job->changes.items[owner.change].targets.items[owner.target];
    GoalList *goals = &job->setup.goals;
    if (target->class != TARGET_EXECUTABLE)
        return NO_GOAL;
    for (int i = 0; i < goals->count; i++)
        if (goals->items[i].line == target->line && strcmp(goals->items[i].file, target->file) == 0)
            return i;
    const CodeIndex *index = job->analyzer ? analyzer_index(job->analyzer) : NULL;
    LineGoal goal = goal_new(job->arena, job->build->map, index, target->file, target->line);
    if (coverage_reaches(job->build->startup, goal.sites)) {
        job->report.changes.items[owner.change].outcomes[owner.target] =
            (TargetOutcome){STATUS_STARTUP, .in_suite = KNOWN_YES};
        return NO_GOAL;
    }
    const LineGoal *last = goals->count > 0 ? &goals->items[goals->count - 1] : NULL;
    if (last)
        goal.group = last->group + (job->owners.items[goals->count - 1].change != owner.change ||
                                    strcmp(last->file, goal.file) != 0);
    LIST_PUSH(job->arena, goals, goal);
    LIST_PUSH(job->arena, &job->owners, owner);
    const ChangeContext *context = job->report.changes.items[owner.change].context;
    LIST_PUSH(job->arena, &job->contexts, context ? &context->targets[owner.target] : NULL);
    return goals->count - 1;
}

static void note_incident(void *context, ClusterOutcome outcome, const char *sql,
                          const char *detail) {
    CoverJob *job = context;
    run_state_note_incident(job->state, outcome == CLUSTER_HUNG, sql, detail);
}

void cover_set_goals(CoverJob *job) {
    job->setup = (TrialSetup){job->build,
                              .screen = job->request.rounds.screening,
                              .cancelled = job->request.cancelled,
                              .on_incident = note_incident,
                              .context = job,
                              .plain = job->request.sql_only};
    job->goal_of = ARENA_ARRAY(job->arena, int *, job->changes.count);
    for (int change = 0; change < job->changes.count; change++) {
        int targets = job->changes.items[change].targets.count;
        job->goal_of[change] = ARENA_ARRAY(job->arena, int, targets);
        for (int target = 0; target < targets; target++)
            job->goal_of[change][target] = goal_for(job, (Owner){change, target});
    }
}

IntList cover_goals_of(Arena *arena, const CoverJob *job, int change) {
    IntList goals = {0};
    for (int target = 0; target < job->changes.items[change].targets.count; target++) {
        int goal = job->goal_of[change][target];
        if (goal != NO_GOAL)
            int_list_add(arena, &goals, goal);
    }
    return goals;
}

/* The same input must give the same tests, whichever thread found a case first. */
static int by_first_goal_then_text(const void *left, const void *right) {
    const SqlCase *a = left;
    const SqlCase *b = right;
    int order = a->goals.items[0] - b->goals.items[0];
    for (int i = 0; order == 0 && i < MIN(a->statements.count, b->statements.count); i++)
        order = strcmp(a->statements.items[i], b->statements.items[i]);
    return order != 0 ? order : a->statements.count - b->statements.count;
}

CaseList cover_cases(Arena *arena, const CoverJob *job) {
    CaseList cases = case_store_cases(arena, job->store);
    LIST_SORT(cases, by_first_goal_then_text);
    return cases;
}

static bool open_base(CoverJob *job, Error *error) {
    if (!job->request.base)
        return true;
    g_autofree char *source = realpath(job->request.source, NULL);
    g_autofree char *base = realpath(job->request.base, NULL);
    job->base =
        open_build(job, base, (Overlay){0}, g_strcmp0(source, base) == 0 ? "base" : NULL, error);
    cover_end_phase(job, "base build");
    return job->base != NULL;
}

static bool mine(CoverJob *job, Error *error) {
    if (job->request.model_only || job->setup.goals.count == 0)
        return true;
    if (!corpus_profile_run(job->arena, &job->setup, job->request.corpus, &job->profile, error))
        return false;
    cover_end_phase(job, "corpus");
    bool mined = mine_goals(&job->setup, &job->profile, job->store, error);
    cover_end_phase(job, "mining");
    return mined;
}

const CoverReport *cover_run(CoverJob *job, Error *error) {
    bool (*const STAGES[])(CoverJob *, Error *) = {
        cover_resume,         mine,
        cover_search,         cover_ask_model,
        cover_go_beyond_sql,  cover_search_again,
        cover_explain_misses, open_base,
        cover_publish,
    };
    cover_explain(job);
    cover_set_goals(job);
    for (size_t i = 0; i < G_N_ELEMENTS(STAGES) && !cover_cancelled(job); i++)
        if (!(STAGES[i](job, error) && run_state_is_sound(job->state, error)) &&
            !cover_cancelled(job))
            return NULL;
    if (!cover_cancelled(job))
        return &job->report;
    *error = (Error){0};
    error_set(error, ERROR_SYSTEM, "interrupted");
    error_hint(error, "the same command goes on from here");
    return NULL;
}
