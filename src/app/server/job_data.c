/*
 * Data sets. An upload is read once, and the server's cache keeps it in a form that any later job
 * opens at once: its description as JSON, zeroes up to the end of a page, and a SQLite database.
 */
#include "app/server/assets.h"
#include "app/server/channel.h"
#include "app/server/job_course.h"
#include "app/server/job_file.h"
#include "app/server/routes.h"
#include "diagnose/dataset/describe.h"

#include <unistd.h>

enum {
    PAGE_BYTES = 4096,
    SAMPLE_ROWS = 5,
    MOST_FILES = 100,
    MOST_LOADED_MEBIBYTES = 96, /* twice the largest request, and it fits in the server's cache */
};

static size_t image_offset(const char *description) {
    return (strlen(description) / PAGE_BYTES + 1) * PAGE_BYTES;
}

static json_t *describe(Job *job, DataSet *data) {
    DataDescription description = data_describe(data, job->arena, SAMPLE_ROWS, job->deadline);
    return data_description_to_json(&description);
}

/* Opening */

static const EmbeddedFile *find_built_in(Job *job, const char *id) {
    return asset_find(arena_printf(job->arena, "%s.sql", id));
}

static GBytes *fetch_upload(Job *job, const char *id) {
    Note note = {NOTE_FETCH, .file = -1};
    if (g_strlcpy(note.id, id, sizeof note.id) != DATA_ID_SIZE - 1) {
        refuse(&job->refusal, REFUSAL_BAD_REQUEST,
               "`data` must be the id of a built-in data set, or one that /api/data gave");
        return NULL;
    }
    if (!channel_send(job->channel, note) || !channel_receive(job->channel, &note) ||
        note.file < 0) {
        refuse(&job->refusal, REFUSAL_DATA_MISSING, "the server does not hold this data");
        error_hint(&job->refusal.error, "post its files to /api/data, and ask again");
        return NULL;
    }
    GBytes *upload = descriptor_map(note.file);
    if (!upload)
        refuse(&job->refusal, REFUSAL_SYSTEM, "cannot map the data into memory");
    return upload;
}

static bool find_data(Job *job, const char *id, DataFile *file) {
    const EmbeddedFile *built_in = find_built_in(job, id);
    if (built_in) {
        *file = (DataFile){built_in->name, built_in->bytes, built_in->size};
        return true;
    }
    GBytes *upload = fetch_upload(job, id); /* mapped for as long as the process lives */
    if (!upload)
        return false;
    const char *bytes = g_bytes_get_data(upload, NULL);
    size_t offset = image_offset(bytes);
    *file = (DataFile){"data", bytes + offset, g_bytes_get_size(upload) - offset, .lasting = true};
    return true;
}

DataSet *job_open_data(Job *job) {
    if (job_names_course(job))
        return job_open_course_data(job);
    const char *id = job_text(job, job->request, "data", REQUIRED);
    DataSetup setup = {.deadline = job->deadline};
    if (job_refused(job) || !find_data(job, id, &setup.schema))
        return NULL;
    DataSet *data = data_open(job->arena, &setup, &job->refusal.error);
    return arena_own(job->arena, data, (GDestroyNotify)data_close);
}

json_t *job_schema(Job *job) {
    const char *id = job_text(job, job->request, "data", REQUIRED);
    if (id && !find_built_in(job, id) && !job_names_course(job)) {
        g_autoptr(GBytes) upload = fetch_upload(job, id);
        return upload ? json_loads(g_bytes_get_data(upload, NULL), JSON_ALLOW_NUL, NULL) : NULL;
    }
    DataSet *data = job_open_data(job);
    return data ? describe(job, data) : NULL;
}

/* Uploading */

static bool read_files(Job *job, DataFileList *files) {
    const json_t *objects = job_member(job, job->request, "files", JSON_ARRAY, REQUIRED);
    size_t count = json_array_size(objects);
    if (count < 1 || count > MOST_FILES)
        return refuse(&job->refusal, REFUSAL_BAD_REQUEST, "`files` must have from 1 to %d files",
                      MOST_FILES);
    for (size_t i = 0; i < count; i++) {
        DataFile file;
        if (!job_read_file(job, json_array_get(objects, i), &file))
            return false;
        LIST_PUSH(job->arena, files, file);
    }
    return true;
}

static const char *id_of(Arena *arena, DataFileList files) {
    g_autoptr(GChecksum) hash = g_checksum_new(G_CHECKSUM_SHA256);
    LIST_FOREACH (file, files)
        job_hash_file(hash, file);
    return arena_strdup(arena, g_checksum_get_string(hash));
}

/* A database with no tables has no pages to keep, so a script that makes none stands for it. */
static GBytes *image_of(DataSet *data) {
    static const char NOTHING[] = "-- no tables";
    return data_schema(data)->length > 0 ? data_to_image(data)
                                         : g_bytes_new_static(NOTHING, strlen(NOTHING));
}

static bool keep_upload(Job *job, const char *id, const json_t *description, DataSet *data) {
    g_autofree char *text = json_dumps(description, JSON_COMPACT);
    g_autoptr(GBytes) image = image_of(data);
    Note note = {NOTE_KEEP, .file = memory_file_new()};
    g_strlcpy(note.id, id, sizeof note.id);
    bool kept = image && write_fully(note.file, text, strlen(text)) &&
                lseek(note.file, (off_t)image_offset(text), SEEK_SET) > 0 &&
                write_fully(note.file, g_bytes_get_data(image, NULL), g_bytes_get_size(image)) &&
                channel_send(job->channel, note);
    descriptor_close(&note.file);
    return kept || refuse(&job->refusal, REFUSAL_SYSTEM, "the server has no room for the data");
}

json_t *job_upload(Job *job) {
    DataSetup setup = {.deadline = job->deadline, .mebibytes = MOST_LOADED_MEBIBYTES};
    if (!read_files(job, &setup.files))
        return NULL;
    g_autoptr(DataSet) data = data_open(job->arena, &setup, &job->refusal.error);
    if (!data) {
        /* No file or connection is opened here, so such a failure is a limit. */
        if (job->refusal.error.kind == ERROR_SYSTEM)
            job->refusal.code = deadline_passed(job->deadline) ? REFUSAL_TIMEOUT : REFUSAL_MEMORY;
        return NULL;
    }
    const char *id = id_of(job->arena, setup.files);
    json_auto_t *description = describe(job, data);
    json_object_set_new(description, "id", json_string(id));
    return keep_upload(job, id, description, data) ? json_incref(description) : NULL;
}
