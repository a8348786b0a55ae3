#include "fuzz.h"

#include <sys/mman.h>
#include <unistd.h>

const Source *fuzz_source(Arena *arena, const uint8_t *bytes, size_t size) {
    Error error = {0};
    const Source *source = source_decode(arena, "input", (const char *)bytes, size, &error);
    fuzz_check_outcome(source, &error);
    return source;
}

char *fuzz_text(Arena *arena, const uint8_t *bytes, size_t size) {
    return arena_strndup(arena, (const char *)bytes, strnlen((const char *)bytes, size));
}

const char *fuzz_file(Arena *arena, const uint8_t *bytes, size_t size) {
    static int file = -1;
    if (file < 0)
        file = memfd_create("input", MFD_CLOEXEC);
    g_assert_no_errno(ftruncate(file, 0));
    g_assert_cmpint(pwrite(file, bytes, size, 0), ==, size);
    return arena_printf(arena, "/proc/self/fd/%d", file);
}

void fuzz_check_outcome(bool succeeded, const Error *error) {
    g_assert_cmpint(succeeded, ==, error->kind == ERROR_NONE);
    if (succeeded)
        return;
    g_assert_true(*error->message);
    if (error->source) {
        g_assert_cmpint(0, <=, error->span.start);
        g_assert_cmpint(error->span.start, <=, error->span.end);
        g_assert_cmpint(error->span.end, <=, error->source->length);
    }
    g_autofree char *shown = error_format(error);
    g_assert_true(g_utf8_validate(shown, -1, NULL));
    fuzz_check_json(error_to_json(error));
}

void fuzz_check_json(json_t *json) {
    g_autofree char *text = json_dumps(json, JSON_ENCODE_ANY);
    g_assert_nonnull(text);
    json_decref(json);
}
