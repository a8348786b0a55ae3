/* Functions of other dialects, misspelt ones, and calls with the wrong arguments. */
#include "diagnose/invalid/strategies.h"
#include "sql/function/function.h"

static const char NULL_SPREADS[] = N_("The fix gives NULL if any argument is NULL, as MySQL does. "
                                      "PostgreSQL and SQL Server pass over a NULL.");
static const char POSITIVE[] = N_("The fix means the same for a length above zero.");
static const char NO_DEVIATION[] =
    N_("The variance is `AVG(x * x) - AVG(x) * AVG(x)`; take its `sqrt` "
       "for the standard deviation of a population.");

/* Those for dates are in dates.c. */
static const Rewrite TRANSLATIONS[] = {
    {ANY_DIALECT, "NVL ( $l )", "COALESCE($1)"},
    {ANY_DIALECT, "ISNULL ( $e , $e )", "COALESCE($1, $2)"},
    {NOT_MYSQL, "ISNULL ( $e )", "{#1 IS NULL}"},
    {POSTGRES, "IFNULL ( $l )", "COALESCE($1)"},
    {ANY_DIALECT, "NVL2 ( $e , $e , $e )", "CASE WHEN #1 IS NOT NULL THEN $2 ELSE $3 END"},
    {ANY_DIALECT, "IF|IIF ( $e , $e , $e )", "CASE WHEN $1 THEN $2 ELSE $3 END"},
    {ANY_DIALECT, "DECODE ( $e , $e , $e , $e )", "CASE $1 WHEN $2 THEN $3 ELSE $4 END",
     N_("Unlike `DECODE`, `CASE` never matches a NULL.")},
    {SQLITE, "GREATEST ( $e , $l )", "max($1, $2)", NULL_SPREADS},
    {SQLITE, "LEAST ( $e , $l )", "min($1, $2)", NULL_SPREADS},

    {NOT_MYSQL, "LEN|CHAR_LENGTH|CHARACTER_LENGTH ( $e )", "length($1)"},
    {MYSQL, "LEN ( $e )", "char_length($1)"},
    {NOT_MYSQL, "UCASE ( $e )", "upper($1)"},
    {NOT_MYSQL, "LCASE ( $e )", "lower($1)"},
    {SQLITE, "CONCAT ( $l )", "{~1}", NULL_SPREADS},
    {SQLITE, "CONCAT_WS ( $s , $e , $e )", "{#2 || $1 || #3}",
     N_("Unlike `CONCAT_WS`, the fix gives NULL if either value is NULL.")},
    {SQLITE, "LEFT ( $e , $e )", "substr($1, 1, $2)", POSITIVE},
    {SQLITE, "RIGHT ( $e , $e )", "substr($1, -#2)", POSITIVE},
    {NOT_MYSQL, "MID ( $l )", "substr($1)"},
    {SQLITE, "SUBSTRING|SUBSTR ( $e FROM $e FOR $e )", "substr($1, $2, $3)"},
    {SQLITE, "SUBSTRING|SUBSTR ( $e FROM $e )", "substr($1, $2)"},
    {SQLITE, "POSITION ( $a IN $e )", "instr($2, $1)"},
    {NOT_POSTGRES, "CHARINDEX|LOCATE ( $e , $e )", "instr($2, $1)"},
    {POSTGRES, "CHARINDEX|LOCATE ( $e , $e )", "strpos($2, $1)"},
    {NOT_POSTGRES, "STRPOS ( $l )", "instr($1)"},
    {POSTGRES, "INSTR ( $e , $e )", "strpos($1, $2)"},
    {SQLITE, "TRIM ( [BOTH] $s FROM $e )", "trim($2, $1)"},
    {SQLITE, "TRIM ( LEADING $s FROM $e )", "ltrim($2, $1)"},
    {SQLITE, "TRIM ( TRAILING $s FROM $e )", "rtrim($2, $1)"},
    {NOT_POSTGRES, "BTRIM ( $e )", "trim($1)"},
    {SQLITE, "ASCII ( $e )", "unicode($1)"},
    {SQLITE, "CHR ( $e )", "char($1)"},
    {SQLITE, "REPEAT|REPLICATE ( $e , $e )", "replace(hex(zeroblob($2)), '00', $1)"},
    {SQLITE, "GROUP_CONCAT|STRING_AGG ( DISTINCT $e , $s )",
     "replace(group_concat(DISTINCT $1), ',', $2)",
     N_("The fix also replaces any comma inside a value.")},
    {SQLITE, "COUNT ( DISTINCT $e , $e )",
     "COUNT(DISTINCT json_array($1, $2)) FILTER (WHERE #1 IS NOT NULL AND #2 IS NOT NULL)"},
    {SQLITE, "STRING_AGG|LISTAGG ( $e , $e )", "group_concat($1, $2)"},
    {MYSQL, "STRING_AGG|LISTAGG ( $e , $s )", "group_concat($1 SEPARATOR $2)"},
    {POSTGRES, "GROUP_CONCAT ( $e [SEPARATOR|,] $s )", "string_agg(CAST($1 AS text), $2)"},
    {POSTGRES, "GROUP_CONCAT ( $e )", "string_agg(CAST($1 AS text), ',')"},
    {SQLITE, "ARRAY_AGG|JSON_AGG|JSON_ARRAYAGG ( $l )", "json_group_array($1)"},
    {SQLITE, "TO_CHAR|STR ( $e )", "CAST($1 AS TEXT)"},
    {SQLITE, "TO_NUMBER ( $e )", "CAST($1 AS NUMERIC)"},
    {SQLITE, "CONVERT ( $:INT|INTEGER|BIGINT|FLOAT|REAL , $e )", "CAST($2 AS $1)"},
    {SQLITE, "CONVERT ( VARCHAR|NVARCHAR , $e )", "CAST($1 AS TEXT)"},
    {SQLITE, "CONVERT ( $e , SIGNED|UNSIGNED )", "CAST($1 AS INTEGER)"},
    {SQLITE, "CONVERT ( $e , CHAR )", "CAST($1 AS TEXT)"},

    {ANY_DIALECT, "AVERAGE|MEAN ( $l )", "AVG($1)"},
    {ANY_DIALECT, "MAXIMUM ( $l )", "MAX($1)"},
    {ANY_DIALECT, "MINIMUM ( $l )", "MIN($1)"},
    {SERVERS, "TOTAL ( $l )", "COALESCE(SUM($1), 0)"},
    {ANY_DIALECT, "COUNT_IF|COUNTIF ( $e )", "COUNT(CASE WHEN $1 THEN 1 END)"},
    {ANY_DIALECT, "COUNT_DISTINCT|COUNTDISTINCT ( $e )", "COUNT(DISTINCT $1)"},
    {NOT_POSTGRES, "BOOL_OR ( $e )", "MAX($1)"},
    {NOT_POSTGRES, "BOOL_AND|EVERY ( $e )", "MIN($1)"},
    {SQLITE, "TRUNCATE|TRUNC ( $e , $n )", "{trunc(#1 * 1e$2) / 1e$2}",
     N_("The fix computes in floating point, so the last digit may differ.")},
    {SQLITE, "RAND|NEWID ( )", "{abs(random() % 1000000) / 1000000.0}"},
    {POSTGRES, "RAND|NEWID ( )", "random()"},
    {MYSQL, "RANDOM|NEWID ( )", "rand()"},

    {SQLITE, "STDDEV|STDEV|STD|STDDEV_POP|STDDEV_SAMP|VARIANCE|VAR_POP|VAR_SAMP ( $l )", NULL,
     NO_DEVIATION},
    {ANY_DIALECT, "MEDIAN ( $l )", NULL,
     N_("Sort the values, and take the middle with `LIMIT` and `OFFSET`.")},
    {SQLITE, "LPAD|RPAD ( $l )", NULL, N_("Pad with `printf`, as in `printf('%05d', x)`.")},
    {SQLITE, "SPLIT_PART|SUBSTRING_INDEX ( $l )", NULL,
     N_("Cut the text with `substr` and `instr`.")},
};

static const char *const AGGREGATES_AND_WINDOWS[] = {
    "count",       "sum",        "avg",        "min",    "max",  "group_concat",
    "coalesce",    "row_number", "rank",       "lag",    "lead", "ntile",
    "first_value", "last_value", "dense_rank", "nullif", NULL};

bool is_function_name(const Draft *draft, const char *name) {
    g_autofree char *lower = g_ascii_strdown(name, -1);
    return g_strv_contains(AGGREGATES_AND_WINDOWS, lower) || function_exists(draft->dialect, lower);
}

Repair foreign_function(const Draft *draft, const Match *match) {
    Span span = match_span(draft, match);
    const char *title = draft->dialect->title;
    const char *name = token_at(draft, match->whole.first)->text;
    return (Repair){"SQL-042", span, COST_CERTAIN + 1,
                    is_function_name(draft, name)
                        ? SAY(draft, _("%s does not take `%s` in this form."), title, name)
                        : SAY(draft, _("%s has no function `%s`."), title, name),
                    _("Each engine has its own functions, and this is another's.")};
}

/* The token that names the function in the symptom, or -1. */
static int blamed_call(const Draft *draft) {
    if (draft->blamed >= 0)
        return sees(draft, draft->blamed + 1, "(") ? draft->blamed : -1;
    for (int at = 0; at < draft->tokens.count; at++)
        if (sees(draft, at + 1, "(") &&
            (*draft->symptom.name ? sees(draft, at, draft->symptom.name)
                                  : sees(draft, at + 2, "DISTINCT") &&
                                        sees(draft, find_ahead(draft, at + 2, ","), ",")))
            return at;
    return -1;
}

static void offer_respelt(Draft *draft, int at, const char *name) {
    const Token *token = token_at(draft, at);
    int cost = names_alike(token->text, name) ? COST_CERTAIN + 2 : typo_cost(token->text, name);
    if (cost < 0 || !g_ascii_isalpha(*name) || strchr(name, ' '))
        return;
    g_autofree char *upper = g_ascii_strup(name, -1);
    const char *meant = g_ascii_isupper(*token->text) ? arena_strdup(draft->arena, upper) : name;
    draft_offer_text(draft, meant,
                     (Repair){"SQL-004", token->span, cost,
                              SAY(draft, _("There is no function `%s`."), token->text)});
}

static void offer_for_unknown(Draft *draft, int at) {
    for (const char *const *name = AGGREGATES_AND_WINDOWS; *name; name++)
        offer_respelt(draft, at, *name);
    for (int i = 0; function_at(i); i++)
        if (dialect_has(draft->dialect, function_at(i)->dialects))
            offer_respelt(draft, at, function_at(i)->name);
    const Token *token = token_at(draft, at);
    draft_offer(
        draft,
        (Repair){"SQL-042", token->span, COST_PLACEHOLDER,
                 SAY(draft, _("%s has no function `%s`."), draft->dialect->title, token->text),
                 .edits =
                     draft_replace(draft, tokens_span(draft, at, operand_end(draft, at)), "NULL"),
                 .placeholder = true});
}

static void offer_for_arguments(Draft *draft, int at) {
    int end = skip_token(draft, at + 1);
    Span span = tokens_span(draft, at, end);
    const char *name = token_at(draft, at)->text;
    Repair repair = {
        "SQL-072",
        span,
        COST_PLACEHOLDER,
        SAY(draft, _("`%s` cannot take these arguments."), name),
        .edits = draft_replace(draft, span, sees_aggregate(draft, at) ? "COUNT(*)" : "NULL"),
        .placeholder = true};
    if (sees(draft, at + 2, "*"))
        repair.remedy = _("Only `COUNT` takes `*`. Name a column.");
    else if (sees(draft, at + 2, "DISTINCT"))
        repair.remedy =
            _("With `DISTINCT` it takes one. For combinations of several columns, use a "
              "`SELECT DISTINCT` subquery.");
    else if (sees_aggregate(draft, at))
        repair.remedy = _("It takes one, and works down the rows. Call it once for each column.");
    draft_offer(draft, repair);
}

void repair_functions(Draft *draft) {
    bool is_foreign = false;
    for (size_t i = 0; i < G_N_ELEMENTS(TRANSLATIONS); i++) {
        const Rewrite *rewrite = &TRANSLATIONS[i];
        Match match;
        if (rewrite_find(draft, rewrite, &match)) {
            rewrite_offer(draft, rewrite, &match, foreign_function(draft, &match));
            is_foreign = true;
        }
    }
    int at = blamed_call(draft);
    if (at < 0 || is_foreign)
        return;
    if (draft->symptom.code == ERROR_NO_FUNCTION)
        offer_for_unknown(draft, at);
    if (draft->symptom.code == ERROR_ARGUMENT_COUNT)
        offer_for_arguments(draft, at);
}
