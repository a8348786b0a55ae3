/* The small changes that might repair a query. They are only proposals: most do not even run. */
#pragma once

#include "diagnose/dataset/run.h"
#include "diagnose/findings/tidy_edit.h"
#include "diagnose/reference/fault.h"
#include "diagnose/reference/parsed.h"

typedef struct {
    Fault fault;
    Span span;          /* what is to blame */
    const char *clause; /* the one at fault, if the span does not lie in it; else NULL */
    EditList edits;
    const char *group; /* changes with the same one are also tried all at once; may be NULL */
    bool borrowed;     /* its text is the reference's */
} QueryChange;

typedef LIST(QueryChange) QueryChangeList;

/* Past this, a query is too long for every part of it to be paired with every other. */
enum { MOST_CHANGES = 4000 };

typedef struct {
    Arena *arena;
    const ParsedQuery *parsed;
    const ParsedQuery *reference; /* to borrow from; may be NULL */
    DataSet *data;                /* without a reference, constants come from its rows */
    QueryChangeList changes;
} Proposer;

/* Fills proposer->changes, in the parsed query's arena, with the plainest first. */
void propose_all(Proposer *proposer);

/* For the files that propose */

/* A change with no edits yet. The pointer is good until the next is proposed. */
QueryChange *propose_change(Proposer *proposer, Fault fault, Span blamed);

/* A change that replaces what it blames. */
QueryChange *propose_text(Proposer *proposer, Fault fault, Span span, const char *format, ...)
    G_GNUC_PRINTF(4, 5);

/* Adds, replaces or, with a NULL body, removes a clause. */
void change_clause(const Proposer *proposer, QueryChange *change, const Outline *outline,
                   Clause clause, const char *body);

/* Adds an operand to a condition. `loose` says that the operand has an OR at its top. */
void change_conjoin(const Proposer *proposer, QueryChange *change, const AstExpr *condition,
                    const char *operand, bool loose);

/* The same for the block's WHERE or HAVING, which may be absent. */
QueryChange *propose_condition(Proposer *proposer, const Block *block, Clause clause,
                               const char *operand, bool loose);

/* Takes one of the conditions that AND connects out of the block's WHERE. */
void change_drop_condition(const Proposer *proposer, QueryChange *change, const Block *block,
                           const AstExpr *condition);

/* The clause, or for an absent one the last before it. */
Span blame_clause(const Outline *outline, Clause clause);

/* The columns of a block's tables that are worth trying, as the block would write them. */
TextList proposer_columns(const Proposer *proposer, const Block *block);

bool syntax_compares(const AstExpr *expr);
bool syntax_tests(const AstExpr *expr);

void propose_for_expr(Proposer *proposer, AstExpr *expr);
void propose_for_query(Proposer *proposer, const AstQuery *query);
void propose_for_block(Proposer *proposer, const Block *block);
void propose_for_joins(Proposer *proposer, const Block *block);
void propose_borrowed(Proposer *proposer, const Pairing *pairing);
void propose_borrowed_tables(Proposer *proposer, const Pairing *pairing);
void propose_borrowed_ending(Proposer *proposer);
