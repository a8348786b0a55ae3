/*
 * What the binder's files share.
 *
 * After the first error, binding goes on with stand-ins that nobody will read, so that rules need
 * few checks and never return NULL.
 */
#pragma once

#include "sql/plan/schema.h"
#include "sql/syntax/limit.h"

/* A column that a name can refer to. */
typedef struct {
    const char *table; /* NULL for the merged column of a USING */
    const char *name;
    const Expr *value;
    bool hidden;         /* merged away: only a qualified name finds it */
    bool yields;         /* SQLite's `table.*` shows the merged column in its place */
    const AstFrom *from; /* what brings it into the query; NULL for a merged column */
    bool unmodelled;     /* no query may read it */
} ScopeColumn;

typedef LIST(ScopeColumn) Scope;

/* A column of a SELECT's output: an expression, or one of those that a star stands for. */
typedef struct {
    const char *name;
    const AstExpr *syntax;
    const Expr *starred;
    bool aliased;
    const Expr *key; /* its value, if GROUP BY names it by its position or its alias */
} SelectItem;

typedef enum {
    CLAUSE_FROM,
    CLAUSE_WHERE,
    CLAUSE_GROUP_BY,
    CLAUSE_HAVING,
    CLAUSE_SELECT,
    CLAUSE_ORDER_BY,
} BindingClause;

/* One SELECT, while it is being bound. */
typedef struct SelectBlock {
    struct SelectBlock *outer;
    const AstSelect *syntax;
    Scope scope;
    LIST(SelectItem) items;
    ExprList shown; /* their values, from HAVING on */
    BindingClause clause;
    Rel *aggregate;
    RelList windows;
    bool in_aggregate;
    bool in_window;
    bool in_alias;
    bool takes_sets; /* a function that returns rows may stand here */
    Rel *series;     /* the positions of those rows; NULL if there is no such function */
    bool defers_on;  /* ON conditions are bound with WHERE, where every name is visible */
    AstExprList deferred;
    bool has_nested_using; /* SQLite orders the columns of such a join in a way of its own */
    int references;        /* how many names have resolved to this block */
} SelectBlock;

typedef struct Cte {
    struct Cte *outer; /* the one visible before it */
    const AstCte *syntax;
    SelectBlock *block;  /* what its query may be correlated with */
    struct Cte *visible; /* the last one that its query can refer to */
    bool may_recur;
    bool binding;
    Rel *recursion; /* while its recursive part is being bound */
    TextList names;
    int recursive_references;
    bool used;
    Rel *shared; /* what a write returns, or a query that is read beside writes; it runs once */
} Cte;

typedef struct {
    Arena *arena;
    const Dialect *dialect;
    Schema *schema;
    const Source *source;
    Error *error;
    Acceptance *acceptance; /* NULL in the schema's own text, which a server has accepted */
    SelectBlock *block;
    Cte *ctes;
    struct Writer *writer; /* NULL unless the statement writes */
    Viewpoint viewpoint;
    ExprList peers; /* the columns that those of the next SELECT will meet in a set operation */
    int query_depth;
    int depth;     /* of expressions and joins */
    int first_rel; /* the schema's counts when binding began */
    int64_t first_node;
} Binder;

/* A bound query: an operator with one source, and the names of its columns. */
typedef struct {
    Rel *rel;
    TextList names;
} BoundQuery;

/* bind.c */
Binder binder_start(Schema *schema, const Source *source, Error *error);
bool binder_failed(const Binder *binder);

/* Forgets the error. */
void binder_forgive(Binder *binder);

/* Records the error, and gives a stand-in. */
Expr *binder_fail(Binder *binder, ErrorCode code, Span span, const char *format, ...)
    G_GNUC_PRINTF(4, 5);
Expr *binder_place(const Binder *binder, Expr *expr, Span span);
Rel *binder_place_rel(const Binder *binder, Rel *rel, Span span);

/* bind_size.c */

/* False, with an error, if there are more of `what` than the limit. */
bool binder_allows(Binder *binder, int64_t count, int limit, const char *what, Span span);

/* False if the plan has passed a limit, or after any other error. */
bool binder_has_room(Binder *binder, Span span);

/* Counts a new expression as later stages see it: BETWEEN and its like use an operand twice. */
void binder_weigh(Binder *binder, Expr *expr, int64_t nodes_before);

/* bind_rules.c */

/* Records that only these servers take what is at `span`; see release.h. */
void binder_restrict(Binder *binder, Span span, unsigned releases, const char *complaint,
                     const char *hint);

/* Whether a rule of one of these servers could still matter. */
bool binder_heeds(const Binder *binder, unsigned releases);

void restrict_case(Binder *binder, Name written, const char *declared);
void restrict_cte_reference(Binder *binder, Name written, Name declared);
void restrict_derived(Binder *binder, BoundQuery output, Span span);
void restrict_correlation(Binder *binder, Rel *derived);
void restrict_full_join(Binder *binder, const AstFrom *from, const Rel *join, Expr *condition);
void restrict_lock(Binder *binder, const AstQuery *query);

/* The lists are the columns that ORDER BY and DISTINCT ON name. */
void restrict_distinct(Binder *binder, const AstQuery *query, IntList sorted, IntList distinct);
void restrict_recursion(Binder *binder, const Rel *step, Span span);

/* bind_strict.c */

/* Refuses what PostgreSQL's types do not allow although the kinds of their values would. */
void check_strict_types(Binder *binder, Rel *root);

/* A count of days, places or characters is an int, to which no bigint is converted unasked. */
void refuse_bigint(Binder *binder, const Expr *count);
void refuse_other_enum(Binder *binder, const Expr *a, const Expr *b);

/* bind_outside.c */

/* Fails, and says so, if the server may have this table although the catalog does not. */
bool refuse_outside_table(Binder *binder, const AstFrom *from);

/* `declared` is the table's own qualifier, or NULL. */
void check_qualifier(Binder *binder, Name written, const char *declared);

/* The types and indexes that the statement names must exist. */
void check_outside_names(Binder *binder, const AstStatement *syntax);

/* Makes the error ERROR_UNMODELLED if it is about a function that the schema may bring. */
void excuse_outside_routine(Binder *binder);

/* bind_parameter.c */
Expr *bind_parameter(Binder *binder, const AstExpr *syntax, TypeKind expected);

/* As bind_expr, but a new parameter takes the type of `peer`, which may be NULL. */
Expr *bind_beside(Binder *binder, const AstExpr *syntax, const Expr *peer);

/* The same with the type itself. Nothing is converted to it. */
Expr *bind_as(Binder *binder, const AstExpr *syntax, const Type *type);

/* A server reads a WITH first, and we only at its uses. This lets it type a new parameter. */
void type_parameter_by_ctes(Binder *binder, const AstExpr *syntax);

/* For `$1 IS NULL`, which leaves the parameter's type to a later place. */
Expr *bind_tested_parameter(Binder *binder, const AstExpr *syntax);

/* Values that will meet. New parameters take the type of the others, or else `otherwise`. */
ExprList bind_peers(Binder *binder, AstExprList syntax, TypeKind otherwise);

/* The two halves of that. The first leaves NULL in the place of each new parameter. */
ExprList bind_typed(Binder *binder, AstExprList syntax, TypeKind otherwise);
ExprList bind_untyped(Binder *binder, AstExprList syntax, ExprList typed, TypeKind otherwise);

/* The peer's type without what a declaration adds to it, such as the 20 of varchar(20). */
Type type_inferred(const Binder *binder, const Type *peer);

/* New parameters take types that the function accepts. */
ExprList bind_arguments_of(Binder *binder, const Function *function, AstExprList syntax);

/* Makes a clash of types ERROR_UNMODELLED if a parameter had to be taken for text. */
void excuse_guessed_parameter(Binder *binder, const AstStatement *syntax);

/* bind_name.c */
Expr *bind_name(Binder *binder, const AstExpr *name);
Expr *bind_item(Binder *binder, const SelectItem *item);

/* The first item that a lone, unqualified name would mean, or -1. */
int block_find_item(const Binder *binder, const AstExpr *name);

/* Fails if the name, which means this item, could as well mean another. */
void refuse_ambiguous_item(Binder *binder, const AstExpr *name, int index);

/* Judges how a name or a star spells the table and the schema of this column. */
void check_table_name(Binder *binder, const AstExpr *name, const ScopeColumn *column);

/* For the places where MariaDB takes a name for an alias although it is also a column. */
void refuse_shadowed(Binder *binder, const AstExpr *key);

/* How many columns of the scope the name could mean; `found` is the first. */
int scope_find(const Binder *binder, Scope scope, const char *table, const char *name,
               ScopeColumn **found);

/* bind_expr.c */
Expr *bind_expr(Binder *binder, const AstExpr *syntax);

/* As bind_expr, but a new parameter takes this type. */
Expr *bind_expecting(Binder *binder, const AstExpr *syntax, TypeKind expected);

/* The expression under the collation that `collate`, an AST_COLLATE, names. */
Expr *apply_collation(Binder *binder, Expr *expr, const AstExpr *collate);
Expr *bind_condition(Binder *binder, const AstExpr *syntax);

/* CASE from conditions and values in pairs, and then the value otherwise. */
Expr *make_case(Binder *binder, ExprList parts);
Expr *make_coalesce(Binder *binder, ExprList values);

/* bind_call.c */
Expr *bind_call(Binder *binder, const AstExpr *call);

/* Checks the call's types, and folds it if its arguments are constant. */
Expr *make_call(Binder *binder, const char *name, ExprList args, const Type *target, Span span);
Expr *make_call_of(Binder *binder, const Function *function, ExprList args, const Type *target,
                   Span span);

/* Runs a function's type rule. `name` is for messages. */
Signature check_signature(Binder *binder, SignatureStatus (*check)(Signature *), const char *name,
                          ExprList args, const Type *target, Span span);
ExprList list_of(Binder *binder, Expr *first, Expr *second);

/* bind_cast.c */
Expr *bind_cast(Binder *binder, const AstExpr *syntax);

/* The operand itself if it is of that enum or that structure already. */
Expr *make_cast(Binder *binder, Expr *operand, const Type *target, Span span);

/* A copy that lives as long as the plan, under the default collation. */
const Type *binder_keep_type(Binder *binder, Type type);

/* bind_operator.c */
Expr *bind_operator(Binder *binder, const AstExpr *operation);

/* PostgreSQL's INTERVAL '1 day' on its own. */
Expr *bind_interval_literal(Binder *binder, const AstExpr *interval);

/* date + INTERVAL amount unit, for an interval as it is written or for one that is bound. */
Expr *bind_interval(Binder *binder, Expr *date, const AstExpr *interval, bool subtract, Span span);
Expr *add_interval(Binder *binder, Expr *date, Expr *amount, const char *unit, bool subtract,
                   Span span);

/* bind_overload.c */

/*
 * A call of the function with a prototype that takes the arguments; NULL if none does. `typed` is
 * as from bind_typed, and `syntax` is needed only if that has left a place.
 */
Expr *bind_overload(Binder *binder, const char *name, AstExprList syntax, ExprList typed,
                    Span span);

/* These fail as ERROR_UNMODELLED instead. `second` may be NULL. */
Expr *require_overload(Binder *binder, const char *name, AstExprList syntax, ExprList typed,
                       Span span);
Expr *make_overload(Binder *binder, const char *name, Expr *first, Expr *second, Span span);

/* bind_array.c */
const Type *array_type_of(Binder *binder, const Expr *element, Span span);

/* `type` is that of a cast right around it, or NULL. */
Expr *bind_array(Binder *binder, const AstExpr *syntax, const Type *type);
Expr *bind_any_of_array(Binder *binder, const AstExpr *syntax, CompareOp op);

/* bind_collect.c */
typedef struct Collection Collection;

/* NULL unless the call is of array_agg, json_agg or their like. */
const Collection *collection_of(const Binder *binder, const AstExpr *call);
Expr *bind_collection(Binder *binder, const AstExpr *call, const Collection *collection);

/* Gives the aggregate the text to join. */
void bind_piece(Binder *binder, const AstExpr *call, const Collection *collection,
                Aggregate *aggregate);

/* Adds array_agg to the group, but one that gives an empty array for no rows. */
Expr *collect_into_array(Binder *binder, Rel *group, Expr *element, SortKeyList order, Span span);

/* bind_row.c */

/* The columns of the table that `t` or `t.*` stands for, and its query; none for anything else. */
Scope bind_whole_row(Binder *binder, const AstExpr *syntax, const SelectBlock **owner);

/* The row of a function with one column is that column's value. */
bool row_is_scalar(Scope row);

/* These give NULL unless the operand is a row. */
Expr *bind_row_null_test(Binder *binder, const AstExpr *test);
Expr *bind_row_as_json(Binder *binder, const AstExpr *syntax);

/* Whether it is a whole row of tables that no outer join pads, which is never NULL. */
bool is_present_row(Binder *binder, const AstExpr *syntax);

/* The same order of a SELECT, with each row of columns replaced by those columns. */
AstOrder spread_sorted_rows(Binder *binder, AstOrder order);

/* bind_set_function.c */
BoundQuery bind_table_function(Binder *binder, const AstFrom *from);
void add_unmodelled_columns(Binder *binder, const AstFrom *from, Scope *scope);

/* NULL unless the function returns rows. */
Expr *bind_set_call(Binder *binder, const AstExpr *call);

/* None may stand in a conditional, or in another. The first says whether one could before. */
bool block_refuse_sets(SelectBlock *block);
void block_allow_sets(SelectBlock *block, bool allows);

/* A row for each element of the array. */
Rel *make_elements(Binder *binder, Expr *array, Span span);

/* bind_clock.c */

/* NULL unless the call is NOW() or one of its like. */
Expr *bind_clock(Binder *binder, const AstExpr *call);

/* The arguments, with the clock where one of SQLite's date functions has 'now' or no time. */
ExprList spell_out_now(Binder *binder, const char *function, ExprList args, Span span);

/* convert.c */
Expr *convert_to(Binder *binder, Expr *expr, TypeKind kind);

/* To the kind, the width and the zone of the type, but not to its length or its places. */
Expr *convert_to_like(Binder *binder, Expr *expr, const Type *type);
Expr *convert_to_number(Binder *binder, Expr *expr);
Expr *convert_to_condition(Binder *binder, Expr *expr);
Expr *convert_by_affinity(Binder *binder, Expr *expr, Affinity affinity);

/* PostgreSQL reads a quoted literal as a value of its neighbour's type. */
Expr *convert_literal(Binder *binder, Expr *literal, const Type *neighbour);

/* The kind that both convert to; TYPE_ANY if there is none. */
TypeKind kind_in_common(const Dialect *dialect, TypeKind a, TypeKind b);

/* Converts the values to one type, as the branches of a CASE; gives a prototype of the result. */
Expr *convert_to_common(Binder *binder, ExprList values);

/* An expression that sorts as the dialect sorts `expr`: an enum by the order of its labels. */
Expr *convert_for_sorting(Binder *binder, Expr *expr);
Expr *convert_to_label_number(Binder *binder, Expr *expr, TextList labels);

/* PostgreSQL's MIN, LEAST and their like also go by that order, which they do not know here. */
void refuse_enum_extreme(Binder *binder, const Expr *argument, Span span);

/* MySQL passes a BIT on as bytes or as digits, by the query plan. */
void refuse_bits(Binder *binder, ExprList values);

/* The collation with the strongest claim among the values. */
Collation collation_among(Binder *binder, ExprList values);

/* Gives an expression the collation that its arguments pass on. */
Expr *inherit_collation(const Binder *binder, Expr *expr, ExprList args);

/* meet.c */
Expr *make_comparison(Binder *binder, CompareOp op, Expr *left, Expr *right);

/* MySQL's BETWEEN, IN and CASE may see digits of a quotient that its `=` and `<` round away. */
Expr *convert_to_unrounded(Binder *binder, Expr *operand);

/* The condition of a WHERE, in which MySQL's IS NULL also finds a zero date. */
Expr *find_zero_dates_too(Binder *binder, Expr *condition);

/* result_type.c: whole types of that kind. */

/* The narrowest that holds each of the values. */
Type type_among(const Dialect *dialect, TypeKind kind, ExprList values);
Type type_of_call(const Signature *signature, const Expr *call);
Type type_of_aggregate(const Dialect *dialect, TypeKind kind, const Aggregate *aggregate);

/* Where a value is passed on unchanged, PostgreSQL's enums, arrays and their like stay such. */
void type_keep_identity(Type *type, const Type *of);

/* Makes a decimal show at least so many places. */
Expr *convert_to_places(Binder *binder, Expr *expr, int places);

/* bind_aggregate.c */
Expr *bind_aggregate(Binder *binder, const AstExpr *call, const AggregateFunction *function);
SortKey make_sort_key(Binder *binder, Expr *expr, const AstOrderTerm *term);
SortKeyList bind_sort_keys(Binder *binder, AstOrder order);

/* `role` says what the value is for. */
Value bind_constant(Binder *binder, const AstExpr *syntax, const char *role);

/* Binds all of the call but its OVER, and gives a prototype of its value. */
Expr *bind_aggregate_parts(Binder *binder, const AstExpr *call, const AggregateFunction *function,
                           Aggregate *aggregate);
Expr *add_aggregate_call(Binder *binder, Rel *rel, Aggregate aggregate, const Expr *prototype);

/* bind_window.c */

/* Servers judge each window of a WINDOW clause, even if no call uses it. */
void check_named_windows(Binder *binder);
Expr *bind_window(Binder *binder, const AstExpr *call, const AggregateFunction *function);

/* bind_group.c */
void bind_group_by(Binder *binder);

/* -1 if the expression is not one of the keys. */
int find_group_key(const Rel *aggregate, const Expr *expr);

/* Points what is computed above a group at the group's keys, and lists the bare columns. */
void bind_above_groups(Binder *binder, ExprList exprs);

/* bind_from.c */
Rel *bind_from(Binder *binder, const AstFrom *from, Scope *scope);

/* bind_write.c */

BoundQuery bind_write(Binder *binder, const AstQuery *query);

/* bind_change.c */

/* The table's rows as the earlier statements of a script have left them. */
Rel *bind_current_rows(Binder *binder, Table *table);

/* bind_store.c */

/* NULL unless the call draws a new value for a write, as gen_random_uuid() does. */
Expr *bind_fresh_call(Binder *binder, const AstExpr *call);

/* bind_select.c */

/* The items of binder->block, over these rows. */
BoundQuery bind_items(Binder *binder, Rel *rows);

/* Of LIMIT or OFFSET; NULL for none. */
Expr *bind_count(Binder *binder, const AstExpr *syntax);
BoundQuery bind_select(Binder *binder, const AstQuery *query);

/* Whether two expressions have the same text but for spaces and case. */
bool spelt_alike(const Binder *binder, const AstExpr *a, const AstExpr *b);

/* The item that is spelt as the term, or -1. A plan takes no two subqueries or windows for equal.
 */
int find_repeated_item(const Binder *binder, const AstExpr *term);

/* ORDER BY and LIMIT after a query that is not a plain SELECT. */
BoundQuery bind_outer_order(Binder *binder, const AstQuery *query, BoundQuery input);

/* The item that a number in GROUP BY or ORDER BY stands for, or -1 if it is no number. */
int bind_ordinal(Binder *binder, const AstExpr *term);

/* bind_query.c */
BoundQuery bind_query(Binder *binder, const AstQuery *query);
BoundQuery bind_cte(Binder *binder, Cte *cte, Span reference);
BoundQuery output_rename(Binder *binder, BoundQuery output, NameList names, Span span);

/* One row with no columns, which is also the stand-in for an operator. */
Rel *make_single_row(Binder *binder);
BoundQuery make_failed_output(Binder *binder);

/* An ORDER operator over all of the input's columns that does nothing yet. */
Rel *make_order(Schema *schema, Rel *input, int width);
