#include "sql/evaluator/transfer.h"

#include "sql/evaluator/script.h"
#include "sql/evaluator/validity.h"

#include <assert.h>

/* The table of `schema` that stands for one of `other`'s, or NULL. */
static Table *counterpart(const Schema *schema, const Schema *other, const Table *table) {
    assert(table);
    return table == other->parameters
               ? schema->parameters
               : schema_find_table(schema, table->definition->qualifier, table->name);
}

void schema_use_like(Schema *to, const Schema *from) {
    if (from->parameters)
        LIST_FOREACH (parameter, from->parameters->columns)
            schema_parameter(to, parameter->name, parameter->type);
    LIST_FOREACH (table, from->used) {
        Table *own = counterpart(to, from, *table);
        if (!own)
            continue;
        schema_use(to, own);
        LIST_FOREACH (column, (*table)->columns) {
            int index = table_find_column(to, own, column->name);
            if (index >= 0 && column_matters(column))
                own->columns.items[index].queried = true;
        }
    }
}

static bool transfer_row(Arena *arena, const Schema *from, const Table *source, const Value *values,
                         const Table *table, Value *row) {
    for (int i = 0; i < table->columns.count; i++) {
        const Column *column = &table->columns.items[i];
        int index = table_find_column(from, source, column->name);
        if (index >= 0 &&
            !type_adopt(arena, &column->type, value_copy(arena, values[index]), &row[i]) &&
            column_matters(column))
            return false;
    }
    return true;
}

/* Another dialect has other names for its collations and time zones. */
static void transfer_settings(const Database *from, Database *to) {
    if (dialect_has(from->schema->dialect, to->schema->dialect->id))
        to->settings = from->settings;
    to->settings.clock = from->settings.clock;
}

static bool transfer(Evaluator *evaluator, Arena *arena, const Database *from, bool only_parameters,
                     Database *to) {
    const Schema *schema = evaluator_schema(evaluator);
    *to = database_new(arena, schema);
    transfer_settings(from, to);
    LIST_FOREACH (table, schema->used) {
        const Table *source = counterpart(from->schema, schema, *table);
        if (!source || source->slot < 0 || (only_parameters && *table != schema->parameters))
            continue;
        LIST_FOREACH (values, from->tables[source->slot])
            if (!transfer_row(arena, from->schema, source, *values, *table,
                              database_add_row(arena, to, *table)))
                return false;
    }
    database_fill_idle(arena, to);
    return (!schema->parameters || database_rows(to, schema->parameters).count == 1) &&
           database_complete(evaluator, arena, to);
}

bool database_transfer(Evaluator *evaluator, Arena *arena, const Database *from, Database *to) {
    return transfer(evaluator, arena, from, false, to);
}

bool parameters_transfer(Evaluator *evaluator, Arena *arena, const Database *from, Database *to) {
    return transfer(evaluator, arena, from, true, to);
}
