/* Makes variants of a case. Each mutation is one entry of the table in mutations.c. */
#pragma once

#include "base/random.h"
#include "mutate/scent.h"

enum { NO_RULE = -1 };

typedef struct {
    Arena *arena;
    Random *random;
    const Stock *stock;
    const Scent *scent;
    Inventory inventory; /* of the case */
    TextList kin;        /* another case that comes near; may be empty */

    /* What the text being written is about, so that its names agree with each other. */
    TextList tables;
    const char *column_type;
} Breeder;

/* One mutation, or now and then a few. The same list if none applied. */
TextList breed(Breeder *breeder, TextList statements);

static inline bool breeder_chance(Breeder *breeder, int percent) {
    return random_percent(breeder->random, percent);
}

#define PICK(breeder, list) ((list).items[random_below((breeder)->random, (list).count)])
#define PICK_FROM(breeder, array) ((array)[random_below((breeder)->random, G_N_ELEMENTS(array))])

/* names.c */

/* One of the choices, which are parted by bars. */
const char *breeder_choice(Breeder *breeder, const char *choices);

/* Starts on a new text, about the tables that this statement names. It may be NULL. */
void breeder_focus(Breeder *breeder, const char *statement);

/* One of the case's objects of a kind, or a likely name if it has none. */
const char *breeder_name(Breeder *breeder, const char *kind);

/* The kind of object that a name after this keyword stands for; NULL if it could be any. */
const char *kind_after(const char *keyword);

/* values.c: each is SQL, but for the texts. */
const char *breeder_number(Breeder *breeder);
const char *breeder_text(Breeder *breeder);
const char *breeder_bend_text(Breeder *breeder, const char *text);
const char *breeder_value(Breeder *breeder, const char *type); /* NULL for any type */
const char *breeder_call(Breeder *breeder, const Item *function);
const char *breeder_setting_value(Breeder *breeder, const Item *setting);

/* grow.c: text that the grammar derives from a symbol. With a rule, the text uses that. */
const char *breeder_grow(Breeder *breeder, int symbol, int wanted_rule);

/* The same phrase with the names of this case. */
const char *breeder_rebind(Breeder *breeder, const Parse *parse, const Phrase *phrase);

/*
 * recipes.c: fills in the blanks of SQL. {a|b} is a choice. {table}, {column} and the other kinds
 * are objects, {new} a new name, {value}, {number} and {text} constants, and {=symbol} anything of
 * the grammar. A blank that is repeated is filled the same, unless it is numbered apart, as in
 * {table2}.
 * {@} is `subject`.
 */
const char *breeder_fill(Breeder *breeder, const char *recipe, const char *subject);

/* One of those in a file of recipes/, where empty lines part them. */
const char *breeder_recipe(Breeder *breeder, const char *file);

/* Mutations. Each changes the statement at `index` or adds near it, and is empty if it cannot. */
typedef TextList Mutation(Breeder *breeder, TextList statements, int index);

/* phrases.c */
Mutation regrow_phrase, fill_gap, prune_phrase, follow_rule, repeat_item, add_statement;

/* reshape.c */
Mutation swap_table_kind, attach_partition, move_constraint, swap_steps, repeat_on_other;
