/* Mutations that go by a statement's structure. */
#include "lab/case.h"
#include "mutate/breeder.h"

#include <limits.h>

static Parse parse_at(Breeder *breeder, TextList statements, int index) {
    const Grammar *grammar = breeder->stock->grammar;
    return grammar ? grammar_parse(breeder->arena, grammar, statements.items[index]) : (Parse){0};
}

static TextList with_phrase(Breeder *breeder, TextList statements, int index, const Parse *parse,
                            const Phrase *phrase, const char *text) {
    return statements_with(
        breeder->arena, statements, index,
        statement_splice(breeder->arena, &parse->statement, phrase->start, phrase->end, text));
}

static const Phrase *pick_phrase(Breeder *breeder, const Parse *parse, bool empty) {
    const Phrase *picked = NULL;
    int seen = 0;
    LIST_FOREACH (phrase, parse->phrases)
        if ((phrase->start == phrase->end) == empty && phrase->start > 0 &&
            breeder->stock->grammar->symbols.items[phrase->symbol].rules.count > 1 &&
            !grammar_symbol_in(
                breeder->stock->grammar, phrase->symbol,
                "ColId ColLabel unreserved_keyword type_function_name opt_indirection") &&
            random_below(breeder->random, ++seen) == 0)
            picked = phrase;
    return picked;
}

static TextList regrow(Breeder *breeder, TextList statements, int index, bool empty) {
    Parse parse = parse_at(breeder, statements, index);
    const Phrase *phrase = pick_phrase(breeder, &parse, empty);
    return phrase ? with_phrase(breeder, statements, index, &parse, phrase,
                                breeder_grow(breeder, phrase->symbol, NO_RULE))
                  : (TextList){0};
}

TextList regrow_phrase(Breeder *breeder, TextList statements, int index) {
    return regrow(breeder, statements, index, false);
}

TextList fill_gap(Breeder *breeder, TextList statements, int index) {
    return regrow(breeder, statements, index, true);
}

/* Leaves out an optional part, or puts a part in the place of the like that holds it. */
TextList prune_phrase(Breeder *breeder, TextList statements, int index) {
    Parse parse = parse_at(breeder, statements, index);
    for (int tries = 0; tries < 8; tries++) {
        const Phrase *phrase = pick_phrase(breeder, &parse, false);
        if (!phrase)
            break;
        const Grammar *grammar = breeder->stock->grammar;
        LIST_FOREACH (rule, grammar->symbols.items[phrase->symbol].rules)
            if (grammar->rules.items[*rule].parts.count == 0)
                return with_phrase(breeder, statements, index, &parse, phrase, "");
        for (int outer = phrase->parent; outer >= 0; outer = parse.phrases.items[outer].parent)
            if (parse.phrases.items[outer].symbol == phrase->symbol)
                return with_phrase(
                    breeder, statements, index, &parse, &parse.phrases.items[outer],
                    statement_slice(breeder->arena, &parse.statement, phrase->start, phrase->end));
    }
    return (TextList){0};
}

static TextList insert_grown(Breeder *breeder, TextList statements, int index, int rule) {
    breeder_focus(breeder, NULL);
    const char *text = breeder_grow(breeder, grammar_symbol(breeder->stock->grammar, "stmt"), rule);
    int place = breeder_chance(breeder, 65) ? statements.count : index;
    return statements_splice(breeder->arena, statements, place, 0, text);
}

/* Brings in a rule that the goal suggests, or one that no test uses. */
TextList follow_rule(Breeder *breeder, TextList statements, int index) {
    const Grammar *grammar = breeder->stock->grammar;
    IntList rules = breeder->scent->rules.count > 0 && breeder_chance(breeder, 92)
                        ? breeder->scent->rules
                        : breeder->stock->unused_rules;
    if (rules.count == 0)
        return (TextList){0};
    int rule = PICK(breeder, rules);
    const int *depths = grammar_depths(breeder->arena, grammar, grammar->rules.items[rule].symbol);
    Parse parse = parse_at(breeder, statements, index);
    int least = INT_MAX;
    int seen = 0;
    const Phrase *host = NULL;
    LIST_FOREACH (phrase, parse.phrases) {
        if (phrase->start == 0 || depths[phrase->symbol] > least ||
            depths[phrase->symbol] == INT_MAX)
            continue;
        seen = depths[phrase->symbol] < least ? 1 : seen + 1;
        least = depths[phrase->symbol];
        host = random_below(breeder->random, seen) == 0 ? phrase : host;
    }
    if (!host || breeder_chance(breeder, 20))
        return insert_grown(breeder, statements, index, rule);
    return with_phrase(breeder, statements, index, &parse, host,
                       breeder_grow(breeder, host->symbol, rule));
}

/* A list gains an item: the same again, another, or more than a limit allows. */
TextList repeat_item(Breeder *breeder, TextList statements, int index) {
    static const int MANY[] = {9, 33, 101, 1700};
    Parse parse = parse_at(breeder, statements, index);
    const Phrase *item = NULL;
    const char *separator = "";
    int seen = 0;
    LIST_FOREACH (phrase, parse.phrases) {
        if (phrase->parent < 0 || phrase->start == 0 || phrase->start == phrase->end)
            continue;
        const Grammar *grammar = breeder->stock->grammar;
        int list = parse.phrases.items[phrase->parent].symbol;
        LIST_FOREACH (rule, grammar->symbols.items[list].rules) {
            IntList parts = grammar->rules.items[*rule].parts;
            if (parts.count < 2 || parts.count > 3 || parts.items[0] != list ||
                list == phrase->symbol || parts.items[parts.count - 1] != phrase->symbol ||
                random_below(breeder->random, ++seen) != 0)
                continue;
            item = phrase;
            separator = parts.count == 3 ? grammar->symbols.items[parts.items[1]].spelling : "";
        }
    }
    if (!item || !separator)
        return (TextList){0};
    const char *own = statement_slice(breeder->arena, &parse.statement, item->start, item->end);
    g_autoptr(GString) text = g_string_new(own);
    if (breeder_chance(breeder, 60))
        g_string_append_printf(text, "%s %s", separator,
                               breeder_grow(breeder, item->symbol, NO_RULE));
    else
        for (int i = breeder_chance(breeder, 85) ? 1 : PICK_FROM(breeder, MANY);
             i > 0 && text->len < 12000; i--)
            g_string_append_printf(text, "%s %s", separator, own);
    return with_phrase(breeder, statements, index, &parse, item, text->str);
}

/* Any statement of the grammar, or one of a case that also comes near, with this case's names. */
TextList add_statement(Breeder *breeder, TextList statements, int index) {
    if (!breeder->stock->grammar)
        return (TextList){0};
    if (breeder->kin.count == 0 || breeder_chance(breeder, 50))
        return insert_grown(breeder, statements, index, NO_RULE);
    bool last = breeder_chance(breeder, 50);
    Parse parse =
        parse_at(breeder, breeder->kin,
                 last ? breeder->kin.count - 1 : random_below(breeder->random, breeder->kin.count));
    if (parse.phrases.count == 0)
        return (TextList){0};
    breeder_focus(breeder, NULL);
    const char *text =
        breeder_rebind(breeder, &parse, &parse.phrases.items[parse.phrases.count - 1]);
    return statements_splice(breeder->arena, statements, last ? statements.count : index, 0, text);
}
