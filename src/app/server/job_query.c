/* The jobs that run a statement on the data. */
#include "app/server/job_reply.h"
#include "app/server/routes.h"
#include "diagnose/trace/trace.h"

enum { USUAL_SAMPLE_ROWS = 5, MOST_SAMPLE_ROWS = 100 };

json_t *job_run(Job *job) {
    const char *sql = job_text(job, job->request, "sql", REQUIRED);
    int rows = job_number(job, "max_rows", 1, MOST_RESULT_ROWS, RUN_USUAL_ROWS);
    DataSet *data = job_open_data(job);
    if (!data)
        return NULL;
    Run run = data_run(data, job->arena, sql,
                       (RunLimits){job->deadline, rows, job->mebibytes, .writes = true});
    json_t *reply = run_to_json(&run);
    if (run.result.is_of_write)
        reply_add_changes(job->arena, data_catalog(data), &run.result, rows, reply);
    return reply;
}

json_t *job_trace(Job *job) {
    const Source *why_not = job_source(job, "why_not", OPTIONAL);
    TraceSetup setup = {
        .query = job_source(job, "sql", REQUIRED),
        .why_not = why_not ? why_not->text : NULL,
        .sample_rows = job_number(job, "sample_rows", 1, MOST_SAMPLE_ROWS, USUAL_SAMPLE_ROWS),
        .mebibytes = job->mebibytes,
        .seed = JOB_SEED,
    };
    DataSet *data = setup.data = job_open_data(job);
    setup.deadline = job->deadline;
    Trace trace = {0};
    return data && trace_run(job->arena, &setup, &trace, &job->refusal.error)
               ? trace_to_json(&trace)
               : NULL;
}
