/* The conversions that each dialect makes silently, written out. */
#include "base/language.h"
#include "sql/plan/binder.h"
#include "sql/value/opaque.h"
#include "sql/value/structure.h"

/* A conversion stands for its operand in the user's text and under collation. */
static Expr *wrap(Binder *binder, const char *function, Expr *operand, const Type *target) {
    Expr *expr = make_call(binder, function, list_of(binder, operand, NULL), target, operand->span);
    expr->source = operand->source;
    expr->span = operand->span;
    expr->type.collation = operand->type.collation;
    expr->claim = operand->claim;
    return expr;
}

static Expr *cast(Binder *binder, Expr *expr, Type target) {
    return wrap(binder, "op cast", expr, arena_copy(binder->arena, &target, sizeof target));
}

Expr *convert_to(Binder *binder, Expr *expr, TypeKind kind) {
    if (expr->type.kind == kind || expr->type.kind == TYPE_NULL ||
        (expr->type.kind == TYPE_BOOLEAN && kind == TYPE_INTEGER))
        return expr;
    return cast(binder, expr, type_plain(kind));
}

/* PostgreSQL converts some of these to each other unasked, and refuses most. */
static Expr *convert_structure(Binder *binder, Expr *expr, const Type *type) {
    if (types_are_akin(&expr->type, type))
        return expr;
    bool has_uuid = opaque_is_uuid(&expr->type) || opaque_is_uuid(type);
    return binder_fail(binder, has_uuid ? ERROR_TYPE_CLASH : ERROR_UNMODELLED, expr->span,
                       has_uuid ? _("a uuid goes only with values of its own type")
                                : _("a mix of these two types is not modelled"));
}

Expr *convert_to_like(Binder *binder, Expr *expr, const Type *type) {
    if (type->kind == TYPE_OPAQUE && expr->type.kind == TYPE_OPAQUE)
        return convert_structure(binder, expr, type);
    if (type->structure && expr->type.kind != TYPE_NULL)
        return cast(binder, expr, *type);
    bool narrows = type_is_single_float(type) && !type_is_single_float(&expr->type);
    bool is_read = type->kind == TYPE_INTEGER && expr->adaptable;
    if (expr->type.kind == TYPE_NULL || !(narrows || is_read || (type->zoned && !expr->type.zoned)))
        return convert_to(binder, expr, type->kind);
    Type target = is_read ? type_integer(type->bits) : type_plain(type->kind);
    target.bits = type->bits;
    target.zoned = type->zoned;
    return cast(binder, expr, target);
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
                           _("an enum as a number is not modelled"));
    return wrap(binder, "op number", expr, NULL);
}

Expr *convert_to_condition(Binder *binder, Expr *expr) {
    if (expr->type.kind == TYPE_BOOLEAN || expr->type.kind == TYPE_NULL)
        return expr;
    if (binder->dialect->typing == TYPING_STRICT && expr->adaptable)
        return convert_to(binder, expr, TYPE_BOOLEAN);
    if (binder->dialect->typing == TYPING_STRICT)
        return binder_fail(binder, ERROR_INPUT, expr->span,
                           _("a condition must be boolean, not %s"), type_name(expr->type.kind));
    Expr *zero = expr_constant(binder->schema, value_integer(0));
    Expr *number = convert_to_unrounded(binder, convert_to_number(binder, expr));
    Expr *test = expr_compare(binder->schema, COMPARE_UNEQUAL, number, zero, COLLATION_BINARY);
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

/* MySQL settles a draw for a binary collation, and both servers for one that is not the default. */
static int precedence(Collation collation) {
    return collation_is_setting(collation)                   ? 0
           : collation_method(collation) == COLLATION_BINARY ? 2
                                                             : 1;
}

static const Expr *strongest_claim(const Binder *binder, ExprList values) {
    const Expr *winner = NULL;
    LIST_FOREACH (value, values) {
        const Expr *rival = *value;
        bool is_text = rival->type.kind == TYPE_TEXT || binder->dialect->typing == TYPING_AFFINITY;
        bool wins_draw = winner && binder->dialect->typing != TYPING_AFFINITY &&
                         rival->claim == winner->claim &&
                         precedence(rival->type.collation) > precedence(winner->type.collation);
        if (is_text && (!winner || rival->claim > winner->claim || wins_draw))
            winner = rival;
    }
    return winner;
}

static bool is_beyond_ascii(const Expr *expr) {
    return expr->value.kind == VALUE_TEXT && !g_str_is_ascii(expr->value.bytes);
}

static bool clashes(const Binder *binder, const Expr *winner, const Expr *other) {
    Collation a = winner->type.collation, b = other->type.collation;
    return binder->dialect->typing != TYPING_AFFINITY && other->type.kind == TYPE_TEXT &&
           other->claim == winner->claim && a != b && precedence(a) == precedence(b) &&
           !((a | b) & COLLATION_ASCII);
}

Collation collation_among(Binder *binder, ExprList values) {
    const Expr *winner = strongest_claim(binder, values);
    if (!winner)
        return collation_default(binder->dialect);
    LIST_FOREACH (value, values) {
        if ((winner->type.collation & COLLATION_ASCII) && is_beyond_ascii(*value))
            binder_fail(binder, ERROR_UNMODELLED, (*value)->span,
                        _("text beyond ASCII is not modelled in this column's character set"));
        if (clashes(binder, winner, *value))
            binder_fail(binder, ERROR_UNMODELLED, (*value)->span,
                        _("a mix of two collations is not modelled"));
    }
    return winner->type.collation;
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

TypeKind kind_in_common(const Dialect *dialect, TypeKind a, TypeKind b) {
    Typing typing = dialect->typing;
    if (typing == TYPING_AFFINITY || a == b || a == TYPE_NULL || b == TYPE_NULL)
        return type_union(dialect, a, b);
    bool boolean_clash = typing == TYPING_STRICT && MIN(a, b) == TYPE_BOOLEAN;
    if ((type_is_number(a) && type_is_number(b) && !boolean_clash) ||
        (type_is_calendar(a) && type_is_calendar(b)))
        return MAX(a, b);
    return typing == TYPING_COERCING && MAX(a, b) < TYPE_BLOB ? TYPE_TEXT : TYPE_ANY;
}

Expr *convert_literal(Binder *binder, Expr *literal, const Type *neighbour) {
    if (neighbour->structure)
        return cast(binder, literal, *neighbour);
    if (neighbour->kind == TYPE_OPAQUE)
        return binder_fail(binder, ERROR_UNMODELLED, literal->span,
                           _("a literal of this type is not modelled"));
    if (neighbour->labels.count > 0 && !text_list_has(neighbour->labels, literal->value.bytes))
        return binder_fail(binder, ERROR_INPUT, literal->span, _("the enum has no such label"));
    return convert_to_like(binder, literal, neighbour);
}

void refuse_bits(Binder *binder, ExprList values) {
    LIST_FOREACH (value, values)
        if ((*value)->type.numeral == NUMERAL_BITS)
            binder_fail(binder, ERROR_UNMODELLED, (*value)->span,
                        _("a BIT is modelled only as a number, and as a column of its own"));
}

/* A CHAR's padding follows from its length, so where lengths mix each value must carry its own. */
static void reconcile_padding(Binder *binder, Type *common, ExprList values) {
    if (common->padded &&
        !LIST_ALL(value, values,
                  (*value)->type.kind == TYPE_NULL ||
                      ((*value)->type.padded && (*value)->type.length == common->length)))
        common->length = 0;
    Type target = type_plain(TYPE_TEXT);
    target.padded = common->padded;
    LIST_FOREACH (value, values)
        if ((*value)->type.padded && common->length == 0 &&
            common->padded == ((*value)->type.length > 0))
            *value = cast(binder, *value, target);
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
        TypeKind common = kind_in_common(binder->dialect, kind, (*value)->type.kind);
        if (common == TYPE_ANY && typing != TYPING_AFFINITY)
            return binder_fail(binder,
                               typing == TYPING_STRICT ? ERROR_TYPE_CLASH : ERROR_UNMODELLED,
                               (*value)->span, _("%s does not go with %s"),
                               type_name((*value)->type.kind), type_name(kind));
        first = kind == TYPE_NULL ? *value : first;
        kind = common;
    }
    if (has_literal && kind == TYPE_NULL)
        kind = TYPE_TEXT;
    LIST_FOREACH (value, values)
        if (kind == TYPE_TEXT && type_may_be_zero_filled(&(*value)->type))
            return binder_fail(binder, ERROR_UNMODELLED, (*value)->span,
                               _("ZEROFILL among texts is not modelled"));
    Expr *prototype = expr_new(binder->schema, EXPR_COLUMN, kind);
    prototype->type = type_among(binder->dialect, kind, values);
    if (first && (typing == TYPING_STRICT || kind == TYPE_OPAQUE))
        type_keep_identity(&prototype->type, &first->type);
    LIST_FOREACH (value, values) {
        if (typing == TYPING_STRICT && (*value)->adaptable)
            *value = convert_literal(binder, *value, &prototype->type);
        else if (typing == TYPING_STRICT)
            *value = convert_to_like(binder, *value, &prototype->type);
        else if (typing == TYPING_COERCING)
            *value = convert_to(binder, *value, kind);
        if (dialect_has(binder->dialect, DECIMALS_HAVE_FIXED_PLACES))
            *value = convert_to_places(binder, *value, prototype->type.scale);
    }
    if (kind == TYPE_TEXT && dialect_has(binder->dialect, CHAR_SHOWS_PADDING))
        reconcile_padding(binder, &prototype->type, values);
    refuse_bits(binder, values);
    return inherit_collation(binder, prototype, values);
}

Expr *convert_to_label_number(Binder *binder, Expr *expr, TextList labels) {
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
    if (expr->type.structure == STRUCTURE_INTERVAL)
        return make_overload(binder, "op length of interval", expr, NULL, expr->span);
    if (expr->type.structure == STRUCTURE_JSONB) {
        Expr *key = make_overload(binder, "op sort key", expr, NULL, expr->span);
        key->type.collation = COLLATION_BINARY;
        return key;
    }
    if (expr->type.kind == TYPE_OPAQUE && !opaque_is_ordered(&expr->type))
        return binder_fail(binder, ERROR_UNMODELLED, expr->span,
                           _("the order of this type is not modelled"));
    return is_enum(expr) ? convert_to_label_number(binder, expr, expr->type.labels) : expr;
}

void refuse_enum_extreme(Binder *binder, const Expr *argument, Span span) {
    if (binder->dialect->typing == TYPING_STRICT && is_enum(argument))
        binder_fail(binder, ERROR_UNMODELLED, span, _("the extremes of an enum are not modelled"));
}
