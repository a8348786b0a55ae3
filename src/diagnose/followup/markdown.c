#include "diagnose/followup/markdown.h"

#include "base/regex.h"
#include "base/text.h"

/* The signs of emphasis, links, HTML and tables, and what becomes a link by itself. */
static const char MARKUP[] = "[][\\\\*_<>&~|#@`]|://|(?i)www\\.";

/* Code; or else a word of ASCII without its closing punctuation, a run of other bytes, or one. */
static const char PIECE[] = "`([^`]+)`|([!-_a-~]*[!-+\\-/-9<->@-_a-~]|[^!-~]+|.)";

static const char *fence_for(Arena *arena, const char *text, size_t least) {
    for (const char *at = strchr(text, '`'); at; at = strchr(at + strspn(at, "`"), '`'))
        least = MAX(least, strspn(at, "`") + 1);
    return arena_take(arena, g_strnfill(least, '`'));
}

const char *markdown_code(Arena *arena, const char *text) {
    text = text_printable(arena, text, " ");
    const char *fence = fence_for(arena, text, 1);
    const char *pad = fence[1] || !*text ? " " : "";
    return arena_printf(arena, "%s%s%s%s%s", fence, pad, text, pad, fence);
}

const char *markdown_sql(Arena *arena, const char *sql) {
    const char *fence = fence_for(arena, sql, strlen("```"));
    return arena_printf(arena, "%ssql\n%s\n%s", fence, g_strstrip(text_valid(arena, sql, -1)),
                        fence);
}

static void append_code(Arena *arena, GString *out, const char *code) {
    /* Two fences that touch would be one longer fence. */
    if (g_str_has_suffix(out->str, "`"))
        g_string_append_c(out, ' ');
    g_string_append(out, markdown_code(arena, code));
}

const char *markdown_sentences(Arena *arena, const char *text) {
    const char *line = text_printable(arena, text ?: "", " ");
    TextList pieces = regex_find_all(arena, line, PIECE);
    g_autoptr(GString) out = g_string_new(NULL);
    for (int i = 0; i < pieces.count; i += 2) {
        const char *code = pieces.items[i];
        const char *word = pieces.items[i + 1];
        if (*code || regex_matches(word, MARKUP))
            append_code(arena, out, *code ? code : word);
        else
            g_string_append(out, word);
    }
    return arena_strdup(arena, out->str);
}
