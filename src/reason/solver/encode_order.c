/* Sorting, as a relation between pairs of rows; LIMIT and OFFSET. */
#include "base/language.h"
#include "reason/solver/encoder.h"
#include "sql/plan/dependency.h"

static Term sorts_before(Encoder *encoder, Symbol a, Symbol b, const SortKey *key) {
    Terms *terms = encoder->terms;
    Term by_value = key->descending ? symbol_less(encoder, b, a) : symbol_less(encoder, a, b);
    Term by_null = key->nulls_first ? term_and(terms, a.null, term_not(terms, b.null))
                                    : term_and(terms, b.null, term_not(terms, a.null));
    return term_if(terms, term_or(terms, a.null, b.null), by_null, by_value);
}

Ranking encode_ranking(Encoder *encoder, const SymbolicRelation *relation, SortKeyList order) {
    enum { MOST_ROWS = 1000 };
    Terms *terms = encoder->terms;
    int count = relation->rows.count;
    if (count > MOST_ROWS) {
        encoder_refuse(encoder, N_("the formula would be too large"));
        return (Ranking){0};
    }
    ExprList exprs = {0};
    LIST_FOREACH (key, order)
        LIST_PUSH(encoder->arena, &exprs, key->expr);
    const SymbolList *keys = relation_map(encoder, relation, exprs, encode_sort_keys);
    Ranking ranking = {.count = count,
                       .ahead = ARENA_ARRAY(encoder->arena, Term, count * count),
                       .tied = ARENA_ARRAY(encoder->arena, Term, count * count),
                       .priority =
                           encoder->free_choices ? ARENA_ARRAY(encoder->arena, Term, count) : NULL};
    for (int a = 0; a < count; a++) {
        if (!encoder_goes_on(encoder))
            return (Ranking){0};
        if (ranking.priority)
            ranking.priority[a] = term_fresh(terms, SORT_REAL, "priority");
        for (int b = 0; b < count; b++) {
            Term ahead = terms->no;
            Term tied = terms->yes;
            for (int k = 0; k < order.count && a != b; k++) {
                Symbol x = keys[a].items[k];
                Symbol y = keys[b].items[k];
                ahead =
                    term_or(terms, ahead,
                            term_and(terms, tied, sorts_before(encoder, x, y, &order.items[k])));
                tied = term_and(terms, tied, symbol_same(encoder, x, y));
            }
            ranking.ahead[a * count + b] = ahead;
            ranking.tied[a * count + b] = tied;
        }
    }
    return ranking;
}

Term ranking_precedes(Encoder *encoder, const Ranking *ranking, int a, int b) {
    Terms *terms = encoder->terms;
    Term wins_tie = term_bool(terms, a < b);
    if (ranking->priority && a != b)
        wins_tie =
            (a < b ? term_at_most : term_less)(terms, ranking->priority[a], ranking->priority[b]);
    int pair = a * ranking->count + b;
    return term_or(terms, ranking->ahead[pair], term_and(terms, ranking->tied[pair], wins_tie));
}

/* `unlimited` stands for no count, and for one that the dialect takes for none. */
static Term encode_cut(Encoder *encoder, const Expr *expr, int64_t unlimited) {
    Terms *terms = encoder->terms;
    const Dialect *dialect = encoder->schema->dialect;
    Symbol all = symbol_integer(encoder, term_integer(terms, unlimited));
    if (!expr)
        return all.term;
    Symbol count = encode_expr(encoder, expr);
    Term negative = term_and(terms, term_not(terms, count.null),
                             term_less(terms, count.term, term_integer(terms, 0)));
    Term fails = term_or(terms, dialect_has(dialect, NULL_LIMIT_IS_ALL) ? terms->no : count.null,
                         dialect_has(dialect, NEGATIVE_LIMIT_IS_ALL) ? terms->no : negative);
    Symbol cut = symbol_if(encoder, term_or(terms, count.null, negative), all, count);
    return symbol_or_failure(encoder, cut, fails, "bad limit", (TermList){&count.term, 1}).term;
}

/* Whether fewer than `limit` of the conditions hold. */
static Term fewer_than(Encoder *encoder, TermList conditions, Term limit) {
    Terms *terms = encoder->terms;
    if (limit == term_integer(terms, 1))
        return term_not(terms, term_any(terms, conditions));
    return term_less(terms, encode_count(encoder, conditions), limit);
}

/* Ties cannot show if the sort keys fix all that is shown. */
static bool keys_fix_output(Encoder *encoder, const Rel *rel) {
    Agreement agreement = {encoder->arena};
    LIST_FOREACH (key, rel->order)
        agreement_add(&agreement, key->expr);
    agreement_extend(&agreement, rel->input);
    return LIST_ALL(expr, rel->exprs, agreement_covers(&agreement, rel->input, *expr));
}

static void note_ties(Encoder *encoder, const SymbolicRelation *input, const Ranking *ranking,
                      const SymbolList *shown, const Term *kept) {
    Terms *terms = encoder->terms;
    for (int a = 0; a < ranking->count && encoder_goes_on(encoder); a++) {
        for (int b = 0; b < a; b++) {
            Term matters = term_not(terms, term_equal(terms, kept[a], kept[b]));
            Term tied = term_and(
                terms, ranking->tied[a * ranking->count + b],
                term_and(terms, input->rows.items[a].present, input->rows.items[b].present));
            if (matters != terms->no && tied != terms->no)
                encoder_note(encoder, &encoder->opens,
                             term_and(terms, term_and(terms, matters, tied),
                                      term_not(terms, symbols_same(encoder, shown[a], shown[b]))));
        }
    }
}

/* One row in place of several, of which at most one is there. */
static SymbolicRelation merged(Encoder *encoder, const SymbolicRelation *relation) {
    TermList present = {0};
    LIST_FOREACH (row, relation->rows)
        LIST_PUSH(encoder->arena, &present, row->present);
    SymbolicRelation one = {relation->sources};
    relation_add(encoder, &one, term_any(encoder->terms, present),
                 relation_pick(encoder, relation, present.items, false));
    return one;
}

SymbolicRelation encode_order(Encoder *encoder, const Rel *rel) {
    Terms *terms = encoder->terms;
    if (!rel->limit && !rel->offset)
        return encode_project(encoder, rel);
    SymbolicRelation input = encode_rel(encoder, rel->input);
    if (rel_is_unique_on(encoder->arena, rel->input, (ExprList){0}))
        input = merged(encoder, &input);
    const SymbolList *shown = relation_map(encoder, &input, rel->exprs, encode_exprs);
    SymbolicRelation output = {rel->sources};
    Term offset = encode_cut(encoder, rel->offset, 0);
    Term limit =
        encode_cut(encoder, rel->limit, encoder->stretched ? G_MAXINT / 4 : input.rows.count);
    Term end = term_add(terms, offset, limit);
    Ranking ranking = encode_ranking(encoder, &input, rel->order);
    Term *kept = ARENA_ARRAY(encoder->arena, Term, ranking.count);
    for (int i = 0; i < ranking.count; i++) {
        TermList before = {0};
        TermList ahead = {0};
        for (int j = 0; j < ranking.count; j++) {
            Term present = input.rows.items[j].present;
            LIST_PUSH(encoder->arena, &before,
                      term_and(terms, present, ranking_precedes(encoder, &ranking, j, i)));
            LIST_PUSH(encoder->arena, &ahead,
                      term_and(terms, present, ranking.ahead[j * ranking.count + i]));
        }
        kept[i] = term_and(terms, term_not(terms, fewer_than(encoder, before, offset)),
                           fewer_than(encoder, rel->with_ties ? ahead : before, end));
        kept[i] = term_and(terms, term_and(terms, kept[i], input.rows.items[i].present),
                           term_less(terms, term_integer(terms, 0), limit));
        relation_add_cells(encoder, &output, kept[i], shown[i]);
    }
    if (!keys_fix_output(encoder, rel))
        note_ties(encoder, &input, &ranking, shown, kept);
    return limit == term_integer(terms, 1) && !rel->with_ties ? merged(encoder, &output) : output;
}
