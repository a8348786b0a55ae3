#include "diagnose/dataset/survey.h"

#include <float.h>
#include <math.h>

/* These give the ways that suit a cell. */

static unsigned fit_number(Fit *fit, const SheetRow *row, const char *cell) {
    unsigned ways = notation_number_styles(cell);
    if (ways == EITHER_WAY && !fit->ambiguous && strpbrk(cell, ".,"))
        fit->ambiguous = row;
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
    fit->timed |= strchr(cell, ':') || strstr(cell, "分");
    fit->respelt |= ways && !calendar_parse(value_text(cell), &day_first);
    return ways ? ways : notation_is_instant(cell) ? EITHER_WAY : 0;
}

Fit survey_fit(Arena *arena, const Sheet *sheet, int column, CellFamily family) {
    enum { MOST_MISFITS = 50 }; /* after which the column is plainly of another kind */
    Fit fit = {EITHER_WAY};
    for (int i = 0; i < sheet->rows.count && fit.misfits.count <= MOST_MISFITS; i++) {
        const SheetRow *row = &sheet->rows.items[i];
        const char *cell = sheet_cell(row, column);
        if (notation_is_missing(cell))
            continue;
        unsigned ways =
            fit.ways & (family == FAMILY_NUMBER ? fit_number : fit_date)(&fit, row, cell);
        if (ways && ways != fit.ways)
            fit.telling = row;
        fit.ways = ways ? ways : fit.ways;
        fit.fitting += ways != 0;
        if (!ways)
            LIST_PUSH(arena, &fit.misfits, row);
    }
    return fit;
}

/* Numbers or codes */

static bool is_code(const char *cell, const WrittenNumber *numeral) {
    const char *digits = numeral->plain + (*numeral->plain == '-');
    return (*digits == '0' && numeral->whole_digits > 1) ||
           (numeral->grouped && g_hostname_is_ip_address(cell));
}

/* A program that writes doubles ends a whole one with .0, and so do we. */
static bool fills_places(const WrittenNumber *numeral) {
    return numeral->places > 1 && !numeral->has_exponent && g_str_has_suffix(numeral->plain, "0");
}

static bool is_styled(const WrittenNumber *numeral) {
    const char *significant = numeral->plain + strspn(numeral->plain, "-0.");
    return numeral->plus || numeral->bookkeeping || numeral->has_exponent ||
           (numeral->fractional && strlen(significant) > DBL_DECIMAL_DIG + 1);
}

static bool is_quantity(const char *cell, const WrittenNumber *numeral, unsigned style) {
    bool is_signed = numeral->plus || numeral->bookkeeping;
    return *numeral->currency || (*numeral->plain == '-' && !numeral->bookkeeping) ||
           (numeral->places > 0 &&
            (is_signed || numeral->grouped || numeral->has_exponent || style == STYLE_COMMA)) ||
           (numeral->has_exponent && strpbrk(cell + 1, "+-"));
}

static void note_currency(NumberForms *forms, const SheetRow *row, const WrittenNumber *numeral) {
    if (!forms->money) {
        forms->money = row;
        g_strlcpy(forms->currency, numeral->currency, sizeof forms->currency);
    } else if (!forms->other_money && strcmp(forms->currency, numeral->currency) != 0) {
        forms->other_money = row;
    }
}

NumberForms survey_numbers(const Sheet *sheet, int column, unsigned style) {
    NumberForms forms = {.even = true};
    int places = 0;
    bool any_unmarked = false;
    bool any_bookkeeping = false;
    const SheetRow *long_integer = NULL; /* which a double would round */
    LIST_FOREACH (row, sheet->rows) {
        const char *cell = sheet_cell(row, column);
        WrittenNumber numeral;
        if (!cell || !notation_read_numeral(cell, style, &numeral))
            continue;
        forms.fractional |= numeral.fractional;
        forms.quantity |= is_quantity(cell, &numeral, style);
        any_bookkeeping |= numeral.bookkeeping;
        any_unmarked |= !numeral.bookkeeping;
        if (!forms.code && is_code(cell, &numeral))
            forms.code = row;
        if (!forms.grouped && numeral.grouped && strchr(cell, ' '))
            forms.grouped = row;
        if (!forms.huge && (numeral.whole_digits > DBL_DIG || numeral.has_exponent) &&
            !numeral_to_value(&numeral, &(Value){0}))
            forms.huge = row;
        if (!forms.fraction && numeral.fractional &&
            fmod(g_ascii_strtod(numeral.plain, NULL), 1) != 0)
            forms.fraction = row;
        if (!long_integer && numeral.whole_digits > DBL_DIG)
            long_integer = row;
        if (!forms.styled && (is_styled(&numeral) || fills_places(&numeral)))
            forms.styled = row;
        places = places ?: numeral.places;
        forms.even &= !is_styled(&numeral) && (numeral.places == 0 || numeral.places == places);
        if (*numeral.currency)
            note_currency(&forms, row, &numeral);
    }
    forms.quantity |= any_bookkeeping && any_unmarked;
    forms.code = forms.code ?: forms.huge ?: forms.fractional ? long_integer : NULL;
    return forms;
}

bool survey_all(const Sheet *sheet, int column, bool (*test)(const char *cell)) {
    bool any = false;
    LIST_FOREACH (row, sheet->rows) {
        const char *cell = sheet_cell(row, column);
        if (notation_is_missing(cell))
            continue;
        if (!test(cell))
            return false;
        any = true;
    }
    return any;
}

/* Names */

/* `words` are alternatives of a regular expression; those of `unspaced` need no boundary. */
static bool has_word(const char *name, const char *words, const char *unspaced) {
    g_autofree char *pattern =
        g_strdup_printf("((?<![A-Za-z])|(?<=[a-z])(?=[A-Z]))(?i:%s)(?![a-z])|%s", words, unspaced);
    return g_regex_match_simple(pattern, name, 0, 0);
}

bool survey_named_as_quantity(const char *name) {
    return has_word(name,
                    "prices?|amounts?|costs?|total|sum|salary|wage|fee|tax|balance|revenue|sales|"
                    "profit|income|discount|rate|ratio|score|points|qty|quantity|count|age|weight|"
                    "height|length|width|distance|hours|temp|temperature|change|delta|avg|average|"
                    "lat|latitude|lon|lng|longitude|preis|betrag|prix|precio",
                    "价|额|数量|分数|成绩|工资") &&
           !survey_named_as_code(name) && !has_word(name, "id|type|group|range|class", "名");
}

bool survey_named_as_code(const char *name) {
    return has_word(name,
                    "version|ver|release|section|chapter|clause|code|sku|isbn|zip|postcode|phone|"
                    "telephone|tel|mobile|fax|name|title|label",
                    "版本|编码|代码|电话|手机");
}

bool survey_named_as_date(const char *name) {
    return has_word(name, "date|day|datum|fecha|dob|birthday|(?<=[_ ])(at|on)$", "日期|日付") &&
           !has_word(name, "per|id|key", "每");
}
