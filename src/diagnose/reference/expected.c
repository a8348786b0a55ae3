/* The right rows, from a CSV file. */
#include "diagnose/reference/verify.h"

#include "base/language.h"
#include "diagnose/dataset/accent.h"
#include "diagnose/dataset/convert.h"
#include "diagnose/dataset/notation.h"

/* Without `any_spelling`, only text that the number reads back as: 1.10 is not 1.1. */
static Value as_number(Value text, bool any_spelling) {
    WrittenNumber numeral;
    Value number = {0};
    if (text.kind != VALUE_TEXT || !notation_read_numeral(text.bytes, STYLE_POINT, &numeral) ||
        !numeral_to_value(&numeral, &number) ||
        (text.bytes[0] == '0' && g_ascii_isdigit(text.bytes[1])))
        return text;
    g_autoptr(GString) spelt = g_string_new(NULL);
    value_write_literal(spelt, number, dialect_get(SQLITE));
    return any_spelling || strcmp(spelt->str, text.bytes) == 0 ? number : text;
}

static Value loosened(Arena *arena, Value value) {
    if (value.kind == VALUE_TEXT && (value.length == 0 || strcmp(value.bytes, "NULL") == 0))
        return value_null();
    return as_number(value.kind == VALUE_TEXT ? calendar_trim(arena, value) : value, false);
}

void expected_loosen(Arena *arena, Result *result) {
    int kept = 0;
    LIST_FOREACH (row, result->rows) {
        bool blank = true;
        for (int i = 0; i < result->width; i++) {
            (*row)[i] = loosened(arena, (*row)[i]);
            blank = blank && value_is_null((*row)[i]);
        }
        if (!blank) /* a file's empty rows are passed over */
            result->rows.items[kept++] = *row;
    }
    result->rows.count = kept;
}

/* Such a column stays as it is written, even if it looks like foreign dates or numbers. */
static bool holds_plain_text(const Result *result, int column) {
    for (int r = 0; column < result->width && r < result->rows.count; r++) {
        Value value = result->rows.items[r][column];
        if (value.kind == VALUE_TEXT)
            return !calendar_parse(value, &(Moment){0}) &&
                   !calendar_parse_time(value, &(Moment){0});
    }
    return false;
}

static bool holds_numbers(const Result *result, int column) {
    return column < result->width && LIST_ANY(row, result->rows, value_is_number((*row)[column]));
}

static bool holds_dates(const Result *result, int column, const char *header) {
    return column < result->width && sheet_same_name(header, result->names[column]) &&
           LIST_ANY(row, result->rows, calendar_parse((*row)[column], &(Moment){0}));
}

/* As the files of the data are, unless the result has accents apart from their letters too. */
static const Source *composed(Arena *arena, const Source *csv, const Result *actual) {
    LIST_FOREACH (row, actual->rows)
        if (ARRAY_ANY(value, *row, actual->width,
                      value->kind == VALUE_TEXT && accent_find_loose(value->bytes) >= 0))
            return csv;
    return accent_compose(arena, csv);
}

static bool header_is_a_row(Arena *arena, const Sheet *sheet, const Result *actual) {
    LIST_FOREACH (row, actual->rows) {
        bool same = sheet->names.count == actual->width;
        for (int i = 0; same && i < actual->width; i++)
            same = strcmp(value_show(arena, (*row)[i]), sheet->names.items[i]) == 0 &&
                   !sheet_same_name(sheet->names.items[i], actual->names[i]);
        if (same)
            return true;
    }
    return false;
}

bool expected_read(Arena *arena, const Source *csv, const Result *actual, Result *rows,
                   TextList *notes, Error *error) {
    Sheet sheet = {0};
    if (!sheet_read(arena, composed(arena, csv, actual), (TextList){actual->names, actual->width},
                    &sheet, error))
        return false;
    int width = sheet.names.count;
    if (sheet.has_header && header_is_a_row(arena, &sheet, actual)) {
        LIST_PUSH(arena, &sheet.rows, (SheetRow){sheet.names.items, width, width});
        sheet.has_header = false;
    }
    *rows = (Result){width, ARENA_ARRAY(arena, const char *, width)};
    Conversion *conversions = ARENA_ARRAY(arena, Conversion, width);
    for (int i = 0; i < width; i++) {
        conversions[i] = (Conversion){holds_plain_text(actual, i) ? TYPE_TEXT : TYPE_ANY,
                                      .compared = !holds_dates(actual, i, sheet.names.items[i])};
        rows->names[i] =
            sheet.has_header ? sheet.names.items[i] : arena_printf(arena, _("column %d"), i + 1);
    }
    if (!convert_plan(arena, &sheet, conversions, error))
        return false;
    LIST_FOREACH (row, sheet.rows) {
        Value *values = ARENA_ARRAY(arena, Value, width);
        for (int i = 0; i < width; i++)
            values[i] = convert_cell(arena, &sheet, conversions[i], sheet_cell(row, i));
        LIST_PUSH(arena, &rows->rows, values);
    }
    for (int i = 0; i < width; i++)
        if (holds_numbers(actual, i))
            LIST_FOREACH (row, rows->rows)
                (*row)[i] = as_number((*row)[i], true);
    expected_loosen(arena, rows);
    *notes = sheet.notes;
    return true;
}
