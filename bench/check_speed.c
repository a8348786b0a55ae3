/*
 * Checks a second on an engine, beside the same engine on the same statements with no checking.
 * Usage: check_speed ADDRESS|embedded [DATABASES]
 *
 * A check of a fixed number of databases always sends the same statements. They are recorded once,
 * and then the check and the bare statements are timed in turn.
 */
#include "base/source.h"
#include "engine/drivers/driver.h"
#include "reason/check/check.h"

#include <stdio.h>
#include <stdlib.h>

enum { ROUNDS = 3, USUAL_DATABASES = 2000 };

static const char SCHEMA[] =
    "CREATE TABLE customer (id INTEGER PRIMARY KEY, city VARCHAR(20));"
    "CREATE TABLE sale (id INTEGER PRIMARY KEY, customer INTEGER, amount INTEGER);";

static const char *const QUERIES[][2] = {
    {"filter", "SELECT DISTINCT amount FROM sale WHERE amount = 1 OR amount BETWEEN 3 AND 5"},
    {"join", "SELECT city, COUNT(amount) FROM customer c LEFT JOIN sale s ON s.customer = c.id"
             " GROUP BY city HAVING COUNT(*) < 4"},
    {"subquery", "SELECT id FROM customer c WHERE NOT EXISTS"
                 " (SELECT 1 FROM sale s WHERE s.customer = c.id AND amount > 10)"},
};

/* Stands before an engine and notes each batch. One without statements is a reset. */
typedef struct {
    Engine base;
    Engine *engine;
    Arena *arena;
    LIST(Batch) batches;
} Recorder;

static EngineStatus record_batch(Engine *engine, Batch *batch, Deadline deadline, Arena *arena,
                                 Error *error) {
    Recorder *recorder = (Recorder *)engine;
    EngineStatus status = engine_run_batch(recorder->engine, batch, deadline, arena, error);
    int count = batch->done + (status != ENGINE_DONE);
    Statement *copies = ARENA_ARRAY(recorder->arena, Statement, count);
    for (int i = 0; i < count; i++)
        copies[i].sql = arena_strdup(recorder->arena, batch->statements[i].sql);
    LIST_PUSH(recorder->arena, &recorder->batches, (Batch){copies, count});
    return status;
}

static EngineStatus record_reset(Engine *engine, Deadline deadline, Error *error) {
    Recorder *recorder = (Recorder *)engine;
    LIST_PUSH(recorder->arena, &recorder->batches, (Batch){0});
    return engine_reset(recorder->engine, deadline, error);
}

static double time_statements(const Recorder *recorder) {
    g_autoptr(Arena) arena = arena_new();
    int64_t start = g_get_monotonic_time();
    LIST_FOREACH (recorded, recorder->batches) {
        Batch batch = {recorded->statements, recorded->count,
                       ARENA_ARRAY(arena, Result, recorded->count)};
        if (batch.statements)
            engine_run_batch(recorder->engine, &batch, (Deadline){0}, arena, &(Error){0});
        else
            engine_reset(recorder->engine, (Deadline){0}, &(Error){0});
        arena_clear(arena);
    }
    return seconds_since(start);
}

static double time_check(Engine *engine, const char *query, int64_t databases, int64_t *compared,
                         Error *error) {
    g_autoptr(Arena) arena = arena_new();
    Setup setup = {{{engine_dialect(engine), source_from_text(arena, "schema", SCHEMA),
                     source_from_text(arena, "query", query), engine}},
                   .seed = 1};
    Check check = {0};
    int64_t start = g_get_monotonic_time();
    if (check_run(arena, &setup, &(CheckOptions){.databases = databases}, &check, error) &&
        check.verdict != CHECK_OK)
        error_set(error, ERROR_INPUT, "%s", check.finding ? check.finding->script : check.reason);
    *compared = check.counts.compared;
    return seconds_since(start);
}

static void measure(Engine *engine, const char *name, const char *query, int64_t databases,
                    Error *error) {
    static const Driver DRIVER = {.run_batch = record_batch, .reset = record_reset};
    g_autoptr(Arena) arena = arena_new();
    Recorder recorder = {{&DRIVER, *engine_traits(engine)}, engine, arena};
    int64_t compared = 0;
    time_check(&recorder.base, query, databases, &compared, error);
    double checked = G_MAXDOUBLE;
    double bare = G_MAXDOUBLE;
    for (int round = 0; round < ROUNDS && error->kind == ERROR_NONE; round++) {
        double seconds = time_check(engine, query, databases, &compared, error);
        checked = MIN(checked, seconds);
        seconds = time_statements(&recorder);
        bare = MIN(bare, seconds);
    }
    if (error->kind == ERROR_NONE)
        printf("| %s | %s | %.0f | %.0f | %.2f |\n", engine_version(engine), name,
               (double)compared / checked, (double)compared / bare, checked / bare);
}

int main(int argc, char **argv) {
    gint64 databases = USUAL_DATABASES;
    if (argc < 2 || argc > 3 ||
        (argc == 3 && !g_ascii_string_to_signed(argv[2], 10, 1, G_MAXINT, &databases, NULL))) {
        fputs("usage: check_speed ADDRESS|embedded [DATABASES]\n", stderr);
        return 2;
    }
    Error error = {0};
    g_autoptr(Engine) engine = strcmp(argv[1], "embedded") == 0
                                   ? engine_open_embedded(&error)
                                   : engine_open(argv[1], (Deadline){0}, &error);
    if (engine)
        puts("| Engine | Query | Checks a second | With no checking | Ratio |\n"
             "|---|---|--:|--:|--:|");
    for (size_t i = 0; i < G_N_ELEMENTS(QUERIES) && error.kind == ERROR_NONE; i++)
        measure(engine, QUERIES[i][0], QUERIES[i][1], databases, &error);
    if (error.kind != ERROR_NONE)
        fprintf(stderr, "check_speed: %s\n", error.message);
    return error.kind == ERROR_NONE ? 0 : 2;
}
