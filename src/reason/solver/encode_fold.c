/* The aggregates, over a group or a frame. */
#include "reason/solver/encoder.h"

FoldInput encode_fold_input(Encoder *encoder, const Aggregate *aggregate, TypeKind type,
                            const SymbolicRelation *input) {
    Terms *terms = encoder->terms;
    Term outer = encoder->guard;
    int count = input->rows.count;
    FoldInput fold_input = {.aggregate = aggregate,
                            .type = type,
                            .count = count,
                            .counts = ARENA_ARRAY(encoder->arena, Term, count),
                            .args = relation_map(encoder, input, aggregate->args, encode_exprs),
                            .keys = ARENA_ARRAY(encoder->arena, SymbolList, count)};
    bool sums = aggregate->kind >= AGGREGATE_SUM && aggregate->kind <= AGGREGATE_AVG;
    bool compares =
        aggregate->distinct || aggregate->kind == AGGREGATE_MIN || aggregate->kind == AGGREGATE_MAX;
    for (int i = 0; i < count; i++) {
        relation_load(encoder, input, &input->rows.items[i], outer);
        fold_input.counts[i] = encode_holds(encoder, aggregate->filter);
        for (int a = 0; a < aggregate->args.count; a++) {
            Symbol *value = &fold_input.args[i].items[a];
            const Expr *argument = aggregate->args.items[a];
            fold_input.counts[i] =
                term_and(terms, fold_input.counts[i], term_not(terms, value->null));
            value->null = value->null == terms->yes ? terms->yes : terms->no;
            LIST_PUSH(encoder->arena, &fold_input.keys[i],
                      compares ? symbol_collated(encoder, *value, expr_collation(argument))
                               : *value);
            if (sums)
                *value = symbol_summable(encoder, *value, argument);
        }
        LIST_FOREACH (key, aggregate->order)
            LIST_PUSH(encoder->arena, &fold_input.keys[i], encode_expr(encoder, key->expr));
    }
    encoder->guard = outer;
    return fold_input;
}

static SymbolList arguments_as_keys(const FoldInput *fold_input, int row) {
    return (SymbolList){fold_input->keys[row].items, fold_input->aggregate->args.count};
}

/* Whether each row goes into the aggregate. Where repeats cannot matter, they are merged. */
static TermList rows_taken(Encoder *encoder, const FoldInput *fold_input, const Term *members) {
    Terms *terms = encoder->terms;
    AggregateKind kind = fold_input->aggregate->kind;
    bool is_extreme = kind == AGGREGATE_MIN || kind == AGGREGATE_MAX;
    TermList taken = {ARENA_ARRAY(encoder->arena, Term, fold_input->count), fold_input->count};
    for (int i = 0; i < fold_input->count; i++) {
        taken.items[i] = term_and(terms, members[i], fold_input->counts[i]);
        for (int j = 0; (is_extreme || fold_input->aggregate->distinct) && j < i; j++) {
            if (taken.items[i] != terms->no && symbols_coincide(arguments_as_keys(fold_input, i),
                                                                arguments_as_keys(fold_input, j))) {
                taken.items[j] = term_or(terms, taken.items[j], taken.items[i]);
                taken.items[i] = terms->no;
            }
        }
    }
    for (int i = fold_input->count - 1; fold_input->aggregate->distinct && !is_extreme && i >= 0;
         i--)
        for (int j = 0; j < i && taken.items[i] != terms->no; j++)
            if (taken.items[j] != terms->no)
                taken.items[i] = term_and(
                    terms, taken.items[i],
                    term_not(terms, term_and(terms, taken.items[j],
                                             symbols_same(encoder, arguments_as_keys(fold_input, i),
                                                          arguments_as_keys(fold_input, j)))));
    return taken;
}

static Symbol encode_sum(Encoder *encoder, const FoldInput *fold_input, TermList taken) {
    Terms *terms = encoder->terms;
    TermList addends = {0};
    TermList wholes = {0};
    for (int i = 0; i < taken.count; i++) {
        const Symbol *value = &fold_input->args[i].items[0];
        TermList parts = value->term->shape == SHAPE_SUM ? value->term->parts
                                                         : (TermList){(Term *)&value->term, 1};
        LIST_FOREACH (part, parts)
            LIST_PUSH(encoder->arena, &addends,
                      term_if(terms, taken.items[i], *part, term_integer(terms, 0)));
        LIST_PUSH(encoder->arena, &wholes, term_implies(terms, taken.items[i], value->whole));
    }
    AggregateKind kind = fold_input->aggregate->kind;
    Term sum = term_sum(terms, addends);
    Term null = kind == AGGREGATE_TOTAL ? terms->no : term_not(terms, term_any(terms, taken));
    Term whole = fold_input->type == TYPE_NUMBER
                     ? term_all(terms, wholes)
                     : term_bool(terms, fold_input->type == TYPE_INTEGER);
    return symbol_number(
        encoder, null, whole,
        kind == AGGREGATE_AVG ? encode_ratio(encoder, sum, term_count(terms, taken)) : sum);
}

/* The least or greatest value, and in `key` the same under its collation. */
static Symbol encode_extreme(Encoder *encoder, const FoldInput *fold_input, TermList taken,
                             Symbol *key) {
    Terms *terms = encoder->terms;
    bool least = fold_input->aggregate->kind == AGGREGATE_MIN;
    Symbol best = symbol_null(encoder);
    Term none = terms->yes;
    *key = best;
    for (int i = 0; i < taken.count; i++) {
        if (taken.items[i] == terms->no)
            continue;
        Symbol next = fold_input->keys[i].items[0];
        Term better = least ? symbol_less(encoder, next, *key) : symbol_less(encoder, *key, next);
        Term wins = none == terms->yes
                        ? none
                        : term_and(terms, taken.items[i], term_or(terms, none, better));
        best = symbol_if(encoder, wins, fold_input->args[i].items[0], best);
        *key = symbol_if(encoder, wins, next, *key);
        none = term_and(terms, none, term_not(terms, taken.items[i]));
    }
    best.null = key->null = none;
    best.constant = NULL;
    return best;
}

/* Any other aggregate is an unknown function of its rows, in the order in which they are listed. */
static Symbol encode_other_fold(Encoder *encoder, const FoldInput *fold_input, TermList taken) {
    Terms *terms = encoder->terms;
    const Aggregate *aggregate = fold_input->aggregate;
    g_autoptr(GString) name = g_string_new(NULL);
    g_string_printf(name, "aggregate %d of %d to %s", aggregate->kind, taken.count,
                    type_name(fold_input->type));
    LIST_FOREACH (key, aggregate->order)
        g_string_append_printf(name, " by %d%d%d", key->descending, key->nulls_first,
                               expr_collation(key->expr));
    TermList spelt = {0};
    symbol_spell(encoder, symbol_constant(encoder, aggregate->separator), true, &spelt);
    TermList opens = {0};
    for (int i = 0; i < taken.count; i++) {
        SymbolList seen = fold_input->keys[i];
        for (int k = -1; k < seen.count; k++) {
            Symbol value = k < 0 ? fold_input->args[i].items[0] : seen.items[k];
            symbol_spell(encoder, symbol_if(encoder, taken.items[i], value, symbol_null(encoder)),
                         true, &spelt);
        }
        for (int j = 0; aggregate->kind == AGGREGATE_CONCAT && j < i; j++) {
            Term tied = term_and(terms, taken.items[i], taken.items[j]);
            for (int k = 0; k < aggregate->order.count; k++) {
                Collation collation = expr_collation(aggregate->order.items[k].expr);
                tied = term_and(
                    terms, tied,
                    symbol_same(
                        encoder, symbol_collated(encoder, seen.items[1 + k], collation),
                        symbol_collated(encoder, fold_input->keys[j].items[1 + k], collation)));
            }
            LIST_PUSH(encoder->arena, &opens,
                      term_and(terms, tied,
                               term_not(terms, symbols_same(encoder, fold_input->args[i],
                                                            fold_input->args[j]))));
        }
    }
    encoder_overlook(encoder, "an aggregate that the solver cannot see into");
    if (aggregate->kind == AGGREGATE_CONCAT)
        spell_places(encoder, aggregate->args.items[0], &spelt);
    Term open = term_any(terms, opens);
    encoder_note(encoder, &encoder->opens, open);
    LIST_PUSH(encoder->arena, &spelt,
              term_if(terms, encoder->free_choices ? open : terms->no,
                      term_fresh(terms, SORT_INT, "order"), term_integer(terms, 0)));
    return symbol_unknown(encoder, fold_input->type, name->str, spelt);
}

Symbol encode_fold(Encoder *encoder, const FoldInput *fold_input, const Term *members) {
    TermList taken = rows_taken(encoder, fold_input, members);
    switch (fold_input->aggregate->kind) {
    case AGGREGATE_COUNT:
        return symbol_integer(encoder, term_count(encoder->terms, taken));
    case AGGREGATE_SUM:
    case AGGREGATE_TOTAL:
    case AGGREGATE_AVG:
        return encode_sum(encoder, fold_input, taken);
    case AGGREGATE_MIN:
    case AGGREGATE_MAX:
        return encode_extreme(encoder, fold_input, taken, &(Symbol){0});
    default:
        return encode_other_fold(encoder, fold_input, taken);
    }
}

Term *fold_input_at_extreme(Encoder *encoder, const FoldInput *fold_input, const Term *members) {
    Terms *terms = encoder->terms;
    Symbol best = {0};
    encode_extreme(encoder, fold_input, rows_taken(encoder, fold_input, members), &best);
    Term *candidates = ARENA_ARRAY(encoder->arena, Term, fold_input->count);
    for (int i = 0; i < fold_input->count; i++) {
        Term reaches = term_and(terms, fold_input->counts[i],
                                symbol_equal(encoder, fold_input->keys[i].items[0], best));
        candidates[i] = term_and(terms, members[i], term_or(terms, best.null, reaches));
    }
    return candidates;
}
