/* A job's use of the server's engines, and of the data sets that they hold. */
#include "app/server/channel.h"
#include "app/server/job.h"
#include "app/server/job_file.h"
#include "base/json.h"
#include "base/language.h"

enum { WAIT_MICROSECONDS = 10000 }; /* between asking whether another job has loaded the data */

/* Returns the answer's file as JSON, or NULL. `note` becomes the answer. */
static json_t *ask_server(Job *job, Note *note) {
    /* The channel has become the body of the response by then. */
    if (job->sends_events || !channel_send(job->channel, *note) ||
        !channel_receive(job->channel, note))
        return NULL;
    return arena_own_json(job->arena, json_from_memory_file(note->file));
}

/* Engines */

static void check_engine(Job *job, const Dialect *dialect) {
    const json_t *engines = json_object_get(job->settings, "engines");
    for (size_t i = 0; i < json_array_size(engines); i++) {
        const json_t *engine = json_array_get(engines, i);
        const char *package = member_text(engine, "install");
        if (package && g_str_equal(member_text(engine, "dialect"), dialect->name))
            refuse(&job->refusal, REFUSAL_NO_ENGINE,
                   _("the server has no %s: install the package %s there, and start it again"),
                   dialect->title, package);
    }
}

static const char *borrow(void *context, const Dialect *dialect, Error *error) {
    Job *job = context;
    const char *known = member_text(job->addresses, dialect->name);
    if (known)
        return known;
    int64_t start = g_get_monotonic_time();
    const json_t *answer = ask_server(job, &(Note){NOTE_ENGINE, (int)dialect->id, .file = -1});
    job->deadline = deadline_extended(job->deadline, seconds_since(start));
    const char *address = member_text(answer, "address");
    if (address)
        json_object_set_new(job->addresses, dialect->name, json_string(address));
    else
        error_set(error, ERROR_SYSTEM, _("%s did not start: %s"), dialect->title,
                  member_text_or_empty(answer, "message"));
    return address;
}

Throwaways *job_throwaways(Job *job) {
    check_engine(job, job_dialect(job));
    if (!job->throwaways) {
        job->addresses = arena_own_json(job->arena, json_object());
        job->throwaways =
            arena_own(job->arena, throwaways_borrow(borrow, job), (GDestroyNotify)throwaways_free);
    }
    return job->throwaways;
}

bool job_await_engine(Job *job, const Dialect *dialect) {
    job_throwaways(job);
    check_engine(job, dialect);
    return !job_refused(job) &&
           (dialect_has(dialect, IS_EMBEDDED) || borrow(job, dialect, &job->refusal.error));
}

/* Data sets */

/* A record holds notes for people, so each language has its own. */
static Note note_about(NoteKind kind, const Dialect *dialect, const char *id) {
    Note note = {kind, (int)dialect->id, .file = -1};
    g_autofree char *both = g_strconcat(id, " ", language_code(language_in_use()), NULL);
    g_autofree char *key = g_compute_checksum_for_string(G_CHECKSUM_SHA256, both, -1);
    g_strlcpy(note.id, key, sizeof note.id);
    return note;
}

/* NULL if this job is to load it. */
static const json_t *await_record(Job *job, const Dialect *dialect, const char *id) {
    for (;; g_usleep(WAIT_MICROSECONDS)) {
        Note note = note_about(NOTE_FIND, dialect, id);
        const json_t *record = ask_server(job, &note);
        if (note.number != CACHE_WAIT || deadline_passed(job->deadline))
            return record;
    }
}

/* `record` may be NULL. */
static void report_loaded(Job *job, const Dialect *dialect, const char *id, json_t *record) {
    Note note = note_about(NOTE_LOADED, dialect, id);
    note.file = record ? json_to_memory_file(json_incref(record)) : -1;
    channel_send(job->channel, note);
    descriptor_close(&note.file);
}

static json_t *share(Job *job, DataSet *data, Error *error) {
    json_t *record = arena_own_json(job->arena, data_share(data, job->deadline, error));
    if (member_integer(record, "bytes") >> 20 < MOST_LOADED_MEBIBYTES)
        return record;
    error_set(error, ERROR_OUT_OF_MEMORY,
              _("the data needs more than the limit of %d MiB of memory"), MOST_LOADED_MEBIBYTES);
    return NULL;
}

bool job_share(Job *job, const char *id, DataSet *data, Error *error) {
    if (!data_can_share(data))
        return true;
    json_t *record = share(job, data, error);
    report_loaded(job, data_dialect(data), id, record);
    return record != NULL;
}

DataSet *job_open_shared(Job *job, const Dialect *dialect, const char *id, DataLoader loader,
                         Error *error) {
    if (!job_await_engine(job, dialect))
        return NULL;
    if (dialect_has(dialect, IS_EMBEDDED))
        return loader.load(loader.context, job->arena, error);
    const json_t *record = await_record(job, dialect, id);
    if (!record) {
        DataSet *own = loader.load(loader.context, job->arena, error);
        bool shares = own && data_can_share(own);
        json_t *made = shares ? share(job, own, error) : NULL;
        report_loaded(job, dialect, id, made);
        if (!made)
            return shares ? NULL : own;
        record = made;
    }
    DataSetup setup = {dialect, .deadline = job->deadline, .throwaways = job->throwaways};
    return arena_own(job->arena, data_open_shared(job->arena, &setup, record, loader, error),
                     (GDestroyNotify)data_close);
}
