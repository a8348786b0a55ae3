/*
 * Foreign keys under a write: their actions, and the rows that would be left without a parent.
 *
 * An action is a change of its own, and may call for more. Parents go before their children, so
 * that a table which many paths lead to is passed on once. A cycle is followed for a few rounds.
 */
#include "base/language.h"
#include "sql/plan/writer.h"

#include <assert.h>

/* One more than the rows of a table that the solver is usually asked about. */
enum { MOST_ROUNDS = 4 };

typedef struct {
    const AstConstraint *syntax;
    Table *child;
    Table *parent;
    IntList columns;
    IntList parent_columns;
} Reference;

typedef LIST(Reference) ReferenceList;

static IntList columns_named(Binder *binder, const Table *table, AstKeyParts parts) {
    IntList columns = {0};
    LIST_FOREACH (part, parts)
        LIST_PUSH(binder->arena, &columns,
                  part->column.text ? table_find_column(binder->schema, table, part->column.text)
                                    : -1);
    return columns;
}

static IntList referenced_columns(Binder *binder, const Table *parent,
                                  const AstConstraint *syntax) {
    const AstConstraint *key =
        LIST_FIND(each, parent->definition->constraints, each->kind == CONSTRAINT_PRIMARY_KEY);
    IntList columns = {0};
    LIST_FOREACH (name, syntax->parent_columns)
        LIST_PUSH(binder->arena, &columns, table_find_column(binder->schema, parent, name->text));
    return columns.count == 0 && key ? columns_named(binder, parent, key->parts) : columns;
}

static void add_reference(Binder *binder, Table *child, const AstConstraint *syntax,
                          ReferenceList *references) {
    Table *parent =
        schema_find_table(binder->schema, syntax->parent_qualifier.text, syntax->parent.text);
    if (syntax->enforcement == NOT_ENFORCED || child->definition->ignores_foreign_keys)
        return;
    Reference reference = {syntax, child, parent, columns_named(binder, child, syntax->parts)};
    if (parent)
        reference.parent_columns = referenced_columns(binder, parent, syntax);
    LIST_PUSH(binder->arena, references, reference);
}

/* Those from the table, and those to it. */
static ReferenceList references_of(Binder *binder, const Table *table) {
    ReferenceList references = {0};
    LIST_FOREACH (child, binder->schema->tables)
        LIST_FOREACH (syntax, (*child)->definition->constraints)
            if (syntax->kind == CONSTRAINT_FOREIGN_KEY &&
                (*child == table ||
                 catalog_same_name(binder->schema->catalog, syntax->parent.text, table->name)))
                add_reference(binder, *child, syntax, &references);
    return references;
}

/* False, after giving up, if the plans cannot say what the engine does about it. */
static bool require_modelled(Binder *binder, const Reference *reference) {
    const AstConstraint *syntax = reference->syntax;
    bool is_modelled =
        reference->parent && reference->columns.count == reference->parent_columns.count &&
        !LIST_HAS(reference->columns, -1) && !LIST_HAS(reference->parent_columns, -1) &&
        !reference->parent->definition->unmodelled && !reference->child->definition->unmodelled &&
        !reference->child->definition->triggers_disabled &&
        !reference->parent->definition->triggers_disabled && syntax->enforcement == ENFORCED &&
        !(syntax->match_full && reference->columns.count > 1) &&
        !(syntax->deferrable && binder->writer->is_script) &&
        !LIST_ANY(part, syntax->parts, part->overlaps);
    if (!is_modelled)
        writer_give_up(
            binder, _("what the foreign key at %s does to a write is not modelled"),
            source_place(binder->arena, binder->schema->catalog->source, syntax->span.start));
    return is_modelled;
}

/* MariaDB enforces what MySQL 8 ignores. */
static bool may_be_ignored(const Binder *binder, const Reference *reference) {
    return reference->syntax->is_inline &&
           dialect_has(binder->dialect, MAY_IGNORE_INLINE_REFERENCES) &&
           (binder->dialect->releases & ON_MYSQL_8);
}

static Expr *make_link(Binder *binder, const Reference *reference, ExprList child,
                       ExprList parent) {
    Schema *schema = binder->schema;
    RowBinder inner;
    Binder *own = row_binder_start(&inner, binder, reference->child, (ExprList){0});
    Expr *link = NULL;
    for (int i = 0; i < reference->columns.count; i++) {
        Expr *key = expr_copy(schema, parent.items[reference->parent_columns.items[i]]);
        Expr *value = expr_copy(schema, child.items[reference->columns.items[i]]);
        link = expr_connect(schema, EXPR_AND, link,
                            make_comparison(own, COMPARE_EQUAL,
                                            binder_place(own, key, reference->syntax->span),
                                            binder_place(own, value, reference->syntax->span)));
    }
    return row_binder_finish(&inner, binder) ? link : expr_boolean(schema, false);
}

/* Actions */

static bool takes_key_away(const RowChange *change, const Reference *reference) {
    return change->table == reference->parent &&
           (change->kind == WRITE_DELETE ||
            (change->kind == WRITE_UPDATE && change_assigns(change, reference->parent_columns)));
}

/* The rows of the change that the child refers to, and that lose the key. */
static Rel *lost_parents(Binder *binder, const Reference *reference, const RowChange *change,
                         ChangedRows rows, ExprList child) {
    Schema *schema = binder->schema;
    Expr *stays = NULL;
    LIST_FOREACH (column, reference->parent_columns)
        if (change->kind == WRITE_UPDATE)
            stays = expr_connect(schema, EXPR_AND, stays,
                                 expr_compare(schema, COMPARE_SAME, rows.before.items[*column],
                                              rows.after.items[*column], COLLATION_BINARY));
    return rel_filter(schema, rows.rel,
                      expr_connect(schema, EXPR_AND,
                                   make_link(binder, reference, child, rows.before),
                                   stays ? expr_not(schema, stays) : NULL));
}

static Expr *loses_parent(Binder *binder, const Reference *reference, RowChangeList changes,
                          ExprList child) {
    Expr *loses = NULL;
    LIST_FOREACH (change, changes)
        if (takes_key_away(change, reference))
            loses =
                expr_connect(binder->schema, EXPR_OR, loses,
                             make_exists(binder,
                                         lost_parents(binder, reference, change,
                                                      change_read(binder->schema, change), child),
                                         NULL));
    return loses;
}

static ReferenceAction action_on(const Binder *binder, const Reference *reference, WriteKind kind) {
    if (may_be_ignored(binder, reference))
        return ACTION_NONE;
    return kind == WRITE_DELETE ? reference->syntax->on_delete : reference->syntax->on_update;
}

static Expr *new_reference(Binder *binder, const Reference *reference, const RowChange *cause,
                           ExprList child, int part) {
    int index = reference->columns.items[part];
    ReferenceAction action = action_on(binder, reference, cause->kind);
    NameList reset = cause->kind == WRITE_DELETE ? reference->syntax->reset : (NameList){0};
    if (reset.count > 0 &&
        !LIST_ANY(name, reset,
                  table_find_column(binder->schema, reference->child, name->text) == index))
        return NULL;
    if (action != ACTION_CASCADE)
        return action == ACTION_SET_NULL ? expr_constant(binder->schema, value_null())
                                         : bind_default(binder, reference->child, index);
    ChangedRows parents = change_read(binder->schema, cause);
    return convert_for_storing(
        binder, reference->child, index,
        expr_subquery(binder->schema, EXPR_SCALAR,
                      lost_parents(binder, reference, cause, parents, child),
                      parents.after.items[reference->parent_columns.items[part]]));
}

/* InnoDB refuses these, each in its own circumstances. */
static bool is_beyond_model(const Binder *binder, const Reference *reference, WriteKind kind) {
    return dialect_has(binder->dialect, CHECKS_REFERENCES_BY_ROW) &&
           (action_on(binder, reference, kind) == ACTION_SET_DEFAULT ||
            (kind == WRITE_UPDATE && reference->child == reference->parent));
}

/* The causes are deletes, or one update. False if they call for nothing. */
static bool act(Binder *binder, const Reference *reference, RowChangeList causes,
                RowChange *change) {
    static const char *const ACTIONS[] = {[ACTION_CASCADE] = "CASCADE",
                                          [ACTION_SET_NULL] = "SET NULL",
                                          [ACTION_SET_DEFAULT] = "SET DEFAULT"};
    const RowChange *cause = causes.items;
    ReferenceAction action = action_on(binder, reference, cause->kind);
    if (!takes_key_away(cause, reference) || action < ACTION_CASCADE ||
        !require_modelled(binder, reference))
        return false;
    if (is_beyond_model(binder, reference, cause->kind))
        writer_give_up(binder, _("this action of a foreign key of %s is not modelled"),
                       reference->child->name);
    TableRows rows = writer_read(binder, reference->child);
    RowEdit edit = {
        rel_filter(binder->schema, rows.rel, loses_parent(binder, reference, causes, rows.columns)),
        rows.columns, rows.position};
    bool deletes = cause->kind == WRITE_DELETE && action == ACTION_CASCADE;
    if (!deletes)
        edit.after =
            (ExprList){ARENA_ARRAY(binder->arena, Expr *, rows.columns.count), rows.columns.count};
    for (int i = 0; !deletes && i < reference->columns.count; i++)
        edit.after.items[reference->columns.items[i]] =
            new_reference(binder, reference, cause, rows.columns, i);
    const char *why = arena_printf(binder->arena, _("by ON %s %s of %s"),
                                   cause->kind == WRITE_DELETE ? "DELETE" : "UPDATE",
                                   ACTIONS[action], describe_key(binder, reference->syntax));
    *change = change_make(
        binder, (RowChange){deletes ? WRITE_DELETE : WRITE_UPDATE, reference->child, .cause = why},
        edit);
    /* Another action may delete the row first. */
    if (!deletes)
        check_changed_rows(binder, change, RANK_MAY_REFUSE);
    writer_apply(binder, reference->child, (RowChangeList){change, 1});
    return true;
}

typedef struct {
    Binder *binder;
    RowChangeList *changes;
    IntList waiting; /* the changes whose actions are still to come */
    TableList seen;  /* by `order_tables` */
    TableList children_first;
    TableList passed; /* each table once for every time that its changes were passed on */
} Follower;

static void order_tables(Follower *follower, Table *table) {
    Binder *binder = follower->binder;
    if (LIST_HAS(follower->seen, table))
        return;
    LIST_PUSH(binder->arena, &follower->seen, table);
    ReferenceList references = references_of(binder, table);
    LIST_FOREACH (each, references)
        if (each->parent == table &&
            MAX(each->syntax->on_delete, each->syntax->on_update) >= ACTION_CASCADE)
            order_tables(follower, each->child);
    LIST_PUSH(binder->arena, &follower->children_first, table);
}

/* The next update of the table that waits, or else all its deletes. */
static RowChangeList take_waiting(Follower *follower, const Table *table) {
    const RowChange *all = follower->changes->items;
    const int *update =
        LIST_FIND(i, follower->waiting, all[*i].table == table && all[*i].kind == WRITE_UPDATE);
    int only = update ? *update : -1;
    RowChangeList taken = {0};
    LIST_FOREACH (i, follower->waiting)
        if (only < 0 ? all[*i].table == table : *i == only)
            LIST_PUSH(follower->binder->arena, &taken, all[*i]);
    LIST_REMOVE_IF(i, &follower->waiting, only < 0 ? all[*i].table == table : *i == only);
    return taken;
}

static void doubt_further_rounds(Binder *binder, RowChangeList causes) {
    LIST_FOREACH (cause, causes)
        writer_caveat(binder, RANK_UNSURE, change_read(binder->schema, cause).rel, NULL,
                      _("the actions of foreign keys go on for more than %d rounds"), MOST_ROUNDS);
}

static void add_change(Follower *follower, RowChange change, bool waits) {
    Arena *arena = follower->binder->arena;
    if (waits)
        LIST_PUSH(arena, &follower->waiting, follower->changes->count);
    LIST_PUSH(arena, follower->changes, change);
}

static bool deletes_own_rows(const Binder *binder, const Reference *reference, WriteKind kind) {
    return reference->child == reference->parent && kind == WRITE_DELETE &&
           action_on(binder, reference, kind) == ACTION_CASCADE;
}

/* Adds the deletes that follow within the table itself, so that its children see them all. */
static void delete_descendants(Follower *follower, ReferenceList references,
                               RowChangeList *causes) {
    Binder *binder = follower->binder;
    RowChangeList last = *causes;
    for (int round = 0; round < MOST_ROUNDS && last.count > 0; round++) {
        RowChangeList next = {0};
        RowChange change;
        LIST_FOREACH (reference, references) {
            if (deletes_own_rows(binder, reference, last.items[0].kind) &&
                act(binder, reference, last, &change)) {
                change.is_further = round > 0;
                add_change(follower, change, false);
                LIST_PUSH(binder->arena, &next, change);
            }
        }
        LIST_APPEND(binder->arena, causes, next);
        last = next;
    }
    doubt_further_rounds(binder, last);
}

static void pass_on(Follower *follower, Table *table) {
    Binder *binder = follower->binder;
    RowChangeList causes = take_waiting(follower, table);
    assert(causes.items);
    ReferenceList references = references_of(binder, table);
    if (!LIST_ANY(each, references, takes_key_away(causes.items, each)))
        return;
    int rounds = 0;
    LIST_FOREACH (earlier, follower->passed)
        rounds += *earlier == table;
    LIST_PUSH(binder->arena, &follower->passed, table);
    if (rounds >= MOST_ROUNDS) {
        doubt_further_rounds(binder, causes);
        return;
    }
    delete_descendants(follower, references, &causes);
    RowChange change;
    LIST_FOREACH (reference, references) {
        if (!deletes_own_rows(binder, reference, causes.items[0].kind) &&
            act(binder, reference, causes, &change)) {
            change.is_further = rounds > 0;
            add_change(follower, change, true);
        }
    }
}

static bool returns_rows(const Binder *binder, const AstWrite *write) {
    return LIST_ANY(query, binder->writer->syntax->queries,
                    (*query)->write == write && (*query)->select.items.count > 0);
}

/* Whether it shows if the action reaches a row before the change itself does. */
static bool may_overtake(const Binder *binder, const RowChange *action, const RowChange *change) {
    const Table *table = change->table;
    return !action->syntax && action->table == table &&
           (change->kind == WRITE_UPDATE || returns_rows(binder, change->syntax) ||
            LIST_ANY(column, action->blank, table->columns.items[*column].definition->not_null));
}

/* SQLite runs the actions after each row, and not after the statement. */
static void doubt_early_actions(Binder *binder, RowChangeList changes) {
    LIST_FOREACH (change, changes)
        if (dialect_has(binder->dialect, READS_OWN_CHANGES) && change->syntax &&
            LIST_ANY(action, changes, may_overtake(binder, action, change)))
            writer_caveat(binder, RANK_UNSURE, make_several(binder, change), NULL,
                          _("a foreign key's action may reach a row of %s before the write does"),
                          change->table->name);
}

void follow_references(Binder *binder, RowChangeList *changes) {
    Follower follower = {binder, changes};
    for (int i = 0; i < changes->count; i++) {
        if (changes->items[i].kind == WRITE_UPDATE || changes->items[i].kind == WRITE_DELETE) {
            LIST_PUSH(binder->arena, &follower.waiting, i);
            order_tables(&follower, changes->items[i].table);
        }
    }
    while (follower.waiting.count > 0 && binder_has_room(binder, binder->writer->span)) {
        Table **table = &follower.children_first.items[follower.children_first.count - 1];
        while (!LIST_ANY(i, follower.waiting, changes->items[*i].table == *table))
            table--;
        pass_on(&follower, *table);
    }
    doubt_early_actions(binder, *changes);
}

/* Checks */

static bool gives_reference(const RowChange *change, const Reference *reference) {
    return change->table == reference->child && change_assigns(change, reference->columns) &&
           !LIST_ANY(column, reference->columns, LIST_HAS(change->blank, *column));
}

static Expr *is_orphan(Binder *binder, const Reference *reference, ExprList child,
                       TableRows parents) {
    Schema *schema = binder->schema;
    Expr *orphan = NULL;
    LIST_FOREACH (column, reference->columns)
        orphan = expr_connect(schema, EXPR_AND, orphan,
                              expr_not(schema, expr_is_null(schema, child.items[*column])));
    Expr *link = make_link(binder, reference, child, parents.columns);
    return expr_connect(schema, EXPR_AND, orphan,
                        expr_not(schema, make_exists(binder, parents.rel, link)));
}

Expr *lacks_parent(Binder *binder, const RowChange *change, ChangedRows rows) {
    ReferenceList references = references_of(binder, change->table);
    Expr *lacks = NULL;
    LIST_FOREACH (reference, references) {
        if (!gives_reference(change, reference) || !require_modelled(binder, reference))
            continue;
        Expr *orphan =
            is_orphan(binder, reference, rows.after, writer_read(binder, reference->parent));
        /* Its parent may be among the new rows, or not be looked for. */
        if (reference->parent == change->table || may_be_ignored(binder, reference))
            writer_caveat(binder, RANK_UNSURE, rel_filter(binder->schema, rows.rel, orphan), NULL,
                          _("a new row of %s has no parent so far"), change->table->name);
        lacks = expr_connect(binder->schema, EXPR_OR, lacks, orphan);
    }
    return lacks;
}

static TableRows read_at_start(Binder *binder, Table *table, ContentsList start) {
    const Contents *contents = LIST_FIND(each, start, each->table == table);
    return table_read(binder->schema, table,
                      contents ? contents->rows : schema_scan(binder->schema, table));
}

/* Whether a check of the parent's loss may come before what would have made it pass. */
static bool may_check_early(const Binder *binder, const Reference *reference, RowChangeList changes,
                            const RowChange *loss) {
    ReferenceAction action = action_on(binder, reference, loss->kind);
    bool is_immediate =
        action == ACTION_RESTRICT || dialect_has(binder->dialect, CHECKS_REFERENCES_BY_ROW);
    return action < ACTION_CASCADE &&
           LIST_ANY(other, changes,
                    is_immediate
                        ? other->table == reference->child ||
                              (other->table == reference->parent && other->assigned.count > 0)
                        : other->table == reference->child && !other->syntax &&
                              dialect_has(binder->dialect, QUEUES_CASCADES));
}

static void check_in_passing(Binder *binder, const Reference *reference, RowChangeList changes,
                             ContentsList start) {
    Schema *schema = binder->schema;
    LIST_FOREACH (change, changes) {
        Rel *rows = NULL;
        if (takes_key_away(change, reference) &&
            may_check_early(binder, reference, changes, change)) {
            TableRows children = read_at_start(binder, reference->child, start);
            rows = rel_filter(
                schema, children.rel,
                loses_parent(binder, reference, (RowChangeList){change, 1}, children.columns));
        } else if (gives_reference(change, reference) && change->syntax &&
                   dialect_has(binder->dialect, CHECKS_REFERENCES_BY_ROW) &&
                   LIST_ANY(other, changes, other->table == reference->parent)) {
            ChangedRows children = change_read(schema, change);
            rows = rel_filter(schema, children.rel,
                              is_orphan(binder, reference, children.after,
                                        read_at_start(binder, reference->parent, start)));
        }
        if (rows)
            writer_caveat(binder, RANK_MAY_REFUSE, rows, NULL,
                          _("%s of %s is without its parent for a moment"),
                          describe_key(binder, reference->syntax), reference->child->name);
    }
}

static void check_reference(Binder *binder, const Reference *reference, RowChangeList changes,
                            ContentsList start) {
    bool is_at_stake = LIST_ANY(change, changes,
                                gives_reference(change, reference) ||
                                    (takes_key_away(change, reference) &&
                                     action_on(binder, reference, change->kind) < ACTION_CASCADE));
    if (!is_at_stake || !require_modelled(binder, reference))
        return;
    TableRows children = writer_read(binder, reference->child);
    Expr *orphan =
        is_orphan(binder, reference, children.columns, writer_read(binder, reference->parent));
    bool may_pass_over =
        dialect_has(binder->dialect, IGNORE_TAKES_DEFAULTS) &&
        LIST_ANY(change, changes, change->syntax && change->syntax->resolution == RESOLVE_IGNORE);
    writer_caveat(
        binder, may_pass_over || may_be_ignored(binder, reference) ? RANK_UNSURE : RANK_REFUSES,
        rel_filter(binder->schema, children.rel, orphan), "23503",
        _("%s of %s would refer to no row of %s"), describe_key(binder, reference->syntax),
        reference->child->name, reference->parent->name);
    check_in_passing(binder, reference, changes, start);
}

void check_references(Binder *binder, RowChangeList changes, ContentsList start) {
    TableList tables = {0};
    ConstraintList checked = {0};
    LIST_FOREACH (change, changes) {
        if (LIST_HAS(tables, change->table))
            continue;
        LIST_PUSH(binder->arena, &tables, change->table);
        ReferenceList references = references_of(binder, change->table);
        LIST_FOREACH (reference, references) {
            if (!LIST_HAS(checked, reference->syntax))
                check_reference(binder, reference, changes, start);
            LIST_PUSH(binder->arena, &checked, reference->syntax);
        }
    }
}
