/* Mutations that go by a statement's structure. */
#include "pgcover/fuzz/mutator.h"
#include "pgcover/trial/case.h"

#include <limits.h>

static Parse parse_at(Mutator *mutator, TextList statements, int index) {
    const Grammar *grammar = mutator->dict->grammar;
    return grammar ? grammar_parse(mutator->arena, grammar, statements.items[index]) : (Parse){0};
}

static TextList with_phrase(Mutator *mutator, TextList statements, int index, const Parse *parse,
                            const Phrase *phrase, const char *text) {
    return statements_with(
        mutator->arena, statements, index,
        statement_splice(mutator->arena, &parse->statement, phrase->start, phrase->end, text));
}

static const Phrase *pick_phrase(Mutator *mutator, const Parse *parse, bool empty) {
    const Phrase *picked = NULL;
    int seen = 0;
    LIST_FOREACH (phrase, parse->phrases)
        if ((phrase->start == phrase->end) == empty && phrase->start > 0 &&
            mutator->dict->grammar->symbols.items[phrase->symbol].rules.count > 1 &&
            !grammar_symbol_in(
                mutator->dict->grammar, phrase->symbol,
                "ColId ColLabel unreserved_keyword type_function_name opt_indirection") &&
            random_below(mutator->random, ++seen) == 0)
            picked = phrase;
    return picked;
}

static TextList regrow(Mutator *mutator, TextList statements, int index, bool empty) {
    Parse parse = parse_at(mutator, statements, index);
    const Phrase *phrase = pick_phrase(mutator, &parse, empty);
    return phrase ? with_phrase(mutator, statements, index, &parse, phrase,
                                mutator_grow(mutator, phrase->symbol, NO_RULE))
                  : (TextList){0};
}

TextList regrow_phrase(Mutator *mutator, TextList statements, int index) {
    return regrow(mutator, statements, index, false);
}

TextList fill_gap(Mutator *mutator, TextList statements, int index) {
    return regrow(mutator, statements, index, true);
}

/* Leaves out an optional part, or puts a part in the place of the like that holds it. */
TextList prune_phrase(Mutator *mutator, TextList statements, int index) {
    Parse parse = parse_at(mutator, statements, index);
    for (int tries = 0; tries < 8; tries++) {
        const Phrase *phrase = pick_phrase(mutator, &parse, false);
        if (!phrase)
            break;
        const Grammar *grammar = mutator->dict->grammar;
        LIST_FOREACH (rule, grammar->symbols.items[phrase->symbol].rules)
            if (grammar->rules.items[*rule].parts.count == 0)
                return with_phrase(mutator, statements, index, &parse, phrase, "");
        for (int outer = phrase->parent; outer >= 0; outer = parse.phrases.items[outer].parent)
            if (parse.phrases.items[outer].symbol == phrase->symbol)
                return with_phrase(
                    mutator, statements, index, &parse, &parse.phrases.items[outer],
                    statement_slice(mutator->arena, &parse.statement, phrase->start, phrase->end));
    }
    return (TextList){0};
}

static TextList insert_grown(Mutator *mutator, TextList statements, int index, int rule) {
    mutator_focus(mutator, NULL);
    const char *text = mutator_grow(mutator, grammar_symbol(mutator->dict->grammar, "stmt"), rule);
    int place = mutator_chance(mutator, 65) ? statements.count : index;
    return statements_splice(mutator->arena, statements, place, 0, text);
}

/* Brings in a rule that the goal suggests, or one that no test uses. */
TextList follow_rule(Mutator *mutator, TextList statements, int index) {
    const Grammar *grammar = mutator->dict->grammar;
    IntList rules = mutator->hints->rules.count > 0 && mutator_chance(mutator, 92)
                        ? mutator->hints->rules
                        : mutator->dict->unused_rules;
    if (rules.count == 0)
        return (TextList){0};
    int rule = PICK(mutator, rules);
    const int *depths = grammar_depths(mutator->arena, grammar, grammar->rules.items[rule].symbol);
    Parse parse = parse_at(mutator, statements, index);
    int least = INT_MAX;
    int seen = 0;
    const Phrase *host = NULL;
    LIST_FOREACH (phrase, parse.phrases) {
        if (phrase->start == 0 || depths[phrase->symbol] > least ||
            depths[phrase->symbol] == INT_MAX)
            continue;
        seen = depths[phrase->symbol] < least ? 1 : seen + 1;
        least = depths[phrase->symbol];
        host = random_below(mutator->random, seen) == 0 ? phrase : host;
    }
    if (!host || mutator_chance(mutator, 20))
        return insert_grown(mutator, statements, index, rule);
    return with_phrase(mutator, statements, index, &parse, host,
                       mutator_grow(mutator, host->symbol, rule));
}

/* A list gains an item: the same again, another, or more than a limit allows. */
TextList repeat_item(Mutator *mutator, TextList statements, int index) {
    enum { LONGEST_LIST = 12000 }; /* bytes */
    static const int MANY[] = {9, 33, 101,
                               1700}; /* 32 keys, 100 arguments and 1664 columns are limits */
    Parse parse = parse_at(mutator, statements, index);
    const Phrase *item = NULL;
    const char *separator = "";
    int seen = 0;
    LIST_FOREACH (phrase, parse.phrases) {
        if (phrase->parent < 0 || phrase->start == 0 || phrase->start == phrase->end)
            continue;
        const Grammar *grammar = mutator->dict->grammar;
        int list = parse.phrases.items[phrase->parent].symbol;
        LIST_FOREACH (rule, grammar->symbols.items[list].rules) {
            IntList parts = grammar->rules.items[*rule].parts;
            if (parts.count < 2 || parts.count > 3 || parts.items[0] != list ||
                list == phrase->symbol || parts.items[parts.count - 1] != phrase->symbol ||
                random_below(mutator->random, ++seen) != 0)
                continue;
            item = phrase;
            separator = parts.count == 3 ? grammar->symbols.items[parts.items[1]].spelling : "";
        }
    }
    if (!item || !separator)
        return (TextList){0};
    const char *own = statement_slice(mutator->arena, &parse.statement, item->start, item->end);
    g_autoptr(GString) text = g_string_new(own);
    if (mutator_chance(mutator, 60))
        g_string_append_printf(text, "%s %s", separator,
                               mutator_grow(mutator, item->symbol, NO_RULE));
    else
        for (int i = mutator_chance(mutator, 85) ? 1 : PICK_FROM(mutator, MANY);
             i > 0 && text->len < LONGEST_LIST; i--)
            g_string_append_printf(text, "%s %s", separator, own);
    return with_phrase(mutator, statements, index, &parse, item, text->str);
}

/* Any statement of the grammar, or one of a case that also comes near, with this case's names. */
TextList add_statement(Mutator *mutator, TextList statements, int index) {
    if (!mutator->dict->grammar)
        return (TextList){0};
    if (mutator->partner.count == 0 || mutator_chance(mutator, 50))
        return insert_grown(mutator, statements, index, NO_RULE);
    bool last = mutator_chance(mutator, 50);
    Parse parse = parse_at(mutator, mutator->partner,
                           last ? mutator->partner.count - 1
                                : random_below(mutator->random, mutator->partner.count));
    if (parse.phrases.count == 0)
        return (TextList){0};
    mutator_focus(mutator, NULL);
    const char *text =
        mutator_rebind(mutator, &parse, &parse.phrases.items[parse.phrases.count - 1]);
    return statements_splice(mutator->arena, statements, last ? statements.count : index, 0, text);
}
