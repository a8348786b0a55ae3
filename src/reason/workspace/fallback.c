#include "reason/workspace/fallback.h"

#include "base/language.h"
#include "engine/schemas/reading.h"

enum { CONNECT_SECONDS = 30 };

/* It has no message, since whoever forbids a server need not be told that none was started. */
static bool forbid(Error *error) {
    return error_set(error, ERROR_UNMODELLED, "%s", "");
}

bool fallback_read_schema(Side *side, Arena *arena, const Setup *setup, Error *error) {
    const Source *read = setup->throwaways
                             ? schema_of_script(arena, setup->throwaways, side->dialect,
                                                side->schema, setup->deadline.cancelled, error)
                             : NULL;
    side->schema = read ?: side->schema;
    return read || forbid(error);
}

static bool is_on_one_line(const Error *a, const Error *b) {
    return a->source && a->source == b->source &&
           source_position(a->source, a->span.start).line ==
               source_position(b->source, b->span.start).line;
}

bool fallback_explain(const Error *ours, const Error *engines, Error *error) {
    /* Ours has the better hints, and a mistake in a query is one whatever the schema holds. */
    if (!engines->message[0] ||
        (ours->kind == ERROR_INPUT && engines->kind == ERROR_INPUT &&
         (ours->source != engines->source || is_on_one_line(ours, engines))))
        return error_copy(error, ours);
    if (engines->source)
        return error_copy(
            error, ours->kind == ERROR_INPUT && ours->source != engines->source ? ours : engines);
    if (ours->kind == ERROR_INPUT) {
        error_copy(error, ours);
        return error_hint(error, _("if this is valid, a server can tell, but %s"),
                          engines->message);
    }
    error_at(error, ours->code, ours->source, ours->span, _("%s; a server could run it, but %s"),
             ours->message, engines->message);
    return error_hint(error, "%s", engines->hint[0] ? engines->hint : ours->hint);
}

bool side_read_schema(Side *side, Arena *arena, const Setup *setup, Error *error) {
    g_autoptr(Arena) scratch = arena_new();
    Error ours = {0}, engines = {0};
    const Catalog *catalog = catalog_load(scratch, side->dialect, side->schema, &ours);
    if (catalog && !catalog_has_doubts(catalog))
        return true;
    return (ours.code != ERROR_TOO_COMPLEX && fallback_read_schema(side, arena, setup, &engines)) ||
           catalog || fallback_explain(&ours, &engines, error);
}

WholeSchema *fallback_open_whole(const Side *side, Arena *arena, const Setup *setup,
                                 const Catalog *catalog, Error *error) {
    const atomic_bool *cancelled = setup->deadline.cancelled;
    EngineOptions options = side->engine ? engine_options(side->engine) : (EngineOptions){0};
    options.is_confined = true;
    options.is_first = false;
    Engine *engine = NULL;
    if (side->engine)
        engine = engine_open_as(engine_address(side->engine), options,
                                deadline_after(CONNECT_SECONDS, cancelled), error);
    else if (setup->throwaways)
        engine = throwaways_open(setup->throwaways, side->dialect, options, cancelled, error);
    else
        forbid(error);
    return engine ? whole_open(arena, catalog, engine, cancelled, error) : NULL;
}
