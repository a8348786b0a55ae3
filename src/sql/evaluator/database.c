#include "sql/evaluator/database.h"

Database database_new(Arena *arena, const Schema *schema) {
    return (Database){schema, ARENA_ARRAY(arena, RowList, schema->used.count),
                      settings_usual(schema->settings)};
}

Database database_clone(Arena *arena, const Database *database) {
    Database clone = database_new(arena, database->schema);
    clone.settings = database->settings;
    LIST_FOREACH (table, database->schema->used) {
        size_t size = sizeof(Value) * (size_t)(*table)->columns.count;
        LIST_FOREACH (row, database->tables[(*table)->slot])
            LIST_PUSH(arena, &clone.tables[(*table)->slot], arena_copy(arena, *row, size));
    }
    return clone;
}

Database database_copy(Arena *arena, const Database *database) {
    Database copy = database_clone(arena, database);
    LIST_FOREACH (table, database->schema->used)
        LIST_FOREACH (row, copy.tables[(*table)->slot])
            for (int i = 0; i < (*table)->columns.count; i++)
                (*row)[i] = value_copy(arena, (*row)[i]);
    return copy;
}

Value *database_add_row(Arena *arena, Database *database, const Table *table) {
    Value *row = ARENA_ARRAY(arena, Value, table->columns.count);
    LIST_PUSH(arena, &database->tables[table->slot], row);
    return row;
}

void database_remove_row(Database *database, const Table *table, int index) {
    RowList *rows = &database->tables[table->slot];
    rows->count--;
    for (int i = index; i < rows->count; i++)
        rows->items[i] = rows->items[i + 1];
}

int database_size(const Database *database) {
    int size = 0;
    LIST_FOREACH (table, database->schema->used)
        if (*table != database->schema->parameters)
            size += database_rows(database, *table).count;
    return size;
}

int database_height(const Database *database) {
    int height = 0;
    LIST_FOREACH (table, database->schema->used)
        if (*table != database->schema->parameters)
            height = MAX(height, database_rows(database, *table).count);
    return height;
}
