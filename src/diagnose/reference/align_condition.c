/*
 * How the conditions of two SELECTs differ. The operands of an AND or an OR are paired, the most
 * alike first, and each pair is compared in turn. Those of the user's that have no partner go, and
 * those of the model's come.
 */
#include "diagnose/reference/align.h"

/* The model's operands that one of the user's conditions is to have. */
typedef struct {
    AstExprList operands;
    bool is_or;
    bool under_and; /* so an OR needs brackets */
} Wanted;

static bool has_brackets(const AstExpr *connective) {
    return connective->span.start != connective->args.items[0]->span.start;
}

/* What is in brackets stays whole, so that any operand can be cut out of the text. */
static AstExprList operands_of(Arena *arena, AstExpr *condition, bool is_or) {
    AstExprList operands = {0};
    if (!outline_is_operator(condition, is_or ? "or" : "and")) {
        LIST_PUSH(arena, &operands, condition);
        return operands;
    }
    LIST_FOREACH (side, condition->args) {
        AstExprList inner = syntax_connects(*side) && !has_brackets(*side)
                                ? operands_of(arena, *side, is_or)
                                : (AstExprList){side, 1};
        LIST_APPEND(arena, &operands, inner);
    }
    return operands;
}

/* How well the user's condition has each of the model's tests, on average. */
static int likeness_of(const Pairing *pairing, const AstExpr *own, const AstExpr *theirs) {
    if (syntax_connects(theirs)) {
        int sum = likeness_of(pairing, own, theirs->args.items[0]) +
                  likeness_of(pairing, own, theirs->args.items[1]);
        return (sum + 1) / 2;
    }
    if (!syntax_connects(own))
        return test_likeness(pairing, own, theirs);
    int left = likeness_of(pairing, own->args.items[0], theirs);
    int right = likeness_of(pairing, own->args.items[1], theirs);
    /* A test by itself is a better partner than one among others. */
    return MIN(MAX(left, right), LIKENESS_OF_SAME - 1);
}

/* For each of the user's operands, the place of its partner, or -1. */
static int *pair_operands(const Pairing *pairing, AstExprList own, AstExprList theirs, int least) {
    Arena *arena = pairing->to->arena;
    int *partners = ARENA_ARRAY(arena, int, own.count);
    bool *taken = ARENA_ARRAY(arena, bool, theirs.count);
    int *likeness = ARENA_ARRAY(arena, int, own.count *theirs.count);
    for (int i = 0; i < own.count; i++) {
        partners[i] = -1;
        for (int j = 0; j < theirs.count; j++)
            likeness[i * theirs.count + j] = likeness_of(pairing, own.items[i], theirs.items[j]);
    }
    for (int level = LIKENESS_OF_SAME; level >= least; level--) {
        for (int i = 0; i < own.count; i++) {
            for (int j = 0; partners[i] < 0 && j < theirs.count; j++) {
                if (!taken[j] && likeness[i * theirs.count + j] == level) {
                    partners[i] = j;
                    taken[j] = true;
                }
            }
        }
    }
    return partners;
}

static AstExprList unpaired(Arena *arena, AstExprList theirs, const int *partners, int count) {
    AstExprList rest = {0};
    for (int j = 0; j < theirs.count; j++)
        if (!ARRAY_ANY(partner, partners, count, *partner == j))
            LIST_PUSH(arena, &rest, theirs.items[j]);
    return rest;
}

static const char *operand_text(const Pairing *pairing, const AstExpr *operand, bool beside_and) {
    const char *text = translate_span(pairing, operand->span);
    return beside_and && outline_is_loose(operand) ? arena_printf(pairing->to->arena, "(%s)", text)
                                                   : text;
}

static const char *wanted_text(const Pairing *pairing, Wanted wanted) {
    Arena *arena = pairing->to->arena;
    bool several = wanted.operands.count > 1;
    TextList texts = {0};
    LIST_FOREACH (operand, wanted.operands)
        LIST_PUSH(arena, &texts,
                  operand_text(pairing, *operand, several ? !wanted.is_or : wanted.under_and));
    const char *text = text_list_join(arena, texts, wanted.is_or ? " OR " : " AND ");
    return several && wanted.is_or && wanted.under_and ? arena_printf(arena, "(%s)", text) : text;
}

static bool names_values(const ParsedQuery *parsed, const AstExpr *condition) {
    return syntax_connects(condition) ? LIST_ALL(side, condition->args, names_values(parsed, *side))
                                      : test_names_a_value(parsed, condition);
}

/* As people do who copy from the expected rows. That one value is alike is then chance. */
static bool lists_other_values(const Pairing *pairing, const AstExpr *own, Wanted wanted) {
    return outline_is_operator(own, "or") && names_values(pairing->to, own) &&
           !(wanted.is_or && wanted.operands.count > 1 &&
             LIST_ALL(test, wanted.operands, names_values(pairing->from, *test))) &&
           LIST_ALL(test, wanted.operands, likeness_of(pairing, own, *test) < LIKENESS_OF_SAME / 2);
}

static bool align_operands(Proposer *proposer, const Pairing *pairing, AstExpr *own, Wanted wanted);

/* Returns whether the changed condition is an OR with no brackets. */
static bool align_pair(Proposer *proposer, const Pairing *pairing, AstExpr *own, AstExpr *theirs,
                       bool under_and) {
    if (!syntax_connects(own) && !syntax_connects(theirs)) {
        if (!pairing_same(pairing, own, theirs))
            align_test(proposer, pairing, own, theirs);
        return false;
    }
    bool is_or = outline_is_operator(syntax_connects(theirs) ? theirs : own, "or");
    return align_operands(proposer, pairing, own,
                          (Wanted){operands_of(proposer->arena, theirs, is_or), is_or, under_and});
}

/* The user's operands; if those are the right ones with the wrong connective, that is changed. */
static AstExprList reconnect(Proposer *proposer, const Pairing *pairing, AstExpr *own,
                             Wanted wanted) {
    AstExprList others = operands_of(proposer->arena, own, !wanted.is_or);
    const int *partners = pair_operands(pairing, others, wanted.operands, LIKENESS_OF_SUBJECT);
    if (others.count == 1 || ARRAY_ANY(partner, partners, others.count, *partner < 0))
        return operands_of(proposer->arena, own, wanted.is_or);
    QueryChange *change = propose_change(proposer, FAULT_LOGIC, own->span);
    for (int i = 0; i < others.count - 1; i++)
        edits_replace(proposer->arena, &change->edits,
                      outline_token_at(pairing->to->tokens, others.items[i]->span.end)->span,
                      wanted.is_or ? "OR" : "AND");
    return others;
}

/* Each run of operands with no partner goes as one, or gives way to one of the `missing`. */
static void drop_unpaired(Proposer *proposer, const Pairing *pairing, AstExprList own,
                          const int *partners, Wanted *missing) {
    for (int first = 0, end = 0; first < own.count; first = end + 1) {
        for (end = first; end < own.count && partners[end] < 0;)
            end++;
        if (end == first)
            continue;
        Span run = span_join(own.items[first]->span, own.items[end - 1]->span);
        if (missing->operands.count > 0) {
            propose_text(proposer, FAULT_CONDITION, run, "%s",
                         operand_text(pairing, *missing->operands.items++, !missing->is_or));
            missing->operands.count--;
            continue;
        }
        edits_replace(proposer->arena, &propose_change(proposer, FAULT_EXTRA_CONDITION, run)->edits,
                      first > 0 ? (Span){own.items[first - 1]->span.end, run.end}
                                : (Span){run.start, own.items[end]->span.start},
                      "");
    }
}

/* `span` holds the user's operands, and gets brackets before the first of these if it is loose. */
static void add_missing(Proposer *proposer, const Pairing *pairing, Span span, bool is_loose,
                        Wanted missing) {
    Arena *arena = proposer->arena;
    LIST_FOREACH (operand, missing.operands) {
        QueryChange *change = propose_change(proposer, FAULT_MISSING_CONDITION, span);
        if (is_loose && operand == missing.operands.items)
            change_bracket(proposer, change, span);
        edits_insert(arena, &change->edits, span.end,
                     arena_printf(arena, " %s %s", missing.is_or ? "OR" : "AND",
                                  operand_text(pairing, *operand, !missing.is_or)));
    }
}

static bool align_operands(Proposer *proposer, const Pairing *pairing, AstExpr *own,
                           Wanted wanted) {
    Arena *arena = proposer->arena;
    g_assert(wanted.operands.count > 0);
    bool several = wanted.operands.count > 1;
    bool listed = lists_other_values(pairing, own, wanted);
    if (listed || LIST_ALL(operand, wanted.operands, likeness_of(pairing, own, *operand) == 0)) {
        const char *text = wanted_text(pairing, wanted);
        propose_text(proposer, listed ? FAULT_LISTED_VALUES : FAULT_CONDITION, own->span, "%s",
                     text);
        return !wanted.under_and &&
               (several ? wanted.is_or : outline_is_loose(wanted.operands.items[0]));
    }
    int first_change = proposer->changes.count;
    AstExprList mine = reconnect(proposer, pairing, own, wanted);
    g_assert(mine.count > 0);
    const int *partners = pair_operands(pairing, mine, wanted.operands, 1);
    bool under_and = several ? !wanted.is_or && mine.count > 1 : wanted.under_and;
    bool loose = false;
    for (int i = 0; i < mine.count; i++)
        if (partners[i] >= 0)
            loose |= align_pair(proposer, pairing, mine.items[i],
                                wanted.operands.items[partners[i]], under_and);
    Wanted missing = {unpaired(arena, wanted.operands, partners, mine.count), wanted.is_or};
    drop_unpaired(proposer, pairing, mine, partners, &missing);
    Span all = span_join(mine.items[0]->span, mine.items[mine.count - 1]->span);
    add_missing(proposer, pairing, all, loose && !wanted.is_or, missing);

    loose = several ? wanted.is_or : loose;
    bool bracketed = mine.count > 1 && has_brackets(own);
    if (proposer->changes.count == first_change)
        return loose && !bracketed;
    QueryChange *last = &proposer->changes.items[proposer->changes.count - 1];
    if (bracketed && !several && !loose) {
        edits_replace(arena, &last->edits, (Span){own->span.start, all.start}, "");
        edits_replace(arena, &last->edits, (Span){all.end, own->span.end}, "");
    } else if (!bracketed && loose && wanted.under_and) {
        change_bracket(proposer, last, all);
    }
    return loose && !bracketed && !wanted.under_and;
}

static void align_conjuncts(Proposer *proposer, const Pairing *pairing, AstExpr *own,
                            AstExprList theirs) {
    if (theirs.count == 1)
        align_pair(proposer, pairing, own, theirs.items[0], false);
    else
        align_operands(proposer, pairing, own, (Wanted){theirs});
}

static void align_clause(Proposer *proposer, const Pairing *pairing, Clause clause, AstExpr *own,
                         AstExprList theirs) {
    const Outline *outline = &pairing->target->outline;
    if (own && theirs.count > 0) {
        align_conjuncts(proposer, pairing, own, theirs);
        LIST_FOREACH (change, proposer->changes)
            if (change->fault == FAULT_MISSING_CONDITION &&
                span_contains(change->span, own->span) &&
                span_contains(outline->clauses[clause], change->span))
                change->span = outline->clauses[clause];
    } else if (own) {
        change_clause(proposer, propose_change(proposer, FAULT_EXTRA_CONDITION, own->span), outline,
                      clause, NULL);
    } else if (theirs.count > 0) {
        propose_condition(proposer, pairing->target, clause, wanted_text(pairing, (Wanted){theirs}),
                          false);
    }
}

/* The model's outer join of the same tables, or NULL. `kind` is as seen from the user's sides. */
static const AstFrom *find_outer_join(const Pairing *pairing, const AstFrom *own, JoinKind *kind) {
    LIST_FOREACH (join, pairing->source->joins) {
        const FromItem *const *range =
            LIST_FIND(listed, pairing->source->ranges, (*listed)->from == (*join)->right);
        const FromItem *partner = range ? pairing_counterpart(pairing, *range, "") : NULL;
        if ((*join)->join == JOIN_INNER || !partner ||
            (partner->from != own->right && partner->from != own->left))
            continue;
        *kind = (*join)->join;
        if (partner->from == own->left && *kind != JOIN_FULL)
            *kind = *kind == JOIN_LEFT ? JOIN_RIGHT : JOIN_LEFT;
        return *join;
    }
    *kind = JOIN_INNER;
    return NULL;
}

/* Takes out of `pool` the conditions that are like those of an ON. */
static AstExprList take_alike(const Pairing *pairing, AstExpr *on, AstExprList *pool) {
    Arena *arena = pairing->to->arena;
    AstExprList own = outline_operands(arena, on, "and");
    const int *partners = pair_operands(pairing, own, *pool, 1);
    AstExprList taken = {0};
    for (int i = 0; i < own.count; i++)
        if (partners[i] >= 0)
            LIST_PUSH(arena, &taken, pool->items[partners[i]]);
    *pool = unpaired(arena, *pool, partners, own.count);
    return taken;
}

/* Takes out of `pool` its first comparison of two columns, if it has one. */
static AstExprList take_link(Arena *arena, AstExprList *pool) {
    AstExpr *const *link = LIST_FIND(
        test, *pool,
        syntax_compares(*test) && LIST_ALL(side, (*test)->args, (*side)->kind == AST_COLUMN));
    AstExprList taken = {0};
    if (link)
        LIST_PUSH(arena, &taken, *link);
    LIST_REMOVE_IF(test, pool, LIST_HAS(taken, *test));
    return taken;
}

/* With inner joins it is all one whether a condition is in ON or in WHERE, so those are pooled. */
void align_joins_and_where(Proposer *proposer, const Pairing *pairing) {
    Arena *arena = proposer->arena;
    AstExprList pool = {0};
    LIST_FOREACH (join, pairing->source->joins)
        if ((*join)->join == JOIN_INNER)
            conjuncts_add(arena, (*join)->on, &pool);
    conjuncts_add(arena, pairing->source->select->where, &pool);
    LIST_FOREACH (at, pairing->target->joins) {
        const AstFrom *join = *at;
        JoinKind kind = JOIN_INNER;
        const AstFrom *outer = find_outer_join(pairing, join, &kind);
        if (kind != join->join)
            propose_join_kind(proposer, join, kind);
        AstExprList theirs = outer ? outline_operands(arena, outer->on, "and")
                                   : take_alike(pairing, join->on, &pool);
        if (join->on && theirs.count == 0 && !outer)
            theirs = take_link(arena, &pool);
        if (join->on && theirs.count > 0)
            align_conjuncts(proposer, pairing, join->on, theirs);
    }
    align_clause(proposer, pairing, CLAUSE_WHERE, pairing->target->select->where, pool);
}

void align_having(Proposer *proposer, const Pairing *pairing) {
    align_clause(proposer, pairing, CLAUSE_HAVING, pairing->target->select->having,
                 outline_operands(proposer->arena, pairing->source->select->having, "and"));
}
