/* The functions that have an exact encoding. Each rule says false where it has none. */
#include "reason/solver/encoder.h"

#include <stdlib.h>

/* Ten to this power is the largest that fits 64 bits. */
enum { MOST_DIGITS = 18 };

typedef struct {
    Encoder *encoder;
    Terms *terms;
    const Expr *call;
    const Symbol *args;
    int count;
    Term null; /* starts as whether any argument is NULL */
    Symbol result;
} Application;

/* In PostgreSQL a number that counts as text is a Special. */
static bool all_numbers(const Application *app) {
    const Type *types = app->call->arg_types;
    if (dialect_has(app->encoder->schema->dialect, HAS_NAN))
        return type_is_number(app->call->type.kind) &&
               !ARRAY_ANY(type, types, app->count, !type_is_number(type->kind));
    return type_is_number(app->call->type.kind) &&
           !ARRAY_ANY(arg, app->args, app->count, arg->text != app->terms->no);
}

/* Where the type does not settle it, the result is an integer if all arguments are. */
static Term is_whole(const Application *app) {
    TypeKind type = app->call->type.kind;
    Term whole = term_bool(app->terms, type <= TYPE_INTEGER || type == TYPE_NUMBER);
    bool varies =
        type == TYPE_NUMBER || (operation_is_arithmetic(app->call->function->operation) &&
                                dialect_has(app->encoder->schema->dialect, OVERFLOW_MAKES_REAL));
    for (int i = 0; varies && i < app->count; i++)
        whole = term_and(app->terms, whole, app->args[i].whole);
    return whole;
}

static bool yield_number(Application *app, Term term) {
    app->result = symbol_number(app->encoder, app->null, is_whole(app), term);
    app->result.unbounded = ARRAY_ANY(arg, app->args, app->count, arg->unbounded);
    return true;
}

static Term zero(const Application *app) {
    return term_integer(app->terms, 0);
}

static Term negated(const Application *app, Term a) {
    return term_subtract(app->terms, zero(app), a);
}

static bool encode_division(Application *app, Operation operation) {
    Encoder *encoder = app->encoder;
    Terms *terms = app->terms;
    Term a = app->args[0].term;
    Term b = app->args[1].term;
    if (operation != OPERATION_DIVIDE &&
        ARRAY_ANY(type, app->call->arg_types, app->count, type->kind > TYPE_INTEGER))
        return false;
    app->null = term_or(terms, app->null, term_equal(terms, b, zero(app)));
    if (operation == OPERATION_REMAINDER)
        return yield_number(
            app,
            term_subtract(terms, a, encode_product(encoder, encode_quotient(encoder, a, b), b)));
    Term whole = is_whole(app);
    if (whole == terms->no)
        return yield_number(app, encode_ratio(encoder, a, b));
    Term quotient = encode_quotient(encoder, a, b);
    return yield_number(app, whole == terms->yes
                                 ? quotient
                                 : term_if(terms, whole, quotient, encode_ratio(encoder, a, b)));
}

/* Outside SQLite, the halves of a double go to the even neighbour. */
static bool rounds_halves_away(const Application *app) {
    return dialect_has(app->encoder->schema->dialect, REAL_TIES_ROUND_AWAY) ||
           app->call->arg_types[0].kind != TYPE_REAL;
}

static bool encode_round(Application *app) {
    const Value *digits = app->count > 1 ? app->args[1].constant : &(Value){VALUE_INTEGER};
    if (!digits || digits->kind != VALUE_INTEGER || digits->integer < 0 ||
        digits->integer > MOST_DIGITS || !rounds_halves_away(app))
        return false;
    return yield_number(app,
                        encode_rounding(app->encoder, app->args[0].term, (int)digits->integer));
}

static bool encode_numeric(Application *app, Operation operation) {
    Terms *terms = app->terms;
    Term a = app->args[0].term;
    Term b = app->args[app->count - 1].term;
    switch (operation) {
    case OPERATION_ADD:
        return yield_number(app, term_add(terms, a, b));
    case OPERATION_SUBTRACT:
        return yield_number(app, term_subtract(terms, a, b));
    case OPERATION_MULTIPLY:
        return yield_number(app, encode_product(app->encoder, a, b));
    case OPERATION_DIVIDE:
    case OPERATION_QUOTIENT:
    case OPERATION_REMAINDER:
        return encode_division(app, operation);
    case OPERATION_NEGATE:
        return yield_number(app, negated(app, a));
    case OPERATION_ABS:
        return yield_number(app, term_abs(terms, a));
    case OPERATION_SIGN:
        return yield_number(app,
                            term_if(terms, term_less(terms, a, zero(app)), term_integer(terms, -1),
                                    term_indicator(terms, term_less(terms, zero(app), a))));
    case OPERATION_ROUND:
        return encode_round(app);
    case OPERATION_FLOOR:
        return yield_number(app, encode_floor(app->encoder, a));
    case OPERATION_CEILING:
        return yield_number(app, negated(app, encode_floor(app->encoder, negated(app, a))));
    default:
        return false;
    }
}

static bool encode_extreme(Application *app, bool least) {
    Encoder *encoder = app->encoder;
    Terms *terms = app->terms;
    /* Which of two equal values wins matters unless they are of one kind. */
    for (int i = 0; i < app->count; i++)
        if (app->call->arg_types[i].kind != app->call->type.kind ||
            app->call->type.kind == TYPE_NUMBER || app->call->type.kind == TYPE_ANY ||
            (app->call->type.kind == TYPE_TEXT && app->call->compares_by != COLLATION_BINARY))
            return false;
    Symbol best = app->args[0];
    for (int i = 1; i < app->count; i++) {
        Symbol next = app->args[i];
        Term better = least ? symbol_less(encoder, next, best) : symbol_less(encoder, best, next);
        best = symbol_if(
            encoder, term_or(terms, best.null, term_and(terms, term_not(terms, next.null), better)),
            next, best);
    }
    app->result = best;
    app->result.constant = NULL;
    if (app->call->function->strict)
        app->result.null = app->null;
    return true;
}

static Term day_of(const Application *app, int index) {
    return term_floor(app->terms, app->args[index].term);
}

/* The result, a date or a moment, is `days` after the first argument. */
static bool yield_shifted(Application *app, Term days) {
    Encoder *encoder = app->encoder;
    Terms *terms = app->terms;
    const Type *from = &app->call->arg_types[0], *to = &app->call->type;
    bool rounds = to->kind == TYPE_DATETIME && from->kind == TYPE_DATETIME && to->scale >= 0 &&
                  (from->scale < 0 || from->scale > to->scale);
    if (!type_is_calendar(from->kind) || !type_is_calendar(to->kind) || from->zoned || to->zoned ||
        (rounds && encoder_is_strict(encoder)))
        return false;
    Term point = term_add(terms, to->kind == TYPE_DATE ? day_of(app, 0) : app->args[0].term, days);
    if (from->kind == TYPE_DATE && to->kind == TYPE_DATETIME)
        point = term_add(terms, point, term_double(terms, 1.0 / TICKS_A_DAY));
    app->result = symbol_text(encoder, app->null, point);
    return true;
}

static bool encode_interval(Application *app) {
    const char *unit = app->args[2].constant ? app->args[2].constant->bytes : "";
    int days = strcmp(unit, "day") == 0 ? 1 : strcmp(unit, "week") == 0 ? 7 : 0;
    return days && app->call->arg_types[1].kind == TYPE_INTEGER &&
           yield_shifted(
               app, term_multiply(app->terms, term_integer(app->terms, days), app->args[1].term));
}

/* date(x), and SQLite's date(x, '+3 days'). */
static bool encode_date(Application *app) {
    long days = 0;
    for (int i = 1; i < app->count; i++) {
        const Value *modifier = app->args[i].constant;
        if (!modifier || modifier->kind != VALUE_TEXT ||
            !g_regex_match_simple("^[-+]?[0-9]{1,5} days?$", modifier->bytes,
                                  G_REGEX_DOLLAR_ENDONLY, 0))
            return false;
        days += strtol(modifier->bytes, NULL, 10);
    }
    return yield_shifted(app, term_integer(app->terms, days));
}

static bool encode_day_number(Application *app) {
    Encoder *encoder = app->encoder;
    if (app->count != 1 || app->call->arg_types[0].kind != TYPE_DATE)
        return false;
    Symbol epoch = symbol_constant(encoder, calendar_format(encoder->arena, (Moment){0, -1}));
    Symbol offset = encode_black_box(
        encoder, app->call, (SymbolList){arena_copy(encoder->arena, &epoch, sizeof epoch), 1});
    return offset.constant &&
           yield_number(app, term_add(app->terms, app->args[0].term, offset.term));
}

static bool yield_unchanged(Application *app) {
    app->result = app->args[0];
    return true;
}

static bool encode_numeric_cast(Application *app) {
    Encoder *encoder = app->encoder;
    const Type *target = app->call->target;
    Symbol value = app->args[0];
    if (target->kind == TYPE_NUMBER)
        return yield_unchanged(app);
    bool loses_digits = target->kind == TYPE_DECIMAL && app->call->arg_types[0].kind == TYPE_REAL;
    if (target->kind == TYPE_BOOLEAN || type_is_single_float(target) ||
        (target->kind == TYPE_INTEGER && target->lowest >= 0) ||
        (loses_digits && encoder_is_strict(encoder)))
        return false;
    if (target->kind == TYPE_INTEGER && dialect_has(encoder->schema->dialect, CAST_TRUNCATES))
        return yield_number(app, encode_truncation(encoder, value.term));
    int digits = target->kind == TYPE_INTEGER ? 0 : target->scale;
    if (digits < 0)
        return yield_number(app, value.term);
    return digits <= MOST_DIGITS && rounds_halves_away(app) &&
           yield_number(app, encode_rounding(encoder, value.term, digits));
}

/* Whether a value of the type is the very text that a function reads it as. */
static bool is_own_text(const Encoder *encoder, const Type *type) {
    return type->padded ? type->length > 0 : !type_has_own_form(encoder->schema->dialect, type);
}

static bool encode_cast_to_enum(Application *app) {
    Encoder *encoder = app->encoder;
    Symbol text = app->args[0];
    Term fits = text.null;
    LIST_FOREACH (label, app->call->target->labels)
        fits = term_or(app->terms, fits,
                       symbol_equal(encoder, text, symbol_constant(encoder, value_text(*label))));
    app->result = symbol_or_failure(encoder, text, term_not(app->terms, fits), "no such label",
                                    (TermList){&text.term, 1});
    return true;
}

static bool encode_cast(Application *app) {
    const Type *target = app->call->target;
    TypeKind from = app->call->arg_types[0].kind;
    if (all_numbers(app))
        return encode_numeric_cast(app);
    if (target->labels.count > 0 && from == TYPE_TEXT && !app->call->arg_types[0].padded &&
        app->encoder->schema->dialect->typing == TYPING_STRICT)
        return encode_cast_to_enum(app);
    if (target->kind == TYPE_TEXT && target->labels.count == 0 && target->length == 0 &&
        !target->padded && (type_is_text(from) || app->call->arg_types[0].structure) &&
        is_own_text(app->encoder, &app->call->arg_types[0]))
        return yield_unchanged(app);
    return yield_shifted(app, zero(app));
}

/* An affinity changes only values of one class, and leaves text that spells no number. */
static bool encode_affinity(Application *app, bool converts_text) {
    Encoder *encoder = app->encoder;
    Terms *terms = app->terms;
    Symbol value = app->args[0];
    Term converts = converts_text ? value.text : term_not(terms, value.text);
    if (converts == terms->no)
        return yield_unchanged(app);
    Symbol converted = encode_black_box(encoder, app->call, (SymbolList){(Symbol *)app->args, 1});
    if (converts_text)
        converted.term = term_if(terms, converted.text, value.term, converted.term);
    app->result = symbol_if(encoder, converts, converted, value);
    return true;
}

/* The texts that start with a prefix lie next to each other, where case plays no part. */
static bool encode_prefix_match(Application *app) {
    Encoder *encoder = app->encoder;
    Terms *terms = app->terms;
    const Value *pattern = app->args[1].constant;
    const Dialect *dialect = encoder->schema->dialect;
    if (app->count != 2 || strcmp(app->call->function->name, "op like") != 0 ||
        (!dialect_has(dialect, LIKE_IGNORES_ASCII_CASE) &&
         collation_method(collation_of_equality(app->call->compares_by)) != COLLATION_BINARY) ||
        type_has_own_form(dialect, &app->call->arg_types[0]) ||
        !type_is_text(app->call->arg_types[0].kind) || !pattern || pattern->kind != VALUE_TEXT ||
        !g_regex_match_simple(dialect_has(dialect, LIKE_IGNORES_ASCII_CASE)
                                  ? "^[-0-9 :/.]*%$"
                                  : "^[-0-9 :/.A-Za-z]*%$",
                              pattern->bytes, G_REGEX_DOLLAR_ENDONLY, 0))
        return false;
    size_t length = (size_t)pattern->length - 1;
    Term matches = terms->yes;
    if (length > 0) {
        char *past = arena_strndup(encoder->arena, pattern->bytes, length);
        Symbol first = symbol_constant(encoder, value_text(arena_strdup(encoder->arena, past)));
        past[length - 1]++;
        matches = term_and(
            terms, term_not(terms, symbol_less(encoder, app->args[0], first)),
            symbol_less(encoder, app->args[0], symbol_constant(encoder, value_text(past))));
    }
    app->result = symbol_condition(encoder, app->null, matches);
    return true;
}

static bool encode_exactly(Application *app) {
    Operation operation = app->call->function->operation;
    switch (operation) {
    case OPERATION_LEAST:
    case OPERATION_GREATEST:
        return encode_extreme(app, operation == OPERATION_LEAST);
    case OPERATION_CAST:
        return encode_cast(app);
    case OPERATION_TO_NUMBER:
    case OPERATION_NUMERIC_AFFINITY:
        return encode_affinity(app, true);
    case OPERATION_TEXT_AFFINITY:
        return encode_affinity(app, false);
    case OPERATION_PATTERN:
        return encode_prefix_match(app);
    case OPERATION_ADD_INTERVAL:
        return encode_interval(app);
    case OPERATION_DAYS_BETWEEN:
        return type_is_calendar(app->call->arg_types[0].kind) &&
               type_is_calendar(app->call->arg_types[1].kind) &&
               yield_number(app, term_subtract(app->terms, day_of(app, 0), day_of(app, 1)));
    case OPERATION_DAY_NUMBER:
        return encode_day_number(app);
    case OPERATION_DATE:
        return encode_date(app);
    default:
        return app->count > 0 && all_numbers(app) && encode_numeric(app, operation);
    }
}

bool encode_call_exactly(Encoder *encoder, const Expr *call, SymbolList args, Symbol *result) {
    Application app = {encoder, encoder->terms, call, args.items, args.count, encoder->terms->no};
    LIST_FOREACH (argument, args)
        app.null = term_or(app.terms, app.null, argument->null);
    bool is_exact = encode_exactly(&app);
    *result = app.result;
    return is_exact;
}
