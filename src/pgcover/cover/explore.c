/* Spends the budget on differences and on what mining missed. Runs that resume each other share one
 * budget. */
#include "pgcover/cover/job.h"

#include "base/regex.h"
#include "pgcover/fuzz/search.h"
#include "pgcover/llm_rounds/reply.h"

/* Without --budget: more time for more missed goals, but no more than a person will wait. */
static const double LEAST_USUAL_SECONDS = 20;
static const double SECONDS_A_GOAL = 2;
static const double MOST_USUAL_SECONDS = 60;

/* How far into the budget each stage may run. What the second leaves goes to the third. */
static const double FIRST_SEARCH_ENDS = 0.5;
static const double HARNESS_ENDS = 0.9;

static int open_comparisons(const CoverJob *job) {
    int open = 0;
    LIST_FOREACH (comparison, job->setup.comparisons)
        open += comparison->build && case_store_showing(job->store, comparison) == SHOWN_NOT;
    return open;
}

static const char *job_key(Arena *arena, const CoverJob *job) {
    g_autoptr(GString) text = g_string_new(job->build->id);
    g_string_append_printf(text, " %" G_GUINT64_FORMAT, job->request.seed);
    LIST_FOREACH (goal, job->setup.goals)
        g_string_append_printf(text, " %s:%d", goal->file, goal->line);
    return arena_take(arena, g_compute_checksum_for_string(G_CHECKSUM_SHA1, text->str, -1));
}

typedef struct {
    CoverJob *job;
    const char *key;
    double spent_before;
    int64_t started;
    Deadline deadline;
} Budget;

static Budget budget_until(Arena *arena, CoverJob *job, double share) {
    if (job->request.budget < 0)
        job->request.budget =
            open_comparisons(job) > 0
                ? MOST_USUAL_SECONDS
                : MIN(LEAST_USUAL_SECONDS +
                          SECONDS_A_GOAL * case_store_missed(arena, job->store).count,
                      MOST_USUAL_SECONDS);
    const char *key = job_key(arena, job);
    double spent = run_state_spent(job->state, key);
    double seconds = job->request.budget * share - spent;
    Deadline over = {1, job->request.cancelled};
    return (Budget){job, key, spent, g_get_monotonic_time(),
                    seconds > 0.1 ? deadline_after(seconds, over.cancelled) : over};
}

static void note_spending(void *context) {
    const Budget *budget = context;
    int64_t until = CLAMP(budget->deadline.end, budget->started, g_get_monotonic_time());
    run_state_note_spent(budget->job->state, budget->key,
                         budget->spent_before + (double)(until - budget->started) / G_USEC_PER_SEC);
}

static bool is_about(const Template *template, const ChangeContext *context, const Change *change) {
    bool about = LIST_ANY(feature, context->features, strstr(template->tags, *feature));
    for (int i = 0; i < change->groups.count; i++)
        about |= strstr(template->tags, context->groups[i].module) != NULL;
    return about;
}

/* The SQL in a change's message, which may be quoted with psql's prompts. */
static TemplateList examples_of(Arena *arena, const Change *change) {
    TemplateList examples = {0};
    TextList scripts =
        reply_cases(arena, regex_replace_all(arena, change->message, "^\\s*\\w*[=-]\\*?[>#] ", ""));
    LIST_FOREACH (script, scripts)
        LIST_PUSH(arena, &examples,
                  (Template){"the commit message", "", statements_of(arena, *script)});
    return examples;
}

/* SQL in the messages of unfinished changes, and the templates of their modules and features. */
static TemplateList starting_points(Arena *arena, const CoverJob *job) {
    TemplateList starts = {0};
    TemplateList templates = templates_built_in(arena);
    bool *wanted = ARENA_ARRAY(arena, bool, templates.count);
    int previous = -1;
    IntList missed = case_store_missed(arena, job->store);
    LIST_FOREACH (goal, missed) {
        int index = job->setup.goals.items[*goal].change;
        const ReportChange *change = &job->report.changes.items[index];
        if (index == previous)
            continue;
        previous = index;
        TemplateList examples = examples_of(arena, change->change);
        LIST_APPEND(arena, &starts, examples);
        for (int i = 0; i < templates.count; i++)
            wanted[i] |= is_about(&templates.items[i], change->context, change->change);
    }
    for (int i = 0; i < templates.count; i++)
        if (wanted[i])
            LIST_PUSH(arena, &starts, templates.items[i]);
    return starts;
}

static bool search(CoverJob *job, double share, bool first, Error *error) {
    g_autoptr(Arena) arena = arena_new();
    if (job->request.model_only ||
        case_store_missed(arena, job->store).count + open_comparisons(job) == 0)
        return true;
    Budget budget = budget_until(arena, job, share);
    if (deadline_passed(budget.deadline) && !first)
        return true;
    TemplateList *examples = ARENA_ARRAY(arena, TemplateList, job->changes.count);
    for (int i = 0; i < job->changes.count; i++)
        examples[i] = examples_of(arena, &job->changes.items[i]);
    FuzzRequest request = {
        .setup = &job->setup,
        .store = job->store,
        .profile = &job->profile,
        .dict = job->dict,
        .contexts = job->contexts.items,
        .index = analyzer_index(job->analyzer),
        .changes = job->changes,
        .examples = examples,
        .starts = starting_points(arena, job),
        .seed = job->request.seed + (uint64_t)budget.spent_before,
        .deadline = budget.deadline,
        .tick = note_spending,
        .context = &budget,
    };
    FuzzTally tally = {0};
    bool searched = fuzz_search(&request, &tally, error);
    note_spending(&budget);
    cover_end_phase(
        job,
        arena_printf(job->arena, "search of %" G_GINT64_FORMAT " cases, %d%% ending in an error",
                     tally.trials, (int)(100 * tally.failed_mutants / MAX(tally.mutants, 1))));
    return searched;
}

bool cover_search(CoverJob *job, Error *error) {
    g_autoptr(Arena) arena = arena_new();
    bool alone = !job->request.rounds.first.endpoint &&
                 (job->request.sql_only || case_store_missed_lines(arena, job->store).count == 0);
    return search(job, alone ? 1 : FIRST_SEARCH_ENDS, true, error);
}

bool cover_search_again(CoverJob *job, Error *error) {
    return search(job, 1, false, error);
}

static void note_script(void *context, const HarnessTest *script) {
    const Budget *budget = context;
    run_state_note_script(budget->job->state, script);
}

bool cover_go_beyond_sql(CoverJob *job, Error *error) {
    g_autoptr(Arena) arena = arena_new();
    if (job->request.sql_only || job->request.model_only ||
        case_store_missed_lines(arena, job->store).count == 0)
        return true;
    Budget budget = budget_until(arena, job, HARNESS_ENDS);
    HarnessRequest request = {
        .setup = &job->setup,
        .profile = &job->profile,
        .corpus = job->request.corpus,
        .store = job->store,
        .contexts = job->contexts.items,
        .earlier = run_state_scripts(arena, job->state),
        .deadline = budget.deadline,
        .found = note_script,
        .tick = note_spending,
        .context = &budget,
        .index = analyzer_index(job->analyzer),
        .warnings = &job->report.warnings,
    };
    if (request.earlier.count == 0 && deadline_passed(budget.deadline))
        return true;
    bool explored = harness_explore(job->arena, &request, &job->scripts, error);
    note_spending(&budget);
    cover_end_phase(job, "beyond one connection");
    return explored;
}
