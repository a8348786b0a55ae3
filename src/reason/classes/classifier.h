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
    Rel *distinct;  /* the nearest DISTINCT above, if it is in no subquery; or NULL */
    ClassList classes;
    RelList sum_probes;
    GHashTable *seen; /* places in the text that have their classes, however often they are bound */
} Classifier;

/* classes.c */
Class *class_add(Classifier *classifier, Rel *probe, const char *format, ...) G_GNUC_PRINTF(3, 4);
void classify_rel(Classifier *classifier, Rel *rel);

/* Narrows a class of one row to databases where no DISTINCT can hide that row behind another. */
void class_keep_visible(Classifier *classifier, Class *class);

/* A probe within a subquery, as one of the whole query. */
Rel *probe_in_context(const Classifier *classifier, Rel *probe);

/* The user's text for an expression, in backquotes; NULL if it has none. */
const char *classifier_quote(const Classifier *classifier, const Expr *expr);

/* What the query calls these rows. */
const char *classifier_name(const Classifier *classifier, const Rel *rel);

/* A probe for whether the number of rows stands so to a number. */
Rel *probe_row_count(Classifier *classifier, Rel *rel, CompareOp op, int64_t count);

/* classes_expr.c: the expression is evaluated on `rows`; as a condition it may filter them. */
void classify_condition(Classifier *classifier, Rel *rows, Expr *condition);
void classify_value(Classifier *classifier, Rel *rows, Expr *expr);

/*
 * classes_null.c and classes_pattern.c, for a call or a comparison. `deciding` holds where the
 * conditions around it leave the outcome to it; NULL if there are none.
 */
void classify_null_arguments(Classifier *classifier, Rel *rows, Expr *deciding, const Expr *expr);
void classify_pattern(Classifier *classifier, Rel *rows, Expr *deciding, const Expr *call);

/* classes_children.c: the tables of a FROM clause, and the scalar subqueries of a select list. */
void classify_joined_children(Classifier *classifier, Rel *whole, ExprList where);
void classify_queried_children(Classifier *classifier, Rel *rows, ExprList exprs);

/* classes_write.c. False unless the last statement is a write, which leaves no query. */
bool classify_write(Classifier *classifier, const Query *query);

/* classes_sum.c: these note probes where large sums may be treated otherwise than small ones. */
void probe_sum_comparison(Classifier *classifier, Rel *rows, const Expr *comparison);
void probe_sum_operand(Classifier *classifier, Rel *rows, const Expr *call);
