/* What only the plans of writes need: fresh values, shared rows, and refusals. */
#include "reason/solver/encoder.h"

Symbol encode_fresh(Encoder *encoder, const Expr *expr) {
    Terms *terms = encoder->terms;
    TermList identity = {0};
    if (!expr->only_stored)
        LIST_PUSH(encoder->arena, &identity, term_fresh(terms, SORT_INT, "draw"));
    const char *name = arena_printf(encoder->arena, "fresh %s of %s", type_name(expr->type.kind),
                                    expr->value.bytes);
    Symbol value = symbol_unknown(encoder, expr->type.kind, name, identity);
    value.null = terms->no;
    if (expr->args.count > 0) {
        Symbol highest = encode_expr(encoder, expr->args.items[0]);
        encoder_assert(encoder, term_or(terms, highest.null, symbol_less(encoder, highest, value)));
    }
    return value;
}

SymbolicRelation encode_shared(Encoder *encoder, const Rel *rel) {
    SymbolicRelation **memo = &encoder->memos[rel->input->id];
    if (!*memo) {
        encoder->guard = encoder->terms->yes;
        SymbolicRelation input = encode_rel(encoder, rel->input), rows = {rel->sources};
        for (int i = 0; i < input.rows.count; i++) {
            SymbolList cells = {0};
            for (int column = 0; column < rel->columns.count - 1; column++)
                LIST_PUSH(encoder->arena, &cells,
                          record_cell(encoder, input.rows.items[i].records[0], column));
            LIST_PUSH(encoder->arena, &cells, symbol_constant(encoder, value_integer(i)));
            relation_add_cells(encoder, &rows, input.rows.items[i].present, cells);
        }
        *memo = arena_copy(encoder->arena, &rows, sizeof rows);
    }
    SymbolicRelation shared = **memo;
    shared.sources = rel->sources;
    return shared;
}

SymbolicRefusal encode_refusal(Encoder *encoder, const Query *query) {
    Terms *terms = encoder->terms;
    SymbolicRefusal refusal = {terms->no, terms->no};
    for (int i = 0; query->write && i < query->write->caveats.count; i++) {
        const Caveat *caveat = &query->write->caveats.items[i];
        SymbolicRelation rows = encode_rel(encoder, caveat->rows);
        Term *own = caveat->sqlstate ? &refusal.fails : &refusal.is_unsure;
        Term other = caveat->sqlstate ? refusal.is_unsure : refusal.fails;
        *own = term_or(terms, *own,
                       term_and(terms, relation_has_row(encoder, &rows), term_not(terms, other)));
    }
    encoder_note(encoder, &encoder->opens, refusal.is_unsure);
    return refusal;
}
