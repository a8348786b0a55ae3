/* The rules that the statements of a schema are made of. */
#pragma once

#include "sql/syntax/parser.h"

/* A form of statement, by its opening words, which `parse` does not see. */
typedef struct {
    const char *openers;                                    /* as for parser_choose */
    void (*parse)(Parser *parser, DdlStatement *statement); /* NULL if `kind` says it all */
    DdlKind kind;
} DdlForm;

/* parse_ddl.c */

/* Reads the statement by the first of the forms that fits. False if none does. */
bool parse_form(Parser *parser, const DdlForm *forms, size_t count, DdlStatement *statement);

/* To the end of a statement that may hold semicolons between BEGIN and END. */
void skip_routine(Parser *parser);

/* Code that is run. Its text says how far it may reach. */
void parse_block(Parser *parser, DdlStatement *statement);
void parse_search_path(Parser *parser, DdlStatement *use, bool is_one_string);

/* parse_create.c, parse_alter.c and parse_drop.c: what follows the verb */
void parse_create(Parser *parser, DdlStatement *statement);
void parse_alter(Parser *parser, DdlStatement *statement);
void parse_drop(Parser *parser, DdlStatement *statement);

/* A table's or a database's collation, character set or engine. False if there is none here. */
bool parse_default(Parser *parser, DdlStatement *statement);

/* The rest of a statement about a database, of which only those matter. */
void parse_database_options(Parser *parser, DdlStatement *statement);

/* parse_partition.c */
AstPartitioning parse_partitioning(Parser *parser);
AstBound parse_partition_bound(Parser *parser);

/* parse_element.c */
bool at_statement_end(const Parser *parser);
bool at_element_end(const Parser *parser);

/* Whether one of the phrases comes in the rest of the statement, outside brackets. */
bool statement_has(const Parser *parser, const char *phrases);

/* These stop before the semicolon, and before the comma or the closing bracket. */
Span skip_statement(Parser *parser);
void skip_element(Parser *parser);

/* Passes a bracketed group, whose text is parsed when it is needed. */
Span take_bracketed(Parser *parser);

/* These read a qualified name: the statement's own, and one more of its `others`. */
void parse_subject(Parser *parser, DdlStatement *statement, const char *wanted);
void parse_other(Parser *parser, DdlStatement *statement);

/* COLLATE or CHARACTER SET. False if neither is here. */
bool parse_text_rule(Parser *parser, AstTextRules *rules);

/* The word after SQLite's ON CONFLICT or OR. */
Resolution parse_conflict_resolution(Parser *parser);

void parse_key(Parser *parser, AstConstraint *key);
bool sees_table_constraint(const Parser *parser);

/* Each adds the constraints that it reads to the statement. */
void parse_table_constraint(Parser *parser, DdlStatement *statement);
AstColumn parse_column_definition(Parser *parser, DdlStatement *statement);
void parse_column_type(Parser *parser, AstColumn *column);
void parse_column_options(Parser *parser, DdlStatement *statement, AstColumn *column);

/* The constraint's text runs from `start` to here. */
void add_constraint(Parser *parser, DdlStatement *statement, AstConstraint constraint, int start);
void add_change(Parser *parser, DdlStatement *statement, AstChange change);
