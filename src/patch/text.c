#include "patch/text.h"

#include <string.h>

#define NO_BREAK_SPACE "\xC2\xA0"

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

char *text_mend(Arena *arena, const char *bytes, size_t size) {
    g_autoptr(GString) text = g_string_sized_new(size);
    const char *end = bytes + size;
    for (const char *bad; !g_utf8_validate_len(bytes, end - bytes, &bad); bytes = bad + 1) {
        g_string_append_len(text, bytes, bad - bytes);
        g_string_append_unichar(text, *bad ? (unsigned char)*bad : ' ');
    }
    g_string_append_len(text, bytes, end - bytes);
    return arena_strdup(arena, text->str);
}

char *text_trim(Arena *arena, const char *text) {
    return g_strstrip(arena_strdup(arena, text));
}

char *text_plain_spaces(Arena *arena, const char *text) {
    char *plain = arena_alloc(arena, strlen(text) + 1);
    for (char *out = plain; *text; out++) {
        const char *rest = text_after(text, NO_BREAK_SPACE);
        *out = rest ? ' ' : *text;
        text = rest ? rest : text + 1;
    }
    return plain;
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

/* FNV-1a, from 0 instead of its usual start. */
uint64_t text_print(const char *text, size_t length) {
    uint64_t print = 0;
    for (size_t i = 0; i < length; i++) {
        if (i + 1 < length && text_after(text + i, NO_BREAK_SPACE))
            i++;
        else if (!g_ascii_isspace(text[i]))
            print = (print ^ (unsigned char)text[i]) * 0x100000001B3;
    }
    return print;
}

bool text_is_one_of(const char *word, size_t length, const char *const *words) {
    for (; *words; words++)
        if (**words == *word && strncmp(*words, word, length) == 0 && !(*words)[length])
            return true;
    return false;
}
