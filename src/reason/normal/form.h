/*
 * Normal forms of queries. README.md says what they mean.
 *
 * Forms are shared: two that are built alike are one pointer. A constructor may give any form that
 * has the same value on every valid database.
 */
#pragma once

#include "base/deadline.h"
#include "reason/normal/premises.h"
#include "sql/value/decimal.h"

typedef struct Form Form;
typedef LIST(Form *) FormList;

typedef enum {
    /* Conditions, which are true or false and never NULL */
    FORM_FALSE,
    FORM_TRUE,
    FORM_IS_NULL,
    FORM_SAME,    /* equal, or both NULL */
    FORM_LESS,    /* false if either is NULL */
    FORM_COMPARE, /* the CompareOp `number` holds of operands that may fail; nothing follows */
    FORM_UP_TO,   /* args[0] is one of the integers from 1 to args[1] */
    FORM_EXISTS,  /* its term has a row */
    FORM_NOT,     /* of one of the above */
    FORM_AND,
    FORM_OR,

    /* Values. A number is its value alone: 1 is 1.0, and a second form tells how it is spelt. */
    FORM_CONSTANT,
    FORM_VARIABLE, /* NULL, or a row of its `table`, or with none a value of its sort */
    FORM_BOUND,    /* the variable `number` of the term that lies `detail` terms further out */
    FORM_COLUMN,   /* the column `number` of a row of `table`; NULL of NULL */
    FORM_LOOKUP,   /* the row that has these values for its `key`, or NULL */
    FORM_TUPLE,    /* tells rows apart: it differs wherever `number` or an argument does */
    FORM_IF,
    FORM_SUM, /* exact, as a product is */
    FORM_PRODUCT,
    FORM_CHECKED, /* args[0] if the range of what it `applies` has it; else it fails */
    FORM_KEY,     /* compares by bytes as args[0] does under the collation `detail` */
    FORM_APPLY,   /* `applies` an operator of which only its traits are known */
    FORM_TOTAL,   /* the exact sum of its term's output, which is not NULL; 0 of no rows */
    FORM_PICK,    /* an output of the relation args[0], as the PickKind `number` says */

    /* Relations */
    FORM_TERM, /* see form_condition */
    FORM_BAG,  /* the rows of all its terms */
    FORM_SET,  /* the same, where repeats do not count */
} FormKind;

typedef enum {
    PICK_LEAST, /* under the collation `detail`; no output is NULL */
    PICK_GREATEST,
    PICK_SPELLING, /* of a group's key args[1], which the collation `detail` makes of all outputs */
    PICK_CHOICE,   /* as the engine likes; see form_choice. With no `detail`, all outputs agree */
    PICK_ONLY,     /* from a bag; it fails if that has several rows */
} PickKind;

/* What is known of a value unless it is NULL. */
typedef struct {
    bool is_whole;
    bool is_bounded; /* only if it is whole */
    Wide low;
    Wide high;
} ValueRange;

/* A function. It is one object for each name. */
typedef struct {
    const char *name;
    bool is_strict; /* NULL for any NULL argument */
    bool is_total;  /* NULL only for a NULL argument */
    bool can_fail;
    bool commutes;    /* it has two operands, each with its spelling */
    bool draws;       /* it gives a fresh value */
    bool may_be_real; /* although its type is an integer */
    ValueRange range;
    const Expr *call; /* if not NULL, computes it from each operand's value and spelling */
    bool gives_spelling;
} FormOperator;

/* A set of hashes, by which the likeliest partner for a form is tried first. */
typedef unsigned __int128 Features;

struct Form {
    FormKind kind;
    int number;
    int detail;
    const Table *table; /* of a column, and of any value that is a row */
    bool is_integer;    /* of a variable that takes no other values */
    const RowKey *key;
    const FormOperator *applies;
    Value value;
    FormList args;

    /* What follows from the above. */
    int id;
    unsigned hash;
    unsigned shape; /* a hash that is blind to which variable stands where */
    Features features;
    int height;
    int nesting;        /* of the terms in it */
    int reach;          /* how many terms around it bind its variables */
    FormList variables; /* those that are free, the oldest first */
    ValueRange range;
    bool can_fail;
    bool draws;

    /* Memos. Each holds while its stamp is current. */
    Form *negation;
    Form *nullness;
    int mark;
    int image_stamp, image_depth;
    Form *image;
    int binding_stamp, reduced_stamp, simplified_stamp;
    Form *binding, *reduced, *simplified;
};

/* Makes and owns the forms of one attempt at a proof. */
typedef struct {
    Arena *arena;
    const Schema *schema;
    Premises *premises;
    FormList *checks; /* for each used table: terms of one row, whose conditions its rows meet */
    GHashTable *forms;
    GHashTable *operators;
    GHashTable *simplified; /* answers to the questions of facts_question */
    GHashTable *matched;
    Form *yes, *no, *null, *zero, *one;
    bool has_checks;
    int stamp;
    int variable_count;
    const struct Facts *binder; /* those that the forms hold the bindings of, under this stamp: */
    int bound_under;
    int depth;       /* of proofs within proofs */
    FormList denied; /* the subqueries for which a row is being sought */
    int64_t steps;
    int64_t most_steps;
    int64_t next_check;
    Deadline deadline;
} Algebra;

/* form.c */

/* It dies with the arena. */
Algebra *algebra_new(Arena *arena, const Schema *schema, Premises *premises, int64_t most_steps,
                     Deadline deadline);

/* Counts a step. False once they, the time or the memory are used up; all work then ends soon, with
 * nothing proved. */
bool algebra_step(Algebra *algebra);

static inline int algebra_stamp(Algebra *algebra) {
    return ++algebra->stamp;
}

/* The one of that name; the first gives the traits. */
const FormOperator *algebra_operator(Algebra *algebra, FormOperator model);

#define FORMS(...) \
    ((FormList){(Form *[]){__VA_ARGS__}, sizeof((Form *[]){__VA_ARGS__}) / sizeof(Form *)})

/* For the constructors: just this form, with no rule applied. It copies the arguments. */
Form *form_intern(Algebra *algebra, const Form *model);

Form *form_row_variable(Algebra *algebra, const Table *table);
Form *form_variable(Algebra *algebra, bool is_integer);

/* A fresh one that ranges over the same as this, which may be bound. */
Form *form_variable_like(Algebra *algebra, const Form *variable);

static inline bool variables_are_alike(const Form *a, const Form *b) {
    return a->table == b->table && a->is_integer == b->is_integer;
}

/* Whether the variable can take every value of the form. */
bool variable_admits(const Form *variable, const Form *form);

/* Its like with other arguments, by the constructor of its kind. */
Form *form_rebuild(Algebra *algebra, const Form *form, FormList args);

/* Its like with `change` applied to each argument. */
Form *form_map(Algebra *algebra, Form *form, Form *(*change)(Form *arg, void *context),
               void *context);

/* Each gives a list that can grow by itself. */
FormList forms_joined(Algebra *algebra, FormList first, FormList second);

static inline FormList forms_copy(Algebra *algebra, FormList forms) {
    return forms_joined(algebra, forms, (FormList){0});
}

void forms_sort(FormList forms);

static inline bool form_is_condition(const Form *form) {
    return form->kind <= FORM_OR;
}

static inline bool form_has_term(const Form *form) {
    return form->nesting > 0;
}

static inline bool form_is_row(const Form *form) {
    return form->table && form->kind != FORM_COLUMN;
}

/* The number of its newest variable, or 0. */
static inline int form_newest(const Form *form) {
    return form->variables.count > 0 ? form->variables.items[form->variables.count - 1]->number : 0;
}

bool form_reads_any(const Form *form, FormList variables);

/* A feature for this hash. */
Features feature_of(unsigned hash);
int features_distance(Features a, Features b);

/* logic.c */

Form *form_bool(const Algebra *algebra, bool truth);
Form *form_not(Algebra *algebra, Form *condition);
Form *form_and(Algebra *algebra, FormList conditions);
Form *form_or(Algebra *algebra, FormList conditions);
Form *form_if(Algebra *algebra, Form *condition, Form *then, Form *otherwise);

/* The operands of an AND or an OR, as `kind` says; of anything else, itself. */
FormList form_operands(Form *const *condition, FormKind kind);

/* comparison.c */

Form *form_is_null(Algebra *algebra, Form *value);
Form *form_not_null(Algebra *algebra, Form *value);
Form *form_same(Algebra *algebra, Form *a, Form *b);
Form *form_less(Algebra *algebra, Form *a, Form *b);

/* Whether SQL's comparison is true. */
Form *form_compare(Algebra *algebra, CompareOp op, Form *a, Form *b);
Form *form_up_to(Algebra *algebra, Form *number, Form *last);

/* A constant, or the key of one. */
bool form_is_fixed(const Form *form);

/* The ways in which two values may lie under some setting. All, unless both are fixed. */
enum { LIES_BELOW = 1 << 0, LIES_AT = 1 << 1, LIES_ABOVE = 1 << 2 };
unsigned forms_order(const Algebra *algebra, const Form *a, const Form *b);

/* number.c */

/* The most rows that a query is taken to count. No engine would ever get through them. */
#define MOST_COUNTED ((Wide)1 << 53)

/* A spelling is the number of places after the point, or this. Of what is no number it is 0. */
enum { SPELT_AS_REAL = -1 };

/* Whether the value says all of a number, and so may be a constant. */
static inline bool value_is_plain(Value value) {
    return !value.hidden && value.digits == DIGITS_WHOLE;
}

Form *form_constant(Algebra *algebra, Value value);
Form *form_spelling(Algebra *algebra, Value value);
Form *form_integer(Algebra *algebra, int64_t integer);
Form *form_sum(Algebra *algebra, FormList addends);
Form *form_product(Algebra *algebra, FormList factors);
Form *form_checked(Algebra *algebra, ValueRange range, Form *whole);

/* A whole value as the rest, which is 0 for a constant, and the integer that is added to it. */
Form *form_split_offset(Algebra *algebra, Form *value, Wide *offset);

/* range.c */

ValueRange range_of_type(const Type *type);

/* From its kind and its arguments. */
ValueRange range_of_form(const Form *form);
bool range_is_within(ValueRange inner, ValueRange outer);

/* Whether it is a total of ones. */
bool form_is_count(const Form *form);

/* apply.c */

Form *form_apply(Algebra *algebra, const FormOperator *callee, FormList args);

/* With an operator that has no trait but this. */
Form *form_unknown(Algebra *algebra, const char *name, bool is_total, FormList args);

/*
 * A value that the engine picks from `among`, and may pick otherwise for each `row`. Choices with
 * other serials have nothing to do with it.
 */
Form *form_choice(Algebra *algebra, int serial, Form *among, Form *row);

Form *form_key(Algebra *algebra, Collation collation, Form *value);

/* Whether it is NULL as soon as an argument is. */
bool form_is_strict(const Form *form);

/* row.c */

Form *form_column(Algebra *algebra, const Table *table, int column, Form *row);
Form *form_lookup(Algebra *algebra, const RowKey *key, FormList values);
Form *form_tuple(Algebra *algebra, int tag, FormList parts);

/* What the key compares of a row, which has these columns for it. */
FormList row_key_values(Algebra *algebra, const RowKey *key, const Table *table, IntList columns,
                        Form *row);

/* If the value may be one of those, the column that it reads; else NULL. */
Form *row_key_column(Form *value);

/* summand.c */

/* A term that is taken apart: one row of `outputs` for each way to give the variables values that
 * meet the conditions. */
typedef struct {
    FormList variables;
    FormList conditions;
    FormList outputs;
} Summand;

typedef struct {
    FormList from;
    FormList to;
} Substitution;

/* The arguments of a term are its condition, its outputs, and its `number` variables. */
static inline Form *form_condition(const Form *term) {
    return term->args.items[0];
}

static inline FormList form_outputs(const Form *term) {
    return (FormList){term->args.items + 1, term->args.count - 1 - term->number};
}

/* Each of `from`, which are free variables or any other forms that no term binds, is replaced. */
Form *form_substitute(Algebra *algebra, Form *form, Substitution substitution);
FormList forms_substitute(Algebra *algebra, FormList forms, Substitution substitution);

/* Fresh variables for these. */
Substitution substitution_renaming(Algebra *algebra, FormList variables);

Form *summand_close(Algebra *algebra, const Summand *summand);

/* In the order in which a term that is closed over them has them. */
FormList summand_places(Algebra *algebra, FormList variables);

/* With fresh variables, which are newer than all others. */
Summand summand_open(Algebra *algebra, Form *term);

/* With these values for its variables. */
Summand summand_open_at(Algebra *algebra, Form *term, FormList values);

/* Also drops the variables that are replaced. */
void summand_substitute(Algebra *algebra, Summand *summand, Substitution substitution);

/* Whether it has a row, and the total of its one output. */
Form *summand_exists(Algebra *algebra, const Summand *summand);
Form *summand_total(Algebra *algebra, const Summand *summand);

/* relation.c */

/* Of a term or a whole relation. */
Form *form_exists(Algebra *algebra, Form *relation);
Form *form_total(Algebra *algebra, Form *term);

/* `kind` is FORM_BAG or FORM_SET. */
Form *form_relation(Algebra *algebra, FormKind kind, FormList terms);
Form *form_pick(Algebra *algebra, PickKind kind, int detail, FormList args);
