#include "pgcover/fuzz/inventory.h"

#include "pgcover/psql/quote.h"
#include "pgcover/trial/case.h"

/* Each query has rows of the four parts of a CatalogItem. */
#define ARGUMENT_TYPES                            \
    "(SELECT string_agg(typname, ',' ORDER BY n)" \
    " FROM unnest(proargtypes) WITH ORDINALITY AS a(t, n) JOIN pg_type ON oid = t)"

static const char MADE_BY_USER[] =
    "SELECT CASE WHEN relkind IN ('i', 'I') THEN 'index' WHEN relkind = 'S' THEN 'sequence'"
    " ELSE 'table' END, oid::regclass::text, '', relkind::text FROM pg_class"
    " WHERE oid >= 16384 AND relkind NOT IN ('t', 'c') AND relname !~ '^pg_toast'"
    " UNION ALL SELECT 'column', quote_ident(attname), attrelid::regclass::text,"
    " (SELECT typname::text FROM pg_type WHERE oid = atttypid) FROM pg_attribute"
    " WHERE attrelid >= 16384 AND attnum BETWEEN 1 AND 20 AND NOT attisdropped"
    " UNION ALL SELECT 'function', oid::regproc::text, '', " ARGUMENT_TYPES
    " FROM pg_proc WHERE oid >= 16384";

static const char WRITTEN_IN_C[] =
    "SELECT 'function', oid::regproc::text, prosrc, " ARGUMENT_TYPES " FROM pg_proc"
    " WHERE oid >= 16384 AND probin IS NOT NULL AND 'internal'::regtype <> ALL (proargtypes)";

/* The kinds of which only the names are wanted. */
static const struct {
    const char *kind;
    const char *column;
    const char *catalog;
    const char *filter;
    const char *table; /* the column that says whose it is */
} NAMED[] = {
    {"type", "typname", "pg_type", "typname !~ '^(_|pg_toast)'"},
    {"constraint", "conname", "pg_constraint", NULL, "conrelid"},
    {"trigger", "tgname", "pg_trigger", "NOT tgisinternal", "tgrelid"},
    {"schema", "nspname", "pg_namespace"},
    {"role", "rolname", "pg_roles"},
    {"rule", "rulename", "pg_rewrite", NULL, "ev_class"},
    {"policy", "polname", "pg_policy", NULL, "polrelid"},
    {"server", "srvname", "pg_foreign_server"},
    {"wrapper", "fdwname", "pg_foreign_data_wrapper"},
    {"statistics", "stxname", "pg_statistic_ext"},
    {"publication", "pubname", "pg_publication"},
    {"collation", "collname", "pg_collation"},
    {"family", "opfname", "pg_opfamily"},
    {"class", "opcname", "pg_opclass"},
    {"extension", "extname", "pg_extension"},
};

static const char BUILT_IN[] =
    "SELECT 'function', quote_ident(proname), CASE WHEN prolang = 12 THEN prosrc END,"
    " " ARGUMENT_TYPES
    " FROM pg_proc WHERE 'internal'::regtype <> ALL (proargtypes) AND pronamespace = 11"
    " UNION ALL SELECT 'type', quote_ident(typname), '', '' FROM pg_type"
    " WHERE typtype IN ('b', 'r', 'm') AND typname !~ '^(_|pg_)'"
    " UNION ALL SELECT 'setting', name, context, CASE vartype WHEN 'bool' THEN 'on,off'"
    " WHEN 'enum' THEN array_to_string(enumvals, ',') WHEN 'string' THEN boot_val"
    " ELSE concat_ws(',', min_val, max_val, boot_val, min_val::float8 + 1) END FROM pg_settings";

static Inventory list_items(Arena *arena, TrialRunner *runner, TextList statements,
                            const char *rows, TrialMode mode) {
    g_autoptr(Arena) scratch = arena_new();
    /* One value on one line comes through psql's formatting unharmed. */
    const char *query =
        arena_printf(scratch,
                     "SELECT string_agg(format('<<%%s|%%s|%%s|%%s>>', kind, name, owner, type), '')"
                     " FROM (%s) AS item(kind, name, owner, type);",
                     rows);
    TrialResult trial = trial_run(
        scratch, runner,
        statements_replace(scratch, statements, statements.count, 0, (TextList){&query, 1}), mode);
    Inventory inventory = {0};
    const char *end = trial.ran ? trial.replies[statements.count].output : "";
    for (const char *at = NULL; (at = strstr(end, "<<")) && (end = strstr(at, ">>"));) {
        char *rest = arena_strndup(arena, at + 2, (size_t)(end - at - 2));
        CatalogItem item = {0};
        item.kind = strsep(&rest, "|");
        item.name = strsep(&rest, "|");
        item.owner = strsep(&rest, "|");
        item.type = rest;
        if (item.type)
            LIST_PUSH(arena, &inventory, item);
    }
    return inventory;
}

Inventory inventory_after(Arena *arena, TrialRunner *runner, TextList statements, TrialMode mode) {
    g_autoptr(GString) rows = g_string_new(MADE_BY_USER);
    for (size_t i = 0; i < G_N_ELEMENTS(NAMED); i++)
        g_string_append_printf(rows,
                               " UNION ALL SELECT '%s', quote_ident(%s), %s::regclass::text, '' "
                               "FROM %s WHERE oid >= 16384 AND %s",
                               NAMED[i].kind, NAMED[i].column, NAMED[i].table ?: "NULL",
                               NAMED[i].catalog, NAMED[i].filter ? NAMED[i].filter : "true");
    return list_items(arena, runner, statements, rows->str, mode);
}

Inventory inventory_built_in(Arena *arena, TrialRunner *runner) {
    return list_items(arena, runner, (TextList){0}, BUILT_IN, TRIAL_EXACT);
}

const char *extension_creation(Arena *arena, const char *extension) {
    return arena_printf(arena, "CREATE EXTENSION %s CASCADE;", psql_quote_name(arena, extension));
}

Inventory inventory_of_extension(Arena *arena, TrialRunner *runner, const char *extension) {
    const char *creation = extension_creation(arena, extension);
    Inventory functions =
        list_items(arena, runner, (TextList){&creation, 1}, WRITTEN_IN_C, TRIAL_EXACT);
    LIST_FOREACH (function, functions)
        function->extension = extension;
    return functions;
}
