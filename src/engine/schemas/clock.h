/*
 * A clock that stands still. MySQL has a setting for that. In the other dialects, SQL is rewritten
 * to read the time from elsewhere.
 */
#pragma once

#include "sql/syntax/edit.h"
#include "sql/syntax/lexer.h"

typedef enum { CLOCK_UNREAD, CLOCK_READ, CLOCK_UNSTOPPABLE } ClockUse;

/* What the SQL that starts at this token does with the clock. */
ClockUse clock_use_at(const Dialect *dialect, TokenList tokens, const Token *token);

/* Adds the edits by which the tokens take the time from `now`, an expression for an instant. */
void clock_replace(Arena *arena, const Dialect *dialect, TokenList tokens, const char *now,
                   EditList *edits);

/* Such an expression for use in a query, of a clock as Settings has it. */
const char *clock_literal(Arena *arena, const Dialect *dialect, const char *clock);
