#include "sql/function/grid.h"

/* Every list here is of spellings, separated by bars. */

static const char *const POOLS[] = {
    [POOL_COUNTS] = "0|1|2|3|4|5|7|12|-1|-2|-3|-7|31|64|NULL|true|false",
    [POOL_EXACTS] =
        "0|1|-1|3|7|10|15|100|-250|1000|9999|10000|46341|2147483647|-2147483648|"
        "9007199254740993|9223372036854775807|20240229|0.0|0.5|-0.5|1.5|2.50|-2.5|0.125|"
        "1.005|2.675|0.1|3.0|100.00|0.0004|12345.678|0.333333333|99999.99999|NULL",
    [POOL_REALS] = "0e0|1e0|-1e0|2e0|8e0|0.5e0|1.5e0|2.5e0|-3.5e0|0.1e0|0.2e0|0.125e0|1.005e0|"
                   "-0.3e0|1e3|1e-5|1e15|123456.789e0|2460374.5e0|1e300|1e-300",
    [POOL_TEXTS] =
        "''|' '|'a'|'A'|'b'|','|'ab'|'aa'|'abc'|'aBc dE'|'a,b,,c'|'aaabaa'|'  a b  '|"
        "'é'|'añb€'|'it''s'|'a\\b'|'0'|'2'|'-3'|' 12 '|'1.5'|'3.0'|'1e2'|'.5'|'7.'|'12ab'|"
        "'1.5x'|'1e'|'+4'|'0x1F'|'t'|'off'|\"\"|\"a\"|\"abc\"|\"a \"|\"2\"|\"-2.5\"|x'ab'|x'12'|"
        "NULL",
    [POOL_DATES] =
        "2024-02-29|2023-01-31|2023-12-31|2024-12-30|2021-01-03|2017-01-01|2000-01-01|"
        "1900-03-01|1969-12-31|1000-01-01|9999-12-31|2024-03-05T14:30:07|"
        "2024-01-31T00:00:00|2023-02-28T12:00:00|1969-12-31T23:59:59|14:30:07|00:00:00|"
        "'2024-03-05'|'2022-11-12 01:02:03'|'2024-3-5'|'2024/03/05'|'20240305'|"
        "'2024-03-05 14:30'|'2024-03-05T14:30:00'|'2023-02-30'|\"2020-08-21\"|'abc'|NULL",
};

static const char SUBJECTS[] =
    "''|'a'|'A'|'ab'|'abc'|'aXbXc'|'a%'|'a_'|'a\\'|'a '|'é'|'É'|'-'|']'|12";
static const char LIKES[] =
    "''|'%'|'_'|'a'|'a%'|'%c'|'%B%'|'a_c'|'%x_%c'|'a\\%'|'a\\_'|'a!%'|'a!!'|"
    "'a\\\\'|'a\\'|'!a'|'%_'|'__%'|'e'|'é'|'1_'|NULL";
static const char GLOBS[] = "''|'*'|'?'|'a*'|'*c'|'a?c'|'[a-c]*'|'[^a]*'|'[]]'|'[a-]'|'[-a]'|'[a'|"
                            "'*[b-c]'|'[A-Z]'|'[^]]'|'[0-9][0-9]'|'*X*X*'|'[é]'";
static const char ESCAPES[] = "'!'|'\\'|'a'|''|'ab'|'%'";
static const char UNITS[] = "'second'|'minute'|'hour'|'day'|'week'|'month'|'quarter'|'year'";
static const char FIELDS[] = "'second'|'minute'|'hour'|'day'|'week'|'month'|'quarter'|'year'|'dow'|"
                             "'isodow'|'doy'|'isoyear'|'decade'|'century'|'epoch'|'year_month'";
static const char MODIFIERS[] =
    "'+1 day'|'-30 days'|'1 month'|'-13 months'|'+1 YEAR'|'-4 years'|'+36 hours'|'+1.5 days'|"
    "'-90 minutes'|'+1 second'|'start of month'|'start of year'|'start of day'|'start of week'|"
    "'weekday 0'|'weekday 4'|'+1 week'|'+1day'|'+1  day'|'+1 day '|'1'|'unixepoch'|'abc'|''|NULL";
static const char PERCENT_FORMATS[] =
    "'%Y'|'%Y-%m-%d'|'%H:%M:%S'|'%j %w %W'|'%s'|'%f'|'%J'|'%y'|'100%%'|'%'|'%F'|'a'|''|"
    "'%c/%e %D'|'%b %a'|'%U %v %x'|'%k %h %I %l %i %p'|'%T %r'";
static const char TEMPLATES[] =
    "'YYYY-MM-DD'|'yyyymmdd'|'YY/Q'|'IYYY-IW-ID'|'Month DD, YYYY'|'FMMonth FMDD'|'MON mon Mon'|"
    "'Day.'|'FMday DY Dy'|'DDD D'|'HH24:MI:SS'|'HH12 hh AM "
    "pm'|'YYY'|'SSSS'|'DDth'|'MOnth'|'IDDD'|''";

typedef struct {
    const char *functions;
    const char *arguments[4]; /* NULL for any value; "" for a date, and "#" for a count */
} Hint;

static const Hint HINTS[] = {
    {"op like|op ilike", {SUBJECTS, LIKES, ESCAPES}},
    {"like", {LIKES, SUBJECTS, ESCAPES}},
    {"op glob", {SUBJECTS, GLOBS}},
    {"glob", {GLOBS, SUBJECTS}},
    {"op trim", {"'leading'|'trailing'|'both'"}},
    {"op interval", {"", "#", UNITS}},
    {"op extract|date_part|date_trunc", {FIELDS, ""}},
    {"timestampdiff", {UNITS, "", ""}},
    {"op days between|datediff", {"", ""}},
    {"date|time|datetime|julianday|unixepoch", {NULL, MODIFIERS, MODIFIERS}},
    {"strftime", {PERCENT_FORMATS, "", MODIFIERS}},
    {"date_format", {"", PERCENT_FORMATS}},
    {"to_char", {"", TEMPLATES}},
    {"str_to_date", {"", "'%Y-%m-%d'"}},
    {"to_date", {"", "'YYYY-MM-DD'"}},
    {"week|yearweek", {"", "0|1|2|3|4|5|6|7"}},
    {"make_date", {"2023|2024|0", "#", "1|28|29|31"}},
    {"from_days", {"365243|719528|739315|0"}},
    {"likelihood", {NULL, "0.5|1.0|2.0"}},
    {"round|trunc|truncate|left|right|repeat|lpad|rpad|<<|>>", {NULL, "#"}},
    {"substr|substring|mid", {NULL, "#", "#"}},
    {"split_part|substring_index|locate",
     {"'a'|'a,b,,c'|'aaabaa'|''", "','|'a'|'aa'|'bAa'|''", "#"}},
};

static const char *pick(Grid *grid, const char *list) {
    g_auto(GStrv) items = g_strsplit(list, "|", -1);
    return arena_strdup(grid->arena, items[random_below(&grid->random, (int)g_strv_length(items))]);
}

static bool is_listed(const char *list, const char *name) {
    g_auto(GStrv) items = g_strsplit(list, "|", -1);
    return g_strv_contains((const char *const *)items, name);
}

Term grid_term(Grid *grid, Pool pool) {
    return term_read(grid->arena, grid->dialect, pick(grid, POOLS[pool]));
}

Term grid_argument(Grid *grid, const char *function, int index) {
    for (size_t i = 0; i < G_N_ELEMENTS(HINTS); i++) {
        const char *list = HINTS[i].arguments[index];
        if (!list || !is_listed(HINTS[i].functions, function))
            continue;
        if (*list != '\0' && *list != '#')
            return term_read(grid->arena, grid->dialect, pick(grid, list));
        if (random_percent(&grid->random, 85))
            return grid_term(grid, *list == '#' ? POOL_COUNTS : POOL_DATES);
    }
    return grid_term(grid, (Pool)random_below(&grid->random, POOL_COUNT));
}

const char *grid_target(Grid *grid) {
    if (grid->dialect->id == SQLITE)
        return pick(grid, "integer|real|numeric|text|blob|date|varchar(2)");
    if (grid->dialect->id == POSTGRES)
        return pick(grid,
                    "smallint|integer|bigint|numeric|numeric(5,2)|numeric(3)|float8|real|text|"
                    "varchar(2)|char(2)|boolean|date|timestamp|time|bytea");
    return pick(grid,
                "signed|unsigned|decimal|decimal(5,2)|decimal(32,12)|double|char|char(2)|date|"
                "datetime|time|binary");
}

/* In a template, $1 is the first argument and @1 its text without quotes. */
static const struct {
    const char *function;
    unsigned dialects;
    int count;
    const char *template;
} SYNTAX[] = {
    {"op like", ANY_DIALECT, 2, "($1 LIKE $2)"},
    {"op like", ANY_DIALECT, 3, "($1 LIKE $2 ESCAPE $3)"},
    {"op ilike", POSTGRES, 2, "($1 ILIKE $2)"},
    {"op ilike", POSTGRES, 3, "($1 ILIKE $2 ESCAPE $3)"},
    {"op glob", SQLITE, 2, "($1 GLOB $2)"},
    {"op trim", ANY_DIALECT, 2, "TRIM(@1 FROM $2)"},
    {"op trim", ANY_DIALECT, 3, "TRIM(@1 $3 FROM $2)"},
    {"op interval", MYSQL, 3, "($1 + INTERVAL $2 @3)"},
    {"op interval", POSTGRES, 3, "($1 + $2 * INTERVAL '1 @3')"},
    {"op extract", ANY_DIALECT, 2, "EXTRACT(@1 FROM $2)"},
    {"op days between", POSTGRES, 2, "($1 - $2)"},
    {"op number", ANY_DIALECT, 1, "($1 * 1)"},
    {"timestampdiff", MYSQL, 3, "TIMESTAMPDIFF(@1, $2, $3)"},
    {"position", ANY_DIALECT, 2, "POSITION($1 IN $2)"},
    {"div", MYSQL, 2, "($1 DIV $2)"},
};

static const char *fill(Arena *arena, const char *template, const Term *terms) {
    g_autoptr(GString) sql = g_string_new(NULL);
    for (const char *at = template; *at != '\0'; at++) {
        if (*at == '$')
            g_string_append(sql, terms[*++at - '1'].sql);
        else if (*at == '@')
            g_string_append(sql, terms[*++at - '1'].value.bytes);
        else
            g_string_append_c(sql, *at);
    }
    return arena_strdup(arena, sql->str);
}

const char *grid_call(Grid *grid, const char *function, const Term *terms, int count,
                      const char *target) {
    Arena *arena = grid->arena;
    for (size_t i = 0; i < G_N_ELEMENTS(SYNTAX); i++)
        if (strcmp(SYNTAX[i].function, function) == 0 && SYNTAX[i].count == count &&
            (SYNTAX[i].dialects & grid->dialect->id))
            return fill(arena, SYNTAX[i].template, terms);
    if (target)
        return arena_printf(arena, "CAST(%s AS %s)", terms[0].sql, target);
    if (g_str_has_prefix(function, "op "))
        return NULL;
    if (!g_ascii_isalpha(*function))
        return arena_printf(arena, "(%s %s %s)", count > 1 ? terms[0].sql : "", function,
                            terms[count - 1].sql);
    g_autoptr(GString) list = g_string_new(NULL);
    for (int i = 0; i < count; i++)
        g_string_append_printf(list, "%s%s", i > 0 ? ", " : "", terms[i].sql);
    return arena_printf(arena, "%s(%s)", function, list->str);
}
