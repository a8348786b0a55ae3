/* The strategies. Each offers what it can for a draft; search.c says which symptoms each is for. */
#pragma once

#include "diagnose/invalid/pattern.h"

/* These read the text itself, so they serve where there are no tokens. */
void repair_characters(Draft *draft);
void repair_wrapping(Draft *draft);
void repair_quotes(Draft *draft);

void repair_statements(Draft *draft);
void repair_write(Draft *draft);
void repair_keywords(Draft *draft);
void repair_awkward_names(Draft *draft);
void repair_gaps(Draft *draft);
void repair_hidden_from(Draft *draft);
void repair_brackets(Draft *draft);
void repair_clauses(Draft *draft);
void repair_lists(Draft *draft);
void repair_bare_text(Draft *draft);
void repair_idioms(Draft *draft);
void repair_row_limits(Draft *draft);
void repair_functions(Draft *draft);
void repair_dates(Draft *draft);
void repair_runtime(Draft *draft);

/* These need the syntax tree. */
void repair_columns(Draft *draft);
void repair_ambiguity(Draft *draft);
void repair_tables(Draft *draft);
void repair_using(Draft *draft);
void repair_aggregates(Draft *draft);
void repair_ungrouped(Draft *draft);
void repair_widths(Draft *draft);
void repair_positions(Draft *draft);

/* Whether it is one of the words that queries are built with. */
bool is_keyword(const char *word);

/* Offers each keyword that the word at a token could be a slip for. */
void offer_keywords(Draft *draft, int at);

/* Whether the dialect has a function, an aggregate or a window function of this name. */
bool is_function_name(const Draft *draft, const char *name);

/* The start of a repair for a call of another dialect's function. */
Repair foreign_function(const Draft *draft, const Match *match);

/* Offers to read each table that has this column, which none of the query's tables has. */
void offer_missing_table(Draft *draft, const SelectScope *scope, const AstExpr *column);
