#include "diagnose/course/answer.h"

#include "base/regex.h"
#include "base/source.h"
#include "diagnose/dataset/scan.h"
#include "sql/syntax/parse.h"
#include "sql/syntax/print.h"

typedef enum { PART_QUERY, PART_CHANGE, PART_CHATTER, PART_OTHER } PartKind;

static PartKind kind_of(const SqlPart *part) {
    const Token *first = part->first;
    if (token_is(first, "(") || token_is_keyword_in(first, "select with values table"))
        return PART_QUERY;
    if (token_is_keyword_in(first, "insert replace update delete merge create alter drop truncate"))
        return PART_CHANGE;
    return token_is_keyword_in(first, "use set pragma begin start commit show describe explain")
               ? PART_CHATTER
               : PART_OTHER;
}

/* False if the text cannot be split, as with a quote that is not closed. */
static bool split(Arena *arena, const Dialect *dialect, const Source *source, SqlParts *parts) {
    TokenList tokens = {0};
    if (!lex(arena, dialect, source, source_span(source), &tokens, &(Error){0}))
        return false;
    *parts = sql_parts(arena, tokens);
    return true;
}

static bool asks_for_a_query(Arena *arena, const Course *course, const Exercise *exercise) {
    SqlParts parts = {0};
    split(arena, course->dialect, exercise->reference, &parts);
    return LIST_ALL(part, parts, kind_of(part) == PART_QUERY);
}

static const char *without_shell_commands(Arena *arena, const char *text) {
    return regex_replace_all(arena, regex_replace_all(arena, text, "\r\n?", "\n"),
                             "^\\.(?:echo|headers?|mode|nullvalue|open|print|read|schema|tables|"
                             "width)(?: .*)?$",
                             "");
}

/* Web forms turn spaces into no-break ones. If all stand in quotes or comments, they are meant. */
static const Source *with_plain_spaces(Arena *arena, const Dialect *dialect, const char *text) {
    const Source *source = source_from_text(arena, "", text);
    if (!strstr(text, "\u00a0") || split(arena, dialect, source, &(SqlParts){0}))
        return source;
    return source_from_text(arena, "", regex_replace_all(arena, text, "\u00a0", " "));
}

static Span without_margins(const Source *source) {
    Span span = source_span(source);
    while (span.start < span.end && g_ascii_isspace(source->text[span.start]))
        span.start++;
    while (span.start < span.end && g_ascii_isspace(source->text[span.end - 1]))
        span.end--;
    return span;
}

static StudentAnswer answer_at(Arena *arena, const Source *source, Span span) {
    return (StudentAnswer){print_span(arena, source, span),
                           .start = source_position(source, span.start)};
}

StudentAnswer answer_of_text(Arena *arena, const Course *course, const Exercise *exercise,
                             const char *text) {
    if (strlen(text) > MOST_ANSWER_BYTES)
        return (StudentAnswer){.obstacle = _("The answer is too long to be marked.")};
    /* An editor or a platform has added that, so the student's SQL may well run. */
    if (regex_matches(text, "\\A\\s*(?:<(?:p|pre|div|span|code|html)\\b|\\{\\\\rtf)"))
        return (StudentAnswer){.obstacle =
                                   _("The answer is saved as HTML or RTF, not as plain text.")};
    g_autoptr(Arena) scratch = arena_new();
    const Source *source =
        with_plain_spaces(scratch, course->dialect, without_shell_commands(scratch, text));
    SqlParts parts = {0};
    if (!split(scratch, course->dialect, source, &parts))
        return answer_at(arena, source, without_margins(source));
    if (!LIST_ALL(part, parts, kind_of(part) == PART_CHATTER))
        LIST_REMOVE_IF(part, &parts, kind_of(part) == PART_CHATTER);
    if (parts.count == 0)
        return (StudentAnswer){0};
    Span last = parts.items[parts.count - 1].span;
    StudentAnswer answer = answer_at(arena, source, (Span){parts.items[0].span.start, last.end});
    /* After a stray semicolon comes no statement, and the diagnosis has to see that. */
    if (parts.count == 1 || LIST_ANY(part, parts, kind_of(part) == PART_OTHER) ||
        !asks_for_a_query(scratch, course, exercise))
        return answer;
    if (LIST_ALL(part, parts, kind_of(part) == PART_QUERY)) {
        answer = answer_at(arena, source, last);
        answer.note = _("The answer has several queries, and the last one was marked.");
        return answer;
    }
    answer.obstacle = _("The answer has statements that define or change tables, and the task asks "
                        "for one query.");
    return answer;
}

/* Bytes move as the text is tidied, but each character keeps its line and its column. */
static int trace_offset(const StudentAnswer *answer, const char *text, int offset) {
    Position place = source_position(&(Source){"", answer->sql, (int)strlen(answer->sql)}, offset);
    if (place.line == 1)
        place.column += answer->start.column - 1;
    const char *at = text;
    for (int line = 1; line < answer->start.line + place.line - 1; line++) {
        at += strcspn(at, "\r\n");
        at += g_str_has_prefix(at, "\r\n") ? 2 : 1;
    }
    return (int)(g_utf8_offset_to_pointer(at, place.column - 1) - text);
}

Span answer_trace_back(const StudentAnswer *answer, const char *text, Span span) {
    return (Span){trace_offset(answer, text, span.start), trace_offset(answer, text, span.end)};
}
