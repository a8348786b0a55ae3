#include "diagnose/dataset/convert.h"

#include "base/language.h"
#include "base/words.h"
#include "diagnose/dataset/survey.h"

enum { MOST_QUOTED_CHARACTERS = 40 };

/* One column while it is decided. */
typedef struct {
    Arena *arena;
    Sheet *sheet;
    Error *error;
    int index;
    const char *header;
    Conversion *conversion;
    bool declared;
    Fit fits[FAMILIES];
    const SheetRow *code;  /* as from find_code */
    const unsigned *usual; /* by family: the ways that suit every column of it */
} ColumnPlan;

static const char *const ADVICE[FAMILIES] = {
    N_("write numbers as 1234.5, with no unit and no mark between the thousands"),
    N_("write dates as 2024-03-05"),
};

static const char SERIAL_ADVICE[] = N_("format the cells as dates, and save the file again");

static const char *name_of(const ColumnPlan *plan) {
    return sheet_column_label(plan->arena, plan->sheet, plan->index);
}

static const char *cell_of(const ColumnPlan *plan, const SheetRow *row) {
    return row->cells[plan->index];
}

/* `advice` is how to mend the file instead. */
static const char *hint_for(const ColumnPlan *plan, SheetChoice way_out, const char *advice) {
    Arena *arena = plan->arena;
    if (!plan->sheet->takes_choices)
        return advice;
    if (way_out == CHOICE_DATES)
        return arena_printf(
            arena,
            flags_or_plain(
                _("%s; or, in a file of `diagnose --data`, name their order with --dates"),
                _("choose the order of the dates; or %s")),
            advice);
    if (way_out == CHOICE_DECIMAL)
        return arena_printf(
            arena,
            flags_or_plain(
                _("%s; or, in a file of `diagnose --data`, name the mark with --decimal"),
                _("choose the decimal mark; or %s")),
            advice);
    return arena_printf(
        arena,
        flags_or_plain(
            plan->declared
                ? "%s"
                : _("%s; or declare the column in a schema, as TEXT to keep it as written"),
            _("choose the column's type, as text to keep it as written; or %s")),
        advice);
}

/* `problem` is what is said of the cell, as "is not a date". */
static bool refuse(const ColumnPlan *plan, const SheetRow *row, SheetChoice way_out,
                   const char *problem, const char *advice) {
    const char *whole = sheet_written_cell(row, plan->index);
    g_autofree char *cell =
        g_utf8_substring(whole, 0, MIN(MOST_QUOTED_CHARACTERS, g_utf8_strlen(whole, -1)));
    plan->conversion->way_out = way_out;
    return sheet_refuse(plan->sheet, row, plan->error,
                        arena_printf(plan->arena, _("`%s` in %s %s"), cell, name_of(plan), problem),
                        hint_for(plan, way_out, advice));
}

/* Cells that do not fit */

/* Spreadsheets keep a date as a count of days from 1900 or 1904. These are about 1927 to 2091. */
static bool is_serial_date(const char *cell) {
    return strspn(cell, G_CSET_DIGITS) == 5 && *cell >= '1' && *cell <= '6' &&
           notation_number_styles(cell);
}

static bool refuse_non_date(const ColumnPlan *plan, const SheetRow *row, const char *advice) {
    const char *cell = cell_of(plan, row);
    if (is_serial_date(cell))
        return refuse(plan, row, CHOICE_TYPE,
                      _("is not a date, but may be a spreadsheet's count of days"),
                      _(SERIAL_ADVICE));
    if (notation_is_short_date(cell, true))
        return refuse(plan, row, CHOICE_DATES, _("is not a date in full: its year has two digits"),
                      advice);
    return refuse(plan, row, CHOICE_TYPE, _("is not a date like the others"), advice);
}

static bool refuse_non_number(const ColumnPlan *plan, const SheetRow *row, const char *advice) {
    const char *unit = notation_measure(cell_of(plan, row));
    if (g_strcmp0(unit, "%") == 0)
        return refuse(plan, row, CHOICE_TYPE,
                      _("is a percentage, so `50%` may stand for 50 or for 0.5"),
                      _("write the numbers with no `%`"));
    return refuse(plan, row, CHOICE_TYPE,
                  unit ? _("is not a number, since it has a unit")
                       : _("is not a number like the others"),
                  advice);
}

static bool refuse_misfit(const ColumnPlan *plan, CellFamily family) {
    const SheetRow *row = plan->fits[family].misfits.items[0];
    const char *cell = cell_of(plan, row);
    const char *advice = strpbrk(cell, G_CSET_DIGITS) && *cell != '#' ? _(ADVICE[family])
                         : row == plan->sheet->rows.items
                             ? _("delete the row if it is a second header, or empty the cell")
                             : _("empty the cell if it has no value");
    return (family == FAMILY_DATE ? refuse_non_date : refuse_non_number)(plan, row, advice);
}

/* Such as 10A, 1.2.3 or SW1A 1AA. */
static bool looks_like_code(const char *cell) {
    return g_regex_match_simple("^(?=.*[0-9])(?!.*[a-z]{3})[[:alnum:]][-[:alnum:]._/ ]*$", cell, 0,
                                0) &&
           !notation_number_styles(cell) && !notation_measure(cell);
}

/* Whether the column may well be meant as numbers, which as text would sort and add up wrongly. */
static bool may_be_numbers(const ColumnPlan *plan) {
    const Fit *fit = &plan->fits[FAMILY_NUMBER];
    if (fit->misfits.count == 0 || survey_named_as_code(plan->header))
        return false;
    const char *unit = notation_measure(cell_of(plan, fit->misfits.items[0]));
    if (unit &&
        LIST_ALL(row, fit->misfits, g_strcmp0(notation_measure(cell_of(plan, *row)), unit) == 0))
        return true;
    if (fit->fitting == 0)
        return false;
    NumberForms forms = survey_numbers(plan->sheet, plan->index, fit_first_way(fit));
    bool alike = LIST_ALL(row, fit->misfits, notation_number_styles(cell_of(plan, *row)));
    return survey_named_as_quantity(plan->header) || alike ||
           (fit->fitting + forms.quantity > fit->misfits.count && !forms.code &&
            (forms.quantity || !LIST_ANY(row, fit->misfits, looks_like_code(cell_of(plan, *row)))));
}

/* Among ISO dates, a bare year or month sorts rightly as text. */
static bool may_be_dates(const ColumnPlan *plan) {
    const Fit *fit = &plan->fits[FAMILY_DATE];
    if (fit->misfits.count == 0 || survey_named_as_code(plan->header))
        return false;
    bool expected = survey_named_as_date(plan->header);
    if (LIST_ALL(row, fit->misfits, notation_is_short_date(cell_of(plan, *row), expected)))
        return true;
    return fit->fitting >= fit->misfits.count &&
           (fit->respelt ||
            !LIST_ALL(row, fit->misfits,
                      g_regex_match_simple("^\\d{4}(-\\d\\d)*$", cell_of(plan, *row), 0, 0)));
}

/* Which way */

/* 12,500 beside 950 has no decimal mark: a format that fills up places would give 950,000. */
static bool has_thousands(const ColumnPlan *plan) {
    bool any_filled = false;
    bool any_unmarked = false;
    LIST_FOREACH (row, plan->sheet->rows) {
        const char *cell = sheet_cell(row, plan->index);
        if (notation_is_missing(cell))
            continue;
        any_unmarked |= !strchr(cell, ',');
        any_filled |= strchr(cell, ',') && g_str_has_suffix(cell, "0");
    }
    return any_filled && any_unmarked;
}

/* For a column whose every mark has three digits after it: whether anything else tells so. */
static bool is_point_style(const ColumnPlan *plan) {
    const char *cell = cell_of(plan, plan->fits[FAMILY_NUMBER].ambiguous);
    WrittenNumber numeral;
    notation_read_numeral(cell, STYLE_POINT, &numeral);
    /* Semicolons are the sign of a country with decimal commas, and money has no third place. */
    if (!strchr(cell, ','))
        return plan->sheet->separator != ';' && !*numeral.currency;
    return plan->sheet->separator == ',' &&
           (word_in(numeral.currency, "$ £ ¥ ￥") || has_thousands(plan));
}

/* The ways that the user's choice leaves. */
static unsigned chosen_ways(const Sheet *sheet, CellFamily family) {
    const SheetChoices *choices = &sheet->choices;
    return ((family == FAMILY_DATE ? choices->dates : choices->decimal) & EITHER_WAY) ?: EITHER_WAY;
}

/* The way in which a column that fits is to be read, unless it is refused. */
static unsigned likeliest_way(const ColumnPlan *plan, CellFamily family) {
    const Fit *fit = &plan->fits[family];
    return fit->ways == EITHER_WAY && chosen_ways(plan->sheet, family) != EITHER_WAY
               ? chosen_ways(plan->sheet, family)
               : fit_first_way(fit);
}

static bool refuse_choice(const ColumnPlan *plan, CellFamily family) {
    const SheetRow *row = plan->fits[family].telling;
    return family == FAMILY_DATE
               ? refuse(plan, row, CHOICE_DATES, _("is no date in the order that was chosen"),
                        _(ADVICE[family]))
               : refuse(plan, row, CHOICE_DECIMAL,
                        _("is no number with the decimal mark that was chosen"), _(ADVICE[family]));
}

static bool settle_way(const ColumnPlan *plan, CellFamily family) {
    const Fit *fit = &plan->fits[family];
    unsigned ways = fit->ways & chosen_ways(plan->sheet, family);
    if (!ways)
        return refuse_choice(plan, family);
    ways = (ways & plan->usual[family]) ?: ways;
    plan->conversion->way = ways == EITHER_WAY ? STYLE_POINT : ways;
    if (ways != EITHER_WAY || !fit->ambiguous)
        return true;
    if (family == FAMILY_DATE)
        return refuse(plan, fit->ambiguous, CHOICE_DATES, _("may have the day or the month first"),
                      _(ADVICE[family]));
    return is_point_style(plan) ||
           refuse(plan, fit->ambiguous, CHOICE_DECIMAL,
                  _("may have a decimal mark or one between thousands"), _(ADVICE[family]));
}

static bool choose_way(const ColumnPlan *plan, CellFamily family) {
    const Fit *fit = &plan->fits[family];
    if (fit->misfits.count > 0)
        return refuse_misfit(plan, family);
    if (!settle_way(plan, family))
        return false;
    unsigned *read = family == FAMILY_DATE ? &plan->sheet->dates_read : &plan->sheet->decimal_read;
    if (!*read && (fit->telling || fit->ambiguous))
        *read = plan->conversion->way;
    return true;
}

/* Which kind */

/* 0 or 1, or -1 if the cell is no word for either. */
static int truth_of(const char *cell) {
    if (keyword_in(cell, "true t yes y 1"))
        return 1;
    return keyword_in(cell, "false f no n 0") ? 0 : -1;
}

static bool is_truth(const char *cell) {
    return truth_of(cell) >= 0;
}

/* A bare 9:05 may be a score or a length. */
static bool is_time(const char *cell) {
    return notation_read_time(cell, &(int){0}) &&
           (strchr(cell, ':') != strrchr(cell, ':') || strpbrk(cell, "mM"));
}

/* The first cell that shows a column of digits to be codes, which numbers would spoil; or NULL. */
static const SheetRow *find_code(const ColumnPlan *plan) {
    NumberForms forms =
        survey_numbers(plan->sheet, plan->index, likeliest_way(plan, FAMILY_NUMBER));
    if (forms.code || plan->conversion->compared)
        return forms.code;
    if (survey_named_as_code(plan->header))
        return forms.styled ?: forms.grouped;
    return forms.even || forms.quantity || survey_named_as_quantity(plan->header) ? NULL
                                                                                  : forms.styled;
}

static bool check_integers(const ColumnPlan *plan, const NumberForms *forms) {
    if (forms->huge)
        return refuse(plan, forms->huge, CHOICE_TYPE, _("has too many digits for an integer"),
                      _("declare the column as TEXT"));
    return !plan->conversion->chosen || !forms->fraction ||
           refuse(plan, forms->fraction, CHOICE_TYPE, _("is not a whole number"),
                  _("round the numbers"));
}

static bool has_time_of_day(const char *cell) {
    Moment moment = {0};
    return !notation_is_missing(cell) &&
           (!notation_read_date(cell, notation_date_orders(cell) & ORDER_DAY_FIRST, &moment) ||
            moment.second > 0);
}

static bool check_days(const ColumnPlan *plan) {
    const SheetRow *timed =
        LIST_FIND(row, plan->sheet->rows, has_time_of_day(sheet_cell(row, plan->index)));
    return !timed ||
           refuse(plan, timed, CHOICE_TYPE, _("has a time of day, which a date would lose"),
                  _(ADVICE[FAMILY_DATE]));
}

static bool choose_numbers(const ColumnPlan *plan) {
    Conversion *conversion = plan->conversion;
    if (plan->declared && survey_all(plan->sheet, plan->index, is_truth)) {
        conversion->way = STYLE_POINT;
        return true;
    }
    conversion->kind = plan->declared ? conversion->kind : TYPE_REAL;
    if (!choose_way(plan, FAMILY_NUMBER))
        return false;
    NumberForms forms = survey_numbers(plan->sheet, plan->index, conversion->way);
    if (forms.other_money)
        return refuse(plan, forms.other_money, CHOICE_TYPE,
                      _("is in another currency than the amounts above"),
                      _("put the currency in a column of its own"));
    if (forms.money)
        sheet_note(plan->arena, plan->sheet, NULL, _("%s is read as numbers, without its %s"),
                   name_of(plan), forms.currency);
    if (plan->declared)
        return conversion->kind != TYPE_INTEGER || check_integers(plan, &forms);
    conversion->kind = forms.fractional ? TYPE_REAL : TYPE_INTEGER;
    if (conversion->compared || !survey_all(plan->sheet, plan->index, is_serial_date) ||
        !survey_named_as_date(plan->header))
        return true;
    conversion->kind = TYPE_DATE;
    return refuse(
        plan, LIST_FIND(row, plan->sheet->rows, !notation_is_missing(sheet_cell(row, plan->index))),
        CHOICE_TYPE, _("may be a spreadsheet's count of days"), _(SERIAL_ADVICE));
}

static bool choose_undeclared(const ColumnPlan *plan) {
    const SheetRow *code = plan->code;
    Conversion *conversion = plan->conversion;
    const Fit *numbers = &plan->fits[FAMILY_NUMBER];
    if (fit_suits_all(numbers) && !code)
        return choose_numbers(plan);
    if (fit_suits_all(&plan->fits[FAMILY_DATE])) {
        conversion->kind = plan->fits[FAMILY_DATE].timed ? TYPE_DATETIME : TYPE_DATE;
        return choose_way(plan, FAMILY_DATE);
    }
    conversion->kind = survey_all(plan->sheet, plan->index, is_time) ? TYPE_TIME : TYPE_TEXT;
    if (conversion->compared)
        return true;
    bool dates = may_be_dates(plan);
    if (dates || may_be_numbers(plan)) {
        conversion->kind = dates ? TYPE_DATE : TYPE_REAL;
        return refuse_misfit(plan, dates ? FAMILY_DATE : FAMILY_NUMBER);
    }
    if (!code && numbers->misfits.count > 0 && numbers->fitting >= numbers->misfits.count)
        code = numbers->misfits.items[0];
    if (code && *cell_of(plan, code) != '0')
        sheet_note(plan->arena, plan->sheet, code,
                   _("%s is kept as text, since no number reads back as `%s`"), name_of(plan),
                   cell_of(plan, code));
    return true;
}

static bool choose_declared(const ColumnPlan *plan) {
    TypeKind kind = plan->conversion->kind;
    if (type_is_number(kind))
        return choose_numbers(plan);
    if (type_is_calendar(kind))
        return choose_way(plan, FAMILY_DATE) &&
               (kind != TYPE_DATE || !plan->conversion->chosen || check_days(plan));
    const Fit *dates = &plan->fits[FAMILY_DATE];
    if (fit_suits_all(dates) && dates->respelt && !plan->conversion->chosen)
        sheet_note(plan->arena, plan->sheet, NULL,
                   _("%s is declared as text, so its dates stay as written"), name_of(plan));
    plan->conversion->kind = kind == TYPE_TIME ? kind : TYPE_TEXT;
    return true;
}

/*
 * A program that writes a word for NULL leaves no cell empty. The engines' tools write NULL, and R
 * writes NA; where it means the text, as for Namibia, it puts that in quotes, like its header.
 */
static const char *find_null_word(const Sheet *sheet) {
    const char *text = sheet->source->text;
    if (sheet->has_bare_empties)
        return NULL;
    if (*text == '"' && !strstr(text, "\"NA\"") && !strstr(text, "NULL"))
        return "NA";
    return strstr(text, "\"NULL\"") ? NULL : "NULL";
}

/*
 * One cell cannot tell 1,234 or 03/04/2024 from its other reading, but its column mostly can, and
 * else the rest of the file. So all columns are tried first, and only then is each one decided.
 */
bool convert_plan(Arena *arena, Sheet *sheet, Conversion *columns, Error *error) {
    int width = sheet->names.count;
    ColumnPlan *plans = ARENA_ARRAY(arena, ColumnPlan, width);
    unsigned usual[FAMILIES] = {EITHER_WAY, EITHER_WAY};
    const char *null_word = find_null_word(sheet);
    for (int i = 0; i < width; i++) {
        ColumnPlan *plan = &plans[i];
        *plan = (ColumnPlan){arena,
                             sheet,
                             error,
                             i,
                             sheet->names.items[i],
                             &columns[i],
                             .declared = columns[i].kind != TYPE_ANY,
                             .usual = usual};
        columns[i].null_word = null_word;
        convert_respell(arena, sheet, i, &columns[i]);
        for (CellFamily family = 0; family < FAMILIES; family++)
            plan->fits[family] = survey_fit(arena, sheet, i, family);
        plan->code = !plan->declared && fit_suits_all(plan->fits) ? find_code(plan) : NULL;
        for (CellFamily family = 0; family < FAMILIES; family++)
            if (fit_suits_all(&plan->fits[family]) && columns[i].kind != TYPE_TEXT && !plan->code)
                usual[family] &= plan->fits[family].ways;
    }
    bool settled = true;
    for (const ColumnPlan *plan = plans; plan < plans + width; plan++)
        settled &= (plan->declared ? choose_declared : choose_undeclared)(plan);
    return settled;
}

/* Cells */

static Value convert_text(const Sheet *sheet, Conversion conversion, const char *cell) {
    bool absent = !cell || strcmp(cell, "\\N") == 0 || (!*cell && !sheet->has_bare_empties) ||
                  g_strcmp0(cell, conversion.null_word) == 0;
    return absent ? value_null() : value_text(cell);
}

static Value convert_number(Arena *arena, Conversion conversion, const char *cell) {
    WrittenNumber numeral;
    Value number = {0};
    if (!notation_read_numeral(cell, conversion.way, &numeral))
        return value_integer(truth_of(cell));
    return conversion.kind != TYPE_DECIMAL && numeral_to_value(&numeral, &number)
               ? number
               : value_text(arena_strdup(arena, numeral.plain));
}

Value convert_cell(Arena *arena, const Sheet *sheet, Conversion conversion, const char *cell) {
    if (conversion.kind == TYPE_TEXT)
        return convert_text(sheet, conversion, cell);
    if (notation_is_missing(cell))
        return value_null();
    if (type_is_number(conversion.kind))
        return convert_number(arena, conversion, cell);
    Moment moment = {0};
    if (conversion.kind == TYPE_TIME)
        return notation_read_time(cell, &moment.second) ? calendar_format_time(arena, moment)
                                                        : value_text(cell);
    if (!notation_read_date(cell, conversion.way, &moment))
        return value_text(cell);
    if (moment.second <= 0)
        moment.second = conversion.kind == TYPE_DATE ? -1 : 0;
    return calendar_format(arena, moment);
}
