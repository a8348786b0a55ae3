#include "cli/show.h"

#include "eval/script.h"

#include <stdlib.h>
#include <unistd.h>

Screen screen_on(FILE *stream, Arena *arena, const Dialect *dialect) {
    const char *no_colour = getenv("NO_COLOR");
    bool refused = (no_colour && *no_colour) || g_strcmp0(getenv("TERM"), "dumb") == 0;
    return (Screen){stream, arena, dialect, !refused && isatty(fileno(stream))};
}

void screen_paint(const Screen *screen, const char *colour) {
    if (screen->colour)
        fputs(colour, screen->stream);
}

void announce_step(const char *step) {
    fprintf(stderr, "%s\n", step);
}

/* Users' text must not move the cursor or send commands to the terminal. */
static const char *printable(Arena *arena, const char *text) {
    g_autoptr(GString) out = g_string_new(NULL);
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    for (const char *p = valid; *p; p = g_utf8_next_char(p)) {
        gunichar letter = g_utf8_get_char(p);
        if (g_unichar_iscntrl(letter))
            g_string_append_printf(out, letter == '\n' ? "\\n" : "\\x%02x", letter);
        else
            g_string_append_unichar(out, letter);
    }
    return arena_strdup(arena, out->str);
}

void show_heading(const Screen *screen, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    fprintf(screen->stream, "%s%s%s\n", screen->colour ? BOLD : "", printable(screen->arena, text),
            screen->colour ? PLAIN : "");
}

int display_width(const char *start, const char *end) {
    int width = 0;
    for (const char *p = start; p < end; p = g_utf8_next_char(p)) {
        gunichar letter = g_utf8_get_char(p);
        width += g_unichar_iszerowidth(letter) ? 0 : 1 + g_unichar_iswide(letter);
    }
    return width;
}

static int cell_width(const char *text) {
    return display_width(text, text + strlen(text));
}

/* Text is in quotes, so that '1', 1, 'NULL' and NULL all look different. */
static const char *cell_text(const Screen *screen, Value value) {
    const char *text = value_show(screen->arena, value);
    return printable(screen->arena,
                     value.kind == VALUE_TEXT ? arena_printf(screen->arena, "'%s'", text) : text);
}

static void show_line(const Screen *screen, const char *const *cells, const int *widths, int count,
                      char mark) {
    bool coloured = screen->colour && mark != ' ';
    fprintf(screen->stream, "%s%c ", coloured ? (mark == '<' ? RED : GREEN) : "", mark);
    for (int i = 0; i < count; i++)
        fprintf(screen->stream, "%s%*s", cells[i],
                i + 1 < count ? widths[i] - cell_width(cells[i]) + 2 : 0, "");
    fprintf(screen->stream, "%s\n", coloured ? PLAIN : "");
}

void show_result(const Screen *screen, const char *title, const Result *result, const bool *marked,
                 char mark) {
    Arena *arena = screen->arena;
    fputc('\n', screen->stream);
    show_heading(screen, "%s (%s)", title,
                 result->rows.count ? counted(arena, result->rows.count, "row") : "no rows");
    int width = result->width;
    int *widths = ARENA_ARRAY(arena, int, width);
    const char **cells =
        ARENA_ARRAY(arena, const char *, (size_t)width *(size_t)(result->rows.count + 2));
    for (int i = 0; i < width; i++) {
        cells[i] = printable(arena, result->names[i]);
        widths[i] = cell_width(cells[i]);
        for (int r = 0; r < result->rows.count; r++) {
            const char *text = cells[(r + 2) * width + i] =
                cell_text(screen, result->rows.items[r][i]);
            widths[i] = MAX(widths[i], cell_width(text));
        }
        cells[width + i] =
            memset(arena_alloc(arena, (size_t)widths[i] + 1), '-', (size_t)widths[i]);
    }
    for (int r = 0; r < result->rows.count + 2; r++)
        show_line(screen, cells + (size_t)r * (size_t)width, widths, width,
                  (char)(r >= 2 && marked && marked[r - 2] ? mark : ' '));
}

static void show_table(const Screen *screen, const Database *database, const Table *table) {
    Result result = database_shown(screen->arena, database, table);
    show_result(screen, table->name, &result, NULL, ' ');
}

void show_database(const Screen *screen, const Database *database) {
    g_autoptr(GString) empty = g_string_new(NULL);
    TableList tables = schema_parents_first(screen->arena, database->schema);
    LIST_FOREACH (table, tables) {
        if (database_rows(database, *table).count > 0)
            show_table(screen, database, *table);
        else
            g_string_append_printf(empty, "%s%s", empty->len ? ", " : "", (*table)->name);
    }
    if (empty->len > 0) {
        fputc('\n', screen->stream);
        show_heading(screen, "%s (no rows)", empty->str);
    }
    if (database->schema->parameters)
        show_table(screen, database, database->schema->parameters);
}

void show_list(const Screen *screen, const char *title, TextList items) {
    if (items.count > 0 && title)
        fprintf(screen->stream, "\n%s\n", title);
    LIST_FOREACH (item, items)
        fprintf(screen->stream, "  - %s\n", printable(screen->arena, *item));
}
