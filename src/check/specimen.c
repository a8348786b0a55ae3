#include "check/specimen.h"

#include "check/oracle.h"
#include "eval/script.h"
#include "eval/validity.h"

static bool bind(Specimen *specimen, const Setup *setup, Error *error) {
    Schema *schema = specimen->schema;
    specimen->query = bind_source(schema, setup->queries[0], error);
    if (!specimen->query)
        return false;
    if (specimen->query->syntax->query->order.count > 0) {
        specimen->ordered = bind_source(schema, setup->queries[0], error);
        query_show_order(schema, specimen->ordered);
    }
    return setup_close_schema(setup, schema, error);
}

Specimen *specimen_open(Arena *arena, const Setup *setup, Error *error) {
    const EngineTraits *traits = engine_traits(setup->engine);
    if (!setup_check_engine(setup, error))
        return NULL;
    Specimen *specimen = ARENA_NEW(arena, Specimen);
    specimen->schema = schema_load(arena, setup->dialect, setup->schema, error);
    if (!specimen->schema || !bind(specimen, setup, error) ||
        !oracle_covers(specimen->schema, specimen->query, traits, error))
        return NULL;
    specimen->stage = stage_draft(specimen->schema, setup->engine, error);
    if (!specimen->stage)
        return NULL;
    specimen->evaluator = evaluator_new(specimen->schema);
    return specimen;
}

void specimen_close(Specimen *specimen) {
    if (specimen)
        g_clear_pointer(&specimen->evaluator, evaluator_free);
}

const Domains *specimen_domains(Specimen *specimen) {
    if (!specimen->domains)
        specimen->domains = domains_new(specimen->schema->arena, specimen->schema,
                                        (RelList){&specimen->query->root, 1}, NULL);
    return specimen->domains;
}

static void adopt_row(Arena *arena, const Table *table, const Schema *foreign, const Table *twin,
                      const Value *source, Value *row) {
    for (int i = 0; i < table->columns.count; i++) {
        const Column *column = &table->columns.items[i];
        int index = table_find_column(foreign, twin, column->name);
        if (index < 0 ||
            !type_adopt(arena, &column->type, value_copy(arena, source[index]), &row[i]))
            row[i] = value_null();
    }
}

bool specimen_adopt(Specimen *specimen, Arena *arena, const Database *foreign, Database *database) {
    const Schema *schema = specimen->schema;
    *database = database_new(arena, schema);
    LIST_FOREACH (table, schema->used) {
        const Table *twin =
            *table == schema->parameters
                ? foreign->schema->parameters
                : schema_find_table(foreign->schema, (*table)->qualifier, (*table)->name);
        if (!twin || twin->slot < 0)
            continue;
        LIST_FOREACH (source, foreign->tables[twin->slot])
            adopt_row(arena, *table, foreign->schema, twin, *source,
                      database_add_row(arena, database, *table));
    }
    database_fill_idle(arena, database);
    return (!schema->parameters || database_rows(database, schema->parameters).count == 1) &&
           database_complete(specimen->evaluator, arena, database);
}
