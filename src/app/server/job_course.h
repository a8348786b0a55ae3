/* The exercise set that the server offers, for the jobs that may name it. */
#pragma once

#include "app/server/job.h"
#include "diagnose/diagnose.h"

/*
 * The set, if the request's data is the set's: it says so, or it names an exercise. Else NULL, as
 * also when the job is refused.
 */
const Course *job_named_course(Job *job);

/*
 * If the request names an exercise, that becomes the task's only goal, with `hints`, so that no
 * model is asked and no reply gives the reference away.
 */
void job_read_exercise(Job *job, DiagnoseRequest *task);
