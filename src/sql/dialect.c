#include "sql/dialect.h"

static const Dialect DIALECTS[] = {
    {
        .id = SQLITE,
        .name = "sqlite",
        .title = "SQLite",
        .name_quotes = "\"`[",
        .quoted_name_may_be_text = true,
        .comma_is_join = true,
        .aliases_in_where = true,
        .aliases_in_expressions = true,
        .typing = TYPING_AFFINITY,
        .collation = COLLATION_BINARY,
        .nulls_sort_first = true,
        .divides_integers = true,
        .scalar_takes_first = true,
        .allows_bare_columns = true,
        .extreme_picks_row = true,
        .negative_limit_is_all = true,
        .suspend_keys = "SAVEPOINT cycle;\nPRAGMA defer_foreign_keys = ON;\n",
        .resume_keys = "RELEASE cycle;\n",
    },
    {
        .id = POSTGRES,
        .name = "postgres",
        .title = "PostgreSQL",
        .name_quotes = "\"",
        .folds_names = true,
        .dollar_quotes = true,
        .intersect_binds_tighter = true,
        .using_columns_first = true,
        .typing = TYPING_STRICT,
        .collation = COLLATION_BINARY,
        .has_decimals = true,
        .divides_integers = true,
        .zero_divisor_fails = true,
        .rolls_up_empty_input = true,
        .suspend_keys = "SET session_replication_role = replica;\n",
        .resume_keys = "RESET session_replication_role;\n",
    },
    {
        .id = MYSQL,
        .name = "mysql",
        .title = "MySQL",
        .name_quotes = "`\"",
        .quoted_name_may_be_text = true,
        .double_quotes_are_text = true,
        .backslash_escapes = true,
        .mysql_comments = true,
        .c_logic = true,
        .intersect_binds_tighter = true,
        .aliases_in_expressions = true,
        .having_prefers_aliases = true,
        .using_columns_first = true,
        .typing = TYPING_COERCING,
        .collation = COLLATION_LOOSE,
        .nulls_sort_first = true,
        .has_decimals = true,
        .allows_bare_columns = true,
        .suspend_keys = "SET foreign_key_checks = 0;\n",
        .resume_keys = "SET foreign_key_checks = 1;\n",
    },
};

const Dialect *dialect_get(DialectId id) {
    for (size_t i = 0; i < G_N_ELEMENTS(DIALECTS); i++)
        if (DIALECTS[i].id == id)
            return &DIALECTS[i];
    g_assert_not_reached();
}

const Dialect *dialect_find(const char *name) {
    if (g_ascii_strcasecmp(name, "postgresql") == 0)
        return dialect_get(POSTGRES);
    if (g_ascii_strcasecmp(name, "mariadb") == 0)
        return dialect_get(MYSQL);
    for (size_t i = 0; i < G_N_ELEMENTS(DIALECTS); i++)
        if (g_ascii_strcasecmp(DIALECTS[i].name, name) == 0)
            return &DIALECTS[i];
    return NULL;
}
