/* Where in a file the table begins, and whether with a header. */
#include "diagnose/dataset/sheet.h"

#include "base/language.h"

enum { MOST_TITLE_ROWS = 20 }; /* a guess */

static int count_known(const SheetRow *row, TextList known) {
    int count = 0;
    LIST_FOREACH (name, known)
        count +=
            ARRAY_ANY(cell, row->cells, row->used,
                      *cell && sheet_same_name(*cell, *name) && !notation_number_styles(*cell));
    return count;
}

static bool is_data(CellLook kind) {
    return kind == CELL_NUMBER || kind == CELL_DATE;
}

/* Years are the only numbers that often head a column. */
static bool holds_data(const SheetRow *row) {
    for (int i = 0; i < row->used; i++)
        if (is_data(notation_kind(row->cells[i])) &&
            !(i > 0 && g_ascii_string_to_signed(row->cells[i], 10, 1900, 2100, NULL, NULL)))
            return true;
    return false;
}

/* The surest sign of a header: only words, one of them right above numbers or dates. */
static bool heads_data(const Sheet *sheet, int index) {
    const SheetRow *row = &sheet->rows.items[index];
    if (index + 1 == sheet->rows.count || holds_data(row))
        return false;
    for (int i = 0; i < row->used; i++)
        if (notation_kind(row->cells[i]) == CELL_TEXT &&
            notation_kind(sheet_cell(row + 1, i)) != CELL_TEXT &&
            is_data(sheet_column_kind(sheet, i, index + 1)))
            return true;
    return false;
}

/* Details of an export, or the names of groups of columns, can be as wide as the table. */
static int find_header_below(const Sheet *sheet, int top, int searched) {
    const SheetRow *rows = sheet->rows.items;
    for (int i = top + 1; i < searched; i++)
        if (heads_data(sheet, i))
            return rows[i].after_gap || sheet_filled(&rows[i]) > sheet_filled(&rows[top]) ? i : top;
    return top;
}

/* A header that leaves its last columns unnamed is narrower than its rows, as a title is. */
static int find_header_above(const Sheet *sheet, int top) {
    const SheetRow *rows = sheet->rows.items;
    int header = top;
    for (int i = top - 1; i >= 0 && !rows[i + 1].after_gap; i--) {
        bool is_label = rows[i].cells[0] && g_str_has_suffix(rows[i].cells[0], ":");
        bool alone_above_data = rows[i].count >= rows[top].used && holds_data(&rows[header]);
        if (is_label || (sheet_filled(&rows[i]) < 2 && !alone_above_data))
            break;
        header = holds_data(&rows[i]) ? header : i;
    }
    return header;
}

static int count_comments(const Sheet *sheet) {
    const SheetRow *row = sheet->rows.items;
    while (row + 1 < sheet->rows.items + sheet->rows.count && row->count == 1 &&
           g_str_has_prefix(row->cells[0], "# ") && !holds_data(row + 1))
        row++;
    return (int)(row - sheet->rows.items);
}

static int find_top(const Sheet *sheet, TextList known) {
    int searched = MIN(sheet->rows.count, MOST_TITLE_ROWS);
    const SheetRow *rows = sheet->rows.items;
    int width = sheet_usual_width(sheet, true, &(int){0});
    for (int i = 0; i < searched; i++)
        if (2 * count_known(&rows[i], known) > MAX(rows[i].used, width))
            return i;
    const SheetRow *first = rows + count_comments(sheet);
    const SheetRow *wide = ARRAY_FIND(row, rows, searched, row >= first && row->used >= width);
    int top = wide ? (int)(wide - rows) : 0;
    if (heads_data(sheet, top))
        return top;
    int below = find_header_below(sheet, top, searched);
    if (below > top)
        return below;
    /* In one column nothing but an empty row sets a title apart. */
    if (width == 1 && searched > 2 && rows[1].after_gap && !rows[2].after_gap &&
        strchr(rows->cells[0] ?: "", ' ') && !holds_data(&rows[1]))
        return 1;
    return find_header_above(sheet, top);
}

/* Above rows of words alone, one word may be their title or the name of their first column. */
static bool may_be_header(const Sheet *sheet, int top) {
    const SheetRow *rows = sheet->rows.items;
    return top == 1 && !rows[1].after_gap && rows->used == 1 && !strchr(rows->cells[0], ' ') &&
           !heads_data(sheet, top);
}

bool sheet_read(Arena *arena, const Source *source, TextList known, Sheet *sheet, Error *error) {
    if (!sheet_split(arena, source, known, sheet, error))
        return false;
    int top = find_top(sheet, known);
    const SheetRow *row = &sheet->rows.items[top];
    bool is_known = count_known(row, known) > 0;
    HeaderChoice said = sheet->choices.header;
    sheet->has_header = said ? said == HEADER_PRESENT : is_known || !holds_data(row);
    if (sheet->has_header && !is_known && may_be_header(sheet, top) && !sheet->choices.as_is) {
        sheet->way_out = sheet->choices.separator ? CHOICE_AS_IS : CHOICE_SEPARATOR;
        return sheet_refuse(sheet, sheet->rows.items, error,
                            _("this may be a title, or a header that names only one column"),
                            _("put an empty row below a title; else name every column, and put "
                              "values that hold the separator in double quotes"));
    }
    if (top > 0)
        sheet_note(arena, sheet, row, _("the table begins here; what stands above is passed over"));
    return sheet_keep_body(arena, sheet, top, error);
}
