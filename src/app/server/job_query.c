/* The jobs that run a query, or find data for it. */
#include "app/server/routes.h"
#include "diagnose/dataset/reliance.h"
#include "diagnose/trace/trace.h"
#include "reason/diff/diff.h"
#include "reason/gen/gen.h"

enum { USUAL_SAMPLE_ROWS = 5, MOST_SAMPLE_ROWS = 100 };

json_t *job_run(Job *job) {
    const char *sql = job_text(job, job->request, "sql", REQUIRED);
    int rows = job_number(job, "max_rows", 1, MOST_RESULT_ROWS, RUN_USUAL_ROWS);
    DataSet *data = job_open_data(job);
    if (!data)
        return NULL;
    Run run = data_run(data, job->arena, sql, (RunLimits){job->deadline, rows, job->mebibytes});
    return run_to_json(&run);
}

json_t *job_trace(Job *job) {
    const Source *why_not = job_source(job, "why_not", OPTIONAL);
    TraceSetup setup = {
        .query = job_source(job, "sql", REQUIRED),
        .why_not = why_not ? why_not->text : NULL,
        .sample_rows = job_number(job, "sample_rows", 1, MOST_SAMPLE_ROWS, USUAL_SAMPLE_ROWS),
        .deadline = job->deadline,
        .mebibytes = job->mebibytes,
        .seed = JOB_SEED,
    };
    DataSet *data = setup.data = job_open_data(job);
    Trace trace = {0};
    return data && trace_run(job->arena, &setup, &trace, &job->refusal.error)
               ? trace_to_json(&trace)
               : NULL;
}

/* Generated data */

static Workspace *open_workspace(Job *job, const Source *query) {
    DataSet *data = job_open_data(job);
    if (!data)
        return NULL;
    Setup setup = {{{data_dialect(data), data_schema(data), query}},
                   job->deadline,
                   JOB_SEED,
                   job_is_lenient(job)};
    return workspace_open(job->arena, &setup, &job->refusal.error);
}

/* Adds the tables that have rows, so that a page can show grids and need not read INSERTs. */
static void add_tables(Arena *arena, const Database *database, json_t *object) {
    json_t *tables = json_array();
    LIST_FOREACH (used, database->schema->used) {
        const Table *table = *used;
        Result result = {table->columns.count,
                         ARENA_ARRAY(arena, const char *, table->columns.count),
                         database_rows(database, table)};
        if (table == database->schema->parameters || result.rows.count == 0)
            continue;
        for (int i = 0; i < result.width; i++)
            result.names[i] = table->columns.items[i].name;
        json_t *grid = data_result_to_json(&result);
        json_object_set_new(grid, "title", json_string(table->name));
        json_array_append_new(tables, grid);
    }
    json_object_set_new(object, "tables", tables);
}

json_t *job_gen(Job *job) {
    g_autoptr(Workspace) workspace = open_workspace(job, job_source(job, "sql", REQUIRED));
    Suite suite = {0};
    if (!workspace || !gen_run(workspace, &(GenOptions){0}, &suite, &job->refusal.error))
        return NULL;
    json_t *reply = suite_to_json(workspace, &suite);
    for (int i = 0; i < suite.cases.count; i++)
        add_tables(job->arena, &suite.cases.items[i].example.database,
                   json_array_get(json_object_get(reply, "cases"), i));
    return reply;
}

json_t *job_diff(Job *job) {
    DiffOptions options = {0};
    if (!comparison_parse(job_text(job, job->request, "compare", OPTIONAL), &options.comparison))
        refuse(&job->refusal, REFUSAL_BAD_REQUEST, "`compare` must be auto, bag, set or list");
    const Source *left = job_source(job, "left", REQUIRED);
    const Source *right = job_source(job, "right", REQUIRED);
    DataSet *data = job_open_data(job);
    if (!data)
        return NULL;
    Reliance reliance =
        reliance_find(data, job->arena, data_schema(data), left, right, job->deadline);
    Setup setup = {{{data_dialect(data), reliance.for_search, left}, {.query = right}},
                   job->deadline,
                   JOB_SEED,
                   job_is_lenient(job)};
    Error *error = &job->refusal.error;
    g_autoptr(Workspace) workspace = workspace_open(job->arena, &setup, error);
    Diff diff = {0};
    if (!workspace || !reliance_diff(&reliance, &setup, workspace, &options, &diff, error))
        return NULL;
    json_t *reply = diff_to_json(&diff);
    if (diff.verdict == VERDICT_DIFFER || diff.verdict == VERDICT_OPEN)
        add_tables(job->arena, &diff.example.database, reply);
    return reply;
}
