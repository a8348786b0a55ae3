#include "engine/driver.h"

Engine *engine_open(const char *address, Deadline deadline, Error *error) {
    (void)deadline;
    if (strcmp(address, "sqlite") == 0)
        return engine_open_embedded(error);
    error_set(error, ERROR_INPUT, "unknown engine");
    return NULL;
}

void engine_close(Engine *engine) {
    if (engine)
        engine->driver->close(engine);
}

const Dialect *engine_dialect(const Engine *engine) {
    return dialect_get(engine->traits.dialect);
}

const EngineTraits *engine_traits(const Engine *engine) {
    return &engine->traits;
}

const char *engine_version(const Engine *engine) {
    return engine->version;
}

EngineStatus engine_run(Engine *engine, Statement statement, Deadline deadline, Arena *arena,
                        Result *result, Error *error) {
    Batch batch = {.statements = &statement, .count = 1, .results = result};
    return engine_run_batch(engine, &batch, deadline, arena, error);
}

EngineStatus engine_run_batch(Engine *engine, Batch *batch, Deadline deadline, Arena *arena,
                              Error *error) {
    batch->done = 0;
    for (int i = 0; batch->results && i < batch->count; i++)
        batch->results[i] = (Result){0};
    if (engine->driver->run_batch)
        return engine->driver->run_batch(engine, batch, deadline, arena, error);

    for (; batch->done < batch->count; batch->done++) {
        if (deadline_passed(deadline))
            return driver_time_out(error, deadline);
        Result *result = batch->results ? &batch->results[batch->done] : NULL;
        EngineStatus status = engine->driver->run(engine, batch->statements[batch->done], deadline,
                                                  arena, result, error);
        if (status != ENGINE_DONE)
            return status;
    }
    return ENGINE_DONE;
}

EngineStatus engine_reset(Engine *engine, Deadline deadline, Error *error) {
    return engine->driver->reset(engine, deadline, error);
}
