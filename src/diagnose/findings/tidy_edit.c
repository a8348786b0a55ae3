#include "diagnose/findings/tidy_edit.h"
#include "base/source.h"

static bool is_blank(char letter) {
    return letter == ' ' || letter == '\t';
}

static int skip_blanks(const char *text, int at) {
    while (is_blank(text[at]))
        at++;
    return at;
}

/* Whether there is a line before this one, with no comment that would swallow what is added. */
static bool can_join_line(const char *text, int line) {
    for (int i = line - 2; i >= 0 && text[i] != '\n'; i--)
        if (text[i] == '#' || (text[i] == '-' && text[i + 1] == '-'))
            return false;
    return line > 0;
}

void edits_remove(Arena *arena, EditList *edits, const Source *source, Span span) {
    const char *text = source->text;
    Span wide = {span.start, skip_blanks(text, span.end)};
    while (wide.start > 0 && is_blank(text[wide.start - 1]))
        wide.start--;
    bool starts_line = wide.start == 0 || text[wide.start - 1] == '\n';
    int line_break = text[wide.end] == '\n' ? 1 : strncmp(text + wide.end, "\r\n", 2) ? 0 : 2;

    if (starts_line && line_break)
        span = (Span){wide.start, wide.end + line_break};
    else if (starts_line && strchr(";", text[wide.end]) && can_join_line(text, wide.start))
        span = (Span){wide.start - 1 - (wide.start > 1 && text[wide.start - 2] == '\r'), wide.end};
    else if (starts_line || text[span.start - 1] == '(')
        span.end = wide.end;
    else if (!g_ascii_isalnum(text[span.end]))
        span.start = wide.start;
    edits_replace(arena, edits, span, "");
}

const char *edit_keywords(Arena *arena, const Source *source, const char *keywords) {
    const char *select = strcasestr(source->text, "select");
    if (!select || strncmp(select, "select", strlen("select")) != 0)
        return keywords;
    char *lower = arena_strdup(arena, keywords);
    bool quoted = false;
    for (char *at = lower; *at; at++) {
        quoted ^= *at == '\'';
        if (!quoted)
            *at = g_ascii_tolower(*at);
    }
    return lower;
}

const char *edit_clause_break(Arena *arena, const Source *source, int at) {
    static const char *const CLAUSES[] = {"from", "where", "group", "having", "order", "select"};
    const char *text = source->text;
    int depth = 0;
    for (int line = at - 1; line > 0 && depth >= 0; line--) {
        depth += (text[line] == ')') - (text[line] == '(');
        if (text[line - 1] != '\n' || depth != 0)
            continue;
        int word = skip_blanks(text, line);
        for (size_t i = 0; i < G_N_ELEMENTS(CLAUSES); i++) {
            size_t length = strlen(CLAUSES[i]);
            if (g_ascii_strncasecmp(text + word, CLAUSES[i], length) != 0 ||
                !g_ascii_isspace(text[(size_t)word + length]))
                continue;
            /* A SELECT at the head of a line may have all its clauses on that line. */
            if (i + 1 == G_N_ELEMENTS(CLAUSES))
                return " ";
            bool crlf = line > 1 && text[line - 2] == '\r';
            return arena_printf(arena, "%s%.*s", crlf ? "\r\n" : "\n", word - line, text + line);
        }
    }
    return " ";
}

const char *edit_literal(Arena *arena, const Dialect *dialect, Value value) {
    g_autoptr(GString) out = g_string_new(NULL);
    value_write_literal(out, value, dialect);
    return arena_strdup(arena, out->str);
}

const char *edit_quote(Arena *arena, const char *text, int limit) {
    const Source *source = source_from_text(arena, "edit", text);
    return g_strstrip(source_quote(arena, source, (Span){0, source->length}, limit));
}

void edits_conjoin(Arena *arena, EditList *edits, const AstExpr *condition, const char *rest) {
    bool loose = outline_is_loose(condition);
    if (loose)
        edits_insert(arena, edits, condition->span.start, "(");
    edits_insert(arena, edits, condition->span.end,
                 arena_printf(arena, "%s%s", loose ? ")" : "", rest));
}
