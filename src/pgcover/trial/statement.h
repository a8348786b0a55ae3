/* One unit of a psql script as tokens, and questions about it that need no parser. */
#pragma once

#include "pgcover/psql/lexer.h"

typedef struct {
    const char *text;
    PsqlTokenList tokens; /* up to the last semicolon, which is left out with any COPY data */
} PsqlStatement;

PsqlStatement statement_read(Arena *arena, const char *text);

/* Whether there is a token at `index` with one of the spellings, which are parted by spaces. */
bool statement_at(const PsqlStatement *statement, int index, const char *spellings);

/* The first such token from `start` on, at any depth; or -1. */
int statement_find(const PsqlStatement *statement, int start, const char *spellings);

/* The same, but not inside brackets that open at or after `start`, nor past the ones around it. */
int statement_find_outer(const PsqlStatement *statement, int start, const char *spellings);

/* The token that closes the bracket at `index`; the last token if there is none. */
int statement_closer(const PsqlStatement *statement, int index);

/* Whether the token is a quoted name, or a word that is not reserved. */
bool statement_has_name_at(const PsqlStatement *statement, int index);

/* See psql_token_value. "" if there is no such token. */
const char *statement_value(Arena *arena, const PsqlStatement *statement, int index);

/* The text of the tokens from `start` up to `end`. */
const char *statement_slice(Arena *arena, const PsqlStatement *statement, int start, int end);

/* The whole text, with those tokens replaced. If `start` is `end`, this inserts. */
const char *statement_splice(Arena *arena, const PsqlStatement *statement, int start, int end,
                             const char *replacement);

/* SELECT, VALUES, TABLE or WITH, perhaps in brackets. */
bool statement_is_query(const PsqlStatement *statement);

/* BEGIN, COMMIT, SAVEPOINT and their like. */
bool statement_controls_transaction(const PsqlStatement *statement);

/* The statements of a script, each whole. */
TextList statements_of(Arena *arena, const char *script);
