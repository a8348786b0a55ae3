/* Mutations of the set-up: other kinds of table, more objects, and the same schema by other steps.
 */
#include "base/regex.h"
#include "pgcover/corpus/effect.h"
#include "pgcover/corpus/excerpt.h"
#include "pgcover/fuzz/mutator.h"
#include "pgcover/trial/case.h"

/* The index of a CREATE TABLE's name, or -1. */
static int table_name_in(const PsqlStatement *statement) {
    int table = 1 + statement_at(statement, 1, "temp temporary unlogged");
    return statement_at(statement, 0, "create") && statement_at(statement, table, "table") &&
                   statement_at(statement, table + 2, "( partition")
               ? table + 1
               : -1;
}

/* Some CREATE TABLE that holds one of the words. */
static int pick_creation(Mutator *mutator, TextList statements, const char *words,
                         PsqlStatement *creation) {
    int picked = -1;
    for (int i = 0, seen = 0; i < statements.count; i++) {
        PsqlStatement statement = statement_read(mutator->arena, statements.items[i]);
        if (table_name_in(&statement) >= 0 && statement_find(&statement, 0, words) >= 0 &&
            random_below(mutator->random, ++seen) == 0) {
            picked = i;
            *creation = statement;
        }
    }
    return picked;
}

TextList swap_table_kind(Mutator *mutator, TextList statements, G_GNUC_UNUSED int index) {
    Arena *arena = mutator->arena;
    PsqlStatement creation = {0};
    int at = pick_creation(mutator, statements, "(", &creation);
    int name = at >= 0 ? table_name_in(&creation) : -1;
    if (name < 0)
        return (TextList){0};
    if (!statement_at(&creation, name + 1, "(") || mutator_chance(mutator, 12))
        return statements_splice(
            arena, statements, at, 1,
            statement_splice(arena, &creation, 1, name,
                             mutator_choice(mutator, "TEMP TABLE|UNLOGGED TABLE|TABLE")));
    const char *table = statement_slice(arena, &creation, name, name + 1);
    mutator_focus(mutator, table);
    g_autoptr(GString) script =
        g_string_new(mutator_fill(mutator, mutator_recipe(mutator, "tables.sql"), table));
    g_string_replace(
        script, "(...)",
        statement_slice(arena, &creation, name + 1, statement_closer(&creation, name + 1) + 1), 0);
    return statements_splice(arena, statements, at, 1, script->str);
}

/* PARTITION OF becomes a table of its own, which is attached at once or after later steps. */
TextList attach_partition(Mutator *mutator, TextList statements, G_GNUC_UNUSED int index) {
    Arena *arena = mutator->arena;
    PsqlStatement creation = {0};
    int at = pick_creation(mutator, statements, "of", &creation);
    int name = at >= 0 ? table_name_in(&creation) : -1;
    int bound = name >= 0 ? statement_find_outer(&creation, name + 4, "for default") : -1;
    if (bound < 0)
        return (TextList){0};
    int key = statement_find_outer(&creation, bound, "partition");
    key = key >= 0 ? key : creation.tokens.count;
    const char *child = statement_slice(arena, &creation, name, name + 1);
    const char *parent = statement_slice(arena, &creation, name + 3, name + 4);
    const char *attach = arena_printf(arena, "ALTER TABLE %s ATTACH PARTITION %s %s;", parent,
                                      child, statement_slice(arena, &creation, bound, key));
    int place = mutator_chance(mutator, 40)
                    ? at + 1
                    : random_between(mutator->random, at + 1, statements.count);
    bool shifted =
        mutator_chance(mutator, 40); /* its columns then have other numbers than its parent's */
    return statements_splice(
        arena, statements_replace(arena, statements, place, 0, (TextList){&attach, 1}), at, 1,
        arena_printf(arena, "CREATE TABLE %s (%sLIKE %s INCLUDING %s) %s;%s", child,
                     shifted ? "gone int, " : "", parent,
                     mutator_choice(mutator, "ALL|CONSTRAINTS"),
                     statement_slice(arena, &creation, key, creation.tokens.count),
                     shifted ? arena_printf(arena, "ALTER TABLE %s DROP gone;", child) : ""));
}

/* A column or constraint of a CREATE TABLE is added afterwards instead. */
TextList move_constraint(Mutator *mutator, TextList statements, G_GNUC_UNUSED int index) {
    Arena *arena = mutator->arena;
    PsqlStatement creation = {0};
    int at = pick_creation(mutator, statements, ",", &creation);
    int name = at >= 0 ? table_name_in(&creation) : -1;
    IntList commas = {0};
    for (int i = name + 1; name >= 0 && (i = statement_find_outer(&creation, i + 1, ",")) >= 0;)
        LIST_PUSH(arena, &commas, i);
    if (commas.count == 0 || !statement_at(&creation, name + 1, "("))
        return (TextList){0};
    int start = PICK(mutator, commas);
    int end = statement_find_outer(&creation, start + 1, ", )");
    if (end < 0)
        return (TextList){0};
    const char *addition = arena_printf(arena, "ALTER TABLE %s ADD %s;",
                                        statement_slice(arena, &creation, name, name + 1),
                                        statement_slice(arena, &creation, start + 1, end));
    statements = statements_replace(arena, statements,
                                    random_between(mutator->random, at + 1, statements.count), 0,
                                    (TextList){&addition, 1});
    return statements_with(arena, statements, at,
                           statement_splice(arena, &creation, start, end, ""));
}

/* Moves a step, repeats it, or leaves it out. */
TextList swap_steps(Mutator *mutator, TextList statements, G_GNUC_UNUSED int index) {
    if (statements.count < 2)
        return (TextList){0};
    int from = random_below(mutator->random, statements.count);
    const char *step = statements.items[from];
    if (mutator_chance(mutator, 70))
        statements = statements_without(mutator->arena, statements, from, 1);
    if (mutator_chance(mutator, 75))
        statements = statements_replace(mutator->arena, statements,
                                        random_between(mutator->random, 1, statements.count), 0,
                                        (TextList){&step, 1});
    return statements;
}

/* The same step on another table, such as the parent or a child: as well, or instead. */
TextList repeat_on_other(Mutator *mutator, TextList statements, int index) {
    PsqlStatement statement = statement_read(mutator->arena, statements.items[index]);
    if (mutator->tables.count == 0)
        return (TextList){0};
    int token = statement_find(&statement, 0, PICK(mutator, mutator->tables));
    const char *other = statement_splice(mutator->arena, &statement, token, token + 1,
                                         mutator_name(mutator, "table"));
    bool instead = mutator_chance(mutator, 40);
    return statements_replace(mutator->arena, statements,
                              index + (!instead && mutator_chance(mutator, 40)), instead,
                              (TextList){&other, 1});
}

/* An object gets a twin, perhaps made a little otherwise, which a later step takes in or repeats
 * on. */
TextList add_twin(Mutator *mutator, TextList statements, G_GNUC_UNUSED int index) {
    Arena *arena = mutator->arena;
    int at = random_below(mutator->random, statements.count);
    PsqlStatement creation = statement_read(arena, statements.items[at]);
    Effect effect = effect_of(arena, &creation);
    if (effect.kind != EFFECT_CREATE || effect.made.count == 0 ||
        !regex_matches(effect.made.items[0], "^\\w+$"))
        return (TextList){0};
    const char *name = effect.made.items[0];
    const char *twin = mutator_fill(mutator, "{new}", "");
    const char *pattern = arena_printf(arena, "(?i)\\b%s\\b", name);
    int user = -1;
    for (int i = at + 1, seen = 0; i < statements.count; i++)
        if (regex_matches(statements.items[i], pattern) &&
            random_below(mutator->random, ++seen) == 0)
            user = i;
    if (user >= 0) {
        const char *both = regex_replace_all(
            arena, statements.items[user], pattern,
            arena_printf(arena, mutator_chance(mutator, 50) ? "%1$s, %2$s" : "%2$s, %1$s", name,
                         twin));
        const char *again = regex_replace_all(arena, statements.items[user], pattern, twin);
        statements =
            mutator_parse(mutator, both).phrases.count > 0 && mutator_chance(mutator, 70)
                ? statements_with(arena, statements, user, both)
                : statements_replace(arena, statements, user + 1, 0, (TextList){&again, 1});
    }
    TextList made =
        statements_of(arena, regex_replace_all(arena, statements.items[at], pattern, twin));
    Mutation *const VARY[] = {fill_gap, prune_phrase, regrow_phrase};
    TextList varied = made.count > 0 && mutator_chance(mutator, 60)
                          ? PICK_FROM(mutator, VARY)(mutator, made, 0)
                          : made;
    return statements_replace(arena, statements, at + 1, 0, varied.count > 0 ? varied : made);
}

/* A statement of the corpus that is on the topic: with its own objects, or on those of this case.
 */
TextList add_related(Mutator *mutator, TextList statements, int index) {
    enum { HEAVIEST = 60 }; /* a dozen statements, and no table that is loaded */
    Arena *arena = mutator->arena;
    IntList related = mutator->hints->related;
    if (related.count == 0)
        return (TextList){0};
    related.count = random_between(mutator->random, 1, related.count);
    int number = PICK(mutator, related);
    if (mutator_chance(mutator, mutator_has_tables(mutator) ? 25 : 80) &&
        hit_index_weight(mutator->profile->hits, number) <= HEAVIEST)
        return statements_replace(arena, statements, index, 0,
                                  excerpt_narrowly(arena, mutator->profile, number));
    Parse parse =
        mutator_parse(mutator, mutator->profile->corpus->statements.items[number].portable);
    if (parse.phrases.count == 0)
        return (TextList){0};
    mutator_focus(mutator, NULL);
    return statements_splice(
        arena, statements, mutator_chance(mutator, 50) ? statements.count : index, 0,
        mutator_rebind(mutator, &parse, &parse.phrases.items[parse.phrases.count - 1]));
}
