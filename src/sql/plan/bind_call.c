/* Calls of scalar functions. */
#include "base/language.h"
#include "base/source.h"
#include "base/spelling.h"
#include "base/words.h"
#include "sql/plan/binder.h"
#include "sql/value/structure.h"

ExprList list_of(Binder *binder, Expr *first, Expr *second) {
    ExprList list = {0};
    LIST_PUSH(binder->arena, &list, first);
    if (second)
        LIST_PUSH(binder->arena, &list, second);
    return list;
}

static const TypeKind *types_of(Binder *binder, ExprList args) {
    TypeKind *types = ARENA_ARRAY(binder->arena, TypeKind, args.count);
    for (int i = 0; i < args.count; i++)
        types[i] = args.items[i]->type.kind;
    return types;
}

static const Type *whole_types_of(Binder *binder, ExprList args) {
    Type *types = ARENA_ARRAY(binder->arena, Type, args.count);
    for (int i = 0; i < args.count; i++)
        types[i] = args.items[i]->type;
    return types;
}

Signature check_signature(Binder *binder, SignatureStatus (*check)(Signature *), const char *name,
                          ExprList args, const Type *target, Span span) {
    const Value **constants = ARENA_ARRAY(binder->arena, const Value *, args.count);
    for (int i = 0; i < args.count; i++)
        constants[i] = args.items[i]->kind == EXPR_CONSTANT ? &args.items[i]->value : NULL;
    Signature signature = {binder->dialect, types_of(binder, args),
                           constants,       args.count,
                           target,          .whole_types = whole_types_of(binder, args)};
    SignatureStatus status = check(&signature);
    if (status == SIGNATURE_VALID)
        return signature;

    g_autoptr(GString) types = g_string_new(NULL);
    LIST_FOREACH (argument, args)
        g_string_append_printf(types, "%s%s", types->len ? ", " : "",
                               type_name((*argument)->type.kind));
    if (status == SIGNATURE_INVALID)
        binder_fail(binder, ERROR_INPUT, span, _("%s has no `%s` for (%s)"), binder->dialect->title,
                    function_spoken_name(name), types->str);
    else
        binder_fail(binder, ERROR_UNMODELLED, span, _("this use of `%s` is not modelled"),
                    function_spoken_name(name));
    return (Signature){binder->dialect, .result = TYPE_NULL};
}

/* PostgreSQL reads quoted literals as it parses, and computes constants as it plans. */
static void note_unfolded(Binder *binder, const Expr *expr, const Call *call, Span span) {
    bool reads_literal =
        expr->function->operation == OPERATION_CAST && expr->args.items[0]->adaptable;
    bool fails = call->status == CALL_FAILS;
    if (fails && reads_literal) {
        binder_fail(binder, call->failure, span, "%s", _(call->problem));
    } else if (reads_literal && !fails && expr->type.structure && !call->settings_read) {
        binder_fail(binder, ERROR_UNMODELLED, span, "%s", _(call->problem));
    } else if ((fails || (reads_literal && !call->settings_read)) &&
               binder->dialect->typing == TYPING_STRICT &&
               binder->source != binder->schema->catalog->source) {
        binder->schema->distrust = arena_printf(
            binder->arena, _("PostgreSQL may refuse the constant at %s before it reads a row"),
            source_place(binder->arena, binder->source, span.start));
    }
}

static void fold_if_constant(Binder *binder, Expr *expr, Span span) {
    Value *values = ARENA_ARRAY(binder->arena, Value, expr->args.count);
    for (int i = 0; i < expr->args.count; i++) {
        /* A label stays in sight of the checks on enums, unless it is cast. */
        if (expr->args.items[i]->kind != EXPR_CONSTANT ||
            (expr->arg_types[i].labels.count > 0 && !expr->target))
            return;
        values[i] = expr->args.items[i]->value;
    }
    Call call = expr_call(binder->arena, binder->dialect, (Settings){0}, expr, values);
    call.status = function_call(expr->function, &call);
    /* As a constant, a number that has lost digits would pass for exact. */
    if (call.status == CALL_DONE && call.result.digits == DIGITS_ROUNDED)
        return;
    if (call.status == CALL_DONE)
        *expr = (Expr){EXPR_CONSTANT, expr->type, .value = call.result, .claim = expr->claim};
    else
        note_unfolded(binder, expr, &call, span);
}

static Expr *fail_argument_count(Binder *binder, Span span, const char *name, int count) {
    return binder_fail(binder, ERROR_ARGUMENT_COUNT, span, _("`%s` cannot take %s"), name,
                       count_of(binder->arena, count, "%s argument", "%s arguments"));
}

/* `elsewhere` is the dialects that are known to have the function. */
static Expr *fail_no_function(Binder *binder, const char *name, int count, unsigned elsewhere,
                              Span span) {
    Spelling spelling = {.written = name};
    const Function *function = NULL;
    const AggregateFunction *aggregate = NULL;
    for (int i = 0; (function = function_at(i)); i++) {
        if (function->dialects & binder->dialect->id)
            spelling_offer(&spelling, function->name);
        else if (strcmp(function->name, name) == 0)
            elsewhere |= function->dialects;
    }
    for (int i = 0; (aggregate = aggregate_at(i)); i++)
        if (aggregate->dialects & binder->dialect->id)
            spelling_offer(&spelling, aggregate->name);
    bool other_count = spelling.best && spelling.distance == 0;

    if (other_count && binder_heeds(binder, ON_POSTGRES | ON_MYSQL) && g_ascii_isalpha(name[0]) &&
        !strchr(name, ' ') && !function_is_listed(binder->dialect, name))
        return fail_argument_count(binder, span, name, count);
    if (other_count || !g_ascii_isalpha(name[0]) || strchr(name, ' ') ||
        function_exists(binder->dialect, name))
        return other_count ? binder_fail(binder, ERROR_UNMODELLED, span,
                                         _("`%s` of %d arguments is not modelled"),
                                         function_spoken_name(name), count)
                           : binder_fail(binder, ERROR_UNMODELLED, span, _("`%s` is not modelled"),
                                         function_spoken_name(name));
    Expr *stand_in = binder_fail(binder, ERROR_NO_FUNCTION, span, _("%s has no function `%s`"),
                                 binder->dialect->title, name);
    const Dialect *other = elsewhere ? dialect_get(elsewhere & -elsewhere) : NULL;
    if (other)
        error_hint(binder->error,
                   flags_or_plain("another dialect has it; try --dialect %s",
                                  _("another dialect has it: %s")),
                   flags_or_plain(other->name, other->title));
    else if (spelling.best)
        error_hint(binder->error, _("did you mean `%s`?"), spelling.best);
    return stand_in;
}

static void prepare_extreme(Binder *binder, ExprList args, Span span) {
    LIST_FOREACH (argument, args)
        refuse_enum_extreme(binder, *argument, span);
    refuse_bits(binder, args);
    if (binder->dialect->typing == TYPING_STRICT)
        convert_to_common(binder, args);
}

/* PostgreSQL joins a UUID or an interval to text as it would write it. */
static ExprList joinable(Binder *binder, const char *function, ExprList args) {
    if (!word_in(function, "|| concat concat_ws") ||
        (*function == '|' && LIST_ALL(argument, args, (*argument)->type.structure)))
        return args;
    LIST_FOREACH (argument, args)
        if ((*argument)->type.structure == STRUCTURE_UUID ||
            (*argument)->type.structure == STRUCTURE_INTERVAL)
            *argument = convert_to(binder, *argument, TYPE_TEXT);
    return args;
}

Expr *make_call(Binder *binder, const char *name, ExprList args, const Type *target, Span span) {
    const Function *function = function_find(binder->dialect, name, args.count);
    if (binder_failed(binder))
        return expr_constant(binder->schema, value_null());
    if (!function)
        return fail_no_function(binder, name, args.count, 0, span);
    if (target)
        return make_call_of(binder, function, args, target, span);
    if (function->prototype)
        return require_overload(binder, name, (AstExprList){0}, args, span);
    if (!LIST_ANY(argument, args, (*argument)->type.structure))
        return make_call_of(binder, function, args, NULL, span);
    return bind_overload(binder, name, (AstExprList){0}, args, span)
               ?: make_call_of(binder, function, joinable(binder, name, args), NULL, span);
}

Expr *make_call_of(Binder *binder, const Function *function, ExprList args, const Type *target,
                   Span span) {
    if (function->operation == OPERATION_LEAST || function->operation == OPERATION_GREATEST)
        prepare_extreme(binder, args, span);
    Signature signature =
        check_signature(binder, function->check, function->name, args, target, span);
    Expr *expr = expr_new(binder->schema, EXPR_CALL, signature.result);
    expr->total = function->total || signature.total;
    expr->function = function;
    expr->args = args;
    expr->arg_types = whole_types_of(binder, args);
    expr->target = target;
    expr->compares_by = collation_among(binder, args);
    expr->type = type_of_call(&signature, expr);
    bool resets = target && dialect_has(binder->dialect, CAST_RESETS_COLLATION);
    if (!binder_failed(binder))
        fold_if_constant(binder, resets ? expr : inherit_collation(binder, expr, args), span);
    return expr;
}

static Expr *bind_coalesce(Binder *binder, const AstExpr *call) {
    bool took_sets = block_refuse_sets(binder->block);
    ExprList values = bind_peers(binder, call->args, TYPE_NULL);
    block_allow_sets(binder->block, took_sets);
    return make_coalesce(binder, values);
}

/* Conditions and values in pairs, and perhaps the value otherwise. */
static Expr *bind_if(Binder *binder, const AstExpr *call) {
    return bind_expr(binder, &(AstExpr){AST_CASE, call->span, .args = call->args});
}

static Expr *bind_nullif(Binder *binder, const AstExpr *call) {
    ExprList args = bind_peers(binder, call->args, TYPE_NULL);
    Expr *value = args.items[0];
    Expr *unwanted = args.items[1];
    value->type.affinity = unwanted->type.affinity = AFFINITY_NONE;
    ExprList parts = list_of(binder, make_comparison(binder, COMPARE_EQUAL, value, unwanted),
                             expr_constant(binder->schema, value_null()));
    /* PostgreSQL yields the first argument as it was converted for the comparison. */
    if (binder->dialect->typing == TYPING_STRICT)
        value = convert_to(binder, value,
                           convert_to_common(binder, list_of(binder, value, unwanted))->type.kind);
    LIST_PUSH(binder->arena, &parts, value);
    return make_case(binder, parts);
}

static Expr *bind_isnull(Binder *binder, const AstExpr *call) {
    return expr_is_null(binder->schema, bind_expr(binder, call->args.items[0]));
}

static Expr *bind_date_shift(Binder *binder, const AstExpr *call) {
    Expr *date = bind_expecting(binder, call->args.items[0], TYPE_DATE);
    const AstExpr *amount = call->args.items[1];
    bool subtract = strstr(call->name.text, "sub") != NULL;
    if (amount->kind == AST_INTERVAL)
        return bind_interval(binder, date, amount, subtract, call->span);
    return add_interval(binder, date, bind_expecting(binder, amount, TYPE_INTEGER), "day", subtract,
                        call->span);
}

static Expr *bind_timestampadd(Binder *binder, const AstExpr *call) {
    return add_interval(binder, bind_expecting(binder, call->args.items[2], TYPE_DATE),
                        bind_expecting(binder, call->args.items[1], TYPE_INTEGER),
                        call->args.items[0]->text, false, call->span);
}

/* It only tells MySQL that a bare column is meant. */
static Expr *bind_any_value(Binder *binder, const AstExpr *call) {
    return bind_expr(binder, call->args.items[0]);
}

/* Only a whole row needs more than its entry among the functions. */
static Expr *bind_to_json(Binder *binder, const AstExpr *call) {
    Expr *row = bind_row_as_json(binder, call->args.items[0]);
    if (call->args.count > 1 || (!row && strcmp(call->name.text, "row_to_json") == 0))
        return binder_fail(binder, ERROR_UNMODELLED, call->span, _("such a row is not modelled"));
    const char *name = strcmp(call->name.text, "to_jsonb") == 0 ? "to_jsonb" : "to_json";
    return make_overload(binder, name, row ?: bind_expr(binder, call->args.items[0]), NULL,
                         call->span);
}

/* Calls that are not a function of their arguments' values alone. */
static const struct {
    const char *name;
    unsigned dialects;
    int least_arguments;
    int most_arguments;
    Expr *(*bind)(Binder *binder, const AstExpr *call);
} SPECIAL_CALLS[] = {
    {"coalesce", ANY_DIALECT, 1, G_MAXINT, bind_coalesce},
    {"ifnull", SQLITE | MYSQL, 2, 2, bind_coalesce},
    {"nullif", ANY_DIALECT, 2, 2, bind_nullif},
    {"iif", SQLITE, 2, G_MAXINT, bind_if},
    {"if", MYSQL, 3, 3, bind_if},
    {"isnull", MYSQL, 1, 1, bind_isnull},
    {"date_add", MYSQL, 2, 2, bind_date_shift},
    {"date_sub", MYSQL, 2, 2, bind_date_shift},
    {"adddate", MYSQL, 2, 2, bind_date_shift},
    {"subdate", MYSQL, 2, 2, bind_date_shift},
    {"timestampadd", MYSQL, 3, 3, bind_timestampadd},
    {"any_value", MYSQL, 1, 1, bind_any_value},
    {"to_json", POSTGRES, 1, 1, bind_to_json},
    {"to_jsonb", POSTGRES, 1, 1, bind_to_json},
    {"row_to_json", POSTGRES, 1, 2, bind_to_json},
};

Expr *bind_call(Binder *binder, const AstExpr *call) {
    const char *name = call->name.text;
    int count = call->args.count;
    Expr *fresh = bind_fresh_call(binder, call);
    if (fresh)
        return fresh;
    if (dialect_has(binder->dialect, OVERLOADS_FUNCTIONS) &&
        catalog_has_routine(binder->schema->catalog, name))
        return binder_fail(binder, ERROR_UNMODELLED, call->name.span,
                           _("a function or an operator that the schema defines is not modelled"));
    Expr *spelt_out = bind_clock(binder, call) ?: bind_set_call(binder, call);
    if (spelt_out)
        return spelt_out;
    if (collection_of(binder, call))
        return bind_collection(binder, call, collection_of(binder, call));
    bool takes_list =
        dialect_has(binder->dialect, AGGREGATES_TAKE_LISTS) &&
        (strcmp(name, "group_concat") == 0 || (strcmp(name, "count") == 0 && call->distinct));
    const AggregateFunction *aggregate =
        aggregate_find(binder->dialect, name, takes_list ? MIN(count, 1) : count);
    if (aggregate)
        return bind_aggregate(binder, call, aggregate);
    if (function_find(binder->dialect, name, count) &&
        (call->window || call->filter || call->distinct || call->star || call->order.count))
        return binder_fail(binder, ERROR_INPUT, call->span, _("`%s` is not an aggregate"), name);

    unsigned elsewhere = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(SPECIAL_CALLS); i++) {
        if (strcmp(SPECIAL_CALLS[i].name, name) != 0)
            continue;
        if (!(SPECIAL_CALLS[i].dialects & binder->dialect->id))
            elsewhere = SPECIAL_CALLS[i].dialects;
        else if (count < SPECIAL_CALLS[i].least_arguments ||
                 count > SPECIAL_CALLS[i].most_arguments)
            return fail_argument_count(binder, call->span, name, count);
        else
            return SPECIAL_CALLS[i].bind(binder, call);
    }
    const Function *function = function_find(binder->dialect, name, count);
    if (!function)
        return fail_no_function(binder, name, count, elsewhere, call->name.span);
    if (function->prototype)
        return require_overload(binder, name, call->args, bind_typed(binder, call->args, TYPE_NULL),
                                call->span);
    ExprList args = bind_arguments_of(binder, function, call->args);
    return make_call(binder, name, spell_out_now(binder, name, args, call->span), NULL, call->span);
}
