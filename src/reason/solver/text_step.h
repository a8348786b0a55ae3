/* Functions from one text to another, through which an automaton can be pulled back. */
#pragma once

#include "reason/solver/automaton.h"

typedef enum {
    STEP_KEEP, /* changes no ASCII character */
    STEP_LOWER,
    STEP_UPPER,
    STEP_WRAP,  /* between `before` and `after` */
    STEP_SLICE, /* `count` characters after the first `skipped`; all the rest if it is negative */
    STEP_TAIL,  /* the last `count` characters */
    STEP_TRIM,  /* without the spaces at one end or both */
} StepKind;

/* What a foreign character may turn into. Locales and collations differ too much to say more. */
typedef enum {
    FOREIGN_STAYS,
    FOREIGN_TO_ANY_CHARACTER,
    FOREIGN_TO_ANY_TEXT, /* but the empty one */
} ForeignFate;

typedef struct {
    StepKind kind;
    const char *name; /* steps of one name are one function */
    ForeignFate foreign;
    const char *before;
    const char *after;
    int skipped;
    int count;
    bool trims_start;
    bool trims_end;
} TextStep;

/* The texts that the step may turn into one of `results`. */
const Automaton *text_step_undo(Arena *arena, const TextStep *step, const Automaton *results);

/* LOWER or UPPER under the collation. False if that has rules of its own for ASCII. */
bool text_step_of_case(Arena *arena, const Dialect *dialect, StepKind kind, Collation collation,
                       TextStep *step);

/* The call as a function of the one argument for which `constants` has NULL. False if it is none.
 */
bool text_step_of_call(Arena *arena, const Dialect *dialect, const Expr *call,
                       const Value *const *constants, TextStep *step);
