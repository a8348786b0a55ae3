#include "reason/workspace/failure_words.h"

#include "base/language.h"
#include "sql/syntax/print.h"

static const char *width_name(const Dialect *dialect, const Type *type) {
    if (type->kind == TYPE_REAL)
        return type_is_single_float(type) ? "real" : "double";
    if (type->kind != TYPE_INTEGER)
        return _("its type");
    if (type->sign != SIGNED)
        return "bigint unsigned";
    if (dialect->typing == TYPING_AFFINITY)
        return _("64 bits");
    return type->bits == 16 ? "smallint" : type->bits == 32 ? "int" : "bigint";
}

const char *failure_in_words(Arena *arena, const Dialect *dialect, const Outcome *outcome) {
    const Expr *culprit = outcome->culprit;
    if (!culprit)
        return _(outcome->problem);
    const char *name =
        culprit->source
            ? arena_printf(arena, "`%s`", print_span(arena, culprit->source, culprit->span))
            : _("a value");
    if (culprit->function && g_str_has_prefix(culprit->function->name, "op store"))
        return arena_printf(arena, _("%s does not fit its column"), name);
    switch (outcome->failure) {
    case ERROR_OVERFLOW:
        return arena_printf(arena, _("%s overflows %s"), name, width_name(dialect, &culprit->type));
    case ERROR_ZERO_DIVISOR:
        return arena_printf(arena, _("%s divides by zero"), name);
    case ERROR_SUBQUERY_ROWS:
        return arena_printf(arena, _("%s has several rows"), name);
    default:
        return arena_printf(arena, _("%s fails, as %s"), name, _(outcome->problem));
    }
}
