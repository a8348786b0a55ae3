#include "engine/schemas/markers.h"

#include "base/regex.h"

typedef enum { MARKER_NONE, MARKER_UP, MARKER_DOWN, MARKER_BREAK } MarkerKind;

/* Each starts a line. Case does not count, and a space stands for any number, or none. */
static const struct {
    const char *words;
    MarkerKind kind;
} MARKERS[] = {
    {"-- +goose Up", MARKER_UP},
    {"-- +goose Down", MARKER_DOWN},
    {"-- +migrate Up", MARKER_UP}, /* sql-migrate */
    {"-- +migrate Down", MARKER_DOWN},
    {"-- migrate:up", MARKER_UP}, /* dbmate */
    {"-- migrate:down", MARKER_DOWN},
    {"---- create above / drop below ----", MARKER_DOWN}, /* tern */
    {"-- migration.sql --", MARKER_UP},                   /* Atlas */
    {"-- down.sql --", MARKER_DOWN},
    {"-- checks.sql --", MARKER_DOWN},
};

/* Drizzle's may follow a statement on its line. To MySQL it is no comment. */
static const char BREAKPOINT[] = "--> statement-breakpoint";

static bool starts_with_words(const char *line, const char *words) {
    for (; *words; words++) {
        if (*words == ' ')
            line += strspn(line, " \t");
        else if (g_ascii_tolower(*line++) != g_ascii_tolower(*words))
            return false;
    }
    return !g_ascii_isalnum(*line);
}

static bool starts_line(const char *text, const char *at) {
    while (at > text && (at[-1] == ' ' || at[-1] == '\t'))
        at--;
    return at == text || at[-1] == '\n';
}

typedef struct {
    MarkerKind kind;
    Span span; /* up to the end of its line */
} Marker;

/* With none left, its span is the end of the file. */
static Marker next_marker(const Source *file, int from) {
    for (const char *at = file->text + from; (at = strstr(at, "--"));) {
        Span span = {(int)(at - file->text), (int)(strchrnul(at, '\n') - file->text)};
        const __typeof__(*MARKERS) *known =
            starts_line(file->text, at)
                ? TABLE_FIND(each, MARKERS, starts_with_words(at, each->words))
                : NULL;
        if (known || g_str_has_prefix(at, BREAKPOINT))
            return (Marker){known ? known->kind : MARKER_BREAK, span};
        at = file->text + span.end;
    }
    return (Marker){MARKER_NONE, {file->length, file->length}};
}

void markers_copy_up(Assembly *assembly, const Source *file) {
    bool is_up = true;
    for (int at = 0; at < file->length;) {
        Marker marker = next_marker(file, at);
        int end = marker.span.start;
        while (end > at && g_ascii_isspace(file->text[end - 1]))
            end--;
        /* The last statement of a part needs no semicolon, and may end in a comment. */
        if (is_up && end > at) {
            assembly_copy(assembly, file, (Span){at, end});
            const char *line = memrchr(file->text + at, '\n', end - at) ?: file->text + at;
            bool is_ended = file->text[end - 1] == ';' &&
                            !memmem(line, file->text + end - line, "--", strlen("--"));
            /* Each file has a client of its own. */
            if (regex_matches(assembly->texts.items[assembly->texts.count - 1],
                              "(?i)^DELIMITER [^'\\s]+\\s*$"))
                assembly_write(assembly, "\nDELIMITER ;\n");
            else
                assembly_write(assembly, is_ended ? "\n" : "\n;\n");
        }
        is_up = marker.kind == MARKER_BREAK ? is_up : marker.kind == MARKER_UP;
        at = marker.span.end;
    }
}

const Source *markers_up(Arena *arena, const Source *file) {
    if (file->pieces || next_marker(file, 0).kind == MARKER_NONE)
        return file;
    Assembly assembly = {arena};
    markers_copy_up(&assembly, file);
    return assembly_finish(&assembly, file->name);
}
