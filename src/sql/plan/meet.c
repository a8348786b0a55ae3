/* Comparisons: what each dialect makes of the two sides before it compares them. */
#include "base/language.h"
#include "sql/plan/binder.h"
#include "sql/value/structure.h"

static bool are_of_one_class(TypeKind a, TypeKind b) {
    return a == TYPE_NULL || b == TYPE_NULL || (type_is_number(a) && type_is_number(b)) ||
           (type_is_text(a) && type_is_text(b));
}

static void meet_by_affinity(Binder *binder, Expr **left, Expr **right) {
    if (((*left)->vague || (*right)->vague) &&
        !are_of_one_class((*left)->type.kind, (*right)->type.kind))
        binder_fail(binder, ERROR_UNMODELLED, ((*left)->vague ? *left : *right)->span,
                    _("SQLite does not define the affinity of this column, so comparing it with "
                      "another type is not modelled"));
    Affinity a = (*left)->type.affinity;
    Affinity b = (*right)->type.affinity;
    Affinity applied = MAX(a, b);
    if (applied == AFFINITY_TEXT && MIN(a, b) != AFFINITY_NONE)
        return;
    *left = convert_by_affinity(binder, *left, applied);
    *right = convert_by_affinity(binder, *right, applied);
}

/* Exact numbers compare with each other as they are, and so does an integer that a double holds. */
static Expr *meet_at(Binder *binder, Expr *side, const Type *common) {
    bool is_narrow = side->type.kind <= TYPE_INTEGER &&
                     (value_is_number(side->value) ? fabs(value_to_double(side->value)) < 0x1p53
                                                   : side->type.bits < 64);
    if (common->kind == TYPE_DECIMAL || (common->kind == TYPE_REAL && is_narrow))
        return side;
    return convert_to_like(binder, side, common);
}

static void meet_in_kind(Binder *binder, Expr **left, Expr **right, TypeKind kind) {
    Type common = type_plain(kind);
    common.zoned = (*left)->type.zoned || (*right)->type.zoned;
    *left = meet_at(binder, *left, &common);
    *right = meet_at(binder, *right, &common);
}

/* A value that compares by its bytes or as a number, as the operand does by its own rules. */
static Expr *convert_opaque(Binder *binder, CompareOp op, Expr *side) {
    const Type *type = side->type.element ?: &side->type;
    if (type->structure == STRUCTURE_JSON)
        return binder_fail(binder, ERROR_TYPE_CLASH, side->span,
                           _("json cannot be compared; cast it to jsonb"));
    if (compare_orders(op) || side->type.structure == STRUCTURE_INTERVAL)
        return convert_for_sorting(binder, side);
    return structure_has_respellings(&side->type)
               ? make_overload(binder, "op equality key", side, NULL, side->span)
               : side;
}

static void meet_strictly(Binder *binder, CompareOp op, Expr **left, Expr **right) {
    const Expr *typed = (*left)->adaptable ? *right : *left;
    Expr **literal = (*left)->adaptable ? left : right;
    TypeKind common = typed->type.kind;
    if ((*literal)->adaptable)
        *literal = convert_literal(binder, *literal, &typed->type);
    else if ((common = kind_in_common(binder->dialect, (*left)->type.kind, (*right)->type.kind)) ==
             TYPE_ANY)
        binder_fail(binder, ERROR_TYPE_CLASH, (*right)->span, _("%s cannot be compared with %s"),
                    type_name((*right)->type.kind), type_name((*left)->type.kind));
    else if (common == TYPE_OPAQUE)
        *right = convert_to_like(binder, *right, &(*left)->type);
    else
        meet_in_kind(binder, left, right, common);

    if (compare_orders(op) && typed->type.labels.count > 0) {
        refuse_other_enum(binder, *left, *right);
        *left = convert_to_label_number(binder, *left, typed->type.labels);
        *right = convert_to_label_number(binder, *right, typed->type.labels);
    } else if (common == TYPE_OPAQUE) {
        *left = convert_opaque(binder, op, *left);
        *right = convert_opaque(binder, op, *right);
    }
}

static bool may_end_in_space(const Expr *side) {
    if (side->kind == EXPR_CONSTANT)
        return side->value.kind == VALUE_TEXT && g_str_has_suffix(side->value.bytes, " ");
    return !side->type.padded || side->type.length == 0;
}

/* PostgreSQL compares a CHAR with a VARCHAR or a literal as CHARs, and with a TEXT as TEXTs. */
static Collation meet_with_padding(Binder *binder, Expr **left, Expr **right) {
    Expr **padded = (*left)->type.padded ? left : right;
    const Expr *other = padded == left ? *right : *left;
    if (!(*padded)->type.padded || other->type.kind != TYPE_TEXT)
        return 0;
    if (other->type.padded || other->type.varying || other->adaptable)
        return may_end_in_space(*left) || may_end_in_space(*right) ? COLLATION_PADS : 0;
    if (may_end_in_space(*padded))
        *padded = make_call(binder, "rtrim", list_of(binder, *padded, NULL), NULL, (*padded)->span);
    return 0;
}

static Expr *with_value(Binder *binder, const Expr *constant, Value value) {
    Expr *expr = expr_constant(binder->schema, value);
    expr->source = constant->source;
    expr->span = constant->span;
    return expr;
}

/* MySQL reads a constant as an integer column would store it, where that loses nothing. */
static Expr *as_stored(Binder *binder, const Expr *column, Expr *constant) {
    Value number = constant->value;
    if (column->kind != EXPR_COLUMN || column->type.kind != TYPE_INTEGER ||
        constant->kind != EXPR_CONSTANT ||
        (constant->type.kind == TYPE_TEXT
             ? !value_parse_number(number.bytes, binder->dialect, &number) || number.scale > 0 ||
                   number.kind == VALUE_REAL
             : !value_is_number(number)))
        return constant;
    double size = value_to_double(number);
    bool is_short_year =
        column->type.numeral == NUMERAL_YEAR && size < 100 &&
        (size > 0 || (constant->type.kind == TYPE_TEXT && constant->value.length < 4));
    if (is_short_year && (number.kind != VALUE_INTEGER || size < 0))
        return binder_fail(binder, ERROR_UNMODELLED, constant->span,
                           _("this year is not modelled"));
    if (is_short_year)
        number.integer += size < 70 ? 2000 : 1900;
    return is_short_year || constant->type.kind == TYPE_TEXT ? with_value(binder, constant, number)
                                                             : constant;
}

/* NOW() - 60 is a number such as 20240103119940, which MariaDB reads as a date if it can. */
static bool computes_with_digits_of_date(const Expr *number) {
    if (number->kind != EXPR_CALL)
        return false;
    return number->function->operation == OPERATION_TO_NUMBER
               ? type_is_calendar(number->arg_types[0].kind)
               : operation_is_arithmetic(number->function->operation) &&
                     LIST_ANY(operand, number->args, computes_with_digits_of_date(*operand));
}

static void meet_by_coercion(Binder *binder, CompareOp op, Expr **left, Expr **right) {
    Expr **low = (*left)->type.kind < (*right)->type.kind ? left : right;
    Expr **high = low == left ? right : left;
    if ((*high)->type.kind >= TYPE_BLOB) {
        binder_fail(binder, ERROR_UNMODELLED, (*high)->span,
                    _("comparing %s with %s is not modelled"), type_name((*high)->type.kind),
                    type_name((*low)->type.kind));
    } else if (compare_orders(op) && type_is_calendar((*high)->type.kind) &&
               computes_with_digits_of_date(*low)) {
        binder_fail(
            binder, ERROR_UNMODELLED, (*low)->span,
            _("MySQL and MariaDB compare a date with such a number in different ways, which "
              "is not modelled"));
    } else if (type_is_number((*low)->type.kind)) {
        *high = convert_to_number(binder, *high);
        meet_in_kind(binder, left, right, MAX((*left)->type.kind, (*right)->type.kind));
    } else if ((*low)->type.kind == TYPE_TEXT && (*high)->type.kind == TYPE_TIME) {
        *low = convert_to(binder, *low, TYPE_TIME);
    } else {
        /* Text that holds just a date is compared as one, which spares the column a cast. */
        Expr *moment = convert_to(binder, *low, TYPE_DATETIME);
        bool at_midnight = moment->kind == EXPR_CONSTANT && moment->value.kind == VALUE_TEXT &&
                           g_str_has_suffix(moment->value.bytes, " 00:00:00");
        *low = moment;
        meet_in_kind(binder, left, right, at_midnight ? (*high)->type.kind : TYPE_DATETIME);
    }
}

Expr *make_comparison(Binder *binder, CompareOp op, Expr *left, Expr *right) {
    Collation collation = left->type.kind == TYPE_OPAQUE || right->type.kind == TYPE_OPAQUE
                              ? COLLATION_BINARY
                              : collation_among(binder, list_of(binder, left, right));
    bool has_null = left->type.kind == TYPE_NULL || right->type.kind == TYPE_NULL;
    if (dialect_has(binder->dialect, CHAR_SHOWS_PADDING))
        collation |= meet_with_padding(binder, &left, &right);
    if (binder->dialect->typing == TYPING_COERCING) {
        right = as_stored(binder, left, right);
        left = as_stored(binder, right, left);
    }
    if (binder->dialect->typing == TYPING_AFFINITY)
        meet_by_affinity(binder, &left, &right);
    else if (left->type.structure == STRUCTURE_PLAIN_JSON && right->type.structure)
        binder_fail(binder, ERROR_UNMODELLED, right->span,
                    _("MySQL and MariaDB compare JSON in different ways, which is not modelled"));
    else if (binder->dialect->typing == TYPING_STRICT && !has_null)
        meet_strictly(binder, op, &left, &right);
    else if (left->type.kind != right->type.kind && !has_null)
        meet_by_coercion(binder, op, &left, &right);

    bool text_meets_text = left->type.kind >= TYPE_TEXT && right->type.kind >= TYPE_TEXT &&
                           (MIN(left->type.kind, right->type.kind) == TYPE_TEXT ||
                            MAX(left->type.kind, right->type.kind) == TYPE_ANY);
    Expr *comparison = expr_compare(binder->schema, op, left, right,
                                    text_meets_text ? collation : COLLATION_BINARY);
    return inherit_collation(binder, comparison, comparison->args);
}

static bool may_hide_digits(const Expr *expr);

static bool column_may_hide_digits(const Rel *origin, int column) {
    bool is_computed = column < origin->exprs.count && origin->kind != REL_WINDOW;
    if (origin->kind == REL_SCAN)
        return false;
    if (is_computed && (origin->kind == REL_PROJECT || origin->kind == REL_AGGREGATE))
        return may_hide_digits(origin->exprs.items[column]);
    return origin->aggregates.count == 0 ||
           LIST_ANY(aggregate, origin->aggregates,
                    aggregate->kind == AGGREGATE_AVG ||
                        LIST_ANY(argument, aggregate->args, may_hide_digits(*argument)));
}

static bool may_hide_digits(const Expr *expr) {
    if (expr->type.kind != TYPE_DECIMAL)
        return false;
    if (expr->kind == EXPR_COLUMN)
        return column_may_hide_digits(expr->origin, expr->column);
    return (expr->kind == EXPR_CALL && expr->function->operation == OPERATION_DIVIDE) ||
           LIST_ANY(argument, expr->args, may_hide_digits(*argument));
}

Expr *convert_to_unrounded(Binder *binder, Expr *operand) {
    if (!dialect_has(binder->dialect, DECIMALS_HAVE_FIXED_PLACES) || !may_hide_digits(operand))
        return operand;
    Expr *same =
        make_call(binder, "op hidden digits", list_of(binder, operand, NULL), NULL, operand->span);
    same->type = operand->type;
    return same;
}

static bool tests_date_for_null(const Expr *test) {
    if (test->kind != EXPR_COMPARE || test->op != COMPARE_SAME ||
        test->args.items[1]->type.kind != TYPE_NULL)
        return false;
    const Expr *date = test->args.items[0];
    return date->kind == EXPR_COLUMN && date->origin->kind == REL_SCAN &&
           (date->type.specials & HOLDS_ZERO_DATE) &&
           date->origin->table->columns.items[date->column].not_null;
}

Expr *find_zero_dates_too(Binder *binder, Expr *condition) {
    Schema *schema = binder->schema;
    if (!condition || schema->lenient)
        return condition;
    if (condition->kind == EXPR_AND || condition->kind == EXPR_OR)
        LIST_FOREACH (operand, condition->args)
            *operand = find_zero_dates_too(binder, *operand);
    if (!tests_date_for_null(condition))
        return condition;
    Expr *date = condition->args.items[0];
    Expr *zero = expr_constant(schema, type_zero_date(date->type.kind));
    return expr_connect(schema, EXPR_OR,
                        expr_compare(schema, COMPARE_EQUAL, date, zero, COLLATION_BINARY),
                        condition);
}
