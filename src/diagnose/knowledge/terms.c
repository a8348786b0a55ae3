#include "diagnose/knowledge/terms.h"

#include "base/words.h"

/* A longer question is cut here, so that a pasted page costs no more than a sentence. */
enum { MOST_TERMS = 64 };

static const char OPERATOR_PREFIX[] = "0op";

/* People search for these too, and FTS5 would drop them. The longer come first. */
static const char *const OPERATORS[] = {
    "<=>", "<>", "!=", "<=", ">=", "||", "&&", "::", "=", "<", ">", "+", "/", "%", "*"};

/* They say nothing about what is sought. */
static const char FILLERS[] =
    "a about an are be can did do does get how i it me my of s sql t that the there this "
    "to use was what why will you 什么 为什 怎么 如何 我的";

bool term_is_chinese(const char *at) {
    return g_unichar_get_script(g_utf8_get_char(at)) == G_UNICODE_SCRIPT_HAN;
}

static bool is_letter(const char *at) {
    return g_unichar_isalnum(g_utf8_get_char(at)) && !term_is_chinese(at);
}

/* Chinese has no spaces between words, so each pair of neighbours is a term. */
static const char *split_han(Arena *arena, const char *at, TextList *terms) {
    const char *start = at;
    for (; term_is_chinese(at); at = g_utf8_next_char(at)) {
        const char *next = g_utf8_next_char(at);
        if (term_is_chinese(next))
            LIST_PUSH(arena, terms, arena_strndup(arena, at, g_utf8_next_char(next) - at));
        else if (at == start)
            LIST_PUSH(arena, terms, arena_strndup(arena, at, next - at));
    }
    return at;
}

static const char *split_other(Arena *arena, const char *at, TextList *terms) {
    for (size_t i = 0; i < G_N_ELEMENTS(OPERATORS); i++) {
        if (strncmp(at, OPERATORS[i], strlen(OPERATORS[i])) == 0) {
            LIST_PUSH(arena, terms, arena_printf(arena, "%s%zu", OPERATOR_PREFIX, i));
            return at + strlen(OPERATORS[i]);
        }
    }
    return g_utf8_next_char(at);
}

TextList terms_of_text(Arena *arena, const char *text) {
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    g_autofree char *plain = g_utf8_normalize(valid, -1, G_NORMALIZE_NFKC);
    g_autofree char *lower = g_utf8_strdown(plain, -1);
    TextList terms = {0};
    for (const char *at = lower; *at;) {
        const char *start = at;
        while (is_letter(at))
            at = g_utf8_next_char(at);
        if (at > start)
            LIST_PUSH(arena, &terms, arena_strndup(arena, start, at - start));
        else
            at =
                term_is_chinese(at) ? split_han(arena, at, &terms) : split_other(arena, at, &terms);
    }
    return terms;
}

TextList terms_of_question(Arena *arena, const char *words) {
    TextList terms = terms_of_text(arena, words);
    terms.count = MIN(terms.count, MOST_TERMS);
    return terms;
}

bool term_is_filler(const char *term) {
    return word_in(term, FILLERS);
}

bool term_is_operator(const char *term) {
    return g_str_has_prefix(term, OPERATOR_PREFIX);
}
