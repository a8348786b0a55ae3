#include "diagnose/dataset/choices.h"

#include "diagnose/dataset/notation.h"

typedef struct {
    const char *name;
    unsigned value;
} ChoiceWord;

static const ChoiceWord ORDERS[] = {
    {"dmy", ORDER_DAY_FIRST}, {"mdy", ORDER_MONTH_FIRST}, {"ymd", ORDER_YEAR_FIRST}, {0}};
static const ChoiceWord STYLES[] = {{".", STYLE_POINT}, {",", STYLE_COMMA}, {0}};
static const ChoiceWord KINDS[] = {{"text", TYPE_TEXT},          {"integer", TYPE_INTEGER},
                                   {"number", TYPE_REAL},        {"date", TYPE_DATE},
                                   {"timestamp", TYPE_DATETIME}, {0}};

static unsigned value_of(const ChoiceWord *word, const char *name) {
    while (word->name && g_strcmp0(word->name, name) != 0)
        word++;
    return word->value;
}

static const char *name_of(const ChoiceWord *word, unsigned value) {
    while (word->name && word->value != value)
        word++;
    return word->name;
}

bool choices_set_separator(SheetChoices *choices, const char *text, Error *error) {
    if (!text)
        return true;
    choices->separator = (char)(g_str_equal(text, "tab") ? '\t' : strlen(text) == 1 ? *text : 0);
    return choices->separator == '\t' ||
           (g_ascii_isprint(choices->separator) && choices->separator != '"') ||
           error_set(error, ERROR_INPUT,
                     "a separator is `tab` or one character of ASCII, but no double quote");
}

bool choices_set_dates(SheetChoices *choices, const char *text, Error *error) {
    choices->dates = value_of(ORDERS, text);
    return !text || choices->dates ||
           error_set(error, ERROR_INPUT, "the order of dates is dmy, mdy or ymd");
}

bool choices_set_decimal(SheetChoices *choices, const char *text, Error *error) {
    choices->decimal = value_of(STYLES, text);
    return !text || choices->decimal ||
           error_set(error, ERROR_INPUT, "the decimal mark is `.` or `,`");
}

bool choices_add_type(Arena *arena, SheetChoices *choices, const char *column, const char *text,
                      Error *error) {
    TypeKind kind = value_of(KINDS, text);
    if (kind)
        LIST_PUSH(arena, &choices->types, (TypeChoice){column, kind});
    return !text || kind ||
           error_set(error, ERROR_INPUT,
                     "a column's type is text, integer, number, date or timestamp");
}

const char *choice_dates_name(unsigned order) {
    return name_of(ORDERS, order);
}

const char *choice_decimal_name(unsigned style) {
    return name_of(STYLES, style);
}

const char *choice_type_name(TypeKind kind) {
    return name_of(KINDS, kind)
               ?: kind == TYPE_BOOLEAN ? "integer"
              : type_is_number(kind)   ? "number"
                                       : "text";
}
