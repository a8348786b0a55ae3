/* The aggregates, over a group or a frame. */
#include "base/language.h"
#include "reason/solver/encoder.h"

/* The values that a piece of an array or a document is built of. Unlike ones make unlike pieces. */
static void add_ingredients(Arena *arena, Expr *piece, ExprList *ingredients) {
    if (piece->kind != EXPR_CALL || piece->function->operation != OPERATION_BUILD) {
        LIST_PUSH(arena, ingredients, piece);
        return;
    }
    LIST_FOREACH (argument, piece->args)
        add_ingredients(arena, *argument, ingredients);
}

static SymbolList *encode_looks(Encoder *encoder, const Aggregate *aggregate,
                                const SymbolicRelation *input) {
    ExprList ingredients = {0};
    add_ingredients(encoder->arena, aggregate->args.items[0], &ingredients);
    return relation_map(encoder, input, ingredients, encode_exprs);
}

FoldInput encode_fold_input(Encoder *encoder, const Aggregate *aggregate, const Type *type,
                            const SymbolicRelation *input) {
    Terms *terms = encoder->terms;
    Term outer = encoder->guard;
    int count = input->rows.count;
    FoldInput fold_input = {.aggregate = aggregate,
                            .type = type,
                            .count = count,
                            .counts = ARENA_ARRAY(encoder->arena, Term, count),
                            .fails = ARENA_ARRAY(encoder->arena, Term, count),
                            .args = relation_map(encoder, input, aggregate->args, encode_exprs),
                            .keys = ARENA_ARRAY(encoder->arena, SymbolList, count)};
    fold_input.looks =
        aggregate->collects ? encode_looks(encoder, aggregate, input) : fold_input.args;
    bool sums = aggregate->kind >= AGGREGATE_SUM && aggregate->kind <= AGGREGATE_AVG;
    bool is_extreme = aggregate->kind == AGGREGATE_MIN || aggregate->kind == AGGREGATE_MAX;
    for (int i = 0; i < count; i++) {
        relation_load(encoder, input, &input->rows.items[i], outer);
        fold_input.counts[i] = encode_holds(encoder, aggregate->filter);
        fold_input.fails[i] =
            term_and(terms, fold_input.counts[i], symbols_failed(encoder, fold_input.args[i]));
        for (int a = 0; a < aggregate->args.count; a++) {
            Symbol *value = &fold_input.args[i].items[a];
            const Expr *argument = aggregate->args.items[a];
            fold_input.counts[i] =
                term_and(terms, fold_input.counts[i], term_not(terms, value->null));
            value->null = value->null == terms->yes ? terms->yes : terms->no;
            LIST_PUSH(encoder->arena, &fold_input.keys[i],
                      symbol_collated(encoder, *value,
                                      is_extreme            ? expr_sort_collation(argument)
                                      : aggregate->distinct ? expr_collation(argument)
                                                            : COLLATION_BINARY));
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

/* The exact sum. It counts as text if one of its terms is a Special. */
static Symbol add_up(Encoder *encoder, const FoldInput *fold_input, TermList taken) {
    Terms *terms = encoder->terms;
    Symbol sum = {term_not(terms, term_any(terms, taken)), terms->no, terms->yes};
    TermList values = {0};
    TermList addends = {0};
    for (int i = 0; i < taken.count; i++) {
        const Symbol *value = &fold_input->args[i].items[0];
        LIST_PUSH(encoder->arena, &values, value->term);
        TermList parts = value->term->shape == SHAPE_SUM ? value->term->parts
                                                         : (TermList){(Term *)&value->term, 1};
        LIST_FOREACH (part, parts)
            LIST_PUSH(encoder->arena, &addends,
                      term_if(terms, taken.items[i], *part, term_integer(terms, 0)));
        sum.whole = term_and(terms, sum.whole, term_implies(terms, taken.items[i], value->whole));
        sum.text = term_or(terms, sum.text, term_and(terms, taken.items[i], value->text));
        sum.unbounded = sum.unbounded || value->unbounded;
    }
    sum.term = encode_stretched_sum(encoder, taken, values, term_sum(terms, addends));
    return sum;
}

static Symbol special_sum(Encoder *encoder, const FoldInput *fold_input, TermList taken) {
    Terms *terms = encoder->terms;
    Symbol nan = symbol_special(encoder, SPECIAL_NAN);
    Symbol sum = nan;
    Term any = terms->no;
    for (int i = 0; i < taken.count; i++) {
        Symbol value = fold_input->args[i].items[0];
        if (!value.unbounded && !sum.unbounded)
            continue;
        Term is_special = term_and(terms, taken.items[i], value.text);
        Symbol special = symbol_text(encoder, terms->no, value.term);
        special.unbounded = true;
        Term agrees = term_implies(terms, any, symbol_equal(encoder, sum, special));
        sum = symbol_if(encoder, is_special, symbol_if(encoder, agrees, special, nan), sum);
        any = term_or(terms, any, is_special);
    }
    return sum;
}

static Symbol finish_sum(Encoder *encoder, const Type *type, Symbol sum) {
    Terms *terms = encoder->terms;
    if (!dialect_has(encoder->schema->dialect, OVERFLOW_MAKES_REAL) || type->kind == TYPE_REAL) {
        sum.whole = term_bool(terms, type->kind == TYPE_INTEGER);
        return type->kind == TYPE_REAL ? symbol_in_type(encoder, sum, type, (SymbolList){0}) : sum;
    }
    Symbol real = sum;
    real.whole = terms->no;
    if (sum.whole != terms->yes)
        sum = symbol_if(encoder, sum.whole, sum,
                        symbol_in_type(encoder, real, type, (SymbolList){0}));
    Term overflows = term_and(terms, sum.whole, term_overflows(encoder, real.term, type));
    return overflows != terms->no && encoder_is_strict(encoder)
               ? symbol_or_failure(encoder, sum, overflows, "overflow", (TermList){&real.term, 1})
               : sum;
}

static Symbol encode_average(Encoder *encoder, const Type *type, Symbol sum, Term count) {
    Symbol average = sum;
    average.term = encode_ratio(encoder, sum.term, count);
    average.ideal = sum.ideal ? encode_ratio(encoder, sum.ideal, count) : NULL;
    if (type->kind == TYPE_DECIMAL)
        return symbol_in_places(encoder, average, type, sum.term, count);
    Symbol operands[] = {sum, symbol_integer(encoder, count)};
    return symbol_in_type(encoder, average, type, (SymbolList){operands, 2});
}

static Symbol encode_sum(Encoder *encoder, const FoldInput *fold_input, TermList taken) {
    Terms *terms = encoder->terms;
    AggregateKind kind = fold_input->aggregate->kind;
    Symbol sum = add_up(encoder, fold_input, taken);
    Term is_special = sum.text;
    sum.text = terms->no;
    if (kind == AGGREGATE_TOTAL)
        sum.null = terms->no;
    sum = finish_sum(encoder, fold_input->type, sum);
    if (kind == AGGREGATE_AVG)
        sum = encode_average(encoder, fold_input->type, sum, encode_count(encoder, taken));
    return is_special == terms->no
               ? sum
               : symbol_if(encoder, is_special, special_sum(encoder, fold_input, taken), sum);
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
                    type_name(fold_input->type->kind));
    LIST_FOREACH (key, aggregate->order)
        g_string_append_printf(name, " by %d%d%u", key->descending, key->nulls_first,
                               expr_sort_collation(key->expr));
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
                               term_not(terms, symbols_same(encoder, fold_input->looks[i],
                                                            fold_input->looks[j]))));
        }
    }
    encoder_overlook(encoder, N_("an aggregate that the solver cannot see into"));
    if (aggregate->kind == AGGREGATE_CONCAT)
        spell_places(encoder, aggregate->args.items[0], &spelt);
    Term open = term_any(terms, opens);
    encoder_note(encoder, &encoder->opens, open);
    LIST_PUSH(encoder->arena, &spelt,
              term_if(terms, encoder->free_choices ? open : terms->no,
                      term_fresh(terms, SORT_INT, "order"), term_integer(terms, 0)));
    return symbol_unknown(encoder, fold_input->type->kind, name->str, spelt);
}

static Symbol fold_rows(Encoder *encoder, const FoldInput *fold_input, TermList taken) {
    switch (fold_input->aggregate->kind) {
    case AGGREGATE_COUNT:
        return symbol_integer(encoder, encode_count(encoder, taken));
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

Symbol encode_fold(Encoder *encoder, const FoldInput *fold_input, const Term *members) {
    Terms *terms = encoder->terms;
    TermList taken = rows_taken(encoder, fold_input, members);
    Symbol result = fold_rows(encoder, fold_input, taken);
    for (int i = 0; i < fold_input->count; i++)
        result.failed = term_or(terms, symbol_failed(encoder, result),
                                term_and(terms, members[i], fold_input->fails[i]));
    return result;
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
