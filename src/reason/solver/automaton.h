/*
 * Sets of texts, as deterministic automata. A symbol is an ASCII character, or SYMBOL_FOREIGN for
 * any other, so the constants that they are made from must be ASCII.
 *
 * NULL stands for all texts, and is what comes of a set that needs too many states. So a set may
 * be too large but is never too small, and that some have nothing in common is a proof.
 */
#pragma once

#include "reason/solver/pattern.h"

enum { SYMBOL_FOREIGN = 0, SYMBOL_COUNT = 128, MOST_STATES = 256 };

typedef struct {
    uint8_t next[SYMBOL_COUNT];
    bool accepts;
    bool is_live; /* some text leads from it to one that accepts */
} AutomatonState;

typedef struct {
    LIST(AutomatonState) states; /* it starts in the first */
    uint8_t alike[SYMBOL_COUNT]; /* the same for two symbols that no state tells apart */
} Automaton;

typedef LIST(const Automaton *) AutomatonList;

/* All that a state remembers of the text so far: a few small numbers, or a set of them. */
typedef struct {
    uint8_t bytes[MOST_STATES / 8];
} Memory;

static inline bool memory_has(const Memory *set, int number) {
    return set->bytes[number / 8] >> (number % 8) & 1;
}

static inline void memory_add(Memory *set, int number) {
    set->bytes[number / 8] |= 1 << (number % 8);
}

typedef struct {
    Memory start;
    Memory (*read)(const void *context, const Memory *before, int symbol);
    bool (*accepts)(const void *context, const Memory *memory);
    const void *context;
} Recipe;

/* automaton.c */

/* One state for each memory that the recipe can reach. */
const Automaton *automaton_build(Arena *arena, Recipe recipe);

/* Each takes the texts for which its test is `truth`. The collation must be available. */
const Automaton *automaton_matching(Arena *arena, Pattern pattern, Collation collation, bool truth);
const Automaton *automaton_as_long(Arena *arena, int length, bool truth);
const Automaton *automaton_after(Arena *arena, const char *bound, bool or_equal, bool truth);

int automaton_run(const Automaton *automaton, int state, const char *text);
bool automaton_takes(const Automaton *automaton, const char *text);

/* automaton_search.c */

typedef enum { TEXT_FOUND, TEXT_IMPOSSIBLE, TEXT_UNKNOWN } TextSearch;

/* Looks for one of the shortest texts that all take, in ASCII if there is one. */
TextSearch automata_search(Arena *arena, AutomatonList automata, const char **text);
TextSearch automata_search_ascii(Arena *arena, AutomatonList automata, const char **text);
