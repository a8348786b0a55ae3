#include "check/hunter.h"

#include "base/source.h"
#include "invent/invent.h"

#include <stdlib.h>

/* Enough for the first three scenes. Most faults show on the first few databases, or never. */
enum { DATABASES_A_QUERY = 96 };

static const double CONNECT_SECONDS = 30;

static json_t *check_invention(Engine *engine, uint64_t seed, Deadline deadline) {
    g_autoptr(Arena) arena = arena_new();
    const EngineTraits *traits = engine_traits(engine);
    InventOptions options = {engine_dialect(engine), traits->partial_indexes,
                             traits->expression_indexes, traits->truncates_quotients,
                             .conservative = traits->truncates_quotients};
    Inventor *inventor = inventor_new(arena, options, seed);
    Setup setup = {options.dialect,
                   source_from_text(arena, "schema", inventor_schema(inventor)),
                   {source_from_text(arena, "query", inventor_query(inventor))},
                   deadline,
                   seed,
                   engine};
    CheckOptions how = {.databases = DATABASES_A_QUERY};
    Check check = {CHECK_UNKNOWN};
    Error problem = {0};
    if (!check_run(arena, &setup, &how, &check, &problem) && problem.kind == ERROR_SYSTEM) {
        /* One query can end a session, and that need not end a hunt. */
        bool is_back = engine_reset(engine, deadline_after(CONNECT_SECONDS, deadline.cancelled),
                                    &(Error){0}) == ENGINE_DONE;
        return json_pack("{s:s}", is_back ? "warning" : "error", problem.message);
    }
    json_t *json = check_to_json(&check);
    json_object_set_new(json, "dialect", json_string(options.dialect->name));
    json_object_set_new(json, "schema", json_string(setup.schema->text));
    json_object_set_new(json, "query", json_string(setup.queries[0]->text));
    return json;
}

void hunter_perform(void *context, const Task *task, GString *reply) {
    Hunter *hunter = context;
    Error error = {0};
    if (!hunter->engine)
        hunter->engine = engine_open(
            hunter->address, deadline_after(CONNECT_SECONDS, task->deadline.cancelled), &error);
    Deadline deadline = {hunter->end, task->deadline.cancelled};
    json_t *json = hunter->engine
                       ? check_invention(hunter->engine, (uint64_t)task->number, deadline)
                       : json_pack("{s:s}", "error", error.message);
    char *text = json_dumps(json, JSON_COMPACT);
    g_string_append(reply, text ? text : "{}");
    free(text);
    json_decref(json);
}

void hunter_leave(void *context) {
    Hunter *hunter = context;
    g_clear_pointer(&hunter->engine, engine_close);
}
