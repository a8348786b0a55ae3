/* A user's script, a statement at a time: what each does, and to which table. */
#pragma once

#include "sql/syntax/parser.h"

typedef enum {
    ACTION_OTHER,
    ACTION_CREATE,
    ACTION_ALTER,
    ACTION_DROP,
    /* These write rows. */
    ACTION_INSERT, /* REPLACE too */
    ACTION_COPY,   /* LOAD DATA too */
    ACTION_UPDATE,
    ACTION_DELETE,
    ACTION_TRUNCATE,
    ACTION_MERGE, /* or any other way, such as inside WITH */
} Action;

typedef enum {
    OBJECT_TABLE,
    OBJECT_VIEW,
    OBJECT_INDEX,
    OBJECT_TRIGGER,
    OBJECT_SEQUENCE,
    OBJECT_TYPE,
    OBJECT_ROUTINE,
    OBJECT_OTHER,
} ObjectKind;

/* It lasts until the next is read. */
typedef struct {
    Parser parser; /* just past the name */
    Span span;     /* with its semicolon, and the rows of a COPY */
    Action action;
    ObjectKind object;
    Name qualifier;
    Name name;       /* its text is empty if the statement has none */
    bool if_needed;  /* IF NOT EXISTS, or INSERT IGNORE */
    bool replaces;   /* OR REPLACE, or REPLACE INTO */
    bool in_routine; /* it stands in the body of one, so it is ACTION_OTHER */
    Span prefix;     /* a WITH clause before a write */
    bool has_rows;   /* COPY FROM STDIN, */
    Span rows;       /* and the lines that follow it, without the closing one */
} ScriptStatement;

typedef struct {
    Arena *arena;
    Lexer lexer;
    Parser parser; /* its arena is cleared for each statement */
    int end;
    int depth; /* of BEGIN and END inside a routine */
} ScriptReader;

/* The reader lives in `arena`. */
ScriptReader *script_open(Arena *arena, const Dialect *dialect, const Source *script, Span span,
                          Error *error);

/* False at the end, or on failure. */
bool script_next(ScriptReader *reader, ScriptStatement *statement);

static inline bool statement_writes(const ScriptStatement *statement) {
    return statement->action >= ACTION_INSERT;
}

/* A name in lower case, qualified unless its schema is the default one. */
const char *statement_key(Arena *arena, Name qualifier, Name name);

/* As parse_qualified_name, but where there is no name its text is empty, and that is no error. */
Name statement_take_name(Parser *parser, Name *qualifier);

bool statement_at_end(const Parser *parser);

/* Moves to the first of the phrases that stands outside brackets; false at the statement's end. */
bool statement_seek(Parser *parser, const char *phrases);

/* Whether one of the phrases stands anywhere in the rest of the statement. */
bool statement_mentions(const Parser *parser, const char *phrases);

/* The dialect of the program that wrote the script, if that says so; else NULL. */
const Dialect *script_dumped_by(const Source *script);
