/* What a job is asked, and of which engines. */
#include "engine/schemas/markers.h"
#include "engine/schemas/reading.h"
#include "reason/workspace/workspace.h"

bool setup_close_schema(const Setup *setup, Schema *schema, Error *error) {
    for (int i = 0; setup->whole_schema && i < schema->tables.count; i++) {
        schema_use(schema, schema->tables.items[i]);
        LIST_FOREACH (column, schema->tables.items[i]->columns)
            column->queried = true;
    }
    if (!schema_close(schema, error))
        return false;
    schema_hold(schema, setup->has_rows ? RULE_TRUSTED : RULE_LAPSED);
    return true;
}

bool side_check_engine(const Side *side, Error *error) {
    if (!side->engine || engine_dialect(side->engine) == dialect_get(side->dialect->id))
        return true;
    error_set(error, ERROR_INPUT, "%s does not speak the dialect %s",
              engine_traits(side->engine)->name, side->dialect->name);
    return error_hint(error, "give --dialect %s", engine_dialect(side->engine)->name);
}

void side_settle(const Side *side, Schema *schema) {
    if (side->engine && engine_dialect(side->engine) == dialect_get(side->dialect->id))
        schema->settings = engine_settings(side->engine, schema->arena);
}

bool side_names_engine(const Side *side) {
    return side->engine && !engine_options(side->engine).is_throwaway;
}

/* A server that is named says which release of the dialect is meant, unless two disagree. */
static const Dialect *narrow_dialect(const Setup *setup, const Dialect *dialect) {
    g_assert(dialect);
    const Dialect *narrow = NULL;
    for (int i = 0; i < MOST_SUBJECTS && dialect == dialect_get(dialect->id); i++) {
        const Engine *engine = setup->sides[i].engine;
        if (!side_names_engine(&setup->sides[i]) || engine_dialect(engine) != dialect)
            continue;
        const Dialect *its = dialect_of_server(dialect, engine_version(engine));
        if (narrow && narrow != its)
            return dialect;
        narrow = its;
    }
    return narrow ?: dialect;
}

Side setup_side(const Setup *setup, int index) {
    const Side *first = &setup->sides[0];
    Side side = setup->sides[index];
    if (!side.dialect && !side.schema && !side.engine)
        side.engine = first->engine;
    side.dialect = narrow_dialect(setup, side.dialect ?: first->dialect);
    side.schema = side.schema ?: first->schema;
    return side;
}

bool setup_has_two_schemas(const Setup *setup) {
    Side first = setup_side(setup, 0), second = setup_side(setup, 1);
    return second.query &&
           (setup->migration || first.dialect != second.dialect || first.schema != second.schema);
}

static const Source *read_migrated(const Setup *setup, Arena *arena, Error *error) {
    const Side *first = &setup->sides[0];
    Assembly script = {arena};
    markers_copy_up(&script, first->schema);
    markers_copy_up(&script, setup->migration);
    return schema_of_script(arena, setup->throwaways, first->dialect,
                            assembly_finish(&script, setup->migration->name),
                            setup->deadline.cancelled, error);
}

bool setup_read_schemas(Setup *setup, Arena *arena, Error *error) {
    Side *first = &setup->sides[0], *second = &setup->sides[1];
    if (setup->migration && !setup->throwaways)
        return error_set(error, ERROR_INPUT,
                         "only an engine can run a migration, and --engine none forbids one");
    second->dialect = second->dialect ?: first->dialect;
    second->schema = second->schema
                         ?: setup->migration ? read_migrated(setup, arena, error)
                                             : first->schema;
    return second->schema && side_read_schema(first, arena, setup, error) &&
           side_read_schema(second, arena, setup, error);
}
