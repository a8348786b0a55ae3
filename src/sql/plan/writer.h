/* What the files that bind writes share. */
#pragma once

#include "base/source.h"
#include "sql/plan/binder.h"
#include "sql/plan/write.h"
#include "sql/syntax/edit.h"
#include "sql/syntax/parse.h"

enum {
    /* Traits, as in dialect.h */
    ASSIGNS_IN_TURN = MYSQL, /* a later assignment reads what an earlier one has set */
    ZERO_DRAWS_A_KEY = MYSQL,
    NULL_DRAWS_A_KEY = SQLITE | MYSQL,
    QUEUES_CASCADES = POSTGRES, /* so a check may come before a cascade that it needs */
    READS_OWN_CHANGES = SQLITE, /* a subquery may see the rows that are changed so far */
    WARNINGS_FAIL_WRITES = MYSQL,
    IGNORE_TAKES_DEFAULTS = MYSQL, /* for NULL, and it also passes over a row with no parent */
    WRITES_IN_WITH = POSTGRES,
    KEYS_MAY_BE_NULL = SQLITE,       /* unless the table is STRICT or WITHOUT ROWID */
    REFUSES_SECOND_TOUCH = POSTGRES, /* of one row by one upsert */
    REQUIRES_DEFAULTS = MYSQL,       /* even if no row is inserted */
    VALUES_SEE_EARLIER_ROWS = MYSQL,
};

/* The caveats of one statement, in the order in which they count. */
typedef enum {
    RANK_UNSURE,     /* the plans do not say what happens */
    RANK_REFUSES,    /* every engine fails */
    RANK_MAY_REFUSE, /* it depends on the order in which the engine takes the rows */
    RANK_COUNT,
} CaveatRank;

typedef struct Writer {
    Write *write;
    const AstStatement *syntax;
    bool is_lone; /* the only write of the text, so that nothing reads what it stores */
    bool is_script;
    Span span;        /* of the table that the write at hand names */
    int target_depth; /* the query_depth at which tables are being bound as targets, or 0 */

    ContentsList contents; /* of the tables that have been changed or read as targets */
    RowChangeList pending; /* of the statement at hand, all relative to `contents` */
    CaveatList caveats[RANK_COUNT];
} Writer;

/* The parts of a change, over rows of `input`. Any list may be empty. */
typedef struct {
    Rel *input;
    ExprList before;
    Expr *position;
    ExprList after; /* NULL in it keeps the value */
    ExprList carried;
    bool may_repeat; /* several rows have one position, and any of them may win */
} RowEdit;

/* bind_query.c */

/* References to a query's columns. One that is a quoted literal stays one, free to adapt. */
ExprList operand_columns(Binder *binder, const Rel *rel);

/* bind_change.c */

TableRows writer_read(Binder *binder, Table *table);

/* Fills in the rest of a change that has its kind, its table and its cause. */
RowChange change_make(Binder *binder, RowChange change, RowEdit edit);

/* The same change of only the rows of `rows` that meet the condition. */
RowChange change_narrow(Binder *binder, RowChange change, ChangedRows rows, Expr *condition);

bool change_assigns(const RowChange *change, IntList columns);

/* Makes the changes to that table its contents. */
void writer_apply(Binder *binder, Table *table, RowChangeList changes);

/* Ends the statement: applies what is pending, with all that follows from it. */
void writer_settle(Binder *binder);

void writer_caveat(Binder *binder, CaveatRank rank, Rel *rows, const char *sqlstate,
                   const char *format, ...) G_GNUC_PRINTF(5, 6);

/* Fails with ERROR_UNMODELLED, unless the plan only guides a search. */
void writer_give_up(Binder *binder, const char *format, ...) G_GNUC_PRINTF(2, 3);

Expr *make_exists(Binder *binder, Rel *rows, Expr *condition);
Expr *make_order_test(Binder *binder, CompareOp op, Expr *position, Expr *other);
Rel *make_pairs(Binder *binder, Rel *left, Rel *right, Expr *condition);

/* A plan that has a row if the change has more than one. */
Rel *make_several(Binder *binder, const RowChange *change);

/* Rows of the table's width, from both. `left` may be NULL. */
Rel *make_union(Binder *binder, Table *table, Rel *left, Rel *right);

/* bind_store.c */

/* A value that is like those of the column. */
Expr *column_prototype(Binder *binder, const Table *table, int index);

/* The value as the column stores it. */
Expr *convert_for_storing(Binder *binder, const Table *table, int index, Expr *value);

/* The same for one that is still to be bound; NULL is DEFAULT. */
Expr *bind_stored(Binder *binder, Table *table, int index, const AstExpr *syntax);

Expr *bind_default(Binder *binder, Table *table, int index);

/* For an insert: the value, or the next key where the value asks for that. */
Expr *or_next_key(Binder *binder, Table *table, int index, Expr *value);

/* The same value, as a name in a later expression sees it. */
Expr *as_column(Binder *binder, const Table *table, int index, Expr *value);

/* Makes the conversions in the plan that MySQL only warns of in a query as strict as in a write. */
void make_warnings_count(Binder *binder, Rel *plan, bool surely_fail);

/* bind_constraint.c */

/* For the schema's own expressions over a row of the table. It points into itself. */
typedef struct {
    Binder binder;
    SelectBlock block;
    Error problem;
} RowBinder;

Binder *row_binder_start(RowBinder *inner, const Binder *outer, const Table *table, ExprList row);

/* False, after writer_give_up, if something could not be bound. */
bool row_binder_finish(RowBinder *inner, Binder *outer);

Scope scope_of_row(Binder *binder, const Table *table, const char *name, ExprList row);

/* Gives up on what would run code of the schema, or hide or route rows. */
void require_plain_table(Binder *binder, const Table *table, WriteKind kind);

/* Whether the table's statement has the word after its closing bracket, as STRICT. */
bool table_has_option(const Schema *schema, const Table *table, const char *word);

/* Adds the caveats for NOT NULL and CHECK. */
void check_changed_rows(Binder *binder, const RowChange *change, CaveatRank rank);

/* That a row breaks none of those that IGNORE passes over; NULL if there are none. */
Expr *passes_row_checks(Binder *binder, const RowChange *change, ChangedRows rows);

/* The keys that the change may bring two rows to share. */
ConstraintList keys_at_stake(Binder *binder, const RowChange *change);

/* False if it is not modelled. */
bool bind_key_of_row(Binder *binder, const Table *table, const AstConstraint *syntax, ExprList row,
                     Key *key);

Expr *make_key_clash(Binder *binder, const Table *table, const AstConstraint *key, ExprList a,
                     ExprList b);

/* For people, as `a, b`. */
const char *describe_key(Binder *binder, const AstConstraint *key);

/* Adds the caveats for keys, once the changes are applied. */
void check_keys(Binder *binder, RowChangeList changes);

/* bind_reference.c */

/* Applies the actions of foreign keys that the changes call for, and appends their changes. */
void follow_references(Binder *binder, RowChangeList *changes);

/* Adds the caveats for foreign keys. `start` is what the tables held before the changes. */
void check_references(Binder *binder, RowChangeList changes, ContentsList start);

/* That a new row has no parent among the rows so far; NULL if it needs none. */
Expr *lacks_parent(Binder *binder, const RowChange *change, ChangedRows rows);

/* bind_write.c */

/* Binds each statement. Gives the rows that the last returns, with the write as their effects. */
BoundQuery bind_script(Binder *binder, const AstStatement *syntax, Write *write);

/* The rows of a table that is written to, or of MySQL's join of them, and their names. */
Rel *bind_targets(Binder *binder, const AstFrom *target, Scope *scope);

/* Fails if the column takes no value but its default. */
void require_assignable(Binder *binder, const Column *column, Span span);

/* Whether the text may read the table: by its name, or through a view. */
bool span_reads_table(const Binder *binder, Span span, const Table *table);

/* A plan that the user wrote, which gets classes of data. */
Rel *note_written(Binder *binder, Rel *plan);

/* bind_update.c */

/* The rows of `edit` are those of the scope of binder->block, which has the columns `before`. */
RowChange bind_update_of(Binder *binder, RowChange change, const AstAction *action, RowEdit edit);

/* Adds to what is pending, as do its likes below. Gives the names of the carried columns. */
Scope bind_update_or_delete(Binder *binder, const AstQuery *query);

/* bind_insert.c */

/* The rows that an insert proposes. Its VALUES are computed for each row of `input`, if given. */
RowChange bind_new_rows(Binder *binder, RowChange change, const AstAction *action, Rel *input);

void bind_insert(Binder *binder, const AstWrite *write);

/* bind_upsert.c */

/* Adds what becomes of the proposed rows, by what the statement and the keys say of conflicts. */
void resolve_conflicts(Binder *binder, const AstWrite *write, RowChange proposed);

/* bind_merge.c */

void bind_merge(Binder *binder, const AstQuery *query);
