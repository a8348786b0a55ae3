#include "base/source.h"

#include "base/encoding.h"
#include "base/language.h"

#include <errno.h>
#include <stdio.h>
#include <sys/stat.h>

static const size_t MOST_BYTES = (size_t)MOST_SOURCE_MEGABYTES << 20;

Source *source_from_text(Arena *arena, const char *name, const char *text) {
    return ARENA_MAKE(arena, Source, .name = name, .text = text, .length = (int)strlen(text));
}

size_t source_mark_length(const char *bytes, size_t size) {
    return size >= 3 && memcmp(bytes, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0;
}

/* Points at the end of `good`, the UTF-8 text before the byte. */
static Source *refuse_byte(Arena *arena, const char *name, const char *good, size_t size, char byte,
                           const char *encoding, Error *error) {
    const Source *source = source_from_text(arena, name, arena_strndup(arena, good, size));
    error_at(error, ERROR_INPUT, source, (Span){source->length, source->length},
             _("byte 0x%02X is not %s text"), (unsigned char)byte, encoding);
    return NULL;
}

static Source *from_utf8(Arena *arena, const char *name, const char *bytes, size_t size,
                         Error *error) {
    size_t mark = source_mark_length(bytes, size);
    bytes += mark;
    size -= mark;
    const char *end = NULL;
    return g_utf8_validate_len(bytes, size, &end)
               ? source_from_text(arena, name, arena_strndup(arena, bytes, size))
               : refuse_byte(arena, name, bytes, end - bytes, *end, "UTF-8", error);
}

static Source *convert(Arena *arena, const char *name, const char *bytes, size_t size,
                       const char *encoding, Error *error) {
    gsize taken = 0;
    gsize length = 0;
    g_autofree char *text =
        g_convert(bytes, (gssize)size, "UTF-8", encoding, &taken, &length, NULL);
    if (taken == size && text)
        return from_utf8(arena, name, text, length, error);
    g_autofree char *good = g_convert(bytes, (gssize)taken, "UTF-8", encoding, NULL, NULL, NULL);
    /* iconv lets codes beyond Unicode through. */
    if (good && !g_utf8_validate(good, -1, NULL))
        return from_utf8(arena, name, good, strlen(good), error);
    return refuse_byte(arena, name, good ? good : "", good ? strlen(good) : 0,
                       bytes[MIN(taken, size - 1)], encoding, error);
}

static Source *decode(Arena *arena, const char *name, const char *bytes, size_t size,
                      const char *encoding, Error *error) {
    if (g_utf8_validate_len(bytes, size, NULL))
        return from_utf8(arena, name, bytes, size, error);
    const char *wide = encoding_of_wide_text(bytes, size, error);
    Source *source = convert(arena, name, bytes, size, wide ?: encoding ?: "UTF-8", error);
    if (source)
        return source;
    if (wide)
        error_hint(error, "the file starts like %s text; save it as UTF-8", wide);
    else if (memchr(bytes, '\0', size))
        error_hint(error, _("it holds zero bytes, so it may be no text file at all"));
    else if (encoding)
        error_hint(error, "save the file as UTF-8, or name its encoding: --encoding windows-1252 "
                          "for Western Europe, --encoding gbk for China");
    else
        error_hint(error, _("save the file as UTF-8"));
    return NULL;
}

Source *source_decode(Arena *arena, const char *name, const char *bytes, size_t size,
                      Error *error) {
    return decode(arena, name, bytes, size, NULL, error);
}

static Source *with_line_feeds(Source *source) {
    if (source && !strchr(source->text, '\n'))
        g_strdelimit((char *)source->text, "\r", '\n');
    return source;
}

Source *source_decode_file(Arena *arena, const char *name, const char *bytes, size_t size,
                           const char *encoding, Error *error) {
    return with_line_feeds(decode(arena, name, bytes, size, encoding, error));
}

Source *source_decode_as(Arena *arena, const char *name, const char *bytes, size_t size,
                         const char *encoding, Error *error) {
    if (encoding_exists(encoding))
        return with_line_feeds(convert(arena, name, bytes, size, encoding, error));
    error_at(error, ERROR_INPUT, source_from_text(arena, name, ""), (Span){0},
             _("there is no encoding `%s`"), encoding);
    return NULL;
}

static bool refuse_size(const char *name, Error *error) {
    return error_set(error, ERROR_INPUT, "%s is larger than the limit of %d MB", name,
                     MOST_SOURCE_MEGABYTES);
}

static bool read_all(FILE *file, const char *name, GString *bytes, Error *error) {
    struct stat status;
    if (fstat(fileno(file), &status) == 0 && (size_t)status.st_size > MOST_BYTES)
        return refuse_size(name, error);
    char chunk[16 << 10];
    size_t size = 0;
    while ((size = fread(chunk, 1, sizeof chunk, file)) > 0) {
        if (bytes->len + size >= MOST_BYTES)
            return refuse_size(name, error);
        g_string_append_len(bytes, chunk, (gssize)size);
    }
    return !ferror(file) ||
           error_set(error, ERROR_SYSTEM, "cannot read %s: %s", name, g_strerror(errno));
}

Source *source_read_as(Arena *arena, const char *path, const char *encoding, Error *error) {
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
    return read ? source_decode_file(arena, name, bytes->str, bytes->len, encoding, error) : NULL;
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

Position source_file_position(const Source *source, int offset) {
    Span span = {offset, offset};
    const Source *file = source_origin(source, &span);
    return source_position(file, span.start);
}

char *source_place(Arena *arena, const Source *source, int offset) {
    Span span = {offset, offset};
    const Source *file = source_origin(source, &span);
    Position at = source_position(file, span.start);
    return arena_printf(arena, "%s:%d:%d", file->name, at.line, at.column);
}
