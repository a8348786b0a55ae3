#include "app/cli/each.h"

#include "app/cli/show.h"
#include "base/progress.h"
#include "base/workers.h"
#include "engine/schemas/reading.h"

enum {
    MOST_JOBS = 1000,
    TIME_LIMITS_A_TASK = 4, /* a review diagnoses two versions, and compares them */
};

static bool read_shard(const char *text, Shard *shard, Error *error) {
    g_auto(GStrv) parts = g_strsplit(text, "/", -1);
    int64_t index = 0;
    int64_t count = 0;
    if (g_strv_length(parts) != 2 ||
        !g_ascii_string_to_signed(parts[1], 10, 1, G_MAXINT, &count, NULL) ||
        !g_ascii_string_to_signed(parts[0], 10, 1, count, &index, NULL))
        return error_set(error, ERROR_INPUT,
                         "--shard takes K/N with K from 1 to N, such as 2/8, not `%s`", text);
    *shard = (Shard){(int)index, (int)count};
    return true;
}

bool split_read(const SplitFlags *flags, Split *split, Error *error) {
    int64_t jobs = 0;
    bool is_read = parse_number("--jobs", flags->jobs, 1, MOST_JOBS, &jobs, error) &&
                   read_shard(flags->shard ?: "1/1", &split->shard, error);
    split->jobs = (int)jobs;
    return is_read;
}

Status status_worse(Status a, Status b) {
    static const int RANKS[] = {
        [STATUS_FINE] = 0, [STATUS_UNDECIDED] = 1, [STATUS_FOUND] = 2, [STATUS_FAILED] = 3};
    return RANKS[a] >= RANKS[b] ? a : b;
}

typedef struct {
    const Invocation *invocation;
    StatementWork *work;
    const void *context;
} Assignment;

static json_t *reply_of(Status status, const char *output, const Error *error) {
    g_autofree char *complaint = error->kind != ERROR_NONE ? error_format(error) : NULL;
    return json_pack("{s:i, s:o, s:o*, s:o}", "status", complaint ? STATUS_FAILED : status,
                     "output", text_to_json(output), "error",
                     complaint ? error_to_json(error) : NULL, "complaint", text_to_json(complaint));
}

static json_t *perform_here(const Assignment *assignment, int index, const atomic_bool *cancelled) {
    g_autoptr(Arena) arena = arena_new();
    g_autofree char *output = NULL;
    size_t size = 0;
    Invocation own = *assignment->invocation;
    own.arena = arena;
    own.interrupted = cancelled;
    own.output = (Output){open_memstream(&output, &size)};
    Status status = assignment->work(&own, index, assignment->context);
    fclose(own.output.stream);
    json_t *reply = reply_of(status, output, &own.error);
    arena_clear(arena); /* before the engine, on which something in it may run */
    engine_close(own.engine);
    return reply;
}

static void perform(void *assignment, const Task *task, GString *reply) {
    json_auto_t *json = perform_here(assignment, (int)task->number, task->deadline.cancelled);
    g_autofree char *text = json_dumps(json, 0);
    g_string_append(reply, text);
}

static WorkOutcome outcome_of(Arena *arena, json_t *reply) {
    arena_own_json(arena, reply);
    return (WorkOutcome){(Status)member_integer(reply, "status"),
                         member_text_or_empty(reply, "output"), json_object_get(reply, "error"),
                         member_text(reply, "complaint")};
}

static json_t *reply_to(const TaskReport *report) {
    if (report->fate == TASK_DONE)
        return json_loads(report->reply, 0, NULL);
    Error death = {0};
    error_set(&death, ERROR_SYSTEM, "the process for this statement %s: %s",
              report->fate == TASK_OVERRAN ? "overran its time" : "died", report->cause);
    return reply_of(STATUS_FAILED, "", &death);
}

static void run_in_workers(Invocation *invocation, IntList indexes, int jobs,
                           Assignment *assignment, WorkOutcome *outcomes) {
    Deadline whole = {.cancelled = invocation->interrupted};
    g_autoptr(Workers) workers =
        workers_new(&(Work){jobs, TIME_LIMITS_A_TASK * (invocation->timeout + SCRIPT_SECONDS),
                            whole, perform, .context = assignment});
    g_auto(Progress) progress = progress_start("statements", indexes.count, whole);
    solver_preload();
    for (int submitted = 0, done = 0;
         done < indexes.count && invocation->error.kind == ERROR_NONE && !deadline_passed(whole);) {
        while (submitted < indexes.count && workers_have_room(workers) &&
               invocation->error.kind == ERROR_NONE)
            workers_submit(workers, indexes.items[submitted++], "", 0, &invocation->error);
        TaskReport report;
        if (workers_wait(workers, &report)) {
            outcomes[report.number] = outcome_of(invocation->arena, reply_to(&report));
            done++;
        }
        progress_update(&progress, done, "%s", "");
    }
}

bool each_run(Invocation *invocation, IntList indexes, int jobs, StatementWork *work,
              const void *context, WorkOutcome *outcomes) {
    Assignment assignment = {invocation, work, context};
    /* Its thread must not be there when the workers are forked. */
    g_clear_pointer(&invocation->engine, engine_close);
    if (indexes.count > 1 && jobs != IN_THIS_PROCESS)
        run_in_workers(invocation, indexes, jobs, &assignment, outcomes);
    else
        LIST_FOREACH (index, indexes)
            if (!atomic_load(invocation->interrupted))
                outcomes[*index] = outcome_of(
                    invocation->arena, perform_here(&assignment, *index, invocation->interrupted));
    return invocation->error.kind == ERROR_NONE &&
           (!atomic_load(invocation->interrupted) ||
            error_set(&invocation->error, ERROR_SYSTEM, "interrupted"));
}

static json_t *record_of(const NamedStatement *statement, const WorkOutcome *outcome) {
    json_t *record = json_pack("{s:o, s:o, s:i, s:O*}", "name", text_to_json(statement->name),
                               "file", text_to_json(statement->file->name), "line", statement->line,
                               "error", outcome->error);
    json_object_update_new(record, json_loads(outcome->output, JSON_ALLOW_NUL, NULL));
    return record;
}

Status each_show(Invocation *invocation, NamedStatements statements, const Split *split,
                 StatementWork *work, const void *context) {
    Arena *arena = invocation->arena;
    IntList indexes = {0};
    for (int i = 0; i < statements.count; i++)
        if (split_has(split, i))
            LIST_PUSH(arena, &indexes, i);
    WorkOutcome *outcomes = ARENA_ARRAY(arena, WorkOutcome, statements.count);
    if (!invocation_open_output(invocation) ||
        !each_run(invocation, indexes, split->jobs, work, context, outcomes))
        return STATUS_FAILED;
    Screen screen = screen_on(invocation->output.stream, arena);
    json_auto_t *records = json_array();
    Status status = STATUS_FINE;
    LIST_FOREACH (index, indexes) {
        const WorkOutcome *outcome = &outcomes[*index];
        status = status_worse(status, outcome->status);
        if (invocation_wants(invocation, "json")) {
            json_array_append_new(records, record_of(&statements.items[*index], outcome));
        } else {
            fputs(index > indexes.items ? "\n" : "", screen.stream);
            show_heading(&screen, "### %s", statement_address(arena, &statements.items[*index]));
            fprintf(screen.stream, "%s%s", outcome->output, outcome->complaint ?: "");
        }
    }
    if (invocation_wants(invocation, "json"))
        write_json(screen.stream, json_pack("{s:O}", "statements", records));
    /* One bad statement does not take the answers for the others with it. */
    output_commit(&invocation->output, &invocation->error);
    return status;
}
