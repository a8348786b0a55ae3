#include "harness/lines.h"

#include "base/regex.h"

TextList conf_lines(Arena *arena, const char *text) {
    return regex_find_all(arena, text ? text : "", "^[ \t]*([^#\\s][^\r\n]*)");
}

const char *lines_joined(Arena *arena, TextList lines) {
    return lines.count > 0 ? arena_printf(arena, "%s\n", text_list_join(arena, lines, "\n")) : NULL;
}
