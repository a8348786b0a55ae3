/* The raw material of mutations, from the tree, its manual and the corpus. Threads may share it. */
#pragma once

#include "pgcover/corpus/corpus.h"
#include "pgcover/corpus/topic.h"
#include "pgcover/fuzz/grammar.h"
#include "pgcover/fuzz/inventory.h"

typedef struct {
    const char *name;
    const char *tags; /* the modules and SQL features that it is about, parted by commas */
    TextList statements;
} Template;

typedef LIST(Template) TemplateList;

typedef struct {
    Grammar *grammar;     /* NULL if the tree's cannot be read */
    TextList *donors;     /* for each rule, some statements that use it */
    IntList *users;       /* for each rule, a few of the corpus's that do, by their numbers */
    IntList unused_rules; /* those that no test uses */
    GHashTable *literals; /* from a type's name to a TextList of strings that tests give it */
    Inventory functions;  /* with those of the extensions that hold a goal */
    Inventory types;
    Inventory settings;
    GHashTable *setting_of; /* from the C name of a variable or a hook to its setting's name */
    TemplateList templates; /* our own */
    TemplateList examples;  /* the manual's */
    Vocabulary *vocabulary;
    Arena *arena;
} FuzzDictionary;

/* `corpus` may be NULL. */
FuzzDictionary *dictionary_new(Arena *parent, TrialRunner *runner, const Corpus *corpus);

/* Those that are built into the program. */
TemplateList templates_built_in(Arena *arena);
