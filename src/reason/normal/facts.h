/*
 * What is known at one place in a proof, kept as rules that rewrite forms: an atom to true or
 * false, and a value to the oldest and simplest one that it is the same as.
 */
#pragma once

#include "reason/normal/form.h"

typedef struct {
    Form *from;
    Form *to;
    int stamp;        /* a later fact has a higher one */
    bool is_expanded; /* see facts_expanded */
} Fact;

/* It does not change once it is made. */
typedef struct Facts {
    Algebra *algebra;
    LIST(Fact) list;
    bool is_absurd; /* they contradict each other */
    bool has_order; /* some are about FORM_LESS */
    int stamp;      /* higher than those of its facts */
    struct Facts *expanded;
} Facts;

/* facts.c */

Facts *facts_none(Algebra *algebra);

/* These and the condition. */
Facts *facts_assume(Facts *facts, Form *condition);

/* A form with the same value wherever the facts hold. It opens no term. */
Form *facts_reduce(Facts *facts, Form *form);

bool facts_know_value(Facts *facts, Form *value); /* that it is not NULL */

/* Conditions that, together with `earlier`, say just what `facts` do. */
FormList facts_since(const Facts *facts, const Facts *earlier);

/*
 * The forms as the outputs of a summand, under the facts that read only their variables and are too
 * flat to hold them. Nested groups repeat a subquery in other variables; closed, this is one form.
 */
Summand facts_question(const Facts *facts, FormList forms);

/* The values that are known to be the same as one that is reduced; first itself. */
FormList facts_equals(const Facts *facts, Form *value);

/* The wanted parts, outside of terms, of the facts that came after that stamp; the newest first. */
FormList facts_mention(const Facts *facts, int since, bool (*is_wanted)(const Form *part));

/* inference.c */

/* What the order of values and the keys of tables make of a form whose parts are reduced. */
Form *facts_infer(Facts *facts, Form *form);

/* An equality that a new one, or a new fact about FORM_LESS, brings about, or true. */
Form *facts_infer_equality(Facts *facts, const Fact *fact);

/* eliminate.c */

/* Those of the variables that the facts determine, each in terms of the others. */
Substitution facts_define(Facts *facts, FormList variables);

/* simplify.c */

/* As facts_reduce, and also within terms, whose variables it eliminates where it can. */
Form *facts_simplify(Facts *facts, Form *form);

/*
 * Does that to a summand, and gives the facts that hold in its rows; NULL if it has none. If
 * `is_set`, it may get more or fewer copies of a row.
 */
Facts *facts_settle(Facts *facts, Summand *summand, bool is_set);

/* Whether a settled summand has a row. */
Form *settled_exists(Algebra *algebra, const Summand *summand);

/* simplify_fold.c */

Form *simplify_total(Facts *facts, Form *total);
Form *simplify_pick(Facts *facts, Form *pick);

/* refute.c */

/* False if no proof is found. */
bool facts_prove(Facts *facts, Form *goal);

/* These, with a row for each subquery that is known to have one, and the CHECKs of all rows. */
Facts *facts_expanded(Facts *facts);

/* witness.c */

/* A search for values of a summand's variables under which its conditions follow from facts. */
typedef struct {
    Facts *facts;
    Summand summand;
    FormList *candidates; /* for each variable, the likeliest first */
    bool is_one_to_one;

    /* Has the last word on each set of values. NULL takes any. */
    bool (*accept)(Substitution values, void *context);
    void *context;
} WitnessSearch;

bool witness_find(const WitnessSearch *search);

/* Whether rows that the facts tell of make a row of the term. */
bool facts_witness(Facts *facts, Form *term);

/* That such rows make none, which is all that is said of a few; true if they are many. */
Form *facts_instances_denied(Facts *facts, Form *term);

/* match.c */

/* Whether two subqueries of one kind (EXISTS, TOTAL, BAG or SET) are the same. */
bool facts_match(Facts *facts, Form *a, Form *b);

/* unify.c */

/* Subqueries of `forms`, each with another one, there or in the facts, that it is the same as. */
Substitution facts_unify(Facts *facts, FormList forms, bool with_exists);
