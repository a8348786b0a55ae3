/* SQL text to tokens. Keywords are plain words here; the parser decides what they mean. */
#pragma once

#include "base/arena.h"
#include "base/error.h"
#include "sql/dialect.h"

typedef enum {
    TOKEN_END,
    TOKEN_WORD,
    TOKEN_QUOTED_NAME,
    TOKEN_STRING,
    TOKEN_NUMBER,
    TOKEN_BLOB,
    TOKEN_PARAMETER,
    TOKEN_SYMBOL,
} TokenKind;

typedef struct {
    TokenKind kind;
    Span span;
    const char *text; /* without quotes or escapes; a blob's hex digits */
    char quote;       /* what opened a quoted name */
    int closer;       /* of an opening bracket: the index of its partner, or of the end */
} Token;

typedef LIST(Token) TokenList;

/* Splits a span of the source. The list ends with TOKEN_END, also after a failure. */
bool lex(Arena *arena, const Dialect *dialect, const Source *source, Span span, TokenList *tokens,
         Error *error);

/* Whether the token is this keyword, in any case, or this symbol. */
bool token_is(const Token *token, const char *text);

/* Whether a word needs quotes to serve as a name. */
bool word_is_reserved(const char *word);
