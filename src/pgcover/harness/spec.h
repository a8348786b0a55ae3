/* An isolation spec as data. Names are kept as they are written, with any quotes. */
#pragma once

#include "base/arena.h"

typedef struct {
    const char *name;
    const char *sql;
    int session;
} SpecStep;

typedef struct {
    const char *name;
    const char *setup; /* these two may be NULL */
    const char *teardown;
} SpecSession;

typedef struct {
    TextList setups;
    const char *teardown; /* may be NULL */
    LIST(SpecSession) sessions;
    LIST(SpecStep) steps;
    TextList permutations; /* each its steps, parted by spaces; with none, all orders are run */
} Spec;

/* False if the text is not a spec. */
bool spec_parse(Arena *arena, const char *text, Spec *spec);

/* Steps that no permutation runs are left out, and so are sessions that are left with none. */
const char *spec_print(Arena *arena, const Spec *spec);

/* The steps of a permutation, each with its markers, as in `write(*)`. */
TextList permutation_steps(Arena *arena, const char *permutation);

/* The step that such an entry runs, however it is quoted; NULL if there is none. */
const SpecStep *spec_step(const Spec *spec, const char *entry);

/* The permutations that isolationtester ran, going by what it printed. */
TextList spec_permutations_run(Arena *arena, const Spec *spec, const char *output);

/* The names that the set-up creates and no session of a permutation mentions. */
TextList spec_idle_objects(Arena *arena, const Spec *spec);

/* A copy without the statements of the set-up and the teardown that mention these names. */
Spec spec_without_objects(Arena *arena, const Spec *spec, TextList names);
