/*
 * Functions that need the whole types of their arguments, and may share a name.
 *
 * A prototype has a letter for each argument, of which the last repeats, then a colon and a letter
 * for the result. The first entry whose letters take the arguments is meant. A quoted literal, NULL
 * and a new parameter fit any letter, and then get its type.
 *
 *   b boolean   i int   l bigint   n numeric   f any number, as a double   v interval
 *   t text      c text that keeps a CHAR's padding     T text[]
 *   s timestamp   z timestamptz   Z the same, but no timestamp is converted to it
 *   A an array, and E its element   S an array, where all must be of the very same type
 *   j json   B jsonb   D either     x any value   X the same, but it must have a type
 *
 * These are for SQLite and MySQL:
 *
 *   w JSON or text that spells it   M MySQL's JSON   u text under a binary collation
 *   a any value   J text that SQLite knows for JSON   Q any value, which it may know for JSON
 */
#include "base/language.h"
#include "sql/plan/binder.h"
#include "sql/plan/walk.h"
#include "sql/value/structure.h"

#include <assert.h>

static char letter_at(const Function *function, int index) {
    return function->prototype[MIN((size_t)index, strcspn(function->prototype, ":") - 1)];
}

static bool is_open(const Binder *binder, const Expr *argument) {
    return !argument || argument->type.kind == TYPE_NULL ||
           (argument->adaptable && binder->dialect->typing == TYPING_STRICT);
}

static bool is_text(const Type *type) {
    return type->kind == TYPE_TEXT && type->labels.count == 0;
}

static bool takes_element(const Type *element, const Type *type) {
    if (element->kind == TYPE_INTEGER || element->kind == TYPE_DECIMAL)
        return type->kind == TYPE_INTEGER
                   ? element->kind == TYPE_DECIMAL || type->bits <= element->bits
                   : type->kind == element->kind;
    return type->kind == element->kind && type->zoned == element->zoned &&
           type->bits == element->bits && !type->padded && types_are_akin(type, element);
}

/* `lead` is the first array or document among the arguments. */
static bool letter_takes(const Dialect *dialect, char letter, const Type *type, const Type *lead) {
    switch (letter) {
    case 'b':
        return type->kind == TYPE_BOOLEAN;
    case 'i':
    case 'l':
        return type->kind == TYPE_INTEGER && (letter == 'l' || type->bits <= 32);
    case 'f':
        return type_is_number(type->kind) && type->kind != TYPE_BOOLEAN;
    case 'v':
        return type->structure == STRUCTURE_INTERVAL;
    case 't':
    case 'c':
        return dialect->typing == TYPING_STRICT ? is_text(type) && (letter == 'c' || !type->padded)
                                                : type->kind == TYPE_TEXT;
    case 'T':
        return type_is_array(type) && is_text(type->element);
    case 's':
    case 'z':
    case 'Z':
        return type_is_calendar(type->kind) &&
               (letter == 'z' ||
                (letter == 's' ? !type->zoned : type->zoned || type->kind == TYPE_DATE));
    case 'A':
    case 'S':
        return type_is_array(type) && type_is_array(lead) &&
               takes_element(lead->element, type->element) &&
               (letter == 'A' || (takes_element(type->element, lead->element) &&
                                  type->element->varying == lead->element->varying));
    case 'E':
        return lead && type_is_array(lead) && takes_element(lead->element, type);
    case 'j':
    case 'B':
    case 'M':
    case 'D':
        return letter == 'D' ? type_is_document(type)
                             : type->structure == (letter == 'j'   ? STRUCTURE_JSON
                                                   : letter == 'B' ? STRUCTURE_JSONB
                                                                   : STRUCTURE_PLAIN_JSON);
    case 'w':
        return type->kind == TYPE_TEXT || type->kind == TYPE_ANY || type_is_document(type);
    default:
        return type->kind != TYPE_OPAQUE || type->structure;
    }
}

/* It has no limit of length or places, as a value that is computed has none. */
static Type unlimited(Binder *binder, Type type) {
    if (type_is_array(&type))
        return type_array_of(binder->arena, unlimited(binder, *type.element));
    if (type.kind != TYPE_OPAQUE && type.kind > TYPE_INTEGER) {
        type.length = 0;
        type.scale = -1;
    }
    return type;
}

/* Of the kind TYPE_NULL where the letter names none. */
static Type letter_type(Binder *binder, char letter, const Type *lead) {
    static const struct {
        const char *letters;
        TypeKind kind;
        Structure structure;
    } TYPES[] = {
        {"b", TYPE_BOOLEAN},
        {"n", TYPE_DECIMAL},
        {"f", TYPE_REAL},
        {"tcuw", TYPE_TEXT},
        {"szZ", TYPE_DATETIME},
        {"a", TYPE_ANY},
        {"J", TYPE_TEXT, STRUCTURE_JSON},
        {"Q", TYPE_ANY, STRUCTURE_JSON},
        {"v", TYPE_OPAQUE, STRUCTURE_INTERVAL},
        {"j", TYPE_OPAQUE, STRUCTURE_JSON},
        {"B", TYPE_OPAQUE, STRUCTURE_JSONB},
        {"M", TYPE_OPAQUE, STRUCTURE_PLAIN_JSON},
    };
    if (letter == 'i' || letter == 'l')
        return type_integer(letter == 'i' ? 32 : 64);
    if (letter == 'T')
        return type_array_of(binder->arena, type_usual(binder->dialect, TYPE_TEXT));
    if (strchr("ASDE", letter) && lead)
        return unlimited(binder, letter == 'E' ? *lead->element : *lead);
    const __typeof__(*TYPES) *row = TABLE_FIND(each, TYPES, strchr(each->letters, letter));
    Type type = row && row->kind == TYPE_OPAQUE ? type_structured(row->structure)
                                                : type_plain(row ? row->kind : TYPE_NULL);
    type.structure = row ? row->structure : STRUCTURE_NONE;
    type.zoned = letter == 'z' || letter == 'Z';
    return type;
}

static const Type *lead_of(const Function *function, ExprList args) {
    for (int i = 0; i < args.count; i++)
        if (args.items[i] && strchr("ASD", letter_at(function, i)) && args.items[i]->type.structure)
            return &args.items[i]->type;
    return NULL;
}

static bool fits(const Binder *binder, const Function *function, ExprList args) {
    const Type *lead = lead_of(function, args);
    for (int i = 0; i < args.count; i++) {
        char letter = letter_at(function, i);
        if (is_open(binder, args.items[i])
                ? letter == 'X' || (strchr("ASDE", letter) && !lead)
                : !letter_takes(binder->dialect, letter, &args.items[i]->type, lead))
            return false;
    }
    return true;
}

static const Function *find_overload(const Binder *binder, const char *name, ExprList args) {
    const Function *function = NULL;
    for (int i = 0; (function = function_at(i)); i++)
        if (function->prototype && dialect_has(binder->dialect, function->dialects) &&
            args.count >= function->least_arguments && args.count <= function->most_arguments &&
            strcmp(function->name, name) == 0 && fits(binder, function, args))
            break;
    return function;
}

/* `budget` counts nodes, since derived columns can share their parts many times over. */
static bool comes_of_json(Binder *binder, const Expr *expr, int *budget) {
    if (expr->type.structure || --*budget < 0)
        return true;
    if (expr->kind == EXPR_CALL && expr->function->prototype)
        return false;
    ExprList parts =
        expr->kind == EXPR_COLUMN ? column_definitions(binder->arena, expr) : expr->args;
    return type_is_number(expr->type.kind)
               ? false
               : LIST_ANY(part, parts, comes_of_json(binder, *part, budget));
}

/* SQLite embeds text as JSON if a JSON function made it. How far it remembers depends on the plan.
 */
static void refuse_doubtful_json(Binder *binder, const Expr *value) {
    bool is_made_here = value->type.structure && value->type.kind == TYPE_TEXT &&
                        (value->kind == EXPR_CALL || value->kind == EXPR_CONSTANT);
    if (!is_made_here && comes_of_json(binder, value, &(int){200}))
        binder_fail(binder, ERROR_UNMODELLED, value->span,
                    _("whether SQLite takes this for JSON or for text is not modelled"));
}

static Expr *convert_argument(Binder *binder, char letter, Expr *argument, const Type *type) {
    if (letter == 'x' && binder->dialect->typing == TYPING_AFFINITY)
        refuse_doubtful_json(binder, argument);
    if (binder->dialect->typing != TYPING_STRICT || type->kind == TYPE_NULL)
        return argument;
    if (argument->adaptable)
        return convert_literal(binder, argument, type);
    if (argument->type.kind == TYPE_NULL)
        return make_cast(binder, argument, binder_keep_type(binder, *type), argument->span);
    return type->kind == TYPE_OPAQUE ? argument : convert_to_like(binder, argument, type);
}

Expr *bind_overload(Binder *binder, const char *name, AstExprList syntax, ExprList typed,
                    Span span) {
    const Function *function = binder_failed(binder) ? NULL : find_overload(binder, name, typed);
    if (!function)
        return NULL;
    const Type *lead = lead_of(function, typed);
    ExprList args = {0};
    for (int i = 0; i < typed.count; i++) {
        Type type = letter_type(binder, letter_at(function, i), lead);
        assert(typed.items[i] || i < syntax.count);
        Expr *argument = typed.items[i] ?: bind_as(binder, syntax.items[i], &type);
        LIST_PUSH(binder->arena, &args,
                  convert_argument(binder, letter_at(function, i), argument, &type));
    }
    char result = strchr(function->prototype, ':')[1];
    const Type *target = binder_keep_type(binder, letter_type(binder, result, lead));
    Expr *call = make_call_of(binder, function, args, target, span);
    if (result == 'u') {
        collation_find(binder->dialect, "utf8mb4_bin", &call->type.collation);
        call->claim = CLAIM_NONE;
    }
    return call;
}

Expr *require_overload(Binder *binder, const char *name, AstExprList syntax, ExprList typed,
                       Span span) {
    return bind_overload(binder, name, syntax, typed, span)
               ?: binder_fail(binder, ERROR_UNMODELLED, span, _("this use of `%s` is not modelled"),
                              function_spoken_name(name));
}

Expr *make_overload(Binder *binder, const char *name, Expr *first, Expr *second, Span span) {
    return require_overload(binder, name, (AstExprList){0}, list_of(binder, first, second), span);
}
