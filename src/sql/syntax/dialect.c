#include "sql/syntax/dialect.h"

#include "base/arena.h"
#include "base/language.h"

#define POSTGRES_FIELDS                                                             \
    .id = POSTGRES, .name = "postgres", .title = "PostgreSQL", .name_quotes = "\"", \
    .typing = TYPING_STRICT, .integer_bits = 32,                                    \
    .suspend_keys = "SET session_replication_role = replica;\n",                    \
    .resume_keys = "RESET session_replication_role;\n"

#define MYSQL_FIELDS                                                               \
    .id = MYSQL, .name = "mysql", .name_quotes = "`\"", .typing = TYPING_COERCING, \
    .integer_bits = 64, .suspend_keys = "SET foreign_key_checks = 0;\n",           \
    .resume_keys = "SET foreign_key_checks = 1;\n"

/* The whole dialects come first. */
static const Dialect DIALECTS[] = {
    {
        .id = SQLITE,
        .name = "sqlite",
        .full_name = "sqlite",
        .title = "SQLite",
        .name_quotes = "\"`[",
        .typing = TYPING_AFFINITY,
        .integer_bits = 64,
        .suspend_keys = "SAVEPOINT cycle;\nPRAGMA defer_foreign_keys = ON;\n",
        .resume_keys = "RELEASE cycle;\n",
    },
    {POSTGRES_FIELDS, .full_name = "postgres", .releases = ON_POSTGRES},
    {MYSQL_FIELDS, .full_name = "mysql", .releases = ON_MYSQL, .title = "MySQL"},

    {POSTGRES_FIELDS, .full_name = "postgres18", .releases = ON_POSTGRES_FROM_16},
    {POSTGRES_FIELDS, .full_name = "postgres17", .releases = ON_POSTGRES_FROM_16},
    {POSTGRES_FIELDS, .full_name = "postgres16", .releases = ON_POSTGRES_FROM_16},
    {POSTGRES_FIELDS, .full_name = "postgres15", .releases = ON_POSTGRES_14_15},
    {POSTGRES_FIELDS, .full_name = "postgres14", .releases = ON_POSTGRES_14_15},
    {POSTGRES_FIELDS, .full_name = "postgres13", .releases = ON_POSTGRES_13},
    {MYSQL_FIELDS, .full_name = "mysql8", .releases = ON_MYSQL_8, .title = "MySQL"},
    {MYSQL_FIELDS, .full_name = "mariadb", .releases = ON_MARIADB, .title = "MariaDB"},
};

const Dialect *dialect_get(DialectId id) {
    const Dialect *dialect = TABLE_FIND(each, DIALECTS, each->id == id);
    g_assert(dialect);
    return dialect;
}

const Dialect *dialect_at(int index) {
    return index < (int)G_N_ELEMENTS(DIALECTS) ? &DIALECTS[index] : NULL;
}

const Dialect *dialect_find(const char *name) {
    if (g_ascii_strcasecmp(name, "postgresql") == 0)
        return dialect_get(POSTGRES);
    return TABLE_FIND(dialect, DIALECTS, g_ascii_strcasecmp(dialect->full_name, name) == 0);
}

const Dialect *dialect_of_server(const Dialect *whole, const char *version) {
    static const struct {
        const char *prefix;
        const char *dialect;
    } SERVERS[] = {
        {"PostgreSQL 13", "postgres13"}, {"PostgreSQL 14", "postgres14"},
        {"PostgreSQL 15", "postgres15"}, {"PostgreSQL 16", "postgres16"},
        {"PostgreSQL 17", "postgres17"}, {"PostgreSQL 18", "postgres18"},
        {"MySQL 8", "mysql8"},           {"MySQL 9", "mysql8"},
        {"MariaDB", "mariadb"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(SERVERS); i++)
        if (g_str_has_prefix(version, SERVERS[i].prefix) &&
            dialect_find(SERVERS[i].dialect)->id == whole->id)
            return dialect_find(SERVERS[i].dialect);
    return whole;
}

const char *dialect_advice(void) {
    return flags_or_plain("for another dialect's SQL, give --dialect postgres or mysql",
                          _("if this is written for PostgreSQL or MySQL, choose that dialect"));
}
