/* The SQL grammar of the tree under test: its rules from gram.y, and bison's parser from gram.c. */
#pragma once

#include "pgcover/trial/statement.h"

typedef struct {
    const char *name;
    const char *spelling; /* of a keyword or an operator; else NULL */
    IntList rules;        /* none for a token */
    IntList users;        /* the rules that have it on their right */
    int height;           /* of the lowest tree that it can be the root of */
} GrammarSymbol;

typedef struct {
    int symbol;
    IntList parts;
    const char *action; /* its C code */
    int line;           /* in gram.y */
    int height;
} GrammarRule;

typedef struct Automaton Automaton;

/* Never changes once loaded, so threads may share it. */
typedef struct {
    LIST(GrammarSymbol) symbols; /* numbered as bison numbers them */
    LIST(GrammarRule) rules;
    GHashTable *by_name;
    GHashTable *by_spelling;
    Automaton *automaton;
    Arena *arena;
} Grammar;

#define GRAMMAR_FILE "src/backend/parser/gram.y"

/* From a built tree. NULL if its files are not as expected. */
Grammar *grammar_load(Arena *parent, const char *root);

/* -1 if there is none. */
int grammar_symbol(const Grammar *grammar, const char *name);

/* Whether the symbol has one of these names, which are parted by spaces. */
bool grammar_symbol_in(const Grammar *grammar, int symbol, const char *names);

/* For each symbol, through how many rules it comes to hold `symbol`; INT_MAX if it cannot. */
int *grammar_depths(Arena *arena, const Grammar *grammar, int symbol);

/* A part of a statement that one rule matched. It may be empty. */
typedef struct {
    int rule;
    int symbol;
    int start; /* tokens */
    int end;
    int parent; /* -1 for the root */
} Phrase;

typedef struct {
    PsqlStatement statement;
    LIST(Phrase) phrases; /* each after its parts; none if the statement does not parse */
    int *owners;          /* for each token, the phrase that holds it directly */
} Parse;

Parse grammar_parse(Arena *arena, const Grammar *grammar, const char *text);

/* For grammar_load: reads bison's tables and the symbols' names, and later matches up the rules. */
Automaton *automaton_read(Grammar *grammar, const char *generated);
bool automaton_match_rules(Automaton *automaton, const Grammar *grammar);
