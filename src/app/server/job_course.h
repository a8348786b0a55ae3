/* The exercise set that the server offers, for the jobs that may name it. */
#pragma once

#include "app/server/job.h"
#include "diagnose/diagnose.h"

/* Whether the request's data is the set's: it says so, or it names an exercise. */
bool job_names_course(const Job *job);

/* The set's dialect and rows. NULL if the job is refused, now or before. */
const Dialect *job_course_dialect(Job *job);
DataSet *job_open_course_data(Job *job);

/*
 * If the request names an exercise, that becomes the task's only goal, with `hints`, so that no
 * model is asked and no reply gives the reference away.
 */
void job_read_exercise(Job *job, DiagnoseRequest *task);
