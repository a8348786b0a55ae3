/* CAST, also to the enums and domains of the schema and to arrays. */
#include "base/language.h"
#include "sql/plan/binder.h"
#include "sql/value/structure.h"

const Type *binder_keep_type(Binder *binder, Type type) {
    type.collation = collation_default(binder->dialect);
    return arena_copy(binder->arena, &type, sizeof type);
}

/* A domain with rules of its own is not modelled. */
static bool find_target(Binder *binder, const AstType *name, Type *target) {
    if (dialect_has(binder->dialect, HAS_ARRAYS) && g_str_has_suffix(name->name, "[]")) {
        AstType element = *name;
        element.name = arena_strndup(binder->arena, name->name, strcspn(name->name, "["));
        if (!find_target(binder, &element, target))
            return false;
        *target = type_array_of(binder->arena, *binder_keep_type(binder, *target));
        return type_is_array(target);
    }
    if (type_of_cast(binder->dialect, name->name, name->size, name->scale, target))
        return true;
    const CatalogType *own = catalog_find_type(binder->schema->catalog, name->name);
    if (!own || own->unmodelled || own->checks.count > 0 || own->value.not_null ||
        own->value.text.collation.text || own->value.type.scale_is_negative)
        return false;
    *target = type_plain(TYPE_TEXT);
    target->labels = own->value.type.labels;
    return target->labels.count > 0 ||
           ((own->base || !catalog_has_type(binder->schema->catalog, own->value.type.name)) &&
            strcmp(own->value.type.name, name->name) != 0 &&
            find_target(binder, &own->value.type, target));
}

static bool is_same_enum(const Type *a, const Type *b) {
    return a->kind == TYPE_TEXT && b->labels.count > 0 && types_are_akin(a, b);
}

/* Whether the cast of a value of one structure to the same one changes nothing. */
static bool holds_as_it_is(const Type *from, const Type *to) {
    if (!to->structure || !types_are_akin(from, to))
        return false;
    const Type *a = from->element, *b = to->element;
    return !b ||
           (a->bits == b->bits && ((b->length == 0 && b->scale <= 0 && b->kind <= TYPE_INTEGER) ||
                                   (a->length == b->length && a->scale == b->scale)));
}

Expr *make_cast(Binder *binder, Expr *operand, const Type *target, Span span) {
    if (holds_as_it_is(&operand->type, target) || is_same_enum(&operand->type, target))
        return operand;
    if (target->labels.count > 0 && operand->adaptable &&
        !text_list_has(target->labels, operand->value.bytes))
        return binder_fail(binder, ERROR_INPUT, operand->span, _("the enum has no such label"));
    if (target->labels.count > 0 && operand->type.kind != TYPE_NULL &&
        (operand->type.kind != TYPE_TEXT || operand->type.labels.count > 0))
        return binder_fail(binder, ERROR_TYPE_CLASH, span, _("only text can be cast to an enum"));
    return make_call(binder, "op cast", list_of(binder, operand, NULL), target, span);
}

Expr *bind_cast(Binder *binder, const AstExpr *syntax) {
    const AstType *name = syntax->type;
    const AstExpr *written = syntax->args.items[0];
    Type *target = ARENA_NEW(binder->arena, Type);
    if (!find_target(binder, name, target)) {
        bind_expr(binder, written);
        return binder_fail(binder, ERROR_UNMODELLED, name->span,
                           _("a cast to `%s` is not modelled"), name->name);
    }
    if (written->kind == AST_ARRAY && !written->query && type_is_array(target))
        return bind_array(binder, written, binder_keep_type(binder, *target));
    Expr *operand = binder->dialect->typing == TYPING_STRICT
                        ? bind_as(binder, written, target)
                        : bind_expecting(binder, written, target->kind);
    Expr *cast = make_cast(binder, operand, target, syntax->span);
    cast->type.affinity = target->affinity;
    if (binder->dialect->typing == TYPING_AFFINITY) {
        cast->type.collation = operand->type.collation;
        cast->claim = operand->claim;
    }
    return cast;
}
