/* The rules that the statements of a schema are made of. */
#pragma once

#include "sql/syntax/parser.h"

bool at_statement_end(const Parser *parser);

/* These stop before the semicolon, and before the comma or the closing bracket. */
Span skip_statement(Parser *parser);
void skip_element(Parser *parser);

/* Passes a bracketed group, whose text is parsed when it is needed. */
Span take_bracketed(Parser *parser);

Name parse_collation(Parser *parser);
void parse_key(Parser *parser, AstConstraint *key);
bool sees_table_constraint(const Parser *parser);

/* Each adds the constraints that it reads to the statement. */
void parse_table_constraint(Parser *parser, DdlStatement *statement);
AstColumn parse_column_definition(Parser *parser, DdlStatement *statement);
void parse_column_options(Parser *parser, DdlStatement *statement, AstColumn *column);

/* The constraint's text runs from `start` to here. */
void add_constraint(Parser *parser, DdlStatement *statement, AstConstraint constraint, int start);
