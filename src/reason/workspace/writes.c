/* What a workspace needs besides when a subject writes. */
#include "base/language.h"
#include "reason/workspace/workspace.h"

bool workspace_needs_whole_schema(const Workspace *workspace) {
    for (int i = 0; i < workspace->subject_count; i++) {
        const Schema *schema = workspace->subjects[i].schema;
        if (setup_side(&workspace->setup, i).engine && !dialect_has(schema->dialect, IS_EMBEDDED) &&
            (schema->is_written || schema->reads_clock))
            return true;
    }
    return false;
}

static bool has_values(const Column *column) {
    return (column->type.kind != TYPE_OPAQUE || column->type.prefix) &&
           value_is_null(column->definition->filler);
}

/* False if the table has no primary key by which its rows can be told apart. */
static bool watch_primary_key(const Schema *schema, Table *table) {
    const AstConstraint *key =
        LIST_FIND(each, table->definition->constraints, each->kind == CONSTRAINT_PRIMARY_KEY);
    if (!key)
        return false;
    LIST_FOREACH (part, key->parts) {
        int index = part->column.text ? table_find_column(schema, table, part->column.text) : -1;
        if (index < 0 || !has_values(&table->columns.items[index]))
            return false;
        table->columns.items[index].queried = true;
    }
    return true;
}

/* Two schemas would not fill the columns that nothing reads alike. */
static void watch_change(Schema *schema, const RowChange *change, bool has_one_schema) {
    if (has_one_schema && (!change->syntax || (change->kind == WRITE_DELETE &&
                                               watch_primary_key(schema, change->table))))
        return;
    LIST_FOREACH (column, change->table->columns) {
        if (has_values(column))
            column->queried = true;
        else if (change->kind == WRITE_INSERT)
            schema->distrust =
                arena_printf(schema->arena, _("no values are known for `%s`"), column->name);
    }
}

/* One statement may keep an unread column where the other resets it, or move it to another row. */
void workspace_watch_written_tables(Workspace *workspace) {
    for (int i = 0; workspace->subject_count > 1 && i < workspace->subject_count; i++) {
        const Subject *subject = &workspace->subjects[i];
        const Write *write = subject->query ? subject->query->write : NULL;
        for (int c = 0; write && c < write->changes.count; c++)
            watch_change(subject->schema, &write->changes.items[c],
                         workspace_has_one_schema(workspace));
    }
}

Stage *stage_whole_sqlite(const Schema *schema, Engine *sqlite, Deadline deadline, Error *error) {
    WholeSchema *whole =
        whole_open(schema->arena, schema->catalog, sqlite, deadline.cancelled, error);
    return whole ? stage_of_whole(schema, whole) : NULL;
}
