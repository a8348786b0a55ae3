#include "reason/solver/pattern.h"

#include "sql/function/traits.h"

/* Steps past a set whose `[` has been read. A `]` that comes first is a member. */
static bool parse_set(Arena *arena, const char **text, Piece *set) {
    g_autoptr(GString) members = g_string_new(NULL);
    const char *at = *text;
    set->negated = *at == '^';
    at += set->negated;
    if (*at == ']')
        g_string_append_c(members, *at++);
    for (int low = 0; *at != ']'; at++) {
        if (*at == '\0')
            return false;
        if (*at == '-' && low != 0 && at[1] != ']' && at[1] != '\0') {
            for (at++; low <= *at; low++)
                g_string_append_c(members, (char)low);
            low = 0;
        } else {
            g_string_append_c(members, *at);
            low = (unsigned char)*at;
        }
    }
    set->members = arena_strdup(arena, members->str);
    *text = at + 1;
    return true;
}

bool pattern_parse(Arena *arena, const char *text, PatternSyntax syntax, Pattern *pattern) {
    *pattern = (Pattern){0};
    if (!g_str_is_ascii(text))
        return false;
    while (*text != '\0') {
        Piece piece = {PIECE_LITERAL, *text++};
        if (piece.literal == (syntax.is_glob ? '*' : '%')) {
            piece.kind = PIECE_RUN;
        } else if (piece.literal == (syntax.is_glob ? '?' : '_')) {
            piece.kind = PIECE_ONE;
        } else if (piece.literal == '[' && syntax.is_glob) {
            piece.kind = PIECE_SET;
            if (!parse_set(arena, &text, &piece))
                return false;
        } else if (piece.literal == syntax.escape) {
            if (*text == '\0')
                return false;
            piece.literal = *text++;
        }
        LIST_PUSH(arena, pattern, piece);
    }
    return true;
}

bool pattern_syntax_of(const Dialect *dialect, const Expr *call, PatternSyntax *syntax) {
    *syntax = (PatternSyntax){strcmp(call->function->name, "op glob") == 0};
    if (call->args.count < 3) {
        bool escapes = !syntax->is_glob && dialect_has(dialect, BACKSLASH_ESCAPES_PATTERNS);
        syntax->escape = escapes ? '\\' : '\0';
        return true;
    }
    const Expr *escape = call->args.items[2];
    if (escape->kind != EXPR_CONSTANT || escape->value.kind != VALUE_TEXT ||
        escape->value.length != 1)
        return false;
    syntax->escape = escape->value.bytes[0];
    return syntax->escape != '%' && syntax->escape != '_';
}

Pattern pattern_around(Arena *arena, bool open_start, const char *text, bool open_end) {
    Pattern pattern = {0};
    if (open_start)
        LIST_PUSH(arena, &pattern, (Piece){PIECE_RUN});
    for (; *text != '\0'; text++)
        LIST_PUSH(arena, &pattern, (Piece){PIECE_LITERAL, *text});
    if (open_end)
        LIST_PUSH(arena, &pattern, (Piece){PIECE_RUN});
    return pattern;
}
