/* The table of mutations, and those of them that need no grammar. */
#include "pgcover/fuzz/mutator.h"
#include "pgcover/psql/quote.h"
#include "pgcover/trial/case.h"

enum { MOST_STATEMENTS = 60 };

static int pick_token(Mutator *mutator, const PsqlStatement *statement, PsqlTokenKind kind,
                      PsqlTokenKind other) {
    int picked = -1;
    for (int i = 0, seen = 0; i < statement->tokens.count; i++)
        if ((statement->tokens.items[i].kind == kind || statement->tokens.items[i].kind == other) &&
            random_below(mutator->random, ++seen) == 0)
            picked = i;
    return picked;
}

static TextList swap_constant(Mutator *mutator, TextList statements, int index) {
    Arena *arena = mutator->arena;
    PsqlStatement statement = statement_read(arena, statements.items[index]);
    int token = pick_token(mutator, &statement, PSQL_NUMBER, PSQL_STRING);
    if (token < 0)
        return (TextList){0};
    const char *other = NULL;
    if (mutator_chance(mutator, 15))
        other = mutator_chance(mutator, 50) ? "NULL" : mutator_value(mutator, NULL);
    else if (statement.tokens.items[token].kind == PSQL_NUMBER)
        other = mutator_number(mutator);
    else
        other = psql_quote_literal(
            arena, mutator_chance(mutator, 25)
                       ? mutator_text(mutator)
                       : mutator_bend_text(mutator, statement_value(arena, &statement, token)));
    return statements_with(arena, statements, index,
                           statement_splice(arena, &statement, token, token + 1, other));
}

static TextList replace_word(Mutator *mutator, TextList statements, const char *word,
                             const char *other) {
    TextList result = {0};
    LIST_FOREACH (text, statements) {
        PsqlStatement statement = statement_read(mutator->arena, *text);
        const char *changed = *text;
        /* From the end, so that the earlier tokens stay where they are. */
        for (int i = statement.tokens.count - 1; i >= 0; i--) {
            if (!statement_at(&statement, i, word))
                continue;
            Span span = statement.tokens.items[i].span;
            changed = arena_printf(mutator->arena, "%.*s%s%s", span.start, changed, other,
                                   changed + span.end);
        }
        LIST_PUSH(mutator->arena, &result, changed);
    }
    return result;
}

static TextList rename_oddly(Mutator *mutator, TextList statements, int index) {
    PsqlStatement statement = statement_read(mutator->arena, statements.items[index]);
    int token = pick_token(mutator, &statement, PSQL_WORD, PSQL_QUOTED_NAME);
    const char *name = token > 1 && statement_has_name_at(&statement, token)
                           ? statement_slice(mutator->arena, &statement, token, token + 1)
                           : mutator_name(mutator, NULL);
    const char *odd =
        mutator_chance(mutator, 50) ? mutator_bend_text(mutator, name) : mutator_text(mutator);
    return *odd ? replace_word(mutator, statements, name, psql_quote_name(mutator->arena, odd))
                : (TextList){0};
}

static TextList swap_type(Mutator *mutator, TextList statements, int index) {
    static const char COMMON[] =
        "int int2 int4 int8 integer bigint smallint text varchar numeric float float4 float8 "
        "bool boolean date timestamp timestamptz interval json jsonb point serial";
    PsqlStatement statement = statement_read(mutator->arena, PICK(mutator, statements));
    if (mutator_chance(mutator, 50))
        statement = statement_read(mutator->arena, statements.items[index]);
    int token = statement_find(&statement,
                               random_below(mutator->random, statement.tokens.count + 1), COMMON);
    token = token >= 0 ? token : statement_find(&statement, 0, COMMON);
    if (token < 0)
        return (TextList){0};
    const char *old = statement_value(mutator->arena, &statement, token);
    if (mutator_chance(mutator, 75))
        return replace_word(mutator, statements, old, mutator_name(mutator, "type"));
    return statements_splice(mutator->arena, replace_word(mutator, statements, old, "wrapped"), 0,
                             0, mutator_fill(mutator, mutator_recipe(mutator, "types.sql"), old));
}

static TextList wrap_statement(Mutator *mutator, TextList statements, int index) {
    PsqlStatement statement = statement_read(mutator->arena, statements.items[index]);
    const char *file = statement_is_query(&statement) && mutator_chance(mutator, 75)
                           ? "queries.sql"
                           : "statements.sql";
    if (statement_at(&statement, 0, "insert update delete merge") && mutator_chance(mutator, 60))
        file = "changes.sql";
    const char *body = statement_slice(mutator->arena, &statement, 0, statement.tokens.count);
    return statements_splice(mutator->arena, statements, index, 1,
                             mutator_fill(mutator, mutator_recipe(mutator, file), body));
}

/* A table that a statement reads becomes a subquery, a join or a view. */
static TextList wrap_table(Mutator *mutator, TextList statements, int index) {
    Arena *arena = mutator->arena;
    PsqlStatement statement = statement_read(arena, statements.items[index]);
    int token = statement_find(
        &statement, random_below(mutator->random, statement.tokens.count + 1), "from join");
    token = (token >= 0 ? token : statement_find(&statement, 0, "from")) + 1;
    if (token == 0 || !statement_has_name_at(&statement, token) ||
        statement_at(&statement, token + 1, "( ."))
        return (TextList){0};
    const char *table = statement_slice(arena, &statement, token, token + 1);
    bool has_alias =
        statement_at(&statement, token + 1, "as") ||
        (statement_has_name_at(&statement, token + 1) &&
         !statement_at(&statement, token + 1, "join left right full inner cross natural"));
    mutator_focus(mutator, table);
    g_autofree char *source =
        g_strchomp(g_strdup(mutator_fill(mutator, mutator_recipe(mutator, "sources.sql"), table)));
    return statements_with(
        arena, statements, index,
        statement_splice(arena, &statement, token, token + 1,
                         arena_printf(arena, "%s%s%s", source, has_alias ? "" : " AS ",
                                      has_alias ? "" : table)));
}

static TextList add_property(Mutator *mutator, TextList statements, int index) {
    mutator_focus(mutator, NULL);
    return statements_splice(mutator->arena, statements, index, 0,
                             mutator_fill(mutator, mutator_recipe(mutator, "properties.sql"), ""));
}

static TextList add_action(Mutator *mutator, TextList statements, int index) {
    mutator_focus(mutator, NULL);
    return statements_splice(mutator->arena, statements,
                             mutator_chance(mutator, 75) ? statements.count : index, 0,
                             mutator_fill(mutator, mutator_recipe(mutator, "actions.sql"), ""));
}

static TextList add_mode(Mutator *mutator, TextList statements, int index) {
    return statements_splice(mutator->arena, statements, mutator_chance(mutator, 85) ? index : 0, 0,
                             mutator_fill(mutator, mutator_recipe(mutator, "modes.sql"), ""));
}

static TextList add_setting(Mutator *mutator, TextList statements, int index) {
    Inventory settings = mutator->hints->settings.count > 0 && mutator_chance(mutator, 85)
                             ? mutator->hints->settings
                             : mutator->dict->settings;
    if (settings.count == 0)
        return (TextList){0};
    const CatalogItem *setting = &PICK(mutator, settings);
    g_autoptr(GString) script = g_string_new(
        mutator_chance(mutator, 60) ? "SET {@} = (...);" : mutator_recipe(mutator, "settings.sql"));
    g_string_assign(script, mutator_fill(mutator, script->str, setting->name));
    g_string_replace(script, "(...)", mutator_setting_value(mutator, setting), 0);
    return statements_splice(mutator->arena, statements, index, 0, script->str);
}

static TextList call_function(Mutator *mutator, TextList statements, G_GNUC_UNUSED int index) {
    Inventory functions =
        mutator_chance(mutator, 90) ? mutator->hints->functions : mutator->dict->functions;
    Inventory own = {0};
    LIST_FOREACH (item, mutator->inventory)
        if (strcmp(item->kind, "function") == 0 && !strstr(item->type, "internal"))
            LIST_PUSH(mutator->arena, &own, *item);
    if (own.count > 0 && (functions.count == 0 || mutator_chance(mutator, 30)))
        functions = own;
    if (functions.count == 0)
        return (TextList){0};
    /* The list has the nearest first. */
    int most = random_between(mutator->random, 1, functions.count);
    const char *call = mutator_call(
        mutator, &functions.items[random_below(mutator->random,
                                               functions.items == own.items ? own.count : most)]);
    return statements_splice(mutator->arena, statements, statements.count, 0,
                             arena_printf(mutator->arena, "SELECT %s;", call));
}

static TextList crossover(Mutator *mutator, TextList statements, int index) {
    return mutator->partner.count > 0
               ? statements_replace(mutator->arena, statements,
                                    mutator_chance(mutator, 50) ? 0 : index, 0, mutator->partner)
               : (TextList){0};
}

/* The weights are guesses. A mutation weighs more if the goal has hints that it can use. */
static Mutation *pick_mutation(Mutator *mutator) {
    const GuardHints *hints = mutator->hints;
    const struct {
        Mutation *apply;
        int weight;
    } MUTATIONS[] = {
        {regrow_phrase, 16},
        {fill_gap, 10},
        {prune_phrase, 5},
        {repeat_item, 5},
        {add_statement, 6},
        {follow_rule, hints->rules.count > 0 ? 16 : 2},
        {swap_constant, hints->texts.count > 0 ? 40 : 8},
        {rename_oddly, hints->texts.count > 0 ? 12 : 1},
        {call_function, hints->functions.count > 0 ? 14 : 2},
        {add_setting, hints->settings.count > 0 ? 16 : 1},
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
        {crossover, 1},
    };
    Mutation *picked = NULL;
    for (int i = 0, total = 0; i < (int)G_N_ELEMENTS(MUTATIONS); i++)
        if (random_below(mutator->random, total += MUTATIONS[i].weight) < MUTATIONS[i].weight)
            picked = MUTATIONS[i].apply;
    return picked;
}

/* Most often the last statement: it is the point of the case, and the others need not run again. */
TextList mutate(Mutator *mutator, TextList statements) {
    int wanted = 1;
    while (mutator_chance(mutator, 28))
        wanted++;
    for (int tries = 0; wanted > 0 && tries < 20; tries++) {
        int index = mutator_chance(mutator, 70) ? statements.count - 1
                                                : random_below(mutator->random, statements.count);
        mutator_focus(mutator, statements.items[index]);
        TextList mutant = pick_mutation(mutator)(mutator, statements, index);
        if (mutant.count > 0 && mutant.count <= MAX(MOST_STATEMENTS, statements.count)) {
            statements = mutant;
            wanted--;
        }
    }
    return statements;
}
