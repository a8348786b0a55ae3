#include "sql/function/term.h"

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

Application application_of(Arena *arena, const Dialect *dialect, const Term *terms, int count,
                           const Type *target) {
    Value *values = ARENA_ARRAY(arena, Value, count);
    TypeKind *types = ARENA_ARRAY(arena, TypeKind, count);
    const Value **constants = ARENA_ARRAY(arena, const Value *, count);
    for (int i = 0; i < count; i++) {
        values[i] = terms[i].value;
        types[i] = terms[i].type;
        constants[i] = terms[i].is_constant ? &values[i] : NULL;
    }
    return (Application){{dialect, types, constants, count, target},
                         {arena, dialect, values, types, count, dialect->collation, target}};
}
