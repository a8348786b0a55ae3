/* One token too few or too many. */
#include "diagnose/invalid/strategies.h"
#include "diagnose/invalid/tree.h"

#define ENDS_CLAUSE ")|THEN|" CLAUSE_WORDS "|" SET_OPERATORS "|" JOIN_WORDS

static bool ends_operand(const Draft *draft, int at) {
    return sees_name(draft, at) || sees_literal(draft, at) || sees(draft, at, ")|NULL|*");
}

static bool starts_item(const Draft *draft, int at) {
    return operand_end(draft, at) > at || sees(draft, at, "NOT|EXISTS");
}

static bool is_between_operands(const Draft *draft, int at) {
    return ends_operand(draft, at - 1) && starts_item(draft, at);
}

static bool is_in(const Draft *draft, int at, const char *clauses) {
    return sees(draft, clause_of(draft, at), clauses);
}

static bool lacks_select(const Draft *draft, int at) {
    return (at == 0 || sees(draft, at - 1, "(|ALL|" SET_OPERATORS)) &&
           sees(draft, find_ahead(draft, at, "SELECT|FROM"), "FROM");
}

static bool lacks_by(const Draft *draft, int at) {
    return sees(draft, at - 1, "GROUP|ORDER|PARTITION");
}

static bool lacks_order(const Draft *draft, int at) {
    return sees(draft, at, "BY") && !lacks_by(draft, at) &&
           (!has_aggregate(draft, 0, at) || is_in(draft, at, "GROUP|HAVING"));
}

static bool lacks_group(const Draft *draft, int at) {
    return sees(draft, at, "BY") && !lacks_by(draft, at) && !lacks_order(draft, at);
}

static bool lacks_from(const Draft *draft, int at) {
    return is_in(draft, at, "SELECT") && ends_operand(draft, at - 1) &&
           !sees(draft, find_ahead(draft, at, "SELECT|FROM"), "FROM") &&
           (names_find(names_of_relations(draft), token_at(draft, at)->text) ||
            sees(draft, at + 1, "SELECT"));
}

static bool starts_condition(const Draft *draft, int at) {
    return is_between_operands(draft, at) &&
           (sees(draft, at, "NOT|EXISTS") ||
            sees(draft, arithmetic_end(draft, at), COMPARISONS "|IN|IS|NOT|LIKE|BETWEEN"));
}

static bool lacks_on(const Draft *draft, int at) {
    return is_in(draft, at, "JOIN") && starts_condition(draft, at);
}

static bool lacks_where(const Draft *draft, int at) {
    return is_in(draft, at, "FROM|ON") && starts_condition(draft, at);
}

static bool lacks_having(const Draft *draft, int at) {
    return is_in(draft, at, "GROUP") && starts_condition(draft, at);
}

static bool lacks_and(const Draft *draft, int at) {
    if (sees(draft, find_behind(draft, at, "BETWEEN|AND"), "BETWEEN"))
        return is_between_operands(draft, at);
    return (is_in(draft, at, "WHERE|HAVING") ||
            sees(draft, find_behind(draft, at, "WHEN|THEN"), "WHEN")) &&
           starts_condition(draft, at);
}

static bool lacks_join(const Draft *draft, int at) {
    return sees(draft, at - 1, "INNER|LEFT|RIGHT|FULL|OUTER|CROSS|NATURAL") ||
           (is_in(draft, at, "FROM|ON") && ends_operand(draft, at - 1) &&
            names_find(names_of_relations(draft), token_at(draft, at)->text) &&
            sees(draft, find_ahead(draft, at, "ON|USING|JOIN|" CLAUSE_WORDS), "ON|USING"));
}

static bool lacks_when(const Draft *draft, int at) {
    return sees(draft, at - 1, "CASE") ||
           (starts_condition(draft, at) &&
            sees(draft, find_behind(draft, at, "WHEN|THEN"), "THEN"));
}

static bool lacks_then(const Draft *draft, int at) {
    return is_between_operands(draft, at) &&
           sees(draft, find_behind(draft, at, "WHEN|THEN"), "WHEN");
}

static bool lacks_end(const Draft *draft, int at) {
    return sees(draft, find_behind(draft, at, "CASE|END"), "CASE") && !starts_item(draft, at);
}

static bool lacks_as(const Draft *draft, int at) {
    return sees(draft, find_behind(draft, at, "") - 1, "CAST") ||
           (sees(draft, at, "(") && sees(draft, at + 1, "SELECT") && sees_name(draft, at - 1));
}

/* A word that a table of the schema has is no alias, and a word that none has is no column. */
static bool lacks_comma(const Draft *draft, int at) {
    if (!is_between_operands(draft, at) || sees(draft, at, "(|ASC|DESC|BY") ||
        sees(draft, at - 1, "BY") || starts_condition(draft, at))
        return false;
    bool in_brackets = sees(draft, find_behind(draft, at, CLAUSE_WORDS), "(");
    bool is_known = !sees_name(draft, at) || operand_end(draft, at) > at + 1 ||
                    names_find(names_in_schema(draft), token_at(draft, at)->text) ||
                    is_in(draft, at, "GROUP|ORDER") || sees(draft, at + 1, "AS");
    return is_known && (in_brackets || is_in(draft, at, "SELECT|FROM|GROUP|ORDER") ||
                        (sees(draft, at - 1, ")") && sees(draft, at + 1, "AS")));
}

static const struct {
    const char *word;
    bool (*lacks)(const Draft *draft, int at);
    int cost;
} INSERTIONS[] = {
    {"SELECT", lacks_select, COST_LIKELY + 5}, {"BY", lacks_by, COST_LIKELY},
    {"FROM", lacks_from, COST_LIKELY + 3},     {"ON", lacks_on, COST_LIKELY + 3},
    {"WHERE", lacks_where, COST_LIKELY + 4},   {"HAVING", lacks_having, COST_LIKELY + 4},
    {"AND", lacks_and, COST_LIKELY + 5},       {"JOIN", lacks_join, COST_LIKELY + 3},
    {"WHEN", lacks_when, COST_LIKELY + 4},     {"THEN", lacks_then, COST_LIKELY + 4},
    {"END", lacks_end, COST_LIKELY + 3},       {"AS", lacks_as, COST_LIKELY + 3},
    {"ORDER", lacks_order, COST_LIKELY + 4},   {"GROUP", lacks_group, COST_LIKELY + 4},
};

static void offer_insertions(Draft *draft, int at) {
    for (size_t i = 0; i < G_N_ELEMENTS(INSERTIONS); i++) {
        const char *word = INSERTIONS[i].word;
        if (sees(draft, at, word) || !INSERTIONS[i].lacks(draft, at))
            continue;
        bool trails = strcmp(word, "END") == 0 || strcmp(word, "BY") == 0;
        const Token *neighbour = token_at(draft, at - trails);
        const char *place = draft_quote(draft, neighbour->span);
        const char *text = draft_keywords(draft, SAY(draft, trails ? " %s" : "%s ", word));
        draft_offer(
            draft,
            (Repair){
                "SQL-004", tokens_span(draft, at - 1, at + 1), INSERTIONS[i].cost,
                SAY(draft,
                    trails ? _("`%s` is missing after `%s`.") : _("`%s` is missing before `%s`."),
                    word, place),
                .remedy =
                    SAY(draft, trails ? _("Put `%s` after `%s`.") : _("Put `%s` before `%s`."),
                        word, place),
                .caveat = strcmp(word, "AND") ? NULL : _("The fix assumes that both must hold."),
                .edits = draft_insert(draft, trails ? neighbour->span.end : neighbour->span.start,
                                      text)});
    }
}

/* In `a b c`, the engine takes b for an alias, but a comma is as much missing before it. */
static void offer_commas(Draft *draft, int at) {
    if (!lacks_comma(draft, at))
        return;
    Repair repair = {"SQL-039", .cost = COST_LIKELY + 5};
    edits_insert(draft->arena, &repair.edits, token_at(draft, at - 1)->span.end, ",");
    int first = at;
    while (is_in(draft, at, "SELECT") && sees_name(draft, first - 1) &&
           lacks_comma(draft, first - 1))
        edits_insert(draft->arena, &repair.edits, token_at(draft, --first - 1)->span.end, ",");
    repair.cost -= first < at;
    repair.span = tokens_span(draft, first - 1, at + 1);
    const char *item = draft_quote(draft, tokens_span(draft, first, operand_end(draft, first)));
    repair.message = SAY(draft, _("A comma is missing before `%s`."), item);
    repair.remedy = SAY(draft,
                        first < at ? _("Put a comma before `%s`, and after it.")
                                   : _("Put a comma before `%s`."),
                        item);
    draft_offer(draft, repair);
}

/* In the message, %s stands for the token. */
static void offer_removal(Draft *draft, int at, const char *rule, int cost, const char *message) {
    Span span = token_at(draft, at)->span;
    const char *text = draft_quote(draft, span);
    g_autoptr(GString) sentence = g_string_new(_(message));
    g_string_replace(sentence, "%s", text, 1);
    draft_offer(draft, (Repair){rule, span, cost, arena_strdup(draft->arena, sentence->str),
                                .remedy = SAY(draft, _("Remove the `%s`."), text),
                                .edits = draft_remove(draft, span)});
}

/* In the message, %s stands for the token. */
static void offer_removals(Draft *draft, int at) {
    const Token *token = token_at(draft, at);
    bool at_end = sees_end(draft, at) || sees(draft, at, ENDS_CLAUSE);
    if (at_end && sees(draft, at - 1, ","))
        offer_removal(draft, at - 1, "SQL-004", COST_LIKELY, N_("`%s` has no item after it."));
    else if (at_end && sees(draft, at - 1, "AND|OR") && !sees(draft, at, "SELECT|WHERE|HAVING") &&
             !sees(draft, find_behind(draft, at - 1, "BETWEEN|AND"), "BETWEEN"))
        offer_removal(draft, at - 1, "SQL-005", COST_LIKELY, N_("`%s` has no condition after it."));
    else if (token->kind != TOKEN_END && sees(draft, at - 1, token->text) &&
             !sees(draft, at, "(|)"))
        offer_removal(draft, at, "SQL-004", COST_LIKELY - 1, N_("`%s` is written twice."));
    else if (sees(draft, at, "AND|OR|,") &&
             sees(draft, at - 1, "SELECT|DISTINCT|WHERE|ON|HAVING|BY|("))
        offer_removal(draft, at, "SQL-005", COST_LIKELY, N_("`%s` has nothing before it."));
    else if (sees(draft, at, ",") &&
             (sees_end(draft, at + 1) || sees(draft, at + 1, "AND|OR|" ENDS_CLAUSE)))
        offer_removal(draft, at, "SQL-014", COST_LIKELY, N_("`%s` does not belong here."));
    else if (sees(draft, at - 1, ",") && sees(draft, at, "AND|OR|ON|AS|ASC|DESC"))
        offer_removal(draft, at - 1, "SQL-014", COST_LIKELY, N_("`%s` does not belong here."));
    else if (sees(draft, at, ".|:|\\|{|}|]|^") && !starts_item(draft, at + 1))
        offer_removal(draft, at, "SQL-004", COST_FAIR, N_("`%s` does not belong here."));
    else if (sees(draft, at - 1, ".") && at_end)
        offer_removal(draft, at - 1, "SQL-004", COST_FAIR, N_("`%s` has no name after it."));
}

/* A small word in the place of the one that this clause needs. */
static const struct {
    const char *clauses;
    const char *written;
    const char *meant;
} SWAPS[] = {
    {"FROM", "AND|ON|IF|WHEN|WITH|FILTER", "WHERE"},
    {"JOIN", "AND|WITH|WHEN|BY", "ON"},
    {"FROM", "AND|&", ","},
    {"ORDER", "AND|THEN", ","},
    {"SELECT", "IN|OF", "FROM"},
};

static void offer_swaps(Draft *draft, int at) {
    for (size_t i = 0; i < G_N_ELEMENTS(SWAPS); i++) {
        if (!sees(draft, at, SWAPS[i].written) || !is_in(draft, at, SWAPS[i].clauses))
            continue;
        const Token *token = token_at(draft, at);
        Span span = token->span;
        if (strcmp(SWAPS[i].meant, ",") == 0)
            span.start = token_at(draft, at - 1)->span.end;
        draft_offer(draft, (Repair){"SQL-005", token->span, COST_LIKELY + 3,
                                    SAY(draft, _("`%s` cannot stand here."), token->text),
                                    .remedy = SAY(draft, _("Write `%s`."), SWAPS[i].meant),
                                    .edits = draft_replace(draft, span,
                                                           draft_keywords(draft, SWAPS[i].meant))});
    }
}

/* What is missing cannot be guessed, but the search can go on as if it were there. */
static void offer_unfinished(Draft *draft, int at) {
    bool at_end = sees_end(draft, at) || sees(draft, at, ",|AND|OR|" ENDS_CLAUSE);
    Span span = token_at(draft, at - 1)->span;
    const char *before = draft_quote(draft, span);
    Repair repair = {"SQL-004", span, COST_PLACEHOLDER, .placeholder = true};
    if (at_end &&
        sees(draft, at - 1,
             COMPARISONS "|+|-|/|%|LIKE|IS|AND|OR|SELECT|DISTINCT|WHERE|ON|HAVING|BY|LIMIT")) {
        repair.message = SAY(draft, _("Something is missing after `%s`."), before);
        repair.remedy = _("Finish it, or remove it.");
        repair.edits = draft_insert(draft, span.end, " 1");
    } else if (at_end && sees(draft, at - 1, "FROM|JOIN")) {
        repair.message = SAY(draft, _("No table follows `%s`."), before);
        repair.remedy =
            SAY(draft, _("Name one of %s."), draft_list(draft, names_of_relations(draft), true));
    } else if (sees(draft, at, "ASC|DESC")) {
        repair.span = token_at(draft, at)->span;
        repair.message =
            SAY(draft, _("`%s` belongs only in `ORDER BY`."), token_at(draft, at)->text);
        repair.remedy = _("To sort, add an `ORDER BY` clause.");
        repair.edits = draft_remove(draft, repair.span);
    } else if (is_between_operands(draft, at) && is_in(draft, at, "WHERE|ON|HAVING")) {
        repair.span = tokens_span(draft, at - 1, at + 1);
        repair.message = SAY(draft, _("An operator is missing between `%s` and `%s`."), before,
                             draft_quote(draft, token_at(draft, at)->span));
        repair.remedy = _("Put the comparison that you mean between them, such as `=`.");
        repair.edits = draft_insert(draft, span.end, " =");
    } else {
        return;
    }
    draft_offer(draft, repair);
}

void repair_gaps(Draft *draft) {
    int blamed = draft->blamed;
    if (blamed < 0) {
        /* SQLite gives no place for an ON that has no JOIN. */
        for (int at = 1; at < draft->tokens.count; at++)
            if (lacks_join(draft, at))
                offer_insertions(draft, at);
            else if (sees(draft, at, "ON"))
                offer_swaps(draft, at);
        return;
    }
    for (int at = MAX(0, blamed - 2); at <= blamed; at++) {
        offer_insertions(draft, at);
        offer_commas(draft, at);
        offer_swaps(draft, at);
    }
    int opener = find_behind(draft, blamed, "CASE|" SET_OPERATORS);
    if (opener + 1 < blamed - 2 && sees(draft, blamed, "FROM|THEN|,"))
        offer_insertions(draft, opener + 1);
    offer_removals(draft, blamed);
    offer_unfinished(draft, blamed);
}

/* In `SELECT name emp` the table passes for an alias, and it is the column that is not found. */
void repair_hidden_from(Draft *draft) {
    int end = find_ahead(draft, clause_of(draft, MAX(draft->blamed, 1)) + 1,
                         CLAUSE_WORDS "|" SET_OPERATORS);
    if (sees(draft, end, "FROM") || !is_in(draft, end, "SELECT"))
        return;
    if (lacks_from(draft, end - 1))
        offer_insertions(draft, end - 1);
    offer_keywords(draft, end - 1);
}
