#include "mutate/breeder.h"

/* What to say when the case has no object of a kind, and now and then when it has. */
static const char *const USUAL_NAMES[][2] = {
    {"table", "pg_tables|pg_roles|pg_cursors"},
    {"column", "ctid|tableoid|xmin|a|b"},
    {"index", "pg_class_oid_index"},
    {"schema", "public|pg_catalog|pg_temp|information_schema|pg_toast"},
    {"role", "CURRENT_USER|SESSION_USER|PUBLIC|pg_monitor"},
    {"method", "btree|hash|gist|gin|spgist|brin|heap"},
    {"language", "sql|plpgsql"},
    {"collation", "\"C\"|\"POSIX\"|\"default\"|ucs_basic"},
    {"tablespace", "pg_default|pg_global"},
    {"database", "regression|template1"},
    {"class", "int4_ops|text_ops|text_pattern_ops|array_ops"},
    {"family", "integer_ops|text_ops"},
    {"extension", "plpgsql|hstore|cube|citext|btree_gist|btree_gin|pg_trgm|intarray|postgres_fdw"},
    {"configuration", "simple|english"},
    {"dictionary", "simple|english_stem"},
};

static const char *const KINDS_AFTER[][2] = {
    {"table view from join into update on references inherit of like truncate only lock copy",
     "table"},
    {"column alter drop rename by ( ,", "column"},
    {"index cluster", "index"},
    {"sequence", "sequence"},
    {"type domain", "type"},
    {"constraint constraints", "constraint"},
    {"function procedure routine aggregate", "function"},
    {"role user group authorization", "role"},
    {"collate collation", "collation"},
    {"using method", "method"},
};

const char *kind_after(const char *keyword) {
    static const char SELF_NAMED[] =
        "schema trigger rule policy server wrapper statistics publication family class "
        "extension language tablespace database configuration dictionary";
    for (size_t i = 0; i < G_N_ELEMENTS(KINDS_AFTER); i++)
        if (psql_word_in(keyword, strlen(keyword), KINDS_AFTER[i][0]))
            return KINDS_AFTER[i][1];
    if (!psql_word_in(keyword, strlen(keyword), SELF_NAMED))
        return NULL;
    g_autofree char *kind = g_ascii_strdown(keyword, -1);
    return g_intern_string(kind);
}

const char *breeder_choice(Breeder *breeder, const char *choices) {
    g_auto(GStrv) all = g_strsplit(choices, "|", -1);
    int count = (int)g_strv_length(all);
    return count > 0 ? arena_strdup(breeder->arena, all[random_below(breeder->random, count)]) : "";
}

void breeder_focus(Breeder *breeder, const char *statement) {
    breeder->tables = (TextList){0};
    breeder->column_type = NULL;
    Statement tokens = statement_read(breeder->arena, statement ? statement : "");
    LIST_FOREACH (item, breeder->inventory)
        if (strcmp(item->kind, "table") == 0 && statement_find(&tokens, 0, item->name) >= 0)
            LIST_PUSH(breeder->arena, &breeder->tables, item->name);
}

static const Item *pick_item(Breeder *breeder, const char *kind, const char *owner) {
    const Item *picked = NULL;
    int seen = 0;
    LIST_FOREACH (item, breeder->inventory)
        if ((!kind || strcmp(item->kind, kind) == 0) &&
            (!owner || strcmp(item->owner, owner) == 0) &&
            random_below(breeder->random, ++seen) == 0)
            picked = item;
    return picked;
}

static const char *usual_name(Breeder *breeder, const char *kind) {
    if (g_strcmp0(kind, "type") == 0 && breeder_chance(breeder, 50))
        return breeder_choice(
            breeder, "int|text|numeric|bigint|bool|float8|int[]|text[]|varchar(5)|date|jsonb");
    if (g_strcmp0(kind, "type") == 0 && breeder->stock->types.count > 0)
        return PICK(breeder, breeder->stock->types).name;
    if (g_strcmp0(kind, "function") == 0 && breeder->stock->functions.count > 0)
        return PICK(breeder, breeder->stock->functions).name;
    for (size_t i = 0; i < G_N_ELEMENTS(USUAL_NAMES); i++)
        if (g_strcmp0(USUAL_NAMES[i][0], kind) == 0)
            return breeder_choice(breeder, USUAL_NAMES[i][1]);
    return breeder_choice(breeder, "x|y|z");
}

const char *breeder_name(Breeder *breeder, const char *kind) {
    bool column = g_strcmp0(kind, "column") == 0;
    bool table = g_strcmp0(kind, "table") == 0;
    const char *owner = NULL;
    if (column && breeder->tables.count > 0)
        owner = breeder_chance(breeder, 70) ? breeder->tables.items[breeder->tables.count - 1]
                                            : PICK(breeder, breeder->tables);
    /* Errors about the wrong kind of object are code too. */
    const Item *item =
        breeder_chance(breeder, 4)
            ? pick_item(breeder, table ? breeder_choice(breeder, "index|sequence|type") : NULL,
                        NULL)
            : pick_item(breeder, kind, owner);
    if (!item || breeder_chance(breeder, column || table                ? 3
                                         : g_strcmp0(kind, "type") == 0 ? 75
                                                                        : 12))
        return usual_name(breeder, kind);
    if (table)
        LIST_PUSH(breeder->arena, &breeder->tables, item->name);
    if (column)
        breeder->column_type = item->type;
    return item->name;
}
