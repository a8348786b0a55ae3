#include "base/error.h"

#include <string.h>

/* How much of a long line is shown on each side of the caret, in bytes. */
enum { EXCERPT_REACH = 70 };

/* Formats into a fixed buffer, which ends where the text stops being valid UTF-8. */
G_GNUC_PRINTF(3, 0)
static void format_into(char *buffer, size_t size, const char *format, va_list arguments) {
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    g_strlcpy(buffer, valid, size);
    const char *end = NULL;
    g_utf8_validate(buffer, -1, &end);
    buffer[end - buffer] = '\0';
}

bool error_at_va(Error *error, ErrorKind kind, const Source *source, Span span, const char *format,
                 va_list arguments) {
    if (error->kind != ERROR_NONE)
        return false;
    *error = (Error){.kind = kind, .source = source, .span = span};
    format_into(error->message, sizeof error->message, format, arguments);
    return false;
}

bool error_at(Error *error, ErrorKind kind, const Source *source, Span span, const char *format,
              ...) {
    va_list arguments;
    va_start(arguments, format);
    error_at_va(error, kind, source, span, format, arguments);
    va_end(arguments);
    return false;
}

bool error_set(Error *error, ErrorKind kind, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    error_at_va(error, kind, NULL, (Span){0}, format, arguments);
    va_end(arguments);
    return false;
}

bool error_hint(Error *error, const char *format, ...) {
    if (error->hint[0])
        return false;
    va_list arguments;
    va_start(arguments, format);
    format_into(error->hint, sizeof error->hint, format, arguments);
    va_end(arguments);
    return false;
}

static bool is_continuation(char byte) {
    return (byte & 0xC0) == 0x80;
}

Position source_position(const Source *source, int offset) {
    Position position = {1, 1};
    for (int i = 0; i < offset && i < source->length; i++) {
        if (source->text[i] == '\n')
            position = (Position){position.line + 1, 1};
        else if (!is_continuation(source->text[i]))
            position.column++;
    }
    return position;
}

static void append_excerpt(GString *out, const Source *source, Span span) {
    const char *text = source->text;
    int at = MIN(span.start, source->length);
    int from = at;
    int to = at;
    while (from > 0 && text[from - 1] != '\n' &&
           (at - from < EXCERPT_REACH || is_continuation(text[from])))
        from--;
    while (text[to] && !strchr("\r\n", text[to]) &&
           (to - at < EXCERPT_REACH || is_continuation(text[to])))
        to++;

    g_autoptr(GString) carets = g_string_new("  ");
    g_string_append(out, "  ");
    for (const char *p = text + from; p < text + to; p = g_utf8_next_char(p)) {
        gunichar letter = g_utf8_get_char(p);
        g_string_append_unichar(out, g_unichar_iscntrl(letter) ? ' ' : letter);
        int offset = (int)(p - text);
        int width = g_unichar_iswide(letter) ? 2 : 1;
        if (offset <= at || offset < span.end)
            g_string_append_len(carets, offset < at ? "  " : offset == at ? "^~" : "~~", width);
    }
    g_string_append_printf(out, "\n%s%s\n", carets->str, at == to ? "^" : "");
}

char *error_format(const Error *error) {
    GString *out = g_string_new(NULL);
    if (error->source) {
        Position at = source_position(error->source, error->span.start);
        g_string_append_printf(out, "%s:%d:%d: ", error->source->name, at.line, at.column);
    }
    g_string_append_printf(out, "error: %s\n", error->message);
    if (error->source)
        append_excerpt(out, error->source, error->span);
    if (error->hint[0])
        g_string_append_printf(out, "hint: %s\n", error->hint);
    return g_string_free(out, false);
}

json_t *error_to_json(const Error *error) {
    static const char *const kinds[] = {[ERROR_NONE] = "none",
                                        [ERROR_INPUT] = "input",
                                        [ERROR_UNMODELLED] = "unmodelled",
                                        [ERROR_SYSTEM] = "system"};
    json_t *json = json_pack("{s:s, s:s}", "kind", kinds[error->kind], "message", error->message);
    if (error->hint[0])
        json_object_set_new(json, "hint", json_string(error->hint));
    if (error->source) {
        Position at = source_position(error->source, error->span.start);
        g_autofree char *file = g_utf8_make_valid(error->source->name, -1);
        json_object_update_new(json, json_pack("{s:s, s:i, s:i, s:i, s:i}", "file", file, "line",
                                               at.line, "column", at.column, "start",
                                               error->span.start, "end", error->span.end));
    }
    return json;
}
