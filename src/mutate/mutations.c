/* The table of mutations, and those of them that need no grammar. */
#include "lab/case.h"
#include "mutate/breeder.h"
#include "psql/quote.h"

enum { MOST_STATEMENTS = 60 };

static int pick_token(Breeder *breeder, const Statement *statement, PsqlTokenKind kind,
                      PsqlTokenKind other) {
    int picked = -1;
    for (int i = 0, seen = 0; i < statement->tokens.count; i++)
        if ((statement->tokens.items[i].kind == kind || statement->tokens.items[i].kind == other) &&
            random_below(breeder->random, ++seen) == 0)
            picked = i;
    return picked;
}

static TextList swap_constant(Breeder *breeder, TextList statements, int index) {
    Arena *arena = breeder->arena;
    Statement statement = statement_read(arena, statements.items[index]);
    int token = pick_token(breeder, &statement, PSQL_NUMBER, PSQL_STRING);
    if (token < 0)
        return (TextList){0};
    const char *other = NULL;
    if (breeder_chance(breeder, 15))
        other = breeder_chance(breeder, 50) ? "NULL" : breeder_value(breeder, NULL);
    else if (statement.tokens.items[token].kind == PSQL_NUMBER)
        other = breeder_number(breeder);
    else
        other = psql_quote_literal(
            arena, breeder_chance(breeder, 25)
                       ? breeder_text(breeder)
                       : breeder_bend_text(breeder, statement_value(arena, &statement, token)));
    return statements_with(arena, statements, index,
                           statement_splice(arena, &statement, token, token + 1, other));
}

static TextList replace_word(Breeder *breeder, TextList statements, const char *word,
                             const char *other) {
    TextList result = {0};
    LIST_FOREACH (text, statements) {
        Statement statement = statement_read(breeder->arena, *text);
        const char *changed = *text;
        /* From the end, so that the earlier tokens stay where they are. */
        for (int i = statement.tokens.count - 1; i >= 0; i--) {
            if (!statement_at(&statement, i, word))
                continue;
            Span span = statement.tokens.items[i].span;
            changed = arena_printf(breeder->arena, "%.*s%s%s", span.start, changed, other,
                                   changed + span.end);
        }
        LIST_PUSH(breeder->arena, &result, changed);
    }
    return result;
}

static TextList rename_oddly(Breeder *breeder, TextList statements, int index) {
    Statement statement = statement_read(breeder->arena, statements.items[index]);
    int token = pick_token(breeder, &statement, PSQL_WORD, PSQL_QUOTED_NAME);
    const char *name = token > 1 && statement_has_name_at(&statement, token)
                           ? statement_slice(breeder->arena, &statement, token, token + 1)
                           : breeder_name(breeder, NULL);
    const char *odd =
        breeder_chance(breeder, 50) ? breeder_bend_text(breeder, name) : breeder_text(breeder);
    return *odd ? replace_word(breeder, statements, name, psql_quote_name(breeder->arena, odd))
                : (TextList){0};
}

static TextList swap_type(Breeder *breeder, TextList statements, int index) {
    static const char COMMON[] =
        "int int2 int4 int8 integer bigint smallint text varchar numeric float float4 float8 "
        "bool boolean date timestamp timestamptz interval json jsonb point serial";
    Statement statement = statement_read(breeder->arena, PICK(breeder, statements));
    if (breeder_chance(breeder, 50))
        statement = statement_read(breeder->arena, statements.items[index]);
    int token = statement_find(&statement,
                               random_below(breeder->random, statement.tokens.count + 1), COMMON);
    token = token >= 0 ? token : statement_find(&statement, 0, COMMON);
    if (token < 0)
        return (TextList){0};
    const char *old = statement_value(breeder->arena, &statement, token);
    if (breeder_chance(breeder, 75))
        return replace_word(breeder, statements, old, breeder_name(breeder, "type"));
    return statements_splice(breeder->arena, replace_word(breeder, statements, old, "wrapped"), 0,
                             0, breeder_fill(breeder, breeder_recipe(breeder, "types.sql"), old));
}

static TextList wrap_statement(Breeder *breeder, TextList statements, int index) {
    Statement statement = statement_read(breeder->arena, statements.items[index]);
    const char *file = statement_is_query(&statement) && breeder_chance(breeder, 75)
                           ? "queries.sql"
                           : "statements.sql";
    if (statement_at(&statement, 0, "insert update delete merge") && breeder_chance(breeder, 60))
        file = "changes.sql";
    const char *body = statement_slice(breeder->arena, &statement, 0, statement.tokens.count);
    return statements_splice(breeder->arena, statements, index, 1,
                             breeder_fill(breeder, breeder_recipe(breeder, file), body));
}

/* A table that a statement reads becomes a subquery, a join or a view. */
static TextList wrap_table(Breeder *breeder, TextList statements, int index) {
    Arena *arena = breeder->arena;
    Statement statement = statement_read(arena, statements.items[index]);
    int token = statement_find(
        &statement, random_below(breeder->random, statement.tokens.count + 1), "from join");
    token = (token >= 0 ? token : statement_find(&statement, 0, "from")) + 1;
    if (token == 0 || !statement_has_name_at(&statement, token) ||
        statement_at(&statement, token + 1, "( ."))
        return (TextList){0};
    const char *table = statement_slice(arena, &statement, token, token + 1);
    bool has_alias =
        statement_at(&statement, token + 1, "as") ||
        (statement_has_name_at(&statement, token + 1) &&
         !statement_at(&statement, token + 1, "join left right full inner cross natural"));
    breeder_focus(breeder, table);
    g_autofree char *source =
        g_strchomp(g_strdup(breeder_fill(breeder, breeder_recipe(breeder, "sources.sql"), table)));
    return statements_with(
        arena, statements, index,
        statement_splice(arena, &statement, token, token + 1,
                         arena_printf(arena, "%s%s%s", source, has_alias ? "" : " AS ",
                                      has_alias ? "" : table)));
}

static TextList add_property(Breeder *breeder, TextList statements, int index) {
    breeder_focus(breeder, NULL);
    return statements_splice(breeder->arena, statements, index, 0,
                             breeder_fill(breeder, breeder_recipe(breeder, "properties.sql"), ""));
}

static TextList add_action(Breeder *breeder, TextList statements, int index) {
    breeder_focus(breeder, NULL);
    return statements_splice(breeder->arena, statements,
                             breeder_chance(breeder, 75) ? statements.count : index, 0,
                             breeder_fill(breeder, breeder_recipe(breeder, "actions.sql"), ""));
}

static TextList add_mode(Breeder *breeder, TextList statements, int index) {
    return statements_splice(breeder->arena, statements, breeder_chance(breeder, 85) ? index : 0, 0,
                             breeder_fill(breeder, breeder_recipe(breeder, "modes.sql"), ""));
}

static TextList add_setting(Breeder *breeder, TextList statements, int index) {
    Inventory settings = breeder->scent->settings.count > 0 && breeder_chance(breeder, 85)
                             ? breeder->scent->settings
                             : breeder->stock->settings;
    if (settings.count == 0)
        return (TextList){0};
    const Item *setting = &PICK(breeder, settings);
    g_autoptr(GString) script = g_string_new(
        breeder_chance(breeder, 60) ? "SET {@} = (...);" : breeder_recipe(breeder, "settings.sql"));
    g_string_assign(script, breeder_fill(breeder, script->str, setting->name));
    g_string_replace(script, "(...)", breeder_setting_value(breeder, setting), 0);
    return statements_splice(breeder->arena, statements, index, 0, script->str);
}

static TextList call_function(Breeder *breeder, TextList statements, G_GNUC_UNUSED int index) {
    Inventory functions =
        breeder_chance(breeder, 90) ? breeder->scent->functions : breeder->stock->functions;
    Inventory own = {0};
    LIST_FOREACH (item, breeder->inventory)
        if (strcmp(item->kind, "function") == 0 && !strstr(item->type, "internal"))
            LIST_PUSH(breeder->arena, &own, *item);
    if (own.count > 0 && (functions.count == 0 || breeder_chance(breeder, 30)))
        functions = own;
    if (functions.count == 0)
        return (TextList){0};
    /* The list has the nearest first. */
    int most = random_between(breeder->random, 1, functions.count);
    const char *call = breeder_call(
        breeder, &functions.items[random_below(breeder->random,
                                               functions.items == own.items ? own.count : most)]);
    return statements_splice(breeder->arena, statements, statements.count, 0,
                             arena_printf(breeder->arena, "SELECT %s;", call));
}

static TextList cross_with_kin(Breeder *breeder, TextList statements, int index) {
    return breeder->kin.count > 0
               ? statements_replace(breeder->arena, statements,
                                    breeder_chance(breeder, 50) ? 0 : index, 0, breeder->kin)
               : (TextList){0};
}

static int rules_named(const Scent *scent) {
    return scent->rules.count;
}

static int constants_named(const Scent *scent) {
    return scent->texts.count;
}

static int settings_named(const Scent *scent) {
    return scent->settings.count;
}

static int functions_near(const Scent *scent) {
    return scent->functions.count;
}

static const struct {
    Mutation *apply;
    int weight;
    int weight_with_clues;
    int (*clues)(const Scent *scent);
} MUTATIONS[] = {
    {regrow_phrase, 16},
    {fill_gap, 10},
    {prune_phrase, 5},
    {repeat_item, 5},
    {add_statement, 6},
    {follow_rule, 2, 16, rules_named},
    {swap_constant, 8, 40, constants_named},
    {rename_oddly, 1, 12, constants_named},
    {call_function, 2, 14, functions_near},
    {add_setting, 1, 16, settings_named},
    {add_mode, 6},
    {add_property, 8},
    {add_action, 7},
    {wrap_statement, 9},
    {wrap_table, 4},
    {swap_type, 3},
    {swap_table_kind, 5},
    {attach_partition, 3},
    {move_constraint, 1},
    {swap_steps, 4},
    {repeat_on_other, 4},
    {cross_with_kin, 1},
};

static Mutation *pick_mutation(Breeder *breeder) {
    Mutation *picked = NULL;
    for (int i = 0, total = 0; i < (int)G_N_ELEMENTS(MUTATIONS); i++) {
        int weight = MUTATIONS[i].clues && MUTATIONS[i].clues(breeder->scent) > 0
                         ? MUTATIONS[i].weight_with_clues
                         : MUTATIONS[i].weight;
        if (random_below(breeder->random, total += weight) < weight)
            picked = MUTATIONS[i].apply;
    }
    return picked;
}

/* Most often the last statement: it is the point of the case, and the others need not run again. */
TextList breed(Breeder *breeder, TextList statements) {
    int wanted = 1;
    while (breeder_chance(breeder, 28))
        wanted++;
    for (int tries = 0; wanted > 0 && tries < 20; tries++) {
        int index = breeder_chance(breeder, 70) ? statements.count - 1
                                                : random_below(breeder->random, statements.count);
        breeder_focus(breeder, statements.items[index]);
        TextList mutant = pick_mutation(breeder)(breeder, statements, index);
        if (mutant.count > 0 && mutant.count <= MAX(MOST_STATEMENTS, statements.count)) {
            statements = mutant;
            wanted--;
        }
    }
    return statements;
}
