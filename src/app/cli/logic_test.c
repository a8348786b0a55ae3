#include "app/cli/logic_test.h"

#include "engine/sqlite/text.h"

static char logic_type(const Result *result, int column) {
    char type = 'I';
    LIST_FOREACH (row, result->rows) {
        if ((*row)[column].kind >= VALUE_TEXT)
            return 'T';
        if (value_is_number((*row)[column]) && (*row)[column].kind != VALUE_INTEGER)
            type = 'R';
    }
    /* The runner reads an I column through a 32-bit integer. */
    LIST_FOREACH (row, result->rows)
        if (type == 'I' && (*row)[column].kind == VALUE_INTEGER &&
            (*row)[column].integer != (int32_t)(*row)[column].integer)
            return 'T';
    return type;
}

/* A value as the runner prints it. */
static const char *logic_value(Arena *arena, Value value, char type) {
    if (value_is_null(value))
        return "NULL";
    if (type == 'R' || value.kind == VALUE_REAL)
        return sqlite_format_real(arena, type == 'R' ? "%.3f" : "%!.15g", value_to_double(value));
    char *text =
        arena_strdup(arena, value.kind >= VALUE_TEXT ? value.bytes : value_show(arena, value));
    for (char *p = text; *p; p++)
        if ((unsigned char)*p < ' ' || (unsigned char)*p > '~')
            *p = '@';
    return text[0] ? text : "(empty)";
}

/* Each row as its values on lines of their own. A newline sorts before all that can be printed. */
static TextList sorted_rows(Arena *arena, const Result *result, const char *types) {
    TextList rows = {0};
    LIST_FOREACH (row, result->rows) {
        g_autoptr(GString) lines = g_string_new(NULL);
        for (int i = 0; i < result->width; i++)
            g_string_append_printf(lines, "%s\n", logic_value(arena, (*row)[i], types[i]));
        LIST_PUSH(arena, &rows, arena_strdup(arena, lines->str));
    }
    text_list_sort(rows);
    return rows;
}

LogicResult logic_result(Arena *arena, const Result *result) {
    char *types = arena_alloc(arena, (size_t)result->width + 1);
    for (int i = 0; i < result->width; i++)
        types[i] = logic_type(result, i);
    const char *lines = text_list_join(arena, sorted_rows(arena, result, types), "");
    LogicResult logic = {types, lines};
    /* The runner would take a line that starts with # for a comment. */
    if (lines[0] == '#' || strstr(lines, "\n#")) {
        g_autofree char *hash = g_compute_checksum_for_string(G_CHECKSUM_MD5, lines, -1);
        logic.hashed_values = result->width * result->rows.count;
        logic.lines = arena_printf(arena, "%d values hashing to %s\n", logic.hashed_values, hash);
    }
    return logic;
}
