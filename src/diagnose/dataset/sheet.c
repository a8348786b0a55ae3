/* From the text of a CSV file to rows of cells. */
#include "diagnose/dataset/sheet.h"

#include "base/language.h"
#include "sql/syntax/lexer.h"
#include "sql/syntax/limit.h"

#include <csv.h>

enum {
    MOST_ROWS = 5000000, /* this and the next, since the whole sheet is held in memory */
    MOST_CELLS = 50000000,
};

typedef struct {
    Arena *arena;
    Sheet *sheet;
    TextList cells; /* of the row so far */
    int row_start;
    int line_end;
    bool after_gap;
    bool has_one_column;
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
    SheetRow row = {
        .count = cells.count, .offset = splitter->row_start, .after_gap = splitter->after_gap};
    for (int i = 0; i < cells.count; i++)
        if (cells.items[i] && cells.items[i][0])
            row.used = i + 1;
    /* In one column, two quotes are how a program tells a row with no value from an empty line. */
    row.used += splitter->has_one_column && row.used == 0 && cells.count == 1 && cells.items[0];
    for (int i = 0; row.used > 0 && i < cells.count; i++)
        splitter->sheet->has_bare_empties |= !cells.items[i];
    bool is_fence = row.count == 1 && row.used == 1 && text_is_fence(cells.items[0]);
    if (row.used > 0 && !is_fence) {
        row.cells = (const char **)arena_copy(splitter->arena, (void *)cells.items,
                                              sizeof(char *) * cells.count);
        LIST_PUSH(splitter->arena, &splitter->sheet->rows, row);
        splitter->sheet->cell_count += row.count;
    }
    const char *text = splitter->sheet->source->text + row.offset;
    if (row.offset == 0 || text[-1] != '\r' || *text != '\n') /* else the end of a CR LF */
        splitter->after_gap = row.used == 0;
    splitter->cells.count = 0;
    splitter->row_start = splitter->line_end;
}

/* Fills sheet->rows, from the byte `start` on. Returns where the quotes are wrong, or -1. */
static int split(Arena *arena, Sheet *sheet, int start, int most_rows) {
    struct csv_parser parser;
    csv_init(&parser, (sheet->choices.as_is ? 0 : CSV_STRICT) | CSV_STRICT_FINI |
                          CSV_EMPTY_IS_NULL | CSV_REPALL_NL);
    csv_set_delim(&parser, (unsigned char)sheet->separator);
    csv_set_blk_size(&parser, 1 << 16);
    Splitter splitter = {arena, sheet, .row_start = start, .line_end = start};
    const Source *source = sheet->source;
    splitter.has_one_column = !strchr(source->text, sheet->separator);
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

int sheet_usual_width(const Sheet *sheet, bool only_used, int *votes) {
    int sampled = MIN(sheet->rows.count, SHEET_SAMPLE_ROWS);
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
        split(arena, &trial, 0, SHEET_SAMPLE_ROWS);
        int votes = 0;
        if (sheet_usual_width(&trial, false, &votes) > 1 && votes > best_votes) {
            best = *separator;
            best_votes = votes;
        }
    }
    return best;
}

bool sheet_is_table(const Source *source) {
    g_autoptr(Arena) arena = arena_new();
    Sheet trial = {source, find_separator(source)};
    int votes = 0;
    return split(arena, &trial, 0, SHEET_SAMPLE_ROWS) < 0 &&
           sheet_usual_width(&trial, false, &votes) > 1 && votes > 1 &&
           3 * votes > 2 * trial.rows.count;
}

/* Nothing tells a program that saves one column to quote the comma of 1,5 or of Smith, J. */
static bool is_one_column(const Source *source, TextList known) {
    g_autoptr(Arena) arena = arena_new();
    Sheet lines = {source, ';'};
    if (strchr(source->text, ';') || split(arena, &lines, 0, SHEET_SAMPLE_ROWS) >= 0 ||
        lines.rows.count == 0)
        return false;
    const SheetRow *rows = lines.rows.items;
    if (known.count == 1 && !strpbrk(rows->cells[0], ",\t|") &&
        sheet_same_name(rows->cells[0], known.items[0]))
        return true;
    int first = lines.rows.count;
    while (first > 0 && notation_kind(rows[first - 1].cells[0]) <= CELL_NUMBER)
        first--;
    if (first == 0)
        return known.count == 1 && strchr(source->text, ',');
    const char *header = rows[first - 1].cells[0];
    return first < lines.rows.count && strchr(source->text, ',') && !strpbrk(header, ",\t|") &&
           (known.count < 2 || LIST_ANY(name, known, sheet_same_name(header, *name)));
}

static bool is_name_byte(char c) {
    return g_ascii_isalnum(c) || (c & 0x80);
}

bool sheet_same_name(const char *header, const char *column) {
    for (bool after_digit = false;; after_digit = g_ascii_isdigit(*header), header++, column++) {
        bool parted_alike = is_name_byte(*header) == is_name_byte(*column);
        while (*header && !is_name_byte(*header))
            header++;
        while (*column && !is_name_byte(*column))
            column++;
        if (!*header || g_ascii_tolower(*header) != g_ascii_tolower(*column))
            return !*header && !*column;
        if (after_digit && g_ascii_isdigit(*header) && !parted_alike)
            return false;
    }
}

int sheet_find_name(TextList names, const char *wanted) {
    int found = -1;
    int alike = 0;
    for (int i = 0; i < names.count; i++) {
        if (g_ascii_strcasecmp(wanted, names.items[i]) == 0)
            return i;
        if (*wanted && sheet_same_name(wanted, names.items[i]) && alike++ == 0)
            found = i;
    }
    return alike == 1 ? found : -1;
}

bool sheet_split(Arena *arena, const Source *source, TextList known, Sheet *sheet, Error *error) {
    *sheet = (Sheet){source, .choices = sheet->choices};
    /* Excel's way to name the separator. */
    bool declared = g_str_has_prefix(source->text, "sep=") && source->length > 5 &&
                    g_ascii_isspace(source->text[5]);
    sheet->separator = (char)(sheet->choices.separator       ? sheet->choices.separator
                              : declared                     ? source->text[4]
                              : is_one_column(source, known) ? ';'
                                                             : find_separator(source));
    int fault = split(arena, sheet, declared ? 5 : 0, MOST_ROWS);
    if (sheet->rows.count > MOST_ROWS || sheet->cell_count > MOST_CELLS) {
        error_set(error, ERROR_INPUT, _("%s has more than the limit of %d rows or %d cells"),
                  source->name, MOST_ROWS, MOST_CELLS);
        return error_hint(error, _("import it into a SQLite database, which may have any size"));
    }
    if (fault >= 0) {
        sheet->way_out =
            sheet->choices.separator && !sheet->choices.as_is ? CHOICE_AS_IS : CHOICE_SEPARATOR;
        return sheet_refuse(sheet, &(SheetRow){.offset = fault}, error,
                            _("a double quote in this row is not closed, or stands inside a value"),
                            _("put the whole value in double quotes, and double each one inside"));
    }
    return sheet->rows.count > 0 || error_set(error, ERROR_INPUT, _("%s is empty"), source->name);
}

Span sheet_span(const Sheet *sheet, const SheetRow *row) {
    return (Span){row->offset,
                  row->offset + (int)strcspn(sheet->source->text + row->offset, "\r\n")};
}

bool sheet_refuse(const Sheet *sheet, const SheetRow *row, Error *error, const char *problem,
                  const char *hint) {
    error_at(error, ERROR_INPUT, sheet->source, sheet_span(sheet, row), "%s", problem);
    return error_hint(error, "%s", hint);
}

bool sheet_doubt(Arena *arena, Sheet *sheet, const SheetRow *row, Error *error, const char *problem,
                 const char *hint) {
    if (sheet->choices.as_is) {
        sheet_note(arena, sheet, row, _("%s; it is loaded as it is"), problem);
        return true;
    }
    sheet->way_out = CHOICE_AS_IS;
    return sheet_refuse(sheet, row, error, problem, hint);
}

const char *sheet_column_label(Arena *arena, const Sheet *sheet, int column) {
    const char *header = sheet->names.items[column];
    return *header ? arena_printf(arena, "`%s`", header)
                   : arena_printf(arena, _("column %d"), column + 1);
}

int sheet_filled(const SheetRow *row) {
    int filled = 0;
    for (int i = 0; i < row->used; i++)
        filled += row->cells[i] && *row->cells[i];
    return filled;
}

CellLook sheet_column_kind(const Sheet *sheet, int column, int first) {
    int votes[CELL_TEXT + 1] = {0};
    for (int i = first; i < MIN(sheet->rows.count, first + SHEET_SAMPLE_ROWS); i++)
        votes[notation_kind(sheet_cell(&sheet->rows.items[i], column))]++;
    votes[CELL_MISSING] = 0;
    CellLook most = CELL_MISSING;
    for (CellLook kind = CELL_TEXT; kind > CELL_MISSING; kind--)
        most = votes[kind] > votes[most] ? kind : most;
    return most;
}

void sheet_note(Arena *arena, Sheet *sheet, const SheetRow *row, const char *format, ...) {
    enum { MOST_NOTES = 20 };
    if (sheet->notes.count >= MOST_NOTES)
        return;
    g_autofree char *text = FORMAT_ARGUMENTS(format);
    const Source *source = sheet->source;
    LIST_PUSH(arena, &sheet->notes,
              row ? arena_printf(arena, _("%s, line %d: %s."), source->name,
                                 source_position(source, row->offset).line, text)
                  : arena_printf(arena, _("%s: %s."), source->name, text));
}
