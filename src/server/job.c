#include "server/job.h"

#include "base/source.h"
#include "server/channel.h"
#include "server/routes.h"
#include "server/server.h"

#include <signal.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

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

Knowledge *job_open_knowledge(Job *job) {
    const char *folder = json_string_value(json_object_get(job->settings, "knowledge"));
    Error error = {0};
    Knowledge *knowledge = job_refused(job) ? NULL : knowledge_open(folder, &error);
    /* The folder was sound when the server started. What is wrong now is the operator's affair. */
    if (error.kind != ERROR_NONE) {
        g_autofree char *message = error_format(&error);
        fputs(message, stderr);
        refuse(&job->refusal, REFUSAL_SYSTEM, "the server cannot read its knowledge folder");
    }
    return knowledge;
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

static void send_reply(Job *job, json_t *reply) {
    if (!reply && job->refusal.code == REFUSAL_NONE && job->refusal.error.kind == ERROR_SYSTEM &&
        deadline_passed(job->deadline))
        job->refusal.code = REFUSAL_TIMEOUT;
    if (!reply)
        refuse(&job->refusal, REFUSAL_SYSTEM, "the job failed, and gave no reason");
    int status = reply ? 200 : (int)refusal_status(&job->refusal);
    channel_send(job->channel, (Note){NOTE_REPLY, status, .file = -1});
    write_json(job, "", reply ? reply : refusal_to_json(&job->refusal), "\n");
}

/* The process */

/* The parser's own message is not given: it might quote a key. */
static json_t *parse_object(Job *job, const char *bytes, size_t size) {
    g_autoptr(Arena) scratch = arena_new();
    Error error = {0};
    const Source *text = source_decode(scratch, "body", size > 0 ? bytes : "", size, &error);
    if (!text) {
        refuse(&job->refusal, REFUSAL_BAD_REQUEST, "the body cannot be read: %s", error.message);
        return NULL;
    }
    json_error_t problem = {0};
    json_t *json = json_loadb(text->text, (size_t)text->length, JSON_ALLOW_NUL, &problem);
    if (!json)
        refuse(&job->refusal, REFUSAL_BAD_REQUEST, "the body is not valid JSON, at byte %d",
               problem.position);
    else if (!json_is_object(json))
        refuse(&job->refusal, REFUSAL_BAD_REQUEST, "the body must be a JSON object");
    return json;
}

/* Closes the file. */
static json_t *read_object(Job *job, int file) {
    g_autoptr(GMappedFile) mapped = g_mapped_file_new_from_fd(file, false, NULL);
    close_file(&file);
    if (mapped)
        return parse_object(job, g_mapped_file_get_contents(mapped),
                            g_mapped_file_get_length(mapped));
    refuse(&job->refusal, REFUSAL_SYSTEM, "cannot map the request into memory");
    return NULL;
}

static void read_limits(Job *job, const Route *route) {
    json_int_t memory_bytes = 0;
    json_unpack(job->settings, "{s:{s:F, s:I}}", "limits", "seconds", &job->seconds, "memory_bytes",
                &memory_bytes);
    job->deadline = deadline_after(job->seconds + route->model_seconds, NULL);
    /* The engine's work, its result, and the result as JSON must all fit. */
    job->mebibytes = (int)MAX((memory_bytes >> 20) / 4, 1);
}

void server_do_job(void) {
    Note settings, request;
    if (!channel_receive(STDIN_FILENO, &settings) || !channel_receive(STDIN_FILENO, &request))
        return;
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    /* A core file could hold a key. */
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});

    const Route *route = &ROUTES[request.number];
    Job job = {.arena = arena_new(), .channel = STDIN_FILENO};
    job.settings = read_object(&job, settings.file);
    read_limits(&job, route);
    job.request = read_object(&job, request.file);
    json_t *reply = job_refused(&job) ? NULL : route->run(&job);
    if (!job.sends_events)
        send_reply(&job, reply);
    /* The response ends only when the process does, so it spends no time on tidying up. */
    _exit(0);
}
