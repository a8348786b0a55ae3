/* The tokens of PostgreSQL's SQL. Any bytes may be given: the text need not be UTF-8. */
#pragma once

#include "base/arena.h"
#include "base/error.h"

typedef enum {
    PSQL_END,
    PSQL_WORD, /* a keyword, or a name without quotes */
    PSQL_QUOTED_NAME,
    PSQL_STRING,
    PSQL_NUMBER,
    PSQL_OPERATOR,
    PSQL_PUNCTUATION, /* , ( ) [ ] . .. ; : :: := \; \: and any stray byte */
    PSQL_PARAMETER,   /* $1 */
    PSQL_VARIABLE,    /* :name :'name' :"name" :{?name} */
    PSQL_COMMAND,     /* a backslash command with its arguments */
    PSQL_COMMENT,
} PsqlTokenKind;

/* How a string or a quoted name is written. */
typedef enum {
    PSQL_PLAIN,    /* 'a', N'a' and "a" */
    PSQL_ESCAPED,  /* E'a' */
    PSQL_UNICODE,  /* U&'a' and U&"a"; the token takes in a UESCAPE clause */
    PSQL_BITS,     /* B'1' and X'f' */
    PSQL_DOLLARED, /* $tag$a$tag$ */
} PsqlQuoting;

typedef struct {
    PsqlTokenKind kind;
    PsqlQuoting quoting;
    Span span;
    bool unterminated; /* a quote or comment that the text ends in */
} PsqlToken;

typedef LIST(PsqlToken) PsqlTokenList;

/* Start with {text, length}. */
typedef struct {
    const char *text;
    int length;
    int offset;
    /* Read as the server does and not as psql: there are no variables and no commands, and a
     * string that goes on in the next line is one token. */
    bool as_server;
    bool backslashes_escape; /* standard_conforming_strings is off: plain strings are ESCAPED */
} PsqlLexer;

/* The next token, comments included; PSQL_END for ever after the last. */
PsqlToken psql_next(PsqlLexer *lexer);

/* The next token that is not a comment. */
PsqlToken psql_next_code(PsqlLexer *lexer);

/* The tokens of a text as psql reads it, without comments. */
PsqlTokenList psql_tokens(Arena *arena, const char *text);

/* Whether the token is this word, in any case, or this operator or punctuation. Quoted names and
 * strings never match. */
bool psql_token_is(const char *text, PsqlToken token, const char *spelling);

/* The same for any of several spellings, parted by spaces. */
bool psql_token_in(const char *text, PsqlToken token, const char *spellings);

/* What a token means: a word in lower case, a name or string without its quotes and escapes, the
 * name of a variable, the name of a command without its backslash, or else its text. */
char *psql_token_value(Arena *arena, const char *text, PsqlToken token);

/* Where a command's name is, without the backslash. Its arguments follow, up to the token's end. */
Span psql_command_name(const char *text, PsqlToken token);

/* Whether the token is one of these commands, which are parted by spaces and have no backslash. */
bool psql_command_in(const char *text, PsqlToken token, const char *names);
