/* Parameters, which take the type that the engine would infer from their first place. */
#include "base/language.h"
#include "sql/plan/binder.h"

static Column *find_parameter(const Binder *binder, const AstExpr *syntax) {
    const Table *known = binder->schema->parameters;
    return known ? LIST_FIND(column, known->columns, strcmp(column->name, syntax->text) == 0)
                 : NULL;
}

/* A parameter that has no type yet. */
static bool is_untyped(const Binder *binder, const AstExpr *syntax) {
    if (syntax->kind != AST_PARAMETER)
        return false;
    const Column *parameter = find_parameter(binder, syntax);
    return !parameter || parameter->awaits_type;
}

/* The parameter's index. It gets the type unless it has one. */
static int declare(Binder *binder, const AstExpr *syntax, Type type) {
    int index = schema_parameter(binder->schema, syntax->text, type);
    Column *parameter = &binder->schema->parameters->columns.items[index];
    if (parameter->awaits_type) {
        parameter->type = *binder_keep_type(binder, type);
        parameter->type.affinity = AFFINITY_NONE;
        parameter->awaits_type = false;
    }
    return index;
}

Expr *bind_parameter(Binder *binder, const AstExpr *syntax, TypeKind expected) {
    if (expected == TYPE_NULL)
        expected = binder->dialect->typing == TYPING_AFFINITY ? TYPE_ANY : TYPE_TEXT;
    int index = declare(binder, syntax, type_plain(expected));
    Expr *parameter = expr_new(binder->schema, EXPR_PARAMETER, expected);
    parameter->type = binder->schema->parameters->columns.items[index].type;
    parameter->column = index;
    return parameter;
}

Expr *bind_tested_parameter(Binder *binder, const AstExpr *syntax) {
    bool awaits_type = is_untyped(binder, syntax);
    Expr *parameter = bind_expr(binder, syntax);
    if (parameter->kind == EXPR_PARAMETER && awaits_type)
        find_parameter(binder, syntax)->awaits_type = true;
    return parameter;
}

Type type_inferred(const Binder *binder, const Type *peer) {
    bool strict = binder->dialect->typing == TYPING_STRICT;
    if (peer->kind == TYPE_OPAQUE || (strict && peer->labels.count))
        return *peer;
    if (strict && peer->kind == TYPE_INTEGER)
        return type_integer(peer->bits);
    Type type = type_plain(peer->kind);
    if (strict) {
        type.bits = peer->bits;
        type.zoned = peer->zoned;
    }
    return type;
}

Expr *bind_as(Binder *binder, const AstExpr *syntax, const Type *type) {
    if (type->kind != TYPE_NULL && is_untyped(binder, syntax))
        declare(binder, syntax, type_inferred(binder, type));
    return bind_expecting(binder, syntax, type->kind);
}

void type_parameter_by_ctes(Binder *binder, const AstExpr *syntax) {
    for (Cte *cte = binder->ctes; cte && is_untyped(binder, syntax); cte = cte->outer) {
        const AstQuery *query = cte->syntax->query;
        const char *text = binder->source->text + query->span.start;
        if (cte->used || cte->binding || query->kind == QUERY_WRITE ||
            !g_strstr_len(text, query->span.end - query->span.start, syntax->text))
            continue;
        Error ignored = {0};
        Binder trial = *binder;
        trial.error = &ignored;
        bind_cte(&trial, cte, syntax->span);
        cte->used = false;
    }
}

Expr *bind_beside(Binder *binder, const AstExpr *syntax, const Expr *peer) {
    return peer ? bind_as(binder, syntax, &peer->type) : bind_expr(binder, syntax);
}

ExprList bind_typed(Binder *binder, AstExprList syntax, TypeKind otherwise) {
    ExprList typed = {0};
    LIST_FOREACH (each, syntax)
        LIST_PUSH(binder->arena, &typed,
                  is_untyped(binder, *each) ? NULL : bind_expecting(binder, *each, otherwise));
    return typed;
}

ExprList bind_untyped(Binder *binder, AstExprList syntax, ExprList typed, TypeKind otherwise) {
    const Expr *peer = NULL;
    LIST_FOREACH (each, typed)
        if (*each && (*each)->type.kind != TYPE_NULL && (!peer || peer->adaptable))
            peer = *each;
    if (peer &&
        ((type_is_number(otherwise) && !type_is_number(peer->type.kind)) || otherwise == TYPE_TEXT))
        peer = NULL;
    for (int i = 0; i < typed.count; i++)
        if (!typed.items[i])
            typed.items[i] = peer ? bind_beside(binder, syntax.items[i], peer)
                                  : bind_expecting(binder, syntax.items[i], otherwise);
    return typed;
}

ExprList bind_peers(Binder *binder, AstExprList syntax, TypeKind otherwise) {
    return bind_untyped(binder, syntax, bind_typed(binder, syntax, otherwise), otherwise);
}

static bool takes(Binder *binder, const Function *function, const TypeKind *types, int count) {
    Signature signature = {binder->dialect, types, ARENA_ARRAY(binder->arena, const Value *, count),
                           count};
    return function->check(&signature) != SIGNATURE_INVALID;
}

/* The first kind that the function takes at `place`. The kinds of later parameters are NULL. */
static TypeKind kind_taken(Binder *binder, const Function *function, TypeKind *types, int count,
                           int place) {
    static const TypeKind CANDIDATES[] = {TYPE_TEXT, TYPE_DECIMAL, TYPE_INTEGER, TYPE_DATETIME};
    for (size_t i = 0; i < G_N_ELEMENTS(CANDIDATES); i++) {
        types[place] = CANDIDATES[i];
        if (takes(binder, function, types, count))
            return types[place];
    }
    return types[place] = TYPE_NULL;
}

ExprList bind_arguments_of(Binder *binder, const Function *function, AstExprList syntax) {
    if (function->operation == OPERATION_LEAST || function->operation == OPERATION_GREATEST)
        return bind_peers(binder, syntax, TYPE_NULL);
    ExprList args = {0};
    TypeKind *types = ARENA_ARRAY(binder->arena, TypeKind, syntax.count);
    bool infers = binder->dialect->typing == TYPING_STRICT;
    for (int i = 0; i < syntax.count; i++) {
        bool waits = infers && is_untyped(binder, syntax.items[i]);
        LIST_PUSH(binder->arena, &args, waits ? NULL : bind_expr(binder, syntax.items[i]));
        types[i] = waits ? TYPE_NULL : args.items[i]->type.kind;
    }
    for (int i = 0; i < args.count; i++)
        if (!args.items[i])
            args.items[i] = bind_expecting(binder, syntax.items[i],
                                           kind_taken(binder, function, types, syntax.count, i));
    return args;
}

static bool is_shown_parameter(const AstQuery *query) {
    return LIST_ANY(item, query->select.items, item->expr->kind == AST_PARAMETER);
}

void excuse_guessed_parameter(Binder *binder, const AstStatement *syntax) {
    Error clash = *binder->error;
    if (clash.code != ERROR_TYPE_CLASH ||
        !LIST_ANY(query, syntax->queries, is_shown_parameter(*query)))
        return;
    binder_forgive(binder);
    error_at(binder->error, ERROR_UNMODELLED, clash.source, clash.span,
             _("%s, perhaps since a parameter's first place does not say its type"), clash.message);
    error_hint(binder->error, _("cast the parameter there"));
}
