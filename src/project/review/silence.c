/*
 * `sqlattest: ignore SQL-038` in a comment. Above the statement it holds for all of it, and within
 * for its own line, or for the next if it stands alone.
 */
#include "base/regex.h"
#include "project/review/steps.h"

/* The list ends where a reason starts. */
static bool names_word(Arena *arena, const char *comment, const char *word) {
    const char *list = regex_find(
        arena, comment,
        "(?i)\\Asqlattest:[ \\t]*ignore((?:[ \\t,]+(?:SQL-\\d+|differ|open|unknown)\\b)+)");
    TextList words = regex_find_all(arena, list ?: "", "[\\w-]+");
    return LIST_ANY(each, words, g_ascii_strcasecmp(*each, word) == 0);
}

/* A template is not yet SQL, so its quotes tell nothing. */
static bool is_in_text(Arena *arena, const Dialect *dialect, const NamedStatement *statement,
                       int place) {
    TokenList tokens = lex_tolerantly(arena, dialect, statement->file, statement->body);
    return !statement->model &&
           LIST_ANY(token, tokens, span_contains(token->span, (Span){place, place + 1}));
}

static bool stands_alone(const char *text, const char *comment) {
    while (comment > text && strchr(" \t-#/*{", comment[-1]))
        comment--;
    return comment == text || comment[-1] == '\n';
}

const char *statement_silencer(Arena *arena, const Dialect *dialect,
                               const NamedStatement *statement, const char *word, int offset) {
    const Source *file = statement->file;
    const char *end = file->text + statement->whole.end;
    for (const char *at = file->text + statement->whole.start;
         (at = g_strstr_len(at, end - at, "sqlattest:")); at++) {
        int place = (int)(at - file->text);
        if (!names_word(arena, at, word) || is_in_text(arena, dialect, statement, place))
            continue;
        Span first = lex_text(arena, dialect, statement->sql->text).items[0].span;
        source_origin(statement->sql, &first);
        if (offset < 0 || place < first.start ||
            source_position(file, place).line + stands_alone(file->text, at) ==
                source_position(file, offset).line)
            return arena_strndup(arena, at, strcspn(at, "\r\n"));
    }
    return NULL;
}
