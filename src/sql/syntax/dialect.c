#include "sql/syntax/dialect.h"

#include "base/arena.h"

static const Dialect DIALECTS[] = {
    {
        .id = SQLITE,
        .name = "sqlite",
        .title = "SQLite",
        .name_quotes = "\"`[",
        .typing = TYPING_AFFINITY,
        .integer_bits = 64,
        .suspend_keys = "SAVEPOINT cycle;\nPRAGMA defer_foreign_keys = ON;\n",
        .resume_keys = "RELEASE cycle;\n",
    },
    {
        .id = POSTGRES,
        .name = "postgres",
        .title = "PostgreSQL",
        .name_quotes = "\"",
        .typing = TYPING_STRICT,
        .integer_bits = 32,
        .suspend_keys = "SET session_replication_role = replica;\n",
        .resume_keys = "RESET session_replication_role;\n",
    },
    {
        .id = MYSQL,
        .name = "mysql",
        .title = "MySQL",
        .name_quotes = "`\"",
        .typing = TYPING_COERCING,
        .integer_bits = 64,
        .suspend_keys = "SET foreign_key_checks = 0;\n",
        .resume_keys = "SET foreign_key_checks = 1;\n",
    },
};

const Dialect *dialect_get(DialectId id) {
    const Dialect *dialect = TABLE_FIND(each, DIALECTS, each->id == id);
    g_assert(dialect);
    return dialect;
}

const Dialect *dialect_find(const char *name) {
    if (g_ascii_strcasecmp(name, "postgresql") == 0)
        return dialect_get(POSTGRES);
    if (g_ascii_strcasecmp(name, "mariadb") == 0)
        return dialect_get(MYSQL);
    return TABLE_FIND(dialect, DIALECTS, g_ascii_strcasecmp(dialect->name, name) == 0);
}
