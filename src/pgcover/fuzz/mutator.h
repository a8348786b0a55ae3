/* Makes variants of a case. Each mutation is one entry of the table in mutations.c. */
#pragma once

#include "base/random.h"
#include "pgcover/corpus/profile.h"
#include "pgcover/fuzz/guard_hints.h"

enum { NO_RULE = -1 };

typedef struct {
    Arena *arena;
    Random *random;
    const FuzzDictionary *dict;
    const GuardHints *hints;
    Inventory inventory; /* of the case */
    TextList partner; /* another case that comes near, or that reaches another goal; may be empty */
    const CorpusProfile *profile; /* may be NULL if the hints have no related statement */

    int point; /* see FuzzSeed */

    /* What the text being written is about, so that its names agree with each other. */
    TextList tables;
    TextList columns; /* as the statement says them, which may be of no table */
    const char *column_type;
} Mutator;

/* One mutation, or now and then a few. The same list if none applied. */
TextList mutate(Mutator *mutator, TextList statements);

/* The words that make a topic favour some mutations. */
const char *mutations_about(Arena *arena);

/* The same case, made to show more of what it did: a plan, a definition or a table's rows. */
TextList mutator_observe(Mutator *mutator, TextList statements);

/* repair.c: the case with the cause of this statement's error mended; empty if it knows no way. */
TextList mutator_repair(Mutator *mutator, TextList statements, int index, const char *error);

/* The percentages that mutations pass are guesses: mostly valid SQL, with nothing ruled out. */
static inline bool mutator_chance(Mutator *mutator, int percent) {
    return random_percent(mutator->random, percent);
}

#define PICK(mutator, list) ((list).items[random_below((mutator)->random, (list).count)])
#define PICK_FROM(mutator, array) ((array)[random_below((mutator)->random, G_N_ELEMENTS(array))])

/* names.c */

/* One of the choices, which are parted by bars. */
const char *mutator_choice(Mutator *mutator, const char *choices);

/* One of the texts, more likely one that is on the topic. */
const char *mutator_favourite(Mutator *mutator, TextList texts);

/* Starts on a new text, about the tables that this statement names. It may be NULL. */
void mutator_focus(Mutator *mutator, const char *statement);

/* One of the case's objects of a kind, or a likely name if it has none. */
const char *mutator_name(Mutator *mutator, const char *kind);

bool mutator_has_tables(const Mutator *mutator);

/* A column that the text may use, or a constant if there is none. */
const char *mutator_operand(Mutator *mutator);

/* The kind of object that a name after this keyword stands for; NULL if it could be any. */
const char *kind_after(const char *keyword);

/* values.c: each is SQL, but for the texts. */
const char *mutator_number(Mutator *mutator);
const char *mutator_text(Mutator *mutator);
const char *mutator_bend_text(Mutator *mutator, const char *text);
const char *mutator_value(Mutator *mutator, const char *type); /* NULL for any type */
const char *mutator_call(Mutator *mutator, const CatalogItem *function);

/* The case and a SELECT of such a call, with the function's extension if it lacks that. */
TextList mutator_add_call(Mutator *mutator, TextList statements, const CatalogItem *function);

const char *mutator_setting_value(Mutator *mutator, const CatalogItem *setting);

/* grow.c: text that the grammar derives from a symbol. With a rule, the text uses that. */
const char *mutator_grow(Mutator *mutator, int symbol, int wanted_rule);

/* The same phrase with the names of this case. */
const char *mutator_rebind(Mutator *mutator, const Parse *parse, const Phrase *phrase);

/*
 * recipes.c: fills in the blanks of SQL. {a|b} is a choice. {table}, {column} and the other kinds
 * are objects, {new} a new name, {operand} a column or a constant, {value}, {number} and {text}
 * constants, and {=symbol} anything of the grammar. A blank that is repeated is filled the same,
 * unless it is numbered apart, as in {table2}.
 * {@} is `subject`.
 */
const char *mutator_fill(Mutator *mutator, const char *recipe, const char *subject);

/* One of those in a file of recipes/, where empty lines part them. Each may start with a comment on
 * what it is about. */
const char *mutator_recipe(Mutator *mutator, const char *file);

/* Mutations. Each changes the statement at `index` or adds near it, and is empty if it cannot. */
typedef TextList Mutation(Mutator *mutator, TextList statements, int index);

/* phrases.c */
Mutation regrow_phrase, fill_gap, prune_phrase, follow_rule, repeat_item, swap_phrases,
    add_statement;

/* It has no phrases if there is no grammar. */
Parse mutator_parse(Mutator *mutator, const char *statement);

/* Some phrase of one of these symbols, which are parted by spaces; NULL if there is none. */
const Phrase *mutator_phrase(Mutator *mutator, const Parse *parse, const char *symbols);

const char *phrase_text(Arena *arena, const Parse *parse, const Phrase *phrase);
TextList with_phrase(Mutator *mutator, TextList statements, int index, const Parse *parse,
                     const Phrase *phrase, const char *text);

/* expressions.c */
Mutation wrap_expression, wrap_type, make_parameter, qualify_name, swap_label, edit_body;

/* reshape.c */
Mutation swap_table_kind, attach_partition, move_constraint, swap_steps, repeat_on_other, add_twin,
    add_related;
