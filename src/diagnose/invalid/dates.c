/* Other dialects' ways with dates. SQLite keeps a date as text, and has six functions for it. */
#include "diagnose/invalid/strategies.h"

static const char ISO_TEXT[] =
    N_("The fix assumes that dates are stored as text, year first: 2024-03-05.");
static const char IN_UTC[] = N_("SQLite's present time is in UTC.");

#define PART(code, date) "CAST(strftime('" code "', " date ") AS INTEGER)"
#define DAYS(later, earlier) \
    "CAST(julianday(date(" later ")) - julianday(date(" earlier ")) AS INTEGER)"
#define WHOLE(seconds) "{(strftime('%s', $2) - strftime('%s', $1)) / " seconds "}"

static const Rewrite TRANSLATIONS[] = {
    {SQLITE, "NOW|GETDATE|SYSDATE|SYSDATETIME|GETUTCDATE|UTC_TIMESTAMP|CURRENT_TIMESTAMP ( )",
     "datetime('now')", IN_UTC},
    {SQLITE, "CURDATE|TODAY|CURRENT_DATE ( )", "date('now')", IN_UTC},
    {SQLITE, "CURTIME|CURRENT_TIME ( )", "time('now')", IN_UTC},
    {ANY_DIALECT, "SYSDATE", "CURRENT_TIMESTAMP"},
    {SERVERS, "GETDATE ( )", "CURRENT_TIMESTAMP"},
    {SERVERS, "CURDATE|TODAY ( )", "CURRENT_DATE"},
    {SQLITE, "QUARTER ( $e )", "{(strftime('%m', $1) + 2) / 3}", ISO_TEXT},
    {SQLITE, "EXTRACT ( QUARTER FROM $e )", "{(strftime('%m', $1) + 2) / 3}", ISO_TEXT},
    {SQLITE, "DAYOFWEEK ( $e )", "{strftime('%w', $1) + 1}", ISO_TEXT},
    {SQLITE, "WEEKDAY ( $e )", "{(strftime('%w', $1) + 6) % 7}", ISO_TEXT},
    {SQLITE, "DATEDIFF|DATE_DIFF ( $e , $e )", DAYS("$1", "$2"), ISO_TEXT},
    {SQLITE, "DATEDIFF ( DAY|DD|D , $e , $e )", DAYS("$2", "$1"), ISO_TEXT},
    {SQLITE, "DATEDIFF ( YEAR|YY|YYYY , $e , $e )", "{strftime('%Y', $2) - strftime('%Y', $1)}",
     ISO_TEXT},
    {SQLITE, "DATEDIFF ( MONTH|MM , $e , $e )",
     "{(strftime('%Y', $2) - strftime('%Y', $1)) * 12 + strftime('%m', $2) - strftime('%m', $1)}",
     ISO_TEXT},
    {POSTGRES, "DATEDIFF ( $e , $e )", "{CAST($1 AS date) - CAST($2 AS date)}"},
    {SQLITE, "TIMESTAMPDIFF ( SECOND , $e , $e )", WHOLE("1"), ISO_TEXT},
    {SQLITE, "TIMESTAMPDIFF ( MINUTE , $e , $e )", WHOLE("60"), ISO_TEXT},
    {SQLITE, "TIMESTAMPDIFF ( HOUR , $e , $e )", WHOLE("3600"), ISO_TEXT},
    {SQLITE, "TIMESTAMPDIFF ( DAY , $e , $e )", WHOLE("86400"), ISO_TEXT},
    {SQLITE, "TIMESTAMPDIFF ( YEAR , $e , $e )",
     "{(strftime('%Y%m%d%H%M%S', $2) - strftime('%Y%m%d%H%M%S', $1)) / 10000000000}", ISO_TEXT},
    {SQLITE, "DATE_TRUNC ( 'year' , $e )", "date($1, 'start of year')", ISO_TEXT},
    {SQLITE, "DATE_TRUNC ( 'month' , $e )", "date($1, 'start of month')", ISO_TEXT},
    {SQLITE, "DATE_TRUNC ( 'week' , $e )", "date($1, '-6 days', 'weekday 1')", ISO_TEXT},
    {SQLITE, "DATE_TRUNC ( 'day' , $e )", "date($1)", ISO_TEXT},
    {SQLITE, "LAST_DAY|EOMONTH ( $e )", "date($1, 'start of month', '+1 month', '-1 day')",
     ISO_TEXT},
    {SQLITE, "TO_DATE|STR_TO_DATE ( $e , 'YYYY-MM-DD' )", "date($1)"},
    {SQLITE, "TO_DATE|STR_TO_DATE ( $e , '%Y-%m-%d' )", "date($1)"},
    {SQLITE, "CONVERT ( DATE , $e )", "date($1)", ISO_TEXT},
    {SQLITE, "FROM_UNIXTIME|TO_TIMESTAMP ( $e )", "datetime($1, 'unixepoch')"},
    {SQLITE, "UNIX_TIMESTAMP ( $e )", PART("%s", "$1"), ISO_TEXT},
    {SQLITE, "MONTHNAME|DAYNAME|DATENAME ( $l )", NULL,
     N_("SQLite has no names for months or days. Use a `CASE` on `strftime('%m', ...)` or "
        "`strftime('%w', ...)`.")},
};

static const struct {
    const char *names; /* the first is the standard's */
    const char *code;  /* strftime's */
} PARTS[] = {
    {"YEAR|YY|YYYY", "%Y"}, {"MONTH|MM", "%m"},      {"DAY|DAYOFMONTH|DD", "%d"},
    {"HOUR|HH", "%H"},      {"MINUTE|MI", "%M"},     {"SECOND|SS", "%S"},
    {"DOW", "%w"},          {"DOY|DAYOFYEAR", "%j"}, {"EPOCH", "%s"},
};

/* In each, the first capture is the part and the second the date. */
static const char *const EXTRACTIONS[] = {
    "$:YEAR|MONTH|DAY|DAYOFMONTH|DAYOFYEAR|HOUR|MINUTE|SECOND ( $e )",
    "EXTRACT ( $w FROM $e )",
    "DATEPART|DATE_PART ( $o , $e )",
};

static const char *captured(const Draft *draft, const Match *match, int number) {
    return token_at(draft, match->captures[number].first)->text;
}

static void offer_template(Draft *draft, const Match *match, const char *template,
                           const char *caveat) {
    rewrite_offer(draft, &(Rewrite){.template = template, .advice = caveat}, match,
                  foreign_function(draft, match));
}

static void offer_extraction(Draft *draft, const Match *match) {
    for (size_t i = 0; i < G_N_ELEMENTS(PARTS); i++) {
        const char *names = PARTS[i].names;
        if (!is_one_of(captured(draft, match, 1), names))
            continue;
        /* Beside text, as in `= '2024'`, the part must stay text, and a month needs two digits. */
        const Token *other = token_at(draft, match->whole.end + 1);
        bool as_text = sees(draft, match->whole.end, COMPARISONS) && other->kind == TOKEN_STRING &&
                       strlen(other->text) == (PARTS[i].code[1] == 'Y' ? 4 : 2);
        const char *text = SAY(draft, "strftime('%s', $2)", PARTS[i].code);
        if (dialect_has(draft->dialect, DATES_ARE_TEXT))
            offer_template(draft, match, as_text ? text : SAY(draft, "CAST(%s AS INTEGER)", text),
                           ISO_TEXT);
        else
            offer_template(draft, match,
                           SAY(draft, "EXTRACT(%.*s FROM $2)", (int)strcspn(names, "|"), names),
                           NULL);
    }
}

/* The longer come first. A picture with anything else that is a letter has no translation. */
static const char *const MYSQL_CODES[] = {"%Y", "%Y", "%m", "%m", "%d", "%d",       "%H",
                                          "%H", "%i", "%M", "%s", "%S", "%S",       "%S",
                                          "%j", "%j", "%w", "%w", "%T", "%H:%M:%S", NULL};
static const char *const PICTURE_CODES[] = {"YYYY", "%Y", "yyyy", "%Y", "HH24", "%H", "MM",
                                            "%m",   "mm", "%m",   "DD", "%d",   "dd", "%d",
                                            "MI",   "%M", "SS",   "%S", NULL};

static const char *translate_format(const Draft *draft, const char *format,
                                    const char *const *codes) {
    g_autoptr(GString) out = g_string_new(NULL);
    while (*format) {
        const char *const *code = codes;
        while (*code && strncmp(format, *code, strlen(*code)) != 0)
            code += 2;
        if (!*code && !strchr("-/:., ", *format))
            return NULL;
        g_string_append_len(out, *code ? code[1] : format, *code ? -1 : 1);
        format += *code ? strlen(*code) : 1;
    }
    return SAY(draft, "strftime('%s', $1)", out->str);
}

static void offer_format(Draft *draft, const char *pattern, const char *const *codes) {
    Match match;
    if (!pattern_find(draft, pattern, &match))
        return;
    const char *template = translate_format(draft, captured(draft, &match, 2), codes);
    offer_template(draft, &match, template,
                   template ? ISO_TEXT : N_("Use `strftime`, which has only numeric fields."));
}

/* A date moved by so many units. The numbers are those of the captures; 0 is none. */
static const struct {
    const char *pattern;
    int date;
    int amount; /* a number, or a string that may hold the unit too */
    int unit;
    int sign;
} SHIFTS[] = {
    {"DATE_ADD|ADDDATE ( $e , INTERVAL $o $w )", 1, 2, 3, 1},
    {"DATE_SUB|SUBDATE ( $e , INTERVAL $o $w )", 1, 2, 3, -1},
    {"DATEADD|TIMESTAMPADD ( $w , $o , $e )", 3, 2, 1, 1},
    {"$o + INTERVAL $o $:YEAR|MONTH|WEEK|DAY|HOUR|MINUTE|SECOND", 1, 2, 3, 1},
    {"$o - INTERVAL $o $:YEAR|MONTH|WEEK|DAY|HOUR|MINUTE|SECOND", 1, 2, 3, -1},
    {"$o + INTERVAL $s", 1, 2, 0, 1},
    {"$o - INTERVAL $s", 1, 2, 0, -1},
};

/* Whether a date has a time of day, by its words, its column's type, or the user's rows. */
static bool has_time(const Draft *draft, TokenRange date) {
    const char *text = tokens_text(draft, date.first, date.end);
    const char *name = token_at(draft, date.end - 1)->text;
    if (sees(draft, date.first, "NOW|GETDATE|SYSDATE|CURRENT_TIMESTAMP|DATETIME") ||
        strchr(text, ':'))
        return true;
    LIST_FOREACH (table, draft->catalog->tables) {
        int index = catalog_find_column(draft->catalog, *table, name);
        if (index < 0)
            continue;
        const char *type = (*table)->columns.items[index].syntax.type.name;

        const char *probe =
            SAY(draft, "SELECT 1 FROM (SELECT %s AS d FROM %s LIMIT 100) WHERE d LIKE '%%:%%'",
                draft_name(draft, name), draft_name(draft, (*table)->name));
        if ((type && strstr(type, "time")) || analysis_has_row(draft->analysis, probe))
            return true;
    }
    return false;
}

static void offer_shift(Draft *draft, size_t index, const Match *match) {
    TokenRange range = match->captures[SHIFTS[index].amount];
    char *rest = NULL;
    const char *written = token_at(draft, range.end - 1)->text;
    int64_t amount = g_ascii_strtoll(written, &rest, 10);
    const char *given = SHIFTS[index].unit ? captured(draft, match, SHIFTS[index].unit) : rest;
    g_autofree char *unit = g_strstrip(g_ascii_strdown(given, -1));
    if (g_str_has_suffix(unit, "s"))
        unit[strlen(unit) - 1] = '\0';
    if (rest == written || (SHIFTS[index].unit && *rest) || amount > G_MAXINT ||
        amount < -G_MAXINT || !is_one_of(unit, "year|month|week|day|hour|minute|second"))
        return;
    bool weeks = strcmp(unit, "week") == 0;
    amount *= SHIFTS[index].sign * (sees(draft, range.first, "-") ? -1 : 1) * (weeks ? 7 : 1);
    bool timed = is_one_of(unit, "hour|minute|second") ||
                 has_time(draft, match->captures[SHIFTS[index].date]);
    const char *template =
        SAY(draft, "%s($%d, '%+" G_GINT64_FORMAT " %ss')", timed ? "datetime" : "date",
            SHIFTS[index].date, amount, weeks ? "day" : unit);
    Repair repair = foreign_function(draft, match);
    if (SHIFTS[index].pattern[0] == '$')
        repair.message = _("SQLite has no `INTERVAL`.");
    repair.cost -= SHIFTS[index].unit > 0;
    const char *caveat = is_one_of(unit, "year|month")
                             ? N_("Days that the new month lacks spill into the next, where other "
                                  "engines stop at its last day.")
                             : ISO_TEXT;
    rewrite_offer(draft, &(Rewrite){.template = template, .advice = caveat}, match, repair);
}

void repair_dates(Draft *draft) {
    Match match;
    for (size_t i = 0; i < G_N_ELEMENTS(TRANSLATIONS); i++)
        if (rewrite_find(draft, &TRANSLATIONS[i], &match))
            offer_template(draft, &match, TRANSLATIONS[i].template, TRANSLATIONS[i].advice);
    for (size_t i = 0; i < G_N_ELEMENTS(EXTRACTIONS); i++)
        if (pattern_find(draft, EXTRACTIONS[i], &match))
            offer_extraction(draft, &match);
    if (!dialect_has(draft->dialect, DATES_ARE_TEXT))
        return;
    offer_format(draft, "DATE_FORMAT ( $e , $s )", MYSQL_CODES);
    offer_format(draft, "TO_CHAR ( $e , $s )", PICTURE_CODES);
    for (size_t i = 0; i < G_N_ELEMENTS(SHIFTS); i++)
        if (pattern_find(draft, SHIFTS[i].pattern, &match))
            offer_shift(draft, i, &match);
}
