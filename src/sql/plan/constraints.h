/* What the files that bind a table's constraints share. */
#pragma once

#include "sql/plan/binder.h"

/* constraints.c */

/* An expression in the binder's source, over the table's row. */
Expr *bind_rule(Binder *binder, const AstExpr *syntax);
Expr *bind_span(Binder *binder, Span span);
Expr *bind_key_part(Binder *binder, const Table *table, const AstKeyPart *part);

/* -1, with an error, if there is none. */
int find_column(Binder *binder, const Table *table, Name name);

/* Marks the columns that it reads. */
Expr *constrain(Expr *expr);

bool reads_unmodelled_column(Expr *expr);

/* rules.c */
void add_rule(Schema *schema, Table *table, RowRule rule);

/* For people: the text at `span` might reject or change rows, and why that is not known. */
const char *describe_doubt(Schema *schema, const Table *table, Span span, const char *why);

/* stand_in.c. Each adds a rule in place of the text at `span`, which is not modelled, and why. */

/* Rows must meet `sure`. With NULL, there is no such row. */
void add_stand_in(Binder *binder, Table *table, Expr *sure, Span span, const char *why);

/* `condition` is NULL if it could not be parsed. */
void stand_in_for_check(Binder *binder, Table *table, const AstConstraint *syntax,
                        const AstExpr *condition, const char *why);
void stand_in_for_key(Binder *binder, Table *table, const AstConstraint *syntax, const char *why);
void stand_in_for_reference(Binder *binder, Table *table, const ForeignKey *key, Span span,
                            const char *why);

/* Call once it is known which columns matter. */
void settle_stand_ins(Schema *schema, Table *table);

/* indexes.c */
void bind_index_expressions(Binder *binder, Table *table, const AstConstraint *index);

/* partitions.c */
void bind_partitions(Binder *binder, Table *table);
