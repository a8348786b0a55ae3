#include "app/server/job_file.h"

#include "base/json.h"

static bool decode_base64(Job *job, const char *text, DataFile *file) {
    static const char DIGITS[] = G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "+/";
    size_t digits = strspn(text, DIGITS), length = digits + strspn(text + digits, "=");
    if (text[length] || length % 4 != 0 || length - digits > 2)
        return refuse(&job->refusal, REFUSAL_BAD_REQUEST, "the `base64` of %s is not base64",
                      file->name);
    guchar *bytes = arena_alloc(job->arena, length / 4 * 3 + 3);
    file->size = g_base64_decode_step(text, length, bytes, &(int){0}, &(unsigned){0});
    file->bytes = (const char *)bytes;
    return true;
}

static bool read_types(Job *job, json_t *types, SheetChoices *choices, Error *error) {
    for (void *at = json_object_iter(types); at; at = json_object_iter_next(types, at)) {
        const char *column = json_object_iter_key(at);
        if (!choices_add_type(job->arena, choices, column, job_text(job, types, column, OPTIONAL),
                              error))
            return false;
    }
    return true;
}

static bool read_choices(Job *job, const json_t *object, DataFile *file) {
    SheetChoices *choices = &file->choices;
    const json_t *header = json_object_get(object, "header");
    choices->header = json_is_true(header)    ? HEADER_PRESENT
                      : json_is_false(header) ? HEADER_ABSENT
                                              : HEADER_UNSAID;
    choices->as_is = member_is_true(object, "as_is");
    Error error = {0};
    if (!choices_set_separator(choices, job_text(job, object, "separator", OPTIONAL), &error) ||
        !choices_set_dates(choices, job_text(job, object, "dates", OPTIONAL), &error) ||
        !choices_set_decimal(choices, job_text(job, object, "decimal", OPTIONAL), &error) ||
        !read_types(job, job_member(job, object, "types", JSON_OBJECT, OPTIONAL), choices, &error))
        refuse(&job->refusal, REFUSAL_BAD_REQUEST, "%s: %s", file->name, error.message);
    return !job_refused(job);
}

/* A file always gets bytes, since without them its name would be taken for a path. */
bool job_read_file(Job *job, const json_t *object, DataFile *file) {
    const char *name = job_text(job, object, "name", REQUIRED);
    const char *base64 = job_text(job, object, "base64", OPTIONAL);
    const json_t *text = job_member(job, object, "text", JSON_STRING, base64 ? OPTIONAL : REQUIRED);
    if (job_refused(job))
        return false;
    *file = (DataFile){name, json_string_value(text), json_string_length(text)};
    /* A `text` has been decoded already. */
    file->encoding = base64 ? job_text(job, object, "encoding", OPTIONAL) : NULL;
    return read_choices(job, object, file) && (!base64 || decode_base64(job, base64, file));
}

void job_hash_file(GChecksum *hash, const DataFile *file) {
    const SheetChoices *choices = &file->choices;
    g_autoptr(GString) label = g_string_new(NULL);
    g_string_printf(label, "%zu %s", file->size, file->name);
    /* Only where there is a choice, so that a file with none keeps its id. */
    if (file->encoding || choices->separator || choices->dates || choices->decimal ||
        choices->header || choices->as_is)
        g_string_append_printf(label, "\n%s %d %u %u %d %d", file->encoding ?: "",
                               choices->separator, choices->dates, choices->decimal,
                               choices->header, choices->as_is);
    LIST_FOREACH (type, choices->types)
        g_string_append_printf(label, "\n%s %zu %s", choice_type_name(type->kind),
                               strlen(type->column), type->column);
    g_checksum_update(hash, (const guchar *)label->str, (gssize)label->len + 1);
    g_checksum_update(hash, (const guchar *)file->bytes, (gssize)file->size);
}
