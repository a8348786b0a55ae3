/* Statements and clauses: out of order, repeated, or cut in two. */
#include "diagnose/invalid/strategies.h"

typedef enum {
    SECTION_SELECT,
    SECTION_FROM,
    SECTION_JOIN,
    SECTION_WHERE,
    SECTION_GROUP,
    SECTION_HAVING,
    SECTION_WINDOW,
    SECTION_ORDER,
    SECTION_LIMIT,
    SECTION_OFFSET,
    SECTION_KINDS,
} SectionKind;

static const struct {
    const char *words;
    const char *title;
} CLAUSES[SECTION_KINDS] = {
    {"SELECT", "SELECT"},  {"FROM", "FROM"},     {JOIN_WORDS, "JOIN"}, {"WHERE", "WHERE"},
    {"GROUP", "GROUP BY"}, {"HAVING", "HAVING"}, {"WINDOW", "WINDOW"}, {"ORDER", "ORDER BY"},
    {"LIMIT", "LIMIT"},    {"OFFSET", "OFFSET"},
};

static const char THE_ORDER[] = N_("A query's clauses have one order: SELECT, FROM with its joins, "
                                   "WHERE, GROUP BY, HAVING, ORDER BY, LIMIT.");

typedef struct {
    SectionKind kind;
    int first;
    int end;
} Section;

typedef LIST(Section) SectionList;

static SectionKind kind_at(const Draft *draft, int at) {
    if (sees(draft, at, "LEFT|RIGHT") && sees(draft, at + 1, "("))
        return SECTION_KINDS;
    SectionKind kind = 0;
    while (kind < SECTION_KINDS && !sees(draft, at, CLAUSES[kind].words))
        kind++;
    return kind;
}

/* The clauses of the SELECT that `inside` is in. Joins that follow each other are one clause. */
static SectionList split_clauses(const Draft *draft, int inside) {
    static const char STARTS[] = CLAUSE_WORDS "|OFFSET|" JOIN_WORDS "|" SET_OPERATORS;
    SectionList clauses = {0};
    int at = find_ahead(draft, find_behind(draft, inside, SET_OPERATORS) + 1, STARTS);
    while (!sees_end(draft, at) && !sees(draft, at, ")|" SET_OPERATORS)) {
        Section clause = {kind_at(draft, at), at, find_ahead(draft, at + 1, STARTS)};
        Section *last = clauses.count > 0 ? &clauses.items[clauses.count - 1] : NULL;
        if (last && (clause.kind == SECTION_KINDS ||
                     (clause.kind == SECTION_JOIN && last->kind == SECTION_JOIN)))
            last->end = clause.end;
        else if (clause.kind != SECTION_KINDS)
            LIST_PUSH(draft->arena, &clauses, clause);
        at = clause.end;
    }
    return clauses;
}

static Span clause_span(const Draft *draft, Section clause) {
    return tokens_span(draft, clause.first, clause.end);
}

static int body_of(Section clause) {
    return clause.first + 1 + (clause.kind == SECTION_GROUP || clause.kind == SECTION_ORDER);
}

static void offer_move(Draft *draft, Section moved, Section target) {
    const char *title = CLAUSES[moved.kind].title;
    const char *other = CLAUSES[target.kind].title;
    int at = token_at(draft, target.first)->span.start;
    const char *gap = edit_clause_break(draft->arena, draft->source, clause_span(draft, moved).end);
    Repair repair = {
        "SQL-005",       clause_span(draft, moved),
        COST_LIKELY,     SAY(draft, _("`%s` must come before `%s`."), title, other),
        _(THE_ORDER),    SAY(draft, _("Move the `%s` clause before `%s`."), title, other),
        .anywhere = true};
    edits_insert(draft->arena, &repair.edits, at,
                 SAY(draft, "%s%s", draft_text(draft, repair.span), gap));
    edits_replace(draft->arena, &repair.edits,
                  (Span){clause_start(draft, moved.first), repair.span.end}, "");
    draft_offer(draft, repair);
}

static const char *condition_text(const Draft *draft, int first, int end) {
    const char *text = tokens_text(draft, first, end);
    return find_ahead(draft, first, "OR") < end ? SAY(draft, "(%s)", text) : text;
}

/* `second` directly follows `first`. */
static void offer_merge(Draft *draft, Section first, Section second) {
    const char *title = CLAUSES[first.kind].title;
    bool is_list = first.kind == SECTION_GROUP || first.kind == SECTION_ORDER;
    bool linked = sees(draft, second.first - 1, is_list ? "," : "AND|OR");
    Span keyword = tokens_span(draft, second.first, body_of(second));
    Repair repair = {"SQL-005", keyword, COST_LIKELY - 1,
                     SAY(draft, _("A query can have only one `%s`."), title)};
    if (linked) {
        repair.remedy = SAY(draft, _("Remove the second `%s`."), title);
        repair.edits = draft_remove(draft, keyword);
    } else if (is_list && sees(draft, second.first - 1, "AND")) {
        repair.remedy = _("List all the terms in the first, with commas between them.");
        repair.edits = draft_replace(
            draft, (Span){token_at(draft, second.first - 2)->span.end, keyword.end}, ",");
    } else if (is_list) {
        repair.remedy = _("List all the terms in the first, with commas between them.");
        repair.edits = draft_both(draft, draft_insert(draft, clause_span(draft, first).end, ","),
                                  draft_remove(draft, keyword));
    } else if (first.kind == SECTION_WHERE || first.kind == SECTION_HAVING) {
        repair.remedy = _("Join the conditions with `AND`.");
        repair.edits = draft_replace(draft, keyword, draft_keywords(draft, "AND"));
        for (const Section *part = (Section[]){first, second, {0}}; part->end; part++)
            edits_replace(draft->arena, &repair.edits,
                          tokens_span(draft, body_of(*part), part->end),
                          condition_text(draft, body_of(*part), part->end));
    } else {
        repair.remedy = first.kind == SECTION_SELECT
                            ? _("Give one query at a time, or combine them with `UNION`.")
                            : _("Keep the one that you mean.");
    }
    draft_offer(draft, repair);
}

static void offer_as_having(Draft *draft, Section where) {
    Span span = token_at(draft, where.first)->span;
    draft_offer(draft,
                (Repair){"SQL-024", clause_span(draft, where), COST_LIKELY - 1,
                         _("A condition on groups needs `HAVING`, not `WHERE`."),
                         _("`WHERE` comes before `GROUP BY`, and chooses single rows."),
                         _("Write `HAVING`."),
                         .edits = draft_replace(draft, span, draft_keywords(draft, "HAVING"))});
}

static void offer_reordering(Draft *draft, SectionList clauses) {
    for (int i = 1; i < clauses.count; i++) {
        Section clause = clauses.items[i];
        Section previous = clauses.items[i - 1];
        if (clause.kind > previous.kind)
            continue;
        if (clause.kind == previous.kind) {
            offer_merge(draft, previous, clause);
            return;
        }
        if (clause.kind == SECTION_WHERE && previous.kind == SECTION_GROUP &&
            has_aggregate(draft, clause.first, clause.end))
            offer_as_having(draft, clause);
        if (clause.kind <= SECTION_FROM && clauses.items[0].kind == clause.kind) {
            offer_merge(draft, clauses.items[0], clause);
            return;
        }
        int target = 0;
        while (clauses.items[target].kind <= clause.kind)
            target++;
        offer_move(draft, clause, clauses.items[target]);
        return;
    }
}

/* ORDER BY or LIMIT in a part of a compound other than the last. */
static void offer_for_compound(Draft *draft, int set) {
    SectionList clauses = split_clauses(draft, set);
    int tail = clauses.count;
    while (tail > 0 && clauses.items[tail - 1].kind >= SECTION_ORDER)
        tail--;
    if (tail == 0 || tail == clauses.count)
        return;
    Span span = tokens_span(draft, clauses.items[tail].first, set);
    Repair repair = {"SQL-057",
                     span,
                     COST_LIKELY,
                     SAY(draft, _("`%s` cannot come before `%s`."),
                         CLAUSES[clauses.items[tail].kind].title, token_at(draft, set)->text),
                     _("In a compound query it goes at the very end, and applies to the whole."),
                     .anywhere = true};
    int end = find_ahead(draft, set, "");
    int last_tail = find_ahead(draft, find_behind(draft, end, SET_OPERATORS), "ORDER|LIMIT");
    if (clauses.items[clauses.count - 1].kind > SECTION_ORDER) {
        const char *opening = draft_keywords(draft, "SELECT * FROM (");
        repair.remedy = _("To limit a part by itself, make it a subquery.");
        repair.edits = draft_both(
            draft, draft_insert(draft, clause_span(draft, clauses.items[0]).start, opening),
            draft_insert(draft, span.end, ")"));
        if (sees(draft, find_ahead(draft, last_tail, "LIMIT"), "LIMIT")) {
            int last = find_behind(draft, end, "SELECT");
            edits_insert(draft->arena, &repair.edits, token_at(draft, last)->span.start, opening);
            edits_insert(draft->arena, &repair.edits, token_at(draft, end - 1)->span.end, ")");
        }
    } else {
        repair.remedy =
            last_tail < end ? _("Keep only the last `ORDER BY`.") : _("Move it to the end.");
        repair.edits = draft_remove(draft, span);
        if (last_tail == end)
            repair.edits =
                draft_both(draft, repair.edits, add_clause(draft, end, draft_text(draft, span)));
    }
    draft_offer(draft, repair);
}

/* SQLite takes no brackets around the parts of a compound. */
static void offer_unbracketed(Draft *draft, int open) {
    int close = token_at(draft, open)->closer;
    if (!sees(draft, open, "(") || !sees(draft, open + 1, "SELECT|WITH") ||
        !sees(draft, close, ")"))
        return;
    Span span = token_at(draft, open)->span;
    bool simple = find_ahead(draft, open + 1, "ORDER|LIMIT|WITH|" SET_OPERATORS) == close;
    draft_offer(
        draft,
        (Repair){
            "SQL-089", tokens_span(draft, open, open + 2), COST_LIKELY,
            _("SQLite takes no brackets around a whole query, or around a part of a compound."),
            .remedy =
                simple ? _("Remove the brackets.") : _("Put `SELECT * FROM` before the bracket."),
            .edits =
                simple ? draft_both(draft, draft_replace(draft, span, ""),
                                    draft_remove(draft, token_at(draft, close)->span))
                       : draft_insert(draft, span.start, draft_keywords(draft, "SELECT * FROM "))});
}

void repair_clauses(Draft *draft) {
    int blamed = draft->blamed;
    bool about_compound = draft_sqlite_says(draft, "should come after");
    for (int at = 0; at < draft->tokens.count; at++)
        if (sees(draft, at, SET_OPERATORS) && (about_compound || at == blamed))
            offer_for_compound(draft, at);
    if (blamed < 0)
        return;
    if (kind_at(draft, blamed) < SECTION_KINDS || kind_at(draft, blamed - 1) == SECTION_OFFSET)
        offer_reordering(draft, split_clauses(draft, blamed));
    if (blamed == 0 || sees(draft, blamed - 1, "ALL|" SET_OPERATORS))
        offer_unbracketed(draft, blamed);
}

static void offer_semicolon(Draft *draft, int at) {
    Span span = token_at(draft, at)->span;
    bool continues = sees(draft, at - 1, "ALL|" SET_OPERATORS) ||
                     (sees(draft, 0, "WITH") && find_ahead(draft, 0, "SELECT") == at);
    if (!continues && sees(draft, at + 1, "SELECT|WITH|INSERT|UPDATE|DELETE|CREATE|DROP")) {
        /* The errors of the first statement come first. */
        if (draft->symptom.code == ERROR_INPUT && !(draft->syntax && draft->syntax->writes))
            draft_offer(draft, (Repair){"SQL-059", tokens_span(draft, at, at + 2), COST_FINAL,
                                        _("A second statement starts here."),
                                        .remedy = _("Give one query at a time.")});
        return;
    }
    Repair repair = {"SQL-059",
                     span,
                     COST_CERTAIN,
                     _("This semicolon ends the statement too soon."),
                     _("What follows a semicolon is read as a new statement."),
                     _("Remove the semicolon."),
                     .edits = draft_remove(draft, span),
                     .anywhere = true};
    draft_offer(draft, repair);
    repair.cost--;
    repair.remedy = _("Write a comma.");
    repair.edits = draft_replace(draft, span, ",");
    if (operand_end(draft, at + 1) > at + 1 &&
        sees(draft, find_ahead(draft, at + 1, "FROM"), "FROM"))
        draft_offer(draft, repair);
}

void repair_statements(Draft *draft) {
    static const char CHANGES[] = "CREATE|DROP|ALTER|PRAGMA|ATTACH|"
                                  "DETACH|VACUUM|TRUNCATE|BEGIN|SHOW|DESCRIBE|USE";
    if (draft->tokens.count == 1 || sees(draft, 0, CHANGES)) {
        draft_offer(
            draft,
            (Repair){
                "SQL-070", token_at(draft, 0)->span, COST_FINAL,
                draft->tokens.count == 1 ? _("There is no query.")
                                         : SAY(draft, _("`%s` starts neither a query nor a write."),
                                               token_at(draft, 0)->text),
                _("Only a statement that reads or writes rows is diagnosed."),
                _("Give one that starts with `SELECT`, `WITH`, `INSERT`, `UPDATE` or `DELETE`.")});
        return;
    }
    for (int at = 1; at < draft->tokens.count; at++) {
        if (sees(draft, at, ";") && !sees_end(draft, at + 1)) {
            offer_semicolon(draft, at);
            return;
        }
    }
}
