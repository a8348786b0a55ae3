/* From plans to normal forms. What the files that do so share. */
#pragma once

#include "reason/normal/facts.h"
#include "sql/plan/bind.h"

/* A value of SQL. */
typedef struct {
    Form *value;
    Form *spelling;  /* see SPELT_AS_REAL */
    Form *fails;     /* of an aggregate, as its operator has it: when it does; NULL for never */
    bool has_hidden; /* MySQL may compute with more digits of it than it shows */
} Datum;

typedef LIST(Datum) DatumList;

/* The rows of an operator are those of all its branches, each a summand that is still open. */
typedef struct {
    FormList variables;
    FormList conditions;
    const Datum **records; /* one for each source; NULL is padding */
    DatumList values;      /* of the expressions that were last evaluated on it */
} Branch;

typedef LIST(Branch) BranchList;

/* What tells one row of an operator from the others. */
typedef struct {
    int branch;
    FormList variables;
} RowIdentity;

/* A query with groups, within the first statement. */
typedef struct {
    const Rel *project;
    BranchList rows;
    Form *bag;
    bool has_twin; /* in the second */
} GroupedBlock;

typedef struct {
    Algebra *algebra;
    Arena *arena;
    const Dialect *dialect;
    bool choices_agree;    /* as in NormalQuestion */
    bool has_given_up;     /* the forms then mean nothing */
    const Datum **current; /* for each operator: the record that its columns read */
    BranchList **shared;   /* for each operator that is read through REL_SHARED */
    RowIdentity row;       /* the one that is being evaluated */
    RelList recursions;    /* those whose step is being translated, the outermost first */
    int depth_in_rows;     /* how many subqueries and lateral joins are over what is translated */
    ExprList draws;        /* the statement's fresh values, as they are met */
    int choice_count;
    bool has_failing_aggregate;

    /* For cancel.c */
    bool simplifies;
    bool is_second;      /* the statement that is being translated */
    int depth_in_groups; /* how many of them are over the operator that is */
    LIST(GroupedBlock) blocks;
} Translator;

/* translate_rel.c */

Translator *translator_new(Algebra *algebra, bool choices_agree);

BranchList translate_rel(Translator *translator, const Rel *rel);

/* The same for one that may run anew for each row outside it. */
BranchList translate_for_each_row(Translator *translator, const Rel *rel);

/* The record of a row of the table. */
const Datum *translate_row(Translator *translator, const Table *table, Form *row);

/* Makes the row the one that columns read. NULL is a row of padding. */
void translator_load(Translator *translator, const Rel *rel, const Branch *branch);

/* With the `values` of these expressions. */
BranchList branches_evaluated(Translator *translator, const Rel *rel, BranchList branches,
                              ExprList exprs);

/* branch.c */

Branch branch_where(Translator *translator, Branch branch, Form *condition);

/* Leaves out one that plainly has no row. */
void branches_add(Translator *translator, BranchList *branches, Branch branch);

/* Its one record is this. */
Branch branch_with_record(Translator *translator, Branch branch, const Datum *record);

/* The records of `input` from the branch, if it has any, and then this one. */
Branch branch_extended(Translator *translator, const Rel *input, Branch branch,
                       const Datum *record);

/* With NULL for `rel`, it loses its records. */
Branch branch_substituted(Translator *translator, const Rel *rel, Branch branch,
                          Substitution substitution);

/* The same rows, in fresh variables. */
BranchList branches_renamed(Translator *translator, const Rel *rel, BranchList branches);

Form *branch_close(Translator *translator, const Branch *branch, FormList outputs);
Form *branches_exist(Translator *translator, BranchList branches);
Form *branches_count(Translator *translator, BranchList branches);

/* The relation of one part of each branch's value of that index. */
typedef enum { PART_VALUE, PART_SPELLING } DatumPart;
Form *branches_relation(Translator *translator, FormKind kind, BranchList branches, int index,
                        DatumPart part);

/* The bag of all the values of each, with their spellings. */
Form *branches_bag(Translator *translator, BranchList branches);

/* The spelling of the value of that index in all rows; NULL if they may have several. */
Form *branches_spelling(Translator *translator, BranchList branches, int index);
bool branches_have_hidden(BranchList branches, int index);

FormList datums_spelt_out(Translator *translator, DatumList datums);

/* cancel.c */

/* The rows of a projection, or those of the first statement that are proved the same. */
BranchList translator_cancel(Translator *translator, const Rel *project, BranchList rows);

/* choice.c. `others` are further variables for whose values the engine may choose otherwise. */

/* The value of that index in whichever of the rows it likes, or only its spelling. */
Datum branches_choice(Translator *translator, BranchList branches, int index, FormList others);
Form *branches_chosen_spelling(Translator *translator, BranchList branches, int index,
                               FormList others);

/* `value`, unless the condition holds. */
Form *translator_choice(Translator *translator, Form *is_open, Form *value, FormList others);

/* translate_join.c */

BranchList translate_join(Translator *translator, const Rel *join);

/* translate_expr.c */

Datum translate_value(Translator *translator, const Expr *expr);

/* Whether a condition is true, or whether it is false. NULL is true. */
Form *translate_truth(Translator *translator, const Expr *condition, bool wanted);

Datum datum_plain(Translator *translator, Form *value);
Datum datum_if(Translator *translator, Form *condition, Datum then, Datum otherwise);

/* On the way through a derived table that an engine may merge into its query, or must store. */
static const char STAGE_MERGED[] = "as merged", STAGE_STORED[] = "as stored";

/* Unless that condition holds, which may be NULL: then it is a value that fails. */
Datum datum_unless(Translator *translator, Datum datum, Form *fails);

/* As an engine holds it at that stage, with or without its hidden digits. */
Datum datum_doubtful(Translator *translator, Datum datum, const char *stage);

/* Without them. */
Datum datum_settled(Translator *translator, Datum datum);

/* translate_call.c */

Datum translate_call(Translator *translator, const Expr *call);

/* The spelling of all values of the type; NULL if they have several. */
Form *type_spelling(Translator *translator, const Type *type);

/* All that a function can tell of the type, as text. */
const char *type_signature(Translator *translator, const Type *type);

/* The result of a function of that type. `model` has the name and the traits. */
Datum datum_applied(Translator *translator, FormOperator model, const Type *type, FormList args);

/* Of two exact numbers, to the places of that type. */
Datum datum_quotient(Translator *translator, Datum dividend, Datum divisor, const Type *type);

/* translate_group.c */

/* Each value of `variables` for which `members` has a row is one group. */
typedef struct {
    FormList variables;
    BranchList members;
    DatumList keys; /* as they are shown */
} Grouping;

/* By the first `values` of each branch, which are those of `keys`. */
Grouping branches_grouped(Translator *translator, BranchList branches, ExprList keys);

BranchList translate_aggregate(Translator *translator, const Rel *rel);
BranchList translate_distinct(Translator *translator, const Rel *rel);
BranchList translate_set(Translator *translator, const Rel *rel);

/* translate_fold.c */

/* Over these rows of `input`. `type` is that of the result. */
Datum translate_fold(Translator *translator, const Rel *input, BranchList rows,
                     const Aggregate *aggregate, const Type *type);

/* Whether that aggregate fails; NULL if it cannot. */
Form *translate_fold_failure(Translator *translator, const Rel *input, BranchList rows,
                             const Aggregate *aggregate, Datum result);

/* translate_order.c */

ExprList sort_keys_exprs(Translator *translator, SortKeyList order);

/* Whether a row with the values `a` for the keys sorts before one with `b`, or ties with it. */
Form *datums_precede(Translator *translator, SortKeyList order, const Datum *a, const Datum *b);
Form *datums_tie(Translator *translator, SortKeyList order, const Datum *a, const Datum *b);

/* The order, as text for the name of a function. */
const char *order_signature(Translator *translator, SortKeyList order);

/* Those that sort before a row with these keys. Their first `values` are their keys. */
BranchList branches_before(Translator *translator, BranchList branches, SortKeyList order,
                           const Datum *keys);

/* Whether two of them tie, and differ in a later value, or if there is none are two rows. */
Form *branches_have_ties(Translator *translator, BranchList branches, SortKeyList order);

BranchList translate_order(Translator *translator, const Rel *rel);

/* translate_window.c */

BranchList translate_window(Translator *translator, const Rel *rel);
