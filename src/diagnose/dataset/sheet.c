#include "diagnose/dataset/sheet.h"

#include "diagnose/dataset/notation.h"
#include "sql/syntax/lexer.h"
#include "sql/syntax/limit.h"

#include <csv.h>

enum {
    SAMPLE_ROWS = 200,    /* tell the separator and the width */
    MOST_TITLE_ROWS = 20, /* above the header; a guess */
    MOST_ROWS = 5000000,  /* this and the next, since the whole sheet is held in memory */
    MOST_CELLS = 50000000,
};

typedef struct {
    Arena *arena;
    Sheet *sheet;
    TextList cells; /* of the row so far */
    int row_start;
    int line_end;
} Splitter;

static void take_cell(void *bytes, size_t length, void *context) {
    Splitter *splitter = context;
    /* One cell past the limit is enough to have the row refused. */
    if (splitter->cells.count > LIMIT_COLUMNS && !bytes)
        return;
    splitter->cells.count = MIN(splitter->cells.count, LIMIT_COLUMNS);
    LIST_PUSH(splitter->arena, &splitter->cells,
              bytes ? arena_strndup(splitter->arena, bytes, length) : NULL);
}

static void end_row(G_GNUC_UNUSED int terminator, void *context) {
    Splitter *splitter = context;
    TextList cells = splitter->cells;
    SheetRow row = {.count = cells.count, .offset = splitter->row_start};
    for (int i = 0; i < cells.count; i++)
        if (cells.items[i] && cells.items[i][0])
            row.used = i + 1;
    for (int i = 0; row.used > 0 && i < cells.count; i++)
        splitter->sheet->has_bare_empties |= !cells.items[i];
    bool is_fence = row.count == 1 && row.used == 1 && text_is_fence(cells.items[0]);
    if (row.used > 0 && !is_fence) {
        row.cells = (const char **)arena_copy(splitter->arena, (void *)cells.items,
                                              sizeof(char *) * cells.count);
        LIST_PUSH(splitter->arena, &splitter->sheet->rows, row);
        splitter->sheet->cell_count += row.count;
    }
    splitter->cells.count = 0;
    splitter->row_start = splitter->line_end;
}

/* Fills sheet->rows, from the byte `start` on. Returns where the quotes are wrong, or -1. */
static int split(Arena *arena, Sheet *sheet, int start, int most_rows) {
    struct csv_parser parser;
    csv_init(&parser, CSV_STRICT | CSV_STRICT_FINI | CSV_EMPTY_IS_NULL | CSV_REPALL_NL);
    csv_set_delim(&parser, (unsigned char)sheet->separator);
    csv_set_blk_size(&parser, 1 << 16);
    Splitter splitter = {arena, sheet, .row_start = start, .line_end = start};
    const Source *source = sheet->source;
    int fault = -1;
    /* A line at a time, since libcsv does not say where a row begins. */
    while (fault < 0 && splitter.line_end < source->length && sheet->rows.count <= most_rows &&
           sheet->cell_count <= MOST_CELLS) {
        const char *line = source->text + splitter.line_end;
        size_t length = strcspn(line, "\r\n");
        length += line[length] != '\0';
        splitter.line_end += (int)length;
        size_t read = csv_parse(&parser, line, length, take_cell, end_row, &splitter);
        if (read < length)
            fault = splitter.row_start;
    }
    if (fault < 0 && csv_fini(&parser, take_cell, end_row, &splitter) != 0)
        fault = splitter.row_start;
    csv_free(&parser);
    return fault;
}

/* The width that most of the first rows have, and how many have it. */
static int usual_width(const Sheet *sheet, bool only_used, int *votes) {
    int sampled = MIN(sheet->rows.count, SAMPLE_ROWS);
    int best = 0;
    *votes = 0;
    for (const SheetRow *row = sheet->rows.items; sampled > 0 && row < sheet->rows.items + sampled;
         row++) {
        int width = only_used ? row->used : row->count;
        int count = 0;
        for (int i = 0; i < sampled; i++)
            count += (only_used ? sheet->rows.items[i].used : sheet->rows.items[i].count) == width;
        if (count > *votes || (count == *votes && width > best)) {
            best = width;
            *votes = count;
        }
    }
    return best;
}

/* The one that splits the most rows alike. Commas come last, since numbers may hold them. */
static char find_separator(const Source *source) {
    char best = ',';
    int best_votes = 0;
    for (const char *separator = "\t;|,"; *separator; separator++) {
        g_autoptr(Arena) arena = arena_new();
        Sheet trial = {source, *separator};
        split(arena, &trial, 0, SAMPLE_ROWS);
        int votes = 0;
        if (usual_width(&trial, false, &votes) > 1 && votes > best_votes) {
            best = *separator;
            best_votes = votes;
        }
    }
    return best;
}

static bool is_name_byte(char c) {
    return g_ascii_isalnum(c) || (c & 0x80);
}

bool sheet_same_name(const char *header, const char *column) {
    for (;; header++, column++) {
        while (*header && !is_name_byte(*header))
            header++;
        while (*column && !is_name_byte(*column))
            column++;
        if (!*header || g_ascii_tolower(*header) != g_ascii_tolower(*column))
            return !*header && !*column;
    }
}

static int count_known(const SheetRow *row, TextList known) {
    int count = 0;
    LIST_FOREACH (name, known) {
        bool found = false;
        for (int i = 0; !found && i < row->used; i++)
            found = row->cells[i] && sheet_same_name(row->cells[i], *name) &&
                    !notation_number_styles(row->cells[i]);
        count += found;
    }
    return count;
}

/* Years are the only numbers that often head a column. */
static bool holds_data(const SheetRow *row) {
    for (int i = 0; i < row->used; i++) {
        const char *cell = row->cells[i];
        if (cell && (notation_number_styles(cell) || notation_date_orders(cell)) &&
            !(i > 0 && g_ascii_string_to_signed(cell, 10, 1900, 2100, NULL, NULL)))
            return true;
    }
    return false;
}

/* The first row of the table: one that is mostly known names, else the first of full width. */
static int find_top(const Sheet *sheet, TextList known) {
    int searched = MIN(sheet->rows.count, MOST_TITLE_ROWS);
    const SheetRow *rows = sheet->rows.items;
    int width = usual_width(sheet, true, &(int){0});
    for (int i = 0; i < searched; i++)
        if (2 * count_known(&rows[i], known) > MAX(rows[i].used, width))
            return i;
    for (int i = 0; i < searched; i++)
        if (rows[i].used >= width)
            return i;
    return 0;
}

static bool same_cells(const SheetRow *a, const SheetRow *b) {
    bool same = a->used == b->used;
    for (int i = 0; same && i < a->used; i++)
        same = g_strcmp0(a->cells[i], b->cells[i]) == 0;
    return same;
}

static bool is_total(const SheetRow *row) {
    return row->cells[0] && g_regex_match_simple("^(grand |sub)?(totals?|sum|summe|合计|总计):?$",
                                                 row->cells[0], G_REGEX_CASELESS, 0);
}

/* A first row with words only where the next has numbers, such as units. */
static bool is_units(const SheetRow *first, const SheetRow *next) {
    for (int i = 0; i < first->used; i++) {
        const char *below = sheet_cell(next, i);
        if (first->cells[i] &&
            (notation_number_styles(first->cells[i]) || !below || !notation_number_styles(below)))
            return false;
    }
    return true;
}

/* Keeps the rows from `first` on, which must be no wider than the names. */
static bool keep_rows(Arena *arena, Sheet *sheet, int first, SheetRow top, Error *error) {
    int kept = 0;
    bool any_short = false;
    for (int i = first; i < sheet->rows.count; i++) {
        const SheetRow *row = &sheet->rows.items[i];
        if (row->used > sheet->names.count) {
            error_at(error, ERROR_INPUT, sheet->source, sheet_span(sheet, row),
                     "this row has %d values, but the first has %d", row->used, sheet->names.count);
            return error_hint(error, "put a value that holds `%c` in double quotes",
                              sheet->separator);
        }
        if (row->count < sheet->names.count && !any_short)
            sheet_note(arena, sheet, row, "this row has too few values; the rest are NULL");
        any_short |= row->count < sheet->names.count;
        if (sheet->has_header && top.used > 1 && same_cells(row, &top))
            sheet_note(arena, sheet, row, "the header comes again, and is passed over");
        else
            sheet->rows.items[kept++] = *row;
    }
    sheet->rows.count = kept;
    if (kept > 1 && is_units(&sheet->rows.items[0], &sheet->rows.items[1]))
        sheet_note(arena, sheet, &sheet->rows.items[0],
                   "this may be a second header, but is loaded as a row; delete it if it is one");
    if (kept > 1 && is_total(&sheet->rows.items[kept - 1]))
        sheet_note(arena, sheet, &sheet->rows.items[kept - 1],
                   "this looks like a total, but is loaded as a row; delete it if it is one");
    return true;
}

static bool split_all(Arena *arena, Sheet *sheet, Error *error) {
    const Source *source = sheet->source;
    /* Excel's way to name the separator. */
    bool declared = g_str_has_prefix(source->text, "sep=") && source->length > 5 &&
                    g_ascii_isspace(source->text[5]);
    sheet->separator = (char)(declared ? source->text[4] : find_separator(source));
    int fault = split(arena, sheet, declared ? 5 : 0, MOST_ROWS);
    if (sheet->rows.count > MOST_ROWS || sheet->cell_count > MOST_CELLS) {
        error_set(error, ERROR_INPUT, "%s has more than the limit of %d rows or %d cells",
                  source->name, MOST_ROWS, MOST_CELLS);
        return error_hint(error, "import it into a SQLite database, which may have any size");
    }
    if (fault >= 0) {
        error_at(error, ERROR_INPUT, source, sheet_span(sheet, &(SheetRow){.offset = fault}),
                 "a double quote in this row is not closed, or stands inside a value");
        return error_hint(error,
                          "put the whole value in double quotes, and double each one inside");
    }
    return sheet->rows.count > 0 || error_set(error, ERROR_INPUT, "%s is empty", source->name);
}

bool sheet_read(Arena *arena, const Source *source, TextList known, Sheet *sheet, Error *error) {
    *sheet = (Sheet){source};
    if (!split_all(arena, sheet, error))
        return false;
    int first = find_top(sheet, known);
    SheetRow top = sheet->rows.items[first];
    if (first > 0)
        sheet_note(arena, sheet, &top, "the table begins here; what stands above is passed over");
    sheet->has_header = count_known(&top, known) > 0 || !holds_data(&top);
    int width = sheet->has_header ? top.used : top.count;
    if (width > LIMIT_COLUMNS)
        return limit_refuse(error, source, sheet_span(sheet, &top), LIMIT_COLUMNS, "columns");
    for (int i = 0; i < width; i++) {
        const char *name = sheet->has_header && top.cells[i] ? top.cells[i] : "";
        LIST_PUSH(arena, &sheet->names, g_strstrip(arena_strdup(arena, name)));
    }
    return keep_rows(arena, sheet, first + sheet->has_header, top, error);
}

Span sheet_span(const Sheet *sheet, const SheetRow *row) {
    return (Span){row->offset,
                  row->offset + (int)strcspn(sheet->source->text + row->offset, "\r\n")};
}

void sheet_note(Arena *arena, Sheet *sheet, const SheetRow *row, const char *format, ...) {
    enum { MOST_NOTES = 20 };
    if (sheet->notes.count >= MOST_NOTES)
        return;
    g_autofree char *text = FORMAT_ARGUMENTS(format);
    const char *line =
        row ? arena_printf(arena, ", line %d", source_position(sheet->source, row->offset).line)
            : "";
    LIST_PUSH(arena, &sheet->notes,
              arena_printf(arena, "%s%s: %s.", sheet->source->name, line, text));
}
