#include "diagnose/dataset/convert.h"

#include "base/words.h"
#include "diagnose/dataset/notation.h"

enum { MOST_QUOTED_CHARACTERS = 40 };

typedef enum { FAMILY_NUMBER, FAMILY_DATE, FAMILIES } Family;

/* How a column's cells fare when all are read as numbers, or all as dates. */
typedef struct {
    unsigned ways; /* that suit every cell that any way suits */
    int fitting;
    int misfits;
    const SheetRow *misfit;    /* the first of them */
    const SheetRow *ambiguous; /* the first cell that means two things */
    bool timed;                /* some date has a time of day */
    bool coded;                /* some cell has a leading zero or a plus, as postcodes do */
    bool respelt;              /* some date is not written as SQL writes it */
} Fit;

/* Where no text can be meant, these stand for a missing value. */
static bool is_missing(const char *cell) {
    return !cell || !*cell ||
           (!g_ascii_isdigit(*cell) && keyword_in(cell, "NULL \\N NA N/A #N/A NaN None -"));
}

/* 0 or 1, or -1 if the cell is no word for either. */
static int truth_of(const char *cell) {
    if (keyword_in(cell, "true t yes y"))
        return 1;
    return keyword_in(cell, "false f no n") ? 0 : -1;
}

/* With a zone or a fraction of a second. The engines read these, so they stay as they are. */
static bool is_iso_instant(const char *cell) {
    return strlen(cell) > strlen("2024-03-05 14:30") && cell[4] == '-' && cell[7] == '-' &&
           cell[13] == ':' && strspn(cell, "0123456789-+:.TZ ") == strlen(cell);
}

/* The ways that suit a cell. */
static unsigned fit_number(Fit *fit, const SheetRow *row, const char *cell) {
    unsigned ways = notation_number_styles(cell);
    if (ways == EITHER_WAY && !fit->ambiguous && strpbrk(cell, ".,"))
        fit->ambiguous = row;
    fit->coded |= *cell == '+' || (*cell == '0' && g_ascii_isdigit(cell[1]));
    return ways;
}

static unsigned fit_date(Fit *fit, const SheetRow *row, const char *cell) {
    Moment day_first = {0};
    Moment month_first = {0};
    unsigned ways =
        (notation_read_date(cell, ORDER_DAY_FIRST, &day_first) ? ORDER_DAY_FIRST : 0) |
        (notation_read_date(cell, ORDER_MONTH_FIRST, &month_first) ? ORDER_MONTH_FIRST : 0);
    if (ways == EITHER_WAY && !fit->ambiguous && day_first.day != month_first.day)
        fit->ambiguous = row;
    fit->timed |= strchr(cell, ':') != NULL;
    fit->respelt |= ways && !calendar_parse(value_text(cell), &day_first);
    return ways ? ways : is_iso_instant(cell) ? EITHER_WAY : 0;
}

static Fit fit_column(const Sheet *sheet, int column, Family family, TypeKind declared) {
    enum { MOST_MISFITS = 50 }; /* misfits, after which the column is plainly of another kind */
    Fit fit = {EITHER_WAY};
    LIST_FOREACH (row, sheet->rows) {
        const char *cell = sheet_cell(row, column);
        if (is_missing(cell) || (type_is_number(declared) && truth_of(cell) >= 0))
            continue;
        unsigned ways =
            fit.ways & (family == FAMILY_NUMBER ? fit_number : fit_date)(&fit, row, cell);
        fit.ways = ways ? ways : fit.ways;
        fit.fitting += ways != 0;
        fit.misfit = fit.misfit || ways ? fit.misfit : row;
        if (!ways && ++fit.misfits > MOST_MISFITS)
            break;
    }
    return fit;
}

static bool suits_all(const Fit *fit) {
    return fit->fitting > 0 && fit->misfits == 0;
}

typedef struct {
    Arena *arena;
    Sheet *sheet;
    Error *error;
    Fit (*fits)[FAMILIES];
    unsigned usual[FAMILIES]; /* the ways that suit every column of the family */
} Planner;

static const char *name_of(const Planner *planner, int column) {
    const char *name = planner->sheet->names.items[column];
    return *name ? arena_printf(planner->arena, "`%s`", name)
                 : arena_printf(planner->arena, "column %d", column + 1);
}

static bool refuse(const Planner *planner, int column, const SheetRow *row, const char *problem,
                   const char *hint) {
    g_autofree char *cell = g_utf8_substring(
        row->cells[column], 0, MIN(MOST_QUOTED_CHARACTERS, g_utf8_strlen(row->cells[column], -1)));
    error_at(planner->error, ERROR_INPUT, planner->sheet->source, sheet_span(planner->sheet, row),
             "`%s` in %s %s", cell, name_of(planner, column), problem);
    return error_hint(planner->error, "%s", hint);
}

static const char *const ADVICE[FAMILIES] = {
    "write numbers as 1234.5, with no unit and no mark between the thousands",
    "write dates as 2024-03-05",
};

static const char SERIAL_ADVICE[] = "format the cells as dates, and save the file again";

/* Spreadsheets keep a date as a count of days from 1900 or 1904. These are about 1927 to 2119. */
static bool is_serial_date(const char *cell) {
    size_t digits = strspn(cell, G_CSET_DIGITS);
    return digits == 5 && *cell >= '1' && *cell <= '7' && notation_number_styles(cell);
}

static bool is_named_as_date(const char *name) {
    return g_regex_match_simple("(^|[^A-Za-z])(?i:date|day|datum|fecha|dob|birthday)([^a-z]|$)|"
                                "[a-z]Date|[_ ](?i:at|on)$|日期|日付",
                                name, 0, 0);
}

static void note_serial_dates(Planner *planner, int column) {
    Sheet *sheet = planner->sheet;
    const SheetRow *first = NULL;
    LIST_FOREACH (row, sheet->rows) {
        const char *cell = sheet_cell(row, column);
        if (is_missing(cell))
            continue;
        if (!is_serial_date(cell))
            return;
        first = first ? first : row;
    }
    if (first && is_named_as_date(sheet->names.items[column]))
        sheet_note(
            planner->arena, sheet, first,
            "%s may hold a spreadsheet's counts of days, but is not read as dates; if so, %s",
            name_of(planner, column), SERIAL_ADVICE);
}

static bool choose_way(Planner *planner, int column, Family family, Conversion *conversion) {
    const Fit *fit = &planner->fits[column][family];
    if (fit->misfit && family == FAMILY_DATE && is_serial_date(fit->misfit->cells[column]))
        return refuse(planner, column, fit->misfit,
                      "is not a date, but may be a spreadsheet's count of days", SERIAL_ADVICE);
    if (fit->misfit)
        return refuse(planner, column, fit->misfit,
                      family == FAMILY_NUMBER ? "is not a number like the others"
                                              : "is not a date like the others",
                      ADVICE[family]);
    unsigned ways =
        fit->ways & planner->usual[family] ? fit->ways & planner->usual[family] : fit->ways;
    conversion->way = ways == EITHER_WAY ? STYLE_POINT : ways;
    if (ways != EITHER_WAY || !fit->ambiguous)
        return true;
    if (family == FAMILY_DATE)
        return refuse(planner, column, fit->ambiguous, "may have the day or the month first",
                      ADVICE[family]);
    /* Semicolons are the sign of a country with decimal commas. */
    char separator = planner->sheet->separator;
    bool has_comma = strchr(fit->ambiguous->cells[column], ',') != NULL;
    if (separator == ';' || (has_comma && separator != ','))
        return refuse(planner, column, fit->ambiguous,
                      "may have a decimal mark or one between thousands", ADVICE[family]);
    if (has_comma)
        sheet_note(planner->arena, planner->sheet, fit->ambiguous,
                   "the comma in %s is taken to part the thousands", name_of(planner, column));
    return true;
}

static bool has_fraction(const Sheet *sheet, int column, unsigned style) {
    LIST_FOREACH (row, sheet->rows) {
        const char *cell = sheet_cell(row, column);
        if (!is_missing(cell) && strpbrk(cell, style == STYLE_POINT ? ".eE" : ",eE"))
            return true;
    }
    return false;
}

/* Amounts such as $5 and 12%, full-width digits, and dates with two-digit years. */
static bool looks_typed(const char *cell) {
    return g_regex_match_simple(
        "^(\\(?-?\\p{Sc} ?-?[0-9][0-9.,]*\\)?|-?[0-9][0-9.,]*\\s?[%\\p{Sc}]|"
        "[０-９][０-９．，]*|"
        "[0-9]{1,2}[-/.]([0-9]{1,2}|[A-Za-z]{3})[-/.][0-9]{2})$",
        cell, 0, 0);
}

/* Text sorts and compares in other ways than what it may stand for. */
static void note_text(Planner *planner, int column, bool declared) {
    const Fit *fits = planner->fits[column];
    Sheet *sheet = planner->sheet;
    const char *name = name_of(planner, column);
    for (Family family = 0; !declared && family < FAMILIES; family++)
        if (fits[family].misfit && fits[family].fitting >= fits[family].misfits)
            sheet_note(planner->arena, sheet, fits[family].misfit,
                       "this is not a %s like the others in %s, so they are all read as text",
                       family == FAMILY_NUMBER ? "number" : "date", name);
    if (declared && suits_all(&fits[FAMILY_DATE]) && fits[FAMILY_DATE].respelt)
        sheet_note(planner->arena, sheet, NULL,
                   "%s is declared as text, so its dates stay as written, and SQL cannot read them",
                   name);
    const SheetRow *first = fits[FAMILY_NUMBER].misfit;
    if (!declared && first && looks_typed(first->cells[column]))
        sheet_note(planner->arena, sheet, first,
                   "%s is read as text; write numbers in plain digits with no unit, and dates as "
                   "2024-03-05",
                   name);
}

static bool choose_type(Planner *planner, int column, Conversion *conversion) {
    const Fit *numbers = &planner->fits[column][FAMILY_NUMBER];
    const Fit *dates = &planner->fits[column][FAMILY_DATE];
    bool declared = conversion->kind != TYPE_ANY;
    note_serial_dates(planner, column);
    if (declared ? type_is_number(conversion->kind) : suits_all(numbers) && !numbers->coded) {
        if (!choose_way(planner, column, FAMILY_NUMBER, conversion))
            return false;
        if (!declared)
            conversion->kind =
                has_fraction(planner->sheet, column, conversion->way) ? TYPE_REAL : TYPE_INTEGER;
        return true;
    }
    if (declared ? type_is_calendar(conversion->kind) : suits_all(dates)) {
        if (!declared)
            conversion->kind = dates->timed ? TYPE_DATETIME : TYPE_DATE;
        return choose_way(planner, column, FAMILY_DATE, conversion);
    }
    note_text(planner, column, declared);
    conversion->kind = TYPE_TEXT;
    return true;
}

/*
 * One cell cannot tell 1,234 or 03/04/2024 from its other reading, but its column mostly can, and
 * else the rest of the file. So all columns are tried first, and only then is each one decided.
 */
bool convert_plan(Arena *arena, Sheet *sheet, Conversion *columns, Error *error) {
    int width = sheet->names.count;
    Planner planner = {arena,
                       sheet,
                       error,
                       arena_alloc(arena, sizeof(Fit[FAMILIES]) * width),
                       {EITHER_WAY, EITHER_WAY}};
    for (int column = 0; column < width; column++) {
        for (Family family = 0; family < FAMILIES; family++) {
            Fit *fit = &planner.fits[column][family];
            *fit = fit_column(sheet, column, family, columns[column].kind);
            if (suits_all(fit) && columns[column].kind != TYPE_TEXT)
                planner.usual[family] &= fit->ways;
        }
    }
    for (int column = 0; column < width; column++)
        if (!choose_type(&planner, column, &columns[column]))
            return false;
    return true;
}

Value convert_cell(Arena *arena, const Sheet *sheet, Conversion conversion, const char *cell) {
    if (conversion.kind == TYPE_TEXT) {
        bool absent = !cell || strcmp(cell, "\\N") == 0 || (!*cell && !sheet->has_bare_empties);
        return absent ? value_null() : value_text(cell);
    }
    if (is_missing(cell))
        return value_null();
    Value number = {0};
    if (type_is_number(conversion.kind))
        return notation_read_number(cell, conversion.way, &number) ? number
                                                                   : value_integer(truth_of(cell));
    Moment moment = {0};
    if (!notation_read_date(cell, conversion.way, &moment))
        return value_text(cell);
    if (moment.second <= 0)
        moment.second = conversion.kind == TYPE_DATE ? -1 : 0;
    return calendar_format(arena, moment);
}
