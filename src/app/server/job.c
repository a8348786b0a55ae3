#include "app/server/job.h"

#include "app/server/channel.h"
#include "app/server/job_course.h"
#include "base/json.h"
#include "base/language.h"
#include "base/source.h"

/* The request */

json_t *job_member(Job *job, const json_t *object, const char *name, json_type type, Need need) {
    static const char *const TYPES[] = {[JSON_OBJECT] = "an object",
                                        [JSON_ARRAY] = "an array",
                                        [JSON_STRING] = "a string",
                                        [JSON_INTEGER] = "a whole number"};
    json_t *member = json_object_get(object, name);
    if (member && json_typeof(member) == type)
        return member;
    if (member && !json_is_null(member))
        refuse(&job->refusal, REFUSAL_BAD_REQUEST, "`%s` must be %s", name, TYPES[type]);
    else if (need == REQUIRED)
        refuse(&job->refusal, REFUSAL_BAD_REQUEST, "the request lacks `%s`, %s", name, TYPES[type]);
    return NULL;
}

const char *job_text(Job *job, const json_t *object, const char *name, Need need) {
    const json_t *member = job_member(job, object, name, JSON_STRING, need);
    const char *text = json_string_value(member);
    if (!text || strlen(text) == json_string_length(member))
        return text;
    refuse(&job->refusal, REFUSAL_BAD_REQUEST, "`%s` has a zero character in it", name);
    return NULL;
}

const Source *job_source(Job *job, const char *name, Need need) {
    const char *text = job_text(job, job->request, name, need);
    if (!text || (need == OPTIONAL && !text[strspn(text, " \t\r\n")]))
        return NULL;
    return source_decode(job->arena, name, text, strlen(text), &job->refusal.error);
}

int job_number(Job *job, const char *name, int least, int most, int usual) {
    const json_t *member = job_member(job, job->request, name, JSON_INTEGER, OPTIONAL);
    json_int_t number = member ? json_integer_value(member) : usual;
    if (least <= number && number <= most)
        return (int)number;
    refuse(&job->refusal, REFUSAL_BAD_REQUEST, "`%s` must be from %d to %d", name, least, most);
    return usual;
}

const Dialect *job_dialect(Job *job) {
    const Course *course = job_named_course(job);
    if (course)
        return course->dialect;
    const char *name = job_text(job, job->request, "dialect", OPTIONAL);
    const Dialect *dialect = name ? dialect_find(name) : dialect_get(SQLITE);
    if (dialect && dialect == dialect_get(dialect->id))
        return dialect;
    refuse(&job->refusal, REFUSAL_BAD_REQUEST, "`dialect` must be sqlite, postgres or mysql");
    return dialect_get(SQLITE);
}

Knowledge *job_open_knowledge(Job *job) {
    const char *folder = member_text(job->settings, "knowledge");
    Error error = {0};
    Knowledge *knowledge = job_refused(job) ? NULL : knowledge_open(folder, &error);
    /* The folder was sound when the server started. What is wrong now is the operator's affair. */
    if (error.kind != ERROR_NONE) {
        g_autofree char *message = error_format(&error);
        fputs(message, stderr);
        refuse(&job->refusal, REFUSAL_SYSTEM, "the server cannot read its knowledge folder");
    }
    return arena_own(job->arena, knowledge, (GDestroyNotify)knowledge_free);
}

Setup job_setup(const Job *job, const DataSet *data, const Source *schema, const Source *query) {
    return (Setup){{{data_dialect(data), schema, query}},
                   deadline_within(job->deadline, job->seconds),
                   JOB_SEED,
                   job_is_lenient(job),
                   .takes_writes = true,
                   .throwaways = data_throwaways(data)};
}

/* The answer */

static void write_json(const Job *job, const char *before, json_t *json, const char *after) {
    g_autofree char *text = json_dumps(json, JSON_COMPACT);
    g_autofree char *whole = g_strconcat(before, text, after, NULL);
    json_decref(json);
    write_fully(job->channel, whole, strlen(whole));
}

void job_emit(Job *job, json_t *event) {
    if (!job->sends_events)
        channel_send(job->channel, (Note){NOTE_EVENTS, .file = -1});
    job->sends_events = true;
    write_json(job, "data: ", event, "\n\n");
}

void job_reply(Job *job, json_t *reply) {
    if (!reply && job->refusal.code == REFUSAL_NONE && job->refusal.error.kind == ERROR_SYSTEM &&
        deadline_passed(job->deadline))
        job->refusal.code = REFUSAL_TIMEOUT;
    if (!reply && job->refusal.code == REFUSAL_NONE &&
        job->refusal.error.code == ERROR_OUT_OF_MEMORY)
        job->refusal.code = REFUSAL_MEMORY;
    if (!reply)
        refuse(&job->refusal, REFUSAL_SYSTEM, _("the job failed, and gave no reason"));
    int status = reply ? 200 : (int)refusal_status(&job->refusal);
    channel_send(job->channel, (Note){NOTE_REPLY, status, .file = -1});
    write_json(job, "", reply ? reply : refusal_to_json(&job->refusal), "\n");
}
