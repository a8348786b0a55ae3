#include "batch/examiner.h"

#include "base/source.h"

enum { OVERTIME_SECONDS = 5 }; /* for a search to notice its limit and wind up */

/* A question is texts with a zero after each: the dialect, and each part's name and SQL. */

static void put_text(GString *question, const char *text) {
    g_string_append_len(question, text, (gssize)strlen(text) + 1);
}

static const char *take_text(const char **cursor) {
    const char *text = *cursor;
    *cursor += strlen(text) + 1;
    return text;
}

GString *examiner_question(const Pair *pair) {
    GString *question = g_string_new(NULL);
    put_text(question, pair->dialect->name);
    for (int i = 0; i < PART_COUNT; i++) {
        put_text(question, pair->parts[i]->name);
        put_text(question, pair->parts[i]->text);
    }
    return question;
}

static const Source *take_source(Arena *arena, const char **cursor) {
    const char *name = take_text(cursor);
    return source_from_text(arena, name, take_text(cursor));
}

static Setup read_question(Arena *arena, const char *cursor) {
    Setup setup = {.dialect = dialect_find(take_text(&cursor))};
    setup.schema = take_source(arena, &cursor);
    for (int i = 0; i < MOST_SUBJECTS; i++)
        setup.queries[i] = take_source(arena, &cursor);
    return setup;
}

static char *to_text(json_t *json) {
    char *text = json_dumps(json, 0);
    json_decref(json);
    return text;
}

char *examiner_error(const Error *error) {
    return to_text(json_pack("{s:s, s:o}", "verdict", "error", "error", error_to_json(error)));
}

char *examiner_answer(const TaskReport *report) {
    if (report->fate == TASK_DONE)
        return report->size > 0 ? g_strdup(report->reply) : NULL;
    if (report->fate == TASK_OVERRAN)
        return to_text(diff_to_json(
            &(Diff){VERDICT_UNKNOWN, .reason = "time ran out, and the search had to be killed"}));
    Error death = {0};
    error_set(&death, ERROR_SYSTEM, "the process that compared this pair died: %s", report->cause);
    return examiner_error(&death);
}

/* Leaves the engine, if there is to be one, connected and empty. */
static bool ready_engine(Examiner *examiner, Deadline outer, Error *error) {
    const char *address = examiner->terms.engine_address;
    if (!address)
        return true;
    Deadline deadline = deadline_within(outer, CONNECTING_SECONDS);
    Error failure = {0};
    if (examiner->engine && engine_reset(examiner->engine, deadline, &failure) != ENGINE_DONE)
        g_clear_pointer(&examiner->engine, engine_close);
    if (!examiner->engine)
        examiner->engine = engine_open(address, deadline, error);
    return examiner->engine != NULL;
}

static char *examine(Examiner *examiner, const Task *task) {
    const Examination *terms = &examiner->terms;
    Error error = {0};
    if (!ready_engine(examiner, task->deadline, &error))
        return examiner_error(&error);
    g_autoptr(Arena) arena = arena_new();
    Setup setup = read_question(arena, task->request->str);
    setup.deadline = deadline_within(task->deadline, terms->timeout);
    setup.seed = terms->seed;
    setup.engine = examiner->engine;
    g_autoptr(Workspace) workspace = workspace_open(arena, &setup, &error);
    Diff diff = {0};
    return workspace && diff_run(workspace, &terms->diff, &diff, &error)
               ? to_text(diff_to_json(&diff))
               : examiner_error(&error);
}

static void perform(void *context, const Task *task, GString *reply) {
    g_autofree char *answer = examine(context, task);
    if (!deadline_cancelled(task->deadline))
        g_string_append(reply, answer);
}

static void leave(void *context) {
    Examiner *examiner = context;
    engine_close(examiner->engine);
}

Work examiner_work(Examiner *examiner, int jobs, const atomic_bool *cancelled) {
    const Examination *terms = &examiner->terms;
    double seconds =
        terms->timeout + OVERTIME_SECONDS + (terms->engine_address ? CONNECTING_SECONDS : 0);
    return (Work){jobs, seconds, {.cancelled = cancelled}, perform, leave, examiner};
}
