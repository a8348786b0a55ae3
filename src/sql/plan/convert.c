/* The conversions that each dialect makes silently, written out. */
#include "sql/plan/binder.h"

/* A conversion stands for its operand in the user's text and under collation. */
static Expr *wrap(Binder *binder, const char *function, Expr *operand, const Type *target) {
    Expr *expr = make_call(binder, function, list_of(binder, operand, NULL), target, operand->span);
    expr->source = operand->source;
    expr->span = operand->span;
    expr->type.collation = operand->type.collation;
    expr->claim = operand->claim;
    return expr;
}

Expr *convert_to(Binder *binder, Expr *expr, TypeKind kind) {
    if (expr->type.kind == kind || expr->type.kind == TYPE_NULL ||
        (expr->type.kind == TYPE_BOOLEAN && kind == TYPE_INTEGER))
        return expr;
    Type target = type_plain(kind);
    return wrap(binder, "op cast", expr, arena_copy(binder->arena, &target, sizeof target));
}

static bool is_enum(const Expr *expr) {
    return expr->type.labels.count > 0;
}

Expr *convert_to_number(Binder *binder, Expr *expr) {
    if (type_is_number(expr->type.kind) || expr->type.kind == TYPE_NULL ||
        binder->dialect->typing == TYPING_STRICT)
        return expr;
    if (is_enum(expr))
        return binder_fail(binder, ERROR_UNMODELLED, expr->span,
                           "an enum as a number is not modelled");
    return wrap(binder, "op number", expr, NULL);
}

Expr *convert_to_condition(Binder *binder, Expr *expr) {
    if (expr->type.kind == TYPE_BOOLEAN || expr->type.kind == TYPE_NULL)
        return expr;
    if (binder->dialect->typing == TYPING_STRICT && expr->adaptable)
        return convert_to(binder, expr, TYPE_BOOLEAN);
    if (binder->dialect->typing == TYPING_STRICT)
        return binder_fail(binder, ERROR_INPUT, expr->span, "a condition must be boolean, not %s",
                           type_name(expr->type.kind));
    Expr *zero = expr_constant(binder->schema, value_integer(0));
    Expr *test = expr_compare(binder->schema, COMPARE_UNEQUAL, convert_to_number(binder, expr),
                              zero, COLLATION_BINARY);
    return binder_place(binder, test, expr->span);
}

Expr *convert_by_affinity(Binder *binder, Expr *expr, Affinity affinity) {
    if (affinity >= AFFINITY_NUMERIC &&
        (expr->type.kind == TYPE_TEXT || expr->type.kind == TYPE_ANY))
        return wrap(binder, "op numeric affinity", expr, NULL);
    if (affinity == AFFINITY_TEXT &&
        (type_is_number(expr->type.kind) || expr->type.kind == TYPE_ANY))
        return wrap(binder, "op text affinity", expr, NULL);
    return expr;
}

static const Expr *strongest_claim(const Binder *binder, ExprList values) {
    const Expr *winner = NULL;
    LIST_FOREACH (value, values) {
        const Expr *rival = *value;
        /* MySQL settles a draw for the binary collation, SQLite for the left one. */
        bool wins_draw = winner && binder->dialect->typing == TYPING_COERCING &&
                         rival->claim == winner->claim &&
                         rival->type.collation < winner->type.collation;
        if (!winner || rival->claim > winner->claim || wins_draw)
            winner = rival;
    }
    return winner;
}

Collation collation_among(const Binder *binder, ExprList values) {
    const Expr *winner = strongest_claim(binder, values);
    return winner ? winner->type.collation : binder->dialect->collation;
}

Expr *inherit_collation(const Binder *binder, Expr *expr, ExprList args) {
    const Expr *winner = strongest_claim(binder, args);
    bool inherits = winner && (winner->claim == CLAIM_EXPLICIT ||
                               dialect_has(binder->dialect, FUNCTIONS_PASS_COLLATION_ON));
    if (inherits) {
        expr->type.collation = winner->type.collation;
        expr->claim = winner->claim;
    }
    return expr;
}

/* The type that both convert to; TYPE_ANY if there is none. */
static TypeKind common_of(const Binder *binder, TypeKind a, TypeKind b) {
    Typing typing = binder->dialect->typing;
    if (typing == TYPING_AFFINITY || a == b || a == TYPE_NULL || b == TYPE_NULL)
        return type_union(binder->dialect, a, b);
    bool boolean_clash = typing == TYPING_STRICT && MIN(a, b) == TYPE_BOOLEAN;
    if ((type_is_number(a) && type_is_number(b) && !boolean_clash) ||
        (type_is_calendar(a) && type_is_calendar(b)))
        return MAX(a, b);
    return typing == TYPING_COERCING && MAX(a, b) < TYPE_BLOB ? TYPE_TEXT : TYPE_ANY;
}

static bool is_canonical_uuid(const Expr *literal) {
    return g_uuid_string_is_valid(literal->value.bytes) && !strpbrk(literal->value.bytes, "ABCDEF");
}

/* PostgreSQL reads a quoted literal as a value of its neighbour's type. */
static Expr *adapt(Binder *binder, Expr *literal, const Expr *neighbour, TypeKind kind) {
    if (kind == TYPE_OPAQUE && !is_canonical_uuid(literal))
        return binder_fail(binder, ERROR_UNMODELLED, literal->span,
                           "a literal of this type is not modelled");
    if (is_enum(neighbour) && !text_list_has(neighbour->type.labels, literal->value.bytes))
        return binder_fail(binder, ERROR_INPUT, literal->span, "the enum has no such label");
    return kind == TYPE_OPAQUE ? literal : convert_to(binder, literal, kind);
}

Expr *convert_to_common(Binder *binder, ExprList values) {
    Typing typing = binder->dialect->typing;
    TypeKind kind = TYPE_NULL;
    const Expr *first = NULL;
    bool has_literal = false;
    LIST_FOREACH (value, values) {
        if (typing == TYPING_STRICT && (*value)->adaptable) {
            has_literal = true;
            continue;
        }
        TypeKind common = common_of(binder, kind, (*value)->type.kind);
        if (common == TYPE_ANY && typing != TYPING_AFFINITY)
            return binder_fail(binder,
                               typing == TYPING_STRICT ? ERROR_TYPE_CLASH : ERROR_UNMODELLED,
                               (*value)->span, "%s does not go with %s",
                               type_name((*value)->type.kind), type_name(kind));
        first = kind == TYPE_NULL ? *value : first;
        kind = common;
    }
    if (has_literal && kind == TYPE_NULL)
        kind = TYPE_TEXT;
    Expr *prototype = expr_new(binder->schema, EXPR_COLUMN, kind);
    prototype->type = type_among(binder->dialect, kind, values);
    if (first && typing == TYPING_STRICT)
        type_keep_identity(&prototype->type, &first->type);
    LIST_FOREACH (value, values) {
        if (typing == TYPING_STRICT && (*value)->adaptable)
            *value = adapt(binder, *value, prototype, kind);
        else if (typing != TYPING_AFFINITY)
            *value = convert_to(binder, *value, kind);
        if (dialect_has(binder->dialect, DECIMALS_HAVE_FIXED_PLACES))
            *value = convert_to_places(binder, *value, prototype->type.scale);
    }
    return inherit_collation(binder, prototype, values);
}

static Expr *label_number(Binder *binder, Expr *expr, TextList labels) {
    Schema *schema = binder->schema;
    Expr *number = expr_new(schema, EXPR_CASE, TYPE_INTEGER);
    for (int i = 0; i < labels.count; i++) {
        Expr *label = expr_constant(schema, value_text(labels.items[i]));
        LIST_PUSH(binder->arena, &number->args,
                  expr_compare(schema, COMPARE_EQUAL, expr, label, COLLATION_BINARY));
        LIST_PUSH(binder->arena, &number->args, expr_constant(schema, value_integer(i)));
    }
    LIST_PUSH(binder->arena, &number->args, expr_constant(schema, value_null()));
    return number;
}

Expr *convert_for_sorting(Binder *binder, Expr *expr) {
    if (expr->type.kind == TYPE_OPAQUE && !(expr->type.prefix && strchr(expr->type.prefix, '-')))
        return binder_fail(binder, ERROR_UNMODELLED, expr->span,
                           "the order of this type is not modelled");
    return is_enum(expr) ? label_number(binder, expr, expr->type.labels) : expr;
}

void refuse_enum_extreme(Binder *binder, const Expr *argument, Span span) {
    if (binder->dialect->typing == TYPING_STRICT && is_enum(argument))
        binder_fail(binder, ERROR_UNMODELLED, span, "the extremes of an enum are not modelled");
}

static bool are_of_one_class(TypeKind a, TypeKind b) {
    return a == TYPE_NULL || b == TYPE_NULL || (type_is_number(a) && type_is_number(b)) ||
           (type_is_text(a) && type_is_text(b));
}

static void meet_by_affinity(Binder *binder, Expr **left, Expr **right) {
    if (((*left)->vague || (*right)->vague) &&
        !are_of_one_class((*left)->type.kind, (*right)->type.kind))
        binder_fail(binder, ERROR_UNMODELLED, ((*left)->vague ? *left : *right)->span,
                    "SQLite does not define the affinity of this column, so comparing it with "
                    "another type is not modelled");
    Affinity a = (*left)->type.affinity;
    Affinity b = (*right)->type.affinity;
    Affinity applied = MAX(a, b);
    if (applied == AFFINITY_TEXT && MIN(a, b) != AFFINITY_NONE)
        return;
    *left = convert_by_affinity(binder, *left, applied);
    *right = convert_by_affinity(binder, *right, applied);
}

/* Integers and decimals compare exactly with each other, so only other pairs convert. */
static void meet_at(Binder *binder, Expr **left, Expr **right, TypeKind common) {
    if (common == TYPE_DECIMAL ||
        (common == TYPE_REAL && MIN((*left)->type.kind, (*right)->type.kind) != TYPE_DECIMAL))
        return;
    *left = convert_to(binder, *left, common);
    *right = convert_to(binder, *right, common);
}

static void meet_strictly(Binder *binder, CompareOp op, Expr **left, Expr **right) {
    const Expr *typed = (*left)->adaptable ? *right : *left;
    Expr **literal = (*left)->adaptable ? left : right;
    TypeKind common = typed->type.kind;
    if ((*literal)->adaptable)
        *literal = adapt(binder, *literal, typed, typed->type.kind);
    else if ((common = common_of(binder, (*left)->type.kind, (*right)->type.kind)) == TYPE_ANY)
        binder_fail(binder, ERROR_TYPE_CLASH, (*right)->span, "%s cannot be compared with %s",
                    type_name((*right)->type.kind), type_name((*left)->type.kind));
    else
        meet_at(binder, left, right, common);

    bool orders = op >= COMPARE_LESS && op <= COMPARE_AT_LEAST;
    if (orders && is_enum(typed)) {
        *left = label_number(binder, *left, typed->type.labels);
        *right = label_number(binder, *right, typed->type.labels);
    } else if (orders && common == TYPE_OPAQUE) {
        convert_for_sorting(binder, (Expr *)typed);
    }
}

static void meet_by_coercion(Binder *binder, Expr **left, Expr **right) {
    Expr **low = (*left)->type.kind < (*right)->type.kind ? left : right;
    Expr **high = low == left ? right : left;
    if ((*high)->type.kind >= TYPE_BLOB) {
        binder_fail(binder, ERROR_UNMODELLED, (*high)->span, "comparing %s with %s is not modelled",
                    type_name((*high)->type.kind), type_name((*low)->type.kind));
    } else if (type_is_number((*low)->type.kind)) {
        *high = convert_to_number(binder, *high);
        meet_at(binder, left, right, MAX((*left)->type.kind, (*right)->type.kind));
    } else if ((*low)->type.kind == TYPE_TEXT && (*high)->type.kind == TYPE_TIME) {
        *low = convert_to(binder, *low, TYPE_TIME);
    } else {
        /* Text that holds just a date is compared as one, which spares the column a cast. */
        Expr *moment = convert_to(binder, *low, TYPE_DATETIME);
        bool at_midnight = moment->kind == EXPR_CONSTANT && moment->value.kind == VALUE_TEXT &&
                           g_str_has_suffix(moment->value.bytes, " 00:00:00");
        *low = moment;
        meet_at(binder, left, right, at_midnight ? (*high)->type.kind : TYPE_DATETIME);
    }
}

Expr *make_comparison(Binder *binder, CompareOp op, Expr *left, Expr *right) {
    Collation collation = collation_among(binder, list_of(binder, left, right));
    bool has_null = left->type.kind == TYPE_NULL || right->type.kind == TYPE_NULL;
    if (binder->dialect->typing == TYPING_AFFINITY)
        meet_by_affinity(binder, &left, &right);
    else if (binder->dialect->typing == TYPING_STRICT && !has_null)
        meet_strictly(binder, op, &left, &right);
    else if (left->type.kind != right->type.kind && !has_null)
        meet_by_coercion(binder, &left, &right);

    bool text_meets_text = left->type.kind >= TYPE_TEXT && right->type.kind >= TYPE_TEXT &&
                           (MIN(left->type.kind, right->type.kind) == TYPE_TEXT ||
                            MAX(left->type.kind, right->type.kind) == TYPE_ANY);
    Expr *comparison = expr_compare(binder->schema, op, left, right,
                                    text_meets_text ? collation : COLLATION_BINARY);
    return inherit_collation(binder, comparison, comparison->args);
}
