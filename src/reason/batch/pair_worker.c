#include "reason/batch/pair_worker.h"

#include "base/source.h"
#include "engine/schemas/markers.h"
#include "engine/schemas/reading.h"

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

GString *pair_worker_question(const Pair *pair) {
    GString *question = g_string_new(NULL);
    put_text(question, pair->dialect->full_name);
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
    Setup setup = {.takes_writes = true};
    setup.sides[0].dialect = dialect_find(take_text(&cursor));
    setup.sides[0].schema = markers_up(arena, take_source(arena, &cursor));
    for (int i = 0; i < MOST_SUBJECTS; i++)
        setup.sides[i].query = take_source(arena, &cursor);
    return setup;
}

static char *to_text(json_t *json) {
    char *text = json_dumps(json, 0);
    json_decref(json);
    return text;
}

char *pair_worker_error(const Error *error) {
    return to_text(json_pack("{s:s, s:o}", "verdict", "error", "error", error_to_json(error)));
}

char *pair_worker_answer(const TaskReport *report) {
    if (report->fate == TASK_DONE)
        return report->size > 0 ? g_strdup(report->reply) : NULL;
    if (report->fate == TASK_OVERRAN)
        return to_text(diff_to_json(
            &(Diff){VERDICT_UNKNOWN, .reason = "time ran out, and the search had to be killed"}));
    Error death = {0};
    error_set(&death, ERROR_SYSTEM, "the process that compared this pair died: %s", report->cause);
    return pair_worker_error(&death);
}

/* Leaves the engine, if there is to be one, connected and empty. */
static bool ready_engine(PairWorker *pair_worker, Deadline outer, Error *error) {
    const char *address = pair_worker->settings.engine_address;
    if (!address)
        return true;
    Deadline deadline = deadline_within(outer, CONNECTING_SECONDS);
    Error failure = {0};
    if (pair_worker->engine && engine_reset(pair_worker->engine, deadline, &failure) != ENGINE_DONE)
        g_clear_pointer(&pair_worker->engine, engine_close);
    if (!pair_worker->engine)
        pair_worker->engine =
            throwaways_open_address(pair_worker->settings.throwaways, address, deadline, error);
    return pair_worker->engine != NULL;
}

static char *compare_pair(PairWorker *pair_worker, const Task *task) {
    const PairSettings *settings = &pair_worker->settings;
    Error error = {0};
    if (!ready_engine(pair_worker, task->deadline, &error))
        return pair_worker_error(&error);
    g_autoptr(Arena) arena = arena_new();
    Setup setup = read_question(arena, task->request->str);
    setup.deadline = deadline_within(task->deadline, settings->timeout);
    setup.seed = settings->seed;
    setup.lenient = settings->lenient;
    setup.throwaways = settings->throwaways;
    setup.sides[0].engine = pair_worker->engine;
    g_autoptr(Workspace) workspace = workspace_open(arena, &setup, &error);
    Diff diff = {0};
    return workspace && diff_run(workspace, &settings->diff, &diff, &error)
               ? to_text(diff_to_json(&diff))
               : pair_worker_error(&error);
}

static void perform(void *context, const Task *task, GString *reply) {
    g_autofree char *answer = compare_pair(context, task);
    if (!deadline_cancelled(task->deadline))
        g_string_append(reply, answer);
}

static void leave(void *context) {
    PairWorker *pair_worker = context;
    engine_close(pair_worker->engine);
}

/* A question starts with its dialect. */
static double seconds_for_server(const char *question) {
    return dialect_has(dialect_find(question), IS_EMBEDDED) ? 0 : SCRIPT_SECONDS;
}

Work pair_worker_work(PairWorker *pair_worker, int jobs, const atomic_bool *cancelled) {
    const PairSettings *settings = &pair_worker->settings;
    double seconds =
        settings->timeout + OVERTIME_SECONDS + (settings->engine_address ? CONNECTING_SECONDS : 0);
    return (Work){jobs,
                  seconds,
                  {.cancelled = cancelled},
                  perform,
                  leave,
                  pair_worker,
                  settings->throwaways ? seconds_for_server : NULL};
}
