/* A job, as its own process sees it: the request, the data that it names, and the way to answer. */
#pragma once

#include "app/server/refusal.h"
#include "diagnose/course/course.h"
#include "diagnose/dataset/shared.h"
#include "diagnose/knowledge/knowledge.h"
#include "reason/workspace/workspace.h"

enum {
    MOST_RESULT_ROWS = 100000,
    JOB_SEED = 1, /* fixed, so that the same request gets the same answer */
};

typedef struct {
    Arena *arena;
    int channel;
    json_t *settings; /* the reply of /api/config, with "knowledge" if there is a folder */
    json_t *request;
    double seconds;         /* the time for any job */
    Deadline deadline;      /* that, and the route's time for a model */
    int mebibytes;          /* for one query */
    Throwaways *throwaways; /* NULL until job_throwaways */
    json_t *addresses;      /* of the engines that it has borrowed, by dialect; likewise */
    const Course *course;   /* NULL until job_course.c has read it */
    Refusal refusal;
    bool sends_events;
} Job;

/*
 * These read a member of an object of the request. One that is missing or null gives NULL, and
 * refuses the job if it is REQUIRED. One of another type always does. So read them all, and then
 * ask job_refused.
 */
typedef enum { OPTIONAL, REQUIRED } Need;

json_t *job_member(Job *job, const json_t *object, const char *name, json_type type, Need need);
const char *job_text(Job *job, const json_t *object, const char *name, Need need);

/* A text of the request itself. If it is OPTIONAL, a blank one counts as missing. */
const Source *job_source(Job *job, const char *name, Need need);

/* Gives `usual` if the request has none. */
int job_number(Job *job, const char *name, int least, int most, int usual);

static inline bool job_refused(const Job *job) {
    return refused(&job->refusal);
}

/* The request's `dialect`, or the course's. SQLite if there is none, or if the job is refused. */
const Dialect *job_dialect(Job *job);

/*
 * The server's engines, on which nothing gets the rights of a superuser. They die with the job's
 * arena. The job is refused if the engine of its dialect is lacking.
 */
Throwaways *job_throwaways(Job *job);

/*
 * A data set that the dialect's engine holds for all jobs, under an id that stands for its rows. If
 * there is none yet, and always in SQLite, `loader` opens it. It dies with the job's arena. NULL on
 * failure, or if the job is refused.
 */
DataSet *job_open_shared(Job *job, const Dialect *dialect, const char *id, DataLoader loader,
                         Error *error);

/* Waits until the dialect's engine runs, which moves the job's deadline. False if it is refused. */
bool job_await_engine(Job *job, const Dialect *dialect);

/* Leaves rows that are on an engine there for later jobs. The data set is then of no more use. */
bool job_share(Job *job, const char *id, DataSet *data, Error *error);

/*
 * The request's data, which dies with the job's arena. NULL if it is refused, now or before. It may
 * move the job's deadline, so read that afterwards.
 */
DataSet *job_open_data(Job *job);

/* The same. */
Knowledge *job_open_knowledge(Job *job);

/* Sends an event, and releases it. After the first, the job cannot reply in any other way. */
void job_emit(Job *job, json_t *event);

/* Sends the reply, and releases it; or the refusal, if it is NULL. */
void job_reply(Job *job, json_t *reply);

/* For a workspace over that form of the data's schema, with the request's settings. */
Setup job_setup(const Job *job, const DataSet *data, const Source *schema, const Source *query);

static inline bool job_is_lenient(const Job *job) {
    return json_is_true(json_object_get(job->request, "lenient"));
}
