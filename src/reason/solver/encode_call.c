/* A call as the engine makes it: its exact value, and where the engine's is another. */
#include "reason/solver/encoder.h"
#include "sql/function/traits.h"

typedef struct {
    Encoder *encoder;
    Terms *terms;
    const Dialect *dialect;
    const Expr *call;
    Operation operation;
    SymbolList args;
    Term there; /* no argument is NULL */
} Calling;

static Term any_argument(const Calling *calling, Term (*holds)(Encoder *, Symbol)) {
    Term any = calling->terms->no;
    LIST_FOREACH (argument, calling->args)
        any = term_or(calling->terms, any, holds(calling->encoder, *argument));
    return any;
}

static Term is_null(G_GNUC_UNUSED Encoder *encoder, Symbol value) {
    return value.null;
}

static Term is_special(G_GNUC_UNUSED Encoder *encoder, Symbol number) {
    return number.text;
}

static Term is_real(Encoder *encoder, Symbol number) {
    return term_not(encoder->terms, number.whole);
}

/* `value`, but the black box where `condition` holds. */
static Symbol or_black_box(const Calling *calling, Symbol value, Term condition) {
    if (condition == calling->terms->no || !encoder_is_strict(calling->encoder))
        return value;
    return symbol_if(calling->encoder, condition,
                     encode_black_box(calling->encoder, calling->call, calling->args), value);
}

static Symbol or_failure(const Calling *calling, Symbol value, Term fails, const char *cause,
                         Term operand) {
    return symbol_or_failure(calling->encoder, value,
                             term_and(calling->terms, calling->there, fails), cause,
                             (TermList){&operand, 1});
}

/* The operands as the operation takes them: beside a real, an integer becomes one. */
static SymbolList converted_operands(const Calling *calling) {
    Term converts =
        calling->call->type.kind == TYPE_REAL ? calling->terms->yes
        : calling->dialect->typing == TYPING_AFFINITY && calling->operation <= OPERATION_DIVIDE
            ? any_argument(calling, is_real)
            : calling->terms->no;
    SymbolList operands = {0};
    LIST_FOREACH (argument, calling->args)
        LIST_PUSH(calling->encoder->arena, &operands,
                  symbol_as_double(calling->encoder, *argument, converts));
    return operands;
}

/* Relative errors stay small through products, but a difference can leave nothing else. */
static Term ideal_result(const Calling *calling, SymbolList operands) {
    Operation operation = calling->operation;
    bool scales = operation == OPERATION_MULTIPLY || operation == OPERATION_NEGATE ||
                  (operation == OPERATION_DIVIDE && calling->call->type.kind > TYPE_INTEGER) ||
                  (operation == OPERATION_CAST && calling->call->type.kind == TYPE_REAL);
    if (!scales || !LIST_ANY(operand, operands, operand->ideal))
        return NULL;
    SymbolList ideals = {0};
    LIST_FOREACH (operand, operands) {
        Symbol ideal = *operand;
        ideal.term = operand->ideal ?: operand->term;
        LIST_PUSH(calling->encoder->arena, &ideals, ideal);
    }
    Symbol result = {0};
    encode_call_exactly(calling->encoder, calling->call, ideals, &result);
    return result.term;
}

static Symbol finish_cast(const Calling *calling, Symbol exact) {
    Encoder *encoder = calling->encoder;
    const Type *type = &calling->call->type, *from = calling->call->arg_types;
    bool widens =
        from->kind == TYPE_BOOLEAN || (from->kind == TYPE_INTEGER && type->kind == TYPE_INTEGER &&
                                       type_largest(from) <= type_largest(type) &&
                                       calling->args.items[0].whole == calling->terms->yes);
    if (widens || (type->kind != TYPE_INTEGER && type->kind != TYPE_DECIMAL))
        return exact;
    Term overflows = term_overflows(encoder, exact.term, type);
    if (!dialect_has(calling->dialect, OUT_OF_RANGE_FAILS))
        return or_black_box(calling, exact, overflows);
    return overflows != calling->terms->no && encoder_is_strict(encoder)
               ? or_failure(calling, exact, overflows, "overflow", exact.term)
               : exact;
}

static Symbol finish_number(const Calling *calling, SymbolList operands, Symbol exact) {
    Encoder *encoder = calling->encoder;
    const Type *type = &calling->call->type;
    bool is_real = type->kind == TYPE_REAL;
    switch (calling->operation) {
    case OPERATION_CAST:
        return finish_cast(calling, exact);
    case OPERATION_DIVIDE:
        if (type->kind == TYPE_DECIMAL)
            return symbol_in_places(encoder, exact, type, operands.items[0].term,
                                    operands.items[1].term);
        return symbol_in_type(encoder, exact, type, operands);
    case OPERATION_REMAINDER:
        return or_black_box(calling, exact, term_not(calling->terms, exact.whole));
    case OPERATION_ABS:
        if (!is_real && dialect_has(calling->dialect, OVERFLOW_MAKES_REAL) &&
            encoder_is_strict(encoder))
            return or_failure(
                calling, exact,
                term_and(calling->terms, exact.whole, term_overflows(encoder, exact.term, type)),
                "overflow", exact.term);
        return is_real ? exact : symbol_in_type(encoder, exact, type, operands);
    case OPERATION_NEGATE:
        return is_real ? exact : symbol_in_type(encoder, exact, type, operands);
    case OPERATION_ROUND:
        exact.unbounded = false;
        exact = is_real ? symbol_in_type(encoder, exact, type, operands) : exact;
        exact.unbounded = operands.items[0].unbounded;
        return exact;
    case OPERATION_SIGN:
    case OPERATION_FLOOR:
    case OPERATION_CEILING:
        return exact;
    default:
        return symbol_in_type(encoder, exact, type, operands);
    }
}

/* NaN spreads through every operation that can yield it. The infinities have rules of their own. */
static Symbol with_specials(const Calling *calling, Symbol result) {
    Terms *terms = calling->terms;
    Term special = term_and(terms, calling->there, any_argument(calling, is_special));
    if (special == terms->no)
        return result;
    if (calling->call->type.kind == TYPE_INTEGER)
        return or_failure(calling, result, special, "not finite", calling->args.items[0].term);
    if (LIST_ANY(argument, calling->args, argument->unbounded))
        result =
            symbol_if(calling->encoder, special,
                      encode_black_box(calling->encoder, calling->call, calling->args), result);
    return symbol_if(calling->encoder,
                     term_and(terms, calling->there, any_argument(calling, symbol_is_nan)),
                     symbol_special(calling->encoder, SPECIAL_NAN), result);
}

static bool computes_number(const Calling *calling) {
    bool is_numeric =
        (calling->operation >= OPERATION_ADD && calling->operation <= OPERATION_CEILING) ||
        calling->operation == OPERATION_CAST;
    return is_numeric && type_is_number(calling->call->type.kind);
}

static Symbol encode_number(const Calling *calling) {
    Encoder *encoder = calling->encoder;
    Terms *terms = calling->terms;
    SymbolList operands = converted_operands(calling);
    Symbol result = {0};
    if (!encode_call_exactly(encoder, calling->call, operands, &result))
        return encode_black_box(encoder, calling->call, calling->args);
    g_assert(operands.items);
    result.ideal = ideal_result(calling, operands);
    result = finish_number(calling, operands, result);
    bool divides =
        calling->operation >= OPERATION_DIVIDE && calling->operation <= OPERATION_REMAINDER;
    if (divides && dialect_has(calling->dialect, ZERO_DIVISOR_FAILS))
        result = or_failure(calling, result,
                            term_equal(terms, operands.items[1].term, term_integer(terms, 0)),
                            "division by zero", operands.items[0].term);
    return dialect_has(calling->dialect, HAS_NAN) ? with_specials(calling, result) : result;
}

/* What exact arithmetic on days leaves out: the ends of the calendar, and what lies past them. */
static Symbol finish_date(const Calling *calling, Symbol exact) {
    Encoder *encoder = calling->encoder;
    Terms *terms = calling->terms;
    bool moves = calling->args.count > 1 && type_is_calendar(calling->call->type.kind);
    bool has_specials = dialect_has(calling->dialect, HAS_INFINITE_DATES | HAS_ZERO_DATES);
    if (!(moves || has_specials) || !encoder_is_strict(encoder))
        return exact;
    Term off = terms->no;
    for (int i = 0; has_specials && i < calling->args.count; i++)
        if (type_is_calendar(calling->call->arg_types[i].kind))
            off = term_or(terms, off, term_is_off_calendar(encoder, calling->args.items[i].term));
    if (calling->operation == OPERATION_CAST) {
        Symbol special = dialect_has(calling->dialect, HAS_ZERO_DATES)
                             ? symbol_constant(encoder, type_zero_date(calling->call->type.kind))
                             : calling->args.items[0];
        return symbol_if(encoder, term_and(terms, calling->there, off), special, exact);
    }
    /* No day lies any distance from a zero date. */
    if (dialect_has(calling->dialect, HAS_ZERO_DATES) && calling->operation != OPERATION_DATE) {
        exact.null = term_or(terms, exact.null, off);
        off = terms->no;
    }
    if (moves && dialect_has(calling->dialect, DATE_PAST_THE_END_IS_NULL))
        exact.null =
            term_or(terms, exact.null,
                    term_at_most(terms, term_integer(terms, CALENDAR_LAST_DAY + 1), exact.term));
    if (moves && has_specials)
        off = term_or(terms, off,
                      term_and(terms, term_not(terms, exact.null),
                               term_is_off_calendar(encoder, exact.term)));
    return or_black_box(calling, exact, off);
}

static Symbol encode_value(const Calling *calling) {
    if (computes_number(calling))
        return encode_number(calling);
    Symbol result = {0};
    if (encode_array_call(calling->encoder, calling->call, calling->args, &result))
        return result;
    if (!encode_call_exactly(calling->encoder, calling->call, calling->args, &result))
        return encode_black_box(calling->encoder, calling->call, calling->args);
    bool is_on_dates =
        calling->operation >= OPERATION_ADD_INTERVAL ||
        (calling->operation == OPERATION_CAST && type_is_calendar(calling->call->type.kind));
    return is_on_dates ? finish_date(calling, result) : result;
}

Symbol encode_call(Encoder *encoder, const Expr *call, SymbolList args) {
    Terms *terms = encoder->terms;
    Calling calling = {encoder, terms, encoder->schema->dialect, call, call->function->operation,
                       args};
    calling.there = term_not(terms, any_argument(&calling, is_null));
    Symbol result = call->function->strict && calling.there == terms->no ? symbol_null(encoder)
                                                                         : encode_value(&calling);
    result.failed = term_or(terms, symbol_failed(encoder, result), symbols_failed(encoder, args));
    return result;
}
