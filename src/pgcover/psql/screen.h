/* Screening SQL from outside before it is run. docs/score.md has the rules.
 *
 * It reads what is written, and cannot know text that a query computes and then executes. It keeps
 * tests honest and portable; what keeps the machine safe is the cluster's confinement. */
#pragma once

#include "pgcover/psql/script.h"

typedef enum {
    PSQL_SCREEN_USUAL,
    PSQL_SCREEN_STRICT, /* also refuses SET ROLE, CREATE EXTENSION, DO, VACUUM and ANALYZE */
} PsqlScreenMode;

typedef struct {
    const char *reason; /* as in "COPY to or from a program"; NULL if nothing is refused */
    Span span;          /* in the script; the whole string, if the cause is in a body */
    int line;           /* from 1 */
} PsqlRefusal;

/* The first thing in a script that may not run. An unterminated quote, comment, bracket or \if is
 * refused too, as it would swallow what is run next; a missing last semicolon is not. */
PsqlRefusal psql_screen(Arena *arena, const char *script, PsqlScreenMode mode);

/* For screening unit by unit what will run in one connection: it remembers psql's variables and
 * the settings that change how text is read. */
typedef struct PsqlScreen PsqlScreen;

PsqlScreen *psql_screen_new(Arena *arena, PsqlScreenMode mode);

/* The place is in the script that the unit came from. */
PsqlRefusal psql_screen_unit(PsqlScreen *screen, const PsqlUnit *unit);

/* What a mode refuses, as a sentence for a person or a model. */
const char *psql_screen_rules(PsqlScreenMode mode);
