#include "base/words.h"
#include "pgcover/fuzz/mutator.h"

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
        if (keyword_in(keyword, KINDS_AFTER[i][0]))
            return KINDS_AFTER[i][1];
    if (!keyword_in(keyword, SELF_NAMED))
        return NULL;
    g_autofree char *kind = g_ascii_strdown(keyword, -1);
    return g_intern_string(kind);
}

const char *mutator_choice(Mutator *mutator, const char *choices) {
    g_auto(GStrv) all = g_strsplit(choices, "|", -1);
    TextList texts = {(const char **)all, (int)g_strv_length(all)};
    return texts.count > 0 ? arena_strdup(mutator->arena, mutator_favourite(mutator, texts)) : "";
}

/* A tournament of varying size, so that what is off the topic still has its turn. */
const char *mutator_favourite(Mutator *mutator, TextList texts) {
    enum { MOST_CONTESTANTS = 12 };
    const char *winner = PICK(mutator, texts);
    if (mutator_chance(mutator, 45))
        return winner;
    double most = topic_affinity(mutator->hints->topic, winner);
    for (int i = random_below(mutator->random, MIN(texts.count, MOST_CONTESTANTS)); i >= 0; i--) {
        const char *other = PICK(mutator, texts);
        double affinity = topic_affinity(mutator->hints->topic, other);
        if (affinity > most) {
            most = affinity;
            winner = other;
        }
    }
    return winner;
}

void mutator_focus(Mutator *mutator, const char *statement) {
    mutator->tables = (TextList){0};
    mutator->column_type = NULL;
    mutator->columns = (TextList){0};
    PsqlStatement tokens = statement_read(mutator->arena, statement ?: "");
    Parse parse = statement ? mutator_parse(mutator, statement) : (Parse){0};
    LIST_FOREACH (phrase, parse.phrases)
        if (grammar_symbol_in(mutator->dict->grammar, phrase->symbol, "columnref"))
            text_list_add(mutator->arena, &mutator->columns,
                          phrase_text(mutator->arena, &parse, phrase));
    LIST_FOREACH (item, mutator->inventory)
        if (strcmp(item->kind, "table") == 0 && statement_find(&tokens, 0, item->name) >= 0)
            LIST_PUSH(mutator->arena, &mutator->tables, item->name);
}

static const CatalogItem *pick_item(Mutator *mutator, const char *kind, const char *owner) {
    const CatalogItem *picked = NULL;
    int seen = 0;
    LIST_FOREACH (item, mutator->inventory)
        if ((!kind || strcmp(item->kind, kind) == 0) &&
            (!owner || strcmp(item->owner, owner) == 0) &&
            random_below(mutator->random, ++seen) == 0)
            picked = item;
    return picked;
}

bool mutator_has_tables(const Mutator *mutator) {
    return LIST_ANY(item, mutator->inventory, strcmp(item->kind, "table") == 0);
}

const char *mutator_operand(Mutator *mutator) {
    if (mutator->columns.count > 0 && (mutator->tables.count == 0 || mutator_chance(mutator, 50)))
        return PICK(mutator, mutator->columns);
    return mutator->tables.count > 0 ? mutator_name(mutator, "column")
                                     : mutator_choice(mutator, "0|1|2|NULL");
}

static const char *usual_name(Mutator *mutator, const char *kind) {
    if (g_strcmp0(kind, "type") == 0 && mutator_chance(mutator, 50))
        return mutator_choice(
            mutator, "int|text|numeric|bigint|bool|float8|int[]|text[]|varchar(5)|date|jsonb");
    if (g_strcmp0(kind, "type") == 0 && mutator->dict->types.count > 0)
        return PICK(mutator, mutator->dict->types).name;
    if (g_strcmp0(kind, "function") == 0 && mutator->dict->functions.count > 0)
        return PICK(mutator, mutator->dict->functions).name;
    for (size_t i = 0; i < G_N_ELEMENTS(USUAL_NAMES); i++)
        if (g_strcmp0(USUAL_NAMES[i][0], kind) == 0)
            return mutator_choice(mutator, USUAL_NAMES[i][1]);
    return mutator_choice(mutator, "x|y|z");
}

const char *mutator_name(Mutator *mutator, const char *kind) {
    bool column = g_strcmp0(kind, "column") == 0;
    bool table = g_strcmp0(kind, "table") == 0;
    const char *owner = NULL;
    if (kind && word_in(kind, "column constraint trigger rule policy") && mutator->tables.count > 0)
        owner = mutator_chance(mutator, 70) ? mutator->tables.items[mutator->tables.count - 1]
                                            : PICK(mutator, mutator->tables);
    /* Errors about the wrong kind of object are code too. */
    const CatalogItem *item =
        mutator_chance(mutator, 4)
            ? pick_item(mutator, table ? mutator_choice(mutator, "index|sequence|type") : NULL,
                        NULL)
            : pick_item(mutator, kind, owner);
    /* Most statements refuse a view. */
    if (table && item && !word_in(item->type, "r p") && mutator_chance(mutator, 60))
        item = pick_item(mutator, kind, NULL);
    if (!item || mutator_chance(mutator, column || table                ? 2
                                         : g_strcmp0(kind, "type") == 0 ? 75
                                                                        : 12))
        return usual_name(mutator, kind);
    if (table)
        LIST_PUSH(mutator->arena, &mutator->tables, item->name);
    if (column)
        mutator->column_type = item->type;
    return item->name;
}
