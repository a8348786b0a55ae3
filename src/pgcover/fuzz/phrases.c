/* Mutations that go by a statement's structure. */
#include "pgcover/fuzz/mutator.h"
#include "pgcover/trial/case.h"

#include <limits.h>

Parse mutator_parse(Mutator *mutator, const char *statement) {
    const Grammar *grammar = mutator->dict->grammar;
    return grammar ? grammar_parse(mutator->arena, grammar, statement) : (Parse){0};
}

const Phrase *mutator_phrase(Mutator *mutator, const Parse *parse, const char *symbols) {
    const Phrase *picked = NULL;
    int seen = 0;
    LIST_FOREACH (phrase, parse->phrases)
        if (phrase->start < phrase->end &&
            grammar_symbol_in(mutator->dict->grammar, phrase->symbol, symbols) &&
            random_below(mutator->random, ++seen) == 0)
            picked = phrase;
    return picked;
}

const char *phrase_text(Arena *arena, const Parse *parse, const Phrase *phrase) {
    return statement_slice(arena, &parse->statement, phrase->start, phrase->end);
}

TextList with_phrase(Mutator *mutator, TextList statements, int index, const Parse *parse,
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
    Parse parse = mutator_parse(mutator, statements.items[index]);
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
    Parse parse = mutator_parse(mutator, statements.items[index]);
    for (int tries = 0; tries < 8; tries++) {
        const Phrase *phrase = pick_phrase(mutator, &parse, false);
        if (!phrase || !parse.phrases.items)
            break;
        const Grammar *grammar = mutator->dict->grammar;
        LIST_FOREACH (rule, grammar->symbols.items[phrase->symbol].rules)
            if (grammar->rules.items[*rule].parts.count == 0)
                return with_phrase(mutator, statements, index, &parse, phrase, "");
        for (int outer = phrase->parent; outer >= 0; outer = parse.phrases.items[outer].parent)
            if (parse.phrases.items[outer].symbol == phrase->symbol)
                return with_phrase(mutator, statements, index, &parse, &parse.phrases.items[outer],
                                   phrase_text(mutator->arena, &parse, phrase));
    }
    return (TextList){0};
}

static TextList insert_grown(Mutator *mutator, TextList statements, int index, int rule) {
    mutator_focus(mutator, NULL);
    const char *text = mutator_grow(mutator, grammar_symbol(mutator->dict->grammar, "stmt"), rule);
    int place = mutator_chance(mutator, 65) ? statements.count : index;
    return statements_splice(mutator->arena, statements, place, 0, text);
}

/* One of the phrases that hold a symbol through the fewest rules; NULL if none can. */
static const Phrase *nearest_host(Mutator *mutator, const Parse *parse, const int *depths) {
    int least = INT_MAX;
    int seen = 0;
    const Phrase *host = NULL;
    LIST_FOREACH (phrase, parse->phrases) {
        if (phrase->start == 0 || depths[phrase->symbol] > least ||
            depths[phrase->symbol] == INT_MAX)
            continue;
        seen = depths[phrase->symbol] < least ? 1 : seen + 1;
        least = depths[phrase->symbol];
        host = random_below(mutator->random, seen) == 0 ? phrase : host;
    }
    return host;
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
    Parse parse = mutator_parse(mutator, statements.items[index]);
    const Phrase *host = nearest_host(mutator, &parse, depths);
    /* The set-up may have a better place, as a table has for a column's option. */
    for (int tries = 0; tries < 3; tries++) {
        int other = random_below(mutator->random, statements.count);
        Parse other_parse = mutator_parse(mutator, statements.items[other]);
        const Phrase *other_host = nearest_host(mutator, &other_parse, depths);
        if (other_host && (!host || depths[other_host->symbol] < depths[host->symbol])) {
            mutator_focus(mutator, statements.items[index = other]);
            parse = other_parse;
            host = other_host;
        }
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
    Parse parse = mutator_parse(mutator, statements.items[index]);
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
    const char *own = phrase_text(mutator->arena, &parse, item);
    g_autoptr(GString) text = g_string_new(own);
    if (mutator_chance(mutator, 50))
        g_string_append_printf(text, "%s %s", separator,
                               mutator_grow(mutator, item->symbol, NO_RULE));
    else
        for (int i = mutator_chance(mutator, 85) ? 1 : PICK_FROM(mutator, MANY);
             i > 0 && text->len < LONGEST_LIST; i--)
            g_string_append_printf(text, "%s %s", separator, own);
    return with_phrase(mutator, statements, index, &parse, item, text->str);
}

/* Two phrases of a kind change places, or the one takes the other's too. */
TextList swap_phrases(Mutator *mutator, TextList statements, int index) {
    Arena *arena = mutator->arena;
    Parse parse = mutator_parse(mutator, statements.items[index]);
    const Phrase *one = pick_phrase(mutator, &parse, false);
    const Phrase *other = NULL;
    int seen = 0;
    LIST_FOREACH (phrase, parse.phrases)
        if (one && phrase->symbol == one->symbol && phrase->start < phrase->end &&
            (phrase->end <= one->start || phrase->start >= one->end) &&
            random_below(mutator->random, ++seen) == 0)
            other = phrase;
    if (!other)
        return (TextList){0};
    if (mutator_chance(mutator, 40))
        return with_phrase(mutator, statements, index, &parse, other,
                           phrase_text(arena, &parse, one));
    const Phrase *left = one->start < other->start ? one : other;
    const Phrase *right = left == one ? other : one;
    return with_phrase(
        mutator, statements, index, &parse, &(Phrase){.start = left->start, .end = right->end},
        arena_printf(arena, "%s %s %s", phrase_text(arena, &parse, right),
                     statement_slice(arena, &parse.statement, left->end, right->start),
                     phrase_text(arena, &parse, left)));
}

/* Any statement of the grammar, or one of a case that also comes near, with this case's names. */
TextList add_statement(Mutator *mutator, TextList statements, int index) {
    if (!mutator->dict->grammar)
        return (TextList){0};
    if (mutator->partner.count == 0 || mutator_chance(mutator, 50))
        return insert_grown(mutator, statements, index, NO_RULE);
    bool last = mutator_chance(mutator, 50);
    Parse parse = mutator_parse(mutator, last ? mutator->partner.items[mutator->partner.count - 1]
                                              : PICK(mutator, mutator->partner));
    if (parse.phrases.count == 0)
        return (TextList){0};
    mutator_focus(mutator, NULL);
    const char *text =
        mutator_rebind(mutator, &parse, &parse.phrases.items[parse.phrases.count - 1]);
    return statements_splice(mutator->arena, statements, last ? statements.count : index, 0, text);
}
