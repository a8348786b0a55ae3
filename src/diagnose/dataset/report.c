#include "diagnose/dataset/report.h"

static void take_cells(SheetReport *report, const Sheet *sheet, TextList names) {
    Arena *arena = report->arena;
    int width = names.count;
    report->row_count = sheet->rows.count;
    report->rows = (Result){width, ARENA_ARRAY(arena, const char *, width)};
    report->kinds = ARENA_ARRAY(arena, TypeKind, width);
    for (int i = 0; i < width; i++) {
        report->rows.names[i] = arena_strdup(arena, names.items[i]);
        report->kinds[i] = TYPE_TEXT;
    }
    for (int r = 0; r < MIN(sheet->rows.count, REPORTED_ROWS); r++) {
        Value *values = ARENA_ARRAY(arena, Value, width);
        for (int i = 0; i < width; i++) {
            const char *cell = sheet_written_cell(&sheet->rows.items[r], i);
            values[i] = cell ? value_text(arena_strdup(arena, cell)) : value_null();
        }
        LIST_PUSH(arena, &report->rows.rows, values);
    }
}

/* Where no table was found, the first row stands for the header, to show how the file was split. */
static void take_split_rows(SheetReport *report, const Sheet *refused) {
    g_autoptr(Arena) arena = arena_new();
    Sheet sheet = {.choices.separator = refused->separator};
    sheet_split(arena, refused->source, (TextList){0}, &sheet, &(Error){0});
    if (sheet.rows.count == 0)
        return;
    int width = 0;
    for (int r = 0; r <= MIN(sheet.rows.count - 1, REPORTED_ROWS); r++)
        width = MAX(width, sheet.rows.items[r].used);
    TextList names = {0};
    for (int i = 0; i < width; i++)
        LIST_PUSH(arena, &names, sheet_cell(sheet.rows.items, i) ?: "");
    sheet.rows.items++;
    sheet.rows.count--;
    take_cells(report, &sheet, names);
}

static void take_column(SheetReport *report, const Sheet *sheet, int column,
                        Conversion conversion) {
    Arena *arena = report->arena;
    report->kinds[column] = conversion.kind;
    if (conversion.way_out && !report->way_out) {
        report->way_out = conversion.way_out;
        report->column = report->rows.names[column];
    }
    for (int r = 0; !conversion.way_out && r < report->rows.rows.count; r++)
        report->rows.rows.items[r][column] =
            value_copy(arena, convert_cell(arena, sheet, conversion,
                                           sheet_cell(&sheet->rows.items[r], column)));
}

void report_fill(SheetReport *report, const char *table, const Sheet *sheet, TextList names,
                 const Conversion *conversions) {
    report->table = arena_strdup(report->arena, table);
    report->separator = sheet->separator;
    report->dates = sheet->dates_read;
    report->decimal = sheet->decimal_read;
    report->has_header = sheet->has_header;
    report->way_out = sheet->way_out;
    LIST_FOREACH (note, sheet->notes)
        LIST_PUSH(report->arena, &report->notes, arena_strdup(report->arena, *note));
    if (conversions)
        take_cells(report, sheet, names);
    else
        take_split_rows(report, sheet);
    for (int i = 0; conversions && i < report->rows.width; i++)
        take_column(report, sheet, i, conversions[i]);
}
