#include "base/source.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

enum { MAX_SOURCE_MEGABYTES = 256 };

Source *source_from_text(Arena *arena, const char *name, const char *text) {
    Source *source = ARENA_NEW(arena, Source);
    *source = (Source){.name = name, .text = text, .length = (int)strlen(text)};
    return source;
}

/* Text that starts with ASCII shows its byte order even with no mark. */
static const char *utf16_encoding(const char *bytes, size_t size) {
    if (size < 2)
        return NULL;
    if (memcmp(bytes, "\xFF\xFE", 2) == 0 || (bytes[0] && !bytes[1]))
        return "UTF-16LE";
    if (memcmp(bytes, "\xFE\xFF", 2) == 0 || (!bytes[0] && bytes[1]))
        return "UTF-16BE";
    return NULL;
}

Source *source_decode(Arena *arena, const char *name, const char *bytes, size_t size,
                      Error *error) {
    g_autofree char *converted = NULL;
    const char *encoding = utf16_encoding(bytes, size);
    if (encoding) {
        converted = g_convert(bytes, (gssize)size, "UTF-8", encoding, NULL, &size, NULL);
        if (!converted) {
            error_set(error, ERROR_INPUT, "%s starts like UTF-16 text but is not", name);
            return NULL;
        }
        bytes = converted;
    }
    if (size >= 3 && memcmp(bytes, "\xEF\xBB\xBF", 3) == 0) {
        bytes += 3;
        size -= 3;
    }
    const char *end = NULL;
    bool valid = g_utf8_validate_len(bytes, size, &end);
    Source *source = source_from_text(arena, name, arena_strndup(arena, bytes, end - bytes));
    if (valid)
        return source;
    error_at(error, ERROR_INPUT, source, (Span){source->length, source->length},
             "byte 0x%02X is not UTF-8 text", (unsigned char)*end);
    error_hint(error, "save the file as UTF-8");
    return NULL;
}

static bool read_all(FILE *file, const char *name, GString *bytes, Error *error) {
    char chunk[16 << 10];
    size_t size = 0;
    while ((size = fread(chunk, 1, sizeof chunk, file)) > 0) {
        g_string_append_len(bytes, chunk, (gssize)size);
        if (bytes->len > (size_t)MAX_SOURCE_MEGABYTES << 20)
            return error_set(error, ERROR_INPUT, "%s is larger than the limit of %d MB", name,
                             MAX_SOURCE_MEGABYTES);
    }
    return !ferror(file) ||
           error_set(error, ERROR_SYSTEM, "cannot read %s: %s", name, g_strerror(errno));
}

Source *source_read(Arena *arena, const char *path, Error *error) {
    bool is_stdin = strcmp(path, "-") == 0;
    const char *name = is_stdin ? "<stdin>" : arena_strdup(arena, path);
    FILE *file = is_stdin ? stdin : fopen(path, "rbe");
    if (!file) {
        error_set(error, ERROR_SYSTEM, "cannot read %s: %s", name, g_strerror(errno));
        return NULL;
    }
    g_autoptr(GString) bytes = g_string_new(NULL);
    bool read = read_all(file, name, bytes, error);
    if (!is_stdin)
        fclose(file);
    return read ? source_decode(arena, name, bytes->str, bytes->len, error) : NULL;
}

char *source_quote(Arena *arena, const Source *source, Span span, int limit) {
    g_autoptr(GString) out = g_string_new(NULL);
    const char *end = source->text + span.end;
    for (const char *p = source->text + span.start; p < end; p = g_utf8_next_char(p)) {
        if (out->len >= (size_t)limit && end - p > 3) {
            g_string_append(out, "...");
            break;
        }
        if (!g_ascii_isspace(*p))
            g_string_append_unichar(out, g_utf8_get_char(p));
        else if (out->len > 0 && out->str[out->len - 1] != ' ')
            g_string_append_c(out, ' ');
    }
    return arena_strdup(arena, out->str);
}
