/* The rows below the header: which belong to the table, and what ragged ones mean. */
#include "diagnose/dataset/sheet.h"

#include "base/language.h"
#include "sql/syntax/limit.h"

typedef struct {
    Arena *arena;
    Sheet *sheet;
    Error *error;
    SheetRow top;
    int width;       /* that the top row gives the table */
    CellLook *kinds; /* of those columns */
} Body;

/* Rows that are no part of the table */

static bool line_matches(const Sheet *sheet, const SheetRow *row, const char *pattern) {
    Span span = sheet_span(sheet, row);
    g_autofree char *line = g_strndup(sheet->source->text + span.start, span.end - span.start);
    return g_regex_match_simple(pattern, line, G_REGEX_CASELESS, 0);
}

/* As Markdown and the engines' clients draw one below the header. */
static bool is_ruler(const Sheet *sheet, const SheetRow *row) {
    return line_matches(sheet, row, "^(?=.*---)[-+|:,;\\s]+$");
}

static bool is_footnote(const Sheet *sheet, const SheetRow *row) {
    return line_matches(sheet, row,
                        "^\"?(\\(\\d+ rows?|[#*©] |(sources?|notes?|quelle|备注|注|来源) ?[:：]|"
                        "(generated|exported|printed|created)( on| at| by|:)|page \\d|end of )");
}

static bool same_cells(const SheetRow *a, const SheetRow *b) {
    bool same = a->used == b->used;
    for (int i = 0; same && i < a->used; i++)
        same = g_strcmp0(a->cells[i], b->cells[i]) == 0;
    return same;
}

static void keep_rows_from(const Body *body, int first) {
    Sheet *sheet = body->sheet;
    int kept = 0;
    for (int i = first; i < sheet->rows.count; i++) {
        const SheetRow *row = &sheet->rows.items[i];
        if (sheet->has_header && body->width > 1 && same_cells(row, &body->top))
            sheet_note(body->arena, sheet, row, _("the header comes again, and is passed over"));
        else if (row->count == 1 && body->width > 1 && g_str_has_prefix(row->cells[0], "# "))
            sheet_note(body->arena, sheet, row, _("this comment is passed over"));
        else if (i > first || !is_ruler(sheet, row))
            sheet->rows.items[kept++] = *row;
    }
    sheet->rows.count = kept;
}

/* Lone cells below the last full row are a footer if they read as one, and may be if set apart. */
static bool drop_footer(const Body *body) {
    Sheet *sheet = body->sheet;
    const SheetRow *rows = sheet->rows.items;
    int end = sheet->rows.count;
    while (body->width > 1 && end > 0 && sheet_filled(&rows[end - 1]) == 1)
        end--;
    bool lone_cells_are_usual = end == 0 || ARRAY_ANY(row, rows, end, sheet_filled(row) == 1);
    for (const SheetRow *row = rows + end; end < sheet->rows.count; row++, end++) {
        if (is_footnote(sheet, row)) {
            sheet_note(body->arena, sheet, row,
                       _("the table ends above this; the rest is passed over"));
            sheet->rows.count = end;
        } else if (row->after_gap && !lone_cells_are_usual &&
                   notation_kind(row->cells[row->used - 1]) == CELL_TEXT) {
            return sheet_doubt(body->arena, sheet, row, body->error,
                               _("this may be a row, or a remark below the table"),
                               _("delete it if it is a remark, or else the empty row above it"));
        }
    }
    return true;
}

/* Ragged rows */

/* Until the user has named the separator, a wrong one is the first thing to rule out. */
static bool doubt_width(const Body *body, const SheetRow *row, const char *problem,
                        const char *hint) {
    Sheet *sheet = body->sheet;
    if (sheet_doubt(body->arena, sheet, row, body->error, problem, hint))
        return true;
    sheet->way_out = sheet->choices.separator ? CHOICE_AS_IS : CHOICE_SEPARATOR;
    return false;
}

static bool column_has(const Sheet *sheet, int column, const char *cell) {
    return ARRAY_ANY(row, sheet->rows.items, MIN(sheet->rows.count, SHEET_SAMPLE_ROWS),
                     g_strcmp0(sheet_cell(row, column), cell) == 0);
}

/* Whether what stands right of the table was put there, and not pushed by a stray separator. */
static bool has_remark(const Body *body, const SheetRow *row) {
    const Sheet *sheet = body->sheet;
    const char *spare = row->cells[body->width];
    if (row->count <= body->top.count || !spare)
        return true;
    CellLook kind = body->kinds[body->width - 1];
    CellLook last = notation_kind(row->cells[body->width - 1]);
    if (notation_kind(spare) != CELL_TEXT || g_ascii_isdigit(*spare) ||
        (last != kind && last != CELL_MISSING))
        return false;
    Span line = sheet_span(sheet, row);
    const char in_prose[] = {sheet->separator, ' ', '\0'};
    return kind != CELL_TEXT ||
           (!g_strstr_len(sheet->source->text + line.start, line.end - line.start, in_prose) &&
            !column_has(sheet, body->width - 1, spare));
}

/* Sets `width` to that of the widest row. */
static bool check_wide_rows(const Body *body, int *width) {
    Sheet *sheet = body->sheet;
    /* If all are wider than the header, it may as well be the first column that has no name. */
    bool all_wider = LIST_ALL(row, sheet->rows, row->count > body->top.count);
    LIST_FOREACH (row, sheet->rows) {
        if (row->used > body->width && (all_wider || !has_remark(body, row)) &&
            !doubt_width(
                body, row,
                arena_printf(body->arena, _("this row has %d values, but the first has %d"),
                             row->used, body->width),
                arena_printf(
                    body->arena,
                    _("put a value that holds `%c` in double quotes, or name every column"),
                    sheet->separator)))
            return false;
        *width = MAX(*width, row->used);
    }
    return true;
}

/* Some programs leave out the empty cells at a row's end. One short row may lack another cell. */
static bool check_short_rows(const Body *body) {
    Sheet *sheet = body->sheet;
    const SheetRow *row = LIST_FIND(other, sheet->rows, other->count < body->width);
    if (!row)
        return true;
    int below = sheet->rows.count - (int)(row - sheet->rows.items) - 1;
    bool is_habit = ARRAY_ANY(other, row + 1, below, other->count < body->width);
    if (!is_habit && below == 0 && !sheet->source->text[sheet_span(sheet, row).end])
        return sheet_doubt(body->arena, sheet, row, body->error,
                           _("the last row has too few values, so the file may be cut short"),
                           _("copy the file again, or write a separator for each empty value"));
    if (!is_habit &&
        (row->count == 1 || notation_kind(row->cells[row->count - 1]) == body->kinds[row->count]))
        return doubt_width(body, row,
                           _("this row has too few values, and nothing tells which are missing"),
                           _("write a separator for each empty value"));
    sheet_note(body->arena, sheet, row, _("this row has too few values; the rest are NULL"));
    return true;
}

/* Columns */

/* One with no name and no value is only the margin of a spreadsheet. */
static void name_columns(const Body *body, int width) {
    Sheet *sheet = body->sheet;
    IntList kept = {0};
    for (int i = 0; i < width; i++) {
        const char *cell = sheet->has_header ? sheet_cell(&body->top, i) : NULL;
        const char *name = g_strstrip(arena_strdup(body->arena, cell ?: ""));
        if (sheet->has_header && !*name && LIST_ALL(row, sheet->rows, !*(sheet_cell(row, i) ?: "")))
            continue;
        LIST_PUSH(body->arena, &sheet->names, name);
        LIST_PUSH(body->arena, &kept, i);
    }
    for (int r = 0; kept.count < width && r < sheet->rows.count; r++) {
        SheetRow *row = &sheet->rows.items[r];
        int count = 0;
        for (; count < kept.count && kept.items[count] < row->count; count++)
            row->cells[count] = row->cells[kept.items[count]];
        row->count = count;
        row->used = MIN(row->used, count);
    }
}

bool sheet_keep_body(Arena *arena, Sheet *sheet, int top, Error *error) {
    Body body = {arena, sheet, error, sheet->rows.items[top]};
    int width = body.width = sheet->has_header ? body.top.used : body.top.count;
    keep_rows_from(&body, top + sheet->has_header);
    body.kinds = ARENA_ARRAY(arena, CellLook, width);
    for (int i = 0; i < width; i++)
        body.kinds[i] = sheet_column_kind(sheet, i, 0);
    if (!drop_footer(&body) || !check_wide_rows(&body, &width) || !check_short_rows(&body))
        return false;
    if (width > LIMIT_COLUMNS)
        return limit_refuse(error, sheet->source, sheet_span(sheet, &body.top), LIMIT_COLUMNS,
                            "columns");
    name_columns(&body, width);
    return sheet->names.count > 0 ||
           error_set(error, ERROR_INPUT, _("%s is empty"), sheet->source->name);
}
