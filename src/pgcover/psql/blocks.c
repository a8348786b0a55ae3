#include "pgcover/psql/blocks.h"

/* The first line does not count: it follows the tag, wherever that stands. */
static size_t shared_indentation(char **lines) {
    const char *margin = NULL;
    size_t width = 0;
    for (char **line = lines + 1; *line; line++) {
        if (!**line)
            continue;
        if (!margin)
            width = strspn(margin = *line, " \t");
        size_t same = 0;
        while (same < width && (*line)[same] == margin[same])
            same++;
        width = same;
    }
    return width;
}

char *psql_dedent(Arena *arena, const char *text, size_t length) {
    g_autofree char *copy = g_strndup(text, length);
    g_auto(GStrv) lines = g_strsplit_set(copy, "\n", -1);
    for (char **line = lines; *line; line++)
        g_strchomp(*line);
    size_t width = *lines ? shared_indentation(lines) : 0;
    char *dedented = arena_alloc(arena, length + 2);
    char *end = dedented;
    for (char **line = lines; *line; line++) {
        end = stpcpy(end, *line + (line != lines && **line ? width : 0));
        *end++ = '\n';
    }
    return g_strstrip(dedented);
}

TextList psql_tagged_blocks(Arena *arena, const char *text) {
    static const char OPENING[] = "<sql>";
    TextList blocks = {0};
    for (const char *start, *end;
         (start = strcasestr(text, OPENING)) && (end = strcasestr(start, "</sql>")); text = end) {
        start += strlen(OPENING);
        LIST_PUSH(arena, &blocks, psql_dedent(arena, start, (size_t)(end - start)));
    }
    return blocks;
}
