/* The one table of the API's jobs. */
#pragma once

#include "app/server/job.h"

typedef struct {
    const char *method;
    const char *path; /* if it ends in a slash, an id follows */

    /* Runs in the job's process. Returns a new reply; NULL if it refused, or sent events. */
    json_t *(*run)(Job *job);
    double model_seconds; /* what it may wait for a model, beyond the time for any job */
} Route;

extern const Route ROUTES[];

/* NULL if there is none. */
const Route *route_find(const char *path);

/* Does a job that has an arena, a channel and settings. The result is that of the route's `run`. */
json_t *route_answer(const Route *route, Job *job, const char *body, size_t size);

/* job_data.c */
json_t *job_upload(Job *job);
json_t *job_schema(Job *job);

/* job_query.c */
json_t *job_run(Job *job);
json_t *job_trace(Job *job);

/* job_gen.c, job_diff.c and job_words.c */
json_t *job_gen(Job *job);
json_t *job_diff(Job *job);
json_t *job_words(Job *job);

/* job_diagnose.c */
json_t *job_findings(Job *job);
json_t *job_verify(Job *job);
json_t *job_diagnose(Job *job);
json_t *job_test_model(Job *job);
json_t *job_search_knowledge(Job *job);
json_t *job_knowledge_entry(Job *job);

/* job_preview.c */
json_t *job_preview(Job *job);

/* job_course.c */
json_t *job_list_exercises(Job *job);
json_t *job_check_exercise(Job *job);
json_t *job_export_answers(Job *job);
