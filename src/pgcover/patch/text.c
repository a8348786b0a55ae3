#include "pgcover/patch/text.h"

#include "base/regex.h"

TextList text_lines(Arena *arena, const char *text) {
    TextList lines = {0};
    for (char *line = arena_strdup(arena, text); *line;) {
        char *end = strchrnul(line, '\n');
        char *next = *end ? end + 1 : end;
        while (end > line && end[-1] == '\r')
            end--;
        *end = '\0';
        LIST_PUSH(arena, &lines, line);
        line = next;
    }
    return lines;
}

char *text_join(Arena *arena, TextList lines, int from, int to) {
    g_autoptr(GString) text = g_string_new(NULL);
    for (int i = from; i < to; i++)
        g_string_append_c(g_string_append(text, lines.items[i]), '\n');
    return arena_strdup(arena, text->str);
}

char *text_without_zeros(Arena *arena, const char *bytes, size_t size) {
    char *text = arena_alloc(arena, size + 1);
    for (size_t i = 0; i < size; i++)
        text[i] = bytes[i] ?: ' ';
    return text;
}

char *text_trim(Arena *arena, const char *text) {
    return g_strstrip(arena_strdup(arena, text));
}

char *text_plain_spaces(Arena *arena, const char *text) {
    g_auto(GStrv) parts = g_strsplit(text, "\u00A0", -1);
    return arena_take(arena, g_strjoinv(" ", parts));
}

char *text_on_one_line(Arena *arena, const char *text, size_t length) {
    char *line = arena_alloc(arena, length + 1);
    char *out = line;
    for (size_t i = 0; i < length; i++) {
        if (!g_ascii_isspace(text[i]))
            *out++ = text[i];
        else if (out > line && out[-1] != ' ')
            *out++ = ' ';
    }
    return g_strchomp(line);
}

const char *text_after(const char *text, const char *prefix) {
    for (; *prefix; text++, prefix++)
        if (*text != *prefix)
            return NULL;
    return text;
}

bool text_starts_with_any(const char *text, const char *const *prefixes) {
    while (*prefixes && !g_str_has_prefix(text, *prefixes))
        prefixes++;
    return *prefixes != NULL;
}

/* FNV-1a, from 0 instead of its usual start. A patch and its tree may differ in encoding. */
uint64_t text_hash(const char *text, size_t length) {
    uint64_t hash = 0;
    for (size_t i = 0; i < length; i++)
        if (g_ascii_isgraph(text[i]))
            hash = (hash ^ (unsigned char)text[i]) * 0x100000001B3;
    return hash;
}

char *text_words(Arena *arena, const char *text) {
    g_autoptr(GString) words = g_string_new(" ");
    for (const char *p = text; *p; p++) {
        bool starts_word =
            p > text && g_ascii_isupper(*p) && (g_ascii_islower(p[-1]) || g_ascii_islower(p[1]));
        if ((starts_word || !g_ascii_isalnum(*p)) && words->str[words->len - 1] != ' ')
            g_string_append_c(words, ' ');
        if (g_ascii_isalnum(*p))
            g_string_append_c(words, g_ascii_tolower(*p));
    }
    return arena_printf(arena, "%s ", words->str);
}

TextList conf_lines(Arena *arena, const char *text) {
    return regex_find_all(arena, text ?: "", "^[ \t]*([^#\\s][^\r\n]*)");
}

const char *conf_text(Arena *arena, TextList lines) {
    return lines.count > 0 ? text_join(arena, lines, 0, lines.count) : NULL;
}

bool text_lists_overlap(TextList some, TextList others) {
    return LIST_ANY(text, some, text_list_has(others, *text));
}
