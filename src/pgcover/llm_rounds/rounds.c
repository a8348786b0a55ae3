#include "pgcover/llm_rounds/rounds.h"

#include "pgcover/llm_rounds/asker.h"
#include "pgcover/llm_rounds/examples.h"
#include "pgcover/llm_rounds/reply.h"

/* A guess: more make fewer requests, but a longer prompt and reply for each. */
enum { GROUPS_A_QUESTION = 6 };

typedef struct {
    Arena *arena;
    const RoundSettings *settings;
    const RoundHost *host;
    Asker *asker;
    RoundTaskList tasks; /* copies, kept up to date */
    LIST(RoundQuestion) questions;
} Rounds;

RoundSettings round_settings_default(void) {
    return (RoundSettings){.first = model_settings_default(),
                           .later = model_settings_default(),
                           .rounds = 2,
                           .context_lines = 25,
                           .top_k = 2,
                           .group_slack = 2,
                           .line_slack = 1,
                           .later_slack = 1};
}

static Examples *read_examples(Arena *arena, const char *path, Error *error) {
    ChangeList changes = {0};
    if (path && !changes_from_dataset(arena, path, &changes, error))
        return NULL;
    Examples *examples = examples_new(arena, changes);
    if (path && examples_count(examples) == 0) {
        error_set(error, ERROR_INPUT, "no commit of %s has tests in `generated_sql_tests`", path);
        return NULL;
    }
    return examples;
}

static void plan_questions(Rounds *rounds, RoundTaskList tasks, const Examples *examples) {
    Arena *arena = rounds->arena;
    LIST_FOREACH (task, tasks) {
        RoundTask copy = {task->change, task->context, .cases = task->cases,
                          task->wants_difference};
        LIST_APPEND(arena, &copy.missed, task->missed);
        LIST_PUSH(arena, &rounds->tasks, copy);
    }
    LIST_FOREACH (task, rounds->tasks) {
        if (task->missed.count == 0 && !task->wants_difference)
            continue;
        ChangeList likest =
            examples_like(arena, examples, task->change, task->context, rounds->settings->top_k);
        int groups = task->change->groups.count;
        for (int first = 0; first < MAX(groups, 1); first += GROUPS_A_QUESTION)
            LIST_PUSH(arena, &rounds->questions,
                      (RoundQuestion){task, first, MIN(first + GROUPS_A_QUESTION, groups), likest});
    }
}

/* Returns how many of the missed targets were reached. */
static int take_trial(RoundTask *task, const RoundTrial *trial) {
    int before = task->missed.count;
    int kept = 0;
    for (int i = 0; i < before; i++) {
        Miss miss = task->missed.items[i];
        LIST_FOREACH (nearer, trial->nearer)
            if (nearer->target == miss.target)
                miss = *nearer;
        if (!LIST_HAS(trial->reached, miss.target))
            task->missed.items[kept++] = miss;
    }
    task->missed.count = kept;
    return before - kept;
}

static bool was_tried(const RoundQuestion *question, const char *sql) {
    return LIST_ANY(attempt, question->attempts, strcmp(attempt->sql, sql) == 0);
}

static int task_of(const Rounds *rounds, const RoundQuestion *question) {
    return (int)(question->task - rounds->tasks.items);
}

static bool try_case(Rounds *rounds, RoundQuestion *question, const char *sql, RoundReport *report,
                     Error *error) {
    Arena *arena = rounds->arena;
    ModelCase attempt = {sql, psql_screen(arena, sql, rounds->settings->screening)};
    if (!attempt.refusal.reason) {
        int task = task_of(rounds, question);
        RoundTrial trial = {0};
        if (!rounds->host->measure(rounds->host->context, arena, task, sql, &trial, error))
            return false;
        attempt.errors = trial.errors;
        attempt.differs = trial.differs && rounds->tasks.items[task].wants_difference;
        rounds->tasks.items[task].wants_difference &= !trial.differs;
        attempt.reached = take_trial(&rounds->tasks.items[task], &trial);
    }
    report->cases++;
    report->refused += attempt.refusal.reason != NULL;
    report->useful += attempt.reached > 0 || attempt.differs;
    report->reached += attempt.reached;
    LIST_PUSH(arena, &question->attempts, attempt);
    return true;
}

static bool ask(Rounds *rounds, RoundQuestion *question, RoundReport *report, Error *error) {
    const RoundHost *host = rounds->host;
    if (host->asking)
        host->asking(host->context, report->round, task_of(rounds, question));
    g_autoptr(Arena) scratch = arena_new();
    RoundAnswer answer;
    if (!asker_ask(rounds->asker, scratch, question, report->round, &answer, error))
        return false;
    model_usage_add(&report->usage, answer.usage);
    TextList cases = reply_cases(rounds->arena, answer.text);
    if (answer.problem) {
        if (report->unanswered++ == 0)
            report->problem = arena_strdup(rounds->arena, answer.problem);
    } else {
        report->replies++;
        report->cached_replies += answer.cached;
        question->replies++;
        question->empty_reply = cases.count == 0;
    }
    for (int i = 0; i < cases.count && !deadline_passed(host->deadline); i++)
        if (!was_tried(question, cases.items[i]) &&
            !try_case(rounds, question, cases.items[i], report, error))
            return false;
    return true;
}

static bool run_round(Rounds *rounds, RoundReport *report, Error *error) {
    const RoundHost *host = rounds->host;
    LIST_FOREACH (question, rounds->questions)
        if (question_is_open(question) && !deadline_passed(host->deadline) &&
            !ask(rounds, question, report, error))
            return false;
    LIST_FOREACH (task, rounds->tasks)
        report->still_missed += task->missed.count;
    return !host->round_ended || host->round_ended(host->context, report, error);
}

static bool has_open_question(const Rounds *rounds) {
    return LIST_ANY(question, rounds->questions, question_is_open(question));
}

bool rounds_run(Arena *arena, const RoundSettings *settings, RoundTaskList tasks,
                const RoundHost *host, RoundReportList *reports, Error *error) {
    if (!settings->first.endpoint)
        return true;
    Examples *examples = read_examples(arena, settings->examples_path, error);
    g_autoptr(Arena) connections = arena_new();
    Asker *asker = examples ? asker_open(connections, settings, host, error) : NULL;
    if (!asker)
        return false;
    Rounds rounds = {arena, settings, host, asker};
    plan_questions(&rounds, tasks, examples);
    for (int round = 0; round <= settings->rounds; round++) {
        if (!has_open_question(&rounds) || deadline_passed(host->deadline))
            break;
        RoundReport report = {round};
        if (!run_round(&rounds, &report, error))
            return false;
        LIST_PUSH(arena, reports, report);
    }
    return true;
}
