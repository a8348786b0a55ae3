/* What a workspace needs besides when a subject writes. */
#include "reason/workspace/workspace.h"

bool workspace_needs_whole_schema(const Workspace *workspace) {
    const Schema *schema = workspace->schema;
    return workspace->setup.sides[0].engine && !dialect_has(schema->dialect, IS_EMBEDDED) &&
           (schema->is_written || schema->reads_clock);
}

/* One statement may keep such a column where the other resets it, or move it to another row. */
void workspace_watch_written_tables(Workspace *workspace) {
    for (int i = 0; workspace->subject_count > 1 && i < workspace->subject_count; i++) {
        const Subject *subject = &workspace->subjects[i];
        const Write *write = subject->query ? subject->query->write : NULL;
        for (int c = 0; write && c < write->changes.count; c++) {
            const RowChange *change = &write->changes.items[c];
            LIST_FOREACH (column, change->table->columns) {
                bool has_values = column->type.kind != TYPE_OPAQUE || column->type.prefix;
                if (change->syntax && has_values && value_is_null(column->definition->filler))
                    column->queried = true;
                else if (change->kind == WRITE_INSERT)
                    subject->schema->distrust = arena_printf(
                        workspace->arena, "no values are known for `%s`", column->name);
            }
        }
    }
}

Stage *stage_whole_sqlite(const Schema *schema, Engine *sqlite, Deadline deadline, Error *error) {
    WholeSchema *whole =
        whole_open(schema->arena, schema->catalog, sqlite, deadline.cancelled, error);
    return whole ? stage_of_whole(schema, whole) : NULL;
}
