#include "app/cli/diagnose/card.h"
#include "app/cli/each.h"
#include "app/cli/review/report.h"
#include "app/cli/show_diff.h"
#include "project/review/review.h"

typedef struct {
    const char *base;
    const char **schema;
    const char **queries;
    const char *fail_on;
    SplitFlags split;
} Flags;

typedef struct {
    ReviewOptions options;
    ReviewItems items;
} Job;

/* In a worker */

typedef struct {
    Screen screen;
    char *text;
    size_t size;
} Capture;

static void capture_start(Capture *capture, Arena *arena) {
    capture->screen = (Screen){open_memstream(&capture->text, &capture->size), arena};
}

static void capture_finish(Capture *capture, json_t *object) {
    fclose(capture->screen.stream);
    json_object_set_new(object, "shown", text_to_json(capture->text));
    free(capture->text);
}

static void add_texts(Arena *arena, const StatementReview *review, json_t *record) {
    static const char *const NAMES[] = {"the old statement", "the new statement"};
    Capture capture;
    LIST_FOREACH (placed, review->findings) {
        capture_start(&capture, arena);
        show_finding(&capture.screen, placed->source, &placed->finding);
        capture_finish(&capture, json_array_get(json_object_get(record, "findings"),
                                                placed - review->findings.items));
    }
    if (review->diff && review->diff->verdict == VERDICT_DIFFER) {
        capture_start(&capture, arena);
        show_diff(&capture.screen, review->diff, "two", NAMES);
        capture_finish(&capture, record);
    }
}

static Status review_one(Invocation *invocation, int index, const void *context) {
    const Job *job = context;
    const ReviewItem *item = &job->items.items[index];
    ReviewOptions options = job->options;
    StatementReview review;
    if (item->old.statement &&
        !invocation_engine_for(invocation, item->new.package->dialect, &options.engine))
        return STATUS_FAILED;
    options.cancelled = invocation->interrupted;
    if (!review_statement(invocation->arena, &options, item, &review, &invocation->error))
        return STATUS_FAILED;
    json_t *record = review_to_json(&review);
    add_texts(invocation->arena, &review, record);
    write_json(invocation->output.stream, record);
    return STATUS_FINE;
}

/* The whole */

/* If dbt must compile the base, it compiles the working tree alike. */
static bool read_base(const FileView *now, GitCommit *commit, Project *project, Packages *old,
                      Packages *new, Error *error) {
    FileView then = *now;
    bool had_compiled = project->compiles_dbt;
    then.commit = commit;
    if (!project_read(&then, project, old, error))
        return false;
    if (project->compiles_dbt == had_compiled)
        return true;
    *new = (Packages){0};
    return project_read(now, project, new, error);
}

static bool plan(Invocation *invocation, Project *project, const char *base, ReviewItems *items) {
    Arena *arena = invocation->arena;
    Error *error = &invocation->error;
    FileView now = {arena, invocation->encoding,
                    .memo = arena_new_table(arena, g_str_hash, g_str_equal)};
    Packages new = {0}, old = {0};
    GitCommit *commit = base ? git_start(arena, project->root, error) : NULL;
    if (error->kind != ERROR_NONE || !project_read(&now, project, &new, error) ||
        !invocation_spares(invocation, new) ||
        (base &&
         !(git_choose(commit, base, error) && read_base(&now, commit, project, &old, &new, error))))
        return false;
    if (new.count + old.count == 0)
        return error_set(error, ERROR_INPUT, "no statement was found in %s",
                         project->focus ?: project->root);
    return review_plan(arena, project, new, base ? &old : NULL, items, error);
}

/* A statement whose review fails is reported as not checked, and the others still count. */
static json_t *record_of(const ReviewItem *item, const WorkOutcome *outcome) {
    StatementReview review;
    if (!review_is_settled(item, &review) && !outcome->error)
        return json_loads(outcome->output, JSON_ALLOW_NUL, NULL);
    json_t *record = review_to_json(&review);
    if (outcome->error)
        json_object_update_new(
            record,
            json_pack("{s:b, s:[o], s:s*}", "checked", false, "limits",
                      json_sprintf("Not checked: %s.", member_text(outcome->error, "message")),
                      "change", item->old.statement ? "unknown" : NULL));
    return record;
}

static Status review_all(Invocation *invocation, const Job *job, const Split *split,
                         ReviewReport *report) {
    Arena *arena = invocation->arena;
    IntList indexes = {0};
    for (int i = 0; i < job->items.count; i++)
        if (split_has(split, i) && !review_is_settled(&job->items.items[i], &(StatementReview){0}))
            LIST_PUSH(arena, &indexes, i);
    WorkOutcome *outcomes = ARENA_ARRAY(arena, WorkOutcome, job->items.count);
    if (!each_run(invocation, indexes, split->jobs, review_one, job, outcomes))
        return STATUS_FAILED;
    json_t *records = arena_own_json(arena, json_array());
    Status status = STATUS_FINE;
    for (int i = 0; i < job->items.count; i++) {
        if (!split_has(split, i))
            continue;
        json_t *record = record_of(&job->items.items[i], &outcomes[i]);
        json_array_append_new(records, record);
        status = status_worse(status, outcomes[i].error                  ? STATUS_FAILED
                                      : gate_stops(report->gate, record) ? STATUS_FOUND
                                                                         : STATUS_FINE);
    }
    report->statements = records;
    Screen screen = screen_on(invocation->output.stream, arena);
    review_report_write(&screen, invocation->format, report);
    output_commit(&invocation->output, &invocation->error);
    return status;
}

static TextList list_of(const char **texts) {
    return (TextList){texts, texts ? (int)g_strv_length((char **)texts) : 0};
}

static Status run(Invocation *invocation) {
    Error *error = &invocation->error;
    Flags flags = {0};
    const GOptionEntry own[] = {
        TEXT_OPTION("base", &flags.base, "REV",
                    "Compare with this revision of git's, and count only new findings"),
        REPEATED_OPTION("schema", &flags.schema, "FILE",
                        "A script, a folder of migrations or a database"),
        REPEATED_OPTION("queries", &flags.queries, "FILE", "A file or a folder of statements"),
        TEXT_OPTION(
            "fail-on", &flags.fail_on, "LIST",
            "Of error, warning, hint, differ, unknown, unchecked; or never (warning,differ)"),
        TEXT_OPTION("jobs", &flags.split.jobs, "N",
                    "How many statements to review at once (one for each core)"),
        TEXT_OPTION("shard", &flags.split.shard, "K/N",
                    "Review only the Kth of every N statements"),
        {0},
    };
    Split split;
    if (!invocation_parse(invocation, own) || !split_read(&flags.split, &split, error) ||
        (invocation->arguments.count > 1 &&
         !invocation_fail_usage(invocation, "at most one project")))
        return STATUS_FAILED;
    Project project = {.schema = list_of(flags.schema),
                       .queries = list_of(flags.queries),
                       .fail_on = flags.fail_on};
    g_autoptr(Knowledge) knowledge = knowledge_open(NULL, error);
    Job job = {{&project, knowledge, invocation->timeout, invocation->seed, invocation->lenient}};
    ReviewReport report = {.base = flags.base, .shard = split.shard};
    if (!invocation_find_project(invocation, &project) ||
        !gate_parse(project.fail_on, &report.gate, error) ||
        !plan(invocation, &project, flags.base, &job.items) || !invocation_open_output(invocation))
        return STATUS_FAILED;
    return review_all(invocation, &job, &split, &report);
}

const Command REVIEW_COMMAND = {
    .name = "review",
    .usage = "[PATH] [--base REV]",
    .summary = "Diagnoses every statement of a project, and says what a change does to them.\n"
               "It reads sqlc.yaml, a dbt project, SQLDelight's folders or " PROJECT_CONFIG ".",
    .example = "sqlattest review --schema schema.sql --queries query.sql",
    .formats = REVIEW_FORMATS,
    .options = OPTION_ALL | OPTION_LENIENT,
    .run = run,
};
