#include "reason/check/checked_query.h"

#include "reason/check/oracle.h"

static bool bind(CheckedQuery *checked, const Setup *setup, Error *error) {
    Schema *schema = checked->schema;
    checked->query = bind_statements(schema, setup->sides[0].query, error);
    if (!checked->query)
        return false;
    schema->reads_clock |=
        mentions_of_text(schema->arena, schema->catalog, checked->query->sql).clock != CLOCK_UNREAD;
    if (query_sorts(checked->query)) {
        checked->ordered = bind_statements(schema, setup->sides[0].query, error);
        query_show_order(schema, checked->ordered);
    }
    return setup_close_schema(setup, schema, error) &&
           schema_admits_rows(schema, checked->query->root, error);
}

CheckedQuery *checked_query_open(Arena *arena, const Setup *setup, Error *error) {
    const Side *side = &setup->sides[0];
    const EngineTraits *traits = engine_traits(side->engine);
    if (!side_check_engine(side, error))
        return NULL;
    CheckedQuery *checked = ARENA_NEW(arena, CheckedQuery);
    checked->schema = schema_load(arena, side->dialect, side->schema, error);
    if (checked->schema)
        side_settle(side, checked->schema);
    if (!checked->schema || !bind(checked, setup, error) ||
        !oracle_covers(checked->schema, checked->query, traits, error))
        return NULL;
    checked->engine = side->engine;
    checked->evaluator = evaluator_new(checked->schema);
    if (checked->schema->is_written ||
        (checked->schema->reads_clock && engine_address(side->engine)))
        return checked;
    checked->stage = stage_plan(checked->schema, side->engine, error);
    return checked->stage ? checked : NULL;
}

const Domains *checked_query_domains(CheckedQuery *checked) {
    if (!checked->domains)
        checked->domains = domains_new(checked->schema->arena, checked->schema,
                                       (RelList){&checked->query->root, 1}, NULL);
    return checked->domains;
}
