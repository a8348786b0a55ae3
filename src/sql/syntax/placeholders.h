/* The parameters of a statement, found without parsing it. */
#pragma once

#include "sql/syntax/lexer.h"

typedef struct {
    const Token *token;
    const char *name; /* as the parser gives it, with a bare ? numbered */
} Placeholder;

typedef LIST(Placeholder) PlaceholderList;

/* Whether a sign that follows it is an operator, and so no placeholder. */
bool token_ends_operand(const Token *token);

/* In the order of the text. PostgreSQL's operator ? and its slice [1:n] are none. */
PlaceholderList placeholders_find(Arena *arena, const Dialect *dialect, TokenList tokens);

/* With each bare ? numbered, so that a part can be cut out and the others keep their names. */
const char *placeholders_number(Arena *arena, const Dialect *dialect, const char *sql);
