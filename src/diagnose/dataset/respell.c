/* Cells that have two readings until the user has said what their column is, written out in full.
 */
#include "diagnose/dataset/convert.h"

#include "base/language.h"
#include "base/regex.h"
#include "diagnose/dataset/survey.h"

static void replace_cell(Arena *arena, SheetRow *row, int column, const char *cell) {
    if (!row->written)
        row->written =
            (const char **)arena_copy(arena, (void *)row->cells, sizeof(char *) * row->count);
    row->cells[column] = cell;
}

/* Numbers */

/* As #DIV/0! or Err:502, which a spreadsheet shows where a formula has no value. */
static bool is_failed_formula(const char *cell) {
    return (*cell == '#' || *cell == 'E') &&
           regex_matches(cell, "^(#[A-Z][A-Z/0]*[!?]|#NV|Err:[0-9]+)$");
}

static void drop_failed_formulas(Arena *arena, Sheet *sheet, int column) {
    bool any = false;
    LIST_FOREACH (row, sheet->rows) {
        const char *cell = sheet_cell(row, column);
        if (!cell || !is_failed_formula(cell))
            continue;
        if (!any)
            sheet_note(arena, sheet, row, _("in %s, an error such as `%s` is read as NULL"),
                       sheet_column_label(arena, sheet, column), cell);
        any = true;
        replace_cell(arena, row, column, NULL);
    }
}

/* A percentage becomes what the spreadsheet held. Only the first unit goes, so another is refused.
 */
static void drop_unit(Arena *arena, Sheet *sheet, int column) {
    const char *first = NULL;
    bool is_percent = false;
    LIST_FOREACH (row, sheet->rows) {
        const char *cell = sheet_cell(row, column);
        const char *unit = cell && *cell && !g_ascii_isdigit(strchr(cell, '\0')[-1])
                               ? notation_measure(cell)
                               : NULL;
        if (!unit || !g_str_equal(unit, first ?: unit))
            continue;
        first = unit;
        is_percent = g_str_equal(unit, "%") || g_str_equal(unit, "％");
        while (!g_ascii_isdigit(unit[-1]))
            unit--;
        replace_cell(
            arena, row, column,
            arena_printf(arena, "%.*s%s", (int)(unit - cell), cell, is_percent ? "e-2" : ""));
    }
    const char *label = sheet_column_label(arena, sheet, column);
    if (is_percent)
        sheet_note(arena, sheet, NULL, _("in %s, a percentage such as 50%% is read as 0.5"), label);
    else if (first)
        sheet_note(arena, sheet, NULL, _("%s is read as numbers, without its %s"), label, first);
}

/* Dates */

/* With its century, and with a slash for the dot that would put its day first. */
static const char *date_in_full(Arena *arena, const char *cell, unsigned order) {
    const char *full = notation_with_century(arena, cell, order) ?: cell;
    size_t digits = strspn(full, G_CSET_DIGITS);
    if (order != ORDER_MONTH_FIRST || digits > 2 || full[digits] != '.')
        return full;
    char *copy = arena_strdup(arena, full);
    copy[digits] = '/';
    return copy;
}

/* A column that nobody has named as dates must be nothing else, or its text would be spoilt. */
static bool holds_dates(const Sheet *sheet, int column) {
    g_autoptr(Arena) arena = arena_new();
    bool expected = survey_named_as_date(sheet->names.items[column]);
    int tried = 0;
    LIST_FOREACH (row, sheet->rows) {
        const char *cell = sheet_cell(row, column);
        if (!cell || notation_is_missing(cell) || notation_kind(cell) == CELL_DATE)
            continue;
        if (notation_kind(date_in_full(arena, cell, sheet->choices.dates)) != CELL_DATE ||
            (tried++ < SHEET_SAMPLE_ROWS && !notation_is_short_date(cell, expected)))
            return false;
    }
    return !survey_named_as_code(sheet->names.items[column]);
}

static void complete_dates(Arena *arena, Sheet *sheet, int column) {
    bool any_short = false;
    LIST_FOREACH (row, sheet->rows) {
        const char *cell = sheet_cell(row, column);
        const char *full = cell ? date_in_full(arena, cell, sheet->choices.dates) : NULL;
        if (full == cell || notation_kind(full) != CELL_DATE)
            continue;
        any_short = any_short || strlen(full) > strlen(cell);
        sheet->dates_read = sheet->choices.dates;
        replace_cell(arena, row, column, full);
    }
    if (any_short)
        sheet_note(
            arena, sheet, NULL, _("in %s, a year of two digits is taken to lie from %d to %d"),
            sheet_column_label(arena, sheet, column), FIRST_SHORT_YEAR, FIRST_SHORT_YEAR + 99);
}

void convert_respell(Arena *arena, Sheet *sheet, int column, const Conversion *conversion) {
    TypeKind kind = conversion->kind;
    if (conversion->chosen && kind != TYPE_TEXT)
        drop_failed_formulas(arena, sheet, column);
    if (conversion->chosen && type_is_number(kind))
        drop_unit(arena, sheet, column);
    if (sheet->choices.dates &&
        (type_is_calendar(kind) || (kind == TYPE_ANY && holds_dates(sheet, column))))
        complete_dates(arena, sheet, column);
}
