/* SQL text to tokens. Keywords are plain words here; the parser decides what they mean. */
#pragma once

#include "base/arena.h"
#include "base/error.h"
#include "sql/syntax/dialect.h"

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

/* For text that only an engine need understand: what is not modelled or looks odd is no error. */
TokenList lex_tolerantly(Arena *arena, const Dialect *dialect, const Source *source, Span span);

/* The same for a whole text of our own. */
TokenList lex_text(Arena *arena, const Dialect *dialect, const char *text);

/* For a script, which may be too long to hold all its tokens. The fields are the lexer's own. */
typedef struct {
    Arena *arena;
    const Dialect *dialect;
    const Source *source;
    Error *error;
    int at;
    int end;
    int tokens_kept;
    bool is_tolerant;     /* as in lex_tolerantly; the caller may set it */
    int command_end;      /* of the last line that is for a client and not for the server */
    bool in_code_comment; /* inside one of MySQL's comments that hold code */
    char delimiter[16];   /* what a DELIMITER line made the end of a statement */
} Lexer;

Lexer lexer_start(Arena *arena, const Dialect *dialect, const Source *source, Span span,
                  Error *error);

/*
 * Refills `tokens` with the next statement, its semicolon and TOKEN_END. False at the end, or on
 * failure. The texts of an INSERT or a REPLACE are in `scratch`, which each call clears.
 */
bool lexer_next_statement(Lexer *lexer, Arena *scratch, TokenList *tokens);

/* After COPY ... FROM stdin: passes its rows, and the line `\.` that ends them. */
void lexer_skip_copied_rows(Lexer *lexer);

/* Whether the token is this keyword, in any case, or this symbol. */
bool token_is(const Token *token, const char *text);

/* Whether it is one of these keywords, which spaces separate. */
bool token_is_keyword_in(const Token *token, const char *keywords);

/* Whether the rest of the line is a Markdown fence, such as ```sql. */
bool text_is_fence(const char *text);

/* Whether a word needs quotes to serve as a name. */
bool word_is_reserved(const char *word);
