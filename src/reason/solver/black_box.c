/*
 * Functions with no exact encoding. Z3 knows only that equal arguments give equal results, and
 * those values that it has been told, so what it proves holds for the real function too.
 */
#include "base/language.h"
#include "reason/solver/encoder.h"
#include "sql/function/traits.h"
#include "sql/plan/failure.h"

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

static bool shows_places(const Expr *call) {
    return call->type.kind == TYPE_TEXT || call->type.kind == TYPE_OPAQUE;
}

static void describe_form(GString *name, const Dialect *dialect, const Type *type) {
    g_string_append_printf(name, " %s", type_name(type->kind));
    if (type_has_own_form(dialect, type) || type->numeral != NUMERAL_PLAIN || type->padded)
        g_string_append_printf(name, "(%d,%d) %d%d%d", type->length, type->scale, type->numeral,
                               type->padded, type->zoned);
    if (type->structure)
        g_string_append_printf(name, " %d(%d)", type->structure, type->length);
    if (type->element) {
        g_string_append_printf(name, "[%d,%d,%d", type->element->bits, type->element->length,
                               type->element->scale);
        describe_form(name, dialect, type->element);
    }
    LIST_FOREACH (label, type->labels)
        if (type->kind == TYPE_TEXT && dialect->typing == TYPING_STRICT)
            g_string_append_printf(name, " %x", g_str_hash(*label));
}

/* Says all that the result depends on, besides the arguments' values. */
static const char *name_of(Encoder *encoder, const Expr *call) {
    const Dialect *dialect = encoder->schema->dialect;
    g_autoptr(GString) name = g_string_new(call->function->name);
    const Type *target = call->target;
    for (int i = 0; i < call->args.count; i++) {
        if (dialect->typing != TYPING_AFFINITY)
            describe_form(name, dialect, &call->arg_types[i]);
        else if (call->arg_types[i].structure && call->function->operation == OPERATION_BUILD)
            g_string_append_printf(name, " with JSON at %d", i);
    }
    g_string_append_printf(name, " of %d by %u to", call->args.count, call->compares_by);
    describe_form(name, dialect, &call->type);
    if (target)
        g_string_append_printf(name, " as %d(%d,%d) %d %d", target->affinity, target->length,
                               target->scale, target->sign, target->bits);
    return arena_strdup(encoder->arena, name->str);
}

/* Whether the call may be NULL, or stand in for a failure, although its type rule says total. */
static Term may_go_wrong(Encoder *encoder, const Expr *call, SymbolList args) {
    Terms *terms = encoder->terms;
    if (!call->args.items)
        return terms->no;
    if (expr_can_fail(encoder->schema->dialect, call))
        return term_bool(terms, encoder_is_strict(encoder));
    Term odd_date = terms->no;
    for (int i = 0; i < args.count; i++)
        if (type_is_calendar(call->arg_types[i].kind) &&
            dialect_has(encoder->schema->dialect, HAS_ZERO_DATES | HAS_INFINITE_DATES) &&
            encoder_is_strict(encoder))
            odd_date = term_or(terms, odd_date, term_is_off_calendar(encoder, args.items[i].term));
    return odd_date;
}

/* As in a column, a moment has a fraction of a second only under a strict question. */
static bool has_fraction(Encoder *encoder, const Type *type) {
    return type->kind == TYPE_DATETIME && type->scale != 0 && encoder_is_strict(encoder);
}

/* The clock shows some time in the calendar from 1970 on. */
static Symbol as_clock(Encoder *encoder, const Expr *call, const char *name) {
    Terms *terms = encoder->terms;
    Term day = term_variable(terms, SORT_INT, "day of %s", name);
    Term tick = term_variable(terms, has_fraction(encoder, &call->type) ? SORT_REAL : SORT_INT,
                              "tick of %s%s", name, encoder->strict ? ", exactly" : "");
    Term fact = term_and(
        terms,
        term_between(terms, term_integer(terms, 0), day, term_integer(terms, CALENDAR_LAST_DAY)),
        term_and(terms, term_at_most(terms, term_integer(terms, 1), tick),
                 term_less(terms, tick, term_integer(terms, SECONDS_A_DAY + 1))));
    if (g_hash_table_add(encoder->known, fact))
        encoder_assert(encoder, fact);
    return symbol_text(
        encoder, terms->no,
        term_add(terms, day, term_divide(terms, tick, term_integer(terms, TICKS_A_DAY))));
}

static Symbol apply(Encoder *encoder, const Expr *call, SymbolList args) {
    Terms *terms = encoder->terms;
    if (call->function->operation == OPERATION_CLOCK)
        return as_clock(encoder, call, name_of(encoder, call));
    TermList spelt = {0};
    Term any_null = terms->no;
    LIST_FOREACH (argument, args) {
        symbol_spell(encoder, *argument, !call->function->strict, &spelt);
        any_null = term_or(terms, any_null, argument->null);
    }
    for (int i = 0; shows_places(call) && call->args.items && i < call->args.count; i++)
        spell_places(encoder, call->args.items[i], &spelt);
    const char *name = name_of(encoder, call);
    Symbol result = symbol_unknown(encoder, call->type.kind, name, spelt);
    if (has_fraction(encoder, &call->type))
        result.term =
            term_add(terms, result.term,
                     symbol_unknown(encoder, TYPE_TEXT,
                                    arena_printf(encoder->arena, "%s fraction", name), spelt)
                         .term);
    if (call->function->strict)
        result.null =
            term_or(terms, any_null,
                    term_and(terms, result.null,
                             call->total ? may_go_wrong(encoder, call, args) : terms->yes));
    else if (call->total)
        result.null = term_and(terms, any_null, result.null);
    return result;
}

/* The call under the usual settings. */
static Call compute(Encoder *encoder, const Expr *call, const Value *args) {
    Call concrete =
        expr_call(encoder->arena, encoder->schema->dialect, encoder->settings, call, args);
    function_call(call->function, &concrete);
    encoder->minds_collation |= (concrete.settings_read & SETTING_COLLATION) != 0;
    return concrete;
}

static Term premise_of(const Encoder *encoder, const Call *computed) {
    Terms *terms = encoder->terms;
    unsigned read = computed->settings_read;
    return term_and(terms, read & SETTING_TIME_ZONE ? encoder->usual_zone : terms->yes,
                    read & SETTING_CLOCK ? encoder->usual_clock : terms->yes);
}

static bool is_sure(const Encoder *encoder, const Call *computed) {
    return computed->status == CALL_DONE && premise_of(encoder, computed) == encoder->terms->yes;
}

/* No time zone is a day and a half from another. */
static void bound_by_zones(Encoder *encoder, Symbol result, Value usual) {
    Terms *terms = encoder->terms;
    if (!calendar_parse(usual, &(Moment){0}))
        return;
    Term distance = term_subtract(terms, result.term, symbol_constant(encoder, usual).term);
    encoder_assert(encoder,
                   term_between(terms, term_integer(terms, -2), distance, term_integer(terms, 2)));
}

/* For a call on the clock, such as NOW() - INTERVAL '1 hour', where the clock is the usual one. */
static void learn_at_usual_clock(Encoder *encoder, const Expr *call) {
    Value *args = ARENA_ARRAY(encoder->arena, Value, call->args.count);
    for (int i = 0; i < call->args.count; i++)
        if (!call->args.items ||
            !expr_fixed_value(encoder->arena, encoder->schema->dialect, encoder->settings,
                              call->args.items[i], &args[i]))
            return;
    black_box_learn(encoder, call, args);
}

/* The pool is learnt once for each call, and so must be for each position of a series. */
static const Expr *call_of_its_own(Encoder *encoder, const Expr *call, SymbolList args) {
    int last = args.count - 1;
    bool is_placed = call->args.items && last >= 0 && args.items[last].constant &&
                     call->args.items[last]->kind != EXPR_CONSTANT;
    return is_placed ? arena_copy(encoder->arena, call, sizeof *call) : call;
}

Symbol encode_black_box(Encoder *encoder, const Expr *call, SymbolList args) {
    ValueList constants = {0};
    LIST_FOREACH (argument, args)
        if (argument->constant)
            LIST_PUSH(encoder->arena, &constants, *argument->constant);
    Symbol result = apply(encoder, call, args);
    if (constants.count == args.count) {
        Call computed = compute(encoder, call, constants.items);
        black_box_learn(encoder, call, constants.items);
        if (is_sure(encoder, &computed))
            return symbol_constant(encoder, computed.result);
        if (call->function->operation == OPERATION_CAST && call->type.zoned &&
            computed.status == CALL_DONE)
            bound_by_zones(encoder, result, computed.result);
    } else {
        learn_at_usual_clock(encoder, call);
        chain_extend(encoder, call, args, result);
    }
    if (call->function->operation == OPERATION_CLOCK) {
        encoder_overlook(encoder, N_("what the clock shows"));
        return result;
    }
    encoder_overlook(encoder,
                     arena_printf(encoder->arena, _("`%s`, which the solver cannot see into"),
                                  function_spoken_name(call->function->name)));
    if (g_hash_table_add(encoder->known, result.term))
        LIST_PUSH(encoder->arena, &encoder->boxes,
                  (BlackBox){call_of_its_own(encoder, call, args), args, result});
    return result;
}

bool black_box_learn(Encoder *encoder, const Expr *call, const Value *args) {
    /* A decimal from a model has the digits of its value, not those of the query's expression. */
    for (int i = 0; shows_places(call) && call->args.items && i < call->args.count; i++)
        if (call->arg_types[i].kind == TYPE_DECIMAL &&
            args[i].scale != known_places(encoder, call->args.items[i]))
            return false;
    Call computed = compute(encoder, call, args);
    Value value = computed.result;
    Moment moment = {0};
    if (computed.status != CALL_DONE ||
        (call->type.kind == TYPE_DATETIME && calendar_parse(value, &moment) && moment.micro != 0 &&
         !has_fraction(encoder, &call->type)))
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
    /* Such as NaN, or the real of an overflow, in a question that leaves those out. */
    if (fact == terms->no)
        return false;
    fact = term_implies(terms, premise_of(encoder, &computed), fact);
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
            type_is_calendar(call->arg_types[RISING[i].date].kind))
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
    Type type = type_plain(box->call->arg_types[date].kind);
    Symbol unknown = box->args.items[date];
    LIST_FOREACH (value, encoder->pool) {
        args[date] = *value;
        if (!type_admits(&type, *value))
            continue;
        Call computed = compute(encoder, box->call, args);
        if (!is_sure(encoder, &computed) || value_is_null(computed.result))
            continue;
        Symbol point = symbol_constant(encoder, *value);
        Symbol level = symbol_constant(encoder, computed.result);
        encoder_assert(encoder, term_implies(terms, symbol_less(encoder, box->result, level),
                                             symbol_less(encoder, unknown, point)));
        encoder_assert(encoder, term_implies(terms, symbol_less(encoder, level, box->result),
                                             symbol_less(encoder, point, unknown)));
    }
}

/* A function that SQL has no name for, applied to one value. */
static Symbol encode_private(Encoder *encoder, const Function *function, Symbol value,
                             const Type *from, TypeKind to, Collation collation) {
    Expr wanted = {EXPR_CALL,
                   type_plain(to),
                   .args = {.count = 1},
                   .compares_by = collation,
                   .function = function,
                   .total = true,
                   .arg_types = arena_copy(encoder->arena, from, sizeof *from)};
    /* What is learnt of one call serves all that are like it. */
    const BlackBox *known =
        LIST_FIND(box, encoder->boxes,
                  box->call->function == function && box->call->compares_by == collation &&
                      box->call->arg_types->kind == from->kind &&
                      !type_has_own_form(encoder->schema->dialect, from));
    return encode_black_box(
        encoder, known ? known->call : arena_copy(encoder->arena, &wanted, sizeof wanted),
        (SymbolList){arena_copy(encoder->arena, &value, sizeof value), 1});
}

static CallStatus apply_collation(Call *call) {
    Collation collation = collation_resolve(call->collation, call->settings.collation->collation);
    call->settings_read = collation_is_setting(call->collation) ? SETTING_COLLATION : 0;
    if (!collation_is_available(collation))
        return call->status = CALL_UNSURE;
    call->result = value_collation_key(call->arena, call->args[0], collation);
    return CALL_DONE;
}

Symbol symbol_collated(Encoder *encoder, Symbol value, Collation collation) {
    static const Function KEY = {
        .name = "collation key", .strict = true, .total = true, .apply = apply_collation};
    Terms *terms = encoder->terms;
    if (collation == COLLATION_BINARY || value.text == terms->no)
        return value;
    if ((collation & COLLATION_EXACT) && (collation & COLLATION_PADS))
        return symbol_collated(encoder, symbol_collated(encoder, value, COLLATION_RTRIM),
                               collation & ~(Collation)COLLATION_PADS);
    if (collation_resolve(collation, encoder->settings.collation->collation) == COLLATION_BINARY) {
        encoder->minds_collation = true;
        return value;
    }
    Symbol text = symbol_text(encoder, value.null, value.term);
    text.constant = value.constant;
    Type type = type_plain(TYPE_TEXT);
    Symbol key = encode_private(encoder, &KEY, text, &type, TYPE_TEXT, collation);
    /* Only identical texts have one key, so the key tells its text. */
    if (collation & COLLATION_EXACT) {
        const char *name = arena_printf(encoder->arena, "text of key by %u", collation);
        Term fact = term_equal(terms, value.term,
                               term_apply(terms, name, SORT_REAL, (TermList){&key.term, 1}));
        fact = term_or(terms, value.null, fact);
        if (g_hash_table_add(encoder->known, fact))
            encoder_assert(encoder, fact);
    }
    return symbol_if(encoder, value.text, key, value);
}

static CallStatus apply_form(Call *call) {
    call->result = type_show(call->arena, call->dialect, call->types, call->args[0]);
    return CALL_DONE;
}

Symbol symbol_shown(Encoder *encoder, Symbol value, const Type *type) {
    static const Function FORM = {
        .name = "the form of a value", .strict = true, .total = true, .apply = apply_form};
    if (!type_has_own_form(encoder->schema->dialect, type))
        return value;
    TypeKind kind = type->kind == TYPE_REAL ? TYPE_REAL : TYPE_TEXT;
    return encode_private(encoder, &FORM, value, type, kind, COLLATION_BINARY);
}

static CallStatus apply_sum_of_one(Call *call) {
    return aggregate_fold(AGGREGATE_SUM, value_null(), call);
}

Symbol symbol_summable(Encoder *encoder, Symbol value, const Expr *argument) {
    static const Function SUM = {
        .name = "sum of one", .strict = true, .total = true, .apply = apply_sum_of_one};
    if (value.text == encoder->terms->no || encoder->schema->dialect->typing == TYPING_STRICT)
        return value;
    if (encoder->schema->dialect->typing == TYPING_AFFINITY && value.text != encoder->terms->yes)
        return symbol_if(
            encoder, value.text,
            symbol_summable(encoder, symbol_text(encoder, value.null, value.term), argument),
            value);
    return encode_private(encoder, &SUM, value, &argument->type, TYPE_NUMBER, COLLATION_BINARY);
}
