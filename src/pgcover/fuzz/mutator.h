/* Makes variants of a case. Each mutation is one entry of the table in mutations.c. */
#pragma once

#include "base/random.h"
#include "pgcover/fuzz/guard_hints.h"

enum { NO_RULE = -1 };

typedef struct {
    Arena *arena;
    Random *random;
    const FuzzDictionary *dict;
    const GuardHints *hints;
    Inventory inventory; /* of the case */
    TextList partner;    /* another case that comes near; may be empty */

    /* What the text being written is about, so that its names agree with each other. */
    TextList tables;
    const char *column_type;
} Mutator;

/* One mutation, or now and then a few. The same list if none applied. */
TextList mutate(Mutator *mutator, TextList statements);

/* The percentages that mutations pass are guesses: mostly valid SQL, with nothing ruled out. */
static inline bool mutator_chance(Mutator *mutator, int percent) {
    return random_percent(mutator->random, percent);
}

#define PICK(mutator, list) ((list).items[random_below((mutator)->random, (list).count)])
#define PICK_FROM(mutator, array) ((array)[random_below((mutator)->random, G_N_ELEMENTS(array))])

/* names.c */

/* One of the choices, which are parted by bars. */
const char *mutator_choice(Mutator *mutator, const char *choices);

/* Starts on a new text, about the tables that this statement names. It may be NULL. */
void mutator_focus(Mutator *mutator, const char *statement);

/* One of the case's objects of a kind, or a likely name if it has none. */
const char *mutator_name(Mutator *mutator, const char *kind);

/* The kind of object that a name after this keyword stands for; NULL if it could be any. */
const char *kind_after(const char *keyword);

/* values.c: each is SQL, but for the texts. */
const char *mutator_number(Mutator *mutator);
const char *mutator_text(Mutator *mutator);
const char *mutator_bend_text(Mutator *mutator, const char *text);
const char *mutator_value(Mutator *mutator, const char *type); /* NULL for any type */
const char *mutator_call(Mutator *mutator, const CatalogItem *function);
const char *mutator_setting_value(Mutator *mutator, const CatalogItem *setting);

/* grow.c: text that the grammar derives from a symbol. With a rule, the text uses that. */
const char *mutator_grow(Mutator *mutator, int symbol, int wanted_rule);

/* The same phrase with the names of this case. */
const char *mutator_rebind(Mutator *mutator, const Parse *parse, const Phrase *phrase);

/*
 * recipes.c: fills in the blanks of SQL. {a|b} is a choice. {table}, {column} and the other kinds
 * are objects, {new} a new name, {value}, {number} and {text} constants, and {=symbol} anything of
 * the grammar. A blank that is repeated is filled the same, unless it is numbered apart, as in
 * {table2}.
 * {@} is `subject`.
 */
const char *mutator_fill(Mutator *mutator, const char *recipe, const char *subject);

/* One of those in a file of recipes/, where empty lines part them. */
const char *mutator_recipe(Mutator *mutator, const char *file);

/* Mutations. Each changes the statement at `index` or adds near it, and is empty if it cannot. */
typedef TextList Mutation(Mutator *mutator, TextList statements, int index);

/* phrases.c */
Mutation regrow_phrase, fill_gap, prune_phrase, follow_rule, repeat_item, add_statement;

/* reshape.c */
Mutation swap_table_kind, attach_partition, move_constraint, swap_steps, repeat_on_other;
