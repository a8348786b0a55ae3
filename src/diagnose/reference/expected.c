/* The right rows, from a CSV file. */
#include "diagnose/reference/verify.h"

#include "diagnose/dataset/convert.h"
#include "diagnose/dataset/notation.h"

static Value loosened(Value value) {
    Value number = {0};
    if (value.kind != VALUE_TEXT)
        return value;
    if (value.length == 0 || strcmp(value.bytes, "NULL") == 0)
        return value_null();
    bool is_code = value.bytes[0] == '0' && g_ascii_isdigit(value.bytes[1]);
    return !is_code && notation_read_number(value.bytes, STYLE_POINT, &number) ? number : value;
}

void expected_loosen(Result *result) {
    int kept = 0;
    LIST_FOREACH (row, result->rows) {
        bool blank = true;
        for (int i = 0; i < result->width; i++) {
            (*row)[i] = loosened((*row)[i]);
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
            return !calendar_parse(value, &(Moment){0});
    }
    return false;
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
    if (!sheet_read(arena, csv, (TextList){actual->names, actual->width}, &sheet, error))
        return false;
    int width = sheet.names.count;
    if (sheet.has_header && header_is_a_row(arena, &sheet, actual)) {
        LIST_PUSH(arena, &sheet.rows, (SheetRow){sheet.names.items, width, width});
        sheet.has_header = false;
    }
    *rows = (Result){width, ARENA_ARRAY(arena, const char *, width)};
    Conversion *conversions = ARENA_ARRAY(arena, Conversion, width);
    for (int i = 0; i < width; i++) {
        conversions[i].kind = holds_plain_text(actual, i) ? TYPE_TEXT : TYPE_ANY;
        rows->names[i] =
            sheet.has_header ? sheet.names.items[i] : arena_printf(arena, "column %d", i + 1);
    }
    if (!convert_plan(arena, &sheet, conversions, error))
        return false;
    LIST_FOREACH (row, sheet.rows) {
        Value *values = ARENA_ARRAY(arena, Value, width);
        for (int i = 0; i < width; i++)
            values[i] = convert_cell(arena, &sheet, conversions[i], sheet_cell(row, i));
        LIST_PUSH(arena, &rows->rows, values);
    }
    expected_loosen(rows);
    *notes = sheet.notes;
    return true;
}
