#include "faulty_engine.h"

#include "engine/drivers/driver.h"

typedef struct {
    Engine base;
    Engine *sound;
    Fault fault;
    bool primed;
    bool spent;
} FaultyEngine;

static int64_t count_rows(FaultyEngine *faulty, Arena *arena) {
    Result result = {0};
    EngineStatus status = engine_run(faulty->sound, (Statement){"SELECT COUNT(*) FROM t"},
                                     (Deadline){0}, arena, &result, &(Error){0});
    return status == ENGINE_DONE ? result.rows.items[0][0].integer : 0;
}

static bool strikes(FaultyEngine *faulty, Arena *arena, const char *sql) {
    const Fault *fault = &faulty->fault;
    faulty->primed = faulty->primed || !fault->after || strstr(sql, fault->after);
    return faulty->primed && !faulty->spent &&
           (g_str_has_prefix(sql, "SELECT") || g_str_has_prefix(sql, "UPDATE")) &&
           (!fault->from || strstr(sql, fault->from)) &&
           count_rows(faulty, arena) >= fault->least_rows;
}

static EngineStatus run(Engine *engine, Statement statement, Deadline deadline, Arena *arena,
                        Result *result, Error *error) {
    FaultyEngine *faulty = (FaultyEngine *)engine;
    const Fault *fault = &faulty->fault;
    if (!strikes(faulty, arena, statement.sql))
        return engine_run(faulty->sound, statement, deadline, arena, result, error);
    faulty->spent = fault->once;
    if (fault->status != ENGINE_DONE)
        return driver_fail(error, fault->status, "an injected failure");
    g_autoptr(GString) sql = g_string_new(statement.sql);
    if (fault->to)
        g_string_replace(sql, fault->from, fault->to, 0);
    statement.sql = sql->str;
    EngineStatus status = engine_run(faulty->sound, statement, deadline, arena, result, error);
    if (status == ENGINE_DONE && fault->distort)
        LIST_FOREACH (row, result->rows)
            for (int i = 0; i < result->width; i++)
                (*row)[i] = fault->distort((*row)[i]);
    return status;
}

static EngineStatus reset(Engine *engine, Deadline deadline, Error *error) {
    FaultyEngine *faulty = (FaultyEngine *)engine;
    faulty->primed = false;
    return engine_reset(faulty->sound, deadline, error);
}

static void close_both(Engine *engine) {
    engine_close(((FaultyEngine *)engine)->sound);
    g_free(engine);
}

Engine *faulty_engine_open(Fault fault) {
    static const Driver DRIVER = {.run = run, .reset = reset, .close = close_both};
    Engine *sound = engine_open_embedded(&(Error){0});
    FaultyEngine *faulty = g_new(FaultyEngine, 1);
    *faulty = (FaultyEngine){{&DRIVER, *engine_traits(sound), "Faulty 1.0"}, sound, fault};
    return &faulty->base;
}
