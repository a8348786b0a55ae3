/* The menders. Each offers what it can for a draft; search.c says which symptoms each is for. */
#pragma once

#include "repair/pattern.h"

/* These read the text itself, so they serve where there are no tokens. */
void mend_characters(Draft *draft);
void mend_wrapping(Draft *draft);
void mend_quotes(Draft *draft);

void mend_statements(Draft *draft);
void mend_keywords(Draft *draft);
void mend_awkward_names(Draft *draft);
void mend_gaps(Draft *draft);
void mend_hidden_from(Draft *draft);
void mend_brackets(Draft *draft);
void mend_clauses(Draft *draft);
void mend_lists(Draft *draft);
void mend_bare_text(Draft *draft);
void mend_idioms(Draft *draft);
void mend_row_limits(Draft *draft);
void mend_functions(Draft *draft);
void mend_dates(Draft *draft);
void mend_runtime(Draft *draft);

/* These need the syntax tree. */
void mend_columns(Draft *draft);
void mend_ambiguity(Draft *draft);
void mend_tables(Draft *draft);
void mend_using(Draft *draft);
void mend_aggregates(Draft *draft);
void mend_ungrouped(Draft *draft);
void mend_widths(Draft *draft);
void mend_positions(Draft *draft);

/* Offers each keyword that the word at a token could be a slip for. */
void offer_keywords(Draft *draft, int at);

/* Whether the dialect has a function, an aggregate or a window function of this name. */
bool is_function_name(const Draft *draft, const char *name);

/* The start of a mend for a call of another dialect's function. */
Mend foreign_function(const Draft *draft, const Match *match);

/* Offers to read each table that has this column, which none of the query's tables has. */
void offer_missing_table(Draft *draft, const AstExpr *column);
