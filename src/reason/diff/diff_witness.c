/* What becomes of a database that shows a difference: it is shrunk, replayed and shown. */
#include "base/language.h"
#include "reason/diff/differ.h"

enum {
    TRIES_FOR_SMALLER = 150,  /* few, since every answer waits for them */
    TOO_LARGE_TO_REDRAW = 12, /* rows; a witness so large needs counts that small draws lack */
};

static bool shows_difference(Arena *arena, const Database *database, void *context) {
    Differ *differ = context;
    return differ_compare_quickly(differ, arena, database, &(Result){0}) == LIKENESS_DIFFERENT &&
           !(differ_settings_needed(differ, database) & ~differ->settings_allowed);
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
    reject(differ, _("the engine's result is not the evaluator's"));
    if (differ->diff->disagreement)
        return;
    differ->diff->disagreement = ARENA_MAKE(
        arena, Disagreement, .example = workspace_example(differ->workspace, arena, database),
        .subject = subject, .expected = result_copy(arena, expected),
        .actual = result_copy(arena, actual));
}

/* Replaces the results with the engines', if they give ones that the evaluator allows. */
static bool replay(Differ *differ, Arena *arena, const Database *database, Result *results) {
    Workspace *workspace = differ->workspace;
    Deadline deadline =
        deadline_after(deadline_seconds_left(workspace->deadline) + 2 * GRACE_SECONDS, NULL);
    Outcome outcomes[MOST_SUBJECTS];
    if (!differ_evaluate(differ, arena, database, outcomes))
        return false;
    Error problem = {0};
    Database loaded[MOST_SUBJECTS];
    EngineStatus status = observe_load(workspace, arena, database, deadline, loaded, &problem);
    for (int i = 0; status == ENGINE_DONE && i < MOST_SUBJECTS; i++) {
        const Subject *subject = &workspace->subjects[i];
        if (!subject->stage)
            continue;
        status = stage_outcome(subject->stage, arena, &loaded[i], subject->staged, deadline,
                               &results[i], &problem);
        if (status != ENGINE_DONE)
            break;
        subject_narrow_result(subject, arena, &results[i]);
        const Result *allowed =
            LIST_FIND(each, outcomes[i].results,
                      result_equal(each, &results[i], each->tied ? COMPARE_LIST : COMPARE_BAG));
        if (!allowed) {
            note_disagreement(differ, database, i, &outcomes[i].results.items[0], &results[i]);
            return false;
        }
        /* The engine's keys are only those that it happened to draw. */
        if (allowed->is_of_write)
            results[i] = *allowed;
        results[i].tied = allowed->tied;
        results[i].width = allowed->width;
        results[i].names = results[i].names ?: allowed->names;
    }
    differ_note_loss(differ, status, &problem);
    if (status != ENGINE_DONE)
        reject(differ, problem.message);
    return status == ENGINE_DONE;
}

/* The versions of the engines, if both queries ran on one. */
static const char *engines_used(const Workspace *workspace) {
    const Subject *subjects = workspace->subjects;
    if (!subjects[0].stage || !subjects[1].stage)
        return NULL;
    const char *left = engine_version(stage_engine(subjects[0].stage));
    const char *right = engine_version(stage_engine(subjects[1].stage));
    return strcmp(left, right) == 0 ? arena_strdup(workspace->arena, left)
                                    : arena_printf(workspace->arena, _("%s and %s"), left, right);
}

static bool present(Differ *differ, const Database *database) {
    Workspace *workspace = differ->workspace;
    Diff *diff = differ->diff;
    Example example = workspace_example(workspace, workspace->arena, database);
    bool replays = workspace_can_replay(workspace, &example);
    example.settings_needed |= observe_settings_needed(workspace, &example.database);
    Result results[MOST_SUBJECTS] = {0};
    Likeness likeness = differ_compare(differ, workspace->arena, &example.database, results);
    if (likeness == LIKENESS_UNDECIDED ||
        ((!workspace->modelled || !workspace_has_one_schema(workspace)) &&
         likeness != LIKENESS_DIFFERENT) ||
        (workspace->modelled && replays &&
         (workspace->subjects[0].stage || workspace->subjects[1].stage) &&
         !replay(differ, workspace->arena, &example.database, results)))
        return false;
    diff->verdict = VERDICT_DIFFER;
    diff->example = example;
    memcpy(diff->results, results, sizeof results);
    diff->replayed_on = replays ? engines_used(workspace) : NULL;
    return true;
}

/* Half of the grace is kept for the replay. */
static Shrinker shrinker_for(Differ *differ, bool (*shows)(Arena *, const Database *, void *)) {
    Workspace *workspace = differ->workspace;
    Deadline deadline = deadline_within(
        differ_grace(differ), deadline_seconds_left(differ_grace(differ)) - GRACE_SECONDS / 2);
    return (Shrinker){workspace->domains, workspace->evaluator, deadline, shows, differ};
}

/* Removing rows can end far from the smallest database, so fresh and varied ones get a chance. */
static Database seek_smaller(Differ *differ, const Shrinker *shrinker, Arena *arena,
                             Database best) {
    Generator *generator = differ->workspace->generator;
    g_autoptr(Arena) scratch = arena_new();
    for (int i = 0;
         i < TRIES_FOR_SMALLER && database_size(&best) > 1 &&
         database_size(&best) < TOO_LARGE_TO_REDRAW && !deadline_passed(shrinker->deadline);
         i++) {
        Database trial = {0};
        arena_clear(scratch);
        /* In turn: a variation, one row a table, and two if the best needs more than one. */
        int height = i % 3 == 2 ? CLAMP(database_height(&best), 1, 2) : 1;
        bool drawn = i % 3 == 0 ? generator_vary(generator, scratch, &best, &trial)
                                : generator_draw(generator, scratch, height, &trial);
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
    differ->settings_allowed = differ_settings_needed(differ, database);
    Database small =
        seek_smaller(differ, &shrinker, arena, shrink_rows(&shrinker, arena, database));
    Database readable = shrink_values(&shrinker, arena, &small);
    Database usual = readable;
    usual.settings.clock = settings_usual(usual.schema->settings).clock;
    if (g_strcmp0(usual.settings.clock, readable.settings.clock) != 0 &&
        shows_difference(arena, &usual, differ))
        readable = usual;
    return present(differ, &readable) || present(differ, database);
}

void differ_show_open(Differ *differ) {
    Workspace *workspace = differ->workspace;
    Shrinker shrinker = shrinker_for(differ, shows_openness);
    Database small = shrink_rows(&shrinker, workspace->arena, &differ->open);
    Database readable = shrink_values(&shrinker, workspace->arena, &small);
    differ->diff->example = workspace_example(workspace, workspace->arena, &readable);
    differ_compare(differ, workspace->arena, &differ->diff->example.database,
                   differ->diff->results);
    /* Only the engine can tell whether the rows meet a constraint that is not modelled. */
    Error problem = {0};
    Database loaded[MOST_SUBJECTS];
    if (schema_has_rules(workspace->schema, RULE_LEFT_TO_ENGINE) &&
        observe_load(workspace, workspace->arena, &differ->diff->example.database,
                     differ_grace(differ), loaded, &problem) != ENGINE_DONE) {
        differ->diff->verdict = VERDICT_UNKNOWN;
        differ->diff->example = (Example){0};
        differ->diff->reason =
            arena_printf(workspace->arena, _("the result is open on rows that do not load: %s"),
                         problem.message);
    }
}
