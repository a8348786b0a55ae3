#include "diagnose/reference/restyle.h"

#include "base/source.h"
#include "base/words.h"
#include "diagnose/findings/tidy_edit.h"
#include "sql/syntax/parse.h"
#include "sql/syntax/print.h"

typedef struct {
    const Source *source;
    TokenList tokens; /* the last, TOKEN_END, lies after any closing comment */
    int *parts;       /* for each token, which part of the query it is in */
} Text;

/* A word that recurs in another part is no word kept. Conditions may move among their clauses. */
static int *parts_of(Arena *arena, TokenList tokens) {
    static const char *const OPENERS[] = {"SELECT", "FROM WHERE HAVING", "GROUP", "ORDER", "LIMIT"};
    int *parts = ARENA_ARRAY(arena, int, tokens.count);
    for (int at = 0, part = 0, depth = 0; at < tokens.count - 1; at++) {
        const Token *token = &tokens.items[at];
        depth += token_is(token, "(") - token_is(token, ")");
        for (int i = 0; depth == 0 && i < (int)G_N_ELEMENTS(OPENERS); i++)
            part = token_is_keyword_in(token, OPENERS[i]) ? i : part;
        parts[at] = token_is(token, ";") ? 0 : part;
    }
    return parts;
}

static Text text_of(Arena *arena, const Dialect *dialect, const Source *source) {
    Text text = {source};
    lex(arena, dialect, source, source_span(source), &text.tokens, &(Error){0});
    text.tokens.items[text.tokens.count - 1].span = (Span){source->length, source->length};
    return text;
}

static bool is_word(const Token *token) {
    return token->kind != TOKEN_END && !token_is(token, ".") && !token_is(token + 1, ".") &&
           !token_is(token, ";");
}

static bool tokens_same(const Token *a, const Token *b) {
    return a->kind == b->kind &&
           (a->kind == TOKEN_WORD ? g_ascii_strcasecmp : strcmp)(a->text, b->text) == 0;
}

static int is_kept(const void *context, int i, int j) {
    const Text *both = context;
    return both[0].parts[i] == both[1].parts[j] &&
           tokens_same(&both[0].tokens.items[i], &both[1].tokens.items[j]);
}

static const char *gap_before(Arena *arena, const Text *text, int index) {
    const Token *token = &text->tokens.items[index];
    return print_span(arena, text->source,
                      (Span){index > 0 ? token[-1].span.end : 0, token->span.start});
}

static bool is_blank(const char *gap) {
    return gap[strspn(gap, " \t\r\n\f")] == '\0';
}

/* The comments before the user's tokens from `first` to `last`, or else the edit's own blanks. */
static void append_gap(Arena *arena, GString *out, const Text *own, int first, int last,
                       const char *edited) {
    size_t before = out->len;
    for (int i = first; i <= last; i++)
        if (!is_blank(gap_before(arena, own, i)))
            g_string_append(out, gap_before(arena, own, i));
    if (out->len == before)
        g_string_append(out, is_blank(edited) ? edited : " ");
}

/* A new keyword takes the case of the user's own. */
static const char *respell(Arena *arena, const Text *own, const Text *edited, const Token *token) {

    const char *text = print_span(arena, edited->source, token->span);
    g_autofree char *upper = g_ascii_strup(text, -1);
    if (token->kind != TOKEN_WORD)
        return text;
    if (word_is_reserved(text) || word_in(upper, "BY ASC DESC END OVER PARTITION OFFSET"))
        return edit_keywords(arena, own->source, arena_strdup(arena, upper));
    return token_is(token + 1, "(") ? edit_keywords(arena, own->source, text) : text;
}

Restyled restyle_edit(Arena *arena, const Dialect *dialect, const Source *original,
                      const char *sql) {
    g_autoptr(Arena) scratch = arena_new();
    Text own = text_of(scratch, dialect, original);
    Text edited = text_of(scratch, dialect, source_from_text(scratch, "edit", sql));
    own.parts = parts_of(scratch, own.tokens);
    edited.parts = parts_of(scratch, edited.tokens);
    const int *partners =
        edits_align(scratch, own.tokens.count, edited.tokens.count, is_kept, (Text[]){own, edited});
    Restyled result = {0};
    g_autoptr(GString) out = g_string_new(NULL);
    int next = 0; /* the user's first token that is neither copied nor dropped */
    for (int j = 0; j < edited.tokens.count; j++) {
        const Token *token = &edited.tokens.items[j];
        int partner = partners[j];
        if (partner < 0) {
            append_gap(scratch, out, &own, 0, -1, gap_before(scratch, &edited, j));
            g_string_append(out, respell(scratch, &own, &edited, token));
            result.added += is_word(token);
            continue;
        }
        if (partner == next && (j == 0 || partners[j - 1] >= 0)) {
            g_string_append(out, gap_before(scratch, &own, partner));
        } else {
            append_gap(scratch, out, &own, next, partner, gap_before(scratch, &edited, j));
            result.places++;
        }
        for (; next < partner; next++)
            result.removed += is_word(&own.tokens.items[next]);
        g_string_append(out, print_span(scratch, original, own.tokens.items[next++].span));
    }
    result.text = arena_strdup(arena, out->str);
    return result;
}

const char *restyle_keywords(Arena *arena, const Dialect *dialect, const Source *original,
                             const char *sql) {
    Text edited = text_of(arena, dialect, source_from_text(arena, "edit", sql));
    EditList edits = {0};
    LIST_FOREACH (token, edited.tokens)
        edits_replace(arena, &edits, token->span,
                      respell(arena, &(Text){original}, &edited, token));
    return edits_apply(arena, edited.source, edits);
}

static int compare_ints(const void *a, const void *b) {
    return (*(const int *)a > *(const int *)b) - (*(const int *)a < *(const int *)b);
}

IntList words_of(Arena *arena, const Dialect *dialect, const char *sql) {
    Text text = text_of(arena, dialect, source_from_text(arena, "query", sql));
    IntList words = {0};
    LIST_FOREACH (token, text.tokens) {
        unsigned hash = 0;
        for (const char *p = token->text; *p; p++)
            hash = hash * 31 + (unsigned char)g_ascii_tolower(*p);
        if (is_word(token))
            LIST_PUSH(arena, &words, (int)(hash & INT_MAX));
    }
    LIST_SORT(words, compare_ints);
    return words;
}

int words_apart(IntList a, IntList b) {
    int shared = 0;
    for (int i = 0, j = 0; i < a.count && j < b.count;) {
        int order = compare_ints(&a.items[i], &b.items[j]);
        shared += order == 0;
        i += order <= 0;
        j += order >= 0;
    }
    return a.count + b.count - 2 * shared;
}

bool words_same(Arena *arena, const Dialect *dialect, const char *a, const char *b) {
    TokenList both[] = {lex_text(arena, dialect, a), lex_text(arena, dialect, b)};
    bool same = both[0].count == both[1].count;
    for (int i = 0; same && i < both[0].count; i++)
        same = tokens_same(&both[0].items[i], &both[1].items[i]);
    return same;
}
