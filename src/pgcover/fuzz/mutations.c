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
    else if (statement_at(&statement, token + 1, "::") &&
             statement_has_name_at(&statement, token + 2) && mutator_chance(mutator, 40))
        other = mutator_value(mutator, statement_value(arena, &statement, token + 2));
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
    return replace_word(mutator, statements, old, mutator_name(mutator, "type"));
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
    const char *source = mutator_fill(mutator, mutator_recipe(mutator, "sources.sql"), table);
    return statements_with(
        arena, statements, index,
        statement_splice(arena, &statement, token, token + 1,
                         arena_printf(arena, "%s%s%s", source, has_alias ? "" : " AS ",
                                      has_alias ? "" : table)));
}

/* That place, or a later one if a table is made after it. */
static int after_tables(Mutator *mutator, TextList statements, int index) {
    for (int i = statements.count - 1; i >= index; i--) {
        PsqlStatement statement = statement_read(mutator->arena, statements.items[i]);
        if (statement_at(&statement, 0, "create") &&
            statement_find(&statement, 0, "table view") > 0 && mutator_chance(mutator, 85))
            return i + 1;
    }
    return index;
}

static TextList add_property(Mutator *mutator, TextList statements, int index) {
    if (!mutator_has_tables(mutator))
        return (TextList){0};
    mutator_focus(mutator, NULL);
    return statements_splice(mutator->arena, statements, after_tables(mutator, statements, index),
                             0,
                             mutator_fill(mutator, mutator_recipe(mutator, "properties.sql"), ""));
}

static TextList add_action(Mutator *mutator, TextList statements, int index) {
    if (mutator->inventory.count == 0)
        return (TextList){0};
    mutator_focus(mutator, NULL);
    return statements_splice(mutator->arena, statements,
                             mutator_chance(mutator, 65) ? statements.count
                                                         : after_tables(mutator, statements, index),
                             0, mutator_fill(mutator, mutator_recipe(mutator, "actions.sql"), ""));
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
    return mutator_add_call(mutator, statements,
                            &functions.items[random_below(
                                mutator->random, functions.items == own.items ? own.count : most)]);
}

/* The other case goes before this one's steps, or gives its set-up to this one's point. */
static TextList crossover(Mutator *mutator, TextList statements, int index) {
    Arena *arena = mutator->arena;
    TextList partner = mutator->partner;
    if (partner.count == 0 || mutator_chance(mutator, 50))
        return partner.count > 0
                   ? statements_replace(arena, statements, mutator_chance(mutator, 50) ? 0 : index,
                                        0, partner)
                   : (TextList){0};
    return statements_replace(arena, partner, partner.count, 0,
                              (TextList){statements.items + index, statements.count - index});
}

/* Which of a goal's hints make a mutation weigh more. */
typedef enum { BY_NONE, BY_RULES, BY_TEXTS, BY_FUNCTIONS, BY_SETTINGS, BY_LABELS } Hinted;

/* The weights are guesses. A topic that has a mutation's words raises its weight too. */
static const struct {
    Mutation *apply;
    int weight;
    const char *about;
    Hinted by;
    int hinted_weight;
} MUTATIONS[] = {
    {regrow_phrase, 14},
    {fill_gap, 10},
    {prune_phrase, 5},
    {repeat_item, 5, "duplicate multiple twice several"},
    {swap_phrases, 3, "commute order reverse duplicate"},
    {add_statement, 5},
    {add_related, 8},
    {follow_rule, 2, NULL, BY_RULES, 16},
    {swap_label, 0, NULL, BY_LABELS, 10},
    {swap_constant, 12, "overflow negative range limit", BY_TEXTS, 40},
    {rename_oddly, 1, "quote identifier", BY_TEXTS, 10},
    {call_function, 3, NULL, BY_FUNCTIONS, 14},
    {add_setting, 1, NULL, BY_SETTINGS, 16},
    {wrap_expression, 10, "expression"},
    {make_parameter, 2, "param rescan lateral prepared generic"},
    {qualify_name, 3, "qualified schema whole"},
    {edit_body, 2, "inline"},
    {add_mode, 6},
    {add_property, 8},
    {add_action, 7},
    {wrap_statement, 9},
    {wrap_table, 4, "subquery"},
    {swap_type, 2},
    {wrap_type, 6, "domain composite"},
    {swap_table_kind, 5, "partition inherit view"},
    {attach_partition, 3, "attach detach"},
    {move_constraint, 1},
    {add_twin, 3, "multiple several"},
    {swap_steps, 4},
    {repeat_on_other, 4},
    {crossover, 3},
};

const char *mutations_about(Arena *arena) {
    TextList all = {0};
    for (size_t i = 0; i < G_N_ELEMENTS(MUTATIONS); i++)
        LIST_PUSH(arena, &all, MUTATIONS[i].about ?: "");
    return text_list_join(arena, all, " ");
}

static Mutation *pick_mutation(Mutator *mutator) {
    enum { FOR_THE_TOPIC = 80 }; /* the weight that all of a topic's leading words would add */
    const GuardHints *hints = mutator->hints;
    const int counts[] = {[BY_RULES] = hints->rules.count,
                          [BY_TEXTS] = hints->texts.count,
                          [BY_FUNCTIONS] = hints->near_functions,
                          [BY_SETTINGS] = hints->settings.count,
                          [BY_LABELS] = hints->labels.count};
    Mutation *picked = NULL;
    for (int i = 0, total = 0; i < (int)G_N_ELEMENTS(MUTATIONS); i++) {
        int weight = counts[MUTATIONS[i].by] > 0 ? MUTATIONS[i].hinted_weight : MUTATIONS[i].weight;
        weight += (int)(FOR_THE_TOPIC * topic_affinity(hints->topic, MUTATIONS[i].about ?: ""));
        if (weight > 0 && random_below(mutator->random, total += weight) < weight)
            picked = MUTATIONS[i].apply;
    }
    return picked;
}

/* Whether it has new statements, and the server could parse them. Now and then it need not. */
static bool is_worth_running(Mutator *mutator, TextList mutant, TextList parent) {
    for (int i = 0; i < mutant.count; i++) {
        const char *text = mutant.items[i];

        if (mutator->dict->grammar && !text_list_has(parent, text) &&
            mutator_parse(mutator, text).phrases.count == 0 && !mutator_chance(mutator, 3))
            return false;
    }
    return !statements_equal(mutant, parent) && mutant.count > 0 &&
           mutant.count <= MAX(MOST_STATEMENTS, parent.count);
}

/* Most often the last statement: it is the point of the case, and the others need not run again. */
TextList mutate(Mutator *mutator, TextList statements) {
    int wanted = 1;
    while (mutator_chance(mutator, 25))
        wanted++;
    for (int tries = 0; wanted > 0 && tries < 20; tries++) {
        int point = mutator_chance(mutator, 70) ? MIN(mutator->point, statements.count - 1) : 0;
        int index = mutator_chance(mutator, 65) ? statements.count - 1 - point
                                                : random_below(mutator->random, statements.count);
        mutator_focus(mutator, statements.items[index]);
        TextList mutant = pick_mutation(mutator)(mutator, statements, index);
        if (is_worth_running(mutator, mutant, statements)) {
            statements = mutant;
            wanted--;
        }
    }
    return statements;
}

TextList mutator_observe(Mutator *mutator, TextList statements) {
    Arena *arena = mutator->arena;
    int last = statements.count - 1;
    PsqlStatement point = statement_read(arena, statements.items[last]);
    bool has_plan = statement_at(&point, 0, "insert update delete merge execute");
    mutator_focus(mutator, statements.items[last]);
    if (statement_is_query(&point) || (has_plan && mutator_chance(mutator, 50)))
        return statements_splice(
            arena, statements, last, 1,
            mutator_fill(mutator, mutator_recipe(mutator, "plans.sql"),
                         statement_slice(arena, &point, 0, point.tokens.count)));
    if (statement_at(&point, 0, "explain") || !mutator_has_tables(mutator))
        return statements;
    return statements_splice(
        arena, statements, statements.count, 0,
        mutator_fill(mutator, mutator_recipe(mutator, "observations.sql"), ""));
}
