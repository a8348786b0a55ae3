#include "app/cli/show.h"

#include "base/language.h"
#include "sql/evaluator/script.h"

#include <stdlib.h>
#include <unistd.h>

Screen screen_on(FILE *stream, Arena *arena) {
    const char *no_colour = getenv("NO_COLOR");
    bool refused = (no_colour && *no_colour) || g_strcmp0(getenv("TERM"), "dumb") == 0;
    return (Screen){stream, arena, !refused && isatty(fileno(stream))};
}

void screen_paint(const Screen *screen, const char *colour) {
    if (screen->colour)
        fputs(colour, screen->stream);
}

void announce_step(const char *step) {
    fprintf(stderr, "%s\n", step);
}

void show_heading(const Screen *screen, const char *format, ...) {
    g_autofree char *text = FORMAT_ARGUMENTS(format);
    fprintf(screen->stream, "%s%s%s\n", screen->colour ? BOLD : "",
            text_printable(screen->arena, text, "\\n"), screen->colour ? PLAIN : "");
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
    if (value.kind == VALUE_TEXT && !screen->omits_quotes)
        text = arena_printf(screen->arena, "'%s'", text);
    return text_printable(screen->arena, text, "\\n");
}

static void show_line(const Screen *screen, const char *const *cells, const int *widths, int count,
                      char mark) {
    bool coloured = screen->colour && mark != ' ';
    fprintf(screen->stream, "%s%c ", coloured ? (mark == '<' || mark == '-' ? RED : GREEN) : "",
            mark);
    for (int i = 0; i < count; i++)
        fprintf(screen->stream, "%s%*s", cells[i],
                i + 1 < count ? widths[i] - cell_width(cells[i]) + 2 : 0, "");
    fprintf(screen->stream, "%s\n", coloured ? PLAIN : "");
}

/* `marks` has a character for each row. */
static void show_marked_rows(const Screen *screen, const Result *result, const char *marks) {
    Arena *arena = screen->arena;
    int width = result->width;
    int *widths = ARENA_ARRAY(arena, int, width);
    const char **cells =
        ARENA_ARRAY(arena, const char *, (size_t)width *(size_t)(result->rows.count + 2));
    for (int i = 0; i < width; i++) {
        cells[i] = text_printable(arena, result->names[i], "\\n");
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
                  (char)(r >= 2 ? marks[r - 2] : ' '));
}

static void show_rows(const Screen *screen, const Result *result, const bool *marked, char mark) {
    char *marks = arena_alloc(screen->arena, (size_t)result->rows.count + 1);
    for (int r = 0; r < result->rows.count; r++)
        marks[r] = (char)(marked && marked[r] ? mark : ' ');
    show_marked_rows(screen, result, marks);
}

/* Whether the rows before were shown with that column. */
static bool was_shown(Arena *arena, const Schema *schema, const TableChange *change, int index) {
    return !schema ||
           LIST_ANY(table, schema->used,
                    strcmp(table_full_name(arena, *table), change->name) == 0 &&
                        LIST_ANY(column, (*table)->columns,
                                 column_matters(column) &&
                                     strcmp(column->name, change->after->names[index]) == 0));
}

static bool has_value(const Result *result, int column) {
    return LIST_ANY(row, result->rows, !value_is_null((*row)[column]));
}

/* Whether a new row has a value there that none of the old ones had. */
static bool is_set(const Result *removed, const Result *added, int column) {
    if (removed->rows.count == 0)
        return has_value(added, column);
    return LIST_ANY(new, added->rows,
                    !LIST_ANY(old, removed->rows, value_identical((*old)[column], (*new)[column])));
}

static const char *describe_change(Arena *arena, int removed, int added) {
    if (removed == 0)
        return arena_printf(arena, "%s new", counted(arena, added, "row"));
    return added == 0
               ? arena_printf(arena, "%s gone", counted(arena, removed, "row"))
               : arena_printf(arena, "%s gone, %d new", counted(arena, removed, "row"), added);
}

/* The rows that go are marked with -, and those that come with +. An updated row does both. */
static void show_change(const Screen *screen, const char *title, const Schema *schema,
                        const TableChange *change) {
    enum { MOST_SHOWN = 20, NARROW_TABLE = 6 };
    Arena *arena = screen->arena;
    Result removed, added;
    change_split(arena, change, &removed, &added);
    fputc('\n', screen->stream);
    show_heading(screen, "%s: %s (%s)", title, change->name,
                 describe_change(arena, removed.rows.count, added.rows.count));
    Result both = {removed.width, removed.names};
    GString *marks = g_string_new(NULL);
    for (int i = 0; i < MIN(MAX(removed.rows.count, added.rows.count), MOST_SHOWN); i++) {
        for (const Result *side = &removed; side; side = side == &removed ? &added : NULL) {
            if (i >= side->rows.count)
                continue;
            LIST_PUSH(arena, &both.rows, side->rows.items[i]);
            g_string_append_c(marks, side == &removed ? '-' : '+');
        }
    }
    IntList columns = {0};
    for (int i = 0; i < both.width; i++)
        if (both.width <= NARROW_TABLE || i == 0 || is_set(&removed, &added, i) ||
            (has_value(&both, i) && was_shown(arena, schema, change, i)))
            LIST_PUSH(arena, &columns, i);
    both = result_with_columns(arena, &both, columns);
    show_marked_rows(screen, &both, arena_take(arena, g_string_free(marks, false)));
}

void show_table_changes(const Screen *screen, const char *title, const Example *example,
                        const Result *result) {
    LIST_FOREACH (change, result->changes)
        show_change(screen, title, example->database.schema, change);
    if (result->is_of_write && result->changes.count == 0) {
        fputc('\n', screen->stream);
        show_heading(screen, "%s: no table changes", title);
    }
}

void show_result(const Screen *screen, const char *title, const Result *result, const bool *marked,
                 char mark) {
    Arena *arena = screen->arena;
    if (result->is_of_write && result->width == 0)
        return;
    fputc('\n', screen->stream);
    if (result_fails(result)) {
        show_heading(screen, _("%s (error %s)"), title, result->failure.sqlstate);
        fprintf(screen->stream, "  %s\n", text_printable(arena, result->failure.message, "\\n"));
        return;
    }
    show_heading(screen, _("%s (%s)"), title,
                 result->rows.count ? count_of(arena, result->rows.count, "%s row", "%s rows")
                                    : _("no rows"));
    show_rows(screen, result, marked, mark);
}

/* A tall example repeats a few rows, so its start tells a reader enough. */
void show_abridged(const Screen *screen, const char *title, const Result *result,
                   const bool *marked, char mark) {
    enum { MOST_SHOWN_WHOLE = 50, EXCERPT_ROWS = 10 };
    if (result->rows.count <= MOST_SHOWN_WHOLE) {
        show_result(screen, title, result, marked, mark);
        return;
    }
    int first = 0;
    while (marked && first + EXCERPT_ROWS < result->rows.count && !marked[first + EXCERPT_ROWS / 2])
        first++;
    Result excerpt = *result;
    excerpt.rows = (RowList){result->rows.items + first, EXCERPT_ROWS};
    fputc('\n', screen->stream);
    show_heading(screen, "%s (rows %d to %d of %d; --format json has them all)", title, first + 1,
                 first + EXCERPT_ROWS, result->rows.count);
    show_rows(screen, &excerpt, marked ? marked + first : NULL, mark);
}

static void show_table(const Screen *screen, const Database *database, const Table *table) {
    Result result = database_shown(screen->arena, database, table);
    show_abridged(screen, table->name, &result, NULL, ' ');
}

static void show_database(const Screen *screen, const Database *database) {
    TextList empty = {0};
    TableList tables = schema_parents_first(screen->arena, database->schema);
    LIST_FOREACH (table, tables) {
        if (database_rows(database, *table).count > 0)
            show_table(screen, database, *table);
        else
            LIST_PUSH(screen->arena, &empty, (*table)->name);
    }
    if (empty.count > 0) {
        fputc('\n', screen->stream);
        show_heading(screen, "%s (no rows)", text_list_join(screen->arena, empty, ", "));
    }
    if (database->schema->parameters)
        show_table(screen, database, database->schema->parameters);
}

void show_example(const Screen *screen, const Example *example) {
    const char *settings = example_describe_settings(screen->arena, example);
    if (settings)
        fprintf(screen->stream, "\nUnder %s:\n", settings);
    if (example->database.schema)
        show_database(screen, &example->database);
    else
        fprintf(screen->stream, "\n%s", text_printable(screen->arena, example->inserts, "\n"));
}

void show_list(const Screen *screen, const char *title, TextList items) {
    if (items.count > 0 && title)
        fprintf(screen->stream, "\n%s\n", title);
    LIST_FOREACH (item, items)
        fprintf(screen->stream, "  - %s\n", text_printable(screen->arena, *item, "\\n"));
}
