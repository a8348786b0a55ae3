/* The operators that are functions by another spelling, and arithmetic on dates. */
#include "base/language.h"
#include "sql/plan/binder.h"
#include "sql/value/structure.h"

#include <assert.h>

Expr *add_interval(Binder *binder, Expr *date, Expr *amount, const char *unit, bool subtract,
                   Span span) {
    if (binder->dialect->typing == TYPING_STRICT && date->adaptable)
        date = convert_to(binder, date, TYPE_DATETIME);
    amount = convert_to_number(binder, amount);
    if (subtract)
        amount = make_call(binder, "-", list_of(binder, amount, NULL), NULL, span);
    ExprList args = list_of(binder, date, amount);
    LIST_PUSH(binder->arena, &args, expr_constant(binder->schema, value_text(unit)));
    return make_call(binder, "op interval", args, NULL, span);
}

/* The unit that a word such as "days" or "mons" names, or NULL. */
static const char *unit_named(const char *word) {
    static const char *const UNITS[] = {"second", "minute", "hour", "day", "week", "month", "year"};
    g_autofree char *singular =
        g_ascii_strdown(word, (gssize)strlen(word) - g_str_has_suffix(word, "s"));
    const char *const *unit = TABLE_FIND(each, UNITS, g_str_has_prefix(*each, singular));
    return unit && strlen(singular) >= 3 ? *unit : NULL;
}

/* The unit of PostgreSQL's interval of one whole number and one unit; NULL for anything else. */
static const char *lone_unit(Binder *binder, const AstExpr *interval, int64_t *number) {
    bool is_cast = interval->kind == AST_CAST && strcmp(interval->type->name, "interval") == 0;
    if ((interval->kind != AST_INTERVAL && !is_cast) || interval->args.items[0]->kind != AST_STRING)
        return NULL;
    const char *amount = interval->args.items[0]->text;
    char *rest = NULL;
    *number = g_ascii_strtoll(amount, &rest, 10);
    const char *word = g_strstrip(arena_strdup(binder->arena, rest));
    if (rest == amount || (word[0] && interval->text))
        return NULL;
    return word[0] ? unit_named(word) : interval->text;
}

Expr *bind_interval_literal(Binder *binder, const AstExpr *interval) {
    int64_t number = 0;
    if (binder->dialect->typing != TYPING_STRICT ||
        (interval->text && !lone_unit(binder, interval, &number)))
        return binder_fail(binder, ERROR_UNMODELLED, interval->span,
                           _("this interval is not modelled as a value of its own"));
    Expr *text = bind_expr(binder, interval->args.items[0]);
    if (interval->text)
        text->value = value_text(
            arena_printf(binder->arena, "%" G_GINT64_FORMAT " %s", number, interval->text));
    return make_cast(binder, text, binder_keep_type(binder, type_structured(STRUCTURE_INTERVAL)),
                     interval->span);
}

static bool is_plain_interval(Binder *binder, const AstExpr *syntax) {
    return dialect_has(binder->dialect, INTERVAL_TAKES_EXPRESSION)
               ? syntax->kind == AST_INTERVAL
               : lone_unit(binder, syntax, &(int64_t){0}) != NULL;
}

Expr *bind_interval(Binder *binder, Expr *date, const AstExpr *interval, bool subtract, Span span) {
    if (dialect_has(binder->dialect, INTERVAL_TAKES_EXPRESSION))
        return add_interval(binder, date,
                            bind_expecting(binder, interval->args.items[0], TYPE_INTEGER),
                            interval->text, subtract, span);
    if (date->type.structure)
        return make_overload(binder, subtract ? "op -" : "op +", date, bind_expr(binder, interval),
                             span);
    int64_t number = 0;
    const char *unit = lone_unit(binder, interval, &number);
    return add_interval(binder, date, expr_constant(binder->schema, value_integer(number)), unit,
                        subtract, span);
}

/* PostgreSQL's date + integer and date - date. NULL for any other sum. */
static Expr *bind_day_arithmetic(Binder *binder, Expr *left, Expr *right, bool subtract,
                                 Span span) {
    if (!subtract && left->type.kind == TYPE_INTEGER && right->type.kind == TYPE_DATE)
        return bind_day_arithmetic(binder, right, left, false, span);
    if (subtract && (left->adaptable ? right : left)->type.kind == TYPE_DATE &&
        ((left->adaptable ? left : right)->adaptable || right->type.kind == TYPE_DATE))
        return make_call(binder, "op days between",
                         list_of(binder, convert_to(binder, left, TYPE_DATE),
                                 convert_to(binder, right, TYPE_DATE)),
                         NULL, span);
    if (left->type.kind == TYPE_DATE && right->type.kind == TYPE_INTEGER) {
        refuse_bigint(binder, right);
        return convert_to(binder, add_interval(binder, left, right, "day", subtract, span),
                          TYPE_DATE);
    }
    return NULL;
}

static Expr *bind_pattern(Binder *binder, const AstExpr *operation) {
    ExprList args = bind_peers(binder, operation->args, TYPE_TEXT);
    assert(args.count >= 2);
    if (binder->dialect->typing != TYPING_STRICT && type_is_number(args.items[1]->type.kind))
        args.items[1] = convert_to(binder, args.items[1], TYPE_TEXT);
    const char *name = arena_printf(binder->arena, "op %s", operation->text);
    return make_call(binder, name, args, NULL, operation->keyword);
}

/* MySQL's arrows are short for its functions. */
static Expr *bind_mysql_arrow(Binder *binder, const AstExpr *operation, ExprList typed) {
    bool is_plain = operation->args.items[0]->kind == AST_COLUMN &&
                    operation->args.items[1]->kind == AST_STRING;
    binder_restrict(binder, operation->keyword, is_plain ? ON_MYSQL_8 : ON_NONE,
                    N_("has no such operator here"), N_("write JSON_EXTRACT(document, path)"));
    Expr *part =
        require_overload(binder, "json_extract", operation->args, typed, operation->keyword);
    return strcmp(operation->text, "->") == 0
               ? part
               : make_overload(binder, "json_unquote", part, NULL, operation->keyword);
}

/* NULL if the operator is one of numbers or of text. */
static Expr *bind_structured(Binder *binder, const AstExpr *operation, ExprList typed) {
    const char *sign = operation->text, *name = arena_printf(binder->arena, "op %s", sign);
    AstExpr *const *sides = operation->args.items;
    if (strcmp(sign, "AT TIME ZONE") == 0)
        return require_overload(
            binder, "timezone", (AstExprList){(AstExpr *[]){sides[1], sides[0]}, 2},
            (ExprList){(Expr *[]){typed.items[1], typed.items[0]}, 2}, operation->keyword);
    if (g_str_has_prefix(sign, "->") && binder->dialect->typing == TYPING_COERCING)
        return bind_mysql_arrow(binder, operation, typed);
    if (!function_find(binder->dialect, sign, typed.count))
        return require_overload(binder, name, operation->args, typed, operation->keyword);
    bool may_be = LIST_ANY(
        side, typed, *side && ((*side)->type.structure || (*side)->type.kind == TYPE_DATETIME));
    return may_be ? bind_overload(binder, name, operation->args, typed, operation->keyword) : NULL;
}

static Expr *bind_arithmetic(Binder *binder, const AstExpr *operation, ExprList args) {
    bool subtract = strcmp(operation->text, "-") == 0;
    if (binder->dialect->typing == TYPING_STRICT && args.count == 2) {
        Expr *days = subtract || strcmp(operation->text, "+") == 0
                         ? bind_day_arithmetic(binder, args.items[0], args.items[1], subtract,
                                               operation->span)
                         : NULL;
        if (days)
            return days;
        for (int side = 0; side < 2; side++)
            if (args.items[side]->adaptable && type_is_number(args.items[!side]->type.kind))
                args.items[side] =
                    convert_literal(binder, args.items[side], &args.items[!side]->type);
    }
    LIST_FOREACH (operand, args)
        *operand = convert_to_number(binder, *operand);
    return make_call(binder, operation->text, args, NULL, operation->keyword);
}

Expr *bind_operator(Binder *binder, const AstExpr *operation) {
    if (operation->kind == AST_PATTERN)
        return bind_pattern(binder, operation);
    const char *sign = operation->text;
    AstExpr *const *sides = operation->args.items;
    bool subtract = strcmp(sign, "-") == 0;
    bool is_sum = operation->args.count == 2 && (subtract || strcmp(sign, "+") == 0);
    int interval = is_sum && is_plain_interval(binder, sides[1]);
    if (interval || (is_sum && !subtract && is_plain_interval(binder, sides[0])))
        return bind_interval(binder, bind_expecting(binder, sides[!interval], TYPE_DATE),
                             sides[interval], subtract, operation->span);

    TypeKind usual = strcmp(sign, "||") == 0 ? TYPE_TEXT : TYPE_INTEGER;
    ExprList typed = bind_typed(binder, operation->args, usual);
    Expr *structured = bind_structured(binder, operation, typed);
    if (structured)
        return structured;
    ExprList args = bind_untyped(binder, operation->args, typed, usual);
    return usual == TYPE_TEXT ? make_call(binder, sign, args, NULL, operation->keyword)
                              : bind_arithmetic(binder, operation, args);
}
