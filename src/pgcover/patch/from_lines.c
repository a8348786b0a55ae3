#include "base/files.h"
#include "base/process.h"
#include "base/source.h"
#include "pgcover/patch/reading.h"
#include "pgcover/patch/text.h"

enum { COLUMN_ID, COLUMN_FILE, COLUMN_LINE, COLUMN_COUNT };

typedef struct {
    Arena *arena;
    const Source *source;
    int columns[COLUMN_COUNT]; /* which cell holds each */
    int width;                 /* of the header, or else of those three */
    GHashTable *changes;       /* id -> index + 1 */
    GHashTable *seen;          /* rows, to pass over those that are repeated */
    Error *error;
} Sheet;

/* By tabs; if there are none, by what a spreadsheet or a person would use instead. */
static TextList split_cells(Arena *arena, const char *row) {
    const char *separator = strchr(row, '\t')  ? "\t"
                            : strchr(row, ';') ? ";"
                            : strchr(row, ',') ? ","
                                               : " ";
    g_auto(GStrv) parts = g_strsplit(row, separator, -1);
    TextList cells = {0};
    for (char **part = parts; *part; part++) {
        char *cell = g_strstrip(*part);
        size_t length = strlen(cell);
        bool quoted = length > 1 && cell[0] == '"' && cell[length - 1] == '"';
        if (length > 0 || *separator != ' ')
            LIST_PUSH(arena, &cells, arena_strndup(arena, cell + quoted, length - 2 * quoted));
    }
    return cells;
}

/* False if the cells are not a header. */
static bool read_header(Sheet *sheet, TextList cells) {
    static const char *const names[COLUMN_COUNT] = {"id", "file", "line"};
    int columns[COLUMN_COUNT] = {0};
    for (int column = 0; column < COLUMN_COUNT; column++) {
        int *at = &columns[column];
        while (*at < cells.count && g_ascii_strcasecmp(cells.items[*at], names[column]) != 0)
            ++*at;
        if (*at == cells.count)
            return false;
    }
    memcpy(sheet->columns, columns, sizeof columns);
    sheet->width = cells.count;
    return true;
}

static const char *cell(const Sheet *sheet, TextList cells, int column) {
    int at = sheet->columns[column];
    return at >= 0 && at < cells.count ? cells.items[at] : "";
}

static bool read_row(Sheet *sheet, TextList cells, int row, ChangeList *changes) {
    Arena *arena = sheet->arena;
    const char *place = arena_printf(arena, "%s:%d", sheet->source->name, row);
    const char *id = cell(sheet, cells, COLUMN_ID);
    const char *file = cell(sheet, cells, COLUMN_FILE);
    const char *number = cell(sheet, cells, COLUMN_LINE);
    gint64 line = 0;
    if (!*id || !*file || !*number)
        return error_set(sheet->error, ERROR_INPUT,
                         "%s: expected an id, a file and a line number, with tabs between them",
                         place);
    if (!g_ascii_string_to_signed(number, 10, 1, HIGHEST_LINE, &line, NULL))
        return error_set(sheet->error, ERROR_INPUT, "%s: \"%.40s\" is not a line number", place,
                         number);
    /* As in 1,412 or 10 11 12, where only the first number would count. */
    if (cells.count > sheet->width && g_ascii_isdigit(*cells.items[sheet->width]))
        return error_set(sheet->error, ERROR_INPUT,
                         "%s: the number \"%.40s\" is in no column; give one line a row", place,
                         cells.items[sheet->width]);
    file = text_after(file, "./") ?: file;
    if (!path_check(file, place, sheet->error))
        return false;
    if (!g_hash_table_contains(sheet->changes, id)) {
        if (!changes_add(arena, changes, (Change){.origin = FROM_LINES, .given_id = id}, id,
                         sheet->error))
            return false;
        g_hash_table_insert(sheet->changes, (void *)id, GINT_TO_POINTER(changes->count));
    }
    Change *change = &changes->items[GPOINTER_TO_INT(g_hash_table_lookup(sheet->changes, id)) - 1];
    if (g_hash_table_add(sheet->seen, arena_printf(arena, "%s\n%s\n%d", id, file, (int)line))) {
        LIST_PUSH(arena, &change->targets,
                  (Target){.file = file, .given_line = (int)line, .code = ""});
        change->meaningful_added++;
    }
    return true;
}

/* The index of the first row that counts: a title may stand above a header, but no data. */
static int skip_title(Sheet *sheet, TextList rows) {
    for (int i = 0; i < rows.count; i++) {
        TextList cells = split_cells(sheet->arena, rows.items[i]);
        if (read_header(sheet, cells))
            return i + 1;
        if (strchr(cell(sheet, cells, COLUMN_FILE), '.') &&
            g_ascii_isdigit(*cell(sheet, cells, COLUMN_LINE)))
            break;
    }
    return 0;
}

bool changes_from_lines(Arena *arena, const char *path, ChangeList *changes, Error *error) {
    const Source *source = source_read(arena, path, error);
    if (!source)
        return false;
    g_autoptr(GHashTable) ids = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    Sheet sheet = {arena, source, {COLUMN_ID, COLUMN_FILE, COLUMN_LINE}, COLUMN_COUNT, ids,
                   seen,  error};
    TextList rows = text_lines(arena, text_plain_spaces(arena, source->text));
    for (int i = skip_title(&sheet, rows); i < rows.count; i++) {
        const char *row = rows.items[i];
        if (strchr("#", row[strspn(row, " \t,;")]))
            continue;
        TextList cells = split_cells(arena, row);
        if (!read_header(&sheet, cells) && !read_row(&sheet, cells, i + 1, changes))
            return false;
    }
    return g_hash_table_size(ids) > 0 ||
           error_set(error, ERROR_INPUT, "%s lists no lines", source->name);
}

static bool add_diff(Arena *arena, Change *change, Tree *tree, const char *base, const char *path,
                     Error *error) {
    const char *const command[] = {
        "diff", "-upN", "--", path_join(arena, base, path), path_join(arena, tree_root(tree), path),
        NULL};
    g_autoptr(GString) diff = g_string_new(NULL);
    g_autoptr(GString) complaint = g_string_new(NULL);
    int status = process_capture(&(Launch){command}, (Deadline){0}, diff, complaint, error);
    if (status != 0 && status != 1)
        return error_set(error, ERROR_SYSTEM, "cannot compare %s with its base: %s", path,
                         g_strstrip(complaint->str));
    const char *hunks = strstr(diff->str, "\n@@ ");
    return !hunks ||
           diff_parse(arena, path, arena_printf(arena, "--- %1$s\n+++ %1$s%2$s", path, hunks),
                      &change->files, error);
}

bool changes_diff_against(Arena *arena, ChangeList changes, Tree *tree, const char *base,
                          Error *error) {
    LIST_FOREACH (change, changes) {
        TextList paths = {0};
        LIST_FOREACH (target, change->targets)
            if (change->origin == FROM_LINES && tree_file(tree, target->file))
                text_list_add(arena, &paths, target->file);
        if (!LIST_ALL(path, paths, add_diff(arena, change, tree, base, *path, error)))
            return false;
    }
    return true;
}
