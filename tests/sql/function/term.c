#include "sql/function/term.h"

#include "sql/plan/binder.h"

#include <stdio.h>

static Term text_term(Arena *arena, const Dialect *dialect, const char *text, TypeKind type) {
    static const char *const CASTS[][2] = {[TYPE_TEXT] = {"text", "char"},
                                           [TYPE_DATE] = {"date", "date"},
                                           [TYPE_DATETIME] = {"timestamp", "datetime"},
                                           [TYPE_TIME] = {"time", "time"}};
    g_autoptr(GString) sql = g_string_new(NULL);
    value_write_literal(sql, value_text(text), dialect);
    if (type == TYPE_NULL)
        return (Term){arena_strdup(arena, sql->str), TYPE_TEXT, value_text(text), true};
    /* MariaDB shows what is computed from CAST(... AS CHAR) without its fraction. */
    if (type == TYPE_TEXT && dialect->id == MYSQL)
        return (Term){arena_printf(arena, "CONCAT(%s)", sql->str), type, value_text(text)};
    const char *cast = CASTS[type][dialect->id == MYSQL];
    return (Term){
        arena_printf(arena, "CAST(%s AS %s)", sql->str, dialect->id == SQLITE ? "text" : cast),
        type, value_text(text)};
}

static Term blob_term(Arena *arena, const Dialect *dialect, const char *bytes) {
    Value blob = value_blob(bytes, (int)strlen(bytes));
    g_autoptr(GString) sql = g_string_new(NULL);
    value_write_literal(sql, blob, dialect);
    return (Term){arena_strdup(arena, sql->str), TYPE_BLOB, blob, true};
}

static Term number_term(Arena *arena, const Dialect *dialect, const char *spelling) {
    Value number;
    if (strchr(spelling, 'e') && dialect->id == POSTGRES)
        return (Term){arena_printf(arena, "CAST(%s AS float8)", spelling), TYPE_REAL,
                      value_real(g_ascii_strtod(spelling, NULL))};
    g_assert_true(value_parse_number(spelling, dialect, &number));
    return (Term){arena_printf(arena, "(%s)", spelling), type_of_value(number), number, true};
}

Term term_read(Arena *arena, const Dialect *dialect, const char *spelling) {
    size_t length = strlen(spelling);
    if (*spelling == '\'' || *spelling == '"')
        return text_term(arena, dialect, arena_strndup(arena, spelling + 1, length - 2),
                         *spelling == '"' ? TYPE_TEXT : TYPE_NULL);
    if (*spelling == 'x')
        return blob_term(arena, dialect, arena_strndup(arena, spelling + 2, length - 3));
    if (strcmp(spelling, "NULL") == 0)
        return (Term){"NULL", TYPE_NULL, value_null(), true};
    if (g_ascii_isalpha(*spelling))
        return (Term){*spelling == 't' ? "(1=1)" : "(1=0)", TYPE_BOOLEAN,
                      value_integer(*spelling == 't')};
    if (length == 8 && spelling[2] == ':')
        return text_term(arena, dialect, spelling, TYPE_TIME);
    if (length >= 10 && spelling[4] == '-' && spelling[7] == '-')
        return text_term(arena, dialect, g_strdelimit(arena_strdup(arena, spelling), "T", ' '),
                         length == 10 ? TYPE_DATE : TYPE_DATETIME);
    return number_term(arena, dialect, spelling);
}

Type term_read_target(const Dialect *dialect, const char *spelling) {
    char name[32];
    int size = -1, scale = -1;
    g_assert_cmpint(sscanf(spelling, "%31[^(](%d,%d)", name, &size, &scale), >, 0);
    Type target;
    g_assert_true(type_of_cast(dialect, name, size, scale, &target));
    return target;
}

static Expr *expr_of_term(Arena *arena, const Dialect *dialect, const Term *term) {
    Schema schema = {.arena = arena, .dialect = dialect};
    Expr *expr = expr_constant(&schema, term->value);
    if (term->whole || expr->type.kind != term->type)
        expr->type = term->whole ? *term->whole : type_usual(dialect, term->type);
    return expr;
}

Application application_of(Arena *arena, const Dialect *dialect, const Term *terms, int count,
                           const Type *target) {
    Value *values = ARENA_ARRAY(arena, Value, count);
    TypeKind *kinds = ARENA_ARRAY(arena, TypeKind, count);
    Type *types = ARENA_ARRAY(arena, Type, count);
    const Value **constants = ARENA_ARRAY(arena, const Value *, count);
    ExprList args = {0};
    for (int i = 0; i < count; i++) {
        LIST_PUSH(arena, &args, expr_of_term(arena, dialect, &terms[i]));
        values[i] = terms[i].value;
        kinds[i] = terms[i].type;
        types[i] = args.items[i]->type;
        constants[i] = terms[i].is_constant ? &values[i] : NULL;
    }
    Call call = {.arena = arena,
                 .dialect = dialect,
                 .args = values,
                 .types = types,
                 .count = count,
                 .collation = collation_default(dialect),
                 .target = target,
                 .settings = settings_usual(settings_unknown(dialect))};
    return (Application){{dialect, kinds, constants, count, target}, call, args};
}

static void give_type(Application *application, Type type) {
    Type *kept = ARENA_ARRAY(application->call.arena, Type, 1);
    *kept = type;
    application->call.type = kept;
}

SignatureStatus application_bind(Application *application, const Function *function) {
    SignatureStatus validity = function->check(&application->signature);
    Expr call = {EXPR_CALL, .function = function, .args = application->args,
                 .target = application->call.target};
    if (validity == SIGNATURE_VALID)
        give_type(application, type_of_call(&application->signature, &call));
    return validity;
}

SignatureStatus application_bind_fold(Application *application,
                                      const AggregateFunction *aggregate) {
    application->signature.count = 1;
    SignatureStatus validity = aggregate->check(&application->signature);
    Aggregate fold = {.kind = aggregate->kind, .args = {application->args.items, 1}};
    if (validity == SIGNATURE_VALID)
        give_type(application, type_of_aggregate(application->call.dialect,
                                                 application->signature.result, &fold));
    return validity;
}
