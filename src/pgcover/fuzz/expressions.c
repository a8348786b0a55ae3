/* Mutations that say a value, a type or a name in another way, which takes other code. */
#include "base/regex.h"
#include "pgcover/fuzz/mutator.h"
#include "pgcover/psql/quote.h"
#include "pgcover/trial/case.h"

TextList wrap_expression(Mutator *mutator, TextList statements, int index) {
    Parse parse = mutator_parse(mutator, statements.items[index]);
    const Phrase *phrase = mutator_phrase(mutator, &parse, "c_expr");
    if (!phrase)
        return (TextList){0};
    const char *text = mutator_fill(mutator, mutator_recipe(mutator, "expressions.sql"),
                                    phrase_text(mutator->arena, &parse, phrase));
    return with_phrase(mutator, statements, index, &parse, phrase, text);
}

/* One use of a type, anywhere in the case, becomes another, or a domain over it or the like. */
TextList wrap_type(Mutator *mutator, TextList statements, int index) {
    Arena *arena = mutator->arena;
    for (int tries = 0; tries < 4;
         tries++, index = random_below(mutator->random, statements.count)) {
        Parse parse = mutator_parse(mutator, statements.items[index]);
        const Phrase *phrase = mutator_phrase(mutator, &parse, "Typename");
        if (!phrase)
            continue;
        if (mutator_chance(mutator, 50))
            return with_phrase(mutator, statements, index, &parse, phrase,
                               mutator_name(mutator, "type"));
        const char *creation = mutator_fill(mutator, mutator_recipe(mutator, "types.sql"),
                                            phrase_text(arena, &parse, phrase));
        const char *name = mutator_fill(mutator, "{new}", "");
        return statements_splice(arena,
                                 with_phrase(mutator, statements, index, &parse, phrase, name),
                                 index, 0, regex_replace_all(arena, creation, "\\bwrapped", name));
    }
    return (TextList){0};
}

/* A value comes from outside the statement, which then runs again for each. */
TextList make_parameter(Mutator *mutator, TextList statements, int index) {
    Arena *arena = mutator->arena;
    Parse parse = mutator_parse(mutator, statements.items[index]);
    const Phrase *phrase = mutator_phrase(mutator, &parse, "AexprConst columnref");
    if (!phrase || !statement_at(&parse.statement, 0, "select with update delete insert merge"))
        return (TextList){0};
    const char *recipe = mutator_recipe(mutator, "parameters.sql");
    const char *parameter = strstr(recipe, "AS outside(p)") ? "outside.p" : "$1";
    const char *own = phrase_text(arena, &parse, phrase);
    PsqlStatement inner = statement_read(
        arena,
        statement_splice(arena, &parse.statement, phrase->start, phrase->end,
                         g_ascii_isdigit(*own) ? parameter
                                               : arena_printf(arena, "(%s + %s)", own, parameter)));
    return statements_splice(
        arena, statements, index, 1,
        mutator_fill(mutator, recipe, statement_slice(arena, &inner, 0, inner.tokens.count)));
}

/* A column gains its table and that one its schema, or it becomes the table's whole row. */
TextList qualify_name(Mutator *mutator, TextList statements, int index) {
    Arena *arena = mutator->arena;
    Parse parse = mutator_parse(mutator, statements.items[index]);
    const Phrase *phrase = mutator_phrase(mutator, &parse, "columnref target_el");
    if (!phrase || mutator->tables.count == 0 || phrase->end - phrase->start > 3)
        return (TextList){0};
    const char *table =
        phrase->end - phrase->start == 3
            ? statement_slice(arena, &parse.statement, phrase->start, phrase->start + 1)
            : PICK(mutator, mutator->tables);
    const char *column = statement_slice(arena, &parse.statement, phrase->end - 1, phrase->end);
    const char *const forms[] = {
        arena_printf(arena, "%s.%s", table, column),
        arena_printf(arena, "%s.%s.%s", mutator_choice(mutator, "public|public|pg_temp"), table,
                     column),
        arena_printf(arena, "(%s).%s", table, column),
        arena_printf(arena, "%s.%s", table, mutator_choice(mutator, "*|ctid|tableoid")),
        table,
    };
    return with_phrase(mutator, statements, index, &parse, phrase, PICK_FROM(mutator, forms));
}

/* What leads to one label of a switch is rewritten for the goal's, within strings too. */
TextList swap_label(Mutator *mutator, TextList statements, int index) {
    Arena *arena = mutator->arena;
    const GuardHints *hints = mutator->hints;
    const char *script = text_list_join(arena, statements, "\n");
    TextList present = {0};
    LIST_FOREACH (sibling, hints->siblings)
        if (**sibling && strcasestr(script, *sibling))
            LIST_PUSH(arena, &present, *sibling);
    if (present.count == 0 || hints->labels.count == 0)
        return (TextList){0};
    const char *pattern = arena_printf(arena, "(?i)\\b%s\\b", PICK(mutator, present));
    const char *label = PICK(mutator, hints->labels);
    TextList result = {0};
    for (int i = 0, first = mutator_chance(mutator, 50) ? 0 : index; i < statements.count; i++)
        LIST_PUSH(arena, &result,
                  i >= first ? regex_replace_all(arena, statements.items[i], pattern, label)
                             : statements.items[i]);
    return result;
}

/* SQL within a string, such as a function's body, is mutated as SQL. */
TextList edit_body(Mutator *mutator, TextList statements, int index) {
    Arena *arena = mutator->arena;
    PsqlStatement statement = statement_read(arena, statements.items[index]);
    for (int i = 0; i < statement.tokens.count; i++) {
        if (statement.tokens.items[i].kind != PSQL_STRING)
            continue;
        TextList body = statements_of(arena, statement_value(arena, &statement, i));
        if (body.count == 0 || mutator_parse(mutator, body.items[0]).phrases.count == 0)
            continue;
        const char *edited = text_list_join(arena, mutate(mutator, body), " ");
        return statements_with(
            arena, statements, index,
            statement_splice(arena, &statement, i, i + 1, psql_quote_literal(arena, edited)));
    }
    return (TextList){0};
}
