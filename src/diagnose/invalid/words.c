/* Keywords that are misspelt, and names that need quotes. */
#include "diagnose/invalid/strategies.h"
#include "diagnose/invalid/tree.h"

/* A misspelt keyword passes for an alias, and the word after it for another. */
enum { LOOK_BACK = 2, MOST_WORDS_IN_NAME = 6 };

static const char *const KEYWORDS[] = {
    "SELECT",    "FROM",      "WHERE",     "GROUP",        "ORDER",     "BY",      "HAVING",
    "LIMIT",     "OFFSET",    "JOIN",      "INNER",        "LEFT",      "RIGHT",   "FULL",
    "OUTER",     "CROSS",     "NATURAL",   "ON",           "USING",     "AS",      "AND",
    "OR",        "NOT",       "IN",        "IS",           "NULL",      "LIKE",    "BETWEEN",
    "EXISTS",    "DISTINCT",  "ALL",       "UNION",        "INTERSECT", "EXCEPT",  "CASE",
    "WHEN",      "THEN",      "ELSE",      "END",          "ASC",       "DESC",    "WITH",
    "RECURSIVE", "OVER",      "PARTITION", "ROWS",         "RANGE",     "CURRENT", "UNBOUNDED",
    "CAST",      "PRECEDING", "FOLLOWING", "FILTER",       "COLLATE",   "ESCAPE",  "NULLS",
    "VALUES",    "GROUP BY",  "ORDER BY",  "PARTITION BY", "INSERT",    "INTO",    "UPDATE",
    "SET",       "DELETE",    "RETURNING",
};

bool is_keyword(const char *word) {
    return TABLE_FIND(keyword, KEYWORDS, names_equal(*keyword, word)) != NULL;
}

static const char *in_case_of(const Draft *draft, const char *written, const char *keyword) {
    g_autofree char *lower = g_ascii_strdown(keyword, -1);
    return g_ascii_islower(written[strlen(written) - 1]) ? arena_strdup(draft->arena, lower)
                                                         : keyword;
}

static void offer_respelling(Draft *draft, Span span, const char *meant, int cost) {
    draft_offer_text(
        draft, meant,
        (Repair){"SQL-004", span, cost,
                 SAY(draft, _("`%s` is a slip for `%s`."), draft_quote(draft, span), meant),
                 _("A word that is no keyword is read as a name, so the engine may complain "
                   "only of what comes after it."),
                 .anywhere = cost <= COST_LIKELY && strlen(meant) > 4});
}

/* As in SELECTname, or nameFROM. */
static void offer_split(Draft *draft, const Token *token, const char *keyword, TextList names) {
    const char *word = token->text;
    int length = (int)strlen(keyword);
    int spare = (int)strlen(word) - length;
    if (spare <= 0)
        return;
    const char *rest = word + length;
    const char *head = arena_strndup(draft->arena, word, spare);
    if (g_ascii_strncasecmp(word, keyword, length) == 0 &&
        (names_find(names, rest) || word_is_reserved(rest) || !rest[strspn(rest, G_CSET_DIGITS)]))
        offer_respelling(draft, token->span, SAY(draft, "%.*s %s", length, word, rest),
                         COST_LIKELY);
    else if (names_equal(word + spare, keyword) && names_find(names, head))
        offer_respelling(draft, token->span, SAY(draft, "%s %s", head, word + spare), COST_LIKELY);
}

void offer_keywords(Draft *draft, int at) {
    const Token *token = token_at(draft, at);
    /* Manuals put brackets around what is optional. */
    if (token->quote == '[' && is_one_of(token->text, "ASC|DESC"))
        offer_respelling(draft, token->span, token->text, COST_LIKELY);
    if (token->kind != TOKEN_WORD || sees(draft, at - 1, ".") || sees(draft, at + 1, "."))
        return;
    TextList names = names_in_schema(draft);
    /* A word that means something as it stands is seldom a slip. */
    int doubt =
        word_is_reserved(token->text) || names_find(names, token->text) || strlen(token->text) < 3
            ? COST_LIKELY
            : 0;
    const Token *next = token_at(draft, at + 1);
    const char *joined = SAY(draft, "%s%s", token->text, next->text);
    for (size_t i = 0; i < G_N_ELEMENTS(KEYWORDS); i++) {
        const char *keyword = KEYWORDS[i];
        const char *meant = in_case_of(draft, token->text, keyword);
        int cost =
            names_alike(token->text, keyword) ? COST_CERTAIN : typo_cost(token->text, keyword);
        if (cost >= 0 && !names_equal(token->text, keyword))
            offer_respelling(draft, token->span, meant, cost + doubt);
        if (next->kind == TOKEN_WORD && names_equal(joined, keyword))
            offer_respelling(draft, tokens_span(draft, at, at + 2), meant, COST_LIKELY);
        if (doubt == 0)
            offer_split(draft, token, keyword, names);
    }
}

/* The blamed token; or, if the engine gave only a name, the first token that has it. */
static int suspect(const Draft *draft) {
    if (draft->blamed >= 0)
        return draft->blamed;
    for (int at = 0; at < draft->tokens.count; at++)
        if (names_equal(token_at(draft, at)->text, draft->symptom.name) ||
            (!*draft->symptom.name && sees(draft, at, "JOIN|ON|USING") &&
             draft_sqlite_says(draft, "JOIN") && !sees(draft, at, "JOIN")) ||
            (sees(draft, at, "JOIN") && draft_sqlite_says(draft, "join type")))
            return at;
    return -1;
}

void repair_keywords(Draft *draft) {
    int blamed = suspect(draft);
    int reach = draft->symptom.code == ERROR_SYNTAX ? LOOK_BACK : 0;
    for (int at = MAX(0, blamed - reach); at <= blamed; at++)
        offer_keywords(draft, at);
    /* `EXIST (SELECT`, `CSAT(x AS` and `CAES WHEN` go wrong well after the word. */
    if (reach > 0 && find_behind(draft, blamed, "") - 1 < blamed - reach)
        offer_keywords(draft, find_behind(draft, blamed, "") - 1);
}

static void offer_quoted_keyword(Draft *draft, int at, TextList names) {
    const Token *token = token_at(draft, at);
    if (token->kind != TOKEN_WORD || *draft_name(draft, token->text) == *token->text)
        return;
    const char *known = names_find(names, token->text);
    bool is_alias =
        sees(draft, at - 1, "AS") && word_is_reserved(token->text) &&
        (sees_end(draft, at + 1) || sees(draft, at + 1, ",|ON|" JOIN_WORDS "|" CLAUSE_WORDS));
    bool is_qualifier = sees(draft, at + 1, ".");
    if (!known && !is_alias && !is_qualifier)
        return;
    const char *quoted = draft_name(draft, known ? known : token->text);
    draft_offer_text(
        draft, quoted,
        (Repair){"SQL-059", token->span, COST_LIKELY - 2,
                 SAY(draft, _("`%s` is a keyword, so as a name it needs quotes."), token->text)});
}

/* The tokens from `first` on that, put together, spell a name of the schema. */
static void offer_parted_name(Draft *draft, int first, int blamed, TextList names) {
    if (token_at(draft, first)->kind != TOKEN_WORD)
        return;
    for (int end = MAX(first + 2, blamed + 1);
         end <= first + MOST_WORDS_IN_NAME * 2 && end < draft->tokens.count; end++) {
        Span span = tokens_span(draft, first, end);
        const char *written = draft_text(draft, span);
        bool plain = token_at(draft, end - 1)->kind == TOKEN_WORD && !strpbrk(written, ".,(");
        LIST_FOREACH (name, names) {
            if (!names_equal(written, *name) && !(plain && names_alike(written, *name)))
                continue;
            const char *meant = draft_name(draft, *name);
            draft_offer_text(
                draft, meant,
                (Repair){"SQL-006", span, COST_CERTAIN,
                         SAY(draft, _("`%s` is read as several words, not as one name."),
                             draft_quote(draft, span)),
                         _("A name ends at the first space or sign, unless it is quoted.")});
            break;
        }
    }
}

static void offer_parted_alias(Draft *draft, int blamed, TextList names) {
    int end = blamed;
    while (token_at(draft, end)->kind == TOKEN_NUMBER ||
           (token_at(draft, end)->kind == TOKEN_WORD && sees_name(draft, end)))
        end++;
    if (end == blamed || !sees(draft, blamed - 2, "AS") || !sees(draft, end, ",|FROM") ||
        token_at(draft, blamed - 1)->kind != TOKEN_WORD)
        return;
    Span span = tokens_span(draft, blamed - 1, end);
    const char *quoted = draft_name(draft, draft_text(draft, span));
    /* If the second word is a column, a comma is more likely to be missing. */
    int cost = names_find(names, token_at(draft, blamed)->text) ? COST_FAIR : COST_LIKELY + 2;
    draft_offer_text(draft, quoted,
                     (Repair){"SQL-004", span, cost,
                              SAY(draft, _("The alias `%s` has a space in it, so it needs quotes."),
                                  draft_quote(draft, span))});
}

void repair_awkward_names(Draft *draft) {
    int blamed = suspect(draft);
    if (blamed < 0)
        return;
    TextList names = names_in_schema(draft);
    for (int first = MAX(0, blamed - MOST_WORDS_IN_NAME); first <= blamed; first++)
        offer_parted_name(draft, first, blamed, names);
    if (draft->symptom.code != ERROR_SYNTAX)
        return;
    offer_quoted_keyword(draft, blamed, names);
    offer_quoted_keyword(draft, blamed - 1, names);
    offer_parted_alias(draft, blamed, names);
}
