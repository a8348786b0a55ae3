/*
 * Data sets. The server's cache keeps an upload as its description in JSON, zeroes up to the end of
 * a page, and its rows. In SQLite those are a database, which any later job opens at once. In the
 * other dialects they are the request's files, from which an engine can be filled again.
 */
#include "app/server/assets.h"
#include "app/server/channel.h"
#include "app/server/job_course.h"
#include "app/server/job_file.h"
#include "app/server/routes.h"
#include "base/json.h"
#include "base/language.h"
#include "diagnose/dataset/describe.h"

#include <unistd.h>

enum {
    PAGE_BYTES = 4096,
    SAMPLE_ROWS = 5,
    MOST_FILES = 100,
};

static size_t image_offset(const char *description) {
    return (strlen(description) / PAGE_BYTES + 1) * PAGE_BYTES;
}

static json_t *describe(Job *job, DataSet *data) {
    DataDescription description = data_describe(data, job->arena, SAMPLE_ROWS, job->deadline);
    return data_description_to_json(&description);
}

static bool read_files(Job *job, const json_t *request, DataFileList *files) {
    const json_t *objects = job_member(job, request, "files", JSON_ARRAY, REQUIRED);
    size_t count = json_array_size(objects);
    if (count < 1 || count > MOST_FILES)
        return refuse(&job->refusal, REFUSAL_BAD_REQUEST, _("`files` must have from 1 to %d files"),
                      MOST_FILES);
    for (size_t i = 0; i < count; i++) {
        DataFile file;
        if (!job_read_file(job, json_array_get(objects, i), &file))
            return false;
        LIST_PUSH(job->arena, files, file);
    }
    return true;
}

static const char *id_of(Arena *arena, const DataSetup *setup) {
    g_autoptr(GChecksum) hash = g_checksum_new(G_CHECKSUM_SHA256);
    if (!dialect_has(setup->dialect, IS_EMBEDDED))
        g_checksum_update(hash, (const guchar *)setup->dialect->name, -1);
    if (setup->schema.name)
        job_hash_file(hash, &setup->schema);
    LIST_FOREACH (file, setup->files)
        job_hash_file(hash, file);
    return arena_strdup(arena, g_checksum_get_string(hash));
}

/* Opening */

static const EmbeddedFile *find_built_in(Job *job, const char *id, const char *part) {
    return asset_find(arena_printf(job->arena, "%s.%s.sql", id, part));
}

static bool is_built_in(Job *job, const char *id) {
    return find_built_in(job, id, "rows") != NULL;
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

/* An upload is mapped for as long as the process lives. */
typedef struct {
    json_t *description;
    const char *rows;
    size_t size;
} Upload;

static bool open_upload(Job *job, const char *id, Upload *upload) {
    GBytes *mapped = fetch_upload(job, id);
    if (!mapped)
        return false;
    const char *bytes = g_bytes_get_data(mapped, NULL);
    size_t offset = image_offset(bytes);
    *upload = (Upload){arena_own_json(job->arena, json_loads(bytes, JSON_ALLOW_NUL, NULL)),
                       bytes + offset, g_bytes_get_size(mapped) - offset};
    const char *dialect = member_text(upload->description, "dialect");
    return g_str_equal(dialect, job_dialect(job)->name) ||
           refuse(&job->refusal, REFUSAL_BAD_REQUEST,
                  "`dialect` must be %s, as when this data was posted", dialect);
}

/* What a data set is loaded from. */
typedef struct {
    Job *job;
    DataSetup setup;
    Upload upload; /* if its files are not in `setup` yet */
} DataOrigin;

static DataFile file_of_asset(const EmbeddedFile *asset) {
    return (DataFile){asset->name, asset->bytes, asset->size};
}

static bool find_origin(Job *job, const char *id, DataOrigin *origin) {
    DataSetup *setup = &origin->setup;
    const Course *course = job_named_course(job);
    if (course) {
        setup->schema = course->data.schema;
        setup->files = course->data.files;
        return true;
    }
    if (is_built_in(job, id)) {
        setup->schema = file_of_asset(find_built_in(job, id, setup->dialect->name));
        LIST_PUSH(job->arena, &setup->files, file_of_asset(find_built_in(job, id, "rows")));
        return true;
    }
    Upload upload;
    if (!open_upload(job, id, &upload))
        return false;
    if (dialect_has(setup->dialect, IS_EMBEDDED))
        setup->schema = (DataFile){"data", upload.rows, upload.size, .lasting = true};
    else
        origin->upload = upload;
    return true;
}

static DataOrigin *new_origin(Job *job) {
    return ARENA_MAKE(
        job->arena, DataOrigin, job,
        {job_dialect(job), .throwaways = job_throwaways(job), .prefers_server = true});
}

static DataSet *load(void *context, Arena *arena, Error *error) {
    const DataOrigin *origin = context;
    Job *job = origin->job;
    DataSetup setup = origin->setup;
    setup.deadline = deadline_within(job->deadline, job->seconds);
    if (origin->upload.rows) {
        json_t *request =
            json_loadb(origin->upload.rows, origin->upload.size, JSON_ALLOW_NUL, NULL);
        read_files(job, arena_own_json(arena, request), &setup.files);
    }
    return arena_own(arena, data_open(arena, &setup, error), (GDestroyNotify)data_close);
}

DataSet *job_open_data(Job *job) {
    const char *id =
        job_text(job, job->request, "data", job_named_course(job) ? OPTIONAL : REQUIRED);
    DataOrigin *origin = new_origin(job);
    if (job_refused(job) || !find_origin(job, id, origin))
        return NULL;
    /* A set of exercises may be edited while it is served. */
    id = job_named_course(job) ? id_of(job->arena, &origin->setup) : id;
    return job_open_shared(job, origin->setup.dialect, id, (DataLoader){load, origin},
                           &job->refusal.error);
}

json_t *job_schema(Job *job) {
    const char *id = job_text(job, job->request, "data", REQUIRED);
    if (id && !is_built_in(job, id) && !job_named_course(job) && !job_refused(job)) {
        Upload upload;
        return open_upload(job, id, &upload) ? json_incref(upload.description) : NULL;
    }
    DataSet *data = job_open_data(job);
    return data ? describe(job, data) : NULL;
}

/* Uploading */

/* A database with no tables has no pages to keep, so a script that makes none stands for it. */
static GBytes *image_of(const Job *job, DataSet *data) {
    static const char NOTHING[] = "-- no tables";
    if (!dialect_has(data_dialect(data), IS_EMBEDDED)) {
        char *request = json_dumps(job->request, JSON_COMPACT);
        return request ? g_bytes_new_with_free_func(request, strlen(request), free, request) : NULL;
    }
    return data_schema(data)->length > 0 ? data_to_image(data)
                                         : g_bytes_new_static(NOTHING, strlen(NOTHING));
}

static bool keep_upload(Job *job, const char *id, const json_t *description, DataSet *data) {
    g_autofree char *text = json_dumps(description, JSON_COMPACT);
    g_autoptr(GBytes) image = image_of(job, data);
    Note note = {NOTE_KEEP, .file = memory_file_new()};
    g_strlcpy(note.id, id, sizeof note.id);
    bool kept = image && write_fully(note.file, text, strlen(text)) &&
                lseek(note.file, (off_t)image_offset(text), SEEK_SET) > 0 &&
                write_fully(note.file, g_bytes_get_data(image, NULL), g_bytes_get_size(image)) &&
                channel_send(job->channel, note);
    descriptor_close(&note.file);
    return kept || refuse(&job->refusal, REFUSAL_SYSTEM, _("the server has no room for the data"));
}

json_t *job_upload(Job *job) {
    DataOrigin *origin = new_origin(job);
    origin->setup.mebibytes = MOST_LOADED_MEBIBYTES;
    if (!read_files(job, job->request, &origin->setup.files) ||
        !job_await_engine(job, origin->setup.dialect))
        return NULL;
    const char *id = id_of(job->arena, &origin->setup);
    Error *error = &job->refusal.error;
    DataSet *data = load(origin, job->arena, error);
    json_auto_t *description = data ? describe(job, data) : NULL;
    json_object_set_new(description, "id", json_string(id));
    if (data && job_share(job, id, data, error) && keep_upload(job, id, description, data))
        return json_incref(description);
    /* SQLite opens no file or connection here, so such a failure is a limit. */
    bool is_limit = dialect_has(origin->setup.dialect, IS_EMBEDDED) && !data;
    if (is_limit && error->kind == ERROR_SYSTEM && !deadline_passed(job->deadline))
        job->refusal.code = REFUSAL_MEMORY;
    return NULL;
}
