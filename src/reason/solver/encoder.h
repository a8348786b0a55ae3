/*
 * What the files of the encoding share. README.md explains the method.
 *
 * After the encoder gives up, every loop ends early and every term is junk that nobody reads.
 */
#pragma once

#include "reason/solver/prover.h"
#include "reason/solver/solver.h"
#include "reason/solver/text_line.h"
#include "sql/evaluator/eval.h"

/* An unknown SQL value. */
typedef struct {
    Term null;
    Term text;  /* it is text or a blob, and `term` is its point on the text line; or a Special */
    Term whole; /* it is an integer, rather than a real that may equal one */
    Term term;  /* junk while it is NULL */
    const Value *constant; /* NULL unless the value is known */
    const ForeignKey
        *refers; /* if not NULL, a value in a row that is there is a key of its parent */

    /* Only under a strict question; the terms may be NULL. */
    Term ideal;     /* what `term` is to more than ten digits, before products were rounded */
    Term failed;    /* it stands in for a value that raises an error */
    bool unbounded; /* it may be infinite, or so large or small that a float cannot follow it */
} Symbol;

/* PostgreSQL's numbers that are not finite. They count as text, with these for their points. */
typedef enum { SPECIAL_MINUS_INFINITY = -1, SPECIAL_INFINITY = 1, SPECIAL_NAN = 2 } Special;

typedef LIST(Symbol) SymbolList;

typedef struct {
    Term condition;
    struct Record *record;
} Partner;

/* The values of a record. A choice between two records works out only the columns that are read. */
typedef struct Record {
    Symbol *cells;
    Term condition;
    struct Record *then; /* either may be NULL, for padding */
    struct Record *otherwise;
    LIST(Partner) partners; /* if a join picked it: in a row that is there, exactly one holds */
} Record;

/* A row that may or may not be there. */
typedef struct {
    Term present;
    Record **records; /* one for each source of its relation */
} MaybeRow;

typedef struct {
    RelList sources;
    LIST(MaybeRow) rows;
} SymbolicRelation;

/* How hard a definition is for Z3. Each is left out until a model breaks one of its kind. */
typedef enum { COST_LINEAR, COST_ROUNDING, COST_NONLINEAR, COST_COUNT } Cost;

/* A function that has no exact encoding, applied to some arguments. */
typedef struct {
    const Expr *call;
    SymbolList args;
    Symbol result;
} BlackBox;

/* A black box whose first argument alone varies, with what it makes of the values that it may get.
 */
typedef struct {
    const Expr *call;
    Value *args;
    ValueList yields;
    SymbolList misfits; /* those that make it fail, or unsure */
    TermList results;   /* of each of its uses */
} ChainLink;

/* A number, and the double that is nearest to it. */
typedef struct {
    Term exact;
    Term rounded;
} NearestDouble;

typedef struct {
    Arena *arena;
    Terms *terms;
    TextLine *line;
    const Schema *schema;
    int rows; /* of each table */
    Deadline deadline;
    const char *refusal; /* why the encoder gave up, or NULL */

    bool strict;    /* as in Question; ask encoder_is_strict */
    bool idealised; /* as in Answer */
    Stretch stretched;
    Settings settings; /* the collation is known; the time zone only under `usual_zone` */
    Term usual_zone;
    Term usual_clock;     /* the same for the clock */
    bool minds_collation; /* the formula holds only for this one */

    SymbolicRelation *tables; /* by slot */
    Record **current;         /* by operator: the record that its columns read now */
    SymbolicRelation **memos; /* by operator: an uncorrelated subquery, or a recursion's round */
    GHashTable *join_orders;
    Term guard; /* whether the rows that `current` holds are there */

    bool free_choices; /* else each choice falls on the first candidate */
    TermList opens;    /* each is true if some choice has unlike candidates */
    TermList failures; /* each is true if a query may raise an error */
    TermList overruns; /* each is true if a recursion goes on past the rounds encoded */

    TermList respellings; /* each is true if rows that are merged spell one text differently */

    TermList facts;
    TermList definitions[COST_COUNT];
    LIST(BlackBox) boxes;
    LIST(ChainLink) links;
    LIST(NearestDouble) doubles;
    const char *blind_spot; /* the first thing that is not encoded exactly, or NULL */
    ValueList pool;         /* values worth trying */
    bool pool_learnt;       /* the boxes' results for them are among the facts */
    GHashTable *known;      /* the terms that are defined or boxed already */
} Encoder;

/* symbol.c */
void encoder_refuse(Encoder *encoder, const char *why);

/* Notes something that the formula leaves out, in words that follow "it depends on". */
void encoder_overlook(Encoder *encoder, const char *what);

/* Ask only where the answer changes the formula: a no is noted as `idealised`. */
bool encoder_is_strict(Encoder *encoder);

/* False once the encoder has given up or run out of time or room. */
bool encoder_goes_on(Encoder *encoder);
void encoder_assert(Encoder *encoder, Term fact);

/* Adds a condition, under the guard, to `opens`, `failures` or `overruns`. */
void encoder_note(Encoder *encoder, TermList *list, Term condition);

Symbol symbol_null(Encoder *encoder);
SymbolList symbols_null(Encoder *encoder, int count);
Symbol symbol_constant(Encoder *encoder, Value value);
Symbol symbol_number(Encoder *encoder, Term null, Term whole, Term term);
Symbol symbol_integer(Encoder *encoder, Term term);
Symbol symbol_text(Encoder *encoder, Term null, Term point);

Symbol symbol_special(Encoder *encoder, Special special);
Term symbol_is_nan(Encoder *encoder, Symbol number);
Term symbol_failed(Encoder *encoder, Symbol value);
Term symbols_failed(Encoder *encoder, SymbolList values);

/* A condition that is NULL, or else holds or not. */
Symbol symbol_condition(Encoder *encoder, Term null, Term holds);
Term symbol_is_true(Encoder *encoder, Symbol condition);
Term symbol_is_false(Encoder *encoder, Symbol condition);
Symbol symbol_if(Encoder *encoder, Term condition, Symbol then, Symbol otherwise);

/* A value of the type that is an unknown function of the arguments, if there are any. */
Symbol symbol_unknown(Encoder *encoder, TypeKind type, const char *name, TermList args);

/* For values that are not NULL. */
Term symbol_equal(Encoder *encoder, Symbol a, Symbol b);
Term symbol_less(Encoder *encoder, Symbol a, Symbol b);

/* Equal, or both NULL. */
Term symbol_same(Encoder *encoder, Symbol a, Symbol b);
Term symbols_same(Encoder *encoder, SymbolList a, SymbolList b);

/* Whether they are spelt with the very same terms. */
bool symbols_coincide(SymbolList a, SymbolList b);

Record *record_if(Encoder *encoder, Term condition, Record *then, Record *otherwise, int width);

/* A new record with the same values, whose cells may be set before they are read. */
Record *record_view(Encoder *encoder, Record *record, int width);
Symbol record_cell(Encoder *encoder, Record *record, int column);

/* tables.c */
void encode_tables(Encoder *encoder);

/* Whether a date's point lies outside the years 1 to 9999, as that of infinity does. */
Term term_is_off_calendar(Encoder *encoder, Term point);

/* black_box.c */
Symbol encode_black_box(Encoder *encoder, const Expr *call, SymbolList args);

/* The value as the collation compares it. */
Symbol symbol_collated(Encoder *encoder, Symbol value, Collation collation);

/* The value as a client shows one of that type. */
Symbol symbol_shown(Encoder *encoder, Symbol value, const Type *type);

/* The number that SUM and AVG make of a value which may be text. */
Symbol symbol_summable(Encoder *encoder, Symbol value, const Expr *argument);

/* Appends terms that tell all there is to know of a value. */
void symbol_spell(Encoder *encoder, Symbol value, bool with_null, TermList *terms);

/* Appends what text can show of a decimal besides its value: 1.0 is not written as 1.00 is. */
void spell_places(Encoder *encoder, const Expr *argument, TermList *terms);

/* Asserts what the function really yields for these values. False if it yields nothing sure. */
bool black_box_learn(Encoder *encoder, const Expr *call, const Value *args);

/* If the box rises with a date, as a year does, asserts that it does so around each pooled date. */
void black_box_bracket(Encoder *encoder, const BlackBox *box);

/* chain.c. For a black box that has just been applied. */
void chain_extend(Encoder *encoder, const Expr *call, SymbolList args, Symbol result);

/* arithmetic.c */
void encoder_define(Encoder *encoder, Cost cost, Term defined, Term definition);
Term encode_product(Encoder *encoder, Term a, Term b);

/* Both are junk where the divisor is zero. The quotient of integers rounds toward zero. */
Term encode_ratio(Encoder *encoder, Term a, Term b);
Term encode_quotient(Encoder *encoder, Term a, Term b);
Term encode_floor(Encoder *encoder, Term a);
Term encode_truncation(Encoder *encoder, Term a);

/* Halves round away from zero. */
Term encode_rounding(Encoder *encoder, Term a, int digits);

/* Whether the number has at most so many digits after the point. */
Term term_has_scale(Terms *terms, Term a, int digits);

/* machine.c. Unless the question is strict, each gives the value as it is. */

/* `value`, or where `fails` holds a stand-in, which is an unknown function of the operands. */
Symbol symbol_or_failure(Encoder *encoder, Symbol value, Term fails, const char *cause,
                         TermList operands);

/* The number, if it is an integer where `converts` holds, as the nearest double. */
Symbol symbol_as_double(Encoder *encoder, Symbol number, Term converts);

/* What becomes of `exact`, the result of an operation on the operands, in a value of the type. */
Symbol symbol_in_type(Encoder *encoder, Symbol exact, const Type *type, SymbolList operands);

/* The same for the quotient of two decimals, which has only so many places. */
Symbol symbol_in_places(Encoder *encoder, Symbol exact, const Type *type, Term dividend,
                        Term divisor);

/* Whether an integer or a decimal is too large for the type. */
Term term_overflows(Encoder *encoder, Term number, const Type *type);

/* Asserts which doubles are nearest to the numbers in the model. */
void doubles_learn(Encoder *encoder, const Prover *prover);

/* stretch.c */

/* How many of the conditions hold, as a query sees that count. */
Term encode_count(Encoder *encoder, TermList conditions);
Term term_stretched(Encoder *encoder, Term count);

/* The sum of the values that are taken, which is `exact`, as a query sees it. */
Term encode_stretched_sum(Encoder *encoder, TermList taken, TermList values, Term exact);

/* exact_call.c: the call in exact arithmetic on ordinary values. False if it has no encoding. */
bool encode_call_exactly(Encoder *encoder, const Expr *call, SymbolList args, Symbol *result);

/* encode_array.c. False unless it knows more of the call than a black box tells. */
bool encode_array_call(Encoder *encoder, const Expr *call, SymbolList args, Symbol *result);

/* encode_call.c */
Symbol encode_call(Encoder *encoder, const Expr *call, SymbolList args);

/* encode_expr.c */
Symbol encode_expr(Encoder *encoder, const Expr *expr);

/* True for a NULL condition, as in a join that has none. */
Term encode_holds(Encoder *encoder, const Expr *condition);
SymbolList encode_exprs(Encoder *encoder, ExprList exprs);

/* Each value under its own collation. */
SymbolList encode_keys(Encoder *encoder, ExprList exprs);
SymbolList encode_sort_keys(Encoder *encoder, ExprList exprs);

/* encode_rel.c */
SymbolicRelation encode_rel(Encoder *encoder, const Rel *rel);
SymbolicRelation encode_project(Encoder *encoder, const Rel *rel);

/* Makes the row the one that columns read; `outer` is the guard of the relation as a whole. */
void relation_load(Encoder *encoder, const SymbolicRelation *relation, const MaybeRow *row,
                   Term outer);

/* Leaves out a row that is surely absent. */
void relation_add(Encoder *encoder, SymbolicRelation *relation, Term present, Record **records);

/* For a relation with one source. */
void relation_add_cells(Encoder *encoder, SymbolicRelation *relation, Term present,
                        SymbolList cells);

/* The records of a row, which may be NULL for padding, and then another row's or one of `cells`. */
Record **records_paired(Encoder *encoder, const SymbolicRelation *left, Record **a,
                        const SymbolicRelation *right, Record **b);
Record **records_extended(Encoder *encoder, const SymbolicRelation *relation, Record **records,
                          SymbolList cells);
RelList sources_extended(Encoder *encoder, RelList sources, RelList more);

/* The first row whose condition holds. With none it is padding, or junk unless `pad`. */
Record **relation_pick(Encoder *encoder, const SymbolicRelation *relation, const Term *conditions,
                       bool pad);
Term relation_has_row(Encoder *encoder, const SymbolicRelation *relation);

/* The values of some expressions on each row. */
SymbolList *relation_map(Encoder *encoder, const SymbolicRelation *relation, ExprList exprs,
                         SymbolList (*encode)(Encoder *, ExprList));

/* For an operator that merges the rows which agree on `keys`. */
void relation_note_respellings(Encoder *encoder, const SymbolicRelation *relation, ExprList keys);

/* encode_write.c */

Symbol encode_fresh(Encoder *encoder, const Expr *expr);
SymbolicRelation encode_shared(Encoder *encoder, const Rel *rel);

/* At most one holds. An outcome that is not sure also counts as open. */
typedef struct {
    Term fails;
    Term is_unsure;
} SymbolicRefusal;

SymbolicRefusal encode_refusal(Encoder *encoder, const Query *query);

/* encode_join.c: a filter or a join */
SymbolicRelation encode_join(Encoder *encoder, const Rel *rel);

/* encode_split.c */

/* The same rows, split into cases where that lets a grouping by `keys` have fewer groups. */
SymbolicRelation relation_split(Encoder *encoder, const SymbolicRelation *relation, ExprList keys);

/* encode_group.c */
SymbolicRelation encode_aggregate(Encoder *encoder, const Rel *rel);
SymbolicRelation encode_distinct(Encoder *encoder, const Rel *rel);

/* encode_fold.c */

/* What an aggregate takes from each row of its input. */
typedef struct {
    const Aggregate *aggregate;
    const Type *type;
    int count;
    Term *counts; /* the row passes the filter and no argument is NULL */
    Term *fails;  /* it passes the filter and an argument fails */
    SymbolList *args;
    SymbolList *looks; /* rows that agree on these add the same to a concatenation */
    SymbolList *keys;  /* the arguments under their collations, then any sort keys */
} FoldInput;

FoldInput encode_fold_input(Encoder *encoder, const Aggregate *aggregate, const Type *type,
                            const SymbolicRelation *input);

/* The aggregate over the rows for which `members` holds. */
Symbol encode_fold(Encoder *encoder, const FoldInput *fold_input, const Term *members);

/* For a MIN or MAX: those members that have its value, or all if it is NULL. */
Term *fold_input_at_extreme(Encoder *encoder, const FoldInput *fold_input, const Term *members);

/* encode_order.c */

/* How the rows of a relation sort. Both arrays are indexed by [a * count + b]. */
typedef struct {
    int count;
    Term *ahead; /* a sorts strictly before b */
    Term *tied;
    Term *priority; /* settles ties where choices are free; else NULL */
} Ranking;

Ranking encode_ranking(Encoder *encoder, const SymbolicRelation *relation, SortKeyList order);

/* Whether row a comes before row b once ties are settled. */
Term ranking_precedes(Encoder *encoder, const Ranking *ranking, int a, int b);
SymbolicRelation encode_order(Encoder *encoder, const Rel *rel);

/* encode_window.c */
SymbolicRelation encode_window(Encoder *encoder, const Rel *rel);

/* model.c */

/* The database in the prover's model. False if some value cannot be written in its type. */
bool model_read(Encoder *encoder, const Prover *prover, Arena *arena, Database *database);

/* Asserts definitions and function values that the model gets wrong. False if it has none wrong. */
bool model_refute(Encoder *encoder, const Prover *prover);

/* That the tables do not hold what the model says. */
Term model_exclusion(Encoder *encoder, const Prover *prover);

/* Limits on the values in the tables. Text is always from the pool. */
typedef struct {
    int decimals;
    int64_t largest;
    bool dates_from_pool;
} Plainness;

/* This leaves out possible values, so it serves to find a database but never in a proof. */
Term tables_are_plain(Encoder *encoder, Plainness plainness);
