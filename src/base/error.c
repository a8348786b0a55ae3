#include "base/error.h"

/* How much of a long line is shown on each side of the caret, in bytes. */
enum { EXCERPT_REACH = 70 };

/* Where codes share a SQLSTATE, the first is the one that it stands for. */
static const struct {
    const char *sqlstate;
    bool is_about_name;
} CODES[] = {
    [ERROR_SYNTAX] = {"42601"},
    [ERROR_SECOND_STATEMENT] = {"42601"},
    [ERROR_TOO_COMPLEX] = {"54001"},
    [ERROR_NO_TABLE] = {"42P01", true},
    [ERROR_NO_COLUMN] = {"42703", true},
    [ERROR_NO_FUNCTION] = {"42883", true},
    [ERROR_AMBIGUOUS_COLUMN] = {"42702", true},
    [ERROR_ARGUMENT_COUNT] = {"42883"},
    [ERROR_MISPLACED_AGGREGATE] = {"42803"},
    [ERROR_UNGROUPED_COLUMN] = {"42803", true},
    [ERROR_COLUMN_COUNT] = {"42601"},
    [ERROR_NO_OUTPUT_COLUMN] = {"42P10"},
    [ERROR_NO_USING_COLUMN] = {"42703", true},
    [ERROR_TYPE_CLASH] = {"42804"},
    [ERROR_OVERFLOW] = {"22003"},
    [ERROR_ZERO_DIVISOR] = {"22012"},
    [ERROR_SUBQUERY_ROWS] = {"21000"},
    [ERROR_BAD_VALUE] = {"22P02"},
    [ERROR_TEXT_TOO_LONG] = {"22001"},
    [ERROR_BAD_ESCAPE] = {"22025"},
    [ERROR_BAD_JSON] = {"22032"},
    [ERROR_BAD_JSON_KEY] = {"22023"},
    [ERROR_VALUE_TOO_LARGE] = {"54000"},
    [ERROR_CONSTRAINT] = {"23000"},
    [ERROR_OUT_OF_TIME] = {"57014"},
    [ERROR_OUT_OF_MEMORY] = {"53200"},
};

static ErrorCode kind_of(ErrorCode code) {
    return code <= ERROR_SYSTEM ? code : code < ERROR_OUT_OF_TIME ? ERROR_INPUT : ERROR_SYSTEM;
}

bool error_is_raised_by_data(const Error *error) {
    return (error->code >= ERROR_OVERFLOW && error->code <= ERROR_CONSTRAINT) ||
           g_str_has_prefix(error->sqlstate, "22");
}

bool error_is_raised_by_routine(const Error *error) {
    return g_str_has_prefix(error->sqlstate, "P0") || g_str_has_prefix(error->sqlstate, "45");
}

const char *error_sqlstate(ErrorCode code) {
    return CODES[code].sqlstate ?: "";
}

ErrorCode error_code_of_sqlstate(const char *sqlstate) {
    /* Each kind of constraint has its own SQLSTATE within the class. */
    if (g_str_has_prefix(sqlstate, "23"))
        return ERROR_CONSTRAINT;
    for (ErrorCode code = ERROR_SYNTAX; code < ERROR_OUT_OF_TIME; code++)
        if (strcmp(CODES[code].sqlstate, sqlstate) == 0)
            return code;
    return ERROR_INPUT;
}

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

bool error_at_va(Error *error, ErrorCode code, const Source *source, Span span, const char *format,
                 va_list arguments) {
    if (error->kind != ERROR_NONE)
        return false;
    *error = (Error){kind_of(code), code, .source = source, .span = span};
    g_strlcpy(error->sqlstate, error_sqlstate(code), sizeof error->sqlstate);
    if (source && CODES[code].is_about_name)
        g_snprintf(error->subject, sizeof error->subject, "%.*s", span.end - span.start,
                   source->text + span.start);
    format_into(error->message, sizeof error->message, format, arguments);
    return false;
}

bool error_at(Error *error, ErrorCode code, const Source *source, Span span, const char *format,
              ...) {
    va_list arguments;
    va_start(arguments, format);
    error_at_va(error, code, source, span, format, arguments);
    va_end(arguments);
    return false;
}

bool error_set(Error *error, ErrorCode code, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    error_at_va(error, code, NULL, (Span){0}, format, arguments);
    va_end(arguments);
    return false;
}

bool error_copy(Error *error, const Error *cause) {
    if (error->kind == ERROR_NONE)
        *error = *cause;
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
    Span span = {offset, offset};
    const Source *file = source_origin(source, &span);
    Position position = {1, 1};
    for (int i = 0; i < span.start && i < file->length; i++) {
        if (file->text[i] == '\n')
            position = (Position){position.line + 1, 1};
        else if (!is_continuation(file->text[i]))
            position.column++;
    }
    return position;
}

/* The last that starts at or before the offset, or NULL. */
static const SourcePiece *piece_at(const Source *source, int offset) {
    for (int i = source ? source->piece_count - 1 : -1; i >= 0; i--)
        if (source->pieces[i].start <= offset)
            return &source->pieces[i];
    return NULL;
}

/* A place inside a piece that is no copy moves out to `edge`. */
static int offset_in_origin(const SourcePiece *piece, int offset, int edge) {
    bool is_copy = piece->length == piece->origin.end - piece->origin.start;
    return offset >= piece->start + piece->length ? piece->origin.end
           : is_copy                              ? piece->origin.start + offset - piece->start
                                                  : edge;
}

const Source *source_origin(const Source *source, Span *span) {
    for (const SourcePiece *first; (first = piece_at(source, span->start)); source = first->file) {
        const SourcePiece *last = piece_at(source, MAX(span->start, span->end - 1));
        last = last->file == first->file ? last : first;
        int start = offset_in_origin(first, span->start, first->origin.start);
        int end = offset_in_origin(last, span->end, last->origin.end);
        *span = (Span){start, span->end > span->start ? MAX(start, end) : start};
    }
    return source;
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
    Span span = error->span;
    const Source *source = source_origin(error->source, &span);
    if (source) {
        Position at = source_position(source, span.start);
        g_string_append_printf(out, "%s:%d:%d: ", source->name, at.line, at.column);
    }
    g_string_append_printf(out, "error: %s\n", error->message);
    if (source)
        append_excerpt(out, source, span);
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
    Span span = error->span;
    const Source *source = source_origin(error->source, &span);
    if (source) {
        Position at = source_position(source, span.start);
        g_autofree char *file = g_utf8_make_valid(source->name, -1);
        json_object_update_new(json, json_pack("{s:s, s:i, s:i, s:i, s:i}", "file", file, "line",
                                               at.line, "column", at.column, "start", span.start,
                                               "end", span.end));
    }
    return json;
}
