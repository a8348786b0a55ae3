/* Dates and times, which SQLite keeps as text or numbers and so cannot guard. */
#include "base/words.h"
#include "diagnose/rules/rule.h"

#include <stdlib.h>

static bool is_timestamp(ValueShape shape) {
    return shape == VALUES_TIMESTAMP || shape == VALUES_TIMESTAMP_T;
}

static bool is_iso(ValueShape shape) {
    return shape == VALUES_DATE || is_timestamp(shape);
}

static bool is_local(ValueShape shape) {
    return shape >= VALUES_YEAR_FIRST && shape <= VALUES_MONTH_FIRST;
}

static bool is_unix(ValueShape shape) {
    return shape >= VALUES_SECONDS;
}

/* Of a column, a text, or what a date function gives. */
static ValueShape shape_of(Review *review, Node *node) {
    node = node_meant(node);
    if (node_string(node))
        return text_shape(node_string(node));
    if (node_calls(node, "min max") && node->args.count == 1)
        return shape_of(review, node->left);
    if (node_calls(node, "date current_date datetime current_timestamp"))
        return node_calls(node, "date current_date") ? VALUES_DATE : VALUES_TIMESTAMP;
    return node_profile(review, node).shape;
}

/* The ISO form of three numbers with the year first or last, or NULL if they are no date. */
static const char *iso_date(const Review *review, const char *text) {
    bool slashes = strchr(text, '/') != NULL;
    long parts[3] = {0};
    int digits[3] = {0};
    for (int i = 0; i < 3; i++) {
        digits[i] = (int)strspn(text, "0123456789");
        parts[i] = digits[i] <= 4 ? strtol(text, NULL, 10) : 0;
        text += digits[i];
        if (digits[i] == 0 || (i < 2 && !(*text && strchr("-/.", *text++))))
            return NULL;
    }
    bool year_first = digits[0] == 4;
    bool day_first = !year_first && (parts[0] > 12 || (!slashes && parts[1] <= 12));
    long month = parts[year_first || day_first ? 1 : 0];
    long day = parts[year_first ? 2 : day_first ? 0 : 1];
    if (year_first == (digits[2] == 4) || month < 1 || month > 12 || day < 1 || day > 31 ||
        (*text && *text != ' '))
        return NULL;
    return arena_printf(review->arena, "%04ld-%02ld-%02ld%s", parts[year_first ? 0 : 2], month, day,
                        text);
}

const char *node_bare_date(const Review *review, const Node *node) {
    return node_is(node, "- /") && node_is(node->left, "- /")
               ? iso_date(review, text_of(review, node))
               : NULL;
}

static void unquoted_date(Review *review, Node *node) {
    if (!node_tests_value(node) && !node_calls(node, "date datetime julianday strftime"))
        return;
    Suspicion *suspicion = NULL;
    LIST_FOREACH (value, node->args) {
        const char *date = node_bare_date(review, *value);
        if (!date ||
            (node_tests_value(node) && type_is_number(node->left->type) && node->left != *value))
            continue;
        if (!suspicion)
            suspicion = suspect(review, WEIGHT_FAULT, (*value)->span,
                                "Without quotes, `%s` is arithmetic, not a date.",
                                quote_of(review, *value));
        propose(review, suspicion, (*value)->span, "%s", write_string(review, date));
        suspicion->remedy = arena_printf(review->arena, _("Write dates as text, like '%s'."), date);
        suspicion->evident = true;
    }
}

static void literal_format(Review *review, Node *node) {
    bool parses = node_calls(node, "date datetime julianday");
    if (!node_tests_value(node) && !parses)
        return;
    Suspicion *suspicion = NULL;
    LIST_FOREACH (value, node->args) {
        const char *text = node_string(*value);
        const char *date = text ? iso_date(review, text) : NULL;
        if (!date || strcmp(date, text) == 0 || (!parses && !is_iso(shape_of(review, node->left))))
            continue;
        if (!suspicion)
            suspicion =
                suspect(review, WEIGHT_QUESTION, (*value)->span,
                        parses ? N_("`%s` is not written as SQLite reads dates, which is like "
                                    "'%s'. Is that the date you meant?")
                               : N_("`%s` is not written as this column has its dates, which "
                                    "is like '%s'. Is that the date you meant?"),
                        quote_of(review, *value), date);
        propose(review, suspicion, (*value)->span, "%s", write_string(review, date));
        suspicion->remedy = _("Write dates as YYYY-MM-DD.");
    }
}

/* The call for which this is the moment in question, or NULL. */
static Node *date_call_on(const Node *node) {
    Node *call = node->parent;
    if (!call)
        return NULL;
    if (node_calls(call, "strftime"))
        return call->right == node ? call : NULL;
    return node_calls(call, "date datetime time julianday unixepoch") && call->left == node ? call
                                                                                            : NULL;
}

static const char *write_as_iso(const Review *review, const Node *node, ValueShape shape) {
    const char *text = text_of(review, node);
    if (shape == VALUES_YEAR_FIRST)
        return write_sql(review, "REPLACE(%s, '/', '-')", text);
    int month = shape == VALUES_MONTH_FIRST ? 1 : 4;
    return write_sql(review,
                     "SUBSTR(%s, 7, 4) || '-' || SUBSTR(%s, %d, 2) || '-' || SUBSTR(%s, %d, 2)",
                     text, text, month, text, 5 - month);
}

static void stored_format(Review *review, Node *node) {
    const Node *column = node_meant(node);
    Node *parent = node->parent;
    bool sorts = parent ? node_calls(parent, "min max") : node->place == IN_ORDER_BY;
    bool tests = parent && node_tests_value(parent) && parent->left == node && parent->right;
    if (!column->field || (!sorts && !tests && !date_call_on(node)))
        return;
    Profile profile = node_profile(review, node);
    if (!is_local(profile.shape))
        return;
    Suspicion *suspicion = suspect(review, WEIGHT_DOUBT, parent ? parent->span : node->span,
                                   "`%s` holds dates like '%s', which SQLite neither reads nor "
                                   "sorts as dates. Should they be converted?",
                                   quote_of(review, column), profile.example);
    propose(review, suspicion, node->span, "%s", write_as_iso(review, column, profile.shape));
    for (int i = 1; tests && i < parent->args.count; i++) {
        const Node *value = parent->args.items[i];
        if (node_string(value) && is_local(text_shape(node_string(value))))
            propose(review, suspicion, value->span, "%s",
                    write_as_iso(review, value, profile.shape));
    }
    suspicion->remedy = _("Turn the text into YYYY-MM-DD first.");
    suspicion->about_order = node->place == IN_ORDER_BY;
    suspicion->bonus = 20;
}

static void separator_differs(Review *review, Node *node) {
    if (!node_tests_value(node) || !node->right || node_string(node->left))
        return;
    ValueShape left = shape_of(review, node->left);
    ValueShape right = is_timestamp(left) ? shape_of(review, node->right) : VALUES_OTHER;
    if (!is_timestamp(right) || left == right)
        return;
    Suspicion *suspicion =
        suspect(review, WEIGHT_QUESTION, node->span,
                "One side has a T between the date and the time, and the other a "
                "space, so they differ as text. Should they be compared as times?");
    LIST_FOREACH (side, node->args)
        if (shape_of(review, *side) == VALUES_TIMESTAMP_T)
            propose(review, suspicion, (*side)->span, "DATETIME(%s)", text_of(review, *side));
    suspicion->remedy = _("Put both through `datetime`.");
}

/* '2024-03-05' sorts before '2024-03-05 00:00:00'. */
static void midnight_against_date(Review *review, Node *node) {
    const char *text = node_tests_value(node->parent) ? node_string(node) : NULL;
    if (!text || !is_timestamp(text_shape(text)) || !g_str_has_suffix(text, "00:00:00") ||
        shape_of(review, node->parent->left) != VALUES_DATE)
        return;
    Suspicion *suspicion = suspect(
        review, WEIGHT_QUESTION, node->span,
        "`%s` has no time of day, so on that very day it is less than `%s`. Should it be equal?",
        quote_of(review, node->parent->left), quote_of(review, node));
    propose(review, suspicion, node->span, "'%.*s'", (int)strlen("2024-03-05"), text);
}

static void date_arithmetic(Review *review, Node *node) {
    if (!node_is(node, "+ -") || !node->right || !is_iso(shape_of(review, node->left)))
        return;
    const char *left = text_of(review, node->left);
    const char *right = text_of(review, node->right);

    bool subtracts = node_is(node, "-") && is_iso(shape_of(review, node->right));
    bool shifts = node->right->kind == AST_NUMBER && strcmp(right, "0") != 0;
    if (!subtracts && !shifts)
        return;
    Suspicion *suspicion =
        suspect(review, WEIGHT_QUESTION, node->span,
                "Arithmetic takes only the year of `%s`. Did you mean to count days?",
                quote_of(review, node->left));
    if (subtracts)
        propose(review, suspicion, node->span,
                node_is(node->parent, "* / % - + ||") ? "(JULIANDAY(%s) - JULIANDAY(%s))"
                                                      : "JULIANDAY(%s) - JULIANDAY(%s)",
                left, right);
    else
        propose(review, suspicion, node->span, "DATE(%s, '%s%s days')", left, node->syntax->text,
                right);
    suspicion->bonus = 10;
}

static void cast_to_date(Review *review, Node *node) {
    const char *type = node->kind == AST_CAST ? node->syntax->type->name : "";
    if (!word_in(type, "date datetime timestamp time") || type_is_number(node->left->type))
        return;
    Suspicion *suspicion =
        suspect(review, WEIGHT_FAULT, node->span,
                "This CAST makes a number of the digits at the start, so 2024 of '2024-03-05'.");
    propose(review, suspicion, node->span, "%s(%s)",
            strcmp(type, "timestamp") == 0 ? "datetime" : type, text_of(review, node->left));
    suspicion->evident = true;
}

static void strftime_format(Review *review, Node *node) {
    static const char *const CORRECTIONS[][2] = {
        {"YYYY", "%Y"},     {"yyyy", "%Y"},       {"MM", "%m"},       {"DD", "%d"},
        {"dd", "%d"},       {"%y-", "%Y-"},       {"%Y-%M", "%Y-%m"}, {"-%D", "-%d"},
        {"%H:%m", "%H:%M"}, {":%M:%s", ":%M:%S"}, {":%i", ":%M"},
    };
    if (!node_calls(node, "strftime") || !node->right)
        return;
    const char *format = node_string(node->left);
    if (!format && node_string(node->right) && strchr(node_string(node->right), '%')) {
        Suspicion *suspicion =
            suspect(review, WEIGHT_FAULT, node->span, "`strftime` takes the format first.");
        propose(review, suspicion, span_join(node->left->span, node->right->span), "%s, %s",
                text_of(review, node->right), text_of(review, node->left));
    }
    g_autoptr(GString) fixed = g_string_new(format);
    for (size_t i = 0; i < G_N_ELEMENTS(CORRECTIONS); i++)
        g_string_replace(fixed, CORRECTIONS[i][0], CORRECTIONS[i][1], 0);
    if (format && strcmp(format, "%y") == 0)
        g_string_assign(fixed, "%Y");
    if (!format || strcmp(fixed->str, format) == 0)
        return;
    Suspicion *suspicion =
        suspect(review, WEIGHT_QUESTION, node->left->span,
                "`%s` is not how SQLite spells these parts of a date. Did you mean '%s'?",
                quote_of(review, node->left), fixed->str);
    propose(review, suspicion, node->left->span, "%s", write_string(review, fixed->str));
}

/* `strftime('%m', day) = '3'` */
static void unpadded_part(Review *review, Node *node) {
    const Node *call = node_tests_value(node->parent) ? node_meant(node->parent->left) : NULL;
    const char *text = node_string(node);
    if (!call || !text || strlen(text) != 1 || !g_ascii_isdigit(text[0]) ||
        !node_calls(call, "strftime") || !node_string(call->left) ||
        !word_in(node_string(call->left), "%m %d %H %M %S %W"))
        return;
    Suspicion *suspicion = suspect(review, WEIGHT_FAULT, node->parent->span,
                                   "`%s` always has two digits, so it is never `%s`.",
                                   quote_of(review, call), quote_of(review, node));
    LIST_FOREACH (value, node->parent->args)
        if (node_string(*value) && strlen(node_string(*value)) == 1)
            propose(review, suspicion, (*value)->span, "'0%s'", node_string(*value));
    suspicion->evident = true;
}

static void date_as_upper_bound(Review *review, Node *node) {
    bool fits = node_is(node, "= <> <= >") || node->kind == AST_BETWEEN ||
                (node->kind == AST_IN_LIST && node->right);
    bool swapped = node_is(node, "= <> >= <") && !node->left->field && node->right->field;
    if (!fits && !swapped)
        return;
    Node *moment = swapped ? node->right : node->left;
    Node *day = swapped ? node->left : node->args.items[node->args.count - 1];
    /* `> CURRENT_DATE - 7` is loose on purpose. */
    bool is_day = shape_of(review, day) == VALUES_DATE ||
                  (node_is_constant(day) && !node_is(node, "> <") &&
                   (day->type == TYPE_DATE || node_calls(day, "curdate last_day")));
    if (!is_day || !is_timestamp(shape_of(review, moment)))
        return;
    Suspicion *suspicion =
        suspect(review, node_is(node, "> <") ? WEIGHT_DOUBT : WEIGHT_QUESTION,
                node->kind == AST_BETWEEN ? day->span : node->span,
                "`%s` has a time of day, so during the day `%s` it is already greater. "
                "Should whole days be compared?",
                quote_of(review, moment), quote_of(review, day));
    propose(review, suspicion, moment->span,
            dialect_has(review->dialect, HAS_DATE_FUNCTION) ? "DATE(%s)" : "CAST(%s AS DATE)",
            text_of(review, moment));
}

static const char *write_as_seconds(const Review *review, const Node *node, ValueShape shape) {
    const char *divisor = shape == VALUES_MILLISECONDS   ? " / 1000"
                          : shape == VALUES_MICROSECONDS ? " / 1000000"
                                                         : "";
    return write_sql(review, "%s%s", text_of(review, node), divisor);
}

static const Node *unix_modifier(const Node *call) {
    LIST_FOREACH (arg, call->args)
        if (node_string(*arg) && word_in(node_string(*arg), "unixepoch auto UNIXEPOCH"))
            return *arg;
    return NULL;
}

static void unix_time_misread(Review *review, Node *node) {
    const Node *call = date_call_on(node);
    if (!call)
        return;
    const Node *modifier = unix_modifier(call);
    bool scaled = node_is(node, "/") && is_unix(shape_of(review, node->left));
    ValueShape shape = scaled ? VALUES_SECONDS : shape_of(review, node);
    bool guessed = shape == VALUES_UNKNOWN && node->field && node->type == TYPE_INTEGER;
    bool in_place =
        modifier && token_before(review, modifier->span.start)[-1].span.end == node->span.end;
    Suspicion *suspicion = NULL;
    if (modifier && is_iso(shape) && strcmp(node_string(modifier), "auto") != 0) {
        suspicion =
            suspect(review, WEIGHT_QUESTION, call->span,
                    "`%s` is already a date in text, so 'unixepoch' makes this NULL. Should it go?",
                    quote_of(review, node));
        propose(review, suspicion, with_keywords(review, modifier->span, 1), "%s", "");
    } else if ((is_unix(shape) || guessed) && (!in_place || shape > VALUES_SECONDS)) {
        suspicion = suspect(
            review, WEIGHT_QUESTION, call->span,
            shape > VALUES_SECONDS
                ? N_("`%s` is far too large for seconds since 1970. Is it in smaller units?")
                : N_("SQLite reads the number `%s` as a Julian day. Is it Unix time?"),
            quote_of(review, node));
        propose(review, suspicion, node->span, in_place ? "%s" : "%s, 'unixepoch'",
                write_as_seconds(review, node, shape));
        if (modifier && !in_place)
            propose(review, suspicion, with_keywords(review, modifier->span, 1), "%s", "");
    }
    if (suspicion)
        suspicion->evident = guessed;
}

static void unix_time_against_text(Review *review, Node *node) {
    if (!node_tests_value(node) || !node->right || !node->left->field)
        return;
    ValueShape text = shape_of(review, node->right);
    ValueShape shape = is_iso(text) ? shape_of(review, node->left) : VALUES_OTHER;
    if (!is_unix(shape) && !(shape == VALUES_UNKNOWN && node->left->type == TYPE_INTEGER))
        return;
    Suspicion *suspicion =
        suspect(review, WEIGHT_QUESTION, node->span,
                "`%s` is a number, which is less than any date in text. Is it Unix time?",
                quote_of(review, node->left));
    propose(review, suspicion, node->left->span,
            text == VALUES_DATE ? "DATE(%s, 'unixepoch')" : "DATETIME(%s, 'unixepoch')",
            write_as_seconds(review, node->left, shape));
}

static const char NO_DATE_TYPE[] = N_(
    "SQLite has no date type. A date is text, and behaves as a date only in the form YYYY-MM-DD.");
static const char FORMATS[] =
    N_("`strftime(format, date)` gives text, from codes such as %Y, %m and %d.");
static const char UNIX_TIME[] = N_("The date functions read a number as seconds since 1970 only if "
                                   "'unixepoch' comes right after it.");

const Rule DATE_RULES[] = {
    {"SQL-051", SQLITE | MYSQL, .node = unquoted_date,
     .cause = N_("2024-03-05 is 2024 minus 3 minus 5.")},
    {"SQL-051", SQLITE, .node = literal_format, .cause = NO_DATE_TYPE},
    {"SQL-051", SQLITE, .node = stored_format, .cause = NO_DATE_TYPE},
    {"SQL-051", SQLITE, .node = separator_differs, .cause = NO_DATE_TYPE},
    {"SQL-051", SQLITE, .node = midnight_against_date, .cause = NO_DATE_TYPE},
    {"SQL-051", SQLITE, .node = date_arithmetic,
     .cause = N_("`+` and `-` work on numbers, and know nothing of the calendar."),
     .cues = "day|days|天"},
    {"SQL-051", SQLITE, .node = cast_to_date,
     .cause =
         N_("SQLite has no date type, and casts to a number for any type that it does not know.")},
    {"SQL-051", SQLITE, .node = strftime_format, .cause = FORMATS},
    {"SQL-051", SQLITE, .node = unpadded_part, .cause = FORMATS},
    {"SQL-050", ANY_DIALECT, .node = date_as_upper_bound,
     .cause = N_("A date with no time stands for the very start of its day.")},
    {"SQL-063", SQLITE, .node = unix_time_misread, .cause = UNIX_TIME},
    {"SQL-063", SQLITE, .node = unix_time_against_text, .cause = UNIX_TIME},
    {0},
};
