/* CREATE TABLE, and the statements that add to a table. */
#include "base/language.h"
#include "base/spelling.h"
#include "base/words.h"
#include "sql/plan/loader.h"
#include "sql/syntax/limit.h"

bool change_constraint(Loader *loader, AstConstraints *constraints, const AstChange *change) {
    AstConstraint *named = LIST_FIND(
        each, *constraints,
        each->name.text && catalog_same_name(loader->catalog, each->name.text, change->name.text));
    if (named && change->kind == CHANGE_DROP_CONSTRAINT)
        LIST_REMOVE_IF(each, constraints, each == named);
    else if (named && named->enforcement == ENFORCED_ON_NEW_ROWS)
        named->enforcement = ENFORCED;
    return named != NULL;
}

static void change_column(Loader *loader, CatalogTable *table, const AstChange *change) {
    int index = catalog_find_column(loader->catalog, table, change->column.name.text);
    if (index < 0) {
        loader_fail(loader, change->column.name, _("is not a column of this table"));
        return;
    }
    CatalogColumn *column = &table->columns.items[index];
    if (change->kind != CHANGE_REDEFINE) {
        column_change(&column->syntax, change);
        return;
    }
    /* MariaDB drops the CHECK that was written with the column, and MySQL keeps it. */
    LIST_FOREACH (check, table->constraints)
        if (check->kind == CONSTRAINT_CHECK && check->is_inline &&
            check->span.end < change->column.name.span.start &&
            catalog_mentions(loader->catalog, check->condition, column->name))
            *check = (AstConstraint){CONSTRAINT_CHECK, check->span, .condition = check->condition,
                                     .enforcement = ENFORCED_ON_NEW_ROWS};
    *column = column_declare(loader, table, change->column);
}

static void change_table(Loader *loader, CatalogTable *table, const AstChange *change) {
    ChangeKind kind = change->kind;
    if (kind == CHANGE_DISABLE_TRIGGERS || kind == CHANGE_ENABLE_TRIGGERS)
        table->triggers_disabled = kind == CHANGE_DISABLE_TRIGGERS;
    else if (kind == CHANGE_DISABLE_ROW_SECURITY || kind == CHANGE_ENABLE_ROW_SECURITY)
        table->hides_rows = kind == CHANGE_ENABLE_ROW_SECURITY;
    else if (kind == CHANGE_VALIDATE)
        change_constraint(loader, &table->constraints, change);
    else if (!table->unmodelled)
        change_column(loader, table, change);
}

static void add_column(Loader *loader, CatalogTable *table, const DdlStatement *statement,
                       const AstColumn *column) {
    bool exists = catalog_find_column(loader->catalog, table, column->name.text) >= 0;
    /* An earlier statement that is not understood may have dropped the old one. */
    if (exists && (table->unmodelled || (statement->kind == DDL_ALTER && statement->if_needed)))
        table->unmodelled = table->unmodelled ?: statement;
    else if (exists)
        loader_fail(loader, column->name, _("is a column of this table already"));
    else if (table->columns.count == LIMIT_COLUMNS)
        limit_refuse(loader->error, loader->catalog->source, column->name.span, LIMIT_COLUMNS,
                     N_("columns"));
    else
        LIST_PUSH(loader->arena, &table->columns, column_declare(loader, table, *column));
}

/* A table that shares its rows, as a partition or by inheritance, is not modelled on its own. */
static void relate(Loader *loader, CatalogTable *table, const DdlStatement *statement,
                   CatalogTable *other) {
    /* An engine can then be given rows for it. */
    LIST_FOREACH (column, other->columns)
        if (statement->kind == DDL_TABLE && statement->bound.kind == BOUND_NONE &&
            catalog_find_column(loader->catalog, table, column->name) < 0)
            LIST_PUSH(loader->arena, &table->columns, *column);
    if (statement->bound.kind == BOUND_NONE) {
        other->unmodelled = statement;
        return;
    }
    CatalogTable *parent = statement->kind == DDL_TABLE ? other : table;
    CatalogTable *partition = statement->kind == DDL_TABLE ? table : other;
    DdlStatement *tie = arena_copy(loader->arena, statement, sizeof *statement);
    tie->unmodelled = _("a partition's bound");
    partition->unmodelled = partition->unmodelled ?: tie;
    LIST_PUSH(loader->arena, &parent->partitions,
              (CatalogPartition){statement->bound, partition, tie});
}

static void add_constraint(Loader *loader, CatalogTable *table, const DdlStatement *statement,
                           AstConstraint constraint) {
    if (statement->only && constraint.kind <= CONSTRAINT_UNIQUE)
        constraint.partitions_without = table->partitions.count;
    /* The search path may change before the reference is looked at. */
    AstObject object = {constraint.parent_qualifier, constraint.parent};
    const CatalogTable *parent = object.name.text ? loader_find_table(loader, object) : NULL;
    if (parent && (parent->qualifier || dialect_has(loader->catalog->dialect, FOLDS_NAMES)))
        constraint.parent_qualifier.text = parent->qualifier ?: "public";
    LIST_PUSH(loader->arena, &table->constraints, constraint);
}

static void shape_table(Loader *loader, CatalogTable *table, const DdlStatement *statement) {
    Arena *arena = loader->arena;
    LIST_PUSH(arena, &table->statements, statement);
    if (statement->unmodelled)
        table->unmodelled = statement;
    table->collation = resolve_collation(arena, statement->text, table->collation);
    /* Such an engine forgets the keys, so going back to InnoDB does not bring them back. */
    if (statement->engine.text && !keyword_in(statement->engine.text, "innodb"))
        table->ignores_foreign_keys = true;
    LIST_FOREACH (object, statement->others) {
        CatalogTable *other = loader_find_table(loader, *object);
        if (other && other != table)
            relate(loader, table, statement, other);
        else
            table->unmodelled = statement;
    }
    LIST_FOREACH (bound, statement->partitioning.bounds)
        LIST_PUSH(arena, &table->partitions, (CatalogPartition){*bound, .statement = statement});
    LIST_FOREACH (column, statement->columns)
        add_column(loader, table, statement, column);
    LIST_FOREACH (constraint, statement->constraints)
        add_constraint(loader, table, statement, *constraint);
    LIST_FOREACH (change, statement->changes)
        change_table(loader, table, change);
}

void load_table(Loader *loader, DdlStatement *statement) {
    Catalog *catalog = loader->catalog;
    const char *namespace = statement->qualifier.text;
    CatalogTable *old =
        loader_find_table(loader, (AstObject){{namespace ?: "public"}, statement->name});
    if (old && statement->if_needed) {
        statement->undone = true;
        return;
    }
    if (old && !old->unmodelled && !statement->replaces) {
        loader_fail(loader, statement->name, _("is a table already"));
        return;
    }
    /* If the old one was renamed, what depends on it went along. */
    if (old && old->unmodelled)
        spoil_dependents(loader, old->name, old->unmodelled);
    forget_table(loader, old);
    spoil_stars(loader, statement->name.text, statement);
    CatalogTable *table = ARENA_MAKE(loader->arena, CatalogTable, statement->name.text, namespace);
    table->first_collation = table->collation = loader_database(loader, namespace)->collation;
    if (statement->if_needed)
        table->unmodelled = catalog_find_maker(catalog, table->name);
    LIST_PUSH(loader->arena, &catalog->tables, table);
    shape_table(loader, table, statement);
}

static void fail_no_table(Loader *loader, Name name) {
    Spelling spelling = {.written = name.text};
    LIST_FOREACH (table, loader->catalog->tables)
        spelling_offer(&spelling, (*table)->name);
    loader_fail(loader, name, _("is not a table so far"));
    if (spelling.best)
        error_hint(loader->error, _("did you mean `%s`?"), spelling.best);
}

/* As a query would find it, for a script that leaves out its search path. */
static CatalogTable *find_loosely(const Loader *loader, AstObject object) {
    const CatalogTable *wanted =
        catalog_find_table(loader->catalog, object.qualifier.text, object.name.text);
    CatalogTable **table =
        wanted ? LIST_FIND(each, loader->catalog->tables, *each == wanted) : NULL;
    return table ? *table : NULL;
}

static bool changes_star(const DdlStatement *alter) {
    return alter->columns.count > 0 ||
           LIST_ANY(change, alter->changes,
                    change->kind == CHANGE_SET_VISIBLE || change->kind == CHANGE_SET_INVISIBLE ||
                        change->kind == CHANGE_REDEFINE);
}

void load_alter(Loader *loader, DdlStatement *statement) {
    Catalog *catalog = loader->catalog;
    AstObject object = {statement->qualifier, statement->name};
    DdlStatement *view = loader_find_view(loader, object);
    CatalogTable *table = loader_find_table(loader, object);
    if (!table && !view)
        table = find_loosely(loader, object);
    if (statement->renames)
        LIST_PUSH(loader->arena, &catalog->unknown, statement);
    if (!table) {
        statement->undone = true;
        if (view && statement->unmodelled)
            view->spoiled_by = statement;
        else if (!view && !statement->if_needed && !statement->renames &&
                 !catalog_find_maker(catalog, object.name.text))
            fail_no_table(loader, object.name);
        return;
    }
    if (statement->kind == DDL_TRIGGER && statement->replaces)
        forget_named(loader, table, statement->own_name);
    statement->undone = statement->own_name.text && statement->if_needed &&
                        table_find_named(catalog, table, statement->own_name.text);
    if (statement->undone)
        return;
    if (changes_star(statement))
        spoil_stars(loader, table->name, statement);
    shape_table(loader, table, statement);
}

const DdlStatement *table_find_named(const Catalog *catalog, const CatalogTable *table,
                                     const char *name) {
    const DdlStatement **found = LIST_FIND(
        each, table->statements,
        (*each)->own_name.text && catalog_same_name(catalog, (*each)->own_name.text, name));
    return found ? *found : NULL;
}

void load_attached_index(Loader *loader, const DdlStatement *statement) {
    LIST_FOREACH (table, loader->catalog->tables)
        LIST_FOREACH (key, (*table)->constraints)
            if (key->partitions_without > 0 && key->name.text &&
                loader_reaches(loader, statement->qualifier, (*table)->qualifier) &&
                catalog_same_name(loader->catalog, key->name.text, statement->name.text))
                key->partitions_without--;
}
