#include "engine/drivers/address.h"
#include "engine/drivers/child.h"
#include "engine/drivers/driver.h"
#include "engine/drivers/server.h"

static Engine *open_sqlite(const char *address, Deadline deadline, Error *error) {
    return child_open(address + strlen("sqlite:"), deadline, error);
}

static const struct {
    const char *prefix;
    Engine *(*open)(const char *address, Deadline deadline, Error *error);
    const char *rest; /* what follows the prefix, for a hint; NULL for a second spelling */
} ENGINES[] = {
    {"sqlite:", open_sqlite, "LIBRARY"}, {"postgresql://", postgres_open, "..."},
    {"postgres://", postgres_open},      {"mysql://", mysql_open, "..."},
    {"mariadb://", mysql_open},          {"hsqldb://", hsqldb_open, "..."},
    {"odbc:", odbc_open, "CONNECTION"},
};

static void refuse_address(Error *error) {
    g_autoptr(GString) forms = g_string_new("sqlite");
    for (size_t i = 0; i < G_N_ELEMENTS(ENGINES); i++)
        if (ENGINES[i].rest)
            g_string_append_printf(forms, "%s%s%s", i + 1 < G_N_ELEMENTS(ENGINES) ? ", " : " or ",
                                   ENGINES[i].prefix, ENGINES[i].rest);
    /* There is no telling where the password is in this address, so none of it is quoted. */
    error_set(error, ERROR_INPUT, "unknown kind of engine");
    error_hint(error, "use %s", forms->str);
}

Engine *engine_open(const char *address, Deadline deadline, Error *error) {
    if (strcmp(address, "sqlite") == 0 || strcmp(address, "sqlite:") == 0)
        return child_open(NULL, deadline, error);
    for (size_t i = 0; i < G_N_ELEMENTS(ENGINES); i++) {
        const char *prefix = ENGINES[i].prefix;
        if (!g_str_has_prefix(address, prefix))
            continue;
        if (g_str_has_suffix(prefix, "://") && !address_check_url(address, error))
            return NULL;
        return ENGINES[i].open(address, deadline, error);
    }
    refuse_address(error);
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

SettingsRange engine_settings(const Engine *engine, Arena *arena) {
    const Dialect *dialect = engine_dialect(engine);
    return settings_fixed(arena,
                          settings_named(arena, dialect, engine->collation, engine->time_zone));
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
    if (engine->driver->run_batch && !deadline_passed(deadline))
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
