/*
 * Chains of black boxes, as in (doc -> 'a' ->> 'b')::int. The pool has values for the first box
 * alone, so each further one learns from what the one before yields for those. Few texts spell a
 * UUID or a document, so the plain search is also kept from the values that a box refuses.
 */
#include "reason/solver/encoder.h"
#include "sql/plan/failure.h"

static ChainLink *link_that_yields(Encoder *encoder, Symbol value) {
    return LIST_FIND(link, encoder->links, LIST_HAS(link->results, value.term));
}

static bool is_link_for(const ChainLink *link, const Expr *call, SymbolList args) {
    for (int i = 1; link->call == call && i < args.count; i++)
        if (!value_identical(link->args[i], *args.items[i].constant))
            return false;
    return link->call == call;
}

static ChainLink link_new(Encoder *encoder, const Expr *call, SymbolList args,
                          const ChainLink *before) {
    Arena *arena = encoder->arena;
    ChainLink link = {call, ARENA_ARRAY(arena, Value, args.count)};
    for (int i = 1; i < args.count; i++)
        link.args[i] = *args.items[i].constant;
    ValueList inputs = before ? before->yields : encoder->pool;
    LIST_FOREACH (input, inputs) {
        if (!before && !(value_has_bytes(*input) && type_admits(call->arg_types, *input)))
            continue;
        link.args[0] = *input;
        Call computed =
            expr_call(arena, encoder->schema->dialect, encoder->settings, call, link.args);
        if (function_call(call->function, &computed) != CALL_DONE)
            LIST_PUSH(arena, &link.misfits, symbol_constant(encoder, *input));
        else if (!value_is_null(computed.result) &&
                 !LIST_ANY(known, link.yields, value_identical(*known, computed.result)))
            LIST_PUSH(arena, &link.yields, computed.result);
        if (before)
            black_box_learn(encoder, call, link.args);
    }
    return link;
}

static void note_misfits(Encoder *encoder, const ChainLink *link, Symbol value) {
    Terms *terms = encoder->terms;
    TermList cases = {0};
    if (link->call->arg_types->kind == TYPE_ANY && link->call->function->prototype)
        LIST_PUSH(encoder->arena, &cases, term_not(terms, value.text));
    LIST_FOREACH (misfit, link->misfits)
        LIST_PUSH(encoder->arena, &cases, symbol_equal(encoder, value, *misfit));
    encoder_note(encoder, &encoder->failures,
                 term_and(terms, term_not(terms, value.null), term_any(terms, cases)));
}

void chain_extend(Encoder *encoder, const Expr *call, SymbolList args, Symbol result) {
    if (args.count == 0 || ARRAY_ANY(other, args.items + 1, args.count - 1, !other->constant))
        return;
    const ChainLink *before = link_that_yields(encoder, args.items[0]);
    Operation operation = call->function->operation;
    bool starts_chain =
        call->args.items && (operation == OPERATION_CAST
                                 ? call->type.structure != STRUCTURE_NONE
                                 : operation >= OPERATION_ENTRY && operation <= OPERATION_DOCUMENT);
    if (!before && !starts_chain)
        return;
    ChainLink *link = LIST_FIND(each, encoder->links, is_link_for(each, call, args));
    if (!link) {
        LIST_PUSH(encoder->arena, &encoder->links, link_new(encoder, call, args, before));
        link = &encoder->links.items[encoder->links.count - 1];
    }
    if (!LIST_HAS(link->results, result.term))
        LIST_PUSH(encoder->arena, &link->results, result.term);
    if (call->args.items && expr_can_fail(encoder->schema->dialect, call))
        note_misfits(encoder, link, args.items[0]);
}
