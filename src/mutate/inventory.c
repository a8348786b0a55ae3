#include "mutate/inventory.h"

#include "lab/case.h"

/* One value on one line comes through psql's formatting unharmed. */
#define LISTING(rows)                                                                       \
    "SELECT string_agg(format('<<%s|%s|%s|%s>>', kind, name, owner, type), '') FROM (" rows \
    ") AS item(kind, name, owner, type);"
#define ARGUMENT_TYPES                                                                         \
    "(SELECT string_agg(typname, ',' ORDER BY n) FROM unnest(proargtypes) WITH ORDINALITY AS " \
    "a(t, n) JOIN pg_type ON oid = t)"
#define NAMES(kind, column, catalog)                                              \
    " UNION ALL SELECT '" kind "', quote_ident(" column "), '', '' FROM " catalog \
    " WHERE oid >= 16384"

static const char MADE_BY_USER[] = LISTING(
    "SELECT CASE WHEN relkind IN ('i', 'I') THEN 'index' WHEN relkind = 'S' THEN 'sequence' ELSE "
    "'table' END,"
    " oid::regclass::text, '', relkind::text FROM pg_class WHERE oid >= 16384 AND relkind NOT IN "
    "('t', 'c')"
    " AND relname !~ '^pg_toast'"
    " UNION ALL SELECT 'column', quote_ident(attname), attrelid::regclass::text,"
    " (SELECT typname::text FROM pg_type WHERE oid = atttypid) FROM pg_attribute"
    " WHERE attrelid >= 16384 AND attnum BETWEEN 1 AND 20 AND NOT attisdropped"
    " UNION ALL SELECT 'function', oid::regproc::text, left(prosrc, 0), " ARGUMENT_TYPES
    " FROM pg_proc WHERE oid >= 16384" NAMES(
        "type", "typname",
        "pg_type") " AND typname !~ '^(_|pg_toast)'" NAMES("constraint", "conname", "pg_constraint")
        NAMES("trigger", "tgname", "pg_trigger") " AND NOT tgisinternal" NAMES(
            "schema", "nspname", "pg_namespace") NAMES("role", "rolname", "pg_roles")
            NAMES("rule", "rulename", "pg_rewrite") NAMES("policy", "polname", "pg_policy")
                NAMES("server", "srvname", "pg_foreign_server")
                    NAMES("wrapper", "fdwname", "pg_foreign_data_wrapper")
                        NAMES("statistics", "stxname", "pg_statistic_ext")
                            NAMES("publication", "pubname", "pg_publication")
                                NAMES("collation", "collname", "pg_collation")
                                    NAMES("family", "opfname", "pg_opfamily")
                                        NAMES("class", "opcname", "pg_opclass")
                                            NAMES("extension", "extname", "pg_extension"));

static const char BUILT_IN[] = LISTING(
    "SELECT 'function', quote_ident(proname), CASE WHEN prolang = 12 THEN prosrc "
    "END, " ARGUMENT_TYPES
    " FROM pg_proc WHERE 'internal'::regtype <> ALL (proargtypes) AND pronamespace = 11"
    " UNION ALL SELECT 'type', quote_ident(typname), '', '' FROM pg_type"
    " WHERE typtype IN ('b', 'r', 'm') AND typname !~ '^(_|pg_)'"
    " UNION ALL SELECT 'setting', name, context, CASE vartype WHEN 'bool' THEN 'on,off'"
    " WHEN 'enum' THEN array_to_string(enumvals, ',') WHEN 'string' THEN boot_val"
    " ELSE concat_ws(',', min_val, max_val, boot_val, min_val::float8 + 1) END FROM pg_settings");

static Inventory take_stock(Arena *arena, Lab *lab, TextList statements, const char *query,
                            Pace pace) {
    g_autoptr(Arena) scratch = arena_new();
    Trial trial = lab_try(
        scratch, lab,
        statements_replace(scratch, statements, statements.count, 0, (TextList){&query, 1}), pace);
    Inventory inventory = {0};
    const char *end = trial.ran ? trial.replies[statements.count].output : "";
    for (const char *at = NULL; (at = strstr(end, "<<")) && (end = strstr(at, ">>"));) {
        char *rest = arena_strndup(arena, at + 2, (size_t)(end - at - 2));
        Item item = {0};
        item.kind = strsep(&rest, "|");
        item.name = strsep(&rest, "|");
        item.owner = strsep(&rest, "|");
        item.type = rest;
        if (item.type)
            LIST_PUSH(arena, &inventory, item);
    }
    return inventory;
}

Inventory inventory_after(Arena *arena, Lab *lab, TextList statements, Pace pace) {
    return take_stock(arena, lab, statements, MADE_BY_USER, pace);
}

Inventory inventory_built_in(Arena *arena, Lab *lab) {
    return take_stock(arena, lab, (TextList){0}, BUILT_IN, PACE_EXACT);
}
