/* Arrays where they are more than arguments: their constructors, and ANY and ALL. */
#include "base/language.h"
#include "sql/plan/binder.h"
#include "sql/value/structure.h"

const Type *array_type_of(Binder *binder, const Expr *element, Span span) {
    Type type = element->type.kind == TYPE_NULL ? type_plain(TYPE_TEXT) : element->type;
    Type array = type_array_of(binder->arena, *binder_keep_type(binder, type));
    if (!type_is_array(&array) ||
        (element->type.kind == TYPE_TEXT && !collation_is_setting(element->type.collation)))
        binder_fail(binder, ERROR_UNMODELLED, span, _("an array of such values is not modelled"));
    return binder_keep_type(binder, array);
}

/* ARRAY(query) is array_agg over its rows in their order, or an empty array. */
static Expr *bind_array_of_query(Binder *binder, const AstExpr *syntax) {
    Schema *schema = binder->schema;
    Rel *rows = bind_query(binder, syntax->query).rel;
    if (rel_output(rows).count != 1)
        return binder_fail(binder, ERROR_COLUMN_COUNT, syntax->span,
                           _("the query of an ARRAY has %d columns"), rel_output(rows).count);
    /* An operator that sorts passes its keys on too, for the aggregate to sort by. */
    SortKeyList order = {0};
    LIST_FOREACH (key, rows->order) {
        LIST_PUSH(binder->arena, &rows->exprs, key->expr);
        LIST_PUSH(
            binder->arena, &order,
            (SortKey){rel_add_column(schema, rows, key->expr), key->descending, key->nulls_first});
    }
    Rel *group = rel_attach(schema, rel_new(schema, REL_AGGREGATE), rows, NULL);
    LIST_PUSH(binder->arena, &group->sets, (IntList){0});
    Expr *array = collect_into_array(binder, group, rel_output(rows).items[0], order, syntax->span);
    Rel *row = rel_project(schema, group, list_of(binder, array, NULL));
    return expr_subquery(schema, EXPR_SCALAR, row, rel_output(row).items[0]);
}

Expr *bind_array(Binder *binder, const AstExpr *syntax, const Type *type) {
    if (!dialect_has(binder->dialect, HAS_ARRAYS))
        return binder_fail(binder, ERROR_UNMODELLED, syntax->span, _("arrays are not modelled"));
    if (syntax->query)
        return bind_array_of_query(binder, syntax);
    ExprList elements = {0};
    if (type) {
        LIST_FOREACH (element, syntax->args)
            LIST_PUSH(binder->arena, &elements,
                      make_cast(binder, bind_as(binder, *element, type->element), type->element,
                                (*element)->span));
    } else if (syntax->args.count > 0) {
        elements = bind_peers(binder, syntax->args, TYPE_NULL);
        type = array_type_of(binder, convert_to_common(binder, elements), syntax->span);
    } else {
        return binder_fail(binder, ERROR_INPUT, syntax->span, _("an empty ARRAY needs a cast"));
    }
    if (LIST_ANY(element, syntax->args, (*element)->kind == AST_ARRAY))
        return binder_fail(binder, ERROR_UNMODELLED, syntax->span,
                           _("only arrays of one dimension are modelled"));
    return make_call(binder, "op array", elements, type, syntax->span);
}

/* Whether `=` compares the value with an element as they are, and by their bytes. */
static bool meets_unconverted(const Expr *value, const Type *element) {
    const Type *type = &value->type;
    return type->kind == element->kind && type->zoned == element->zoned && !type->padded &&
           types_are_akin(type, element) && expr_collation(value) == COLLATION_BINARY &&
           (type->kind != TYPE_OPAQUE || type->structure == STRUCTURE_UUID);
}

/* The comparison of the value with each element, as with each row of a subquery. */
static Expr *compare_with_elements(Binder *binder, CompareOp op, bool all, Expr *sought,
                                   Expr *array, Span span) {
    Schema *schema = binder->schema;
    Rel *elements = make_elements(binder, array, span);
    Expr *test = make_comparison(binder, op, sought, rel_output(elements).items[0]);
    Expr *any = expr_subquery(schema, EXPR_ANY, elements, all ? expr_not(schema, test) : test);
    ExprList parts =
        list_of(binder, expr_is_null(schema, array), expr_constant(schema, value_null()));
    LIST_PUSH(binder->arena, &parts, all ? expr_not(schema, any) : any);
    return make_case(binder, parts);
}

Expr *bind_any_of_array(Binder *binder, const AstExpr *syntax, CompareOp op) {
    if (!dialect_has(binder->dialect, HAS_ARRAYS))
        return binder_fail(binder, ERROR_UNMODELLED, syntax->args.items[1]->span,
                           _("arrays are not modelled"));
    ExprList sides = bind_typed(binder, syntax->args, TYPE_NULL);
    Expr *sought = sides.items[0], *array = sides.items[1];
    if (array && type_is_array(&array->type)) {
        sought = sought ?: bind_as(binder, syntax->args.items[0], array->type.element);
    } else if (!array || array->adaptable || array->type.kind == TYPE_NULL) {
        sought = sought ?: bind_expr(binder, syntax->args.items[0]);
        Expr element = {.type = type_inferred(binder, &sought->type)};
        element.type.collation = collation_default(binder->dialect);
        const Type *type = array_type_of(binder, &element, syntax->span);
        array = make_cast(binder, array ?: bind_as(binder, syntax->args.items[1], type), type,
                          syntax->args.items[1]->span);
    }
    if (binder_failed(binder) || !type_is_array(&array->type) || sought->type.padded)
        return binder_fail(binder, ERROR_UNMODELLED, syntax->args.items[1]->span,
                           _("ANY or ALL of this is not modelled"));
    if (sought->adaptable)
        sought = make_cast(binder, sought,
                           binder_keep_type(binder, type_inferred(binder, array->type.element)),
                           sought->span);
    if (op != (syntax->all ? COMPARE_UNEQUAL : COMPARE_EQUAL) ||
        !meets_unconverted(sought, array->type.element))
        return compare_with_elements(binder, op, syntax->all, sought, array, syntax->span);
    Expr *member = make_overload(binder, "op member", sought, array, syntax->span);
    return syntax->all ? expr_not(binder->schema, member) : member;
}
