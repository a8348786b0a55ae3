/* Days, weeks, months and years: which one a moment falls in. */
#include "diagnose/rules/rule.h"

#include "base/regex.h"

/* The argument that is a format, and the date; else NULL. */
static Node *format_of(const Node *node, Node **date) {
    bool is_first = node_calls(node, "strftime");
    if ((!is_first && !node_calls(node, "to_char date_format time_format")) || !node->right)
        return NULL;
    *date = is_first ? node->right : node->left;
    Node *format = is_first ? node->left : node->right;
    return node_string(format) ? format : NULL;
}

static bool is_extract(const Node *node) {
    return node->kind == AST_CALL && node->right && node_string(node->left) &&
           (g_str_equal(node->syntax->name.text, "op extract") || node_calls(node, "date_part"));
}

static const char *unit_of_format(const Node *call, const char *format) {
    static const struct {
        const char *unit, *percent, *letters;
    } UNITS[] = {
        {"year", "%[YyXxG]", "(?i)YY"},
        {"month", "^%[mMbc]$", "(?i)^(FM)?(MM|MON|MONTH)$"},
        {"week", "^%[WUuVv]$", "(?i)^[IW]W$"},
        {"quarter", "^$", "^Q$"},
    };
    bool has_percents = !node_calls(call, "to_char");
    /* To MySQL, %W is the day of the week. To SQLite, %M is the minute. */
    if (g_str_equal(format, node_calls(call, "strftime") ? "%M" : "%W"))
        return NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(UNITS); i++)
        if (regex_matches(format, has_percents ? UNITS[i].percent : UNITS[i].letters))
            return UNITS[i].unit;
    return NULL;
}

const char *node_date_part(const Node *node, Node **date) {
    static const char *const UNITS[][2] = {
        {"year", "year years isoyear yearweek year_month"},
        {"quarter", "quarter"},
        {"month", "month months monthname mon"},
        {"week", "week weeks weekofyear"},
        {"day", "day days dayofmonth"},
        {"hour", "hour hours"},
        {"minute", "minute minutes min"},
        {"second", "second seconds sec"},
        {"millisecond", "millisecond milliseconds ms"},
    };
    if (node->kind == AST_CAST)
        return node_date_part(node->left, date);
    const Node *format = format_of(node, date);
    if (format || node->kind != AST_CALL || !node->left || node_is_aggregate(node) ||
        node->syntax->window)
        return format ? unit_of_format(node, node_string(format)) : NULL;
    *date = is_extract(node) ? node->right : node->left;
    const char *word = is_extract(node) ? node_string(node->left) : node->syntax->name.text;
    for (size_t i = 0; i < G_N_ELEMENTS(UNITS); i++)
        if (keyword_in(word, UNITS[i][1]) && (is_extract(node) || !keyword_in(word, "min")))
            return UNITS[i][0];
    return NULL;
}

/* The first call in the same SELECT that takes the unit out of that date, or NULL. */
static Node *find_part(const Select *select, const char *unit, Node *date) {
    LIST_FOREACH (node, select->nodes) {
        Node *its = NULL;
        if ((*node)->kind == AST_CALL && g_strcmp0(node_date_part(*node, &its), unit) == 0 &&
            node_equal(its, date))
            return *node;
    }
    return NULL;
}

/* The year to which the part belongs. A week may belong to the year before or after its day's. */
static const char *write_year(const Review *review, const char *unit, const Node *date) {
    const char *text = text_of(review, date);
    bool is_week = g_str_equal(unit, "week");
    switch (review->dialect->id) {
    case SQLITE:
        return arena_printf(review->arena, "strftime('%%Y', %s)", text);
    case POSTGRES:
        return write_sql(review, is_week ? "EXTRACT(ISOYEAR FROM %s)" : "EXTRACT(YEAR FROM %s)",
                         text);
    case MYSQL:
        return write_sql(review, "YEAR(%s)", text);
    }
    g_assert_not_reached();
}

static bool is_bounded(const Review *review, const Node *date) {
    FieldList fields = node_fields(review->arena, date);
    return LIST_ANY(test, date->select->conditions,
                    (node_is(*test, "< <= > >=") || (*test)->kind == AST_BETWEEN ||
                     (*test)->kind == AST_PATTERN) &&
                        LIST_ANY(side, (*test)->args,
                                 (*side)->field && field_list_has(fields, (*side)->field)));
}

/* The unit, if the node takes one that recurs each year out of a date whose year nothing settles.
 */
static const char *yearless_part(const Review *review, const Node *node, Node **date) {
    const char *unit = node_date_part(node, date);
    return unit && word_in(unit, "month week quarter") && !node_is_constant(*date) &&
                   !node_has_structure(*date, STRUCTURE_INTERVAL) &&
                   !find_part(node->select, "year", *date) && !is_bounded(review, *date)
               ? unit
               : NULL;
}

static void groups_without_year(Review *review, Node *node) {
    const AstWindow *window = node->parent ? node->parent->syntax->window : NULL;
    Node *date = NULL;
    bool groups = window ? LIST_HAS(window->partition, node->syntax)
                         : !node->parent && node->place == IN_GROUP_BY;
    const char *unit = groups ? yearless_part(review, node_meant(node), &date) : NULL;
    if (!unit || LIST_ANY(other, node->select->nodes, node_calls(*other, "date_trunc")))
        return;
    Suspicion *suspicion = suspect(review, WEIGHT_QUESTION, node->span,
                                   "`%s` is the same every year, so different years fall into one "
                                   "group. Should each have its own?",
                                   quote_of(review, node_meant(node)));
    propose(review, suspicion, span_at(node->span.start), "%s, ", write_year(review, unit, date));
}

/* `MONTH(paid) = MONTH(now())`, and the same less 1 */
static void compares_without_year(Review *review, Node *node) {
    if (!node_is(node, "="))
        return;
    Node *date = NULL, *other = NULL;
    Node *right = node_is(node->right, "+ -") && node_is_literal(node->right->right)
                      ? node->right->left
                      : node->right;
    const char *unit = node_date_part(node->left, &date);
    if (!unit || !word_in(unit, "month week quarter") ||
        g_strcmp0(node_date_part(right, &other), unit) != 0)
        return;
    if (right != node->right) {
        Suspicion *suspicion = suspect(review, WEIGHT_QUESTION, node->right->span,
                                       "`%s` does not wrap round at the turn of the year, so it "
                                       "then matches nothing. Should the date be shifted instead?",
                                       quote_of(review, node->right));
        const char *shift = write_sql(review, "%s%s", node->right->syntax->text,
                                      text_of(review, node->right->right));
        EditList edits = {0};
        edits_replace(
            review->arena, &edits, other->span,
            dialect_has(review->dialect, DATES_ARE_TEXT)
                ? write_sql(review, "%s, 'start of month', '%s month'", text_of(review, other),
                            shift)
            : dialect_has(review->dialect, POSTGRES)
                ? write_sql(review, "%s + INTERVAL '%s %s'", text_of(review, other), shift, unit)
                : write_sql(review, "%s + INTERVAL %s %s", text_of(review, other), shift, unit));
        propose(review, suspicion, node->right->span, "%s",
                write_edited(review, right->span, edits));
        return;
    }
    /* With the day too, it is an anniversary. */
    if (!(yearless_part(review, node->left, &date) ?: yearless_part(review, right, &other)) ||
        find_part(node->select, "day", date))
        return;
    Suspicion *suspicion = suspect(
        review, WEIGHT_QUESTION, node->span,
        "This also matches the same time of any other year. Should the years be equal too?");
    propose(review, suspicion, node->span,
            node_is_conjunct(node) ? "%s AND %s = %s" : "(%s AND %s = %s)", text_of(review, node),
            write_year(review, unit, date), write_year(review, unit, other));
}

static void year_beside_week(Review *review, Node *node) {
    Node *date = NULL;
    bool is_year = node_calls(node, "year") ||
                   (is_extract(node) && keyword_in(node_string(node->left), "year"));
    const Node *week = is_year && node_date_part(node, &date) && node_is_first_of_its_kind(node)
                           ? find_part(node->select, "week", date)
                           : NULL;
    if (!week || format_of(week, &(Node *){NULL}))
        return;
    Suspicion *suspicion = suspect(review, WEIGHT_QUESTION,
                                   node->parent && span_contains(node->parent->span, week->span)
                                       ? span_join(node->span, week->span)
                                       : node->span,
                                   "Around New Year a week belongs to another year than some of "
                                   "its days, so `%s` splits it. Should it be the week's own year?",
                                   quote_of(review, node));
    const char *mode = node_calls(week, "weekofyear") ? ", 3"
                       : node_calls(week, "week") && week->right
                           ? write_sql(review, ", %s", text_of(review, week->right))
                           : "";
    const char *both = write_sql(review, "YEARWEEK(%s%s)", text_of(review, date), mode);
    bool has_iso = dialect_has(review->dialect, POSTGRES);
    LIST_FOREACH (other, node->select->nodes) {
        if (!(*other)->alias && node_equal(*other, node))
            propose(review, suspicion, (*other)->span, "%s",
                    has_iso ? write_year(review, "week", date)
                            : write_sql(review, "(%s DIV 100)", both));
        else if (!has_iso && !(*other)->alias && node_equal(*other, (Node *)week))
            propose(review, suspicion, (*other)->span, "(%s MOD 100)", both);
    }
}

static void week_without_mode(Review *review, Node *node) {
    if (!node_calls(node, "week yearweek") || node->args.count != 1 || node_is_constant(node) ||
        !node_is_first_of_its_kind(node))
        return;
    Suspicion *suspicion = suspect(review, WEIGHT_DOUBT, node->span,
                                   "With no mode, weeks start on Sunday and are not numbered as in "
                                   "ISO 8601. Should they start on Monday?");
    LIST_FOREACH (other, node->select->nodes)
        if (node_calls(*other, "week yearweek") && (*other)->args.count == 1)
            propose(review, suspicion, span_at((*other)->left->span.end), ", 3");
    suspicion->remedy = _("Give the mode 3, which is that of ISO 8601.");
}

static void wrong_format_code(Review *review, Node *node) {
    static const struct {
        const char *functions, *pattern, *meant, *id;
    } SLIPS[] = {
        {"to_char", "(?i)(HH(?:12|24)?[:.]?)MM(?=[:.]|SS|$| )", "\\1MI"},
        {"to_char", "(?i)(YY[-/.]?)MI(?=[-/.]?DD)", "\\1MM"},
        {"to_char", "(?i)^(?!.*[AP]\\.?M)(.*HH)(?!12|24)", "\\g<1>24"},
        {"to_char", "(?i)YYYY(?=.*IW)", "IYYY", "SQL-118"},
        {"to_char", "(?i)IYYY(?=.*MM)", "YYYY", "SQL-118"},
        {"date_format time_format", "(%[Hhk]:)%[mM]", "\\1%i"},
        {"date_format", "(%[Yy]-)%[Mi](?=-%d)", "\\1%m"},
        {"date_format time_format", "^(?!.*%p)(.*)%h(?=:)", "\\1%H"},
        {"date_format", "%Y(?=.*%v)", "%x", "SQL-118"},
        {"date_format", "%Y(?=.*%V)", "%X", "SQL-118"},
    };
    Node *date = NULL;
    const Node *format = node_is_first_of_its_kind(node) ? format_of(node, &date) : NULL;
    if (!format || type_is_number(date->type))
        return;
    const char *meant = node_string(format), *id = NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(SLIPS); i++) {
        g_autoptr(GRegex) slip =
            node_calls(node, SLIPS[i].functions) ? g_regex_new(SLIPS[i].pattern, 0, 0, NULL) : NULL;
        if (!slip || !g_regex_match(slip, meant, 0, NULL))
            continue;
        meant =
            arena_take(review->arena, g_regex_replace(slip, meant, -1, 0, SLIPS[i].meant, 0, NULL));
        id = id ?: SLIPS[i].id ?: review->rule->id;
    }
    if (!id)
        return;
    Suspicion *suspicion =
        suspect(review, WEIGHT_QUESTION, format->span,
                "`%s` has a code for another part of a date than it seems. Did you mean `%s`?",
                quote_of(review, format), write_string(review, meant));
    suspicion->id = id;
    LIST_FOREACH (other, node->select->nodes)
        if (!(*other)->alias && node_equal(*other, node))
            propose(review, suspicion, (*other)->right->span, "%s", write_string(review, meant));
}

/* Days and time zones */

static bool is_instant(const Node *node) {
    return node && node->exact && node->exact->kind == TYPE_DATETIME && node->exact->zoned;
}

static bool takes_day_of(const Node *call, const Node *moment) {
    Node *date = NULL;
    if (call->kind == AST_CAST)
        return g_str_equal(call->syntax->type->name, "date");
    if (node_calls(call, "date_trunc"))
        return call->args.count == 2 && node_string(call->left) &&
               keyword_in(node_string(call->left), "day week month quarter year");
    const Node *format = format_of(call, &date);
    if (format)
        return date == moment && regex_matches(node_string(format), "(?i)^(?!.*(HH|TZ|OF)).*DD");
    return node_calls(call, "date") ||
           (is_extract(call) && keyword_in(node_string(call->left), "day dow isodow hour"));
}

static void day_of_instant(Review *review, Node *node) {
    Node *call = node->parent;
    if (!node->field || !is_instant(node) || !call || !takes_day_of(call, node) ||
        !node_is_first_of_its_kind(call))
        return;
    Suspicion *suspicion = suspect(
        review, WEIGHT_DOUBT, call->span,
        "The day and the hour of `%s` depend on the session's time zone. Which zone's do you want?",
        quote_of(review, node));
    const char *text = text_of(review, node);
    const char *here = write_sql(review, "CAST(%s AT TIME ZONE 'UTC' AS date)", text);
    const char *there =
        arena_printf(review->arena, "CAST(%s AT TIME ZONE 'America/Los_Angeles' AS date)", text);
    const char *east =
        arena_printf(review->arena, "CAST(%s AT TIME ZONE 'Asia/Shanghai' AS date)", text);
    suspicion->witness = arena_printf(
        review->arena,
        "SELECT %s, %s AS los_angeles, %s AS utc, %s AS shanghai FROM %s WHERE %s <> %s", text,
        there, here, east, analysis_text(review->analysis, node->field->range->syntax->span), there,
        east);
    suspicion->witness_title = _("One instant, on different days");
    LIST_FOREACH (other, node->select->nodes)
        if ((*other)->field == node->field && (*other)->parent &&
            takes_day_of((*other)->parent, *other))
            propose(review, suspicion, (*other)->span, "(%s AT TIME ZONE 'UTC')", text);
    suspicion->remedy = _("Name the zone with AT TIME ZONE, such as 'UTC' or your users' own.");
}

static bool is_conversion(const Node *node) {
    return node && node->kind == AST_BINARY && g_str_equal(node->syntax->text, "AT TIME ZONE");
}

static void zone_works_backwards(Review *review, Node *node) {
    const char *zone = is_conversion(node) ? node_string(node->right) : NULL;
    if (!zone)
        return;
    if (regex_matches(zone, "(?i)^(UTC|GMT)?[-+]0*[1-9][\\d:]*$")) {
        Suspicion *suspicion = suspect(review, WEIGHT_QUESTION, node->right->span,
                                       "In this notation a plus means west of Greenwich, the "
                                       "opposite of ISO 8601. Is that the side you meant?");
        char *flipped = arena_strdup(review->arena, zone);
        char *sign = strpbrk(flipped, "+-");
        *sign = *sign == '+' ? '-' : '+';
        propose(review, suspicion, node->right->span, "%s", write_string(review, flipped));
        suspicion->remedy =
            _("Turn the sign round, or better, name the zone, as in 'Asia/Shanghai'.");
    } else if (is_conversion(node->left) && is_instant(node->left->left) &&
               !is_conversion(node->parent) && !node_equal(node->left->right, node->right) &&
               node_is_first_of_its_kind(node)) {
        Suspicion *suspicion = suspect(review, WEIGHT_QUESTION, node->span,
                                       "`%s` is an instant already, so the second conversion "
                                       "shifts it the wrong way. Is one enough?",
                                       quote_of(review, node->left->left));
        LIST_FOREACH (other, node->select->nodes)
            if (!(*other)->alias && node_equal(*other, node))
                propose(review, suspicion, (*other)->left->span, "%s",
                        text_of(review, (*other)->left->left));
    } else if (node->left->field && node->left->type == TYPE_DATETIME && node->left->exact &&
               !is_instant(node->left) && !keyword_in(zone, "utc gmt z") &&
               !is_conversion(node->parent) && node_is_first_of_its_kind(node)) {
        Suspicion *suspicion = suspect(review, WEIGHT_QUESTION, node->span,
                                       "`%s` has no zone, so this takes it for the local time "
                                       "there, and does not convert it to that. Does it hold UTC?",
                                       quote_of(review, node->left));
        LIST_FOREACH (other, node->select->nodes)
            if (!(*other)->alias && node_equal(*other, node))
                propose(review, suspicion, span_at((*other)->left->span.end),
                        " AT TIME ZONE 'UTC'");
    }
}

/* `<= '2024-03-05 23:59:59'` */
static void last_second_of_day(Review *review, Node *node) {
    bool is_between = node->kind == AST_BETWEEN && !node->syntax->negated;
    if (!is_between && !node_is(node, "<= <"))
        return;
    const Node *bound = node->args.items[node->args.count - 1];
    const char *text = node_string(bound->kind == AST_CAST ? bound->left : bound);
    const char *rest =
        text ? regex_find(review->arena, text,
                          "^\\d{4}-\\d\\d-\\d\\d[ T]23:59(?::\\d\\d(?:\\.9{1,5})?)?(\\z|[-+ Z].*)")
             : NULL;
    Moment moment = {0};
    if (!rest || !calendar_parse(
                     value_text(arena_strndup(review->arena, text, strlen("2024-03-05"))), &moment))
        return;
    Suspicion *suspicion =
        suspect(review, WEIGHT_QUESTION, bound->span,
                "The day goes on after `%s`, and its last moments are left out. Should they be in?",
                quote_of(review, bound));
    const char *next = calendar_format(review->arena, (Moment){moment.day + 1, -1}).bytes;
    next = write_string(review,
                        *rest ? arena_printf(review->arena, "%s 00:00:00%s", next, rest) : next);
    const char *left = text_of(review, node->left);
    if (is_between)
        propose(review, suspicion, node->span,
                node_is_conjunct(node) ? "%s >= %s AND %s < %s" : "(%s >= %s AND %s < %s)", left,
                text_of(review, node->right), left, next);
    else
        propose(review, suspicion, span_join(node->syntax->keyword, bound->span), "< %s", next);
    suspicion->remedy = _("Compare with the start of the next day, and leave that out.");
}

static const char NO_YEAR[] = N_("A month, a week or a quarter is only a number within its year.");
static const char WEEK_YEAR[] =
    N_("Weeks are numbered in a year of whole weeks, which does not start on 1 January.");

const Rule CALENDAR_RULES[] = {
    {"SQL-098", ANY_DIALECT, .node = groups_without_year, .cause = NO_YEAR},
    {"SQL-098", ANY_DIALECT, .node = compares_without_year, .cause = NO_YEAR},
    {"SQL-118", POSTGRES | MYSQL, .node = year_beside_week, .cause = WEEK_YEAR},
    {"SQL-118", MYSQL, .node = week_without_mode, .cause = WEEK_YEAR, .cues = "iso|monday|周一"},
    {"SQL-116", POSTGRES | MYSQL, .node = wrong_format_code,
     .cause = N_("The codes for minutes and months, for the two clocks, and for the two kinds of "
                 "year look alike.")},
    {"SQL-097", POSTGRES, .node = day_of_instant,
     .cause = N_("A timestamptz is an instant. It has a day only in some time zone, and by default "
                 "that is the session's.")},
    {"SQL-097", POSTGRES, .node = zone_works_backwards,
     .cause =
         N_("AT TIME ZONE turns an instant into a local time, and a local time into an instant.")},
    {"SQL-121", ANY_DIALECT, .node = last_second_of_day,
     .cause = N_(
         "A time has seconds and fractions of them, so no written time is the last of its day.")},
    {0},
};
