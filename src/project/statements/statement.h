/* Statements as projects keep them: many to a file, under labels, with their tools' macros. */
#pragma once

#include "base/file_view.h"
#include "sql/syntax/dialect.h"

typedef enum {
    STYLE_PLAIN,
    STYLE_YESQL, /* also aiosql and goyesql */
    STYLE_SQLC,
    STYLE_SQLDELIGHT,
    STYLE_DBT,
} StatementStyle;

/* So many parameters stand for a list of any length. */
enum { LIST_LENGTH = 2 };

/* What the tool replaces before the engine sees the statement. */
typedef struct {
    Span span; /* of what it becomes, in the statement's `sql` */
    const char *written;
    const char *list; /* its name, if it is a list */
} Macro;

typedef LIST(Macro) MacroList;

typedef struct {
    const char *name; /* its label's; else its number in the file, or the file's own name */
    const Source *file;
    StatementStyle style;
    Span whole; /* in the file, with its label and the comments that belong to it */
    Span label; /* empty if it has none */
    Span body;
    int line;
    int place;      /* how many statements come before it, if it has no label */
    bool is_script; /* it goes on after a semicolon */
    bool is_taken;  /* it is no DDL, CALL or the like, which no job takes */

    const Source *sql; /* what the engine gets. Places in it lead back to the file. */
    MacroList macros;
    const struct DbtModel *model; /* with STYLE_DBT */
    const char *obstacle;         /* why its schema does not suffice for it; or NULL */
} NamedStatement;

typedef LIST(NamedStatement) NamedStatements;

/*
 * Appends the statements of a file. One that has no labels is a single statement, whatever is wrong
 * with it, unless it plainly holds several that are not a script of writes.
 */
void statements_split(Arena *arena, const Dialect *dialect, const Source *file,
                      NamedStatements *all);

/* What an application does to its SQL as it runs. */
typedef struct {
    const GRegex *pattern;
    const char *text;
} Replacement;

typedef LIST(Replacement) Replacements;

/* Fills `sql` and `macros`, as statements_split does with no replacements. */
void statement_expand(Arena *arena, const Dialect *dialect, Replacements replacements,
                      NamedStatement *statement);

/* A file of sqlc's without its labelled statements. The rest is a part of the schema. */
const Source *statements_cut_out(Arena *arena, const Dialect *dialect, const Source *file);

/*
 * Appends those of a file, of FILE:NAME, of a folder's .sql and .sq files, or of a pattern. What a
 * commit does not have yet is no error.
 */
bool statements_read(const FileView *view, const Dialect *dialect, const char *path,
                     NamedStatements *all, Error *error);

/* FILE:NAME, or the file alone if it is the statement. */
const char *statement_address(Arena *arena, const NamedStatement *statement);

/* Whether it changes rows, as far as its own words tell. */
bool statement_writes(const Dialect *dialect, const NamedStatement *statement);

/* Adds what a proof about the statement assumes of its lists. */
void statement_note_lists(Arena *arena, const NamedStatement *statement, TextList *assumptions);

/* Other SQL like the statement's, such as a fix, with the macros as they were written. */
const char *statement_respell(Arena *arena, const Dialect *dialect, const NamedStatement *statement,
                              const char *sql);
