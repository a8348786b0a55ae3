/* The small changes that might repair a query. They are only proposals: most do not even run. */
#pragma once

#include "diagnose/dataset/run.h"
#include "diagnose/findings/tidy_edit.h"
#include "diagnose/reference/fault.h"
#include "diagnose/reference/parsed.h"
#include "diagnose/reference/verify.h"

typedef struct {
    Fault fault;
    Span span;          /* what is to blame */
    const char *clause; /* the one at fault, if the span does not lie in it; else NULL */
    EditList edits;
    const char *group; /* changes with the same one are also tried all at once; may be NULL */
    bool borrowed;     /* its text is the reference's */
    int told;          /* if not 0, the edits after so many only follow from those */
    bool guessed; /* a condition that only fits the data; the likelier ones are proposed first */
} QueryChange;

typedef LIST(QueryChange) QueryChangeList;

/* Past this, a query is too long for every part of it to be paired with every other. */
enum { MOST_CHANGES = 4000 };

typedef struct {
    Arena *arena;
    const ParsedQuery *parsed;
    const ParsedQuery *reference; /* to borrow from; may be NULL */
    const GoalTarget *rows; /* if it has only expected rows, to find conditions in; else NULL */
    QueryChangeList changes;
} Proposer;

/* Fills proposer->changes, in the parsed query's arena, with the plainest first. */
void propose_all(Proposer *proposer);

/* Only those that take out a condition, a DISTINCT, or what makes a join outer. */
void propose_removals(Proposer *proposer);

/* Only those to the FROM of the outermost SELECT, which both queries must be. */
void propose_tables(Proposer *proposer);

/* For the files that propose */

/* A change with no edits yet. The pointer is good until the next is proposed. */
QueryChange *propose_change(Proposer *proposer, Fault fault, Span blamed);

/* A change that replaces what it blames. */
QueryChange *propose_text(Proposer *proposer, Fault fault, Span span, const char *format, ...)
    G_GNUC_PRINTF(4, 5);

/* Adds, replaces or, with a NULL body, removes a clause. */
void change_clause(const Proposer *proposer, QueryChange *change, const Outline *outline,
                   Clause clause, const char *body);

void change_bracket(const Proposer *proposer, QueryChange *change, Span span);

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
bool syntax_connects(const AstExpr *expr); /* with AND or OR */

/* The mistake of writing the target's expression where the source has the other. */
Fault fault_of_value(const Pairing *pairing, const AstExpr *own, const AstExpr *theirs);

/* Adds or removes it. */
void propose_distinct(Proposer *proposer, const Block *block);
void propose_join_kind(Proposer *proposer, const AstFrom *join, JoinKind kind);
void propose_without_operands(Proposer *proposer, const AstExpr *connective);
void propose_without_clause(Proposer *proposer, Fault fault, const Outline *outline, Clause clause);

void propose_for_expr(Proposer *proposer, AstExpr *expr);
void propose_for_query(Proposer *proposer, const AstQuery *query);
void propose_for_block(Proposer *proposer, const Block *block);
void propose_for_joins(Proposer *proposer, const Block *block);
void propose_constants_of_data(Proposer *proposer, const AstExpr *comparison);
void propose_conditions_of_data(Proposer *proposer, const Block *block);
void propose_sort_keys(Proposer *proposer);
void propose_borrowed(Proposer *proposer, const Pairing *pairing);
void propose_borrowed_tables(Proposer *proposer, const Pairing *pairing);
void propose_borrowed_ending(Proposer *proposer);
