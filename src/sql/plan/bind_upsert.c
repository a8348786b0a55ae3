/*
 * What becomes of proposed rows that share a key with old ones.
 *
 * An engine takes the rows one by one, so that each also meets those before it. The plans take them
 * all at once, and have a caveat for where that makes a difference.
 */
#include "base/language.h"
#include "sql/plan/writer.h"

typedef struct {
    Binder *binder;
    Schema *schema;
    const AstWrite *write;
    Table *table;
    RowChange rest;      /* the proposed rows that have had no conflict so far */
    ConstraintList open; /* the keys at stake that no clause has taken so far */
} Upsert;

static bool is_one_row(const Upsert *upsert) {
    return upsert->write->action.rows.count == 1;
}

static Expr *clashes_on_any(const Upsert *upsert, ConstraintList keys, ExprList a, ExprList b) {
    Expr *any = NULL;
    LIST_FOREACH (key, keys)
        any = expr_connect(upsert->schema, EXPR_OR, any,
                           make_key_clash(upsert->binder, upsert->table, *key, a, b));
    return any ?: expr_boolean(upsert->schema, false);
}

static Expr *has_conflict(const Upsert *upsert, ConstraintList keys, ExprList row) {
    TableRows old = writer_read(upsert->binder, upsert->table);
    return make_exists(upsert->binder, old.rel, clashes_on_any(upsert, keys, row, old.columns));
}

/* The pairs of rows of the change that share one of the keys. */
static Rel *find_twins(const Upsert *upsert, const RowChange *change, ConstraintList keys) {
    ChangedRows a = change_read(upsert->schema, change), b = change_read(upsert->schema, change);
    return make_pairs(
        upsert->binder, a.rel, b.rel,
        expr_connect(upsert->schema, EXPR_AND,
                     make_order_test(upsert->binder, COMPARE_LESS, a.number, b.number),
                     clashes_on_any(upsert, keys, a.after, b.after)));
}

static void doubt_twins(const Upsert *upsert, ConstraintList keys) {
    if (!is_one_row(upsert))
        writer_caveat(upsert->binder, RANK_UNSURE, find_twins(upsert, &upsert->rest, keys), NULL,
                      _("two new rows of %s conflict with each other"), upsert->table->name);
}

static void add(const Upsert *upsert, RowChange change) {
    LIST_PUSH(upsert->binder->arena, &upsert->binder->writer->pending, change);
}

static void take_keys(Upsert *upsert, ConstraintList keys) {
    ChangedRows rows = change_read(upsert->schema, &upsert->rest);
    upsert->rest = change_narrow(upsert->binder, upsert->rest, rows,
                                 expr_not(upsert->schema, has_conflict(upsert, keys, rows.after)));
    LIST_APPEND(upsert->binder->arena, &upsert->rest.resolved, keys);
    LIST_REMOVE_IF(key, &upsert->open, LIST_HAS(keys, *key));
}

/* The old rows that some proposed row conflicts with. */
static RowChange change_conflicting(const Upsert *upsert, WriteKind kind, ConstraintList keys,
                                    const char *cause) {
    Binder *binder = upsert->binder;
    TableRows old = writer_read(binder, upsert->table);
    ChangedRows new = change_read(upsert->schema, &upsert->rest);
    Expr *is_met =
        make_exists(binder, new.rel, clashes_on_any(upsert, keys, new.after, old.columns));
    RowChange change = change_make(
        binder, (RowChange){kind, upsert->table, .cause = cause},
        (RowEdit){rel_filter(upsert->schema, old.rel, is_met), old.columns, old.position});
    change.syntax = upsert->write;
    return change;
}

static const char *describe_conflict(const Upsert *upsert, ConstraintList keys) {
    TextList names = {0};
    LIST_FOREACH (key, keys)
        LIST_PUSH(upsert->binder->arena, &names, describe_key(upsert->binder, *key));
    return arena_printf(upsert->binder->arena, _("on a conflict in %s"),
                        text_list_join(upsert->binder->arena, names, _(" or ")));
}

/* DO NOTHING and IGNORE */

static void keep_first_twin(Upsert *upsert, ConstraintList keys) {
    Binder *binder = upsert->binder;
    Schema *schema = upsert->schema;
    ChangedRows rows = change_read(schema, &upsert->rest),
                other = change_read(schema, &upsert->rest);
    Expr *is_earlier = make_order_test(binder, COMPARE_LESS, other.number, rows.number);
    Expr *clash = clashes_on_any(upsert, keys, rows.after, other.after);
    upsert->rest = change_narrow(
        binder, upsert->rest, rows,
        expr_not(schema, make_exists(binder, other.rel,
                                     expr_connect(schema, EXPR_AND, is_earlier, clash))));
}

/* The rows of a query come in any order, so any twin may be the first. */
static void keep_any_twin(Upsert *upsert, const AstConstraint *syntax) {
    Binder *binder = upsert->binder;
    Schema *schema = upsert->schema;
    ChangedRows rows = change_read(schema, &upsert->rest);
    Key key;
    if (!bind_key_of_row(binder, upsert->table, syntax, rows.after, &key))
        return;
    /* A row that does not clash even with itself is a group of its own. */
    Expr *group = expr_new(schema, EXPR_CASE, TYPE_INTEGER);
    group->args =
        list_of(binder, make_key_clash(binder, upsert->table, syntax, rows.after, rows.after),
                expr_constant(schema, value_integer(-1)));
    LIST_PUSH(binder->arena, &group->args, rows.number);
    Rel *distinct = rel_attach(schema, rel_new(schema, REL_DISTINCT), rows.rel, NULL);
    distinct->exprs = key.parts;
    LIST_PUSH(binder->arena, &distinct->exprs, group);
    distinct->bare = rows.after;
    rows.rel = distinct;
    upsert->rest = change_narrow(binder, upsert->rest, rows, NULL);
}

static void pass_over(Upsert *upsert, ConstraintList keys) {
    if (keys.count == 0)
        return;
    add(upsert, change_conflicting(upsert, WRITE_NOTHING, keys, describe_conflict(upsert, keys)));
    take_keys(upsert, keys);
    if (keys.count > 1)
        doubt_twins(upsert, keys);
    else if (upsert->write->action.source)
        keep_any_twin(upsert, keys.items[0]);
    else if (!is_one_row(upsert))
        keep_first_twin(upsert, keys);
}

/* DO UPDATE and ON DUPLICATE KEY UPDATE */

/* Of several old rows, the one that has the first of the keys is updated. */
static Expr *meets_first(const Upsert *upsert, ConstraintList keys, ExprList new, ExprList old) {
    Schema *schema = upsert->schema;
    Expr *meets = NULL;
    for (int i = 0; i < keys.count; i++) {
        Expr *clash = clashes_on_any(upsert, (ConstraintList){keys.items + i, 1}, new, old);
        if (i > 0)
            clash = expr_connect(
                schema, EXPR_AND, clash,
                expr_not(schema, has_conflict(upsert, (ConstraintList){keys.items, i}, new)));
        meets = expr_connect(schema, EXPR_OR, meets, clash);
    }
    return meets ?: expr_boolean(schema, false);
}

/* Each old row with the proposed row that meets it as its new values. */
static RowChange pair_conflicts(const Upsert *upsert, ConstraintList keys) {
    Binder *binder = upsert->binder;
    TableRows old = writer_read(binder, upsert->table);
    ChangedRows pairs = change_read(upsert->schema, &upsert->rest);
    pairs.rel =
        make_pairs(binder, pairs.rel, old.rel, meets_first(upsert, keys, pairs.after, old.columns));
    pairs.before = old.columns;
    pairs.position = old.position;
    return change_narrow(binder, upsert->rest, pairs, NULL);
}

static void name_proposed_row(const Upsert *upsert, const char *name, ExprList row) {
    Binder *binder = upsert->binder;
    Scope scope = scope_of_row(binder, upsert->table, name, row);
    LIST_FOREACH (column, scope) {
        column->hidden = binder->dialect->typing != TYPING_STRICT;
        LIST_PUSH(binder->arena, &binder->block->scope, *column);
    }
}

/* A later row may meet an old one that is updated already, or that has got its key by that. */
static void doubt_second_touch(const Upsert *upsert, const RowChange *update,
                               const RowChange *pairs, ConstraintList keys) {
    Binder *binder = upsert->binder;
    Schema *schema = upsert->schema;
    ChangedRows a = change_read(schema, pairs), b = change_read(schema, pairs);
    Expr *meet_one_row =
        expr_connect(schema, EXPR_AND, make_order_test(binder, COMPARE_LESS, a.number, b.number),
                     make_order_test(binder, COMPARE_EQUAL, a.position, b.position));
    if (keys.count > 1)
        writer_caveat(binder, RANK_UNSURE, make_pairs(binder, a.rel, b.rel, meet_one_row), NULL,
                      _("two new rows conflict with one row of %s"), upsert->table->name);
    ChangedRows rows = change_read(schema, update);
    ConstraintList moved = keys_at_stake(binder, update);
    LIST_FOREACH (key, moved) {
        if (!LIST_HAS(keys, *key))
            continue;
        Expr *stays = make_key_clash(binder, upsert->table, *key, rows.before, rows.after);
        Expr *moves = expr_not(schema, expr_compare(schema, COMPARE_SAME, stays,
                                                    expr_boolean(schema, true), COLLATION_BINARY));
        Expr *has_more = make_exists(binder, make_several(binder, &upsert->rest), NULL);
        writer_caveat(binder, RANK_UNSURE,
                      rel_filter(schema, rows.rel, expr_connect(schema, EXPR_AND, moves, has_more)),
                      NULL, _("an upsert of several rows changes a key of %s"),
                      upsert->table->name);
    }
}

static void check_twins(const Upsert *upsert, const AstAction *action, ConstraintList keys) {
    Binder *binder = upsert->binder;
    if (is_one_row(upsert) || action->condition ||
        !dialect_has(binder->dialect, REFUSES_SECOND_TOUCH))
        doubt_twins(upsert, keys);
    else
        writer_caveat(binder, RANK_REFUSES, find_twins(upsert, &upsert->rest, keys), "21000",
                      _("the upsert would change a row of %s twice"), upsert->table->name);
}

static void update_on_conflict(Upsert *upsert, const AstAction *action, ConstraintList keys) {
    Binder *binder = upsert->binder;
    const AstWrite *write = upsert->write;
    RowChange pairs = pair_conflicts(upsert, keys);
    ChangedRows rows = change_read(upsert->schema, &pairs);
    binder->block->scope = scope_of_row(
        binder, upsert->table, write->target->alias.text ?: upsert->table->name, rows.before);
    name_proposed_row(upsert,
                      dialect_has(binder->dialect, ASSIGNS_IN_TURN) ? PROPOSED_ROW : "excluded",
                      rows.after);
    if (write->row_alias.text)
        name_proposed_row(upsert, write->row_alias.text, rows.after);
    /* The filter gets its condition last, since parameters take their types in that order. */
    Rel *filter = rel_filter(upsert->schema, rows.rel, expr_boolean(upsert->schema, true));
    check_twins(upsert, action, keys);
    RowChange update = bind_update_of(
        binder, (RowChange){.table = upsert->table, write, describe_conflict(upsert, keys)}, action,
        (RowEdit){filter, rows.before, rows.position, .may_repeat = !is_one_row(upsert)});
    if (action->condition)
        filter->condition = bind_condition(binder, action->condition);
    add(upsert, update);
    if (!is_one_row(upsert))
        doubt_second_touch(upsert, &update, &pairs, keys);
    /* InnoDB may look for the parent before it finds the conflict. */
    Expr *lacks = dialect_has(binder->dialect, CHECKS_REFERENCES_BY_ROW)
                      ? lacks_parent(binder, &upsert->rest, rows)
                      : NULL;
    if (lacks)
        writer_caveat(binder, RANK_MAY_REFUSE, rel_filter(upsert->schema, rows.rel, lacks), NULL,
                      _("a row that is not inserted needs its parent"));
    take_keys(upsert, keys);
}

/* Which keys a clause is for */

static bool has_same_parts(ExprList a, ExprList b) {
    return LIST_ALL(x, a, LIST_ANY(y, b, expr_equal(*x, *y))) &&
           LIST_ALL(y, b, LIST_ANY(x, a, expr_equal(*x, *y)));
}

static bool has_all_conjuncts(Binder *binder, Expr *given, Expr *needed) {
    ExprList a = {0}, b = {0};
    expr_conjuncts(binder->arena, given, &a);
    expr_conjuncts(binder->arena, needed, &b);
    return LIST_ALL(y, b, LIST_ANY(x, a, expr_equal(*x, *y)));
}

static ConstraintList keys_named_by(const Upsert *upsert, const AstBranch *branch) {
    Binder *binder = upsert->binder;
    Table *table = upsert->table;
    ExprList row = writer_read(binder, table).columns, parts = {0};
    binder->block->scope =
        scope_of_row(binder, table, upsert->write->target->alias.text ?: table->name, row);
    LIST_FOREACH (part, branch->key)
        LIST_PUSH(binder->arena, &parts, bind_expr(binder, *part));
    Expr *condition = branch->key_condition ? bind_condition(binder, branch->key_condition) : NULL;
    ConstraintList named = {0};
    LIST_FOREACH (syntax, table->definition->constraints) {
        Key key;
        if (syntax->kind <= CONSTRAINT_UNIQUE && !syntax->deferrable &&
            (branch->key_name.text ? g_strcmp0(syntax->name.text, branch->key_name.text) == 0
                                   : syntax->parts.count <= parts.count &&
                                         bind_key_of_row(binder, table, syntax, row, &key) &&
                                         has_same_parts(key.parts, parts) &&
                                         has_all_conjuncts(binder, condition, key.condition)))
            LIST_PUSH(binder->arena, &named, syntax);
    }
    /* The engine knows the names that it gave, and more of what implies what. */
    if (named.count == 0)
        binder_fail(binder, ERROR_UNMODELLED, branch->action.span,
                    _("no key of %s is known to be the one that this names"), table->name);
    return named;
}

/* MySQL tries the primary key, then the keys without NULL, and then the others. */
static int rank_of_key(const Upsert *upsert, const AstConstraint *key) {
    const Table *table = upsert->table;
    if (key->kind == CONSTRAINT_PRIMARY_KEY)
        return 0;
    return 1 +
           LIST_ANY(
               part, key->parts,
               !part->column.text ||
                   !table->columns
                        .items[MAX(0, table_find_column(upsert->schema, table, part->column.text))]
                        .definition->not_null);
}

static ConstraintList keys_of_branch(const Upsert *upsert, const AstBranch *branch) {
    bool takes_any = branch->key.count == 0 && !branch->key_name.text;
    ConstraintList named = takes_any ? upsert->open : keys_named_by(upsert, branch), keys = {0};
    for (int rank = 0; rank < 3; rank++)
        LIST_FOREACH (key, upsert->open)
            if (LIST_HAS(named, *key) && rank_of_key(upsert, *key) == rank)
                LIST_PUSH(upsert->binder->arena, &keys, *key);
    if (keys.count > 1 && branch->action.kind == WRITE_UPDATE &&
        !dialect_has(upsert->binder->dialect, ASSIGNS_IN_TURN) && takes_any)
        writer_give_up(upsert->binder, _("an update on a conflict in any key is not modelled"));
    return keys;
}

/* The whole */

static void replace(Upsert *upsert) {
    const Table *table = upsert->table;
    ConstraintList keys = upsert->open;
    if (LIST_ANY(each, table->definition->constraints,
                 each->kind == CONSTRAINT_FOREIGN_KEY &&
                     catalog_same_name(upsert->schema->catalog, each->parent.text, table->name)))
        writer_give_up(upsert->binder,
                       _("replacing rows that refer to each other is not modelled"));
    doubt_twins(upsert, keys);
    add(upsert, change_conflicting(upsert, WRITE_DELETE, keys, describe_conflict(upsert, keys)));
    LIST_APPEND(upsert->binder->arena, &upsert->rest.resolved, keys);
}

/* What is left of the keys is resolved as the statement or the schema says. */
static void resolve_open_keys(Upsert *upsert) {
    const AstWrite *write = upsert->write;
    ConstraintList keys = upsert->open;
    LIST_KEEP(upsert->binder->arena, &keys);
    if (keys.count == 0)
        return;
    Resolution resolution = MAX(write->resolution ?: keys.items[0]->resolution, RESOLVE_FAIL);
    bool is_mixed = LIST_ANY(
        key, keys, MAX(write->resolution ?: (*key)->resolution, RESOLVE_FAIL) != resolution);
    if (is_mixed || (resolution == RESOLVE_REPLACE && write->branches.count > 0))
        writer_give_up(upsert->binder, _("resolving conflicts in several ways is not modelled"));
    else if (resolution == RESOLVE_IGNORE)
        pass_over(upsert, keys);
    else if (resolution == RESOLVE_REPLACE)
        replace(upsert);
}

static void ignore_faulty_rows(Upsert *upsert) {
    Binder *binder = upsert->binder;
    ChangedRows rows = change_read(upsert->schema, &upsert->rest);
    Expr *passes = passes_row_checks(binder, &upsert->rest, rows);
    Expr *lacks = dialect_has(binder->dialect, IGNORE_TAKES_DEFAULTS)
                      ? lacks_parent(binder, &upsert->rest, rows)
                      : NULL;
    upsert->rest = change_narrow(binder, upsert->rest, rows,
                                 expr_connect(upsert->schema, EXPR_AND, passes,
                                              lacks ? expr_not(upsert->schema, lacks) : NULL));
}

void resolve_conflicts(Binder *binder, const AstWrite *write, RowChange proposed) {
    Upsert upsert = {binder,         binder->schema, write,
                     proposed.table, proposed,       keys_at_stake(binder, &proposed)};
    if (write->resolution == RESOLVE_IGNORE && write->branches.count > 0)
        writer_give_up(binder, _("IGNORE beside a clause for conflicts is not modelled"));
    if (write->resolution == RESOLVE_IGNORE)
        ignore_faulty_rows(&upsert);
    else
        check_changed_rows(binder, &proposed, RANK_REFUSES);
    if (write->branches.count > 1 && !is_one_row(&upsert))
        doubt_twins(&upsert, upsert.open);
    LIST_FOREACH (branch, write->branches) {
        ConstraintList keys = keys_of_branch(&upsert, branch);
        if (LIST_ANY(key, keys, (*key)->deferrable))
            writer_give_up(binder, _("a conflict in a deferrable key is not modelled"));
        if (branch->action.kind == WRITE_UPDATE)
            update_on_conflict(&upsert, &branch->action, keys);
        else
            pass_over(&upsert, keys);
    }
    resolve_open_keys(&upsert);
    add(&upsert, upsert.rest);
}
