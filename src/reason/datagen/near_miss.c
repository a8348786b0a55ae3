#include "reason/datagen/near_miss.h"

#include "base/language.h"

static bool is_alphanumeric(const Piece *piece) {
    return piece->kind == PIECE_LITERAL && g_ascii_isalnum(piece->literal);
}

static bool is_letter(const Piece *piece) {
    return piece->kind == PIECE_LITERAL && g_ascii_isalpha(piece->literal);
}

/* A wildcard that was escaped. */
static bool looks_wild(const Piece *piece) {
    return piece->kind == PIECE_LITERAL && (piece->literal == '_' || piece->literal == '%');
}

static void add(Arena *arena, PatternMissList *misses, Pattern pattern, const char *words) {
    g_autoptr(GString) glob = g_string_new(NULL);
    g_autoptr(GString) sample = g_string_new(NULL);
    LIST_FOREACH (piece, pattern) {
        if (piece->kind == PIECE_LITERAL)
            g_string_append_printf(glob, strchr("*?[", piece->literal) ? "[%c]" : "%c",
                                   piece->literal);
        else
            g_string_append_c(glob, piece->kind == PIECE_RUN ? '*' : '?');
        if (piece->kind != PIECE_RUN)
            g_string_append_c(sample, piece->kind == PIECE_LITERAL ? piece->literal : 'x');
    }
    LIST_PUSH(
        arena, misses,
        (PatternMiss){arena_strdup(arena, glob->str), arena_strdup(arena, sample->str), words});
}

static Pattern in_other_case(Arena *arena, Pattern pattern) {
    bool has_small = LIST_ANY(piece, pattern, is_letter(piece) && g_ascii_islower(piece->literal));
    LIST_KEEP(arena, &pattern);
    LIST_FOREACH (piece, pattern)
        piece->literal = (has_small ? g_ascii_toupper : g_ascii_tolower)(piece->literal);
    return pattern;
}

/* With `text` in place of `count` pieces from `first`. */
static Pattern spliced(Arena *arena, Pattern pattern, const Piece *first, int count,
                       const char *text) {
    Pattern result = {0};
    Pattern middle = pattern_around(arena, false, text, false);
    int at = (int)(first - pattern.items);
    LIST_APPEND(arena, &result, ((Pattern){pattern.items, at}));
    LIST_APPEND(arena, &result, middle);
    LIST_APPEND(arena, &result,
                ((Pattern){pattern.items + at + count, pattern.count - at - count}));
    return result;
}

/* What makes the word or the number at this piece a longer one: 17 of 7. */
static const char *more_like(const Piece *piece) {
    return g_ascii_isdigit(piece->literal) ? "1" : "x";
}

PatternMissList near_misses_of(Arena *arena, Pattern pattern) {
    PatternMissList misses = {0};
    if (LIST_ANY(piece, pattern, piece->kind == PIECE_SET))
        return misses;
    if (LIST_ANY(piece, pattern, is_letter(piece)))
        add(arena, &misses, in_other_case(arena, pattern), _("in another case"));
    const Piece *escaped = LIST_FIND(piece, pattern, looks_wild(piece));
    if (escaped)
        add(arena, &misses, spliced(arena, pattern, escaped, 1, "x"),
            arena_printf(arena, _("with a letter for its `%c`"), escaped->literal));
    const Piece *wild = LIST_FIND(piece, pattern, piece->kind == PIECE_ONE);
    if (wild) {
        add(arena, &misses, spliced(arena, pattern, wild, 1, "x"),
            _("with a letter for its wildcard"));
        add(arena, &misses, spliced(arena, pattern, wild, 1, "xx"),
            _("with two letters for its wildcard"));
    }
    const Piece *first = LIST_FIND(piece, pattern, is_alphanumeric(piece));
    if (!first)
        return misses;
    const Piece *last = &pattern.items[pattern.count - 1];
    while (!is_alphanumeric(last))
        last--;
    add(arena, &misses, spliced(arena, pattern, first, 0, more_like(first)),
        _("with more before its first word"));
    add(arena, &misses, spliced(arena, pattern, last + 1, 0, more_like(last)),
        _("with more after its last word"));
    return misses;
}
