#include "engine/drivers/address.h"
#include "engine/drivers/child.h"
#include "engine/drivers/driver.h"
#include "engine/drivers/server.h"

static const struct {
    const char *prefix;
    const Client *client; /* NULL for SQLite */
    const char *rest;     /* what follows the prefix, for a hint; NULL for a second spelling */
} ENGINES[] = {
    {"sqlite:", NULL, "LIBRARY"},          {"postgresql://", &POSTGRES_CLIENT, "..."},
    {"postgres://", &POSTGRES_CLIENT},     {"mysql://", &MARIADB_CLIENT, "..."},
    {"mariadb://", &MARIADB_CLIENT},       {"hsqldb://", &HSQLDB_CLIENT, "..."},
    {"odbc:", &ODBC_CLIENT, "CONNECTION"},
};

static void refuse_address(Error *error) {
    g_autoptr(GString) forms = g_string_new("postgres, mysql, sqlite");
    for (size_t i = 0; i < G_N_ELEMENTS(ENGINES); i++)
        if (ENGINES[i].rest)
            g_string_append_printf(forms, "%s%s%s", i + 1 < G_N_ELEMENTS(ENGINES) ? ", " : " or ",
                                   ENGINES[i].prefix, ENGINES[i].rest);
    /* There is no telling where the password is in this address, so none of it is quoted. */
    error_set(error, ERROR_INPUT, "unknown kind of engine");
    error_hint(error, "use %s", forms->str);
}

Engine *engine_open(const char *address, Deadline deadline, Error *error) {
    return engine_open_as(address, (EngineOptions){0}, deadline, error);
}

Engine *engine_open_as(const char *address, EngineOptions options, Deadline deadline,
                       Error *error) {
    if (strcmp(address, "sqlite") == 0 || strcmp(address, "sqlite:") == 0)
        return child_open(NULL, deadline, error);
    for (size_t i = 0; i < G_N_ELEMENTS(ENGINES); i++) {
        const char *prefix = ENGINES[i].prefix;
        if (!g_str_has_prefix(address, prefix))
            continue;
        if (g_str_has_suffix(prefix, "://") && !address_check_url(address, error))
            return NULL;
        return ENGINES[i].client ? server_open(ENGINES[i].client, address, options, deadline, error)
                                 : child_open(address + strlen(prefix), deadline, error);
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

const char *engine_address(const Engine *engine) {
    return engine->address;
}

EngineOptions engine_options(const Engine *engine) {
    return engine->options;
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

bool engine_execute(Engine *engine, const char *sql, Deadline deadline, Error *error) {
    g_autoptr(Arena) arena = arena_new();
    return engine_run(engine, (Statement){sql}, deadline, arena, NULL, error) == ENGINE_DONE;
}

bool engine_select_texts(Engine *engine, const char *sql, Deadline deadline, Arena *arena,
                         TextList *texts, Error *error) {
    Result result = {0};
    if (engine_run(engine, (Statement){sql}, deadline, arena, &result, error) != ENGINE_DONE)
        return false;
    LIST_FOREACH (row, result.rows)
        if ((*row)->kind == VALUE_TEXT)
            LIST_PUSH(arena, texts, (*row)->bytes);
    return true;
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
