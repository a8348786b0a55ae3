#include "reason/check/hunt_worker.h"

#include "base/source.h"
#include "reason/querygen/invent.h"

#include <stdlib.h>

/* Enough for the first three designs. Most faults show on the first few databases, or never. */
enum { DATABASES_A_QUERY = 96 };

/* On a server each takes several times as long as a query. */
enum { WRITES_PERCENT = 25 };

static json_t *check_invention(const HuntWorker *worker, uint64_t seed, Deadline deadline) {
    Engine *engine = worker->engine;
    g_autoptr(Arena) arena = arena_new();
    const EngineTraits *traits = engine_traits(engine);
    InventOptions options = {engine_dialect(engine),
                             traits->partial_indexes,
                             traits->expression_indexes,
                             traits->truncates_quotients,
                             .conservative = traits->truncates_quotients,
                             .wide = !traits->truncates_quotients};
    Inventor *inventor = worker->catalog ? inventor_over(arena, options, seed, worker->catalog)
                                         : inventor_new(arena, options, seed);
    bool writes = !options.conservative && random_percent(&(Random){~seed}, WRITES_PERCENT);
    const Source *schema = source_from_text(arena, "schema", inventor_schema(inventor));
    const Source *query = source_from_text(
        arena, "query", writes ? inventor_write(inventor) : inventor_query(inventor));
    Setup setup = {{{options.dialect, schema, query, engine}}, deadline, seed};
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
    json_object_set_new(json, "schema", json_string(schema->text));
    json_object_set_new(json, "query", json_string(query->text));
    return json;
}

void hunt_worker_perform(void *context, const Task *task, GString *reply) {
    HuntWorker *hunt_worker = context;
    Error error = {0};
    if (!hunt_worker->engine)
        hunt_worker->engine = throwaways_open_address(
            hunt_worker->throwaways, hunt_worker->address,
            deadline_after(CONNECT_SECONDS, task->deadline.cancelled), &error);
    Deadline deadline = {hunt_worker->end, task->deadline.cancelled};
    json_auto_t *json = hunt_worker->engine
                            ? check_invention(hunt_worker, (uint64_t)task->number, deadline)
                            : json_pack("{s:s}", "error", error.message);
    char *text = json_dumps(json, JSON_COMPACT);
    g_string_append(reply, text ? text : "{}");
    free(text);
}

void hunt_worker_leave(void *context) {
    HuntWorker *hunt_worker = context;
    g_clear_pointer(&hunt_worker->engine, engine_close);
}
