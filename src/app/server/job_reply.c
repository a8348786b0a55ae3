#include "app/server/job_reply.h"

#include "base/json.h"
#include "base/language.h"
#include "diagnose/dataset/run.h"
#include "diagnose/findings/changes.h"

void reply_add_tables(Arena *arena, const Database *database, json_t *object) {
    json_t *tables = json_array();
    LIST_FOREACH (used, database->schema->used) {
        const Table *table = *used;
        Result result = {table->columns.count,
                         ARENA_ARRAY(arena, const char *, table->columns.count),
                         database_rows(database, table)};
        if (table == database->schema->parameters || result.rows.count == 0)
            continue;
        for (int i = 0; i < result.width; i++)
            result.names[i] = table->columns.items[i].name;
        json_t *grid = data_result_to_json(&result);
        json_object_set_new(grid, "title", json_string(table->name));
        json_array_append_new(tables, grid);
    }
    json_object_set_new(object, "tables", tables);
}

void reply_add_changes(Arena *arena, const Catalog *catalog, const Result *outcome, int most_rows,
                       json_t *object) {
    const char *effect = arena_printf(arena, _("The statement %s. That was taken back."),
                                      changes_describe(arena, catalog, outcome));
    json_object_set_new(object, "effect", text_to_json(effect));
    json_object_set_new(object, "changes",
                        excerpts_to_json(changes_excerpts(arena, catalog, _("In `%s` it changes"),
                                                          outcome, most_rows)));
}
