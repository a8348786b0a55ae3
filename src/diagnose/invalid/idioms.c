/* Syntax from other languages and other dialects, and other short slips of form. */
#include "diagnose/invalid/strategies.h"

typedef struct {
    const char *rule;
    const char *message;
    Rewrite rewrite;
} Idiom;

static const char LOGIC_WORDS[] = N_("SQL writes AND, OR and NOT as words.");
static const char BAD_COMPARISON[] = N_("This is not one of SQL's comparisons.");
static const char BAD_IS[] = N_("`IS` does not go with this test.");
static const char BAD_RANGE[] = N_("`BETWEEN` takes its two ends with `AND` between them.");
static const char BAD_DISTINCT[] = N_("`DISTINCT` goes first inside an aggregate's brackets.");
static const char BAD_SORTING[] = N_("This is not how `ORDER BY` is written.");
static const char NO_BRACKETS[] = N_("A function's argument goes in brackets.");
static const char NO_QUANTIFIER[] = N_("SQLite has no `ALL`, `ANY` or `SOME` after a comparison.");
static const char UNKNOWN_IS_FALSE[] =
    N_("Where a NULL would make the comparison unknown, the fix "
       "makes it false; that matters only under `NOT`. Comparing with "
       "`MAX` or `MIN` of the subquery is shorter, and the same when that has rows and no NULL.");
static const char EXTREME[] =
    N_("Unlike `ALL` or `ANY`, the fix passes over NULLs in the subquery, "
       "and is never true if the subquery has no rows.");
static const char ASCII_CASE[] = N_("The fix ignores the case of ASCII letters only.");

#define EACH "(WITH each_row(each_value) AS ($3) SELECT "

static const Idiom SLIPS[] = {
    {"SQL-021", LOGIC_WORDS, {NOT_MYSQL, "&&", "AND"}},
    {"SQL-021", LOGIC_WORDS, {NOT_MYSQL, "! $:IN|LIKE|BETWEEN|EXISTS", "NOT $1"}},
    {"SQL-021", LOGIC_WORDS, {NOT_MYSQL, "IS ! NULL", "IS NOT NULL"}},
    {"SQL-021", LOGIC_WORDS, {NOT_MYSQL, "!", "NOT"}},
    {"SQL-021", BAD_COMPARISON, {ANY_DIALECT, "= >", ">="}},
    {"SQL-021", BAD_COMPARISON, {ANY_DIALECT, "= <", "<="}},
    {"SQL-021", BAD_COMPARISON, {ANY_DIALECT, "$:<|>|! =", "$1="}},
    {"SQL-021", BAD_COMPARISON, {ANY_DIALECT, "< >", "<>"}},
    {"SQL-021", BAD_COMPARISON, {ANY_DIALECT, "> <", "<>"}},
    {"SQL-021", BAD_COMPARISON, {ANY_DIALECT, "= !", "!="}},
    {"SQL-021", BAD_COMPARISON, {ANY_DIALECT, "$:!=|<=|>=|<> =", "$1"}},
    {"SQL-021", BAD_COMPARISON, {ANY_DIALECT, "== =", "="}},
    {"SQL-021", BAD_COMPARISON, {SERVERS, "==", "="}},
    {"SQL-021", BAD_COMPARISON, {ANY_DIALECT, "[IS] NOT =|EQUAL|EQUALS [TO]", "<>"}},
    {"SQL-021", BAD_COMPARISON, {ANY_DIALECT, "[IS] EQUAL|EQUALS [TO]", "="}},
    {"SQL-021", BAD_COMPARISON, {ANY_DIALECT, "! <", ">="}},
    {"SQL-021", BAD_COMPARISON, {ANY_DIALECT, "! >", "<="}},
    {"SQL-021", BAD_COMPARISON, {ANY_DIALECT, "NOT <", ">="}},
    {"SQL-021", BAD_COMPARISON, {ANY_DIALECT, "NOT >", "<="}},
    {"SQL-021", BAD_COMPARISON, {ANY_DIALECT, "^ =", "<>"}},
    {"SQL-021", BAD_COMPARISON, {ANY_DIALECT, "= $:LIKE|IN|BETWEEN|IS", "$1"}},
    {"SQL-021", BAD_COMPARISON, {ANY_DIALECT, "$:LIKE|IN|BETWEEN|LIMIT =", "$1"}},
    {"SQL-021", BAD_COMPARISON, {ANY_DIALECT, "CONTAINS $s", "LIKE '%@1%'"}},
    {"SQL-021", BAD_COMPARISON, {ANY_DIALECT, "STARTS|BEGINS WITH $s", "LIKE '@1%'"}},
    {"SQL-021", BAD_COMPARISON, {ANY_DIALECT, "ENDS WITH $s", "LIKE '%@1'"}},
    {"SQL-004", BAD_IS, {ANY_DIALECT, "IS $:LIKE|IN|BETWEEN|" COMPARISONS, "$1"}},
    {"SQL-004", BAD_IS, {ANY_DIALECT, "IS NOT $:LIKE|IN|BETWEEN", "NOT $1"}},
    {"SQL-004", N_("`NOT` comes after `IS`."), {ANY_DIALECT, "NOT IS NULL", "IS NOT NULL"}},
    {"SQL-014", BAD_RANGE, {ANY_DIALECT, "BETWEEN $a TO $a", "BETWEEN $1 AND $2"}},
    {"SQL-014", BAD_RANGE, {ANY_DIALECT, "BETWEEN ( $a ,|AND $a )", "BETWEEN $1 AND $2"}},
    {"SQL-014",
     N_("`=` compares with one value, not with a list."),
     {ANY_DIALECT, "= ( $o , $l )", "IN ($1, $2)"}},
    {"SQL-014",
     N_("`<>` compares with one value, not with a list."),
     {ANY_DIALECT, "<>|!= ( $o , $l )", "NOT IN ($1, $2)"}},
    {"SQL-016",
     N_("`DISTINCT` comes after `SELECT`."),
     {ANY_DIALECT, "DISTINCT SELECT", "SELECT DISTINCT"}},
    {"SQL-016",
     N_("`DISTINCT` comes after `SELECT`."),
     {ANY_DIALECT, "SELECT ( DISTINCT $l )", "SELECT DISTINCT $1"}},
    {"SQL-016", BAD_DISTINCT, {ANY_DIALECT, "$:COUNT|SUM|AVG DISTINCT ( $l )", "$1(DISTINCT $2)"}},
    {"SQL-016", BAD_DISTINCT, {ANY_DIALECT, "$:COUNT|SUM|AVG DISTINCT $w", "$1(DISTINCT $2)"}},
    {"SQL-016", BAD_DISTINCT, {ANY_DIALECT, "$:COUNT|SUM|AVG ( $o DISTINCT )", "$1(DISTINCT $2)"}},
    {"SQL-016",
     BAD_DISTINCT,
     {ANY_DIALECT, ", DISTINCT $:COUNT|SUM|AVG ( $o )", ", $1(DISTINCT $2)"}},
    {"SQL-016",
     N_("`DISTINCT` in an aggregate takes one expression, not `*`."),
     {ANY_DIALECT, "COUNT ( DISTINCT * )", NULL,
      N_("Name a column, or count the rows of a `SELECT DISTINCT` subquery.")}},
    {"SQL-016",
     N_("`GROUP BY` makes distinct groups by itself."),
     {ANY_DIALECT, "BY DISTINCT", "BY"}},
    {"SQL-004", NO_BRACKETS, {ANY_DIALECT, "COUNT *", "COUNT(*)"}},
    {"SQL-004", NO_BRACKETS, {ANY_DIALECT, "$:COUNT|SUM|AVG|MIN|MAX $w", "$1($2)"}},
    {"SQL-004", BAD_SORTING, {ANY_DIALECT, "SORT|SORTED|ORDERED BY", "ORDER BY"}},
    {"SQL-004", BAD_SORTING, {ANY_DIALECT, "[IN] ASCENDING [ORDER]", "ASC"}},
    {"SQL-004", BAD_SORTING, {ANY_DIALECT, "[IN] DESCENDING [ORDER]", "DESC"}},
    {"SQL-005",
     N_("Rows are sorted by `ORDER BY`, not by `WHERE`."),
     {ANY_DIALECT, "WHERE $o $:ASC|DESC", "ORDER BY $1 $2"}},
    {"SQL-005",
     N_("Rows are sorted by `ORDER BY`, not by `GROUP BY`."),
     {NOT_MYSQL, "GROUP BY $o $:ASC|DESC |", "GROUP BY $1 ORDER BY $1 $2"}},
    {"SQL-004", BAD_SORTING, {ANY_DIALECT, "BY $:ASC|DESC $o", "BY $2 $1"}},
    {"SQL-004",
     N_("A choice starts with `CASE WHEN`."),
     {ANY_DIALECT, "IF $e THEN", "CASE WHEN $1 THEN"}},
    {"SQL-004",
     N_("An alias goes after the closing bracket."),
     {ANY_DIALECT, "$:COUNT|SUM|AVG|MIN|MAX ( $e AS $w )", "$1($2) AS $3"}},
    {"SQL-043",
     N_("An aggregate has no `WHERE` inside its brackets."),
     {NOT_MYSQL, "$:COUNT|SUM|AVG|MIN|MAX ( $e WHERE $e )", "$1($2) FILTER (WHERE $3)"}},
    {"SQL-043",
     N_("SQLite's `COUNT` takes `*` only by itself."),
     {SQLITE, "COUNT ( $w . * )", "COUNT($1.rowid)"}},
    {"SQL-004",
     N_("A window is divided by `PARTITION BY`."),
     {ANY_DIALECT, "OVER ( GROUP BY", "OVER (PARTITION BY"}},
    {"SQL-005",
     N_("One `WITH` serves for all the queries that it names."),
     {ANY_DIALECT, ") [,] WITH $w AS", "), $1 AS"}},
    {"SQL-081",
     N_("A `NATURAL` join takes no `ON` or `USING`."),
     {ANY_DIALECT, "NATURAL JOIN $w [AS] $w $:ON|USING", "JOIN $1 $2 $3"}},
    {"SQL-081",
     N_("A `NATURAL` join takes no `ON` or `USING`."),
     {ANY_DIALECT, "NATURAL JOIN $w $:ON|USING", "JOIN $1 $2"}},
    {"SQL-004", N_("`CASE` ends with `END` alone."), {ANY_DIALECT, "END CASE", "END"}},
    {"SQL-004",
     N_("Each branch of a `CASE` starts with `WHEN`."),
     {ANY_DIALECT, "ELSE IF|WHEN", "WHEN"}},
    {"SQL-004",
     N_("The branches of a `CASE` have no commas."),
     {ANY_DIALECT, ", $:WHEN|ELSE|END", " $1"}},
    {"SQL-004",
     N_("`CAST` takes its type after `AS`."),
     {ANY_DIALECT, "CAST ( $e , $o )", "CAST($1 AS $2)"}},
    {"SQL-004",
     N_("`USING` takes its columns in brackets."),
     {ANY_DIALECT, "USING $w", "USING ($1)"}},
    {"SQL-004",
     N_("An outer join is `LEFT`, `RIGHT` or `FULL`."),
     {ANY_DIALECT, "OUTER $:LEFT|RIGHT|FULL JOIN", "$1 OUTER JOIN"}},
};

static const Idiom FOREIGN[] = {
    {.rewrite = {SQLITE, "ILIKE", "LIKE", ASCII_CASE}},
    {.rewrite = {MYSQL, "ILIKE", "LIKE", N_("Whether case counts depends on the collation.")}},
    {.rewrite = {POSTGRES, "` $w `", "$1"}},
    {.rewrite = {ANY_DIALECT, "MINUS", "EXCEPT"}},
    {.rewrite = {ANY_DIALECT, "SELECT UNIQUE", "SELECT DISTINCT"}},
    {.rewrite = {SQLITE, "$:" SET_OPERATORS " DISTINCT", "$1"}},
    {.rewrite = {SQLITE, "<=>", "IS"}},
    {.rewrite = {POSTGRES, "<=>", "IS NOT DISTINCT FROM"}},
    {.rewrite = {NOT_MYSQL, "MOD", "%"}},
    {.rewrite = {NOT_MYSQL, "$o DIV $o", "CAST($1 / $2 AS INTEGER)"}},
    {.rewrite = {SQLITE, "$o ^ $o", "power($1, $2)",
                 N_("In MySQL, `^` is exclusive or, not a power.")}},
    {.rewrite = {SQLITE, "$o :: DATE", "date($1)"}},
    {.rewrite = {SQLITE, "$o :: TIMESTAMP", "datetime($1)"}},
    {.rewrite = {SQLITE, "$o :: NUMERIC|DECIMAL ( $n , $n )", "round($1, $3)"}},
    {.rewrite = {SQLITE, "$o :: NUMERIC|DECIMAL|FLOAT|FLOAT8|DOUBLE [PRECISION]",
                 "CAST($1 AS REAL)"}},
    {.rewrite = {NOT_POSTGRES, "$o :: $o", "CAST($1 AS $2)"}},
    {.rewrite = {SQLITE, "DATE|TIMESTAMP|TIME|N $s", "$1"}},
    {.rewrite = {NOT_MYSQL, "FROM DUAL", ""}},
    {.rewrite = {ANY_DIALECT, "WITH ( NOLOCK )", ""}},
    {.rewrite = {SQLITE, "FOR UPDATE", ""}},
    {.rewrite = {SQLITE, "GROUP_CONCAT ( DISTINCT $e SEPARATOR ',' )",
                 "group_concat(DISTINCT $1)"}},
    {.rewrite = {SQLITE, "GROUP_CONCAT ( $e SEPARATOR $s )", "group_concat($1, $2)"}},
    {.rewrite = {SQLITE, "FETCH FIRST|NEXT $n ROW|ROWS ONLY", "LIMIT $1"}},
    {.rewrite = {SQLITE, "FETCH FIRST|NEXT ROW ONLY", "LIMIT 1"}},
    {.rewrite = {SQLITE, "OFFSET $n [ROW|ROWS] FETCH FIRST|NEXT $n ROW|ROWS ONLY",
                 "LIMIT $2 OFFSET $1"}},
    {.rewrite = {SQLITE, "OFFSET $n [ROW|ROWS]", "LIMIT -1 OFFSET $1"}},

    {NULL, NO_QUANTIFIER, {SQLITE, "= ANY|SOME", "IN"}},
    {NULL, NO_QUANTIFIER, {SQLITE, "<>|!= ALL", "NOT IN"}},
    {NULL,
     NO_QUANTIFIER,
     {SQLITE, "$a $:=|<|<=|>|>= ALL ( $l )",
      "NOT EXISTS " EACH "1 FROM each_row WHERE ($1 $2 each_value) IS NOT TRUE)",
      UNKNOWN_IS_FALSE}},
    {NULL,
     NO_QUANTIFIER,
     {SQLITE, "$a $:<>|!=|<|<=|>|>= ANY|SOME ( $l )",
      "EXISTS " EACH "1 FROM each_row WHERE $1 $2 each_value)", UNKNOWN_IS_FALSE}},
    /* An aggregate cannot move into a subquery. */
    {NULL,
     NO_QUANTIFIER,
     {SQLITE, "$g $:>|>= ALL ( $l )", "$1 $2 " EACH "MAX(each_value) FROM each_row)", EXTREME}},
    {NULL,
     NO_QUANTIFIER,
     {SQLITE, "$g $:<|<= ALL ( $l )", "$1 $2 " EACH "MIN(each_value) FROM each_row)", EXTREME}},
    {NULL,
     NO_QUANTIFIER,
     {SQLITE, "$g $:>|>= ANY|SOME ( $l )", "$1 $2 " EACH "MIN(each_value) FROM each_row)",
      UNKNOWN_IS_FALSE}},
    {NULL,
     NO_QUANTIFIER,
     {SQLITE, "$g $:<|<= ANY|SOME ( $l )", "$1 $2 " EACH "MAX(each_value) FROM each_row)",
      UNKNOWN_IS_FALSE}},
};

/* These have no translation that is both short and sure. */
static const Rewrite UNTRANSLATED[] = {
    {NOT_POSTGRES, "DISTINCT ON",
     .advice = N_(
         "Number the rows of each group with `ROW_NUMBER()` in a subquery, and keep the first.")},
    {ANY_DIALECT, "QUALIFY",
     .advice = N_("Select the window function in a subquery, and filter outside it.")},
    {SQLITE, "WITH ROLLUP", .advice = N_("Add the totals with `UNION ALL`.")},
    {SQLITE, "ROLLUP|CUBE|GROUPING",
     .advice = N_("Write a query for each grouping, with `UNION ALL` between.")},
    {SQLITE, "INTERSECT|EXCEPT ALL", .advice = N_("Drop `ALL` if repeated rows do not matter.")},
    {SQLITE, "REGEXP|RLIKE|SIMILAR", .advice = N_("Use `LIKE` or `GLOB`.")},
    {SQLITE, "LATERAL|APPLY",
     .advice = N_("Use a correlated subquery, or a join with a window function.")},
    {ANY_DIALECT, "PIVOT", .advice = N_("Use an aggregate of a `CASE` for each column.")},
    {ANY_DIALECT, "CONNECT BY", .advice = N_("Use `WITH RECURSIVE`.")},
    {ANY_DIALECT, "( + )", .advice = N_("Write the outer join with `LEFT JOIN`.")},
    {SQLITE, "WITH TIES", .advice = N_("Filter on `RANK()` in a subquery.")},
    {ANY_DIALECT, "TOP $o PERCENT",
     .advice = N_("Use `LIMIT` with a subquery that counts the rows.")},
    {SQLITE, "GROUP_CONCAT|STRING_AGG ( $e ORDER BY",
     .advice = N_("Sort the rows in a subquery first.")},
    {SQLITE, "( DISTINCT $e ) OVER",
     .advice = N_("Aggregate in a subquery that groups, and join to it.")},
    {SQLITE, "IGNORE NULLS", .advice = N_("Leave out the rows with NULL in a subquery first.")},
    {SQLITE, ") AS $w (",
     .advice = N_("Name the columns inside the subquery, or in a `WITH` clause.")},
    {SQLITE, "WITHIN GROUP",
     .advice = N_("Sort the rows in a subquery, or use a window function.")},
};

static const char *foreign_message(const Draft *draft, Span span) {
    return SAY(draft, _("`%s` is another dialect's syntax, which %s does not have."),
               draft_quote(draft, span), draft->dialect->title);
}

/* Of two that fit, the one that explains more tokens is the likelier. */
static int cost_of(const Match *match) {
    return COST_LIKELY - MIN(match->whole.end - match->whole.first, 4);
}

/* Of neighbours in the table that match the same tokens, the first is the more particular. */
static void offer_idioms(Draft *draft, const Idiom *idioms, size_t count) {
    TokenRange taken = {0};
    for (const Idiom *idiom = idioms; idiom < idioms + count; idiom++) {
        Match match;
        if (!rewrite_find(draft, &idiom->rewrite, &match) ||
            memcmp(&match.whole, &taken, sizeof taken) == 0)
            continue;
        taken = match.whole;
        /* The subquery after ALL or ANY is not at fault. */
        TokenRange test = match.captures[2];
        Span span = idiom->message == NO_QUANTIFIER && match.count > 0
                        ? tokens_span(draft, test.first, test.end + 1)
                        : match_span(draft, &match);
        rewrite_offer(draft, &idiom->rewrite, &match,
                      (Repair){idiom->rule ? idiom->rule : "SQL-022", span, cost_of(&match),
                               idiom->message ? _(idiom->message) : foreign_message(draft, span)});
    }
}

void repair_idioms(Draft *draft) {
    offer_idioms(draft, SLIPS, G_N_ELEMENTS(SLIPS));
    offer_idioms(draft, FOREIGN, G_N_ELEMENTS(FOREIGN));
    for (size_t i = 0; i < G_N_ELEMENTS(UNTRANSLATED); i++) {
        Match match;
        if (rewrite_find(draft, &UNTRANSLATED[i], &match))
            draft_offer(draft, (Repair){"SQL-022", match_span(draft, &match), COST_FINAL,
                                        foreign_message(draft, match_span(draft, &match)),
                                        .remedy = _(UNTRANSLATED[i].advice)});
    }
}

/* Takes `span` out, and ends the SELECT around `inside` with a LIMIT. */
static void offer_limit(Draft *draft, Span span, Span removed, int inside, const char *count) {
    int end = find_ahead(draft, inside, "LIMIT|" SET_OPERATORS);
    Repair repair = {"SQL-022",
                     span,
                     COST_CERTAIN,
                     foreign_message(draft, span),
                     .remedy = SAY(draft, _("End the query with `LIMIT %s`."), count),
                     .anywhere = true};
    bool compound = sees(draft, end, SET_OPERATORS) ||
                    sees(draft, find_behind(draft, inside, SET_OPERATORS), SET_OPERATORS);
    if (compound)
        repair.remedy =
            SAY(draft, _("Make this part a subquery that ends with `LIMIT %s`."), count);
    else
        repair.edits = draft_both(
            draft, draft_remove(draft, removed),
            add_clause(draft, end, SAY(draft, "%s %s", draft_keywords(draft, "LIMIT"), count)));
    if (strcasestr(draft_text(draft, span), "ROWNUM") &&
        sees(draft, find_ahead(draft, inside, "ORDER"), "ORDER"))
        repair.caveat =
            _("`LIMIT` counts rows after they are sorted, whereas `ROWNUM` counts before.");
    draft_offer(draft, repair);
}

static void offer_rownum(Draft *draft, int at) {
    int64_t bound = 0;
    if (!sees(draft, at - 1, "WHERE|AND") || !sees(draft, at + 1, "<|<=|=") ||
        !g_ascii_string_to_signed(token_at(draft, at + 2)->text, 10, 1,
                                  sees(draft, at + 1, "=") ? 1 : G_MAXINT, &bound, NULL) ||
        sees(draft, find_ahead(draft, clause_of(draft, at) + 1, "OR|GROUP|ORDER"), "OR|GROUP"))
        return;
    bool leads = sees(draft, at - 1, "WHERE") && sees(draft, at + 3, "AND");
    offer_limit(draft, tokens_span(draft, at, at + 3),
                tokens_span(draft, at - !leads, at + 3 + leads), at,
                SAY(draft, "%d", (int)bound - sees(draft, at + 1, "<")));
}

void repair_row_limits(Draft *draft) {
    for (int at = 1; at < draft->tokens.count; at++) {
        bool bracketed = sees(draft, at + 1, "(") && sees(draft, at + 3, ")");
        const Token *count = token_at(draft, at + 1 + bracketed);
        int end = at + 2 + 2 * bracketed;
        if (sees(draft, at, sees(draft, at - 1, "SELECT|DISTINCT") ? "TOP|FIRST|LIMIT" : "TOP") &&
            count->kind == TOKEN_NUMBER && !sees(draft, end, "PERCENT|WITH"))
            offer_limit(draft, tokens_span(draft, at, end), tokens_span(draft, at, end), end,
                        count->text);
        if (sees(draft, at, "ROWNUM"))
            offer_rownum(draft, at);
    }
}
