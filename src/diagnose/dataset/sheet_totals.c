/* Rows that a report has beside its data: units below the header, and totals. */
#include "diagnose/dataset/sheet.h"

#include "base/language.h"
#include "base/words.h"

#include <math.h>

static const char TOTALS[] = "total totals totale totaal sum summe gesamt итого 合计 总计 合計";
static const char SUBTOTALS[] = "subtotal sub-total zwischensumme 小计 小計";
static const char AVERAGES[] = "average avg mean 平均";

static bool is_unit(const char *cell) {
    return notation_is_unit(cell) || (*cell == '(' && g_str_has_suffix(cell, ")")) ||
           (*cell == '[' && g_str_has_suffix(cell, "]"));
}

static bool starts_with_units(const Sheet *sheet) {
    const SheetRow *row = sheet->rows.items;
    bool above_numbers = false;
    for (int i = 0; i < row->used; i++) {
        const char *cell = row->cells[i];
        if (!cell || !*cell)
            continue;
        if (strcmp(cell, "-") != 0 && (notation_kind(cell) != CELL_TEXT || !is_unit(cell)))
            return false;
        above_numbers = above_numbers || sheet_column_kind(sheet, i, 1) == CELL_NUMBER;
    }
    return above_numbers;
}

/* Whether its first cell ends with one of the words; with `alone`, after at most "grand". */
static bool is_labelled(const SheetRow *row, const char *words, bool alone) {
    const char **first = ARRAY_FIND(cell, row->cells, row->used, *cell && **cell);
    if (!first || g_ascii_isdigit(**first))
        return false;
    const char *space = strrchr(*first, ' ');
    const char *word = space ? space + 1 : *first;
    return keyword_n_in(word, strcspn(word, ":"), words) &&
           (!alone || !space || keyword_n_in(*first, (size_t)(space - *first), "grand overall"));
}

static bool has_number(const SheetRow *row) {
    return ARRAY_ANY(cell, row->cells, row->used, notation_kind(*cell) == CELL_NUMBER);
}

/* Whether the cell is the sum or the mean of the first `count` rows, as far as it is written. */
static bool sums_up(const Sheet *sheet, int count, int column, const char *cell, unsigned style) {
    WrittenNumber numeral;
    if (!cell || !notation_read_numeral(cell, style, &numeral))
        return false;
    double total = g_ascii_strtod(numeral.plain, NULL);
    double margin = pow(10, -numeral.places) / 2 + fabs(total) * 1e-12;
    double sum = 0;
    int terms = 0;
    for (int i = 0; i < count; i++) {
        const char *term = sheet_cell(&sheet->rows.items[i], column);
        if (term && notation_read_numeral(term, style, &numeral)) {
            sum += g_ascii_strtod(numeral.plain, NULL);
            terms++;
        }
    }
    bool is_mean = is_labelled(&sheet->rows.items[count], AVERAGES, true);
    return terms > 0 && fabs((is_mean ? sum / terms : sum) - total) <= margin;
}

/* How many cells of a row sum up those above. */
static int count_sums(const Sheet *sheet, int index) {
    const SheetRow *row = &sheet->rows.items[index];
    int count = 0;
    for (int i = 0; i < row->used; i++)
        count += sums_up(sheet, index, i, row->cells[i], STYLE_POINT) ||
                 sums_up(sheet, index, i, row->cells[i], STYLE_COMMA);
    return count;
}

/* With no label, it takes every cell to tell, and a first column that no other row leaves empty. */
static bool ends_with_bare_total(const Sheet *sheet) {
    enum { FEWEST_TERMS = 3 }; /* two add up by chance, as in 1, 2, 3 */
    int last = sheet->rows.count - 1;
    const SheetRow *rows = sheet->rows.items;
    return last >= FEWEST_TERMS &&
           LIST_FIND(row, sheet->rows, !sheet_cell(row, 0)) == rows + last &&
           count_sums(sheet, last) == sheet_filled(&rows[last]);
}

/* Statistics have full rows whose category is "Total". A report's subtotals look otherwise. */
static bool is_subtotal(const SheetRow *row, bool has_total) {
    bool named = is_labelled(row, SUBTOTALS, false);
    if (!named && !is_labelled(row, TOTALS, false))
        return false;
    return has_number(row) && (named || (has_total && !is_labelled(row, TOTALS, true)) ||
                               sheet_filled(row) < sheet_filled(row - 1));
}

static bool is_total(const SheetRow *row) {
    return is_labelled(row, TOTALS, true);
}

/* Where the rows at the end begin that are labelled as totals or averages. */
static int find_summary(const Sheet *sheet) {
    const SheetRow *row = sheet->rows.items + sheet->rows.count;
    while (row - 1 > sheet->rows.items && has_number(row - 1) &&
           (is_total(row - 1) || is_labelled(row - 1, AVERAGES, true)))
        row--;
    return (int)(row - sheet->rows.items);
}

static bool drop_summary(Arena *arena, Sheet *sheet, Error *error) {
    const char *advice = _("delete it if it is one, or else move it further up");
    const SheetRow *rows = sheet->rows.items;
    int count = sheet->rows.count;
    int end = find_summary(sheet);
    bool has_total = ARRAY_ANY(row, rows + end, count - end, is_total(row));
    for (int i = 1; i < end; i++)
        if (is_subtotal(&rows[i], has_total))
            return sheet_doubt(arena, sheet, &rows[i], error,
                               _("this looks like a subtotal, which would count its rows twice"),
                               _("delete the subtotals"));
    if (ARRAY_ANY(row, rows, end, is_total(row)))
        return true;
    bool adds_up = end < count && count_sums(sheet, end) > 0;
    if (!has_total) /* "Average" is also a grade */
        return !(adds_up || ends_with_bare_total(sheet)) ||
               sheet_doubt(arena, sheet, &rows[count - 1], error,
                           _("this may be a summary of the rows above"), advice);
    if (!adds_up)
        return sheet_doubt(arena, sheet, &rows[end], error,
                           _("this looks like a total, but the rows above do not add up to it"),
                           advice);
    sheet_note(arena, sheet, &rows[end], _("this sums up the rows above, and is passed over"));
    sheet->rows.count = end;
    return true;
}

bool sheet_drop_totals(Arena *arena, Sheet *sheet, Error *error) {
    if (sheet->rows.count < 2)
        return true;
    if (sheet->has_header && starts_with_units(sheet)) {
        sheet_note(arena, sheet, sheet->rows.items, _("this row of units is passed over"));
        sheet->rows.items++;
        sheet->rows.capacity = --sheet->rows.count;
    }
    return sheet->choices.as_is || drop_summary(arena, sheet, error);
}
