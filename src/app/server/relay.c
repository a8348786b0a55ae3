#include "app/server/relay.h"

#include "app/server/channel.h"
#include "base/language.h"

#include <errno.h>
#include <poll.h>
#include <unistd.h>

enum { QUIET_MILLISECONDS = 10000 }; /* between keep-alives, since proxies drop a silent stream */

/* A job stops by itself at its deadline, and then has this long to say what it found. */
static const double GRACE_SECONDS = 5;

typedef enum { WAIT_JOB_READY, WAIT_CLIENT_LEFT, WAIT_QUIET } Wait;

static Wait await_job(const Relay *relay) {
    struct pollfd watched[] = {{relay->client, POLLRDHUP}, {pool_channel(relay->process), POLLIN}};
    if (poll(watched, G_N_ELEMENTS(watched), QUIET_MILLISECONDS) < 1)
        return WAIT_QUIET;
    return watched[0].revents ? WAIT_CLIENT_LEFT : WAIT_JOB_READY;
}

static bool end_process(Relay *relay, Refusal *refusal) {
    return pool_end(relay->backend->pool, g_steal_pointer(&relay->process), refusal);
}

/* The body */

/* The last event of a job that could not send its own. */
static GString *failure_event(const Relay *relay, const Refusal *refusal) {
    json_auto_t *event = json_pack("{s:s, s:s, s:s, s:s}", "type", "done", "status", "failed",
                                   "reason", refusal->error.message, "content", "");
    json_object_update_new(event, refusal_to_json(refusal));
    g_autofree char *json = json_dumps(event, JSON_COMPACT);
    GString *text = g_string_new(relay->within_line ? "\n\n" : "");
    g_string_append_printf(text, "data: %s\n\n", json);
    return text;
}

static ssize_t read_trailer(Relay *relay, char *buffer, size_t room) {
    size_t size = relay->trailer ? MIN(room, relay->trailer->len) : 0;
    if (size == 0)
        return MHD_CONTENT_READER_END_OF_STREAM;
    memcpy(buffer, relay->trailer->str, size);
    g_string_erase(relay->trailer, 0, (gssize)size);
    return (ssize_t)size;
}

static ssize_t read_body(void *opaque, G_GNUC_UNUSED uint64_t position, char *buffer, size_t room) {
    static const char KEEP_ALIVE[] = ":\n\n";
    Relay *relay = opaque;
    while (relay->process) {
        Wait wait = await_job(relay);
        if (wait == WAIT_CLIENT_LEFT)
            return MHD_CONTENT_READER_END_WITH_ERROR;
        if (wait == WAIT_QUIET && relay->events && !relay->within_line && room >= sizeof KEEP_ALIVE)
            return (ssize_t)g_strlcpy(buffer, KEEP_ALIVE, room);
        if (wait == WAIT_QUIET)
            continue;
        ssize_t size = TEMP_FAILURE_RETRY(read(pool_channel(relay->process), buffer, room));
        if (size > 0) {
            relay->within_line = buffer[size - 1] != '\n';
            return size;
        }
        Refusal refusal = {0};
        if (end_process(relay, &refusal))
            break;
        if (!relay->events)
            return MHD_CONTENT_READER_END_WITH_ERROR;
        relay->trailer = failure_event(relay, &refusal);
    }
    return read_trailer(relay, buffer, room);
}

/* The notes */

/* An engine's start is not the job's time. */
static json_t *lend_engine(const Relay *relay, const Dialect *dialect) {
    const Backend *backend = relay->backend;
    Error error = {0};
    pool_pause(backend->pool, relay->process);
    g_autofree char *address =
        engines_lend(backend->engines, dialect, pool_pid(relay->process), &error);
    pool_resume(backend->pool, relay->process);
    return address ? json_pack("{s:s}", "address", address) : error_to_json(&error);
}

static EngineCache *cache_of(const Relay *relay, Note note) {
    return engines_cache(relay->backend->engines, dialect_get((DialectId)note.number));
}

static Note answer_note(const Relay *relay, Note note) {
    json_t *json = NULL;
    if (note.kind == NOTE_FETCH)
        note.file = cache_fetch(relay->backend->cache, note.id);
    else if (note.kind == NOTE_ENGINE)
        json = lend_engine(relay, dialect_get((DialectId)note.number));
    else
        note.number =
            (int)engine_cache_find(cache_of(relay, note), pool_pid(relay->process), note.id, &json);
    if (json)
        note.file = json_to_memory_file(json);
    return note;
}

static void serve_note(const Relay *relay, Note note) {
    if (note.kind == NOTE_KEEP) {
        if (note.file >= 0)
            cache_keep(relay->backend->cache, note.id, note.file);
    } else if (note.kind == NOTE_LOADED) {
        engine_cache_put(cache_of(relay, note), pool_pid(relay->process), note.id,
                         json_from_memory_file(note.file));
    } else {
        descriptor_close(&note.file);
        note = answer_note(relay, note);
        channel_send(pool_channel(relay->process), note);
        descriptor_close(&note.file);
    }
}

static bool begin_response(Relay *relay, const Http *http, Note note) {
    relay->events = note.kind == NOTE_EVENTS;
    Head events = {MHD_HTTP_OK, "text/event-stream", .extra = {{"X-Accel-Buffering", "no"}}};
    Head reply = {(unsigned)note.number, "application/json"};
    return http_stream(http, relay->events ? events : reply, read_body, relay);
}

bool relay_start(Relay *relay, const Http *http, const Route *route, int body) {
    const Backend *backend = relay->backend;
    Refusal refusal = {0};
    relay->client = http_socket(http);
    relay->process = pool_start(backend->pool,
                                backend->seconds + route->model_seconds + GRACE_SECONDS, &refusal);
    if (!relay->process)
        return http_refuse(http, &refusal);

    /* If these fail, the process has died, which the next read finds. */
    int channel = pool_channel(relay->process);
    channel_send(channel, (Note){NOTE_SETTINGS, .file = backend->settings});
    channel_send(channel, (Note){NOTE_REQUEST, (int)(route - ROUTES), .file = body});
    for (Wait wait; (wait = await_job(relay)) != WAIT_CLIENT_LEFT;) {
        Note note;
        if (wait == WAIT_QUIET)
            continue;
        if (!channel_receive(channel, &note)) {
            end_process(relay, &refusal);
            refuse(&refusal, REFUSAL_CRASHED, _("the job's process gave no answer"));
            return http_refuse(http, &refusal);
        }
        if (note.kind == NOTE_REPLY || note.kind == NOTE_EVENTS)
            return begin_response(relay, http, note);
        serve_note(relay, note);
    }
    return false;
}

void relay_finish(Relay *relay) {
    if (relay->process)
        end_process(relay, &(Refusal){0});
    if (relay->trailer)
        g_string_free(g_steal_pointer(&relay->trailer), true);
}
