/* What the files that derive classes share. */
#pragma once

#include "reason/classes/classes.h"

/* The rows of an outer query, for each of which a subquery runs. */
typedef struct Outer {
    const struct Outer *outer;
    Rel *rows;
} Outer;

typedef struct {
    Schema *schema;
    Arena *arena;
    const Outer *outer;
    bool in_branch; /* of a CASE, past its first condition, where only some rows arrive */
    ClassList classes;
    RelList sum_probes;
    GHashTable *seen; /* places in the text that have their classes, however often they are bound */
} Classifier;

/* classes.c */
Class *class_add(Classifier *classifier, Rel *probe, const char *format, ...) G_GNUC_PRINTF(3, 4);
void classify_rel(Classifier *classifier, Rel *rel);

/* A probe within a subquery, as one of the whole query. */
Rel *probe_in_context(const Classifier *classifier, Rel *probe);

/* The user's text for an expression, in backquotes; NULL if it has none. */
const char *classifier_quote(const Classifier *classifier, const Expr *expr);

/* A probe for whether the number of rows stands so to a number. */
Rel *probe_row_count(Classifier *classifier, Rel *rel, CompareOp op, int64_t count);

/* classes_expr.c: the expression is evaluated on `rows`; as a condition it may filter them. */
void classify_condition(Classifier *classifier, Rel *rows, Expr *condition);
void classify_value(Classifier *classifier, Rel *rows, Expr *expr);

/* classes_write.c. False unless the last statement is a write, which leaves no query to classify.
 */
bool classify_write(Classifier *classifier, const Query *query);

/* classes_sum.c: these note probes where large sums may be treated otherwise than small ones. */
void probe_sum_comparison(Classifier *classifier, Rel *rows, const Expr *comparison);
void probe_sum_operand(Classifier *classifier, Rel *rows, const Expr *call);
