/*
 * Functions with no exact encoding. Z3 knows only that equal arguments give equal results, and
 * those values that it has been told, so what it proves holds for the real function too.
 */
#include "reason/solver/encoder.h"

void symbol_spell(Encoder *encoder, Symbol value, bool with_null, TermList *terms) {
    if (with_null) {
        Symbol zero = symbol_integer(encoder, term_integer(encoder->terms, 0));
        LIST_PUSH(encoder->arena, terms, value.null);
        value = symbol_if(encoder, value.null, zero,
                          (Symbol){zero.null, value.text, value.whole, value.term});
    }
    LIST_PUSH(encoder->arena, terms, value.term);
    LIST_PUSH(encoder->arena, terms, value.text);
    LIST_PUSH(encoder->arena, terms, value.whole);
}

/* -1 if it can vary from row to row, as it can in PostgreSQL. */
static int64_t known_places(const Encoder *encoder, const Expr *decimal) {
    if (decimal->kind == EXPR_CONSTANT)
        return decimal->value.scale;
    if (dialect_has(encoder->schema->dialect, DECIMALS_HAVE_FIXED_PLACES))
        return MAX(decimal->type.scale, 0);
    bool rounds = decimal->function && decimal->function->operation == OPERATION_ROUND;
    if (rounds && decimal->args.count == 2 && decimal->args.items[1]->kind == EXPR_CONSTANT)
        return decimal->args.items[1]->value.integer;
    bool is_stored = decimal->kind == EXPR_COLUMN && decimal->origin->kind == REL_SCAN;
    return is_stored || decimal->target ? decimal->type.scale : -1;
}

void spell_places(Encoder *encoder, const Expr *argument, TermList *terms) {
    if (argument->type.kind != TYPE_DECIMAL)
        return;
    int64_t places = known_places(encoder, argument);
    LIST_PUSH(encoder->arena, terms,
              places >= 0 ? term_integer(encoder->terms, places)
                          : term_fresh(encoder->terms, SORT_INT, "places"));
}

/* Says all that the result depends on, besides the arguments' values. */
static const char *name_of(Encoder *encoder, const Expr *call) {
    g_autoptr(GString) name = g_string_new(call->function->name);
    const Type *target = call->target;
    for (int i = 0; encoder->schema->dialect->typing != TYPING_AFFINITY && i < call->args.count;
         i++)
        g_string_append_printf(name, " %s", type_name(call->arg_types[i]));
    g_string_append_printf(name, " of %d to %s by %d", call->args.count, type_name(call->type.kind),
                           call->compares_by);
    if (target)
        g_string_append_printf(name, " as %d(%d,%d) %d%d %" G_GINT64_FORMAT, target->affinity,
                               target->length, target->scale, target->padded,
                               type_is_single_float(target), target->highest);
    return arena_strdup(encoder->arena, name->str);
}

static Symbol apply(Encoder *encoder, const Expr *call, SymbolList args) {
    Terms *terms = encoder->terms;
    TermList spelt = {0};
    Term any_null = terms->no;
    LIST_FOREACH (argument, args) {
        symbol_spell(encoder, *argument, !call->function->strict, &spelt);
        any_null = term_or(terms, any_null, argument->null);
    }
    for (int i = 0; call->type.kind == TYPE_TEXT && call->args.items && i < call->args.count; i++)
        spell_places(encoder, call->args.items[i], &spelt);
    Symbol result = symbol_unknown(encoder, call->type.kind, name_of(encoder, call), spelt);
    if (call->function->strict)
        result.null = call->total ? any_null : term_or(terms, any_null, result.null);
    else if (call->total)
        result.null = term_and(terms, any_null, result.null);
    return result;
}

static bool compute(Encoder *encoder, const Expr *call, const Value *args, Value *result) {
    Call concrete = expr_call(encoder->arena, encoder->schema->dialect, call, args);
    bool done = function_call(call->function, &concrete) == CALL_DONE;
    *result = concrete.result;
    return done;
}

Symbol encode_black_box(Encoder *encoder, const Expr *call, SymbolList args) {
    ValueList constants = {0};
    LIST_FOREACH (argument, args)
        if (argument->constant)
            LIST_PUSH(encoder->arena, &constants, *argument->constant);
    Value value = {0};
    Symbol result = apply(encoder, call, args);
    if (constants.count == args.count && compute(encoder, call, constants.items, &value)) {
        black_box_learn(encoder, call, constants.items);
        return symbol_constant(encoder, value);
    }
    const char *name = call->function->name;
    encoder_overlook(encoder,
                     arena_printf(encoder->arena, "`%s`, which the solver cannot see into",
                                  g_str_has_prefix(name, "op ") ? name + strlen("op ") : name));
    if (g_hash_table_add(encoder->known, result.term))
        LIST_PUSH(encoder->arena, &encoder->boxes, (BlackBox){call, args, result});
    return result;
}

bool black_box_learn(Encoder *encoder, const Expr *call, const Value *args) {
    /* A decimal from a model has the digits of its value, not those of the query's expression. */
    for (int i = 0; call->type.kind == TYPE_TEXT && call->args.items && i < call->args.count; i++)
        if (call->arg_types[i] == TYPE_DECIMAL &&
            args[i].scale != known_places(encoder, call->args.items[i]))
            return false;
    Value value = {0};
    if (!compute(encoder, call, args, &value))
        return false;
    Terms *terms = encoder->terms;
    const char *refusal = encoder->refusal;
    SymbolList constants = {0};
    for (int i = 0; i < call->args.count; i++)
        LIST_PUSH(encoder->arena, &constants, symbol_constant(encoder, args[i]));
    Symbol unknown = apply(encoder, call, constants);
    Symbol known = symbol_constant(encoder, value);
    /* A value that cannot be encoded is only a lesson lost. */
    if (encoder->refusal != refusal) {
        encoder->refusal = refusal;
        return false;
    }
    Term fact = symbol_same(encoder, unknown, known);
    if (!value_is_null(value))
        fact = term_and(terms, fact, term_equal(terms, unknown.whole, known.whole));
    if (fact == terms->no)
        encoder_refuse(encoder, "a function yields a value outside its type");
    if (g_hash_table_add(encoder->known, fact))
        encoder_assert(encoder, fact);
    return true;
}

/* The argument, a date, that the call's result never falls with; or -1. */
static int rising_argument(const Expr *call) {
    static const struct {
        const char *function;
        int date;
        const char *others; /* the other arguments, each followed by a space */
    } RISING[] = {
        {"year", 0, ""},           {"op extract", 1, "year "},   {"date_part", 1, "year "},
        {"strftime", 1, "%Y "},    {"strftime", 1, "%Y-%m "},    {"strftime", 1, "%Y-%m-%d "},
        {"date_format", 0, "%Y "}, {"date_format", 0, "%Y-%m "}, {"substr", 0, "1 4 "},
        {"substr", 0, "1 7 "},     {"substring", 0, "1 4 "},     {"substring", 0, "1 7 "},
    };
    g_autoptr(Arena) scratch = arena_new();
    g_autoptr(GString) others = g_string_new(NULL);
    LIST_FOREACH (argument, call->args)
        if ((*argument)->kind == EXPR_CONSTANT)
            g_string_append_printf(others, "%s ", value_show(scratch, (*argument)->value));
    for (size_t i = 0; i < G_N_ELEMENTS(RISING); i++)
        if (strcmp(RISING[i].function, call->function->name) == 0 &&
            strcmp(RISING[i].others, others->str) == 0 &&
            type_is_calendar(call->arg_types[RISING[i].date]))
            return RISING[i].date;
    return -1;
}

void black_box_bracket(Encoder *encoder, const BlackBox *box) {
    Terms *terms = encoder->terms;
    int date = box->call->args.items ? rising_argument(box->call) : -1;
    if (date < 0)
        return;
    Value *args = ARENA_ARRAY(encoder->arena, Value, box->args.count);
    for (int i = 0; i < box->args.count; i++) {
        if (i != date && !box->args.items[i].constant)
            return;
        args[i] = i == date ? value_null() : *box->args.items[i].constant;
    }
    Type type = type_plain(box->call->arg_types[date]);
    Symbol unknown = box->args.items[date];
    LIST_FOREACH (value, encoder->pool) {
        Value result = {0};
        args[date] = *value;
        if (!type_admits(&type, *value) || !compute(encoder, box->call, args, &result) ||
            value_is_null(result))
            continue;
        Symbol point = symbol_constant(encoder, *value);
        Symbol level = symbol_constant(encoder, result);
        encoder_assert(encoder, term_implies(terms, symbol_less(encoder, box->result, level),
                                             symbol_less(encoder, unknown, point)));
        encoder_assert(encoder, term_implies(terms, symbol_less(encoder, level, box->result),
                                             symbol_less(encoder, point, unknown)));
    }
}

/* The call of a function that SQL has no name for. */
static const Expr *private_call(Encoder *encoder, const Function *function, TypeKind from,
                                TypeKind to, Collation collation) {
    LIST_FOREACH (box, encoder->boxes)
        if (box->call->function == function && box->call->arg_types[0] == from &&
            box->call->compares_by == collation)
            return box->call;
    return ARENA_MAKE(encoder->arena, Expr, EXPR_CALL, type_plain(to), .args = {.count = 1},
                      .compares_by = collation, .function = function, .total = true,
                      .arg_types = arena_copy(encoder->arena, &from, sizeof from));
}

static CallStatus apply_collation(Call *call) {
    call->result = value_collation_key(call->arena, call->args[0], call->collation);
    return CALL_DONE;
}

Symbol symbol_collated(Encoder *encoder, Symbol value, Collation collation) {
    static const Function KEY = {
        .name = "collation key", .strict = true, .total = true, .apply = apply_collation};
    Terms *terms = encoder->terms;
    if (collation == COLLATION_BINARY || value.text == terms->no)
        return value;
    Symbol text = symbol_text(encoder, value.null, value.term);
    text.constant = value.constant;
    SymbolList args = {arena_copy(encoder->arena, &text, sizeof text), 1};
    Symbol key = encode_black_box(
        encoder, private_call(encoder, &KEY, TYPE_TEXT, TYPE_TEXT, collation), args);
    return symbol_if(encoder, value.text, key, value);
}

static CallStatus apply_sum_of_one(Call *call) {
    return aggregate_fold(AGGREGATE_SUM, value_null(), call);
}

Symbol symbol_summable(Encoder *encoder, Symbol value, const Expr *argument) {
    static const Function SUM = {
        .name = "sum of one", .strict = true, .total = true, .apply = apply_sum_of_one};
    if (value.text == encoder->terms->no)
        return value;
    if (encoder->schema->dialect->typing == TYPING_AFFINITY && value.text != encoder->terms->yes)
        return symbol_if(
            encoder, value.text,
            symbol_summable(encoder, symbol_text(encoder, value.null, value.term), argument),
            value);
    SymbolList args = {arena_copy(encoder->arena, &value, sizeof value), 1};
    return encode_black_box(
        encoder, private_call(encoder, &SUM, argument->type.kind, TYPE_NUMBER, COLLATION_BINARY),
        args);
}
