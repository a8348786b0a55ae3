/* Expressions other than calls: literals, comparisons, conditionals and subqueries. */
#include "base/language.h"
#include "sql/plan/binder.h"

#include <assert.h>

static Expr *bind_number(Binder *binder, const char *text, Span span) {
    Value number = {0};
    if (!value_parse_number(text, binder->dialect, &number))
        return binder_fail(binder, ERROR_UNMODELLED, span, _("this number is not modelled"));
    return expr_constant(binder->schema, number);
}

static Expr *bind_blob(Binder *binder, const AstExpr *syntax) {
    size_t digits = strlen(syntax->text);
    if (digits % 2 || strspn(syntax->text, "0123456789abcdefABCDEF") != digits)
        return binder_fail(binder, ERROR_INPUT, syntax->span,
                           _("a blob needs pairs of hex digits"));
    if (!dialect_has(binder->dialect, BLOB_LITERALS))
        return binder_fail(binder, ERROR_UNMODELLED, syntax->span,
                           _("bit strings are not modelled"));
    char *bytes = arena_alloc(binder->arena, digits / 2 + 1);
    for (size_t i = 0; i < digits; i++)
        bytes[i / 2] = (char)(bytes[i / 2] * 16 + g_ascii_xdigit_value(syntax->text[i]));
    return expr_constant(binder->schema,
                         (Value){VALUE_BLOB, .length = (int32_t)(digits / 2), .bytes = bytes});
}

Expr *bind_condition(Binder *binder, const AstExpr *syntax) {
    return convert_to_condition(binder, bind_expecting(binder, syntax, TYPE_BOOLEAN));
}

static Expr *negate_if(Binder *binder, const AstExpr *syntax, Expr *condition) {
    return syntax->negated ? expr_not(binder->schema, condition) : condition;
}

/* SQLite takes the first row of a subquery that stands for a value. */
static Rel *keep_first_row(Binder *binder, Rel *rel) {
    Expr *one = expr_constant(binder->schema, value_integer(1));
    if (rel->kind != REL_ORDER)
        rel = make_order(binder->schema, rel, rel_output(rel).count);
    if (rel->limit && rel->limit->kind != EXPR_CONSTANT)
        binder_fail(binder, ERROR_UNMODELLED, rel->limit->span,
                    _("a varying LIMIT in a scalar subquery is not modelled"));
    else if (!rel->limit || value_compare(rel->limit->value, value_integer(0), COLLATION_BINARY))
        rel->limit = one;
    return rel;
}

/* A subquery's columns as operands. SQLite compares those of a compound as its last part's. */
static ExprList subquery_columns(Binder *binder, const Rel *rel) {
    const Rel *compound = rel;
    while (compound->kind == REL_ORDER)
        compound = compound->input;
    if (binder->dialect->typing != TYPING_AFFINITY || compound->kind != REL_SET)
        return rel_output(rel);
    ExprList columns = {0};
    for (int i = 0; i < rel_output(rel).count; i++) {
        const Expr *last = rel_output(compound->right).items[i];
        Expr *column = expr_copy(binder->schema, rel_output(rel).items[i]);
        column->type.affinity = last->type.affinity;
        column->vague = last->vague;
        column->type.collation = last->type.collation;
        column->claim = last->claim;
        LIST_PUSH(binder->arena, &columns, column);
    }
    return columns;
}

static ExprList bind_scalars(Binder *binder, const AstExpr *syntax) {
    Rel *rel = bind_query(binder, syntax->query).rel;
    if (dialect_has(binder->dialect, SCALAR_TAKES_FIRST))
        rel = keep_first_row(binder, rel);
    ExprList scalars = {0};
    ExprList columns = subquery_columns(binder, rel);
    LIST_FOREACH (column, columns) {
        Expr *scalar = expr_subquery(binder->schema, EXPR_SCALAR, rel, *column);
        if (binder->dialect->typing == TYPING_AFFINITY)
            scalar->type.collation = collation_default(binder->dialect);
        else
            scalar->claim = MIN((*column)->claim, CLAIM_COLUMN);
        LIST_PUSH(binder->arena, &scalars, binder_place(binder, scalar, syntax->span));
    }
    return scalars;
}

/* A row value's parts, or a list of one. New parameters take the types of `peers`. */
static ExprList bind_row(Binder *binder, const AstExpr *syntax, ExprList peers) {
    if (syntax->kind == AST_SUBQUERY)
        return bind_scalars(binder, syntax);
    ExprList row = {0};
    int count = syntax->kind == AST_ROW ? syntax->args.count : 1;
    for (int i = 0; i < count; i++) {
        const AstExpr *part = syntax->kind == AST_ROW ? syntax->args.items[i] : syntax;
        const Expr *peer = i < peers.count ? peers.items[i] : NULL;
        LIST_PUSH(binder->arena, &row, bind_beside(binder, part, peer));
    }
    return row;
}

/* For BETWEEN, a list or CASE. */
static ExprList bind_listed_row(Binder *binder, const AstExpr *syntax, ExprList peers) {
    ExprList row = {0};
    ExprList values = bind_row(binder, syntax, peers);
    LIST_FOREACH (value, values)
        LIST_PUSH(binder->arena, &row, convert_to_unrounded(binder, *value));
    return row;
}

/* (a, b) < (c, d) is a < c OR (a = c AND b < d). */
static Expr *compare_from(Binder *binder, CompareOp op, ExprList left, ExprList right, int first,
                          Span span) {
    Schema *schema = binder->schema;
    Expr *a = left.items[first];
    Expr *b = right.items[first];
    if (first == left.count - 1)
        return binder_place(binder, make_comparison(binder, op, a, b), span);
    Expr *rest = compare_from(binder, op, left, right, first + 1, span);
    if (op == COMPARE_EQUAL || op == COMPARE_SAME || op == COMPARE_UNEQUAL)
        return expr_connect(schema, op == COMPARE_UNEQUAL ? EXPR_OR : EXPR_AND,
                            binder_place(binder, make_comparison(binder, op, a, b), span), rest);
    CompareOp strict = op == COMPARE_LESS || op == COMPARE_AT_MOST ? COMPARE_LESS : COMPARE_GREATER;
    Expr *tied = expr_connect(schema, EXPR_AND, make_comparison(binder, COMPARE_EQUAL, a, b), rest);
    return expr_connect(schema, EXPR_OR, make_comparison(binder, strict, a, b), tied);
}

static Expr *compare_rows(Binder *binder, CompareOp op, ExprList left, ExprList right, Span span) {
    if (left.count != right.count || left.count == 0)
        return binder_fail(binder, ERROR_COLUMN_COUNT, span, _("this compares %s with %d"),
                           count_of(binder->arena, left.count, "%s value", "%s values"),
                           right.count);
    if (!binder_allows(binder, left.count, LIMIT_ROW_VALUES, N_("values in a row"), span) ||
        !binder_has_room(binder, span))
        return expr_constant(binder->schema, value_null());
    return compare_from(binder, op, left, right, 0, span);
}

static int comparison_named(const char *text) {
    static const char *const NAMES[] = {"=", "<>", "<", "<=", ">", ">=", "is"};
    for (int op = 0; op < (int)G_N_ELEMENTS(NAMES); op++)
        if (strcmp(NAMES[op], text) == 0)
            return op;
    return -1;
}

static Expr *bind_comparison(Binder *binder, const AstExpr *syntax, CompareOp op) {
    const AstExpr *left = syntax->args.items[0];
    bool tests_null = op == COMPARE_SAME && syntax->args.items[1]->kind == AST_NULL;
    Expr *of_row = tests_null ? bind_row_null_test(binder, syntax) : NULL;
    if (of_row)
        return of_row;
    if (tests_null && left->kind == AST_PARAMETER)
        return negate_if(binder, syntax,
                         expr_is_null(binder->schema, bind_tested_parameter(binder, left)));
    /* A parameter is bound second, to learn its type from the other side. */
    int first = (left->kind == AST_ROW ? left->args.items[0] : left)->kind == AST_PARAMETER;
    ExprList sides[2] = {0};
    sides[first] = bind_row(binder, syntax->args.items[first], (ExprList){0});
    sides[!first] = bind_row(binder, syntax->args.items[!first], sides[first]);
    Expr *comparison = compare_rows(binder, op, sides[0], sides[1], syntax->span);
    if (syntax->negated)
        comparison->source = NULL;
    return negate_if(binder, syntax, comparison);
}

static Expr *bind_binary(Binder *binder, const AstExpr *syntax) {
    int op = comparison_named(syntax->text);
    if (op >= 0)
        return bind_comparison(binder, syntax, (CompareOp)op);
    bool is_and = strcmp(syntax->text, "and") == 0;
    bool is_xor = strcmp(syntax->text, "xor") == 0;
    if (!is_and && !is_xor && strcmp(syntax->text, "or") != 0)
        return bind_operator(binder, syntax);
    Expr *left = bind_condition(binder, syntax->args.items[0]);
    Expr *right = bind_condition(binder, syntax->args.items[1]);
    if (is_xor)
        return expr_compare(binder->schema, COMPARE_UNEQUAL, left, right, COLLATION_BINARY);
    return expr_connect(binder->schema, is_and ? EXPR_AND : EXPR_OR, left, right);
}

static Expr *bind_unary(Binder *binder, const AstExpr *syntax) {
    const AstExpr *operand = syntax->args.items[0];
    if (strcmp(syntax->text, "not") == 0)
        return expr_not(binder->schema, bind_condition(binder, operand));
    /* The lowest integer has no positive twin. */
    if (strcmp(syntax->text, "-") == 0 && operand->kind == AST_NUMBER &&
        strcmp(operand->text, "9223372036854775808") == 0)
        return expr_constant(binder->schema, value_integer(INT64_MIN));
    if (strcmp(syntax->text, "+") != 0)
        return bind_operator(binder, syntax);
    Expr *same = bind_expecting(binder, operand, TYPE_INTEGER);
    if (!same->adaptable && same->type.kind != TYPE_NULL &&
        (same->type.kind == TYPE_BOOLEAN || !type_is_number(same->type.kind)))
        binder_restrict(binder, syntax->keyword, ON_MYSQL, N_("takes + only before a number"),
                        NULL);
    same->type.affinity = AFFINITY_NONE;
    return same;
}

static Expr *bind_truth(Binder *binder, const AstExpr *syntax) {
    Schema *schema = binder->schema;
    Expr *condition = bind_condition(binder, syntax->args.items[0]);
    Expr *truth = strcmp(syntax->text, "unknown") == 0
                      ? expr_constant(schema, value_null())
                      : expr_boolean(schema, strcmp(syntax->text, "true") == 0);
    return negate_if(binder, syntax,
                     expr_compare(schema, COMPARE_SAME, condition, truth, COLLATION_BINARY));
}

static Expr *bind_between(Binder *binder, const AstExpr *syntax) {
    AstExpr *const *args = syntax->args.items;
    int first = args[0]->kind == AST_PARAMETER;
    ExprList rows[3] = {0};
    rows[first] = bind_listed_row(binder, args[first], (ExprList){0});
    rows[!first] = bind_listed_row(binder, args[!first], rows[first]);
    rows[2] = bind_listed_row(binder, args[2], rows[0]);
    assert(rows[0].count > 0 && rows[1].count > 0 && rows[2].count > 0);
    /* MySQL compares all three in one way. */
    if (binder->dialect->typing == TYPING_COERCING && rows[0].items[0]->type.kind == TYPE_TEXT &&
        (type_is_number(rows[1].items[0]->type.kind) ||
         type_is_number(rows[2].items[0]->type.kind)))
        rows[0].items[0] = convert_to_number(binder, rows[0].items[0]);
    Expr *above = compare_rows(binder, COMPARE_AT_LEAST, rows[0], rows[1], syntax->span);
    Expr *below = compare_rows(binder, COMPARE_AT_MOST, rows[0], rows[2], syntax->span);
    above->source = below->source = NULL;
    return negate_if(binder, syntax, expr_connect(binder->schema, EXPR_AND, above, below));
}

/* PostgreSQL gathers the constants of a list in an array, of a type that they share with the rest.
 */
static bool joins_array(const Binder *binder, const AstExpr *syntax, ExprList sought,
                        ExprList row) {
    return binder->dialect->typing == TYPING_STRICT && syntax->kind == AST_IN_LIST &&
           syntax->args.count > 2 && sought.count == 1 && row.count == 1 &&
           type_is_single_float(&sought.items[0]->type) && row.items[0]->kind == EXPR_CONSTANT &&
           row.items[0]->type.kind != TYPE_REAL;
}

static Expr *compare_with_each(Binder *binder, const AstExpr *syntax, AstExprList members) {
    bool follows = syntax->args.items[0]->kind == AST_PARAMETER && members.count > 0;
    ExprList peers = follows ? bind_row(binder, members.items[0], (ExprList){0}) : (ExprList){0};
    ExprList sought = bind_listed_row(binder, syntax->args.items[0], peers);
    Expr *whole = expr_new(binder->schema, syntax->all ? EXPR_AND : EXPR_OR, TYPE_BOOLEAN);
    LIST_FOREACH (member, members) {
        ExprList row = bind_listed_row(binder, *member, sought);
        /* In SQLite only the left side of IN has a say in how values compare. */
        if (binder->dialect->typing == TYPING_AFFINITY && row.count == 1) {
            row.items[0]->type.affinity = AFFINITY_NONE;
            row.items[0]->claim = CLAIM_NONE;
        }
        if (joins_array(binder, syntax, sought, row))
            row.items[0] = convert_to_like(binder, row.items[0], &sought.items[0]->type);
        Expr *test =
            compare_rows(binder, comparison_named(syntax->text), sought, row, syntax->span);
        test->source = NULL;
        LIST_PUSH(binder->arena, &whole->args, test);
    }
    return negate_if(binder, syntax, whole);
}

/* Whether ARRAY[...] means no more than IN (...), under the casts that pg_dump puts around one. */
static bool is_plain_list(const AstExpr *array, const AstExpr *written) {
    return array->kind == AST_ARRAY && array->args.count > 0 &&
           (array == written ||
            (written->args.items[0] == array && strcmp(written->type->name, "text[]") == 0 &&
             LIST_ALL(element, array->args,
                      (*element)->kind == AST_STRING || (*element)->kind == AST_CAST)));
}

static Expr *bind_quantified(Binder *binder, const AstExpr *syntax) {
    Schema *schema = binder->schema;
    if (!syntax->query) {
        const AstExpr *array = syntax->args.items[1];
        while (array->kind == AST_CAST)
            array = array->args.items[0];
        if (is_plain_list(array, syntax->args.items[1]))
            return compare_with_each(binder, syntax, array->args);
        return bind_any_of_array(binder, syntax, comparison_named(syntax->text));
    }
    Rel *rel = bind_query(binder, syntax->query).rel;
    ExprList members = subquery_columns(binder, rel);
    ExprList sought = bind_row(binder, syntax->args.items[0], members);
    Expr *test =
        compare_rows(binder, comparison_named(syntax->text), sought, members, syntax->span);
    test->source = NULL;
    /* x > ALL (q) is NOT (x <= ANY (q)). */
    if (syntax->all)
        return expr_not(schema, expr_subquery(schema, EXPR_ANY, rel, expr_not(schema, test)));
    return negate_if(binder, syntax, expr_subquery(schema, EXPR_ANY, rel, test));
}

static Expr *conditional_like(ExprKind kind, Expr *prototype, ExprList args) {
    prototype->kind = kind;
    prototype->args = args;
    return prototype;
}

Expr *make_case(Binder *binder, ExprList parts) {
    /* In PostgreSQL the ELSE has the first say in the type. */
    IntList places = {0};
    bool else_first = binder->dialect->typing == TYPING_STRICT;
    for (int i = else_first ? -1 : 1; i < parts.count + !else_first; i += 2)
        LIST_PUSH(binder->arena, &places, i < 0 || i == parts.count ? parts.count - 1 : i);
    ExprList values = {0};
    LIST_FOREACH (place, places)
        LIST_PUSH(binder->arena, &values, parts.items[*place]);
    Expr *prototype = convert_to_common(binder, values);
    for (int i = 0; i < places.count; i++)
        parts.items[places.items[i]] = values.items[i];
    /* In SQLite even a condition passes its COLLATE on. */
    if (dialect_has(binder->dialect, CONDITIONS_PASS_COLLATE_ON))
        inherit_collation(binder, prototype, parts);
    return conditional_like(EXPR_CASE, prototype, parts);
}

Expr *make_coalesce(Binder *binder, ExprList values) {
    return conditional_like(EXPR_COALESCE, convert_to_common(binder, values), values);
}

static Expr *bind_case(Binder *binder, const AstExpr *syntax) {
    bool took_sets = block_refuse_sets(binder->block);
    ExprList operand =
        syntax->operand ? bind_listed_row(binder, syntax->operand, (ExprList){0}) : (ExprList){0};
    ExprList parts = {0};
    AstExprList results = {0};
    for (int i = 0; i < syntax->args.count; i++) {
        const AstExpr *part = syntax->args.items[i];
        Expr *expr = NULL;
        if (i % 2 == 1 || i == syntax->args.count - 1)
            LIST_PUSH(binder->arena, &results, syntax->args.items[i]);
        else if (syntax->operand)
            expr = compare_rows(binder, COMPARE_EQUAL, operand,
                                bind_listed_row(binder, part, operand), part->span);
        else
            expr = bind_condition(binder, part);
        LIST_PUSH(binder->arena, &parts, expr);
    }
    ExprList values = bind_peers(binder, results, TYPE_NULL);
    LIST_FOREACH (part, parts)
        *part = *part ?: *values.items++;
    if (parts.count % 2 == 0)
        LIST_PUSH(binder->arena, &parts, expr_constant(binder->schema, value_null()));
    block_allow_sets(binder->block, took_sets);
    return make_case(binder, parts);
}

Expr *apply_collation(Binder *binder, Expr *expr, const AstExpr *collate) {
    if (!collation_find(binder->dialect, collate->name.text, &expr->type.collation))
        return binder_fail(binder, ERROR_UNMODELLED, collate->name.span,
                           _("the collation `%s` is not modelled"), collate->name.text);
    if (expr->type.kind != TYPE_TEXT && expr->type.kind != TYPE_NULL)
        binder_restrict(binder, collate->keyword, ON_MYSQL, N_("collates only text"), NULL);
    expr->claim = CLAIM_EXPLICIT;
    return expr;
}

static Expr *bind_subquery(Binder *binder, const AstExpr *syntax) {
    ExprList scalars = bind_scalars(binder, syntax);
    if (scalars.count == 1)
        return scalars.items[0];
    return binder_fail(binder, ERROR_COLUMN_COUNT, syntax->span,
                       _("this subquery stands for one value, but has %d columns"), scalars.count);
}

static Expr *bind_unplaced(Binder *binder, const AstExpr *syntax, TypeKind expected) {
    Schema *schema = binder->schema;
    switch (syntax->kind) {
    case AST_NULL:
        return expr_constant(schema, value_null());
    case AST_NUMBER:
        return bind_number(binder, syntax->text, syntax->span);
    case AST_STRING: {
        Expr *text = expr_constant(schema, value_text(syntax->text));
        text->adaptable = true;
        return text;
    }
    case AST_BLOB:
        return bind_blob(binder, syntax);
    case AST_PARAMETER:
        return bind_parameter(binder, syntax, expected);
    case AST_COLUMN:
        return bind_name(binder, syntax);
    case AST_UNARY:
        return bind_unary(binder, syntax);
    case AST_BINARY:
        return bind_binary(binder, syntax);
    case AST_TRUTH:
        return bind_truth(binder, syntax);
    case AST_BETWEEN:
        return bind_between(binder, syntax);
    case AST_IN_LIST:
        return compare_with_each(binder, syntax,
                                 (AstExprList){syntax->args.items + 1, syntax->args.count - 1});
    case AST_QUANTIFIED:
        return bind_quantified(binder, syntax);
    case AST_PATTERN:
        return negate_if(binder, syntax, bind_operator(binder, syntax));
    case AST_EXISTS:
        return expr_subquery(schema, EXPR_EXISTS, bind_query(binder, syntax->query).rel, NULL);
    case AST_SUBQUERY:
        return bind_subquery(binder, syntax);
    case AST_CASE:
        return bind_case(binder, syntax);
    case AST_CAST:
        return bind_cast(binder, syntax);
    case AST_COLLATE:
        return apply_collation(binder, bind_expr(binder, syntax->args.items[0]), syntax);
    case AST_CALL:
        return bind_call(binder, syntax);
    case AST_ARRAY:
        return bind_array(binder, syntax, NULL);
    case AST_INTERVAL:
        return bind_interval_literal(binder, syntax);
    case AST_ROW:
        return binder_fail(binder, ERROR_UNMODELLED, syntax->span,
                           _("a row is not modelled as a value of its own"));
    default:
        if (syntax->kind == AST_STAR && dialect_has(binder->dialect, TABLES_ARE_VALUES))
            return binder_fail(binder, ERROR_UNMODELLED, syntax->span,
                               _("a whole row as a value is not modelled"));
        return binder_fail(binder, ERROR_INPUT, syntax->span, _("this cannot stand for a value"));
    }
}

Expr *bind_expecting(Binder *binder, const AstExpr *syntax, TypeKind expected) {
    if (!binder_has_room(binder, syntax->span))
        return expr_constant(binder->schema, value_null());
    int64_t nodes_before = binder->schema->node_count;
    binder->depth++;
    Expr *expr = bind_unplaced(binder, syntax, expected);
    binder->depth--;
    binder_weigh(binder, expr, nodes_before);
    if (!binder_has_room(binder, syntax->span))
        return expr_constant(binder->schema, value_null());
    bool is_logic = expr->kind == EXPR_NOT || expr->kind == EXPR_AND || expr->kind == EXPR_OR;
    if (is_logic && dialect_has(binder->dialect, CONDITIONS_PASS_COLLATE_ON) &&
        expr->claim != CLAIM_EXPLICIT)
        inherit_collation(binder, expr, expr->args);
    return binder_place(binder, expr, syntax->span);
}

Expr *bind_expr(Binder *binder, const AstExpr *syntax) {
    return bind_expecting(binder, syntax, TYPE_NULL);
}
