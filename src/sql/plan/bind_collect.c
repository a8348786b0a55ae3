/*
 * Aggregates that collect a group into an array or a document. Each writes a piece of text for each
 * row, joins the pieces as string_agg does, and encloses them. So they share its order, its FILTER
 * and its choices.
 */
#include "base/language.h"
#include "sql/plan/binder.h"
#include "sql/plan/walk.h"
#include "sql/value/structure.h"

#include <assert.h>

struct Collection {
    const char *name;
    unsigned dialects;
    int arguments;
    const char *piece;
    const char *opener;
    const char *separator;
    const char *closer;
    Structure structure;
};

/* MySQL and MariaDB space theirs in different ways. */
static const Collection COLLECTIONS[] = {
    {"array_agg", POSTGRES, 1, "op array item", "{", ",", "}", STRUCTURE_ARRAY},
    {"json_agg", POSTGRES, 1, "op json item", "[", ", ", "]", STRUCTURE_JSON},
    {"jsonb_agg", POSTGRES, 1, "op json item", "[", ",", "]", STRUCTURE_JSONB},
    {"json_object_agg", POSTGRES, 2, "op json pair", "{ ", ", ", " }", STRUCTURE_JSON},
    {"jsonb_object_agg", POSTGRES, 2, "op json pair", "{", ",", "}", STRUCTURE_JSONB},
    {"json_group_array", SQLITE, 1, "op json item", "[", ",", "]", STRUCTURE_JSON},
    {"json_group_object", SQLITE, 2, "op json pair", "{", ",", "}", STRUCTURE_JSON},
};

const Collection *collection_of(const Binder *binder, const AstExpr *call) {
    return TABLE_FIND(each, COLLECTIONS,
                      dialect_has(binder->dialect, each->dialects) &&
                          each->arguments == call->args.count &&
                          strcmp(each->name, call->name.text) == 0);
}

static Expr *enclose(Binder *binder, const char *function, const Collection *collection,
                     Expr *pieces, const Type *type) {
    ExprList args =
        list_of(binder, pieces, expr_constant(binder->schema, value_text(collection->opener)));
    LIST_PUSH(binder->arena, &args, expr_constant(binder->schema, value_text(collection->closer)));
    pieces->source = NULL;
    return make_call(binder, function, args, type, pieces->span);
}

Expr *collect_into_array(Binder *binder, Rel *group, Expr *element, SortKeyList order, Span span) {
    Aggregate joined = {AGGREGATE_CONCAT, .order = order,
                        .separator = value_text(COLLECTIONS->separator),
                        .collects = array_type_of(binder, element, span)};
    joined.args =
        list_of(binder, make_overload(binder, COLLECTIONS->piece, element, NULL, span), NULL);
    Expr *pieces =
        expr_copy(binder->schema, rel_add_aggregate(binder->schema, group, joined, TYPE_TEXT));
    return enclose(binder, "op enclose even none", COLLECTIONS, pieces, joined.collects);
}

/* DISTINCT goes by the pieces, so equal values must have one text. */
static bool has_one_spelling(const Expr *value) {
    const Type *type = &value->type;
    return expr_collation(value) == COLLATION_BINARY && type->kind != TYPE_ANY &&
           type->kind != TYPE_NUMBER && (type->kind != TYPE_DECIMAL || type->scale >= 0) &&
           (!type->structure || type->structure == STRUCTURE_UUID || type->kind == TYPE_TEXT);
}

static const Type *collected_type(Binder *binder, const Collection *collection, const Expr *value) {
    if (collection->structure == STRUCTURE_ARRAY)
        return array_type_of(binder, value, value->span);
    Type type = binder->dialect->typing == TYPING_AFFINITY ? type_plain(TYPE_TEXT)
                                                           : type_structured(collection->structure);
    type.structure = collection->structure;
    return binder_keep_type(binder, type);
}

void bind_piece(Binder *binder, const AstExpr *call, const Collection *collection,
                Aggregate *aggregate) {
    bool takes_rows = collection->structure != STRUCTURE_ARRAY;
    Expr *row =
        takes_rows ? bind_row_as_json(binder, call->args.items[call->args.count - 1]) : NULL;
    ExprList values = {0};
    LIST_FOREACH (argument, call->args)
        LIST_PUSH(binder->arena, &values,
                  row && values.count == call->args.count - 1 ? row : bind_expr(binder, *argument));
    assert(values.count > 0);
    if (call->distinct && !LIST_ALL(value, values, has_one_spelling(*value)))
        binder_fail(binder, ERROR_UNMODELLED, call->keyword,
                    _("DISTINCT of such values is not modelled here"));
    const char *piece = row && values.count == 1 ? "op json row item" : collection->piece;
    aggregate->args = list_of(
        binder, require_overload(binder, piece, (AstExprList){0}, values, call->span), NULL);
    aggregate->separator = value_text(collection->separator);
    aggregate->collects = collected_type(binder, collection, values.items[0]);
}

/* With no rows, SQLite gives an empty document and PostgreSQL NULL. */
Expr *bind_collection(Binder *binder, const AstExpr *call, const Collection *collection) {
    Expr *pieces = bind_aggregate(binder, call, aggregate_find(binder->dialect, "string_agg", 2));
    if (binder_failed(binder))
        return pieces;
    bool has_empty = binder->dialect->typing == TYPING_AFFINITY;
    return enclose(binder, has_empty ? "op enclose even none" : "op enclose", collection, pieces,
                   column_aggregate(pieces)->collects);
}
