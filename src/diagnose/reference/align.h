/*
 * The differences between a query and a model of it, part by part, as changes to the query's text.
 *
 * They do not overlap, and all of them together make the query say what the model does. Parts are
 * only compared as written, so some of the changes may not be needed.
 */
#pragma once

#include "diagnose/reference/change.h"

/* In these the model is proposer->reference. */

/* Within the query's own FROM. Proposes nothing unless both queries are built of SELECTs alike. */
void align_queries(Proposer *proposer);

/* Whole clauses, with FROM among them, for SELECTs whose tables cannot be paired. */
void align_clauses(Proposer *proposer);

/* How many tables one query reads and the other does not. */
int align_tables_apart(const ParsedQuery *own, const ParsedQuery *model);

/* For the files that align */

/* `outer` is the pairing of the SELECTs around them, or NULL. */
void align_query(Proposer *proposer, const Pairing *outer, const AstQuery *own,
                 const AstQuery *theirs);

void align_joins_and_where(Proposer *proposer, const Pairing *pairing);
void align_having(Proposer *proposer, const Pairing *pairing);

/* Two conditions that have no AND or OR at their top. */
void align_test(Proposer *proposer, const Pairing *pairing, const AstExpr *own,
                const AstExpr *theirs);

enum { LIKENESS_OF_SUBJECT = 30, LIKENESS_OF_SAME = 100 };

/* From 0, for tests that have nothing to do with each other, to LIKENESS_OF_SAME. */
int test_likeness(const Pairing *pairing, const AstExpr *own, const AstExpr *theirs);

/* Whether it is `column = constant`. */
bool test_names_a_value(const ParsedQuery *parsed, const AstExpr *test);
