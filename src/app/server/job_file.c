#include "app/server/job_file.h"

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

/* A file always gets bytes, since without them its name would be taken for a path. */
bool job_read_file(Job *job, const json_t *object, DataFile *file) {
    const char *name = job_text(job, object, "name", REQUIRED);
    const char *base64 = job_text(job, object, "base64", OPTIONAL);
    const json_t *text = job_member(job, object, "text", JSON_STRING, base64 ? OPTIONAL : REQUIRED);
    if (job_refused(job))
        return false;
    *file = (DataFile){name, json_string_value(text), json_string_length(text)};
    return !base64 || decode_base64(job, base64, file);
}

void job_hash_file(GChecksum *hash, const DataFile *file) {
    g_autofree char *label = g_strdup_printf("%zu %s", file->size, file->name);
    g_checksum_update(hash, (const guchar *)label, (gssize)strlen(label) + 1);
    g_checksum_update(hash, (const guchar *)file->bytes, (gssize)file->size);
}
